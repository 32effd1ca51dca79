import type { Hex } from "viem";
import { chainTime } from "../../chain/node.ts";
import type { Call } from "../../chain/signer.ts";
import { InputError, RefusedError, UnavailableError } from "../../core/errors.ts";
import { hashIntent, type Intent, isPayment } from "../../core/intent.ts";
import { outcomeOf } from "../../core/reasons.ts";
import { isoTime } from "../../core/time.ts";
import { type Connection, covenantCall } from "../covenant/connection.ts";
import { entriesIn, type RecordedDecision, searchDecision, settlingDecision } from "../record/entries.ts";
import { amountInWords, nameAndAddress, withNames } from "../name/names.ts";
import type { State } from "../covenant/state.ts";
import { type Submission, verdictOn } from "../intent/submit.ts";

/** An intent that waits for the owner, or has the owner's approval and waits to be sent again. */
export interface Hold {
  entry: RecordedDecision;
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

/** Whether its grant has ended, or has a new key, under which the old key's holds count as used. */
const isOrphaned = (connection: Connection, entry: RecordedDecision): Promise<boolean> =>
  verdictOn(connection, submissionOf(entry)).then(
    ({ reasons }) => reasons.includes("AlreadyUsed"),
    (error: unknown) => (error instanceof RefusedError ? error.code === "NOT_AGENT" : Promise.reject(error)),
  );

/** A held intent that an approval could still let through. */
export async function findHold(connection: Connection, hash: Hex): Promise<RecordedDecision> {
  const [entry, now, { terms }] = await Promise.all([
    findIntent(connection, hash),
    chainTime(connection.node),
    connection.read.status(),
  ]);
  const { deadline, mandateVersion } = entry.intent.header;
  const outcome = outcomeOf(entry.reasons);
  const obstacle =
    (outcome !== "held" && `was ${outcome} in ${entry.tx}`) ||
    (now >= deadline && `expired at ${isoTime(deadline)}`) ||
    (mandateVersion !== terms.version && "was made under rules that have since changed") ||
    ((await isOrphaned(connection, entry)) && "was made by a key that no longer holds its grant");
  if (!obstacle) return entry;
  throw new InputError("NOT_HELD", `Intent ${hash} ${obstacle}, so no approval can help it. The agent must ask anew.`);
}

/** The intents that are held and could still pass, newest first. */
export async function readHolds(connection: Connection, state: State): Promise<Hold[]> {
  const { read } = connection;
  const length = Math.min(Number(state.heldCount), HOLDS_READ);
  const holds = await Promise.all(
    Array.from({ length }, async (_, back): Promise<Hold[]> => {
      const hash = await read.heldAt([state.heldCount - 1n - BigInt(back)]);
      if (state.now >= (await read.markOf([hash])).deadline) return [];
      const entry = await findIntent(connection, hash);
      if (entry.intent.header.mandateVersion !== state.terms.version || (await isOrphaned(connection, entry)))
        return [];
      return [{ entry, approvedUntil: await approvalOf(connection, state, hash) }];
    }),
  );
  return holds.flat();
}

/** What an intent does, a line for each movement, with every address in full. */
export function describeIntent(connection: Connection, state: State, intent: Intent): string[] {
  return isPayment(intent)
    ? intent.payouts.map(
        ({ payee, amount }) =>
          `Pay ${amountInWords(state, intent.token, amount)} to ${nameAndAddress(withNames(connection, state), payee)}`,
      )
    : [
        `Swap ${amountInWords(state, intent.tokenIn, intent.amountIn)} from the ${intent.fromWallet ? "wallet" : "Vault"} for at least ${amountInWords(state, intent.tokenOut, intent.minOut)}, through ${intent.router}`,
      ];
}

/** Approves exactly this intent, by default until its deadline. */
export const approveCall = (connection: Connection, intent: Intent, until = intent.header.deadline): Required<Call> =>
  covenantCall(connection, "approve", [hashIntent(connection, intent), until]);

export const revokeApprovalCall = (connection: Connection, hash: Hex): Required<Call> =>
  covenantCall(connection, "approve", [hash, 0]);
