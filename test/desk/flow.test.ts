import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { callOf } from "../../src/chain/transact.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { submit } from "../../src/client/intent/send.ts";
import { findIntent, submissionOf } from "../../src/client/hold/holds.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { buy, sampleMarket, setLocks } from "../../src/scenarios/desk/arena.ts";
import { createGuard } from "../../src/desk/guard/guard.ts";
import { deskChainOf, payerOf } from "../../src/desk/chain.ts";
import { forgetRequests } from "../../src/desk/store.ts";
import { playScenes, moved } from "../../src/scenarios/story.ts";
import { deskScene } from "../../src/scenarios/demo/desk.ts";
import { startSandboxGuard } from "../../scripts/cli/desk-guard.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { LIST, sample } from "./fixtures.ts";
import { approve, asOwner, changeMandate, deskOn, LIST_PAID, paying } from "./support.ts";

const world = useSandbox();

const ask = async (desk, list = "a VPS", more = {}) => desk.advance((await desk.open({ list, ...more })).id);
const purchase = async (options, list?) => moved(world, async () => buy(world, await deskOn(world, options), list));
const byIssuer = (name, ...args) =>
  send(world.connection, world.as("issuer"), callOf(world.deployment.tokens.USDT, StandInToken.abi, name, args));

it("plays the demo's scene, and leaves nothing behind", async () => {
  const before = await world.connection.read.status();
  const steps = await playScenes(world, [deskScene(startSandboxGuard)]);
  expect(steps.filter(({ ok }) => !ok)).toEqual([]);
  expect(steps).toHaveLength(8);
  expect(await world.connection.read.status()).toEqual(before);
});

describe("a basket", () => {
  it("is the same with no model, and with one that cannot be reached", async () => {
    for (const model of [undefined, () => Promise.reject(new Error("offline"))]) {
      const { result, changes } = await world.aside(() => purchase({ model }));
      expect(changes).toEqual(LIST_PAID);
      expect(new Set(result.advice.map(({ outcome }) => outcome))).toEqual(new Set(["unavailable"]));
    }
  });

  it.each(["defer", "escalate"])("does not settle on %s", async (outcome) => {
    const { result, changes } = await purchase({ model: async () => ({ outcome, reason: "Odd." }) });
    expect([result.state, result.intent, changes]).toEqual(["escalated", null, {}]);
  });

  it("is picked again without a declined offer", async () => {
    const desk = await deskOn(world);
    const { id } = await ask(desk, LIST);
    await expect(desk.acknowledge(id, { accept: ["vps-04"] })).rejects.toThrow("Accept or decline storage-05");
    await desk.acknowledge(id, { decline: ["storage-05"] });
    expect(await desk.advance(id)).toMatchObject({ state: "awaiting-approval", totalUsd: "40.5" });
  });

  it("keeps to the payee limit, the budget and the vendors to avoid", async () => {
    await changeMandate(world, { payeesPerPayment: 1 });
    const desk = await deskOn(world);
    const vendorsFor = async (...asked) => (await ask(desk, ...asked)).lines.map(({ vendor }) => vendor);
    expect(await vendorsFor("a VPS and a domain")).toEqual(["vendor-02", "vendor-02"]);
    expect(await vendorsFor("a VPS, avoid vendor-01", { avoid: ["vendor-02"] })).toEqual(["vendor-03"]);
    expect((await ask(desk, "a VPS", { budgetUsd: "12" })).state).toBe("awaiting-approval");
    expect((await ask(desk, "a VPS", { budgetUsd: "11.99" })).state).toBe("blocked");
  });

  it("is paid in a stablecoin of six decimals", async () => {
    const { tokens, vault } = world.deployment;
    await send(
      world.connection,
      world.as("issuer"),
      callOf(tokens.USDC, StandInToken.abi, "mint", [vault, 10_500_000n]),
    );
    const desk = await deskOn(world);
    const request = await ask(desk, "a domain", { token: "usdc" });
    await approve(world, request);
    const { changes } = await moved(world, () => desk.advance(request.id));
    expect(changes).toEqual({ "vault USDC": -10_500_000n, "vendor-02 USDC": 10_500_000n });
  });

  it("is paid although a seller's name is cut short in the middle of a character", async () => {
    const market = await sampleMarket((offers) => [
      ...offers,
      { ...offers[0], id: "long", seller: `x${"😀".repeat(90)}` },
    ]);
    expect((await purchase({ market }, "a VPS")).result.state).toBe("paid");
  });

  it("is charged nothing where every transfer fails", async () => {
    await byIssuer("setBlocked", world.deployment.payees["vendor-01"], true);
    const { result, changes } = await purchase({}, "a VPS");
    expect([result.state, changes, (await readState(world.connection)).usage.totalUsd]).toEqual(["failed", {}, 0n]);
  });
});

describe("between the basket and the payment", () => {
  it.each([
    ["the owner never approves", "awaiting-approval", async () => {}],
    [
      "the approval is withdrawn",
      "awaiting-approval",
      (request) => approve(world, request).then(() => asOwner(world, "approve", request.intentHash, 0)),
    ],
    ["the mandate changes", "expired", (request) => approve(world, request).then(() => changeMandate(world, {}))],
    ["a day passes", "expired", ({ intent }) => world.warpTo(intent.header.deadline)],
    ["the owner freezes", "approved", (request) => approve(world, request).then(() => asOwner(world, "freeze"))],
    [
      "the grant is revoked",
      "blocked",
      (request) => approve(world, request).then(() => asOwner(world, "revokeGrant", request.intent.header.grant)),
    ],
    [
      "the Vault is emptied",
      "blocked",
      (request) => approve(world, request).then(() => byIssuer("seize", world.deployment.vault, 10n ** 22n)),
    ],
  ])("nothing is paid if %s", async (_, state, happen) => {
    const desk = await deskOn(world);
    const request = await ask(desk);
    await happen(request);
    const { result, changes } = await moved(world, () => desk.advance(request.id));
    expect([result.state, changes]).toEqual([state, {}]);
  });

  it("a cancelled request is not sent, even once approved", async () => {
    const desk = await deskOn(world);
    const request = await desk.cancel((await ask(desk)).id);
    await approve(world, request);
    expect(await moved(world, () => desk.advance(request.id))).toMatchObject({
      result: { state: "cancelled" },
      changes: {},
    });
  });

  it("a hold that is sent by another door shows as paid", async () => {
    await setLocks(world);
    const [{ connection }, desk] = [world, await deskOn(world)];
    const request = await ask(desk);
    await approve(world, request);
    const { tx } = await submit(
      connection,
      world.as("agent"),
      submissionOf(await findIntent(connection, request.intentHash)),
    );
    await expect(desk.cancel(request.id)).rejects.toThrow("is paid");
    expect(desk.get(request.id).decision.tx).toBe(tx);
  });

  it("an approval that outlasts the Guard's signature gets a new one", async () => {
    await setLocks(world);
    const desk = await deskOn(world);
    const request = await ask(desk);
    await world.warpTo(request.intent.header.deadline - 600);
    await approve(world, request);
    expect((await desk.advance(request.id)).state).toBe("paid");
  });

  it("two Desks on one database pay once, and another key cannot carry on", async () => {
    const database = join(scratchFolder(), "desk.db");
    const desks = [await deskOn(world, { database }), await deskOn(world, { database })];
    const { id } = await desks[0].open({ list: "a VPS" });
    const both = () => Promise.all(desks.map((desk) => desk.advance(id)));
    const [first, second] = await both();
    expect(first.intent).toEqual(second.intent);
    await approve(world, first);

    const other = await deskOn(world, { database, payer: payerOf(world.connection, world.as("wallet")) });
    expect(other.unfinished()).toEqual([]);
    await expect(other.advance(id)).rejects.toMatchObject({ code: "OTHER_PAYER" });

    const { result, changes } = await moved(world, both);
    expect([result.map(({ state }) => state), changes]).toEqual([["paid", "paid"], paying({ "vendor-01": 12 })]);
  });
});

describe("the Guard", () => {
  const guardOf = (key = "guard", market = sample) => createGuard(market, deskChainOf(world.connection), world.as(key));
  async function basketOf(offer, quantity = 1, more = {}) {
    const { now, terms } = await readState(world.connection);
    const header = { grant: 1, nonce: 7, deadline: now + 600, mandateVersion: terms.version, evidence: sample.hash };
    return {
      snapshot: sample.hash,
      lines: [{ offer, quantity, periods: 1 }],
      acknowledged: [],
      token: "USDT",
      header,
      ...more,
    };
  }
  const rulesAgainst = async (...basket) => {
    const { findings, guardPass } = await guardOf().signBasket(await basketOf(...basket));
    expect(guardPass === null).toBe(findings.length > 0);
    return findings.map(({ rule }) => rule);
  };

  it("pays a vendor at the address that its name has on the record", async () => {
    const [{ seller }, address] = [sample.offer("vps-02"), world.deployment.payees["vendor-06"]];
    await send(world.connection, world.as("owner"), covenantCall(world.connection, "setName", [address, seller]));
    expect((await guardOf().checkBasket(await basketOf("vps-02"))).intent).toBeNull();
    await send(world.connection, world.as("owner"), covenantCall(world.connection, "addPayee", [address]));
    expect((await guardOf().checkBasket(await basketOf("vps-02"))).intent.payouts).toMatchObject([{ payee: address }]);
  });

  it("signs only what passes every rule on the chain as it now is", async () => {
    await setLocks(world);
    expect(await rulesAgainst("vps-02", 8)).toEqual([]);
    expect(await rulesAgainst("vps-02", 9)).toEqual(["R-20"]);
    expect(await rulesAgainst("vps-04")).toEqual(["R-05"]);
    expect(await rulesAgainst("vps-01", 1, { token: "NVDAB" })).toEqual(["R-23"]);
    expect(await rulesAgainst("storage-05")).toEqual(["R-24"]);
    expect(await rulesAgainst("storage-05", 1, { acknowledged: ["storage-05"] })).toEqual([]);

    await changeMandate(world, {
      payees: [world.deployment.payees["vendor-01"]],
      limits: { perAction: 24_000_000n, perDay: 24_000_000n },
    });
    expect(await rulesAgainst("vps-02")).toEqual(["R-04"]);
    await purchase({}, "a VPS");
    expect(await rulesAgainst("vps-01")).toEqual([]);
    expect(await rulesAgainst("vps-01", 2)).toEqual(["R-21"]);
  });

  it("refuses under other rules, another key, other offers or an old mandate", async () => {
    const codeOf = async (guard, basket) =>
      (await guard.signBasket(basket ?? (await basketOf("vps-01"))).catch((error) => error)).code;
    const old = await basketOf("vps-01");
    expect(await codeOf(guardOf())).toBe("RULES_MISMATCH");
    await setLocks(world);
    expect(await codeOf(guardOf("stranger"))).toBe("NOT_THE_GUARD");
    expect(await codeOf(guardOf("guard", await sampleMarket((offers) => offers.slice(0, 3))))).toBe("OFFERS_CHANGED");
    expect(await codeOf(guardOf(), old)).toBe("MANDATE_CHANGED");
    await changeMandate(world, { guardRules: sample.hash });
    expect(await codeOf(guardOf())).toBe("RULES_MISMATCH");
  });

  it("takes the median over every offer, whichever it is asked about", async () => {
    expect((await guardOf().assess(["vps-04"])).verdicts).toMatchObject([{ medianUsd: "12.5", verdict: "BLOCK" }]);
  });
});

it("forgets one deployment's requests, and no other's", async () => {
  const database = join(scratchFolder(), "desk.db");
  const desk = await deskOn(world, { database });
  const { id } = await desk.open({ list: "a VPS" });
  forgetRequests(database, { ...world.connection, chainId: 56 });
  expect(desk.list(9)).toHaveLength(1);
  forgetRequests(database, world.connection);
  expect([desk.list(9), desk.events(id)]).toEqual([[], []]);
});

it("the agent that reads listings cannot pay, and the payer cannot search", async () => {
  const { researcher, coordinator, payer } = (await deskOn(world)).team;
  expect(researcher.search(["mailbox"])).toHaveLength(3);
  for (const call of [researcher.pay, researcher.sign, coordinator.pay, coordinator.read, payer.search, payer.read]) {
    expect(call).toThrow("does not allow");
  }
});
