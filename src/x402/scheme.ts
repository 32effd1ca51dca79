// x402's own client schemes, with a tab as their signer.
import type { x402Client } from "@x402/core/client";
import type { PaymentPayloadResult, PaymentRequirements, SchemeNetworkClient } from "@x402/core/types";
import { ExactEvmScheme } from "@x402/evm/exact/client";
import { UptoEvmScheme } from "@x402/evm/upto/client";
import { ExactEvmSchemeV1 } from "@x402/evm/v1";
import type { Address, TypedDataDefinition } from "viem";
import type { Signer } from "../chain/signer.ts";
import type { Connection } from "../client/covenant/connection.ts";
import { readState } from "../client/covenant/state.ts";
import type { Decision } from "../client/decision/decision.ts";
import { signCall, type SignedCall } from "../client/tab/calls.ts";
import { type Drawn, drawOnTab, type TabOptions } from "../client/tab/draw.ts";
import { parseUsd } from "../core/amounts.ts";
import { RefusedError } from "../core/errors.ts";
import { HOUR } from "../core/time.ts";
import { type Choice, choose, listedStablecoins, offerOf, v1NetworksOf } from "./offers.ts";

export interface Limits {
  /** The most that one call may cost, in dollars. The mandate's caps apply with or without it. */
  maxUsd?: string;
  /** By default, the one that the key holds. */
  grant?: number;
}

export type SchemeOptions = Limits & Omit<TabOptions, "id">;

/** A tab's funding was denied or held, where the caller expects no decision as a result. */
export class NotFundedError extends RefusedError {
  readonly decision: Decision;

  constructor(decision: Decision) {
    const { outcome, explanations, intent } = decision;
    const why = explanations.map(({ message }) => message).join(" ") || "The token would not move.";
    const next = outcome === "held" ? ` Ask again once the owner has approved ${intent}.` : "";
    super("NOT_FUNDED", `The tab was not funded, and nothing was paid. ${why}${next}`);
    this.decision = decision;
  }
}

/** However long a seller asks for, it must take its money within this. */
const LONGEST_WAIT = HOUR;

export type Authorization = SignedCall & { payload: PaymentPayloadResult };

async function signFor(connection: Connection, agent: Signer, choice: Choice, tab: Address, chainNow: number) {
  const { offer, spender } = choice;
  let signed: SignedCall | undefined;
  const signer = {
    address: tab,
    async signTypedData({ message, ...data }: { message: object }) {
      const transfer = { ...data, message: { ...message, ...(spender && { spender }) } } as TypedDataDefinition;
      signed = await signCall(connection, agent, { tab, token: offer.token }, transfer);
      return signed.signature;
    },
  };
  // The schemes date a call by this machine's clock, which may be behind the chain's.
  const lag = Math.max(chainNow - Date.now() / 1000, 0);
  const terms = {
    ...offer.terms,
    asset: offer.token,
    payTo: offer.payee,
    maxTimeoutSeconds: Math.ceil(Math.min(offer.terms.maxTimeoutSeconds, LONGEST_WAIT) + lag),
    extra: { ...offer.terms.extra, ...(spender && { assetTransferMethod: "permit2" }) },
  } as PaymentRequirements;
  const Scheme = offer.version === 1 ? ExactEvmSchemeV1 : offer.scheme === "upto" ? UptoEvmScheme : ExactEvmScheme;
  const payload = await new Scheme(signer).createPaymentPayload(offer.version, terms);
  // They know only x402's own spenders.
  if (spender) Object.assign(payload.payload.permit2Authorization as object, { spender });
  return { ...signed!, payload };
}

/** Signs for one call, after funding its tab if it must. */
export function authorize(
  connection: Connection,
  agent: Signer,
  choice: Choice,
  { grant, ...options }: Pick<Limits, "grant"> & TabOptions,
): Promise<Drawn<Authorization>> {
  const { offer, decimals, spender } = choice;
  const charge = { ...offer, decimals, price: offer.amount, byPermit2: spender !== undefined, grant };
  return drawOnTab(connection, agent, charge, options, (tab, now) => signFor(connection, agent, choice, tab, now));
}

/**
 * A scheme for any `x402Client`, of either version, which pays from tabs. It throws `NotFundedError` for a denial or a
 * hold. That client sends the requests, so whether a retry pays twice is up to it.
 *
 * @example
 * const client = new x402Client().register("eip155:8453", await tabScheme(covenant, agent, "exact"));
 */
export async function tabScheme(
  connection: Connection,
  agent: Signer,
  scheme: "exact" | "upto",
  { maxUsd, ...options }: SchemeOptions = {},
): Promise<SchemeNetworkClient> {
  const most = maxUsd === undefined ? undefined : parseUsd(maxUsd);
  const stablecoins = listedStablecoins(await readState(connection));
  return {
    scheme,
    // The client's own spend controls refuse a token that its scheme does not vouch for.
    findDefaultAsset(asset) {
      const token = stablecoins.find(({ address }) => address.toLowerCase() === asset.toLowerCase());
      return token && { asset: token.address, decimals: token.decimals, symbol: token.symbol };
    },
    async createPaymentPayload(version, terms) {
      const offer = offerOf(version === 1 ? 1 : 2, terms);
      const choice = await choose(connection, offer ? [offer] : [], most);
      const { signed, decision } = await authorize(connection, agent, choice, options);
      if (!signed) throw new NotFundedError(decision);
      return signed.payload;
    },
  };
}

/**
 * Registers `tabScheme` for `exact` and `upto` on the Vault's chain, in both versions of x402.
 *
 * @example
 * const paying = wrapFetchWithPayment(fetch, await registerTabs(new x402Client(), covenant, agent));
 */
export async function registerTabs<Client extends Pick<x402Client, "register" | "registerV1">>(
  client: Client,
  connection: Connection,
  agent: Signer,
  options?: SchemeOptions,
): Promise<Client> {
  const exact = await tabScheme(connection, agent, "exact", options);
  client.register(`eip155:${connection.chainId}`, exact);
  client.register(`eip155:${connection.chainId}`, { ...exact, scheme: "upto" });
  for (const network of v1NetworksOf(connection.chainId)) client.registerV1(network, exact);
  return client;
}
