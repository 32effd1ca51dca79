// The tools that send nothing.
import { z } from "zod";
import { verify } from "../src/audit/index.ts";
import { Covenant, Grant, Intent, Mandate, Payment, type Room, type Status, Trade } from "../src/index.ts";
import { addressSchema, InputError } from "../src/core/index.ts";
import { providerSchema } from "../src/mandate/index.ts";
import { Market } from "../src/market/index.ts";
import { checkTransaction, policySchema, transactionSchema } from "../src/proof/index.ts";
import { statement } from "../src/reports/index.ts";
import * as schemas from "./schemas.ts";
import { type Setting, tool, type Tool } from "./tool.ts";

const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true };

/** More would crowd all else out of a model's context. */
const MOST_LINES = 100;

/** `you` is null where the server has no agent's key and the Covenant no grant. */
export async function statusFor({ connected, agent, grant }: Setting): Promise<{ you: Room | null } & Status> {
  const connection = await connected();
  const [status, key] = await Promise.all([
    Covenant.status(connection),
    agent(connection).catch((error: unknown) =>
      error instanceof InputError && error.code === "NO_KEY" ? undefined : Promise.reject(error),
    ),
  ]);
  const you = key ? await Grant.room(connection, key, { status, grant }) : null;
  return {
    you,
    ...status,
    grants: status.grants.map((each) => (each.id === you?.grant ? { ...each, isYours: true } : each)),
  };
}

export function readingTools(setting: Setting): Record<string, Tool> {
  const { target, connected, agent, grant, fromWallet, catalogue, rwa, policy, checkpoints } = setting;
  const market = async () => new Market(await connected(), catalogue);
  const simulation = z.strictObject({
    transaction: transactionSchema.describe("The unsent transaction. `value` is a decimal string of wei."),
    account: addressSchema.optional().describe("Whose outflows the policy governs. The sender by default."),
  });

  return {
    resolve_ticker: tool({
      route: "GET /v1/tickers/{ticker}",
      title: "Resolve a ticker",
      description: `Finds the one genuine stock token that a name or address means. Call it before trading: anyone can copy a symbol. Use "token" only if "status" is "resolved". On "ambiguous", ask the user which of "candidates" they mean and add "provider". On "impersonator" or "unknown", do not trade.`,
      inputSchema: z.strictObject({
        ticker: schemas.ticker,
        provider: providerSchema.optional().describe("bstock, ondo or xstocks."),
      }),
      outputSchema: schemas.resolutionOutput,
      annotations,
      isForStocks: true,
      run: async ({ ticker, provider }) => (await market()).resolve(ticker, provider),
    }),

    survey_providers: tool({
      route: "GET /v1/surveys/{ticker}",
      title: "Compare providers",
      description: `What one share of a stock costs from each provider, cheapest first. A token may be several shares, so compare "pricePerShare". The mandate may allow only one provider.`,
      inputSchema: z.strictObject({ ticker: schemas.ticker }),
      outputSchema: schemas.surveyOutput,
      annotations,
      isForStocks: true,
      run: async ({ ticker }) => (await market()).survey(ticker, rwa),
    }),

    get_mandate_status: tool({
      route: "GET /v1/status",
      title: "Read the mandate",
      description: `Start here. "you" is who you are and what you can spend now: "maxUsd" at once and "leftUsd" in all. The rest is shared by all agents: payees, stocks, limits, budgets, hours, balances, grants and holds. Only the owner's side can change it.`,
      inputSchema: z.strictObject({}),
      outputSchema: schemas.statusOutput,
      annotations,
      run: () => statusFor(setting),
    }),

    check_halt: tool({
      route: "GET /v1/halts/{token}",
      title: "Check for a halt",
      description: `Whether a stock token can be traded now. While "halted" or "stale", every trade of it is denied. A closed market trades only near the last close, until "nextOpenAt".`,
      inputSchema: z.strictObject({ token: schemas.stock }),
      outputSchema: schemas.haltOutput,
      annotations,
      isForStocks: true,
      run: async ({ token }) => (await market()).checkHalt(token),
    }),

    preview_trade: tool({
      route: "POST /v1/trades/preview",
      title: "Preview a trade",
      description: `The decision on buying or selling so many dollars of a stock now. Nothing is sent. Read it as preview_payment's.`,
      inputSchema: schemas.tradeInput,
      outputSchema: schemas.decisionOutput,
      annotations,
      isForStocks: true,
      async run(request) {
        const connection = await connected();
        return Trade.preview(connection, await agent(connection), { ...request, grant, fromWallet });
      },
    }),

    preview_payment: tool({
      route: "POST /v1/payments/preview",
      title: "Preview a payment",
      description: `The decision on paying now. Nothing is sent. "explanations" gives each reason's remedy. A "maxUsd" above 0 would pass now, and this same request would at "retryAt". If neither, tell the user. "held" would wait for approval: never split a request to avoid that. "Repeat" means already paid, in "repeatOf".`,
      inputSchema: schemas.paymentInput,
      outputSchema: schemas.decisionOutput,
      annotations,
      async run(request) {
        const connection = await connected();
        return Payment.preview(connection, await agent(connection), { ...request, grant });
      },
    }),

    get_request: tool({
      route: "GET /v1/requests/{intent}",
      title: "Follow a request",
      description: `What became of a payment or trade. If "approved", call submit_approved. If "rejected", tell the user the "note", and do not ask again.`,
      inputSchema: schemas.intentInput,
      outputSchema: schemas.requestOutput,
      annotations,
      run: async ({ intent }) => Intent.outcome(await connected(), intent),
    }),

    get_statement: tool({
      route: "GET /v1/statement",
      title: "Read the books",
      description: `What was paid, traded, deposited and withdrawn in a period, with balances and totals. A line that is "not paid" moved nothing. Only the newest ${MOST_LINES} lines are given, though totals cover all: narrow it to see more. Pass on any "notes".`,
      inputSchema: schemas.statementInput,
      outputSchema: schemas.statementOutput,
      annotations,
      isHeavy: true,
      async run(request) {
        const { lines, ...books } = await statement(await target(), request, { checkpoints });
        return { ...books, lines: lines.slice(-MOST_LINES), linesLeftOut: Math.max(lines.length - MOST_LINES, 0) };
      },
    }),

    compile_mandate: tool({
      route: "POST /v1/mandates/compile",
      title: "Compile a mandate",
      description: `Turns spending rules in plain English into a mandate. It changes nothing: show the user "readback", "worstCase" and "notes", and only the owner can apply it. A refusal quotes each clause that it could not read.`,
      inputSchema: schemas.mandateInput,
      outputSchema: schemas.mandateOutput,
      annotations,
      isHeavy: true,
      run: async ({ text, zone, amend }) =>
        (amend ? Mandate.amend : Mandate.compile)(await connected(), text, { catalogue, zone }),
    }),

    verify_record: tool({
      route: "GET /v1/audit",
      title: "Audit the record",
      description: `Checks from the chain that the money matches the recorded decisions. On "VIOLATION", stop and show the user "findings". "INCOMPLETE" lists "gaps" that could not be read, and proves nothing either way.`,
      inputSchema: z.strictObject({}),
      outputSchema: schemas.reportOutput,
      annotations,
      isHeavy: true,
      run: async () => verify(await target(), { checkpoints }),
    }),

    check_transaction: tool({
      route: "POST /v1/transactions/check",
      title: "Check a transaction",
      description: `Simulates any transaction and checks what it would move against ${policy ? `the owner's trace policy, ${JSON.stringify(policy)}` : "a trace policy, which needs min_amount, max_amount or both, or else exact_amount"}. Send it only if "ok" is true; otherwise see "violations". An error is no pass.`,
      inputSchema: policy ? simulation : simulation.extend({ policy: policySchema }),
      outputSchema: schemas.checkOutput,
      annotations,
      isHeavy: true,
      async run(input) {
        const { node, deployment } = await connected();
        return checkTransaction(node, { policy, ...input, tokens: deployment.tokens });
      },
    }),
  };
}
