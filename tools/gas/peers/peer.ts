// What the peers' set-ups share.
import { createRequire } from "node:module";
import { type Address, concat, erc20Abi, type Hex } from "viem";
import type { Payout } from "../../../src/core/intent.ts";
import type { Bench, Pay } from "../method.ts";
import { calldata, type Rig } from "../rig.ts";

/** One way to configure a peer. Every one has a daily cap. */
export interface SetUp {
  /** Ends the names of its cases. */
  variant: string;
  enforces: string;
  /** How many payees are listed. With none, anyone can be paid. */
  listed: number;
  paymentCap?: boolean;
}

export interface Peer<Its extends SetUp = SetUp> {
  system: string;
  setUps: Its[];
  deploy(bench: Bench, setUp: Its): Promise<Pay>;
}

/** Loaded at run time, so that the rest of the project type-checks without the peers installed. */
export const published = <Module>(name: string): Module => createRequire(new URL("../", import.meta.url))(name);

export const TRANSFER = "0xa9059cbb";

export const transferOf = ({ payee, amount }: Payout): Hex => calldata({ abi: erc20Abi }, "transfer", payee, amount);

/** Leaves an account as an EIP-7702 authorisation does. */
export const delegateCode = (rig: Rig, address: Address, code: Address): Promise<void> =>
  rig.node.setCode({ address, bytecode: concat(["0xef0100", code]) });
