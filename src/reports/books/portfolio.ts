// What is held, what it cost and what it has made, by average cost.
import { type Address, formatUnits } from "viem";
import { type Ledger, readLedger } from "../../audit/ledger.ts";
import type { Options, Source } from "../../audit/options.ts";
import { countBefore, endOf } from "../../audit/read/recorded.ts";
import { BPS, formatUsd, PAR, sum, usdOf } from "../../core/amounts.ts";
import { PRICE_DECIMALS } from "../../core/terms.ts";
import { isoTime } from "../../core/time.ts";
import { movementsOf, stablecoinsIn } from "./movements.ts";
import type { LocalNames } from "./parties.ts";
import { unitsOf, unreadBalances } from "./statement.ts";

/** Dollars are decimal strings, and null where they are not known. */
export interface PortfolioPosition {
  token: string;
  address: Address;
  kind: "stablecoin" | "stock";
  /** In the Vault and the enrolled wallet together, and then in each. */
  quantity: string;
  vault: string;
  wallet: string;
  price: string | null;
  priceAt: string | null;
  /** The price is older than the mandate lets a trade rest on. */
  stale: boolean;
  valueUsd: string | null;
  /** Its percentage of the portfolio's value. */
  weight: string | null;
  /** The part of `quantity` that came in by a transfer. The costs and profits below leave it out. */
  unknownCostQuantity: string;
  /** For one token, and for all that are held. */
  averageCostUsd: string | null;
  costUsd: string | null;
  realisedUsd: string | null;
  unrealisedUsd: string | null;
}

export interface Portfolio {
  covenant: Address;
  time: string;
  toBlock: number;
  /** The largest first. A stock that is all sold stays, for its realised profit. */
  positions: PortfolioPosition[];
  /** Each is the sum of what is known. The cost and the profits are the stocks'. */
  valueUsd: string;
  costUsd: string;
  realisedUsd: string;
  unrealisedUsd: string;
  /** Each unknown cost, and each price that is stale or missing. */
  notes: string[];
}

/** One account's holding of one stock. */
class Lot {
  /** What was bought, and for how many micro-dollars. */
  bought = 0n;
  cost = 0n;
  /** What came in by a transfer. */
  given = 0n;
  realised = 0n;
  /** The proceeds of selling what was given. */
  uncosted = 0n;

  get quantity(): bigint {
    return this.bought + this.given;
  }

  /** Takes from what was bought and what was given in proportion. Without `proceeds` it is a transfer, and no profit. */
  remove(amount: bigint, proceeds?: bigint): void {
    if (amount === 0n) return;
    if (amount > this.quantity) this.settleAt(amount);
    const bought = (this.bought * amount) / this.quantity;
    const cost = bought && (this.cost * bought) / this.bought;
    if (proceeds !== undefined) {
      const share = (proceeds * bought) / amount;
      this.realised += share - cost;
      this.uncosted += proceeds - share;
    }
    this.bought -= bought;
    this.cost -= cost;
    this.given -= amount - bought;
  }

  /** Whatever the trades do not explain of a real balance was transferred. */
  settleAt(balance: bigint): void {
    if (balance >= this.quantity) this.given = balance - this.bought;
    else this.remove(this.quantity - balance);
  }
}

/** By token and then by account. */
function lotsOf(ledger: Ledger): Map<Address, Map<Address, Lot>> {
  const lots = new Map<Address, Map<Address, Lot>>();
  const lotOf = (token: Address, account: Address): Lot => {
    const byAccount = lots.get(token) ?? new Map<Address, Lot>();
    const lot = byAccount.get(account) ?? new Lot();
    lots.set(token, byAccount.set(account, lot));
    return lot;
  };
  for (const { token, account, change, kind, usd = 0n, position } of movementsOf(ledger)) {
    if (kind === "payment" || kind === "tab") continue;
    const lot = lotOf(token, account);
    // A wallet's transfers are no movements, but each commit shows what it held just before.
    for (const { sightings } of ledger.seen.filter((one) => one.account === account && one.token === token)) {
      const seen = sightings[countBefore(sightings, position)];
      if (seen?.position === position) lot.settleAt(seen.balance);
    }
    if (kind === "buy") [lot.bought, lot.cost] = [lot.bought + change, lot.cost + usd];
    else if (change > 0n) lot.given += change;
    else lot.remove(-change, kind === "sale" ? usd : undefined);
  }
  const latest = new Map(ledger.seen.map((series) => [lotOf(series.token, series.account), series]));
  const wallet = ledger.entries.findLast((entry) => entry.kind === "WalletSet")?.wallet;
  for (const [lot, { account, sightings }] of latest) {
    const last = sightings.at(-1);
    if (account !== ledger.vault && account !== wallet) lot.settleAt(0n);
    else if (last && (last.position === endOf(ledger.toBlock) || lot.quantity === 0n)) lot.settleAt(last.balance);
  }
  return lots;
}

const usdOrNull = (micro: bigint | undefined): string | null => (micro === undefined ? null : formatUsd(micro));

/** The portfolio of a ledger that `readLedger` gave. */
export function portfolioOf(ledger: Ledger, names?: LocalNames): Portfolio {
  const { covenant, vault, entries, time, toBlock } = ledger;
  const [{ symbol, units }, stablecoins] = [unitsOf(ledger, names), stablecoinsIn(entries)];
  const maxAge = entries.findLast((entry) => entry.kind === "MandateSet")?.mandate.oracleMaxAge ?? 0;

  const held = [...lotsOf(ledger)].flatMap(([token, lots]) => {
    const total = (field: Exclude<keyof Lot, "remove" | "settleAt">) =>
      sum([...lots.values()].map((lot) => lot[field]));
    const [isStock, decimals] = [!stablecoins.has(token), ledger.tokens[token]?.decimals ?? 0];
    const quote = isStock ? ledger.quotes.get(token) : undefined;
    const price = isStock ? quote?.price : PAR;
    const worth = (amount: bigint) => (amount === 0n ? 0n : price && usdOf(amount, decimals, price));
    const [quantity, bought, given] = [total("quantity"), total("bought"), isStock ? total("given") : 0n];
    const [realised, uncosted] = [total("realised"), total("uncosted")];
    if (quantity === 0n && realised === 0n && uncosted === 0n) return [];
    const cost = isStock && (bought > 0n || given === 0n) ? total("cost") : undefined;
    const boughtWorth = worth(bought);
    return {
      token,
      isStock,
      quote,
      price,
      quantity,
      given,
      cost,
      uncosted,
      inVault: lots.get(vault)?.quantity ?? 0n,
      value: worth(quantity),
      stale: quote !== undefined && time >= quote.observedAt + maxAge,
      average: bought > 0n ? (total("cost") * 10n ** BigInt(decimals) + bought / 2n) / bought : undefined,
      realised: isStock ? realised : undefined,
      unrealised: cost === undefined || boughtWorth === undefined ? undefined : boughtWorth - cost,
    };
  });
  held.sort((a, b) => Number((b.value ?? 0n) - (a.value ?? 0n)));
  const total = (field: "value" | "cost" | "realised" | "unrealised") => sum(held.map((one) => one[field] ?? 0n));
  const whole = total("value");

  const notes = held.flatMap(({ token, quote, value, stale, quantity, given, uncosted }) => {
    const name = symbol(token);
    return [
      given > 0n &&
        `The cost of ${units(token, given)} ${name} is unknown, since it came in by a transfer. It counts in the value, and in no cost or profit.`,
      uncosted > 0n && `$${formatUsd(uncosted)} came from selling ${name} of unknown cost, and is in no profit.`,
      value === undefined && `${name} has no price, so the total value and the weights leave it out.`,
      stale && quantity > 0n && `The price of ${name} is stale: it is from ${isoTime(quote?.observedAt ?? 0)}.`,
    ].filter((note) => note !== false);
  });

  return {
    covenant,
    time: isoTime(time),
    toBlock,
    positions: held.map(({ token, price, value, ...one }) => ({
      token: symbol(token),
      address: token,
      kind: one.isStock ? "stock" : "stablecoin",
      quantity: units(token, one.quantity),
      vault: units(token, one.inVault),
      wallet: units(token, one.quantity - one.inVault),
      price: price === undefined ? null : formatUnits(price, PRICE_DECIMALS),
      priceAt: one.quote ? isoTime(one.quote.observedAt) : null,
      stale: one.stale,
      valueUsd: usdOrNull(value),
      weight: value === undefined ? null : formatUnits(whole && (value * BPS + whole / 2n) / whole, 2),
      unknownCostQuantity: units(token, one.given),
      averageCostUsd: usdOrNull(one.average),
      costUsd: usdOrNull(one.cost),
      realisedUsd: usdOrNull(one.realised),
      unrealisedUsd: usdOrNull(one.unrealised),
    })),
    valueUsd: formatUsd(whole),
    costUsd: formatUsd(total("cost")),
    realisedUsd: formatUsd(total("realised")),
    unrealisedUsd: formatUsd(total("unrealised")),
    notes: [...notes, ...unreadBalances(ledger, symbol).map(({ note }) => note)],
  };
}

/**
 * Each position's quantity, value, weight, cost and profit, in the Vault and the enrolled wallet together.
 *
 * @example
 * const { positions, unrealisedUsd } = await portfolio(deployment);
 */
export const portfolio = async (source: Source & LocalNames, options: Options = {}): Promise<Portfolio> =>
  portfolioOf(await readLedger(source, options), source);
