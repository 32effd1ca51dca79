import type { Command } from "commander";
import { pay } from "../../src/client/intent/send.ts";
import { buildPayment, distantNonce } from "../../src/client/intent/build.ts";
import { signIntent } from "../../src/client/intent/submit.ts";
import { reportDecision } from "../cli/decision.ts";
import {
  guardFor,
  paymentRequest,
  reportSigned,
  type RequestOptions,
  withPaymentOptions,
  withSignOption,
} from "../cli/requests.ts";
import { usingSession } from "../cli/session.ts";

export default (command: Command): void => {
  withSignOption(withPaymentOptions(command))
    .description("pay one basket from the Vault: pay vendor-01 10 vendor-02 5")
    .action((words: string[], options: RequestOptions) => {
      const request = paymentRequest(words, options);
      return usingSession(options, async (session) => {
        const { connection, journal } = session;
        const [agent, guard] = [await session.signer("agent"), await guardFor(session, options)];
        if (options.sign === undefined)
          return reportDecision(await pay(connection, agent, request, { journal, guard }));

        const intent = await buildPayment(connection, agent.address, { ...request, nonce: distantNonce() });
        const signed = { ...(await signIntent(connection, agent, intent)), guardPass: await guard?.(intent) };
        await reportSigned(session, options.sign, signed);
      });
    });
};
