// What a block explorer needs to verify the contracts' source.
import { createRequire } from "node:module";
import { posix } from "node:path";
import { type Address, encodeAbiParameters, type Hex } from "viem";
import { packagePath, readText } from "../../files/index.ts";
import { COMPILER } from "../compiler.ts";
import { RELEASED, type Released } from "./released.ts";

const IMPORT = /^import\s[^;]*?"([^"]+)";/gm;

/** Adds a file and all that it imports. */
function gather(sources: Map<string, { content: string }>, name: string): void {
  if (sources.has(name)) return;
  const content = readText(name.startsWith("@") ? createRequire(import.meta.url).resolve(name) : packagePath(name));
  sources.set(name, { content });
  for (const [, path = ""] of content.matchAll(IMPORT)) {
    gather(sources, path.startsWith(".") ? posix.join(posix.dirname(name), path) : path);
  }
}

/** Solidity's standard JSON input, with the libraries' addresses. One serves every contract. */
export function compilerInput(addresses: Record<Released, Address>): object {
  const sources = new Map<string, { content: string }>();
  const libraries: Record<string, Record<string, Address>> = {};
  for (const { sourceName, contractName } of Object.values(RELEASED)) {
    gather(sources, sourceName);
    if (sourceName.includes("/libraries/"))
      libraries[sourceName] = { [contractName]: addresses[contractName as Released] };
  }
  const outputSelection = { "*": { "*": ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"] } };
  return {
    language: "Solidity",
    sources: Object.fromEntries(sources),
    settings: { ...COMPILER.settings, libraries, outputSelection },
  };
}

export function contractsToVerify(
  addresses: Record<Released, Address>,
  { owner, updater }: Record<"owner" | "updater", Address>,
): { contract: string; address: Address; constructorArguments: Hex }[] {
  const given: Partial<Record<Released, Address[]>> = { Oracle: [updater], Covenant: [owner, addresses.Oracle] };
  return Object.values(RELEASED).map(({ sourceName, contractName }) => {
    const values = given[contractName as Released] ?? [];
    return {
      contract: `${sourceName}:${contractName}`,
      address: addresses[contractName as Released],
      constructorArguments: encodeAbiParameters(
        values.map(() => ({ type: "address" })),
        values,
      ),
    };
  });
}
