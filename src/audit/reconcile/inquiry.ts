import type { Address, Hex } from "viem";
import { listOf } from "../../core/text.ts";
import { type Evidence, type Known, knownIn } from "../read/evidence.ts";
import { History } from "./history.ts";
import { allowancesIn, APPROVING, APPROVING_ALL } from "./movements.ts";
import { byPosition, positionOf, type Recorded } from "../read/recorded.ts";
import { type FindingKind, ReportDraft } from "../report/report.ts";
import type { Range } from "../read/rpc/logs.ts";
import { amountInWords } from "../read/tokens.ts";

/** Nonces `first` to `last` of a wallet were used in these blocks, by transactions that are not known. */
export interface Hole extends Range {
  wallet: Address;
  first: number;
  last: number;
}

/** A stretch in which a balance fell further than is explained. */
export interface Shortfall extends Range {
  account: Address;
  token: Address;
  /** What the account should hold at the end of a block, the owner's withdrawals put back. */
  expectedAt: (block: number) => bigint;
  withdrawn: bigint;
}

/** What to fetch next, cheapest first. */
export class Leads {
  readonly transactions: { hash: Hex; block: number; withReceipt: boolean }[] = [];
  readonly times = new Set<number>();
  readonly nonces: { wallet: Address; block: number; time: number }[] = [];
  readonly proofs = new Set<number>();
  readonly holes: Hole[] = [];
  readonly shortfalls: Shortfall[] = [];
  readonly symbols = new Set<Address>();
}

export type Seen = Known & { position: bigint };

/** A call that failed or only took an allowance back gives the contract no hold on its sender's tokens. */
function isUse({ transaction: { from, input }, receipt }: Seen): boolean {
  if (receipt?.status !== 1) return false;
  return ![...APPROVING, APPROVING_ALL].includes(input) || allowancesIn(receipt.logs, from).length > 0;
}

/** One pass over the evidence. It fetches nothing: what it lacks becomes a gap, and a lead for the next pass. */
export class Inquiry {
  readonly draft = new ReportDraft();
  readonly leads = new Leads();
  readonly evidence: Evidence;
  readonly history: History;
  /** In the chain's order. */
  readonly seen: Seen[];
  readonly #byHash: Map<Hex, Seen>;
  /** By wallet and address, where the enrolled wallet first used it. */
  readonly #firstUses = new Map<string, bigint>();

  /** Receipts in `doubted` blocks could not be proven, so they count as missing. */
  constructor(evidence: Evidence, entries: readonly Recorded[], doubted: ReadonlySet<number>) {
    this.evidence = evidence;
    this.history = new History(entries);
    this.seen = knownIn(evidence)
      .map(({ transaction, receipt, proven }) => ({
        transaction,
        receipt: proven || !doubted.has(transaction.blockNumber) ? receipt : undefined,
        proven,
        position: positionOf(transaction),
      }))
      .sort(byPosition);
    this.#byHash = new Map(this.seen.map((seen) => [seen.transaction.hash, seen]));
    for (const { transaction, position } of this.seen.filter(isUse).toReversed()) {
      const { from, to } = transaction;
      if (from === this.history.tenureAt(position)?.wallet) this.#firstUses.set(from + to, position);
    }
  }

  /**
   * Whether to believe what a token says of the wallet in a swap. Anyone's code can be on a route, and can say anything.
   * A wallet that never used a token has given no allowance of it, but for an old one or a permit.
   */
  believes(token: Address, wallet: Address, position: bigint): boolean {
    return this.history.isWatched(token, position) || (this.#firstUses.get(wallet + token) ?? Infinity) <= position;
  }

  /** A transaction that the record places in `block`. */
  lookUp(hash: Hex, block: number, withReceipt: boolean): Seen | undefined {
    const seen = this.#byHash.get(hash);
    if (!seen || (withReceipt && !seen.receipt)) this.leads.transactions.push({ hash, block, withReceipt });
    return seen;
  }

  /** Whether an accusation may rest on these receipts. If not yet, their blocks are to be proven. */
  mayRestOn(witnesses: readonly Seen[]): boolean {
    const unproven = witnesses.filter(({ proven }) => !proven);
    for (const { transaction } of unproven) {
      const { blockNumber, hash } = transaction;
      this.leads.proofs.add(blockNumber);
      this.draft.gap("history", blockNumber, blockNumber, `The receipt of ${hash} could not be proven.`, hash);
    }
    return unproven.length === 0;
  }

  accuse(kind: FindingKind, seen: Seen, message: string): void {
    const { hash: tx, blockNumber: block } = seen.transaction;
    if (this.mayRestOn([seen])) this.draft.find({ kind, tx, block, message });
  }

  /** "25 USDT and 0.1 NVDAB". */
  amounts(...amounts: [Address, bigint][]): string {
    const words = amounts.map(([token, amount]) => {
      const decimals = this.history.decimals.get(token);
      if (decimals !== undefined) this.leads.symbols.add(token);
      return amountInWords(token, amount, { symbol: this.evidence.symbols[token] ?? token, decimals });
    });
    return listOf(words) || "nothing";
  }
}
