// Invariant 12: version 1's own bytecode, at the same addresses on a second chain, gets the same transactions.
import { deepStrictEqual } from "node:assert";
import { isDeepStrictEqual } from "node:util";
import { decodeFunctionData, type Hex } from "viem";
import { Covenant } from "../../../src/chain/generated/Covenant.ts";
import { isDecided } from "../../../src/core/entry.ts";
import type { Payment } from "../../../src/core/intent.ts";
import { decodeEntry } from "../../../src/core/record.ts";
import { Model } from "../../../src/model/index.ts";
import { type Call, rawEntriesIn, type Receipt, type Result } from "./evm.ts";
import type { Stage } from "./stage.ts";
import type { Tally } from "./tally.ts";

const basketOf = ({ token, payouts }: Payment): string =>
  [token, ...payouts.flatMap(({ payee, amount }) => [payee, amount])].join();

/** Every byte that a transaction returns or logs. */
const traceOf = (result: Result<Receipt>): unknown =>
  result.revert ?? result.value.logs.map(({ address, topics, data }) => [address, topics, data]);

export class Twin {
  readonly #stage: Stage;
  readonly #tally: Tally;
  /** The model, as it follows a version 1 record. */
  readonly #model = new Model();
  #window = 0;
  readonly #paid = new Map<string, { time: number; window: number }>();
  /** Once they have used the licence to differ, their states do too. */
  #hasParted = false;

  constructor(stage: Stage, tally: Tally) {
    [this.#stage, this.#tally] = [stage, tally];
  }

  async create(call: Call, now: number): Promise<void> {
    await this.#stage.twin.reset();
    const result = await this.#stage.twin.evm.send(call, now);
    deepStrictEqual(
      this.#replay(result, false).map(({ kind }) => kind),
      ["Created"],
    );
  }

  #entriesIn = (result: Result<Receipt>) =>
    result.revert === undefined ? rawEntriesIn(result.value, this.#stage.covenant).map(decodeEntry) : [];

  #replay(result: Result<Receipt>, guardSigned: boolean) {
    const entries = this.#entriesIn(result);
    for (const entry of entries) {
      const { differences, impossible } = this.#model.replay(entry, { guardSigned });
      deepStrictEqual([...differences, ...impossible], [], "The model disagrees with version 1.");
      if (entry.kind === "MandateSet") this.#window = entry.mandate.repeatWindow;
      if (entry.kind === "Payment" && entry.paid.includes(true) && this.#window > 0) {
        this.#paid.set(basketOf(entry.intent), { time: entry.time, window: this.#window });
      }
    }
    return entries;
  }

  /** Whether it repeats a payment that only a window made longer since would remember. */
  #isLicensed(data: Hex, now: number): boolean {
    const { functionName, args } = decodeFunctionData({ abi: Covenant.abi, data });
    const paid = functionName === "pay" ? this.#paid.get(basketOf(args[0])) : undefined;
    return paid !== undefined && now >= paid.time + paid.window && now < paid.time + this.#window;
  }

  /** @param result What version 2 made of the call. */
  async mirror(call: Call, now: number, result: Result<Receipt>, guardSigned: boolean): Promise<void> {
    if (this.#hasParted) return;
    const released = await this.#stage.twin.evm.send(call, now);
    this.#hasParted = !isDeepStrictEqual(traceOf(result), traceOf(released)) && this.#isLicensed(call.data, now);
    const decisions = this.#replay(released, guardSigned).filter(isDecided);
    if (!this.#hasParted) {
      deepStrictEqual(traceOf(result), traceOf(released));
      this.#tally.add("version 1/same decision", decisions.length);
      return;
    }
    const [old, [current]] = [decisions[0], this.#entriesIn(result).filter(isDecided)];
    if (old && current)
      deepStrictEqual(
        old.reasons.filter((reason) => reason !== "Repeat"),
        current.reasons,
      );
    this.#tally.add("version 1/repeat licence");
  }
}
