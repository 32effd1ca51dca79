// Views at one block, in as few requests as their dependence on each other allows. It needs nothing to be deployed.
import { type Address, decodeErrorResult, encodeDeployData, type Hex, isHex, numberToHex, zeroAddress } from "viem";
import { causesOf, ownCauseOf } from "../../core/errors.ts";
import { Gatherer } from "../generated/Gatherer.ts";
import type { RpcCall } from "./http.ts";
import { nextTurn } from "./turn.ts";

export type Present = "latest" | "pending";

export interface View {
  to: Address;
  data: Hex;
  tag: Present;
}

interface Gathered {
  block: number;
  time: number;
  /** Undefined for a view that reverted, or that there was no gas left for. */
  answers: (Hex | undefined)[];
}

type Answer = { data?: Hex; time?: number };

interface Waiting {
  view: View;
  settle: (answer: Promise<Answer>) => void;
}

const STATE_READS = ["eth_call", "eth_getBalance", "eth_getCode"];

/** So many fit the gas that endpoints allow one call. */
const MOST_VIEWS = 128;
/** A creation may have 49,152 bytes, of which the Gatherer takes about 1,000. */
const MOST_BYTES = 46_000;
const BYTES_AROUND_A_VIEW = 160;

function inParcels(waiting: Waiting[]): Waiting[][] {
  const parcels: Waiting[][] = [];
  let room = 0;
  for (const one of waiting) {
    const bytes = one.view.data.length / 2 + BYTES_AROUND_A_VIEW;
    const last = parcels.at(-1);
    if (last?.[0]?.view.tag === one.view.tag && last.length < MOST_VIEWS && bytes <= room) last.push(one);
    else [room] = [MOST_BYTES, parcels.push([one])];
    room -= bytes;
  }
  return parcels;
}

function gatheredIn(reply: unknown): Gathered | undefined {
  if (!isHex(reply)) return undefined;
  try {
    const [block, time, answers] = decodeErrorResult({ abi: Gatherer.abi, data: reply }).args;
    return {
      block: Number(block),
      time: Number(time),
      answers: answers.map((one) => (one.answered ? one.data : undefined)),
    };
  } catch {
    return undefined;
  }
}

export const keyOf = ({ to, data, tag }: View): string => `${tag} ${to.toLowerCase()} ${data}`;

/** Its first answer fixes the block. Only the sandbox is asked about its pending block, which cannot be fixed. */
export class Snapshot {
  readonly #request: (call: RpcCall) => Promise<unknown>;
  readonly #floor: () => number;
  readonly #answers = new Map<string, Promise<Answer>>();
  #waiting: Waiting[] = [];
  #rounds: Promise<unknown> = Promise.resolve();
  #block?: number;
  /** Whether it has asked the endpoint anything. */
  hasBegun = false;

  constructor(request: (call: RpcCall) => Promise<unknown>, floor: () => number) {
    [this.#request, this.#floor] = [request, floor];
  }

  /** A view that the Gatherer left unanswered is asked alone, so that its failure is the node's own. */
  async call(view: View): Promise<unknown> {
    const { to, data, tag } = view;
    const answer = await this.#ask(view);
    return answer.data ?? this.#request({ method: "eth_call", params: [{ to, data }, this.#tagFor(tag)] });
  }

  /** Any other call. One that reads the latest state, as a pool's quote does, is kept to the block once that is fixed. */
  pass({ method, params }: RpcCall): Promise<unknown> {
    const isOfState = STATE_READS.includes(method) && params[1] === "latest";
    return this.#request({ method, params: isOfState ? params.with(1, this.#tagFor("latest")) : params });
  }

  async time(tag: Present): Promise<number> {
    const { time } = await this.#ask({ to: zeroAddress, data: "0x", tag });
    if (time !== undefined) return time;
    const block = await this.#request({ method: "eth_getBlockByNumber", params: [this.#tagFor(tag), false] });
    return Number((block as { timestamp: Hex }).timestamp);
  }

  /** Asks for views that may be wanted later, along with those that are wanted now. */
  expect(views: Iterable<View>): void {
    for (const view of views) this.#ask(view).catch(() => {});
  }

  #tagFor(tag: Present): string {
    return tag === "latest" && this.#block !== undefined ? numberToHex(this.#block) : tag;
  }

  #ask(view: View): Promise<Answer> {
    const answer =
      this.#answers.get(keyOf(view)) ??
      new Promise((settle) => {
        if (this.#waiting.push({ view, settle }) === 1)
          this.#rounds = Promise.all([this.#rounds, nextTurn()]).then(() => this.#round());
      });
    this.#answers.set(keyOf(view), answer);
    return answer;
  }

  #round(): Promise<unknown> {
    this.hasBegun = true;
    const waiting = this.#waiting.splice(0).toSorted((a, b) => a.view.tag.localeCompare(b.view.tag));
    const replies = inParcels(waiting).map((parcel) => {
      const reply = this.#gatherPinned(parcel.map(({ view }) => view));
      parcel.forEach(({ settle }, index) =>
        settle(reply.then((all) => ({ data: all?.answers[index], time: all?.time }))),
      );
      return reply;
    });
    return Promise.allSettled(replies);
  }

  async #gatherPinned(views: View[]): Promise<Gathered | undefined> {
    const [{ tag }, floorBefore] = [views[0] as View, this.#floor()];
    const reply = await this.#gather(views, this.#tagFor(tag));
    const floor = Math.min(floorBefore, this.#floor());
    if (tag === "pending") return reply && reply.block <= floor ? this.#gather(views, numberToHex(floor)) : reply;
    const newest =
      reply?.block ?? this.#block ?? Number(await this.#request({ method: "eth_blockNumber", params: [] }));
    this.#block ??= Math.max(newest, floor);
    return reply && reply.block !== this.#block ? this.#gather(views, this.#tagFor(tag)) : reply;
  }

  /** Undefined where the endpoint will not run a creation, or drops what it reverts with. */
  async #gather(views: View[], tag: string): Promise<Gathered | undefined> {
    const args = [views.map(({ to, data }) => ({ target: to, data }))] as const;
    const data = encodeDeployData({ abi: Gatherer.abi, bytecode: Gatherer.bytecode, args });
    try {
      return gatheredIn(await this.#request({ method: "eth_call", params: [{ data }, tag] }));
    } catch (error) {
      if (ownCauseOf(error)) throw error;
      return [...causesOf(error)].map((cause) => gatheredIn("data" in cause && cause.data)).find(Boolean);
    }
  }
}
