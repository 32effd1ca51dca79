// Tries an intent against a mandate that is not signed yet. The contract knows only the one in force, so the model decides.
import { type Address, decodeFunctionData, type Hex, zeroAddress, zeroHash } from "viem";
import { Covenant } from "../chain/generated/Covenant.ts";
import type { Connection } from "../client/covenant/connection.ts";
import { explain } from "../client/decision/explain.ts";
import { readGrant } from "../client/grant/grants.ts";
import { buildPayment, buildTrade, type PaymentRequest, type TradeRequest } from "../client/intent/build.ts";
import { planMandate, type PlannedCall } from "../client/mandate/current.ts";
import type { Decision } from "../client/decision/decision.ts";
import { readState, type State, tokenIn } from "../client/covenant/state.ts";
import { formatUsd } from "../core/amounts.ts";
import type { Entry, EntryBody } from "../core/entry.ts";
import { namedBudget, namedConditions } from "../core/enums.ts";
import { InputError, UnavailableError } from "../core/errors.ts";
import { hashIntent, isPayment, type Trade } from "../core/intent.ts";
import { outcomeOf } from "../core/reasons.ts";
import type { Funds, Quote } from "../core/terms.ts";
import type { Mandate } from "../mandate/file.ts";
import { apply } from "../model/apply.ts";
import { budgetsOf } from "../model/budgets.ts";
import { decidePayment, decideTrade } from "../model/decide.ts";
import { portfolioOf, stablecoinsOf } from "../model/holdings.ts";
import type { Sums, TradeFacts } from "../model/market.ts";
import { isListed, limitsOf, mandateOf, type ModelState } from "../model/state.ts";
import { grantIn, stateAfter } from "./remembered.ts";

export type Rehearsal = Pick<Decision, "outcome" | "reasons" | "explanations" | "usd">;

const NO_FUNDS: Funds = { balance: 0n, book: 0n, withdrawn: 0n };
const NO_QUOTE: Quote = { price: 0n, lastClose: 0n, observedAt: 0, sessionEndsAt: 0, multiplier: 0n, halted: false };

/** The entries that one of a mandate's calls would write, as far as they bear on a decision under a present grant. */
function entriesFor(data: Hex, by: Address): EntryBody[] {
  const { functionName, args } = decodeFunctionData({ abi: Covenant.abi, data });
  switch (functionName) {
    case "multicall":
      return args[0].flatMap((call) => entriesFor(call, by));
    case "setMandate":
      return [{ kind: "MandateSet", mandate: args[0], holdings: [] }];
    case "setConditions":
      return [{ kind: "ConditionsSet", conditions: namedConditions(args[0]) }];
    case "setBudgets":
      return [{ kind: "BudgetsSet", grant: 0, budgets: args[0].map(namedBudget) }];
    case "addPayee":
      return [{ kind: "PayeeAdded", payee: args[0] }];
    case "editGrant":
      return [
        { kind: "GrantEdited", id: args[0], by, terms: args[1] },
        { kind: "BudgetsSet", grant: args[0], budgets: args[2].map(namedBudget) },
      ];
    default:
      return [];
  }
}

/** What the Covenant would remember once the calls were made, but with no Guard and with today's mandate version. */
function memoryAfter(entries: readonly Entry[], calls: readonly PlannedCall[], { now, roles }: State): ModelState {
  const memory = stateAfter(entries);
  const { version } = memory;
  for (const body of calls.flatMap(({ data, role }) => entriesFor(data, roles[role]))) {
    apply(memory, { ...body, number: memory.count + 1, previousBlock: 0, time: now, subject: zeroHash });
  }
  return { ...memory, version, mandate: { ...mandateOf(memory), guard: zeroAddress } };
}

function sumsOf(state: State, memory: ModelState): Sums["grounds"] {
  const inVault = (token: Address) => tokenIn(state, token)?.vault.balance ?? 0n;
  const held = (token: Address) => inVault(token) + (tokenIn(state, token)?.wallet ?? 0n);
  const quoteOf = (token: Address) => tokenIn(state, token)?.quote ?? NO_QUOTE;
  return {
    stablecoinsUsd: stablecoinsOf(memory, inVault),
    portfolioUsd: portfolioOf(memory, held, quoteOf, state.now),
  };
}

function marketOf(state: State, { tokenIn: given, tokenOut: got }: Trade): TradeFacts {
  const [from, to] = [tokenIn(state, given), tokenIn(state, got)];
  const quote = from?.quote ?? to?.quote ?? NO_QUOTE;
  const [fundsIn, fundsOut] = [from?.vault ?? NO_FUNDS, to?.vault ?? NO_FUNDS];
  return { quote, liveMultiplier: quote.multiplier, fundsIn, fundsOut, heldElsewhere: to?.wallet ?? 0n };
}

/** The client's state as it would read, so that each reason is worded with the new figures. */
function under(state: State, memory: ModelState): State {
  const mandate = mandateOf(memory);
  const { expiry, repeatWindow, oracleMaxAge, payeesPerPayment } = mandate;
  const tokens = state.tokens.map((token) => ({
    ...token,
    listed: isListed(memory, token.address),
    ...mandate.tokens.find((one) => one.token === token.address),
  }));
  return {
    ...state,
    mandate,
    limits: limitsOf(memory),
    conditions: memory.conditions,
    budgets: budgetsOf(memory, 0, state.now),
    tokens,
    terms: { ...state.terms, expiry, repeatWindow, oracleMaxAge, payeesPerPayment },
  };
}

/**
 * The decision that a request from the Vault would get if `mandate` were in force, with today's usage, balances
 * and prices. It supposes that the Guard signs, and that no split has outrun the oracle. Nothing is sent.
 *
 * @param entries The whole record, from `readRecord`.
 */
export async function rehearse(
  connection: Connection,
  entries: readonly Entry[],
  mandate: Mandate,
  request: (PaymentRequest | Omit<TradeRequest, "fromWallet">) & { grant: number },
): Promise<Rehearsal> {
  const [state, grant] = await Promise.all([readState(connection), readGrant(connection, request.grant)]);
  if (entries.length !== state.head.count) {
    throw new UnavailableError("RECORD_BEHIND", "The record has entries that are not read yet. Try again in a moment.");
  }
  const { terms, transactions } = await planMandate(connection, state, mandate);
  // The pool's own price, with nothing off it: what the client's minimum rises to where the bounds are tight.
  const intent =
    "payouts" in request
      ? await buildPayment(connection, grant.key, request)
      : await buildTrade(connection, grant.key, { ...request, slippageBps: 0 });
  const used = isPayment(intent) ? [intent.token] : [intent.tokenIn, intent.tokenOut];
  const unknown = terms.tokens.find(({ token }) => used.includes(token) && !tokenIn(state, token));
  if (unknown) {
    throw new InputError(
      "NEW_TOKEN",
      `${unknown.token} is new to this Covenant, so it can be tried only once the mandate is signed.`,
    );
  }

  const memory = memoryAfter(entries, transactions, state);
  const occasion = { grant: memory.grants.get(grant.id)!, hash: hashIntent(connection, intent), now: state.now };
  const sums = { grounds: sumsOf(state, memory) };
  const { reasons, usd, grounds } = isPayment(intent)
    ? decidePayment(memory, intent, occasion, {
        funds: tokenIn(state, intent.token)?.vault ?? NO_FUNDS,
        guardPass: "0x",
        guardSigned: true,
        ...sums,
      })
    : decideTrade(memory, intent, occasion, { ...marketOf(state, intent), ...sums });
  const explanations = explain({
    connection,
    state: under(state, memory),
    grant: grantIn(memory, occasion.grant, state.now),
    delisted: [...memory.everListed].filter((payee) => !mandateOf(memory).payees.includes(payee)),
    intent,
    reasons,
    usd,
    grounds,
  });
  return { outcome: outcomeOf(reasons), reasons, explanations, usd: formatUsd(usd) };
}
