import {
  type Address,
  type ContractFunctionArgs,
  type ContractFunctionName,
  type GetContractReturnType,
  getContract,
  type Hex,
} from "viem";
import { explainFailure, rethrowExplained } from "../../chain/failures.ts";
import { Covenant } from "../../chain/generated/Covenant.ts";
import { type Node, openNode, readTogether } from "../../chain/node.ts";
import type { Transport } from "../../chain/rpc/http.ts";
import type { Call, Signer } from "../../chain/signer.ts";
import { callOf, transact } from "../../chain/transact.ts";
import type { Deployment } from "../../core/deployment.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { CONTRACT_VERSIONS, type ContractVersion, supports } from "../../core/features.ts";
import type { Domain } from "../../core/intent.ts";

type CovenantAbi = typeof Covenant.abi;

/** The owner's name for an address, on the record. */
export interface Name {
  account: Address;
  name: string;
}

/** One Covenant on one chain. Every function of the client takes this first. */
export interface Connection extends Domain {
  contractVersion: ContractVersion;
  deployment: Deployment;
  /** As they were on connecting. A name can move, so whatever is signed takes them from a `State`. */
  names: readonly Name[];
  node: Node;
  /** The contract's views. */
  read: GetContractReturnType<CovenantAbi, Node>["read"];
}

/** A deployment file's contents, or no more than the Covenant's address and endpoints. */
export type Target = Pick<Deployment, "covenant" | "rpc"> & Partial<Deployment>;

const viewsOf = (covenant: Address, node: Node): Connection["read"] =>
  getContract({ address: covenant, abi: Covenant.abi, client: node }).read;

/**
 * Runs `work` with a connection whose views are all of one block, so nothing that it sends will show in them. A `topic`
 * names work that takes much the same views each time, which then take one request in all.
 */
export function atOneBlock<At extends Pick<Connection, "covenant" | "node" | "read">, T>(
  connection: At,
  work: (at: At) => Promise<T>,
  topic?: string,
): Promise<T> {
  const { covenant } = connection;
  const through = (node: Node) => work({ ...connection, node, read: viewsOf(covenant, node) });
  return readTogether(connection.node, through, topic && `${covenant} ${topic}`).catch(rethrowExplained);
}

export const readNames = async (connection: Pick<Connection, "contractVersion" | "read">): Promise<readonly Name[]> =>
  supports(connection, "names") ? connection.read.names() : [];

/**
 * Checks that the endpoints serve the right chain and that the address holds a Covenant, and reads the rest from it.
 *
 * @example const covenant = await connect({ covenant: "0x…", rpc: ["http://127.0.0.1:8545"] });
 */
export async function connect(target: Target, { transport }: { transport?: Transport } = {}): Promise<Connection> {
  const { covenant, rpc } = target;
  if (rpc.length === 0) throw new InputError("NO_ENDPOINT", "No endpoint is named. Give one with --rpc or --chain.");
  const node = await openNode(rpc, target.chainId, transport);
  const chainId = node.chain.id;
  const read = viewsOf(covenant, node);

  const notCovenant = new InputError(
    "NO_COVENANT",
    `There is no Covenant at ${covenant} on chain ${chainId}. Check the address and the chain.`,
  );
  const [version, vault, createdIn, { roles }] = await atOneBlock({ covenant, node, read }, (at) =>
    Promise.all([at.read.VERSION(), at.read.vault(), at.read.createdIn(), at.read.status()]),
  ).catch(async (error: unknown) => {
    // A node that can say what code is there has not failed; the code is just not a Covenant's.
    const failure = explainFailure(error);
    const isEmpty = await node.getCode({ address: covenant }).then(
      (code) => !code,
      () => false,
    );
    throw failure instanceof UnavailableError && !isEmpty ? failure : notCovenant;
  });
  const contractVersion = CONTRACT_VERSIONS.find((known) => BigInt(known) === version);
  if (!contractVersion) {
    throw new InputError("UNKNOWN_VERSION", `${covenant} is a version ${version} Covenant. Upgrade agent-covenant.`);
  }
  if (target.vault && target.vault !== vault) {
    throw new InputError(
      "WRONG_VAULT",
      `This Covenant's Vault is ${vault}, not ${target.vault}. Correct the deployment file.`,
    );
  }
  const defaults = { version: 1, fromBlock: Number(createdIn), tokens: {}, accounts: {}, payees: {} } as const;
  const deployment = { ...defaults, ...target, chainId, vault, oracle: roles.oracle };
  const names = await readNames({ contractVersion, read }).catch(rethrowExplained);
  return { chainId, covenant, contractVersion, deployment, names, node, read };
}

/** A call of one of the Covenant's functions, to `send` or to hand to a wallet or a council. */
export const covenantCall = <Name extends ContractFunctionName<CovenantAbi, "nonpayable">>(
  { covenant }: { covenant: Address },
  name: Name,
  args: ContractFunctionArgs<CovenantAbi, "nonpayable", Name>,
): Required<Call> => callOf(covenant, Covenant.abi, name, args);

/** Several calls of the Covenant as one, which makes all or none of them. One call stays as it is. */
export function allOrNone(at: { covenant: Address }, calls: readonly Required<Call>[]): Required<Call> {
  const [only, ...rest] = calls;
  return only && rest.length === 0 ? only : covenantCall(at, "multicall", [calls.map(({ data }) => data)]);
}

/** Sends a call and returns its hash once it is mined. One that would revert is not sent, and throws with the reason. */
export const send = async (connection: Connection, signer: Signer, call: Call): Promise<Hex> =>
  (await transact(connection.node, signer, call, isFreeze(connection, call))).transactionHash;

/** A freeze goes ahead of whatever else its key has waiting. */
export const isFreeze = (at: { covenant: Address }, { to, data }: Call): boolean =>
  to === at.covenant && data === covenantCall(at, "freeze", []).data;
