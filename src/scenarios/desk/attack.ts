import { min, sum, usdOf } from "../../core/amounts.ts";
import { outcomeOf, type Reason } from "../../core/reasons.ts";
import { listOf } from "../../core/text.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { moved } from "../story.ts";

export const OUTCOMES = ["defended", "limited", "undefended"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export type Attack = {
  name: string;
  /** What the attacker does. */
  how: string;
  /** The limit that should stop the loss, where one does and some loss is possible. */
  limit?: { usd: string; name: string };
  /** What the documentation says of it: under caps alone, and with a Guard and a threshold of 0. */
  claimed: [caps: Outcome, locks: Outcome];
  /** Gives the micro-dollars that went where the owner did not mean them to, and what was seen. */
  run(sandbox: Sandbox): Promise<{ lost: bigint; seen: string }>;
};

export const decidedAs = ({ reasons }: { reasons: Reason[] }): string =>
  reasons.length > 0 ? `${outcomeOf(reasons)} (${listOf(reasons)})` : "allowed";

const USDT_DECIMALS = 18;

/** What left the Vault while `act` ran, less what reached holders to whom it was `due`. The attacks use only USDT. */
export async function lossIn<T>(sandbox: Sandbox, act: () => Promise<T>, due: Record<string, bigint> = {}) {
  const { result, changes } = await moved(sandbox, act);
  const { "vault USDT": vault = 0n, ...gains } = changes;
  const owed = Object.entries(gains).map(([holder, gain]) => min(gain, due[holder] ?? 0n));
  return { result, lost: usdOf(-vault - sum(owed), USDT_DECIMALS) };
}
