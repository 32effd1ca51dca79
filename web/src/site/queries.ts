import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Address, Hex } from "viem";
import { type CheckpointStore, judge, readLedger, readRecord, verify } from "../../../src/audit/index.ts";
import { type Connection, Covenant, Gas, Governance } from "../../../src/browser.ts";
import { chainTime } from "../../../src/chain/index.ts";
import { activityOf } from "../../../src/reports/index.ts";
import { type Status, useSite } from "./context.ts";

export const REFRESH_MS = 5_000;

/** What was read once is not fetched again while the tab is open. */
function inMemory(): CheckpointStore {
  const saved = new Map<string, string>();
  return { load: (key) => saved.get(key), save: (key, text) => saved.set(key, text) };
}

const [recordStore, auditStore] = [inMemory(), inMemory()];

/** Limits and holds also change with time alone, so a status is not kept for longer than this. */
const STATUS_KEPT_SECONDS = 30;

let latest: { block: Hex; at: number; status: Status } | undefined;

/** A deposit, a withdrawal and a wallet's way round the contract add no entry, so the record's length is not enough. */
async function changeIn({ node }: Connection, { records, balances, roles }: Status): Promise<Status["change"]> {
  const [block, nonce] = await Promise.all([
    node.getBlockNumber(),
    roles.wallet && node.getTransactionCount({ address: roles.wallet }),
  ]);
  const mark = [records, nonce, ...balances.flatMap(({ vault, wallet }) => [vault, wallet])].join();
  return latest?.status.change?.mark === mark ? latest.status.change : { mark, block: Number(block) };
}

/** A status takes dozens of reads, so it is read again only once there is a new block. */
async function statusOn(connection: Connection): Promise<Status> {
  const [{ hash: block }, at] = await Promise.all([connection.node.getBlock(), chainTime(connection.node)]);
  if (latest?.block !== block || at >= latest.at + STATUS_KEPT_SECONDS) {
    const status = await Covenant.status(connection);
    latest = { block, at, status: { ...status, change: await changeIn(connection, status) } };
  }
  return latest.status;
}

export function useStatus() {
  const { connection, snapshot } = useSite();
  return useQuery({
    queryKey: ["status"],
    queryFn: async (): Promise<Status> => snapshot?.status ?? statusOn(connection!),
    refetchInterval: connection && REFRESH_MS,
    staleTime: REFRESH_MS,
  });
}

/** The whole record, checked against its hash. It is read to the newest final block, which may trail `status`. */
export function useRecord({ records }: Status, enabled = true) {
  const { source } = useSite();
  return useQuery({
    queryKey: ["record", records],
    queryFn: () => readRecord(source, { checkpoints: recordStore }),
    placeholderData: keepPreviousData,
    enabled,
    staleTime: Infinity,
    refetchInterval: ({ state }) => (state.data?.entries.length ?? records) < records && REFRESH_MS,
  });
}

/** For what the mark cannot see, such as a price, or a token that is not listed. */
const REREAD_MS = 60_000;

/**
 * All that moved or was refused, up to the newest block. Reading a long record holds the page up, so once the latest change
 * is final, only a page that shows prices goes on reading.
 */
export function useActivity({ change }: Status, { showsPrices = false } = {}) {
  const { source, deployment, connection } = useSite();
  return useQuery({
    queryKey: ["activity", change?.mark],
    async queryFn() {
      const ledger = await readLedger(source, { checkpoints: recordStore });
      return { ledger, lines: activityOf(ledger, deployment) };
    },
    placeholderData: keepPreviousData,
    staleTime: REREAD_MS,
    refetchInterval: ({ state }) =>
      connection && (showsPrices || (state.data?.ledger.finalBlock ?? -1) < (change?.block ?? 0)) && REREAD_MS,
    gcTime: REREAD_MS,
  });
}

/** `verify` and `judge`. They stop at the newest final block, so they are behind until the latest change is final. */
export function useAudit({ change }: Status) {
  const { source, connection } = useSite();
  const isShort = (data?: { verified: { toBlock: number } }) => !!data && data.verified.toBlock < (change?.block ?? 0);
  const query = useQuery({
    queryKey: ["audit", change?.mark],
    queryFn: async () => ({
      verified: await verify(source, { checkpoints: auditStore }),
      judged: await judge(source, { checkpoints: auditStore }),
    }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => connection && (isShort(state.data) ? 2 * REFRESH_MS : REREAD_MS),
    gcTime: 0,
  });
  return { audit: query, isBehind: query.isPlaceholderData || isShort(query.data) };
}

/** The chain's coin, where a key that has a role or a grant has too little of it for gas. */
export function useLackingCoin(status: Status, key?: Address): string | undefined {
  const { connection } = useSite();
  const { data } = useQuery({
    queryKey: ["gas", status.records],
    queryFn: () => Gas.read(connection!, { ...status, approvers: status.approvers! }),
    enabled: connection !== undefined,
  });
  return data?.keys.some(({ address, low }) => address === key && low) ? data.coin : undefined;
}

export function useGovernance({ records }: Status) {
  const { connection } = useSite();
  return useQuery({
    queryKey: ["governance", records],
    queryFn: () => Governance.read(connection!),
    enabled: connection !== undefined,
    placeholderData: keepPreviousData,
  });
}
