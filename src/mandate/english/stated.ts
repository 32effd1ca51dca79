import { InputError } from "../../core/errors.ts";
import { listOf, quote } from "../../core/text.ts";
import { approversOf } from "./approvers.ts";
import { agreed, hoursOf, referencesOf, salesOf, unlistedOf } from "./conditions.ts";
import { grantsOf } from "./grants.ts";
import { Limits } from "./limits.ts";
import { listedBy, membersOf } from "./members.ts";
import type { Panel } from "./panel.ts";
import { isAnyone } from "./rules/frame.ts";
import { qualifierNotes } from "./qualifiers.ts";
import { refuse, said, type Setting, type StatedRules } from "./said.ts";
import type { Clause } from "./scope.ts";

const NOTHING: StatedRules = { tickers: [], payees: [], values: new Map(), budgets: [], agents: [], notes: [] };

/** Runs every step, and refuses with all their reasons. */
function together(steps: (() => void)[]): void {
  const errors = steps.flatMap((step) => {
    try {
      step();
      return [];
    } catch (error) {
      if (error instanceof InputError) return [error];
      throw error;
    }
  });
  if (errors[0]) throw new InputError(errors[0].code, [...new Set(errors.map(({ message }) => message))].join(" "));
}

/** "Nothing outside those hours" is true only if some clause gives hours. */
function requireReferents(clauses: readonly Clause[], { hours, marketHoursOnly, payees, tickers }: StatedRules): void {
  // A stock that a remark speaks ill of is not allowed by a theme.
  const named = (["allowed", "mentioned"] as const)
    .flatMap((says) => said(clauses, says))
    .flatMap(({ items }) => items);
  const listed = [
    ...tickers.filter((ticker) => named.some((item) => item.kind === "stock" && item.ticker === ticker)),
    ...payees.map(({ address }) => address),
  ];
  for (const { items, clause } of said(clauses, "remarked")) {
    if (items.flatMap(membersOf).some((member) => !listed.includes(member))) {
      refuse(
        clause,
        'it names something that no rule allows. Write "pay" or "trade" and the name, or remove the clause.',
      );
    }
  }
  for (const { to, clause } of said(clauses, "refers")) {
    if (
      to === "hours" &&
      !marketHoursOnly &&
      (!hours || (hours.from === "00:00" && hours.to === "24:00" && !/days|that|other/i.test(clause.text)))
    ) {
      refuse(clause, 'no clause says which hours are allowed. Write, say, "only from 9am to 5pm".');
    }
    if (to === "market hours" && !marketHoursOnly) {
      refuse(
        clause,
        'the contract knows no holidays but those of the stock market. Remove them, or write "trade only while the market is open".',
      );
    }
  }
}

/** "Pay AWS 500 USDC" picks the coin. In a text that trades or amends, and on version 1, it is only an amount. */
function settleCoins(clauses: readonly Clause[], rules: StatedRules, { modern, base }: Setting): void {
  const amounts = clauses.flatMap(({ span }) => span.lexemes.filter(({ tag }) => tag === "money"));
  const coins = [...new Set(amounts.flatMap(({ text }) => /usd[tc]/i.exec(text)?.[0].toUpperCase() ?? []))].toSorted();
  if (coins.length === 0 || rules.stablecoins) return;
  if (modern && !base && rules.tickers.length === 0 && (rules.payees.length > 0 || rules.unlisted))
    rules.stablecoins = coins;
  else
    rules.notes.push(
      `An amount in ${coins[0]} is dollars, in any listed stablecoin. To allow no other, add "${coins[0]} only".`,
    );
}

/** The contract sees who is paid, and never what for. */
function topicNotes(clauses: readonly Clause[], { tickers, payees, unlisted, agents }: StatedRules): string[] {
  const spoken = clauses.filter(
    ({ span, facts }) => span.topics.length > 0 && !facts.some(({ says }) => says === "remarked"),
  );
  const [first] = spoken;
  if (!first) return [];
  // In "pay AWS and contractors", the topic stands in the place of a name.
  const asPayee = spoken.find(({ span }) => {
    const previous = clauses.find((clause) => clause.span.after === span.before)?.span.lexemes.at(-1);
    const isAlone = span.lexemes.length + span.agents.length === 0 && !/\bfor\b/i.test(span.words);
    return isAlone && previous?.tag === "list" && (span.before?.tag === "and" || span.before?.text === ",");
  });
  if (asPayee || (tickers.length + payees.length + agents.length === 0 && !unlisted)) {
    refuse(
      asPayee ?? first,
      `${quote((asPayee ?? first).span.topics[0]!.text)} is not a known payee. Give its address, as in --payee NAME=0x….`,
    );
  }
  const topics = new Set(spoken.flatMap(({ span }) => span.topics.map(({ text }) => quote(text))));
  return [`The contract sees who is paid and not what for, so nothing is limited by ${listOf([...topics])}.`];
}

/** Puts the clauses together, over `base` if they amend it. It refuses any that contradicts another or that one mandate cannot hold. */
export function statedRulesOf(clauses: readonly Clause[], panels: readonly Panel[], setting: Setting): StatedRules {
  const base = setting.base ?? NOTHING;
  const notes = said(clauses, "note").map(({ text }) => text);
  const rules: StatedRules = { ...base, ...listedBy(clauses, setting, notes), values: new Map(base.values), notes };
  const lifts = said(clauses, "lifts");
  for (const { rule } of lifts) {
    if (rule === "hours") rules.hours = undefined;
    if (rule === "marketHours") rules.marketHoursOnly = false;
    if (rule === "reserveUsd" || rule === "trading.maxShareBps") rules.values.delete(rule);
  }
  if (said(clauses, "none").some(({ family, clause }) => family === "payee" && clause.agents.length === 0))
    rules.unlisted = undefined;
  rules.unlisted = unlistedOf(clauses, rules, setting);
  rules.agents = grantsOf(clauses, rules);

  const limits = new Limits(clauses, rules, setting);
  const [market] = said(clauses, "marketHours");
  together([
    ...said(clauses, "limit").map((fact) => () => limits.setLimit(fact)),
    ...lifts.filter(({ rule }) => rule === "budget").map((fact) => () => limits.removeBudget(fact)),
    ...said(clauses, "amount").map((fact) => () => limits.setAmount(fact)),
    ...(["hours", "marketHours", "sales", "reference"] as const).flatMap((says) =>
      said(clauses, says)
        .filter((fact) => !("implied" in fact && fact.implied))
        .map(
          ({ clause }) =>
            () =>
              limits.requireWhole(clause),
        ),
    ),
    () => limits.requirePlainTotal(),
    () => limits.requireLowerExceptions(),
    () => (rules.hours = hoursOf(clauses, rules)),
    () => (rules.sales = salesOf(clauses, rules, setting)),
    () => (rules.requireReference = referencesOf(clauses, rules)),
    () => (rules.approvers = approversOf(clauses, panels, rules)),
    () => (rules.zone = agreed(said(clauses, "zone"), ({ zone }) => zone) ?? base.zone),
    () => {
      if (market && rules.tickers.length === 0)
        refuse(
          market.clause,
          'the market\'s hours hold for trades, and no stock is named. Write, say, "only on weekdays from 9am to 5pm".',
        );
      if (market) rules.marketHoursOnly = true;
    },
  ]);
  requireReferents(clauses, rules);
  const open = clauses.find(({ span }) => isAnyone(span) && span.has("pay", "actions") && !span.has("not"));
  if (open && setting.modern && rules.payees.length === 0 && !rules.unlisted)
    refuse(open, 'no payee is named. Name the payees, or write "pay anyone" as a clause of its own.');
  if (rules.agents.length > base.agents.length && rules.tickers.length + rules.payees.length === 0 && !rules.unlisted) {
    refuse(
      clauses.find(({ agents }) => agents.length > 0),
      'no payee or stock is named, so the agent could spend nothing. Add, say, "pay AWS and Figma" or "pay any API".',
    );
  }
  settleCoins(clauses, rules, setting);
  const spoken = clauses.filter(({ facts }) => !facts.some(({ says }) => says === "remarked"));
  const qualifiers = qualifierNotes(spoken.map(({ span }) => span.words).join(". "), Boolean(rules.unlisted));
  return { ...rules, notes: [...new Set([...notes, ...topicNotes(clauses, rules), ...qualifiers])] };
}
