import type { Command } from "commander";
import { Vault } from "../../src/index.ts";
import { type FundsOptions, fundsRequest, withFundsArguments } from "../cli/funds.ts";
import { printUnsigned, reportSent, usingSession } from "../cli/session.ts";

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
      }),
    );
};
