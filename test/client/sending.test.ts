// The sender on a chain with block times, a pool and late finality, in simulated time.
import { numberToHex, parseEther, parseGwei } from "viem";
import { expect, test } from "vitest";
import { DAY, isoTime } from "../../src/core/time.ts";
import { toJson } from "../../src/core/json.ts";
import { buildPayment } from "../../src/client/intent/build.ts";
import { deskChainOf, payerOf } from "../../src/desk/chain.ts";
import { Covenant, Grant, Intent, Payment, Vault } from "../../src/index.ts";
import { pause, seconds, skip } from "../support/sending/clock.ts";
import { runHistory } from "../support/sending/history.ts";
import { BLOCK_MS, FINALITY } from "../support/sending/network.ts";
import { accounts, asProcess, between, inWorld, network, newMachine, transfers } from "../support/sending/world.ts";

const SEND = "eth_sendRawTransaction";
const basket = (usd) => ({ payouts: [{ payee: "vendor", usd: String(usd) }] });
const pay =
  (usd, options?) =>
  ({ connection, as }) =>
    Payment.send(connection, as("agent"), basket(usd), options);
const withdraw =
  (amount, options?) =>
  ({ connection, as }) =>
    Vault.withdraw(connection, as("owner"), { amount: String(amount) }, options);
const freeze = ({ connection, as }) => Covenant.freeze(connection, as("owner"));
const unfinished = ({ connection, journal }) => Covenant.unfinished(connection, { journal });
const records = async ({ connection }) => (await connection.read.status()).head.count;

const KILLED_ONCE_SENT = { isFatal: (moment, methods) => moment === "after" && methods.includes(SEND) };
const mined = () => network.blocks.flatMap(({ taken }) => taken);
const blocks = (count) => pause(count * BLOCK_MS);
async function until(isSo) {
  while (!isSo()) await pause(10);
}
/** Raises the price as soon as a transaction is in the pool. */
const spike = (gwei) => until(() => network.pool.length > 0).then(() => (network.price = parseGwei(gwei)));

/** The test gets a way to run processes of one machine. */
const simulate = (name, work) =>
  test(name, () => {
    expect.hasAssertions();
    const machine = newMachine();
    return inWorld(1, () => work((act, faults) => asProcess(machine, act, faults)));
  });

for (const [name, act] of Object.entries({ payment: pay(5), freeze })) {
  simulate(`a ${name} that the price leaves behind is replaced at its nonce`, async (run) => {
    const [result] = await Promise.all([run(act), spike("3")]);
    expect(mined()).toMatchObject([{ hash: result.tx, tip: parseGwei("3") }]);
    expect(network.pool).toEqual([]);
  });

  simulate(`so is a ${name} that a dead run left stuck`, async (run) => {
    await Promise.all([run(act, KILLED_ONCE_SENT), spike("3")]);
    const [{ nonce }] = network.pool;
    const { tx } = await run(act);
    expect([mined(), network.pool]).toMatchObject([[{ hash: tx, nonce }], []]);
  });
}

simulate("no offer passes the ceiling, and a higher one finishes the same request", async (run) => {
  const offers = [];
  const watching = { faultFor: () => void offers.push(...network.pool.map(({ most }) => most)) };
  const capped = run(pay(5, { maxGasPrice: parseGwei("2") }), watching).catch((error) => error);
  await spike("3");
  expect(await capped).toMatchObject({ code: "NOT_MINED", message: expect.stringContaining("--max-gas-price") });
  expect(offers.at(-1)).toBe(parseGwei("2"));
  expect(await run(pay(5))).toMatchObject({ execution: "completed", resumed: true });
  expect(await transfers()).toEqual([5]);
  await expect(run(pay(6, { maxGasPrice: parseGwei("2") }))).rejects.toMatchObject({ code: "GAS_TOO_DEAR" });
});

simulate("a price that the pool refuses is raised", async (run) => {
  network.floor = parseGwei("2");
  await run(pay(5, { gasPrice: parseGwei("0.5") }));
  expect(mined()).toMatchObject([{ tip: parseGwei("2.25") + 2n }]);
});

simulate("a freeze goes ahead of its key's stuck withdrawals, and each of those is then made once", async (run) => {
  network.price = parseGwei("3");
  const stuck = [1, 2].map((amount) => run(withdraw(amount, { gasPrice: parseGwei("1") })));
  await until(() => network.pool.length === 2);
  const head = network.head;
  const { tx } = await run(freeze);
  expect([mined()[0].hash, network.blocks[0].number <= head + 2]).toEqual([tx, true]);
  await Promise.all(stuck);
  expect((await transfers()).toSorted((a, b) => a - b)).toEqual([1, 2]);
});

simulate("a stuck transaction from another machine is named, and cancelled only on request", async (run) => {
  await Promise.all([asProcess(newMachine(), withdraw(1), KILLED_ONCE_SENT), spike("3")]);
  await expect(run(withdraw(2))).rejects.toMatchObject({
    code: "NOT_MINED",
    message: expect.stringContaining("--cancel-stuck"),
  });
  expect(mined()).toEqual([]);
  await run(withdraw(2, { cancelStuck: true }));
  expect([await transfers(), network.pool]).toEqual([[2], []]);
});

simulate("a freeze that was killed once mined is not taken for a later one", async (run) => {
  await run(freeze, KILLED_ONCE_SENT);
  await blocks(2);
  await run(({ connection, as }) => Covenant.unfreeze(connection, as("owner")));
  await run(freeze);
  expect(await run(async ({ connection }) => (await connection.read.status()).terms.frozenByOwner)).toBe(true);
});

simulate("a withdrawal of everything that is killed once mined is found by the next run", async (run) => {
  expect(await run(withdraw("all"), KILLED_ONCE_SENT)).toBe("killed");
  await blocks(2);
  expect(await run(withdraw("all"))).toMatchObject({ amount: "5000", resumed: true, txs: [mined()[0].hash] });
  expect(await transfers()).toEqual([5000]);
});

simulate("so is a delegation", async (run) => {
  const issue = ({ connection, as }) => Grant.issue(connection, as("owner"), { key: accounts.relayer.address });
  await run(issue, KILLED_ONCE_SENT);
  await blocks(2);
  expect([await run(issue), mined().length]).toEqual([{ id: 3, tx: mined()[0].hash }, 1]);
});

/** The endpoint takes the transaction and is not heard from again. */
function goneOnceSent() {
  let isGone = false;
  return { faultFor: (methods) => (isGone ? "down" : (isGone = methods.includes(SEND)) && "lost") };
}

simulate("a withdrawal and a signed intent whose replies are lost give their first outcomes", async (run) => {
  const signed = await run(({ connection, as }) => Payment.sign(connection, as("agent"), basket(7)));
  const submit = ({ connection, as }) => Intent.submit(connection, as("relayer"), signed);
  for (const act of [withdraw(100), submit]) {
    await expect(run(act, goneOnceSent())).rejects.toMatchObject({ code: "REPLY_LOST" });
  }
  expect(await run(withdraw(100))).toMatchObject({ resumed: true });
  expect(await run(submit)).toMatchObject({ outcome: "allowed", execution: "completed", resumed: true });
  expect(await transfers()).toEqual([100, 7]);
  expect((await run(submit)).reasons).toEqual(["AlreadyUsed"]);
});

simulate("so does a batch", async (run) => {
  const signed = await run(({ connection, as }) =>
    Promise.all([1, 200, 2].map((usd) => Payment.sign(connection, as("agent"), basket(usd)))),
  );
  const batch = ({ connection, as }) => Intent.batch(connection, as("relayer"), signed);
  await run(batch, KILLED_ONCE_SENT);
  await blocks(2);
  const { intents, resumed } = await run(batch);
  expect(intents.map(({ decision, skipped }) => skipped?.code ?? decision.execution)).toEqual([
    "completed",
    "RELAY_REFUSED",
    "completed",
  ]);
  expect([resumed, await transfers()]).toEqual([true, [1, 2]]);
});

simulate("last month's unfinished payment is listed, and is not passed off as this month's", async (run) => {
  await run(pay(10), KILLED_ONCE_SENT);
  const day = isoTime(seconds()).slice(0, 10);
  await blocks(2);
  skip(30 * DAY * 1000);
  await blocks(2);
  expect(await run(unfinished)).toMatchObject([{ kind: "payment", request: basket(10), by: accounts.agent.address }]);
  await expect(run(pay(10))).rejects.toMatchObject({
    code: "MADE_EARLIER",
    message: expect.stringMatching(`${day}.*${mined()[0].hash}.*run this again`),
  });
  expect([await transfers(), await run(unfinished)]).toEqual([[10], []]);
  expect(await run(pay(10))).not.toHaveProperty("resumed");
  expect(await transfers()).toEqual([10, 10]);
});

simulate("one that never went out is paid a month later, by a new intent", async (run) => {
  await run(pay(10), { isFatal: (_, methods) => methods.includes(SEND) });
  skip(30 * DAY * 1000);
  await blocks(2);
  expect((await run(pay(10))).execution).toBe("completed");
  expect(await transfers()).toEqual([10]);
});

simulate("an id gives the first outcome for good, and fits no other request", async (run) => {
  const [first, twin] = await Promise.all([run(pay(5, { id: "INV-7" })), run(pay(5, { id: "INV-7" }))]);
  expect(twin).toMatchObject({ tx: first.tx, resumed: true });
  skip(30 * DAY * 1000);
  await blocks(FINALITY + 1);
  expect(await run(pay(5, { id: "INV-7" }))).toMatchObject({ tx: first.tx, execution: "completed", final: true });
  await expect(run(pay(6, { id: "INV-7" }))).rejects.toMatchObject({ code: "ID_REUSED" });
  await expect(run(pay(6, { id: " " }))).rejects.toMatchObject({ code: "BAD_ID" });
  await expect(run(pay("nine", { id: "INV-8" }))).rejects.toMatchObject({ code: "BAD_AMOUNT" });
  await run(pay(5, { id: "INV-8" }));
  expect([await transfers(), await run(unfinished)]).toEqual([[5, 5], []]);
});

simulate(
  "a request that is cancelled before it is sent is never sent, and one cancelled after is not repeated",
  async (run) => {
    const [slow, queued] = [new AbortController(), new AbortController()];
    const codes = [slow, queued].map(({ signal }) => run(pay(25, { signal })).catch(({ code }) => code));
    await until(() => network.pool.length > 0);
    queued.abort();
    slow.abort();
    expect(await Promise.all(codes)).toEqual(["CANCELLED", "CANCELLED"]);
    expect(await run(pay(25))).toMatchObject({ execution: "completed", resumed: true });
    await expect(run(pay(3, { signal: AbortSignal.abort() }))).rejects.toThrow("Nothing was sent");
    await blocks(2);
    expect([await transfers(), mined().length]).toEqual([[25], 1]);
  },
);

simulate("a result says that it is not final, and one that waits outlasts a reorganisation", async (run) => {
  expect((await run(pay(1))).final).toBe(false);
  await blocks(FINALITY + 1);
  const paying = run(pay(2, { wait: "final" }));
  await until(() => mined().length === 2);
  await blocks(1);
  expect(await between(() => network.reorganise(() => false))).toBe(true);
  expect(await paying).toMatchObject({ execution: "completed", final: true });
  expect(network.head - network.blocks.at(-1).number).toBeGreaterThanOrEqual(FINALITY);
  expect(await transfers()).toEqual([1, 2]);
});

simulate("the Desk calls nothing paid that is not final, and sends a dropped payment again", (run) =>
  run(async ({ connection, as }) => {
    const intent = JSON.parse(toJson(await buildPayment(connection, accounts.agent.address, basket(9))));
    const paying = payerOf(connection, as("agent")).submit(intent, null);
    await until(() => mined().length === 1);
    const standing = deskChainOf(connection).standing(intent);
    const seenAt = standing.then(() => network.head - network.blocks[0].number);
    await blocks(1);
    expect(await between(() => network.reorganise(() => false))).toBe(true);
    expect(await paying).toMatchObject({ execution: "completed", final: true });
    expect([await transfers(), (await standing).execution]).toEqual([[9], "completed"]);
    expect(await seenAt).toBeGreaterThanOrEqual(FINALITY);
  }),
);

simulate("two payments in a row are both paid where the second reads a block behind", async (run) => {
  const before = await run(records);
  await run(pay(1));
  expect((await run(pay(2), { faultFor: () => 1 })).execution).toBe("completed");
  expect([await transfers(), await run(records)]).toEqual([[1, 2], before + 2]);
});

simulate("a key that was refused for want of gas is not told later that it had sent something", async (run) => {
  const fund = (amount) =>
    between(() => network.evm("hardhat_setBalance", accounts.agent.address, numberToHex(amount)));
  await fund(0);
  await expect(run(pay(5))).rejects.toMatchObject({ code: "NO_GAS" });
  expect(await run(unfinished)).toEqual([]);
  await fund(parseEther("1"));
  const decision = await run(pay(5));
  expect([decision.execution, decision.resumed]).toEqual(["completed", undefined]);
});

simulate("twenty payments of one key are in flight at once, with consecutive nonces", (run) =>
  run(async (world) => {
    const { connection } = world;
    const [head, amounts] = [network.head, Array.from({ length: 20 }, (_, index) => index + 1)];
    const decisions = await Promise.all(amounts.map((usd) => pay(usd)(world)));
    expect(network.blocks.at(-1).number - head).toBeLessThanOrEqual(3);
    expect(decisions.map(({ execution }) => execution)).toEqual(amounts.map(() => "completed"));
    expect([mined().length, (await buildPayment(connection, accounts.agent.address, basket(1))).header.nonce]).toEqual([
      20, 20,
    ]);
  }),
);

test("in a sample of stormy histories, each request takes effect once or is reported as not done", async () => {
  const tally = {};
  for (let seed = 1; seed <= 12; seed++) expect(await runHistory(seed, tally)).toEqual([]);
  expect(Object.keys(tally)).toEqual(expect.arrayContaining(["kills", "lost replies", "reorganisations", "resumed"]));
});
