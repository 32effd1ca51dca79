import { type Address, type Client, type Hex, toHex } from "viem";
import { z } from "zod";
import { detailsOf } from "../chain/failures.ts";
import { InputError, RefusedError, UnavailableError } from "../core/errors.ts";
import { addressSchema, bigintSchema, bytesSchema, hashSchema } from "../core/schemas.ts";
import { quote } from "../core/text.ts";
import { checkTrace, type PolicyCheck } from "./check.ts";
import { hashJson, type PolicyOptions } from "./policy.ts";
import { logSchema, normalise, type Source, type Trace } from "./trace.ts";

/** Any viem client whose endpoint serves `debug_traceTransaction` and `debug_traceCall`. */
export type TracingNode = Pick<Client, "request">;

/** A transaction that is yet to be sent. With no `to`, it creates a contract. */
export type Transaction = {
  from: Address;
  to?: Address | null | undefined;
  value?: bigint | undefined;
  data?: Hex | undefined;
};

/** A `Transaction` in JSON, where `value` is a decimal string of wei. */
export const transactionSchema = z.strictObject({
  from: addressSchema,
  to: addressSchema.optional(),
  value: bigintSchema.optional(),
  data: bytesSchema.optional(),
});

const TRACER = { tracer: "callTracer", tracerConfig: { withLog: true } };
/** Creation code that does nothing but log: PUSH1 0, PUSH1 0, LOG0. */
const LOGGING_CODE = "0x60006000a0";

const chainIdSchema = z.string().transform(Number).pipe(z.int().positive());
const receiptSchema = z.object({ status: z.string().nullish(), logs: z.array(logSchema) }).nullable();

async function ask<Reply>(node: TracingNode, reply: z.ZodType<Reply>, method: string, ...params: unknown[]) {
  try {
    return reply.parse(await node.request({ method, params } as never));
  } catch (cause) {
    // An endpoint's URL may hold its API key.
    const details = detailsOf(cause).replace(/https?:\/\/\S+/g, "…");
    const fault = cause instanceof z.ZodError ? "a malformed reply" : quote(details);
    const remedy = method.startsWith("debug_") ? "Use an endpoint that traces" : "Try again, or use another endpoint";
    throw new UnavailableError("TRACE_UNAVAILABLE", `${method} failed with ${fault}. ${remedy}.`, { cause });
  }
}

const frameReply = z.looseObject({ type: z.string() });

export const chainIdOf = (node: TracingNode): Promise<number> => ask(node, chainIdSchema, "eth_chainId");

const unreliable = (fault: string) =>
  new UnavailableError("TRACER_UNRELIABLE", `${fault}. Use an endpoint whose callTracer honours withLog.`);

/** Traces a mined transaction. A node that leaves logs out would make it look clean, so they must match its receipt. */
export async function traceTransaction(node: TracingNode, hash: Hex): Promise<Trace> {
  const [chainId, receipt] = await Promise.all([
    chainIdOf(node),
    ask(node, receiptSchema, "eth_getTransactionReceipt", hash),
  ]);
  if (!receipt) {
    throw new UnavailableError(
      "TRANSACTION_NOT_FOUND",
      `The endpoint has no receipt for ${hash} on chain ${chainId}. Check the hash, wait until it is mined, or use an archive endpoint.`,
    );
  }
  const result = await ask(node, frameReply, "debug_traceTransaction", hash, TRACER);
  const trace = normalise(result, { chainId, kind: "tx", hash });
  if (hashJson(trace.logs) !== hashJson(receipt.logs)) {
    throw unreliable(`The trace's logs (${trace.logs.length}) differ from the receipt's (${receipt.logs.length})`);
  }
  // Receipts from before Byzantium have no status.
  if (receipt.status && trace.reverted !== (Number(receipt.status) === 0)) {
    throw unreliable("The trace and the receipt differ on whether the transaction succeeded");
  }
  return { ...trace, logsRecorded: true };
}

/** Traces a transaction on the latest block, without sending it. */
export async function simulate(node: TracingNode, transaction: Transaction): Promise<Trace> {
  const { from, to = null, value = 0n, data = "0x" } = transaction;
  if (!to && data === "0x") {
    throw new InputError("EMPTY_TRANSACTION", "The transaction has neither a destination nor data. Give its `to`.");
  }
  const [chainId, block] = await Promise.all([
    chainIdOf(node),
    ask(node, z.object({ hash: hashSchema }), "eth_getBlockByNumber", "latest", false),
  ]);
  const hash = hashJson({
    chain_id: chainId,
    block_hash: block.hash,
    from: from.toLowerCase(),
    to: to?.toLowerCase() ?? null,
    value: String(value),
    data: data.toLowerCase(),
  });
  const source: Source = { chainId, kind: "simulation", hash };
  const run = async (call: object) =>
    normalise(await ask(node, frameReply, "debug_traceCall", call, block.hash, TRACER), source);

  const trace = await run({ from, ...(to && { to }), value: toHex(value), data });
  if (trace.reverted) {
    throw new RefusedError(
      "SIMULATION_REVERTED",
      "The transaction reverts on the latest block, so what it would do on success is unknown. Check its balance and arguments.",
    );
  }
  if (!trace.logsRecorded && !(await run({ from, data: LOGGING_CODE })).logs.length) {
    throw unreliable("The endpoint traced a call that logs, and returned no log");
  }
  return { ...trace, logsRecorded: true };
}

/**
 * Simulates a transaction and checks it against a policy. Nothing is sent.
 *
 * @example const { ok, violations } = await checkTransaction(client, { policy, transaction: { from, to, data } });
 */
export const checkTransaction = async (
  node: TracingNode,
  options: PolicyOptions & { transaction: Transaction },
): Promise<PolicyCheck> => checkTrace(await simulate(node, options.transaction), options);
