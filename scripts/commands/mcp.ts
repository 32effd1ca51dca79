import { type Command, Option } from "commander";
import { serve } from "../../mcp-server/index.ts";
import type { Setting } from "../../mcp-server/tool.ts";
import { fileJournal } from "../../src/index.ts";
import { InputError, messageOf } from "../../src/core/index.ts";
import { readJson } from "../../src/node.ts";
import { policySchema } from "../../src/proof/index.ts";
import { parseCount } from "../cli/arguments.ts";
import { checkpointsFor } from "../cli/audit.ts";
import { catalogueOption, loadCatalogue, rwaApi, type SurveyOptions, surveySourceOption } from "../cli/market.ts";
import { type SessionOptions, untilStopped, withSignerOptions } from "../cli/session.ts";
import { addressFor, signerFor } from "../cli/signers.ts";
import { HOME, openNamedOrSandbox } from "../cli/target.ts";

interface Flags extends SessionOptions, SurveyOptions {
  allowSpend?: boolean;
  wallet?: boolean;
  policy?: string;
  cwd?: string;
}

function enter(folder: string): void {
  try {
    process.chdir(folder);
  } catch (cause) {
    throw new InputError("UNREADABLE_FILE", `Cannot enter ${folder} (${messageOf(cause)}). Check the path.`, { cause });
  }
}

async function run(flags: Flags): Promise<void> {
  const stopped = untilStopped();
  if (flags.cwd !== undefined) enter(flags.cwd);
  // A saved sandbox that another process ran may have stopped between two calls, and is then started here.
  const closers = new Set<() => Promise<void>>();
  const setting: Setting = {
    async target() {
      const { target, close } = await openNamedOrSandbox(flags);
      closers.add(close);
      return target;
    },
    agent: (connection) => addressFor(connection, flags.wallet ? "wallet" : "agent", flags),
    grant: flags.grant,
    fromWallet: flags.wallet,
    spending: flags.allowSpend
      ? { signer: (connection) => signerFor(connection, "agent", flags), journal: fileJournal(`${HOME}/journal`) }
      : undefined,
    catalogue: loadCatalogue(flags),
    rwa: flags.source === "binance" ? rwaApi() : undefined,
    policy: flags.policy === undefined ? undefined : readJson(flags.policy, policySchema),
    checkpoints: checkpointsFor({}),
  };
  // A wrong flag or file should stop the server now, where its user will look.
  await setting.target();
  await serve(setting, stopped).finally(() => Promise.all([...closers].map((close) => close())));
}

export default (command: Command): void => {
  withSignerOptions(command)
    .description("serve an agent's tools by the Model Context Protocol, over stdin and stdout")
    .option("--allow-spend", "add the tools that pay and trade from the Vault, with the agent's key")
    .option("--grant <id>", "the grant to act under (default: the one that the key holds)", parseCount)
    .addOption(new Option("--wallet", "preview as the enrolled wallet").conflicts("allowSpend"))
    .option("--policy <file>", "the only trace policy that check_transaction uses")
    .option("--cwd <folder>", `work in this folder, which holds ${HOME}/, wherever the client starts the server`)
    .addOption(surveySourceOption())
    .addOption(catalogueOption())
    .action(run);
};
