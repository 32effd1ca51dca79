import { type Address, parseAbi } from "viem";
import { explainFailure } from "../chain/failures.ts";
import type { Call } from "../chain/signer.ts";
import { BOUNDS } from "../core/bounds.ts";
import { InputError, UnavailableError } from "../core/errors.ts";
import { type MandateTerms, TOKEN_KINDS, type TokenKind } from "../core/terms.ts";
import { listOf, quote } from "../core/text.ts";
import { DAY, isoTime } from "../core/time.ts";
import { CATALOGUE, type Catalogue } from "../mandate/catalogue.ts";
import type { CompileOptions } from "../mandate/compile.ts";
import { type Mandate, symbolOf } from "../mandate/file.ts";
import { mandateOf, termsOf } from "../mandate/terms.ts";
import { type Connection, covenantCall } from "./connection.ts";
import { nameOf, resolveTokenAddress } from "./names.ts";
import { type State, tokenIn } from "./state.ts";

/** A transaction, and whose signature it needs. */
export interface PlannedCall extends Required<Call> {
  role: "owner" | "governor";
  description: string;
}

/** Any on-chain mandate in the file's form, by this deployment's names. */
export const describeTerms = (connection: Connection, state: State, terms: MandateTerms): Mandate =>
  mandateOf(terms, {
    payeeAt: (address) => nameOf(connection, address),
    tokenAt(address) {
      const token = tokenIn(state, address);
      return token && { symbol: token.symbol, isStock: token.kind !== "stablecoin" };
    },
  });

/** The mandate in force, or null before the first. */
export const currentMandate = (connection: Connection, state: State): Mandate | null =>
  state.terms.expiry === 0 ? null : describeTerms(connection, state, state.mandate);

const cataloguedOn = ({ chainId }: Connection, { tokens }: Catalogue): Map<string, Address> =>
  new Map(
    tokens
      .filter((token) => token.chainId === chainId)
      .map(({ ticker, provider, address }) => [symbolOf(ticker, provider), address]),
  );

/** What compiling or reviewing a mandate needs to know of the Covenant that it is for. */
export const mandateContext = (connection: Connection, state: State, catalogue = CATALOGUE): CompileOptions => ({
  now: state.now,
  current: currentMandate(connection, state),
  spent: state.usage.totalUsd,
  payees: connection.deployment.payees,
  symbols: [
    ...cataloguedOn(connection, catalogue).keys(),
    ...Object.keys(connection.deployment.tokens),
    ...state.tokens.map(({ symbol }) => symbol),
  ],
});

async function stockKind({ node }: Connection, address: Address): Promise<TokenKind> {
  const abi = parseAbi(["function uiMultiplier() view returns (uint256)"]);
  return node.readContract({ address, abi, functionName: "uiMultiplier" }).then(
    () => "scaledStock",
    (error: unknown) => {
      // Mistaking a dropped request for "no multiplier" would switch off the rule on splits.
      const failure = explainFailure(error);
      if (failure instanceof UnavailableError) throw failure;
      return "stock";
    },
  );
}

export const classifyCall = (
  connection: Connection,
  tokens: readonly { token: Address; kind: TokenKind }[],
): Required<Call> =>
  covenantCall(connection, "classifyTokens", [
    tokens.map(({ token, kind }) => ({ token, kind: TOKEN_KINDS.indexOf(kind) })),
  ]);

function requireKind(state: State, addresses: readonly Address[], isStock: boolean): void {
  const wrong = addresses
    .map((address) => tokenIn(state, address))
    .find((token) => token && (token.kind === "stablecoin") === isStock);
  if (!wrong) return;
  const [is, isNot] = isStock ? ["stablecoin", "stock"] : ["stock", "stablecoin"];
  throw new InputError("WRONG_KIND", `${quote(wrong.symbol)} is a ${is} here, not a ${isNot}. Correct the mandate.`);
}

function requireLifetime(expiry: number, now: number): void {
  if (now < expiry && expiry <= now + BOUNDS.lifetimeSeconds) return;
  throw new InputError(
    "BAD_EXPIRY",
    `The mandate expires at ${isoTime(expiry)}, and the chain's time is ${isoTime(now)}. Give a later time, within ${BOUNDS.lifetimeSeconds / DAY} days.`,
  );
}

/**
 * The transaction that sets a mandate. Where it lists a token for the first time, the owner's word on what that token
 * is comes before it.
 */
export async function planMandate(
  connection: Connection,
  state: State,
  mandate: Mandate,
  catalogue = CATALOGUE,
): Promise<{ terms: MandateTerms; transactions: PlannedCall[] }> {
  const { trading } = mandate;
  const { router } = connection.deployment;
  const isFirst = state.terms.expiry === 0;
  const symbols = trading?.tickers.map((ticker) => symbolOf(ticker, trading.provider)) ?? [];
  // The catalogue comes first: a token can call itself anything.
  const genuine = cataloguedOn(connection, catalogue);
  const stocks = symbols.map((symbol) => genuine.get(symbol) ?? resolveTokenAddress(connection, state, symbol));
  const stablecoins =
    mandate.stablecoins?.map((name) => resolveTokenAddress(connection, state, name)) ??
    state.tokens
      .filter(({ kind, listed }) => kind === "stablecoin" && (listed || isFirst))
      .map(({ address }) => address);
  const routers =
    mandate.routers ?? (state.mandate.routers.length === 0 && trading && router ? [router] : state.mandate.routers);
  requireKind(state, stocks, true);
  requireKind(state, stablecoins, false);
  const terms = termsOf(mandate, { stocks, stablecoins, routers }, state.mandate);
  requireLifetime(terms.expiry, state.now);

  const unclassified = terms.tokens.filter(({ token }) => !tokenIn(state, token));
  const kinds = await Promise.all(
    unclassified.map(async ({ token }) => ({
      token,
      kind: stocks.includes(token) ? await stockKind(connection, token) : ("stablecoin" as const),
    })),
  );
  // A file may leave these two lists out, so its read-back does not show them.
  const coins = stablecoins.map((address) => tokenIn(state, address)?.symbol ?? address);
  const description = `Set the mandate (stablecoins: ${listOf(coins) || "none"}; routers: ${listOf(routers) || "none"})`;
  const transactions: PlannedCall[] = [
    { role: "governor", description, ...covenantCall(connection, "setMandate", [terms]) },
  ];
  if (kinds.length > 0) {
    const words = kinds.map(
      ({ token, kind }) => `${token} as a ${kind === "stablecoin" ? "stablecoin worth $1" : "stock"}`,
    );
    transactions.unshift({
      role: "owner",
      description: `Accept ${words.join(", ")}`,
      ...classifyCall(connection, kinds),
    });
  }
  return { terms, transactions };
}
