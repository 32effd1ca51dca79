// A request says what the chain says, and why it waits.
import { expect, it } from "vitest";
import { deskChainOf } from "../../src/desk/chain.ts";
import { createGuard } from "../../src/desk/guard/guard.ts";
import { agreeableOwner, attend, warningsFor } from "../../src/desk/index.ts";
import { memoOf } from "../../src/desk/texts.ts";
import { Grant, Hold, Intent, Mandate } from "../../src/index.ts";
import { statement } from "../../src/reports/index.ts";
import { buy } from "../../src/scenarios/desk/arena.ts";
import { moved } from "../../src/scenarios/story.ts";
import { useSandbox } from "../support/sandbox.ts";
import { version1World } from "../support/version1.ts";
import { sample } from "./fixtures.ts";
import { approve, asOwner, changeMandate, deskOn, paying } from "./support.ts";

const world = useSandbox();

const ask = async (desk, list = "a VPS") => desk.advance((await desk.open({ list })).id);
const warnings = async (request) => (await warningsFor(world.connection, request)).map(({ message }) => message);
const holdAbove5 = (on = world) => changeMandate(on, { limits: { approvalAbove: 5_000_000n } });
const stateOnChain = async ({ intentHash }) => (await Intent.outcome(world.connection, intentHash)).state;
const setGas = (value) => world.anvil.setBalance({ address: world.as("agent").address, value });

it("names the items and their terms in the statement", async () => {
  const { id, totalUsd } = await buy(world, await deskOn(world), "a small VPS and a mailbox, 3 months each");
  expect(totalUsd).toBe("41.7");
  const line = (await statement(world.deployment)).lines.at(-1);
  expect(line).toMatchObject({ ref: `desk-${id}`, memo: "1 × Small VPS for 3 months; 1 × Mailbox for 3 months" });
  const many = Array.from({ length: 50 }, () => ({ item: "object-storage", quantity: 2, periods: 1 }));
  expect(memoOf(many, sample.catalogue)).toMatch(/^2 TB of Object storage for 1 month; .{200,230}; 43 more$/);
});

it("warns of a list that was asked twice, and pays it twice only for an approval that knew", async () => {
  const desk = await deskOn(world);
  const [first, second] = await Promise.all([ask(desk, "one large VPS"), ask(desk, "a large VPS")]);
  const [original, twin] = first.repeats ? [second, first] : [first, second];
  expect([await warnings(original), await warnings(twin)]).toEqual([[], [expect.stringContaining(original.id)]]);
  const { changes } = await moved(world, async () => {
    for (const request of [first, second]) await approve(world, request);
    for (const { id } of [original, twin]) await desk.advance(id);
  });
  expect(changes["vault USDT"]).toBe(-23n * 10n ** 18n);
  expect(desk.get(twin.id)).toMatchObject({ state: "awaiting-approval", message: expect.stringContaining("twice") });
  expect(await warnings(twin)).toEqual([expect.stringContaining("paid already")]);
  expect((await attend(desk, twin.id, agreeableOwner(world.as("owner")))).state).toBe("paid");

  await world.warpTo((await desk.ledger.now()) + (await desk.ledger.terms()).repeatWindow + 60);
  expect(await warnings(await ask(desk, "one large VPS"))).toEqual([]);
});

it("rejects the hold of a cancelled request, and cancels one whose hold the owner rejects", async () => {
  await holdAbove5();
  const desk = await deskOn(world);
  const cancelled = await desk.cancel((await ask(desk, "a domain")).id);
  expect([cancelled.state, await stateOnChain(cancelled), desk.unfinished()]).toEqual(["cancelled", "rejected", []]);

  const { id, intentHash } = await ask(desk);
  await Hold.reject(world.connection, world.as("owner"), intentHash);
  expect([(await desk.advance(id)).state, desk.unfinished()]).toEqual(["cancelled", []]);
});

it("says that the agent has no gas, can be cancelled then, and rejects the hold once there is some", async () => {
  await holdAbove5();
  const desk = await deskOn(world);
  const request = await ask(desk);
  await approve(world, request);
  await setGas(0n);
  await expect(desk.advance(request.id)).rejects.toThrow("gas");
  expect(desk.get(request.id)).toMatchObject({ state: "approved", stall: expect.stringContaining("gas") });
  expect((await desk.cancel(request.id)).stall).toContain(`covenant reject ${request.intentHash}`);
  await setGas(10n ** 18n);
  expect(desk.unfinished()).toEqual([request.id]);
  expect([(await desk.advance(request.id)).stall, await stateOnChain(request)]).toEqual([undefined, "rejected"]);
});

it("says that the Guard is down, and rejects the hold of a basket that it later refuses", async () => {
  await holdAbove5();
  const guard = createGuard(sample, deskChainOf(world.connection));
  const desk = await deskOn(world, { guard });
  const request = await ask(desk);
  await approve(world, request);
  guard.checkBasket = () => Promise.reject(new Error("The Guard is unavailable."));
  await expect(desk.advance(request.id)).rejects.toThrow();
  expect(desk.listOpen()).toMatchObject([{ stall: "The Guard is unavailable." }]);
  guard.checkBasket = async () => ({ findings: [{ rule: "R-21", reason: "No room." }], intent: null });
  expect([(await desk.advance(request.id)).state, await stateOnChain(request)]).toEqual(["blocked", "rejected"]);
});

it("warns of a freeze, and keeps the approval until it is lifted", async () => {
  const desk = await deskOn(world);
  const request = await ask(desk);
  await asOwner(world, "freeze");
  expect(await warnings(request)).toEqual([expect.stringMatching(/frozen/i)]);
  await approve(world, request);
  expect(await desk.advance(request.id)).toMatchObject({ state: "approved", stall: expect.stringMatching(/frozen/i) });
  await asOwner(world, "unfreeze");
  const { result, changes } = await moved(world, () => desk.advance(request.id));
  expect([result.state, result.stall, changes]).toEqual(["paid", undefined, paying({ "vendor-01": 12 })]);
});

it("lists a waiting request behind 201 newer ones", async () => {
  const desk = await deskOn(world, { ledger: { ...deskChainOf(world.connection), now: async () => 1_796_137_200 } });
  const { id } = await ask(desk);
  for (let count = 0; count < 201; count++)
    await desk.advance((await desk.open({ list: "a yacht", token: "USDT" })).id);
  expect(desk.listOpen()).toMatchObject([{ id }]);
});

it("buys round a payee whose budget is spent, and names the budget that a basket is over", async () => {
  const { connection } = world;
  const { mandate } = await Mandate.amend(connection, "Pay vendor-01 at most $20 a month. Spend at most $50 a week.");
  await Mandate.apply(connection, world.as("owner"), mandate);
  const desk = await deskOn(world);
  expect((await ask(desk, "two VPS")).lines).toMatchObject([{ vendor: "vendor-02" }]);
  expect((await ask(desk, "five VPS")).findings).toContainEqual(
    expect.objectContaining({ rule: "R-21", reason: expect.stringContaining("$50 a week for everything") }),
  );
});

it("has the Guard refuse what is over the budget of the grant that pays", async () => {
  await Grant.edit(world.connection, world.as("owner"), 1, { budgets: { week: "10" } });
  expect(await ask(await deskOn(world))).toMatchObject({
    state: "blocked",
    findings: [{ rule: "R-21", reason: expect.stringContaining("$10 a week for agent") }],
  });
});

it("on version 1 says that a cancelled hold stands, and shows it as paid if another door pays it", async () => {
  const old = { ...world, ...(await version1World(world, { enrol: false })) };
  await holdAbove5(old);
  const desk = await deskOn(old);
  const request = await ask(desk);
  expect(request.intent.ref).toBeUndefined();
  expect((await desk.cancel(request.id)).stall).toContain("version 1 Covenant cannot reject");
  await approve(old, request);
  expect((await desk.advance(request.id)).stall).toContain("--revoke");
  await Hold.submit(old.connection, world.as("agent"), request.intentHash);
  expect([(await desk.advance(request.id)).state, desk.unfinished()]).toEqual(["paid", []]);
});
