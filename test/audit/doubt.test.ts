// What is still concluded, and what is not, when an endpoint cannot bear out a part of what it said.
import { zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { exportBundle, verify } from "../../src/audit/index.ts";
import { seal, unseal } from "../../src/audit/read/evidence.ts";
import { APPROVAL } from "../../src/audit/reconcile/movements.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { Puppet } from "../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import {
  authorization,
  classify,
  enrol,
  give,
  permitBeforeRelease,
  permitToken,
  pull,
  puppetSwap,
  trustPuppet,
  word,
} from "../support/audit/cases/moves.ts";
import * as f from "../support/audit/faults.ts";
import { agent, encode, owner, spare, stranger, units, wallet } from "../support/audit/stage.ts";
import {
  concluded,
  exactly,
  recorded,
  gist,
  guilty,
  OUTFLOW,
  over,
  UNSURE,
  verified,
  without,
} from "../support/audit/runs.ts";

const isHeaderOf =
  (block) =>
  ({ method, params }) =>
    method === "eth_getBlockByNumber" && Number(params[0]) === block;

const pulledBesideSwap = recorded(async (s) => {
  await trustPuppet(s);
  const [commit, swap, pulled] = [await s.commit(), await puppetSwap(s, wallet, units(10)), await pull(s)];
  await s.settle(commit, swap);
  return { swap, pulled };
});

it("a loss stands beside a swap whose block cannot be proven, since the wallet's own settle bears the swap out", async () => {
  const { recording, swap, pulled } = await pulledBesideSwap();
  const faults = [...without(pulled), f.answering({ result: null }, isHeaderOf(swap.blockNumber))];
  expect(concluded(await verified(recording, faults))).toEqual(guilty(OUTFLOW));
});

const unlistedPull = recorded(async (s) => {
  const [commit, paid] = [await s.commit(), await s.pay(1)];
  const nameIt = () => s.settle(commit, paid, { swapTx: zeroHash, tokenIn: s.junk });
  await nameIt();
  const pulled = await pull(s, s.junk);
  await nameIt();
  return { pulled };
});

it("a fall in an unlisted token is no loss, even where settles name it and nothing explains it", async () => {
  const { recording, pulled } = await unlistedPull();
  expect(concluded(await verified(recording, without(pulled)))).toEqual({ verdict: "CLEAN", findings: [] });
});

const twoAccusations = recorded(async (s) => {
  const [sent] = await s.together(
    [wallet, s.junk, encode(StandInToken, "transfer", stranger, 1n)],
    [spare, s.usdt, encode(StandInToken, "transferFrom", wallet, spare, units(7))],
  );
  await s.mine();
  return { sent };
});

it("a receipt that an earlier run proved is believed after its block can no longer be", async () => {
  const { recording, sent } = await twoAccusations();
  const { text } = await over(exportBundle, recording, [recording.answer]);
  const { evidence } = unseal("covenant-bundle", JSON.parse(text));
  for (const [hash, known] of Object.entries(evidence.transactions)) known.proven &&= hash === sent.hash;
  const source = { bundle: JSON.parse(seal("covenant-bundle", evidence)) };
  const report = await verified(recording, without(sent), { source });
  expect(concluded(report).findings).toContainEqual(["UNEXPLAINED_OUTFLOW", sent.hash]);
});

const hiddenLongAgo = recorded(async (s) => {
  await pull(s);
  await give(s, wallet);
  await s.mine(140);
  await s.pay(1);
});

it("--full does not take an endpoint's recent logs as a sign that it keeps the old", async () => {
  const { recording } = await hiddenLongAgo();
  const recentOnly = f.inLogs((logs) => logs.filter(({ blockNumber }) => Number(blockNumber) > recording.head - 130));
  expect((await verified(recording, [recentOnly], { full: true })).verdict).not.toBe("CLEAN");
});

/** What is concluded with no endpoint, from a bundle that was changed and sealed again. */
async function verifiedAfter(recording, change) {
  const { evidence } = unseal(
    "covenant-bundle",
    JSON.parse((await over(exportBundle, recording, [recording.answer])).text),
  );
  change(evidence);
  return verify({ bundle: JSON.parse(seal("covenant-bundle", evidence)) });
}

const BROKEN = { verdict: "INCOMPLETE", findings: [{ kind: "RECORD_BROKEN" }] };

const twoInABlock = recorded(async (s) => {
  await s.mine();
  await s.together(...["freeze", "unfreeze"].map((name) => [owner, s.covenant, encode(Covenant, name)]));
});

it("two entries cannot share one place", async () => {
  const report = await verifiedAfter((await twoInABlock()).recording, ({ record }) => {
    const [{ transactionIndex, logIndex }, last] = record.slice(-2);
    Object.assign(last, { transactionIndex, logIndex });
  });
  expect(report).toMatchObject(BROKEN);
});

it("an entry cannot be moved to the empty block beside its own", async () => {
  const report = await verifiedAfter((await twoInABlock()).recording, ({ record }) => (record.at(-2).blockNumber -= 1));
  expect(report).toMatchObject(BROKEN);
});

const settledLate = recorded(async (s) => {
  const [commit, swap] = [await s.commit(), await s.swap()];
  await s.at(commit.expiresAt);
  await s.settle(commit, swap);
});

it("a swap whose time is not known is not called late", async () => {
  const report = await verifiedAfter((await settledLate()).recording, (evidence) => {
    evidence.times = {};
    for (const known of Object.values(evidence.transactions)) known.proven = true;
  });
  expect(concluded(report)).toEqual(UNSURE);
});

it("a checkpoint is not taken for a bundle", async () => {
  const { recording } = await settledLate();
  const bundle = JSON.parse((await over(exportBundle, recording, [recording.answer])).text);
  await expect(verify({ bundle: { ...bundle, format: "covenant-checkpoint" } })).rejects.toThrow(/export wrote/);
});

const unreadable = recorded(async (s) => {
  for (const kind of ["stablecoin", "none"]) await classify(s, s.junk, kind);
  await s.setMandate();
  await s.rpc("anvil_setCode", s.nvda, "0xfe");
  await s.mine();
});

it("a listed token that stops reporting balances is a gap, although another was declassified", async () => {
  expect(concluded(await verified((await unreadable()).recording))).toEqual(UNSURE);
});

/** The puppet routes a trade from the Vault, and makes these calls too. */
async function vaultTradeWith(s, ...calls) {
  await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.25));
  const payout = { target: s.nvda, data: encode(StandInToken, "transfer", s.vault, units(0.25)) };
  const routerCall = encode(Puppet, "run", [...calls, payout]);
  return s.call(agent, "trade", { ...(await s.tradeIntent(false)), router: s.puppet, routerCall }, "0x");
}

const pulledAroundTrade = (calls) =>
  recorded(async (s) => {
    await give(s, s.puppet);
    const pulled = await pull(s, s.nvda, 1n);
    await vaultTradeWith(s, ...calls(s));
    const gift = await s.token(stranger, s.nvda, "transfer", wallet, 1n);
    await s.mine();
    return { hidden: [pulled, gift] };
  });

it.each([
  ["nothing of the wallet's", pulledAroundTrade(() => [])],
  ["only its cash", pulledAroundTrade((s) => [{ target: s.usdt, data: encode(StandInToken, "transfer", wallet, 1n) }])],
])("a trade from the Vault that moves %s still shows what stock the wallet had lost", async (_, scene) => {
  const { recording, hidden } = await scene();
  expect(concluded(await verified(recording, without(...hidden), { full: true }))).toEqual(guilty(OUTFLOW));
});

const permitInTrade = recorded(async (s) => {
  const data = await permitToken(s);
  await s.setMandate({}, [s.usdt, s.nvda, s.junk]);
  const trade = await vaultTradeWith(s, { target: s.junk, data });
  await s.mine(140);
  return { trade };
});

it("a permit in a trade from the Vault is a gap if its receipt cannot be proven", async () => {
  const { recording, trade } = await permitInTrade();
  const noHeader = f.answering({ result: null }, isHeaderOf(trade.blockNumber));
  expect(concluded(await verified(recording, [], { full: true }))).toEqual(guilty(["UNKNOWN_APPROVAL", trade.hash]));
  expect(concluded(await verified(recording, [noHeader], { full: true }))).toEqual(UNSURE);
});

const permitInRelease = recorded(async (s) => {
  const release = await permitBeforeRelease(s);
  await s.mine(140);
  return { release };
});

it("a gap names the transaction that --full finds a permit in, if no wallet names it and its receipt is pruned", async () => {
  const { recording, release } = await permitInRelease();
  expect(concluded(await verified(recording, [], { full: true }))).toEqual(guilty(["UNKNOWN_APPROVAL", release.hash]));
  const report = await verified(recording, [f.nullReceipts, f.noBlockReceipts], { full: true });
  expect(concluded(report)).toEqual(UNSURE);
  expect(gist(report).gaps).toContainEqual(expect.stringContaining(`The receipt of ${release.hash} is missing.`));
});

describe("a transaction that a former wallet declares", () => {
  const declared = (play) =>
    recorded(async (s) => {
      await enrol(s, spare);
      const sent = await play(s);
      await s.declare(sent);
      return { sent };
    });
  const strangers = declared((s) => give(s, owner));
  const successors = declared((s) => s.token(spare, s.usdt, "approve", stranger, 1n));
  const permit = declared(async (s) => {
    const sent = await s.emitAs(s.usdt, [APPROVAL, word(spare), word(stranger)], word(1n));
    // Past the blocks that --full reads from their headers, where a missing one is a gap of its own.
    await s.mine(140);
    return sent;
  });
  const byCode = recorded(async (s) => {
    await enrol(s, spare);
    await s.call(wallet, "declare", zeroHash, 0n);
    await s.send(stranger, stranger, "0x", await authorization(s, s.puppet));
    const declare = { target: s.covenant, data: encode(Covenant, "declare", zeroHash, 0n) };
    await s.send(stranger, wallet, encode(Puppet, "run", [declare]));
  });
  const many = recorded(async (s) => {
    await enrol(s, spare);
    const gifts = [];
    while (gifts.length < 20) gifts.push(await give(s, owner));
    for (const gift of gifts) await s.declare(gift);
    await s.token(spare, s.usdt, "approve", s.router, 1n);
    return { lastGift: gifts.at(-1).blockNumber };
  });
  const pruned = [f.nullReceipts, f.noBlockReceipts];

  it("leaves no gap if it is a stranger's, and its receipt is pruned", async () => {
    const { recording } = await strangers();
    expect(gist(await verified(recording, pruned))).toEqual(exactly());
  });

  it("leaves no gap if the declaration came from the former wallet's code", async () => {
    const { recording } = await byCode();
    expect(gist(await verified(recording, pruned))).toEqual(exactly());
  });

  it("costs no request for its receipt, so that many cannot wear an endpoint out", async () => {
    const { recording, lastGift } = await many();
    const isOld = ({ method, params: [first] }) =>
      (method === "eth_getBlockReceipts" && Number(first) <= lastGift) ||
      (method === "eth_getTransactionReceipt" && Number(recording.receiptOf(first)?.blockNumber) <= lastGift);
    expect(gist(await verified(recording, [f.answering(f.error("internal error"), isOld)]))).toEqual(exactly());
  });

  it("still needs its receipt if the enrolled wallet sent it", async () => {
    expect(concluded(await verified((await successors()).recording, pruned))).toEqual(UNSURE);
  });

  it("is a gap if its receipt shows a violation and cannot be proven", async () => {
    const { recording, sent } = await permit();
    expect(concluded(await verified(recording, [], { full: true }))).toEqual(guilty(["UNKNOWN_APPROVAL", sent.hash]));
    const noHeader = f.answering({ result: null }, isHeaderOf(sent.blockNumber));
    expect(concluded(await verified(recording, [noHeader], { full: true }))).toEqual(UNSURE);
  });
});
