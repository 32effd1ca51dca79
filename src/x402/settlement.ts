// What became of a payment that was sent. The seller's account is checked against the chain.
import { decodePaymentResponseHeader } from "@x402/core/http";
import { erc20Abi, type Hex, parseEventLogs } from "viem";
import { z } from "zod";
import type { Connection } from "../client/covenant/connection.ts";
import { callSchema, isAccepted, isTaken } from "../client/tab/calls.ts";
import { readTab } from "../client/tab/tabs.ts";
import { sameAddress } from "../core/address.ts";
import { dollars, sum, usdOf } from "../core/amounts.ts";
import { type CovenantError, type ErrorCode, RefusedError, UnavailableError } from "../core/errors.ts";
import { addressSchema, bytesSchema, hashSchema } from "../core/schemas.ts";
import { listOf, quote } from "../core/text.ts";
import { isoTime } from "../core/time.ts";
import { attempt, type Demand } from "./offers.ts";

/** A payment as it was sent, so that the same one can be sent again. */
export const paymentSchema = z.object({
  url: z.url(),
  method: z.string(),
  header: z.tuple([z.string(), z.string()]),
  call: callSchema,
  digest: hashSchema,
  signature: bytesSchema,
  payee: addressSchema,
  decimals: z.int(),
  isUpto: z.boolean(),
  /** By this machine's clock. */
  signedAt: z.int(),
});
export type Payment = z.output<typeof paymentSchema>;

const receiptSchema = z.object({
  transaction: hashSchema.optional().catch(undefined),
  amount: z.string().optional().catch(undefined),
  errorReason: z.string().optional().catch(undefined),
});

/** The seller's own word on the settlement. */
export function receiptIn({ headers }: Response): z.output<typeof receiptSchema> {
  const header = headers.get("payment-response") ?? headers.get("x-payment-response") ?? "";
  return receiptSchema.safeParse(attempt(() => decodePaymentResponseHeader(header))).data ?? {};
}

async function takenIn({ node }: Connection, { tab, token, nonce }: Payment["call"], hash: Hex) {
  const [{ input }, { logs }] = await Promise.all([
    node.getTransaction({ hash }),
    node.getTransactionReceipt({ hash }),
  ]);
  const transfers = parseEventLogs({ abi: erc20Abi, eventName: "Transfer", args: { from: tab }, logs });
  const amounts = transfers.filter(({ address }) => sameAddress(address, token)).map(({ args }) => args.value);
  return input.includes(nonce.slice(2)) && amounts.length === 1 ? sum(amounts) : undefined;
}

/** What a call that was served cost. For `upto` that is its most, unless the chain bears out less. */
export async function costOf(connection: Connection, { call, isUpto, decimals }: Payment, response: Response) {
  const { transaction, amount } = isUpto ? receiptIn(response) : {};
  if (amount === "0" && !(await isTaken(connection, call).catch(() => true))) return 0n;
  const taken = transaction && (await takenIn(connection, call, transaction).catch(() => undefined));
  return usdOf(taken ?? call.amount, decimals);
}

const priceOf = ({ call, decimals, isUpto }: Payment): string =>
  `${isUpto ? "up to " : ""}${dollars(usdOf(call.amount, decimals))}`;

const hostOf = ({ url }: Payment): string => new URL(url).host;

export const notServed = (payment: Payment, what: string): UnavailableError =>
  new UnavailableError(
    "PAID_NOT_SERVED",
    `Paid and not served: ${payment.payee} took ${priceOf(payment)} from the tab ${payment.call.tab}. ${what} The same request again pays nothing more. To buy it anew, give it a new id.`,
  );

const notTaken = (payment: Payment): string =>
  `It has taken nothing, and can take ${priceOf(payment)} and no more until ${isoTime(payment.call.deadline)}. Until then the same request sends the same payment.`;

/** The same failure, with what it means for the money. */
export const unanswered = (payment: Payment, cause: CovenantError): UnavailableError =>
  new UnavailableError(cause.code, `${cause.message} ${notTaken(payment)}`, { cause });

/** Why a seller answered a payment that it has not taken with another 402. */
export async function refusalOf(
  connection: Connection,
  payment: Payment,
  response: Response,
  demand?: Demand,
): Promise<RefusedError> {
  const { call, payee } = payment;
  const refusal = (code: ErrorCode, why: string) => new RefusedError(code, `${why} ${notTaken(payment)}`);
  const [{ reasons }, isSound] = await Promise.all([readTab(connection, call.tab), isAccepted(connection, payment)]);
  if (reasons.length > 0) {
    return refusal("TAB_STOPPED", `The tab was stopped (${listOf(reasons)}), so ${hostOf(payment)} was not paid.`);
  }

  const offers = demand?.offers.filter(({ chainId, token }) => chainId === connection.chainId && token === call.token);
  const [other] = offers ?? [];
  if (other && !offers?.some((offer) => offer.payee === payee && offer.amount === call.amount)) {
    const asked = `${dollars(usdOf(other.amount, payment.decimals))} for ${other.payee}`;
    return refusal(
      "OFFER_CHANGED",
      `${hostOf(payment)} asked ${priceOf(payment)} for ${payee}, and once offered that, asked ${asked}.`,
    );
  }

  const reason = receiptIn(response).errorReason ?? demand?.error;
  const refused = `${hostOf(payment)} refused the payment${reason ? ` with ${quote(reason)}` : ""}`;
  if (!isSound) {
    return refusal("PAYMENT_REFUSED", `${refused}. Its offer misstates the token's domain, or the rules have changed.`);
  }
  return /signature|contract|smart|eoa/i.test(reason ?? "")
    ? refusal(
        "PLAIN_KEYS_ONLY",
        `${refused}, though the chain accepts it. Its facilitator takes plain keys only, and a tab is a contract. Use another seller.`,
      )
    : refusal("PAYMENT_REFUSED", `${refused}, though the tab would pay it.`);
}
