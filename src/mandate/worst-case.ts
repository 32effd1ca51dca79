// The most that hostile agents could do under a mandate. Every figure is an upper bound.
import { BPS, divideUp, dollars, formatUsd, min, parseUsd, roomUnder, sum } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import { periodAround } from "../core/calendar.ts";
import { CONTRACT_VERSIONS, type ContractVersion, supports } from "../core/features.ts";
import { type Limits, NO_THRESHOLD, type Period, type Zone } from "../core/terms.ts";
import { DAY, secondsOf } from "../core/time.ts";
import { budgetKey, isOwnerAlone, type Mandate, type MandateBudget } from "./file.ts";
import { allowanceWords, payeeWords, sliceWords } from "./readback.ts";
import { limitsOf, zoneFor } from "./terms.ts";

export interface WorstCase {
  /** The most that can be spent in any 24 hours, and until the mandate ends. Free sales are not spending. */
  perDayUsd: string;
  totalUsd: string;
  summary: string;
}

/** What else binds agents on the Covenant that a mandate is for. */
export interface Circumstances {
  /** They hold whatever the mandate says. */
  ownerLimits?: Limits;
  /** Micro-dollars on each budget in its running period, by `budgetKey`. */
  spentOn?: Readonly<Record<string, bigint>>;
  /** Micro-dollars spent in the last 24 hours, which count towards any new daily limit. */
  spentToday?: bigint;
  /** How many tabs are open now. */
  openTabs?: number;
  /** The version of the contracts that the mandate is for. The newest by default. */
  contractVersion?: ContractVersion;
}

/** The most in any 24 hours, in any 48, and until the mandate ends. */
interface Reach {
  day: bigint;
  twoDays: bigint;
  total: bigint;
}

const narrowest = (first: Reach, ...rest: Reach[]): Reach => ({
  day: min(first.day, ...rest.map(({ day }) => day)),
  twoDays: min(first.twoDays, ...rest.map(({ twoDays }) => twoDays)),
  total: min(first.total, ...rest.map(({ total }) => total)),
});

const together = (parts: Reach[]): Reach => ({
  day: sum(parts.map(({ day }) => day)),
  twoDays: sum(parts.map(({ twoDays }) => twoDays)),
  total: sum(parts.map(({ total }) => total)),
});

export const lowerLimits = (a: Limits, b: Limits = a): Limits => ({
  perAction: min(a.perAction, b.perAction),
  perDay: min(a.perDay, b.perDay),
  total: min(a.total, b.total),
  approvalAbove: min(a.approvalAbove, b.approvalAbove),
  actionsPerDay: Math.min(a.actionsPerDay, b.actionsPerDay),
});

function periodsUntil(zone: Zone, period: Period, now: number, expiry: number): bigint {
  let count = 0n;
  for (let time = now; time < expiry; count++) time = Math.max(periodAround(zone, period, time).endsAt, time + 1);
  return count;
}

/** What a budget lets through, from what is spent of it. */
function budgetReach({ limits, zone: name }: Mandate, now: number) {
  const expiry = Math.min(secondsOf(limits.expires), now + BOUNDS.lifetimeSeconds);
  const zone = zoneFor(name, now, expiry);
  const counts = new Map<Period, bigint>();
  return ({ period, usd }: Pick<MandateBudget, "period" | "usd">, spent = 0n): Reach => {
    const [amount, periods] = [parseUsd(usd), counts.get(period) ?? periodsUntil(zone, period, now, expiry)];
    counts.set(period, periods);
    const total = roomUnder(amount * periods, min(spent, amount));
    // A day that a change of clocks shortens fits inside 24 hours, with an end of each neighbour.
    const touched = period === "day" && zone.changes.some(({ since }) => since < expiry) ? 3n : 2n;
    const twoDays = amount * (period === "day" ? touched + 1n : touched);
    return { day: min(amount * touched, total), twoDays: min(twoDays, total), total };
  };
}

const inWords = ({ day, total }: Omit<Reach, "twoDays">): string =>
  `${dollars(day)} in a day and ${dollars(total)} in all`;

const MOST_BUDGETS_NAMED = 4;

/** @param reachOf What a budget lets through in all, where it has two periods to run. */
function backToBack(mandate: Mandate, reach: Reach, reachOf: (budget: MandateBudget) => Reach): string[] {
  const { budgets = [], agents = [] } = mandate;
  const all = [
    ...budgets.map((budget) => ({ budget, words: `for ${sliceWords(budget, mandate)}` })),
    ...agents.flatMap((agent) =>
      (agent.budgets ?? []).map((each) => ({
        budget: { slice: "everything", ...each } as const,
        words: `of the agent ${payeeWords(agent)}`,
      })),
    ),
  ];
  const turns = all.flatMap(({ budget, words }) => {
    const amount = parseUsd(budget.usd);
    const twice = min(2n * amount, reachOf(budget).total, reach.total);
    const pace = twice > reach.day ? `, at ${dollars(reach.day)} a day` : "";
    return twice > amount ? [`${dollars(twice)} of the ${allowanceWords(budget)} ${words}${pace}`] : [];
  });
  const named = [...turns.slice(0, MOST_BUDGETS_NAMED), ...(turns.length > MOST_BUDGETS_NAMED ? ["and so on"] : [])];
  return named.length > 0 ? [`Two periods can be spent back to back, around their turn: ${named.join("; ")}.`] : [];
}

/** A tab is charged as it is funded, and pays for 24 hours more. So whatever open tabs hold was spent in the last 24. */
function throughTabs(payments: Reach, circumstances: Circumstances): (string | false)[] {
  const { contractVersion = CONTRACT_VERSIONS.at(-1)!, openTabs = 0, spentToday = 0n } = circumstances;
  const received = min(payments.twoDays, payments.total);
  return [
    supports({ contractVersion }, "tabs") &&
      received > payments.day &&
      `A tab pays for 24 hours after it is funded, so payees could receive ${dollars(received)} in a day.`,
    openTabs > 0 &&
      spentToday > 0n &&
      `Open tabs can still pay out up to ${dollars(spentToday)}, which counts as spent already.`,
  ];
}

/** The most that hostile agents could spend. `spent` is what earlier mandates used, in micro-dollars. */
export function worstCaseOf(mandate: Mandate, now: number, spent = 0n, circumstances: Circumstances = {}): WorstCase {
  const { ownerLimits, spentOn = {} } = circumstances;
  const { trading, payments, budgets = [] } = mandate;
  const limits = lowerLimits(limitsOf(mandate.limits), ownerLimits);
  const [tickers, sales, actions] = [trading?.tickers ?? [], trading?.sales ?? "charged", BigInt(limits.actionsPerDay)];
  const days = BigInt(Math.max(Math.ceil((secondsOf(mandate.limits.expires) - now) / DAY), 0));
  const daily = (day: bigint): Reach => ({ day: days > 0n ? day : 0n, twoDays: 2n * day, total: day * days });
  const moved = daily(min(limits.perDay, limits.perAction * actions));
  const left = roomUnder(limits.total, spent);

  const reachOf = budgetReach(mandate, now);
  const within = (outer: Reach, applies: (budget: MandateBudget) => boolean): Reach =>
    narrowest(outer, ...budgets.filter(applies).map((budget) => reachOf(budget, spentOn[budgetKey(budget)])));
  const outer = within(
    narrowest(moved, { day: left, twoDays: left, total: left }),
    ({ slice }) => slice === "everything",
  );
  const payees = (payments?.payees ?? []).map(({ address }) =>
    within(outer, (budget) => budget.slice === "payee" && budget.payee === address),
  );
  const { rule, perPaymentUsd } = payments?.unlisted ?? {};
  const perPayment = perPaymentUsd ? parseUsd(perPaymentUsd) : limits.perAction;
  const unlisted = within(
    narrowest(outer, daily(rule ? perPayment * actions : 0n)),
    ({ slice }) => slice === "unlisted",
  );
  // A stock's budget counts its buys alone, so it does not bound sales that are charged.
  const stocks = tickers.map((ticker) =>
    within(outer, (budget) => sales !== "charged" && budget.slice === "stock" && budget.ticker === ticker),
  );
  const reach = narrowest(outer, together([...payees, unlisted, ...stocks]));

  const slip = (usd: bigint) => divideUp(usd * BigInt(trading?.maxSlippageBps ?? 0), BPS);
  const slipped = ({ day, total }: Reach) => inWords({ day: slip(day), total: slip(total) });
  const unasked = limits.approvalAbove === NO_THRESHOLD ? reach.day : limits.approvalAbove * actions;
  const spending = [
    `Agents could spend ${inWords(reach)}.`,
    unasked < reach.day &&
      `Without ${isOwnerAlone(mandate.approvers) ? "the owner's " : ""}approval, they could spend ${dollars(unasked)} in a day.`,
    payees.some(({ total }) => total >= reach.total) && "All of it could go to one payee.",
    ...backToBack(mandate, reach, reachOf),
    rule === "allowed" && `A hostile agent could pay itself, as an unlisted payee, ${inWords(unlisted)}.`,
    tickers.length > 0 &&
      `Trading at the worst allowed price would lose ${slipped(narrowest(reach, together(stocks)))}, and a stock that was bought can lose its whole value.`,
  ];
  const sentences = [
    ...(reach.total > 0n ? spending : ["Agents can spend nothing under this mandate."]),
    ...throughTabs(narrowest(outer, together([...payees, unlisted])), circumstances),
    tickers.length > 0 &&
      sales === "free" &&
      moved.total > 0n &&
      `No total limits sales: as far as stock is held, they could sell ${inWords(moved)}, and at the worst allowed price lose ${slipped(moved)}.`,
  ];
  return {
    perDayUsd: formatUsd(reach.day),
    totalUsd: formatUsd(reach.total),
    summary: sentences.filter(Boolean).join(" "),
  };
}
