// The ways in which real endpoints fail. Each wraps a node, and they can be stacked.
import { type Hex, keccak256, numberToHex, pad, toHex } from "viem";
import { TRANSFER } from "../../../src/audit/reconcile/movements.ts";
import { bloomOf } from "../../../src/audit/read/rpc/proofs.ts";
import type { Answer, Call, Recording, LogFilter, RawLog, RawReceipt } from "./recording.ts";
import type { Mishap, Node } from "./proxy.ts";
import { stranger, wallet } from "./stage.ts";

export type Fault = (node: Node, recording: Recording) => Node;

/** True with the fault's chance. */
export type Chance = () => boolean;

export const always: Chance = () => true;

export const behind = (recording: Recording, ...faults: Fault[]): Node =>
  faults.reduce<Node>((node, fault) => fault(node, recording), recording.answer);

export const error = (message: string): Answer => ({ error: { code: -32000, message } });

export const answering =
  (answer: Answer | Mishap, when: (call: Call, recording: Recording) => boolean = always): Fault =>
  (node, recording) =>
  (call) =>
    when(call, recording) ? answer : node(call);

export const is =
  (...methods: string[]) =>
  ({ method }: Call): boolean =>
    methods.includes(method);

/** Changes the results of one method. */
export const changing =
  <T>(method: string, change: (result: T, call: Call) => unknown): Fault =>
  (node) =>
  (call) => {
    const answer = node(call);
    if (call.method !== method || !("result" in answer) || answer.result === null) return answer;
    return { result: change(answer.result as T, call) };
  };

export const both =
  (...faults: Fault[]): Fault =>
  (node, recording) =>
    faults.reduce((inner, fault) => fault(inner, recording), node);

const isState = is("eth_call", "eth_getTransactionCount", "eth_getCode");
const isByHash = is("eth_getTransactionByHash", "eth_getTransactionReceipt");
const isLogs = is("eth_getLogs");
const filterOf = ({ params }: Call) => params[0] as LogFilter;

/** The oldest and the newest block that a call needs. */
function blocksOf(call: Call, recording: Recording): [number, number] {
  if (isLogs(call)) return [Number(filterOf(call).fromBlock), Number(filterOf(call).toBlock)];
  const [first, second] = call.params;
  const block = recording.numberOf(
    isState(call) ? second : isByHash(call) ? recording.receiptOf(first)?.blockNumber : first,
  );
  return [block, block];
}

const olderThan = (kept: number) => (call: Call, recording: Recording) =>
  blocksOf(call, recording)[0] < recording.head - kept;
const widthOf = (call: Call): number => Number(filterOf(call).toBlock) - Number(filterOf(call).fromBlock) + 1;

export const logsOff = answering(error("limit exceeded"), isLogs);
export const logsEmpty = answering({ result: [] }, isLogs);
export const noBlockReceipts = answering(error("the method does not exist"), is("eth_getBlockReceipts"));
export const nullReceipts = answering({ result: null }, is("eth_getTransactionReceipt"));
export const noHashIndex = answering({ result: null }, isByHash);
export const noFinality = answering(error("finalized block not found"), ({ params }) => params[0] === "finalized");

export const rangeCap = (blocks: number, refusal: Answer | Mishap = error("block range is too wide")): Fault =>
  answering(refusal, (call) => isLogs(call) && widthOf(call) > blocks);

export const prunedState = (kept = 0, refusal: Answer | Mishap = error("missing trie node")): Fault =>
  answering(refusal, (call, recording) => isState(call) && olderThan(kept)(call, recording));

/** Receipts and logs, which a node drops together. */
export const prunedReceipts = (kept = 0, refusal?: Answer | Mishap): Fault =>
  both(
    answering(
      refusal ?? { result: null },
      (call, recording) =>
        is("eth_getTransactionReceipt", "eth_getBlockReceipts")(call) && olderThan(kept)(call, recording),
    ),
    refusal
      ? answering(refusal, (call, recording) => isLogs(call) && olderThan(kept)(call, recording))
      : (node, recording) =>
          changing<RawLog[]>("eth_getLogs", (logs) =>
            logs.filter((log) => Number(log.blockNumber) >= recording.head - kept),
          )(node, recording),
  );

/** A balancer whose newest block comes from one node, and whose other answers come from one that is behind. */
export const splitBrain =
  (older: Recording, chance: Chance, refusal?: Answer | Mishap): Fault =>
  (node, recording) =>
  (call) => {
    const isTip = call.params[0] === "latest" || call.params[0] === "finalized";
    if (isTip || !chance()) return node(call);
    return refusal && blocksOf(call, recording)[1] > older.head ? refusal : older.answer(call);
  };

export const finalizedAt =
  (block: number): Fault =>
  (node) =>
  (call) =>
    node(call.params[0] === "finalized" ? { ...call, params: [numberToHex(block), false] } : call);

/** A node on a chain that is still growing. It hears of each block `lagMs` late, and calls all but two final. */
export const growing =
  (whole: Recording, lagMs = 0): Node =>
  (call) => {
    const recording = whole.at((call.now ?? 0) - lagMs);
    return behind(recording, finalizedAt(recording.head - 2))(call);
  };

/** It follows a branch for its first calls, which the chain then abandons. */
export function reorganising(branch: Node, calls: number): Fault {
  let left = calls;
  return (node) => (call) => (left-- > 0 ? branch(call) : node(call));
}

export const inLogs = (change: (logs: RawLog[], call: Call) => RawLog[]): Fault => changing("eth_getLogs", change);

export const inReceipts = (change: (receipt: RawReceipt) => object): Fault =>
  both(
    changing("eth_getTransactionReceipt", change),
    changing<RawReceipt[]>("eth_getBlockReceipts", (receipts) => receipts.map(change)),
  );

/** A careful forger renumbers a receipt's logs and recomputes its bloom filter. */
export function withLogs(receipt: RawReceipt, logs: RawLog[]): RawReceipt {
  const start = Number(receipt.logs[0]?.logIndex ?? 0);
  return {
    ...receipt,
    logs: logs.map((log, index) => ({ ...log, logIndex: numberToHex(start + index) })),
    logsBloom: bloomOf(logs.map((log) => ({ ...log, logIndex: 0 }))),
  };
}

/** A log that says that the wallet paid a stranger. */
export const theft = (token: Hex, place: Pick<RawLog, "blockNumber" | "transactionHash">): RawLog => ({
  transactionIndex: "0x0",
  logIndex: "0x0",
  ...place,
  address: token.toLowerCase() as Hex,
  topics: [TRANSFER, ...[wallet, stranger].map((account) => pad(account.toLowerCase() as Hex))],
  data: pad(toHex(10n ** 18n)),
});

/** The same log with one digit changed. `at` counts from the data's end. */
export function altered(log: RawLog, at = 64): RawLog {
  const place = Math.max(log.data.length - at, 2);
  const digit = log.data[place] === "1" ? "2" : "1";
  return { ...log, data: (log.data.slice(0, place) + digit + log.data.slice(place + 1)) as Hex };
}

export const inventedLogs = (chance: Chance): Fault =>
  inLogs((logs, call) => {
    const { address, toBlock } = filterOf(call);
    const place = { blockNumber: toBlock, transactionHash: keccak256(toHex(toBlock)) };
    return chance() ? [...logs, theft(address[0] as Hex, place)] : logs;
  });

/** A provider's own refusal, and what it means. */
export interface Refusal {
  method: string;
  httpStatus: number | null;
  code: number | null;
  message: string;
  meaning: string;
}

export function replyOf({ httpStatus, code, message }: Refusal): Answer | Mishap {
  if (httpStatus === null || httpStatus === 200) return { error: { code, message } };
  const page = `<html><body><h1>${message}</h1></body></html>`;
  const json = JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } });
  return { status: httpStatus, body: code === null ? page : json };
}

/** An endpoint that gives the refusal whenever its meaning applies. `older` is the node behind, for a lag. */
export function refusing(refusal: Refusal, older: Recording, chance: Chance): Fault {
  const { method, meaning, code, message } = refusal;
  const reply = replyOf(refusal);
  const isMethod = (call: Call) => method === "*" || method === call.method;
  if (method === "batch") {
    const body = JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } });
    return answering({ status: refusal.httpStatus ?? 200, body }, ({ batch = 1 }) => batch > 3);
  }
  switch (meaning) {
    case "unsupported":
      return answering(reply, isMethod);
    case "rate-limit":
      return answering(reply, (call) => isMethod(call) && chance());
    case "pruned":
      return method === "eth_getLogs"
        ? answering(reply, (call, recording) => isLogs(call) && olderThan(3)(call, recording))
        : prunedState(1, reply);
    case "lagging":
      return splitBrain(older, chance, reply);
    default:
      return rangeCap(3, reply);
  }
}
