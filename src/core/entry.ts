import type { Address, Hex } from "viem";
import type { Payment, Trade } from "./intent.ts";
import type { Execution, Reason } from "./reasons.ts";
import type {
  Funds,
  GrantTerms,
  Holding,
  Limits,
  Listing,
  MandateTerms,
  Quote,
  Settlement,
  TokenKind,
} from "./terms.ts";

/** What every decision was made on. `usage` is from before it. */
export interface Basis {
  /** The lower of the mandate's and the owner's. */
  limits: Limits;
  usage: { dayUsd: bigint; dayActions: number; totalUsd: bigint; grantRoom: bigint };
  reasons: Reason[];
  usd: bigint;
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
      oracle: Address;
      updater: Address;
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
  | { kind: "Acknowledged"; finding: Hex; note: string };

export interface EntryHeader {
  /** From 1. */
  number: number;
  /** The block of the entry before; zero for the first. */
  previousBlock: number;
  time: number;
  /** A decision's or approval's intent hash, or the transaction that the entry names. Otherwise zero. */
  subject: Hex;
}

/** One entry of the record. */
export type Entry = EntryHeader & EntryBody;

export const isDecided = <Body extends EntryBody>(entry: Body): entry is Body & Decided =>
  entry.kind === "Payment" || entry.kind === "Trade";

/** What came of an allowed decision. A commit has done its part once it is open. */
export function executionOf(decided: Decided): Execution | undefined {
  if (decided.reasons.length > 0) return undefined;
  if (decided.kind === "Trade") return decided.intent.fromWallet || decided.received > 0n ? "completed" : "failed";
  if (decided.paid.every(Boolean)) return "completed";
  return decided.paid.includes(true) ? "partial" : "failed";
}
