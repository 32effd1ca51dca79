// What there is to tell of a Covenant as it stands: its holds, budgets, money, gas and expiries.
import type { Address, Hex } from "viem";
import type { Connection } from "../../client/covenant/connection.ts";
import type { State } from "../../client/covenant/state.ts";
import type { KeyGas } from "../../client/gas/index.ts";
import type { Grant } from "../../client/grant/grants.ts";
import { describeIntent, type Hold } from "../../client/hold/holds.ts";
import { holdStatus } from "../../client/hold/status.ts";
import { budgetStatus, eachPeriod, inZone } from "../../client/mandate/budgets.ts";
import { agentName, nameOf, withNames } from "../../client/name/names.ts";
import type { RecordedDecision } from "../../client/record/entries.ts";
import { dollars, formatUsd, min, roomUnder, sum, usdOf } from "../../core/amounts.ts";
import { supports } from "../../core/features.ts";
import type { Budget } from "../../core/terms.ts";
import { listOf } from "../../core/text.ts";
import { DAY, HOUR, isoTime } from "../../core/time.ts";
import type { News } from "./notice.ts";

/** All that one look at the chain gives. */
export interface Look {
  connection: Connection;
  state: State;
  grants: Grant[];
  holds: Hold[];
  gas: KeyGas[];
}

const LOW_PERCENT = 80n;
/** How long before an expiry each warning comes, the last one first. */
const EXPIRY_WARNINGS = [DAY, 7 * DAY];

export const nameIn = ({ connection, state }: Look, address: Address): string =>
  nameOf(withNames(connection, state), address);

export const agentOf = ({ connection, state, grants }: Look, id: number): string =>
  agentName(withNames(connection, state), id, grants[id - 1]?.key);

const when = ({ state }: Look, time: number): string => inZone(state.conditions.zone, time);

const isActive = ({ state }: Look, { revoked, expiry }: Grant): boolean => !revoked && state.now < expiry;

/** The agents that the owner took on. Those below them come and go by the task, and are their parents' concern. */
const rootsIn = (look: Look): Grant[] => look.grants.filter((one) => one.parent === 0 && isActive(look, one));

function whyHeld({ reasons, grounds }: RecordedDecision): string {
  const causes = [
    grounds?.causes.includes("UnlistedHeld") && "a payee is not listed",
    grounds?.causes.includes("SaleHeld") && "a sale needs approval",
  ].filter((cause) => typeof cause === "string");
  if (causes.length === 0 && reasons.includes("ApprovalRequired")) causes.push("it is over the approval threshold");
  const repeat = grounds?.causes.includes("ReferenceUsed")
    ? "its reference has been paid before"
    : "it repeats an earlier payment";
  return listOf(reasons.includes("Repeat") ? [repeat, ...causes] : causes);
}

/** What all news of a hold says: who asked, for what, and why it waits. */
export function aboutHold(look: Look, entry: RecordedDecision) {
  const { subject: intent, usd, reasons, tx, time } = entry;
  const { grant, deadline } = entry.intent.header;
  const [agent, description] = [agentOf(look, grant), describeIntent(look.connection, look.state, entry.intent)];
  const { ref = "", memo = "" } = entry.kind === "Payment" ? entry.intent : {};
  const facts = { agent, grant, usd: formatUsd(usd), description, ref: ref || null, memo: memo || null, reasons, tx };
  return {
    intent,
    until: deadline + DAY,
    asked: `${agent}'s ${entry.kind === "Payment" ? "payment" : "trade"} of ${dollars(usd)}`,
    lines: [...description, `Asked at ${when(look, time)}, and held because ${whyHeld(entry)}.`],
    data: { ...facts, askedAt: isoTime(time), deadline: isoTime(deadline) },
  };
}

const howToAnswer = (intent: Hex): string[] => [
  `To approve and send: covenant approve ${intent} --send`,
  `To reject: covenant reject ${intent}`,
];

function newsOfHold(look: Look, hold: Hold): News[] {
  const [{ entry, approvedUntil }, { connection, state }] = [hold, look];
  const { asked, lines, ...about } = aboutHold(look, entry);
  const { votes, quorum, obstacles } = holdStatus(connection, state, hold);
  const lapsesAt = Math.min(entry.intent.header.deadline, approvedUntil ?? Infinity);
  const isApproved = approvedUntil !== undefined;
  const answers = supports(connection, "approvers")
    ? howToAnswer(about.intent)
    : [`To approve: covenant approve ${about.intent}`];
  const text = [
    `It lapses at ${when(look, lapsesAt)}.`,
    ...(quorum > 1 ? [`It has ${votes.length} of the ${quorum} votes that it needs.`] : []),
    ...(obstacles.length > 0 ? [`Even if approved, it would be denied now for ${listOf(obstacles)}.`] : []),
    ...(isApproved ? ["It is approved, and has not been sent."] : answers),
    ...lines,
  ].join("\n");
  const title = `Approval needed: ${asked}`;
  const waiting: News = { ...about, key: `hold ${about.intent}`, type: "hold.waiting", title, text, quiet: isApproved };
  if (lapsesAt - look.state.now > Math.min(DAY, (lapsesAt - entry.time) / 4)) return [waiting];
  const key = `expiring ${about.intent}`;
  return [waiting, { ...about, key, type: "hold.expiring", title: `About to lapse: ${asked}`, text }];
}

interface Allowance extends Pick<Budget, "amount" | "spent"> {
  key: string;
  name: string;
  until: number;
  renewsAt?: number;
}

function allowancesIn(look: Look): Allowance[] {
  const { limits, usage, now, budgets, tokens } = look.state;
  const book = { ...withNames(look.connection, look.state), tokens };
  const ofBudget = (budget: Budget, grant = 0): Allowance => {
    const { slice, account, period, amount, spent, endsAt } = budget;
    const whose = grant ? agentOf(look, grant) : budgetStatus(book, budget).name;
    const name = `${dollars(amount)} ${eachPeriod(period)} for ${whose}`;
    const renewsAt = period === "life" ? undefined : endsAt;
    return { key: [grant, slice, account, period, endsAt].join(), name, amount, spent, until: renewsAt ?? 0, renewsAt };
  };
  const inAll = (key: string, amount: bigint, spent: bigint, whose = ""): Allowance => {
    return { key, name: `${dollars(amount)} in all${whose}`, amount, spent, until: 0 };
  };
  const daily = { key: "day", name: `${dollars(limits.perDay)} in any 24 hours`, until: now + DAY };
  return [
    inAll("total", limits.total, usage.totalUsd),
    { ...daily, amount: limits.perDay, spent: usage.dayUsd },
    ...budgets.map((budget) => ofBudget(budget)),
    ...look.grants.flatMap((grant) =>
      isActive(look, grant) ? grant.budgets.map((one) => ofBudget(one, grant.id)) : [],
    ),
    ...rootsIn(look)
      .filter(({ budget }) => budget < limits.total)
      .map(({ id, budget, spent }) => inAll(`grant ${id}`, budget, spent, ` for ${agentOf(look, id)}`)),
  ];
}

function newsOfAllowance(look: Look, { key, name, amount, spent, until, renewsAt }: Allowance): News[] {
  if (spent === 0n || 100n * spent < LOW_PERCENT * amount) return [];
  const left = roomUnder(amount, spent);
  const renews = renewsAt === undefined ? "" : ` It renews at ${when(look, renewsAt)}.`;
  const figures = { usd: formatUsd(amount), spentUsd: formatUsd(spent), leftUsd: formatUsd(left) };
  const at = (percent: bigint, type: News["type"], title: string): News => ({
    key: `budget ${key} ${amount} ${percent}`,
    type,
    title,
    until,
    text: `${dollars(spent)} is spent, and ${dollars(left)} is left.${renews}`,
    data: { budget: name, percent: Number(percent), ...figures, renewsAt: renewsAt ? isoTime(renewsAt) : null },
  });
  const low = at(LOW_PERCENT, "budget.low", `${LOW_PERCENT}% of a budget is spent: ${name}`);
  return left > 0n ? [low] : [{ ...low, quiet: true }, at(100n, "budget.spent", `100% of a budget is spent: ${name}`)];
}

/** `init` deposits a day's spending, so by default the Vault is low as a budget is: when 80% of that much is gone. */
function newsOfVault({ state: { tokens, limits, usage, conditions } }: Look, lowUsd?: bigint): News[] {
  const coins = tokens.filter(({ listed, kind }) => listed && kind === "stablecoin");
  const held = sum(coins.map(({ vault, decimals }) => usdOf(vault.balance, decimals)));
  const day = min(limits.perDay, roomUnder(limits.total, usage.totalUsd));
  const needed = lowUsd ?? conditions.reserve + (day * (100n - LOW_PERCENT)) / 100n;
  if (held >= needed) return [];
  const what = `${100n - LOW_PERCENT}% of what agents may spend in a day${conditions.reserve > 0n ? ", and the reserve" : ""}`;
  const text = `That is under ${dollars(needed)}${lowUsd === undefined ? `, which is ${what}` : ""}.\nTo add to it: covenant deposit AMOUNT`;
  const data = { usd: formatUsd(held), lowUsd: formatUsd(needed) };
  return [{ key: "vault", type: "vault.low", title: `The Vault is low: ${dollars(held)}`, text, data, until: 0 }];
}

const newsOfGas = (look: Look): News[] =>
  look.gas
    .filter(({ low, role }) => low && role !== "delegate" && role !== "approver")
    .map(({ address, role, transactions }) => ({
      key: `gas ${address}`,
      type: "gas.low",
      title: `${nameIn(look, address)} is ${transactions > 0 ? "nearly " : ""}out of gas`,
      text: `Its key, ${address}, can pay for ${transactions > 0 ? `about ${transactions}` : "no"} more transactions.\n${role === "owner" ? "Send it some of the chain's coin." : "To fill it: covenant gas top-up"}`,
      data: { name: nameIn(look, address), role, address, transactions },
      // The price of gas moves, and would make news of the same balance again and again.
      until: look.state.now + HOUR,
    }));

function newsOfExpiry(look: Look, expiry: number, grant?: number): News[] {
  const [type, what, effect] = grant
    ? (["grant.expiring", `The grant of ${agentOf(look, grant)}`, `grant ${grant} is denied`] as const)
    : (["mandate.expiring", "The mandate", "every agent is denied"] as const);
  const due = EXPIRY_WARNINGS.filter((notice) => look.state.now < expiry && expiry - look.state.now <= notice);
  return due.map((notice, index) => ({
    key: `expiry ${grant ?? 0} ${expiry} ${notice}`,
    type,
    title: `${what} expires at ${when(look, expiry)}`,
    text: `From then on ${effect}, until it is renewed.`,
    data: { grant: grant ?? null, expires: isoTime(expiry) },
    until: expiry,
    quiet: index > 0,
  }));
}

export function standingNews(look: Look, lowVaultUsd?: bigint): News[] {
  const { expiry } = look.state.mandate;
  return [
    ...look.holds.toReversed().flatMap((hold) => newsOfHold(look, hold)),
    ...allowancesIn(look).flatMap((allowance) => newsOfAllowance(look, allowance)),
    ...newsOfVault(look, lowVaultUsd),
    ...newsOfGas(look),
    ...newsOfExpiry(look, expiry),
    ...rootsIn(look).flatMap((grant) => (grant.expiry < expiry ? newsOfExpiry(look, grant.expiry, grant.id) : [])),
  ];
}
