// What moved the Vault's money outside the record: the sums come from its balances, and events only say when and who.
import { zeroAddress } from "viem";
import { describe, expect, it } from "vitest";
import { exportBundle, readLedger } from "../../src/audit/index.ts";
import { topicOf } from "../../src/audit/read/search.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { Vault } from "../../src/chain/generated/Vault.ts";
import { classify, give, sale, withdraw } from "../support/audit/cases/moves.ts";
import * as f from "../support/audit/faults.ts";
import { agent, encode, owner, spare, stranger, units, updater, wallet } from "../support/audit/stage.ts";
import { memoryStore, over, recorded, without } from "../support/audit/runs.ts";

const ledgerOf = (recording, faults = [], options = {}) =>
  over(readLedger, recording, [f.behind(recording, ...faults)], options);
const bundleOf = async (recording, ...faults) =>
  JSON.parse((await over(exportBundle, recording, [f.behind(recording, ...faults)])).text);

const noReceipts = f.both(f.noBlockReceipts, f.nullReceipts);
const isGift = ({ topics: [, from] }) => from === topicOf(stranger);

describe("money that moved with no entry", () => {
  const story = recorded(async (s) => {
    const { usdt, nvda, junk, vault } = s;
    const moves = [];
    const moved = (kind, token, amount, party, sent) =>
      moves.push({ kind, token, amount: units(amount), party, tx: sent.hash, sent });
    const deposit = async (token, amount) =>
      moved("deposit", token, amount, stranger, await s.token(stranger, token, "transfer", vault, units(amount)));

    const paid = await s.pay(10);
    await deposit(usdt, 7);
    await deposit(nvda, 3);
    await give(s, vault, 0n);
    await withdraw(s, 0);
    await give(s, wallet);
    await s.mine(40);
    moved("withdrawal", usdt, -5, owner, await withdraw(s, 5));
    moved("withdrawal", nvda, -1, spare, await s.send(owner, vault, encode(Vault, "withdraw", nvda, spare, units(1))));
    const traded = await s.vaultTrade();
    await classify(s, junk, "stablecoin");
    await deposit(junk, 4);
    await s.pay(500);
    moved("withdrawal", usdt, -6, owner, await withdraw(s, 6));
    await s.pay(1);
    moved("loss", usdt, -2, zeroAddress, await s.token(owner, usdt, "seize", vault, units(2)));
    await deposit(usdt, 1);
    return { moves, paid, traded };
  });

  /** With the deposit that opened the Vault. */
  async function truth() {
    const { recording, moves, usdt } = await story();
    const dated = moves.map(({ sent, ...move }) => ({ ...move, time: recording.timeOf(sent.blockNumber) / 1000 }));
    return [{ kind: "deposit", token: usdt, amount: units(10_000), party: zeroAddress }, ...dated];
  }

  it.each([
    ["logs alone", [f.prunedState(), noReceipts]],
    ["logs, a few blocks at a time", [f.prunedState(), noReceipts, f.rangeCap(20)]],
    ["the blocks themselves", [f.logsOff, f.prunedState()]],
    ["logs that come twice", [f.prunedState(), noReceipts, f.inLogs((logs) => [...logs, ...logs])]],
    [
      "receipts, where logs do not add up",
      [f.inLogs((logs) => logs.map((log) => (isGift(log) ? f.altered(log, 1) : log)))],
    ],
  ])("is dated by %s", async (_, faults) => {
    expect((await ledgerOf((await story()).recording, faults)).outside).toMatchObject(await truth());
  });

  it("is dated by old state, without reading the blocks in which nothing moved", async () => {
    const { recording, traded } = await story();
    const { outside, network } = await ledgerOf(recording, [f.logsOff]);
    expect(outside).toMatchObject(await truth());
    const blocks = network.calls.filter(f.is("eth_getBlockByNumber")).map(({ params }) => Number(params[0]));
    expect(blocks).not.toContain(traded.blockNumber - 20);
  });

  it.each([
    ["a deposit", 0],
    ["a withdrawal", 2],
  ])("keeps its sums, between two times, if the event of %s is lost", async (_, lost) => {
    const { recording, moves, paid, traded, usdt } = await story();
    const { outside } = await ledgerOf(recording, without(moves[lost].sent));
    const between = { token: usdt, after: paid.entry.time, time: traded.entry.time };
    const undated = outside.filter(({ tx }) => !tx);
    expect(undated).toMatchObject([
      { ...between, kind: "deposit", amount: units(7) },
      { ...between, kind: "withdrawal", amount: units(-5) },
    ]);
    const tradedAt = (await ledgerOf(recording)).entries.find(({ tx }) => tx === traded.hash).position;
    expect(undated.every(({ position }) => position < tradedAt)).toBe(true);
  });

  it("is a loss on balance where nothing shows a seizure and a smaller deposit apart", async () => {
    const { recording, moves } = await story();
    const { outside } = await ledgerOf(recording, without(moves.at(-2).sent));
    expect(outside.filter(({ tx }) => !tx)).toMatchObject([{ kind: "loss", amount: units(-1) }]);
  });

  it("is not dated in part if the time of one block is lost", async () => {
    const { recording, moves } = await story();
    const [, , lost] = without(moves[0].sent);
    const bundle = await bundleOf(recording, lost);
    for (const { outside } of [await ledgerOf(recording, [lost]), await readLedger({ bundle })])
      expect(outside.filter(({ tx }) => !tx).map(({ amount }) => amount)).toEqual([units(7), units(-5)]);
  });

  it("keeps its dates in a checkpoint and in a bundle, for when endpoints have lost them", async () => {
    const { recording } = await story();
    const [checkpoints, bundle] = [memoryStore(), await bundleOf(recording)];
    await ledgerOf(recording, [], { checkpoints });
    const forgetful = [f.logsOff, f.prunedState(), noReceipts];
    const ledgers = [
      await ledgerOf(recording, forgetful, { checkpoints }),
      await ledgerOf(recording, forgetful, { source: { bundle } }),
      await readLedger({ bundle }),
    ];
    for (const { outside } of ledgers) expect(outside).toMatchObject(await truth());
  });

  const crowded = recorded(async (s) => {
    const gift = (to, amount) => [stranger, s.usdt, encode(StandInToken, "transfer", to, amount)];
    const payment = [agent, s.covenant, encode(Covenant, "pay", await s.payment(1), "0x", "0x")];
    const [before, , after] = await s.together(gift(s.vault, 1n), payment, gift(s.vault, 2n), gift(owner, 4n));
    return { gifts: [before, after] };
  });

  it("is dated on either side of an entry in one block, among others' transfers", async () => {
    const { recording, gifts } = await crowded();
    const { outside } = await ledgerOf(recording, [f.logsOff]);
    expect(outside.slice(1).map(({ tx }) => tx)).toEqual(gifts.map(({ hash }) => hash));
  });

  it("leaves out a token that was never listed and cannot be read", async () => {
    const { recording, junk } = await story();
    const unread = f.answering(f.error("execution reverted"), ({ params }) =>
      params[0]?.data?.endsWith(topicOf(junk).slice(2)),
    );
    expect((await ledgerOf(recording, [unread])).outside.map(({ token }) => token)).not.toContain(junk);
  });

  it("comes with each balance that was seen, and only the last of a token that was never listed", async () => {
    const { recording, vault, usdt, nvda, junk } = await story();
    const { seen } = await ledgerOf(recording);
    expect(seen.map(({ account, token }) => `${account} ${token}`).toSorted()).toEqual(
      [`${vault} ${junk}`, ...[usdt, nvda].flatMap((token) => [`${vault} ${token}`, `${wallet} ${token}`])].toSorted(),
    );
    expect(seen.find(({ token }) => token === junk).sightings).toMatchObject([{ balance: units(4) }]);
  });

  it("runs to the newest block, and says when the last final one was", async () => {
    const { recording, paid } = await story();
    const time = recording.timeOf(recording.head) / 1000;
    expect(await ledgerOf(recording)).toMatchObject({ time, finalTime: time });
    expect(await readLedger({ bundle: await bundleOf(recording) })).toMatchObject({ time, finalTime: time });
    const lagging = await ledgerOf(recording, [f.finalizedAt(paid.blockNumber)]);
    expect(lagging).toMatchObject({ toBlock: recording.head, time, finalTime: paid.entry.time });
  });
});

describe("the prices of a ledger", () => {
  const story = recorded(async (s, capture) => {
    const post = async (token, usd) => {
      const [price, now] = [units(usd), await s.now()];
      const quote = {
        price,
        lastClose: price,
        observedAt: now,
        sessionEndsAt: now + 999,
        multiplier: 0n,
        halted: false,
      };
      await s.send(updater, s.oracle, encode(Oracle, "post", [{ token, quote }]));
    };
    await s.vaultTrade();
    await post(s.nvda, 100.5);
    const bought = await capture();
    await s.vaultTrade(sale(s));
    await s.vaultTrade({ tokenOut: s.junk });
    s.oracle = await s.deploy(Oracle, updater);
    await s.call(owner, "setOracle", s.oracle);
    const unposted = await capture();
    await classify(s, s.junk, "stablecoin");
    await classify(s, s.junk, "none");
    for (const token of [s.nvda, s.usdt, s.junk]) await post(token, 102);
    return { bought, unposted };
  });
  const pricesIn = ({ quotes }) => [...quotes].map(([token, { price }]) => [token, price]);

  it("are the newest oracle's, for stocks alone", async () => {
    const { recording, bought, nvda } = await story();
    expect(pricesIn(await ledgerOf(bought))).toEqual([[nvda, units(100.5)]]);
    expect(pricesIn(await ledgerOf(recording))).toEqual([[nvda, units(102)]]);
  });

  it("are those of the last buy or sale where the oracle has none, or there is only a bundle", async () => {
    const { recording, bought, unposted, nvda } = await story();
    expect(pricesIn(await readLedger({ bundle: await bundleOf(bought) }))).toEqual([[nvda, units(100)]]);
    for (const ledger of [await ledgerOf(unposted), await readLedger({ bundle: await bundleOf(recording) })])
      expect(pricesIn(ledger)).toEqual([[nvda, units(100.5)]]);
  });
});
