// Hours, sales, references and unlisted payees, each of which several clauses may speak of.
import { WEEKDAYS } from "../../core/calendar.ts";
import type { Sales } from "../../core/terms.ts";
import { quote } from "../../core/text.ts";
import { ALL_WEEK, MINUTES_A_DAY } from "./hours.ts";
import { listsOf, membersOf } from "./members.ts";
import { isAnyone } from "./rules/frame.ts";
import { refuse, type Said, said, type Setting, type StatedRules } from "./said.ts";
import type { Clause } from "./scope.ts";

/** The one value that some facts give, or none. */
export function agreed<Fact extends { clause: Clause }, Value>(
  facts: readonly Fact[],
  read: (fact: Fact) => Value | undefined,
): Value | undefined {
  const [first, ...others] = facts.filter((fact) => read(fact) !== undefined);
  const other = others.find((fact) => read(fact) !== read(first!));
  if (other)
    refuse(
      other.clause,
      `${quote(first!.clause.text)} sets the same rule, and a mandate holds one value for it. Keep one of the two.`,
    );
  return first && read(first);
}

const clockOf = (minute: bigint): string =>
  [minute / 60n, minute % 60n].map((part) => String(part).padStart(2, "0")).join(":");

export function hoursOf(clauses: readonly Clause[], rules: StatedRules): StatedRules["hours"] {
  const facts = said(clauses, "hours");
  const before = rules.hours;
  if (facts.length === 0) return before;
  const part = (name: "days" | "from" | "to") =>
    agreed(
      facts.filter(({ implied }) => !implied),
      (fact) => fact[name],
    ) ?? facts.find((fact) => fact[name] !== undefined)?.[name];
  const [from, to] = [part("from"), part("to")];
  const usual = before ? before.days.reduce((bits, day) => bits | (1n << BigInt(WEEKDAYS.indexOf(day))), 0n) : ALL_WEEK;
  const bits = facts.reduce((left, { notDays = 0n }) => left & ~notDays, part("days") ?? usual);
  const hours = {
    days: WEEKDAYS.filter((_, day) => (bits >> BigInt(day)) & 1n),
    from: from === undefined ? (before?.from ?? "00:00") : clockOf(from % MINUTES_A_DAY),
    to: to === undefined ? (before?.to ?? "24:00") : clockOf(to),
  };
  if (bits === 0n || hours.from === hours.to)
    refuse(facts.at(-1)?.clause, "it leaves no time at all. Give the days and hours that are allowed.");
  if (
    facts.some(({ implied, from: start }) => implied && start) &&
    !facts.some((fact) => !fact.implied && fact.from !== undefined)
  ) {
    rules.notes.push('Business hours are taken as 09:00 to 17:00. For others write, say, "weekdays from 8am to 6pm".');
  }
  if (rules.tickers.length > 0 && rules.payees.length > 0)
    rules.notes.push("The hours hold for payments and trades alike.");
  return bits === ALL_WEEK && hours.from === "00:00" && hours.to === "24:00" ? undefined : hours;
}

/** What the verb beside the stocks says of selling them. */
function impliedSales(clauses: readonly Clause[], notes: string[]): Sales | undefined {
  const ofStocks = (["allowed", "mentioned"] as const)
    .flatMap((says) => listsOf(clauses, says, "stock"))
    .map(({ clause }) => clause);
  const bare = clauses.filter(
    ({ facts, span }) =>
      facts.every(({ says }) => says === "amount" || says === "note" || says === "heading") ||
      (span.has("buy") && span.has("money")),
  );
  const TRADES =
    /\b(?:trade[sd]?|trading|swap|sell|selling|rebalanc\w+|manage|dabble|deal|in and out|rotate|flip|scalp\w*|sells|sold)\b/i;
  const trades = ({ span }: Clause) => span.has("trade") && TRADES.test(span.find("trade")!.text);
  const buys = ({ span, text }: Clause) =>
    (span.has("buy") || /\b(?:invest(?:s|ing)?|put|puts|putting|into|add|allocate|accumulate)\b/i.test(text)) &&
    !(span.has("not") && span.has("percent", "hold", "perStock"));
  const onlyBuys = ({ span, text, facts }: Clause) =>
    facts.some(({ says }) => says === "allowed" || says === "amount") &&
    span.has("buy") &&
    /\b(?:only(?: ever)?(?: allowed to)?) (?:buy|purchase|accumulate)/i.test(text);
  if (ofStocks.some(onlyBuys)) return "never";
  const listing = ofStocks.filter(({ facts }) => facts.some(({ says }) => says === "allowed"));
  for (const some of [
    listing,
    ofStocks,
    bare,
    clauses.filter(({ span }) => !span.has("not") && /^trade$/i.test(span.find("trade")?.text ?? "")),
  ]) {
    if (some.some((clause) => trades(clause) && /sell/i.test(clause.text))) return "free";
    if (some.some(buys) && some.some((clause) => trades(clause) && !buys(clause))) {
      notes.push(
        'A mandate has one rule on sales, so "buy" makes every sale wait for approval. To free them, add "selling is allowed".',
      );
    }
    if (some.some(buys)) return "ask";
    if (some.some(trades)) return "free";
  }
  return undefined;
}

export function salesOf(clauses: readonly Clause[], rules: StatedRules, { modern, base }: Setting): Sales | undefined {
  const facts = said(clauses, "sales");
  if (rules.tickers.length === 0) {
    const [fact] = facts;
    return (
      fact && refuse(fact.clause, "it is about selling, but no stock is named. Name the stocks, or remove the clause.")
    );
  }
  const stated =
    agreed(
      facts.filter(({ implied }) => !implied),
      ({ sales }) => sales,
    ) ?? facts[0]?.sales;
  const implied = impliedSales(clauses, modern && !stated && !base ? rules.notes : []);
  if (stated || (base?.tickers.length && implied !== "never")) return stated ?? base?.sales;
  if (modern) return implied;
  rules.notes.push(
    "On a version 1 Covenant, a stock that agents may buy they may also sell, and a sale counts as spending. Run `covenant upgrade` to change that.",
  );
  return undefined;
}

export function referencesOf(
  clauses: readonly Clause[],
  { payees, unlisted, requireReference }: StatedRules,
): boolean | undefined {
  const facts = said(clauses, "reference");
  if (facts[0] && payees.length === 0 && !unlisted)
    refuse(facts[0].clause, "it limits payments, but no payee is named. Name the payees, or remove the clause.");
  return agreed(facts, ({ required }) => required) ?? requireReference;
}

/** Whether words such as "APIs", "any vendor" or "whatever it needs" speak of unlisted payees in this text. */
function meansUnlisted(
  { vague, rule, clause }: Said<"unlisted">,
  clauses: readonly Clause[],
  { payees, tickers }: StatedRules,
  modern: boolean,
): boolean {
  if (vague === "anything") return modern && payees.length + tickers.length === 0;
  if (vague !== "listed") return true;
  if (!modern) return rule === "allowed";
  if (payees.length === 0 || said(clauses, "unlisted").some((other) => !other.vague && other.rule !== "denied"))
    return true;
  // Where every named payee has an amount of its own, "any vendor" adds the others.
  const budgeted = said(clauses, "amount").flatMap((fact) =>
    Array.isArray(fact.clause.target) ? fact.clause.target.flatMap(membersOf) : [],
  );
  if (
    isAnyone(clause.span) &&
    payees.every(({ address }) => budgeted.includes(address)) &&
    !clause.span.has("over") &&
    !said(clauses, "limit").some((fact) => fact.clause.sentence === clause.sentence && !fact.clause.target)
  )
    return true;
  if (clause.span.has("perPayee")) return false;
  return refuse(
    clause,
    'it could mean the named payees or any at all. Name them, or write "any API" or "unlisted payees".',
  );
}

export function unlistedOf(
  clauses: readonly Clause[],
  rules: StatedRules,
  { modern, base }: Setting,
): StatedRules["unlisted"] {
  const facts = said(clauses, "unlisted").filter((fact) => meansUnlisted(fact, clauses, rules, modern));
  if (facts.length === 0) for (const clause of clauses) if (clause.target === "unlisted") clause.target = undefined;
  const forAll = facts.filter(
    ({ rule, clause }) =>
      rule !== "denied" || clause.agents.length === 0 || facts.every((fact) => fact.rule === "denied"),
  );
  const stated = forAll.filter(({ rule }) => rule !== "mentioned");
  // "Pay other vendors too, but ask me first" holds them.
  const held =
    stated.some(({ rule }) => rule === "held") &&
    !stated.some(({ rule, clause }) => rule === "allowed" && clause.span.has("unaided", "without"));
  const rule = held
    ? "held"
    : (agreed(stated, (fact) => fact.rule) ??
      (forAll.length > 0 ? (rules.unlisted?.rule ?? "allowed") : rules.unlisted?.rule));
  if (
    rule === "denied" &&
    forAll.some(
      (fact) =>
        fact.rule === "mentioned" && fact.clause.facts.some(({ says }) => says === "amount" || says === "limit"),
    )
  ) {
    refuse(
      forAll.find((fact) => fact.rule === "mentioned")?.clause,
      "another clause denies unlisted payees. Remove one of the two.",
    );
  }
  // A payee that an amendment delists never counts as unlisted.
  const [barred] = listsOf(clauses, "excluded", "payee").filter(({ clause }) => clause.agents.length === 0);
  if (rule === "allowed" && barred && !base) {
    refuse(
      barred.clause,
      'a mandate that pays unlisted payees cannot bar one by name. Write "ask me before paying anyone else".',
    );
  }
  return rule === "held" || rule === "allowed" ? { ...rules.unlisted, rule } : undefined;
}
