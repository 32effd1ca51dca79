import { dollars, parseUsd } from "../core/amounts.ts";
import type { ContractVersion } from "../core/features.ts";
import { type Change, describeChanges } from "./changes.ts";
import type { Mandate } from "./file.ts";
import { readBack, type WorstCase, worstCaseOf } from "./readback.ts";

export interface MandateContext {
  /** The chain's time, in Unix seconds. */
  now: number;
  /** The mandate in force, or null before the first. Without it, no changes are listed. */
  current?: Mandate | null;
  /** Micro-dollars spent so far, which count towards any new total. */
  spent?: bigint;
  /** The version of the contracts that the mandate is for. The newest by default. */
  contractVersion?: ContractVersion;
}

/** What an owner should read before signing. */
export interface Review {
  mandate: Mandate;
  /** One sentence a line. */
  readback: string;
  worstCase: WorstCase;
  changes: Change[];
  /** Where the mandate may not do what its owner expects. */
  notes: string[];
}

function notesOn({ limits, trading, payments }: Mandate, spent: bigint): string[] {
  const [perAction, perDay, total] = [
    parseUsd(limits.perActionUsd),
    parseUsd(limits.perDayUsd),
    parseUsd(limits.totalUsd),
  ];
  const threshold = limits.approvalAboveUsd === null ? undefined : parseUsd(limits.approvalAboveUsd);
  return [
    !trading && !payments && "No stock and no payee is named, so this mandate allows nothing.",
    trading && payments && "Trades and payments share every limit.",
    perAction > perDay && `The daily limit is below the limit per action, so no action can pass ${dollars(perDay)}.`,
    threshold !== undefined &&
      threshold >= perAction &&
      `Approval never lifts a limit: above ${dollars(perAction)} an action is denied, so the owner is never asked.`,
    spent > 0n && `${dollars(spent)} is spent already, and counts towards the total of ${dollars(total)}.`,
  ].filter((note) => typeof note === "string");
}

/** The read-back, the worst case and the changes of any mandate, compiled or read from a file. */
export const reviewMandate = (mandate: Mandate, { now, current, spent = 0n }: MandateContext): Review => ({
  mandate,
  readback: readBack(mandate).join("\n"),
  worstCase: worstCaseOf(mandate, now, spent),
  changes: current === undefined ? [] : describeChanges(current, mandate),
  notes: notesOn(mandate, spent),
});
