import type { Scene } from "../story.ts";
import { councilScene, hostileCouncilScene } from "./council.ts";
import { relayScene, treeScene } from "./grants.ts";
import { locksScene } from "./locks.ts";
import { payeeScene, routerScene } from "./money.ts";

/** Each attack checks the reason that the chain gave, and every balance in the sandbox. */
export const attackScenes: Scene[] = [
  locksScene,
  payeeScene,
  treeScene,
  relayScene,
  routerScene,
  hostileCouncilScene,
  councilScene("safe"),
  councilScene("timelock"),
];
