// Whose limit a clause sets: everything's, an agent's, a payee's, a stock's or the unlisted payees'.
import type { Address } from "viem";
import { quote } from "../../core/text.ts";
import { type Agent, type MandateBudget, sliceKey } from "../file.ts";
import { familyOf } from "./lists.ts";
import { membersOf } from "./members.ts";
import { refuse, type Said, said, type Setting, type StatedRules } from "./said.ts";
import type { Clause } from "./scope.ts";
import type { Measure } from "./span.ts";

type Slice =
  { slice: "everything" | "unlisted" } | { slice: "payee"; payee: Address } | { slice: "stock"; ticker: string };
/** A slice, or the agent whose grant it is. */
export type Holder = Slice | Agent;

export const EVERYTHING: Slice = { slice: "everything" };

export const keyOf = (holder: Holder): string =>
  "slice" in holder ? sliceKey(holder as MandateBudget) : holder.address;

/** The slices that a clause names, and all those of their family that its agents can reach. */
interface Reach {
  named: Slice[];
  reached: Slice[];
}

export const isWhole = ({ named, reached }: Reach): boolean => reached.every((slice) => named.includes(slice));

export const isRolling = ({ span }: Clause): boolean => /24|twenty|rolling/i.test(span.find("perDay")?.text ?? "");

export class Slices {
  readonly #clauses: readonly Clause[];
  readonly #rules: StatedRules;
  readonly #setting: Setting;

  constructor(clauses: readonly Clause[], rules: StatedRules, setting: Setting) {
    this.#clauses = clauses;
    this.#rules = rules;
    this.#setting = setting;
  }

  agentsOf({ agents }: Clause): Agent[] {
    return this.#rules.agents.filter(({ address }) => agents.some((agent) => agent.address === address));
  }

  #listed(family: "payee" | "stock"): Slice[] {
    const { payees, tickers } = this.#rules;
    return family === "payee"
      ? payees.map(({ address }) => ({ slice: "payee", payee: address }))
      : tickers.map((ticker) => ({ slice: "stock", ticker }));
  }

  targetOf(clause: Clause): Reach | undefined {
    const { target } = clause;
    const [first] = target === "unlisted" ? [] : (target ?? []);
    if (!first || target === "unlisted" || !target) return undefined;
    const family = familyOf(first) as "payee" | "stock";
    const within = (members: readonly string[] | undefined) => (slice: Slice) =>
      members?.includes("payee" in slice ? slice.payee : "ticker" in slice ? slice.ticker : "") ?? true;
    const [slices, agents] = [this.#listed(family), this.agentsOf(clause)];
    const reaches = (slice: Slice) =>
      agents.length === 0 || agents.some((agent) => within(family === "payee" ? agent.payees : agent.tickers)(slice));
    return { named: slices.filter(within(target.flatMap(membersOf))), reached: slices.filter(reaches) };
  }

  /** Whether the text opens unlisted payees to this clause's agents alone. */
  onlyOpenAgents({ agents }: Clause): boolean {
    return this.#clauses.every(
      (other) =>
        other.target !== "unlisted" ||
        other.agents.every((agent) => agents.some(({ address }) => address === agent.address)),
    );
  }

  /** Those that each get an amount of "$50 each", "per vendor" or "split evenly". */
  #eachOf({ each, rest, clause }: Said<"amount">): Holder[] {
    const [target, agents, { payees, tickers }] = [this.targetOf(clause), this.agentsOf(clause), this.#rules];
    if (each === "perAgent" || (each === "each" && agents.length > 1)) {
      const named = agents.length > 1 ? agents : this.#rules.agents;
      if (named.length === 0) this.#rules.notes.push(`No agent is named, so all agents share ${quote(clause.text)}.`);
      return named.length > 0 ? named : [EVERYTHING];
    }
    const family = each === "perPayee" ? "payee" : each === "perStock" ? "stock" : undefined;
    if (clause.target === "unlisted" && (clause.names || !family))
      refuse(clause, 'unlisted payees share one budget. Write, say, "$200 a month for all unlisted payees".');
    if (rest) return this.#withoutBudget();
    if (target && (!family || target.named[0]?.slice === family)) return target.named;
    if (family) return this.#listed(family);
    if (agents.length === 1 && agents[0]?.payees)
      return this.#listed("payee").filter((slice) => "payee" in slice && agents[0]?.payees?.includes(slice.payee));
    const kinds = [
      this.#listed("payee"),
      this.#listed("stock"),
      ...(this.#rules.agents.length > 1 ? [this.#rules.agents] : []),
    ].filter((some) => some.length > 0);
    const previous = this.#clauses[this.#clauses.indexOf(clause) - 1];
    if (kinds.length === 1 || payees.length + tickers.length === 1) return kinds[0] ?? [];
    if (previous && previous.span.agents.length > 1) return this.agentsOf(previous);
    // "trade-bot buys NVDA and dca-bot buys SPY. They each get $200."
    return previous?.span.agents.length &&
      this.#rules.agents.length > 1 &&
      /^(?:they|each|both|neither|none)\b/i.test(clause.text)
      ? this.#rules.agents
      : refuse(clause, 'it is not clear what "each" means. Write "per vendor", "per stock" or "per agent".');
  }

  /** The listed payees and stocks that no clause gives an amount of their own. */
  #withoutBudget(): Slice[] {
    const own = said(this.#clauses, "amount").flatMap(({ clause, rest }) =>
      (rest ? [] : (this.targetOf(clause)?.named ?? [])).filter(
        (_, __, named) => named.length < (this.targetOf(clause)?.reached.length ?? 0),
      ),
    );
    return [...this.#listed("payee"), ...this.#listed("stock")].filter(
      (slice) => !own.some((other) => keyOf(other) === keyOf(slice)),
    );
  }

  /** Whether an amount is for several listed payees together, in a mandate that also pays unlisted ones. */
  #isOfListedPayees(clause: Clause, target: Reach | undefined): boolean {
    const { payees, unlisted } = this.#rules;
    if (
      unlisted?.rule !== "allowed" ||
      /overall|everything|all spending|-wide|^the \w+ (?:cap|limit|budget) is/i.test(clause.text)
    )
      return false;
    if (target) return target.named.length > 1 && target.named[0]?.slice === "payee";
    const earlier = this.#clauses.slice(0, this.#clauses.indexOf(clause));
    return (
      payees.length > 1 &&
      /\b(?:they|them|those|these|both|the (?:two|three|four|pair))\b/i.test(clause.text) &&
      Array.isArray(earlier.findLast((other) => other.target)?.target) &&
      earlier.every((other) => other.target !== "unlisted")
    );
  }

  holdersOf(fact: Said<"amount">, measure: Measure | undefined): Holder[] {
    const { clause, each, rest, wide } = fact;
    const { payees, tickers, agents: everyAgent } = this.#rules;
    if (each) return this.#eachOf(fact);
    const [target, agents] = [this.targetOf(clause), this.agentsOf(clause)];
    const shared = 'a budget is for one payee, stock or agent, or for everything. Give each its own, or write "each".';
    if (rest) return this.#withoutBudget().length === 1 ? this.#withoutBudget() : refuse(clause, shared);
    if (agents.length > 1 && agents.length < everyAgent.length) refuse(clause, shared);
    const whole: Holder = agents.length === 1 ? agents[0]! : EVERYTHING;
    if (clause.target === "unlisted") {
      const others = said([clause], "unlisted").some(({ vague }) => vague === "others") && payees.length > 0;
      if (
        others &&
        this.#withoutBudget().length > 0 &&
        this.#withoutBudget().length < payees.length + tickers.length &&
        !this.#setting.base
      ) {
        refuse(clause, 'it could mean the other named payees or any at all. Name them, or write "unlisted payees".');
      }
      const isAll = payees.length + tickers.length === 0 && !this.#setting.base;
      if (whole === EVERYTHING)
        return [isAll && (measure === "total" || isRolling(clause)) ? EVERYTHING : { slice: "unlisted" }];
      const hasOthers = this.#clauses.some(
        (other) => other.agents[0]?.address === agents[0]?.address && other.target && other.target !== "unlisted",
      );
      return [
        ...(hasOthers ? [] : [whole]),
        ...(hasOthers || this.onlyOpenAgents(clause) ? [{ slice: "unlisted" as const }] : []),
      ];
    }
    if (whole === EVERYTHING && this.#isOfListedPayees(clause, target)) {
      refuse(
        clause,
        'named payees cannot share an amount that leaves out the unlisted ones. Give each its own, or give one for everything in a sentence of its own, such as "Overall, $900 a month".',
      );
    }
    if (!target) return [whole];
    const isCap = measure === "24 hours" || measure === "total";
    const covers = isWhole(target);
    const otherFamily = target.named[0]?.slice === "payee" ? tickers.length > 0 : payees.length > 0;
    if (target.named.length === 1) {
      const hasWider =
        this.#setting.modern &&
        said(this.#clauses, "amount").some(
          (other) => other.wide && other.measure === measure && other.clause !== clause,
        );
      const sole =
        covers &&
        (whole === EVERYTHING
          ? isCap && !hasWider && !otherFamily && !this.#rules.unlisted && !this.#setting.base
          : !(otherFamily && !agents[0]?.rights));
      return sole || (isCap && !this.#setting.modern && (covers || !clause.names)) ? [whole] : target.named;
    }
    if (!covers && (clause.names || !isCap || this.#setting.modern) && !(wide && !clause.names)) refuse(clause, shared);
    const rivals = whole === EVERYTHING && (otherFamily || this.#rules.unlisted);
    if (rivals && !isCap && otherFamily) refuse(clause, shared);
    if (rivals && !otherFamily)
      this.#rules.notes.push(`What unlisted payees get also counts towards ${quote(clause.text)}.`);
    return [whole];
  }
}
