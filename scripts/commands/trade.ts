import type { Command } from "commander";
import { trade } from "../../src/client/intent/send.ts";
import { buildTrade, distantNonce } from "../../src/client/intent/build.ts";
import { signIntent } from "../../src/client/intent/submit.ts";
import { tradeFromWallet } from "../../src/client/wallet/wallet.ts";
import { InputError } from "../../src/core/errors.ts";
import { reportDecision } from "../cli/decision.ts";
import { reportSigned, type RequestOptions, tradeRequest, withSignOption, withTradeOptions } from "../cli/requests.ts";
import { usingSession } from "../cli/session.ts";

export default (command: Command): void => {
  withSignOption(withTradeOptions(command.argument("<side>", "buy or sell")))
    .description("trade a stock from the Vault, or with --wallet commit, swap and settle: trade buy NVDAB 25")
    .action((side: string, token: string, usd: string, options: RequestOptions) => {
      const request = tradeRequest(side, token, usd, options);
      if (options.wallet && options.sign !== undefined) {
        throw new InputError("USAGE", "A wallet sends its own commits, so they cannot be relayed. Drop --sign.");
      }
      return usingSession(options, async (session) => {
        const { connection, journal, signer } = session;
        if (options.wallet) {
          return reportDecision(await tradeFromWallet(connection, await signer("wallet"), request, { journal }));
        }
        const agent = await signer("agent");
        if (options.sign === undefined) return reportDecision(await trade(connection, agent, request, { journal }));

        const intent = await buildTrade(connection, agent.address, { ...request, nonce: distantNonce() });
        await reportSigned(session, options.sign, await signIntent(connection, agent, intent));
      });
    });
};
