import { type Address, type Hex, keccak256, parseAbi, toHex } from "viem";
import type { Node } from "../../chain/node.ts";

export const TIMELOCK_ABI = parseAbi([
  "function getMinDelay() view returns (uint256)",
  "function getTimestamp(bytes32 id) view returns (uint256)",
  "function hasRole(bytes32 role, address account) view returns (bool)",
  "function schedule(address target, uint256 value, bytes data, bytes32 predecessor, bytes32 salt, uint256 delay)",
  "function execute(address target, uint256 value, bytes data, bytes32 predecessor, bytes32 salt) payable",
  "function cancel(bytes32 id)",
  "event CallScheduled(bytes32 indexed id, uint256 indexed index, address target, uint256 value, bytes data, bytes32 predecessor, uint256 delay)",
  "event CallSalt(bytes32 indexed id, bytes32 salt)",
]);

/** What `getTimestamp` gives in place of a time. */
export const UNSCHEDULED = 0;
export const EXECUTED = 1;

export const readyAtOf = async (node: Node, address: Address, id: Hex): Promise<number> =>
  Number(await node.readContract({ address, abi: TIMELOCK_ABI, functionName: "getTimestamp", args: [id] }));

export const hasRole = (
  node: Node,
  address: Address,
  role: "proposer" | "executor" | "canceller",
  account: Address,
): Promise<boolean> =>
  node.readContract({
    address,
    abi: TIMELOCK_ABI,
    functionName: "hasRole",
    args: [keccak256(toHex(`${role.toUpperCase()}_ROLE`)), account],
  });
