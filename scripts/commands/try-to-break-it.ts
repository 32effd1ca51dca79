import type { Command } from "commander";
import { startSandbox } from "../../src/sandbox/index.ts";
import { bypassScenes } from "../../src/scenarios/index.ts";
import { narrate, reportSteps, tell } from "../cli/story.ts";

export default (command: Command): void => {
  command
    .description(
      "on a throwaway chain, the wallet skips its commit and `verify` names the swap; exit 0 if it is caught",
    )
    .action(async () => {
      tell("Starting a throwaway chain…");
      const sandbox = await startSandbox({ keepFresh: false });
      const steps = await narrate(sandbox, bypassScenes).finally(() => sandbox.stop());
      reportSteps(
        steps,
        "A wallet with its own key can skip the contract, and cannot hide it. Money in the Vault cannot skip it.",
      );
    });
};
