import type { Command } from "commander";
import type { Address } from "viem";
import { SANDBOX_CHAIN_ID, type Signer } from "../../src/chain/index.ts";
import {
  type Connection,
  Covenant,
  type Journal,
  type Mandate,
  type Plan,
  sameName,
  type SendOptions,
  type Sent,
} from "../../src/index.ts";
import { readDeployment, writeJson } from "../../src/node.ts";
import { report } from "./output.ts";
import { homeJournal, standingInWords, withSendingFlags } from "./sending.ts";
import { type SignerOptions, signerFor, withKeyNames } from "./signers.ts";
import { type TargetOptions, usingTarget, withTargetOptions } from "./target.ts";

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
  withSendingFlags(
    withTargetOptions(command).option("--as <who>", "sign as this role, account name or sandbox address"),
  );

/** For a command whose transactions a wallet or a Safe could send instead. */
export const withSendOptions = (command: Command): Command =>
  withSignerOptions(command).option("--unsigned", "print the transactions for a wallet or Safe, and send nothing");

/** The same, with `--yes`, which a script can pass whether or not the command would ask. */
export const withConsentOptions = (command: Command): Command => withSendOptions(command).option("--yes", "do not ask");

/** For `confirm`. With play money, a script's command is consent enough. */
export const scriptAnswerOn = ({ chainId }: Connection): string => (chainId === SANDBOX_CHAIN_ID ? "yes" : "no");

export const usingSession = <T>(options: SessionOptions, work: (session: Session) => Promise<T>): Promise<T> =>
  usingTarget(options, async ({ target, file }) => {
    const connection = withKeyNames(await Covenant.connect(target));
    const signer = (role: string) => signerFor(connection, role, options);
    return work({ connection, file, options, journal: homeJournal(), signer });
  });

export function printUnsigned({ chainId }: Connection, plan: Plan): void {
  const transactions = plan.transactions.map(({ role, to, data }) => ({ role, chainId, to, value: "0", data }));
  report({ ...plan, transactions }, () =>
    transactions
      .map(({ role, to, data }) => `From the ${role}, on chain ${chainId}\nto    ${to}\ndata  ${data}`)
      .join("\n\n"),
  );
}

/** Sends a plan and reports it with its hashes; or with `--unsigned` prints its transactions. Says which. */
export async function sendAndReport<Planned extends Plan>(
  { connection, options, signer, journal }: Omit<Session, "journal"> & SendOptions,
  plan: Planned,
  done: string,
): Promise<{ sent: boolean }> {
  if (options.unsigned) {
    printUnsigned(connection, plan);
    return { sent: false };
  }
  reportSent(await Covenant.send(connection, signer, plan, { journal }), done);
  return { sent: true };
}

export const reportSent = (sent: Sent, done: string): void =>
  report(sent, () => [done, ...standingInWords(sent), ...sent.txs.map((tx) => `Transaction ${tx}`)].join("\n"));

/** For a plan that has nothing to send. */
export const reportNothingToSend = <Planned extends Plan>(
  { transactions: _none, ...said }: Planned,
  why: string,
): void => report({ ...said, txs: [] }, () => why);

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
