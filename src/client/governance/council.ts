import {
  type Address,
  BaseError,
  ContractFunctionZeroDataError,
  domainSeparator,
  getContract,
  zeroAddress,
} from "viem";
import { explainFailure } from "../../chain/failures.ts";
import { RefusedError } from "../../core/errors.ts";
import { listOf } from "../../core/text.ts";
import { lengthWords, payeeWords } from "../../mandate/readback.ts";
import type { Connection } from "../covenant/connection.ts";
import { nameOf } from "../name/names.ts";
import { SAFE_ABI } from "./safe.ts";
import { TIMELOCK_ABI } from "./timelock.ts";

/** Whoever holds a role. A contract that is neither a Safe nor a timelock can still be handed unsigned transactions. */
export type Council = { address: Address } & (
  | { kind: "key" | "contract" }
  | { kind: "safe"; members: readonly Address[]; threshold: number; nonce: number }
  | { kind: "timelock"; delaySeconds: number }
);

/** The code of a key that has delegated under EIP-7702, and still signs for itself. */
const DELEGATED = "0xef0100";

/** For `.catch`: the contract lacks the function. A dropped request says nothing of the kind, so it is thrown. */
function unlessUnanswered(error: unknown): undefined {
  const isSilent = error instanceof BaseError && error.walk((cause) => cause instanceof ContractFunctionZeroDataError);
  const failure = explainFailure(error);
  if (!isSilent && !(failure instanceof RefusedError)) throw failure;
}

async function readSafe({ node, chainId }: Connection, address: Address): Promise<Council | undefined> {
  const { read } = getContract({ address, abi: SAFE_ABI, client: node });
  const [members, threshold, nonce, domain] = await Promise.all([
    read.getOwners(),
    read.getThreshold(),
    read.nonce(),
    read.domainSeparator(),
  ]);
  // Safes before 1.3 sign under another domain.
  if (domain !== domainSeparator({ domain: { chainId, verifyingContract: address } })) return undefined;
  return { kind: "safe", address, members, threshold: Number(threshold), nonce: Number(nonce) };
}

async function readTimelock({ node }: Connection, address: Address): Promise<Council> {
  const delay = await node.readContract({ address, abi: TIMELOCK_ABI, functionName: "getMinDelay" });
  return { kind: "timelock", address, delaySeconds: Number(delay) };
}

/** What is at an address, by the functions that it answers. That is its own word, and not a check of its code. */
export async function readCouncil(connection: Connection, address: Address): Promise<Council> {
  const code = await connection.node.getCode({ address });
  if (!code || code.startsWith(DELEGATED)) return { kind: "key", address };
  return (
    (await readSafe(connection, address).catch(unlessUnanswered)) ??
    (await readTimelock(connection, address).catch(unlessUnanswered)) ?? { kind: "contract", address }
  );
}

export interface Governance {
  owner: Council;
  governor: Council;
  guardian: Council | null;
  /** Offered the role, and yet to accept it. */
  nextOwner: Council | null;
  nextGovernor: Council | null;
}

export async function readGovernance(connection: Connection): Promise<Governance> {
  const { roles } = await connection.read.status();
  const ifAny = (address: Address) => (address === zeroAddress ? null : readCouncil(connection, address));
  const [owner, governor, guardian, nextOwner, nextGovernor] = await Promise.all([
    readCouncil(connection, roles.owner),
    readCouncil(connection, roles.governor),
    ifAny(roles.guardian),
    ifAny(roles.nextOwner),
    ifAny(roles.nextGovernor),
  ]);
  return { owner, governor, guardian, nextOwner, nextGovernor };
}

/** "guardian (0x…)", the address alone, or "none". */
export const accountInWords = (connection: Connection, address: Address): string =>
  address === zeroAddress ? "none" : payeeWords({ name: nameOf(connection, address), address });

export function councilInWords(connection: Connection, council: Council): string {
  const account = accountInWords(connection, council.address);
  if (council.kind === "safe") {
    const members = listOf(council.members.map((member) => nameOf(connection, member)));
    return `${account}, a Safe that needs ${council.threshold} of ${members}`;
  }
  if (council.kind === "timelock") return `${account}, a timelock that waits ${lengthWords(council.delaySeconds)}`;
  return council.kind === "key" ? account : `${account}, a contract that is neither a Safe nor a timelock`;
}
