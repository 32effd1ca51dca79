import type { Address, Hex } from "viem";
import { sum } from "../core/amounts.ts";
import { InputError, RefusedError } from "../core/errors.ts";
import type { TraceEvent } from "./events.ts";
import { type PolicyOptions, type Rules, rulesOf } from "./policy.ts";
import type { Trace } from "./trace.ts";

export type PolicyRule =
  | "asset"
  | "target_account"
  | "min_amount"
  | "max_amount"
  | "exact_amount"
  | "delegatecall"
  | "approval"
  | "native"
  | "other";

/** `step` counts the table's rows from 1. It is null for a total that falls short, which no one row causes. */
export type Violation = { rule: PolicyRule; step: number | null; message: string };

/** Plain JSON. Amounts are in raw units. */
export type PolicyCheck = {
  ok: boolean;
  violations: Violation[];
  spent: string;
  policyHash: Hex;
  account: Address;
  asset: Address;
  reverted: boolean;
  events: (Omit<TraceEvent, "amount"> & { step: number; amount: string })[];
};

export class PolicyViolationError extends RefusedError {
  readonly check: PolicyCheck;

  constructor(check: PolicyCheck, consequence: string) {
    const rules = [...new Set(check.violations.map(({ rule }) => rule))].join(", ");
    const first = check.violations[0]?.message;
    super("POLICY_VIOLATION", `The transaction breaks the policy (${rules}), so ${consequence}. ${first}`);
    this.check = check;
  }
}

function* faultsOf({ kind, token, from, to, amount }: TraceEvent, rules: Rules): Generator<[PolicyRule, string]> {
  const mine = from === rules.account;
  if (kind === "DELEGATE") {
    const exempt = rules.allowDelegatecall || from === rules.asset || (mine && to === rules.implementation);
    if (!exempt) yield ["delegatecall", `${from} runs the code of ${to} in its own storage.`];
  }
  if (!mine) return;
  if (kind === "TRANSFER" && token !== rules.asset) {
    yield ["asset", `The account sends ${amount} of ${token}, which is not the policy's asset.`];
  }
  if (kind === "TRANSFER" && !rules.recipients.includes(to)) {
    yield ["target_account", `The account pays ${to}, which is not one of the policy's recipients.`];
  }
  if (kind === "APPROVAL" && amount > 0n) yield ["approval", `The account lets ${to} spend ${amount} of ${token}.`];
  if (kind === "NATIVE") yield ["native", `The account sends ${amount} wei of the native coin to ${to}.`];
  if (kind === "OTHER") yield ["other", `The account moves, unwraps or approves something through ${token}.`];
}

/** The same rules as the proof's constraints, in a form that can say what went wrong. */
export function checkEvents(events: readonly TraceEvent[], rules: Rules): { violations: Violation[]; spent: bigint } {
  const paid = events.map(({ kind, from, token, amount }) =>
    kind === "TRANSFER" && from === rules.account && token === rules.asset ? amount : 0n,
  );
  const spent = sum(paid);
  const bound = (rule: PolicyRule, step: number | null, words: string): Violation =>
    rules.exact
      ? { rule: "exact_amount", step, message: `The account pays ${spent} in all, not exactly ${rules.max}.` }
      : { rule, step, message: `The account pays ${spent} in all, ${words}.` };

  const crossing = paid.findIndex((_, index) => sum(paid.slice(0, index + 1)) > rules.max);
  const violations = events.flatMap((event, index) => [
    ...Array.from(faultsOf(event, rules), ([rule, message]) => ({ rule, step: index + 1, message })),
    ...(index === crossing ? [bound("max_amount", index + 1, `over the maximum of ${rules.max}`)] : []),
  ]);
  if (spent < rules.min) violations.push(bound("min_amount", null, `under the minimum of ${rules.min}`));
  return { violations, spent };
}

/**
 * Checks a trace against a policy. A violation is a result. A trace that could pass only because it shows too little
 * is an error: one without logs, or one in which the account takes no part.
 */
export function checkTrace(trace: Trace, options: PolicyOptions): PolicyCheck {
  const rules = rulesOf(options, trace.source.chainId, trace.sender);
  const { policyHash, account, asset } = rules;
  const { violations, spent } = checkEvents(trace.events, rules);
  // What the frames alone prove stands, logs or no logs.
  if (!trace.logsRecorded && violations.every(({ step }) => step === null)) {
    throw new InputError(
      "TRACE_WITHOUT_LOGS",
      'The trace holds no logs, so token transfers cannot be seen. Trace it again with {"tracer":"callTracer","tracerConfig":{"withLog":true}}, or check it on an endpoint.',
    );
  }
  if (!trace.parties.has(account.toLowerCase())) {
    throw new InputError(
      "ACCOUNT_NOT_INVOLVED",
      `${account} takes no part in this transaction, so a pass would mean nothing. Check the account and the transaction.`,
    );
  }
  return {
    ok: violations.length === 0,
    violations: violations.filter(({ step }) => trace.logsRecorded || step !== null),
    spent: String(spent),
    policyHash,
    account,
    asset,
    reverted: trace.reverted,
    events: trace.events.map((event, index) => ({ step: index + 1, ...event, amount: String(event.amount) })),
  };
}
