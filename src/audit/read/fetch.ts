// Adds to the evidence what the record names.
import type { Address, Hex } from "viem";
import { zeroAddress } from "viem";
import type { Progress } from "../options.ts";
import { isEntryOf, linkOf, recordedFrom } from "./recorded.ts";
import type { Reader } from "./rpc/reader.ts";
import { logsOf, type Transaction } from "./rpc/shapes.ts";
import type { AuditRun } from "../run.ts";

export type Live = AuditRun & { reader: Reader };

const AT_ONCE = 500;

/** In groups, so that the raw answers to thousands of tasks are never held at once. */
export async function runAll(live: AuditRun, step: Progress["step"], tasks: (() => Promise<unknown>)[]): Promise<void> {
  for (let done = 0; done < tasks.length; done += AT_ONCE) {
    live.onProgress({ step, done, total: tasks.length });
    await Promise.all(tasks.slice(done, done + AT_ONCE).map((task) => task()));
  }
}

/** The bundle's word, which the report counts. */
function borrow<T>({ lent }: Live, what: string, value: T): T {
  if (value !== undefined) lent?.taken.add(what);
  return value;
}

export function adopt({ evidence }: Live, transaction: Transaction): void {
  if (transaction.blockNumber > evidence.pin.block) return;
  // A copy, so that the reader can let go of the raw answer behind it.
  evidence.transactions[transaction.hash] ??= { transaction: { ...transaction } };
}

/** Nodes forget a transaction's hash long before its block, so `block` is the second way to it. */
export async function fetchTransaction(live: Live, hash: Hex, block: number, withReceipt: boolean): Promise<void> {
  const { reader, evidence, lent } = live;
  const lentOne = lent?.evidence.transactions[hash];
  if (!evidence.transactions[hash]) {
    let transaction = await reader.transaction(hash);
    if (!transaction && block <= evidence.pin.block) {
      const all = await reader.transactionsIn(block);
      transaction = all ? all.find((one) => one.hash === hash) : borrow(live, hash, lentOne?.transaction);
      if (all && !transaction) evidence.absent.push({ hash, block });
    }
    if (transaction) adopt(live, transaction);
  }

  const known = evidence.transactions[hash];
  if (!known || known.receipt || !withReceipt) return;
  known.receipt = await reader.receipt(hash, known.transaction.blockNumber);
  if (!known.receipt) [known.receipt, known.proven] = [borrow(live, hash, lentOne?.receipt), lentOne?.proven];
}

/** Replaces all that the evidence says of a block's receipts and entries with what is proven. False if nothing is. */
export async function proveBlock({ reader, evidence, entries }: Live, block: number): Promise<boolean> {
  const receipts = await reader.provenReceipts(block);
  for (const receipt of receipts ?? []) {
    const known = evidence.transactions[receipt.transactionHash];
    if (known) {
      [known.receipt, known.proven] = [receipt, true];
      Object.assign(known.transaction, { blockNumber: block, transactionIndex: receipt.transactionIndex });
    }
    for (const log of logsOf(receipt).filter((event) => isEntryOf(evidence.covenant, event))) {
      const index = linkOf(log).number - 1;
      if (evidence.record[index]?.data === log.data)
        [evidence.record[index], entries[index]] = [log, recordedFrom(log)];
    }
  }
  return receipts !== undefined;
}

export async function fetchTime(live: Live, block: number): Promise<void> {
  const header = await live.reader.header(block);
  live.evidence.times[block] = header?.timestamp ?? borrow(live, `time ${block}`, live.lent?.evidence.times[block]);
}

export async function fetchNonce(live: Live, wallet: Address, block: number, time: number): Promise<void> {
  const { readings } = live.evidence;
  const lentOne = live.lent?.evidence.readings.find((reading) => reading.block === block)?.nonces[wallet];
  const nonce = (await live.reader.nonce(wallet, block)) ?? borrow(live, `nonce ${block}`, lentOne);
  if (nonce === undefined) return;
  const reading = readings.find((one) => one.block === block);
  if (reading) reading.nonces[wallet] = nonce;
  else readings.push({ block, time, wallet: zeroAddress, nonces: { [wallet]: nonce }, funds: [] });
  readings.sort((a, b) => a.block - b.block);
}
