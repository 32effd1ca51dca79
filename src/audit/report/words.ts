// The record in plain words.
import { type Address, zeroAddress, zeroHash } from "viem";
import { dollars, PAR, percent, sum, usdOf } from "../../core/amounts.ts";
import { type Decided, type Entry, executionOf, type PaymentDecided, type TradeDecided } from "../../core/entry.ts";
import { isPriced, outcomeOf } from "../../core/reasons.ts";
import { type Limits, NO_THRESHOLD, PRICE_DECIMALS } from "../../core/terms.ts";
import { listOf, plural, printable, quote } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { Names, withNames } from "./names.ts";
import {
  budgetsInWords,
  causesInWords,
  conditionsInWords,
  grantTermsInWords,
  pastInWords,
  sumsInWords,
} from "./rule-words.ts";
import { amountInWords, type Tokens } from "../read/tokens.ts";

const price = (value: bigint): string => dollars(usdOf(PAR, PRICE_DECIMALS, value));

const wordsFor = (tokens: Tokens) => ({
  amount: (token: Address, value: bigint) => amountInWords(token, value, tokens[token]),
  symbol: (token: Address) => printable(tokens[token]?.symbol ?? token),
});

function limitsInWords({ perAction, perDay, total, approvalAbove, actionsPerDay }: Limits): string {
  const threshold = approvalAbove === NO_THRESHOLD ? "" : `, approval above ${dollars(approvalAbove)}`;
  return `${dollars(perAction)} an action, ${dollars(perDay)} and ${plural(actionsPerDay, "action")} a day, ${dollars(total)} in all${threshold}`;
}

function outcomeInWords(decided: Decided): string {
  const execution = executionOf(decided);
  if (!execution) return `${outcomeOf(decided.reasons)} (${decided.reasons.join(", ")})`;
  return { completed: "allowed", partial: "allowed, and partly paid", failed: "allowed, and nothing moved" }[execution];
}

const MOST_PAYOUTS_SHOWN = 16;

/** For a basket that was partly paid: who got nothing, and what left all the same. */
function shortfallInWords(decided: Decided, tokens: Tokens, { account }: Names): string {
  if (decided.kind !== "Payment" || executionOf(decided) !== "partial") return "";
  const { token, payouts } = decided.intent;
  const unpaid = payouts.filter((_, index) => !decided.paid[index]).map(({ payee }) => account(payee));
  const moved = sum(payouts.filter((_, index) => decided.paid[index]).map(({ amount }) => amount));
  return ` Not paid: ${listOf(unpaid)}. Only ${wordsFor(tokens).amount(token, moved)} moved.`;
}

function paymentInWords({ intent }: PaymentDecided, tokens: Tokens, { account }: Names): string {
  const { token, payouts, ref, memo, tab } = intent;
  const { amount } = wordsFor(tokens);
  const shown = payouts
    .slice(0, MOST_PAYOUTS_SHOWN)
    .map((one) => `${amount(token, one.amount)} to ${account(one.payee)}`);
  const more = payouts.length > shown.length ? [plural(payouts.length - shown.length, "other payout")] : [];
  const through = tab === undefined ? "" : tab === zeroAddress ? " through a new tab" : ` through the tab ${tab}`;
  const label = `${ref ? ` for ${quote(ref)}` : ""}${memo ? ` (${quote(memo)})` : ""}`;
  return `pay ${listOf([...shown, ...more]) || "nobody"}${through}${label}`;
}

function tradeInWords({ intent, commit }: TradeDecided, tokens: Tokens): string {
  const { amount } = wordsFor(tokens);
  const from = intent.fromWallet ? `the wallet${commit > 0 ? ` (commit ${commit})` : ""}` : "the Vault";
  return `swap ${amount(intent.tokenIn, intent.amountIn)} for at least ${amount(intent.tokenOut, intent.minOut)} from ${from}`;
}

/** The limits, usage and prices that a decision was made on. */
export function basisInWords(entry: Entry & Decided): string {
  const { limits, usage } = entry;
  const used = `${dollars(usage.dayUsd)} and ${plural(usage.dayActions, "action")} in the last 24 hours, ${dollars(usage.totalUsd)} in all`;
  const basis = `Limits: ${limitsInWords(limits)}. Spent before: ${used}; the grant had ${dollars(usage.grantRoom)} left.${sumsInWords(entry.grounds)}`;
  if (entry.kind === "Payment" || !isPriced(entry.reasons)) return basis;
  const { quote: posted, bounds, time } = entry;
  if (posted.price === 0n) return `${basis} The oracle had no price.`;
  const market = posted.halted ? "halted" : time < posted.sessionEndsAt ? "open" : "closed";
  const oracle = `Oracle: ${price(posted.price)}, ${time - posted.observedAt} s old, last close ${price(posted.lastClose)}, market ${market}`;
  return `${basis} ${oracle}. Bounds: ${percent(bounds.slippageBps)} slippage, ${percent(bounds.driftBps)} drift, ${dollars(bounds.positionCap)} a position.`;
}

const KINDS = {
  none: "unusable",
  stablecoin: "a stablecoin",
  stock: "a stock",
  scaledStock: "a stock with a multiplier",
};

/** One sentence for an entry of any kind, and one more for a decision's grounds. `describeRecord` adds the names. */
export function describeEntry(entry: Entry, tokens: Tokens): string {
  return entryInWords(entry, tokens, new Names());
}

/** The words for each entry of a whole record, with the name that each address had then. */
export const describeRecord = (entries: readonly Entry[], tokens: Tokens): string[] =>
  withNames(entries, (entry, names) => entryInWords(entry, tokens, names));

export function entryInWords(entry: Entry, tokens: Tokens, names: Names): string {
  const [{ amount, symbol }, { account }] = [wordsFor(tokens), names];
  const labels = { account, symbol };
  switch (entry.kind) {
    case "Payment":
    case "Trade": {
      const asked = entry.kind === "Payment" ? paymentInWords(entry, tokens, names) : tradeInWords(entry, tokens);
      const worth = isPriced(entry.reasons) ? `, worth ${dollars(entry.usd)}` : "";
      return `Grant ${names.grant(entry.intent.header.grant)} asked to ${asked}${worth}: ${outcomeInWords(entry)}.${shortfallInWords(entry, tokens, names)}${causesInWords(entry.grounds, labels)}`;
    }
    case "Created":
      return `The Covenant was created, with ${entry.owner} as its owner and governor.`;
    case "Settled": {
      const { commit, swapTx, tokenIn, amountIn, tokenOut, amountOut } = entry.settlement;
      const swap = `${amount(tokenIn, amountIn)} for ${amount(tokenOut, amountOut)} in ${swapTx}`;
      return `The wallet settled commit ${commit}: ${swapTx === zeroHash ? "no swap" : swap}.`;
    }
    case "Cancelled":
      return `The wallet cancelled commit ${entry.commit}.`;
    case "Declared":
      return `The wallet declared its transaction ${entry.txHash}.`;
    case "MandateSet": {
      const { limits, expiry, tokens: listed, payees } = entry.mandate;
      const lists = `${plural(listed.length, "token")} and ${plural(payees.length, "payee")}`;
      return `The governor set a mandate until ${isoTime(expiry)}: ${limitsInWords(limits)}; ${lists}.`;
    }
    case "OwnerLimitsSet":
      return `The owner set limits of their own: ${limitsInWords(entry.limits)}.`;
    case "TokenClassified":
      return `The owner classed ${symbol(entry.token)} as ${KINDS[entry.tokenKind]}.`;
    case "OracleSet":
      if (entry.oracle === zeroAddress) return "The owner left the Covenant with no oracle.";
      return `The owner chose the oracle ${entry.oracle}, which ${account(entry.updater)} updates.`;
    case "RoleProposed":
      return `${account(entry.account)} was offered the role of ${entry.role}.`;
    case "RoleSet":
      return `${account(entry.account)} became the ${entry.role}.`;
    case "WalletSet":
      return entry.wallet === zeroAddress
        ? "The owner released the wallet."
        : `${account(entry.wallet)} became the wallet.`;
    case "GuardDisabled":
      return `The guardian disabled the Guard ${account(entry.guard)}.`;
    case "FreezeSet":
      return `${account(entry.by)} left the Covenant ${entry.frozenByOwner || entry.frozenByGuardian ? "frozen" : "unfrozen"}.`;
    case "GrantIssued": {
      const { id, parent, terms } = entry;
      const issuer = parent === 0 ? "The owner" : `Grant ${parent}`;
      return `${issuer} issued grant ${id} to ${account(terms.key)}: ${grantTermsInWords(terms)}.`;
    }
    case "GrantRevoked":
      return `${account(entry.by)} revoked grant ${entry.id} and all below it.`;
    case "ApprovalSet":
      return entry.until === 0
        ? `The owner withdrew approval of ${entry.intent}.`
        : `The owner approved ${entry.intent} until ${isoTime(entry.until)}.`;
    case "DeficitLatched":
      return `The Vault was found ${amount(entry.token, entry.funds.book - entry.funds.balance)} under its book.`;
    case "DeficitCleared":
      return `The governor cleared the deficit in ${symbol(entry.token)}.`;
    case "Acknowledged":
      return `The owner acknowledged the finding ${entry.finding}: ${quote(entry.note)}.`;
    case "ConditionsSet":
      return `The governor set the conditions: ${conditionsInWords(entry.conditions)}.`;
    case "BudgetsSet": {
      const whose = entry.grant === 0 ? "The governor set the budgets" : `Grant ${entry.grant} was given its budgets`;
      return `${whose}: ${budgetsInWords(entry.budgets, entry.grant, labels)}.`;
    }
    case "PayeeAdded":
      return `The governor listed the payee ${account(entry.payee)}.`;
    case "Named":
      return entry.name === ""
        ? `The owner took the name from ${account(entry.account)}.`
        : `The owner gave ${account(entry.account)} the name ${quote(entry.name)}.`;
    case "FreeSalesPermitted":
      return `The owner ${entry.permitted ? "let" : "no longer lets"} the governor make sales free of the budgets.`;
    case "GrantEdited":
      return `${account(entry.by)} changed grant ${entry.id}: ${grantTermsInWords(entry.terms)}.`;
    case "GrantRotated":
      return `${account(entry.by)} gave grant ${entry.id} the new key ${account(entry.key)}, and ended all below it.`;
    case "PastImported":
      return pastInWords(entry.past, labels);
    case "ApproversSet":
      if (entry.quorum === 0) return "The owner chose to approve holds alone.";
      return `The owner named the approvers ${listOf(entry.accounts.map(account))}, of whom ${entry.quorum} must agree.`;
    case "Voted": {
      if (entry.until === 0) return `${account(entry.by)} took back their vote for ${entry.intent}.`;
      const repeats =
        entry.repeats > 0 ? `, knowing of ${plural(entry.repeats, "earlier payment")} of its reference` : "";
      const result =
        entry.approvedUntil > 0 ? `It is approved until ${isoTime(entry.approvedUntil)}` : "It needs more votes";
      return `${account(entry.by)} voted for ${entry.intent}${repeats}. ${result}.`;
    }
    case "Rejected":
      return `${account(entry.by)} rejected ${entry.intent}${entry.note && `: ${quote(entry.note)}`}.`;
    case "TabClosed":
      return `${account(entry.by)} closed the tab ${entry.tab}, which gave back ${dollars(entry.usd)}.`;
    case "SpendersSet":
      return `The owner let tabs pay by Permit2 through ${listOf(entry.spenders.map(account)) || "no spender"}.`;
  }
}
