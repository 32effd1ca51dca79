// One request, paid for at most once. Its payment is written down before it is sent, and a retry sends that one again.
import { createHash } from "node:crypto";
import { encodePaymentSignatureHeader } from "@x402/core/http";
import type { PaymentPayload } from "@x402/core/types";
import type { Address, Hex } from "viem";
import { z } from "zod";
import { rethrowExplained } from "../chain/failures.ts";
import { processJournal, readPage } from "../chain/journal.ts";
import { optionsOf, type Signer } from "../chain/signer.ts";
import type { Connection } from "../client/covenant/connection.ts";
import type { Decision } from "../client/decision/decision.ts";
import { idReused, nameFor } from "../client/intent/once.ts";
import type { TabOptions } from "../client/tab/draw.ts";
import { fateOf } from "../client/tab/calls.ts";
import { formatUsd, parseUsd } from "../core/amounts.ts";
import { CovenantError, InputError, RefusedError, UnavailableError } from "../core/errors.ts";
import { toJson } from "../core/json.ts";
import { quote } from "../core/text.ts";
import { HOUR, sleep } from "../core/time.ts";
import { type Choice, choose, type Demand, readDemand } from "./offers.ts";
import { type Authorization, authorize, type Limits } from "./scheme.ts";
import { costOf, notServed, type Payment, paymentSchema, receiptIn, refusalOf, unanswered } from "./settlement.ts";
import { ask, discard, follow, isRedirect, isSameSite, type Outgoing, send, type Web } from "./web.ts";

export interface Cost {
  paidUsd: string;
  /** On the tab's funding. Null where an open tab paid, or nothing was asked. */
  decision: Decision | null;
  tab?: Address;
  payee?: Address;
  /** The settlement's transaction, by the seller's word. */
  tx?: Hex;
  /** An earlier run of the same request made the payment. Nothing was paid twice. */
  resumed?: true;
}

/** `reply` is absent where the tab's funding did not go through. */
export type Bought<Reply> = Cost & ({ reply: Reply } | { reply?: undefined; decision: Decision });

export interface Purchase<Reply> {
  connection: Connection;
  agent: Signer;
  web: Web;
  request: Outgoing;
  options: Limits & TabOptions;
  /** With an id, what it gives is kept as JSON. */
  read: (response: Response, url: URL) => Promise<Reply>;
}

/** Without an id, a request that was paid and not served is the same request for this long. */
const REMEMBERED = HOUR;
/** A facilitator's endpoint can be a block behind ours, and then knows nothing of a tab that was just funded. */
const CATCH_UP_MS = 2_000;
/** x402's own sellers answer 412 where Permit2 lacks an allowance. */
const isRefusal = ({ status }: Response): boolean => status === 402 || status === 412;

const pageSchema = z.object({
  version: z.literal(1),
  asked: z.string(),
  payment: paymentSchema,
  /** The outcome of a request with an id. Null for one that was too long to keep. */
  bought: z.unknown().optional(),
});

/** A page on disk is read only up to 4 MiB. */
const isKeepable = (outcome: object): boolean => Buffer.byteLength(toJson(outcome)) <= 3 * 1024 * 1024;

const seconds = (): number => Math.floor(Date.now() / 1000);

/** Other headers are left out, since a retry often has a new trace or token in them. */
const fingerprintOf = ({ method, url, headers, body = "" }: Outgoing): string =>
  createHash("sha256")
    .update(toJson([method, url.href, headers.get("idempotency-key")]))
    .update(body)
    .digest("hex");

function paymentOf({ url, method }: Outgoing, demand: Demand, choice: Choice, signed: Authorization): Payment {
  const [{ offer, decimals }, { payload, ...call }, { resource, extensions }] = [choice, signed, demand];
  const [name, stated] =
    offer.version === 1
      ? ["X-PAYMENT", payload]
      : ["PAYMENT-SIGNATURE", { ...payload, accepted: offer.terms, resource, extensions }];
  return {
    ...call,
    url: url.href,
    method,
    header: [name, encodePaymentSignatureHeader(stated as PaymentPayload)],
    payee: offer.payee,
    decimals,
    isUpto: offer.scheme === "upto",
    signedAt: seconds(),
  };
}

/** Sends a payment, and the same one once more if the line drops or the facilitator may have been behind. */
async function present(web: Web, request: Outgoing, { header }: Payment, isJustFunded: boolean): Promise<Response> {
  const headers = new Headers(request.headers);
  headers.set(...header);
  const first = await send(web, { ...request, headers }).catch((error: CovenantError) =>
    error.code === "SELLER_UNREACHABLE" ? undefined : Promise.reject(error),
  );
  if (first && !(isJustFunded && isRefusal(first))) return first;
  if (first) {
    discard(first);
    await sleep(CATCH_UP_MS);
  }
  return send(web, { ...request, headers });
}

/** Undefined `usd` means that the seller failed, and has not taken the payment. */
async function collect<Reply>(purchase: Purchase<Reply>, payment: Payment, isJustFunded: boolean) {
  const { connection, web, read } = purchase;
  const { method, call } = payment;
  const url = new URL(payment.url);
  const body = method === purchase.request.method ? purchase.request.body : undefined;
  const request = { url, method, headers: purchase.request.headers, body };
  const isTaken = async () => (await fateOf(connection, call)) === "taken";
  const lost = async (error: unknown): Promise<never> => {
    if (!(error instanceof CovenantError)) throw error;
    throw (await isTaken()) ? notServed(payment, error.message) : unanswered(payment, error);
  };

  const response = await present(web, request, payment, isJustFunded).catch(lost);
  if (response.status >= 400 && !(await isTaken())) {
    if (!isRefusal(response)) return { reply: await read(response, url).catch(lost) };
    const demand = await readDemand(web, url.host, response).catch(() => undefined);
    throw await refusalOf(connection, payment, response, demand && "offers" in demand ? demand : undefined);
  }
  if (isRedirect(response) && !(await isTaken())) {
    discard(response);
    const message = `${url.host} answered the payment with a redirect, and a payment is sent nowhere else.`;
    throw unanswered(payment, new UnavailableError("REDIRECTED", message));
  }
  // A seller that has its money may send the buyer on for the goods. The payment does not go along.
  const last = await follow(web, request, response).catch(lost);
  if (last.response.status >= 400) {
    discard(last.response);
    throw notServed(payment, `${last.request.url.host} answered ${last.response.status}.`);
  }
  const reply = await read(last.response, last.request.url).catch(lost);
  return { reply, usd: await costOf(connection, payment, response), tx: receiptIn(response).transaction };
}

type Begun<Reply> = { bought: Bought<Reply> } | { payment: Payment; decision?: Decision };

/** Asks without paying, and signs for what the seller then demands. */
async function begin<Reply>(purchase: Purchase<Reply>, maxUsd?: bigint): Promise<Begun<Reply>> {
  const { connection, agent, web, options, read } = purchase;
  const { request, response } = await ask(web, purchase.request);
  const demand = response.status === 402 ? await readDemand(web, request.url.host, response) : response;
  if (!("offers" in demand)) {
    return { bought: { reply: await read(demand, request.url), paidUsd: "0", decision: null } };
  }
  if (!isSameSite(purchase.request.url, request.url)) {
    throw new RefusedError(
      "REDIRECTED",
      `${purchase.request.url.host} redirects to another site, which asks to be paid. Nothing was paid. If you mean to pay it, fetch ${quote(request.url.href)}.`,
    );
  }
  const choice = await choose(connection, demand.offers, maxUsd);
  const { signed, decision } = await authorize(connection, agent, choice, options);
  if (!signed) return { bought: { paidUsd: "0", decision, payee: choice.offer.payee } };
  return { payment: paymentOf(request, demand, choice, signed), decision };
}

/** An earlier run's payment still answers for the request, unless it can never be taken or was taken long ago. */
async function stillStands(connection: Connection, { call, signedAt }: Payment, hasId: boolean): Promise<boolean> {
  const fate = await fateOf(connection, call);
  return fate === "outstanding" || (fate === "taken" && (hasId || seconds() - signedAt < REMEMBERED));
}

/** Runs while no other run of the same request does. */
export async function buy<Reply>(purchase: Purchase<Reply>): Promise<Bought<Reply>> {
  const { connection, agent, request } = purchase;
  const { id, maxUsd, journal = processJournal } = optionsOf(agent, purchase.options);
  const [asked, most] = [fingerprintOf(request), maxUsd === undefined ? undefined : parseUsd(maxUsd)];
  const name = [connection.chainId, connection.covenant, agent.address, "fetch", await nameFor(connection, asked, id)];

  const bought = journal.open(name.join(" "), "", async (stored): Promise<Bought<Reply>> => {
    const page = readPage(stored, pageSchema);
    if (page && page.asked !== asked) throw idReused(id);
    if (page?.bought === null) {
      throw new InputError(
        "MADE_EARLIER",
        "That id's request was paid for and served, and its answer was too long to keep. To buy it anew, give it a new id.",
      );
    }
    if (page?.bought) return { ...(page.bought as Bought<Reply>), resumed: true };
    const earlier = page && (await stillStands(connection, page.payment, id !== undefined)) ? page.payment : undefined;
    if (page && !earlier) stored.clear();

    const begun: Begun<Reply> = earlier ? { payment: earlier } : await begin(purchase, most);
    if ("bought" in begun) return begun.bought;
    const { payment, decision = null } = begun;
    stored.write(toJson({ version: 1, asked, payment }));

    const { reply, usd, tx } = await collect(purchase, payment, decision !== null);
    const cost = { paidUsd: formatUsd(usd ?? 0n), decision, tab: payment.call.tab, payee: payment.payee, tx };
    const outcome = { reply, ...cost, ...(earlier && { resumed: true as const }) };
    if (usd === undefined) return outcome;
    if (id === undefined) stored.clear();
    else stored.write(toJson({ version: 1, asked, payment, bought: isKeepable(outcome) ? outcome : null }));
    return outcome;
  });
  return bought.catch(rethrowExplained);
}
