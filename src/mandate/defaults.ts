import { divideUp, formatUsd, max, min, parseUsd } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import { DAY, isoTime, MINUTE } from "../core/time.ts";
import { PROVIDER_NAMES } from "./catalogue.ts";
import { type ValueField, valueWords } from "./changes.ts";
import { DEFAULT_PROVIDER, type Wishes } from "./english/wishes.ts";
import type { Mandate } from "./file.ts";

/** A value that the text did not give. `field` is its path in the mandate file. */
export interface Default {
  field: string;
  value: string | number | null;
  text: string;
}

const PER_ACTION = parseUsd("10");
const ACTIONS_PER_DAY = 10n;
const FULL_ACTIONS_A_DAY = 3n;
const FULL_DAYS_IN_ALL = 5n;
const LIFETIME = 30 * DAY;
const PRICE_BOUND_BPS = 100n;
const REPEAT_WINDOW = 10 * MINUTE;

/** Fills what the owner left unsaid with the least that keeps what they did say usable. */
export function withDefaults(
  wishes: Wishes,
  now: number,
  current: Mandate | null,
  spent: bigint,
): { mandate: Mandate; defaults: Default[] } {
  const chosen: ValueField[] = [];
  const stated = (field: ValueField) => wishes.values.get(field) ?? undefined;
  const value = (field: ValueField, fallback: bigint): bigint => {
    if (!wishes.values.has(field)) chosen.push(field);
    return stated(field) ?? fallback;
  };

  const ceiling = min(BOUNDS.usd, stated("limits.totalUsd") ?? BOUNDS.usd);
  // A threshold means that the owner expects some actions above it.
  const room = max(PER_ACTION, 2n * (stated("limits.approvalAboveUsd") ?? 0n));
  const perAction = value("limits.perActionUsd", min(room, stated("limits.perDayUsd") ?? ceiling, ceiling));
  const perDay = value(
    "limits.perDayUsd",
    min(perAction * (stated("limits.actionsPerDay") ?? FULL_ACTIONS_A_DAY), ceiling),
  );
  const bothStated = stated("limits.perActionUsd") && stated("limits.perDayUsd");
  const needed = bothStated ? min(divideUp(perDay, perAction), BigInt(BOUNDS.actionsPerDay)) : 0n;
  const actions = value("limits.actionsPerDay", max(ACTIONS_PER_DAY, needed));
  // No mandate resets the total, so a default has to start from what is spent.
  const total = value("limits.totalUsd", min(spent + perDay * FULL_DAYS_IN_ALL, BOUNDS.usd));

  // Silence never removes a threshold that is in force.
  const threshold = wishes.values.get("limits.approvalAboveUsd");
  if (threshold === undefined) chosen.push("limits.approvalAboveUsd");
  const approvalAboveUsd =
    threshold === undefined
      ? (current?.limits.approvalAboveUsd ?? null)
      : threshold === null
        ? null
        : formatUsd(threshold);

  const [payeesPerPayment, oracleAge] = [stated("payeesPerPayment"), stated("oracleMaxAgeSeconds")];
  const mandate: Mandate = {
    version: 1,
    limits: {
      perActionUsd: formatUsd(perAction),
      perDayUsd: formatUsd(perDay),
      actionsPerDay: Number(actions),
      totalUsd: formatUsd(total),
      approvalAboveUsd,
      expires: isoTime(value("limits.expires", BigInt(now + LIFETIME))),
    },
    trading:
      wishes.tickers.length === 0
        ? null
        : {
            tickers: wishes.tickers,
            provider: wishes.provider ?? DEFAULT_PROVIDER,
            maxSlippageBps: Number(value("trading.maxSlippageBps", PRICE_BOUND_BPS)),
            maxClosedDriftBps: Number(value("trading.maxClosedDriftBps", PRICE_BOUND_BPS)),
            maxPositionUsd: formatUsd(value("trading.maxPositionUsd", min(total, perDay * FULL_DAYS_IN_ALL))),
          },
    payments:
      wishes.payees.length === 0
        ? null
        : {
            payees: wishes.payees.map(({ name, address }) => ({ name, address })),
            repeatWindowSeconds: Number(value("payments.repeatWindowSeconds", BigInt(REPEAT_WINDOW))),
          },
    ...(wishes.stablecoins.length > 0 && { stablecoins: wishes.stablecoins }),
    ...(payeesPerPayment && { payeesPerPayment: Number(payeesPerPayment) }),
    ...(oracleAge && { oracleMaxAgeSeconds: Number(oracleAge) }),
  };

  const values: Record<string, unknown> = { ...mandate.limits, ...mandate.trading, ...mandate.payments };
  const defaults = chosen.map((field): Default => ({
    field,
    value: values[field.slice(field.indexOf(".") + 1)] as Default["value"],
    text: valueWords(field, mandate),
  }));
  if (mandate.trading && !wishes.provider) {
    defaults.push({
      field: "trading.provider",
      value: DEFAULT_PROVIDER,
      text: `Provider: ${PROVIDER_NAMES[DEFAULT_PROVIDER]}`,
    });
  }
  return { mandate, defaults };
}
