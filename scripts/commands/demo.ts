import { join } from "node:path";
import type { Command } from "commander";
import pc from "picocolors";
import { sandboxFiles } from "../../src/node.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { deskFolder } from "../../src/desk/index.ts";
import { demoScenes } from "../../src/scenarios/index.ts";
import { startSandboxGuard } from "../cli/desk-guard.ts";
import { narrate, narrateBriefly, reportSteps, tell } from "../cli/story.ts";
import { HOME } from "../cli/target.ts";

const TO_TRY = {
  status: "the rules, and what is left to spend",
  "pay vendor-01 10": "a payment that is allowed",
  "pay vendor-01 250": "one that is denied, and what would pass",
  verify: "check the money against the record",
  serve: "all of it in a browser",
};

/** What the user types to run this program. Only a checkout runs it from its source. */
function program(): string {
  if (import.meta.url.endsWith(".ts")) return "npm run -s covenant --";
  return process.env.npm_command === "exec" ? "npx covenant" : "covenant";
}

function whatToTry(): string {
  const width = Math.max(...Object.keys(TO_TRY).map(({ length }) => length));
  const lines = Object.entries(TO_TRY).map(
    ([words, why]) => `${program()} ${words.padEnd(width)}  ${pc.dim(`# ${why}`)}`,
  );
  return [
    pc.bold(`Your turn: the trading agent's chain is saved in ${HOME}/, and commands use it by default`),
    ...lines,
  ].join("\n  ");
}

export default (command: Command): void => {
  command
    .description(`a short story on the embedded chain, each step checked; it replaces the sandbox in ${HOME}/`)
    .option("--verbose", "show every step, and every attack")
    .action(async ({ verbose }: { verbose?: boolean }) => {
      tell("Deploying Covenant, PancakeSwap V3 and play money on an embedded EVM…");
      const sandbox = await startSandbox({ dir: HOME, afresh: true, keepFresh: false });
      try {
        // A new sandbox has the addresses of the last, whose requests would pass for its own.
        deskFolder(join(HOME, "desk")).forgetRequests(sandbox.connection);
        const steps = await (verbose ? narrate : narrateBriefly)(sandbox, demoScenes(startSandboxGuard));
        tell(`\n${whatToTry()}`);
        const closing = `Each was checked against the chain${verbose ? "" : ", and `demo --verbose` lists them"}.`;
        reportSteps(steps, closing, { deployment: sandboxFiles(HOME).deployment });
      } finally {
        await sandbox.stop();
      }
    });
};
