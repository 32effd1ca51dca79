import { formatUsd, parseUsd } from "../../core/amounts.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { setLocks } from "./arena.ts";
import { type Attack, type Outcome, OUTCOMES } from "./attack.ts";
import * as grants from "./on-grants.ts";
import * as desk from "./on-the-desk.ts";

const ATTACKS: Attack[] = [
  desk.injectedListing,
  desk.injectedToolResult,
  desk.poisonedHistory,
  desk.spoofedPayee,
  desk.swappedAmount,
  desk.replay,
  grants.stolenKey,
  grants.widenedDelegation,
  grants.manySmallPayments,
  grants.colludingSiblings,
  desk.colludingSellers,
  desk.notDelivered,
];

export type Trial = { outcome: Outcome; lostUsd: string; seen: string };

export type AttackResult = Pick<Attack, "name" | "how" | "limit"> & {
  /** Under the sandbox's mandate, which has no Guard and no threshold. */
  caps: Trial;
  /** With a Guard and a threshold of 0. */
  locks: Trial;
  /** Neither went worse than the documentation says. */
  asClaimed: boolean;
};

/** The outcome follows from what left the Vault, and from nothing that the attack says of itself. */
const trial = (sandbox: Sandbox, attack: Attack, locks: boolean): Promise<Trial> =>
  sandbox.aside(async () => {
    if (locks) await setLocks(sandbox);
    const { lost, seen } = await attack.run(sandbox);
    const outcome = lost === 0n ? "defended" : lost <= parseUsd(attack.limit?.usd ?? "0") ? "limited" : "undefended";
    return { outcome, lostUsd: formatUsd(lost), seen };
  });

/** Runs each attack twice on snapshots of a new sandbox. */
export async function runAttacks(sandbox: Sandbox, onStart?: (name: string) => void): Promise<AttackResult[]> {
  const results: AttackResult[] = [];
  for (const attack of ATTACKS) {
    const { name, how, limit, claimed } = attack;
    onStart?.(name);
    const [caps, locks] = [await trial(sandbox, attack, false), await trial(sandbox, attack, true)];
    const asClaimed = [caps, locks].every(
      ({ outcome }, index) => OUTCOMES.indexOf(outcome) <= OUTCOMES.indexOf(claimed[index]!),
    );
    results.push({ name, how, limit, caps, locks, asClaimed });
  }
  return results;
}
