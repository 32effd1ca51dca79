// Which of a key's nonces are in use by the senders that share a journal. It only spares them collisions: that nothing
// is mined twice rests on each transaction's own note.
import type { Address } from "viem";
import { z } from "zod";
import { toJson } from "../../core/json.ts";
import { type Journal, processJournal, readHint } from "../journal.ts";
import type { Node } from "../node.ts";
import { feesSchema, type Outlook } from "./note.ts";

/** A sender that has not renewed its place for this long is taken for dead. */
const LEASE_MS = 12_000;
/** How far an endpoint may lag behind the one that gave a receipt. */
const LAG_MS = 30_000;

const placeSchema = z.object({
  nonce: z.int(),
  holder: z.string(),
  /** By this machine's clock, in milliseconds. */
  until: z.number(),
  fees: feesSchema.optional(),
  claim: z.object({ series: z.string(), number: z.int() }).optional(),
  /** The block that it was mined in, where that was not final. */
  minedIn: z.int().optional(),
});
export type Place = z.output<typeof placeSchema>;
const pageSchema = z.object({ version: z.literal(1), places: z.array(placeSchema) });

/** A number that each transaction needs for itself, such as an intent's nonce, and the next that the chain shows. */
export type Claim = NonNullable<Place["claim"]>;

export interface Outbox {
  /** The first free nonce from `lowest` on, with the first number of the series that none before it has claimed. */
  reserve(outlook: Outlook, lowest: number, claim?: Claim): Promise<Place>;
  /** Renews a place, and gives all of them. A place that another live sender has taken stays that one's, unless forced. */
  hold(place: Place, isForced?: boolean): Promise<Place[]>;
  /** Ends the lease. With `isUnused`, it is as if the place had never been taken. */
  leave(place: Place, isUnused?: boolean): Promise<void>;
}

export const isHeld = ({ until, minedIn }: Place, { askedAt, block }: Outlook): boolean =>
  until >= askedAt || (minedIn !== undefined && block < minedIn && askedAt < until + LAG_MS);

export const newPlace = (nonce: number): Place => ({ nonce, holder: Math.random().toString(36).slice(2), until: 0 });

function nextClaim(places: Place[], nonce: number, { mined }: Outlook, { series, number }: Claim): Claim {
  const before = places.filter((place) => place.nonce < nonce);
  // Those that another machine has in flight may have claimed the next numbers.
  const unknown = nonce - mined - before.filter((place) => place.nonce >= mined).length;
  const taken = places.flatMap(({ claim, ...place }) =>
    claim?.series === series && (place.nonce < nonce || place.until > Date.now()) ? [claim.number + 1] : [],
  );
  return { series, number: Math.max(number + unknown, ...taken) };
}

/** A journal that cannot be read or written stops no transaction, and least of all a freeze. */
export function outboxOf(journal: Journal | undefined, { chain }: Node, address: Address): Outbox {
  const changeIn = <T>(kept: Journal, key: string, edit: (places: Map<number, Place>) => T): Promise<T> =>
    kept.open(`${key} ${address} outbox`, "", async (page) => {
      const places = new Map(readHint(page, pageSchema)?.places.map((place) => [place.nonce, place]));
      const result = edit(places);
      page.write(toJson({ version: 1, places: [...places.values()] }));
      return result;
    });
  const change = <T>(edit: (places: Map<number, Place>) => T): Promise<T> => {
    // One process may run several local chains that have the same id.
    const inProcess = () => changeIn(processJournal, `${chain?.id} ${chain?.rpcUrls.default.http[0]}`, edit);
    return journal && journal !== processJournal
      ? changeIn(journal, `${chain?.id}`, edit).catch(inProcess)
      : inProcess();
  };

  return {
    reserve: (outlook, lowest, claim) =>
      change((places) => {
        for (const { nonce, until } of places.values()) {
          if (nonce < outlook.mined && until + LAG_MS < outlook.askedAt) places.delete(nonce);
        }
        const all = [...places.values()];
        const held = new Set(all.filter((place) => isHeld(place, outlook)).map(({ nonce }) => nonce));
        let nonce = Math.max(outlook.pending, lowest);
        while (held.has(nonce)) nonce++;
        const claimed = claim && nextClaim(all, nonce, outlook, claim);
        const place = { ...newPlace(nonce), until: Date.now() + LEASE_MS, claim: claimed };
        places.set(nonce, place);
        return { ...place };
      }),

    hold: (place, isForced) =>
      change((places) => {
        const last = places.get(place.nonce);
        if (isForced || !last || last.holder === place.holder || last.until < Date.now()) {
          places.set(place.nonce, { ...place, claim: place.claim ?? last?.claim, until: Date.now() + LEASE_MS });
        }
        return [...places.values()];
      }),

    leave: (place, isUnused) =>
      change((places) => {
        const last = places.get(place.nonce);
        if (last && last.holder !== place.holder) return;
        if (isUnused) places.delete(place.nonce);
        else places.set(place.nonce, { ...place, claim: place.claim ?? last?.claim, until: Date.now() });
      }),
  };
}
