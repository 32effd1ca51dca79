import { CAUSE_RULES } from "../../../src/browser.ts";
import type { Cause, Reason } from "../../../src/core/index.ts";
import type { Unlisted } from "../../../src/reports/index.ts";
import { Sentence } from "./words.tsx";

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

interface Why {
  of: readonly Reason[];
  causes?: readonly Cause[];
  unlisted?: readonly Unlisted[];
}

const LISTS: Partial<Record<Reason, string>> = {
  PayeeNotAllowed: "payees",
  TokenNotAllowed: "tokens",
  RouterNotAllowed: "routers",
};

function meaningsOf(reason: Reason, { causes = [], unlisted = [] }: Why): string[] {
  const particulars = [
    ...causes.filter((cause) => CAUSE_RULES[cause].reason === reason).map((cause) => CAUSE_MEANINGS[cause]),
    ...unlisted
      .filter((one) => one.reason === reason)
      .map(
        ({ address, grant }) =>
          `${address} is not among ${grant ? `grant ${grant}'s` : "the mandate's"} ${LISTS[reason]}`,
      ),
  ];
  return particulars.length > 0 ? particulars : [MEANINGS[reason]];
}

export const whyOf = (why: Why): string => why.of.flatMap((reason) => meaningsOf(reason, why)).join("; ");

export const Reasons = (why: Why) =>
  why.of.length > 0 && (
    <p className="text-sm font-medium">
      Why: <Sentence brief>{whyOf(why)}</Sentence>.
    </p>
  );
