import { z } from "zod";
import { dollars, formatUsd, parseUsd } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import { parseZone, WEEKDAYS } from "../core/calendar.ts";
import { InputError } from "../core/errors.ts";
import { type ContractVersion, requireFeature } from "../core/features.ts";
import { addressSchema, hashSchema, parsedBy } from "../core/schemas.ts";
import { PERIODS, SALES } from "../core/terms.ts";
import { quote } from "../core/text.ts";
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

/** A mandate can be written before its Covenant exists, so the owner needs no address. */
const approver = z.union([z.literal("owner"), addressSchema], { error: 'Expected an address, or "owner"' });

const fields = z.strictObject({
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
      requireReference: z.boolean().optional(),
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
  /** Who decides holds. Only the owner sets them, so a file that leaves them out keeps those in force. */
  approvers: z
    .strictObject({ accounts: z.array(approver).min(1).max(BOUNDS.approvers), quorum: upTo(BOUNDS.approvers).min(1) })
    .optional(),
});

/** The oldest format that can hold a mandate. */
export function formatOf(mandate: Omit<Mandate, "version">): Mandate["version"] {
  const { trading, payments, zone, budgets, hours, reserveUsd, agents, approvers } = mandate;
  const newer = [
    trading?.maxShareBps,
    trading?.marketHoursOnly,
    payments?.unlisted,
    payments?.requireReference,
    zone,
    hours,
    reserveUsd,
    approvers,
  ];
  return newer.some(Boolean) || budgets?.length || agents?.length || (trading?.sales ?? "charged") !== "charged"
    ? 2
    : 1;
}

/** Refuses a mandate that has a rule which a deployment's contracts lack. */
export function requireFeatures(deployed: { contractVersion: ContractVersion }, mandate: Mandate): void {
  const { budgets = [], agents = [], approvers, payments, zone } = mandate;
  if (budgets.length > 0) requireFeature(deployed, "budgets");
  if (agents.length > 0) requireFeature(deployed, "grantChanges");
  if (approvers) requireFeature(deployed, "approvers");
  if (payments?.requireReference) requireFeature(deployed, "references");
  if (formatOf({ ...mandate, zone: zone === "UTC" ? undefined : zone }) > 1) requireFeature(deployed, "conditions");
}

export type Mandate = z.output<typeof fields>;
export type MandateBudget = z.output<typeof budget>;
export type Agent = z.output<typeof agent>;
export type Approver = z.output<typeof approver>;
export type Approvers = NonNullable<Mandate["approvers"]>;

export const OWNER_ALONE: Approvers = { accounts: ["owner"], quorum: 1 };

export const sameApprovers = (a: Approvers, b: Approvers): boolean =>
  a.quorum === b.quorum && a.accounts.toSorted().join() === b.accounts.toSorted().join();

export const isOwnerAlone = ({ accounts }: Approvers = OWNER_ALONE): boolean => accounts.join() === "owner";

/** What an agent may do where the file does not say. */
export const USUAL_RIGHTS = ["pay", "trade"] as const;

/** The same for all the budgets of one slice. */
export const sliceKey = (of: MandateBudget): string =>
  `${of.slice} ${of.slice === "payee" ? of.payee : of.slice === "stock" ? of.ticker : ""}`;

export const budgetKey = (of: MandateBudget): string => `${sliceKey(of)} ${of.period}`;

/** Whether the mandate lets anything be spent on a budget's slice. */
export function isInUse(of: MandateBudget, { trading, payments }: Mandate): boolean {
  if (of.slice === "everything") return true;
  if (of.slice === "stock") return trading?.tickers.includes(of.ticker) ?? false;
  const isListed = of.slice === "payee" && payments?.payees.some(({ address }) => address === of.payee);
  return isListed || payments?.unlisted !== undefined;
}

type Fault = [path: (string | number)[], message: string | false];

/** How many of the items before `index` have its key. */
const earlier = <Item>(items: readonly Item[], index: number, keyOf: (item: Item) => string): number =>
  items.slice(0, index).filter((item) => keyOf(item) === keyOf(items[index]!)).length;

const budgetFaults = (mandate: Mandate): Fault[] =>
  (mandate.budgets ?? []).map((each, index, all) => [
    ["budgets", index],
    (earlier(all, index, budgetKey) > 0 && "Another budget has this slice and period. Keep one") ||
      (earlier(all, index, sliceKey) >= BOUNDS.budgetsPerSlice &&
        `A slice may have ${BOUNDS.budgetsPerSlice} budgets at most. Remove one`) ||
      (!isInUse(each, mandate) &&
        (each.slice === "unlisted"
          ? "Unlisted payees are denied. Set payments.unlisted, or remove their budget"
          : `This ${each.slice} is not listed. List it, or remove its budget`)),
  ]);

const agentFaults = ({ agents = [], payments, guard }: Mandate): Fault[] =>
  agents.map(({ address, budgets = [] }, index) => [
    ["agents", index],
    (earlier(agents, index, (each) => each.address) > 0 && "Another agent has this address. Keep one") ||
      (payments?.payees.some((payee) => payee.address === address) &&
        "This agent is also a payee, so it could pay itself. Give each its own address") ||
      (guard?.address === address && "This agent is also the Guard. Give each its own key") ||
      (new Set(budgets.map(({ period }) => period)).size < budgets.length &&
        "Two of its budgets have one period. Keep one"),
  ]);

function approverFaults({ approvers: { accounts, quorum } = OWNER_ALONE, agents = [], guard }: Mandate): Fault[] {
  return [
    [
      ["approvers", "quorum"],
      quorum > accounts.length && "There are fewer approvers than that. Name more, or need fewer",
    ],
    ...accounts.map((account, index): Fault => [
      ["approvers", "accounts", index],
      (accounts.indexOf(account) < index && "This approver is named twice. Keep one") ||
        (agents.some(({ address }) => address === account) &&
          "This approver is also an agent, so it could approve itself. Give each its own key") ||
        (guard?.address === account && "This approver is also the Guard. Give each its own key"),
    ]),
  ];
}

function nameFaults({ version, payments, agents = [] }: Mandate): Fault[] {
  const named = [...(payments?.payees ?? []), ...agents];
  const shared = named.find((a) => named.some((b) => a.address !== b.address && nameKey(a.name) === nameKey(b.name)));
  // Format 1 has always taken this.
  return shared && version > 1 ? [[[], `Two addresses are called ${quote(shared.name)}. Rename one`]] : [];
}

/** Names on the record are the same whatever the case of their ASCII letters. */
export const nameKey = (text: string): string => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/**
 * The mandate as owners keep it. A null section allows nothing of its kind. A field of format 1 that is left out keeps its
 * on-chain value, as do the approvers. Any other of format 2 is off.
 */
export const mandateSchema = fields.superRefine((mandate, context) => {
  const { version, hours } = mandate;
  const faults: Fault[] = [
    [["version"], formatOf(mandate) > version && 'The file has rules of format 2. Write "version": 2'],
    [["hours", "from"], hours?.from === "24:00" && 'Hours start before "24:00". For midnight, write "00:00"'],
    [["hours"], !!hours && hours.from === hours.to && 'The span is empty. For whole days, write "00:00" to "24:00"'],
    ...budgetFaults(mandate),
    ...agentFaults(mandate),
    ...approverFaults(mandate),
    ...nameFaults(mandate),
  ];
  for (const [path, message] of faults) if (message) context.addIssue({ code: "custom", path, message });
});

/** A saved mandate, alone or inside all that `mandate compile --json` printed. */
export const mandateFileSchema = z.preprocess(
  (saved) => (typeof saved === "object" && saved && "mandate" in saved && "readback" in saved ? saved.mandate : saved),
  mandateSchema,
);

const SUFFIX: Record<Provider, string> = { bstock: "B", ondo: "on", xstocks: "x" };

/** The symbol of a provider's token for a ticker: "NVDAB", "NVDAon", "NVDAx". */
export const symbolOf = (ticker: string, provider: Provider): string => ticker + SUFFIX[provider];
