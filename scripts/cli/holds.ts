// How holds, and the answers to them, are shown.
import type { Command } from "commander";
import type { HoldStatus, IntentOutcome, SignedAnswer } from "../../src/index.ts";
import { listOf, plural } from "../../src/core/index.ts";
import { writeJson } from "../../src/node.ts";
import { decisionInWords, inDollars, statusOf } from "./decision.ts";
import { EXIT, report } from "./output.ts";

type Shown = Omit<HoldStatus, "tx" | "deadline" | "approvedUntil">;

export const withAnswerFileOption = (command: Command): Command =>
  command.option("--sign <file>", "sign the answer into this file for anyone with gas to `submit`, and send nothing");

/** What it does, and all that an approver should know before answering. */
export function holdDetails({ description, timesPaid, paidSince, obstacles, votes, quorum }: Shown): string[] {
  return [
    ...description,
    ...(timesPaid > 0 ? [`This reference has had ${plural(timesPaid, "payment")} already.`] : []),
    ...(paidSince ? [`The same payment has been made since this was held, at ${paidSince}.`] : []),
    obstacles.length > 0 ? `Even approved, it would now fail ${listOf(obstacles)}.` : "Approved, it would pass now.",
    ...(quorum > 1 ? [`Votes: ${listOf(votes.map(({ name }) => name)) || "none"}, of ${quorum} needed.`] : []),
  ];
}

/** What is shown before an answer is signed. */
export const questionOn = (hold: Shown): string =>
  [
    `Grant ${hold.grant} asks for ${inDollars(hold.usd)}, and is held by ${hold.reasons.join(" and ")}${hold.causes.length > 0 ? ` (${hold.causes.join(", ")})` : ""}:`,
    ...[`Asked by ${hold.agent} at ${hold.askedAt}.`, ...holdDetails(hold)].map((line) => `  ${line}`),
    `These fields hash to ${hold.intent}, as computed here.`,
  ].join("\n");

function holdInWords(hold: HoldStatus): string {
  const { intent, usd, reasons, causes, deadline, approvedUntil, agent, askedAt } = hold;
  return [
    `${approvedUntil ? `Approved until ${approvedUntil}, and not yet submitted` : `Held until ${deadline}`}: ${inDollars(usd)} (${[...reasons, ...causes].join(", ")})`,
    `Asked by ${agent} at ${askedAt}.`,
    ...holdDetails(hold),
    `covenant ${approvedUntil ? "submit" : "approve"} ${intent}`,
  ].join("\n  ");
}

export const holdsInWords = (holds: readonly HoldStatus[]): string[] =>
  holds.length === 0 ? ["Nothing is held for approval."] : holds.map(holdInWords);

function outcomeInWords({ intent, state, summary, decision, hold }: IntentOutcome): string {
  if (state === "allowed") return decisionInWords(decision);
  if (!hold) return summary;
  const { approvedUntil, votes, quorum, obstacles } = hold;
  if (!approvedUntil) return `It has ${plural(votes.length, "vote")} of the ${quorum} that it needs.`;
  const obstacle = obstacles.length > 0 ? `It would now fail ${listOf(obstacles)}. ` : "";
  return `Approved until ${approvedUntil}. ${obstacle}Send it with: covenant submit ${intent}`;
}

/** One that was to be carried out, and still waits, exits as a hold does. */
export function reportAnswer(result: { outcome: IntentOutcome; txs: string[] }, { send }: { send?: boolean }): void {
  const { state, decision } = result.outcome;
  const isWaiting = send && (state === "held" || state === "approved");
  const status = state === "allowed" ? statusOf(decision) : isWaiting ? EXIT.held : EXIT.done;
  const txs = result.txs.filter((tx) => tx !== decision.tx).map((tx) => `Transaction ${tx}`);
  report(result, () => [outcomeInWords(result.outcome), ...txs].join("\n"), status);
}

export function reportSignedAnswer(file: string, signed: SignedAnswer): void {
  writeJson(file, signed);
  const { intent, by } = "approval" in signed ? signed.approval : signed.rejection;
  report({ intent, by, file }, () => `Signed. Anyone with gas can send it: covenant submit ${file}`);
}
