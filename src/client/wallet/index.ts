// Observed mode: the money stays in the agent's own wallet, which commits to each trade before it swaps.
import { type Address, type Hex, zeroAddress } from "viem";
import { type Signer, withOptions } from "../../chain/signer.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { isoTime } from "../../core/time.ts";
import { type Connection, covenantCall } from "../covenant/connection.ts";
import { type Plan, type Sent, sendPlan, sentBy } from "../covenant/plan.ts";
import { readState } from "../covenant/state.ts";
import { type Decision, decisionOf, fillOf } from "../decision/decision.ts";
import { buildTrade, type TradeRequest } from "../intent/build.ts";
import type { SendOptions } from "../intent/once.ts";
import { trade as sendTrade } from "../intent/send.ts";
import { resolveAccount } from "../name/names.ts";
import * as commits from "./commits.ts";
import type { WalletDriver } from "./drivers/driver.ts";
import { requireSwappable } from "./obstacles.ts";
import { carryOut, driverFor, inWalletsTurn, tradeFromWallet, type WalletTrade } from "./wallet.ts";

export interface EnrolPlan extends Plan {
  wallet: Address;
}

/**
 * What `enrol` would send.
 *
 * @example
 * Wallet.planEnrol(covenant, stranger.address).transactions[0].role; // => "owner"
 */
export function planEnrol(connection: Connection, who: string | null): EnrolPlan {
  const wallet = who === null ? zeroAddress : resolveAccount(connection, who);
  return { wallet, transactions: sentBy("owner", covenantCall(connection, "enrolWallet", [wallet])) };
}

/**
 * Offers enrolment to a wallet, by name or address, as the owner. Null ends enrolment.
 *
 * @example
 * await Wallet.enrol(covenant, owner, stranger.address);
 * (await Covenant.state(covenant)).roles.nextWallet; // => stranger.address
 */
export const enrol = async (
  connection: Connection,
  owner: Signer,
  who: string | null,
  options: SendOptions = {},
): Promise<Sent<EnrolPlan>> => sendPlan(connection, owner, planEnrol(connection, who), options);

/**
 * What `accept` would send, and from which wallet.
 *
 * @example
 * await Wallet.planAccept(covenant).catch((error) => error.code); // => "NOT_PROPOSED"
 */
export async function planAccept(connection: Connection): Promise<EnrolPlan> {
  const { nextWallet: wallet } = (await connection.read.status()).roles;
  if (wallet === zeroAddress) {
    throw new InputError("NOT_PROPOSED", "No wallet is waiting to accept. The owner runs `wallet enrol` first.");
  }
  return { wallet, transactions: sentBy("wallet", covenantCall(connection, "acceptEnrolment", [])) };
}

/**
 * Accepts enrolment, as the wallet. From then on the audit answers for all that it does.
 *
 * @example
 * await Wallet.enrol(covenant, owner, stranger.address);
 * await Wallet.accept(covenant, stranger);
 * (await Covenant.state(covenant)).roles.wallet; // => stranger.address
 */
export const accept = async (
  connection: Connection,
  wallet: Signer,
  options: SendOptions = {},
): Promise<Sent<EnrolPlan>> => sendPlan(connection, wallet, await planAccept(connection), options);

/**
 * Commits, swaps and settles. If this throws or the process dies, call it again with the same request and journal: it
 * goes on from where it was, and never swaps twice.
 *
 * @example
 * const { fill } = await Wallet.trade(covenant, wallet, { side: "buy", token: "NVDAB", usd: "25" });
 * fill.amountIn; // => "25"
 */
export const trade = tradeFromWallet;

export interface Committed extends Decision {
  /** What the wallet may now do, in whole tokens. */
  swap?: {
    router: Address;
    tokenIn: Address;
    tokenOut: Address;
    symbolIn: string;
    symbolOut: string;
    amountIn: string;
    minOut: string;
    expires: string;
  };
}

/**
 * Gets the decision on a trade before it is made, and swaps nothing.
 *
 * @example
 * const { swap } = await Wallet.commit(covenant, wallet, { side: "buy", token: "NVDAB", usd: "25" });
 * swap.amountIn; // => "25"
 */
export async function commit(
  connection: Connection,
  wallet: Signer | WalletDriver,
  request: TradeRequest,
  options: SendOptions = {},
): Promise<Committed> {
  const driver = driverFor(connection, wallet, request.venue);
  const order = await driver.route({ ...request, fromWallet: true });
  await requireSwappable(connection, driver, await buildTrade(connection, driver.address, order));
  const decision = await sendTrade(connection, driver, order, options);
  if (!decision.commit) return decision;
  const made = await commits.findCommit(connection, driver.address, decision.commit);
  const { tokenIn, tokenOut, router, minOut } = made.intent;
  const fill = fillOf(await readState(connection), { ...made.intent, amountOut: minOut });
  const expires = isoTime(commits.expiryOf(made));
  const terms = { symbolIn: fill.tokenIn, symbolOut: fill.tokenOut, amountIn: fill.amountIn, minOut: fill.amountOut };
  return { ...decision, swap: { router, tokenIn, tokenOut, ...terms, expires } };
}

/**
 * One of a wallet's commits as the record has it, by default its latest.
 *
 * @example
 * const { commit } = await Wallet.commit(covenant, wallet, { side: "buy", token: "NVDAB", usd: "25" });
 * (await Wallet.findCommit(covenant, wallet.address)).commit; // => commit
 */
export const findCommit = commits.findCommit;

export interface CommitOptions extends SendOptions {
  /** By default the wallet's latest. */
  commit?: number;
}

/**
 * Makes a commit's swap, unless it has been made, and settles it. If the swap is refused, it cancels.
 *
 * @example
 * await Wallet.commit(covenant, wallet, { side: "buy", token: "NVDAB", usd: "25" });
 * (await Wallet.swap(covenant, wallet)).execution; // => "completed"
 */
export async function swap(
  connection: Connection,
  wallet: Signer | WalletDriver,
  options: CommitOptions = {},
): Promise<WalletTrade> {
  const made = await commits.findCommit(connection, wallet.address, options.commit);
  const outcome = await carryOut(connection, wallet, made, options);
  return { ...(await decisionOf(connection, made)), ...outcome };
}

export interface SettleOptions extends CommitOptions {
  /** By default it is found on the chain. Null says that there was no swap, and that none can still come. */
  swapTx?: Hex | null;
}

/**
 * Puts a commit's swap on record, with whatever else the wallet has sent since. Settling again amends.
 *
 * @example
 * await Wallet.commit(covenant, wallet, { side: "buy", token: "NVDAB", usd: "25" });
 * (await Wallet.settle(covenant, wallet, { swapTx: null })).fill.amountIn; // => "0"
 */
export async function settle(
  connection: Connection,
  wallet: Signer,
  options: SettleOptions = {},
): Promise<commits.Settled> {
  const made = await commits.findCommit(connection, wallet.address, options.commit);
  const { swap: found, undeclared } = await (await commits.followCommit(connection, wallet.address, made))();
  const { swapTx = found?.transactionHash } = options;
  if (swapTx === null && found) {
    throw new InputError("SWAP_FOUND", `The wallet did swap, in ${found.transactionHash}. Drop --no-swap.`);
  }
  if (swapTx === undefined) {
    throw new UnavailableError(
      "NO_SWAP_FOUND",
      `The chain shows no swap for commit ${made.commit} so far. Wait and run this again, give the swap's hash, or pass --no-swap.`,
    );
  }
  return inWalletsTurn(connection, wallet, options, async () => {
    const signer = withOptions(wallet, options);
    const settled = await commits.settle(connection, signer, made, swapTx);
    for (const receipt of undeclared) {
      if (receipt.transactionHash !== swapTx) await commits.declare(connection, signer, receipt);
    }
    return settled;
  });
}

export interface CancelPlan extends Plan {
  commit: number;
}

/**
 * What `cancel` would send from a wallet.
 *
 * @example
 * (await Wallet.planCancel(covenant, wallet.address)).transactions[0].role; // => "wallet"
 */
export async function planCancel(connection: Connection, wallet: Address): Promise<CancelPlan> {
  const [{ number }] = await connection.read.commitsOf([wallet]);
  return { commit: number, transactions: sentBy("wallet", covenantCall(connection, "cancel", [number])) };
}

/**
 * Closes the open commit with no swap. Its charge stands, and it can still be settled.
 *
 * @example
 * await Wallet.commit(covenant, wallet, { side: "buy", token: "NVDAB", usd: "25" });
 * await Wallet.cancel(covenant, wallet);
 * (await Covenant.status(covenant)).openCommit; // => null
 */
export const cancel = async (
  connection: Connection,
  wallet: Signer,
  options: SendOptions = {},
): Promise<Sent<CancelPlan>> => sendPlan(connection, wallet, await planCancel(connection, wallet.address), options);

/**
 * Puts another of the wallet's transactions on record, such as an approval, so that an auditor finds it without logs.
 *
 * @example
 * const { tx } = await Wallet.keepAlive(covenant, wallet);
 * (await Wallet.declare(covenant, wallet, tx)).declared; // => tx
 */
export async function declare(
  connection: Connection,
  wallet: Signer,
  hash: Hex,
  options: SendOptions = {},
): Promise<{ declared: Hex; tx: Hex }> {
  const receipt = await commits.namedReceipt(connection, hash);
  const send = () => commits.declare(connection, withOptions(wallet, options), receipt);
  return { declared: hash, tx: await inWalletsTurn(connection, wallet, options, send) };
}

/**
 * Sends an empty transfer to the wallet itself and declares it, for a wallet whose access lapses when it is idle.
 *
 * @example
 * const { tx } = await Wallet.keepAlive(covenant, wallet);
 * (await covenant.node.getTransaction({ hash: tx })).value; // => 0n
 */
export const keepAlive = (
  connection: Connection,
  wallet: Signer,
  options: SendOptions = {},
): Promise<{ tx: Hex; declareTx: Hex }> =>
  inWalletsTurn(connection, wallet, options, () => commits.keepAlive(connection, withOptions(wallet, options)));
