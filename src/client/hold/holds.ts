import type { Address, Hex } from "viem";
import { presentOf } from "../../chain/node.ts";
import type { Call } from "../../chain/signer.ts";
import { executionOf } from "../../core/entry.ts";
import { type ErrorCode, InputError, RefusedError, UnavailableError } from "../../core/errors.ts";
import { supports } from "../../core/features.ts";
import { fingerprintOf, hashIntent, type Intent, isPayment } from "../../core/intent.ts";
import { toJson } from "../../core/json.ts";
import { isHold, outcomeOf, type Reason } from "../../core/reasons.ts";
import { printable } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { atOneBlock, type Connection, covenantCall } from "../covenant/connection.ts";
import { entriesIn, type RecordedDecision, settlingDecision } from "../record/entries.ts";
import { searchDecision } from "../record/walk.ts";
import { amountInWords, nameAndAddress, withNames } from "../name/names.ts";
import { readState, type State } from "../covenant/state.ts";
import { type Submission, verdictOn } from "../intent/submit.ts";

/** An intent that waits for the owner, or has the owner's approval and waits to be sent again. */
export interface Hold {
  entry: RecordedDecision;
  /** Its grant's. */
  key: Address;
  /** The rules that it would fail if it were sent now. */
  reasonsNow: Reason[];
  /** How often its payees have been paid for its reference. */
  timesPaid: number;
  /** When the same payment, with no reference, was made after this one was held. */
  paidSince?: number;
  /** Each approver's latest. */
  votes: { by: Address; until: number; turn: number }[];
  /** Set while an approval is in force. */
  approvedUntil?: number;
}

/** How many of the latest holds `readHolds` looks through. */
export const HOLDS_READ = 200;

/** The hash is computed afresh from the fields, so what is shown to the owner is what the hash stands for. */
function checkedAgainstHash(connection: Connection, entry: RecordedDecision | undefined, hash: Hex): RecordedDecision {
  if (entry && hashIntent(connection, entry.intent) === hash) return entry;
  throw new UnavailableError(
    "HASH_MISMATCH",
    `The endpoint's account of intent ${hash} does not hash to it. Name another with --rpc.`,
  );
}

export const submissionOf = (entry: RecordedDecision): Submission => ({
  intent: entry.intent,
  guardPass: entry.kind === "Payment" ? entry.guardPass : undefined,
});

/** Until when the owner's approval of an intent holds. Undefined if none is in force. */
export async function approvalOf({ read }: Connection, { now, terms }: State, hash: Hex): Promise<number | undefined> {
  const { approvedUntil, approvedVersion } = await read.markOf([hash]);
  return now < approvedUntil && approvedVersion === terms.version ? approvedUntil : undefined;
}

/** The decision on an intent in a block that is known to have one. */
export const decisionIn = async (connection: Connection, block: number, hash: Hex): Promise<RecordedDecision> =>
  checkedAgainstHash(connection, settlingDecision(await entriesIn(connection, block), hash), hash);

/** The latest decision on an intent, held or not, by its hash. */
export async function findIntent(connection: Connection, hash: Hex): Promise<RecordedDecision> {
  const { heldIn } = await connection.read.markOf([hash]);
  if (heldIn !== 0) return decisionIn(connection, heldIn, hash);

  const entry = await searchDecision(connection, hash);
  if (!entry)
    throw new InputError("UNKNOWN_INTENT", `No intent with the hash ${hash} is held. \`status\` lists those that are.`);
  return checkedAgainstHash(connection, entry, hash);
}

/** The entry that rejected an intent, if one did. */
export async function rejectionOf(connection: Connection, hash: Hex) {
  const { rejectedIn } = await detailsOf(connection, hash);
  const entries = rejectedIn === 0 ? [] : await entriesIn(connection, rejectedIn);
  return entries.flatMap((entry) => (entry.kind === "Rejected" && entry.intent === hash ? entry : [])).at(0);
}

/** How often a payment's payees have been paid for its reference, and the latest of those payments. */
export async function referenceUseOf({ read }: Connection, intent: Intent) {
  const { payouts = [], ref = "" } = isPayment(intent) && intent.ref ? intent : {};
  const uses = await Promise.all(payouts.map(({ payee }) => read.referenceOf([payee, ref])));
  const [latest] = uses.flatMap(([times, last]) => (times > 0 ? last : [])).toSorted((a, b) => b.entry - a.entry);
  return { times: uses.reduce((total, [times]) => total + times, 0), latest };
}

/** The contract may forget a payment once its repeat window has passed, so this can miss one. */
async function paidSinceOf({ read }: Connection, { intent, number }: RecordedDecision): Promise<number | undefined> {
  if (!isPayment(intent) || intent.ref || intent.tab) return undefined;
  const { time, entry } = await read.lastPaid([fingerprintOf(intent)]);
  return entry > number ? time : undefined;
}

const detailsOf = async (connection: Connection, hash: Hex) =>
  supports(connection, "approvers") ? connection.read.holdDetails([hash]) : { voters: [], votes: [], rejectedIn: 0 };

/** The sandbox previews on its pending block, which can be ahead of the one that is being read. */
async function hasJustEnded({ read, node }: Connection, hash: Hex): Promise<boolean> {
  const [then, now] = await Promise.all([read.markOf([hash]), read.markOf([hash], presentOf(node))]);
  return then.heldIn !== now.heldIn;
}

const NO_STANDING: Partial<Record<ErrorCode, string>> = {
  NOT_AGENT: "was made by a key that no longer holds its grant",
  NO_SUCH_TAB: "was for a tab that takes no more top-ups",
};

/**
 * A held intent as it stands, or the words for why no approval can help it. Read the entry at the same block, or one
 * that is paid meanwhile looks as if it had lapsed.
 */
export async function standingOf(
  connection: Connection,
  state: State,
  entry: RecordedDecision,
): Promise<Hold | string> {
  const { deadline, mandateVersion, grant } = entry.intent.header;
  const outcome = outcomeOf(entry.reasons);
  if (outcome !== "held") return `was ${outcome} in ${entry.tx}`;
  if (state.now >= deadline) return `expired at ${isoTime(deadline)}`;
  if (mandateVersion !== state.terms.version) return "was made under rules that have since changed";
  const [verdict, details, approvedUntil, [{ key }], { times }, paidSince] = await Promise.all([
    verdictOn(connection, submissionOf(entry)).catch(
      (error: unknown) => (error instanceof RefusedError && NO_STANDING[error.code]) || Promise.reject(error),
    ),
    detailsOf(connection, entry.subject),
    approvalOf(connection, state, entry.subject),
    connection.read.grantOf([grant]),
    referenceUseOf(connection, entry.intent),
    paidSinceOf(connection, entry),
  ]);
  if (details.rejectedIn !== 0) return "was rejected";
  if (typeof verdict === "string") return verdict;
  // Under a new key, the old key's holds count as used.
  if (verdict.reasons.includes("AlreadyUsed") && !(await hasJustEnded(connection, entry.subject)))
    return "was made by a key that no longer holds its grant";
  const votes = details.voters.map((by, index) => ({ by, until: 0, turn: 0, ...details.votes[index] }));
  return { entry, key, reasonsNow: verdict.reasons, timesPaid: times, paidSince, votes, approvedUntil };
}

/** A held intent that an approval could still let through. */
export const readHold = (connection: Connection, state: State, hash: Hex): Promise<Hold> =>
  atOneBlock(connection, async (at) => {
    const entry = await findIntent(at, hash);
    const hold = await standingOf(at, state, entry);
    if (typeof hold !== "string") return hold;
    const hasMoved = (executionOf(entry) ?? "failed") !== "failed";
    const message = hasMoved
      ? `was carried out in ${entry.tx}, so it needs no answer. Do not ask for it again.`
      : `${hold}, so no approval can help it. The agent must ask anew.`;
    throw new InputError("NOT_HELD", `Intent ${hash} ${message}`);
  });

export const findHold = async (connection: Connection, hash: Hex): Promise<RecordedDecision> =>
  (await readHold(connection, await readState(connection), hash)).entry;

/** The intents that are held and could still pass, newest first. It is quicker to ask only for those approved. */
export async function readHolds(connection: Connection, state: State, { isApproved = false } = {}): Promise<Hold[]> {
  const { read } = connection;
  const length = Math.min(Number(state.heldCount), HOLDS_READ);
  const holds = await Promise.all(
    Array.from({ length }, async (_, back): Promise<Hold[]> => {
      const hash = await read.heldAt([state.heldCount - 1n - BigInt(back)]);
      const { deadline, approvedUntil } = await read.markOf([hash]);
      if (state.now >= deadline || (isApproved && state.now >= approvedUntil)) return [];
      const hold = await standingOf(connection, state, await findIntent(connection, hash));
      return typeof hold === "string" ? [] : [hold];
    }),
  );
  return holds.flat();
}

/** What an intent asks for, whenever and however it was asked. A trade's price moves, and is left out. */
function askOf(intent: Intent): string {
  const { grant } = intent.header;
  if (!isPayment(intent)) return toJson([grant, intent.fromWallet, intent.tokenIn, intent.tokenOut, intent.amountIn]);
  return toJson([grant, intent.token, intent.payouts, intent.ref?.toLowerCase() ?? "", intent.tab ?? ""]);
}

/**
 * The hold that waits already for what this intent asks, where this one would be held too. An approved payment counts
 * even where this one would pass, since both could then be paid.
 */
export async function holdLike(connection: Connection, intent: Intent): Promise<Hold | undefined> {
  const state = await readState(connection);
  if (state.heldCount === 0n || (!isPayment(intent) && intent.fromWallet)) return undefined;
  const isAlike = ({ entry }: Hold) => askOf(entry.intent) === askOf(intent);
  const [{ reasons }, approved] = await Promise.all([
    verdictOn(connection, { intent }),
    isPayment(intent) ? readHolds(connection, state, { isApproved: true }) : [],
  ]);
  const ready = approved.find((hold) => hold.approvedUntil !== undefined && isAlike(hold));
  return ready ?? (reasons.some(isHold) ? (await readHolds(connection, state)).find(isAlike) : undefined);
}

/** What an intent does, a line for each movement, with every address in full. */
export function describeIntent(connection: Connection, state: State, intent: Intent): string[] {
  if (!isPayment(intent)) {
    return [
      `Swap ${amountInWords(state, intent.tokenIn, intent.amountIn)} from the ${intent.fromWallet ? "wallet" : "Vault"} for at least ${amountInWords(state, intent.tokenOut, intent.minOut)}, through ${intent.router}`,
    ];
  }
  const { token, payouts, ref, memo, tab } = intent;
  const movements = payouts.map(({ payee, amount }) => {
    const [money, to] = [amountInWords(state, token, amount), nameAndAddress(withNames(connection, state), payee)];
    return tab === undefined ? `Pay ${money} to ${to}` : `Put ${money} on a tab for ${to}`;
  });
  return [
    ...movements,
    ...(ref ? [`Reference: ${printable(ref)}`] : []),
    ...(memo ? [`The agent's memo: ${printable(memo)}`] : []),
  ];
}

/** Approves exactly this intent, by default until its deadline. */
export const approveCall = (connection: Connection, intent: Intent, until = intent.header.deadline): Required<Call> =>
  covenantCall(connection, "approve", [hashIntent(connection, intent), until]);

export const revokeApprovalCall = (connection: Connection, hash: Hex): Required<Call> =>
  covenantCall(connection, "approve", [hash, 0]);
