import { z } from "zod";
import type { Signer } from "../../chain/signer.ts";
import { signAsGuard } from "../../client/intent/submit.ts";
import { InputError, RefusedError } from "../../core/errors.ts";
import { paymentSchema } from "../../core/intent.ts";
import { bytesSchema, hashSchema } from "../../core/schemas.ts";
import { quote } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import * as api from "../api.ts";
import { payoutsOf, priceLine } from "../basket.ts";
import type { DeskChain } from "../chain.ts";
import type { OfferBook } from "../offers/market.ts";
import { addressOfSource, type Offer, offerSchema, SNAPSHOT_LIMITS } from "../offers/snapshot.ts";
import { expiryOf } from "../sources/bid.ts";
import { settingOf, sourceOf } from "../sources/index.ts";
import { within } from "../sources/source.ts";
import { memoOf, REFERENCE } from "../texts.ts";
import { RULES_HASH } from "../../core/guard-rules.ts";
import { assessBasket, stablecoinNamed } from "./basket-rules.ts";
import { assessItem, payeeFinder } from "./offer-rules.ts";
import type { Terms } from "./terms.ts";

const offerId = z.string().max(200);

/** Offers from the snapshot's sources, as the Desk found them. */
const foundSchema = z.array(offerSchema).max(SNAPSHOT_LIMITS.offers).optional();

export const assessmentRequestSchema = z.strictObject({
  offers: z.array(offerId).max(SNAPSHOT_LIMITS.offers),
  found: foundSchema,
});
export const assessmentSchema = z.object({ assessed: api.assessedSchema, verdicts: z.array(api.verdictSchema) });

/** It has no amount or address, and the Guard confirms the price of any found offer that it is to pay. */
export const basketRequestSchema = z.strictObject({
  snapshot: hashSchema,
  lines: z
    .array(z.strictObject({ offer: offerId, quantity: api.quantitySchema, periods: api.periodsSchema }))
    .min(1)
    .max(api.REQUEST_LIMITS.lines),
  found: foundSchema,
  acknowledged: api.offerIdsSchema,
  token: z.string().max(200),
  header: paymentSchema.shape.header,
  /** With a reference, the payment also gets a memo, which the Guard writes from the lines. */
  ref: z.string().regex(REFERENCE, "Expected desk- and a request's id").optional(),
});

/** Either `findings` says why not, or `intent` is the payment that the basket comes to. */
export const rulingSchema = z.object({
  findings: z.array(api.findingSchema),
  intent: api.intentSchema.nullable(),
  guardPass: bytesSchema.nullable(),
});

export type Assessment = z.output<typeof assessmentSchema>;
export type BasketRequest = z.output<typeof basketRequestSchema>;
export type Ruling = z.output<typeof rulingSchema>;

export type Guard = {
  assess(offers: string[], found?: Offer[]): Promise<Assessment>;
  /** Every rule, afresh, with no signature: for a mandate that names no Guard. */
  checkBasket(basket: BasketRequest): Promise<Ruling>;
  signBasket(basket: BasketRequest): Promise<Ruling>;
};

/** The Guard itself. Without a key it assesses and checks, and cannot sign. */
export function createGuard(market: OfferBook, ledger: DeskChain, key?: Signer): Guard {
  function sourceFor({ id, source }: Offer) {
    const named = market.sources?.find((one) => one.kind === source?.kind && addressOfSource(one) === source.via);
    if (named && !market.offer(id)) return sourceOf(named);
    throw new RefusedError(
      "OFFERS_CHANGED",
      `The Guard's snapshot names no source of ${quote(id)}. Give it the Desk's.`,
    );
  }

  /** Asks a found offer's own seller, or its signature, so that no price is paid on the Desk's word. */
  async function confirm(offer: Offer, deadline: number, terms: Terms): Promise<void> {
    const [source, item] = [sourceFor(offer), market.itemsOf([offer.item])[0]!];
    const fault = await source
      .objectTo(offer, item, within(source, settingOf(ledger.connection, terms)))
      .catch((error: unknown) => (error instanceof InputError ? error.message : Promise.reject(error)));
    const reason = fault ?? (deadline > expiryOf(offer) && "The payment could be made after its bid has expired.");
    if (reason)
      throw new RefusedError("OFFER_UNCONFIRMED", `The Guard cannot confirm ${offer.id}. ${reason} Ask again.`);
  }

  /** An offer is always judged among all the table's offers for its item, and all that were found. */
  function judge(ids: readonly string[], found: readonly Offer[], terms: Terms) {
    found.forEach(sourceFor);
    const foundById = new Map(found.map((offer) => [offer.id, offer]));
    const offers = ids.map((id) => {
      const offer = market.offer(id) ?? foundById.get(id);
      if (offer && market.itemsOf([offer.item]).length > 0) return offer;
      throw new InputError(
        "UNKNOWN_OFFER",
        `The Guard's snapshot has no offer ${quote(id)}. Give it the same offers as the Desk.`,
      );
    });
    const payeeOf = payeeFinder({ ...ledger.connection.deployment.payees, ...terms.names });
    const items = market.itemsOf(offers.map(({ item }) => item));
    const rivals = (id: string) => [
      ...market.offersFor(id),
      ...[...foundById.values()].filter(({ item }) => item === id),
    ];
    const verdicts = items.flatMap((item) => assessItem(item, rivals(item.id), terms, payeeOf));
    const byOffer = new Map(verdicts.map((verdict) => [verdict.offer, verdict]));
    return offers.map((offer) => ({ offer, verdict: byOffer.get(offer.id)! }));
  }

  async function rule(basket: BasketRequest, terms: Terms): Promise<Ruling> {
    const { snapshot, lines, found = [], acknowledged, token, header, ref } = basket;
    if (snapshot !== market.hash) {
      throw new RefusedError(
        "OFFERS_CHANGED",
        "The Guard holds other offers than the basket was picked from. Give both the same snapshot, and ask again.",
      );
    }
    if (header.mandateVersion !== terms.mandateVersion) {
      throw new RefusedError("MANDATE_CHANGED", "The mandate changed after this intent was made. Ask again.");
    }
    const judged = judge(
      lines.map(({ offer }) => offer),
      found,
      terms,
    );
    const priced = judged.flatMap(({ offer, verdict }, index) => priceLine(lines[index]!, offer, verdict) ?? []);
    const unacknowledged = judged.flatMap(({ offer, verdict }) =>
      verdict.verdict === "REVIEW" && !acknowledged.includes(offer.id) ? offer.id : [],
    );
    const findings = [
      ...judged.flatMap(({ offer, verdict }) =>
        verdict.findings
          .filter((one) => one.verdict === "BLOCK")
          .map((one) => ({ ...one, reason: `${offer.id}: ${one.reason}` })),
      ),
      ...assessBasket(priced, token, unacknowledged, terms),
    ];
    const coin = stablecoinNamed(token, terms);
    if (findings.length > 0 || !coin) return { findings, intent: null, guardPass: null };
    await Promise.all(
      judged.flatMap(({ offer }) => (market.offer(offer.id) ? [] : confirm(offer, header.deadline, terms))),
    );
    if (priced.length < lines.length) {
      throw new RefusedError("OFFER_UNCONFIRMED", "A line has another quantity or term than its bid. Ask again.");
    }
    const payouts = payoutsOf(priced, coin.decimals);
    const texts = ref && { ref, memo: memoOf(priced, market.itemsOf(priced.map(({ item }) => item))) };
    return {
      findings,
      intent: { header, token: coin.address, payouts, ...texts },
      guardPass: null,
    };
  }

  function keyNamedBy({ guard }: Terms): Signer {
    if (guard?.rulesHash !== RULES_HASH) {
      const held = guard ? `holds the rules hash ${guard.rulesHash}` : "names no Guard";
      throw new RefusedError(
        "RULES_MISMATCH",
        `The mandate ${held}, and this Guard's is ${RULES_HASH}. It signs only under its own rules.`,
      );
    }
    if (key?.address === guard.address) return key;
    throw new RefusedError(
      "NOT_THE_GUARD",
      `The mandate's Guard is ${guard.address}, and this one does not hold that key. Set COVENANT_GUARD_KEY, or name the right Guard with --guard.`,
    );
  }

  return {
    async assess(offers, found = []) {
      const terms = await ledger.terms();
      return {
        assessed: { snapshot: market.hash, synthetic: market.synthetic, rulesHash: RULES_HASH, at: isoTime(terms.now) },
        verdicts: judge(offers, found, terms).map(({ verdict }) => verdict),
      };
    },

    checkBasket: async (basket) => rule(basket, await ledger.terms(basket.header.grant)),

    async signBasket(basket) {
      const terms = await ledger.terms(basket.header.grant);
      const signer = keyNamedBy(terms);
      const ruling = await rule(basket, terms);
      if (!ruling.intent) return ruling;
      return {
        ...ruling,
        guardPass: await signAsGuard(ledger.connection, signer, paymentSchema.parse(ruling.intent), RULES_HASH),
      };
    },
  };
}
