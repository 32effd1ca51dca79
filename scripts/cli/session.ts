import type { Command } from "commander";
import type { Address, Hex } from "viem";
import { SANDBOX_CHAIN_ID } from "../../src/chain/node.ts";
import type { Call, Signer } from "../../src/chain/signer.ts";
import { type Connection, connect, send } from "../../src/client/covenant/connection.ts";
import { fileJournal } from "../../src/client/intent/file-journal.ts";
import type { Journal } from "../../src/client/intent/journal.ts";
import { sameName } from "../../src/client/name/names.ts";
import { readDeployment, writeJson } from "../../src/files/index.ts";
import type { Mandate } from "../../src/mandate/file.ts";
import { report } from "./output.ts";
import { type SignerOptions, signerFor } from "./signers.ts";
import { HOME, type TargetOptions, usingTarget, withTargetOptions } from "./target.ts";

export interface SessionOptions extends TargetOptions, SignerOptions {
  unsigned?: boolean;
  yes?: boolean;
}

/** What a command that talks to a Covenant works with. */
export interface Session {
  connection: Connection;
  /** The deployment file, where there is one. */
  file?: string;
  options: SessionOptions;
  journal: Journal;
  /** The signer for a role, or whoever `--as` names. */
  signer: (role: string) => Promise<Signer>;
}

export const withSignerOptions = (command: Command): Command =>
  withTargetOptions(command).option("--as <who>", "sign as this role, account name or sandbox address");

/** For a command whose transactions a wallet or a Safe could send instead. */
export const withSendOptions = (command: Command): Command =>
  withSignerOptions(command).option("--unsigned", "print the transactions for a wallet or Safe, and send nothing");

/** The same, with `--yes`, which a script can pass whether or not the command would ask. */
export const withConsentOptions = (command: Command): Command => withSendOptions(command).option("--yes", "do not ask");

/** For `confirm`. With play money, a script's command is consent enough. */
export const scriptAnswerOn = ({ chainId }: Connection): string => (chainId === SANDBOX_CHAIN_ID ? "yes" : "no");

export const usingSession = <T>(options: SessionOptions, work: (session: Session) => Promise<T>): Promise<T> =>
  usingTarget(options, async ({ target, file }) => {
    const connection = await connect(target);
    const signer = (role: string) => signerFor(connection, role, options);
    return work({ connection, file, options, journal: fileJournal(`${HOME}/journal`), signer });
  });

export interface RoleCall extends Required<Call> {
  role: string;
}

/** Sends the calls in order and reports `result` with their hashes; or with `--unsigned` prints them. Says which. */
export async function sendAndReport(
  { connection, options, signer }: Session,
  calls: readonly RoleCall[],
  done: string,
  result: object = {},
): Promise<{ sent: boolean }> {
  if (options.unsigned) {
    const transactions = calls.map(({ role, to, data }) => ({
      role,
      chainId: connection.chainId,
      to,
      value: "0",
      data,
    }));
    report({ ...result, transactions }, () =>
      transactions
        .map(({ role, chainId, to, data }) => `From the ${role}, on chain ${chainId}\nto    ${to}\ndata  ${data}`)
        .join("\n\n"),
    );
    return { sent: false };
  }
  // Every key is found before anything is sent.
  const signed = await Promise.all(calls.map(async (call) => ({ call, by: await signer(call.role) })));
  const txs: Hex[] = [];
  for (const { call, by } of signed) txs.push(await send(connection, by, call));
  report({ ...result, tx: txs.at(-1), txs }, () => [done, ...txs.map((tx) => `Transaction ${tx}`)].join("\n"));
  return { sent: true };
}

/** Adds a mandate's payee names to the deployment file, since the chain keeps only their addresses. */
export function rememberPayees({ file }: Session, { payments }: Mandate): void {
  if (!file || !payments) return;
  const saved = readDeployment(file);
  const added = payments.payees.filter(({ name, address }) => name !== address && saved.payees[name] !== address);
  if (added.length === 0) return;
  writeJson(file, {
    ...saved,
    payees: { ...saved.payees, ...Object.fromEntries(added.map(({ name, address }) => [name, address])) },
  });
}

/** Makes the deployment file follow a name that this command has put on the record, so that the two do not disagree. */
export function moveLocalName({ file }: Session, name: string, address: Address): void {
  if (!file) return;
  const saved = readDeployment(file);
  const stale = [saved.payees, saved.accounts].flatMap((book) =>
    Object.keys(book).flatMap((known) => (sameName(known, name) && book[known] !== address ? [{ book, known }] : [])),
  );
  for (const { book, known } of stale) book[known] = address;
  if (stale.length > 0) writeJson(file, saved);
}

/** Resolves when the user or the system asks the process to stop. */
export const untilStopped = (): Promise<void> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => resolve());
  });
