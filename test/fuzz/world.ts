// One sequence: the chain on one side, the model and the ledger on the other.
import { deepStrictEqual, fail } from "node:assert";
import { type Address, decodeErrorResult, type Hex, zeroAddress } from "viem";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { TrickToken } from "../../src/chain/generated/TrickToken.ts";
import { Vault } from "../../src/chain/generated/Vault.ts";
import type { Entry, EntryBody } from "../../src/core/entry.ts";
import type { Intent } from "../../src/core/intent.ts";
import { isPriced } from "../../src/core/reasons.ts";
import { decodeEntry, EMPTY_RECORD_HASH, foldEntry } from "../../src/core/record.ts";
import type { Holding } from "../../src/core/terms.ts";
import { Model } from "../../src/model/index.ts";
import { objectionsTo } from "../../src/model/objections.ts";
import { type Call, GENESIS, type Receipt } from "./evm.ts";
import { hasherFor } from "./hash.ts";
import { Ledger, NO_BOUNDS } from "./ledger.ts";
import type { Stage } from "./stage.ts";
import type { Tally } from "./tally.ts";

const ERRORS = [...Covenant.abi, ...Vault.abi, ...Oracle.abi, ...TrickToken.abi].filter(({ type }) => type === "error");
const errorNames = new Map<Hex, string>();

export function errorIn(data: Hex): string {
  const name = errorNames.get(data) ?? (data === "0x" ? "empty" : decodeErrorResult({ abi: ERRORS, data }).errorName);
  errorNames.set(data, name);
  return name;
}

export class World {
  readonly stage: Stage;
  readonly tally: Tally;
  readonly ledger: Ledger;
  readonly hashOf: (intent: Intent) => Hex;
  readonly model = new Model();
  readonly state = this.model.state;
  now = GENESIS;
  head = { hash: EMPTY_RECORD_HASH, block: 0 };
  /** Intents that were sent or approved, to send again. */
  readonly intents: Intent[] = [];
  readonly held: Intent[] = [];
  readonly nextNonces = new Map<number, number>();
  /** Moments at which some rule changes its answer. */
  readonly edges: number[] = [];
  /** What the current step may have changed, to read back after it. */
  touched: { tokens: Address[]; grant?: number } = { tokens: [] };

  constructor(stage: Stage, tally: Tally) {
    [this.stage, this.tally, this.ledger] = [stage, tally, new Ledger(stage.vault)];
    this.record(stage.creation);
    this.hashOf = hasherFor(this.state.domain);
  }

  holdingsOf = (tokens: readonly Address[], wallet: Address): Holding[] =>
    tokens.map((token) => ({
      token,
      vault: this.ledger.fundsOf(token),
      wallet: wallet === zeroAddress ? 0n : this.ledger.balanceOf(token, wallet),
    }));

  /** Sends a transaction, which must revert exactly if there is an objection to it. */
  async send(call: Call, objections: readonly string[] = []): Promise<Receipt | undefined> {
    const result = await this.stage.evm.send(call, this.now);
    if (result.revert === undefined) {
      if (objections.length > 0) fail(`The contract accepted what the model refuses: ${objections.join(" ")}`);
      return result.value;
    }
    const error = errorIn(result.revert);
    if (objections.length === 0 || error === "Panic") fail(`The contract reverted with ${error}: ${result.revert}`);
    this.tally.add(`revert/${error}`);
    return undefined;
  }

  /** Replays a transaction's entries as `judge` does, and returns them. */
  record(receipt: Receipt, guardSigned = false): Entry[] {
    const logs = receipt.logs.filter(({ address }) => address === this.stage.covenant.toLowerCase());
    return logs.map(({ topics, data }) => {
      const raw = {
        subject: topics[1] as Hex,
        entry: `0x${data.slice(130, 130 + 2 * Number(`0x${data.slice(66, 130)}`))}` as Hex,
      };
      const entry = decodeEntry(raw);
      const { differences, impossible } = this.model.replay(entry, { guardSigned });
      deepStrictEqual([...differences, ...impossible], []);
      deepStrictEqual([entry.time, entry.previousBlock], [this.now, this.head.block]);
      this.head = { hash: foldEntry(this.head.hash, raw), block: Number(receipt.blockNumber) };
      this.tally.add(`entry/${entry.kind}`);
      return entry;
    });
  }

  /**
   * Calls the Covenant, which must write exactly `entry`, or revert if the model objects to it or `refused` is true.
   * Returns whether it went through.
   */
  async write(from: Address, data: Hex, entry: EntryBody, refused = false): Promise<boolean> {
    const objections = objectionsTo(this.state, entry, this.now);
    if (refused) objections.push(`${from} may not write this ${entry.kind}.`);
    const receipt = await this.send({ from, to: this.stage.covenant, data }, objections);
    if (receipt) deepStrictEqual(this.record(receipt).map(bodyOf), [entry]);
    return receipt !== undefined;
  }
}

export function bodyOf({
  number: _number,
  previousBlock: _block,
  time: _time,
  subject: _subject,
  ...body
}: Entry): EntryBody {
  // A trade that was not priced may have no stock, so its bounds mean nothing.
  return body.kind === "Trade" && !isPriced(body.reasons) ? { ...body, bounds: NO_BOUNDS } : body;
}
