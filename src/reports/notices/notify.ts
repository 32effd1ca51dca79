// Follows the newest block, and tells one channel of each piece of news once.
import { z } from "zod";
import type { CheckpointStore } from "../../audit/options.ts";
import { explainFailure } from "../../chain/failures.ts";
import { chainTime } from "../../chain/node.ts";
import { REAL_TRANSPORT, type Transport } from "../../chain/rpc/http.ts";
import { atOneBlock, connect, type Connection, type Target } from "../../client/covenant/connection.ts";
import { readState } from "../../client/covenant/state.ts";
import { read as readGas } from "../../client/gas/index.ts";
import { GRANTS_READ, readGrants } from "../../client/grant/grants.ts";
import { readHolds } from "../../client/hold/holds.ts";
import type { RecordedEntry } from "../../client/record/entries.ts";
import { entriesBack } from "../../client/record/walk.ts";
import { parseUsd } from "../../core/amounts.ts";
import { rpcUrlSchema } from "../../core/deployment.ts";
import { messageOf } from "../../core/errors.ts";
import { checked } from "../../core/schemas.ts";
import { isoTime } from "../../core/time.ts";
import type { Channel } from "./channels.ts";
import { newsOfEntries } from "./happenings.ts";
import { digestOf, type Notice } from "./notice.ts";
import { type Look, standingNews } from "./standing.ts";

export interface NotifyOptions {
  /** Keeps what was told and what is yet to be. Without one, a restart tells all that stands again. */
  store?: CheckpointStore;
  /** Where the web app is served, for the link to a hold. By default where `covenant serve` puts it. */
  appUrl?: string;
  /** The Vault is low under these dollars. By default, a fifth of what agents may spend in a day, and the reserve. */
  lowVaultUsd?: string;
  onTold?: (notice: Notice) => void;
  /** The chain could not be read, or the channel took no notice. Either is tried again. */
  onTrouble?: (message: string) => void;
  intervalMs?: number;
  signal?: AbortSignal;
  /** The clock that it waits by. */
  transport?: Pick<Transport, "now" | "sleep">;
}

/** Money, gas and time change with no entry, so all is read again after this many of the chain's seconds. */
const REREAD = 15;
/** A record that is shorter than at the last look is first taken for an endpoint that lags, and only then for a reorg. */
const LAG_MS = 60_000;
const MOST_ENTRIES_MISSED = 10_000;
const MOST_WAITING = 1_000;
const RETRY_MS = { first: 2_000, longest: 300_000, askedFor: 3_600_000 };

const savedSchema = z.object({
  version: z.literal(1),
  /** How many entries the record had at the last look. */
  count: z.int().optional(),
  frozenBy: z.array(z.string()),
  denials: z.record(z.string(), z.int()),
  /** By the key of each piece of news that was told, its `until`. */
  told: z.record(z.string(), z.number()),
  outbox: z.array(z.custom<Notice>((notice) => z.object({ id: z.string() }).safeParse(notice).success)),
});

type Saved = z.output<typeof savedSchema>;

/** With a damaged file, notices come twice rather than never. */
async function load(key: string, store?: CheckpointStore): Promise<Saved> {
  try {
    return savedSchema.parse(JSON.parse((await store?.load(key)) ?? ""));
  } catch {
    return { version: 1, frozenBy: [], denials: {}, told: {}, outbox: [] };
  }
}

const lookAt = (connection: Connection): Promise<Look> =>
  atOneBlock(connection, async (at) => {
    const [state, grants, { keys }] = await Promise.all([readState(at), readGrants(at, GRANTS_READ), readGas(at)]);
    return { connection, state, grants, holds: await readHolds(at, state), gas: keys };
  });

/** In order. A first look has none: it tells only of what stands. */
async function entriesAfter({ connection, state: { head } }: Look, count = head.count): Promise<RecordedEntry[]> {
  const [entries, wanted] = [[] as RecordedEntry[], Math.min(head.count - count, MOST_ENTRIES_MISSED)];
  if (wanted <= 0) return [];
  for await (const entry of entriesBack(connection, head)) if (entries.push(entry) === wanted) break;
  return entries.reverse();
}

/** Puts what has not been told into the outbox. */
async function takeIn(saved: Saved, look: Look, app: URL, lowVault?: bigint): Promise<void> {
  const [{ chainId, covenant }, { now, head }] = [look.connection, look.state];
  const entries = await entriesAfter(look, saved.count);
  const all = [...(await newsOfEntries(look, entries, saved)), ...standingNews(look, lowVault)];
  const keys = new Set(all.map(({ key }) => key));
  saved.told = Object.fromEntries(Object.entries(saved.told).filter(([key, until]) => keys.has(key) || now < until));
  for (const { key, until, quiet, type, title, text, intent, data } of all) {
    if (key in saved.told) continue;
    saved.told[key] = until;
    if (quiet) continue;
    const id = `msg_${digestOf(`${chainId} ${covenant} ${key} ${intent ?? now}`)}`;
    const hold = intent && { intent, link: new URL(`#/inbox/${intent}`, app).href };
    saved.outbox.push({ version: 1, id, type, timestamp: isoTime(now), covenant, title, text, ...hold, data });
  }
  saved.count = head.count;
}

/**
 * Tells a channel of holds and warnings until the signal aborts, beginning with those that stand already. It does not
 * wait for finality. Call it once for each channel, so that one that hangs holds up no other.
 *
 * @example
 * await notify(deployment, channelOf("https://ntfy.sh/a-long-random-topic"), { store, signal });
 */
export async function notify(target: Target, channel: Channel, options: NotifyOptions = {}): Promise<void> {
  const { store, signal, intervalMs = 2_000, transport: clock = REAL_TRANSPORT } = options;
  const app = new URL(checked(rpcUrlSchema, options.appUrl ?? "http://127.0.0.1:8787/", "The web app's address"));
  const lowVault = options.lowVaultUsd === undefined ? undefined : parseUsd(options.lowVaultUsd);
  const key = `${target.covenant}-notices-${channel.id}`;
  const saved = await load(key, store);
  let [written, seen, trouble, caughtUpAt] = [JSON.stringify(saved), "", "", clock.now()];
  let retry = { at: 0, failures: 0 };
  let connection: Connection | undefined;

  async function save(): Promise<void> {
    const text = JSON.stringify(saved);
    if (text !== written) await store?.save(key, text);
    written = text;
  }

  async function read(): Promise<void> {
    connection ??= await connect(target);
    const [{ head }, now] = await Promise.all([connection.read.status(), chainTime(connection.node)]);
    const glance = `${head.hash} ${Math.floor(now / REREAD)}`;
    const look = glance === seen ? undefined : await lookAt(connection);
    if (look && look.state.head.count < (saved.count ?? 0) && clock.now() < caughtUpAt + LAG_MS) return;
    if (look) await takeIn(saved, look, app, lowVault);
    [seen, trouble, caughtUpAt] = [glance, "", clock.now()];
    const dropped = saved.outbox.splice(0, saved.outbox.length - MOST_WAITING);
    if (dropped.length > 0)
      options.onTrouble?.(`Too many notices wait for the ${channel.name}. The oldest are dropped.`);
  }

  async function deliver(): Promise<void> {
    for (let notice; (notice = saved.outbox[0]) && clock.now() >= retry.at && !signal?.aborted; await save()) {
      try {
        await channel.send(notice);
        retry = { at: 0, failures: 0 };
        options.onTold?.(notice);
      } catch (error) {
        const { retryAfterMs = 0 } = error as { retryAfterMs?: number };
        const backOff = Math.min(RETRY_MS.first * 2 ** retry.failures, RETRY_MS.longest);
        const wait = Math.max(backOff, Math.min(retryAfterMs, RETRY_MS.askedFor));
        retry = { at: clock.now() + wait, failures: retry.failures + 1 };
        // To the back, so that a notice that the channel will never take keeps no other waiting.
        saved.outbox.push(notice);
        options.onTrouble?.(`${messageOf(error)} It will be tried again in ${wait / 1000} s.`);
      }
      saved.outbox.shift();
    }
  }

  while (!signal?.aborted) {
    await read().catch((error: unknown) => {
      const message = `No notices can be made for now: ${messageOf(explainFailure(error))}`;
      if (message !== trouble) options.onTrouble?.(message);
      trouble = message;
    });
    await save();
    await deliver();
    if (!signal?.aborted) await clock.sleep(intervalMs, signal);
  }
}
