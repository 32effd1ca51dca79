import { type Address, erc20Abi, formatUnits, type Hex } from "viem";
import { Vault } from "../../chain/generated/Vault.ts";
import type { Call, Signer } from "../../chain/signer.ts";
import { callOf } from "../../chain/transact.ts";
import { roomUnder } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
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

async function amountHeld({ node }: Connection, token: Token, holder: Address, typed: string): Promise<bigint> {
  const balance = await node.readContract({
    address: token.address,
    abi: erc20Abi,
    functionName: "balanceOf",
    args: [holder],
  });
  const amount = typed.toLowerCase() === "all" ? balance : parseTokenAmount(typed, token);
  if (amount <= balance && balance > 0n) return amount;
  const held = `${formatUnits(balance, token.decimals)} ${token.symbol}`;
  throw new InputError("NOT_ENOUGH", `${holder} holds only ${held}. Give no more than that.`);
}

/** A plain transfer from `from`, then for a listed token the check that puts it on the Vault's books. */
export async function planDeposit(connection: Connection, from: Address, request: FundsRequest): Promise<FundsPlan> {
  const state = await readState(connection);
  const token = await resolveToken(connection, state, request.token ?? defaultStablecoin(state));
  const amount = await amountHeld(connection, token, from, request.amount);
  const to = connection.deployment.vault;
  const transactions = [callOf(token.address, erc20Abi, "transfer", [to, amount])];
  if (tokenIn(state, token.address)?.listed)
    transactions.push(covenantCall(connection, "checkSolvency", [token.address]));
  return { token: token.symbol, amount: formatUnits(amount, token.decimals), to, transactions };
}

/** By default the money goes to the owner. */
export async function planWithdrawal(
  connection: Connection,
  request: FundsRequest & { to?: string },
): Promise<FundsPlan> {
  const { vault } = connection.deployment;
  const state = await readState(connection);
  const token = await resolveToken(connection, state, request.token ?? defaultStablecoin(state));
  const amount = await amountHeld(connection, token, vault, request.amount);
  const to = request.to === undefined ? state.roles.owner : resolveAccount(withNames(connection, state), request.to);
  if (to !== state.roles.owner) await checkRecipients(connection, state, [to]);
  const transactions = [callOf(vault, Vault.abi, "withdraw", [token.address, to, amount])];
  return { token: token.symbol, amount: formatUnits(amount, token.decimals), to, transactions };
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
