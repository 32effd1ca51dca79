import { readFileSync } from "node:fs";
import { zeroAddress } from "viem";
import { describe, expect, it } from "vitest";
import { seal, unseal } from "../../src/audit/read/evidence.ts";
import { exportBundle, judge, verify } from "../../src/audit/index.ts";
import { give, pull } from "../support/audit/cases/moves.ts";
import * as f from "../support/audit/faults.ts";
import { owner, stranger, wallet } from "../support/audit/stage.ts";
import { exactly, recorded, gist, judged, memoryStore, OUTFLOW, over, verified } from "../support/audit/runs.ts";

const story = recorded(async (s, capture) => {
  await s.pay(10);
  await s.walletTrade();
  const [early, snapshot] = [await capture(), await s.rpc("evm_snapshot")];
  await s.swap({ recipient: stranger });
  await s.pay(3);
  const orphan = await capture();
  await s.rpc("evm_revert", snapshot);
  await s.walletTrade();
  const clean = await capture();
  const bypass = await s.token(wallet, s.usdt, "transfer", stranger, 1n);
  await s.pay(1);
  const guilty = await capture();
  await s.mine(30);
  return { early, orphan, clean, guilty, guilt: [["UNEXPLAINED_OUTFLOW", bypass.hash]] };
});

/** An endpoint that has nothing from before its newest blocks. */
const forgetful = (kept) =>
  f.both(
    f.prunedReceipts(kept),
    f.prunedState(),
    f.noHashIndex,
    f.answering(
      { result: null },
      ({ method, params }, recording) =>
        method === "eth_getBlockByNumber" && params[1] && Number(params[0]) < recording.head - kept,
    ),
  );

const resealed = (format, sealed, change) => {
  const { evidence } = unseal(format, sealed);
  change(evidence);
  return seal(format, evidence);
};

describe("a checkpoint", () => {
  async function after(recording, options = {}) {
    const checkpoints = memoryStore();
    await verified(recording, [], { checkpoints, ...options });
    return { checkpoints };
  }

  it("lets the next run read only what is new", async () => {
    const { early, clean, guilty, guilt } = await story();
    const options = await after(early);
    const onlyNew = (recording, since) => [forgetful(recording.head - since.head - 1)];
    expect((await verified(clean, onlyNew(clean, early))).verdict).toBe("INCOMPLETE");
    expect(gist(await verified(clean, onlyNew(clean, early), options))).toEqual(exactly());
    expect(gist(await verified(guilty, onlyNew(guilty, clean), options))).toEqual(exactly(guilt));
    expect(gist(await verified(guilty, [forgetful(0)], options))).toEqual(exactly(guilt));
  });

  it("is dropped once its block has left the chain", async () => {
    const { orphan, clean, early } = await story();
    for (const recording of [clean, early])
      expect(gist(await verified(recording, [], await after(orphan)))).toEqual(exactly());
  });

  it("is not used past an endpoint's newest final block", async () => {
    const { guilty, clean } = await story();
    expect(gist(await verified(guilty, [f.finalizedAt(clean.head)], await after(guilty)))).toEqual(exactly());
  });

  it.each([
    ["cut short", (text) => text.slice(0, 1000)],
    ["empty", () => ""],
    ["altered", (text) => text.replaceAll('"value":"0"', '"value":"1"')],
    ["of a later version", (text) => text.replace('"version":1', '"version":2')],
    [
      "of another Covenant",
      (text) =>
        resealed("covenant-checkpoint", JSON.parse(text), (evidence) =>
          Object.assign(evidence, { covenant: stranger, record: evidence.record.slice(1) }),
        ),
    ],
  ])("is dropped if it is %s", async (_, damage) => {
    const { early, clean } = await story();
    const { checkpoints } = await after(early);
    for (const [key, text] of checkpoints.texts) checkpoints.save(key, damage(text));
    expect(gist(await verified(clean, [], { checkpoints }))).toEqual(exactly());
  });

  const hidden = recorded(async (s, capture) => {
    await s.mine(2);
    const [before, pulled] = [await capture(), await pull(s)];
    const between = await capture();
    await give(s, wallet);
    const after = await capture();
    await s.mine(140);
    return { before, between, after, guilt: [["UNEXPLAINED_OUTFLOW", pulled.hash]] };
  });

  it("remembers a shortfall that a gift later makes up, even if its transaction was never found", async () => {
    const { before, between, after, recording } = await hidden();
    const checkpoints = memoryStore();
    const verdicts = [];
    for (const one of [before, between, after, recording, recording]) {
      const faults = one === before ? [] : [forgetful(-1)];
      verdicts.push((await verified(one, faults, { checkpoints })).verdict);
    }
    expect(verdicts).toEqual(["CLEAN", "VIOLATION", "VIOLATION", "VIOLATION", "VIOLATION"]);
  });

  it("of a plain run does not stand in for --full, and one of --full goes on where it ended", async () => {
    const { before, recording, guilt } = await hidden();
    expect(gist(await verified(recording, [], { ...(await after(recording)), full: true }))).toEqual(exactly(guilt));
    expect(gist(await verified(recording, [], { ...(await after(before, { full: true })), full: true }))).toEqual(
      exactly(guilt),
    );
    expect(
      gist(await verified(recording, [forgetful(-1)], { ...(await after(recording, { full: true })), full: true })),
    ).toEqual(exactly(guilt));
  });

  it("keeps a receipt that the endpoint has since lost", async () => {
    const { between, recording, guilt } = await hidden();
    const lost = f.answering(
      { result: null },
      ({ method, params: [first] }) =>
        method.includes("Receipt") && (first === guilt[0][1] || Number(first) === between.head),
    );
    expect(gist(await verified(recording, [lost], { ...(await after(between)), full: true }))).toEqual(exactly(guilt));
  });

  it("made into a bundle keeps what only --full had found", async () => {
    const { recording, guilt } = await hidden();
    const { text } = await over(exportBundle, recording, [recording.answer], await after(recording, { full: true }));
    expect(gist(await verified(recording, [forgetful(5)], { source: { bundle: JSON.parse(text) } }))).toEqual(
      exactly(guilt),
    );
  });

  it("does not grow while nothing happens", async () => {
    const { guilty, recording } = await story();
    const { checkpoints } = await after(guilty);
    for (let block = guilty.head + 1; block < guilty.head + 5; block += 1) {
      await verified(recording, [f.finalizedAt(block)], { checkpoints });
    }
    const { readings } = JSON.parse([...checkpoints.texts.values()][0]).evidence;
    expect(readings.map(({ block }) => block - guilty.head)).toEqual([0, 4]);
  });
});

describe("a bundle", () => {
  const bundleOf = async (recording, options) =>
    JSON.parse((await over(exportBundle, recording, [recording.answer], options)).text);
  const trust = ({ notes }) => notes.find(({ kind }) => kind === "TRUST").message;

  it("gives the same verdicts with no endpoint, and says that all was taken on trust", async () => {
    const { clean, guilty, guilt } = await story();
    const report = await verify({ bundle: await bundleOf(guilty) });
    expect(gist(report)).toEqual(exactly(guilt));
    expect(trust(report)).toMatch(/No endpoint was asked.*taken on trust/);
    const bundle = await bundleOf(clean);
    expect(gist(await verify({ bundle }))).toEqual(exactly());
    const { decisions, build } = await judged(clean);
    expect(await judge({ bundle })).toMatchObject({ verdict: "CLEAN", decisions, build });
  });

  it("answers for --full only if it was made with it", async () => {
    const { clean } = await story();
    expect((await verify({ bundle: await bundleOf(clean) }, { full: true })).verdict).toBe("INCOMPLETE");
    expect(gist(await verify({ bundle: await bundleOf(clean, { full: true }) }, { full: true }))).toEqual(exactly());
  });

  it("fills in what the endpoints have pruned, and counts it", async () => {
    const { recording, guilty, guilt } = await story();
    const [source, checkpoints] = [{ bundle: await bundleOf(guilty) }, memoryStore()];
    expect((await verified(recording, [forgetful(5)])).verdict).toBe("INCOMPLETE");
    const report = await verified(recording, [forgetful(5)], { source, checkpoints });
    expect(gist(report)).toEqual(exactly(guilt));
    expect(trust(report)).toMatch(/hash to the live record's head. Taken on the bundle's word: \d+ facts/);
    expect(checkpoints.texts.size).toBe(0);
    expect(trust(await verified(recording, [], { source }))).toMatch(/Nothing was taken on trust/);
    expect((await judged(recording, [forgetful(5)], { source })).verdict).toBe("CLEAN");
  });

  const released = recorded(async (s) => {
    await s.walletTrade();
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.swap();
    await s.declare(await s.swap());
    await s.mine(9);
  });

  it("remembers the nonce of a wallet at its release", async () => {
    const [{ recording, base }, checkpoints] = [await released(), memoryStore()];
    const noBodies = f.answering({ result: null }, ({ params }) => params[1] === true);
    expect(gist(await verified(recording, [f.logsOff, noBodies]))).toEqual(exactly());
    await verified(base, [], { checkpoints });
    const source = { bundle: await bundleOf(recording, { checkpoints }) };
    expect(gist(await verified(recording, [forgetful(5)], { source }))).toEqual(exactly());
  });

  const seized = recorded(async (s) => {
    await s.call(owner, "enrolWallet", zeroAddress);
    const seizure = await s.token(owner, s.usdt, "seize", s.vault, 1n);
    await give(s, s.vault);
    return { seizure };
  });

  it("keeps a seizure from the Vault that only --full had found", async () => {
    const { recording, seizure } = await seized();
    const source = { bundle: await bundleOf(recording, { full: true }) };
    expect(gist(await verified(recording, [], { source }))).toEqual(exactly([["UNEXPLAINED_OUTFLOW", seizure.hash]]));
  });

  it("accuses nobody on a receipt that could not be proven when it was made", async () => {
    const { clean, usdt } = await story();
    const forged = f.changing("eth_getTransactionReceipt", (one) => f.withLogs(one, [...one.logs, f.theft(usdt, one)]));
    const { text } = await over(exportBundle, clean, [f.behind(clean, forged, f.noBlockReceipts)]);
    const source = { bundle: JSON.parse(text) };
    for (const report of [await verify(source), await verified(clean, [forgetful(-1)], { source })]) {
      expect(report).toMatchObject({ verdict: "INCOMPLETE", findings: [] });
    }
  });

  it("cannot hide what came after it", async () => {
    const { recording, early, guilt } = await story();
    expect(gist(await verified(recording, [], { source: { bundle: await bundleOf(early) } }))).toEqual(exactly(guilt));
  });

  it("cannot hide a bypass from endpoints that still have it", async () => {
    const { guilty, guilt } = await story();
    const whitewash = ({ transactions }) => Object.assign(transactions[guilt[0][1]].receipt, { status: 0, logs: [] });
    const bundle = JSON.parse(resealed("covenant-bundle", await bundleOf(guilty), whitewash));
    expect(gist(await verified(guilty, [], { source: { bundle } }))).toEqual(exactly(guilt));
    // The balances on the record give it away even then, although they cannot name the transaction.
    expect((await verify({ bundle })).verdict).toBe("VIOLATION");
  });

  it("of an abandoned branch is broken, and one that runs past the endpoints is incomplete", async () => {
    const { orphan, clean, guilty } = await story();
    const broken = await verified(clean, [], { source: { bundle: await bundleOf(orphan) } });
    expect(broken.verdict).toBe("INCOMPLETE");
    const ahead = await verified(clean, [], { source: { bundle: await bundleOf(guilty) } });
    expect(ahead).toMatchObject({ verdict: "INCOMPLETE", gaps: [{ fromBlock: clean.head + 1, toBlock: guilty.head }] });
  });

  it.each([
    ["has a figure changed", (bundle) => JSON.stringify(bundle).replace('"value":"0"', '"value":"1"')],
    ["has lost an entry", (bundle) => resealed("covenant-bundle", bundle, ({ record }) => record.pop())],
    [
      "has an entry changed",
      (bundle) => resealed("covenant-bundle", bundle, ({ record }) => record.push(f.altered(record.pop()))),
    ],
    [
      "has an entry in another block",
      (bundle) => resealed("covenant-bundle", bundle, ({ record }) => (record[3].blockNumber += 1)),
    ],
    [
      "has its last entry in another block",
      (bundle) => resealed("covenant-bundle", bundle, ({ record }) => (record.at(-1).blockNumber += 1)),
    ],
    ["has no closing balances", (bundle) => resealed("covenant-bundle", bundle, ({ pin }) => (pin.block += 1))],
    [
      "names another Covenant",
      (bundle) => resealed("covenant-bundle", bundle, (evidence) => (evidence.covenant = stranger)),
    ],
    ["names another Vault", (bundle) => resealed("covenant-bundle", bundle, (evidence) => (evidence.vault = stranger))],
  ])("is broken if it %s", async (_, damage) => {
    const bundle = JSON.parse(damage(await bundleOf((await story()).clean)));
    for (const audit of [verify, judge]) {
      expect(await audit({ bundle })).toMatchObject({ verdict: "INCOMPLETE", findings: [{ kind: "RECORD_BROKEN" }] });
    }
  });

  it.each([
    ["the Vault's balance", ({ vault }) => (vault.balance += 1n)],
    ["the Vault's book", ({ vault }) => (vault.book -= 1n)],
    ["the Vault's withdrawals", ({ vault }) => (vault.withdrawn += 1n)],
    ["the wallet's balance", (funds) => (funds.wallet += 1n)],
  ])("is broken, at its own block or a later one, if it closes with a false figure for %s", async (_, falsify) => {
    const { early, clean } = await story();
    const text = resealed("covenant-bundle", await bundleOf(early), ({ readings }) => falsify(readings[0].funds[0]));
    for (const recording of [early, clean]) {
      expect(await verified(recording, [], { source: { bundle: JSON.parse(text) } })).toMatchObject({
        verdict: "INCOMPLETE",
        findings: [{ kind: "RECORD_BROKEN", message: expect.stringContaining("closing balances") }],
      });
    }
  });

  it("has its closing balances taken on trust only where they are pruned, and need not give them all", async () => {
    const { early, clean, vault } = await story();
    const partial = resealed(
      "covenant-bundle",
      await bundleOf(early),
      ({ readings }) => delete readings[0].funds[0].vault,
    );
    const source = { bundle: JSON.parse(partial) };
    const oldVault = f.answering(
      f.error("pruned"),
      ({ params: [call, at] }) => call?.to === vault && Number(at) === early.head,
    );
    const reports = [await verified(clean, [], { source }), await verified(clean, [oldVault], { source })];
    expect(reports.map(gist)).toEqual([exactly(), exactly()]);
    expect(reports.map(trust)).toEqual([
      expect.stringMatching(/Nothing was taken/),
      expect.stringMatching(/: 1 fact /),
    ]);
  });

  it("costs no second reading of the balances at the newest block, which a node may have pruned by then", async () => {
    const { early, vault } = await story();
    const readings = ({ network }) => network.calls.filter(({ params }) => params[0]?.to === vault).length;
    const source = { bundle: await bundleOf(early) };
    expect(readings(await verified(early, [], { source }))).toBe(readings(await verified(early)));
  });

  it("has a deployment's names only if it is given them", async () => {
    const [{ early }, accounts] = [await story(), { owner }];
    expect((await bundleOf(early)).evidence).not.toHaveProperty("names");
    expect((await bundleOf(early, { names: { accounts } })).evidence.names).toEqual({ accounts, payees: {} });
  });

  const short = recorded((s) => s.token(owner, s.usdt, "seize", s.vault, 1n));

  it("cannot hide a deficit behind false closing balances", async () => {
    const { recording } = await short();
    const whole = ({ readings }) => readings[0].funds.forEach(({ vault }) => (vault.balance = vault.book));
    const bundle = JSON.parse(resealed("covenant-bundle", await bundleOf(recording), whole));
    expect(gist(await verified(recording, [], { source: { bundle } }))).toMatchObject({
      verdict: "VIOLATION",
      findings: [["RECORD_BROKEN", undefined], OUTFLOW],
    });
  });

  it("is whole with its keys in another order", async () => {
    const reversed = (_, field) =>
      field?.constructor === Object ? Object.fromEntries(Object.entries(field).toReversed()) : field;
    const bundle = JSON.parse(JSON.stringify(await bundleOf((await story()).clean), reversed));
    expect((await verify({ bundle })).verdict).toBe("CLEAN");
  });

  it("is refused if it is of another Covenant, chain or version", async () => {
    const { clean } = await story();
    const bundle = await bundleOf(clean);
    expect((await verify({ bundle, covenant: clean.covenant, chainId: 31_337 })).verdict).toBe("CLEAN");
    await expect(verify({ bundle, covenant: stranger })).rejects.toMatchObject({ code: "WRONG_BUNDLE" });
    await expect(verify({ bundle, chainId: 56 })).rejects.toMatchObject({ code: "WRONG_BUNDLE" });
    await expect(verify({ bundle: { ...bundle, version: 2 } })).rejects.toThrow(/reads version 1/);
    await expect(verify({ bundle: [] })).rejects.toMatchObject({ code: "BAD_FORMAT" });
  });
});

describe("the samples of version 1", () => {
  const sample = (name) => JSON.parse(readFileSync(new URL(`../samples/${name}-v1.json`, import.meta.url), "utf8"));

  it("still open", async () => {
    const bundle = sample("bundle");
    expect(await verify({ bundle })).toMatchObject({ verdict: "CLEAN", records: 20 });
    expect((await judge({ bundle })).decisions.map(({ agrees }) => agrees)).toEqual([true, true, true]);
    expect(unseal("covenant-checkpoint", sample("checkpoint"))).toMatchObject({
      isIntact: true,
      evidence: { head: { count: 20 } },
    });
  });
});
