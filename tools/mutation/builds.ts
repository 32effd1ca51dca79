// Compiles a mutant in about a second: without the optimizer, and only the contracts that its file is part of.
import {
  type Compiled,
  compile,
  CompileError,
  QUICK_IR,
  runSolc,
  type Source,
} from "../../test/contracts/support/compile.ts";

interface Code {
  object: string;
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
  code: string;
}

/** A library with only internal functions has less code than this, and is never deployed. */
const SMALLEST_DIGITS = 256;
/** A contract that another creates is inside that one's code, though not in its source map. */
const CREATORS: Record<string, string[] | undefined> = {
  "contracts/Vault.sol": ["contracts/Covenant.sol", "contracts/CovenantWithSetup.sol"],
};

function unitOf(path: string, settings: object): Unit {
  const wanted = ["evm.bytecode.object", "evm.bytecode.sourceMap", "evm.deployedBytecode.sourceMap"];
  const output = runSolc<Output>([path], { ...settings, outputSelection: { [path]: { "*": wanted } } });
  const built = Object.values(output.contracts[path] ?? {}).map(({ evm }) => evm);
  const spans = built.flatMap((evm) => `${evm.bytecode.sourceMap};${evm.deployedBytecode.sourceMap}`.split(";"));
  const ids = new Set(spans.map((span) => span.split(":")[2]));
  const parts = Object.entries(output.sources).flatMap(([source, { id }]) => (ids.has(String(id)) ? source : []));
  return { path, settings, parts: new Set(parts), code: built.map((evm) => evm.bytecode.object).join("") };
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
export function builderFor(paths: string[]): (mutant?: Source) => Record<string, Compiled> {
  const units = paths.map(quickestUnitOf).filter(({ code }) => code.length > SMALLEST_DIGITS);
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
