import type { Command } from "commander";
import { Vault } from "../../src/index.ts";
import { type FundsOptions, fundsRequest, withFundsArguments } from "../cli/funds.ts";
import { printUnsigned, reportSent, usingSession } from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";

export default (command: Command): void => {
  withFundsArguments(command)
    .description("move the owner's tokens into the Vault: deposit 500 USDT")
    .action((first: string, second: string | undefined, options: FundsOptions) =>
      usingSession(options, async (session) => {
        const { connection, signer } = session;
        const request = fundsRequest(first, second, options.token);
        if (options.unsigned) {
          const from = await addressFor(connection, "owner", options);
          return printUnsigned(connection, await Vault.planDeposit(connection, from, request));
        }
        const sent = await Vault.deposit(connection, await signer("owner"), request, { id: options.id });
        reportSent(sent, `Deposited ${sent.amount} ${sent.token}.`);
      }),
    );
};
