// What is still concluded, and what is not, when an endpoint cannot bear out a part of what it said.
import { zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { exportBundle, verify } from "../../src/audit/index.ts";
import { seal, unseal } from "../../src/audit/evidence.ts";
import { APPROVAL } from "../../src/audit/movements.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { enrol, give, pull, puppetSwap, trustPuppet, word } from "../../tools/audit/acts/moves.ts";
import * as f from "../../tools/audit/faults.ts";
import { encode, owner, spare, stranger, units, wallet } from "../../tools/audit/stage.ts";
import { concluded, exactly, filmed, gist, guilty, OUTFLOW, over, UNSURE, verified, without } from "./support.ts";

const isHeaderOf =
  (block) =>
  ({ method, params }) =>
    method === "eth_getBlockByNumber" && Number(params[0]) === block;

const pulledBesideSwap = filmed(async (s) => {
  await trustPuppet(s);
  const [commit, swap, pulled] = [await s.commit(), await puppetSwap(s, wallet, units(10)), await pull(s)];
  await s.settle(commit, swap);
  return { swap, pulled };
});

it("a loss stands beside a swap whose block cannot be proven, since the wallet's own settle bears the swap out", async () => {
  const { film, swap, pulled } = await pulledBesideSwap();
  const faults = [...without(pulled), f.answering({ result: null }, isHeaderOf(swap.blockNumber))];
  expect(concluded(await verified(film, faults))).toEqual(guilty(OUTFLOW));
});

const unlistedPull = filmed(async (s) => {
  const [commit, paid] = [await s.commit(), await s.pay(1)];
  const nameIt = () => s.settle(commit, paid, { swapTx: zeroHash, tokenIn: s.junk });
  await nameIt();
  const pulled = await pull(s, s.junk);
  await nameIt();
  return { pulled };
});

it("a fall in an unlisted token is no loss, even where settles name it and nothing explains it", async () => {
  const { film, pulled } = await unlistedPull();
  expect(concluded(await verified(film, without(pulled)))).toEqual({ verdict: "CLEAN", findings: [] });
});

const twoAccusations = filmed(async (s) => {
  const [sent] = await s.together(
    [wallet, s.junk, encode(StandInToken, "transfer", stranger, 1n)],
    [spare, s.usdt, encode(StandInToken, "transferFrom", wallet, spare, units(7))],
  );
  await s.mine();
  return { sent };
});

it("a receipt that an earlier run proved is believed after its block can no longer be", async () => {
  const { film, sent } = await twoAccusations();
  const { text } = await over(exportBundle, film, [film.answer]);
  const { evidence } = unseal("covenant-bundle", JSON.parse(text));
  for (const [hash, known] of Object.entries(evidence.transactions)) known.proven &&= hash === sent.hash;
  const source = { bundle: JSON.parse(seal("covenant-bundle", evidence)) };
  const report = await verified(film, without(sent), { source });
  expect(concluded(report).findings).toContainEqual(["UNEXPLAINED_OUTFLOW", sent.hash]);
});

const hiddenLongAgo = filmed(async (s) => {
  await pull(s);
  await give(s, wallet);
  await s.mine(140);
  await s.pay(1);
});

it("--full does not take an endpoint's recent logs as a sign that it keeps the old", async () => {
  const { film } = await hiddenLongAgo();
  const recentOnly = f.inLogs((logs) => logs.filter(({ blockNumber }) => Number(blockNumber) > film.head - 130));
  expect((await verified(film, [recentOnly], { full: true })).verdict).not.toBe("CLEAN");
});

const twoInABlock = filmed(async (s) => {
  await s.together(...["freeze", "unfreeze"].map((name) => [owner, s.covenant, encode(Covenant, name)]));
});

it("two entries cannot share one place", async () => {
  const { film } = await twoInABlock();
  const { evidence } = unseal("covenant-bundle", JSON.parse((await over(exportBundle, film, [film.answer])).text));
  const [{ transactionIndex, logIndex }, last] = evidence.record.slice(-2);
  const record = evidence.record.with(-1, { ...last, transactionIndex, logIndex });
  const report = await verify({ bundle: JSON.parse(seal("covenant-bundle", { ...evidence, record })) });
  expect(report).toMatchObject({ verdict: "INCOMPLETE", findings: [{ kind: "RECORD_BROKEN" }] });
});

describe("a transaction that a former wallet declares", () => {
  const declared = (act) =>
    filmed(async (s) => {
      await enrol(s, spare);
      const sent = await act(s);
      await s.declare(sent);
      return { sent };
    });
  const strangers = declared((s) => give(s, owner));
  const successors = declared((s) => s.token(spare, s.usdt, "approve", stranger, 1n));
  const permit = declared((s) => s.emitAs(s.usdt, [APPROVAL, word(spare), word(stranger)], word(1n)));
  const pruned = [f.nullReceipts, f.noBlockReceipts];

  it("leaves no gap if it is a stranger's, and its receipt is pruned", async () => {
    const { film } = await strangers();
    expect(gist(await verified(film, pruned))).toEqual(exactly());
  });

  it("still needs its receipt if the enrolled wallet sent it", async () => {
    expect(concluded(await verified((await successors()).film, pruned))).toEqual(UNSURE);
  });

  it("is a gap if its receipt shows a violation and cannot be proven", async () => {
    const { film, sent } = await permit();
    expect(concluded(await verified(film))).toEqual(guilty(["UNKNOWN_APPROVAL", sent.hash]));
    const noHeader = f.answering({ result: null }, isHeaderOf(sent.blockNumber));
    expect(concluded(await verified(film, [noHeader]))).toEqual(UNSURE);
  });
});
