import type { Command } from "commander";
import { Vault } from "../../src/index.ts";
import { fundsRequest, withFundsArguments } from "../cli/funds.ts";
import { type SessionOptions, sendAndReport, usingSession } from "../cli/session.ts";

export default (command: Command): void => {
  withFundsArguments(command)
    .description("as the owner, take tokens out of the Vault, which nothing can block: withdraw all USDT")
    .option("--to <account>", "a name or address (default: the owner)")
    .action((first: string, second: string | undefined, options: SessionOptions & { token?: string; to?: string }) =>
      usingSession(options, async (session) => {
        const request = { ...fundsRequest(first, second, options.token), to: options.to };
        const plan = await Vault.planWithdraw(session.connection, request);
        await sendAndReport(session, plan, `Withdrew ${plan.amount} ${plan.token} to ${plan.to}.`);
      }),
    );
};
