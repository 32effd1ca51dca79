// One sequence: the chain on one side, the model and the ledger on the other.
import { deepStrictEqual, fail } from "node:assert";
import { type Address, decodeErrorResult, type Hex, zeroAddress, zeroHash } from "viem";
import { Covenant } from "../../../src/chain/generated/Covenant.ts";
import { Oracle } from "../../../src/chain/generated/Oracle.ts";
import { TrickToken } from "../../../src/chain/generated/TrickToken.ts";
import { Vault } from "../../../src/chain/generated/Vault.ts";
import type { Entry, EntryBody } from "../../../src/core/entry.ts";
import type { Intent } from "../../../src/core/intent.ts";
import { isPriced } from "../../../src/core/reasons.ts";
import { decodeEntry, EMPTY_RECORD_HASH, foldEntry } from "../../../src/core/record.ts";
import type { Holding } from "../../../src/core/terms.ts";
import { apply } from "../../../src/model/apply.ts";
import { Model } from "../../../src/model/index.ts";
import { objectionsTo } from "../../../src/model/objections.ts";
import { permit2Abi } from "./calls.ts";
import { type Call, CHAIN_ID, GENESIS, rawEntriesIn, type Receipt, type Result } from "./evm.ts";
import { hasherFor } from "./hash.ts";
import { Ledger, NO_BOUNDS } from "./ledger.ts";
import { Promises } from "./promises.ts";
import { Spending } from "./spending.ts";
import type { Stage } from "./stage.ts";
import type { Tally } from "./tally.ts";
import type { Twin } from "./twin.ts";

const ERRORS = [...Covenant.abi, ...Vault.abi, ...Oracle.abi, ...TrickToken.abi, ...permit2Abi].filter(
  ({ type }) => type === "error",
);
const errorNames = new Map<Hex, string>();

export function errorIn(data: Hex): string {
  const name = errorNames.get(data) ?? (data === "0x" ? "empty" : decodeErrorResult({ abi: ERRORS, data }).errorName);
  errorNames.set(data, name);
  return name;
}

/** The entries of one call. A grant's budgets come second. */
export type Written = [EntryBody] | [EntryBody, EntryBody];

/** Calls that will go in one transaction. The model takes each as made, so that the next is drawn on its effects. */
interface Batch {
  kind: "creation" | "multicall" | "relay" | "voteAndRelay";
  from: Address;
  calls: Hex[];
  /** For each intent, whether it is recorded. Only one that is relayed may not be. */
  decided: boolean[];
  entries: Entry[];
  /** Lists of calls whose last must revert, and the others with it. */
  spoilt: { calls: Hex[]; why: string }[];
}

export class World {
  readonly stage: Stage;
  readonly tally: Tally;
  readonly ledger: Ledger;
  readonly spending: Spending;
  readonly promises: Promises;
  readonly hashOf: (intent: Intent) => Hex;
  readonly model = new Model();
  readonly state = this.model.state;
  /** Nothing that version 2 adds is switched on. */
  isPlain = false;
  twin?: Twin;
  batch?: Batch;
  now = GENESIS;
  head = { hash: EMPTY_RECORD_HASH, block: 0 };
  /** Intents that were sent or approved, to send again. */
  readonly intents: Intent[] = [];
  readonly held: Intent[] = [];
  readonly nextNonces = new Map<number, number>();
  /** For each tab, its latest funding if that was approved. */
  readonly approvedFunding = new Map<Address, { usd: bigint; version: number; roster: number }>();
  /** Tabs that were funded while a spender was listed, and so have given Permit2 its allowance. */
  readonly permitted = new Set<Address>();
  /** Moments at which some rule changes its answer. */
  readonly edges: number[] = [];
  /** What the current step may have changed, to read back after it. */
  touched: { tokens: Address[]; grant?: number } = { tokens: [] };

  constructor(stage: Stage, tally: Tally) {
    [this.stage, this.tally, this.ledger] = [stage, tally, new Ledger(stage.vault)];
    this.spending = new Spending(tally);
    this.promises = new Promises(tally);
    this.hashOf = hasherFor({ chainId: CHAIN_ID, covenant: stage.covenant });
  }

  holdingsOf = (tokens: readonly Address[], wallet: Address): Holding[] =>
    tokens.map((token) => ({
      token,
      vault: this.ledger.fundsOf(token),
      wallet: wallet === zeroAddress ? 0n : this.ledger.balanceOf(token, wallet),
    }));

  async transact(call: Call, guardSigned = false): Promise<Result<Receipt>> {
    const result = await this.stage.evm.send(call, this.now);
    await this.twin?.mirror(call, this.now, result, guardSigned);
    return result;
  }

  /** Sends a transaction, which must revert exactly if there is an objection to it. */
  async send(call: Call, objections: readonly string[] = [], guardSigned = false): Promise<Receipt | undefined> {
    const result = await this.transact(call, guardSigned);
    if (result.revert === undefined) {
      if (objections.length > 0) fail(`The contract accepted what the model refuses: ${objections.join(" ")}`);
      return result.value;
    }
    const error = errorIn(result.revert);
    if (objections.length === 0 || error === "Panic") fail(`The contract reverted with ${error}: ${result.revert}`);
    this.tally.add(`revert/${error}`);
    return undefined;
  }

  #entriesIn(receipt: Receipt): Entry[] {
    return rawEntriesIn(receipt, this.stage.covenant).map((raw) => {
      const entry = decodeEntry(raw);
      deepStrictEqual([entry.time, entry.previousBlock], [this.now, this.head.block]);
      this.head = { hash: foldEntry(this.head.hash, raw), block: Number(receipt.blockNumber) };
      this.spending.follow(entry);
      this.promises.follow(entry);
      this.tally.add(`entry/${entry.kind}`);
      return entry;
    });
  }

  #replay(entry: Entry, guardSigned: boolean): void {
    const { differences, impossible } = this.model.replay(entry, { guardSigned });
    deepStrictEqual([...differences, ...impossible], []);
  }

  /** Replays a transaction's entries as `judge` does, and returns them. */
  record(receipt: Receipt, guardSigned = false): Entry[] {
    const entries = this.#entriesIn(receipt);
    for (const entry of entries) this.#replay(entry, guardSigned);
    return entries;
  }

  #next = (body: EntryBody, subject: Hex = zeroHash): Entry => ({
    ...body,
    number: this.state.count + 1,
    previousBlock: 0,
    time: this.now,
    subject,
  });

  /** Takes an entry of the open batch as written. */
  expect(body: EntryBody, subject?: Hex, guardSigned = false): void {
    const entry = this.#next(body, subject);
    this.#replay(entry, guardSigned);
    this.batch?.entries.push(entry);
  }

  #objectionsTo([first, second]: Written): string[] {
    const objections = objectionsTo(this.state, first, this.now);
    if (!second || objections.length > 0) return objections;
    const after = structuredClone(this.state);
    apply(after, this.#next(first));
    return objectionsTo(after, second, this.now);
  }

  /**
   * Calls the Covenant, which must write exactly `written`, or revert if the model objects to it or `refused` is true.
   * Returns whether it went through.
   */
  async write(from: Address, data: Hex, written: EntryBody | Written, refused = false): Promise<boolean> {
    const { batch } = this;
    const entries: Written = Array.isArray(written) ? written : [written];
    // At creation each call counts as from whoever may make it.
    if (batch && (batch.kind === "creation" ? refused : from !== batch.from)) return false;
    const objections = this.#objectionsTo(entries);
    if (refused) objections.push(`${from} may not write this ${entries[0].kind}.`);
    if (batch?.entries.at(-1)?.kind === "PastImported") objections.push("No call follows an import.");
    if (!batch) {
      const receipt = await this.send({ from, to: this.stage.covenant, data }, objections);
      if (receipt) deepStrictEqual(this.record(receipt).map(bodyOf), entries);
    } else if (objections.length > 0) batch.spoilt.push({ calls: [...batch.calls, data], why: objections.join(" ") });
    else {
      batch.calls.push(data);
      for (const entry of entries) this.expect(entry);
    }
    return objections.length === 0;
  }

  /** Gathers the calls that `draw` makes, and sends them as the one transaction that `wrap` makes of them. */
  async together(
    { kind, from }: Pick<Batch, "kind" | "from">,
    draw: () => Promise<void>,
    wrap: (calls: Hex[], decided: boolean[]) => Call | Promise<Call>,
  ): Promise<void> {
    const batch: Batch = { kind, from, calls: [], decided: [], entries: [], spoilt: [] };
    this.batch = batch;
    await draw();
    this.batch = undefined;
    for (const { calls, why } of batch.spoilt) {
      const { revert } = await this.stage.evm.call({ from, ...(await wrap(calls, [])) }, this.now);
      if (revert === undefined || errorIn(revert) === "Panic") fail(`A ${kind} gave ${revert ?? "no error"}: ${why}`);
      this.tally.add(`together/${kind} undone`);
    }
    const receipt = await this.send({ from, ...(await wrap(batch.calls, batch.decided)) });
    deepStrictEqual(receipt && this.#entriesIn(receipt).map(bodyOf), batch.entries.map(bodyOf));
    if (batch.entries.length > 1) this.tally.add(`together/${kind}`);
    if (batch.decided.includes(false) && batch.decided.includes(true)) this.tally.add("together/relay in part");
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
