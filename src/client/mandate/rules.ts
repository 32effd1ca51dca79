// From a mandate file to the contract's structs on one chain, and back.
import { type Address, parseAbi } from "viem";
import { explainFailure } from "../../chain/failures.ts";
import type { Node } from "../../chain/node.ts";
import { requireCountable } from "../../chain/tokens.ts";
import { dollars, percent } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import type { Deployment } from "../../core/deployment.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import type { Listing, MandateTerms, TokenKind } from "../../core/terms.ts";
import { quote } from "../../core/text.ts";
import { DAY, isoTime } from "../../core/time.ts";
import { CATALOGUE, type Catalogue } from "../../mandate/catalogue.ts";
import type { Change } from "../../mandate/changes.ts";
import { type Mandate, symbolOf } from "../../mandate/file.ts";
import { budgetsOf, conditionsOf, mandateOf, type Names, type Rules, termsOf } from "../../mandate/terms.ts";
import { type AddressBook, nameOf, resolveTokenAddress } from "../name/names.ts";
import { type State, tokenIn } from "../covenant/state.ts";

/** What is known of a chain whether or not it has a Covenant yet. A `Connection` is one. */
export interface Site {
  node: Node;
  deployment: AddressBook["deployment"] & Pick<Deployment, "chainId" | "router"> & { vault?: Address };
}

export const namesIn = ({ deployment }: AddressBook, state: Pick<State, "tokens" | "names">): Names => ({
  payeeAt: (address) => nameOf({ deployment, names: state.names }, address),
  tokenAt(address) {
    const token = tokenIn(state, address);
    return token && { symbol: token.symbol, isStock: token.kind !== "stablecoin" };
  },
});

export const rulesIn = ({ mandate, conditions, budgets }: State): Rules => ({ terms: mandate, conditions, budgets });

/** Any on-chain rules in the file's form, by this deployment's names. */
export const describeRules = (book: AddressBook, state: State, rules: Rules): Mandate =>
  mandateOf(rules.terms, namesIn(book, state), rules);

export const cataloguedOn = ({ deployment }: Site, { tokens }: Catalogue): Map<string, Address> =>
  new Map(
    tokens
      .filter((token) => token.chainId === deployment.chainId)
      .map(({ ticker, provider, address }) => [symbolOf(ticker, provider), address]),
  );

type Present = Pick<State, "now" | "tokens" | "mandate">;

function requireKind(state: Present, addresses: readonly Address[], isStock: boolean): void {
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

export interface Resolved extends Rules {
  /** By ticker. */
  stocks: ReadonlyMap<string, Address>;
  stablecoins: readonly Address[];
}

/** What a mandate sets on this chain. It reads nothing. */
export function rulesFor(site: Site, state: Present, mandate: Mandate, catalogue = CATALOGUE): Resolved {
  const { trading } = mandate;
  const { router } = site.deployment;
  const isFirst = state.mandate.expiry === 0;
  // The catalogue comes first: a token can call itself anything.
  const genuine = cataloguedOn(site, catalogue);
  const stockAt = (ticker: string) => {
    const symbol = symbolOf(ticker, trading?.provider ?? "bstock");
    return genuine.get(symbol) ?? resolveTokenAddress(site, state, symbol);
  };
  const byTicker = new Map(trading?.tickers.map((ticker) => [ticker, stockAt(ticker)]));
  const stocks = [...byTicker.values()];
  const stablecoins =
    mandate.stablecoins?.map((name) => resolveTokenAddress(site, state, name)) ??
    state.tokens
      .filter(({ kind, listed }) => kind === "stablecoin" && (listed || isFirst))
      .map(({ address }) => address);
  const routers =
    mandate.routers ?? (state.mandate.routers.length === 0 && trading && router ? [router] : state.mandate.routers);
  requireKind(state, stocks, true);
  requireKind(state, stablecoins, false);
  const terms = termsOf(mandate, { stocks, stablecoins, routers }, state.mandate);
  requireLifetime(terms.expiry, state.now);
  const conditions = conditionsOf(mandate, state.now);
  return { terms, conditions, budgets: budgetsOf(mandate, stockAt), stocks: byTicker, stablecoins };
}

async function stockKind(node: Node, address: Address): Promise<TokenKind> {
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

/** The listed tokens that the owner has yet to accept, each with what it is. Throws for one that is unfit. */
export function newTokens(
  site: Site & { owner?: Address },
  state: Present & Partial<Pick<State, "roles">>,
  { terms, stablecoins }: Resolved,
) {
  const { node, deployment } = site;
  const holders = [state.roles?.owner ?? site.owner, deployment.vault].filter((holder) => holder !== undefined);
  return Promise.all(
    terms.tokens
      .filter(({ token }) => !tokenIn(state, token))
      .map(async ({ token }) => {
        await requireCountable(node, { symbol: nameOf(site, token), address: token }, holders);
        return { token, kind: stablecoins.includes(token) ? ("stablecoin" as const) : await stockKind(node, token) };
      }),
  );
}

const boundsInWords = ({ slippageBps, driftBps, positionCap }: Listing): string =>
  `${percent(slippageBps)} slippage, ${percent(driftBps)} drift and a position of ${dollars(positionCap)}`;

export const looser = (field: string, text: string): Change => ({ field, effect: "looser", text });
export const tighter = (field: string, text: string): Change => ({ field, effect: "tighter", text });
export const onlyIf = <Item>(condition: boolean, item: Item): Item[] => (condition ? [item] : []);

/** What a mandate file has no words for: a token that its symbol does not identify, and bounds that differ by stock. */
export function listingChanges(state: State, after: MandateTerms): Change[] {
  const before = new Map(state.mandate.tokens.map((listing) => [listing.token, listing]));
  const isStock = ({ token }: Listing) => (tokenIn(state, token)?.kind ?? "stablecoin") !== "stablecoin";
  const isUneven = [state.mandate, after].some(
    ({ tokens }) => new Set(tokens.filter(isStock).map(boundsInWords)).size > 1,
  );
  return after.tokens.flatMap((listing) => {
    const [old, token] = [before.get(listing.token), tokenIn(state, listing.token)];
    const bounds = boundsInWords(listing);
    if (!token) {
      return [looser("tokens", `Tokens: lists ${listing.token}, which the owner has not classified, with ${bounds}`)];
    }
    const hasNamesake = state.tokens.some((other) => other !== token && other.symbol === token.symbol);
    return [
      ...onlyIf(!old && hasNamesake, looser("tokens", `Tokens: adds the ${token.symbol} at ${token.address}`)),
      ...onlyIf(
        isUneven && isStock(listing) && (!old || boundsInWords(old) !== bounds),
        looser("tokens", `${token.symbol}: ${old ? `from ${boundsInWords(old)} to` : "set to"} ${bounds}`),
      ),
    ];
  });
}
