import { parseEther, parseGwei } from "viem";
import { expect, test } from "vitest";
import { memoryJournal } from "../../src/chain/journal.ts";
import { accountSigner, Covenant, fileJournal, pay, readStatus, trade } from "../../src/index.ts";
import { sandboxAccount } from "../../src/sandbox/index.ts";
import { moved } from "../../src/scenarios/story.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();
const order = (usd) => ({ payouts: [{ payee: "vendor-01", usd: String(usd) }] });
const spent = async () => (await readStatus(sandbox.connection)).spent;
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** The agent's signer, which dies at its first transaction: before it has gone out, or after. */
function dying(when) {
  const agent = sandbox.as("agent");
  return {
    ...agent,
    async send(call) {
      if (when === "after") await agent.send(call);
      throw new Error("The process died.");
    },
  };
}

test.each([
  ["pay", pay, order(5)],
  ["trade", trade, { side: "buy", token: "NVDAB", usd: "5" }],
])("a client that dies after sending finds the outcome of its %s on restart", async (_, act, request) => {
  const folder = scratchFolder();
  const run = (signer) => act(sandbox.connection, signer, request, { journal: fileJournal(folder) });
  await expect(run(dying("after"))).rejects.toThrow("died");
  expect(await run(sandbox.as("agent"))).toMatchObject({ execution: "completed", resumed: true });
  expect(await spent()).toMatchObject({ dayUsd: "5", dayActions: 1 });
});

test("a client that dies before sending pays once on restart, even if its nonce was taken meanwhile", async () => {
  const journal = fileJournal(scratchFolder());
  await expect(pay(sandbox.connection, dying("before"), order(5), { journal })).rejects.toThrow("died");
  await pay(sandbox.connection, sandbox.as("agent"), order(1));
  expect((await pay(sandbox.connection, sandbox.as("agent"), order(5), { journal })).execution).toBe("completed");
  expect(await spent()).toMatchObject({ dayUsd: "6", dayActions: 2 });
});

test("machines that share a key and nothing else each get their payment through once", async () => {
  const { connection } = sandbox;
  const signer = accountSigner(connection.node, sandboxAccount("agent"));
  const { result, changes } = await moved(sandbox, () =>
    Promise.all(upTo(6).map((usd) => pay(connection, signer, order(usd), { journal: memoryJournal() }))),
  );
  expect(result.map(({ usd, execution }) => [usd, execution])).toEqual(upTo(6).map((usd) => [`${usd}`, "completed"]));
  expect(changes["vendor-01 USDT"]).toBe(parseEther("21"));
});

test("processes on one key, and on two, all submit at once", async () => {
  const cwd = scratchFolder();
  const runs = await Promise.all(
    upTo(6).map((usd) =>
      sandbox.cli(["pay", "vendor-01", `${usd}`, "--as", usd <= 4 ? "agent" : "wallet", "--json"], {
        cwd: usd <= 2 ? cwd : undefined,
      }),
    ),
  );
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(await spent()).toMatchObject({ dayUsd: "21", dayActions: 6 });
});

test("agents that race for the last of the cap do not pass it", async () => {
  const asks = upTo(8).map((index) =>
    pay(sandbox.connection, sandbox.as(index % 2 ? "agent" : "wallet"), order(`90.0${index}`)),
  );
  const outcomes = (await Promise.all(asks)).map(({ outcome }) => outcome);
  expect(outcomes.filter((outcome) => outcome === "allowed")).toHaveLength(5);
  expect(outcomes.filter((outcome) => outcome === "denied")).toHaveLength(3);
});

test("a nonce that the caller chose and that is used gets one denial, and no retry", async () => {
  const ask = (usd) => pay(sandbox.connection, sandbox.as("agent"), { ...order(usd), nonce: 17 });
  await ask(5);
  const { records } = await readStatus(sandbox.connection);
  expect((await ask(6)).reasons).toEqual(["AlreadyUsed"]);
  expect((await readStatus(sandbox.connection)).records).toBe(records + 1);
});

test("the commands take an id and a price, and `status` shows what is unfinished", async () => {
  const cwd = scratchFolder();
  const run = (words) => sandbox.cli([...words.split(" "), "--json"], { cwd });
  const journal = fileJournal(`${cwd}/.covenant/journal`);
  await expect(pay(sandbox.connection, dying("after"), order(5), { journal })).rejects.toThrow("died");
  expect((await run("status")).json.unfinished).toMatchObject([{ kind: "payment", request: order(5) }]);

  const { json: first } = await run("withdraw 100 --id rent --gas-price 7 --wait final");
  expect((await sandbox.connection.node.getTransaction({ hash: first.tx })).gasPrice).toBe(parseGwei("7"));
  expect((await run("withdraw 100 --id rent")).json).toEqual({ ...first, final: true, resumed: true });
});

test("a signer that chooses its own nonce is not asked for a second payment", async () => {
  const journal = memoryJournal();
  const agent = sandbox.as("agent");
  const { address } = agent;
  const wallet = { address, send: ({ to, data, gas }) => agent.send({ to, data, gas }) };
  async function sendLate(call) {
    await wallet.send({ to: address, data: "0x" });
    await wallet.send(call);
    throw new Error("The process died.");
  }
  await expect(pay(sandbox.connection, { ...wallet, send: sendLate }, order(5), { journal })).rejects.toThrow("died");
  expect(await pay(sandbox.connection, wallet, order(5), { journal })).toMatchObject({ resumed: true, final: true });
  expect(await spent()).toMatchObject({ dayUsd: "5", dayActions: 1 });
});

test("a freeze needs no journal that works", async () => {
  const journal = { open: () => Promise.reject(new Error("The disk is full.")) };
  await Covenant.freeze(sandbox.connection, sandbox.as("owner"), { journal });
  expect((await readStatus(sandbox.connection)).frozen).toBe(true);
});
