import { concat, zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { Tab } from "../../src/chain/generated/Tab.ts";
import { BOUNDS } from "../../src/core/bounds.ts";
import { DAY } from "../../src/core/time.ts";
import {
  approve,
  balanceOf,
  expectAllowed,
  expectReasons,
  expectRevert,
  guardPass,
  mint,
  seize,
  setGuard,
  setLimits,
  setMandate,
  submit,
} from "../support/contracts/actions.ts";
import { contractAt, now, rpc, wait } from "../support/contracts/chain.ts";
import {
  allowUnlisted,
  details,
  edit,
  MICRO,
  outsider,
  rotate,
  setConditions,
} from "../support/contracts/conditions.ts";
import { close, funding, open, openFor, pays, settles, tabOf, transfer } from "../support/contracts/tabs.ts";
import {
  agent,
  alice,
  bob,
  covenant,
  guard,
  guardian,
  helper,
  lastEntry,
  MANDATE,
  oracle,
  owner,
  reset,
  router,
  stranger,
  usd,
  usdc,
  usdt,
  vault,
} from "../support/contracts/world.ts";
import { installPermit2, PERMIT2 } from "../support/real-tokens.ts";

beforeEach(reset);

describe("a call", () => {
  it("pays the payee once, with no entry", async () => {
    const tab = await open(10);
    const [{ number }, args] = [lastEntry(), await transfer(tab, 4)];
    expect([await settles(args), await settles(args)]).toEqual([true, false]);
    expect([await balanceOf(usdc, alice), lastEntry().number]).toEqual([usd(4), number]);
  });

  it("cannot name another recipient, key, token or chain, though the agent's key signs", async () => {
    const tab = await open(10);
    await mint(usdt, { address: tab }, usd(10));
    for (const theft of [{ to: agent.address }, { to: bob }, { by: helper }, { token: usdt }]) {
      expect(await pays(tab, 1, theft)).toBe(false);
    }
    expect(await pays(tab, 1, { chainId: 1 })).toBe(false);
    expect(await pays(await open(10), 1, { signedFor: tab })).toBe(false);
    const direct = contractAt(Tab.abi, tab);
    await expectRevert(direct.send(agent, "sweep", agent.address), "NotCovenant");
    await expectRevert(direct.send(agent, "allowPermit2"), "NotCovenant");
  });

  it("is within the cap on one payment, and above the threshold needs an approved top-up", async () => {
    await setLimits({ perAction: usd(50), approvalAbove: usd(20) });
    const tab = await open(20);
    for (const _ of [1, 2, 3]) await expectAllowed(funding(20, tab));
    expect([await pays(tab, 20.000001), await pays(tab, 20)]).toEqual([false, true]);
    const large = funding(30, tab);
    await expectReasons(large, ["ApprovalRequired"]);
    await approve(large);
    await expectAllowed(large);
    expect([await pays(tab, 30.000001), await pays(tab, 30)]).toEqual([false, true]);
    await covenant.send(owner, "setApprovers", [helper.address], 1);
    expect([await pays(tab, 30), await pays(tab, 20)]).toEqual([false, true]);
  });

  it("above the threshold needs the latest funding to be approved, however large that was", async () => {
    await setLimits({ approvalAbove: usd(20) });
    const intent = funding(30);
    await approve(intent);
    const { tab } = await expectAllowed(intent);
    expect(await tabOf(tab)).toMatchObject({ perCall: usd(30), state: { approvedUsd: usd(30) } });
    await expectAllowed(funding(20, tab));
    expect(await tabOf(tab)).toMatchObject({ perCall: usd(20), state: { approvedUsd: 0n } });
  });

  it.each([
    ["mandate", () => setLimits({ perAction: usd(5) })],
    ["grant", () => edit(owner, 1, agent, { perAction: usd(5) })],
  ])("is within the %s's cap as it is now", async (_, narrow) => {
    const tab = await open(20);
    await narrow();
    expect([await pays(tab, 5.000001), await pays(tab, 5)]).toEqual([false, true]);
  });

  it("to an unlisted payee is within the cap on those, and needs an approved funding where they are held", async () => {
    await allowUnlisted({ unlistedPerPayment: usd(7) });
    const tab = await openFor(7, { to: outsider });
    await expectAllowed(funding(7, tab, { to: outsider }));
    const paysOutsider = (dollars) => pays(tab, dollars, { to: outsider });
    expect([await paysOutsider(7.000001), await paysOutsider(7)]).toEqual([false, true]);
    await allowUnlisted({ unlisted: "held" });
    expect(await paysOutsider(MICRO)).toBe(false);
  });

  it("cannot be so large that its dollars wrap around to nothing", async () => {
    const tab = await open(1);
    const answerTo = async (amount) => {
      const { digest, signature } = await transfer(tab, 0, { amount, value: amount });
      return contractAt(Tab.abi, tab).read("isValidSignature", digest, signature);
    };
    expect([await answerTo(1n), await answerTo(2n ** 250n)]).toEqual(["0x1626ba7e", "0xffffffff"]);
  });

  it("is not for the new key either, after a rotation", async () => {
    const tab = await open(10);
    await rotate(owner, 1, helper);
    expect(await pays(tab, 1, { by: helper })).toBe(false);
    await expectRevert(submit(funding(1, tab), { from: helper }), "NoSuchTab");
    expect(await tabOf(await open(1, { from: helper }))).toMatchObject({ state: { rotations: 1 }, reasons: [] });
  });

  it.each([
    ["the mandate", () => setLimits({ approvalAbove: 0n })],
    ["the approvers", () => covenant.send(owner, "setApprovers", [helper.address], 1)],
    ["both", () => setMandate().then(() => covenant.send(owner, "setApprovers", [helper.address], 1))],
  ])("cannot be unlocked by a small top-up after a change of %s", async (_, change) => {
    const tab = await open(100);
    await change();
    await expectRevert(submit(funding(10, tab)), "NoSuchTab");
  });

  it.each([
    ["a freeze", () => covenant.send(guardian, "freeze")],
    ["a revocation", () => covenant.send(owner, "revokeGrant", 1)],
    ["a rotation", () => rotate(owner, 1, helper)],
    ["its expiry", () => wait(DAY)],
    ["the mandate's expiry", () => setMandate({ expiry: now() + 1 }).then(() => wait(1))],
    ["a deficit", () => seize(usdc, vault, 1n)],
    [
      "another token's latch",
      () => seize(usdt, vault, 1n).then(() => covenant.send(stranger, "checkSolvency", usdt.address)),
    ],
    ["the end of the hours", () => setConditions({ openHours: { weekdays: 127, from: 0, to: 60 } })],
    ["delisting the payee", () => setMandate({ payees: [bob] })],
    ["delisting the token", () => setMandate({ tokens: MANDATE.tokens.filter(({ token }) => token !== usdc.address) })],
    ["a narrower scope", () => edit(owner, 1, agent, { rights: 17, payees: [bob] })],
    ["closing it", (tab) => close(agent, tab).then(() => mint(usdc, { address: tab }, usd(5)))],
  ])("that was signed already is stopped by %s", async (_, stop) => {
    const tab = await open(10);
    expect(await pays(tab, 1)).toBe(true);
    const args = await transfer(tab, 1);
    await stop(tab);
    expect(await settles(args)).toBe(false);
  });

  it("is stopped by a disabled Guard", async () => {
    await setGuard();
    const intent = funding(10);
    const { tab } = await expectAllowed(intent, { pass: await guardPass(intent) });
    expect(await pays(tab, 1)).toBe(true);
    await covenant.send(guardian, "disableGuard");
    expect(await pays(tab, 1)).toBe(false);
  });
});

describe("a call through the real Permit2", () => {
  const setSpenders = (spenders) => covenant.send(owner, "setSpenders", spenders);
  beforeEach(() => installPermit2({ request: ({ method, params }) => rpc(method, ...params) }));

  it.each([
    ["exact", 4],
    ["upto", 3],
  ])("pays the payee by %s, and no one else", async (scheme, taken) => {
    await setSpenders([oracle.address, router.address]);
    const tab = await open(10);
    expect(await pays(tab, 4, { scheme, to: bob })).toBe(false);
    expect(await pays(tab, 4, { scheme, value: usd(taken) })).toBe(true);
    expect(await balanceOf(usdc, alice)).toBe(usd(taken));
  });

  it("needs a spender that the owner lists now, and a funding since any was listed", async () => {
    const tab = await open(10);
    const paysExact = () => pays(tab, 1, { scheme: "exact" });
    await setSpenders([router.address]);
    expect([await usdc.read("allowance", tab, PERMIT2), await paysExact()]).toEqual([0n, false]);
    await expectAllowed(funding(1, tab));
    expect(await paysExact()).toBe(true);

    await setSpenders([oracle.address]);
    const { digest, signature } = await transfer(tab, 1, { scheme: "exact" });
    expect(await contractAt(Tab.abi, tab).read("isValidSignature", digest, signature)).toBe("0xffffffff");
  });

  it("has at most eight spenders, on the record, and none is a key", async () => {
    const spenders = Array.from({ length: BOUNDS.spenders }, () => router.address);
    await setSpenders(spenders);
    expect(lastEntry()).toMatchObject({ kind: "SpendersSet", spenders });
    expect((await details()).spenders).toEqual(spenders);
    await expectRevert(setSpenders([...spenders, router.address]), "OutOfBounds(spenders)");

    await rpc("hardhat_setCode", helper.address, concat(["0xef0100", router.address]));
    for (const { address } of [stranger, helper]) {
      await expectRevert(setSpenders([router.address, address]), `BadListing(${address})`);
    }
    await rpc("hardhat_setCode", helper.address, `0x${"00".repeat(24)}`);
    await setSpenders([helper.address]);
  });
});

describe("tabOf", () => {
  it("shows a tab's terms and what it was charged, and nothing for another address", async () => {
    expect(await tabOf(await open(10))).toMatchObject({
      state: { grant: 1, expiresAt: now() + DAY, open: true, chargedUsd: usd(10) },
      token: usdc.address,
      payee: alice,
      reasons: [],
      perCall: usd(100),
    });
    expect(await tabOf(alice)).toMatchObject({ state: { grant: 0 }, token: zeroAddress, reasons: [] });
  });

  it("lists every reason that stops a tab", async () => {
    const tab = await open(10);
    const expectStopped = async (...reasons) => expect((await tabOf(tab)).reasons).toEqual(reasons);
    const stopped = ["Frozen", "GuardSignatureInvalid"];
    await covenant.send(owner, "freeze");
    await setGuard(guard, { payees: [bob] });
    await covenant.send(guardian, "disableGuard");
    await seize(usdc, vault, 1n);
    await expectStopped(...stopped, "PayeeNotAllowed", "Deficit");
    await setGuard(guard, { tokens: [] });
    await expectStopped(...stopped, "TokenNotAllowed");
    await covenant.send(owner, "revokeGrant", 1);
    await expectStopped("GrantInactive");
  });
});
