import type { Advisers } from "../advisers.ts";
import type { DeskEvent, DeskRequest, Finding, RequestState } from "../api.ts";
import type { DeskChain, Payer } from "../chain.ts";
import type { OfferBook } from "../offers/market.ts";
import type { Store } from "../store.ts";
import type { Team } from "../team.ts";

export type Context = {
  market: OfferBook;
  ledger: DeskChain;
  team: Team;
  advisers: Advisers;
  store: Store;
  grant: Payer["grant"];
};

export type Said = [actor: DeskEvent["actor"], message: string];

/** One move of a request, saved whole or not at all. The last thing said becomes the request's message. */
export type Change = { state: RequestState; set?: Partial<DeskRequest>; said: Said[] };

/** A step may be cut short and run again, so it must be safe to repeat. Null: nothing to do yet. */
export type Step = (request: DeskRequest, context: Context) => Promise<Change | null>;

/** Thrown by a step that can do nothing for now, through no failure. The message says why. */
export class Waiting extends Error {}

export const inWords = (findings: readonly Finding[]): string =>
  findings.map(({ rule, reason }) => `${rule}: ${reason}`).join(" ");

/** The offers that the Guard's own table lacks. */
export function foundIn({ offers }: DeskRequest): DeskRequest["offers"] | undefined {
  const found = offers.filter(({ source }) => source);
  return found.length > 0 ? found : undefined;
}
