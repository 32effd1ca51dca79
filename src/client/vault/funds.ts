import { type Address, erc20Abi, formatUnits, type Hex } from "viem";
import { Vault } from "../../chain/generated/Vault.ts";
import type { Call, Signer } from "../../chain/signer.ts";
import { callOf } from "../../chain/transact.ts";
import { roomUnder } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { quote } from "../../core/text.ts";
import { splitSymbol } from "../../mandate/catalogue.ts";
import { type Connection, covenantCall } from "../covenant/connection.ts";
import { sendPlan, sentBy } from "../covenant/plan.ts";
import type { SendOptions } from "../intent/once.ts";
import { parseTokenAmount } from "../intent/build.ts";
import { defaultStablecoin, resolveAccount, resolveToken, resolveTokenAddress, withNames } from "../name/names.ts";
import { checkRecipients } from "../name/recipients.ts";
import { readState, type State, type Token, type TokenState, tokenIn } from "../covenant/state.ts";

export interface FundsRequest {
  /** A decimal string, or "all". */
  amount: string;
  /** A symbol or an address. By default the usual stablecoin: USDT, where there is a choice. */
  token?: string;
}

export interface FundsPlan {
  token: string;
  amount: string;
  to: Address;
  transactions: Required<Call>[];
}

/** "1,000" alone could be one or a thousand. With a point or a second comma, its commas can only group thousands. */
const GROUPED = /^\$?[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})$/;

/** A token that the owner has not classified goes by its symbol. */
function isStock(state: State, { address, symbol }: Token): boolean {
  const kind = tokenIn(state, address)?.kind;
  return kind ? kind !== "stablecoin" : !/USD/i.test(symbol) && splitSymbol(symbol) !== undefined;
}

function parseFunds(state: State, token: Token, typed: string, balance: bigint): bigint {
  const text = typed.trim();
  if (text.startsWith("$") && isStock(state, token)) {
    throw new InputError(
      "BAD_AMOUNT",
      `${quote(text)} is in dollars, and ${token.symbol} is moved by the token. Give a number of tokens, or "all".`,
    );
  }
  const asShown = formatUnits(balance, token.decimals).replace(/^\d+/, (whole) =>
    BigInt(whole).toLocaleString("en-US"),
  );
  if (text.toLowerCase() === "all" || text.replace(/^\$/, "") === asShown) return balance;
  return parseTokenAmount(GROUPED.test(text) ? text.replaceAll(",", "") : text, token);
}

async function amountHeld(
  { node }: Connection,
  state: State,
  token: Token,
  holder: Address,
  typed: string,
): Promise<bigint> {
  const balance = await node.readContract({
    address: token.address,
    abi: erc20Abi,
    functionName: "balanceOf",
    args: [holder],
  });
  const amount = parseFunds(state, token, typed, balance);
  if (amount <= balance && balance > 0n) return amount;
  const held = `${formatUnits(balance, token.decimals)} ${token.symbol}`;
  throw new InputError("NOT_ENOUGH", `${holder} holds only ${held}. Give no more than that.`);
}

/** A plain transfer from `from`, then for a listed token the check that puts it on the Vault's books. */
export async function planDeposit(connection: Connection, from: Address, request: FundsRequest): Promise<FundsPlan> {
  const state = await readState(connection);
  const token = await resolveToken(connection, state, request.token ?? defaultStablecoin(state));
  const amount = await amountHeld(connection, state, token, from, request.amount);
  const to = connection.deployment.vault;
  const transactions = [callOf(token.address, erc20Abi, "transfer", [to, amount])];
  if (tokenIn(state, token.address)?.listed)
    transactions.push(covenantCall(connection, "checkSolvency", [token.address]));
  return { token: token.symbol, amount: formatUnits(amount, token.decimals), to, transactions };
}

async function recipientOf(connection: Connection, state: State, typed?: string): Promise<Address> {
  const to = typed === undefined ? state.roles.owner : resolveAccount(withNames(connection, state), typed);
  if (to !== state.roles.owner) await checkRecipients(connection, state, [to]);
  return to;
}

/** By default the money goes to the owner. */
export async function planWithdrawal(
  connection: Connection,
  request: FundsRequest & { to?: string },
): Promise<FundsPlan> {
  const { vault } = connection.deployment;
  const state = await readState(connection);
  const token = await resolveToken(connection, state, request.token ?? defaultStablecoin(state));
  const amount = await amountHeld(connection, state, token, vault, request.amount);
  const to = await recipientOf(connection, state, request.to);
  const transactions = [callOf(vault, Vault.abi, "withdraw", [token.address, to, amount])];
  return { token: token.symbol, amount: formatUnits(amount, token.decimals), to, transactions };
}

/** One withdrawal for each accepted token that the Vault holds. Stablecoins go first, since an issuer may pause a stock. */
export async function planEmptying(connection: Connection, recipient?: string): Promise<FundsPlan[]> {
  const state = await readState(connection);
  const to = await recipientOf(connection, state, recipient);
  const held = state.tokens
    .filter(({ vault }) => vault.balance > 0n)
    .toSorted((a, b) => Number(b.kind === "stablecoin") - Number(a.kind === "stablecoin"));
  if (held.length === 0) throw new InputError("NOTHING_TO_DO", "The Vault is empty, so there is nothing to withdraw.");
  return held.map(({ address, symbol, decimals, vault: { balance } }) => ({
    token: symbol,
    amount: formatUnits(balance, decimals),
    to,
    transactions: [callOf(connection.deployment.vault, Vault.abi, "withdraw", [address, to, balance])],
  }));
}

/** Moves all of a token that was sent to the Covenant's own address into the Vault. Anyone may send it. */
export async function planRescue(connection: Connection, typed: string): Promise<FundsPlan> {
  requireFeature(connection, "rescue");
  const { covenant, deployment, node } = connection;
  const { address, symbol, decimals } = await resolveToken(connection, await readState(connection), typed);
  const amount = await node.readContract({ address, abi: erc20Abi, functionName: "balanceOf", args: [covenant] });
  if (amount === 0n) {
    throw new InputError("NOTHING_TO_DO", `The Covenant's address holds no ${symbol}. Check where it was sent.`);
  }
  const transactions = [covenantCall(connection, "rescue", [address])];
  return { token: symbol, amount: formatUnits(amount, decimals), to: deployment.vault, transactions };
}

export interface Solvency {
  solvent: boolean;
  tokens: { token: string; address: Address; balance: string; book: string; deficit: string; latched: boolean }[];
  /** The checks that latched a deficit. */
  txs: Hex[];
}

const isShort = ({ vault, deficitLatched }: TokenState): boolean => deficitLatched || vault.balance < vault.book;

function tokensToCheck(connection: Connection, state: State, token?: string): TokenState[] {
  const checkable = state.tokens.filter(({ listed, deficitLatched }) => listed || deficitLatched);
  if (token === undefined) return checkable;
  const address = resolveTokenAddress(connection, state, token);
  const named = checkable.filter((candidate) => candidate.address === address);
  if (named.length > 0) return named;
  throw new InputError(
    "TOKEN_NOT_LISTED",
    `The mandate does not list ${address}, so it has no book. Name a listed token.`,
  );
}

/** Compares each listed token's balance with its book. Only a new deficit needs the signer, who latches it. */
export async function checkSolvency(
  connection: Connection,
  signer: () => Promise<Signer>,
  token?: string,
  options: SendOptions = {},
): Promise<Solvency> {
  const tokens = tokensToCheck(connection, await readState(connection), token);
  const checks = tokens
    .filter((state) => isShort(state) && !state.deficitLatched)
    .map(({ address }) => covenantCall(connection, "checkSolvency", [address]));
  const { txs } = await sendPlan(connection, signer, { transactions: sentBy("anyone", ...checks) }, options);
  const rows = tokens.map((state) => {
    const { balance, book } = state.vault;
    const units = (amount: bigint) => formatUnits(amount, state.decimals);
    const figures = { balance: units(balance), book: units(book), deficit: units(roomUnder(book, balance)) };
    return { token: state.symbol, address: state.address, ...figures, latched: isShort(state) };
  });
  return { solvent: !tokens.some(isShort), tokens: rows, txs };
}

/** The governor's calls that accept each deficit as lost, and let the agents go on. */
export async function clearDeficitCalls(connection: Connection, token?: string): Promise<Required<Call>[]> {
  const short = tokensToCheck(connection, await readState(connection), token).filter(isShort);
  return short.map(({ address }) => covenantCall(connection, "clearDeficit", [address]));
}
