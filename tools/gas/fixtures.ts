import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Abi } from "viem";
import type { Code } from "./rig.ts";

interface Output {
  contracts: Record<string, Record<string, { abi: Abi; evm: { bytecode: { object: string } } }>>;
}

const require = createRequire(import.meta.url);
const solc = require("solc") as { compile(input: string, callbacks: object): string };
const read = (path: string) => readFileSync(require.resolve(path), "utf8");

// Compiled here, with the commonest settings, so that tuning Covenant's own cannot make the token cheaper.
const input = {
  language: "Solidity",
  sources: { fixtures: { content: read("./Fixtures.sol") } },
  settings: {
    optimizer: { enabled: true, runs: 200 },
    evmVersion: "cancun",
    outputSelection: { fixtures: { "*": ["abi", "evm.bytecode.object"] } },
  },
};
const output = JSON.parse(
  solc.compile(JSON.stringify(input), { import: (path: string) => ({ contents: read(path) }) }),
) as Output;

export function fixture(name: "Token" | "Stock" | "SingletonFactory"): Code {
  const { abi, evm } = output.contracts["fixtures"]![name]!;
  return { abi, bytecode: `0x${evm.bytecode.object}` };
}
