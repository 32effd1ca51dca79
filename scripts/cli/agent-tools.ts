// What `mcp` and `gateway` share: the operator's choices, which no call can change.
import type { Command } from "commander";
import type { Setting } from "../../mcp-server/tool.ts";
import { Covenant, type Target } from "../../src/index.ts";
import { checked, rpcUrlSchema } from "../../src/core/index.ts";
import { readJson, runningSandbox, sandboxFiles } from "../../src/node.ts";
import { policySchema } from "../../src/proof/index.ts";
import { checkpointsFor } from "./audit.ts";
import { catalogueOption, loadCatalogue, rwaApi, type SurveyOptions, surveySourceOption } from "./market.ts";
import { HOME, type OpenTarget, type TargetOptions } from "./target.ts";

export interface ToolFlags extends TargetOptions, SurveyOptions {
  policy?: string;
  discovery?: string;
  allowPrivate?: true | string[];
}

export const withToolOptions = (command: Command): Command =>
  command
    .option("--policy <file>", "the only trace policy that check_transaction uses")
    .option(
      "--allow-private [hosts...]",
      "let fetch_paid reach these private or loopback hosts, or with none named all",
    )
    .option("--discovery <url>", "an x402 facilitator whose list of paid APIs agents may search", (url) =>
      checked(rpcUrlSchema, url, "--discovery"),
    )
    .addOption(surveySourceOption())
    .addOption(catalogueOption());

/** Runs a server with what is the same for every agent. */
export async function usingSetting(
  flags: ToolFlags,
  open: (flags: TargetOptions) => Promise<OpenTarget>,
  serve: (setting: Omit<Setting, "agent">) => Promise<void>,
): Promise<void> {
  const closers = new Set<() => Promise<void>>();
  let isSandbox = false;
  async function target(): Promise<Target> {
    // Opening it again would wait for its turn, which a command that is calling this very server may hold.
    const running = isSandbox && runningSandbox(HOME);
    if (running) return running;
    // A saved sandbox that another process ran may have stopped between two calls, and is then started here.
    const opened = await open(flags);
    closers.add(opened.close);
    isSandbox = flags.deployment === undefined && opened.file === sandboxFiles(HOME).deployment;
    return opened.target;
  }
  const setting = {
    target,
    connected: Covenant.keepConnected(target),
    catalogue: loadCatalogue(flags),
    rwa: flags.source === "binance" ? rwaApi() : undefined,
    policy: flags.policy === undefined ? undefined : readJson(flags.policy, policySchema),
    allowPrivate: flags.allowPrivate,
    discovery: flags.discovery,
    checkpoints: checkpointsFor({}),
  };
  // A wrong flag or file should stop the server now, where its user will look.
  await target();
  await serve(setting).finally(() => Promise.all([...closers].map((close) => close())));
}
