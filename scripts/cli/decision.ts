// How a decision is shown, by every command that gets one.
import pc from "picocolors";
import type { Batch, Decision, Relayed, WalletTrade } from "../../src/index.ts";
import { dollars, parseUsd, printable } from "../../src/core/index.ts";
import { EXIT, report } from "./output.ts";
import { standingInWords } from "./sending.ts";

/** A decimal string of dollars, as people write it. */
export const inDollars = (usd: string): string => dollars(parseUsd(usd));

export function statusOf({ outcome, execution = "completed" }: Decision): number {
  if (outcome !== "allowed") return EXIT[outcome];
  return execution === "completed" ? EXIT.done : EXIT.incomplete;
}

function headline({ outcome, usd, execution, tx, approvers = "the owner" }: Decision): string {
  const worth = usd === "0" ? "" : `: ${inDollars(usd)}`;
  const verb = (word: string) => (tx ? word : `Would be ${word.toLowerCase()}`);
  if (outcome === "denied") return pc.red(verb("Denied")) + worth;
  if (outcome === "held") return pc.yellow(`${verb("Held")} for ${approvers}`) + worth;
  if (execution === "partial") return pc.yellow("Allowed, and partly paid") + worth;
  if (execution === "failed") return pc.yellow("Allowed, but it did not go through") + worth;
  return pc.green(verb("Allowed")) + worth;
}

function whatMoved({ payouts = [], fill, commit, tab }: Decision): string[] {
  return [
    ...payouts.map(({ name, amount, token, paid }) => {
      if (!paid) return `Not paid, and not charged: ${amount} ${token} to ${name}`;
      return tab ? `Put ${amount} ${token} on a tab for ${name}` : `Paid ${amount} ${token} to ${name}`;
    }),
    ...(commit ? [`Commit ${commit}`] : []),
    ...(fill ? [`Swapped ${fill.amountIn} ${fill.tokenIn} for ${fill.amountOut} ${fill.tokenOut}`] : []),
  ];
}

const howToApprove = ({ intent, approvers }: Decision): string =>
  approvers
    ? `An approver votes with \`covenant approve ${intent} --as NAME\`. Once enough have, \`submit\` sends it. With --send, the last vote does both.`
    : `The owner runs \`covenant approve ${intent}\`, and then \`submit\` sends it. With --send, \`approve\` does both.`;

function whatNext(decision: Decision): string[] {
  const { outcome, maxUsd, retryAt, unguardedUsd, tx } = decision;
  if (outcome === "allowed") return [];
  if (outcome === "held") return tx ? [howToApprove(decision)] : [];
  return [
    maxUsd === "0" ? "No amount would pass now." : `The most that would pass now is ${inDollars(maxUsd)}.`,
    retryAt ? `This would pass at ${retryAt}.` : "Waiting alone will not let this pass.",
    ...(unguardedUsd ? [`An unguarded wallet would have let ${inDollars(unguardedUsd)} go.`] : []),
  ];
}

export function decisionInWords(decision: WalletTrade): string {
  const { explanations, tx, swapTx, settleTx, cancelTx } = decision;
  const transactions = Object.entries({ Transaction: tx, Swap: swapTx, Settlement: settleTx, Cancellation: cancelTx });
  const lines = [
    ...standingInWords(decision),
    ...(decision.heldAlready ? ["The same request waits already, so no second hold was made."] : []),
    ...explanations.map(({ reason, message }) => `${pc.bold(reason)}: ${message}`),
    ...whatMoved(decision),
    ...(decision.failure ? [decision.failure] : []),
    ...whatNext(decision),
    ...transactions.flatMap(([label, hash]) => (hash ? [pc.dim(`${label} ${hash}`)] : [])),
  ];
  return [headline(decision), ...lines].join("\n  ");
}

export const reportDecision = (decision: WalletTrade): void =>
  report(decision, () => decisionInWords(decision), statusOf(decision));

function relayedInWords({ decision, skipped }: Relayed): string {
  if (!skipped) return decision ? decisionInWords(decision) : "";
  return `${pc.red("Skipped")}. ${decision ? decisionInWords(decision) : skipped.message}`;
}

/** A batch exits as its worst intent would: skipped, then incomplete, then held. */
export function reportBatch(batch: Batch, files: readonly string[]): void {
  const statuses = batch.intents.map(({ decision, skipped }) =>
    skipped || !decision ? EXIT.denied : statusOf(decision),
  );
  const worst = [EXIT.denied, EXIT.incomplete, EXIT.held].find((status) => statuses.includes(status));
  const lines = () => batch.intents.map((one, index) => `${printable(files[index] ?? "")}: ${relayedInWords(one)}`);
  report(batch, () => lines().join("\n"), worst);
}
