import type { Hex } from "viem";
import { InputError } from "../../core/errors.ts";
import { checked, hashSchema } from "../../core/schemas.ts";
import { quote } from "../../core/text.ts";

/** Whatever begins like a hash or is as long as one, unless it is an address. */
const CANDIDATE = /\b(?!0x[0-9a-f]{40}\b)(?:0x[0-9a-z]*|[0-9a-z]{41,})/gi;

/** Alone on its line, an address is more likely a hash that was cut short. */
const BARE = /^0x[0-9a-f]{40}$/i;

/** The hashes in a list, a table or a page of explorer links. One that is mistyped is refused, never skipped. */
export function hashesIn(text: string, source: string): Hex[] {
  const hashes = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const words = line.trimStart().startsWith("#") ? [] : (line.match(CANDIDATE) ?? line.trim().match(BARE) ?? []);
    return words.map((word) => checked(hashSchema, word, `${quote(word)} on line ${index + 1} of ${source}`));
  });
  if (hashes.length > 0) return hashes;
  throw new InputError("NO_HASHES", `${source} has no transaction hash. Write one on each line.`);
}
