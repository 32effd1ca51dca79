import { divideUp, formatUsd, max, min, parseUsd } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import type { Sales } from "../core/terms.ts";
import { DAY, isoTime, MINUTE, secondsOf } from "../core/time.ts";
import { PROVIDER_NAMES } from "./catalogue.ts";
import { type ValueField, valueWords } from "./changes.ts";
import { DEFAULT_PROVIDER } from "./english/members.ts";
import type { StatedRules } from "./english/said.ts";
import type { LimitField } from "./english/span.ts";
import { formatOf, isInUse, isOwnerAlone, type Mandate } from "./file.ts";
import { daysUntil, needOf } from "./needs.ts";
import { approverWords } from "./readback.ts";

/** A value that the text did not give. `field` is its path in the mandate file. */
export interface Default {
  field: string;
  value: string | number | null;
  text: string;
}

const PER_ACTION = parseUsd("10");
const SMALLEST_CALL = parseUsd("0.01");
const ACTIONS_PER_DAY = 10n;
/** An owner who gives a budget limits the dollars, and not how often they move. */
const ACTIONS_ON_A_BUDGET = 200n;
const FULL_ACTIONS_A_DAY = 3n;
const FULL_DAYS_IN_ALL = 5n;
const LIFETIME = 30 * DAY;
const PRICE_BOUND_BPS = 100n;
const REPEAT_WINDOW = 10 * MINUTE;
/** A holding is valued at today's price, so its cap leaves room for a rise. */
const GROWTH = 2n;
const DAYS_TO_EXIT = 10n;

const SALE_WORDS = { ask: "held for approval", charged: "counted as spending" };

const aYearOn = (now: number): number =>
  new Date(now * 1000).setUTCFullYear(new Date(now * 1000).getUTCFullYear() + 1) / 1000;

const recurs = ({ budgets, agents }: StatedRules): boolean =>
  [...budgets, ...agents.flatMap((agent) => agent.budgets ?? [])].some(({ period }) => period !== "life");

/** A recurring budget lasts a year, and no agent outlives the mandate. */
function expiryOf(rules: StatedRules, now: number): number {
  const usual = recurs(rules) ? aYearOn(now) : now + LIFETIME;
  const ends = rules.agents.map(({ expires }) => (expires ? secondsOf(expires) : usual));
  return ends.length === 0 ? usual : Math.max(...ends);
}

/**
 * Sales obey the caps per action and on 24 hours, which must leave room to sell what was bought. The owner sees a held sale,
 * so it may be of everything. Nobody sees a free one, so those take up to ten days.
 */
function exitSize(sales: Sales, invested: bigint, largestBuy: bigint): bigint {
  if (sales === "ask") return max(invested, GROWTH * largestBuy);
  return sales === "free" ? max(invested / DAYS_TO_EXIT, largestBuy) : 0n;
}

/** The limits that the text left out: wide enough for all that it did say, and otherwise cautious. */
function limitsFor(rules: StatedRules, sales: Sales, now: number, spent: bigint): Record<string, bigint> {
  const stated = (field: LimitField) => rules.values.get(field) ?? undefined;
  const [action, day, total, count] = [
    stated("limits.perActionUsd"),
    stated("limits.perDayUsd"),
    stated("limits.totalUsd"),
    stated("limits.actionsPerDay"),
  ];
  const expires = Number(stated("limits.expires") ?? expiryOf(rules, now));
  const caps = [rules.unlisted?.perPaymentUsd, ...rules.agents.map(({ perActionUsd }) => perActionUsd)].flatMap(
    (usd) => (usd ? [parseUsd(usd)] : []),
  );

  // A threshold means that the owner expects some actions above it.
  const once =
    action ??
    max(
      rules.payees.length + rules.tickers.length > 0 || caps.length === 0 ? PER_ACTION : 0n,
      2n * (stated("limits.approvalAboveUsd") ?? 0n),
      ...caps,
    );
  const daily = once * (count ?? FULL_ACTIONS_A_DAY);
  const budgets = needOf(rules, now, expires, { once, daily, life: daily * FULL_DAYS_IN_ALL });
  const days = daysUntil(expires, now);
  const amounts = [budgets?.life, day === undefined ? undefined : day * days, total].filter((usd) => usd !== undefined);
  if (amounts[0] === undefined) {
    const life = daily * FULL_DAYS_IN_ALL;
    return { expires: BigInt(expires), once, daily, count: ACTIONS_PER_DAY, total: spent + life, position: life };
  }

  // Only budgets that bound everything can hold the total below a stated daily amount.
  const life = total ?? (day === undefined || budgets?.bounded ? min(amounts[0], ...amounts) : day * days);
  const open = budgets && !budgets.bounded && (day ?? total);
  const buying = {
    once: min(open || (budgets?.once ?? life), day ?? life, life),
    daily: min(open || (budgets?.daily ?? life), life),
  };
  const invested = min(budgets?.stocks ?? life, life);
  const position = stated("trading.maxPositionUsd") ?? GROWTH * invested;
  const bounded = budgets?.bounded || (total !== undefined && !budgets);
  const exit = bounded ? min(position, exitSize(sales, invested, buying.once)) : 0n;
  const onlyUnlisted = rules.payees.length + rules.tickers.length === 0;
  const perDay = day ?? rules.daily ?? (sales === "free" ? buying.daily + exit : max(buying.daily, exit));
  const unlistedCap = onlyUnlisted ? rules.unlisted?.perPaymentUsd : undefined;
  const perAction = action ?? (unlistedCap ? parseUsd(unlistedCap) : min(max(buying.once, exit), perDay));
  const smallest =
    rules.byTheCall || rules.unlisted?.rule === "allowed"
      ? min(SMALLEST_CALL, perAction, ...caps)
      : min(perAction, ...caps);
  const needed = smallest > 0n ? divideUp(min(perDay, day ?? buying.daily), smallest) : 0n;
  return {
    expires: BigInt(expires),
    once: perAction,
    daily: perDay,
    count: max(
      recurs(rules) ? ACTIONS_ON_A_BUDGET : ACTIONS_PER_DAY,
      needed,
      2n * BigInt(rules.payees.length + rules.tickers.length),
    ),
    // No mandate resets the total, so a default has to start from what is spent.
    total: spent + life,
    position,
  };
}

/** Fills what the owner left unsaid. A default never defeats what the text says. */
export function withDefaults(
  rules: StatedRules,
  now: number,
  current: Mandate | null,
  spent: bigint,
): { mandate: Mandate; defaults: Default[] } {
  const chosen: ValueField[] = [];
  const stated = (field: LimitField) => rules.values.get(field) ?? undefined;
  const value = (field: ValueField, fallback = 0n): bigint => {
    if (!rules.values.has(field)) chosen.push(field);
    return stated(field) ?? fallback;
  };
  const usd = (field: ValueField, fallback = 0n) => formatUsd(value(field, min(fallback, BOUNDS.usd)));

  // A spent budget must not lock the owner in.
  const sales =
    rules.sales ?? (rules.budgets.length > 0 || rules.agents.some(({ budgets }) => budgets) ? "ask" : "charged");
  const usual = limitsFor(rules, rules.tickers.length > 0 ? sales : "never", now, spent);
  const limits = {
    perActionUsd: usd("limits.perActionUsd", usual.once),
    perDayUsd: usd("limits.perDayUsd", usual.daily),
    actionsPerDay: Number(value("limits.actionsPerDay", min(usual.count!, BigInt(BOUNDS.actionsPerDay)))),
    totalUsd: usd("limits.totalUsd", usual.total),
  };

  // Silence never removes a threshold that is in force.
  const threshold = rules.values.get("limits.approvalAboveUsd");
  if (threshold === undefined) chosen.push("limits.approvalAboveUsd");
  const approvalAboveUsd =
    threshold === undefined
      ? (current?.limits.approvalAboveUsd ?? null)
      : threshold === null
        ? null
        : formatUsd(threshold);

  const [payeesPerPayment, oracleAge, share, reserve] = [
    stated("payeesPerPayment"),
    stated("oracleMaxAgeSeconds"),
    stated("trading.maxShareBps"),
    stated("reserveUsd"),
  ];
  const { tickers, payees, unlisted, stablecoins, zone, hours, agents, marketHoursOnly, requireReference } = rules;
  // Nor does it remove approvers.
  const approvers = rules.approvers ?? current?.approvers;
  const fields: Omit<Mandate, "version"> = {
    limits: { ...limits, approvalAboveUsd, expires: isoTime(value("limits.expires", usual.expires)) },
    trading:
      tickers.length === 0
        ? null
        : {
            tickers,
            provider: rules.provider ?? DEFAULT_PROVIDER,
            maxSlippageBps: Number(value("trading.maxSlippageBps", PRICE_BOUND_BPS)),
            maxClosedDriftBps: Number(value("trading.maxClosedDriftBps", PRICE_BOUND_BPS)),
            maxPositionUsd: usd("trading.maxPositionUsd", usual.position),
            ...(sales !== "charged" && { sales }),
            ...(share && { maxShareBps: Number(share) }),
            ...(marketHoursOnly && { marketHoursOnly }),
          },
    payments:
      payees.length === 0 && !unlisted
        ? null
        : {
            payees,
            // Calls to one API cost the same, and each would be a repeat of the last.
            repeatWindowSeconds: Number(
              value("payments.repeatWindowSeconds", rules.byTheCall ? 0n : BigInt(REPEAT_WINDOW)),
            ),
            ...(unlisted && { unlisted }),
            ...(requireReference && { requireReference }),
          },
    ...(stablecoins?.length && { stablecoins }),
    ...(payeesPerPayment && { payeesPerPayment: Number(payeesPerPayment) }),
    ...(oracleAge && { oracleMaxAgeSeconds: Number(oracleAge) }),
    ...(zone && zone !== "UTC" && { zone }),
  };
  const budgets = rules.budgets.filter((budget) => isInUse(budget, { version: 2, ...fields }));
  Object.assign(
    fields,
    budgets.length > 0 && { budgets },
    hours && { hours },
    reserve && { reserveUsd: formatUsd(reserve) },
    agents.length > 0 && { agents },
    !(isOwnerAlone(approvers) && isOwnerAlone(current?.approvers)) && { approvers },
  );
  const mandate: Mandate = { version: formatOf(fields), ...fields };

  const values: Record<string, unknown> = { ...mandate.limits, ...mandate.trading, ...mandate.payments };
  const defaults = chosen.map((field): Default => ({
    field,
    value: values[field.slice(field.indexOf(".") + 1)] as Default["value"],
    text: valueWords(field, mandate),
  }));
  if (mandate.trading && !rules.provider) {
    defaults.push({
      field: "trading.provider",
      value: DEFAULT_PROVIDER,
      text: `Provider: ${PROVIDER_NAMES[DEFAULT_PROVIDER]}`,
    });
  }
  if (mandate.trading && !rules.sales) {
    defaults.push({ field: "trading.sales", value: sales, text: `Sales: ${SALE_WORDS[sales as "ask"]}` });
  }
  if (mandate.approvers && !rules.approvers) {
    const words = approverWords(mandate.approvers);
    defaults.push({ field: "approvers", value: words, text: `Approvers: ${words}, as now` });
  }
  if (hours && !zone) defaults.push({ field: "zone", value: "UTC", text: "Time zone: UTC" });
  return { mandate, defaults };
}
