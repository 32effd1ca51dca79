// The one way in which a transaction is sent, whoever signs it. docs/sending.md has the reasoning.
import type { TransactionReceipt } from "viem";
import { min } from "../../core/amounts.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { sleep } from "../../core/time.ts";
import { rethrowExplained } from "../failures.ts";
import { processJournal } from "../journal.ts";
import type { Node } from "../node.ts";
import { optionsOf, type SenderOptions, type Signer } from "../signer.ts";
import { Flight, type Landing, type Setting, throwIfCancelled } from "./flight.ts";
import { firstFees, gasFor, MOST_GAS } from "./gas.ts";
import { type Note, type Outlook, outlookOf, type Sending } from "./note.ts";
import { type Claim, newPlace, outboxOf, type Place } from "./outbox.ts";

const ATTEMPTS = 20;
const MOST_REVERTS = 4;
/** A noted transaction's gas limit is raised by a random amount under this, which costs nothing and marks it. */
const MARKS = 2 ** 15;

/** A call that needs a number which none of the key's other transactions in flight has. */
export interface Draft {
  claim?: Claim;
  callWith(number?: number): Sending | Promise<Sending>;
}

/** What was found in place of something to send. */
export interface Instead<Found = unknown> {
  instead: Found;
}

export const isInstead = <Stop extends Instead>(value: object | Stop): value is Stop => "instead" in value;

export interface Job<Stop extends Instead = never> {
  /** A function is asked afresh for each attempt. If it gives a `Stop`, nothing more is sent, and that is the result. */
  draft: Sending | (() => Promise<Draft | Stop>);
  /** What an earlier run saved. It is followed to its end before anything else is sent. */
  noted?: Note;
  /** Resolves once the note is kept. With undefined, the last one can never take effect. */
  save?: (note: Note | undefined) => void | Promise<void>;
  /** It takes the key's first nonce that is not mined, whatever waits there. Only for what is harmless twice. */
  isAhead?: boolean;
  /** Whether a transaction that did not revert has missed its purpose, so that another is needed. */
  hasMissed?: (receipt: TransactionReceipt, isResumed: boolean) => Promise<boolean>;
}

export interface Mined {
  receipt: TransactionReceipt;
  isFinal: boolean;
  /** It is the one that an earlier run noted. */
  isResumed: boolean;
}

function settingOf(
  node: Node,
  signer: Signer,
  given: SenderOptions,
  { save, isAhead }: Partial<Job<Instead>> = {},
): Setting {
  const options = optionsOf(signer, given);
  const outbox = outboxOf(options.journal, node, signer.address);
  const manner = { isAhead: isAhead && signer.isExact, isMarked: save !== undefined };
  return { node, signer, options, outbox, ...manner, save: async (note) => save?.(note) };
}

const noteFor = (
  call: Sending,
  { nonce, holder }: Place,
  gas: bigint,
  outlook: Outlook,
  options: SenderOptions,
): Note => {
  const fees = firstFees(outlook.market, options);
  return { call, nonce, gas, fees, hashes: [], since: outlook.block, holder };
};

async function placeFor({ outbox, isAhead }: Setting, outlook: Outlook, lowest: number, claim?: Claim): Promise<Place> {
  if (!isAhead) return outbox.reserve(outlook, lowest, claim);
  const place = newPlace(Math.max(outlook.mined, lowest));
  await outbox.hold(place, true);
  return place;
}

/** Makes the first offer of a new transaction. It is not out if another has its nonce. */
async function launch<Stop extends Instead>(
  setting: Setting,
  { draft }: Job<Stop>,
  lowest: number,
): Promise<Flight | Stop> {
  const { node, signer, options, outbox } = setting;
  const plain = async (call: Sending) => ({ callWith: () => call, gas: await gasFor(node, signer.address, call) });
  throwIfCancelled(options);
  const [drafted, outlook]: [(Draft & { gas?: bigint }) | Stop, Outlook] = await Promise.all([
    typeof draft === "function" ? draft() : plain(draft),
    outlookOf(node, signer.address).catch(rethrowExplained),
  ]);
  if (isInstead<Stop>(drafted)) return drafted;
  const place = await placeFor(setting, outlook, lowest, drafted.claim);
  let flight: Flight | undefined;
  try {
    const call = await drafted.callWith(place.claim?.number);
    const gas = drafted.gas ?? (await gasFor(node, signer.address, call));
    const mark = BigInt(setting.isMarked ? Math.floor(Math.random() * MARKS) : 0);
    const note = noteFor(call, place, min(gas + mark, MOST_GAS), outlook, options);
    flight = new Flight(setting, note, place, false);
    await flight.offer(note.fees, outlook);
  } catch (error) {
    await outbox.leave(place, !flight?.isOut);
    throw error;
  }
  if (!flight.isOut) await outbox.leave(place, true);
  return flight;
}

/** Follows a flight to a landing that `isEnough`, and then gives up its place. */
async function land(
  { outbox }: Setting,
  flight: Flight,
  isEnough: (landing: Landing) => boolean | Promise<boolean>,
): Promise<Landing> {
  let minedIn: number | undefined;
  try {
    const landing = await flight.follow(async (seen) => ((await isEnough(seen)) ? seen : undefined));
    if (!landing.isFinal) minedIn = Number(landing.receipt.blockNumber);
    return landing;
  } finally {
    // The outcome matters more than this hint to the next sender.
    await outbox.leave({ ...flight.place, minedIn }).catch(() => {});
  }
}

/** An endpoint's refusal does not say whose key it was. */
function rethrowNamingKey({ node, signer }: Setting, error: unknown): never {
  if (!(error instanceof InputError && error.code === "NO_GAS") || error.message.includes(signer.address)) throw error;
  throw new InputError(
    "NO_GAS",
    `${signer.address} has too little ${node.chain?.nativeCurrency.symbol ?? "native coin"} for gas. Send it some, as the owner does with \`gas top-up\`. A payment, a trade or an answer to a hold can instead be signed with --sign, for another key to \`submit\`.`,
    { cause: error },
  );
}

async function attemptAll<Stop extends Instead>(setting: Setting, job: Job<Stop>): Promise<Mined | Stop> {
  const { signer, options, isAhead } = setting;
  let [lowest, reverts] = [0, 0];
  for (let attempt = 0; attempt < ATTEMPTS && reverts < MOST_REVERTS; attempt++) {
    const noted = attempt === 0 ? job.noted : undefined;
    const flight = noted
      ? new Flight(setting, noted, { ...newPlace(noted.nonce), holder: noted.holder, fees: noted.fees }, true)
      : await launch(setting, job, lowest).catch((error: unknown) => rethrowNamingKey(setting, error));
    if (isInstead<Stop>(flight)) return flight;
    lowest = flight.note.nonce + 1;
    if (!flight.isOut) {
      await sleep(Math.random() * 50 * attempt);
      continue;
    }

    let hasWorked = false;
    const { receipt, isOurs, isFinal } = await land(setting, flight, async (seen) => {
      hasWorked =
        seen.isOurs && seen.receipt.status === "success" && !(await job.hasMissed?.(seen.receipt, noted !== undefined));
      // Until a failure is final, a reorganisation could turn it into a success, and a second attempt into a double.
      return seen.isFinal || (hasWorked ? options.wait !== "final" : Boolean(isAhead) && !seen.isOurs);
    });
    if (hasWorked) return { receipt, isFinal, isResumed: noted !== undefined };
    await setting.save(undefined);
    if (isOurs && receipt.status !== "success") reverts++;
    // A wallet may have sent this one under another nonce, so only its user can say that another is wanted.
    if (!isOurs && !signer.isExact) {
      throw new UnavailableError(
        "REPLACED",
        `The wallet sent ${receipt.transactionHash} in this transaction's place. Look in its history, and ask again if this one is not there.`,
      );
    }
  }
  throw new UnavailableError(
    "KEY_BUSY",
    `The transaction kept failing, as others from ${signer.address} landed first. It had no effect; try again.`,
  );
}

/**
 * Notes a transaction, broadcasts it, raises its fee while it sticks, and follows its nonce until it has worked. Another
 * is sent only once the last is known to have failed for good. One that would revert is not sent, and throws the reason.
 */
export function seeThrough<Stop extends Instead = never>(
  node: Node,
  signer: Signer,
  job: Job<NoInfer<Stop>>,
  options: SenderOptions = {},
): Promise<Mined | NoInfer<Stop>> {
  const setting = settingOf(node, signer, options, job);
  if (signer.isExact || job.isAhead) return attemptAll<Stop>(setting, job);
  // A wallet chooses its own nonce, which can be foreseen only while it has one transaction in hand.
  const { journal = processJournal } = setting.options;
  return journal.open(`${node.chain?.id} ${signer.address} wallet`, "", () => attemptAll<Stop>(setting, job));
}

/** Offers a call for one nonce, and gives whichever transaction uses that nonce, from block `since` on. */
export async function takeNonce(
  node: Node,
  signer: Signer,
  call: Sending,
  nonce: number,
  since?: number,
): Promise<Landing> {
  const setting = { ...settingOf(node, signer, {}), isPinned: true };
  const [gas, outlook] = await Promise.all([
    gasFor(node, signer.address, call),
    outlookOf(node, signer.address).catch(rethrowExplained),
  ]);
  const place = newPlace(nonce);
  const note = { ...noteFor(call, place, gas, outlook, setting.options), since: since ?? outlook.block };
  const flight = new Flight(setting, note, place, false);
  await flight.offer(flight.note.fees, outlook);
  return land(setting, flight, ({ isFinal }) => isFinal || setting.options.wait !== "final");
}
