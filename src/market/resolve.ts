import { type Address, erc20Abi } from "viem";
import { parseAddress } from "../core/address.ts";
import type { Deployment } from "../core/deployment.ts";
import { listOf, quote } from "../core/text.ts";
import { CATALOGUE, type Catalogue, COMPANIES, PROVIDER_NAMES, splitSymbol } from "../mandate/catalogue.ts";
import { type Provider, symbolOf } from "../mandate/file.ts";
import type { Node, Stock } from "./prices.ts";

/** Where to look for tokens. A deployment narrows the search to its chain. */
export interface Scope {
  catalogue?: Catalogue;
  deployment?: Pick<Deployment, "chainId" | "tokens">;
  /** Lets an unknown address be asked what it calls itself. */
  node?: Node;
}

export interface Resolution {
  status: "resolved" | "ambiguous" | "unknown" | "impersonator";
  /** Set only when resolved. */
  token: Stock | null;
  /** The genuine tokens that the query could mean, or that an impersonator imitates. */
  candidates: Stock[];
  message: string;
}

const filed = ({ deployment }: Scope): Stock[] =>
  Object.entries(deployment?.tokens ?? {}).flatMap(([symbol, address]) => {
    const parts = splitSymbol(symbol);
    return deployment && parts ? { symbol, ...parts, chainId: deployment.chainId, address } : [];
  });

/** The tokens that count as genuine: the catalogue's, and on a chain that it does not cover, the deployment's own. */
export function knownStocks(scope: Scope): Stock[] {
  const listed = (scope.catalogue ?? CATALOGUE).tokens.map((token) => ({
    symbol: symbolOf(token.ticker, token.provider),
    ...token,
  }));
  return listed.some(({ chainId }) => chainId === scope.deployment?.chainId) ? listed : [...filed(scope), ...listed];
}

const LOOK_ALIKES = "АA ВB ЕE КK МM НH ОO РP СC ТT ХX ЅS ІI ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΥY ΧX 0O 1I LI";
const LATIN = new Map(LOOK_ALIKES.split(" ").map((pair) => [pair.charAt(0), pair.charAt(1)]));

/** A symbol as the eye reads it: Cyrillic, Greek, accented, wide and invisible characters make no difference. */
const appearance = (symbol: string): string =>
  symbol
    .normalize("NFKD")
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]/gu, "")
    .replace(/./gu, (letter) => LATIN.get(letter) ?? letter);

const looksLike = (text: string) => (stock: Stock) =>
  [stock.symbol, stock.ticker].some((name) => appearance(name) === appearance(text));

/** Every token that a ticker, a company's name or a symbol could mean. */
export function stocksCalled(query: string, stocks: readonly Stock[]): Stock[] {
  const name = query.trim().replace(/^\$/, "").toLowerCase();
  return stocks.filter(({ symbol, ticker }) =>
    [symbol, ticker, ...(COMPANIES[ticker] ?? [])].some((known) => known.toLowerCase() === name),
  );
}

const inWords = (stocks: readonly Stock[]): string =>
  listOf(
    stocks.map(
      ({ symbol, provider, chainId, address }) =>
        `${symbol} (${PROVIDER_NAMES[provider]}, chain ${chainId}) at ${address}`,
    ),
  );

const unresolved = (status: Resolution["status"], candidates: Stock[], message: string): Resolution => ({
  status,
  token: null,
  candidates,
  message,
});

async function unlisted(address: Address, scope: Scope, genuine: Stock[]): Promise<Resolution> {
  const symbol = await scope.node
    ?.readContract({ address, abi: erc20Abi, functionName: "symbol" })
    .catch(() => undefined);
  const claim = symbol ?? filed(scope).find((stock) => stock.address === address)?.symbol;
  const imitated = claim ? genuine.filter(looksLike(claim)) : [];
  return claim && imitated.length > 0
    ? unresolved(
        "impersonator",
        imitated,
        `${address} calls itself ${quote(claim)} and is not that token. Do not trade it. The genuine one is ${inWords(imitated)}.`,
      )
    : unresolved("unknown", [], `${address} is not a known stock token. Do not trade it on the strength of its name.`);
}

/**
 * Finds the one token that a ticker, company name, symbol or address means. It never chooses between providers or chains.
 *
 * @example (await resolveTicker("Nvidia", { provider: "ondo" })).token?.symbol // "NVDAon"
 */
export async function resolveTicker(
  query: string,
  options: Scope & { provider?: Provider; chainId?: number } = {},
): Promise<Resolution> {
  const { provider, chainId = options.deployment?.chainId } = options;
  const stocks = knownStocks(options);
  const onChain = (stock: Stock) => chainId === undefined || stock.chainId === chainId;
  const address = /^0x/i.test(query.trim()) ? parseAddress(query) : undefined;
  const named = address ? stocks.filter((stock) => stock.address === address) : stocksCalled(query, stocks);
  const candidates = named.filter((stock) => onChain(stock) && (!provider || stock.provider === provider));
  const [token] = candidates;

  if (candidates.length > 1) {
    return unresolved(
      "ambiguous",
      candidates,
      `${quote(query)} could be ${inWords(candidates)}. Name the provider and the chain, or give the address.`,
    );
  }
  if (token) {
    const imitation = filed(options).find(
      (stock) => stock.symbol === token.symbol && stock.chainId === token.chainId && stock.address !== token.address,
    );
    return imitation && !address
      ? unresolved(
          "impersonator",
          candidates,
          `The deployment calls ${imitation.address} ${token.symbol}, and it is not that token. The genuine one is ${inWords(candidates)}.`,
        )
      : { status: "resolved", token, candidates, message: `${quote(query)} is ${inWords(candidates)}.` };
  }
  if (address && !named.some(onChain)) return unlisted(address, options, stocks.filter(onChain));
  if (named.length > 0) {
    const wanted = `${provider ? `${PROVIDER_NAMES[provider]} ` : ""}token${chainId ? ` on chain ${chainId}` : ""}`;
    return unresolved("unknown", named, `No ${wanted} is known for ${quote(query)}. There is ${inWords(named)}.`);
  }
  const imitated = stocks.filter(onChain).filter(looksLike(query));
  return imitated.length > 0
    ? unresolved(
        "impersonator",
        imitated,
        `${quote(query)} is spelled with look-alike characters. The genuine name belongs to ${inWords(imitated)}.`,
      )
    : unresolved(
        "unknown",
        [],
        `No token is known for ${quote(query)}. Check the spelling, or refresh the catalogue with "covenant resolve --refresh".`,
      );
}
