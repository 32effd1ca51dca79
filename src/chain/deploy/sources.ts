// What a block explorer needs to verify the contracts' source.
import { createRequire } from "node:module";
import { posix } from "node:path";
import { type Address, encodeAbiParameters, type Hex } from "viem";
import { packagePath, readText } from "../../files/index.ts";
import { type Artifact, linksOf } from "../artifact.ts";
import { COMPILER } from "../compiler.ts";
import { CovenantWithSetup } from "../generated/CovenantWithSetup.ts";
import { Oracle } from "../generated/Oracle.ts";
import { Vault } from "../generated/Vault.ts";
import { type Creation, creationArguments, vaultOf } from "./creation.ts";
import { RELEASED } from "./released.ts";
import { SHARED, SHARED_ADDRESSES } from "./shared.ts";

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
export function compilerInput(): object {
  const sources = new Map<string, { content: string }>();
  const libraries: Record<string, Record<string, Address>> = {};
  for (const { sourceName, linkReferences } of Object.values(RELEASED)) {
    gather(sources, sourceName);
    for (const [file, links] of Object.entries(linkReferences)) {
      for (const [library, spans] of Object.entries(links)) {
        // Solidity's name for it may differ from the link's, as `AnnexLink` does.
        for (const [name] of linksOf({ [file]: { [library]: spans } })) {
          libraries[file] = { ...libraries[file], [library]: SHARED_ADDRESSES[name] as Address };
        }
      }
    }
  }
  const outputSelection = { "*": { "*": ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"] } };
  return {
    language: "Solidity",
    sources: Object.fromEntries(sources),
    settings: { ...COMPILER.settings, libraries, outputSelection },
  };
}

export interface ToVerify {
  contract: string;
  address: Address;
  constructorArguments: Hex;
}

const toVerify = ({ sourceName, contractName }: Artifact, address: Address, constructorArguments: Hex = "0x") => ({
  contract: `${sourceName}:${contractName}`,
  address,
  constructorArguments,
});

/** @param updater Of the Oracle, if that is to be verified too. */
export const contractsToVerify = (covenant: Address, creation: Creation, updater?: Address): ToVerify[] => [
  toVerify(CovenantWithSetup, covenant, creationArguments(creation)),
  toVerify(Vault, vaultOf(covenant)),
  ...(updater ? [toVerify(Oracle, creation.oracle, encodeAbiParameters([{ type: "address" }], [updater]))] : []),
  ...SHARED.map(({ artifact, address }) => toVerify(artifact, address)),
];
