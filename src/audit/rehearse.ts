// Tries an intent against a mandate that is not signed yet. The contract knows only the one in force, so the model decides.
import { zeroAddress } from "viem";
import type { Connection } from "../client/connection.ts";
import { explain } from "../client/explain.ts";
import { readGrant } from "../client/grants.ts";
import { buildPayment, buildTrade, type PaymentRequest, type TradeRequest } from "../client/intents.ts";
import { planMandate } from "../client/mandates.ts";
import type { Decision } from "../client/results.ts";
import { readState, type State, tokenIn } from "../client/state.ts";
import { formatUsd } from "../core/amounts.ts";
import type { Entry } from "../core/entry.ts";
import { InputError, UnavailableError } from "../core/errors.ts";
import { hashIntent, isPayment, type Trade } from "../core/intent.ts";
import { outcomeOf } from "../core/reasons.ts";
import type { Funds, MandateTerms, Quote } from "../core/terms.ts";
import type { Mandate } from "../mandate/file.ts";
import { apply } from "../model/apply.ts";
import { decidePayment, decideTrade } from "../model/decide.ts";
import type { TradeFacts } from "../model/market.ts";
import { emptyState, type State as Memory } from "../model/state.ts";

export type Rehearsal = Pick<Decision, "outcome" | "reasons" | "explanations" | "usd">;

const NO_FUNDS: Funds = { balance: 0n, book: 0n, withdrawn: 0n };
const NO_QUOTE: Quote = { price: 0n, lastClose: 0n, observedAt: 0, sessionEndsAt: 0, multiplier: 0n, halted: false };

/** What the Covenant remembers after these entries. */
export function stateAfter(entries: readonly Entry[]): Memory {
  const state = emptyState();
  for (const entry of entries) apply(state, entry);
  return state;
}

function marketOf(state: State, { tokenIn: given, tokenOut: got }: Trade): TradeFacts {
  const [from, to] = [tokenIn(state, given), tokenIn(state, got)];
  const quote = from?.quote ?? to?.quote ?? NO_QUOTE;
  const [fundsIn, fundsOut] = [from?.vault ?? NO_FUNDS, to?.vault ?? NO_FUNDS];
  return { quote, liveMultiplier: quote.multiplier, fundsIn, fundsOut, heldElsewhere: to?.wallet ?? 0n };
}

/** The client's state as it would read under `mandate`, so that each reason is worded with the new figures. */
function under(state: State, mandate: MandateTerms, limits: State["limits"]): State {
  const { expiry, repeatWindow, oracleMaxAge, payeesPerPayment } = mandate;
  const tokens = state.tokens.map((token) => ({
    ...token,
    ...mandate.tokens.find((one) => one.token === token.address),
  }));
  return {
    ...state,
    mandate,
    limits,
    tokens,
    terms: { ...state.terms, expiry, repeatWindow, oracleMaxAge, payeesPerPayment },
  };
}

/**
 * The decision that a request from the Vault would get if `mandate` were in force, with today's grants, usage, balances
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
  const { terms } = await planMandate(connection, state, mandate);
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

  const memory = { ...stateAfter(entries), mandate: { ...terms, guard: zeroAddress } };
  const occasion = { grant: memory.grants.get(grant.id)!, hash: hashIntent(connection, intent), now: state.now };
  const { reasons, usd, limits } = isPayment(intent)
    ? decidePayment(memory, intent, occasion, {
        funds: tokenIn(state, intent.token)?.vault ?? NO_FUNDS,
        guardPass: "0x",
        guardSigned: true,
      })
    : decideTrade(memory, intent, occasion, marketOf(state, intent));
  const explanations = explain({ connection, state: under(state, terms, limits), grant, intent, reasons, usd });
  return { outcome: outcomeOf(reasons), reasons, explanations, usd: formatUsd(usd) };
}
