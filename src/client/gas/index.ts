// The native coin with which each key pays for its transactions. No mandate limits it, so keys are given little.
import { type Address, formatEther, formatGwei, type Hex, parseGwei } from "viem";
import { rethrowExplained } from "../../chain/failures.ts";
import type { Node } from "../../chain/node.ts";
import type { Signer } from "../../chain/signer.ts";
import { sendCoin } from "../../chain/transact.ts";
import { parseAmount, roomUnder, sum } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import type { Connection } from "../covenant/connection.ts";
import { readStatus, type Status } from "../covenant/status.ts";
import { inTurn, type SendOptions } from "../intent/once.ts";
import { nameOf, resolveAccount } from "../name/names.ts";

/** A buy from the Vault, rounded up. A payment takes about half of it. */
const TRANSACTION_GAS = 250_000n;
const LOW_BELOW = 10n;
const FILLED_TO = 100n;
/** Where gas is cheaper than this, its price swings widely, and a rollup adds a fee for data. */
const LEAST_PRICE = parseGwei("0.05");
const MOST_DELEGATES = 32;
/** EIP-7702: a key with this code still sends for itself. */
const DELEGATED_CODE = "0xef0100";

const costAt = (gasPrice: bigint): bigint => TRANSACTION_GAS * (gasPrice > LEAST_PRICE ? gasPrice : LEAST_PRICE);

/**
 * What a key is usually filled to, in wei: enough for 100 transactions at this price.
 *
 * @example
 * Gas.usualAmount(1_000_000_000n); // => 25_000_000_000_000_000n
 */
export const usualAmount = (gasPrice: bigint): bigint => FILLED_TO * costAt(gasPrice);

export interface KeyGas {
  name: string;
  address: Address;
  /** A delegate's grant came from an agent, and not from the owner. */
  role: "owner" | "governor" | "guardian" | "updater" | "wallet" | "approver" | "agent" | "delegate";
  balance: string;
  /** About how many it can pay for. */
  transactions: number;
  /** It can pay for fewer than ten. */
  low: boolean;
}

export interface Report {
  coin: string;
  gwei: string;
  keys: KeyGas[];
}

type Holders = Pick<Status, "roles" | "approvers" | "grants">;

function sendersOf({ roles, approvers, grants }: Holders): [KeyGas["role"], Address][] {
  const live = grants.filter(({ state }) => state === "active");
  const all: [KeyGas["role"], Address | null][] = [
    ...(["owner", "governor", "guardian", "updater", "wallet"] as const).map(
      (role): [KeyGas["role"], Address | null] => [role, roles[role]],
    ),
    ...approvers.accounts.map(({ address }): ["approver", Address] => ["approver", address]),
    ...live.filter(({ parent }) => parent === null).map(({ key }): ["agent", Address] => ["agent", key]),
    ...live
      .filter(({ parent }) => parent !== null)
      .slice(0, MOST_DELEGATES)
      .map(({ key }): ["delegate", Address] => ["delegate", key]),
  ];
  return all.filter(
    (sender, index): sender is [KeyGas["role"], Address] =>
      sender[1] !== null && all.findIndex(([, address]) => address === sender[1]) === index,
  );
}

async function isContract(node: Node, address: Address): Promise<boolean> {
  const code = await node.getCode({ address });
  return code !== undefined && !code.startsWith(DELEGATED_CODE);
}

/**
 * The gas of each key that has a role or a live grant. A contract with none, such as a Safe, needs none and is left out.
 *
 * @param status A reading from `Covenant.status`, to use in place of a new one.
 * @example
 * const { keys } = await Gas.read(covenant);
 * keys.find(({ role }) => role === "agent").low; // => false
 */
export async function read(connection: Connection, status?: Holders): Promise<Report> {
  const { node } = connection;
  const senders = sendersOf(status ?? (await readStatus(connection)));
  const price = node.getGasPrice();
  const gasOf = async ([role, address]: (typeof senders)[number]): Promise<KeyGas[]> => {
    const [balance, gasPrice] = await Promise.all([node.getBalance({ address }), price]);
    const count = balance / costAt(gasPrice);
    const low = count < LOW_BELOW;
    if (low && (await isContract(node, address))) return [];
    const name = nameOf(connection, address);
    return [{ name, address, role, balance: formatEther(balance), transactions: Number(count), low }];
  };
  const [gasPrice, ...keys] = await Promise.all([price, ...senders.map(gasOf)]).catch(rethrowExplained);
  return { coin: node.chain?.nativeCurrency.symbol ?? "ETH", gwei: formatGwei(gasPrice), keys: keys.flat() };
}

export interface TopUpRequest {
  /** Names or addresses. By default every key that is low, except delegates, of which an agent can make any number. */
  keys?: readonly string[];
  /** The balance to bring each up to, in whole coins. By default, enough for 100 transactions. */
  upTo?: string;
}

export interface TopUpPlan {
  coin: string;
  /** There are none where every key has enough. */
  transfers: { name: string; to: Address; amount: string }[];
}

const inWei = (coins: string): bigint => parseAmount(coins, 18);

/**
 * What `topUp` would send from `from`.
 *
 * @example
 * (await Gas.planTopUp(covenant, owner.address)).transfers; // => []
 */
export async function planTopUp(connection: Connection, from: Address, request: TopUpRequest = {}): Promise<TopUpPlan> {
  const { node } = connection;
  const { coin, gwei, keys } = await read(connection);
  const level = request.upTo === undefined ? usualAmount(parseGwei(gwei)) : inWei(request.upTo);
  const keyCalled = (typed: string): KeyGas => {
    const named = keys.find(({ role }) => role !== "agent" && role !== "approver" && role === typed.toLowerCase());
    const address = named?.address ?? resolveAccount(connection, typed);
    const key = keys.find((known) => known.address === address);
    if (key) return key;
    throw new InputError(
      "BAD_RECIPIENT",
      `${address} is no key with a role or a live grant, so it needs no gas. Name one that \`gas\` lists.`,
    );
  };
  const wanted = request.keys?.length
    ? [...new Set(request.keys.map(keyCalled))]
    : keys.filter(({ low, role }) => low && role !== "delegate");
  const due = wanted
    .map(({ name, address: to, balance }) => ({ name, to, wei: roomUnder(level, inWei(balance)) }))
    .filter(({ to, wei }) => to !== from && wei > 0n);
  const total = sum(due.map(({ wei }) => wei));
  const balance = await node.getBalance({ address: from }).catch(rethrowExplained);
  // The payer is usually the owner, who must always be able to freeze.
  const kept = LOW_BELOW * costAt(parseGwei(gwei));
  if (total > 0n && balance < total + kept) {
    throw new InputError(
      "NO_GAS",
      `${from} holds ${formatEther(balance)} ${coin}. This takes ${formatEther(total)}, and it keeps ${formatEther(kept)} for itself. Fund it, or give a lower --up-to.`,
    );
  }
  return { coin, transfers: due.map(({ name, to, wei }) => ({ name, to, amount: formatEther(wei) })) };
}

/**
 * Brings keys' gas up to a level, so that doing it twice sends nothing more.
 *
 * @example
 * const { transfers } = await Gas.topUp(covenant, owner, { keys: ["agent"], upTo: "10001" });
 * transfers[0].to; // => agent.address
 */
export async function topUp(
  connection: Connection,
  payer: Signer,
  request: TopUpRequest | TopUpPlan = {},
  options: SendOptions = {},
): Promise<TopUpPlan & { txs: Hex[] }> {
  return inTurn(connection, payer, { topUp: true }, options, async () => {
    const plan = "transfers" in request ? request : await planTopUp(connection, payer.address, request);
    const txs: Hex[] = [];
    for (const { to, amount } of plan.transfers) {
      txs.push((await sendCoin(connection.node, payer, to, inWei(amount))).transactionHash);
    }
    return { ...plan, txs };
  });
}
