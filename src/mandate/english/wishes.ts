import { dollars, percent } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { listOf, quote } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { PROVIDER_NAMES, splitSymbol } from "../catalogue.ts";
import type { ValueField } from "../changes.ts";
import { type Provider, symbolOf } from "../file.ts";
import { lengthWords } from "../readback.ts";
import type { Clause } from "./parse.ts";
import type { Fact } from "./span.ts";
import { type Item, refusal } from "./token.ts";
import { familyOf } from "./tokenise.ts";

type Payee = Extract<Item, { kind: "payee" }>;
type Family = ReturnType<typeof familyOf>;
type Said<Says extends Fact["says"]> = Fact & { says: Says; clause: string };

/** All that a text asked for, once its clauses are known to agree. */
export interface Wishes {
  tickers: string[];
  provider: Provider | undefined;
  payees: Payee[];
  stablecoins: string[];
  values: Map<ValueField, bigint | null>;
  notes: string[];
}

/** Token symbols: all that are known, and those that exist where the mandate is going. */
interface Symbols {
  known: readonly string[];
  present: readonly string[];
}

export const DEFAULT_PROVIDER: Provider = "bstock";

function membersOf(item: Item): readonly string[] {
  if (item.kind === "theme") return item.tickers;
  if (item.kind === "stock") return [item.ticker];
  return [item.kind === "payee" ? item.address : item.kind === "coin" ? item.symbol : item.provider];
}

const said = <Says extends Fact["says"]>(clauses: readonly Clause[], says: Says): Said<Says>[] =>
  clauses.flatMap(({ text, facts }) =>
    facts.filter((fact) => fact.says === says).map((fact) => ({ ...fact, clause: text }) as Said<Says>),
  );

/** The lists of one family in the clauses that say something of it. A symbol such as NVDAB also names its provider. */
function listsOf(clauses: readonly Clause[], says: "allowed" | "excluded" | "mentioned", family: Family) {
  return said(clauses, says).flatMap(({ items, clause, only }) => {
    const implied = items.flatMap((item): Item[] =>
      item.kind === "stock" && item.provider && says !== "excluded"
        ? [{ kind: "provider", provider: item.provider }]
        : [],
    );
    const own = [...items, ...implied].filter((item) => familyOf(item) === family);
    return own.length > 0 ? { clause, items: own, members: new Set(own.flatMap(membersOf)), only } : [];
  });
}

/** The members of a family that are allowed and not excluded. */
function allowedOf(clauses: readonly Clause[], family: Family): { members: string[]; items: Item[]; clause: string } {
  const [allowed, mentioned] = [listsOf(clauses, "allowed", family), listsOf(clauses, "mentioned", family)];
  const granted = allowed.length > 0 ? allowed : mentioned;
  const items = granted.flatMap((list) => list.items);
  const everything = new Set(items.flatMap(membersOf));
  const members = new Set(everything);

  const named = new Set(items.filter(({ kind }) => kind !== "theme").flatMap(membersOf));
  for (const { clause, members: excluded } of listsOf(clauses, "excluded", family)) {
    if ([...excluded].some((member) => named.has(member)))
      throw refusal(clause, "it excludes what another clause names as allowed. Remove one of the two.");
    if (everything.size === 0 && (family === "stock" || family === "coin")) {
      throw refusal(
        clause,
        "a mandate allows only what it names, so there is nothing to exclude this from. List what is allowed.",
      );
    }
    for (const member of excluded) members.delete(member);
    if (everything.size > 0 && members.size === 0)
      throw refusal(clause, "it excludes all that is allowed. Allow something else.");
  }

  const inThemes = new Set(items.filter(({ kind }) => kind === "theme").flatMap(membersOf));
  for (const list of allowed) {
    // "Chip stocks (NVDA, AMD)" may narrow the theme, and a union would ignore that.
    const narrows = list.members.size < inThemes.size && [...list.members].every((member) => inThemes.has(member));
    if ((list.only || narrows) && [...members].some((member) => !list.members.has(member))) {
      throw refusal(list.clause, "another clause allows more than this one. Name all that is allowed in one list.");
    }
  }
  for (const list of mentioned) {
    if ([...list.members].some((member) => !everything.has(member))) {
      throw refusal(
        list.clause,
        "it names something that the other clauses do not allow. Name all that is allowed in one list.",
      );
    }
    if ([...members].some((member) => !list.members.has(member))) {
      throw refusal(
        list.clause,
        "each limit covers all stocks and payees together, and cannot be set for some of them. Give it in a clause of its own, or use a grant.",
      );
    }
  }
  const none = said(clauses, "none").find((fact) => fact.family === family);
  if (none && members.size > 0)
    throw refusal(none.clause, `it rules out what ${quote(granted[0]?.clause ?? "")} allows. Remove one of the two.`);
  return { members: [...members].toSorted(), items, clause: granted.at(-1)?.clause ?? "" };
}

function providerOf(clauses: readonly Clause[]): Provider | undefined {
  const { members, clause } = allowedOf(clauses, "provider");
  if (members.length > 1) throw refusal(clause, "a mandate takes all its stocks from one provider. Choose one.");
  const noDefault = listsOf(clauses, "excluded", "provider").find((list) => list.members.has(DEFAULT_PROVIDER));
  if (noDefault && members.length === 0)
    throw refusal(noDefault.clause, 'name the provider to use, such as "from Ondo".');
  return members[0] as Provider | undefined;
}

function boundsOf(
  field: ValueField,
  now: number,
): [least: number | bigint, most: number | bigint, words: (value: bigint) => string] {
  const length = (seconds: bigint) => lengthWords(Number(seconds));
  if (field.endsWith("Usd")) return [0, BOUNDS.usd, dollars];
  if (field === "trading.maxSlippageBps") return [0, BOUNDS.slippageBps, percent];
  if (field === "trading.maxClosedDriftBps") return [0, BOUNDS.driftBps, percent];
  if (field === "limits.expires") return [now + 1, now + BOUNDS.lifetimeSeconds, isoTime];
  if (field === "limits.actionsPerDay") return [0, BOUNDS.actionsPerDay, String];
  if (field === "payeesPerPayment") return [1, BOUNDS.payeesPerPayment, String];
  if (field === "oracleMaxAgeSeconds") return [BOUNDS.oracleAgeSeconds.least, BOUNDS.oracleAgeSeconds.most, length];
  return [0, BOUNDS.repeatWindowSeconds, length];
}

function valuesOf(clauses: readonly Clause[], tickers: number, payees: number, now: number): Wishes["values"] {
  const limits = said(clauses, "limit");
  const first = new Map<ValueField, Said<"limit">>();
  for (const fact of limits) {
    const { field, value, clause, unsure } = fact;
    const [least, most, words] = boundsOf(field, now);
    if (value !== null && (value < least || value > most)) {
      throw refusal(clause, `it must be between ${words(BigInt(least))} and ${words(BigInt(most))}. Change the value.`);
    }
    const earlier = first.get(field) ?? fact;
    if (earlier.value !== value) {
      throw refusal(
        clause,
        `${quote(earlier.clause)} sets the same limit, and a mandate holds one value for all trades and payments. Keep one of the two.`,
      );
    }
    if (field.startsWith("trading.") && tickers === 0)
      throw refusal(clause, "it limits trading, but no stock is named. Name the stocks, or remove the clause.");
    if (field.startsWith("payments.") && payees === 0)
      throw refusal(clause, "it limits payments, but no payee is named. Name the payees, or remove the clause.");
    if (unsure === "holding" && tickers > 1) {
      throw refusal(
        clause,
        'a mandate caps the holding of each stock, not of all together. Write "per stock", or give a total to spend.',
      );
    }
    // Only straight after a daily limit is "each" plainly each action: "$100 a day and $20 each".
    const afterDaily = /perDay/i.test(limits[limits.indexOf(fact) - 1]?.field ?? "");
    if (unsure === "each" && tickers + payees > 1 && !afterDaily)
      throw refusal(clause, 'it is not clear what "each" means. Write "per trade", "per payment" or "per stock".');
    first.set(field, earlier);
  }
  return new Map([...first].map(([field, { value }]) => [field, value]));
}

/** Leaves out the members of a theme that have no token. A stock that was named must have one. */
function withTokens(
  stocks: ReturnType<typeof allowedOf>,
  provider: Provider,
  symbols: Symbols,
  notes: string[],
): string[] {
  const named = new Set(stocks.items.filter(({ kind }) => kind === "stock").flatMap(membersOf));
  const known = new Set(symbols.known.map((symbol) => splitSymbol(symbol)?.ticker));
  const unknown = [...named].find((ticker) => !known.has(ticker));
  if (unknown)
    throw refusal(
      stocks.clause,
      `no token for ${unknown} is known. Look for one with "covenant resolve ${unknown} --refresh".`,
    );
  const tickers = stocks.members.filter(
    (ticker) => named.has(ticker) || symbols.present.includes(symbolOf(ticker, provider)),
  );
  const dropped = stocks.members.filter((ticker) => !tickers.includes(ticker));
  const lack = `no ${PROVIDER_NAMES[provider]} token is known for ${listOf(dropped)}`;
  if (dropped.length > 0 && tickers.length === 0) throw refusal(stocks.clause, `${lack}. Name other stocks.`);
  if (dropped.length > 0) notes.push(`Left out of the theme, because ${lack}.`);
  if (tickers.length > BOUNDS.tokens)
    throw refusal(stocks.clause, `a mandate lists at most ${BOUNDS.tokens} tokens. Name fewer.`);
  return tickers;
}

/** Puts the clauses together, and refuses any that contradicts another or that one mandate cannot hold. */
export function wishesOf(clauses: readonly Clause[], symbols: Symbols, now: number): Wishes {
  const notes = [...new Set(said(clauses, "note").map(({ text }) => text))];
  const provider = providerOf(clauses);
  const tickers = withTokens(allowedOf(clauses, "stock"), provider ?? DEFAULT_PROVIDER, symbols, notes);
  const { members, items, clause } = allowedOf(clauses, "payee");
  if (members.length > BOUNDS.payees)
    throw refusal(clause, `a mandate lists at most ${BOUNDS.payees} payees. Name fewer.`);
  const payees = members
    .flatMap((address) => items.find((item): item is Payee => item.kind === "payee" && item.address === address) ?? [])
    .toSorted((a, b) => a.name.localeCompare(b.name, "en"));
  const values = valuesOf(clauses, tickers.length, payees.length, now);
  return { tickers, provider, payees, stablecoins: allowedOf(clauses, "coin").members, values, notes };
}
