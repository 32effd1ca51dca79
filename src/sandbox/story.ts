import { type Address, erc20Abi } from "viem";
import type { Sandbox } from "./sandbox.ts";

/** One thing that the demo did, and whether the chain bore it out. */
export interface Step {
  scene: string;
  title: string;
  ok: boolean;
  /** What was seen, or what was wrong. */
  detail: string;
}

export interface Stage {
  /** It does not repost prices by itself. */
  sandbox: Sandbox;
  /** `act` returns what it saw, in a line, and throws if that is not what should have happened. */
  step: (title: string, act: () => Promise<string>) => Promise<void>;
}

export interface Scene {
  title: string;
  /** It runs on a snapshot, and leaves nothing behind. */
  aside?: boolean;
  /** Its steps are shown together, as a pass table. */
  tabulated?: boolean;
  play: (stage: Stage) => Promise<void>;
}

export const balanceOf = ({ connection }: Sandbox, token: Address, holder: Address): Promise<bigint> =>
  connection.node.readContract({ address: token, abi: erc20Abi, functionName: "balanceOf", args: [holder] });
