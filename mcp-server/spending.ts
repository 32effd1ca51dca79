// The tools that send transactions. The contract decides each one, so they can spend no more than the key's grant allows.
import { z } from "zod";
import type { Signer } from "../src/chain/index.ts";
import { type Connection, type Decision, Hold, Payment, Trade } from "../src/index.ts";
import { hashSchema } from "../src/core/index.ts";
import * as schemas from "./schemas.ts";
import { type Setting, type Spending, tool, type Tool } from "./tool.ts";

const annotations = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true };

const AFTER_SENDING = `Preview it first: a denial moves nothing, but costs gas and stays on the public record. Money moved only if "execution" is "completed" or "partial". On "held", give the user "intent" to approve, and then call submit_approved. After an error, call again with the same arguments: that finishes the first request and does not make a second. After no reply at all, read get_mandate_status first.`;

export function spendingTools(
  { grant }: Setting,
  { signer, journal }: Spending,
  connected: () => Promise<Connection>,
): Record<string, Tool> {
  async function signed(send: (connection: Connection, agent: Signer) => Promise<Decision>): Promise<Decision> {
    const connection = await connected();
    return send(connection, await signer(connection));
  }

  return {
    execute_payment: tool({
      title: "Pay",
      description: `Pays one or more payees from the Vault, if the mandate allows it. It cannot be undone. ${AFTER_SENDING}`,
      inputSchema: schemas.paymentInput,
      outputSchema: schemas.decisionOutput,
      annotations,
      run: (request) =>
        signed((connection, agent) => Payment.send(connection, agent, { ...request, grant }, { journal })),
    }),

    execute_trade: tool({
      title: "Trade",
      description: `Buys or sells a stock with the Vault's money, if the mandate allows it. It cannot be undone. ${AFTER_SENDING}`,
      inputSchema: schemas.tradeInput,
      outputSchema: schemas.decisionOutput,
      annotations,
      run: (request) =>
        signed((connection, agent) => Trade.send(connection, agent, { ...request, grant }, { journal })),
    }),

    submit_approved: tool({
      title: "Send an approved intent",
      description: `Sends a held payment or trade once the owner has approved it. Until then, and once it has been sent, this sends nothing: the result has no "tx", and its "reasons" say why.`,
      inputSchema: z.strictObject({ intent: hashSchema.describe('The "intent" of the held result.') }),
      outputSchema: schemas.decisionOutput,
      annotations: { ...annotations, idempotentHint: true },
      run: ({ intent }) => signed((connection, agent) => Hold.submit(connection, agent, intent)),
    }),
  };
}
