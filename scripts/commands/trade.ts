import type { Command } from "commander";
import { Trade, Wallet } from "../../src/index.ts";
import { InputError } from "../../src/core/index.ts";
import { reportDecision } from "../cli/decision.ts";
import {
  reportSigned,
  type RequestOptions,
  tradeRequest,
  withRelayerOption,
  withSignOption,
  withTradeOptions,
} from "../cli/requests.ts";
import { withIdOption } from "../cli/sending.ts";
import { usingSession } from "../cli/session.ts";

export default (command: Command): void => {
  withRelayerOption(withSignOption(withIdOption(withTradeOptions(command.argument("<side>", "buy or sell")))))
    .description("trade a stock from the Vault, or with --wallet commit, swap and settle: trade buy NVDAB 25")
    .action((side: string, token: string, usd: string, options: RequestOptions) => {
      const request = tradeRequest(side, token, usd, options);
      if (options.wallet && options.sign !== undefined) {
        throw new InputError("USAGE", "A wallet sends its own commits, so they cannot be relayed. Drop --sign.");
      }
      return usingSession(options, async (session) => {
        const { connection, journal, signer } = session;
        if (options.wallet) {
          return reportDecision(
            await Wallet.trade(connection, await signer("wallet"), request, { journal, id: options.id }),
          );
        }
        const agent = await signer("agent");
        if (options.sign === undefined)
          return reportDecision(
            await Trade.send(connection, agent, request, { journal, id: options.id, relayer: options.relayer }),
          );
        await reportSigned(session, options.sign, await Trade.sign(connection, agent, request));
      });
    });
};
