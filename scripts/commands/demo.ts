import { join } from "node:path";
import type { Command } from "commander";
import { readStatus } from "../../src/client/covenant/status.ts";
import { forgetRequests } from "../../src/desk/store.ts";
import { sandboxFiles, startSandbox } from "../../src/sandbox/sandbox.ts";
import { attackScenes } from "../../src/scenarios/attacks/scenes.ts";
import { auditScene, bypassScene } from "../../src/scenarios/demo/audit.ts";
import { budgetScene } from "../../src/scenarios/demo/budgets.ts";
import { denialScenes } from "../../src/scenarios/demo/denials.ts";
import { policyScene } from "../../src/scenarios/demo/policy.ts";
import { spendingScenes } from "../../src/scenarios/demo/spending.ts";
import { inDollars } from "../cli/decision.ts";
import { databaseIn } from "../cli/desk.ts";
import { deskScene } from "../cli/desk-scene.ts";
import { narrate, reportSteps, tell } from "../cli/story.ts";
import { HOME } from "../cli/target.ts";

const SCENES = [
  ...spendingScenes,
  ...denialScenes,
  budgetScene,
  ...attackScenes,
  deskScene,
  policyScene,
  auditScene,
  bypassScene,
];

export default (command: Command): void => {
  command
    .description(`the whole story on the embedded chain, each step checked; it replaces the sandbox in ${HOME}/`)
    .action(async () => {
      tell("Deploying Covenant, PancakeSwap V3 and stand-in tokens on an embedded EVM…");
      const sandbox = await startSandbox({ dir: HOME, afresh: true, keepFresh: false });
      try {
        // A new sandbox has the addresses of the last, whose requests would pass for its own.
        forgetRequests(databaseIn(join(HOME, "desk")), sandbox.connection);
        const { perActionUsd, perDayUsd, totalUsd } = (await readStatus(sandbox.connection)).limits;
        tell(
          `The owner's mandate: ${inDollars(perActionUsd)} an action, ${inDollars(perDayUsd)} in any 24 hours and ${inDollars(totalUsd)} in all, for listed stocks and vendors.`,
        );
        const steps = await narrate(sandbox, SCENES);
        const closing = `The sandbox is saved in ${HOME}/, and commands use it by default: try status, pay vendor-01 10, verify, judge or serve.`;
        reportSteps(steps, closing, { deployment: sandboxFiles(HOME).deployment });
      } finally {
        await sandbox.stop();
      }
    });
};
