// Which stocks, payees, provider and stablecoins a text allows.
import { BOUNDS } from "../../core/bounds.ts";
import { listOf, quote } from "../../core/text.ts";
import { PROVIDER_NAMES, splitSymbol } from "../catalogue.ts";
import { type Provider, symbolOf } from "../file.ts";
import { familyOf } from "./lists.ts";
import { refuse, said, type Setting, type StatedRules } from "./said.ts";
import type { Clause } from "./scope.ts";
import type { Item, Party } from "./lexeme.ts";

export type Family = ReturnType<typeof familyOf>;

export const DEFAULT_PROVIDER: Provider = "bstock";

export function membersOf(item: Item): readonly string[] {
  if (item.kind === "theme") return item.tickers;
  if (item.kind === "stock") return [item.ticker];
  return ["address" in item ? item.address : item.kind === "coin" ? item.symbol : item.provider];
}

/** The lists of one family in the clauses that say something of it. A symbol such as NVDAB also names its provider. */
export function listsOf(clauses: readonly Clause[], says: "allowed" | "excluded" | "mentioned", family: Family) {
  return said(clauses, says).flatMap(({ items, clause, only, exclusive }) => {
    const implied = items.flatMap((item): Item[] =>
      item.kind === "stock" && item.provider && says !== "excluded"
        ? [{ kind: "provider", provider: item.provider }]
        : [],
    );
    const own = [...items, ...implied].filter((item) => familyOf(item) === family);
    return own.length > 0 ? { clause, items: own, members: new Set(own.flatMap(membersOf)), only, exclusive } : [];
  });
}

const forAll = ({ clause }: { clause: Clause }) => clause.agents.length === 0;

/** The members of a family that are allowed and not excluded. An amendment keeps `before`, unless it says "only". */
function allowedOf(clauses: readonly Clause[], family: Family, before: readonly string[] = []) {
  const [allowed, mentioned] = [listsOf(clauses, "allowed", family), listsOf(clauses, "mentioned", family)];
  const closed = allowed.filter((list) => list.only && forAll(list));
  const none = said(clauses, "none").find((fact) => fact.family === family && forAll(fact));
  // An amount for a payee allows it. A rule on sales or hours allows nothing that a list leaves out.
  const spentOn = mentioned.filter(
    ({ clause }) => clause.facts.some(({ says }) => says === "amount") || clause.agents.length > 0,
  );
  const granted =
    closed.length > 0 ? allowed : allowed.length + before.length > 0 ? [...allowed, ...spentOn] : mentioned;
  const items = granted.flatMap((list) => list.items);
  const everything = new Set([...(closed.length > 0 || none ? [] : before), ...items.flatMap(membersOf)]);
  const members = new Set(everything);

  const named = new Set(items.filter(({ kind }) => kind !== "theme").flatMap(membersOf));
  for (const { clause, members: excluded } of listsOf(clauses, "excluded", family).filter(
    (list) =>
      forAll(list) || (before.length === 0 && granted.every(({ clause }) => clause.agents === list.clause.agents)),
  )) {
    if ([...excluded].some((member) => named.has(member)))
      refuse(clause, "it excludes what another clause names as allowed. Remove one of the two.");
    if (everything.size === 0 && (family === "stock" || family === "coin")) {
      refuse(
        clause,
        "a mandate allows only what it names, so there is nothing to exclude this from. List what is allowed.",
      );
    }
    if (before.length > 0 && ![...excluded].some((member) => members.has(member))) {
      refuse(clause, "the mandate in force does not list it. See what it does with `covenant mandate show`.");
    }
    for (const member of excluded) members.delete(member);
    if (everything.size > 0 && members.size === 0 && (before.length === 0 || family === "coin"))
      refuse(clause, "it excludes all that is allowed. Allow something else.");
  }

  const inThemes = new Set(items.filter(({ kind }) => kind === "theme").flatMap(membersOf));
  for (const list of allowed.filter(forAll)) {
    // "Chip stocks (NVDA, AMD)" may narrow the theme, and a union would ignore that.
    const narrows = list.members.size < inThemes.size && [...list.members].every((member) => inThemes.has(member));
    if ((list.only || narrows) && [...members].some((member) => !list.members.has(member))) {
      refuse(list.clause, "another clause allows more than this one. Name all that is allowed in one list.");
    }
  }
  for (const list of mentioned) {
    if ([...list.members].some((member) => !everything.has(member))) {
      refuse(
        list.clause,
        "it names something that the other clauses do not allow. Name all that is allowed in one list.",
      );
    }
  }
  if (none && members.size > 0)
    refuse(none.clause, `it rules out what ${quote(granted[0]?.clause.text ?? "")} allows. Remove one of the two.`);
  return { members: [...members].toSorted(), items, clause: granted.at(-1)?.clause };
}

export const agentsIn = (clauses: readonly Clause[]): number =>
  new Set(clauses.flatMap(({ agents }) => agents.map(({ address }) => address))).size;

function providerOf(clauses: readonly Clause[]): Provider | undefined {
  const { members, clause } = allowedOf(clauses, "provider");
  if (members.length > 1) refuse(clause, "a mandate takes all its stocks from one provider. Choose one.");
  const noDefault = listsOf(clauses, "excluded", "provider").find((list) => list.members.has(DEFAULT_PROVIDER));
  if (noDefault && members.length === 0) refuse(noDefault.clause, 'name the provider to use, such as "from Ondo".');
  return members[0] as Provider | undefined;
}

/** Leaves out the members of a theme that have no token. A stock that was named must have one. */
function tickersOf(clauses: readonly Clause[], provider: Provider, setting: Setting, notes: string[]): string[] {
  const before = setting.base?.tickers ?? [];
  const { members, items, clause } = allowedOf(clauses, "stock", before);
  const named = new Set(items.filter(({ kind }) => kind === "stock").flatMap(membersOf));
  const known = new Set(setting.known.map((symbol) => splitSymbol(symbol)?.ticker));
  const unknown = [...named].find((ticker) => !known.has(ticker));
  if (unknown)
    refuse(clause, `no token for ${unknown} is known. Look for one with "covenant resolve ${unknown} --refresh".`);
  const tickers = members.filter(
    (ticker) => named.has(ticker) || before.includes(ticker) || setting.present.includes(symbolOf(ticker, provider)),
  );
  const dropped = members.filter((ticker) => !tickers.includes(ticker));
  const lack = `no ${PROVIDER_NAMES[provider]} token is known for ${listOf(dropped)}`;
  if (dropped.length > 0 && tickers.length === 0) refuse(clause, `${lack}. Name other stocks.`);
  if (dropped.length > 0) notes.push(`Left out of the theme, because ${lack}.`);
  if (tickers.length > BOUNDS.tokens) refuse(clause, `a mandate lists at most ${BOUNDS.tokens} tokens. Name fewer.`);
  return tickers;
}

function payeesOf(clauses: readonly Clause[], before: readonly Party[] = []): Party[] {
  const { members, items, clause } = allowedOf(
    clauses,
    "payee",
    before.map(({ address }) => address),
  );
  if (members.length > BOUNDS.payees) refuse(clause, `a mandate lists at most ${BOUNDS.payees} payees. Name fewer.`);
  const parties = [...items.filter((item) => item.kind === "payee"), ...before];
  return members
    .map((member) => parties.find(({ address }) => address === member)!)
    .map(({ name, address }) => ({ name, address }))
    .toSorted((a, b) => a.name.localeCompare(b.name, "en"));
}

export function listedBy(
  clauses: readonly Clause[],
  setting: Setting,
  notes: string[],
): Pick<StatedRules, "provider" | "tickers" | "payees" | "stablecoins"> {
  const { base } = setting;
  const provider = providerOf(clauses) ?? base?.provider;
  const saysCoins = (["allowed", "mentioned", "excluded"] as const).some(
    (says) => listsOf(clauses, says, "coin").length > 0,
  );
  return {
    provider,
    tickers: tickersOf(clauses, provider ?? DEFAULT_PROVIDER, setting, notes),
    payees: payeesOf(clauses, base?.payees),
    stablecoins: saysCoins ? allowedOf(clauses, "coin", base?.stablecoins).members : base?.stablecoins,
  };
}
