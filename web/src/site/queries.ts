import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Hex } from "viem";
import { type CheckpointStore, judge, readRecord, verify } from "../../../src/audit/index.ts";
import { type Connection, Covenant, Governance } from "../../../src/browser.ts";
import { chainTime } from "../../../src/chain/index.ts";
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

/** A status takes dozens of reads, so it is read again only once there is a new block. */
async function statusOn(connection: Connection): Promise<Status> {
  const [{ hash: block }, at] = await Promise.all([connection.node.getBlock(), chainTime(connection.node)]);
  if (latest?.block !== block || at >= latest.at + STATUS_KEPT_SECONDS) {
    const status = await Covenant.status(connection);
    latest = { block, at, status };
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

/** `verify` and `judge`. A bypass adds no entry, so they run again each time that a page asks. */
export function useAudit({ records }: Status) {
  const { source } = useSite();
  return useQuery({
    queryKey: ["audit", records],
    queryFn: async () => ({
      verified: await verify(source, { checkpoints: auditStore }),
      judged: await judge(source, { checkpoints: auditStore }),
    }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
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
