// Holds each settle against the swap that it names, and each swap against its commit.
import { type Address, type Hex, zeroHash } from "viem";
import { max, min, sum } from "../../core/amounts.ts";
import { HOUR, isoTime } from "../../core/time.ts";
import type { Commit } from "./history.ts";
import type { Inquiry, Seen } from "./inquiry.ts";
import { gainsIn, lossesIn, type Move, movesOf, netOf, outgoing } from "./movements.ts";
import { countBefore, endOfTransaction, type RecordedAs } from "../read/recorded.ts";
import type { FindingKind } from "../report/report.ts";

/** How long after a commit expires its swap may stay unsettled. */
export const GRACE = HOUR;

type Fault = [FindingKind, string];
type Settled = RecordedAs<"Settled">;

export interface Claims {
  /** Swaps that a standing settle names, by wallet and hash: one wallet's settle explains nothing of another's. */
  claimed: Set<string>;
  /** Those whose receipt and settle tell the same amounts, so that neither needs proving. */
  corroborated: Set<Hex>;
  /** Commits with no swap claimed, whose swap may still be settled in time. */
  pending: Commit[];
  /** Commits whose claimed swap could not be read. */
  unread: Commit[];
  /** Commits that were settled, and have no swap of their own to show for it. */
  retracted: Commit[];
}

function amountFaults(inquiry: Inquiry, { entry }: Commit, spent: bigint, received: bigint): Fault[] {
  const { tokenIn, tokenOut, amountIn, minOut } = entry.intent;
  const faults: Fault[] = [];
  if (spent > amountIn) {
    const [found, allowed] = [inquiry.amounts([tokenIn, spent]), inquiry.amounts([tokenIn, amountIn])];
    faults.push(["AMOUNT_IN_EXCEEDED", `The swap spent ${found}, and commit ${entry.commit} allowed ${allowed}.`]);
  }
  if (received < minOut) {
    const [found, least] = [inquiry.amounts([tokenOut, received]), inquiry.amounts([tokenOut, minOut])];
    const cause = "baw takes no minimum output, so a swap through it can fill this badly without any bypass.";
    faults.push([
      "FILL_BELOW_MINIMUM",
      `The swap returned ${found}, under commit ${entry.commit}'s ${least}. ${cause}`,
    ]);
  }
  return faults;
}

/** Whether a transaction is known to have come after a commit expired. The next entry's time often shows that it did not. */
export function isTooLate(inquiry: Inquiry, { expiresAt }: Commit, { position, transaction }: Seen): boolean {
  const { history, evidence, leads, draft } = inquiry;
  const { blockNumber: block, hash } = transaction;
  const bound = history.entries[countBefore(history.entries, position)]?.time ?? evidence.pin.time;
  const time = bound < expiresAt ? bound : evidence.times[block];
  if (time !== undefined) return time >= expiresAt;
  leads.times.add(block);
  draft.gap("history", block, block, `The time of ${hash} is not known.`, hash);
  return false;
}

/**
 * A settle stops its commit from counting toward the position, so a swap that comes later was decided by nothing. Only a
 * reorg puts a swap behind the settle that names it, which does no harm unless a trade was allowed between the two.
 */
function isAfterSettle({ history }: Inquiry, { settles }: Commit, seen: Seen): boolean {
  const earlier = settles.slice(0, countBefore(settles, seen.position));
  if (!earlier[0]) return false;
  if (earlier.some(({ settlement }) => settlement.swapTx !== seen.transaction.hash)) return true;
  // To the end of the swap's transaction, since its route can carry a relayed trade.
  return history.tradesBetween(earlier[0].position, endOfTransaction(seen.position)).length > 0;
}

export const afterSettleInWords = ({ entry }: Commit): string =>
  `The swap came after commit ${entry.commit} was settled, when the commit no longer counted toward the position.`;

/** Every way in which a transaction that took the wallet's tokens is not the swap that a commit allows. */
export function faultsOf(inquiry: Inquiry, commit: Commit, seen: Seen, moves: readonly Move[]): Fault[] {
  const { history } = inquiry;
  const { entry, wallet, expiresAt } = commit;
  const { tokenIn, tokenOut } = entry.intent;
  const { to, from, value } = seen.transaction;
  const net = netOf(moves);
  const name = `commit ${entry.commit}`;
  // Not on balance: a router that refunds its leftovers passes on whatever a stranger has left in it.
  const sent = outgoing(moves);
  if (!sent.some(({ token }) => token === tokenIn)) {
    const moved = `${inquiry.amounts(...lossesIn(net))} for ${inquiry.amounts(...gainsIn(net))}`;
    return [["UNMATCHED_TRADE", `The wallet gave ${moved}, which is not the trade of ${name}.`]];
  }

  const faults = amountFaults(inquiry, commit, -(net.get(tokenIn) ?? 0n), max(net.get(tokenOut) ?? 0n, 0n));
  if (![entry, seen].some(({ position }) => history.routersAt(position).includes(to as Address))) {
    faults.push(["UNMATCHED_TRADE", `The swap claimed for ${name} went to ${to}, which is not a listed router.`]);
  }
  // Nor this: an NFT is not made good by another of its collection.
  const strays = sent.filter(
    ({ token, position }) => token !== tokenIn && token !== tokenOut && inquiry.believes(token, wallet, position),
  );
  const others = lossesIn(netOf([...strays, ...moves.filter(({ token }) => token === tokenOut)]));
  if (others.length > 0) {
    faults.push(["UNEXPLAINED_OUTFLOW", `The swap for ${name} also took ${inquiry.amounts(...others)}.`]);
  }
  if (from === wallet && value > 0n) {
    faults.push(["UNEXPLAINED_OUTFLOW", `The swap for ${name} also carried ${value} wei of the native coin.`]);
  }
  if (seen.position < entry.position) faults.push(["TRADE_BEFORE_COMMIT", `The swap came before ${name}.`]);
  else if (isTooLate(inquiry, commit, seen)) {
    faults.push(["TRADE_AFTER_EXPIRY", `The swap came after ${name} expired, at ${isoTime(expiresAt)}.`]);
  }
  if (isAfterSettle(inquiry, commit, seen)) faults.push(["TRADE_AFTER_SETTLE", afterSettleInWords(commit)]);
  return faults;
}

/** A settle may give what moved on balance, or the transfers each way in full. */
function tellsTruth({ settlement }: Settled, moves: readonly Move[]): boolean {
  const tells = (token: Address, claimed: bigint, sign: bigint) => {
    const amounts = moves.filter((move) => move.token === token).map(({ amount }) => amount * sign);
    return claimed === sum(amounts) || claimed === sum(amounts.filter((amount) => amount > 0n));
  };
  return tells(settlement.tokenIn, settlement.amountIn, -1n) && tells(settlement.tokenOut, settlement.amountOut, 1n);
}

const isOfPair = ({ settlement }: Settled, { entry: { intent } }: Commit): boolean =>
  settlement.tokenIn === intent.tokenIn && settlement.tokenOut === intent.tokenOut;

function claimInWords(inquiry: Inquiry, { settlement: claim }: Settled): string {
  const moved = `${inquiry.amounts([claim.tokenIn, claim.amountIn])} for ${inquiry.amounts([claim.tokenOut, claim.amountOut])}`;
  return `The settle of commit ${claim.commit} claims ${moved}`;
}

/** What the settle's own figures admit is a violation whether they are true or not, so it needs no receipt. */
function admitted(inquiry: Inquiry, commit: Commit, settle: Settled): Fault[] {
  const { amountIn, amountOut } = settle.settlement;
  if (isOfPair(settle, commit)) return amountFaults(inquiry, commit, amountIn, amountOut);
  return [["AMOUNT_MISMATCH", `${claimInWords(inquiry, settle)}, which are not the tokens of the commit.`]];
}

function checkClaim(inquiry: Inquiry, commit: Commit, settle: Settled, claims: Claims, isCounted: boolean): void {
  const { draft, evidence } = inquiry;
  const { swapTx: tx, swapBlock } = settle.settlement;
  const block = Number(min(swapBlock, BigInt(Number.MAX_SAFE_INTEGER)));
  const seen = inquiry.lookUp(tx, block, true);

  if (!seen?.receipt) {
    const isAbsent =
      block > evidence.pin.block || evidence.absent.some((one) => one.hash === tx && one.block === block);
    if (!seen && isAbsent && isCounted) {
      const message = `${claimInWords(inquiry, settle)} in ${tx}, and the wallet sent no such transaction.`;
      return draft.find({ kind: "SETTLE_MOVED_NOTHING", tx: settle.tx, block: settle.block, message });
    }
    const at = seen?.transaction.blockNumber ?? Math.min(block, settle.block);
    for (const [kind, message] of admitted(inquiry, commit, settle)) draft.find({ kind, tx, block: at, message });
    draft.gap("history", at, at, `The swap ${tx} of commit ${commit.entry.commit} could not be checked.`, tx);
    claims.claimed.add(commit.wallet + tx);
    return void claims.unread.push(commit);
  }

  const moves = movesOf(commit.wallet, seen.receipt);
  if (outgoing(moves).length === 0) {
    const message = `${claimInWords(inquiry, settle)}, and ${tx} took no token from the wallet (the settle is ${settle.tx}).`;
    return inquiry.accuse("SETTLE_MOVED_NOTHING", seen, message);
  }
  claims.claimed.add(commit.wallet + tx);
  const doubtful = outgoing(moves).filter(({ token, position }) => !inquiry.believes(token, commit.wallet, position));
  for (const token of netOf(doubtful).keys()) {
    const message = `${token} says that it left the wallet in this swap. It is not listed, and the wallet never used it.`;
    draft.note("UNKNOWN_TOKEN", message, tx);
  }
  const faults = faultsOf(inquiry, commit, seen, moves);
  if (tellsTruth(settle, moves)) {
    claims.corroborated.add(tx);
    if (faults.length === 0) faults.push(...admitted(inquiry, commit, settle));
  } else {
    const net = netOf(moves);
    const moved = `${inquiry.amounts(...lossesIn(net))} for ${inquiry.amounts(...gainsIn(net))}`;
    faults.push(["AMOUNT_MISMATCH", `${claimInWords(inquiry, settle)}, and the swap gave ${moved}.`]);
  }
  for (const [kind, message] of faults) inquiry.accuse(kind, seen, message);
  if (seen.transaction.blockNumber !== block) {
    draft.note(
      "WRONG_BLOCK",
      `Commit ${commit.entry.commit}'s settle puts its swap in the wrong block. Settle again.`,
      tx,
    );
  }
}

/** `uncounted` are the wallets that have sent a transaction that is not known. */
export function checkSettles(inquiry: Inquiry, uncounted: ReadonlySet<Address>): Claims {
  const { draft, history, evidence } = inquiry;
  const claims: Claims = { claimed: new Set(), corroborated: new Set(), pending: [], unread: [], retracted: [] };
  const claimants = new Map<string, number>();
  for (const commit of history.commits) {
    const { wallet, entry, settles, expiresAt } = commit;
    const settle = settles.at(-1);
    const { swapTx = zeroHash, amountIn = 0n, amountOut = 0n } = settle?.settlement ?? {};
    if (settles.length > 1) draft.note("AMENDED", `The settle of commit ${entry.commit} was amended.`, settle?.tx);
    if (swapTx === zeroHash && evidence.pin.time < expiresAt + GRACE) claims.pending.push(commit);
    if (!settle) continue;

    const first = claimants.get(wallet + swapTx);
    if (first === undefined && swapTx !== zeroHash) {
      claimants.set(wallet + swapTx, entry.commit);
      checkClaim(inquiry, commit, settle, claims, !uncounted.has(wallet));
      if (!claims.claimed.has(wallet + swapTx)) claims.retracted.push(commit);
      continue;
    }
    claims.retracted.push(commit);
    if (swapTx === zeroHash) {
      if (amountIn + amountOut === 0n) continue;
      const message = `${claimInWords(inquiry, settle)}, and names no swap.`;
      draft.find({ kind: "SETTLE_MOVED_NOTHING", tx: settle.tx, block: settle.block, message });
    } else {
      const message = `Commits ${first} and ${entry.commit} both claim this swap (the second's settle is ${settle.tx}).`;
      draft.find({ kind: "DUPLICATE_CLAIM", tx: swapTx, block: settle.block, message });
    }
  }
  return claims;
}

/** Gives as many unsettled swaps as can have one a commit of their own. Earlier swaps choose first. */
export function matchUnsettled(candidates: Map<Seen, Commit[]>): Map<Commit, Seen> {
  const matched = new Map<Commit, Seen>();
  const place = (swap: Seen, tried: Set<Commit>): boolean =>
    (candidates.get(swap) ?? []).some((commit) => {
      if (tried.has(commit)) return false;
      const holder = matched.get(commit);
      if (holder && !place(holder, tried.add(commit))) return false;
      matched.set(commit, swap);
      return true;
    });
  for (const swap of candidates.keys()) place(swap, new Set());
  return matched;
}
