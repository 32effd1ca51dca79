// What is still concluded, and what is not, when an endpoint cannot bear out a part of what it said.
import { expect, it } from "vitest";
import { exportBundle, verify } from "../../src/audit/index.ts";
import { seal, unseal } from "../../src/audit/evidence.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { give, pull } from "../../tools/audit/acts/moves.ts";
import * as f from "../../tools/audit/faults.ts";
import { encode, owner, stranger, wallet } from "../../tools/audit/stage.ts";
import { concluded, filmed, guilty, OUTFLOW, over, verified, without } from "./support.ts";

const isHeaderOf =
  (block) =>
  ({ method, params }) =>
    method === "eth_getBlockByNumber" && Number(params[0]) === block;

const pulledBesideSwap = filmed(async (s) => {
  const [commit, swap, pulled] = [await s.commit(), await s.swap(), await pull(s)];
  await s.settle(commit, swap);
  return { swap, pulled };
});

it("a loss stands beside a swap whose block cannot be proven, since the wallet's own settle bears the swap out", async () => {
  const { film, swap, pulled } = await pulledBesideSwap();
  const faults = [...without(pulled), f.answering({ result: null }, isHeaderOf(swap.blockNumber))];
  expect(concluded(await verified(film, faults))).toEqual(guilty(OUTFLOW));
});

const sentAway = filmed(async (s) => ({ sent: await s.token(wallet, s.junk, "transfer", stranger, 1n) }));

it("a block that is proven at the second asking is believed", async () => {
  const { film, sent } = await sentAway();
  let asked = 0;
  const isFirstProof = (call) =>
    call.method === "eth_getBlockReceipts" && Number(call.params[0]) === sent.blockNumber && asked++ < 1;
  const faults = [
    f.answering({ result: [] }, isFirstProof),
    f.answering({ result: null }, (call) => asked === 1 && isHeaderOf(sent.blockNumber)(call) && asked++),
  ];
  expect(concluded(await verified(film, faults))).toEqual(guilty(["UNEXPLAINED_OUTFLOW", sent.hash]));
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
