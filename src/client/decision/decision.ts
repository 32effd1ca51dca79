import { type Address, formatUnits, type Hex } from "viem";
import { formatUsd } from "../../core/amounts.ts";
import { executionOf } from "../../core/entry.ts";
import { fingerprintOf, type Intent, isPayment } from "../../core/intent.ts";
import { type Cause, type Execution, type Outcome, outcomeOf, type Reason } from "../../core/reasons.ts";
import { isoTime } from "../../core/time.ts";
import { maxUsd, retryAt, unguardedUsd } from "./advice.ts";
import { approversInWords } from "../mandate/approvers.ts";
import { type BudgetStatus, budgetStatus } from "../mandate/budgets.ts";
import { type Case, causesOf, overdrawn, payeesOf } from "./case.ts";
import { atOneBlock, type Connection } from "../covenant/connection.ts";
import { entriesIn, type RecordedDecision } from "../record/entries.ts";
import { explain } from "./explain.ts";
import { readGrant } from "../grant/grants.ts";
import { referenceUseOf } from "../hold/holds.ts";
import { nameOf, withNames } from "../name/names.ts";
import { readState, type State, tokenIn } from "../covenant/state.ts";

/** A decision as plain JSON. Dollars and token amounts are decimal strings. */
export interface Decision {
  outcome: Outcome;
  reasons: Reason[];
  /** The budgets and conditions behind those reasons, since several share one. */
  causes: Cause[];
  /** With the cause `Budget`: the first that it does not fit. */
  budget?: BudgetStatus;
  /** Each reason in a sentence, with its figures and what to do. */
  explanations: { reason: Reason; message: string }[];
  usd: string;
  /** The largest amount that would pass now. A basket keeps its proportions. */
  maxUsd: string;
  /** When this request would pass; null where waiting is not enough, or not needed. */
  retryAt: string | null;
  /** The intent's hash. */
  intent: Hex;
  /** Absent from a preview. */
  tx?: Hex;
  /** Once it is allowed and sent. */
  execution?: Execution;
  payouts?: { payee: Address; name: string; amount: string; token: string; paid: boolean }[];
  /** The tab that the payout went into. */
  tab?: Address;
  fill?: Fill;
  /** The number of a wallet's commit. */
  commit?: number;
  /** For a denial: what would have left a wallet that held the same money and had no mandate. */
  unguardedUsd?: string;
  /** For a hold that the owner does not decide alone: who does, as in "any 2 of the owner, Ana and Bo". */
  approvers?: string;
  /** For a `Repeat`: the transaction of the first payment. */
  repeatOf?: Hex;
  /** With `tx`: whether no reorganisation can undo it. */
  final?: boolean;
  /** This is the outcome of the same request from an earlier run. Nothing was sent twice. */
  resumed?: true;
  /** The same was asked before and still waits. This is that hold, and nothing was sent. */
  heldAlready?: true;
}

export interface Fill {
  tokenIn: string;
  amountIn: string;
  tokenOut: string;
  amountOut: string;
}

/** What the contract said of an intent. */
export interface RawDecision {
  subject: Hex;
  intent: Intent;
  reasons: Reason[];
  usd: bigint;
}

function inUnits(state: State, address: Address, amount: bigint): { token: string; amount: string } {
  const token = tokenIn(state, address);
  return { token: token?.symbol ?? address, amount: formatUnits(amount, token?.decimals ?? 0) };
}

export function fillOf(
  state: State,
  swap: Record<"tokenIn" | "tokenOut", Address> & Record<"amountIn" | "amountOut", bigint>,
): Fill {
  const [given, got] = [inUnits(state, swap.tokenIn, swap.amountIn), inUnits(state, swap.tokenOut, swap.amountOut)];
  return { tokenIn: given.token, amountIn: given.amount, tokenOut: got.token, amountOut: got.amount };
}

function whatMoved(connection: Connection, state: State, entry: RecordedDecision): Partial<Decision> {
  const execution = executionOf(entry);
  if (!execution) return {};
  if (entry.kind === "Payment") {
    const payouts = entry.intent.payouts.map(({ payee, amount }, index) => ({
      payee,
      name: nameOf(withNames(connection, state), payee),
      ...inUnits(state, entry.intent.token, amount),
      paid: entry.paid[index] === true,
    }));
    return { execution, payouts, ...(entry.tab && { tab: entry.tab }) };
  }
  if (entry.intent.fromWallet) return { execution, commit: entry.commit };
  if (execution === "failed") return { execution };
  return { execution, fill: fillOf(state, { ...entry.intent, amountIn: entry.spent, amountOut: entry.received }) };
}

async function firstPayment(connection: Connection, { intent, reasons }: RawDecision) {
  if (!isPayment(intent) || !reasons.includes("Repeat")) return undefined;
  const { latest } = await referenceUseOf(connection, intent);
  const { time, blockNumber, entry } = latest ?? (await connection.read.lastPaid([fingerprintOf(intent)]));
  const entries = await entriesIn(connection, blockNumber).catch(() => []);
  return { time, block: blockNumber, tx: entries.find(({ number }) => number === entry)?.tx };
}

/** The contract's `Standing` of an address that a mandate once listed, and none lists now. */
const DELISTED = 2;

async function delistedIn({ read }: Connection, { conditions, mandate }: State, { intent, reasons }: RawDecision) {
  if (conditions.unlisted === "denied" || !reasons.includes("PayeeNotAllowed")) return [];
  const others = payeesOf(intent).filter((payee) => !mandate.payees.includes(payee));
  const standings = await Promise.all(others.map((payee) => read.standingOf([payee])));
  return others.filter((_, index) => standings[index] === DELISTED);
}

async function explained(
  connection: Connection,
  verdict: RawDecision | RecordedDecision,
  known?: State,
): Promise<Decision> {
  const { subject, intent, reasons, usd } = verdict;
  const [state, grant, repeatOf] = await Promise.all([
    known ?? readState(connection),
    readGrant(connection, intent.header.grant),
    firstPayment(connection, verdict),
  ]);
  const delisted = await delistedIn(connection, state, verdict);
  const grounds = "tx" in verdict ? (verdict.grounds ?? { causes: [] }) : undefined;
  const facts: Case = { connection, state, grant, intent, reasons, usd, repeatOf, delisted, grounds };
  const causes = causesOf(facts);
  const [short] = causes.includes("Budget") ? overdrawn(facts) : [];
  const outcome = outcomeOf(reasons);
  const retry = retryAt(facts);
  const approvers = outcome === "held" && approversInWords(connection, state);
  return {
    outcome,
    reasons,
    causes,
    ...(short && { budget: budgetStatus({ ...withNames(connection, state), tokens: state.tokens }, short.budget) }),
    explanations: explain(facts),
    usd: formatUsd(usd),
    maxUsd: formatUsd(maxUsd(facts)),
    retryAt: retry === undefined ? null : isoTime(retry),
    intent: subject,
    ...("tx" in verdict && { tx: verdict.tx, ...whatMoved(connection, state, verdict) }),
    ...(outcome === "denied" && { unguardedUsd: formatUsd(unguardedUsd(facts)) }),
    ...(approvers && { approvers }),
    ...(repeatOf?.tx && { repeatOf: repeatOf.tx }),
  };
}

/** Explains a preview or a recorded decision by the state as it now is. */
export const decisionOf = (
  connection: Connection,
  verdict: RawDecision | RecordedDecision,
  known?: State,
): Promise<Decision> => atOneBlock(connection, (at) => explained(at, verdict, known));
