// Each account's balance of each token over time: what the record and the readings saw, and what is known to have moved.
import type { Address } from "viem";
import { BPS, max, sum } from "../../core/amounts.ts";
import { isPriced } from "../../core/reasons.ts";
import type { Funds, Holding } from "../../core/terms.ts";
import type { History, Tenure } from "./history.ts";
import type { Inquiry, Seen } from "./inquiry.ts";
import { lossesIn, type Move, movesOf, netOf, type Passage, passagesIn, TRANSFER, WITHDRAWN } from "./movements.ts";
import { roundingOf } from "./shares.ts";
import { byPosition, endOf, isEntryOf, linkOf, positionOf, type Recorded } from "../read/recorded.ts";
import type { Event, Receipt } from "../read/rpc/shapes.ts";

/** A real balance, seen just before whatever its entry moved. */
export interface Sighting extends Funds {
  position: bigint;
  time: number;
  /** What the entry itself moved. */
  moved: bigint;
  /** By how much the Vault is still under its book after the entry. */
  deficit: bigint;
}

export interface Series {
  account: Address;
  token: Address;
  /** Absent for the Vault. */
  tenure?: Tenure;
  sightings: Sighting[];
  /** One that was not `seen` in a receipt is on the record. */
  moves: (Move & { seen?: Seen })[];
}

type Moment = { position: bigint; time: number };

/** What an entry moved into and out of the Vault. */
export function vaultMovesOf({ tabs }: History, entry: Recorded | undefined): Omit<Move, "position">[] {
  if (entry?.kind === "TabClosed") {
    const tab = tabs.get(entry.tab);
    return tab ? [{ token: tab.token, amount: entry.returned }] : [];
  }
  if (entry?.kind === "Payment") {
    const paid = entry.intent.payouts.filter((_, index) => entry.paid[index]);
    return [{ token: entry.intent.token, amount: -sum(paid.map(({ amount }) => amount)) }];
  }
  if (entry?.kind !== "Trade") return [];
  return [
    { token: entry.intent.tokenIn, amount: -entry.spent },
    { token: entry.intent.tokenOut, amount: entry.received },
  ];
}

/**
 * The Vault's transfers in a transaction, less those that its entries and the owner's withdrawals explain. An entry's
 * own transfers come just before its event, so the logs are taken in runs that each end with one.
 */
function strayMoves({ evidence, history }: Inquiry, receipt: Receipt): Move[] {
  const { vault, covenant } = evidence;
  const runs: Event[][] = [[]];
  for (const event of receipt.logs) {
    runs.at(-1)?.push(event);
    if (isEntryOf(covenant, event)) runs.push([]);
  }
  return runs.flatMap((logs) => {
    const last = logs.at(-1);
    if (!last) return [];
    const entry = isEntryOf(covenant, last) ? history.entries[linkOf(last).number - 1] : undefined;
    const explained = vaultMovesOf(history, entry).map(({ token, amount }) => ({ token, amount: -amount }));
    const withdrawals = passagesIn(WITHDRAWN, logs).filter(({ token }) => token === vault);
    const withdrawn = withdrawals.map(({ from, amount }) => ({ token: from, amount }));
    const net = netOf([...movesOf(vault, { ...receipt, logs }), ...explained, ...withdrawn]);
    const position = positionOf(receipt, last.logIndex) - 1n;
    return [...net].map(([token, amount]) => ({ token, amount, position }));
  });
}

/** The largest share of a transfer that passes for its token's fee. */
const MOST_FEE_BPS = 1_000n;

/** Transfers of a tab's own token to anyone but its payee and the Vault, unless they are a fee on those. */
export function strayedFromTabs(
  { history, evidence }: Pick<Inquiry, "history" | "evidence">,
  logs: readonly Event[],
): Passage[] {
  const left = passagesIn(TRANSFER, logs).filter(
    ({ token, from, amount }) => history.tabs.get(from)?.token === token && amount > 0n,
  );
  const strays = left.filter(({ from, to }) => to !== history.tabs.get(from)?.payee && to !== evidence.vault);
  const totalFrom = (tab: Address, passages: Passage[]) =>
    sum(passages.filter(({ from }) => from === tab).map(({ amount }) => amount));
  return strays.filter(({ from }) => totalFrom(from, strays) * BPS > totalFrom(from, left) * MOST_FEE_BPS);
}

class Ledger {
  readonly #inquiry: Inquiry;
  readonly #series = new Map<Tenure | undefined, Map<Address, Series>>();
  readonly #stablecoins = new Set<Address>();

  constructor(inquiry: Inquiry) {
    this.#inquiry = inquiry;
  }

  #of(tenure: Tenure | undefined, token: Address): Series {
    const byToken = this.#series.get(tenure) ?? new Map<Address, Series>();
    const account = tenure?.wallet ?? this.#inquiry.evidence.vault;
    const series = byToken.get(token) ?? { account, token, tenure, sightings: [], moves: [] };
    this.#series.set(tenure, byToken.set(token, series));
    return series;
  }

  #seeVault({ position, time }: Moment, token: Address, funds: Funds, moved = 0n, isCleared = false): void {
    const deficit = isCleared ? 0n : max(funds.book - funds.balance, 0n);
    this.#of(undefined, token).sightings.push({ ...funds, position, time, moved, deficit });
  }

  #seeWallet({ position, time }: Moment, tenure: Tenure | undefined, token: Address, balance: bigint): void {
    const sighting = { position, time, balance, book: 0n, withdrawn: 0n, moved: 0n, deficit: 0n };
    if (tenure) this.#of(tenure, token).sightings.push(sighting);
  }

  #seeHoldings(at: Moment, tenure: Tenure | undefined, holdings: readonly (Partial<Holding> & { token: Address })[]) {
    for (const { token, vault, wallet } of holdings) {
      if (vault) this.#seeVault(at, token, vault);
      if (wallet !== undefined) this.#seeWallet(at, tenure, token, wallet);
    }
  }

  addEntry(entry: Recorded): void {
    const { history } = this.#inquiry;
    const tenure = history.tenureAt(entry.position);
    const [first, second] = vaultMovesOf(history, entry);
    if (entry.kind === "TokenClassified") {
      this.#stablecoins[entry.tokenKind === "stablecoin" ? "add" : "delete"](entry.token);
      this.#seeHoldings(entry, tenure, entry.holdings);
    } else if (entry.kind === "MandateSet") this.#seeHoldings(entry, tenure, entry.holdings);
    else if (entry.kind === "WalletSet") {
      this.#seeHoldings(entry, tenure, entry.closing);
      this.#seeHoldings(entry, history.tenureAt(entry.position + 1n), entry.opening);
    } else if (entry.kind === "DeficitLatched" || entry.kind === "DeficitCleared") {
      this.#seeVault(entry, entry.token, entry.funds, 0n, entry.kind === "DeficitCleared");
    } else if (entry.kind === "Settled" && entry.wallet === tenure?.wallet) {
      const { tokenIn, tokenOut } = entry.settlement;
      this.#seeWallet(entry, tenure, tokenIn, entry.balanceIn);
      this.#seeWallet(entry, tenure, tokenOut, entry.balanceOut);
    } else if (entry.kind === "TabClosed" && first) {
      this.#of(undefined, first.token).moves.push({ ...first, position: entry.position });
    } else if (entry.kind === "Payment" && isPriced(entry.reasons)) {
      this.#seeVault(entry, entry.intent.token, entry.funds, first?.amount);
    } else if (entry.kind === "Trade" && isPriced(entry.reasons)) {
      const { tokenIn, tokenOut, fromWallet } = entry.intent;
      if (fromWallet) {
        this.#seeWallet(entry, tenure, tokenIn, entry.fundsIn.balance);
        this.#seeWallet(entry, tenure, tokenOut, entry.fundsOut.balance);
      } else {
        this.#seeVault(entry, tokenIn, entry.fundsIn, first?.amount);
        this.#seeVault(entry, tokenOut, entry.fundsOut, second?.amount);
        // The wallet's stock was read before the swap, so a transfer in this transaction may fall on either side of it.
        const { receipt } = this.#inquiry.evidence.transactions[entry.tx] ?? {};
        const isMoved = tenure && receipt && movesOf(tenure.wallet, receipt).some(({ token }) => token === tokenOut);
        if (this.#stablecoins.has(tokenIn) && !isMoved) this.#seeWallet(entry, tenure, tokenOut, entry.heldElsewhere);
      }
    }
  }

  addReadings(): void {
    const { evidence, history } = this.#inquiry;
    for (const { block, time, funds } of evidence.readings) {
      this.#seeHoldings({ position: endOf(block), time }, history.tenureAt(endOf(block)), funds);
    }
  }

  addTransaction(seen: Seen, receipt: Receipt): void {
    const inquiry = this.#inquiry;
    const { history } = inquiry;
    const stray = strayMoves(inquiry, receipt).filter(({ token, position }) => history.isWatched(token, position + 1n));
    for (const move of stray) this.#of(undefined, move.token).moves.push({ ...move, seen });
    const losses = lossesIn(netOf(stray)).filter(([token, amount]) => amount > roundingOf(inquiry, token));
    if (losses.length > 0) {
      const message = `${inquiry.amounts(...losses)} left the Vault with no decision and no withdrawal by the owner.`;
      inquiry.accuse("UNEXPLAINED_OUTFLOW", seen, message);
    }

    for (const { token, from, to, amount } of strayedFromTabs(inquiry, receipt.logs)) {
      const message = `${inquiry.amounts([token, amount])} left the tab ${from} for ${to}, which is neither its payee nor the Vault.`;
      inquiry.accuse("UNEXPLAINED_OUTFLOW", seen, message);
    }

    const tenure = history.tenureAt(seen.position);
    for (const move of tenure ? movesOf(tenure.wallet, receipt) : []) {
      this.#of(tenure, move.token).moves.push({ ...move, seen });
    }
  }

  /** A settle may name any token, so only sightings from when a token is watched count. */
  series(): Series[] {
    const { history } = this.#inquiry;
    return [...this.#series.values()]
      .flatMap((byToken) => [...byToken.values()])
      .map((series) => {
        const sightings = series.sightings.filter(({ position }) => history.isWatched(series.token, position + 1n));
        return { ...series, sightings: sightings.sort(byPosition), moves: series.moves.sort(byPosition) };
      })
      .filter(({ sightings }) => sightings.length > 0);
  }
}

export function seriesOf(inquiry: Inquiry): Series[] {
  const ledger = new Ledger(inquiry);
  for (const entry of inquiry.history.entries) ledger.addEntry(entry);
  ledger.addReadings();
  for (const seen of inquiry.seen) if (seen.receipt) ledger.addTransaction(seen, seen.receipt);
  return ledger.series();
}
