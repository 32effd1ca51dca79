// A payee is paid once for each reference: docs/holds.md.
import type { Address } from "viem";
import type { Payment } from "../core/intent.ts";
import { type ModelState, nameKey } from "./state.ts";

const MOST_COUNTED = 2 ** 16 - 1;

/** Without the spaces and control characters around it, and with ASCII letters in lower case. "" for none. */
export function referenceOf({ ref = "" }: Payment): string {
  const letters = nameKey(ref).split("");
  const isShown = (letter: string): boolean => letter > " ";
  return letters.slice(Math.max(letters.findIndex(isShown), 0), letters.findLastIndex(isShown) + 1).join("");
}

export const referenceKey = (payee: Address, payment: Payment): string => `${payee}/${referenceOf(payment)}`;

/** Whether only its payees and amounts can show it to be a repeat. */
export const isUnreferenced = (payment: Payment): boolean => payment.tab === undefined && referenceOf(payment) === "";

/** How often its payees have been paid for its reference. */
export function timesPaid(state: ModelState, payment: Payment): number {
  const counts = payment.payouts.map(({ payee }) => state.references.get(referenceKey(payee, payment)) ?? 0);
  return Math.min(
    counts.reduce((total, count) => total + count, 0),
    MOST_COUNTED,
  );
}
