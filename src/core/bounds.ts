import { DAY, HOUR, MINUTE } from "./time.ts";

/** The hard-coded bounds of the contracts. */
export const BOUNDS = {
  /** $1 billion, in micro-dollars: the most that any dollar limit may be. */
  usd: 10n ** 15n,
  actionsPerDay: 10_000,
  /** From the moment a mandate is set. */
  lifetimeSeconds: 5 * 366 * DAY,
  slippageBps: 2_000,
  driftBps: 2_000,
  payeesPerPayment: 16,
  repeatWindowSeconds: 30 * DAY,
  oracleAgeSeconds: { least: MINUTE, most: 24 * HOUR },
  /** Tokens that the owner may ever classify. */
  tokens: 64,
  payees: 256,
  routers: 8,
  grantDepth: 8,
  /** Payees, and tokens, in one grant's scope. */
  scope: 64,
  /** In one mandate, besides its grants'. */
  budgets: 256,
  budgetsPerSlice: 3,
  /** Changes of a zone's offset. */
  clockChanges: 32,
  offsetMinutes: { least: -12 * 60, most: 14 * 60 },
  /** Of an address's name, or a zone's. */
  nameBytes: 64,
  /** Addresses that the owner may ever name. */
  names: 1_024,
  /** Intents in one batch. */
  batch: 64,
  /** Of a payment's reference. */
  refBytes: 64,
  /** Of a payment's memo, or a rejection's note. */
  noteBytes: 280,
  approvers: 5,
  /** Contracts through which tabs may pay by Permit2. */
  spenders: 8,
  openTabs: 4_096,
  tabSeconds: DAY,
  guardSignatureSeconds: 15 * MINUTE,
  commitSeconds: 10 * MINUTE,
  /** How long a wallet can still settle once it is released. */
  lateSettleSeconds: DAY,
  /** Amounts in base units stay under this, alone and summed. */
  amount: 2n ** 128n,
} as const;
