import { type Command, Option } from "commander";
import { serve } from "../../mcp-server/index.ts";
import type { Connection } from "../../src/index.ts";
import { type ToolFlags, usingSetting, withToolOptions } from "../cli/agent-tools.ts";
import { parseCount } from "../cli/arguments.ts";
import { homeJournal } from "../cli/sending.ts";
import { type SessionOptions, untilStopped, withSignerOptions } from "../cli/session.ts";
import { addressFor, signerFor } from "../cli/signers.ts";
import { openNamedOrSandbox } from "../cli/target.ts";

interface Flags extends SessionOptions, ToolFlags {
  allowSpend?: boolean;
  wallet?: boolean;
}

function run(flags: Flags): Promise<void> {
  const stopped = untilStopped();
  const { grant, wallet: fromWallet, allowSpend } = flags;
  const agent = (connection: Connection) => addressFor(connection, fromWallet ? "wallet" : "agent", flags);
  const signer = (connection: Connection) => signerFor(connection, "agent", flags);
  const spending = allowSpend ? { signer, journal: homeJournal() } : undefined;
  return usingSetting(flags, openNamedOrSandbox, (setting) =>
    serve({ ...setting, agent, grant, fromWallet, spending }, stopped),
  );
}

export default (command: Command): void => {
  withToolOptions(withSignerOptions(command))
    .description("serve an agent's tools by the Model Context Protocol, over stdin and stdout")
    .option("--allow-spend", "add the tools that pay and trade from the Vault, with the agent's key")
    .option("--grant <id>", "the grant to act under (default: the one that the key holds)", parseCount)
    .addOption(new Option("--wallet", "preview as the enrolled wallet").conflicts("allowSpend"))
    .action(run);
};
