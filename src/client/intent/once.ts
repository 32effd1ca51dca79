// A request takes effect once, however often it is begun. Its page in the journal holds the sender's notes.
import type { Hex } from "viem";
import { z } from "zod";
import { rethrowExplained } from "../../chain/failures.ts";
import { processJournal, readPage, type RequestNotes } from "../../chain/journal.ts";
import { chainTime, SANDBOX_CHAIN_ID } from "../../chain/node.ts";
import { throwIfCancelled } from "../../chain/sender/flight.ts";
import { type Instead, isInstead, type Job, type Mined, seeThrough } from "../../chain/sender/index.ts";
import { type Note, noteSchema } from "../../chain/sender/note.ts";
import { optionsOf, type SenderOptions, type Signer } from "../../chain/signer.ts";
import { canonical } from "../../core/canonical.ts";
import { InputError } from "../../core/errors.ts";
import { toJson } from "../../core/json.ts";
import { checked } from "../../core/schemas.ts";
import { quote } from "../../core/text.ts";
import { HOUR, isoTime } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import type { Relayer } from "../relay/relayer.ts";
import { markUnfinished } from "./unfinished.ts";

export interface SendOptions extends SenderOptions {
  /**
   * An idempotency key of up to 255 characters. The same key with the same journal and signer gives the first outcome for
   * good, and with another request is an error.
   */
  id?: string;
  /** For a payment or a trade from the Vault: the key only signs, and this sends it. */
  relayer?: Relayer;
}

/** What makes two calls the same request. */
export interface Asked {
  kind: string;
  request: object;
  /** The request by which a version 1 page was named. */
  formerly?: object;
}

/** One run of a request, which goes on from where the last one stopped. */
export interface Run {
  options: SendOptions;
  /** An earlier run may have sent something. */
  isResumed: boolean;
  /** An earlier run told its caller the outcome. */
  wasTold: boolean;
  /** Sends the request's next transaction, or follows the one that an earlier run noted at this point. */
  send: <Stop extends Instead = never>(
    signer: Signer,
    job: Omit<Job<NoInfer<Stop>>, "noted" | "save">,
  ) => Promise<Mined | NoInfer<Stop>>;
  /** Has a value written down with the next note. */
  keep: <T>(value: T) => T;
  /** Writes a value down at once, for what takes effect with no transaction of this key. */
  keepNow: (value: unknown) => Promise<void>;
  /** What an earlier run kept. */
  kept: <Schema extends z.ZodType>(schema: Schema) => z.output<Schema> | undefined;
  /** Says where the outcome is, if it did not come from `send`. */
  found: (place: { tx: Hex; block: number }) => void;
  /** Says that nothing which an earlier run sent can take effect. */
  startAfresh: () => void;
}

/** Without a key, an outcome older than this is not passed off as the answer to a new request. */
const RECENT = HOUR;
const LONGEST_ID = 255;

const currentSchema = z.object({
  version: z.literal(2),
  asked: z.string(),
  notes: z.array(noteSchema),
  kept: z.unknown().optional(),
  wasTold: z.boolean().optional(),
});
type Page = z.output<typeof currentSchema>;
/** A version 1 page is an intent and nothing else. */
const pageSchema = z.discriminatedUnion("version", [currentSchema, z.looseObject({ version: z.literal(1) })]);

export const standingOf = ({ isFinal, isResumed }: Mined): { final: boolean; resumed?: true } => ({
  final: isFinal,
  ...(isResumed && { resumed: true }),
});

/** Runs `work` while no other work under that address runs, with this request's page. What it leaves there stays. */
export function withPage<T>(
  { chainId, covenant }: Connection,
  signer: Pick<Signer, "options"> & { address: string },
  request: object,
  options: SendOptions,
  work: (page: RequestNotes) => T | Promise<T>,
): Promise<T> {
  const { journal = processJournal } = optionsOf(signer, options);
  return journal.open(`${chainId} ${signer.address}`, toJson({ covenant, request }), async (page) => work(page));
}

/** The same, and the page is cleared once the work is done. */
export const inTurn: typeof withPage = (connection, signer, request, options, work) =>
  withPage(connection, signer, request, options, async (page) => {
    const result = await work(page);
    page.clear();
    return result;
  });

/** What a request's page is called: its id, or without one the request itself. */
export async function nameFor({ chainId, node, read }: Connection, asked: string, id?: string): Promise<string> {
  if (id === undefined) return asked;
  if (typeof id !== "string" || id.trim() === "" || id.length > LONGEST_ID) {
    throw new InputError(
      "BAD_ID",
      `An id is a text of 1 to ${LONGEST_ID} characters. Give one, such as an invoice's number.`,
    );
  }
  if (chainId !== SANDBOX_CHAIN_ID) return `id ${id}`;
  // A new sandbox has the chain id and the addresses of the last one.
  return `${(await node.getBlock({ blockNumber: await read.createdIn() })).hash} id ${id}`;
}

/** Moves the page that version 1 kept under the key's name. */
function adoptFormer(connection: Connection, signer: Signer, formerly: object, options: SendOptions, to: RequestNotes) {
  return withPage(connection, signer, formerly, options, (from) => {
    const json = from.read();
    if (json === undefined) return;
    to.write(json);
    from.clear();
  });
}

export const idReused = (id = ""): InputError =>
  new InputError("ID_REUSED", `The id ${quote(id)} was used for another request. Give each request an id of its own.`);

function pageIn(stored: RequestNotes, asked: string, id?: string): Page {
  const page = readPage(stored, pageSchema);
  if (page?.version !== 2) return { version: 2, asked, notes: [], kept: page };
  if (page.asked === asked) return page;
  throw idReused(id);
}

async function tooOld(
  { node }: Connection,
  { tx, block }: { tx: Hex; block: number },
): Promise<InputError | undefined> {
  const [{ timestamp }, now] = await Promise.all([node.getBlock({ blockNumber: BigInt(block) }), chainTime(node)]);
  if (now - Number(timestamp) <= RECENT) return undefined;
  return new InputError(
    "MADE_EARLIER",
    `The same request was made on ${isoTime(Number(timestamp))}, in ${tx}, by a run that never saw the outcome. No new one was made. If you want another, run this again.`,
  );
}

/**
 * Runs a request while no other run of it does. A key's different requests run at once. Its page lasts from just before
 * the first offer until the outcome is told, and with an id for good.
 */
export async function once<T>(
  connection: Connection,
  signer: Signer,
  { kind, request, formerly }: Asked,
  given: SendOptions,
  work: (run: Run) => Promise<T>,
): Promise<T> {
  const { chainId, covenant, node } = connection;
  const options = optionsOf(signer, given);
  const { id, journal = processJournal } = options;
  const asked = canonical(JSON.parse(toJson({ kind, request })));
  const name = `${chainId} ${covenant} ${signer.address} ${await nameFor(connection, asked, id)}`;
  const list = (isUnfinished: boolean) =>
    markUnfinished(connection, journal, name, isUnfinished ? { kind, request, id, by: signer.address } : undefined);

  return journal
    .open(name, "", async (stored) => {
      if (formerly && stored.read() === undefined) await adoptFormer(connection, signer, formerly, options, stored);
      const page = pageIn(stored, asked, id);
      const earlier = page.kept;
      let [step, isListed] = [0, false];
      let found: { tx: Hex; block: number } | undefined;

      async function save(note?: Note): Promise<void> {
        page.notes.splice(step, Infinity, ...(note ? [note] : []));
        const isOut = page.notes.length > 0;
        if (isOut) stored.write(toJson(page));
        else stored.clear();
        if (!isOut || !isListed) await list((isListed = isOut));
      }

      const result = await work({
        options,
        get isResumed() {
          return page.notes.length > 0;
        },
        wasTold: page.wasTold ?? false,
        async send<Stop extends Instead>(sender: Signer, job: Job<Stop>) {
          const mined = await seeThrough<Stop>(node, sender, { ...job, noted: page.notes[step], save }, given);
          if (isInstead<Stop>(mined)) return mined;
          if (mined.isResumed)
            found ??= { tx: mined.receipt.transactionHash, block: Number(mined.receipt.blockNumber) };
          step++;
          return mined;
        },
        keep: (value) => (page.kept = value),
        async keepNow(value) {
          page.kept = value;
          stored.write(toJson(page));
          await list((isListed = true));
        },
        kept: (schema) => (earlier === undefined ? undefined : checked(schema, earlier, "The journal")),
        found: (place) => void (found = place),
        startAfresh: () => void (page.notes = []),
      });
      if (step === 0 && !found) {
        if (isListed) await list(false);
        return result;
      }

      const refusal = found && id === undefined ? await tooOld(connection, found) : undefined;
      // Whoever cancelled will not hear the outcome, so it is kept for when they ask again.
      throwIfCancelled(options, true);
      await list(false);
      if (id === undefined) stored.clear();
      else stored.write(toJson({ ...page, wasTold: true }));
      if (refusal) throw refusal;
      return result;
    })
    .catch(rethrowExplained);
}
