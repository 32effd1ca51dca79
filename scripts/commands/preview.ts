import type { Command } from "commander";
import { bawDriver, Payment, Trade } from "../../src/index.ts";
import { reportDecision } from "../cli/decision.ts";
import {
  guardFor,
  paymentRequest,
  type RequestOptions,
  tradeRequest,
  withPaymentOptions,
  withTradeOptions,
} from "../cli/requests.ts";
import { usingSession } from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";

export default (command: Command): void => {
  command.description("the decision that a payment or trade would get now, with no transaction");

  withPaymentOptions(command.command("pay"))
    .description("preview pay vendor-01 10")
    .action((words: string[], options: RequestOptions) => {
      const request = paymentRequest(words, options);
      return usingSession(options, async (session) => {
        const key = await addressFor(session.connection, "agent", options);
        const guard = await guardFor(session, options);
        reportDecision(await Payment.preview(session.connection, key, request, { guard }));
      });
    });

  for (const side of ["buy", "sell"]) {
    withTradeOptions(command.command(side))
      .description(`preview ${side} NVDAB 25`)
      .action((token: string, usd: string, options: RequestOptions) =>
        usingSession(options, async ({ connection }) => {
          const key = await addressFor(connection, options.wallet ? "wallet" : "agent", options);
          const request = tradeRequest(side, token, usd, options);
          const routed = options.wallet && options.baw ? await (await bawDriver(connection)).route(request) : request;
          reportDecision(await Trade.preview(connection, key, routed));
        }),
      );
  }
};
