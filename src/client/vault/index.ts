// The money.
import type { Address } from "viem";
import { z } from "zod";
import type { Mined } from "../../chain/sender/index.ts";
import type { Signer } from "../../chain/signer.ts";
import { addressSchema, bytesSchema } from "../../core/schemas.ts";
import type { Connection } from "../covenant/connection.ts";
import { type Plan, type Sent, sendPlan, sentAs, sentBy } from "../covenant/plan.ts";
import { type Asked, once, type SendOptions } from "../intent/once.ts";
import * as funds from "./funds.ts";

export interface MovePlan extends Plan, Omit<funds.FundsPlan, "transactions"> {}

export interface Withdrawal extends funds.FundsRequest {
  /** A name or an address. By default the owner. */
  to?: string;
}

const asOwner = (plan: funds.FundsPlan): MovePlan => ({ ...plan, transactions: sentBy("owner", ...plan.transactions) });

const movePlanSchema = z.object({
  token: z.string(),
  amount: z.string(),
  to: addressSchema,
  transactions: z.array(z.object({ role: z.string(), to: addressSchema, data: bytesSchema })),
});

/** A later run keeps to the first one's plan, since the balances may already show it. */
const move = (
  connection: Connection,
  signer: Signer,
  asked: Asked,
  options: SendOptions,
  makePlan: () => Promise<MovePlan>,
): Promise<Sent<MovePlan>> =>
  once(connection, signer, asked, options, async (run) => {
    const plan = run.keep(run.kept(movePlanSchema) ?? (await makePlan()));
    const mined: Mined[] = [];
    for (const { to, data } of plan.transactions) mined.push(await run.send(signer, { draft: { to, data } }));
    return sentAs(plan, mined);
  });

/**
 * What `deposit` would send from `from`: a plain transfer, and then the check that puts it on the Vault's books.
 *
 * @example
 * (await Vault.planDeposit(covenant, owner.address, { amount: "500" })).transactions.length; // => 2
 */
export const planDeposit = async (
  connection: Connection,
  from: Address,
  request: funds.FundsRequest,
): Promise<MovePlan> => asOwner(await funds.planDeposit(connection, from, request));

/**
 * Moves the signer's tokens into the Vault.
 *
 * @example
 * const { to, txs } = await Vault.deposit(covenant, owner, { amount: "500", token: "USDT" });
 * [to, txs.length]; // => [covenant.deployment.vault, 2]
 */
export const deposit = async (
  connection: Connection,
  signer: Signer,
  request: funds.FundsRequest,
  options: SendOptions = {},
): Promise<Sent<MovePlan>> =>
  move(connection, signer, { kind: "deposit", request }, options, () =>
    planDeposit(connection, signer.address, request),
  );

/**
 * What `withdraw` would send.
 *
 * @example
 * (await Vault.planWithdraw(covenant, { amount: "all" })).to; // => owner.address
 */
export const planWithdraw = async (connection: Connection, request: Withdrawal): Promise<MovePlan> =>
  asOwner(await funds.planWithdrawal(connection, request));

/**
 * Takes tokens out of the Vault, as the owner. No rule and no freeze can block it. If this throws after sending, call it
 * again with the same request and journal: it finds the outcome and does not withdraw twice.
 *
 * @example
 * await Vault.withdraw(covenant, owner, { amount: "all", token: "USDT" });
 * (await Covenant.status(covenant)).balances.find(({ token }) => token === "USDT").vault; // => "0"
 */
export const withdraw = async (
  connection: Connection,
  owner: Signer,
  request: Withdrawal,
  options: SendOptions = {},
): Promise<Sent<MovePlan>> =>
  move(connection, owner, { kind: "withdrawal", request }, options, () => planWithdraw(connection, request));

/**
 * The withdrawals that empty the Vault of every token that the owner has accepted. What is in an open tab stays there.
 *
 * @example
 * const plan = await Vault.planWithdrawAll(covenant, { to: stranger.address });
 * await Covenant.send(covenant, owner, plan);
 * plan.moves[0].token; // => "USDT"
 */
export async function planWithdrawAll(
  connection: Connection,
  { to }: Pick<Withdrawal, "to"> = {},
): Promise<Plan & { moves: MovePlan[] }> {
  const moves = (await funds.planEmptying(connection, to)).map(asOwner);
  return { moves, transactions: moves.flatMap(({ transactions }) => transactions) };
}

/**
 * What `rescue` would send.
 *
 * @example
 * await Vault.planRescue(covenant, "USDT").catch((error) => error.code); // => "NOTHING_TO_DO"
 */
export const planRescue = async (connection: Connection, token: string): Promise<MovePlan> =>
  asOwner(await funds.planRescue(connection, token));

/**
 * Moves all of a token that was sent to the Covenant's own address into the Vault. Anyone may.
 *
 * @example
 * await Vault.withdraw(covenant, owner, { amount: "5", to: covenant.covenant });
 * (await Vault.rescue(covenant, stranger, "USDT")).amount; // => "5"
 */
export const rescue = async (
  connection: Connection,
  signer: Signer,
  token: string,
  options: SendOptions = {},
): Promise<Sent<MovePlan>> => sendPlan(connection, signer, await planRescue(connection, token), options);

/**
 * Compares each listed token's balance with its book. Only a new deficit needs the signer, who latches it.
 *
 * @example
 * (await Vault.checkSolvency(covenant, stranger)).solvent; // => true
 */
export const checkSolvency = (
  connection: Connection,
  signer: Signer | (() => Promise<Signer>),
  token?: string,
  options: SendOptions = {},
): Promise<funds.Solvency> =>
  funds.checkSolvency(connection, typeof signer === "function" ? signer : async () => signer, token, options);

export interface ClearPlan extends Plan {
  /** How many tokens have a deficit. */
  cleared: number;
}

/**
 * What `clearDeficit` would send.
 *
 * @example
 * (await Vault.planClearDeficit(covenant)).transactions; // => []
 */
export async function planClearDeficit(connection: Connection, token?: string): Promise<ClearPlan> {
  const calls = await funds.clearDeficitCalls(connection, token);
  return { cleared: calls.length, transactions: sentBy("governor", ...calls) };
}

/**
 * Accepts each deficit, or one token's, as lost and lets the agents go on, as the governor.
 *
 * @example
 * (await Vault.clearDeficit(covenant, owner, shortToken)).cleared; // => 1
 * (await Vault.checkSolvency(covenant, stranger)).solvent; // => true
 */
export const clearDeficit = async (
  connection: Connection,
  governor: Signer,
  token?: string,
  options: SendOptions = {},
): Promise<Sent<ClearPlan>> => sendPlan(connection, governor, await planClearDeficit(connection, token), options);
