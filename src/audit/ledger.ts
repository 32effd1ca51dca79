// All that the books need, up to the newest block: the record, what moved outside it, and the balances and prices.
import { type Address, zeroAddress } from "viem";
import { Oracle } from "../chain/generated/Oracle.ts";
import type { Quote } from "../core/terms.ts";
import { type CheckedRecord, recordIn } from "./export.ts";
import type { Options, Source } from "./options.ts";
import { type OutsideMove, outsideMovesOf, sightingsOf } from "./read/outside.ts";
import { view } from "./read/rpc/calls.ts";
import { type AuditRun, inRun } from "./run.ts";

export interface Ledger extends CheckedRecord {
  /** Of `toBlock` and of `finalBlock`. */
  time: number;
  finalTime: number;
  outside: OutsideMove[];
  /** Each balance that the Vault, or a wallet while it was enrolled, was seen to have. */
  seen: { account: Address; token: Address; sightings: { position: bigint; time: number; balance: bigint }[] }[];
  /** The oracle's at `toBlock`. From a bundle alone, the last that each stock was decided on. */
  quotes: Map<Address, Quote>;
}

async function quotesOf({ entries, reader, evidence }: AuditRun): Promise<Ledger["quotes"]> {
  const [quotes, stocks] = [new Map<Address, Quote>(), new Set<Address>()];
  let oracle: Address = zeroAddress;
  for (const entry of entries) {
    if (entry.kind === "Created" || entry.kind === "OracleSet") oracle = entry.oracle;
    if (entry.kind === "TokenClassified" && entry.tokenKind !== "none") {
      stocks[entry.tokenKind === "stablecoin" ? "delete" : "add"](entry.token);
    }
    if (entry.kind !== "Trade" || entry.quote.price === 0n) continue;
    quotes.set(stocks.has(entry.intent.tokenIn) ? entry.intent.tokenIn : entry.intent.tokenOut, entry.quote);
  }
  if (!reader || oracle === zeroAddress) return quotes;
  await Promise.all(
    [...stocks].map(async (stock) => {
      const quote = await reader.pool.agreed(view(evidence.pin.block, oracle, Oracle.abi, "quoteOf", stock));
      if (quote?.price) quotes.set(stock, quote);
    }),
  );
  return quotes;
}

async function ledgerIn(run: AuditRun): Promise<Ledger> {
  const { evidence, finalBlock, reader } = run;
  const { block, time } = evidence.pin;
  const seen = sightingsOf(run);
  const [record, quotes, outside, finalTime = 0] = await Promise.all([
    recordIn(run),
    quotesOf(run),
    outsideMovesOf(run, seen),
    finalBlock >= block ? time : reader?.header(finalBlock).then((header) => header?.timestamp),
  ]);
  return { ...record, time, finalTime, outside, seen, quotes };
}

/**
 * What `statementOf` and `portfolioOf` are made from. It needs no logs, and throws as `readRecord` does.
 *
 * @example
 * const { outside } = await readLedger({ covenant, rpc: ["https://bsc-dataseed.bnbchain.org"] });
 */
export const readLedger = (source: Source, options: Options = {}): Promise<Ledger> =>
  inRun(source, { ...options, latest: true }, ledgerIn);
