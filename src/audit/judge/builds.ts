// The builds that have been released, each as the hashes of its code with the links and immutables blanked.
import { type Hex, keccak256 } from "viem";
import { type Artifact, linksOf, type Span } from "../../chain/artifact.ts";
import { RELEASED } from "../../chain/deploy/released.ts";
import { PAST_BUILDS } from "./past-builds.ts";

const ADDRESS_BYTES = 20;
const WORD_BYTES = 32;

export interface Template {
  size: number;
  hash: Hex;
  /** Where each library's address starts. */
  links: Record<string, number[]>;
  /** Where each immutable starts. */
  immutables: number[][];
}

export interface Build {
  /** What runs at an address, by the contract's name. */
  runtime: Record<string, Template>;
  /** What creates a Covenant, by the constructor's name. */
  creation: Record<string, Template>;
}

/** What some code holds where its template is blank, in hexadecimal digits. */
export interface Filling {
  links: [library: string, digits: string][];
  immutables: string[];
}

const digitsAt = (code: Hex, start: number, length: number): string =>
  code.slice(2 + 2 * start, 2 + 2 * (start + length));

function hashOf(code: Hex, { links, immutables }: Pick<Template, "links" | "immutables">): Hex {
  let blanked: string = code;
  const blank = (starts: number[], length: number) => {
    for (const start of starts) {
      blanked = blanked.slice(0, 2 + 2 * start) + "00".repeat(length) + blanked.slice(2 + 2 * (start + length));
    }
  };
  blank(Object.values(links).flat(), ADDRESS_BYTES);
  blank(immutables.flat(), WORD_BYTES);
  return keccak256(blanked as Hex);
}

function templateOf(code: Hex, references: Artifact["linkReferences"], slots: Span[][] = []): Template {
  const starts = (spans: Span[]) => spans.map(({ start }) => start);
  const links = Object.fromEntries(linksOf(references).map(([name, spans]) => [name, starts(spans)]));
  const blanks = { links, immutables: slots.map(starts) };
  return { size: code.length / 2 - 1, hash: hashOf(code, blanks), ...blanks };
}

/** Undefined unless the code is the template's, with one value in all the places of each link and each immutable. */
export function fillingOf(code: Hex, template: Template): Filling | undefined {
  if (code.length !== 2 + 2 * template.size || hashOf(code, template) !== template.hash) return undefined;
  const valuesAt = (starts: number[], length: number) => new Set(starts.map((start) => digitsAt(code, start, length)));
  const links = Object.entries(template.links).flatMap(([name, starts]) =>
    [...valuesAt(starts, ADDRESS_BYTES)].map((digits): [string, string] => [name, digits]),
  );
  const immutables = template.immutables.flatMap((starts) => [...valuesAt(starts, WORD_BYTES)]);
  const isUniform =
    links.length === Object.keys(template.links).length && immutables.length === template.immutables.length;
  return isUniform ? { links, immutables } : undefined;
}

export function buildOf({ CovenantWithSetup, ...contracts }: Record<string, Artifact>): Build {
  const runtime = Object.entries(contracts).map(
    ([name, { deployedBytecode, deployedLinkReferences, immutableReferences }]) => [
      name,
      templateOf(deployedBytecode, deployedLinkReferences, Object.values(immutableReferences)),
    ],
  );
  const creation = [contracts.Covenant, CovenantWithSetup].flatMap((artifact) =>
    artifact ? [[artifact.contractName, templateOf(artifact.bytecode, artifact.linkReferences)]] : [],
  );
  return { runtime: Object.fromEntries(runtime), creation: Object.fromEntries(creation) };
}

let known: Build[] | undefined;

/** Today's first. It is hashed only when an audit needs it. */
export const releasedBuilds = (): Build[] => (known ??= [buildOf(RELEASED), ...PAST_BUILDS]);
