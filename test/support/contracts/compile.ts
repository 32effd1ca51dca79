// Quick builds, with little or none of the optimizer, for mocks and mutants.
import { readFileSync } from "node:fs";
import solc from "solc";
import type { Artifact } from "../../../src/chain/artifact.ts";

export interface Source {
  path: string;
  content: string;
}

const ROOT = new URL("../../../", import.meta.url);
const contents = new Map<string, string>();

/** Reads each file once, so that an edit during a long run does not reach it. */
export function readSource(path: string): string {
  const url = new URL(path.startsWith("@") ? `node_modules/${path}` : path, ROOT);
  const content = contents.get(path) ?? readFileSync(url, "utf8");
  contents.set(path, content);
  return content;
}

/** Ten times slower than no optimizer at all, but never too deep for the stack. */
export const QUICK_IR = { viaIR: true, optimizer: { enabled: true, details: { yulDetails: { optimizerSteps: ":" } } } };

/** The compiler's output for `paths` and their imports, with some files' contents replaced. */
export function runSolc<Output>(paths: string[], settings: object, ...replaced: Source[]): Output {
  const contentOf = (path: string) => replaced.find((source) => source.path === path)?.content ?? readSource(path);
  const sources = Object.fromEntries(paths.map((path) => [path, { content: contentOf(path) }]));
  const input = { language: "Solidity", sources, settings: { evmVersion: "cancun", ...settings } };
  const output = JSON.parse(
    solc.compile(JSON.stringify(input), { import: (path: string) => ({ contents: contentOf(path) }) }),
  );
  const fault = output.errors?.find(({ severity }: { severity: string }) => severity === "error");
  if (fault) throw new Error(fault.formattedMessage);
  return output;
}

export type Compiled = Pick<Artifact, "abi" | "bytecode" | "linkReferences">;
interface Contracts {
  contracts: Record<string, Record<string, Compiled & { evm: { bytecode: Compiled & { object: string } } }>>;
}

/** The contracts that `paths` define, by name. */
export function compile(paths: string[], settings: object = {}, ...replaced: Source[]): Record<string, Compiled> {
  const wanted = { "*": ["abi", "evm.bytecode.object", "evm.bytecode.linkReferences"] };
  const outputSelection = Object.fromEntries(paths.map((path) => [path, wanted]));
  const { contracts } = runSolc<Contracts>(paths, { ...settings, outputSelection }, ...replaced);
  return Object.fromEntries(
    Object.values(contracts)
      .flatMap((file) => Object.entries(file))
      .map(([name, { abi, evm }]) => [
        name,
        { abi, bytecode: `0x${evm.bytecode.object}`, linkReferences: evm.bytecode.linkReferences },
      ]),
  );
}
