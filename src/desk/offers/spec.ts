import { InputError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Spec } from "./snapshot.ts";

const SYNONYMS: [RegExp, string][] = [
  [/^(v ?cpus?|cpus?|(cpu |v)?cores?)$/, "vcpu"],
  [/^(gb|gib|gigs?)( of)?( ram| memory)?$/, "gb ram"],
  [/^(gb|gib|gigs?)( of)? (ssd|nvme|disk)$/, "gb disk"],
];

/** One name for each thing that a spec measures. A bare "GB" is memory, as hosting sellers write it. */
export function measureOf(words: string): string {
  const typed = words.trim().toLowerCase().replace(/\s+/g, " ");
  return SYNONYMS.find(([pattern]) => pattern.test(typed))?.[1] ?? typed;
}

/** @example parseSpec("2 vCPU, 4 GB") // { vcpu: 2, "gb ram": 4 } */
export function parseSpec(text: string): Spec {
  const parts = text.split(/[;/+|]|(?<!\d),|,(?!\d)|\band\b/i).filter((part) => part.trim() !== "");
  return Object.fromEntries(
    parts.map((part) => {
      const [, amount, words] = /^(\d{1,15}(?:\.\d{1,6})?)\s*([\p{L}%][\p{L}\s]*)$/u.exec(part.trim()) ?? [];
      if (amount && words) return [measureOf(words), Number(amount)];
      throw new InputError(
        "BAD_SPEC",
        `${quote(part.trim())} is not a spec. Write amounts such as "2 vCPU, 4 GB RAM".`,
      );
    }),
  );
}

/** The parts of `minimum` that `spec` does not reach. What it does not state, it does not reach. */
export const shortfalls = (spec: Spec, minimum: Spec): string[] =>
  Object.entries(minimum)
    .filter(([measure, least]) => (Object.hasOwn(spec, measure) ? (spec[measure] ?? 0) : 0) < least)
    .map(([measure, least]) => `${least} ${measure}`);
