import { join } from "node:path";
import type { Command } from "commander";
import { Covenant } from "../../src/index.ts";
import { sandboxFiles } from "../../src/node.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { deskFolder } from "../../src/desk/index.ts";
import { demoScenes } from "../../src/scenarios/index.ts";
import { inDollars } from "../cli/decision.ts";
import { startSandboxGuard } from "../cli/desk-guard.ts";
import { narrate, reportSteps, tell } from "../cli/story.ts";
import { HOME } from "../cli/target.ts";

export default (command: Command): void => {
  command
    .description(`the whole story on the embedded chain, each step checked; it replaces the sandbox in ${HOME}/`)
    .action(async () => {
      tell("Deploying Covenant, PancakeSwap V3 and stand-in tokens on an embedded EVM…");
      const sandbox = await startSandbox({ dir: HOME, afresh: true, keepFresh: false });
      try {
        // A new sandbox has the addresses of the last, whose requests would pass for its own.
        deskFolder(join(HOME, "desk")).forgetRequests(sandbox.connection);
        const { perActionUsd, perDayUsd, totalUsd } = (await Covenant.status(sandbox.connection)).limits;
        tell(
          `The owner's mandate: ${inDollars(perActionUsd)} an action, ${inDollars(perDayUsd)} in any 24 hours and ${inDollars(totalUsd)} in all, for listed stocks and vendors.`,
        );
        const steps = await narrate(sandbox, demoScenes(startSandboxGuard));
        const closing = `The sandbox is saved in ${HOME}/, and commands use it by default: try status, pay vendor-01 10, verify, judge or serve.`;
        reportSteps(steps, closing, { deployment: sandboxFiles(HOME).deployment });
      } finally {
        await sandbox.stop();
      }
    });
};
