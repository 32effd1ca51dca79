import { z } from "zod";
import type { Signer } from "../chain/signer.ts";
import { RefusedError, UnavailableError } from "../core/errors.ts";
import { hashIntent, intentSchema } from "../core/intent.ts";
import { parseJson, toJson } from "../core/json.ts";
import { bytesSchema, checked } from "../core/schemas.ts";
import { sleep } from "../core/time.ts";
import type { Connection } from "./connection.ts";
import { findDecision, type RecordedDecision } from "./entries.ts";
import { type Journal, memoryJournal, type Page } from "./journal.ts";
import { type Submission, sendIntent, verdictOn } from "./submit.ts";

export interface SendOptions {
  /** By default, one that lasts as long as the process. */
  journal?: Journal;
}

const NONCE_RACES = 20;
const processJournal = memoryJournal();

const pageSchema = z.object({
  version: z.literal(1),
  since: z.int(),
  intent: intentSchema,
  guardPass: bytesSchema.optional(),
});

/** Runs `work` in the key's turn, with the page that this request keeps until it is done. */
export function inTurn<T>(
  { chainId, covenant }: Connection,
  signer: { address: string },
  request: object,
  { journal = processJournal }: SendOptions,
  work: (page: Page) => Promise<T>,
): Promise<T> {
  return journal.open(`${chainId} ${signer.address}`, toJson({ covenant, request }), async (page) => {
    const result = await work(page);
    page.clear();
    return result;
  });
}

/** The decision on this very intent, or undefined if another intent took its nonce first. */
async function sendOrFind(connection: Connection, signer: Signer, submission: Submission, since: number) {
  const entry = await sendIntent(connection, signer, submission);
  return entry.reasons.includes("AlreadyUsed") ? findDecision(connection, entry.subject, since) : entry;
}

/** Finishes what a dead run began. Undefined if its intent was never decided and now never can be. */
async function resume(connection: Connection, signer: Signer, json: string): Promise<RecordedDecision | undefined> {
  const { since, ...submission } = checked(pageSchema, parseJson(json, "The journal"), "The journal");
  // Judged before the search, so that a transaction that lands in between is either found or not yet sent again.
  const { reasons } = await verdictOn(connection, submission).catch((error: unknown) => {
    if (error instanceof RefusedError) return { reasons: undefined };
    throw error;
  });
  const found = await findDecision(connection, hashIntent(connection, submission.intent), since);
  const dead =
    !reasons || reasons.some((reason) => ["AlreadyUsed", "IntentExpired", "StaleMandateVersion"].includes(reason));
  // Its first transaction may still be on its way. Sending the same intent again is safe, and a new one would not be.
  return found ?? (dead ? undefined : sendOrFind(connection, signer, submission, since));
}

/**
 * Gets one request exactly one decision, although the process may die at any point and other machines may use the key.
 * A new intent is built only once the last is known to be undecided for good.
 */
export async function decideOnce(
  connection: Connection,
  signer: Signer,
  page: Page,
  build: () => Promise<Submission>,
): Promise<{ entry: RecordedDecision; resumed: boolean }> {
  const unfinished = page.read();
  const earlier = unfinished === undefined ? undefined : await resume(connection, signer, unfinished);
  if (earlier) return { entry: earlier, resumed: true };

  for (let race = 0; race < NONCE_RACES; race++) {
    const since = Number(await connection.node.getBlockNumber());
    const submission = await build();
    page.write(toJson({ version: 1, since, ...submission }));
    const entry = await sendOrFind(connection, signer, submission, since);
    if (entry) return { entry, resumed: false };
    await sleep(Math.random() * 100 * race);
  }
  throw new UnavailableError(
    "KEY_BUSY",
    "Other senders kept taking this grant's next nonce. Nothing moved; try again.",
  );
}
