import type { Address, Hex, RpcLog } from "viem";
import type { RawEntry } from "../../../src/core/record.ts";

export const CHAIN_ID = 31_337;
export const GENESIS = 1_800_000_000;

export interface Call {
  from?: Address;
  to?: Address;
  data: Hex;
}

export interface Receipt {
  logs: Pick<RpcLog, "address" | "topics" | "data">[];
  blockNumber: Hex;
  contractAddress: Address;
}

export const rawEntriesIn = ({ logs }: Receipt, covenant: Address): RawEntry[] =>
  logs
    .filter(({ address }) => address === covenant.toLowerCase())
    .map(({ topics, data }) => ({
      subject: topics[1] as Hex,
      entry: `0x${data.slice(130, 130 + 2 * Number(`0x${data.slice(66, 130)}`))}`,
    }));

/** `revert` is the data that a failed call returned. */
export type Result<T> = { value: T; revert?: undefined } | { revert: Hex };

/** A chain with no signing and no fees, whose time is whatever the caller says. */
export interface Evm {
  call(call: Call, now: number): Promise<Result<Hex>>;
  send(call: Call, now: number): Promise<Result<Receipt>>;
  setCode(address: Address, code: Hex): Promise<unknown>;
  /** Returns a function that brings the chain back to this moment, any number of times. */
  bookmark(): Promise<() => Promise<unknown>>;
}
