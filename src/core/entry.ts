import type { Address, Hex } from "viem";
import type { ContractVersion } from "./features.ts";
import type { Approval, Payment, Trade } from "./intent.ts";
import type { Cause, Execution, Reason } from "./reasons.ts";
import type {
  Approvers,
  Budget,
  Conditions,
  Funds,
  GrantTerms,
  Holding,
  Limits,
  Listing,
  MandateTerms,
  Past,
  Quote,
  Settlement,
  TokenKind,
} from "./terms.ts";

/** What budgets and conditions had to do with a decision. */
export interface Grounds {
  /** Those that failed. One that is a hold stays here after an approval has lifted it. */
  causes: Cause[];
  /** The Vault's stablecoins, where the reserve applies. Otherwise zero. */
  stablecoinsUsd: bigint;
  /** Where the share applies. Otherwise zero. */
  portfolioUsd: bigint;
  /** The first that failed. `grant` is zero unless the slice is a grant. */
  budget?: Budget & { grant: number };
}

/** What every decision was made on. `usage` is from before it. */
export interface Basis {
  /** The lower of the mandate's and the owner's. */
  limits: Limits;
  usage: { dayUsd: bigint; dayActions: number; totalUsd: bigint; grantRoom: bigint };
  reasons: Reason[];
  usd: bigint;
  /** Absent where it would be empty and all zero. */
  grounds?: Grounds;
}

/** Balances and prices in a decision are from before it, and are zero where it was not priced (see `isPriced`). */
export interface PaymentDecided extends Basis {
  kind: "Payment";
  intent: Payment;
  funds: Funds;
  /** For each payout, whether it left the Vault. */
  paid: boolean[];
  /** "0x" without a Guard. */
  guardPass: Hex;
  /** With a reference or a memo: how often its payees had been paid for that reference. */
  repeats?: number;
  /** For a tab's payment: where the money went. It is zero where a tab was to open and did not. */
  tab?: Address;
}

export interface TradeDecided extends Basis {
  kind: "Trade";
  intent: Trade;
  bounds: Omit<Listing, "token">;
  quote: Quote;
  /** Zero unless the stock is scaled and has a price. */
  liveMultiplier: bigint;
  /** Of the account that trades: the Vault, or the wallet for a commit. */
  fundsIn: Funds;
  fundsOut: Funds;
  /** For a buy while a wallet is enrolled, the other account's balance of the stock. */
  heldElsewhere: bigint;
  pendingUsd: bigint;
  /** The number of an allowed commit among its wallet's. Otherwise zero. */
  commit: number;
  /** What a swap from the Vault moved. Both are zero if it failed. */
  spent: bigint;
  received: bigint;
}

export type Decided = PaymentDecided | TradeDecided;

export const ROLES = ["owner", "governor", "guardian", "wallet"] as const;
type Role = (typeof ROLES)[number];

export type EntryBody =
  | Decided
  | {
      kind: "Created";
      chainId: bigint;
      covenant: Address;
      vault: Address;
      /** Also the first governor. */
      owner: Address;
      /** Both are zero where there is no oracle. */
      oracle: Address;
      updater: Address;
      contractVersion: ContractVersion;
    }
  /** The balances are the wallet's, as the settlement is recorded. */
  | { kind: "Settled"; wallet: Address; settlement: Settlement; balanceIn: bigint; balanceOut: bigint }
  | { kind: "Cancelled"; wallet: Address; commit: number }
  | { kind: "Declared"; wallet: Address; txHash: Hex; txBlock: bigint }
  /** With the holdings of each listed token. */
  | { kind: "MandateSet"; mandate: MandateTerms; holdings: readonly Holding[] }
  | { kind: "OwnerLimitsSet"; limits: Limits }
  | { kind: "TokenClassified"; token: Address; tokenKind: TokenKind; decimals: number; holdings: readonly Holding[] }
  | { kind: "OracleSet"; oracle: Address; updater: Address }
  | { kind: "RoleProposed" | "RoleSet"; role: Role; account: Address }
  /** With each wallet's holdings of every classified token. The zero address is no wallet, and has none. */
  | { kind: "WalletSet"; previous: Address; wallet: Address; closing: readonly Holding[]; opening: readonly Holding[] }
  | { kind: "GuardDisabled"; guard: Address }
  | { kind: "FreezeSet"; by: Address; frozenByOwner: boolean; frozenByGuardian: boolean }
  | { kind: "GrantIssued"; id: number; parent: number; terms: GrantTerms }
  | { kind: "GrantRevoked"; id: number; by: Address }
  | { kind: "ApprovalSet"; intent: Hex; until: number }
  /** The funds are from before the book is reset. */
  | { kind: "DeficitLatched" | "DeficitCleared"; token: Address; funds: Funds }
  | { kind: "Acknowledged"; finding: Hex; note: string }
  | { kind: "ConditionsSet"; conditions: Conditions }
  /** All of one grant's budgets, or with `grant` zero all of the mandate's, as they were given. */
  | { kind: "BudgetsSet"; grant: number; budgets: readonly Budget[] }
  | { kind: "PayeeAdded"; payee: Address }
  | { kind: "Named"; account: Address; name: string }
  | { kind: "FreeSalesPermitted"; permitted: boolean }
  /** The grant's `BudgetsSet` comes next. After `GrantIssued`, it does so only if there are any. */
  | { kind: "GrantEdited"; id: number; by: Address; terms: GrantTerms }
  | { kind: "GrantRotated"; id: number; by: Address; key: Address }
  | { kind: "PastImported"; past: Past }
  | ({ kind: "ApproversSet" } & Approvers)
  /** `approvedUntil` is how long enough of the votes last, with this one. */
  | ({ kind: "Voted"; approvedUntil: number } & Approval)
  | { kind: "Rejected"; intent: Hex; by: Address; note: string }
  /** `returned` is what the Vault gained, and `usd` what was credited for it. */
  | { kind: "TabClosed"; tab: Address; by: Address; returned: bigint; usd: bigint }
  | { kind: "SpendersSet"; spenders: readonly Address[] };

export interface EntryHeader {
  /** From 1. */
  number: number;
  /** The block of the entry before; zero for the first. */
  previousBlock: number;
  time: number;
  /** The hash of the intent, or else the tab or the transaction, that the entry is about. Otherwise zero. */
  subject: Hex;
}

/** One entry of the record. */
export type Entry = EntryHeader & EntryBody;

export const isDecided = <Body extends EntryBody>(entry: Body): entry is Body & Decided =>
  entry.kind === "Payment" || entry.kind === "Trade";

/** Where each payout's money was sent: to its payee, or into that payee's tab. */
export const transfersOf = ({ intent, tab }: PaymentDecided): { to: Address; amount: bigint }[] =>
  intent.payouts.map(({ payee, amount }) => ({ to: tab ?? payee, amount }));

/** What came of an allowed decision. A commit has done its part once it is open. */
export function executionOf(decided: Decided): Execution | undefined {
  if (decided.reasons.length > 0) return undefined;
  if (decided.kind === "Trade") return decided.intent.fromWallet || decided.received > 0n ? "completed" : "failed";
  if (decided.paid.every(Boolean)) return "completed";
  return decided.paid.includes(true) ? "partial" : "failed";
}
