// Compiles a mutant quickly: without the optimizer, and only the contracts that its file is part of.
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { CovenantWithSetup } from "../../src/chain/generated/CovenantWithSetup.ts";
import { LINKED } from "../../src/chain/generated/linked.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { Vault } from "../../src/chain/generated/Vault.ts";
import {
  type Compiled,
  compile,
  CompileError,
  QUICK_IR,
  runSolc,
  type Source,
} from "../../test/support/contracts/compile.ts";

interface Code {
  sourceMap: string;
}

interface Output {
  sources: Record<string, { id: number }>;
  contracts: Record<string, Record<string, { evm: { bytecode: Code; deployedBytecode: Code } }>>;
}

interface Unit {
  path: string;
  settings: object;
  /** The files that its code comes from. */
  parts: Set<string>;
}

const DEPLOYED = [Covenant, CovenantWithSetup, Vault, Oracle, ...Object.values(LINKED)];
/** A contract that another creates is inside that one's code, though not in its source map. */
const CREATORS: Record<string, string[] | undefined> = {
  [Vault.sourceName]: [Covenant.sourceName, CovenantWithSetup.sourceName],
};

function unitOf(path: string, settings: object): Unit {
  const wanted = ["evm.bytecode.sourceMap", "evm.deployedBytecode.sourceMap"];
  const output = runSolc<Output>([path], { ...settings, outputSelection: { [path]: { "*": wanted } } });
  const built = Object.values(output.contracts[path] ?? {}).map(({ evm }) => evm);
  const spans = built.flatMap((evm) => `${evm.bytecode.sourceMap};${evm.deployedBytecode.sourceMap}`.split(";"));
  const ids = new Set(spans.map((span) => span.split(":")[2]));
  const parts = Object.entries(output.sources).flatMap(([source, { id }]) => (ids.has(String(id)) ? source : []));
  return { path, settings, parts: new Set(parts) };
}

function quickestUnitOf(path: string): Unit {
  try {
    return unitOf(path, {});
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return unitOf(path, QUICK_IR);
  }
}

/** Returns a function that builds all that is deployed, with or without one changed file. */
export function builder(): (mutant?: Source) => Record<string, Compiled> {
  const units = DEPLOYED.map(({ sourceName }) => quickestUnitOf(sourceName));
  const build = (wanted: Unit[], mutant?: Source): Record<string, Compiled> =>
    Object.assign({}, ...wanted.map(({ path, settings }) => compile([path], settings, mutant)));
  const original = build(units);

  return (mutant) => {
    if (!mutant) return original;
    const touched = units.filter(({ path, parts }) => parts.has(mutant.path) || CREATORS[mutant.path]?.includes(path));
    if (touched.length === 0) throw new Error(`No deployed contract has code from ${mutant.path}.`);
    return { ...original, ...build(touched, mutant) };
  };
}
