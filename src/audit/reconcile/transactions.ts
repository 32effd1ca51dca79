// Judges each known transaction that the wallet sent, or that took its tokens, and that is not a claimed swap.
import { type Address, formatEther, type Hex } from "viem";
import { sum } from "../../core/amounts.ts";
import { listOf, plural } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import type { Commit } from "./history.ts";
import type { Inquiry, Seen } from "./inquiry.ts";
import {
  allowancesIn,
  APPROVAL,
  APPROVAL_FOR_ALL,
  APPROVING,
  APPROVING_ALL,
  gainsIn,
  lossesIn,
  type Move,
  movesOf,
  netOf,
  outgoing,
  type Passage,
  passagesIn,
  TRANSFER,
} from "./movements.ts";
import { endOfTransaction, positionOf } from "../read/recorded.ts";
import type { FindingKind } from "../report/report.ts";
import type { Receipt } from "../read/rpc/shapes.ts";
import { afterSettleInWords, type Claims, faultsOf, GRACE, isTooLate, matchUnsettled } from "./swaps.ts";

/** Only a plain call by the wallet uses one of its nonces for each entry. Anything else ran as the wallet's code. */
export function checkAuthorship(inquiry: Inquiry): void {
  const { history, evidence, leads } = inquiry;
  const absent = new Set(evidence.absent.map(({ hash }) => hash));
  for (const { entry, wallet } of history.byWallets) {
    const seen = inquiry.lookUp(entry.tx, entry.block, false);
    // The record's hash does not vouch for which transaction made an entry.
    if (absent.has(entry.tx) || (seen && seen.position >> 32n !== entry.position >> 32n)) leads.proofs.add(entry.block);
    if (!seen || (seen.transaction.from === wallet && seen.transaction.to === evidence.covenant)) continue;
    if (history.tenureAt(entry.position + 1n)?.wallet !== wallet) continue;
    if (!inquiry.mayRestOn([seen])) leads.proofs.add(entry.block);
    else if (seen.receipt?.logs.some(({ logIndex }) => positionOf(seen.transaction, logIndex) === entry.position)) {
      inquiry.accuse("WALLET_HAS_CODE", seen, `Entry ${entry.number} was made by code at the wallet's address.`);
    }
  }
}

export function checkCode({ evidence, draft }: Inquiry): void {
  const coded = new Set<Address>();
  for (const { wallet, walletHasCode, block } of evidence.readings) {
    if (!walletHasCode || coded.has(wallet)) continue;
    coded.add(wallet);
    if (draft.findings.some(({ kind }) => kind === "WALLET_HAS_CODE")) continue;
    const message = `The wallet ${wallet} has code, which can move its money without using a nonce.`;
    draft.find({ kind: "WALLET_HAS_CODE", block, message }, wallet);
  }
}

/** A call to the Covenant is as anyone's would be, and a transfer to oneself loses nothing. */
const isRoutine = ({ evidence }: Inquiry, { transaction: { from, to, input } }: Seen): boolean =>
  to === evidence.covenant || (to === from && input === "0x");

const isOwn = (inquiry: Inquiry, seen: Seen, wallet: Address): boolean =>
  seen.transaction.from === wallet && !isRoutine(inquiry, seen);

/**
 * Anyone can make a token of their own say anything, so of others' transactions only watched tokens count. Each event
 * is taken at its own place, since a council can list a token or release the wallet partway through a transaction.
 */
function heardOf(inquiry: Inquiry, seen: Seen, wallet: Address, receipt: Receipt): Receipt {
  const { history } = inquiry;
  const logs = receipt.logs.filter(({ address, logIndex }) => {
    const position = positionOf(receipt, logIndex);
    if (history.tenureAt(position)?.wallet !== wallet) return false;
    return history.isWatched(address, position) || isOwn(inquiry, seen, wallet);
  });
  return { ...receipt, logs };
}

/** The wallet's commits that allow this transaction a router. It may have been delisted since they were made. */
const commitsAllowing = (inquiry: Inquiry, seen: Seen, wallet: Address, router: Address): Commit[] =>
  inquiry.history.commits.filter((commit) => {
    const { entry, settles } = commit;
    const isUnsettled = entry.position < seen.position && seen.position < (settles[0]?.position ?? Infinity);
    if (commit.wallet !== wallet || !isUnsettled) return false;
    return inquiry.history.routersAt(entry.position).includes(router) && !isTooLate(inquiry, commit, seen);
  });

function isToRouter(inquiry: Inquiry, seen: Seen, wallet: Address): boolean {
  const to = seen.transaction.to as Address;
  return inquiry.history.routersAt(seen.position).includes(to) || commitsAllowing(inquiry, seen, wallet, to).length > 0;
}

const isForSwap = (inquiry: Inquiry, seen: Seen, { token, from, to }: Passage): boolean =>
  commitsAllowing(inquiry, seen, from, to).some(({ entry }) => entry.intent.tokenIn === token);

function checkApprovals(inquiry: Inquiry, seen: Seen, wallet: Address, receipt: Receipt, isSwap: boolean): boolean {
  const unknown = receipt.logs.flatMap((event) => {
    const position = positionOf(receipt, event.logIndex);
    // Some tokens announce what is left of an allowance as it is used, and a swap's router is judged with its commit.
    const routers = [...inquiry.history.routersAt(position), isSwap && seen.transaction.to];
    return allowancesIn([event], wallet).filter(
      (allowance) =>
        !routers.includes(allowance.to) &&
        inquiry.believes(allowance.token, wallet, position) &&
        !isForSwap(inquiry, seen, allowance),
    );
  });
  for (const { token, to } of unknown) {
    inquiry.accuse("UNKNOWN_APPROVAL", seen, `The wallet let ${to}, which is not a listed router, spend its ${token}.`);
  }
  return unknown.length > 0;
}

function isApproval({ transaction: { to, input } }: Seen, wallet: Address, { logs }: Receipt): boolean {
  const said = (signature: Hex) => passagesIn(signature, logs).filter((one) => one.token === to && one.from === wallet);
  // A whole collection can only be taken back, since the audit would not see an ERC-1155 token leave in a swap.
  if (input === APPROVING_ALL) return said(APPROVAL_FOR_ALL).some(({ amount }) => amount === 0n);
  return APPROVING.includes(input) && said(APPROVAL).length > 0;
}

const MOST_RECIPIENTS = 8;

function accuseOfLoss(inquiry: Inquiry, seen: Seen, wallet: Address, moves: readonly Move[]): void {
  const { from, to, value } = seen.transaction;
  const net = netOf(moves);
  const [losses, gains] = [lossesIn(net), gainsIn(net)];
  const coin = from === wallet && value > 0n ? [`${formatEther(value)} of the native coin`] : [];
  const lost = [...(losses.length > 0 ? [inquiry.amounts(...losses)] : []), ...coin].join(" and ");
  if (gains.length > 0 || (from === wallet && isToRouter(inquiry, seen, wallet))) {
    const message = `The wallet swapped ${lost || "nothing"} for ${inquiry.amounts(...gains)} with no allowed and settled commit.`;
    inquiry.accuse("UNMATCHED_TRADE", seen, message);
  } else {
    const how = from === wallet ? "The wallet sent" : `A transaction of ${from}'s took from the wallet`;
    const takers = passagesIn(TRANSFER, seen.receipt?.logs ?? [])
      .filter((one) => one.from === wallet && one.amount > 0n && losses.some(([token]) => token === one.token))
      .map((one) => one.to);
    const recipients = [...new Set([...takers, ...(coin.length > 0 && to ? [to] : [])])].slice(0, MOST_RECIPIENTS);
    const whither = recipients.length > 0 ? ` to ${listOf(recipients)}` : "";
    inquiry.accuse("UNEXPLAINED_OUTFLOW", seen, `${how} ${lost}${whither}, outside the record.`);
  }
}

/**
 * A trade is decided on the wallet's balances, so tokens that leave and come back around one can hide a position or swell
 * the portfolio. What stays away is judged as any other loss.
 */
function checkRoundTrips(inquiry: Inquiry, seen: Seen, wallet: Address, moves: readonly Move[]): void {
  const { history } = inquiry;
  const { hash } = seen.transaction;
  const trade = history.tradesBetween(seen.position, endOfTransaction(seen.position))[0];
  if (!trade) return;
  const { intent } =
    history.commits.find((one) => one.wallet === wallet && one.settles.at(-1)?.settlement.swapTx === hash)?.entry ?? {};
  const net = netOf(moves);
  const returned = lossesIn(netOf(outgoing(moves))).filter(([token, sent]) => {
    const allowed = token === intent?.tokenIn ? intent.amountIn : 0n;
    return history.isWatched(token, trade.position) && sent > allowed && -(net.get(token) ?? 0n) <= allowed;
  });
  if (returned.length === 0) return;
  const message = `${inquiry.amounts(...returned)} left the wallet and was made up in the transaction of entry ${trade.number}, which was decided on the wallet's balances.`;
  inquiry.accuse("UNEXPLAINED_OUTFLOW", seen, message);
}

/** Where a receipt is done without, a loss in it still leaves a shortfall, which leads back to it. */
function askForReceipt(inquiry: Inquiry, seen: Seen, wallet: Address, isSwap: boolean): void {
  const { history, evidence, draft } = inquiry;
  const { hash, blockNumber: block, from } = seen.transaction;
  const isDoubted = evidence.transactions[hash]?.receipt !== undefined;
  if (!isDoubted && isRoutine(inquiry, seen)) return;
  // A former wallet must not spoil the verdict by naming strangers' transactions that no endpoint keeps.
  if (!isDoubted && from !== wallet && history.isHearsay(hash)) return;
  inquiry.lookUp(hash, block, true);
  if (!isSwap) draft.gap("history", block, block, `The receipt of ${hash} is missing.`, hash);
}

/** Leaves in `claims.pending` only the commits whose swap has not been seen. */
export function checkTransactions(inquiry: Inquiry, claims: Claims): void {
  const { history, draft } = inquiry;
  const losers = new Map<Seen, { wallet: Address; moves: Move[] }>();
  for (const seen of inquiry.seen) {
    const wallet = history.tenureAt(seen.position)?.wallet;
    if (!wallet) continue;
    const { hash, to, value } = seen.transaction;
    const [isWallets, isSwap] = [isOwn(inquiry, seen, wallet), claims.claimed.has(wallet + hash)];
    if (!seen.receipt) {
      askForReceipt(inquiry, seen, wallet, isSwap);
      continue;
    }
    if (seen.receipt.status === 0) continue;

    const receipt = heardOf(inquiry, seen, wallet, seen.receipt);
    const isApprovalUnknown = checkApprovals(inquiry, seen, wallet, receipt, isSwap);
    const moves = movesOf(wallet, receipt);
    checkRoundTrips(inquiry, seen, wallet, moves);
    if (isSwap) continue;
    const isRefunded = () => outgoing(moves).length > 0 && isToRouter(inquiry, seen, wallet);
    if (lossesIn(netOf(moves)).length > 0 || (isWallets && (value > 0n || isRefunded())))
      losers.set(seen, { wallet, moves });
    else if (isWallets && !isApprovalUnknown && !isApproval(seen, wallet, receipt)) {
      const message = `The wallet ${to ? `called ${to}` : "created a contract"}, which the record does not explain.`;
      inquiry.accuse("UNEXPLAINED_TRANSACTION", seen, message);
    }
  }

  /** Pairs the swaps that are left with those of `commits` that they fit, but for the fault `despite`. */
  const match = (commits: Commit[], despite?: FindingKind) => {
    const candidates = new Map<Seen, Commit[]>();
    for (const [seen, { wallet, moves }] of losers) {
      const faultsFor = (commit: Commit) => faultsOf(inquiry, commit, seen, moves).map(([kind]) => kind);
      const fits = (commit: Commit) => commit.wallet === wallet && faultsFor(commit).join() === (despite ?? "");
      candidates.set(seen, commits.filter(fits));
    }
    return matchUnsettled(candidates);
  };
  const matched = match(claims.pending);
  for (const [{ entry, expiresAt }, seen] of matched) {
    const message = `This swap fits commit ${entry.commit}, and must be settled by ${isoTime(expiresAt + GRACE)}.`;
    draft.note("UNSETTLED", message, seen.transaction.hash);
    losers.delete(seen);
  }
  claims.pending = claims.pending.filter((commit) => !matched.has(commit));
  for (const [commit, seen] of match(claims.retracted, "TRADE_AFTER_SETTLE")) {
    inquiry.accuse("TRADE_AFTER_SETTLE", seen, afterSettleInWords(commit));
    losers.delete(seen);
  }
  for (const [seen, { wallet, moves }] of losers) accuseOfLoss(inquiry, seen, wallet, moves);
}

/** A call to the Covenant is read without its receipt, and counts at its gas limit. */
export function totalGas({ seen: all, history, draft }: Inquiry): void {
  const sent = all.filter(({ transaction, position }) => history.tenureAt(position)?.wallet === transaction.from);
  if (sent.length === 0) return;
  const fees = sum(
    sent.map(({ transaction, receipt }) => (receipt?.gasUsed ?? transaction.gas) * transaction.gasPrice),
  );
  const paid = `${sent.every(({ receipt }) => receipt) ? "" : "at most "}${formatEther(fees)} of the native coin`;
  draft.note("GAS", `The wallet paid ${paid} in gas, for ${plural(sent.length, "transaction")}.`);
}
