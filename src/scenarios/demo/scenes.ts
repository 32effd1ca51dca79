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

/** The whole story, in order, for a new sandbox. */
export const demoScenes = (startGuard: StartGuard): Scene[] => [
  ...spendingScenes,
  ...denialScenes,
  budgetScene,
  x402Scene,
  ...attackScenes,
  deskScene(startGuard),
  bidsScene,
  policyScene,
  auditScene,
  bypassScene,
];

/** A wallet trades by the rules, then skips its commit, and the audit names that swap. */
export const bypassScenes: readonly Scene[] = [walletScene, auditScene, bypassScene];
