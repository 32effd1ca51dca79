import type { Command } from "commander";
import { type Connection, Covenant, Vault } from "../../src/index.ts";
import { listOf, printable } from "../../src/core/index.ts";
import { type FundsOptions, fundsRequest, withFundsArguments } from "../cli/funds.ts";
import { progress } from "../cli/output.ts";
import { printUnsigned, reportSent, usingSession } from "../cli/session.ts";

/** "all" is all of one token, and someone in a hurry may take it for everything. */
async function tellWhatStays(connection: Connection): Promise<void> {
  // The money is out already, so a reading that fails must not make the command fail.
  const status = await Covenant.status(connection).catch(() => undefined);
  if (!status) return progress("That was one token. `status` shows whether the Vault holds others.");
  const left = status.balances.filter(({ vault }) => Number(vault) > 0).map(({ vault, token }) => `${vault} ${token}`);
  if (left.length > 0)
    progress(printable(`The Vault still holds ${listOf(left)}. Take each with \`withdraw all TOKEN\`.`));
  if (status.tabs.length > 0) progress("Tabs hold money too. `tab close --all --as owner` returns it to the Vault.");
}

export default (command: Command): void => {
  withFundsArguments(command)
    .description("as the owner, take tokens out of the Vault, which nothing can block: withdraw all USDT")
    .option("--to <account>", "a name or address (default: the owner)")
    .action((first: string, second: string | undefined, options: FundsOptions & { to?: string }) =>
      usingSession(options, async (session) => {
        const request = { ...fundsRequest(first, second, options.token), to: options.to };
        const { connection, signer } = session;
        if (options.unsigned) return printUnsigned(connection, await Vault.planWithdraw(connection, request));
        const sent = await Vault.withdraw(connection, await signer("owner"), request, { id: options.id });
        reportSent(sent, `Withdrew ${sent.amount} ${sent.token} to ${sent.to}.`);
        if (/^all$/i.test(request.amount)) await tellWhatStays(connection);
      }),
    );
};
