// Decisions with no transaction. The intent, the contract's verdict and the advice are all of one block.
import type { Address } from "viem";
import { atOneBlock, type Connection } from "../covenant/connection.ts";
import { buildPayment, buildTrade, type PaymentRequest, type TradeRequest } from "../intent/build.ts";
import type { PayOptions } from "../intent/send.ts";
import { type Submission, verdictOn } from "../intent/submit.ts";
import { type Decision, decisionOf } from "./decision.ts";

/** The decision on an intent as it stands, with no transaction. */
export const previewIntent = (connection: Connection, submission: Submission): Promise<Decision> =>
  atOneBlock(connection, async (at) => decisionOf(at, await verdictOn(at, submission)));

/** The decision that `pay` would get now from `key`, with no transaction. */
export async function previewPayment(
  connection: Connection,
  key: Address,
  request: PaymentRequest,
  { guard }: PayOptions = {},
): Promise<Decision> {
  if (!guard)
    return atOneBlock(connection, async (at) => previewIntent(at, { intent: await buildPayment(at, key, request) }));
  // The Guard dates its pass by the present, which may be a later block than the intent's.
  const intent = await buildPayment(connection, key, request);
  return previewIntent(connection, { intent, guardPass: await guard(intent) });
}

/** The decision that `trade` would get now from `key`, with no transaction. */
export const previewTrade = (connection: Connection, key: Address, request: TradeRequest): Promise<Decision> =>
  atOneBlock(connection, async (at) => previewIntent(at, { intent: await buildTrade(at, key, request) }));
