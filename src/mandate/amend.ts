import { dollars, parseUsd } from "../core/amounts.ts";
import { InputError } from "../core/errors.ts";
import { secondsOf } from "../core/time.ts";
import { type Compiled, compiledFrom, type CompileOptions, rulesStatedIn } from "./compile.ts";
import { withDefaults } from "./defaults.ts";
import type { StatedRules } from "./english/said.ts";
import type { LimitField } from "./english/span.ts";
import { budgetKey, type Mandate } from "./file.ts";
import { allowanceWords, payeeWords, usdWords } from "./readback.ts";

/** A mandate as if a text had stated all of it. */
function rulesOf({ limits, trading, payments, ...rest }: Mandate): StatedRules {
  const usd = (value: string | null | undefined) => (typeof value === "string" ? parseUsd(value) : value);
  const values: Record<LimitField, bigint | number | null | undefined> = {
    "limits.perActionUsd": usd(limits.perActionUsd),
    "limits.perDayUsd": usd(limits.perDayUsd),
    "limits.actionsPerDay": limits.actionsPerDay,
    "limits.totalUsd": usd(limits.totalUsd),
    "limits.approvalAboveUsd": usd(limits.approvalAboveUsd),
    "limits.expires": secondsOf(limits.expires),
    "trading.maxSlippageBps": trading?.maxSlippageBps,
    "trading.maxClosedDriftBps": trading?.maxClosedDriftBps,
    "trading.maxPositionUsd": usd(trading?.maxPositionUsd),
    "trading.maxShareBps": trading?.maxShareBps,
    "payments.repeatWindowSeconds": payments?.repeatWindowSeconds,
    payeesPerPayment: rest.payeesPerPayment,
    oracleMaxAgeSeconds: rest.oracleMaxAgeSeconds,
    reserveUsd: usd(rest.reserveUsd),
  };
  const stated = Object.entries(values).filter(([, value]) => value !== undefined);
  return {
    tickers: trading?.tickers ?? [],
    provider: trading?.provider,
    payees: payments?.payees ?? [],
    stablecoins: rest.stablecoins,
    values: new Map(stated.map(([field, value]) => [field as LimitField, value === null ? null : BigInt(value!)])),
    budgets: rest.budgets ?? [],
    agents: rest.agents ?? [],
    unlisted: payments?.unlisted,
    requireReference: payments?.requireReference,
    approvers: rest.approvers,
    sales: trading ? (trading.sales ?? "charged") : undefined,
    marketHoursOnly: trading?.marketHoursOnly,
    hours: rest.hours,
    zone: rest.zone,
    notes: [],
  };
}

const CAPS = [
  ["perActionUsd", "per action"],
  ["perDayUsd", "a day overall"],
  ["totalUsd", "in total"],
] as const;

/** Where a limit that the text left alone keeps a changed one from being used, with the words that lift it. */
function obstacles(before: Mandate, after: Mandate, spent: bigint): string[] {
  const isNew = (value: unknown, old: unknown) => value !== undefined && value !== old;
  const agentBefore = (address: string) => before.agents?.find((agent) => agent.address === address);
  const budgets = (after.budgets ?? []).filter((budget) =>
    isNew(budget.usd, before.budgets?.find((old) => budgetKey(old) === budgetKey(budget))?.usd),
  );
  const allowances = [
    ...budgets,
    ...(after.agents ?? []).flatMap(({ address, budgets: own = [], totalUsd }) => [
      ...own.filter(({ period, usd }) =>
        isNew(usd, agentBefore(address)?.budgets?.find((old) => old.period === period)?.usd),
      ),
      ...(totalUsd && isNew(totalUsd, agentBefore(address)?.totalUsd)
        ? [{ period: "life" as const, usd: totalUsd }]
        : []),
    ]),
  ];
  const changed = (name: keyof Mandate["limits"]) =>
    isNew(after.limits[name], before.limits[name]) && after.limits[name] !== null
      ? [parseUsd(String(after.limits[name]))]
      : [];
  const sizes = [
    ...allowances.map(({ usd }) => parseUsd(usd)),
    ...(after.agents ?? []).flatMap(({ address, perActionUsd }) =>
      perActionUsd && isNew(perActionUsd, agentBefore(address)?.perActionUsd) ? [parseUsd(perActionUsd)] : [],
    ),
    ...changed("approvalAboveUsd")
      .map((usd) => 2n * usd)
      .filter((usd) => usd >= 2n * parseUsd(after.limits.perActionUsd)),
  ];
  const wanted = {
    perActionUsd: sizes,
    perDayUsd: [...sizes, ...changed("perActionUsd")],
    totalUsd: [...sizes, ...changed("perActionUsd"), ...changed("perDayUsd")].map((usd) => spent + usd),
  };
  const caps = CAPS.flatMap(([name, words]) => {
    const [most] = wanted[name].filter((usd) => usd > parseUsd(after.limits[name])).toSorted((a, b) => Number(b - a));
    if (most === undefined || changed(name).length > 0) return [];
    return `The limit of ${usdWords(after.limits[name])} ${words.replace(" overall", "")} is unchanged, and is too low for this. To lift it, add "${dollars(most)} ${words}".`;
  });
  const wider = (after.budgets ?? [])
    .filter((budget) => budget.slice === "everything" && !budgets.includes(budget))
    .flatMap((whole) => {
      const part = allowances.find(({ period, usd }) => period === whole.period && parseUsd(usd) > parseUsd(whole.usd));
      return part
        ? `The budget of ${allowanceWords(whole)} for everything is unchanged, and is too low for this. To lift it, add "${allowanceWords(part)} overall".`
        : [];
    });
  const added = (after.payments?.payees ?? []).filter(
    ({ address }) => !before.payments?.payees.some((old) => old.address === address),
  );
  const unreached = added.flatMap((payee) => {
    const reached =
      after.agents?.some(
        ({ payees, rights }) => (rights?.includes("pay") ?? true) && (payees?.includes(payee.address) ?? true),
      ) ?? true;
    return reached
      ? []
      : `No named agent may pay ${payeeWords(payee)}. To let one, add "${after.agents?.[0]?.name} may also pay ${payee.name}".`;
  });
  return [...caps, ...wider, ...unreached];
}

/**
 * Changes only what the text says of the mandate in force, which is `options.current`.
 *
 * @example amendMandate("Also pay Vercel, up to $20 a month", { now, current, payees })
 */
export function amendMandate(text: string, options: CompileOptions): Compiled {
  const { current, now, spent = 0n } = options;
  if (!current)
    throw new InputError("NO_MANDATE", "There is no mandate to amend. Write one with `covenant mandate compile`.");
  const parties = [
    ...(current.payments?.payees ?? []).map((payee) => ({ kind: "payee" as const, ...payee })),
    ...(current.agents ?? []).map(({ name, address }) => ({ kind: "agent" as const, name, address })),
  ];
  const rules = rulesStatedIn(text, options, { base: rulesOf(current), parties });
  const { mandate, defaults } = withDefaults(rules, now, current, spent);
  const { routers, guard } = current;
  const amended = { ...mandate, ...(routers && { routers }), ...(guard !== undefined && { guard }) };
  return compiledFrom(text, amended, defaults, [...rules.notes, ...obstacles(current, amended, spent)], options);
}
