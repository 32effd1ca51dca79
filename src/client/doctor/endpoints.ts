// What each endpoint can do, asked of it alone.
import { type Node, openNode, redactUrl, SANDBOX_CHAIN_ID } from "../../chain/node.ts";
import { post, type Transport } from "../../chain/rpc/http.ts";
import { CovenantError } from "../../core/errors.ts";
import { MINUTE } from "../../core/time.ts";
import type { Connection, Target } from "../covenant/connection.ts";
import { type Check, checksOn, orElse } from "./check.ts";

const { ok, warning, problem } = checksOn("endpoint");

const MOST_LAG = MINUTE;
const MOST_CLOCK_GAP = 5 * MINUTE;
/** A rollup's block is final only once Ethereum's is. */
const MOST_FINALITY_LAG = 45 * MINUTE;
const BATCH = 10;
/** Widths of a log query to try, after the Covenant's whole life. */
const LOG_SPANS = [50_000n, 5_000n, 1_000n, 100n, 10n, 1n];

interface Head {
  number: bigint;
  timestamp: bigint;
}

export interface Reached {
  url: string;
  node: Node;
  head: Head;
}

const minutes = (seconds: number): string => `${Math.round(seconds / MINUTE).toLocaleString("en-US")} min`;

/** The endpoints that serve the chain, and a line for each that does not. */
export async function reach({ rpc, chainId }: Target, transport: Transport): Promise<[Reached[], Check[]]> {
  async function open(url: string): Promise<Reached> {
    const node = await openNode([url], chainId, transport);
    return { url, node, head: await node.getBlock() };
  }
  const tried = await Promise.allSettled(rpc.map(open));
  const reached = tried.flatMap((one) => (one.status === "fulfilled" ? one.value : []));
  const faults = tried.flatMap((one, index) => {
    if (one.status === "fulfilled") return [];
    const name = URL.canParse(rpc[index]!) ? redactUrl(rpc[index]!) : "An endpoint";
    if (one.reason instanceof CovenantError && one.reason.code === "WRONG_CHAIN") return problem(one.reason.message);
    return (reached.length > 0 ? warning : problem)(
      `${name} does not answer. Check its URL and API key, or name another.`,
    );
  });
  return [reached, faults];
}

/** The widest query that gives the logs of the Covenant's creation. An empty answer is as good as a refusal. */
async function logSpanOf({ node, head }: Reached, { covenant, read }: Connection): Promise<"all" | bigint> {
  const fromBlock = BigInt(await read.createdIn());
  const life = head.number - fromBlock + 1n;
  for (const span of [life, ...LOG_SPANS.filter((narrower) => narrower < life)]) {
    const logs = await node.getLogs({ address: covenant, fromBlock, toBlock: fromBlock + span - 1n }).catch(() => []);
    if (logs.length > 0) return span === life ? "all" : span;
  }
  return 0n;
}

async function abilitiesOf(endpoint: Reached, connection: Connection, transport: Transport) {
  const { url, node } = endpoint;
  const final = await node.getBlock({ blockTag: "finalized" }).catch(() => undefined);
  const balanceThen = final && node.getBalance({ address: connection.covenant, blockNumber: final.number });
  const hasFinalState = await balanceThen?.then(
    () => true,
    () => false,
  );
  const logSpan = await logSpanOf(endpoint, connection);
  const calls = Array.from({ length: BATCH }, () => ({ method: "eth_blockNumber", params: [] }));
  const refusal = (await post(transport, url, calls, { timeoutMs: 20_000, redirect: "follow" })).find(
    (reply) => "fault" in reply,
  );
  return { ...endpoint, final, hasFinalState, logSpan, refusal };
}

export async function checkEndpoints(
  reached: Reached[],
  connection: Connection,
  transport: Transport,
): Promise<Check[]> {
  const all = await Promise.all(reached.map((endpoint) => abilitiesOf(endpoint, connection, transport)));
  const newest = Math.max(...all.map(({ head }) => Number(head.timestamp)));
  const gap = connection.chainId === SANDBOX_CHAIN_ID ? 0 : transport.now() / 1000 - newest;
  const ofFinality = all.some(({ hasFinalState }) => hasFinalState) ? warning : problem;

  const each = all.flatMap(({ url, head, final, hasFinalState, logSpan, refusal }) => {
    const name = redactUrl(url);
    const lag = newest - Number(head.timestamp);
    const finalLag = Number(head.timestamp - (final ?? head).timestamp);
    const logs = logSpan === "all" ? "all the Covenant's logs in one query" : `logs ${logSpan} blocks at a time`;
    return orElse(
      [
        lag > MOST_LAG && problem(`${name} is ${minutes(lag)} behind the others, and gives old figures. Drop it.`),
        !final && ofFinality(`${name} names no finalized block, which an audit needs. Name one that does.`),
        hasFinalState === false &&
          ofFinality(
            `${name} has pruned the state of its finalized block, which an audit reads. Name one that keeps more.`,
          ),
        finalLag > MOST_FINALITY_LAG &&
          warning(`${name} finalizes ${minutes(finalLag)} late, so audits omit recent payments. Compare another.`),
        logSpan === 0n &&
          warning(
            `${name} gives no logs of the Covenant. Payments work, but searches are slow: add one that has logs.`,
          ),
        logSpan !== "all" &&
          logSpan > 0n &&
          logSpan < 1_000n &&
          warning(`${name} gives ${logs}, so searches are slow. Add one with a higher limit.`),
        refusal &&
          warning(
            refusal.fault === "throttled"
              ? `${name} rate-limits ${BATCH} calls at once, so commands will wait. Add another, or raise its limit.`
              : `${name} refuses a batch of ${BATCH} calls, so commands are slower. Add one that takes batches.`,
          ),
      ],
      ok(`${name} is at block ${head.number}, is final to ${final?.number}, and gives ${logs}.`),
    );
  });
  if (Math.abs(gap) <= MOST_CLOCK_GAP) return each;
  const side = gap > 0 ? "behind" : "ahead of";
  const clock = `The newest block is ${minutes(Math.abs(gap))} ${side} this machine's clock. Check the clock, and that the endpoints are in sync.`;
  return [...each, warning(clock)];
}
