// Puts each amount and limit on its slice, and refuses those that disagree.
import { dollars, formatUsd, parseUsd, percent, sum } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import type { Period } from "../../core/terms.ts";
import { quote } from "../../core/text.ts";
import { DAY, isoTime } from "../../core/time.ts";
import { budgetKey, type MandateBudget, sliceKey } from "../file.ts";
import { lengthWords } from "../readback.ts";
import { refuse, type Said, said, type Setting, type StatedRules } from "./said.ts";
import type { Clause } from "./scope.ts";
import { EVERYTHING, type Holder, isRolling, isWhole, keyOf, Slices } from "./slices.ts";
import type { LimitField, Measure } from "./span.ts";

function boundsOf(
  field: LimitField,
  now: number,
): [least: number | bigint, most: number | bigint, words: (value: bigint) => string] {
  const length = (seconds: bigint) => lengthWords(Number(seconds));
  if (field.endsWith("Usd")) return [0, BOUNDS.usd, dollars];
  if (field === "trading.maxSlippageBps") return [0, BOUNDS.slippageBps, percent];
  if (field === "trading.maxClosedDriftBps") return [0, BOUNDS.driftBps, percent];
  if (field === "trading.maxShareBps") return [1, 10_000, percent];
  if (field === "limits.expires") return [now + 1, now + BOUNDS.lifetimeSeconds, isoTime];
  if (field === "limits.actionsPerDay") return [0, BOUNDS.actionsPerDay, String];
  if (field === "payeesPerPayment") return [1, BOUNDS.payeesPerPayment, String];
  if (field === "oracleMaxAgeSeconds") return [BOUNDS.oracleAgeSeconds.least, BOUNDS.oracleAgeSeconds.most, length];
  return [0, BOUNDS.repeatWindowSeconds, length];
}

/** Writes what the clauses say of limits into `rules`, whose lists and agents are settled. */
export class Limits {
  readonly #clauses: readonly Clause[];
  readonly #rules: StatedRules;
  readonly #setting: Setting;
  readonly #slices: Slices;
  /** The first clause to set each limit. */
  readonly #set = new Map<string, { value: bigint | null; clause: Clause }>();

  constructor(clauses: readonly Clause[], rules: StatedRules, setting: Setting) {
    this.#clauses = clauses;
    this.#rules = rules;
    this.#setting = setting;
    this.#slices = new Slices(clauses, rules, setting);
  }

  #claim(key: string, field: LimitField, value: bigint | null, clause: Clause): void {
    const [least, most, words] = boundsOf(field, this.#setting.now);
    if (value !== null && (value < least || value > most)) {
      refuse(clause, `it must be between ${words(BigInt(least))} and ${words(BigInt(most))}. Change the value.`);
    }
    const earlier = this.#set.get(key) ?? { value, clause };
    if (earlier.value !== value) {
      refuse(
        clause,
        `${quote(earlier.clause.text)} sets the same limit, and a mandate holds one value for it. Keep one of the two, or say whose each is.`,
      );
    }
    this.#set.set(key, earlier);
  }

  #value(field: LimitField, value: bigint | null, clause: Clause): void {
    this.#claim(field, field, value, clause);
    this.#rules.values.set(field, value);
  }

  #requireWholeTarget(clause: Clause): void {
    const target = clause.names ? this.#slices.targetOf(clause) : undefined;
    if (target && !isWhole(target)) {
      refuse(
        clause,
        "this rule covers all stocks or payees together, and cannot be set for some of them. Give it in a clause of its own.",
      );
    }
  }

  /** A rule that a mandate has only one of cannot be given for a part of what it allows. */
  requireWhole(clause: Clause): void {
    this.#requireWholeTarget(clause);
    if (clause.agents.length === 0 || clause.agents.length === this.#rules.agents.length) return;
    const ofStocks = clause.facts.every(
      (fact) =>
        fact.says === "sales" ||
        fact.says === "marketHours" ||
        (fact.says === "limit" && fact.field.startsWith("trading.")),
    );
    const othersTrade = this.#rules.agents.some(
      (agent) => !this.#slices.agentsOf(clause).includes(agent) && (agent.rights?.includes("trade") ?? true),
    );
    if (ofStocks && !othersTrade) return;
    if (clause.facts.some((fact) => fact.says === "limit" && fact.value === null)) {
      refuse(clause, "there is one approval threshold for all agents. Give it in a sentence of its own.");
    }
    this.#rules.notes.push(`${quote(clause.text)} holds for every agent, since a mandate has one such rule.`);
  }

  /** "Until 31 March" takes in that day, but not on version 1. "Before" a day, and "until" a month or a year, do not. */
  #endOf({ value, clause: { span } }: Said<"limit">): bigint | null {
    const date = span.find("date");
    if (!date?.through || date.value !== value || date.through === value) return value;
    const isIncluded = this.#setting.modern && date.through - value < 2 * DAY && !span.has("before");
    this.#rules.notes.push(
      isIncluded
        ? `The whole of ${quote(date.text)} is included. To end as it begins, write ${quote(`before ${date.text}`)}.`
        : `${quote(date.text)} ends the mandate as it begins. To include it, write ${quote(`through ${date.text}`)}.`,
    );
    return isIncluded ? date.through : value;
  }

  setLimit(fact: Said<"limit">): void {
    const { clause, unsure } = fact;
    const { tickers, payees, unlisted } = this.#rules;
    // "New vendors can have $25 without asking" says nothing of the listed ones, and nothing lets new ones have more.
    const isOfUnlisted =
      clause.target === "unlisted" &&
      unlisted?.rule === "allowed" &&
      payees.length > 0 &&
      !clause.span.has("over", "atLeast");
    const field =
      fact.field === "limits.approvalAboveUsd" && fact.value && isOfUnlisted ? "limits.perActionUsd" : fact.field;
    if (unsure === "absence" && said(this.#clauses, "limit").some((other) => other.field === field && !other.unsure))
      return;
    const value = field === "limits.expires" ? this.#endOf(fact) : fact.value;
    if (field.startsWith("trading.") && tickers.length === 0)
      refuse(clause, "it limits trading, but no stock is named. Name the stocks, or remove the clause.");
    if (field.startsWith("payments.") && payees.length === 0 && !unlisted)
      refuse(clause, "it limits payments, but no payee is named. Name the payees, or remove the clause.");
    const afterEach =
      this.#clauses[this.#clauses.indexOf(clause) - 1]?.span.has("perStock", "position") &&
      clause.span.before?.tag === "and";
    if (unsure === "holding" && tickers.length > 1 && !afterEach) {
      refuse(
        clause,
        'a mandate caps the holding of each stock, not of all together. Write "per stock", or give a total to spend.',
      );
    }
    // Only straight after a daily limit is "each" plainly each action: "$100 a day and $20 each".
    const previous = this.#clauses
      .slice(0, this.#clauses.indexOf(clause))
      .findLast(({ facts }) => facts.some(({ says }) => says === "limit" || says === "amount"));
    const afterDaily =
      previous?.span.has("perDay") ||
      (/^each one\b/i.test(clause.text) && tickers.length === 0 && /\bbe\b/i.test(clause.text)) ||
      /\b(?:every|each|all) (?:payment|trade|invoice|order)/i.test(
        this.#clauses.find(({ sentence }) => sentence === clause.sentence)?.text ?? "",
      ) ||
      clause.target === "unlisted" ||
      this.#clauses.some(
        ({ span, sentence, text }) =>
          sentence === clause.sentence && (span.has("actions", "count") || /\b(?:invoices|bills)\b/i.test(text)),
      );
    if (unsure === "each" && tickers.length + payees.length > 1 && !afterDaily) {
      refuse(clause, 'it is not clear what "each" means. Write "per trade", "per payment" or "per stock".');
    }
    const agents = clause.span.has("perAgent") ? this.#rules.agents : this.#slices.agentsOf(clause);
    const perAction = field === "limits.perActionUsd";
    if (perAction && /\b(?:call|request|query|lookup)\b/i.test(clause.text)) this.#rules.byTheCall = true;
    if (field === "limits.expires")
      this.#rules.forLength =
        !clause.span.has("date") &&
        /^(?!.*(?:this|rest|remainder|q\d|20\d\d)).*(?:week|month|quarter|year|days|mo|yr)/i.test(
          clause.span.find("length", "forLength", "inLength", "afterLength")?.text ?? "",
        );
    if (
      perAction &&
      clause.target === "unlisted" &&
      unlisted &&
      (agents.length === 0 || this.#slices.onlyOpenAgents(clause))
    ) {
      this.#claim("unlisted per payment", field, value, clause);
      this.#rules.unlisted = { ...unlisted, perPaymentUsd: formatUsd(value!) };
    } else if (agents.length > 0 && (perAction || field === "limits.expires")) {
      if (perAction) this.#requireWholeTarget(clause);
      for (const agent of agents) {
        this.#claim(`${agent.address} ${field}`, field, value, clause);
        Object.assign(agent, perAction ? { perActionUsd: formatUsd(value!) } : { expires: isoTime(value!) });
      }
    } else {
      if (said([clause], "unlisted").some(({ rule, vague }) => rule === "mentioned" && !vague))
        refuse(
          clause,
          "unlisted payees can have a budget and a cap per payment, and no other limit of their own. Give it in a clause of its own.",
        );
      this.requireWhole(clause);
      this.#value(field, value, clause);
    }
  }

  /** The measures of the amounts that a holder has now. */
  #measuresOf(holder: Holder): Measure[] {
    if (!("slice" in holder))
      return [...(holder.budgets ?? []).map(({ period }) => period), ...(holder.totalUsd ? ["total" as const] : [])];
    return this.#rules.budgets.filter((budget) => sliceKey(budget) === keyOf(holder)).map(({ period }) => period);
  }

  setAmount(fact: Said<"amount">): void {
    const { clause, each, lasting, once } = fact;
    const holders = this.#slices.holdersOf(fact, fact.measure ?? "total");
    if (holders.length === 0)
      refuse(clause, "nothing is named that it could be for. Name the payees, stocks or agents.");
    const others = said(this.#clauses, "amount").filter((other) => other.clause !== clause);
    if (
      once &&
      // A mandate with no end lasts one year, so for a year the two readings agree.
      fact.measure !== "year" &&
      // Beside "$25 at a time", it is one more rate.
      !this.#clauses.some(({ span, sentence }) => sentence === clause.sentence && span.has("perAction", "atOnce")) &&
      !this.#rules.values.has("limits.expires") &&
      !others.some((other) => other.measure && other.measure !== "total" && other.measure !== "24 hours")
    ) {
      refuse(
        clause,
        `it could mean one ${fact.measure} or every ${fact.measure}. Write "a ${fact.measure}", or "in total" with an end.`,
      );
    }
    const [topic] = clause.span.topics;
    if (
      topic &&
      !clause.target &&
      clause.agents.length === 0 &&
      !fact.wide &&
      !each &&
      others.some(
        (other) =>
          !other.wide &&
          (other.clause.span.topics.length > 0 ||
            (other.clause.target && other.measure === fact.measure && other.usd > fact.usd)),
      )
    ) {
      refuse(
        clause,
        `the contract cannot tell what is spent on ${quote(topic.text)}. Give the amount to a payee or an agent, or write "overall".`,
      );
    }
    for (const holder of holders) {
      // "Raise AWS to $3,000" keeps the period of AWS's one budget.
      const [kept, ...more] = this.#setting.base && !fact.measure ? this.#measuresOf(holder) : [];
      const measure =
        fact.measure ?? (more.length === 0 ? kept : undefined) ?? (lasting && more.length === 0 ? "total" : undefined);
      if (!measure)
        refuse(
          clause,
          `say what the amount limits. Write, say, "${dollars(fact.usd)} a month", "${dollars(fact.usd)} per payment" or "${dollars(fact.usd)} in total".`,
        );
      this.#put(holder, measure, each === "evenly" ? fact.usd / BigInt(holders.length) : fact.usd, clause);
    }
  }

  #put(holder: Holder, measure: Measure, value: bigint, clause: Clause): void {
    if (holder === EVERYTHING && (measure === "24 hours" || measure === "total")) {
      return this.#value(measure === "total" ? "limits.totalUsd" : "limits.perDayUsd", value, clause);
    }
    const period: Period = measure === "24 hours" ? "day" : measure === "total" ? "life" : measure;
    const usd = formatUsd(value);
    const { payees, tickers, agents } = this.#rules;
    const isAll =
      "slice" in holder
        ? holder.slice === "unlisted" && payees.length + tickers.length === 0
        : agents.length === 1 && isRolling(clause);
    if (measure === "24 hours" && isAll) this.#rules.daily = value;
    else if (measure === "24 hours" && isRolling(clause)) {
      this.#rules.notes.push(
        `Only the cap on everything counts any 24 hours, so ${quote(clause.text)} is a budget for each calendar day.`,
      );
    }
    this.#claim(
      `${keyOf(holder)} ${"slice" in holder || measure !== "total" ? period : measure}`,
      "limits.totalUsd",
      value,
      clause,
    );
    if ("slice" in holder) {
      const budget = { ...holder, period, usd } as MandateBudget;
      const at = this.#rules.budgets.findIndex((other) => budgetKey(other) === budgetKey(budget));
      this.#rules.budgets = at < 0 ? [...this.#rules.budgets, budget] : this.#rules.budgets.with(at, budget);
    } else if (measure === "total") holder.totalUsd = usd;
    else holder.budgets = [...(holder.budgets ?? []).filter((other) => other.period !== period), { period, usd }];
    if (
      this.#measuresOf(holder).filter((each) => each !== "total").length > BOUNDS.budgetsPerSlice ||
      this.#rules.budgets.length > BOUNDS.budgets
    ) {
      refuse(
        clause,
        `a slice may have ${BOUNDS.budgetsPerSlice} budgets, and a mandate ${BOUNDS.budgets}. Remove one.`,
      );
    }
  }

  /** "Remove AWS's monthly budget." */
  removeBudget({ clause, measure }: Said<"lifts">): void {
    const period = measure === "24 hours" ? "day" : measure;
    const holders =
      clause.target === "unlisted"
        ? [{ slice: "unlisted" as const }]
        : (this.#slices.targetOf(clause)?.named ??
          (clause.agents.length > 0 ? this.#slices.agentsOf(clause) : [EVERYTHING]));
    for (const holder of holders) {
      const found = this.#measuresOf(holder).filter((each) => each === (period ?? each));
      if (found.length !== 1)
        refuse(
          clause,
          found.length === 0
            ? "there is no such budget. The caps per action, per day and in total can be changed, and not removed."
            : 'there is more than one such budget. Give its period, as in "remove the monthly budget".',
        );
      if ("slice" in holder)
        this.#rules.budgets = this.#rules.budgets.filter(
          (budget) => sliceKey(budget) !== keyOf(holder) || budget.period !== found[0],
        );
      else if (found[0] === "total") delete holder.totalUsd;
      else holder.budgets = holder.budgets?.filter((budget) => budget.period !== found[0]);
    }
  }

  /** The cap for "the other agents" is the mandate's, which binds the named ones too. */
  requireLowerExceptions(): void {
    const clause = this.#clauses.find(({ span }) => span.has("otherAgents"));
    const cap = this.#rules.values.get("limits.perActionUsd");
    if (clause && this.#rules.agents.some(({ perActionUsd }) => perActionUsd && cap && parseUsd(perActionUsd) > cap))
      refuse(
        clause,
        "no agent's cap can pass the one for all. Give the highest cap for all, and name each agent that has a lower one.",
      );
  }

  /** "AWS $2,000 a month, Figma $45 a month, $2,500 overall" may be the month's or the mandate's. */
  requirePlainTotal(): void {
    const { clause, value } = this.#set.get("limits.totalUsd") ?? {};
    const parts = [
      ...this.#rules.budgets.filter(({ slice }) => slice !== "everything"),
      ...this.#rules.agents.flatMap(({ budgets = [] }) => budgets),
    ].filter(({ period }) => period !== "life" && period !== "day");
    const ends = this.#rules.values.has("limits.expires") || /life|ever|all.time/i.test(clause?.text ?? "");
    if (clause && value && parts.length > 1 && !ends && 2n * value <= 3n * sum(parts.map(({ usd }) => parseUsd(usd)))) {
      refuse(
        clause,
        `it could be for each ${parts[0]?.period} or for the mandate's life. Write "a ${parts[0]?.period} overall" or "lifetime".`,
      );
    }
  }
}
