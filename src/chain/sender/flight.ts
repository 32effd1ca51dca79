// One noted transaction, from its first offer until its nonce is used.
import { formatGwei, type Hex, type Transaction, type TransactionReceipt } from "viem";
import { sameAddress } from "../../core/address.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { sleep } from "../../core/time.ts";
import { explainFailure } from "../failures.ts";
import { type BlockId, fateOf, FINALITY_PATIENCE_MS, finalizedOf, notFinal } from "../finality.ts";
import type { Node } from "../node.ts";
import type { SenderOptions, Signer } from "../signer.ts";
import { type Answer, answerIn, isLost, isRefusal } from "./answers.ts";
import { type Fees, firstFees, gasFor, isUnderMarket, priceOf, raisedFees } from "./gas.ts";
import { type Note, type Outlook, outlookOf } from "./note.ts";
import { isHeld, type Outbox, type Place } from "./outbox.ts";
import { takerOf } from "./taker.ts";

/** How often a transaction that has no receipt is looked into. */
const TEND_MS = 2_000;
/** It is stuck once either has passed since its last offer. */
const STUCK = { blocks: 3, ms: 15_000 };
const PATIENCE_MS = 120_000;

/** The transaction that has used the nonce. */
export interface Landing {
  receipt: TransactionReceipt;
  isOurs: boolean;
  isFinal: boolean;
}

export interface Setting {
  node: Node;
  signer: Signer;
  options: SenderOptions;
  outbox: Outbox;
  /** With undefined once it is certain that nothing went out. */
  save: (note: Note | undefined) => Promise<void>;
  /** It outbids whatever else waits at its nonce. */
  isAhead?: boolean;
  /** Its gas limit tells it from another request that makes the same call. */
  isMarked: boolean;
  /** The caller chose the nonce, so even a wallet is told it. */
  isPinned?: boolean;
}

export function throwIfCancelled({ signal }: SenderOptions, mayBeOut = false): void {
  if (!signal?.aborted) return;
  const state = mayBeOut ? "It was sent and may be mined: ask again for its outcome" : "Nothing was sent";
  throw new UnavailableError("CANCELLED", `The request was cancelled. ${state}.`);
}

export class Flight {
  /** Whether any offer may have reached a node. */
  isOut: boolean;
  readonly note: Note;
  readonly place: Place;
  readonly #setting: Setting;
  #offered: { block: number; at: number };
  /** No offer of this run is known to have arrived. */
  #isUnsure: boolean;
  #lostReply?: unknown;
  #obstacle = "Run the same command again";
  #taker?: Transaction;

  constructor(setting: Setting, note: Note, place: Place, isResumed: boolean) {
    [this.#setting, this.note, this.place] = [setting, note, place];
    this.isOut = this.#isUnsure = isResumed;
    this.#offered = { block: note.since, at: isResumed ? 0 : Date.now() };
  }

  async #offerAt(fees: Fees): Promise<Answer> {
    const { signer, save, options, isPinned } = this.#setting;
    const { note } = this;
    const { call, gas, nonce } = note;
    const noteHash = async (hash: Hex) => {
      if (note.hashes.includes(hash)) return;
      note.hashes.push(hash);
      await save(note);
    };
    throwIfCancelled(options, this.isOut);
    const wasOut = this.isOut;
    note.fees = this.place.fees = fees;
    await save(note);
    this.isOut = true;
    const terms = signer.isExact
      ? { nonce, ...priceOf(fees) }
      : { nonce: isPinned || wasOut ? nonce : undefined, gasPrice: options.gasPrice };
    try {
      await noteHash(await signer.send({ ...call, gas, ...terms }, noteHash));
      this.#isUnsure = false;
      return "accepted";
    } catch (error) {
      const failure = explainFailure(error);
      if (isLost(failure)) {
        [this.#lostReply, this.#isUnsure] = [failure, Boolean(signer.isExact)];
        return "lost";
      }
      const answer = answerIn(error);
      if (answer === "used" && !wasOut && (await this.#isKnown())) return "accepted";
      if (
        !wasOut &&
        answer !== "accepted" &&
        answer !== "early" &&
        (answer || isRefusal(error) || isRefusal(failure))
      ) {
        [this.isOut, note.hashes] = [false, []];
        await save(undefined);
      }
      if (answer && (signer.isExact || answer !== "cheap")) return answer;
      throw failure;
    }
  }

  /** A provider that retries by itself may call a nonce used when this very offer used it. */
  async #isKnown(): Promise<boolean> {
    const [{ node, isMarked }, [hash]] = [this.#setting, this.note.hashes];
    return Boolean(isMarked && hash && (await node.getTransaction({ hash }).catch(() => undefined)));
  }

  /** Offers it at `fees`, and at more for as long as it is refused for its price and the ceiling allows. */
  async offer(fees: Fees, { market, block }: Outlook): Promise<Answer> {
    const { options, isAhead, signer } = this.#setting;
    for (let offered = fees; ;) {
      const wasOut = this.isOut;
      const answer = await this.#offerAt(offered);
      this.#offered = { block, at: Date.now() };
      const isOutbid = answer === "cheap" || (answer === "occupied" && signer.isExact && (isAhead || wasOut));
      if (!isOutbid) return answer;
      const raised = raisedFees(offered, market, options);
      if (raised) offered = raised;
      else if (this.isOut || answer === "occupied") return answer;
      else {
        throw new InputError(
          "GAS_TOO_DEAR",
          `The endpoint refuses ${formatGwei(offered.most)} gwei as too little, and the ceiling allows no more. Nothing was sent. Raise --max-gas-price.`,
        );
      }
    }
  }

  /** An empty transfer to itself uses up a nonce that a dead sender left in the way. */
  async #clearAhead(places: Place[], outlook: Outlook, isStuck: boolean): Promise<void> {
    const { node, signer, options, outbox } = this.#setting;
    const { mined, pending, market } = outlook;
    for (let nonce = mined; nonce < this.note.nonce; nonce++) {
      const place = places.find((other) => other.nonce === nonce);
      if (place && isHeld(place, outlook)) continue;
      if (!place && nonce < pending && !options.cancelStuck) {
        this.#obstacle = `It waits behind the key's transaction ${nonce}, which was sent from elsewhere. Finish that where it was sent, or run the same command again with --cancel-stuck`;
        continue;
      }
      const isCheap = place?.fees && isUnderMarket(place.fees, market);
      if (nonce < pending && !(isStuck && (isCheap || nonce === mined))) continue;
      const fees = place?.fees ? raisedFees(place.fees, market, options) : firstFees(market, options);
      if (!fees) continue;
      const call = { to: signer.address, data: "0x" } as const;
      options.onDelay?.(`Clearing nonce ${nonce}, which is in the way, with an empty transfer.`);
      const gas = await gasFor(node, signer.address, call);
      await outbox.leave({ holder: "", until: 0, ...place, nonce, fees });
      await signer.send({ ...call, gas, nonce, ...priceOf(fees) }).catch(() => {});
    }
  }

  /** Does whatever brings a transaction that is not mined nearer to it. */
  async #tend(outlook: Outlook): Promise<void> {
    const { signer, options, outbox, isAhead, isPinned } = this.#setting;
    const { note, place } = this;
    const { mined, pending, market, block } = outlook;
    const places = await outbox.hold(place, isAhead);
    const isMissing = pending <= note.nonce;
    if (!signer.isExact) {
      this.#obstacle = "Speed it up or cancel it in the wallet, and run the same command again";
      if (isMissing && this.#isUnsure && note.hashes.length === 0) await this.offer(note.fees, outlook);
      return;
    }

    const isStuck = block >= this.#offered.block + STUCK.blocks || Date.now() >= this.#offered.at + STUCK.ms;
    await this.#clearAhead(places, outlook, isStuck);
    if (!isPinned && !places.some(({ holder }) => holder === place.holder)) return;
    const isAbsent = pending === note.nonce || (isMissing && this.#isUnsure);
    const isTooCheap = isUnderMarket(note.fees, market) || (mined === note.nonce && !(isAbsent && this.#isUnsure));
    const raised = isStuck && isTooCheap ? raisedFees(note.fees, market, options) : undefined;
    if (isStuck && isTooCheap && !raised) {
      this.#obstacle = `It offers ${formatGwei(note.fees.most)} gwei, and the ceiling allows no more. Run the same command again with a higher --max-gas-price`;
    }
    if (raised) options.onDelay?.(`The transaction is stuck. Offering up to ${formatGwei(raised.most)} gwei.`);
    if (!raised && !isAbsent) return;
    const { block: lastBlock, at } = this.#offered;
    await this.offer(raised ?? note.fees, outlook).catch((error: unknown) => {
      // The offer that the pool has may still be mined.
      if (isAbsent || !(error instanceof InputError && error.code === "NO_GAS")) throw error;
      this.#obstacle = "The key has too little native coin to offer more. Fund it, and run the same command again";
    });
    if (!raised) this.#offered = { block: lastBlock, at };
  }

  /** Two requests may make the same call, so an exact signer's is told from another's by its gas limit. */
  #isOurs({ to, input, value, gas }: Transaction): boolean {
    const { call } = this.note;
    const isSame =
      sameAddress(to ?? "", call.to ?? "") && input === call.data.toLowerCase() && value === (call.value ?? 0n);
    return isSame && (gas === this.note.gas || !this.#setting.signer.isExact || Boolean(this.#setting.isAhead));
  }

  async #landingOf(receipt: TransactionReceipt, finalized?: BlockId): Promise<Landing | undefined> {
    const { node } = this.#setting;
    const block = { number: receipt.blockNumber, hash: receipt.blockHash };
    // Where each block is final at once, this one may have come between the two answers.
    if (finalized?.number === block.number - 1n) finalized = await finalizedOf(node);
    const fate = finalized ? await fateOf(node, block, finalized) : "open";
    const isOurs = this.#taker?.hash !== receipt.transactionHash || this.#isOurs(this.#taker);
    return fate === "replaced" ? undefined : { receipt, isOurs, isFinal: fate === "final" };
  }

  async #look(isDue: boolean): Promise<Landing | undefined> {
    const { node, signer } = this.#setting;
    const { note } = this;
    const receiptOf = (hash: Hex) => node.getTransactionReceipt({ hash }).catch(() => undefined);
    const [receipts, finalized] = await Promise.all([
      Promise.all([...note.hashes, ...(this.#taker ? [this.#taker.hash] : [])].map(receiptOf)),
      finalizedOf(node).catch(() => undefined),
    ]);
    const receipt = receipts.find(Boolean);
    const landing = receipt && (await this.#landingOf(receipt, finalized));
    if (landing || !isDue) return landing;

    const [hash] = signer.isExact ? [] : note.hashes;
    const chosen = hash && (await node.getTransaction({ hash }).catch(() => undefined));
    if (chosen && chosen.nonce !== note.nonce) await this.#setting.save(Object.assign(note, { nonce: chosen.nonce }));
    const outlook = await outlookOf(node, signer.address);
    if (outlook.mined <= note.nonce) return this.#tend(outlook).then(() => undefined);
    const taker = await takerOf(node, signer.address, note);
    this.#taker = note.hashes.includes(taker.hash) ? undefined : taker;
    const taken = await receiptOf(taker.hash);
    return taken && this.#landingOf(taken, finalized);
  }

  /** Follows the nonce through replacements and reorganisations, until `conclude` makes something of what used it. */
  async follow<T>(conclude: (landing: Landing) => Promise<T | undefined>): Promise<T> {
    const { options, signer } = this.#setting;
    const began = Date.now();
    let [dueAt, waitingSince] = [this.#isUnsure || this.#lostReply || !this.isOut ? 0 : began + TEND_MS, began];
    let awaited: bigint | undefined;
    for (let pause = 5; ; pause = Math.min(3 * pause, awaited === undefined ? 500 : TEND_MS)) {
      throwIfCancelled(options, true);
      const isDue = Date.now() >= dueAt;
      if (isDue) dueAt = Date.now() + TEND_MS;
      let failure: unknown;
      try {
        const landing = await this.#look(isDue);
        const conclusion = landing && (await conclude(landing));
        if (conclusion !== undefined) return conclusion;
        if (landing && awaited !== landing.receipt.blockNumber) {
          awaited = landing.receipt.blockNumber;
          options.onDelay?.(`Waiting for block ${awaited} to be final.`);
        }
        if (landing) waitingSince = Date.now();
        if (isDue) this.#lostReply = undefined;
      } catch (error) {
        failure = explainFailure(error);
        const isEndpoints = failure instanceof UnavailableError && /^(ENDPOINT|NO_RECEIPT|RECORD)/.test(failure.code);
        if (!isEndpoints) throw failure;
        // An endpoint that answers nothing since the offer is not waited for.
        if (this.#lostReply) throw this.#lostReply;
      }
      if (awaited !== undefined && Date.now() > began + FINALITY_PATIENCE_MS) throw notFinal(awaited);
      if (isDue && Date.now() > waitingSince + PATIENCE_MS) {
        const what = `Transaction ${this.note.hashes.at(-1) ?? `${this.note.nonce} of ${signer.address}`}`;
        throw failure
          ? new UnavailableError(
              "NO_RECEIPT",
              `${what} was sent, and may yet be mined. ${(failure as Error).message}`,
              { cause: failure },
            )
          : new UnavailableError(
              "NOT_MINED",
              `${what} was not mined in two minutes, and may yet be. ${this.#obstacle}.`,
            );
      }
      await sleep(pause);
    }
  }
}
