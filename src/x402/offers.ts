// What a 402 asks for, and which of its offers a tab should take.
import { decodePaymentRequiredHeader } from "@x402/core/http";
import { EVM_NETWORK_CHAIN_ID_MAP } from "@x402/evm/v1";
import { type Address, getAddress } from "viem";
import { z } from "zod";
import type { Connection } from "../client/covenant/connection.ts";
import { readState, type State, tokenIn } from "../client/covenant/state.ts";
import { X402_PROXIES } from "../client/tab/spenders.ts";
import { dollars, usdOf } from "../core/amounts.ts";
import { RefusedError, UnavailableError } from "../core/errors.ts";
import { requireFeature } from "../core/features.ts";
import { listOf, quote } from "../core/text.ts";
import { discard, readBytes, type Web } from "./web.ts";

/** One way to pay on an EVM chain. All of it is the seller's own word. */
export interface Offer {
  version: 1 | 2;
  /** "exact", "upto" or any other. */
  scheme: string;
  network: string;
  /** Absent for a network that x402 does not name. */
  chainId?: number;
  token: Address;
  payee: Address;
  /** In base units. For `upto`, the most. */
  amount: bigint;
  description?: string;
  /** As the seller wrote it. */
  terms: Terms;
}

const MOST_OFFER_BYTES = 256 * 1024;
const MOST_OFFERS = 1_024;

const address = z
  .string()
  .regex(/^0x[\da-f]{40}$/i)
  .transform((text) => getAddress(text.toLowerCase()));
const amount = z
  .string()
  .regex(/^\d{1,38}$/)
  .optional();

const termsSchema = z.object({
  scheme: z.string(),
  network: z.string(),
  asset: address,
  payTo: address,
  amount,
  maxAmountRequired: amount,
  maxTimeoutSeconds: z.number().positive(),
  description: z.string().optional().catch(undefined),
  extra: z.record(z.string(), z.unknown()).nullish(),
});
export type Terms = z.input<typeof termsSchema>;

const demandSchema = z.object({
  x402Version: z.literal([1, 2]),
  accepts: z.array(z.unknown()).max(MOST_OFFERS),
  error: z.string().optional().catch(undefined),
  resource: z.looseObject({ description: z.string().nullish() }).optional().catch(undefined),
  extensions: z.unknown().optional(),
});

/** A 402, read. */
export type Demand = z.output<typeof demandSchema> & { offers: Offer[] };

const V1_CHAINS = new Map<string, number>(Object.entries(EVM_NETWORK_CHAIN_ID_MAP));

export const v1NetworksOf = (chainId: number): string[] =>
  [...V1_CHAINS].flatMap(([network, id]) => (id === chainId ? network : []));

/** Undefined for what is not of an EVM chain, or cannot be read. */
export function offerOf(version: 1 | 2, terms: unknown, about?: string | null): Offer | undefined {
  const { data } = termsSchema.safeParse(terms);
  const price = version === 1 ? data?.maxAmountRequired : data?.amount;
  if (!data || price === undefined) return undefined;
  const { scheme, network, asset: token, payTo: payee, description = about ?? undefined } = data;
  const chainId = version === 1 ? V1_CHAINS.get(network) : Number(/^eip155:(\d+)$/.exec(network)?.[1]) || undefined;
  return { version, scheme, network, chainId, token, payee, amount: BigInt(price), description, terms: terms as Terms };
}

export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Version 2 states its demand in a header, and version 1 in the body. A 402 that is not x402's is given back. */
export async function readDemand(web: Web, host: string, response: Response): Promise<Demand | Response> {
  const header = response.headers.get("payment-required");
  if (header) discard(response);
  const body = header ? undefined : await readBytes(web, response, host, MOST_OFFER_BYTES);
  const stated: unknown = attempt(() =>
    body ? JSON.parse(body.bytes.toString()) : decodePaymentRequiredHeader(header!),
  );
  const { data } = demandSchema.safeParse(stated);
  if (data) {
    const { x402Version, accepts, resource } = data;
    return { ...data, offers: accepts.flatMap((terms) => offerOf(x402Version, terms, resource?.description) ?? []) };
  }
  if (body && !body.isCut && !body.bytes.includes("x402Version")) return new Response(body.bytes, response);
  const fault = body?.isCut ? `is longer than ${MOST_OFFER_BYTES / 1024} KB` : "is not of x402's version 1 or 2";
  throw new UnavailableError("BAD_OFFER", `What ${host} asks for ${fault}, so it cannot be paid. Tell the seller.`);
}

/** An offer that a tab can pay. */
export interface Choice {
  offer: Offer;
  decimals: number;
  usd: bigint;
  /** The contract that takes the money by Permit2. Absent for EIP-3009. */
  spender?: Address;
}

/** Undefined for a way of paying that a tab does not have. Binance's B402 says "permit2-exact", and names its own spender. */
function wayOf({ version, scheme, terms }: Offer): Pick<Choice, "spender"> | undefined {
  const { assetTransferMethod: method = "eip3009", paymentFlow, ...extra } = terms.extra ?? {};
  if (paymentFlow && paymentFlow !== "authorization" && paymentFlow !== "upfront") return undefined;
  if (scheme === "exact" && method === "eip3009") {
    return typeof extra.name === "string" && typeof extra.version === "string" ? {} : undefined;
  }
  if (version === 1) return undefined;
  if (scheme === "upto") return address.safeParse(extra.facilitatorAddress).data && { spender: X402_PROXIES.upto };
  if (scheme !== "exact") return undefined;
  if (method === "permit2") return { spender: X402_PROXIES.exact };
  const spender = method === "permit2-exact" ? address.safeParse(extra.spenderAddress).data : undefined;
  return spender && { spender };
}

export const listedStablecoins = ({ tokens }: State) =>
  tokens.filter(({ listed, kind }) => listed && kind === "stablecoin");

function noneUsable({ chainId }: Connection, state: State, offers: Offer[]): RefusedError {
  const [here, listed] = [offers.filter((offer) => offer.chainId === chainId), listedStablecoins(state)];
  const inListed = here.filter(({ token }) => listed.some(({ address }) => address === token));
  const some = (items: string[]) => listOf([...new Set(items)].slice(0, 4).map(quote));
  const fault = [
    offers.length === 0 && "makes no offer on an EVM chain that can be read",
    here.length === 0 && `takes ${some(offers.map(({ network }) => network))}, and the Vault is on chain ${chainId}`,
    inListed.length === 0 &&
      `takes the token ${some(here.map(({ token }) => token))}, and the mandate lists ${listOf(listed.map(({ symbol }) => symbol)) || "none"}`,
    `asks to be paid by ${some(inListed.map(({ scheme }) => scheme))} on terms that a tab does not have`,
  ].find(Boolean);
  return new RefusedError("NO_USABLE_OFFER", `The seller ${fault}. Nothing was paid. Use another seller.`);
}

function chosen(connection: Connection, state: State, offers: Offer[], maxUsd?: bigint): Choice {
  const usable = offers.flatMap((offer): Choice[] => {
    const [token, way] = [listedStablecoins(state).find(({ address }) => address === offer.token), wayOf(offer)];
    if (offer.chainId !== connection.chainId || offer.amount === 0n || !token || !way) return [];
    return [{ offer, decimals: token.decimals, usd: usdOf(offer.amount, token.decimals), ...way }];
  });
  const isDear = ({ usd }: Choice) => maxUsd !== undefined && usd > maxUsd;
  const isBarred = ({ spender }: Choice) => spender !== undefined && !state.spenders.includes(spender);
  const drawbacks: ((choice: Choice) => boolean | bigint)[] = [
    isDear,
    // B402 names its signer, and by EIP-3009 takes plain keys alone.
    ({ offer, spender }) => !spender && offer.terms.extra?.signerAddress !== undefined,
    isBarred,
    ({ offer }) => !state.mandate.payees.includes(offer.payee),
    ({ offer }) => (tokenIn(state, offer.token)?.vault.balance ?? 0n) < offer.amount,
    ({ usd }) => usd,
    ({ spender }) => spender !== undefined,
  ];
  const [best] = usable.toSorted((a, b) => drawbacks.map((of) => Number(of(a)) - Number(of(b))).find(Boolean) ?? 0);
  if (!best) throw noneUsable(connection, state, offers);
  if (isDear(best)) {
    throw new RefusedError(
      "PRICE_TOO_HIGH",
      `The seller asks ${dollars(best.usd)}, and the most for this request is ${dollars(maxUsd!)}. Nothing was paid. Raise the most if it is worth it.`,
    );
  }
  if (!isBarred(best)) return best;
  const isOfficial = Object.values<unknown>(X402_PROXIES).includes(best.spender);
  const [whose, remedy] = isOfficial
    ? ["x402's own proxy", "The owner can list it with `covenant tab allow`"]
    : ["a contract of its own choosing", `An owner who trusts it can run \`covenant tab allow ${best.spender}\``];
  throw new RefusedError(
    "SPENDER_NOT_LISTED",
    `The seller is paid by Permit2 through ${whose}, ${best.spender}, which is not a listed spender. Nothing was paid. ${remedy}.`,
  );
}

/** The mandate's lists only guide a choice, and the tab enforces them, so calls in quick succession share one reading. */
const readings = new WeakMap<Connection, { state: State; until: number }>();
const READING_MS = 30_000;

/** The cheapest offer that can be paid. A refusal always rests on the lists as they are now. */
export async function choose(connection: Connection, offers: Offer[], maxUsd?: bigint): Promise<Choice> {
  requireFeature(connection, "tabs");
  const kept = readings.get(connection);
  const choice = kept && Date.now() < kept.until && attempt(() => chosen(connection, kept.state, offers, maxUsd));
  if (choice) return choice;
  const state = await readState(connection);
  readings.set(connection, { state, until: Date.now() + READING_MS });
  return chosen(connection, state, offers, maxUsd);
}
