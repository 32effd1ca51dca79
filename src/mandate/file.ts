import { z } from "zod";
import { dollars, formatUsd, parseUsd } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import { InputError } from "../core/errors.ts";
import { addressSchema, hashSchema, parsedBy } from "../core/schemas.ts";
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

/** The mandate as owners keep it. A null section allows nothing of its kind; an optional field left out keeps its on-chain value. */
export const mandateSchema = z.strictObject({
  version: z.literal(1, "This release reads version 1"),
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
      tickers: z.array(z.string().trim().toUpperCase()).max(BOUNDS.tokens),
      provider: providerSchema,
      maxSlippageBps: upTo(BOUNDS.slippageBps),
      maxClosedDriftBps: upTo(BOUNDS.driftBps),
      maxPositionUsd: usd,
    })
    .nullable(),
  payments: z
    .strictObject({
      payees: z.array(z.strictObject({ name: z.string().trim().min(1), address: addressSchema })).max(BOUNDS.payees),
      repeatWindowSeconds: upTo(BOUNDS.repeatWindowSeconds),
    })
    .nullable(),
  /** Symbols or addresses. */
  stablecoins: z.array(z.string().trim()).max(BOUNDS.tokens).optional(),
  routers: z.array(addressSchema).max(BOUNDS.routers).optional(),
  guard: z.strictObject({ address: addressSchema, rulesHash: hashSchema }).nullable().optional(),
  payeesPerPayment: upTo(BOUNDS.payeesPerPayment).min(1).optional(),
  oracleMaxAgeSeconds: upTo(BOUNDS.oracleAgeSeconds.most).min(BOUNDS.oracleAgeSeconds.least).optional(),
});

export type Mandate = z.output<typeof mandateSchema>;

/** A saved mandate, alone or inside all that `mandate compile --json` printed. */
export const mandateFileSchema = z.preprocess(
  (saved) => (typeof saved === "object" && saved && "mandate" in saved && "readback" in saved ? saved.mandate : saved),
  mandateSchema,
);

const SUFFIX: Record<Provider, string> = { bstock: "B", ondo: "on", xstocks: "x" };

/** The symbol of a provider's token for a ticker: "NVDAB", "NVDAon", "NVDAx". */
export const symbolOf = (ticker: string, provider: Provider): string => ticker + SUFFIX[provider];
