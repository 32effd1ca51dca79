import { dollars, roomUnder } from "../core/amounts.ts";
import { type Limits, NO_THRESHOLD } from "../core/terms.ts";
import { listOf, printable } from "../core/text.ts";
import { type Change, describeChanges } from "./changes.ts";
import { budgetKey, type Mandate } from "./file.ts";
import { accountWords, allowanceWords, payeeWords, readBack, sliceWords } from "./readback.ts";
import { limitsOf } from "./terms.ts";
import { type Circumstances, lowerLimits, type WorstCase, worstCaseOf } from "./worst-case.ts";

export interface MandateContext extends Circumstances {
  /** The chain's time, in Unix seconds. */
  now: number;
  /** The mandate in force, or null before the first. Without it, no changes are listed. */
  current?: Mandate | null;
  /** Micro-dollars spent so far, which count towards any new total. */
  spent?: bigint;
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

/** The limits where the owner's own are below a mandate's. */
export function ownerLimitNotes(limits: Limits, own: Limits = limits): string[] {
  const lower = [
    own.perAction < limits.perAction && `${dollars(own.perAction)} per action`,
    own.perDay < limits.perDay && `${dollars(own.perDay)} in any 24 hours`,
    own.actionsPerDay < limits.actionsPerDay && `${own.actionsPerDay} actions a day`,
    own.total < limits.total && `${dollars(own.total)} in total`,
    own.approvalAbove < limits.approvalAbove && `approval above ${dollars(own.approvalAbove)}`,
  ];
  return lower.flatMap((words) => (words ? `The owner's own limit is lower, and holds: ${words}.` : []));
}

function budgetNotes(mandate: Mandate, { spentOn = {} }: MandateContext): (string | false)[] {
  const { budgets = [], payments } = mandate;
  return [
    ...budgets.map((budget) => {
      const spent = spentOn[budgetKey(budget)] ?? 0n;
      const words = `${allowanceWords(budget)} for ${sliceWords(budget, mandate)}`;
      return spent > 0n && `${dollars(spent)} of the ${words} is spent already.`;
    }),
    payments?.unlisted?.rule === "allowed" &&
      !budgets.some(({ slice }) => slice === "unlisted") &&
      "Unlisted payees have no budget of their own, so all that agents may spend can go to anyone.",
  ];
}

function scopeNotes(mandate: Mandate): string[] {
  const { agents = [], payments, trading } = mandate;
  return agents.flatMap((agent) => {
    const isPayable = (payee: string) =>
      payments?.unlisted || payments?.payees.some(({ address }) => address === payee);
    const barred = [
      ...(agent.payees ?? []).filter((payee) => !isPayable(payee)).map((payee) => accountWords(mandate, payee)),
      ...(agent.tickers ?? []).filter((ticker) => !trading?.tickers.includes(ticker)).map(printable),
    ];
    if (barred.length === 0) return [];
    return `The agent ${payeeWords(agent)} cannot reach ${listOf(barred)}, which the mandate does not list.`;
  });
}

function notesOn(mandate: Mandate, context: MandateContext): string[] {
  const { trading, payments } = mandate;
  const { spent = 0n, spentToday = 0n, ownerLimits } = context;
  const stated = limitsOf(mandate.limits);
  const { perAction, perDay, total, approvalAbove } = lowerLimits(stated, ownerLimits);
  return [
    !trading && !payments && "No stock and no payee is named, so this mandate allows nothing.",
    trading && payments && "Trades and payments share every limit.",
    ...ownerLimitNotes(stated, ownerLimits),
    perAction > perDay && `The daily limit is below the limit per action, so no action can pass ${dollars(perDay)}.`,
    approvalAbove !== NO_THRESHOLD &&
      approvalAbove >= perAction &&
      `Approval never lifts a limit: above ${dollars(perAction)} an action is denied, so the owner is never asked.`,
    spent > 0n && `${dollars(spent)} is spent already, and counts towards the total of ${dollars(total)}.`,
    spentToday > 0n &&
      `${dollars(spentToday)} was spent in the last 24 hours, which leaves ${dollars(roomUnder(perDay, spentToday))} of the daily limit for now.`,
    ...budgetNotes(mandate, context),
    ...scopeNotes(mandate),
  ].filter((note) => typeof note === "string");
}

/** The read-back, the worst case and the changes of any mandate, compiled or read from a file. */
export const reviewMandate = (mandate: Mandate, context: MandateContext): Review => ({
  mandate,
  readback: readBack(mandate).join("\n"),
  worstCase: worstCaseOf(mandate, context.now, context.spent, context),
  changes: context.current === undefined ? [] : describeChanges(context.current, mandate),
  notes: notesOn(mandate, context),
});
