// What a token would do, found by trying it with nothing sent.
import { type Address, erc20Abi, type Hex, hexToBigInt, parseAbi, size, slice, encodeFunctionData } from "viem";
import { InputError, RefusedError } from "../core/errors.ts";
import { explainFailure } from "./failures.ts";
import type { Node } from "./node.ts";
import type { Call } from "./signer.ts";
import { callOf } from "./transact.ts";

/** What a call returned. Undefined if it reverted. */
export type Reply = Hex | undefined;

/** An address that no token has cause to treat specially, and that holds nothing. */
const ANYONE = "0x00000000000000000000000000000000c0ffee01";

const SHARES = parseAbi(["function sharesOf(address) view returns (uint256)"]);

export const numberIn = (reply: Reply): bigint | undefined =>
  reply && size(reply) >= 32 ? hexToBigInt(slice(reply, 0, 32)) : undefined;

/** A token may report success with `true` or with nothing. */
export const isSuccess = (reply: Reply): boolean => reply !== undefined && numberIn(reply) !== 0n;

export const balanceCall = (token: Address, account: Address): Required<Call> => ({
  to: token,
  data: encodeFunctionData({ abi: erc20Abi, functionName: "balanceOf", args: [account] }),
});

/** Tries one call. A dropped request says nothing of the contract, so it is thrown. */
export const tryCall = (node: Node, from: Address, call: Call, blockNumber?: bigint): Promise<Reply> =>
  node.call({ ...call, account: from, blockNumber }).then(
    ({ data }) => data ?? "0x",
    (error: unknown) => {
      const failure = explainFailure(error);
      if (failure instanceof RefusedError) return undefined;
      throw failure;
    },
  );

/** Tries calls one after another, each on what the last left. Undefined where the endpoint has no `eth_simulateV1`. */
export const tryInTurn = (node: Node, from: Address, calls: Required<Call>[]): Promise<Reply[] | undefined> =>
  node.simulateBlocks({ blocks: [{ calls: calls.map((call) => ({ ...call, account: from })) }] }).then(
    ([block]) => block?.calls.map(({ status, data }) => (status === "success" ? data : undefined)),
    () => undefined,
  );

/** Whether a balance is shares times a multiplier, as with xStocks and stETH. */
export async function isShareBased(node: Node, token: Address): Promise<boolean> {
  const data = encodeFunctionData({ abi: SHARES, args: [ANYONE] });
  return numberIn(await tryCall(node, ANYONE, { to: token, data })) !== undefined;
}

/** The Vault takes a router's allowance back after each swap. A paused token refuses both calls, and is let by. */
async function approvalFault(node: Node, token: Address): Promise<string | false> {
  const approve = (amount: bigint) => tryCall(node, ANYONE, callOf(token, erc20Abi, "approve", [token, amount]));
  const [some, none] = await Promise.all([approve(1n), approve(0n)]);
  return isSuccess(some) && !isSuccess(none) && "it does not let an allowance be taken back, so no swap could spend it";
}

/** Only someone who holds the token can show what its transfers do. */
async function transferFault(node: Node, token: Address, holder: Address): Promise<string | false> {
  const amount = numberIn(await tryCall(node, holder, balanceCall(token, holder)));
  if (!amount) return false;
  const balance = balanceCall(token, ANYONE);
  const transfer = callOf(token, erc20Abi, "transfer", [ANYONE, amount]);
  const [before, reply, after] = (await tryInTurn(node, holder, [balance, transfer, balance])) ?? [];
  const arrived = (numberIn(after) ?? 0n) - (numberIn(before) ?? 0n);
  if (arrived === 0n) return false;
  if (!isSuccess(reply)) return "it reports failure when a transfer succeeds, so nothing could leave the Vault";
  return arrived !== amount && "its transfers deliver less than is sent, so payees and trades would come up short";
}

/** Throws for a token that a Covenant could not count, pay in or get back. Any of `holders` may hold some of it. */
export async function requireCountable(
  node: Node,
  { symbol, address }: { symbol: string; address: Address },
  holders: readonly Address[],
): Promise<void> {
  const faults = await Promise.all([
    isShareBased(node, address).then(
      (isIt) =>
        isIt && "its balances are shares times a multiplier and change with no transfer, which would read as theft",
    ),
    approvalFault(node, address),
    ...[...new Set(holders)].map((holder) => transferFault(node, address, holder)),
  ]);
  const fault = faults.find(Boolean);
  if (fault) throw new InputError("UNFIT_TOKEN", `${symbol} cannot be accepted: ${fault}. Choose another token.`);
}
