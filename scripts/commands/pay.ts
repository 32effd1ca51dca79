import type { Command } from "commander";
import { Payment } from "../../src/index.ts";
import { reportDecision } from "../cli/decision.ts";
import {
  guardFor,
  paymentRequest,
  reportSigned,
  type RequestOptions,
  withPaymentOptions,
  withRelayerOption,
  withSignOption,
} from "../cli/requests.ts";
import { withIdOption } from "../cli/sending.ts";
import { usingSession } from "../cli/session.ts";

export default (command: Command): void => {
  withRelayerOption(withSignOption(withIdOption(withPaymentOptions(command))))
    .description("pay one basket from the Vault: pay vendor-01 10 vendor-02 5")
    .action((words: string[], options: RequestOptions) => {
      const request = paymentRequest(words, options);
      return usingSession(options, async (session) => {
        const { connection, journal } = session;
        const [agent, guard] = [await session.signer("agent"), await guardFor(session, options)];
        const { id, relayer } = options;
        if (options.sign === undefined)
          return reportDecision(await Payment.send(connection, agent, request, { journal, id, relayer, guard }));
        await reportSigned(session, options.sign, await Payment.sign(connection, agent, request, { guard }));
      });
    });
};
