// The flags of every command that sends, and what it says of how its transactions stand.
import { type Command, Option } from "commander";
import type { SenderOptions } from "../../src/chain/index.ts";
import { parseAmount, printable, toJson } from "../../src/core/index.ts";
import { type Covenant, fileJournal, type Journal } from "../../src/index.ts";
import { progress } from "./output.ts";
import { HOME } from "./target.ts";

export type SendingFlags = Pick<SenderOptions, "gasPrice" | "maxGasPrice" | "cancelStuck" | "wait">;

export const JOURNAL_FOLDER = `${HOME}/journal`;
export const homeJournal = (): Journal => fileJournal(JOURNAL_FOLDER);

export const parseGwei = (text: string): bigint => parseAmount(text, 9);

export const withWaitOption = (command: Command): Command =>
  command.addOption(
    new Option("--wait <until>", "with final, wait until no reorganisation can undo it").choices(["mined", "final"]),
  );

export const withSendingFlags = (command: Command): Command =>
  withWaitOption(
    command
      .option("--gas-price <gwei>", "offer this first (default: the endpoint's quote)", parseGwei)
      .option("--max-gas-price <gwei>", "never offer more (default: ten times the quote)", parseGwei)
      .option("--cancel-stuck", "cancel a stuck transaction that this key sent from elsewhere"),
  );

export const withIdOption = (command: Command): Command =>
  command.option("--id <key>", "an idempotency key: the same key again gives the first outcome");

export const senderOptions = ({ gasPrice, maxGasPrice, cancelStuck, wait }: SendingFlags): SenderOptions => ({
  gasPrice,
  maxGasPrice,
  cancelStuck,
  wait,
  journal: homeJournal(),
  onDelay: progress,
});

export const standingInWords = ({ resumed, final }: { resumed?: true; final?: boolean }): string[] => [
  ...(resumed ? ["An earlier run had sent this, and this is its outcome. Nothing was sent twice."] : []),
  ...(final === false ? ["It is mined, and not final yet. --wait final waits for that."] : []),
];

export function unfinishedInWords(requests: Covenant.Unfinished[]): string[] {
  if (requests.length === 0) return [];
  const lines = requests.map(({ since, kind, id, request }) =>
    printable(`${since} ${kind} ${toJson(request)}${id === undefined ? "" : ` --id ${id}`}`),
  );
  const heading = "Unfinished requests, which may have taken effect. Run the same command again to finish one.";
  return ["", heading, ...lines.map((line) => `  ${line}`)];
}
