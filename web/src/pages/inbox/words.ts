// What is said of a hold, on its page and where it is signed.
import type { HoldStatus, IntentOutcome } from "../../../../src/browser.ts";
import { listOf, plural } from "../../../../src/core/index.ts";
import { usdWords } from "../../../../src/mandate/index.ts";
import type { Tone } from "../../ui/states.tsx";
import { when } from "../../ui/words.tsx";

export function resultOf({ state, summary, decision, hold }: IntentOutcome): [Tone, string] {
  const unpaid = decision.payouts?.filter(({ paid }) => !paid).map(({ name }) => name) ?? [];
  if (state === "approved") return ["good", "It is approved. Nothing moves until the agent sends it again."];
  if (state === "held") return ["warn", `It has ${hold!.votes.length} of ${plural(hold!.quorum, "approval")}.`];
  if (state !== "allowed") return ["plain", summary.replace(" Ask anew.", " The agent must ask anew.")];
  if (decision.execution === "completed") return ["good", `It was carried out, for ${usdWords(decision.usd)}.`];
  if (decision.execution === "partial") return ["warn", `It was partly paid. Not paid: ${listOf(unpaid)}.`];
  return ["warn", "It was allowed, and the token or the exchange refused it, so nothing moved."];
}

export const askedIn = ({ agent, description }: Pick<HoldStatus, "agent" | "description">): string[] => [
  ...description.map((line) => `${line}.`),
  `Asked by ${agent}.`,
];

export const repeatsOf = ({ timesPaid, paidSince }: Pick<HoldStatus, "timesPaid" | "paidSince">): string[] => [
  ...(timesPaid > 0 ? [`This reference has been paid before, in ${plural(timesPaid, "payment")}.`] : []),
  ...(paidSince ? [`The same payment has been made since this was held, on ${when(paidSince)}.`] : []),
];
