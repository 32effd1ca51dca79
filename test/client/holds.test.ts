import { join } from "node:path";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { describe, expect, test } from "vitest";
import { decisionInWords } from "../../scripts/cli/decision.ts";
import { judge, verify } from "../../src/audit/index.ts";
import { memoryJournal } from "../../src/chain/journal.ts";
import { chainTime } from "../../src/chain/node.ts";
import { REAL_TRANSPORT } from "../../src/chain/rpc/http.ts";
import { DAY, secondsOf } from "../../src/core/time.ts";
import { accountSigner, Covenant, Hold, Intent, Payment, Relay } from "../../src/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { messageOf, paying, rulesOn } from "./rules.ts";

const sandbox = useSandbox({
  async prepare(world) {
    const { limits } = await Covenant.state(world.connection);
    await rulesOn(world).asOwner("setOwnerLimits", [{ ...limits, approvalAbove: 20_000_000n }]);
  },
});
const { asOwner, preview, setConditions } = rulesOn(sandbox);
const owner = () => sandbox.as("owner");
const pay = (usd, more = {}, options = {}) =>
  Payment.send(sandbox.connection, sandbox.as("agent"), { ...paying("vendor-01", usd), ...more }, options);
const spent = async () => (await Covenant.status(sandbox.connection)).spent.totalUsd;
const holds = () => Hold.list(sandbox.connection);
const outcomeOf = (intent) => Intent.outcome(sandbox.connection, intent);
const keyWithNoGas = () => accountSigner(sandbox.connection.node, privateKeyToAccount(generatePrivateKey()));

describe("a reference", () => {
  test("pasted in any spelling is held, and names the first payment", async () => {
    const { tx } = await pay("5", { ref: "RÉF 2026-7", memo: "hosting" });
    for (const ref of ["réf 2026-7", " RE\u0301F\u00a02026\u20137\u200b", "ＲÉＦ  2026-7\n"]) {
      const again = await preview({ ...paying("vendor-01", "6"), ref });
      expect(again).toMatchObject({
        outcome: "held",
        causes: ["ReferenceUsed"],
        repeatOf: tx,
        retryAt: null,
        maxUsd: "0",
      });
    }
    expect((await pay("5", { ref: "RÉF 2026-8" })).execution).toBe("completed");
  });

  test("that is required, or too long, says what to do", async () => {
    await setConditions({ requireReference: true });
    expect(messageOf(await pay("5"))).toBe(
      "The mandate needs a reference, such as the invoice's number, on every payment. Give one as `ref`, or with --ref.",
    );
    await expect(pay("5", { ref: "é".repeat(33) })).rejects.toThrow("has 66 bytes, and may have 64");
  });

  test("that was paid while its twin waited is approved again only on purpose", async () => {
    const [first, second] = [await pay("30", { ref: "7" }), await pay("31", { ref: "7" })];
    await Hold.approve(sandbox.connection, owner(), first.intent, { send: true });
    await expect(Hold.approve(sandbox.connection, owner(), second.intent)).rejects.toMatchObject({
      code: "PAID_MEANWHILE",
    });
    const { outcome } = await Hold.approve(sandbox.connection, owner(), second.intent, { payAgain: true, send: true });
    expect(outcome.decision.execution).toBe("completed");
  });
});

describe("a hold", () => {
  test("shows who asked and for what, outlasts a weekend, and says when it would not pass", async () => {
    const { intent } = await pay("30", { ref: "INV-7", memo: "two\nlines" });
    const [hold] = await holds();
    expect(hold).toMatchObject({ intent, agent: "agent", ref: "INV-7", memo: "two lines", wouldPass: true, quorum: 1 });
    expect(Math.round((secondsOf(hold.deadline) - secondsOf(hold.askedAt)) / DAY)).toBe(7);
    const signed = await Payment.sign(sandbox.connection, sandbox.as("agent"), paying("vendor-01", "1"));
    const now = await chainTime(sandbox.connection.node);
    expect(Math.round((signed.intent.header.deadline - now) / DAY)).toBe(1);

    await Covenant.freeze(sandbox.connection, owner());
    expect(await holds()).toMatchObject([{ wouldPass: false, obstacles: ["Frozen"] }]);
    expect((await Hold.approve(sandbox.connection, owner(), intent, { send: true })).outcome.state).toBe("approved");
    await sandbox.warpTo(secondsOf(hold.deadline));
    expect(await outcomeOf(intent)).toMatchObject({
      state: "lapsed",
      summary: `It expired at ${hold.deadline}. Ask anew.`,
    });
  });

  test("that is asked for again is pointed to, and once approved is paid, once", async () => {
    const { intent, tx } = await pay("30");
    expect(await pay("30")).toMatchObject({ outcome: "held", intent, tx, heldAlready: true });
    expect(await holds()).toHaveLength(1);
    await Hold.approve(sandbox.connection, owner(), intent);
    expect(await pay("30")).toMatchObject({ intent, execution: "completed" });
    const third = await pay("30");
    expect([third.outcome, third.intent === intent]).toEqual(["held", false]);
  });

  test("is answered by keys with no gas, and both audits follow", async () => {
    const [cfo, treasurer] = [keyWithNoGas(), keyWithNoGas()];
    await asOwner("setApprovers", [[cfo.address, treasurer.address], 2]);
    const [wanted, unwanted] = [await pay("30", { ref: "1" }), await pay("40", { memo: "gift" })];
    const relay = (answers) => Hold.relay(sandbox.connection, sandbox.as("relayer"), answers, { send: true });
    const approvalBy = (key) => Hold.signApproval(sandbox.connection, key, wanted.intent);

    await expect(approvalBy(owner())).rejects.toMatchObject({ code: "NOT_APPROVER" });
    expect((await relay([await approvalBy(cfo)])).outcome).toMatchObject({
      state: "held",
      hold: { votes: [{ by: cfo.address }] },
    });
    expect((await relay([await approvalBy(treasurer)])).outcome).toMatchObject({
      state: "allowed",
      decision: { execution: "completed" },
    });

    await relay([await Hold.signRejection(sandbox.connection, cfo, unwanted.intent, { note: "No gifts" })]);
    expect(await outcomeOf(unwanted.intent)).toMatchObject({
      state: "rejected",
      rejection: { by: cfo.address, note: "No gifts" },
    });
    await expect(Hold.find(sandbox.connection, unwanted.intent)).rejects.toThrow("was rejected");
    expect(await holds()).toEqual([]);
    const again = await Hold.submit(sandbox.connection, sandbox.as("agent"), unwanted.intent);
    expect([again.outcome, again.tx]).toEqual(["denied", undefined]);
    expect(again.explanations[0].message).toMatch(/rejected it at .*, for good\. The note: "No gifts"$/);

    const source = { covenant: sandbox.connection.covenant, rpc: [sandbox.url] };
    const [judged, verified] = [await judge(source), await verify(source)];
    expect([judged.verdict, verified.verdict, judged.decisions.length]).toEqual(["CLEAN", "CLEAN", 3]);
  });

  describe("where approvers decide", () => {
    const approvers = ["owner", "council-1", "council-2"];
    const heldForTwoOfThree = async () => {
      await asOwner("setApprovers", [approvers.map((name) => sandbox.as(name).address), 2]);
      return pay("30");
    };

    test("names them, and not the owner alone", async () => {
      const who = "any 2 of the owner, council-1 and council-2";
      const held = await heldForTwoOfThree();
      expect(messageOf(held)).toBe(`$30 is over the $20 that may go without the approval of ${who}.`);
      expect(decisionInWords(held)).toMatch(new RegExp(`Held for ${who}[^]*An approver votes with`));
      await pay("5");
      expect(messageOf(await pay("5"))).toContain(`ask ${who} to approve it`);
    });

    test("takes back only the signer's own vote, and says if the others' are still enough", async () => {
      const { intent } = await heldForTwoOfThree();
      const now = await chainTime(sandbox.connection.node);
      const vote = (name, days) =>
        Hold.approve(sandbox.connection, sandbox.as(name), intent, { until: now + days * DAY });
      const takeBack = (name) => Hold.unapprove(sandbox.connection, sandbox.as(name), intent);
      await vote("owner", 1);
      await vote("council-1", 3);
      const refused = await sandbox.cli(["approve", intent, "--revoke", "--as", "council-2", "--json"]);
      expect([refused.status, refused.json.error.code]).toEqual([2, "NOT_APPROVED"]);
      await expect(takeBack("stranger")).rejects.toMatchObject({ code: "NOT_APPROVER" });

      await vote("council-2", 2);
      const { approvedUntil } = await takeBack("owner");
      expect([secondsOf(approvedUntil), (await holds())[0].approvedUntil]).toEqual([now + 2 * DAY, approvedUntil]);
      expect((await takeBack("council-1")).approvedUntil).toBeNull();
      expect(await holds()).toMatchObject([{ approvedUntil: null, votes: [{ name: "council-2" }] }]);
    });
  });

  test("is listed, signed for, carried out and rejected from the command line", async () => {
    const held = await sandbox.cli([
      "pay",
      "vendor-01",
      "30",
      "--ref",
      "INV-7",
      "--memo",
      "hosting",
      "--deadline",
      "3d",
    ]);
    expect(held.status).toBe(4);
    const listed = await sandbox.cli(["holds"]);
    expect(listed.stdout).toMatch(/Asked by agent at .*\n.*Pay 30 USDT to vendor-01.*\n {2}Reference: INV-7\n/);
    const [{ intent, deadline, askedAt }] = await holds();
    expect(Math.round((secondsOf(deadline) - secondsOf(askedAt)) / DAY)).toBe(3);

    const file = join(scratchFolder(), "approval.json");
    await sandbox.cli(["approve", intent, "--sign", file]);
    expect(await sandbox.cli(["submit", file, "--send"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Paid 30 USDT"),
    });

    const other = await pay("40");
    const rejected = await sandbox.cli(["reject", other.intent, "--note", "No"]);
    expect(rejected).toMatchObject({ status: 0, stdout: expect.stringContaining("owner rejected it") });
  });
});

describe("a request that meets its own hold is paid once", () => {
  const approve = (intent, options = {}) => Hold.approve(sandbox.connection, owner(), intent, options);
  const aDayLater = async () => sandbox.warpTo((await chainTime(sandbox.connection.node)) + DAY);
  const withId = (more = {}) => ({ journal: memoryJournal(), id: "order-2", ...more });
  const relayer = () =>
    Relay.create(
      () => sandbox.connection,
      () => sandbox.as("relayer"),
      { journal: memoryJournal() },
    );
  /** A second order like the first, which nothing would hold once the repeat window has passed. */
  async function secondOrder() {
    await pay("5");
    const held = await pay("5");
    expect(held.reasons).toEqual(["Repeat"]);
    return held;
  }

  test("where its id was pointed to the hold", async () => {
    const [{ intent, tx }, options] = [await secondOrder(), withId()];
    await pay("5", {}, options);
    await approve(intent, { send: true });
    await aDayLater();
    expect(await pay("5", {}, options)).toMatchObject({
      outcome: "held",
      intent,
      tx,
      heldAlready: true,
      resumed: true,
    });
    await expect(pay("6", {}, options)).rejects.toMatchObject({ code: "ID_REUSED" });
    expect([await spent(), await Covenant.unfinished(sandbox.connection, options)]).toEqual(["10", []]);
  });

  test("where the hold is approved, and a new request would pass by now", async () => {
    const { intent } = await secondOrder();
    await aDayLater();
    await approve(intent);
    expect(await pay("5")).toMatchObject({ intent, execution: "completed" });
    expect([await spent(), await holds()]).toEqual(["10", []]);
  });

  test("where its id found the approved hold blocked, and someone else sent that later", async () => {
    const [{ intent }, options] = [await secondOrder(), withId()];
    await approve(intent);
    await Covenant.freeze(sandbox.connection, owner());
    expect((await pay("5", {}, options)).reasons).toEqual(["Frozen"]);
    await Covenant.unfreeze(sandbox.connection, owner());
    await Hold.submit(sandbox.connection, sandbox.as("agent"), intent);
    await aDayLater();
    expect(await pay("5", {}, options)).toMatchObject({ intent, reasons: ["AlreadyUsed"] });
    expect(await spent()).toBe("10");
  });

  test("through a relayer, and is told so once the agent has gas of its own", async () => {
    const [{ intent }, options] = [await secondOrder(), withId()];
    await approve(intent);
    const submit = (more) => Hold.submit(sandbox.connection, sandbox.as("agent"), intent, { ...options, ...more });
    const { tx } = await submit({ relayer: relayer() });
    expect(await submit({})).toMatchObject({ tx, execution: "completed", resumed: true });
  });

  test("and a hold that a new request has overtaken says so", async () => {
    await secondOrder();
    expect((await holds())[0].paidSince).toBeUndefined();
    await aDayLater();
    await pay("5");
    expect(secondsOf((await holds())[0].paidSince)).toBe(Number((await sandbox.connection.node.getBlock()).timestamp));
  });

  test("and nobody is told to ask anew for it, even while it is being paid", async () => {
    const { intent } = await pay("30");
    let sending: ReturnType<typeof approve> | undefined;
    const watcher = await Covenant.connect(
      { covenant: sandbox.connection.covenant, rpc: [sandbox.url] },
      {
        transport: {
          ...REAL_TRANSPORT,
          async fetch(url, request) {
            if (request.body.includes("eth_getLogs")) await (sending ??= approve(intent, { send: true }));
            return fetch(url, request);
          },
        },
      },
    );
    expect(["held", "allowed"]).toContain((await Intent.outcome(watcher, intent)).state);
    const { tx } = await sending!;
    await expect(approve(intent, { send: true })).rejects.toThrow(
      `was carried out in ${tx}, so it needs no answer. Do not ask for it again.`,
    );
  });
});
