import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { erc20Abi, formatUnits, numberToHex, parseUnits, zeroAddress } from "viem";
import { describe, expect, test } from "vitest";
import { exportBundle, readRecord, recordCsv, verify } from "../../src/audit/index.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { REAL_TRANSPORT } from "../../src/chain/rpc/http.ts";
import { callOf, transact } from "../../src/chain/transact.ts";
import { buildPayment } from "../../src/client/intent/build.ts";
import { secondsOf } from "../../src/core/time.ts";
import { Grant, Intent, Name, Payment, Vault, Wallet } from "../../src/index.ts";
import { portfolio, statement, statementCsv } from "../../src/reports/index.ts";
import { buying, NEW_YORK, paying, rulesOn, selling } from "../client/rules.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { version1World } from "../support/version1.ts";

const e18 = (amount) => parseUnits(amount, 18);
const issue = (token, name, ...args) =>
  transact(
    sandbox.connection.node,
    sandbox.as("issuer"),
    callOf(sandbox.deployment.tokens[token], StandInToken.abi, name, args),
  );
const onChain = async (token, holder = sandbox.deployment.vault, blockNumber) => {
  const call = { address: sandbox.deployment.tokens[token], abi: erc20Abi, functionName: "balanceOf", args: [holder] };
  return formatUnits(await sandbox.connection.node.readContract({ ...call, blockNumber }), 18);
};

/** December in New York, and the start of January. */
const story = {};
async function liveDecember(world) {
  const [{ connection, deployment }, owner, { act, setConditions }] = [world, world.as("owner"), rulesOn(world)];
  await setConditions({ zone: NEW_YORK });
  story.deposit = (await Vault.deposit(connection, owner, { amount: "100" })).txs[0];
  story.payment = (await act({ ...paying("vendor-01", "41.5"), ref: "0042", memo: "hosting" })).tx;
  await act(paying("vendor-01", "101"));
  await issue("USDT", "setBlocked", deployment.payees["vendor-03"], true);
  await act({ payouts: [...paying("vendor-02", "20").payouts, ...paying("vendor-03", "7").payouts] });
  story.withdrawal = (await Vault.withdraw(connection, owner, { amount: "30" })).txs[0];
  story.bought = (await act(buying("NVDAB", "50"))).fill.amountOut;
  await Wallet.trade(connection, world.as("wallet"), buying("NVDAB", "25"));
  await world.warpTo(secondsOf("2027-01-01T04:30:00Z"));
  await act(paying("vendor-02", "1.25"));
  await world.anvil.mine({ blocks: 5 });
  await Vault.deposit(connection, owner, { amount: "500" });
  story.lastBlock = await connection.node.getBlockNumber();
  await world.warpTo(secondsOf("2027-01-02T12:00:00Z"));
  await act(paying("vendor-01", "9"));
}

const sandbox = useSandbox({ prepare: liveDecember });
const books = (request = {}, options = {}) => statement(sandbox.deployment, request, options);
const DECEMBER = { month: "2026-12" };
const gist = ({ lines }) => lines.map(({ kind, agent, payee, usd }) => [kind, agent, payee, usd]);

/** The sandbox's own endpoint, where `alter` may change a call or answer it with an error. */
function endpoint(alter) {
  const answer = async (url, request, call) => {
    const { error, ...altered } = alter(call) ?? {};
    if (error) return { jsonrpc: "2.0", id: call.id, error: { message: error } };
    return (await fetch(url, { ...request, body: JSON.stringify({ ...call, ...altered }) })).json();
  };
  const through = async (url, request) => {
    const calls = JSON.parse(request.body);
    const answers = await Promise.all([calls].flat().map((call) => answer(url, request, call)));
    return Response.json(Array.isArray(calls) ? answers : answers[0]);
  };
  return { transport: { ...REAL_TRANSPORT, fetch: through, sleep: async () => {} } };
}
const noLogs = ({ method }) => (method === "eth_getLogs" ? { error: "limit exceeded" } : undefined);
const noOldState = (head) => (call) =>
  call.method === "eth_call" && Number(call.params[1]) < head ? { error: "missing trie node" } : noLogs(call);
const finalAt = (block) =>
  endpoint(({ params }) => (params[0] === "finalized" ? { params: [numberToHex(block), false] } : undefined));

describe("a statement", () => {
  test("has every movement of the month in the mandate's zone, and closes at the chain's balances", async () => {
    const december = await books(DECEMBER);
    expect(gist(december)).toEqual([
      ["deposit", null, null, "10000"],
      ["deposit", null, null, "100"],
      ["payment", "agent", "vendor-01", "41.5"],
      ...december.lines.slice(3, 5).map(({ payee }) => ["payment", "agent", payee, payee === "vendor-02" ? "20" : "0"]),
      ["withdrawal", null, "owner", "30"],
      ["buy", "agent", null, "50"],
      ["buy", "wallet", null, "25"],
      ["payment", "agent", "vendor-02", "1.25"],
      ["deposit", null, null, "500"],
    ]);
    expect(december).toMatchObject({
      zone: "America/New_York",
      from: "2026-12-01T05:00:00Z",
      to: "2027-01-01T05:00:00Z",
      period: "2026-12-01 to 2026-12-31, America/New_York",
      final: true,
      notes: [],
      totalUsd: "137.75",
      tokens: [
        { token: "USDT", opening: "0", in: "10600", out: "142.75", closing: "10457.25" },
        { token: "NVDAB", opening: "0", in: story.bought, out: "0", closing: story.bought },
      ],
      byAgent: [
        { name: "agent", usd: "112.75" },
        { name: "wallet", usd: "25" },
      ],
      byPayee: [
        { name: "vendor-01", usd: "41.5" },
        { name: "vendor-02", usd: "21.25" },
        { name: "vendor-03", usd: "0" },
      ],
    });
    for (const { token, closing } of december.tokens)
      expect(closing).toBe(await onChain(token, undefined, story.lastBlock));
    expect(december.lines[1]).toMatchObject({ tx: story.deposit, from: "owner", balance: "10100" });
    expect(december.lines[2]).toMatchObject({ tx: story.payment, token: "USDT", amount: "41.5" });
    expect([2, 3].map((at) => [december.lines[at].ref, december.lines[at].memo])).toEqual([
      ["0042", "hosting"],
      [null, null],
    ]);
    expect(december.lines[5].tx).toBe(story.withdrawal);
    expect(december.lines[7]).toMatchObject({ account: "wallet", against: { token: "USDT", amount: "25" } });
    expect(december.lines[8].localTime).toMatch(/^2026-12-31 23:30:/);
    expect(december.lines.find(({ payee }) => payee === "vendor-03")).toMatchObject({
      status: "not paid",
      amount: "0",
      asked: "7",
    });
    expect(december.wallets[0].tokens).toContainEqual({ token: "USDT", opening: "0", closing: "9975" });
  });

  test("opens where the last one closed, and says that a running month is not final", async () => {
    const january = await books({ month: "2027-01" });
    expect(january.tokens[0]).toMatchObject({ opening: "10457.25", out: "9", closing: await onChain("USDT") });
    expect(january).toMatchObject({ final: false, notes: [expect.stringContaining("it is not over")] });
    expect((await books({ month: "2027-01", zone: "UTC" })).totalUsd).toBe("10.25");
    expect(await books({ month: "2026-10" })).toMatchObject({ lines: [], totalUsd: "0", final: true });
  });

  test("filters by days, agent and payee, and keeps the Vault's balances", async () => {
    expect((await books({ from: "2026-12-31", to: "2026-12-31" })).lines.map(({ usd }) => usd)).toEqual([
      "1.25",
      "500",
    ]);
    const byPayee = await books({ payee: "Vendor-01" });
    expect([byPayee.totalUsd, byPayee.lines.length, byPayee.tokens[0].closing]).toEqual(["50.5", 2, "10448.25"]);
    expect((await books({ agent: sandbox.deployment.accounts.wallet })).totalUsd).toBe("25");
  });

  test.each([
    [{ month: "12/2026" }, "Write it as 2026-12"],
    [{ month: "2026-13" }, "is not a month"],
    [{ from: "01/02/2026" }, "Write it as 2026-12-31"],
    [{ to: "2027-02-30" }, "is not a date"],
    [{ from: "2026-12-02", to: "2026-12-01" }, "before it starts"],
    [{ month: "2026-12", to: "2026-12-05" }, "one or the other"],
    [{ zone: "New York" }, "is not a time zone"],
    [{ payee: "vendor-1" }, "No payee is called"],
  ])("refuses %j", (request, words) => expect(books(request)).rejects.toThrow(words));

  test("keeps a name of the time, and one total for an agent whose key was rotated", async () => {
    const [{ connection }, owner] = [sandbox, sandbox.as("owner")];
    await Name.set(connection, owner, "Figma", "vendor-01");
    await Grant.rotate(connection, owner, 1, "stranger");
    await Payment.send(connection, sandbox.as("stranger"), paying("Figma", "3"));
    const { lines, byAgent } = await statement(
      { covenant: connection.covenant, rpc: [sandbox.url] },
      { payee: "figma" },
    );
    expect(lines.map(({ payee }) => payee)).toEqual(["vendor-01", "vendor-01", "Figma"]);
    expect(byAgent).toEqual([{ name: "agent", usd: "53.5" }]);
  });

  test("counts a tab's funding as spent, and what comes back, up to that, as refunded", async () => {
    const [{ connection, deployment }, agent, { asOwner }] = [sandbox, sandbox.as("agent"), rulesOn(sandbox)];
    const JANUARY = { month: "2027-01", payee: "vendor-04" };
    async function fund(usd, tab = zeroAddress) {
      const payment = await buildPayment(connection, agent.address, paying("vendor-04", usd));
      await Intent.submit(connection, agent, { intent: { ...payment, tab } });
      return (await books(JANUARY)).lines.at(-1).tab;
    }
    const tab = await fund("3", await fund("2"));
    expect(await books(JANUARY)).toMatchObject({
      totalUsd: "5",
      notes: [expect.anything(), expect.stringContaining("$5 went into 1 tab that had not closed")],
    });
    // The stand-in has no EIP-3009, so its issuer takes from the tab what a seller would.
    await issue("USDT", "seize", tab, e18("1.25"));
    await asOwner("closeTab", [tab]);
    const gifted = await fund("1");
    await issue("USDT", "mint", gifted, e18("7"));
    await asOwner("closeTab", [gifted]);

    const january = await books({ month: "2027-01" });
    expect(january.lines.slice(1).map(({ kind, status, agent: by, usd }) => [kind, status, by, usd])).toEqual([
      ["tab", "completed", "agent", "2"],
      ["tab", "completed", "agent", "3"],
      ["tab", "refunded", "agent", "-3.75"],
      ["tab", "completed", "agent", "1"],
      ["tab", "refunded", "agent", "-1"],
      ["deposit", "completed", null, "7"],
    ]);
    expect(january).toMatchObject({ totalUsd: "10.25", notes: [expect.stringContaining("it is not over")] });
    expect(january.byPayee).toContainEqual({ name: "vendor-04", usd: "1.25" });
    expect(january.tokens[0].closing).toBe(await onChain("USDT"));
    const { data } = Papa.parse(recordCsv(await readRecord(deployment, { latest: true })), { header: true });
    expect(data.filter(({ kind }) => kind === "TabClosed").map(({ received }) => received)).toEqual(["3.75", "8"]);
    expect(data.find(({ memo }) => memo === "hosting").ref).toBe("'0042");
  });

  test("shows a seizure as unexplained, though a deposit hides it from the balance", async () => {
    const seizure = await issue("USDT", "seize", sandbox.deployment.vault, e18("40"));
    await Vault.deposit(sandbox.connection, sandbox.as("owner"), { amount: "45" });
    const { lines, tokens, notes } = await books();
    expect(lines.at(-2)).toMatchObject({ status: "unexplained", amount: "40", tx: seizure.transactionHash });
    expect(tokens[0].closing).toBe(await onChain("USDT"));
    expect(notes).toEqual([expect.stringContaining("40 USDT left the Vault with no decision")]);
  });

  test("is the same with no logs, with no old state either, and from a bundle", async () => {
    const [expected, head] = [await books(), await sandbox.connection.node.getBlockNumber()];
    expect(await books({}, endpoint(noLogs))).toEqual(expected);
    expect(await books({}, endpoint(noOldState(head)))).toEqual(expected);
    const bundle = JSON.parse((await exportBundle(sandbox.deployment)).text);
    expect(await statement({ bundle }, { names: sandbox.deployment })).toEqual(expected);
  });

  test("still adds up where nothing dates a deposit, and says that its month is in doubt", async () => {
    const [whole, head] = [await books(), await sandbox.connection.node.getBlockNumber()];
    const isDepositBlock = ({ method, params }) =>
      method !== "eth_call" && Number(params[0]) === Number(story.lastBlock) - 1;
    const pruned = endpoint((call) => (isDepositBlock(call) ? { error: "pruned" } : noOldState(head)(call)));
    const january = await books({ month: "2027-01" }, pruned);
    expect(january.lines[0]).toMatchObject({ kind: "deposit", amount: "500", tx: null, after: whole.lines[8].time });
    expect(january.tokens[0]).toMatchObject({ opening: "9957.25", in: "500", closing: await onChain("USDT") });
    expect(january.notes[1]).toMatch(/deposit of 500 USDT came between 2026-12-31 23:30 .* may be in the wrong period/);
  });

  test("goes past the final block, as the record's CSV does, and marks what is not final", async () => {
    const lagging = finalAt(story.lastBlock - 3n);
    const december = await books(DECEMBER, lagging);
    expect(december.lines.slice(-2).map(({ final }) => final)).toEqual([true, false]);
    expect(december).toMatchObject({ final: false, notes: [expect.stringContaining("a reorg could still")] });

    const record = await readRecord(sandbox.deployment, { ...lagging, latest: true });
    expect(record.entries).toHaveLength((await sandbox.connection.read.status()).head.count);
    const { data } = Papa.parse(recordCsv(record), { header: true, skipEmptyLines: true });
    expect(data.slice(-2).map(({ final }) => final)).toEqual(["yes", "no"]);
    expect((await readRecord(sandbox.deployment, lagging)).entries).toHaveLength(record.entries.length - 1);
  });

  test("works on version 1, whose first deposit `verify --full` lists though it came before the mandate", async () => {
    const { connection, deployment } = await version1World(sandbox, { enrol: false });
    await Payment.send(connection, sandbox.as("agent"), paying("vendor-01", "12"));
    const old = await statement(deployment);
    expect(gist(old)).toEqual([
      ["deposit", null, null, "10000"],
      ["payment", "agent", "vendor-01", "12"],
    ]);
    expect(old).toMatchObject({ zone: "UTC", tokens: [{ closing: await onChain("USDT", deployment.vault) }] });

    // The first run is from before there was a mandate, and its checkpoint must not hide the deposit from the next.
    const texts = new Map();
    const options = {
      full: true,
      checkpoints: { load: (key) => texts.get(key), save: (...pair) => texts.set(...pair) },
    };
    const { blockNumber } = await connection.node.getTransaction({ hash: old.lines[0].tx });
    expect((await verify(deployment, { ...options, ...finalAt(blockNumber) })).transfers).toEqual([]);
    const { verdict, transfers } = await verify(deployment, options);
    expect([verdict, transfers.map(({ words }) => words)]).toEqual(["CLEAN", ["10000 USDT", "12 USDT"]]);
  });

  test("is made from a bundle that the first release wrote", async () => {
    const bundle = JSON.parse(readFileSync(new URL("../samples/bundle-v1.json", import.meta.url), "utf8"));
    const { tokens, lines } = await statement({ bundle });
    const held = bundle.evidence.readings.at(-1).funds.filter(({ vault }) => vault.balance !== "0");
    expect(lines.length).toBeGreaterThan(0);
    expect(tokens.map(({ address, closing }) => [address, closing])).toEqual(
      held.map(({ token, vault }) => [token, formatUnits(BigInt(vault.balance), 18)]),
    );
  });
});

describe("its CSV", () => {
  const rowsOf = (csv) => Papa.parse(csv, { header: true, skipEmptyLines: true }).data;

  test("is written by the command, and its columns add up to the balances", async () => {
    const out = join(scratchFolder(), "december.csv");
    const { stdout } = await sandbox.cli(["statement", "--month", "2026-12", "--out", out]);
    expect(stdout).toContain("Wrote 10 lines");
    const csv = readFileSync(out, "utf8");
    expect(csv).toMatch(/^\uFEFFdate,time,kind,.*\r\n2026-12-01,10:00:\d\d,deposit,/);
    const total = (column) =>
      rowsOf(csv)
        .filter((row) => row.account === "vault" && row[`${column}_token`] === "USDT")
        .reduce((sum, row) => sum + Number(row[column]), 0);
    expect([total("received"), total("sent")]).toEqual([10_600, 142.75]);
  });

  test("keeps users' text as text", async () => {
    const [line] = (await books()).lines;
    const guarded = [
      "=1+1",
      " @SUM(A1)",
      "+44 20",
      "-x",
      "0042",
      "1E5",
      "MAR-1",
      "2026-12",
      "1/2",
      "5 pm",
      "$5",
      "TRUE",
    ];
    const plain = ["INV-7", 'a "b", c; d', "Café 請求書", "March hosting", "0x5FbD"];
    const lines = [...guarded, ...plain, "two\r\nlines"].map((memo) => ({ ...line, memo }));
    expect(rowsOf(statementCsv({ lines })).map(({ memo }) => memo)).toEqual([
      ...guarded.map((memo) => `'${memo}`),
      ...plain,
      "two lines",
    ]);
  });
});

describe("the portfolio", () => {
  const positionIn = ({ positions }, token) => positions.find((one) => one.token === token);
  const near = (text, expected) => expect(Number(text)).toBeCloseTo(expected, 4);

  test("gives average cost and both profits, over the Vault and the wallet", async () => {
    await sandbox.postPrices();
    const { act } = rulesOn(sandbox);
    const more = (await act(buying("NVDAB", "30"))).fill;
    const sale = (await act(selling("NVDAB", "20"))).fill;
    await sandbox.postPrices({ NVDAB: { price: e18("300") } });

    const inWallet = Number(await onChain("NVDAB", sandbox.deployment.accounts.wallet));
    const average = 80 / (Number(story.bought) + Number(more.amountOut));
    const quantity = Number(await onChain("NVDAB")) + inWallet;
    const cost = 80 - average * Number(sale.amountIn) + 25;
    const held = await portfolio(sandbox.deployment);
    const nvidia = positionIn(held, "NVDAB");
    expect(nvidia).toMatchObject({
      vault: await onChain("NVDAB"),
      price: "300",
      stale: false,
      unknownCostQuantity: "0",
    });
    near(nvidia.quantity, quantity);
    near(nvidia.averageCostUsd, cost / quantity);
    near(nvidia.realisedUsd, Number(sale.amountOut) - average * Number(sale.amountIn));
    near(nvidia.unrealisedUsd, 300 * quantity - cost);
    near(held.valueUsd, 300 * quantity + Number(await onChain("USDT")) + 9_975);
    expect(nvidia.weight).toBe(String(Number(((30_000 * quantity) / Number(held.valueUsd)).toFixed(2))));
    expect(held.notes).toEqual([]);
  });

  test("keeps only the realised profit of a stock that was all sold", async () => {
    await sandbox.postPrices();
    const { act } = rulesOn(sandbox);
    await expect(act(buying("NVDAB", "all"))).rejects.toThrow('Only a sale can be of "all"');
    const ofVault = await act(selling("NVDAB", "all"));
    await expect(act(selling("NVDAB", "all"))).rejects.toThrow("The Vault has no NVDAB to sell");
    const ofWallet = await Wallet.trade(sandbox.connection, sandbox.as("wallet"), selling("NVDAB", " ALL"));
    expect([await onChain("NVDAB"), await onChain("NVDAB", sandbox.deployment.accounts.wallet)]).toEqual(["0", "0"]);
    const sold = positionIn(await portfolio(sandbox.deployment), "NVDAB");
    expect(sold).toMatchObject({ quantity: "0", costUsd: "0", unrealisedUsd: "0" });
    near(sold.realisedUsd, Number(ofVault.fill.amountOut) + Number(ofWallet.fill.amountOut) - 75);
  });

  test("says where a cost is unknown and a price stale", async () => {
    await issue("TSLAB", "mint", sandbox.deployment.vault, e18("2"));
    await issue("NVDAB", "mint", sandbox.deployment.accounts.wallet, e18("1"));
    const held = await portfolio(sandbox.deployment);
    const unknown = { averageCostUsd: null, costUsd: null, unrealisedUsd: null };
    expect(positionIn(held, "TSLAB")).toMatchObject({
      quantity: "2",
      unknownCostQuantity: "2",
      stale: true,
      ...unknown,
    });
    expect(positionIn(held, "NVDAB")).toMatchObject({ unknownCostQuantity: "1", costUsd: "75" });
    const { stdout } = await sandbox.cli(["portfolio"]);
    expect(stdout).toContain("The cost of 2 TSLAB is unknown");
    expect(stdout).toContain("The price of NVDAB is stale");
  });
});
