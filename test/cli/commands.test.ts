import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEther } from "viem";
import { expect, test } from "vitest";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { callOf } from "../../src/chain/transact.ts";
import { pay, previewPayment, readStatus, send } from "../../src/index.ts";
import { moved } from "../../src/scenarios/story.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();
const run = (line, options?) => sandbox.cli(line.split(" "), options);
const order = { payouts: [{ payee: "vendor-01", usd: "5" }] };
const reasons = async () => (await previewPayment(sandbox.connection, sandbox.as("agent").address, order)).reasons;
const asIssuer = (name, args) =>
  send(sandbox.connection, sandbox.as("issuer"), callOf(sandbox.deployment.tokens.USDT, StandInToken.abi, name, args));

test("a denial exits 1 and says why, how much would pass, and what an unguarded wallet would have lost", async () => {
  const { status, stdout } = await run("pay vendor-01 250");
  expect(status).toBe(1);
  expect(stdout).toContain("NotionalExceeded: $250 is more than the $100 allowed for one action.");
  expect(stdout).toContain("The most that would pass now is $100.");
  expect(stdout).toContain("An unguarded wallet would have let $250 go.");
});

test("a preview gives the decision and sends nothing", async () => {
  const before = await sandbox.connection.node.getBlockNumber();
  const [allowed, denied] = await Promise.all([
    run("preview buy nvda 25 --json"),
    run("preview pay vendor-06 10 --json"),
  ]);
  expect(allowed).toMatchObject({ status: 0, json: { outcome: "allowed", reasons: [], usd: "25", maxUsd: "100" } });
  expect(denied).toMatchObject({ status: 1, json: { outcome: "denied", reasons: ["PayeeNotAllowed"], retryAt: null } });
  expect(await sandbox.connection.node.getBlockNumber()).toBe(before);
});

test("a basket that is partly paid exits 3", async () => {
  await asIssuer("setBlocked", [sandbox.deployment.payees["vendor-02"], true]);
  const { result, changes } = await moved(sandbox, () => run("pay vendor-01 10 vendor-02 5 --json"));
  expect(result).toMatchObject({ status: 3, json: { outcome: "allowed", execution: "partial" } });
  expect(changes).toEqual({ "vault USDT": -parseEther("10"), "vendor-01 USDT": parseEther("10") });
});

test.each([
  ["vault", "trade buy NVDAB 25 --json"],
  ["wallet", "trade buy NVDAB 25 --wallet --json"],
])("the %s trades, and the fill is what moved", async (holder, line) => {
  const { result, changes } = await moved(sandbox, () => run(line));
  expect(result).toMatchObject({ status: 0, json: { execution: "completed" } });
  expect(changes).toEqual({
    [`${holder} USDT`]: -parseEther("25"),
    [`${holder} NVDAB`]: parseEther(result.json.fill.amountOut),
  });
});

test("a hold is listed, shown to the owner, approved, revoked, approved again and submitted", async () => {
  await pay(sandbox.connection, sandbox.as("agent"), order);
  const held = await run("pay vendor-01 5 --json");
  expect(held.status).toBe(4);
  const { intent } = held.json;
  expect((await run("status")).stdout).toContain(`covenant approve ${intent}`);

  const declined = await run(`approve ${intent}`, { input: "n\n" });
  expect(declined.status).toBe(2);
  expect(declined.stderr).toContain(`Pay 5 USDT to vendor-01 (${sandbox.deployment.payees["vendor-01"]})`);
  expect((await run(`approve ${intent} --yes --as agent`)).stderr).toContain("NotOwner");

  expect((await run(`approve ${intent}`, { input: "y\n" })).status).toBe(0);
  expect((await run(`approve ${intent} --revoke`)).status).toBe(0);
  expect((await run(`submit ${intent}`)).status).toBe(4);

  // A script that keeps its pipe open and says nothing, which on the sandbox is a yes.
  expect((await run(`approve ${intent}`, { input: null })).status).toBe(0);
  const { result, changes } = await moved(sandbox, () => run(`submit ${intent}`));
  expect([result.status, changes["vendor-01 USDT"]]).toEqual([0, parseEther("5")]);
  expect((await run(`approve ${intent} --yes --json`)).json.error.code).toBe("NOT_HELD");
});

test("an agent with no gas signs, and a relayer can send that intent once and no other", async () => {
  const [file, forged] = ["intent.json", "forged.json"].map((name) => join(scratchFolder(), name));
  await sandbox.anvil.setBalance({ address: sandbox.as("agent").address, value: 0n });
  expect((await run(`pay vendor-01 5 --sign ${file}`)).status).toBe(0);
  writeFileSync(forged, readFileSync(file, "utf8").replace(`"${parseEther("5")}"`, `"${parseEther("50")}"`));

  const { result, changes } = await moved(sandbox, async () => [
    await run(`submit ${forged}`),
    await run(`submit ${file}`),
    await run(`submit ${file}`),
  ]);
  expect(result.map(({ status }) => status)).toEqual([1, 0, 1]);
  expect(changes).toEqual({ "vault USDT": -parseEther("5"), "vendor-01 USDT": parseEther("5") });
});

test("the owner deposits, and withdraws even while frozen", async () => {
  const deposit = await moved(sandbox, () => run("deposit 12.5 usdc"));
  expect(deposit.changes).toEqual({ "owner USDC": -12_500_000n, "vault USDC": 12_500_000n });
  await run("freeze");
  expect(await reasons()).toEqual(["Frozen"]);
  const withdrawal = await moved(sandbox, () => run("withdraw USDC all"));
  expect(withdrawal.changes).toEqual({ "owner USDC": 12_500_000n, "vault USDC": -12_500_000n });
  await run("unfreeze");
  expect(await reasons()).toEqual([]);
});

test("the guardian can freeze, and cannot unfreeze", async () => {
  expect((await run("freeze --as guardian")).status).toBe(0);
  expect((await run("unfreeze --as guardian")).status).toBe(1);
  expect((await readStatus(sandbox.connection)).frozenBy).toEqual(["guardian"]);
});

test("--unsigned prints a transaction that does the job, and sends nothing", async () => {
  const { transactions } = (await run("freeze --unsigned --json")).json;
  expect(await reasons()).toEqual([]);
  await send(sandbox.connection, sandbox.as("owner"), transactions[0]);
  expect(await reasons()).toEqual(["Frozen"]);
});

test("a stranger's solvency check latches a deficit, which stops agents until it is cleared", async () => {
  await asIssuer("seize", [sandbox.deployment.vault, parseEther("1")]);
  const { status, json } = await run("solvency USDT --as stranger --json");
  expect([status, json.tokens]).toMatchObject([1, [{ balance: "9999", book: "10000", deficit: "1" }]]);
  await asIssuer("mint", [sandbox.deployment.vault, parseEther("1")]);
  expect(await reasons()).toEqual(["Deficit"]);
  expect((await run("solvency --clear")).status).toBe(0);
  expect(await reasons()).toEqual([]);
});

test("an acknowledged finding stays listed, and the verdict stands", async () => {
  const { tokens, accounts } = sandbox.deployment;
  const gift = callOf(tokens.USDT, StandInToken.abi, "transfer", [accounts.stranger, 1n]);
  const tx = await send(sandbox.connection, sandbox.as("wallet"), gift);
  expect((await run(`acknowledge ${tx} --note mine`)).status).toBe(0);
  const { status, json } = await run("verify --json");
  expect([status, json.verdict]).toEqual([1, "VIOLATION"]);
  expect(json.findings).toContainEqual(expect.objectContaining({ tx, acknowledged: "mine" }));
});
