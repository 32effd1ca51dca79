import { type Address, bytesToHex, type Hex } from "viem";
import { rethrowExplained } from "../../chain/failures.ts";
import { amountFor, BPS, divideUp, max, PAR, parseAmount, parseUsd, usdOf } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { type Header, type Payment, sortedAndMerged, type Trade } from "../../core/intent.ts";
import { quote } from "../../core/text.ts";
import { DAY, HOUR } from "../../core/time.ts";
import { atOneBlock, type Connection } from "../covenant/connection.ts";
import { type Grant, grantOfKey, readGrant } from "../grant/grants.ts";
import { defaultStablecoin, resolveAccount, resolveToken, withNames } from "../name/names.ts";
import { checkRecipients } from "../name/recipients.ts";
import { pancakeSwap, type Venue } from "./pancake.ts";
import { textsOf } from "./texts.ts";
import { readState, type State, type Token, type TokenState, tokenIn } from "../covenant/state.ts";

/** Each field has a default that suits most callers. */
export interface IntentOptions {
  /** By default, the one that the key holds. */
  grant?: number;
  /** The hash of what explains the intent. By default a random tag, so that no two requests make the same intent. */
  evidence?: Hex;
  nonce?: number;
  /** Unix seconds. By default 7 days ahead for a payment that its agent sends, a day for a signed one and an hour for a trade. */
  deadline?: number;
  /** The deadline as a span from now, which stays the same when a request is made again. */
  lifeSeconds?: number;
}

export interface PaymentRequest extends IntentOptions {
  /** Each payee is an address or a name from the record or the deployment; `usd` is a decimal string. */
  payouts: readonly { payee: string; usd: string }[];
  /** A stablecoin's symbol or address. By default the one that the mandate lists, or USDT among several. */
  token?: string;
  /** What it pays for, such as an invoice's number. A payee is paid once for each. It is public. */
  ref?: string;
  /** It is public too. */
  memo?: string;
  /** Puts the one payout into this tab for its payee. The zero address opens a new one. */
  tab?: Address;
}

export interface TradeRequest extends IntentOptions {
  side: "buy" | "sell";
  /** The stock's symbol, ticker or address. */
  token: string;
  /** Dollars to spend, or dollars' worth to sell at the oracle's price. To sell the whole position, "all". */
  usd: string;
  stablecoin?: string;
  /** A commit for the enrolled wallet, in place of a swap from the Vault. */
  fromWallet?: boolean;
  /** The minimum output, this far under the quote. By default 0.5%, or less where the mandate needs it. */
  slippageBps?: number;
  router?: Address;
  venue?: Venue;
}

const USUAL_SLIPPAGE_BPS = 50;
/** About three times what a swap through proxied tokens takes. Only what is used is paid for. */
const SWAP_GAS = 800_000;

const randomHex = (bytes: number): Hex => bytesToHex(crypto.getRandomValues(new Uint8Array(bytes)));

/** For an intent that will be sent later, and must not share a nonce with those that the key sends meanwhile. */
export const distantNonce = (): number => 2 ** 30 + (Number(randomHex(4)) % 2 ** 30);

/** The state and the grant, asked together. A slip in the request is told before a want of a grant, so that is left to await. */
async function readGround(at: Connection, key: Address, options: IntentOptions) {
  const grant = options.grant === undefined ? grantOfKey(at, key) : readGrant(at, options.grant);
  const [state] = await Promise.all([readState(at), grant.catch(() => {})]);
  return { state, grant };
}

function headerFor(state: State, grant: Grant, options: IntentOptions, life: number) {
  return {
    grant: grant.id,
    nonce: options.nonce ?? (grant.nextNonce < 2 ** 32 ? grant.nextNonce : distantNonce()),
    deadline: options.deadline ?? state.now + (options.lifeSeconds ?? life),
    mandateVersion: state.terms.version,
    evidence: options.evidence ?? randomHex(32),
  } satisfies Header;
}

/** The contract would only deny these, and they are slips of the hand, so they are refused before anything is sent. */
function sendable(amount: bigint, typed: string): bigint {
  if (amount > 0n && amount < BOUNDS.amount) return amount;
  const [fault, remedy] = amount === 0n ? ["comes to nothing", "more"] : ["is too large for any token", "less"];
  throw new InputError("BAD_AMOUNT", `The amount ${quote(typed)} ${fault}. Give ${remedy}.`);
}

/** A positive amount of a token, as typed, in base units. */
export const parseTokenAmount = (typed: string, { decimals }: Token): bigint =>
  sendable(parseAmount(typeof typed === "string" ? typed.trim().replace(/^\$/, "") : typed, decimals), typed);

async function paymentAt(connection: Connection, key: Address, request: PaymentRequest): Promise<Payment> {
  if (request.payouts.length === 0)
    throw new InputError("NO_PAYOUTS", "The basket is empty. Name a payee and an amount.");
  const texts = textsOf(request);
  if (texts.ref ?? texts.memo) requireFeature(connection, "references");
  if (request.tab) requireFeature(connection, "tabs");
  const { state, grant } = await readGround(connection, key, request);
  const token = await resolveToken(connection, state, request.token ?? defaultStablecoin(state));
  const payouts = request.payouts.map(({ payee, usd }) => ({
    payee: resolveAccount(withNames(connection, state), payee, "payee"),
    amount: parseTokenAmount(usd, token),
  }));
  await checkRecipients(
    connection,
    state,
    payouts.map(({ payee }) => payee),
  );
  const header = headerFor(state, await grant, request, DAY);
  return {
    header,
    token: token.address,
    payouts: sortedAndMerged(payouts),
    ...(request.tab ? { tab: request.tab } : texts),
  };
}

export const buildPayment = (connection: Connection, key: Address, request: PaymentRequest): Promise<Payment> =>
  atOneBlock(connection, (at) => paymentAt(at, key, request));

/** The least output that the market rules accept, leaving the agent's own quote aside. */
function leastAccepted(stock: TokenState, buying: boolean, amountIn: bigint, [from, to]: [Token, Token], now: number) {
  if (!stock.quote) return 0n;
  const [given, unit] = [amountIn * 10n ** BigInt(to.decimals), 10n ** BigInt(from.decimals)];
  const least = (price: bigint, numerator: bigint, denominator: bigint) =>
    buying
      ? divideUp(given * PAR * numerator, unit * price * denominator)
      : divideUp(given * price * numerator, unit * PAR * denominator);
  const { price, lastClose, sessionEndsAt } = stock.quote;
  const [slippage, drift] = [BigInt(stock.slippageBps), BigInt(stock.driftBps)];
  const whileClosed = buying ? least(lastClose, BPS, BPS + drift) : least(lastClose, BPS - drift, BPS);
  return max(least(price, BPS - slippage, BPS), now < sessionEndsAt ? 0n : whileClosed);
}

function routerFor({ deployment }: Connection, { mandate }: State): Address {
  const preferred = deployment.router;
  const router = preferred && mandate.routers.includes(preferred) ? preferred : (mandate.routers[0] ?? preferred);
  if (router) return router;
  throw new InputError("NO_ROUTER", "The mandate lists no router to trade through. Ask the owner to list one.");
}

/** Micro-dollars, or undefined for a sale of the whole position. */
function usdAsked({ side, usd }: TradeRequest): bigint | undefined {
  if (String(usd).trim().toLowerCase() !== "all") return sendable(parseUsd(usd), usd);
  if (side === "sell") return undefined;
  throw new InputError("BAD_AMOUNT", 'Only a sale can be of "all". Give the dollars to spend, such as 25.');
}

function wholePosition(state: State, { address, symbol }: Token, fromWallet = false): bigint {
  const stock = tokenIn(state, address);
  const held = fromWallet ? stock?.wallet : stock?.vault.balance;
  if (held) return held;
  const holder = fromWallet ? "wallet" : "Vault";
  throw new InputError(
    "BAD_AMOUNT",
    `The ${holder} has no ${symbol} to sell. \`portfolio\` shows what is held, and where.`,
  );
}

/** What a trade is worth in micro-dollars, before it is built. A position with no price counts as nothing. */
export async function worthOfTrade(connection: Connection, request: TradeRequest): Promise<bigint> {
  const usd = usdAsked(request);
  if (usd !== undefined) return usd;
  const state = await readState(connection);
  const stock = await resolveToken(connection, state, request.token);
  const price = tokenIn(state, stock.address)?.quote?.price ?? 0n;
  return usdOf(wholePosition(state, stock, request.fromWallet), stock.decimals, price);
}

async function tradeAt(connection: Connection, key: Address, request: TradeRequest): Promise<Trade> {
  const { fromWallet = false, venue = pancakeSwap, slippageBps } = request;
  const usd = usdAsked(request);
  const { state, grant } = await readGround(connection, key, request);
  const [named, stablecoin] = await Promise.all([
    resolveToken(connection, state, request.token),
    resolveToken(connection, state, request.stablecoin ?? defaultStablecoin(state)),
  ]);
  const stock = tokenIn(state, named.address);
  const router = request.router ?? routerFor(connection, state);
  const routeFor = ([from, to]: [Token, Token], amountIn: bigint) =>
    venue(connection.node, { router, tokenIn: from.address, tokenOut: to.address, amountIn }).catch(rethrowExplained);

  const buying = request.side === "buy";
  const pair: [Token, Token] = buying ? [stablecoin, named] : [named, stablecoin];
  async function size(): Promise<bigint> {
    if (usd === undefined) return wholePosition(state, named, fromWallet);
    const cost = amountFor(usd, stablecoin.decimals);
    if (buying) return cost;
    if (stock?.quote) return amountFor(usd, named.decimals, stock.quote.price);
    // With no oracle price the sale will be denied; the pool sizes it, so that the denial can be recorded.
    return max((await routeFor([stablecoin, named], cost)).quotedOut, 1n);
  }
  const amountIn = sendable(await size(), request.usd);

  const route = await routeFor(pair, amountIn);
  if (route.quotedOut === 0n && stock?.listed && stock.kind !== "stablecoin") {
    throw new UnavailableError(
      "NO_POOL",
      `No pool trades ${named.symbol} for ${stablecoin.symbol} at ${router}. Try another stablecoin.`,
    );
  }
  const quotedOut = max(route.quotedOut, 1n);
  const tolerance = BigInt(slippageBps ?? Math.min(USUAL_SLIPPAGE_BPS, stock?.slippageBps ?? 0));
  const underQuote = divideUp(quotedOut * (BPS - tolerance), BPS);
  const floor = stock && slippageBps === undefined ? leastAccepted(stock, buying, amountIn, pair, state.now) : 0n;
  // A floor above the quote would turn a denial, which says why, into a swap that fails and does not.
  const minOut = floor <= quotedOut ? max(underQuote, floor) : underQuote;

  const header = headerFor(state, await grant, request, HOUR);
  const swap = { minOut, recipient: connection.deployment.vault, deadline: header.deadline };
  return {
    header,
    fromWallet,
    tokenIn: pair[0].address,
    tokenOut: pair[1].address,
    amountIn,
    quotedOut,
    minOut,
    router,
    gasFloor: fromWallet ? 0 : SWAP_GAS,
    // A wallet writes its own swap, once it knows when its commit expires.
    routerCall: fromWallet ? "0x" : route.callFor(swap),
  };
}

export const buildTrade = (connection: Connection, key: Address, request: TradeRequest): Promise<Trade> =>
  atOneBlock(connection, (at) => tradeAt(at, key, request));
