// A grant's terms as the command line gives them, and as it shows them.
import type { Command } from "commander";
import pc from "picocolors";
import {
  eachPeriod,
  Grant,
  type GrantEdit,
  type GrantRequest,
  type GrantRight,
  type GrantStatus,
  parsePeriod,
} from "../../src/index.ts";
import { InputError, listOf, PERIODS, quote } from "../../src/core/index.ts";
import { listed, parseTime, repeated } from "./arguments.ts";
import { inDollars } from "./decision.ts";
import { type SessionOptions, withConsentOptions } from "./session.ts";

export interface TermsOptions extends SessionOptions {
  budget?: string[];
  perAction?: string;
  expires?: string;
  rights?: string[];
  payees?: string[];
  tokens?: string[];
  unset?: string[];
}

export const withTermsOptions = (command: Command, unstated: string, rights = "pay and trade"): Command =>
  withConsentOptions(command)
    .option(
      "--budget <dollars>",
      `for it and all below it: 500 for its life (default: ${unstated}), or 3000/month for each day, week, month, quarter or year; repeatable`,
      repeated,
    )
    .option("--per-action <dollars>", `the most for one payment or trade (default: ${unstated})`)
    .option("--expires <time>", `90m, 12h, 7d or a date (default: ${unstated})`)
    .option("--rights <list>", `any of pay, trade and delegate (default: ${rights})`, listed)
    .option("--payees <list>", `only these names or addresses (default: ${unstated})`, listed)
    .option("--tokens <list>", `only these symbols or addresses (default: ${unstated})`, listed);

function parseRight(word: string): GrantRight {
  const right = Grant.RIGHTS.find((known) => known === word.toLowerCase());
  if (right) return right;
  throw new InputError("UNKNOWN_RIGHT", `${quote(word)} is not a right. Choose from ${listOf(Grant.RIGHTS)}.`);
}

function parseBudgets(words: string[] = []): Pick<GrantRequest, "budgetUsd" | "budgets"> {
  const budgets: GrantRequest["budgets"] = {};
  for (const word of words.filter((given) => given.includes("/"))) {
    const slash = word.indexOf("/");
    const period = parsePeriod(
      word
        .slice(slash + 1)
        .trim()
        .toLowerCase(),
    );
    if (period in budgets) throw new InputError("USAGE", `--budget is given twice for the ${period}. Give one.`);
    budgets[period] = word.slice(0, slash);
  }
  return { budgetUsd: words.findLast((given) => !given.includes("/")), budgets };
}

export const termsFrom = (options: TermsOptions, now: number): Omit<GrantRequest, "key" | "parent"> => ({
  ...parseBudgets(options.budget),
  perActionUsd: options.perAction,
  expiry: options.expires === undefined ? undefined : parseTime(options.expires, now),
  rights: options.rights?.map(parseRight),
  payees: options.payees,
  tokens: options.tokens,
});

const UNSETTABLE = [
  ["budget", "budgetUsd"],
  ["per-action", "perActionUsd"],
  ["expires", "expiry"],
  ["payees", "payees"],
  ["tokens", "tokens"],
] as const;

export function editFrom(options: TermsOptions, now: number): GrantEdit {
  const { budgets: given, ...terms } = termsFrom(options, now);
  const edit: Omit<GrantEdit, "budgets"> = terms;
  const budgets: GrantEdit["budgets"] = { ...given };
  for (const word of new Set(options.unset?.map((typed) => typed.toLowerCase()))) {
    const field = UNSETTABLE.find(([flag]) => flag === word)?.[1];
    const period = PERIODS.find((known) => known === word);
    if (field && edit[field] === undefined) edit[field] = null;
    else if (period && budgets[period] === undefined) budgets[period] = null;
    else if (field ?? period) throw new InputError("USAGE", `${quote(word)} is both set and unset. Choose one.`);
    else {
      const choices = listOf([...UNSETTABLE.map(([flag]) => flag), ...PERIODS]);
      throw new InputError("USAGE", `${quote(word)} cannot be unset. Choose from ${choices}.`);
    }
  }
  if ([...Object.values(edit), ...Object.values(budgets)].every((value) => value === undefined)) {
    throw new InputError("USAGE", "Nothing is given to change. Add a flag such as --budget 3000/month, or --unset.");
  }
  return { ...edit, budgets };
}

const LIMIT_WORDS = { budget: "budget", perAction: "cap per action", expiry: "expiry" };

/** A headline, and the terms where it can still be used. */
export function grantInWords(grant: GrantStatus): string[] {
  const { id, name, state, payees, tokens, follows } = grant;
  const spent = `spent ${inDollars(grant.spentUsd)} of ${inDollars(grant.budgetUsd)}`;
  if (state !== "active") return [pc.dim(`${id} ${name}: ${spent}, ${state}`)];
  const terms = [
    `may ${listOf(grant.rights) || "do nothing"}`,
    `${inDollars(grant.perActionUsd)} an action`,
    `until ${grant.expires}`,
    ...(payees ? [`payees: ${payees.join(", ") || "none"}`] : []),
    ...(tokens ? [`tokens: ${tokens.join(", ") || "none"}`] : []),
  ];
  const followed = `follows ${grant.parent === null ? "the mandate" : `grant ${grant.parent}`} in its ${listOf(follows.map((limit) => LIMIT_WORDS[limit]))}`;
  return [
    `${pc.bold(`${id} ${name}`)}: ${spent}, ${inDollars(grant.leftUsd)} left`,
    ...grant.budgets.map(
      ({ usd, period, leftUsd, renewsAt }) =>
        `${inDollars(usd)} ${eachPeriod(period)}: ${inDollars(leftUsd)} left${renewsAt ? `, renews at ${renewsAt}` : ""}`,
    ),
    pc.dim(terms.join("; ")),
    ...(follows.length > 0 ? [pc.dim(followed)] : []),
  ];
}

export function drawTree(grants: readonly GrantStatus[]): string {
  const children = new Map<number | null, GrantStatus[]>(grants.map(({ id }) => [id, []])).set(null, []);
  for (const grant of grants) children.get(grant.parent)?.push(grant);
  const below = (id: number | null): string[] =>
    (children.get(id) ?? []).flatMap((grant, index, siblings) => {
      const [branch, trunk] = index === siblings.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
      return [...grantInWords(grant), ...below(grant.id)].map((line, row) => (row === 0 ? branch : trunk) + line);
    });
  return ["owner", ...below(null)].join("\n");
}
