import { zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { FOLLOWS, RIGHTS } from "../../src/core/terms.ts";
import { DAY } from "../../src/core/time.ts";
import {
  basket,
  buy,
  callFor,
  expectAllowed,
  expectReasons,
  expectRevert,
  issue,
  payment,
  setGuard,
  spentBy,
  status,
  submit,
  usage,
} from "../support/contracts/actions.ts";
import { START, wait } from "../support/contracts/chain.ts";
import { budget, grantOf, setBudgets } from "../support/contracts/conditions.ts";
import {
  addresses,
  agent,
  AGENT_GRANT,
  alice,
  ALL_RIGHTS,
  bob,
  carol,
  covenant,
  grantTerms,
  guard,
  helper,
  lastEntry,
  nvda,
  owner,
  relayer,
  reset,
  stranger,
  updater,
  usd,
  usdc,
  usdt,
  wallet,
} from "../support/contracts/world.ts";

beforeEach(reset);

const revoke = (by, id) => covenant.send(by, "revokeGrant", id);
const asHelper = { from: helper };

describe("issueGrant", () => {
  it("numbers the grant, stores its terms and records them", async () => {
    const changes = { rights: RIGHTS.pay, payees: [bob, alice], tokens: [usdc.address], budget: 9n, perAction: 8n };
    const terms = grantTerms(helper, changes);
    expect(await covenant.simulate(agent, "issueGrant", AGENT_GRANT, terms)).toBe(3);
    await issue(agent, AGENT_GRANT, helper, changes);
    expect(lastEntry()).toMatchObject({ kind: "GrantIssued", id: 3, parent: AGENT_GRANT, terms });
    const { payees, tokens, ...scalars } = terms;
    expect(await covenant.read("grantOf", 3)).toMatchObject([
      { ...scalars, parent: AGENT_GRANT, spent: 0n, revoked: false },
      payees,
      tokens,
    ]);
    expect((await status()).grantCount).toBe(3);
  });

  it.each([0, 9])("has left grant %s blank, whatever budgets the mandate has", async (id) => {
    await setBudgets(budget("everything", "month", 50));
    expect(await grantOf(id)).toMatchObject({ key: zeroAddress, revoked: false });
    expect((await covenant.read("grantDetails", id)).budgets).toEqual([]);
  });

  it.each([
    ["dollars", { budget: BOUNDS.usd }, { budget: BOUNDS.usd + 1n }],
    ["dollars", { perAction: BOUNDS.usd }, { perAction: BOUNDS.usd + 1n }],
    ["expiry", { expiry: START + 1 }, { expiry: START }],
    ["rights", { rights: 31 }, { rights: 32 }],
    ["payees", { rights: 1, payees: addresses(BOUNDS.scope) }, { rights: 1, payees: addresses(BOUNDS.scope + 1) }],
    ["tokens", { rights: 1, tokens: addresses(BOUNDS.scope) }, { rights: 1, tokens: addresses(BOUNDS.scope + 1) }],
    ["payees", { rights: RIGHTS.anyToken, payees: [alice] }, { rights: RIGHTS.anyPayee, payees: [alice] }],
    ["tokens", { rights: RIGHTS.anyPayee, tokens: [alice] }, { rights: RIGHTS.anyToken, tokens: [alice] }],
  ])("bounds its %s (%#)", async (field, within, beyond) => {
    await issue(owner, 0, helper, within);
    await expectRevert(issue(owner, 0, helper, beyond), `OutOfBounds(${field})`);
  });

  it("gives no grant to the owner, the updater, the Guard or nobody", async () => {
    const nobody = { address: zeroAddress };
    await setGuard();
    for (const key of [owner, updater, guard, nobody]) {
      await expectRevert(issue(owner, 0, key), `KeyInUse(${key.address})`);
      await expectRevert(issue(agent, AGENT_GRANT, key), `KeyInUse(${key.address})`);
    }
  });
});

describe("delegation", () => {
  const PARENT = {
    budget: usd(50),
    perAction: usd(40),
    expiry: START + DAY,
    rights: RIGHTS.pay + RIGHTS.delegate,
    payees: [alice, bob],
    tokens: [usdc.address, usdt.address],
  };

  it.each([
    ["budget", { budget: usd(50) + 1n }],
    ["perAction", { perAction: usd(40) + 1n }],
    ["expiry", { expiry: START + DAY + 1 }],
    ["rights", { rights: RIGHTS.trade }],
    ["rights", { rights: RIGHTS.anyPayee, payees: [] }],
    ["rights", { rights: RIGHTS.anyToken, tokens: [] }],
    ["payees", { payees: [alice, carol] }],
    ["payees", { payees: [carol, alice] }],
    ["tokens", { tokens: [usdc.address, nvda.address] }],
  ])("a child may equal its parent, but not widen its %s (%#)", async (field, wider) => {
    const parent = await issue(owner, 0, agent, PARENT);
    await expectRevert(issue(agent, parent, helper, { ...PARENT, ...wider }), `WiderThanParent(${field})`);
    await expectAllowed(payment(40, { grant: await issue(agent, parent, helper, PARENT) }), asHelper);
  });

  it("takes the parent's own key and its right to delegate", async () => {
    for (const by of [owner, wallet]) await expectRevert(issue(by, AGENT_GRANT, helper), "NotAgent");
    await expectRevert(issue(agent, 9, helper), "NotAgent");
    const rights = ALL_RIGHTS - RIGHTS.delegate;
    await expectRevert(issue(agent, await issue(owner, 0, agent, { rights }), helper, { rights }), "MayNotDelegate");
  });

  it("goes 8 deep, and a spend is charged all the way up", async () => {
    const line = [AGENT_GRANT];
    while (line.length < BOUNDS.grantDepth) line.push(await issue(agent, line.at(-1), agent));
    await expectRevert(issue(agent, line.at(-1), agent), "OutOfBounds(depth)");
    await expectAllowed(payment(3, { grant: line.at(-1) }));
    await expectAllowed(buy(4, { header: { grant: line[3] } }));
    for (const [depth, grant] of line.entries()) expect(await spentBy(grant)).toBe(usd(depth <= 3 ? 7 : 3));
    expect(await usage()).toEqual({ day: usd(7), actions: 2, total: usd(7) });
  });

  it("siblings cannot outspend their parent, nor grandchildren the root", async () => {
    const terms = { budget: usd(50) };
    const root = await issue(owner, 0, agent, terms);
    const [first, second] = [await issue(agent, root, helper, terms), await issue(agent, root, helper, terms)];
    await expectAllowed(payment(30, { grant: first }), asHelper);
    const below = await issue(helper, second, helper, terms);
    for (const grant of [second, below]) {
      const entry = await expectReasons(payment("20.000001", { grant }), ["BudgetExceeded"], asHelper);
      expect(entry.usage.grantRoom).toBe(usd(20));
    }
    await expectAllowed(payment(20, { grant: below }), asHelper);
    await expectReasons(basket([[alice, 1n]], { grant: root }), ["BudgetExceeded"]);
  });

  it("a child's smaller budget binds it", async () => {
    const grant = await issue(agent, AGENT_GRANT, helper, { budget: usd(5) });
    await expectReasons(payment(6, { grant }), ["BudgetExceeded"], asHelper);
  });

  it("an expired ancestor stops all below, and delegates no more", async () => {
    const terms = { expiry: START + DAY };
    const root = await issue(owner, 0, agent, terms);
    const grant = await issue(agent, root, helper, terms);
    wait(DAY);
    await expectReasons(payment(1, { grant }), ["GrantInactive"], asHelper);
    await expectRevert(issue(agent, root, helper, terms), "OutOfBounds(expiry)");
    await expectRevert(issue(agent, root, helper, FOLLOWS), "WiderThanParent(expiry)");
  });

  it("a parent's key does not act as its child", async () => {
    await expectRevert(submit(payment(1, { grant: await issue(agent, AGENT_GRANT, helper) })), "NotAgent");
  });
});

describe("revokeGrant", () => {
  async function tree() {
    const child = await issue(agent, AGENT_GRANT, helper);
    return { child, leaf: await issue(helper, child, relayer), sibling: await issue(agent, AGENT_GRANT, stranger) };
  }

  it("ends the subtree in one transaction, and nothing else", async () => {
    const { child, leaf, sibling } = await tree();
    await revoke(agent, child);
    expect(lastEntry()).toMatchObject({ kind: "GrantRevoked", id: child, by: agent.address });
    for (const [grant, from] of [
      [child, helper],
      [leaf, relayer],
    ]) {
      await expectRevert(covenant.send(from, ...callFor(payment(1, { grant }))), "NotAgent");
      await expectRevert(covenant.send(from, ...callFor(buy(1, { header: { grant } }))), "NotAgent");
      await expectRevert(issue(from, grant, wallet), "NotAgent");
      await expectRevert(revoke(owner, grant), "NotAgent");
    }
    await expectAllowed(payment(1, { grant: sibling }), { from: stranger });
    await expectAllowed(payment(1));
  });

  it.each([
    ["the owner", owner],
    ["the root", agent],
    ["the parent", helper],
    ["the grant itself", relayer],
  ])("is open to %s", async (_, by) => {
    const { leaf } = await tree();
    await revoke(by, leaf);
    expect((await covenant.read("grantOf", leaf))[0].revoked).toBe(true);
  });

  it("is closed to a child, a sibling and another root", async () => {
    const { child } = await tree();
    for (const by of [relayer, stranger, wallet]) await expectRevert(revoke(by, child), "NotAncestor");
    await expectRevert(revoke(owner, 99), "NotAgent");
  });

  it("gives no budget back to the parent", async () => {
    const { child } = await tree();
    await expectAllowed(payment(5, { grant: child }), asHelper);
    await revoke(agent, child);
    expect(await spentBy(AGENT_GRANT)).toBe(usd(5));
  });

  it("leaves the grant's terms to be read as they were given", async () => {
    const id = await issue(agent, AGENT_GRANT, helper, FOLLOWS);
    await revoke(agent, id);
    expect((await covenant.read("grantDetails", id)).terms).toEqual(grantTerms(helper, FOLLOWS));
  });
});
