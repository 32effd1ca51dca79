import { CAUSE_RULES } from "../../../src/browser.ts";
import type { Cause, Reason } from "../../../src/core/index.ts";

const MEANINGS: Record<Reason, string> = {
  Frozen: "spending was frozen",
  MandateExpired: "no mandate was in force",
  GrantInactive: "the grant had expired",
  RightMissing: "the grant lacks that right",
  InvalidAmount: "an amount was not valid",
  IntentExpired: "its deadline had passed",
  AlreadyUsed: "it had been decided before",
  StaleMandateVersion: "it was made under older rules",
  GuardSignatureInvalid: "it lacked the Guard's signature",
  TokenNotAllowed: "a token is not on the list",
  PayeeNotAllowed: "a payee is not on the list",
  RouterNotAllowed: "the router is not on the list",
  TooManyPayees: "too many payees for one payment",
  NotionalExceeded: "over the limit for one action",
  DailyNotionalExceeded: "over the dollars for 24 hours",
  DailyCountExceeded: "over the actions for 24 hours",
  BudgetExceeded: "over the total or the grant's budget",
  InsufficientFunds: "not enough money",
  Deficit: "the Vault was short of its books",
  OracleStale: "the price was too old",
  OracleHalted: "trading was halted",
  MultiplierChanged: "the stock's multiplier had changed, as in a split",
  SlippageTooLoose: "it would accept too bad a price",
  ClosedMarketDrift: "too far from the last close, with the market closed",
  PositionLimit: "over the most that may be held of one stock",
  CommitOpen: "the wallet had another commit open",
  ApprovalRequired: "over the approval threshold",
  Repeat: "a repeat of a recent payment",
  OutsideHours: "outside the hours that the mandate allows",
};

/** Budgets and conditions share their reasons with older rules, so where the record gives one, it says what is meant. */
const CAUSE_MEANINGS: Record<Cause, string> = {
  Budget: "over a budget",
  Hours: "outside the mandate's hours",
  MarketClosed: "the market was closed",
  Reserve: "it would spend the reserve",
  Share: "over the stock's share of the portfolio",
  UnlistedCap: "over the limit for one payment to unlisted payees",
  UnlistedHeld: "an unlisted payee needs approval",
  SaleHeld: "a sale needs approval",
  NoSales: "the mandate allows no sales",
  NoReference: "it had no reference",
  ReferenceUsed: "its reference was paid already",
};

function meaningsOf(reason: Reason, causes: readonly Cause[]): string[] {
  const behind = causes.filter((cause) => CAUSE_RULES[cause].reason === reason);
  return behind.length > 0 ? behind.map((cause) => CAUSE_MEANINGS[cause]) : [MEANINGS[reason]];
}

export const Reasons = ({ of, causes = [] }: { of: readonly Reason[]; causes?: readonly Cause[] }) =>
  of.length > 0 && (
    <p className="text-sm font-medium">Why: {of.flatMap((reason) => meaningsOf(reason, causes)).join("; ")}.</p>
  );
