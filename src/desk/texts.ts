// How a basket reads, to its owner and in the books. This module runs in a browser.
import { stringToBytes } from "viem";
import { BOUNDS } from "../core/bounds.ts";
import { plural, printable } from "../core/text.ts";
import type { DeskIntent, DeskRequest, Need } from "./api.ts";
import type { Item } from "./offers/snapshot.ts";

/**
 * @example
 * describeNeed({ item: "vps-small", quantity: 2, periods: 3 }, items); // => "2 × Small VPS for 3 months"
 */
export function describeNeed({ item, quantity, periods }: Need, items: readonly Item[]): string {
  const { name = item, unit, period } = items.find(({ id }) => id === item) ?? {};
  return `${quantity} ${unit ? `${unit} of` : "×"} ${name}${period ? ` for ${plural(periods, period)}` : ""}`;
}

/** As many lines as fit. An audit makes the memo again, so its wording is part of the evidence's format. */
export function memoOf(lines: readonly Need[], items: readonly Item[]): string {
  const said = lines.map((line) => printable(describeNeed(line, items)));
  const memos = said.map((_, cut) => [...said.slice(0, said.length - cut), ...(cut ? [`${cut} more`] : [])].join("; "));
  return memos.find((memo) => stringToBytes(memo).length <= BOUNDS.noteBytes) ?? plural(lines.length, "item");
}

export const REFERENCE = /^desk-[\da-f]{12}$/;

/** A repeat has the first request's reference, so the contract holds it until an approval knows of the first payment. */
export const textsOf = ({ id, repeats, lines, items }: Pick<DeskRequest, "id" | "repeats" | "lines" | "items">) => ({
  ref: `desk-${repeats ?? id}`,
  memo: memoOf(lines, items),
});

/** An intent for version 1 has neither text. */
export function hasOwnTexts({ ref, memo }: DeskIntent, basket: Parameters<typeof textsOf>[0]): boolean {
  const own = textsOf(basket);
  return (ref === undefined && memo === undefined) || (ref === own.ref && memo === own.memo);
}
