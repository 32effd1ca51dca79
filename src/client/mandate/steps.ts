// The calls that a mandate comes to, each in words. None needs a chain.
import type { Address } from "viem";
import type { Call } from "../../chain/signer.ts";
import { rawBudgets, rawConditions } from "../../core/enums.ts";
import { InputError } from "../../core/errors.ts";
import {
  type Budget,
  type Conditions,
  type MandateTerms,
  NO_CONDITIONS,
  TOKEN_KINDS,
  type TokenKind,
} from "../../core/terms.ts";
import { listOf, quote } from "../../core/text.ts";
import { type Mandate, nameKey } from "../../mandate/file.ts";
import { payeeWords } from "../../mandate/readback.ts";
import { type Allowance, allowanceKey, clocksAgree } from "../../mandate/terms.ts";
import { allOrNone, covenantCall, type Name } from "../covenant/connection.ts";
import { parseName, setNameCall } from "../name/names.ts";

/** A transaction, and whose signature it needs. */
export interface PlannedCall extends Required<Call> {
  role: "owner" | "governor";
  description: string;
  /** It only gives new names, so the mandate works without it. */
  optional?: true;
}

type At = { covenant: Address };
type Kinds = readonly { token: Address; kind: TokenKind }[];

export const step = (role: PlannedCall["role"], description: string, call: Required<Call>): PlannedCall => ({
  role,
  description,
  ...call,
});

/** One transaction for all of `steps`, or none for none. */
export function together(at: At, steps: readonly PlannedCall[]): PlannedCall[] {
  if (steps.length === 0) return [];
  const role = steps.some((each) => each.role === "governor") ? "governor" : "owner";
  const call = step(role, steps.map(({ description }) => description).join(". "), allOrNone(at, steps));
  return [steps.every(({ optional }) => optional) ? { ...call, optional: true } : call];
}

export const classifyCall = (at: At, tokens: Kinds): Required<Call> =>
  covenantCall(at, "classifyTokens", [tokens.map(({ token, kind }) => ({ token, kind: TOKEN_KINDS.indexOf(kind) }))]);

export function classifySteps(at: At, kinds: Kinds): PlannedCall[] {
  const words = kinds.map(
    ({ token, kind }) => `${token} as a ${kind === "stablecoin" ? "stablecoin worth $1" : "stock"}`,
  );
  return kinds.length === 0 ? [] : [step("owner", `Accept ${words.join(", ")}`, classifyCall(at, kinds))];
}

/** A file may leave its stablecoins and routers out, so its read-back does not show them. */
export function mandateStep(at: At, terms: MandateTerms, stablecoins: readonly string[]): PlannedCall {
  const lists = `stablecoins: ${listOf(stablecoins) || "none"}; routers: ${listOf(terms.routers) || "none"}`;
  return step("governor", `Set the mandate (${lists})`, covenantCall(at, "setMandate", [terms]));
}

const encoded = (conditions: Conditions) =>
  covenantCall({ covenant: "0x" }, "setConditions", [
    rawConditions({ ...conditions, zone: { ...NO_CONDITIONS.zone, name: conditions.zone.name } }),
  ]).data;

/** None where the conditions in force are the same from `now` until the mandate's `expiry`. */
export function conditionSteps(
  at: At,
  before: Conditions,
  after: Conditions,
  now: number,
  expiry: number,
): PlannedCall[] {
  if (encoded(before) === encoded(after) && clocksAgree(before.zone, after.zone, now, expiry)) return [];
  return [step("governor", "Set the conditions", covenantCall(at, "setConditions", [rawConditions(after)]))];
}

export function sameAllowances(before: readonly Allowance[], after: readonly Allowance[]): boolean {
  const [old, next] = [before, after].map((budgets) =>
    budgets
      .map((budget) => `${allowanceKey(budget)} ${budget.amount}`)
      .toSorted()
      .join(),
  );
  return old === next;
}

export const budgetStep = (at: At, budgets: readonly Budget[]): PlannedCall =>
  step("governor", "Set the budgets", covenantCall(at, "setBudgets", [rawBudgets(budgets)]));

export const nameStep = (at: At, { account, name }: Name): PlannedCall =>
  step("owner", `Name ${account} ${quote(name)}, in public`, setNameCall(at, account, name));

/** The names of a mandate that the record lacks, and a note on each that it cannot take. Format 1 allows any text. */
export function namesToGive({ payments, agents = [] }: Mandate, recorded: readonly Name[]) {
  const named = [...agents, ...(payments?.payees ?? [])].filter(
    ({ name, address }) => nameKey(name) !== nameKey(address),
  );
  const [names, notes]: [Name[], string[]] = [[], []];
  for (const each of named) {
    const { name, address: account } = each;
    if (named.find(({ address }) => address === account) !== each) continue;
    if (recorded.some((known) => known.account === account && known.name === name)) continue;
    try {
      if (named.some((other) => other.address !== account && nameKey(other.name) === nameKey(name))) {
        throw new InputError("BAD_NAME", "Another address has the same name.");
      }
      names.push({ account, name: parseName(name) });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notes.push(`${payeeWords(each)} gets no name on the record. ${error.message}`);
    }
  }
  return { names, notes };
}
