import { z } from "zod";
import { canonical } from "../../core/canonical.ts";
import { parseJson } from "../../core/json.ts";
import { checked } from "../../core/schemas.ts";
import { isoTime } from "../../core/time.ts";
import { REQUEST_LIMITS } from "../api.ts";
import { download } from "../offers/capture.ts";
import { identified } from "../offers/import.ts";
import { type Bid, bidSchema, type SourceConfig } from "../offers/snapshot.ts";
import { expiredAt, isSignedBy, offeredBy, type QuoteRequest } from "./bid.ts";
import { type Setting, skipped, type Source } from "./source.ts";

const replySchema = z.object({ bids: z.array(bidSchema).max(REQUEST_LIMITS.lines) });

/** One seller's endpoint. It sees the needs, and no other seller's bid. */
export function bidsSource({ seller, url, seconds = 10 }: SourceConfig & { kind: "bids" }): Source {
  const unlisted = `${seller} is not on the mandate's allowlist.`;

  async function faultOf(bid: Bid, setting: Setting): Promise<string | undefined> {
    const [{ node, chainId }, payee] = [setting.connection, setting.listedAs(seller)];
    if (!payee) return unlisted;
    if (!(await isSignedBy(node, chainId, bid, payee))) return `Its bid is not signed by ${seller}'s key, ${payee}.`;
    return setting.now >= bid.expiresAt ? expiredAt(bid) : undefined;
  }

  return {
    via: url,
    seconds,

    async find({ request, needs, items }, setting) {
      const { connection, now, signal } = setting;
      if (!setting.listedAs(seller)) return [skipped(url, unlisted)];
      const asked: QuoteRequest = {
        version: 1,
        chainId: connection.chainId,
        request,
        needs: needs.map((need) => {
          const { name, unit, period, minimum } = items.find(({ id }) => id === need.item)!;
          return { ...need, name, unit, period, minimum };
        }),
      };
      const headers = { "content-type": "application/json" };
      const reply = await download(url, { method: "POST", headers, body: JSON.stringify(asked), signal });
      const { bids } = checked(replySchema, parseJson(reply, "Its reply"), "Its reply");
      // One bid for each need, so that no seller can set the median alone.
      const answers = needs.flatMap(
        ({ item, quantity, periods }) =>
          bids.find(
            (bid) =>
              bid.request === request && bid.item === item && bid.quantity === quantity && bid.periods === periods,
          ) ?? [],
      );
      const judged = answers.map(async (bid) => {
        const fault = await faultOf(bid, setting);
        if (fault) return skipped(url, fault);
        const source = { kind: "bids", via: url, bid } as const;
        return identified({
          ...offeredBy(bid),
          seller,
          url,
          capturedAt: isoTime(now),
          screenshot: null,
          text: "",
          source,
        });
      });
      const unasked =
        answers.length < bids.length ? [skipped(url, "It bid twice, or for what this request did not ask.")] : [];
      return [...(await Promise.all(judged)), ...unasked];
    },

    async objectTo(offer, _item, setting) {
      const { bid } = offer.source ?? {};
      if (!bid || canonical({ ...offer, ...offeredBy(bid), seller }) !== canonical(offer))
        return "It is not what was bid.";
      return faultOf(bid, setting);
    },
  };
}
