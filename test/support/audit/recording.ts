// Anvil's answers about a stage's chain, kept so that one history can be audited many times at little cost.
import { type Address, erc20Abi, type Hex, numberToHex } from "viem";
import { Covenant } from "../../../src/chain/generated/Covenant.ts";
import { Oracle } from "../../../src/chain/generated/Oracle.ts";
import { Vault } from "../../../src/chain/generated/Vault.ts";
import { encode, guardKey, spare, type Stage, wallet } from "./stage.ts";

export interface Call {
  method: string;
  params: unknown[];
  /** How many calls came in the same request. */
  batch?: number;
  /** When it came, in milliseconds. */
  now?: number;
}

export type Answer = { result: unknown } | { error: { code?: number | null; message: string } };

export interface RawLog {
  address: Hex;
  topics: Hex[];
  data: Hex;
  blockNumber: Hex;
  transactionIndex: Hex;
  logIndex: Hex;
  transactionHash: Hex;
}

export interface RawReceipt {
  transactionHash: Hex;
  blockNumber: Hex;
  logs: RawLog[];
  logsBloom: Hex;
}

export interface LogFilter {
  address: Hex[];
  topics: (Hex[] | null)[];
  fromBlock: Hex;
  toBlock: Hex;
}

interface Frame {
  block: { hash: Hex; timestamp: Hex; transactions: { hash: Hex }[] };
  receipts: RawReceipt[];
  /** Answers about state, by question. One that is not here is as it was in the block before. */
  state: Map<string, Answer>;
}

type Question = [method: string, subject: unknown];

const keyOf = (...question: Question): string => JSON.stringify(question).toLowerCase();
const call = (to: Address, data: Hex): Question => ["eth_call", { to, data }];

function questionsOf(stage: Stage, isHead: boolean): Question[] {
  const { covenant, vault, oracle, libraries, usdt, nvda, junk, puppet } = stage;
  const tokens = [usdt, nvda, junk];
  const ofWallet = (account: Address): Question[] => [
    ["eth_getTransactionCount", account],
    ...tokens.map((token) => call(token, encode({ abi: erc20Abi }, "balanceOf", account))),
  ];
  const changing = [
    call(covenant, encode(Covenant, "status")),
    ...[wallet, spare].flatMap(ofWallet),
    ...tokens.map((token) => call(vault, encode(Vault, "fundsOf", token))),
  ];
  if (!isHead) return changing;
  const accounts = [covenant, vault, oracle, ...Object.values(libraries), wallet, spare, guardKey.address, puppet];
  return [
    ...changing,
    ...["vault", "createdIn"].map((name) => call(covenant, encode(Covenant, name))),
    ...tokens.map((token) => call(token, encode({ abi: erc20Abi }, "symbol"))),
    ...tokens.map((token) => call(oracle, encode(Oracle, "quoteOf", token))),
    ...accounts.map((account): Question => ["eth_getCode", account]),
  ];
}

async function stateAt(stage: Stage, number: number, questions: Question[]): Promise<Frame["state"]> {
  const answers = await stage.batch(questions.map((question) => [...question, numberToHex(number)]));
  return new Map(
    answers.map(({ result, error }, index) => [
      keyOf(...(questions[index] as Question)),
      error ? { error } : { result },
    ]),
  );
}

const matches = ({ address, topics }: LogFilter, log: RawLog): boolean =>
  address.some((one) => one.toLowerCase() === log.address) &&
  topics.every((any, index) => any?.includes(log.topics[index] as Hex) ?? true);

/** A chain up to one block. Code is read only in that block, and in those where earlier recordings ended. */
export class Recording {
  readonly covenant: Address;
  readonly head: number;
  readonly #frames: Frame[];

  constructor(covenant: Address, frames: Frame[]) {
    [this.covenant, this.#frames, this.head] = [covenant, frames, frames.length - 1];
  }

  /** The stage's chain as it is now. It must still hold the `earlier` recording's blocks. */
  static async of(stage: Stage, earlier?: Recording): Promise<Recording> {
    const head = Number(await stage.rpc("eth_blockNumber"));
    const frames = earlier ? [...earlier.#frames] : [];
    const createdIn = Number(await stage.read(stage.covenant, Covenant, "createdIn"));
    const tags = Array.from({ length: head + 1 - frames.length }, (_, index) => numberToHex(frames.length + index));
    if (tags.length === 0) return new Recording(stage.covenant, frames);
    const blocks = await stage.batch(tags.map((tag) => ["eth_getBlockByNumber", tag, true]));
    const receipts = await stage.batch(tags.map((tag) => ["eth_getBlockReceipts", tag]));
    for (const [index, { result }] of blocks.entries()) {
      const [block, number] = [result as Frame["block"], frames.length];
      const hasChanged = number === head || (number >= createdIn && block.transactions.length > 0);
      const state = hasChanged ? await stateAt(stage, number, questionsOf(stage, number === head)) : new Map();
      frames.push({ block, receipts: receipts[index]?.result as RawReceipt[], state });
    }
    return new Recording(stage.covenant, frames);
  }

  numberOf = (tag: unknown): number => (tag === "latest" || tag === "finalized" ? this.head : Number(tag));

  /** When a block was made, in milliseconds. */
  timeOf = (block: number): number => 1000 * Number(this.#frames[block]?.block.timestamp);

  /** The chain as it was at that time. */
  at = (time: number): Recording =>
    new Recording(
      this.covenant,
      this.#frames.filter((_, block) => this.timeOf(block) <= time),
    );

  receiptOf = (hash: unknown): RawReceipt | undefined =>
    this.#frames.flatMap(({ receipts }) => receipts).find(({ transactionHash }) => transactionHash === hash);

  #state(method: string, [subject, tag]: unknown[]): Answer {
    const [key, number] = [keyOf(method, subject), this.numberOf(tag)];
    if (number > this.head) return { error: { code: -32000, message: "header not found" } };
    const answer = this.#frames.findLast(({ state }, at) => at <= number && state.has(key))?.state.get(key);
    return answer ?? { error: { message: `The recording has no answer to ${key} in block ${number}.` } };
  }

  /** Like older releases of geth, it answers a log query that runs past its head with what it has. */
  answer = ({ method, params }: Call): Answer => {
    const [first, second] = params;
    const frame = this.#frames[this.numberOf(first)];
    switch (method) {
      case "eth_chainId":
        return { result: numberToHex(31_337) };
      case "eth_getBlockByNumber": {
        const transactions = frame?.block.transactions.map((one) => (second ? one : one.hash));
        return { result: frame ? { ...frame.block, transactions } : null };
      }
      case "eth_getBlockReceipts":
        return { result: frame?.receipts ?? null };
      case "eth_getTransactionReceipt":
        return { result: this.receiptOf(first) ?? null };
      case "eth_getTransactionByHash": {
        const all = this.#frames.flatMap(({ block }) => block.transactions);
        return { result: all.find(({ hash }) => hash === first) ?? null };
      }
      case "eth_getLogs": {
        const filter = first as LogFilter;
        const frames = this.#frames.slice(Number(filter.fromBlock), Number(filter.toBlock) + 1);
        const logs = frames.flatMap(({ receipts }) => receipts.flatMap((receipt) => receipt.logs));
        return { result: logs.filter((log) => matches(filter, log)) };
      }
      default:
        return this.#state(method, params);
    }
  };
}
