// The builds that have been released, each as the hashes of its code with the links and immutables blanked.
import { type Hex, keccak256 } from "viem";
import { VERSION_1 } from "./released/version-1.ts";
import { VERSION_2 } from "./released/version-2.ts";

/** Newest first. People's Covenants run each of these, so none may ever change or go. */
export const RELEASED_BUILDS: readonly Build[] = [VERSION_2, VERSION_1];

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

export function hashOf(code: Hex, { links, immutables }: Pick<Template, "links" | "immutables">): Hex {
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
