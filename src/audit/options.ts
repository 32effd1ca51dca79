import type { Address } from "viem";
import type { Transport } from "../chain/rpc/http.ts";

export interface LiveSource {
  covenant: Address;
  rpc: readonly string[];
  /** An endpoint of another chain is refused. */
  chainId?: number;
}

export interface BundleSource {
  /** The parsed JSON of a file that `exportBundle` wrote. */
  bundle: unknown;
  /** With endpoints, the bundle is held against the live record and fills in only what they have pruned. */
  rpc?: readonly string[];
  /** A bundle of any other Covenant is refused. */
  covenant?: Address;
  chainId?: number;
}

export type Source = LiveSource | BundleSource;

export interface Progress {
  step: "record" | "transactions" | "search";
  done: number;
  total: number;
}

/** Where an auditor keeps what it has read. It must be the auditor's own, since what it holds is believed. */
export interface CheckpointStore {
  load(key: string): string | undefined | null | Promise<string | undefined | null>;
  save(key: string, text: string): unknown;
}

export interface Options {
  onProgress?: (progress: Progress) => void;
  /** Without one, every run reads everything. */
  checkpoints?: CheckpointStore;
  transport?: Transport;
}

export interface ReadOptions extends Options {
  /** Read up to the newest block, and not only the newest that is final. */
  latest?: boolean;
}
