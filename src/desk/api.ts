// What the Desk's HTTP API takes and gives. This module runs in a browser.
import { z } from "zod";
import { formatUsd, parseUsd } from "../core/amounts.ts";
import { paymentSchema } from "../core/intent.ts";
import { REASONS } from "../core/reasons.ts";
import { addressSchema, bigintSchema, bytesSchema, hashSchema, parsedBy } from "../core/schemas.ts";
import { itemSchema, offerSchema } from "./offers/snapshot.ts";
import { type Rule, RULES } from "../core/guard-rules.ts";

export const REQUEST_LIMITS = { listCharacters: 4_000, lines: 50, quantity: 100_000, periods: 1_000 } as const;

/** The agents are at work. */
export const WORKING = [
  "received",
  "parsed",
  "researched",
  "assessed",
  "proposed",
  "cleared",
  "hashed",
  "approved",
] as const;
/** Nothing happens until the owner acts. */
export const WAITING = ["awaiting-acknowledgement", "escalated", "awaiting-approval"] as const;
export const ENDED = [
  "paid",
  "partly-paid",
  "failed",
  "denied",
  "blocked",
  "unmatched",
  "cancelled",
  "expired",
] as const;

export const OPEN = [...WORKING, ...WAITING] as const;

export const stateSchema = z.enum([...WORKING, ...WAITING, ...ENDED]);
export type RequestState = z.output<typeof stateSchema>;

export const isWorking = (state: RequestState): boolean => WORKING.some((working) => working === state);
export const hasEnded = (state: RequestState): boolean => ENDED.some((ended) => ended === state);

export const usdSchema = parsedBy((text) => formatUsd(parseUsd(text)));
const timeSchema = z.iso.datetime();
const nameSchema = z.string().min(1).max(200);
export const offerIdsSchema = z.array(nameSchema).max(REQUEST_LIMITS.lines);
export const quantitySchema = z.int().min(1).max(REQUEST_LIMITS.quantity);
export const periodsSchema = z.int().min(1).max(REQUEST_LIMITS.periods);

export const newRequestSchema = z
  .strictObject({
    list: z
      .string()
      .trim()
      .min(1, "Say what to buy")
      .max(REQUEST_LIMITS.listCharacters)
      .refine((list) => !/\p{Cs}/u.test(list), "It has half of a character"),
    budgetUsd: usdSchema.optional(),
    avoid: z.array(nameSchema).max(256).optional(),
    /** A stablecoin's symbol or address. By default USDT, or the first stablecoin of a mandate without it. */
    token: nameSchema.optional(),
  })
  .meta({ id: "NewRequest" });

/** `accept` acknowledges REVIEW offers; `decline` has the basket picked again without them. */
export const acknowledgementSchema = z
  .strictObject({ accept: offerIdsSchema.default([]), decline: offerIdsSchema.default([]) })
  .meta({ id: "Acknowledgement" });

export const needSchema = z.strictObject({ item: nameSchema, quantity: quantitySchema, periods: periodsSchema });

const gradeSchema = z.enum(["ALLOW", "REVIEW", "BLOCK"]);

export const findingSchema = z
  .strictObject({ rule: z.enum(Object.keys(RULES.verdicts) as Rule[]), verdict: gradeSchema, reason: z.string() })
  .meta({ id: "Finding" });

export const verdictSchema = z
  .strictObject({
    offer: z.string(),
    item: z.string(),
    vendor: z.string().nullable(),
    /** From the owner's address book, never from the offer. */
    payee: addressSchema.nullable(),
    unitUsd: usdSchema.nullable(),
    medianUsd: usdSchema.nullable(),
    /** floor(unit price × 10,000 / median). */
    ratio: z.number().nullable(),
    verdict: gradeSchema,
    findings: z.array(findingSchema),
  })
  .meta({ id: "Verdict" });

/** What verdicts rest on: the snapshot's hash, the rules' hash and the chain's time. */
export const assessedSchema = z.strictObject({
  snapshot: hashSchema,
  synthetic: z.boolean(),
  rulesHash: hashSchema,
  at: timeSchema,
});

export const lineSchema = needSchema
  .extend({ offer: z.string(), vendor: z.string(), payee: addressSchema, usd: usdSchema })
  .meta({ id: "Line" });

/** A payment in JSON. `paymentSchema.parse` gives the one that the client's functions take. The Desk funds no tab. */
export const intentSchema = paymentSchema
  .omit({ tab: true })
  .extend({ payouts: z.array(z.strictObject({ payee: addressSchema, amount: bigintSchema.transform(String) })) })
  .meta({ id: "Intent" });

export const adviceSchema = z
  .strictObject({
    adviser: z.enum(["parser", "researcher", "explainer", "critic", "monitor"]),
    /** There is no "allow": `clear` only means that the adviser raised nothing. */
    outcome: z.enum(["unavailable", "clear", "defer", "escalate"]),
    text: z.string(),
  })
  .meta({ id: "Advice" });

/** The client's decision, of which these fields are the ones that the Desk relies on. */
export const decisionSchema = z
  .object({
    outcome: z.enum(["allowed", "denied", "held"]),
    reasons: z.array(z.enum(REASONS)),
    explanations: z.array(z.object({ reason: z.enum(REASONS), message: z.string() })),
    usd: usdSchema,
    intent: hashSchema,
    /** Absent where the contract would have denied it, and it was not sent. */
    tx: hashSchema.optional(),
    execution: z.enum(["completed", "partial", "failed"]).optional(),
    payouts: z
      .array(
        z.object({ payee: addressSchema, name: z.string(), amount: z.string(), token: z.string(), paid: z.boolean() }),
      )
      .optional(),
    repeatOf: hashSchema.optional(),
  })
  .meta({ id: "Decision" });

/** A source or a page that gave no offer, and why. */
const skippedSchema = z.strictObject({ source: z.string(), reason: z.string() }).meta({ id: "Skipped" });

export const summarySchema = z
  .object({
    id: z.string(),
    state: stateSchema,
    /** Where the request stands, in a sentence. */
    message: z.string(),
    createdAt: timeSchema,
    list: z.string(),
    totalUsd: usdSchema,
    /** Why the agents cannot go on for now, and what would mend it. They try again. */
    stall: z.string().optional(),
    /** It has ended unpaid, and the Desk follows its intent until nothing can pay that. */
    lingers: z.literal(true).optional(),
  })
  .meta({ id: "RequestSummary" });

export const requestSchema = summarySchema
  .extend({
    /** The key that sends its payment. A Desk with another key can read it, and cannot carry it on. */
    payer: addressSchema,
    token: z.string(),
    budgetUsd: usdSchema.nullable(),
    avoid: z.array(z.string()),
    needs: z.array(needSchema),
    /** Parts of the list that name nothing in the catalogue. */
    unmatched: z.array(z.string()),
    /** Items that no permitted offer supplies. */
    unfilled: z.array(z.string()),
    items: z.array(itemSchema),
    offers: z.array(offerSchema),
    skipped: z.array(skippedSchema).optional(),
    verdicts: z.array(verdictSchema),
    assessed: assessedSchema.nullable(),
    lines: z.array(lineSchema),
    /** Offers in the basket that still need the owner's acknowledgement. */
    review: z.array(z.string()),
    acknowledged: z.array(z.string()),
    declined: z.array(z.string()),
    /** Why the Guard refused the basket. */
    findings: z.array(findingSchema),
    advice: z.array(adviceSchema),
    /** The first request for the same basket, where one was open or lately paid when this one was hashed. */
    repeats: z.string().optional(),
    intent: intentSchema.nullable(),
    /** What the owner approves on chain. */
    intentHash: hashSchema.nullable(),
    /** Null where the mandate names no Guard. */
    guardPass: bytesSchema.nullable(),
    /** While it awaits approval, the hold if there is one; then the decision that used the intent up. */
    decision: decisionSchema.nullable(),
  })
  .meta({ id: "Request" });

export const eventSchema = z
  .object({
    /** Counts from 1 within a request. It is the Server-Sent Event's id. */
    id: z.int(),
    at: timeSchema,
    actor: z.enum(["owner", "parser", "researcher", "guard", "coordinator", "adviser", "payer", "contract"]),
    /** The request's state after the event. */
    state: stateSchema,
    message: z.string(),
  })
  .meta({ id: "Event" });

export const catalogueSchema = z
  .object({ synthetic: z.boolean(), snapshot: hashSchema, items: z.array(itemSchema), vendors: z.array(z.string()) })
  .meta({ id: "Catalogue" });

/** Sign `message` with the owner's wallet (`personal_sign`) and post it back for a session. */
export const challengeSchema = z.object({ message: z.string().max(2_000), owner: addressSchema });
export const signInSchema = z.object({ message: z.string().max(2_000), signature: bytesSchema });
export const sessionSchema = z.object({ token: z.string(), expiresInSeconds: z.int() });

export const errorSchema = z
  .object({ error: z.object({ code: z.string(), message: z.string() }) })
  .meta({ id: "Error" });

export type NewRequest = z.output<typeof newRequestSchema>;
export type Acknowledgement = z.output<typeof acknowledgementSchema>;
export type Need = z.output<typeof needSchema>;
export type Skipped = z.output<typeof skippedSchema>;
export type Finding = z.output<typeof findingSchema>;
export type GuardVerdict = z.output<typeof verdictSchema>;
export type Assessed = z.output<typeof assessedSchema>;
export type Line = z.output<typeof lineSchema>;
export type DeskIntent = z.output<typeof intentSchema>;
export type Advice = z.output<typeof adviceSchema>;
export type DeskDecision = z.output<typeof decisionSchema>;
export type RequestSummary = z.output<typeof summarySchema>;
export type DeskRequest = z.output<typeof requestSchema>;
export type DeskEvent = z.output<typeof eventSchema>;
export type Catalogue = z.output<typeof catalogueSchema>;
