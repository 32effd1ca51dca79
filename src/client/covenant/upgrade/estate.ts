// All that a version 1 Covenant holds and an upgrade needs, as of one block.
import type { Address } from "viem";
import { Vault } from "../../../chain/generated/Vault.ts";
import { chainTime } from "../../../chain/node.ts";
import { UnavailableError } from "../../../core/errors.ts";
import type { Funds, GrantTerms, MandateTerms, SpendGroup } from "../../../core/terms.ts";
import type { Connection } from "../connection.ts";
import { entriesIn, entriesOf, type RecordedEntry } from "../../record/entries.ts";
import { GRANTS_READ } from "../../grant/grants.ts";

const GRANTS_PER_PAGE = 50;

type Status = Awaited<ReturnType<Connection["read"]["status"]>>;

export interface OldGrant extends GrantTerms {
  id: number;
  parent: number;
  spent: bigint;
  /** It was itself revoked. */
  revoked: boolean;
}

export interface Estate extends Pick<Status, "terms" | "ownerLimits" | "roles" | "grantCount" | "head"> {
  now: number;
  mandate: MandateTerms;
  /** With the contract's number for their kind. One of kind 0 is declassified, and still barred from being a router. */
  tokens: { token: Address; kind: number; isShort: boolean }[];
  /** The first `GRANTS_READ`. */
  grants: OldGrant[];
  totalUsd: bigint;
  groups: SpendGroup[];
  newestOpenedAt: number;
  /** When the last of the wallet's commits that may still be swapped expires. */
  commitsEndAt: number;
  /** Version 1 has no view of its disabled Guards or its former payees. Only the record has them. */
  record: RecordedEntry[];
}

/** In one request where the endpoint allows that, and otherwise back along the record's pointers. */
async function readRecord(connection: Connection, { lastBlock, count }: Status["head"]): Promise<RecordedEntry[]> {
  const { node, covenant, read } = connection;
  const range = { address: covenant, fromBlock: await read.createdIn(), toBlock: BigInt(lastBlock) };
  const logged = entriesOf(connection, await node.getLogs(range).catch(() => []));
  if (logged.length === count && logged.every(({ number }, index) => number === index + 1)) return logged;

  const blocks: RecordedEntry[][] = [];
  for (let [block, left] = [lastBlock, count]; left > 0;) {
    const entries = await entriesIn(connection, block);
    left -= entries.length;
    if (entries.some(({ number }, index) => number !== left + index + 1)) {
      throw new UnavailableError(
        "RECORD_UNREADABLE",
        `The endpoint left entries out of block ${block}. Name another with --rpc.`,
      );
    }
    blocks.push(entries);
    block = entries[0].previousBlock;
  }
  return blocks.toReversed().flat();
}

async function readGrants({ read }: Connection, count: number, blockNumber: bigint): Promise<OldGrant[]> {
  const readOne = async (id: number): Promise<OldGrant> => {
    const [grant, payees, tokens] = await read.grantOf([id], { blockNumber });
    return { ...grant, id, payees, tokens };
  };
  const grants: OldGrant[] = [];
  while (grants.length < count) {
    const length = Math.min(GRANTS_PER_PAGE, count - grants.length);
    grants.push(...(await Promise.all(Array.from({ length }, (_, index) => readOne(grants.length + index + 1)))));
  }
  return grants;
}

export const fundsIn = ({ node, deployment }: Connection, token: Address, blockNumber?: bigint): Promise<Funds> =>
  node.readContract({ address: deployment.vault, abi: Vault.abi, functionName: "fundsOf", args: [token], blockNumber });

async function readToken(
  connection: Connection,
  token: Address,
  blockNumber: bigint,
): Promise<Estate["tokens"][number]> {
  const { kind, listed, deficit } = await connection.read.tokenOf([token], { blockNumber });
  if (kind === 0) return { token, kind, isShort: false };
  const { balance, book } = await fundsIn(connection, token, blockNumber);
  return { token, kind, isShort: deficit || (listed && balance < book) };
}

export async function readEstate(connection: Connection): Promise<Estate> {
  const { node, read } = connection;
  const blockNumber = await node.getBlockNumber();
  const at = { blockNumber };
  const [status, mandate, [meter, totals], now] = await Promise.all([
    read.status(at),
    read.mandate(at),
    read.usage(at),
    chainTime(node),
  ]);
  const [tokens, grants, [commit, cancelled]] = await Promise.all([
    Promise.all(status.tokens.map((token) => readToken(connection, token, blockNumber))),
    readGrants(connection, Math.min(status.grantCount, GRANTS_READ), blockNumber),
    read.commitsOf([status.roles.wallet], at),
  ]);
  // The contract keeps running totals, and its counts of actions wrap at 2^16.
  const groups = totals.map(({ endsAt, spent, actions }, index) => {
    const before = totals[index - 1] ?? { spent: meter.spentExpired, actions: meter.actionsExpired };
    return { endsAt, usd: spent - before.spent, actions: (actions - before.actions) & 0xffff };
  });
  return {
    ...status,
    now,
    mandate,
    tokens,
    grants,
    totalUsd: meter.spent,
    groups,
    newestOpenedAt: meter.newestOpenedAt,
    commitsEndAt: Math.max(...[commit, ...cancelled].map(({ expiresAt }) => expiresAt)),
    record: await readRecord(connection, status.head),
  };
}
