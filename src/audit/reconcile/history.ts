// The record, indexed for reconciling: who the wallet was, what it committed to, and what it claimed.
import { type Address, type Hex, zeroAddress } from "viem";
import { BOUNDS } from "../../core/bounds.ts";
import { countBefore, type Recorded, type RecordedAs } from "../read/recorded.ts";

/** The time for which one wallet was enrolled. */
export interface Tenure {
  wallet: Address;
  start: Recorded;
  end?: Recorded;
}

export interface Commit {
  wallet: Address;
  entry: RecordedAs<"Trade">;
  expiresAt: number;
  /** The last stands, and amends the others. */
  settles: RecordedAs<"Settled">[];
}

export class History {
  readonly entries: readonly Recorded[];
  readonly tenures: Tenure[] = [];
  readonly commits: Commit[] = [];
  /** Entries that only a wallet can make, each with its wallet. */
  readonly byWallets: { entry: Recorded; wallet: Address }[] = [];
  readonly decimals = new Map<Address, number>();
  /** From when the record carries each token's balances. A token stays watched after it is delisted. */
  readonly watchedFrom = new Map<Address, bigint>();
  readonly mandates: RecordedAs<"MandateSet">[] = [];
  readonly tabs = new Map<Address, { token: Address; payee: Address }>();
  readonly #enrolments: { position: bigint; tenure?: Tenure }[] = [];
  readonly #classifications: RecordedAs<"TokenClassified">[] = [];
  readonly #commitsByNumber = new Map<string, Commit>();
  /** Transactions that a wallet declared or made an entry in, while it was enrolled and afterwards. */
  readonly #named = { byEnrolled: new Set<Hex>(), byFormer: new Set<Hex>() };

  constructor(entries: readonly Recorded[]) {
    this.entries = entries;
    for (const entry of entries) this.#add(entry);
  }

  #add(entry: Recorded): void {
    const tenure = this.#enrolments.at(-1)?.tenure;
    if (entry.kind === "TokenClassified") {
      this.decimals.set(entry.token, entry.decimals);
      this.#classifications.push(entry);
    }
    if (entry.kind === "MandateSet") {
      this.mandates.push(entry);
      this.#watch(entry, entry.holdings);
    }
    if (entry.kind === "WalletSet") {
      if (tenure) tenure.end = entry;
      const next = entry.wallet === zeroAddress ? undefined : { wallet: entry.wallet, start: entry };
      this.#enrolments.push({ position: entry.position, tenure: next });
      if (next) this.tenures.push(next);
      this.#watch(entry, entry.opening);
    }
    if (entry.kind === "Trade" && entry.intent.fromWallet && tenure) {
      const { wallet } = tenure;
      this.byWallets.push({ entry, wallet });
      if (entry.commit === 0) return;
      const expiresAt = Math.min(entry.intent.header.deadline, entry.time + BOUNDS.commitSeconds);
      const commit = { wallet, entry, expiresAt, settles: [] };
      this.commits.push(commit);
      this.#commitsByNumber.set(`${wallet}/${entry.commit}`, commit);
    }
    if (entry.kind === "Payment" && entry.tab && entry.reasons.length === 0) {
      const { token, payouts } = entry.intent;
      this.tabs.set(entry.tab, { token, payee: payouts[0]?.payee ?? zeroAddress });
    }
    if (entry.kind === "Settled") {
      this.#commitsByNumber.get(`${entry.wallet}/${entry.settlement.commit}`)?.settles.push(entry);
    }
    if (!("wallet" in entry) || entry.wallet === zeroAddress) return;
    this.byWallets.push({ entry, wallet: entry.wallet });
    const isEnrolled = entry.wallet === this.#enrolments.at(-1)?.tenure?.wallet;
    const named = isEnrolled ? this.#named.byEnrolled : this.#named.byFormer;
    named.add(entry.tx);
    if (entry.kind === "Declared") named.add(entry.txHash);
  }

  #watch({ position }: Recorded, holdings: readonly { token: Address }[]): void {
    for (const { token } of holdings) if (!this.watchedFrom.has(token)) this.watchedFrom.set(token, position);
  }

  /** Whether only released wallets name a transaction. */
  isHearsay(hash: Hex): boolean {
    return this.#named.byFormer.has(hash) && !this.#named.byEnrolled.has(hash);
  }

  tenureAt(position: bigint): Tenure | undefined {
    return this.#enrolments[countBefore(this.#enrolments, position) - 1]?.tenure;
  }

  /** Before the first mandate, its routers count: a wallet may be set up first. */
  routersAt(position: bigint): readonly Address[] {
    return this.mandates[Math.max(countBefore(this.mandates, position) - 1, 0)]?.mandate.routers ?? [];
  }

  /** The allowed trades and commits from one position up to another. */
  tradesBetween(from: bigint, to: bigint): Recorded[] {
    const between = this.entries.slice(countBefore(this.entries, from), countBefore(this.entries, to));
    return between.filter((entry) => entry.kind === "Trade" && entry.reasons.length === 0);
  }

  isWatched(token: Address, position: bigint): boolean {
    return (this.watchedFrom.get(token) ?? position) < position;
  }

  /** A position, or where the token was declassified if it still was by then. */
  classifiedUntil(token: Address, position: bigint): bigint {
    const earlier = this.#classifications.filter((entry) => entry.token === token && entry.position < position);
    return earlier[earlier.findLastIndex(({ tokenKind }) => tokenKind !== "none") + 1]?.position ?? position;
  }
}
