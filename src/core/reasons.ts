/** Every rule that an intent can fail, in the order of the bits in a decision's mask. */
export const REASONS = [
  "Frozen",
  "MandateExpired",
  "GrantInactive",
  "RightMissing",
  "InvalidAmount",
  "IntentExpired",
  "AlreadyUsed",
  "StaleMandateVersion",
  "GuardSignatureInvalid",
  "TokenNotAllowed",
  "PayeeNotAllowed",
  "RouterNotAllowed",
  "TooManyPayees",
  "NotionalExceeded",
  "DailyNotionalExceeded",
  "DailyCountExceeded",
  "BudgetExceeded",
  "InsufficientFunds",
  "Deficit",
  "OracleStale",
  "OracleHalted",
  "MultiplierChanged",
  "SlippageTooLoose",
  "ClosedMarketDrift",
  "PositionLimit",
  "CommitOpen",
  "ApprovalRequired",
  "Repeat",
  "OutsideHours",
] as const;

/** The budgets and conditions, several of which share a reason, in the order of the bits in a decision's grounds. */
export const CAUSES = [
  "Budget",
  "Hours",
  "MarketClosed",
  "Reserve",
  "Share",
  "UnlistedCap",
  "UnlistedHeld",
  "SaleHeld",
  "NoSales",
  "NoReference",
  "ReferenceUsed",
] as const;

export type Reason = (typeof REASONS)[number];
export type Cause = (typeof CAUSES)[number];
export type Outcome = "allowed" | "denied" | "held";
export type Execution = "completed" | "partial" | "failed";

/** The owner's approval lifts these, and only these. */
export const isHold = (reason: Reason): boolean => reason === "ApprovalRequired" || reason === "Repeat";

/** Without these, an intent has a value in dollars, and limits, market rules and holds were applied to it. */
export const isPriced = (reasons: readonly Reason[]): boolean =>
  !reasons.includes("InvalidAmount") && !reasons.includes("TokenNotAllowed");

export const reasonsIn = (mask: number): Reason[] => REASONS.filter((_, bit) => (mask >>> bit) & 1);

export const causesIn = (mask: number): Cause[] => CAUSES.filter((_, bit) => (mask >>> bit) & 1);

export function outcomeOf(reasons: readonly Reason[]): Outcome {
  if (reasons.length === 0) return "allowed";
  return reasons.every(isHold) ? "held" : "denied";
}
