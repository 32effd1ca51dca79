// What a receipt says moved, and who may now move more.
import { type Address, getAddress, type Hex, toEventSelector, toFunctionSelector, zeroAddress } from "viem";
import { positionOf } from "../read/recorded.ts";
import type { Event, Receipt } from "../read/rpc/shapes.ts";

export const TRANSFER = toEventSelector("Transfer(address,address,uint256)");
export const TRANSFER_SHARES = toEventSelector("TransferShares(address,address,uint256)");
export const APPROVAL = toEventSelector("Approval(address,address,uint256)");
export const APPROVAL_FOR_ALL = toEventSelector("ApprovalForAll(address,address,bool)");
export const WITHDRAWN = toEventSelector("Withdrawn(address,address,uint256)");

export const APPROVING = ["approve", "increaseAllowance", "decreaseAllowance"].map((name) =>
  toFunctionSelector(`${name}(address,uint256)`),
);
export const APPROVING_ALL = toFunctionSelector("setApprovalForAll(address,bool)");

/** An event between two accounts: a transfer, an approval or the Vault's withdrawal. */
export interface Passage {
  token: Address;
  from: Address;
  to: Address;
  amount: bigint;
}

/** A change in one account's balance. */
export interface Move {
  token: Address;
  amount: bigint;
  position: bigint;
}

const accountIn = (topic: Hex): Address => getAddress(`0x${topic.slice(-40)}`);

/** An NFT names its id in a fourth topic, and counts as one. */
export function passageOf(signature: Hex, { address, topics, data }: Event): Passage | undefined {
  const [found, from, to, id] = topics;
  if (found !== signature || !from || !to) return undefined;
  return {
    token: address,
    from: accountIn(from),
    to: accountIn(to),
    amount: id ? 1n : BigInt(`0x0${data.slice(2, 66)}`),
  };
}

export const passagesIn = (signature: Hex, logs: readonly Event[]): Passage[] =>
  logs.flatMap((event) => passageOf(signature, event) ?? []);

/** The approvals by which an account lets someone spend, leaving out those that take an allowance back. */
export const allowancesIn = (logs: readonly Event[], account: Address): Passage[] =>
  [...passagesIn(APPROVAL, logs), ...passagesIn(APPROVAL_FOR_ALL, logs)].filter(
    ({ from, to, amount }) => from === account && amount > 0n && to !== zeroAddress,
  );

export function movesOf(account: Address, receipt: Receipt): Move[] {
  return receipt.logs.flatMap((event) => {
    const { token, from, to, amount = 0n } = passageOf(TRANSFER, event) ?? {};
    if (!token || amount === 0n || from === to || (from !== account && to !== account)) return [];
    return { token, amount: to === account ? amount : -amount, position: positionOf(receipt, event.logIndex) };
  });
}

/** What left, whatever came back. */
export const outgoing = (moves: readonly Move[]): Move[] => moves.filter(({ amount }) => amount < 0n);

/** Each token's change, leaving out those that come to nothing. */
export function netOf(moves: readonly Omit<Move, "position">[]): Map<Address, bigint> {
  const net = new Map<Address, bigint>();
  for (const { token, amount } of moves) net.set(token, (net.get(token) ?? 0n) + amount);
  return new Map([...net].filter(([, amount]) => amount !== 0n));
}

/** What an account lost on balance, as positive amounts. */
export const lossesIn = (net: Map<Address, bigint>): [Address, bigint][] =>
  [...net].filter(([, amount]) => amount < 0n).map(([token, amount]) => [token, -amount]);

export const gainsIn = (net: Map<Address, bigint>): [Address, bigint][] => [...net].filter(([, amount]) => amount > 0n);
