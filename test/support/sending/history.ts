// One seeded history: owners and agents ask for things at once, everything goes wrong for a while, and each answer is
// then held against the final chain.
import { parseGwei } from "viem";
import { CovenantError } from "../../../src/core/errors.ts";
import { Covenant, Intent, Payment, Vault } from "../../../src/index.ts";
import { pause, seeded } from "./clock.ts";
import { BLOCK_MS, FINALITY } from "./network.ts";
import { asProcess, between, inWorld, network, newMachine, transfers } from "./world.ts";

const STORM_MS = 12_000;
/** Once the storm is over. */
const MOST_RUNS = 3;
const KINDS = ["pay", "pay", "pay", "submit", "withdraw", "withdraw", "deposit", "freeze"];
const basket = (usd) => ({ payouts: [{ payee: "vendor", usd: String(usd) }] });

/** Each request moves an amount of its own, by which the chain shows how often it took effect. */
const ACTS = {
  pay: ({ connection, as }, { usd, key }, options) => Payment.send(connection, as(key), basket(usd), options),
  async submit({ connection, as }, request, options) {
    request.signed ??= await Payment.sign(connection, as("helper"), basket(request.usd));
    return Intent.submit(connection, as("relayer"), request.signed, options);
  },
  withdraw: ({ connection, as }, { usd }, options) =>
    Vault.withdraw(connection, as("owner"), { amount: String(usd) }, options),
  deposit: ({ connection, as }, { usd }, options) =>
    Vault.deposit(connection, as("owner"), { amount: String(usd) }, options),
  freeze: ({ connection, as }, _request, { wait }) => Covenant.freeze(connection, as("owner"), { wait }),
};

/** What is wrong with an answer, given how often its request took effect. */
function faultIn({ kind, answer, hasGivenUp }, times) {
  if (times > 1) return `took effect ${times} times`;
  if (!answer) return hasGivenUp ? undefined : `had no answer after ${MOST_RUNS} calm runs`;
  // What is not final may be undone, and says so. A freeze that sent nothing rests on another's block.
  const hashes = answer.txs ?? [answer.tx];
  if (answer.final === false && hashes.some((hash) => network.undone.has(hash))) return undefined;
  if (kind === "freeze" && hashes.length === 0 && !answer.final && network.undone.size > 0) return undefined;
  const isDone = answer.txs !== undefined || answer.execution === "completed";
  return times === Number(isDone)
    ? undefined
    : `was reported ${isDone ? "done" : "not done"}, and took effect ${times} times`;
}

/** Gives what went wrong, and counts what happened in `tally`. */
export function runHistory(seed, tally = {}) {
  const random = seeded(seed);
  const [chance, below] = [(odds) => random() < odds, (count) => Math.floor(random() * count)];
  const count = (name) => (tally[name] = (tally[name] ?? 0) + 1);
  const machines = [newMachine(), newMachine()];
  const requests = Array.from({ length: 2 + below(3) }, (_, index) => ({
    kind: KINDS[below(KINDS.length)],
    usd: index + 1,
    key: chance(0.8) ? "agent" : "helper",
    machine: machines[Number(chance(0.25))],
    id: chance(0.4) ? `request ${index}` : undefined,
    wait: chance(0.3) ? "final" : "mined",
  }));
  let isStormy = true;

  function faultFor(methods) {
    const roll = isStormy ? random() : 1;
    const isLost = roll < (methods.includes("eth_sendRawTransaction") ? 0.25 : 0.03);
    const [name, fault] = isLost
      ? ["lost replies", "lost"]
      : roll > 0.3
        ? []
        : roll > 0.26
          ? ["rate limits", "throttled"]
          : roll > 0.14
            ? ["lagging replies", 1 + below(2)]
            : [];
    if (name) count(name);
    return fault;
  }

  async function storm() {
    for (let elapsed = 0; elapsed < STORM_MS; elapsed += BLOCK_MS) {
      await pause(BLOCK_MS);
      if (chance(0.12)) {
        network.price = parseGwei(String(1 + below(8)));
        network.floor = chance(0.3) ? network.price : 0n;
        count("fee changes");
      }
      if (chance(0.2) && (await between(() => network.reorganise(() => chance(0.5))))) count("reorganisations");
      if (chance(0.05) && network.pool.splice(below(network.pool.length), 1).length > 0) count("evictions");
    }
    isStormy = false;
  }

  async function runOnce(request, wait) {
    let moments = isStormy && chance(0.45) ? 6 + below(30) : Infinity;
    const canceller = new AbortController();
    if (isStormy && chance(0.1)) void pause(below(3_000)).then(() => canceller.abort());
    const act = (world) =>
      ACTS[request.kind](world, request, {
        id: request.id,
        cancelStuck: request.cancelStuck,
        wait,
        signal: canceller.signal,
      });
    const result = await asProcess(request.machine, act, { isFatal: () => moments-- === 0, faultFor }).catch(
      (error) => {
        if (!(error instanceof CovenantError)) throw error;
        count(`errors ${error.code}`);
        request.cancelStuck ||= error.message.includes("--cancel-stuck");
      },
    );
    if (result === "killed") count("kills");
    return result === "killed" ? undefined : result;
  }

  /** As a user would: again after each failure, and with an id once more to be sure. Some walk away instead. */
  async function ask(request) {
    await pause(below(3_000));
    for (let run = 0; run < MOST_RUNS && !request.answer && !request.hasGivenUp; run += Number(!isStormy)) {
      request.answer = await runOnce(request, request.wait);
      request.hasGivenUp = !request.answer && chance(0.1);
      await pause(below(2_000));
    }
    if (request.id === undefined || request.answer?.final !== false) return;
    request.answer = undefined;
    for (let run = 0; run < MOST_RUNS && !request.answer; run += Number(!isStormy)) {
      request.answer = await runOnce(request, "final");
      await pause(below(2_000));
    }
  }

  return inWorld(seed, async () => {
    await Promise.all([storm(), ...requests.map(ask)]);
    // Whatever still waits in the pool gets its chance to do harm.
    network.price = 0n;
    await pause((FINALITY + 1) * BLOCK_MS);
    const moved = await transfers();
    const isFrozen =
      requests.some(({ kind }) => kind === "freeze") &&
      (await asProcess(newMachine(), async ({ connection }) => (await connection.read.status()).terms.frozenByOwner));
    return requests.flatMap((request) => {
      const { kind, usd, answer } = request;
      count("requests");
      count(answer ? (answer.final === false ? "answered before finality" : "answered for good") : "abandoned");
      if (answer?.resumed) count("resumed");
      const fault = faultIn(request, kind === "freeze" ? Number(isFrozen) : moved.filter((one) => one === usd).length);
      return fault ? [`Seed ${seed}: the ${kind} of ${usd} ${fault}.`] : [];
    });
  });
}
