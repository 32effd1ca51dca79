// What a sandbox leaves in its folder. Finding one that runs already needs none of the sandbox's own code.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Deployment } from "../core/deployment.ts";
import { readDeployment } from "../files/index.ts";
import { isStateInUse } from "./anvil.ts";

export const sandboxFiles = (dir: string): Record<"state" | "deployment" | "world", string> => ({
  state: join(dir, "state.json"),
  deployment: join(dir, "deployment.json"),
  // The same, kept while deployment.json is away: that file's appearing is the sign that the chain is ready.
  world: join(dir, "world.json"),
});

/** The deployment of the sandbox that is saved in `dir`, if it is running and ready. */
export function runningSandbox(dir: string): Deployment | undefined {
  const { state, deployment } = sandboxFiles(dir);
  return isStateInUse(state) && existsSync(deployment) ? readDeployment(deployment) : undefined;
}
