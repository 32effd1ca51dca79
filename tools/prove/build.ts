// Builds what one run of Halmos needs: a suite of proofs, and the shipped contracts, with or without a planted bug.
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import solcPackage from "solc/package.json" with { type: "json" };
import { type Abi, stringToHex, toFunctionSelector, toFunctionSignature } from "viem";
import { type Artifact, linked, linksOf } from "../../src/chain/artifact.ts";
import { COMPILER } from "../../src/chain/compiler.ts";
import { RELEASED } from "../../src/chain/deploy/released.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import type { Bug, Suite } from "./catalog.ts";

interface Code {
  object: string;
  linkReferences: Artifact["linkReferences"];
  immutableReferences?: Artifact["immutableReferences"];
}

/** A contract as the compiler gives it. */
export interface Built {
  abi: Abi;
  devdoc: { "custom:halmos"?: string };
  evm: { bytecode: Code; deployedBytecode: Code; methodIdentifiers: Record<string, string> };
}

interface Output {
  errors?: { severity: string; formattedMessage: string }[];
  contracts?: Record<string, Record<string, Built>>;
}

const CACHE = "cache/prove/builds";
const CODE = ["object", "linkReferences"].flatMap((part) => [`evm.bytecode.${part}`, `evm.deployedBytecode.${part}`]);
const WANTED = ["abi", "devdoc", "evm.methodIdentifiers", "evm.deployedBytecode.immutableReferences", ...CODE];
/** The plain build is ten times quicker than the second, but some contracts are too deep for its stack. */
const QUICK_BUILDS = [
  {},
  { viaIR: true, optimizer: { enabled: true, details: { yulDetails: { optimizerSteps: ":" } } } },
];

/** A file and all that it imports. */
function sourcesOf(path: string, bug?: Bug, sources: Record<string, { content: string }> = {}) {
  if (path in sources) return sources;
  const text = readFileSync(path.startsWith("@") ? `node_modules/${path}` : path, "utf8");
  // The compiler takes the line after an empty tag for its text, and so would swallow a proof's options.
  const content = text.replaceAll(/@custom:(driver|quick)$/gm, "$& yes");
  sources[path] = { content: path === bug?.file ? content.replace(bug.from, () => bug.to) : content };
  for (const [, name = ""] of content.matchAll(/^import [^"]*"([^"]+)";/gm)) {
    sourcesOf(name.startsWith(".") ? posix.join(posix.dirname(path), name) : name, bug, sources);
  }
  return sources;
}

async function runSolc(input: string): Promise<Output> {
  const kept = `${CACHE}/${hash("sha256", solcPackage.version + input)}.json`;
  if (!existsSync(kept)) {
    const { default: solc } = await import("solc");
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(kept, solc.compile(input));
  }
  return JSON.parse(readFileSync(kept, "utf8"));
}

/** The contracts that a file defines, built with the first of the settings that can. */
async function compile(path: string, choices: object[], bug?: Bug): Promise<Record<string, Built>> {
  const sources = sourcesOf(path, bug);
  const common = { evmVersion: COMPILER.settings.evmVersion, outputSelection: { [path]: { "*": WANTED } } };
  let faults = "";
  for (const settings of choices) {
    const output = await runSolc(
      JSON.stringify({ language: "Solidity", sources, settings: { ...common, ...settings } }),
    );
    const errors = output.errors?.filter(({ severity }) => severity === "error") ?? [];
    if (errors.length === 0) return output.contracts?.[path] ?? {};
    faults = errors.map(({ formattedMessage }) => formattedMessage).join("\n");
  }
  throw new Error(`${path} does not compile.\n${faults}`);
}

function asBuilt(artifact: Artifact): Built {
  const functions = artifact.abi.filter((item) => item.type === "function");
  const selectors = functions.map((item) => [toFunctionSignature(item), toFunctionSelector(item).slice(2)]);
  return {
    abi: artifact.abi,
    devdoc: {},
    evm: {
      bytecode: { object: artifact.bytecode.slice(2), linkReferences: artifact.linkReferences },
      deployedBytecode: {
        object: artifact.deployedBytecode.slice(2),
        linkReferences: artifact.deployedLinkReferences,
        immutableReferences: artifact.immutableReferences,
      },
      methodIdentifiers: Object.fromEntries(selectors),
    },
  };
}

/** Shared code stands at the address that spells its name, which is where proofs/base/Shipped.sol installs it. */
export function link({ object, linkReferences, immutableReferences }: Code): Code {
  const addresses = Object.fromEntries(
    linksOf(linkReferences).map(([name]) => [name, stringToHex(name, { size: 20 })]),
  );
  const code = linked({ ...Covenant, bytecode: `0x${object}`, linkReferences }, addresses);
  return { object: code, linkReferences: {}, immutableReferences };
}

/** The shipped bytecode, but for the contracts that a bug is planted in. */
export async function buildShipped(bug?: Bug): Promise<Record<string, Built>> {
  const contracts: Record<string, Built> = {};
  for (const artifact of Object.values(RELEASED)) {
    const { contractName: name, sourceName: path } = artifact;
    const isTouched = path === bug?.file || bug?.rebuild.includes(name);
    contracts[name] = (isTouched ? (await compile(path, QUICK_BUILDS, bug))[name] : undefined) ?? asBuilt(artifact);
  }
  return contracts;
}

/** Whatever code of the contracts is proved in a suite is built with the shipped settings. */
export function buildSuite({ path, isDriver }: Suite, bug?: Bug): Promise<Record<string, Built>> {
  if (isDriver) return compile(path, QUICK_BUILDS);
  return compile(path, bug ? QUICK_BUILDS : [COMPILER.settings], bug);
}
