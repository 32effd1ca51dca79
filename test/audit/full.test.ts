// What reading every block finds, and what may be concluded where there are too many to read.
import { describe, expect, it } from "vitest";
import { verify } from "../../src/audit/index.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { classify, give, pull, withdraw } from "../support/audit/cases/moves.ts";
import * as f from "../support/audit/faults.ts";
import { encode, owner, spare, stranger, units, wallet } from "../support/audit/stage.ts";
import {
  concluded,
  exactly,
  recorded,
  gist,
  memoryStore,
  over,
  UNSURE,
  verified,
  without,
} from "../support/audit/runs.ts";

describe("a search over more blocks than can be read one by one", () => {
  const scene = recorded(async (s) => {
    await s.mine(520);
    const sent = [
      await s.token(wallet, s.junk, "transfer", stranger, 1n),
      await s.token(wallet, s.usdt, "transfer", stranger, 1n),
    ];
    await withdraw(s, 5);
    await s.declare(await s.token(stranger, s.nvda, "transfer", wallet, units(50)));
    const taken = [await pull(s, s.nvda), await s.token(owner, s.usdt, "seize", s.vault, 1n)];
    await s.mine(520);
    await s.declare(await s.token(stranger, s.nvda, "transfer", wallet, units(50)));
    const guilt = [...sent, ...taken].map(({ hash }) => ["UNEXPLAINED_OUTFLOW", hash]);
    return { guilt };
  });
  const blocksRead = ({ network }) => network.calls.filter(f.is("eth_getBlockByNumber", "eth_getBlockReceipts")).length;

  it("names each transaction by bisecting old state", async () => {
    const { recording, guilt } = await scene();
    const report = await verified(recording, [f.logsOff]);
    expect(gist(report)).toEqual(exactly(guilt));
    expect(blocksRead(report)).toBeLessThan(60);
  });

  it("names them by logs, and by the blocks around what the logs found", async () => {
    const { recording, guilt } = await scene();
    const report = await verified(recording, [f.prunedState(), f.rangeCap(100)]);
    expect(gist(report)).toEqual(exactly(guilt));
  });
});

describe("--full", () => {
  const scene = recorded(async (s) => {
    const [pulled, gift] = [await pull(s), await give(s, wallet)];
    await s.mine(140);
    return { pulled, gift, guilt: [["UNEXPLAINED_OUTFLOW", pulled.hash]] };
  });
  const full = async (...faults) => verified((await scene()).recording, faults, { full: true });

  it.each([
    ["refuses logs", f.logsOff],
    ["answers every log query with nothing", f.logsEmpty],
    [
      "serves only the newest logs",
      f.answering(f.error("pruned"), ({ params }, recording) => Number(params[0]?.fromBlock) < recording.head - 135),
    ],
  ])("reads the blocks themselves where the endpoint %s", async (_, fault) => {
    expect(gist(await full(fault))).toEqual(exactly((await scene()).guilt));
  });

  it("is incomplete if a block, its receipts or a transfer's receipt cannot be read", async () => {
    const { recording, pulled, gift } = await scene();
    const lost = (...keys) =>
      f.answering({ result: null }, ({ params: [first] }) => keys.includes(first) || keys.includes(Number(first)));
    const receiptsOf =
      ({ hash, blockNumber }) =>
      (node) =>
      (call) =>
        (call.method.includes("Receipt") ? lost(hash, blockNumber)(node, recording) : node)(call);
    for (const faults of [
      [receiptsOf(pulled), receiptsOf(gift)],
      [f.logsOff, receiptsOf(pulled), receiptsOf(gift)],
    ]) {
      expect(concluded(await full(...faults))).toEqual(UNSURE);
    }
    expect((await full(lost(recording.head - 5))).gaps).toMatchObject([
      { message: expect.stringMatching(/^Not every transfer/) },
    ]);
  });

  it("reads only the newest 128 headers where one endpoint serves both kinds of log", async () => {
    const { recording } = await scene();
    const oldest = async (...faults) => {
      const { network } = await over(
        verify,
        recording,
        faults.map((fault) => f.behind(recording, fault)),
        { full: true },
      );
      const blocks = network.calls.filter(f.is("eth_getBlockByNumber")).map(({ params }) => Number(params[0]));
      return blocks.includes(recording.head - 128) ? "all" : blocks.includes(recording.head - 127) && "newest";
    };
    const noInflows = f.answering(f.error("pruned"), ({ params }) => params[0]?.topics?.length === 3);
    expect([await oldest(f.logsOff, f.rangeCap(100)), await oldest(noInflows)]).toEqual(["newest", "all"]);
  });

  const newest = recorded(async (s) => {
    const [pulled] = await s.together(
      [spare, s.usdt, encode(StandInToken, "transferFrom", wallet, spare, 1n)],
      [stranger, s.usdt, encode(StandInToken, "transfer", wallet, 1n)],
    );
    return { pulled };
  });

  it("reads even one new block itself, since logs may come from a node that is behind", async () => {
    const [{ recording, base, pulled }, options] = [await newest(), { full: true, checkpoints: memoryStore() }];
    await verified(base, [], options);
    const lagging = (node) => (call) => (call.method === "eth_getLogs" ? base.answer(call) : node(call));
    expect(gist(await verified(recording, [lagging], options))).toEqual(
      exactly([["UNEXPLAINED_OUTFLOW", pulled.hash]]),
    );
  });

  const mixed = recorded(async (s) => {
    const [swap, hidden] = [await s.walletTrade(), [await pull(s), await give(s, wallet)]];
    await s.declare(await s.token(stranger, s.junk, "transfer", wallet, 1n));
    await s.declare(await s.token(stranger, s.usdt, "transfer", wallet, 0n));
    await s.declare(await give(s, owner));
    await s.mine(130);
    return { swap, hidden };
  });

  it("lists the transfers of listed tokens to and from the wallet, and no other", async () => {
    const { recording, swap, hidden } = await mixed();
    const { transfers } = await verified(recording, [], { full: true });
    const [deposit, ...rest] = transfers;
    expect(deposit).toMatchObject({ words: "10000 USDT" });
    expect(rest.map(({ tx }) => tx)).toEqual([swap, swap, ...hidden].map(({ hash }) => hash));
  });

  it("is incomplete if a log points at a transaction that cannot be had", async () => {
    const { recording, hidden } = await mixed();
    const [, , lost] = without(...hidden);
    expect(concluded(await verified(recording, [lost], { full: true }))).toEqual(UNSURE);
  });

  const relisted = recorded(async (s, capture) => {
    const deposit = await s.token(stranger, s.junk, "transfer", s.vault, 1n);
    const before = await capture();
    await classify(s, s.junk, "stablecoin");
    await s.setMandate({}, [s.usdt, s.junk]);
    return { deposit, before };
  });

  it("goes back behind its checkpoint for a token that was deposited before it was listed", async () => {
    const [{ recording, before, deposit }, options] = [await relisted(), { full: true, checkpoints: memoryStore() }];
    const listedIn = async (one) => (await verified(one, [], options)).transfers.map(({ tx }) => tx);
    expect(await listedIn(before)).not.toContain(deposit.hash);
    expect(await listedIn(recording)).toContain(deposit.hash);
  });

  const given = recorded(async (s) => {
    const gift = await give(s, wallet);
    await s.mine(140);
    return { gift };
  });

  it("is incomplete, and no accusation, if a gift cannot be found", async () => {
    const { recording, gift } = await given();
    expect(concluded(await verified(recording, without(gift), { full: true }))).toEqual(UNSURE);
  });

  const noHeaderOf = (block) => f.answering({ result: null }, ({ params }) => Number(params[0]) === block);

  it("needs no block that its checkpoint has covered", async () => {
    const [{ recording, base }, options] = [await given(), { full: true, checkpoints: memoryStore() }];
    await verified(base, [], options);
    expect(gist(await verified(recording, [f.logsOff, noHeaderOf(base.head - 1)], options))).toEqual(exactly());
  });

  const bare = recorded(async (s) => {
    s.covenant = await s.deploy(Covenant, owner, s.oracle);
    s.vault = await s.read(s.covenant, Covenant, "vault");
    await s.mine(2);
  });

  it("needs no block while no token has been listed", async () => {
    const { recording } = await bare();
    expect(gist(await verified(recording, [noHeaderOf(recording.head - 1)], { full: true }))).toEqual(exactly());
  });

  it("takes one endpoint's logs over another's silence", async () => {
    const { recording, guilt } = await scene();
    const silent = f.behind(
      recording,
      f.inLogs((logs) => logs.filter(({ address }) => address === recording.covenant.toLowerCase())),
    );
    expect(gist(await over(verify, recording, [silent, recording.answer], { full: true }))).toEqual(exactly(guilt));
  });
});
