import { randomBytes } from "node:crypto";
import type { Hex } from "viem";
import { InputError, messageOf, RefusedError } from "../core/errors.ts";
import { checked } from "../core/schemas.ts";
import { listOf, printable } from "../core/text.ts";
import { isoTime } from "../core/time.ts";
import { createAdvisers, type Model } from "./advisers.ts";
import * as api from "./api.ts";
import { evidenceFile } from "./bundle.ts";
import { assess, consult, coordinate, parse, research } from "./flow/choose.ts";
import { commit, follow, sign, submit } from "./flow/settle.ts";
import { type Change, type Context, type Said, type Step, Waiting } from "./flow/step.ts";
import { withdraw } from "./flow/withdraw.ts";
import { usualCoin } from "./guard/basket-rules.ts";
import type { Guard } from "./guard/guard.ts";
import type { DeskChain, Payer } from "./chain.ts";
import { readRequest } from "./list/parse.ts";
import type { OfferBook } from "./offers/market.ts";
import { canonical } from "../core/canonical.ts";
import { openStore, type Stored } from "./store.ts";
import { createTeam } from "./team.ts";

const STEPS: Partial<Record<api.RequestState, Step>> = {
  received: parse,
  parsed: research,
  researched: assess,
  assessed: coordinate,
  proposed: consult,
  cleared: commit,
  hashed: sign,
  "awaiting-approval": follow,
  approved: submit,
};

const PAST_MENDING = new Set(["OFFERS_CHANGED", "OFFER_UNCONFIRMED", "NOT_AGENT", "RELAY_FAILED"]);

const { OPEN } = api;
const MOST_OPEN_REQUESTS = 500;

const stepFor = ({ state, lingers }: api.DeskRequest): Step | undefined => (lingers ? withdraw : STEPS[state]);

/** It ends with an intent that the contract has not used up. */
const leavesIntent = ({ state, intent, decision }: api.DeskRequest): boolean =>
  intent !== null && (state === "cancelled" || state === "blocked" || (state === "denied" && !decision?.tx));

const asksFor = (request: api.DeskRequest, asked: Partial<api.DeskRequest>): boolean =>
  canonical({ ...request, ...asked }) === canonical(request);

export type DeskOptions = {
  market: OfferBook;
  ledger: DeskChain;
  guard: Guard;
  payer: Payer;
  /** A SQLite file, or ":memory:". */
  database: string;
  /** The Ed25519 secret that signs evidence. It cannot move money. */
  evidenceKey: Hex;
  model?: Model;
  onEvent?: (event: Omit<api.DeskEvent, "id">) => void;
};

// prettier-ignore
const BLANK = {
  totalUsd: "0", needs: [], unmatched: [], unfilled: [], items: [], offers: [], verdicts: [], assessed: null, lines: [],
  review: [], acknowledged: [], declined: [], findings: [], advice: [], intent: null, intentHash: null, guardPass: null,
  decision: null,
} satisfies Partial<api.DeskRequest>;

/** The Desk holds the payer's key and no other: not the Guard's, and not the owner's. */
export async function createDesk({ market, ledger, guard, payer, database, evidenceKey, model, onEvent }: DeskOptions) {
  const store = openStore(database, ledger.connection);
  const team = await createTeam(market, guard, payer);
  const context: Context = { market, ledger, team, advisers: createAdvisers(model), store, grant: payer.grant };
  const running = new Map<string, Promise<unknown>>();

  function askedIn(input: api.NewRequest) {
    const { list, budgetUsd, avoid } = readRequest(checked(api.newRequestSchema, input, "The request"), market);
    return { payer: payer.address, list, budgetUsd, avoid, ...(input.token && { token: input.token }) };
  }

  async function eventsOf(state: api.RequestState, said: Said[]) {
    const at = isoTime(await ledger.now());
    return said.map(([actor, message]) => ({ at, actor, state, message: printable(message) }));
  }

  async function apply({ request, revision }: Stored, { state, set, said }: Change): Promise<boolean> {
    const events = await eventsOf(state, said);
    const message = events.at(-1)?.message ?? request.message;
    const next = { ...request, stall: undefined, ...set, state, message };
    if (state !== request.state && leavesIntent(next)) next.lingers = true;
    const saved = store.save({ request: next, revision }, events);
    if (saved) for (const event of events) onEvent?.(event);
    return saved;
  }

  /** Notes why a request cannot move on, or that it can again. It asks nothing of the chain, which may be the cause. */
  function noteStall({ request, revision }: Stored, stall: string | undefined): void {
    if (stall === request.stall) return;
    const { at } = store.events(request.id).at(-1)!;
    const isFirst = stall !== undefined && request.stall === undefined;
    const events = isFirst ? [{ at, actor: "coordinator", state: request.state, message: stall } as const] : [];
    if (store.save({ request: { ...request, stall }, revision }, events)) for (const event of events) onEvent?.(event);
  }

  /** A refusal ends a request, unless the owner's approval is at stake and the cause (no gas, a wrong key) can be mended. */
  function ended(error: unknown, { state, lingers }: api.DeskRequest): Change {
    const final = error instanceof RefusedError || error instanceof InputError;
    if (!final || lingers || state === "awaiting-approval") throw error;
    if (state === "approved" && !PAST_MENDING.has(error.code)) throw error;
    return { state: "blocked", said: [["coordinator", error.message]] };
  }

  async function step(id: string): Promise<boolean> {
    const before = store.get(id);
    if (before.request.payer !== payer.address && stepFor(before.request)) {
      throw new InputError(
        "OTHER_PAYER",
        `Request ${id} is to be paid by ${before.request.payer}. Carry it on with that key, or by its plan.`,
      );
    }
    try {
      const change = await stepFor(before.request)?.(before.request, context).catch((error) =>
        ended(error, before.request),
      );
      if (change) await apply(before, change);
      else noteStall(before, undefined);
      return Boolean(change);
    } catch (error) {
      noteStall(before, printable(messageOf(error)));
      if (error instanceof Waiting) return false;
      throw error;
    }
  }

  /** Work on one request takes turns. */
  function inTurn(id: string, work: () => Promise<unknown>): Promise<api.DeskRequest> {
    const run = () => work().then(() => store.get(id).request);
    const turn = (running.get(id) ?? Promise.resolve()).then(run, run);
    running.set(id, turn);
    return turn.finally(() => running.get(id) === turn && running.delete(id));
  }

  /** Runs the agents until the request ends or waits. */
  const advance = (id: string): Promise<api.DeskRequest> =>
    inTurn(id, async () => {
      while (await step(id));
    });

  async function act(id: string, states: readonly api.RequestState[], change: (request: api.DeskRequest) => Change) {
    for (;;) {
      const before = store.get(id);
      const { state } = before.request;
      if (!states.includes(state))
        throw new RefusedError("WRONG_STATE", `Request ${id} is ${state}, so that cannot be done now.`);
      if (await apply(before, change(before.request))) return store.get(id).request;
    }
  }

  return {
    market,
    ledger,
    team,
    advance,
    /** One step, for a caller that wants to stop between them. False where there was nothing to do. */
    async step(id: string): Promise<boolean> {
      let hasMoved = false;
      await inTurn(id, async () => (hasMoved = await step(id)));
      return hasMoved;
    },
    get: (id: string): api.DeskRequest => store.get(id).request,
    withKey: store.withKey,
    list: (limit: number, before?: string) => store.list(limit, before),
    /** All that have not ended, however old. */
    listOpen: () => store.open(),
    events: (id: string, after?: number) => store.events(id, after),
    /** Requests that `advance` may move on without the owner calling. */
    unfinished: () => [
      ...store.idsIn(Object.keys(STEPS) as api.RequestState[], payer.address),
      ...store.lingering(payer.address),
    ],

    /** The latest request for just this that has not ended, unless its offers are out of date and it is not approved. */
    pending(input: api.NewRequest): api.DeskRequest | undefined {
      const asked = askedIn(input);
      return store
        .idsIn(OPEN, payer.address)
        .map((id) => store.get(id).request)
        .filter(({ state, assessed }) => state === "approved" || !assessed || assessed.snapshot === market.hash)
        .findLast((request) => asksFor(request, asked));
    },

    /** Takes a list. Sent again with the same `idempotencyKey`, it gives the first request back. */
    async open(input: api.NewRequest, idempotencyKey?: string): Promise<api.DeskRequest> {
      const asked = { ...askedIn(input), token: input.token ?? usualCoin(await ledger.terms()) };
      const message = printable(`Asked for: ${asked.list}`);
      const events = await eventsOf("received", [["owner", message]]);
      const id = randomBytes(6).toString("hex");
      const request: api.DeskRequest = { id, state: "received", message, createdAt: events[0]!.at, ...asked, ...BLANK };

      const first = idempotencyKey === undefined ? undefined : store.withKey(idempotencyKey);
      if (first) {
        if (asksFor(first, asked)) return first;
        throw new RefusedError(
          "KEY_REUSED",
          `Request ${first.id} has that idempotency key and another list. Use a new key.`,
        );
      }
      if (store.idsIn(OPEN, payer.address).length >= MOST_OPEN_REQUESTS) {
        throw new RefusedError(
          "TOO_MANY_OPEN",
          `${MOST_OPEN_REQUESTS} requests are open. Finish or cancel some first.`,
        );
      }
      return store.add(request, events, idempotencyKey ?? null) ? request : store.withKey(idempotencyKey!)!;
    },

    acknowledge: (id: string, { accept = [], decline = [] }: Partial<api.Acknowledgement>) =>
      act(id, ["awaiting-acknowledgement"], ({ review, acknowledged, declined }) => {
        const answered = [...accept, ...decline];
        if (
          answered.length === 0 ||
          new Set(answered).size < answered.length ||
          answered.some((offer) => !review.includes(offer))
        ) {
          throw new InputError(
            "BAD_ACKNOWLEDGEMENT",
            `Accept or decline ${listOf(review)}, each once, and no other offer.`,
          );
        }
        return {
          state: "assessed",
          set: { acknowledged: [...acknowledged, ...accept], declined: [...declined, ...decline] },
          said: [
            ...accept.map((offer): Said => ["owner", `Accepted ${offer}.`]),
            ...decline.map((offer): Said => ["owner", `Declined ${offer}.`]),
          ],
        };
      }),

    /** Overrules an adviser. The Guard, the approval and the contract's limits all still follow. */
    release: (id: string) =>
      act(id, ["escalated"], () => ({
        state: "cleared",
        said: [["owner", "Read the advice, and released the basket."]],
      })),

    /** Ends a request, and rejects its hold. Where the hold still stands, `stall` says why. */
    async cancel(id: string): Promise<api.DeskRequest> {
      const cancel = async () => {
        // The intent may have been paid through another door.
        const before = store.get(id);
        const moved =
          before.request.intent && !api.hasEnded(before.request.state) && (await follow(before.request, context));
        if (moved) await apply(before, moved);
        await act(id, OPEN, () => ({
          state: "cancelled",
          said: [["owner", "Cancelled. The Desk will send nothing."]],
        }));
        if (before.request.payer === payer.address) await step(id);
      };
      // A payment that is on its way is waited for. A slow source, or a Guard that hangs before there is an intent, is not.
      return store.get(id).request.intent ? inTurn(id, cancel) : cancel().then(() => store.get(id).request);
    },

    evidence: (id: string): Promise<string> => evidenceFile(store.get(id).request, ledger.connection, evidenceKey),

    async close(): Promise<void> {
      await Promise.allSettled(running.values());
      store.close();
    },
  };
}

export type Desk = Awaited<ReturnType<typeof createDesk>>;
