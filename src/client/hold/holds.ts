import type { Address, Hex } from "viem";
import type { Call } from "../../chain/signer.ts";
import { type ErrorCode, InputError, RefusedError, UnavailableError } from "../../core/errors.ts";
import { supports } from "../../core/features.ts";
import { hashIntent, type Intent, isPayment } from "../../core/intent.ts";
import { toJson } from "../../core/json.ts";
import { isHold, outcomeOf, type Reason } from "../../core/reasons.ts";
import { printable } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { type Connection, covenantCall } from "../covenant/connection.ts";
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

/** The latest decision on an intent, held or not, by its hash. */
export async function findIntent(connection: Connection, hash: Hex): Promise<RecordedDecision> {
  const { heldIn } = await connection.read.markOf([hash]);
  if (heldIn !== 0)
    return checkedAgainstHash(connection, settlingDecision(await entriesIn(connection, heldIn), hash), hash);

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

const detailsOf = async (connection: Connection, hash: Hex) =>
  supports(connection, "approvers") ? connection.read.holdDetails([hash]) : { voters: [], votes: [], rejectedIn: 0 };

const NO_STANDING: Partial<Record<ErrorCode, string>> = {
  NOT_AGENT: "was made by a key that no longer holds its grant",
  NO_SUCH_TAB: "was for a tab that has since ended",
};

/** A held intent as it stands, or the words for why no approval can help it. */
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
  const [verdict, details, approvedUntil, [{ key }], { times }] = await Promise.all([
    verdictOn(connection, submissionOf(entry)).catch(
      (error: unknown) => (error instanceof RefusedError && NO_STANDING[error.code]) || Promise.reject(error),
    ),
    detailsOf(connection, entry.subject),
    approvalOf(connection, state, entry.subject),
    connection.read.grantOf([grant]),
    referenceUseOf(connection, entry.intent),
  ]);
  if (details.rejectedIn !== 0) return "was rejected";
  if (typeof verdict === "string") return verdict;
  // Under a new key, the old key's holds count as used.
  if (verdict.reasons.includes("AlreadyUsed")) return "was made by a key that no longer holds its grant";
  const votes = details.voters.map((by, index) => ({ by, until: 0, turn: 0, ...details.votes[index] }));
  return { entry, key, reasonsNow: verdict.reasons, timesPaid: times, votes, approvedUntil };
}

/** A held intent that an approval could still let through. */
export async function readHold(connection: Connection, state: State, hash: Hex): Promise<Hold> {
  const hold = await standingOf(connection, state, await findIntent(connection, hash));
  if (typeof hold !== "string") return hold;
  throw new InputError("NOT_HELD", `Intent ${hash} ${hold}, so no approval can help it. The agent must ask anew.`);
}

export const findHold = async (connection: Connection, hash: Hex): Promise<RecordedDecision> =>
  (await readHold(connection, await readState(connection), hash)).entry;

/** The intents that are held and could still pass, newest first. */
export async function readHolds(connection: Connection, state: State): Promise<Hold[]> {
  const { read } = connection;
  const length = Math.min(Number(state.heldCount), HOLDS_READ);
  const holds = await Promise.all(
    Array.from({ length }, async (_, back): Promise<Hold[]> => {
      const hash = await read.heldAt([state.heldCount - 1n - BigInt(back)]);
      if (state.now >= (await read.markOf([hash])).deadline) return [];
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

/** The hold that waits already for what this intent asks, where this one would be held too. */
export async function holdLike(connection: Connection, intent: Intent): Promise<Hold | undefined> {
  const state = await readState(connection);
  if (state.heldCount === 0n || (!isPayment(intent) && intent.fromWallet)) return undefined;
  if (!(await verdictOn(connection, { intent })).reasons.some(isHold)) return undefined;
  const holds = await readHolds(connection, state);
  return holds.find(({ entry }) => askOf(entry.intent) === askOf(intent));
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
