import { type Address, concat, type Hex, pad, parseAbi, type TypedDataDefinition, zeroAddress, zeroHash } from "viem";
import type { Node } from "../../chain/node.ts";
import type { Call } from "../../chain/signer.ts";
import { callOf } from "../../chain/transact.ts";
import { compareAddresses } from "../../core/address.ts";

export const SAFE_ABI = parseAbi([
  "function getOwners() view returns (address[])",
  "function getThreshold() view returns (uint256)",
  "function nonce() view returns (uint256)",
  "function domainSeparator() view returns (bytes32)",
  "function approvedHashes(address owner, bytes32 hash) view returns (uint256)",
  "function approveHash(bytes32 hash)",
  "function execTransaction(address to, uint256 value, bytes data, uint8 operation, uint256 safeTxGas, uint256 baseGas, uint256 gasPrice, address gasToken, address refundReceiver, bytes signatures) payable returns (bool)",
  "event ApproveHash(bytes32 indexed hash, address indexed owner)",
]);

interface SafeCall {
  chainId: number;
  council: Address;
  covenant: Address;
  data: Hex;
  nonce: number;
}

/** A plain call with no refund. With `safeTxGas` at zero, a call that fails reverts and leaves the nonce unused. */
export const safeTransaction = ({ chainId, council, covenant, data, nonce }: SafeCall): TypedDataDefinition => ({
  domain: { chainId, verifyingContract: council },
  types: {
    SafeTx: [
      { name: "to", type: "address" },
      { name: "value", type: "uint256" },
      { name: "data", type: "bytes" },
      { name: "operation", type: "uint8" },
      { name: "safeTxGas", type: "uint256" },
      { name: "baseGas", type: "uint256" },
      { name: "gasPrice", type: "uint256" },
      { name: "gasToken", type: "address" },
      { name: "refundReceiver", type: "address" },
      { name: "nonce", type: "uint256" },
    ],
  },
  primaryType: "SafeTx",
  message: {
    to: covenant,
    value: 0n,
    data,
    operation: 0,
    safeTxGas: 0n,
    baseGas: 0n,
    gasPrice: 0n,
    gasToken: zeroAddress,
    refundReceiver: zeroAddress,
    nonce: BigInt(nonce),
  },
});

/** The members who have approved a hash, in the order that the Safe requires. */
export async function votersOf(node: Node, safe: Address, members: readonly Address[], hash: Hex): Promise<Address[]> {
  const approvals = await Promise.all(
    members.map((member) =>
      node.readContract({ address: safe, abi: SAFE_ABI, functionName: "approvedHashes", args: [member, hash] }),
    ),
  );
  return members.filter((_, index) => approvals[index] !== 0n).toSorted(compareAddresses);
}

/** A Safe stores only the hash, and ignores what follows it. The call rides there, so that others can find it. */
export function approveHashCall({ council, data }: SafeCall, hash: Hex): Required<Call> {
  return { to: council, data: concat([callOf(council, SAFE_ABI, "approveHash", [hash]).data, data]) };
}

/** The call that rode on an `approveHashCall`, after the selector and the hash. */
export const carriedBy = (input: Hex): Hex => `0x${input.slice(2 + 2 * 36)}`;

/** In place of a signature, this tells the Safe to look up the member's approval. */
const approvalBy = (member: Address): Hex => concat([pad(member), zeroHash, "0x01"]);

export const execTransactionCall = ({ council, covenant, data }: SafeCall, voters: Address[]): Required<Call> =>
  callOf(council, SAFE_ABI, "execTransaction", [
    covenant,
    0n,
    data,
    0,
    0n,
    0n,
    0n,
    zeroAddress,
    zeroAddress,
    concat(voters.map(approvalBy)),
  ]);
