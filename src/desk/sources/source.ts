// Where offers come from. The researcher finds them, and the Guard confirms those that it is asked to pay for.
import type { Address } from "viem";
import type { Connection } from "../../client/covenant/connection.ts";
import { messageOf } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import type { Need, Skipped } from "../api.ts";
import type { Item, Offer } from "../offers/snapshot.ts";

/** A source can read the chain, and has no key. */
export type Setting = {
  connection: Connection;
  now: number;
  /** The address of a seller that the mandate lists. */
  listedAs(seller: string | null): Address | null;
  nameOf(payee: Address): string;
  /** Aborts when the source's time is up. */
  signal: AbortSignal;
};

export type Wanted = { request: string; needs: Need[]; items: Item[] };

export interface Source {
  /** What the offers' `source.via` says. */
  via: string;
  seconds: number;
  find(wanted: Wanted, setting: Setting): Promise<(Offer | Skipped)[]>;
  /** Why a found offer does not stand, if it does not. It throws where it cannot tell for now. */
  objectTo(offer: Offer, item: Item, setting: Setting): Promise<string | undefined>;
}

export const isOffer = (found: Offer | Skipped): found is Offer => "id" in found;

export const skipped = (source: string, reason: unknown): Skipped => ({
  source: printable(source).slice(0, 300),
  reason: printable(typeof reason === "string" ? reason : messageOf(reason)).slice(0, 500),
});

export const within = ({ seconds }: Source, setting: Omit<Setting, "signal">): Setting => ({
  ...setting,
  signal: AbortSignal.timeout(Math.ceil(seconds * 1000)),
});

/** Asks every source at once. One that is slow, dead or hostile costs only its own offers. */
export async function gather(
  sources: readonly Source[],
  wanted: Wanted,
  setting: Omit<Setting, "signal">,
): Promise<{ offers: Offer[]; skipped: Skipped[] }> {
  const answers = sources.map((source) => {
    const own = within(source, setting);
    const late = `It did not answer within ${source.seconds} s.`;
    return source.find(wanted, own).catch((error: unknown) => [skipped(source.via, own.signal.aborted ? late : error)]);
  });
  const found = (await Promise.all(answers)).flat();
  const offers = [...new Map(found.filter(isOffer).map((offer) => [offer.id, offer])).values()];
  return {
    offers: wanted.items.flatMap(({ id }) => offers.filter(({ item }) => item === id)),
    skipped: found.flatMap((one) => (isOffer(one) ? [] : one)),
  };
}
