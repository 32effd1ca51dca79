import { attackScenes } from "../attacks/scenes.ts";
import type { Scene } from "../story.ts";
import { auditScene, bypassScene } from "./audit.ts";
import { bidsScene } from "./bids.ts";
import { budgetScene } from "./budgets.ts";
import { denialScenes } from "./denials.ts";
import { deskScene, type StartGuard } from "./desk.ts";
import { policyScene } from "./policy.ts";
import { spendingScenes, walletScene } from "./spending.ts";
import { x402Scene } from "./x402.ts";

/** It has no steps, and only sums theirs up for the short story. */
const attacksSummedUp: Scene = {
  title: "The attacks, summed up",
  async play({ steps, say }) {
    const tried = steps.filter(({ scene }) => attackScenes.some(({ title }) => title === scene));
    const held = tried.filter(({ ok }) => ok);
    say("Stolen keys, replays, greedy sub-agents, and hostile tokens, relayers, routers and governors.");
    say(`${held.length} of ${tried.length} checks held, each against the chain's own answer.`);
  },
};

/** The whole story, in order, for a new sandbox. */
export const demoScenes = (startGuard: StartGuard): Scene[] => [
  budgetScene,
  ...spendingScenes,
  ...denialScenes,
  x402Scene,
  ...attackScenes,
  attacksSummedUp,
  deskScene(startGuard),
  bidsScene,
  policyScene,
  auditScene,
  bypassScene,
];

/** A wallet trades by the rules, then skips its commit, and the audit names that swap. */
export const bypassScenes: readonly Scene[] = [walletScene, auditScene, bypassScene];
