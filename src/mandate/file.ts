import { z } from "zod";
import { dollars, formatUsd, parseUsd } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import { parseZone, WEEKDAYS } from "../core/calendar.ts";
import { InputError } from "../core/errors.ts";
import { addressSchema, hashSchema, parsedBy } from "../core/schemas.ts";
import { PERIODS, SALES } from "../core/terms.ts";
import { isoTime, secondsOf } from "../core/time.ts";

export const PROVIDERS = ["bstock", "ondo", "xstocks"] as const;
export type Provider = (typeof PROVIDERS)[number];

export const providerSchema = z.string().trim().toLowerCase().pipe(z.enum(PROVIDERS));

const usd = parsedBy((text) => {
  const micro = parseUsd(text);
  if (micro > BOUNDS.usd) throw new InputError("BAD_AMOUNT", `A limit may be ${dollars(BOUNDS.usd)} at most.`);
  return formatUsd(micro);
});

/** A space may stand for the T, and the zone's colon may be missing. */
const time = z
  .string()
  .overwrite((text) =>
    text
      .trim()
      .replace(" ", "T")
      .replace(/([+-]\d\d)(\d\d)$/, "$1:$2"),
  )
  .pipe(z.iso.datetime({ offset: true, error: 'Expected a time with its zone, such as "2027-03-01T15:00:00Z"' }))
  .transform((text) => isoTime(secondsOf(text)));

const upTo = (most: number) => z.int().min(0).max(most);

const name = z.string().trim().min(1);
const ticker = z.string().trim().toUpperCase();
const choice = <const Values extends readonly [string, ...string[]]>(values: Values) =>
  z.string().trim().toLowerCase().pipe(z.enum(values));

const clock = z.string().regex(/^(?:(?:[01]\d|2[0-3]):[0-5]\d|24:00)$/, 'Expected a time of day, such as "09:00"');

const allowance = { period: choice(PERIODS), usd };

const budget = z.discriminatedUnion("slice", [
  z.strictObject({ slice: z.enum(["everything", "unlisted"]), ...allowance }),
  z.strictObject({ slice: z.literal("payee"), payee: addressSchema, ...allowance }),
  z.strictObject({ slice: z.literal("stock"), ticker, ...allowance }),
]);

/** A root grant. Whatever it leaves out follows the mandate. */
const agent = z.strictObject({
  name,
  address: addressSchema,
  /** For the grant's whole life. */
  totalUsd: usd.optional(),
  perActionUsd: usd.optional(),
  expires: time.optional(),
  budgets: z.array(z.strictObject(allowance)).max(BOUNDS.budgetsPerSlice).optional(),
  rights: z.array(choice(["pay", "trade", "delegate"])).optional(),
  payees: z.array(addressSchema).max(BOUNDS.scope).optional(),
  tickers: z.array(ticker).max(BOUNDS.scope).optional(),
});

/**
 * The mandate as owners keep it. A null section allows nothing of its kind. A field of format 1 that is left out keeps its
 * on-chain value, and one of format 2 is off.
 */
export const mandateSchema = z.strictObject({
  version: z.literal([1, 2], "This release reads versions 1 and 2"),
  limits: z.strictObject({
    perActionUsd: usd,
    perDayUsd: usd,
    actionsPerDay: upTo(BOUNDS.actionsPerDay),
    totalUsd: usd,
    approvalAboveUsd: usd.nullable(),
    expires: time,
  }),
  trading: z
    .strictObject({
      tickers: z.array(ticker).max(BOUNDS.tokens),
      provider: providerSchema,
      maxSlippageBps: upTo(BOUNDS.slippageBps),
      maxClosedDriftBps: upTo(BOUNDS.driftBps),
      maxPositionUsd: usd,
      // Format 2.
      sales: choice(SALES).optional(),
      maxShareBps: upTo(10_000).min(1).optional(),
      marketHoursOnly: z.boolean().optional(),
    })
    .nullable(),
  payments: z
    .strictObject({
      payees: z.array(z.strictObject({ name, address: addressSchema })).max(BOUNDS.payees),
      repeatWindowSeconds: upTo(BOUNDS.repeatWindowSeconds),
      // Format 2.
      unlisted: z.strictObject({ rule: choice(["held", "allowed"]), perPaymentUsd: usd.optional() }).optional(),
    })
    .nullable(),
  /** Symbols or addresses. */
  stablecoins: z.array(z.string().trim()).max(BOUNDS.tokens).optional(),
  routers: z.array(addressSchema).max(BOUNDS.routers).optional(),
  guard: z.strictObject({ address: addressSchema, rulesHash: hashSchema }).nullable().optional(),
  payeesPerPayment: upTo(BOUNDS.payeesPerPayment).min(1).optional(),
  oracleMaxAgeSeconds: upTo(BOUNDS.oracleAgeSeconds.most).min(BOUNDS.oracleAgeSeconds.least).optional(),
  // Format 2.
  zone: parsedBy(parseZone).optional(),
  budgets: z.array(budget).max(BOUNDS.budgets).optional(),
  /** A span that ends before it starts runs past midnight, and belongs to the day on which it starts. */
  hours: z.strictObject({ days: z.array(choice(WEEKDAYS)).min(1), from: clock, to: clock }).optional(),
  reserveUsd: usd.optional(),
  agents: z.array(agent).max(BOUNDS.scope).optional(),
});

/** The oldest format that can hold a mandate. */
export function formatOf(mandate: Omit<Mandate, "version">): Mandate["version"] {
  const { trading, payments, zone, budgets, hours, reserveUsd, agents } = mandate;
  const newer = [trading?.maxShareBps, trading?.marketHoursOnly, payments?.unlisted, zone, hours, reserveUsd];
  return newer.some(Boolean) || budgets?.length || agents?.length || (trading?.sales ?? "charged") !== "charged"
    ? 2
    : 1;
}

export type Mandate = z.output<typeof mandateSchema>;

/** A saved mandate, alone or inside all that `mandate compile --json` printed. */
export const mandateFileSchema = z.preprocess(
  (saved) => (typeof saved === "object" && saved && "mandate" in saved && "readback" in saved ? saved.mandate : saved),
  mandateSchema,
);

const SUFFIX: Record<Provider, string> = { bstock: "B", ondo: "on", xstocks: "x" };

/** The symbol of a provider's token for a ticker: "NVDAB", "NVDAon", "NVDAx". */
export const symbolOf = (ticker: string, provider: Provider): string => ticker + SUFFIX[provider];
