import { z } from "zod";
import type { Signer } from "../../chain/signer.ts";
import { RefusedError, UnavailableError } from "../../core/errors.ts";
import { hashIntent, intentSchema } from "../../core/intent.ts";
import { parseJson, toJson } from "../../core/json.ts";
import type { Reason } from "../../core/reasons.ts";
import { bytesSchema, checked } from "../../core/schemas.ts";
import { sleep } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import { findDecision, type RecordedDecision } from "../record/entries.ts";
import { type Journal, memoryJournal, type RequestNotes } from "./journal.ts";
import { type Submission, sendIntent, verdictOn } from "./submit.ts";

export interface SendOptions {
  /** By default, one that lasts as long as the process. */
  journal?: Journal;
}

const NONCE_RACES = 20;
const FINAL_REASONS: readonly Reason[] = ["AlreadyUsed", "IntentExpired", "StaleMandateVersion"];
const lostItsNonce = ({ reasons }: RecordedDecision): boolean => reasons.includes("AlreadyUsed");
const processJournal = memoryJournal();

const pageSchema = z.object({
  version: z.literal(1),
  since: z.int(),
  intent: intentSchema,
  guardPass: bytesSchema.optional(),
});

/** Runs `work` in the key's turn, with this request's page. What it leaves there stays. */
export function withPage<T>(
  { chainId, covenant }: Connection,
  signer: { address: string },
  request: object,
  { journal = processJournal }: SendOptions,
  work: (page: RequestNotes) => T | Promise<T>,
): Promise<T> {
  return journal.open(`${chainId} ${signer.address}`, toJson({ covenant, request }), async (page) => work(page));
}

/** Runs `work` in the key's turn, with the page that this request keeps until it is done. */
export function inTurn<T>(
  connection: Connection,
  signer: { address: string },
  request: object,
  options: SendOptions,
  work: (page: RequestNotes) => Promise<T>,
): Promise<T> {
  return withPage(connection, signer, request, options, async (page) => {
    const result = await work(page);
    page.clear();
    return result;
  });
}

/** The decision on this very intent. It is `AlreadyUsed` only where another intent took its nonce first. */
async function sendOrFind(connection: Connection, signer: Signer, submission: Submission, since: number) {
  const entry = await sendIntent(connection, signer, submission);
  if (!lostItsNonce(entry)) return entry;
  // From this entry back, since an endpoint that lags could leave the first decision out of its head.
  return (
    (await findDecision(connection, entry.subject, since, { lastBlock: entry.block, count: entry.number })) ?? entry
  );
}

/** Finishes what a dead run began. Undefined if its intent was never decided and now never can be. */
async function resume(connection: Connection, signer: Signer, json: string): Promise<RecordedDecision | undefined> {
  const { since, ...submission } = checked(pageSchema, parseJson(json, "The journal"), "The journal");
  // Both at one block, or an endpoint that lags could show the nonce used and the decision that used it missing.
  const at = { blockNumber: await connection.node.getBlockNumber() };
  const [{ head }, isDead] = await Promise.all([
    connection.read.status(at),
    verdictOn(connection, submission, at).then(
      ({ reasons }) => reasons.some((reason) => FINAL_REASONS.includes(reason)),
      (error: unknown) => error instanceof RefusedError || Promise.reject(error),
    ),
  ]);
  const found = await findDecision(connection, hashIntent(connection, submission.intent), since, head);
  if (found || isDead) return found;
  // Its first transaction may still be on its way. Sending the same intent again is safe, and a new one would not be.
  const entry = await sendOrFind(connection, signer, submission, since);
  return lostItsNonce(entry) ? undefined : entry;
}

/**
 * Gets one request exactly one decision, although the process may die at any point and other machines may use the key.
 * A new intent is built only once the last is known to be undecided for good.
 */
export async function decideOnce(
  connection: Connection,
  signer: Signer,
  page: RequestNotes,
  build: () => Promise<Submission>,
): Promise<{ entry: RecordedDecision; resumed: boolean }> {
  const unfinished = page.read();
  const earlier = unfinished === undefined ? undefined : await resume(connection, signer, unfinished);
  if (earlier) return { entry: earlier, resumed: true };

  let lost: RecordedDecision | undefined;
  for (let race = 0; race < NONCE_RACES; race++) {
    const since = Number(await connection.node.getBlockNumber());
    const submission = await build();
    // The caller chose that nonce, so its denial is the answer.
    if (lost?.intent.header.nonce === submission.intent.header.nonce) return { entry: lost, resumed: false };
    page.write(toJson({ version: 1, since, ...submission }));
    const entry = await sendOrFind(connection, signer, submission, since);
    if (!lostItsNonce(entry)) return { entry, resumed: false };
    lost = entry;
    await sleep(Math.random() * 100 * race);
  }
  throw new UnavailableError(
    "KEY_BUSY",
    "Other senders kept taking this grant's next nonce. Nothing moved; try again.",
  );
}
