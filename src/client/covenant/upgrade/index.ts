// From a version 1 Covenant to a version 2 one: freeze the old, read it once that is final, create the new, move the money.
import { type Address, getContractAddress } from "viem";
import { type Creation, creationCall } from "../../../chain/deploy/creation.ts";
import { missingShared } from "../../../chain/deploy/shared.ts";
import { becomesFinal } from "../../../chain/finality.ts";
import { positionOf, sendAtNonce } from "../../../chain/sent.ts";
import type { Signer } from "../../../chain/signer.ts";
import { gasFor } from "../../../chain/transact.ts";
import type { Deployment } from "../../../core/deployment.ts";
import { InputError, RefusedError } from "../../../core/errors.ts";
import { CONTRACT_VERSIONS } from "../../../core/features.ts";
import { listOf } from "../../../core/text.ts";
import { isoTime } from "../../../core/time.ts";
import type { Connection } from "../connection.ts";
import type { Journal } from "../../../chain/journal.ts";
import { readSymbol } from "../state.ts";
import { type Carried, carry } from "./carry.ts";
import { type Estate, readEstate } from "./estate.ts";
import { digestOf, findSuccessor, type Notes, type Successor, wasFrozen, withNotes } from "./notes.ts";
import {
  ATTEMPTS,
  booking,
  complete,
  type DescribedCall,
  freezing,
  keptFailing,
  type Money,
  moneyIn,
  moving,
  releasing,
  share,
  stablecoinsLast,
  type Step,
} from "./steps.ts";

export interface UpgradeOptions {
  /** Give the same one each time, such as a `fileJournal`: it is what lets an upgrade be resumed. */
  journal: Journal;
  onProgress?: (line: string) => void;
}

export interface UpgradePlan extends Carried {
  from: Address;
  owner: Address;
  /** The new Covenant, if an earlier run has created it. */
  covenant?: Address;
  /** The names of the shared contracts that this chain still lacks. */
  shared: string[];
  /** In the old Vault. */
  money: Money[];
}

export interface Upgrade extends Carried {
  from: Address;
  /** Absent until the old Covenant is frozen. */
  deployment?: Deployment;
  creation?: Creation;
  /** In the new Vault. */
  money: Money[];
  /** Still in the old Vault, because the token refused the transfer. */
  stranded: (Money & { why: string })[];
  /** What the owner has yet to send, where the signer is not the owner. Upgrade again once it has. */
  transactions: DescribedCall[];
}

function requireOld({ covenant, contractVersion }: Connection): void {
  if (contractVersion !== CONTRACT_VERSIONS.at(-1)) return;
  throw new InputError(
    "UP_TO_DATE",
    `${covenant} is a version ${contractVersion} Covenant, which is the newest. It needs no upgrade.`,
  );
}

async function requireSettled(old: Connection, { tokens, commitsEndAt, now }: Estate): Promise<void> {
  const short = await Promise.all(tokens.filter(({ isShort }) => isShort).map(({ token }) => readSymbol(old, token)));
  if (short.length > 0) {
    throw new RefusedError(
      "DEFICIT",
      `The Vault has a deficit in ${listOf(short)}, which a new Vault would hide. Look into it with \`solvency\`, accept it with \`solvency --clear\`, and run this again.`,
    );
  }
  if (now < commitsEndAt) {
    throw new RefusedError(
      "COMMIT_OPEN",
      `The wallet has a commit that it may still swap. Settle it with \`wallet settle\`, or run this again after ${isoTime(commitsEndAt)}.`,
    );
  }
}

async function readToCarry(old: Connection, notes: Notes, successor?: Address) {
  const estate = await readEstate(old);
  await requireSettled(old, estate);
  return { estate, ...carry(old.deployment, estate, wasFrozen(estate, notes), successor) };
}

/** What an upgrade would carry over as things stand, and what it would not. It sends nothing. */
export async function planUpgrade(old: Connection, { journal }: UpgradeOptions): Promise<UpgradePlan> {
  requireOld(old);
  return withNotes(old, journal, async (notes) => {
    const successor = await findSuccessor(old, notes, await old.node.getBlockNumber());
    const { carried } = successor?.attempt ?? (await readToCarry(old, notes));
    const [owner, missing, money] = await Promise.all([old.read.owner(), missingShared(old.node), moneyIn(old)]);
    const shared = missing.map(({ name }) => name);
    return { from: old.covenant, owner, covenant: successor?.connection.covenant, ...carried, shared, money };
  });
}

interface Run extends UpgradeOptions {
  old: Connection;
  signer: Signer;
  isOwner: boolean;
  notes: Notes;
  save: () => void;
}

/** What `check` finds in the newest block, once that block is final. Undefined if it finds nothing or the block is replaced. */
async function onceFinal<T>(
  { old, onProgress }: Run,
  what: string,
  check: (block: bigint) => Promise<T>,
): Promise<T | undefined> {
  const block = await old.node.getBlock();
  const found = await check(block.number);
  const onWait = () => onProgress?.(`Waiting for ${what} to be final, in block ${block.number}.`);
  return found && (await becomesFinal(old.node, block, onWait)) ? found : undefined;
}

const createdBy = ({ address }: Signer, nonce: number): Address =>
  getContractAddress({ from: address, nonce: BigInt(nonce) });

/** Nothing is frozen until the creation is seen to work. Gives what would be carried, if the owner has yet to freeze. */
async function freeze(run: Run): Promise<Carried | undefined> {
  const { old, signer, notes } = run;
  const { estate, carried } = await readToCarry(old, notes);
  await share(old.node, signer);
  if (estate.terms.frozenByOwner) return undefined;
  const { nonce } = await positionOf(old.node, signer.address);
  const { creation } = carry(old.deployment, estate, false, createdBy(signer, nonce));
  await gasFor(old.node, signer.address, creationCall(creation));
  notes.freeze = { after: estate.head.count, at: estate.now };
  run.save();
  if (!run.isOwner) return carried;
  run.onProgress?.("Freezing the old Covenant.");
  await complete(old.node, signer, freezing(old));
  return undefined;
}

/** Sends the creation, unless an earlier attempt has been mined or the freeze did not last. */
async function create(run: Run): Promise<void> {
  const { old, signer, notes } = run;
  const isFrozen = async (blockNumber: bigint) => (await old.read.status({ blockNumber })).terms.frozenByOwner;
  if (!(await onceFinal(run, "the freeze", isFrozen))) return;
  const { block, nonce } = await positionOf(old.node, signer.address);
  const { estate, creation, carried } = await readToCarry(old, notes, createdBy(signer, nonce));
  if (!estate.terms.frozenByOwner || (await findSuccessor(old, notes, BigInt(block)))) return;
  notes.attempts.push({ from: signer.address, nonce, creation, carried, digest: digestOf(estate) });
  run.save();
  run.onProgress?.("Creating the new Covenant.");
  await sendAtNonce(old.node, signer, creationCall(creation), nonce);
}

async function handOver(run: Run, { connection, attempt }: Successor): Promise<Upgrade> {
  const { old, signer, isOwner } = run;
  const [transactions, stranded]: [DescribedCall[], Upgrade["stranded"]] = [[], []];
  const asOwner = async (step: Step) => {
    const call = await step();
    if (!call) return;
    if (!isOwner) return void transactions.push(call);
    run.onProgress?.(`${call.description}.`);
    await complete(old.node, signer, step);
  };
  await asOwner(freezing(old));
  await asOwner(releasing(old));
  for (const money of await stablecoinsLast(old, await moneyIn(old))) {
    await asOwner(moving(old, connection.deployment.vault, money)).catch((error: unknown) => {
      if (!(error instanceof RefusedError)) throw error;
      stranded.push({ ...money, why: error.message });
    });
  }
  const money = await moneyIn(connection);
  for (const held of money) await complete(old.node, signer, booking(connection, held));

  const { carried, creation, digest } = attempt;
  const notes = digest === digestOf(await readEstate(old)) ? carried.notes : [CHANGED_SINCE, ...carried.notes];
  return {
    from: old.covenant,
    deployment: connection.deployment,
    creation,
    ...carried,
    notes,
    money,
    stranded,
    transactions,
  };
}

const CHANGED_SINCE =
  "The old Covenant's rules, grants, freeze or spending changed after it was read, and the new one lacks that change. Compare the two with `status`.";

/**
 * Carries an owner over to a new Covenant. Whatever stops it, call it again with the same journal: nothing is created
 * or moved twice. A signer that is not the owner only pays for the creation, and the owner's calls are returned.
 *
 * @example const { deployment } = await upgrade(covenant, owner, { journal: fileJournal(".covenant/journal") });
 */
export async function upgrade(old: Connection, signer: Signer, options: UpgradeOptions): Promise<Upgrade> {
  requireOld(old);
  const isOwner = signer.address === (await old.read.owner());
  return withNotes(old, options.journal, async (notes, save) => {
    const run = { ...options, old, signer, isOwner, notes, save };
    for (let attempt = 0; ; attempt++) {
      // No money goes to a Vault that a reorganisation could undo.
      const successor = await onceFinal(run, "the new Covenant", (block) => findSuccessor(old, notes, block));
      if (successor) return handOver(run, successor);
      if (attempt === ATTEMPTS) throw keptFailing("The creation");
      const awaiting = await freeze(run);
      const call = awaiting && (await freezing(old)());
      if (call) return { from: old.covenant, ...awaiting, money: [], stranded: [], transactions: [call] };
      await create(run);
    }
  });
}
