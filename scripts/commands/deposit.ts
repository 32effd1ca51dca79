import type { Command } from "commander";
import { Vault } from "../../src/index.ts";
import { fundsRequest, withFundsArguments } from "../cli/funds.ts";
import { type SessionOptions, sendAndReport, usingSession } from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";

export default (command: Command): void => {
  withFundsArguments(command)
    .description("move the owner's tokens into the Vault: deposit 500 USDT")
    .action((first: string, second: string | undefined, options: SessionOptions & { token?: string }) =>
      usingSession(options, async (session) => {
        const from = await addressFor(session.connection, "owner", options);
        const request = fundsRequest(first, second, options.token);
        const plan = await Vault.planDeposit(session.connection, from, request);
        await sendAndReport(session, plan, `Deposited ${plan.amount} ${plan.token}.`);
      }),
    );
};
