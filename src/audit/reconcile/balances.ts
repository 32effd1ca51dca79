// Checks that every stretch between two sightings of a balance closes.
import { zeroAddress } from "viem";
import { max, min, sum } from "../../core/amounts.ts";
import type { Commit } from "./history.ts";
import type { Inquiry, Seen } from "./inquiry.ts";
import { isShareBased, roundingOf } from "./shares.ts";
import { type Series, seriesOf, type Sighting } from "./sightings.ts";
import { blockOf, countBefore, endOf } from "../read/recorded.ts";
import type { Claims } from "./swaps.ts";

/** The Vault's total of withdrawals wraps at 128 bits. */
export const withdrawnSince = (before: bigint, after: bigint): bigint => BigInt.asUintN(128, after - before);

/** What commits whose swaps were not seen may yet have spent. Each can explain its amount once, while it was open. */
class Allowances {
  readonly #waiting: Commit[];
  readonly #pending: Set<Commit>;
  #open: { expiresAt: number; settledAt?: bigint; left: bigint }[] = [];

  constructor({ pending, unread }: Claims, { account, token }: Series) {
    this.#pending = new Set(pending);
    this.#waiting = [...pending, ...unread]
      .filter(({ wallet, entry }) => wallet === account && entry.intent.tokenIn === token)
      .sort((a, b) => b.entry.number - a.entry.number);
  }

  /** Spends them on a shortfall, and gives what they cannot explain. Stretches must come in order. */
  beyond(shortfall: bigint, from: Sighting, to: Sighting): bigint {
    while ((this.#waiting.at(-1)?.entry.position ?? to.position) < to.position) {
      const commit = this.#waiting.pop() as Commit;
      // A swap that a settle names may have been put behind it by a reorg.
      const settledAt = this.#pending.has(commit) ? commit.settles[0]?.position : undefined;
      this.#open.push({ expiresAt: commit.expiresAt, settledAt, left: commit.entry.intent.amountIn });
    }
    this.#open = this.#open
      .filter(({ expiresAt, settledAt }) => from.time < expiresAt && from.position < (settledAt ?? Infinity))
      .sort((a, b) => a.expiresAt - b.expiresAt);
    let rest = shortfall;
    for (const allowance of this.#open) {
      const used = min(rest, allowance.left);
      [rest, allowance.left] = [rest - used, allowance.left - used];
    }
    return rest;
  }
}

/** The transactions whose receipts alone vouch for a stretch's sum, or for which side of its ends they fall on. */
function witnessesOf({ moves }: Series, claims: Claims, fromBlock: number, toBlock: number): Seen[] {
  const near = moves.slice(countBefore(moves, endOf(fromBlock - 1)), countBefore(moves, endOf(toBlock)));
  return [...new Set(near.flatMap(({ seen }) => seen ?? []))].filter(
    ({ transaction: { hash, blockNumber } }) =>
      !claims.corroborated.has(hash) || blockNumber === fromBlock || blockNumber === toBlock,
  );
}

function closeSeries(inquiry: Inquiry, claims: Claims, series: Series, isFull: boolean): void {
  const { draft, leads } = inquiry;
  const { account, token, tenure, sightings, moves } = series;
  const whose = tenure ? "the wallet" : "the Vault";
  const allowances = new Allowances(claims, series);
  let arrived = 0n;
  for (const [index, to] of sightings.slice(1).entries()) {
    const from = sightings[index] as Sighting;
    const known = moves.slice(countBefore(moves, from.position), countBefore(moves, to.position));
    const movedBy = (position: bigint) =>
      sum(known.filter((move) => move.position < position).map(({ amount }) => amount));
    const opening = from.balance + from.moved;
    const surplus = to.balance + withdrawnSince(from.withdrawn, to.withdrawn) - opening - movedBy(to.position);
    // The book remembers deposits, so it can show a loss that a deposit has hidden from the balance.
    const knownLosses = sum(known.map(({ amount }) => max(-amount, 0n)));
    const shortfall = max(-surplus, to.book - to.balance - from.deficit - knownLosses);
    const [fromBlock, toBlock] = [blockOf(from.position), blockOf(to.position)];

    if (max(shortfall, surplus) <= BigInt(known.length) * roundingOf(inquiry, token)) continue;
    if (shortfall <= 0n) {
      arrived += surplus;
      if (!isFull) continue;
      const message = `${inquiry.amounts([token, surplus])} reached ${whose} by transfers that were not found.`;
      draft.gap("logs", fromBlock, toBlock, message);
    }
    const expectedAt = (block: number) => opening + movedBy(endOf(block));
    leads.shortfalls.push({ account, token, fromBlock, toBlock, expectedAt, withdrawn: from.withdrawn });
    if (shortfall <= 0n || !inquiry.mayRestOn(witnessesOf(series, claims, fromBlock, toBlock))) continue;

    const unexplained = allowances.beyond(shortfall, from, to);
    const lost = `${inquiry.amounts([token, unexplained || shortfall])} left ${whose} in blocks ${fromBlock} to ${toBlock}`;
    if (unexplained === 0n) {
      draft.gap("search", fromBlock, toBlock, `${lost}, as a commit allowed, by a swap that was not found.`);
    } else if (isShareBased(inquiry, token)) {
      draft.gap("shares", fromBlock, toBlock, `${lost}, or the token's multiplier fell. No transfer was found.`);
    } else {
      const message = `${lost}, outside the record. The transaction was not found.`;
      draft.find({ kind: "UNEXPLAINED_OUTFLOW", block: toBlock, message }, `${account} ${token} ${fromBlock}`);
    }
  }
  if (arrived > 0n) draft.note("SURPLUS", `${inquiry.amounts([token, arrived])} reached ${whose} outside the record.`);
}

/** A series must run to the pinned block or the wallet's release, or else to where its token could no longer be listed. */
function checkEnd({ draft, history, evidence }: Inquiry, { token, tenure, sightings }: Series): void {
  const last = (sightings.at(-1) as Sighting).position;
  const end = tenure?.end?.position ?? endOf(evidence.pin.block);
  if (last >= end) return;
  const due = history.classifiedUntil(token, end);
  const balance = `${tenure ? "The wallet" : "The Vault"}'s balance of ${token}`;
  if (last < due) draft.gap("state", blockOf(last), blockOf(due), `${balance} in block ${blockOf(due)} is not known.`);
  else
    draft.note("UNREAD_TOKEN", `${balance} is not known after block ${blockOf(last)}. The owner had declassified it.`);
}

export function checkBalances(inquiry: Inquiry, claims: Claims, isFull: boolean): void {
  for (const series of seriesOf(inquiry)) {
    closeSeries(inquiry, claims, series, isFull);
    checkEnd(inquiry, series);
  }
  const { readings, pin } = inquiry.evidence;
  const wallet = inquiry.history.tenureAt(endOf(pin.block))?.wallet ?? zeroAddress;
  if (wallet !== zeroAddress && readings.at(-1)?.walletHasCode === undefined) {
    inquiry.draft.gap("state", pin.block, pin.block, "Whether the wallet has code is not known.");
  }
}
