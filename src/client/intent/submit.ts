import { type Abi, encodeFunctionData, type Hex, type TransactionReceipt } from "viem";
import { z } from "zod";
import { rethrowExplained } from "../../chain/failures.ts";
import { Covenant } from "../../chain/generated/Covenant.ts";
import { chainTime, presentOf } from "../../chain/node.ts";
import type { Call, Signer } from "../../chain/signer.ts";
import { transact } from "../../chain/transact.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { isDecided } from "../../core/entry.ts";
import { InputError } from "../../core/errors.ts";
import {
  type Domain,
  encodeGuardPass,
  formOf,
  guardTypedData,
  hashIntent,
  type Intent,
  intentSchema,
  intentTypedData,
  isPayment,
} from "../../core/intent.ts";
import { reasonsIn } from "../../core/reasons.ts";
import { addressSchema, bytesSchema } from "../../core/schemas.ts";
import type { Connection } from "../covenant/connection.ts";
import { entriesOf, type RecordedDecision } from "../record/entries.ts";
import type { RawDecision } from "../decision/decision.ts";

/** An intent, with whatever signatures it needs. */
export interface Submission {
  intent: Intent;
  /** The agent's, where someone else is to send it. */
  signature?: Hex;
  guardPass?: Hex;
}

/** The file that an agent with no gas hands to a relayer. */
export const signedIntentSchema = z.object({
  version: z.literal(1, "This release reads version 1"),
  chainId: z.int(),
  covenant: addressSchema,
  intent: intentSchema,
  signature: bytesSchema,
  guardPass: bytesSchema.optional(),
});

export type SignedIntent = z.output<typeof signedIntentSchema>;

export async function signIntent(connection: Connection, signer: Signer, intent: Intent): Promise<SignedIntent> {
  const { chainId, covenant } = connection;
  return {
    version: 1,
    chainId,
    covenant,
    intent,
    signature: await signer.signTypedData(intentTypedData(connection, intent)),
  };
}

/**
 * The Guard's pass for one intent, good for 15 minutes. Checking the payment is the caller's job. An intent for a mandate
 * version yet to come is refused, since its pass would outlive the change of rules that should end it.
 */
export async function signAsGuard(
  connection: Connection,
  guard: Signer,
  intent: Intent,
  rulesHash?: Hex,
): Promise<Hex> {
  const [now, { terms }] = await Promise.all([chainTime(connection.node), connection.read.status()]);
  const { mandateVersion } = intent.header;
  if (mandateVersion > terms.version) {
    throw new InputError(
      "FUTURE_VERSION",
      `The intent names version ${mandateVersion} of the rules, and ${terms.version} is in force. Build it again.`,
    );
  }
  const expiresAt = now + BOUNDS.guardSignatureSeconds;
  rulesHash ??= (await connection.read.mandate()).guardRules;
  const pass = { intent: hashIntent(connection, intent), rulesHash, expiresAt };
  return encodeGuardPass(expiresAt, await guard.signTypedData(guardTypedData(connection, pass)));
}

/** For each form of intent, the functions that preview it and that decide it. */
const FUNCTIONS = {
  Payment: ["previewDecision", "pay"],
  ReferencedPayment: ["previewWithReference", "payWithReference"],
  TabPayment: ["previewFundTab", "fundTab"],
  Trade: ["previewDecision", "trade"],
} as const;

/** Typed as plain ABI functions, since the checker cannot follow a choice among them. */
const abi: Abi = Covenant.abi;

function callsOf({ intent, signature = "0x", guardPass = "0x" }: Submission) {
  const { type, message } = isPayment(intent) ? formOf(intent) : ({ type: "Trade", message: intent } as const);
  const [[preview, decide], pass] = [FUNCTIONS[type], type === "Trade" ? [] : [guardPass]];
  return {
    preview: { abi, functionName: preview, args: [message, ...pass] },
    decide: { abi, functionName: decide, args: [message, signature, ...pass] },
  };
}

/** What the contract would decide now, or in the state after a given block. */
export async function verdictOn(
  { covenant, node }: Connection,
  submission: Submission,
  at?: { blockNumber: bigint },
): Promise<RawDecision> {
  const [subject, mask, usd] = (await node
    .readContract({ address: covenant, ...callsOf(submission).preview, ...(at ?? presentOf(node)) })
    .catch(rethrowExplained)) as [Hex, number, bigint];
  return { subject, intent: submission.intent, reasons: reasonsIn(mask), usd };
}

export function requireSignedFor(connection: Connection, { covenant, chainId }: Domain): void {
  if (covenant === connection.covenant && chainId === connection.chainId) return;
  throw new InputError("WRONG_DEPLOYMENT", `It was signed for ${covenant} on chain ${chainId}. Name that deployment.`);
}

export const intentCall = ({ covenant }: Connection, submission: Submission): Required<Call> => ({
  to: covenant,
  data: encodeFunctionData(callsOf(submission).decide),
});

export function decidedIn(connection: Connection, { logs, transactionHash }: TransactionReceipt): RecordedDecision {
  const entry = entriesOf(connection, logs).find(isDecided);
  if (!entry) throw new Error(`Transaction ${transactionHash} recorded no decision.`);
  return entry;
}

/** Sends an intent as it is, and returns the entry that the contract recorded for it. */
export const sendIntent = async (
  connection: Connection,
  signer: Signer,
  submission: Submission,
): Promise<RecordedDecision> =>
  decidedIn(connection, await transact(connection.node, signer, intentCall(connection, submission)));
