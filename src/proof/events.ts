import { type Address, getAddress, type Hex, size, toEventSelector, zeroAddress } from "viem";
import { InputError } from "../core/errors.ts";

/** In the order of the proof's kind columns. */
export const EVENT_KINDS = ["TRANSFER", "APPROVAL", "DELEGATE", "NATIVE", "OTHER"] as const;

/** One row of the event table. A field that its kind does not use is zero. */
export type TraceEvent = {
  kind: (typeof EVENT_KINDS)[number];
  token: Address;
  from: Address;
  to: Address;
  amount: bigint;
};

export type Log = { address: Hex; topics: Hex[]; data: Hex };

type Listed = {
  signature: string;
  /** The number of topics and the topic that names the owner, where the log is an OTHER event. */
  other: { topics: number; owner: number };
  /** Its kind where it has ERC-20's three topics. */
  erc20?: TraceEvent["kind"];
};

const LISTED_LOGS: Listed[] = [
  { signature: "Transfer(address,address,uint256)", erc20: "TRANSFER", other: { topics: 4, owner: 1 } },
  { signature: "Approval(address,address,uint256)", erc20: "APPROVAL", other: { topics: 4, owner: 1 } },
  // ERC-721 and ERC-1155
  { signature: "ApprovalForAll(address,address,bool)", other: { topics: 3, owner: 1 } },
  { signature: "TransferSingle(address,address,address,uint256,uint256)", other: { topics: 4, owner: 2 } },
  { signature: "TransferBatch(address,address,address,uint256[],uint256[])", other: { topics: 4, owner: 2 } },
  // Unwrapping WBNB or WETH logs no Transfer.
  { signature: "Withdrawal(address,uint256)", other: { topics: 2, owner: 1 } },
  // Permit2
  { signature: "Approval(address,address,address,uint160,uint48)", other: { topics: 4, owner: 1 } },
  { signature: "Permit(address,address,address,uint160,uint48,uint48)", other: { topics: 4, owner: 1 } },
];

const LISTED_BY_TOPIC = new Map(LISTED_LOGS.map((listed) => [toEventSelector(listed.signature), listed]));

/** The event that a log stands for, if any. A listed log in an unknown layout could hide an outflow, and is refused. */
export function eventOfLog({ address, topics, data }: Log): TraceEvent | undefined {
  const listed = topics[0] && LISTED_BY_TOPIC.get(topics[0]);
  if (!listed) return undefined;
  const token = getAddress(address);
  const refuse = (): never => {
    throw new InputError(
      "MALFORMED_LOG",
      `${token} logs ${listed.signature} in a layout that no standard defines, so what it moved is unknown. Review this transaction another way.`,
    );
  };
  const party = (index: number): Address =>
    getAddress(`0x${/^0x0{24}(.*)/.exec(topics[index] ?? "")?.[1] ?? refuse()}`);

  if (topics.length === listed.other.topics) {
    return { kind: "OTHER", token, from: party(listed.other.owner), to: zeroAddress, amount: 0n };
  }
  if (!listed.erc20 || topics.length !== 3 || size(data) !== 32) return refuse();
  return { kind: listed.erc20, token, from: party(1), to: party(2), amount: BigInt(data) };
}
