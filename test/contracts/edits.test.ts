import { zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { FOLLOWS, RIGHTS } from "../../src/core/terms.ts";
import { DAY } from "../../src/core/time.ts";
import {
  approve,
  callFor,
  expectAllowed,
  expectReasons,
  expectRevert,
  hashOf,
  issue,
  payment,
  setGuard,
  setLimits,
  sign,
  spentBy,
} from "../support/contracts/actions.ts";
import { accounts, START, wait } from "../support/contracts/chain.ts";
import { budget, edit, expectOverBudget, grantOf, issueWith, MICRO, rotate } from "../support/contracts/conditions.ts";
import {
  agent,
  AGENT_GRANT,
  alice,
  ALL_RIGHTS,
  bob,
  carol,
  covenant,
  GRANT_EXPIRY,
  grantTerms,
  guard,
  helper,
  issuer,
  lastEntry,
  owner,
  recordOf,
  relayer,
  reset,
  stranger,
  updater,
  usd,
  usdc,
  usdt,
  wallet,
} from "../support/contracts/world.ts";

const [CHILD, GRANDCHILD] = [3, 4];
const monthly = (dollars) => budget("grant", "month", dollars);
const expectChild = (intent, reasons) =>
  expectReasons({ ...intent, header: { ...intent.header, grant: CHILD } }, reasons, { from: helper });
const revoke = (id) => covenant.send(owner, "revokeGrant", id);

beforeEach(async () => {
  await reset();
  await issue(agent, AGENT_GRANT, helper);
  await issue(helper, CHILD, relayer);
});

describe("editGrant", () => {
  it("replaces the terms and the budgets, and keeps what was spent, the nonces and waiting holds", async () => {
    await setLimits({ approvalAbove: usd(10) });
    const [paid, waiting] = [payment(5), payment(20)];
    await expectAllowed(paid);
    await expectReasons(waiting, ["ApprovalRequired"]);
    const changes = { budget: usd(25), rights: RIGHTS.pay, payees: [alice], tokens: [usdc.address] };
    await edit(owner, AGENT_GRANT, agent, changes, [monthly(90)]);
    expect(
      recordOf()
        .slice(-2)
        .map(({ entry }) => entry),
    ).toMatchObject([
      { kind: "GrantEdited", id: AGENT_GRANT, by: owner.address, terms: grantTerms(agent, changes) },
      { kind: "BudgetsSet", grant: AGENT_GRANT, budgets: [monthly(90)] },
    ]);
    expect(await covenant.read("grantDetails", AGENT_GRANT)).toMatchObject({
      terms: grantTerms(agent, changes),
      editedByOwner: true,
    });
    await expectReasons(paid, ["AlreadyUsed"]);
    await approve(waiting);
    await expectAllowed(waiting);
    await expectReasons(payment(MICRO), ["BudgetExceeded"]);
  });

  it("forgets the scope that it replaces", async () => {
    await edit(owner, AGENT_GRANT, agent, { rights: RIGHTS.pay, payees: [alice], tokens: [usdc.address] });
    await edit(owner, AGENT_GRANT, agent, { rights: RIGHTS.pay, payees: [bob], tokens: [usdt.address] });
    await expectReasons(payment(1), ["TokenNotAllowed", "PayeeNotAllowed"]);
    await expectAllowed(payment(1, { to: bob, token: usdt }));
  });

  it("shows a child's own rights to any payee and token, whatever its parent keeps", async () => {
    await edit(owner, AGENT_GRANT, agent, { rights: RIGHTS.pay | RIGHTS.delegate });
    expect((await grantOf(CHILD)).rights).toBe(ALL_RIGHTS - RIGHTS.trade);
    expect((await covenant.read("grantDetails", CHILD)).editedByOwner).toBe(false);
  });

  it.each([
    ["NotionalExceeded", { perAction: usd(10) - 1n }],
    ["BudgetExceeded", { budget: usd(10) - 1n }],
    ["GrantInactive", { expiry: START + 1 }],
    ["RightMissing", { rights: ALL_RIGHTS - RIGHTS.pay }],
    ["RightMissing", { rights: ALL_RIGHTS - RIGHTS.delegate }],
    ["PayeeNotAllowed", { rights: ALL_RIGHTS - RIGHTS.anyPayee, payees: [bob] }],
    ["TokenNotAllowed", { rights: ALL_RIGHTS - RIGHTS.anyToken, tokens: [usdt.address] }],
  ])("narrows all that is below, to %s (%#)", async (reason, changes) => {
    await edit(owner, AGENT_GRANT, agent, changes);
    wait(1);
    await expectReasons(payment(10, { grant: GRANDCHILD }), [reason], { from: relayer });
  });

  it.each([
    ["budget", { budget: usd(10_000) + 1n }],
    ["perAction", { perAction: usd(1000) + 1n }],
    ["expiry", { expiry: GRANT_EXPIRY + 1 }],
  ])("never takes a child's %s beyond its parent's, even for the owner", async (field, changes) => {
    for (const by of [agent, owner]) await expectRevert(edit(by, CHILD, helper, changes), `WiderThanParent(${field})`);
  });

  it("keeps a budget within the parent's own for the same period, as issuing does", async () => {
    await edit(owner, AGENT_GRANT, agent, {}, [monthly(50)]);
    for (const set of [
      (budgets) => edit(agent, CHILD, helper, {}, budgets),
      (budgets) => issueWith(agent, AGENT_GRANT, stranger, budgets),
    ]) {
      await set([budget("grant", "week", 90), monthly(50)]);
      await expectRevert(set([monthly(50.000001)]), "WiderThanParent(budgets)");
    }
  });

  it("keeps a scope within that of every ancestor", async () => {
    const only = (payee) => ({ rights: ALL_RIGHTS - RIGHTS.anyPayee, payees: [payee] });
    await edit(owner, AGENT_GRANT, agent, only(alice));
    await edit(helper, GRANDCHILD, relayer, only(alice));
    await expectRevert(edit(helper, GRANDCHILD, relayer, only(bob)), "WiderThanParent(payees)");
    await expectRevert(edit(helper, GRANDCHILD, relayer), "WiderThanParent(rights)");
  });

  it("cannot change the key", () => expectRevert(edit(owner, CHILD, stranger), "OutOfBounds(key)"));

  it("cannot bring back a grant that is past an expiry of its own", async () => {
    await edit(owner, CHILD, helper, { expiry: START + 2 });
    wait(1);
    await covenant.simulate(owner, "editGrant", CHILD, grantTerms(helper), []);
    wait(1);
    await expectRevert(edit(owner, CHILD, helper), "GrantExpired");
  });
});

describe("once the owner has edited a grant, an ancestor", () => {
  const rights = RIGHTS.pay | RIGHTS.delegate;
  const SET = {
    budget: usd(50),
    perAction: usd(20),
    expiry: START + DAY,
    rights,
    payees: [alice, bob],
    tokens: [usdc.address],
  };
  const change = (by, changes, budgets = [monthly(30)]) => edit(by, CHILD, helper, { ...SET, ...changes }, budgets);
  beforeEach(() => change(owner));

  it.each([
    ["budget", { budget: usd(50) + 1n }],
    ["budget", { budget: FOLLOWS.budget }],
    ["perAction", { perAction: usd(20) + 1n }],
    ["perAction", { perAction: FOLLOWS.perAction }],
    ["expiry", { expiry: START + DAY + 1 }],
    ["expiry", { expiry: FOLLOWS.expiry }],
    ["rights", { rights: rights | RIGHTS.trade }],
    ["rights", { rights: rights | RIGHTS.anyPayee, payees: [] }],
    ["payees", { payees: [alice, carol] }],
    ["tokens", { tokens: [usdt.address] }],
    ["budgets", {}, [monthly(30.000001)]],
    ["budgets", {}, [budget("grant", "year", 1)]],
    ["budgets", {}, []],
  ])("cannot widen its %s, which the owner can (%#)", async (field, changes, budgets) => {
    await change(agent);
    await expectRevert(change(agent, changes, budgets), `WiderThanOwnerSet(${field})`);
    await change(owner, changes, budgets);
  });

  it("can narrow it, and not widen it back", async () => {
    await change(agent, { payees: [bob], rights: RIGHTS.pay }, [budget("grant", "day", 5), monthly(29)]);
    await expectChild(payment(1), ["PayeeNotAllowed"]);
    await expectChild(payment(5, { to: bob }), []);
    await expectRevert(change(agent, { payees: [bob] }), "WiderThanOwnerSet(rights)");
  });

  it("can keep what the owner left unstated, and each of several budgets", async () => {
    const budgets = [budget("grant", "day", 5), monthly(30)];
    await change(owner, FOLLOWS, budgets);
    await change(agent, FOLLOWS, budgets);
    expect(lastEntry()).toMatchObject({ kind: "BudgetsSet", budgets });
    await expectRevert(change(agent, FOLLOWS, budgets.slice(1)), "WiderThanOwnerSet(budgets)");
  });
});

// Each acts on a grant whose key is the relayer's.
const CHANGES = {
  editGrant: (by, id = GRANDCHILD) =>
    covenant.simulate(by, "editGrant", id, grantTerms(relayer, { ...FOLLOWS, rights: 0 }), []),
  rotateGrant: (by, id = GRANDCHILD) => covenant.simulate(by, "rotateGrant", id, alice),
};

for (const [name, change] of Object.entries(CHANGES)) {
  describe(`who may call ${name}`, () => {
    it("the owner and each ancestor's key, and no one else", async () => {
      for (const account of Object.values(accounts)) {
        await ([owner, agent, helper].includes(account)
          ? change(account)
          : expectRevert(change(account), "NotAncestor"));
      }
    });

    it("not the grant's own key, though an ancestor has it too", async () => {
      await expectRevert(change(relayer, await issue(relayer, GRANDCHILD, relayer)), "NotAncestor");
    });

    it.each([
      ["has expired", "MayNotDelegate", () => edit(owner, CHILD, helper, { expiry: START + 1 })],
      ["may not delegate", "MayNotDelegate", () => edit(owner, CHILD, helper, { rights: RIGHTS.pay })],
      ["has become the Guard", `KeyInUse(${helper.address})`, () => setGuard(helper)],
    ])("not an ancestor that %s", async (_, error, disqualify) => {
      await disqualify();
      wait(1);
      await expectRevert(change(helper), error);
    });

    it("no one, for a grant that was never issued, or is under a revoked one", async () => {
      await revoke(CHILD);
      for (const id of [0, GRANDCHILD, 99]) await expectRevert(change(owner, id), "NotAgent");
    });
  });
}

describe("rotateGrant", () => {
  const asStranger = { from: stranger };

  it("gives the new key the terms, the spending and the nonces, and the old key nothing", async () => {
    await edit(owner, AGENT_GRANT, agent, {}, [monthly(50)]);
    const [paid, signed] = [payment(30), payment(1)];
    await expectAllowed(paid);
    const signature = await sign(signed);
    await rotate(owner, AGENT_GRANT, stranger);
    expect(lastEntry()).toMatchObject({
      kind: "GrantRotated",
      id: AGENT_GRANT,
      by: owner.address,
      key: stranger.address,
    });
    expect((await covenant.read("grantDetails", AGENT_GRANT)).terms).toEqual(grantTerms(stranger));
    await expectRevert(covenant.send(agent, ...callFor(signed)), "NotAgent");
    await expectRevert(covenant.send(relayer, ...callFor(signed, { signature })), "NotAgent");
    await expectOverBudget(payment(20.000001), asStranger);
    await expectReasons(payment(1, { nonce: paid.header.nonce }), ["AlreadyUsed"], asStranger);
    await expectAllowed(signed, { from: relayer, signature: await sign(signed, stranger) });
    expect(await spentBy(AGENT_GRANT)).toBe(usd(31));
  });

  it("counts the old key's holds as used, even approved ones, and the new key's as live", async () => {
    await setLimits({ approvalAbove: 0n });
    const [old, fresh] = [payment(1), payment(2)];
    await expectReasons(old, ["ApprovalRequired"]);
    await approve(old);
    await rotate(owner, AGENT_GRANT, stranger);
    await expectReasons(old, ["AlreadyUsed", "ApprovalRequired"], asStranger);
    await expectReasons(fresh, ["ApprovalRequired"], asStranger);
    await approve(fresh);
    await expectAllowed(fresh, asStranger);
  });

  it("drops the approvals of the old key's holds, and a new one does not revive them", async () => {
    await setLimits({ approvalAbove: 0n });
    const old = payment(1);
    await expectReasons(old, ["ApprovalRequired"]);
    await approve(old);
    await rotate(owner, AGENT_GRANT, stranger);
    expect((await covenant.read("markOf", hashOf(old))).approvedUntil).toBe(0);
    await approve(old);
    await expectReasons(old, ["AlreadyUsed"], asStranger);
  });

  it("ends all that the old key delegated, and the new key delegates afresh", async () => {
    await rotate(owner, AGENT_GRANT, stranger);
    expect((await grantOf(CHILD)).revoked).toBe(true);
    for (const [key, grant] of [
      [helper, CHILD],
      [relayer, GRANDCHILD],
    ]) {
      await expectRevert(covenant.send(key, ...callFor(payment(1, { grant }))), "NotAgent");
      await expectRevert(issue(key, grant, issuer), "NotAgent");
    }
    await expectAllowed(payment(1, { grant: await issue(stranger, AGENT_GRANT, helper) }), { from: helper });
  });

  it("ends even the grant that was issued last", async () => {
    await rotate(owner, CHILD, stranger);
    await expectRevert(covenant.send(relayer, ...callFor(payment(1, { grant: GRANDCHILD }))), "NotAgent");
  });

  it("never returns to an earlier key, or goes to one with another role", async () => {
    await setGuard();
    await rotate(owner, AGENT_GRANT, stranger);
    await rotate(owner, AGENT_GRANT, issuer);
    for (const key of [agent, stranger, issuer, owner, updater, guard]) {
      await expectRevert(rotate(owner, AGENT_GRANT, key), `KeyInUse(${key.address})`);
    }
    for (const key of [covenant, { address: zeroAddress }]) {
      await expectRevert(rotate(owner, AGENT_GRANT, key), `KeyInUse(${key.address})`);
    }
  });

  it("frees a root's old key for another role, and binds its new one until the root is revoked", async () => {
    await rotate(owner, AGENT_GRANT, stranger);
    await expectRevert(setGuard(stranger), `KeyInUse(${stranger.address})`);
    await setGuard(agent);
    await revoke(AGENT_GRANT);
    await setGuard(stranger);
  });

  it("leaves a key that has two roots bound while it has either", async () => {
    await rotate(owner, AGENT_GRANT, wallet);
    await revoke(AGENT_GRANT);
    await expectRevert(setGuard(wallet), `KeyInUse(${wallet.address})`);
  });

  it("works on an expired grant, which stays expired", async () => {
    await edit(owner, CHILD, helper, { expiry: START + 1 });
    wait(1);
    await rotate(agent, CHILD, stranger);
    await expectReasons(payment(1, { grant: CHILD }), ["GrantInactive"], asStranger);
  });
});
