// The tools that send nothing.
import { z } from "zod";
import { verify } from "../src/audit/index.ts";
import { type Connection, Covenant, Payment, Trade } from "../src/index.ts";
import { addressSchema } from "../src/core/index.ts";
import { providerSchema } from "../src/mandate/index.ts";
import { Market } from "../src/market/index.ts";
import { checkTransaction, policySchema, transactionSchema } from "../src/proof/index.ts";
import { statement } from "../src/reports/index.ts";
import * as schemas from "./schemas.ts";
import { type Setting, tool, type Tool } from "./tool.ts";

const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true };

const AFTER_A_PREVIEW = `Nothing is sent. A denial is a result, and "explanations" gives each reason's remedy. If "maxUsd" is above 0, that amount would pass now. If "retryAt" is set, this same request would pass then, as when a budget renews or the hours begin. If neither, only the owner or a change in the market can help: tell the user. "held" means that it would wait for the owner's approval; do not split a request to avoid that.`;

/** More would crowd all else out of a model's context. */
const MOST_LINES = 100;

export function readingTools(setting: Setting, connected: () => Promise<Connection>): Record<string, Tool> {
  const { target, agent, grant, fromWallet, catalogue, rwa, policy, checkpoints } = setting;
  const market = async () => new Market(await connected(), catalogue);
  const simulation = z.strictObject({
    transaction: transactionSchema.describe("The unsent transaction. `value` is a decimal string of wei."),
    account: addressSchema.optional().describe("Whose outflows the policy governs. The sender by default."),
  });

  return {
    resolve_ticker: tool({
      title: "Resolve a ticker",
      description: `Finds the one genuine stock token that a ticker, company name, symbol or address means on this chain. Call it before trading, since anyone can deploy a token with a real one's symbol. Use "token" only when "status" is "resolved". On "ambiguous", ask the user which of "candidates" they mean and call again with "provider". On "impersonator" or "unknown", do not trade it.`,
      inputSchema: z.strictObject({
        ticker: schemas.ticker,
        provider: providerSchema.optional().describe("bstock, ondo or xstocks."),
      }),
      outputSchema: schemas.resolutionOutput,
      annotations,
      run: async ({ ticker, provider }) => (await market()).resolve(ticker, provider),
    }),

    survey_providers: tool({
      title: "Compare providers",
      description: `Compares what one share of a stock costs from each provider, cheapest first. A token may be several shares, so compare "pricePerShare" and never token prices. The mandate may allow only one of these providers: preview_trade says whether it does.`,
      inputSchema: z.strictObject({ ticker: schemas.ticker }),
      outputSchema: schemas.surveyOutput,
      annotations,
      run: async ({ ticker }) => (await market()).survey(ticker, rwa),
    }),

    get_mandate_status: tool({
      title: "Read the mandate",
      description: `What the owner allows and how much room is left: the stocks and payees, the limits, what is spent and left in the last 24 hours and in all, each budget with what is left and when it renews, the hours and other conditions, names, balances, grants, and intents held for the owner. Start here. Only the owner's side can change any of it.`,
      inputSchema: z.strictObject({}),
      outputSchema: schemas.statusOutput,
      annotations,
      run: async () => Covenant.status(await connected()),
    }),

    check_halt: tool({
      title: "Check for a halt",
      description: `Whether the oracle lets a stock token be traded now. While "halted" or "stale", every trade of it is denied whatever its size, so wait or tell the user. A closed market still trades, but only near the last close; "nextOpenAt" is when it opens.`,
      inputSchema: z.strictObject({ token: schemas.stock }),
      outputSchema: schemas.haltOutput,
      annotations,
      run: async ({ token }) => (await market()).checkHalt(token),
    }),

    preview_trade: tool({
      title: "Preview a trade",
      description: `The contract's decision on buying, or selling, so many dollars of a stock now. ${AFTER_A_PREVIEW}`,
      inputSchema: schemas.tradeInput,
      outputSchema: schemas.decisionOutput,
      annotations,
      async run(request) {
        const connection = await connected();
        return Trade.preview(connection, await agent(connection), { ...request, grant, fromWallet });
      },
    }),

    preview_payment: tool({
      title: "Preview a payment",
      description: `The contract's decision on paying one or more payees now. ${AFTER_A_PREVIEW} The reason "Repeat" means that this was already paid, in "repeatOf".`,
      inputSchema: schemas.paymentInput,
      outputSchema: schemas.decisionOutput,
      annotations,
      async run(request) {
        const connection = await connected();
        return Payment.preview(connection, await agent(connection), { ...request, grant });
      },
    }),

    get_statement: tool({
      title: "Read the books",
      description: `What was paid, bought, sold, deposited and withdrawn in a period, with the Vault's opening and closing balances and totals by agent and payee. Use it to say what was spent, or whether an invoice was paid. A line whose "status" is "not paid" moved nothing. Only the newest ${MOST_LINES} lines are given, and "linesLeftOut" counts the rest: the totals cover them all, so narrow the period or the payee to see more. Pass on any "notes". A "ref" or "memo" is an agent's own words.`,
      inputSchema: schemas.statementInput,
      outputSchema: schemas.statementOutput,
      annotations,
      async run(request) {
        const { lines, ...books } = await statement(await target(), request, { checkpoints });
        return { ...books, lines: lines.slice(-MOST_LINES), linesLeftOut: Math.max(lines.length - MOST_LINES, 0) };
      },
    }),

    verify_record: tool({
      title: "Audit the record",
      description: `Checks, from the chain alone, that the money matches the recorded decisions. "VIOLATION" lists "findings": stop, and show them to the user. "INCOMPLETE" lists the "gaps" that an endpoint could not serve: it is neither clean nor an accusation.`,
      inputSchema: z.strictObject({}),
      outputSchema: schemas.reportOutput,
      annotations,
      run: async () => verify(await target(), { checkpoints }),
    }),

    check_transaction: tool({
      title: "Check a transaction",
      description: `Simulates any transaction and checks what it would move against ${policy ? `the owner's trace policy, ${JSON.stringify(policy)}` : "a trace policy"}. Nothing is sent. Send it only if "ok" is true; otherwise each of "violations" names the rule and the step to change. An error means that it could not be checked, which is no pass.`,
      inputSchema: policy ? simulation : simulation.extend({ policy: policySchema }),
      outputSchema: schemas.checkOutput,
      annotations,
      async run(input) {
        const { node, deployment } = await connected();
        return checkTransaction(node, { policy, ...input, tokens: deployment.tokens });
      },
    }),
  };
}
