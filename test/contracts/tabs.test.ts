import {
  encodeAbiParameters,
  getContractAddress,
  hashTypedData,
  numberToHex,
  parseAbiParameters,
  zeroAddress,
} from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { Tab } from "../../src/chain/generated/Tab.ts";
import { tabCallTypedData } from "../../src/core/intent.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import {
  approve,
  balanceOf,
  basket,
  callFor,
  expectAllowed,
  expectReasons,
  expectRevert,
  guardPass,
  mint,
  payment,
  seize,
  setGuard,
  setLimits,
  setMandate,
  sign,
  spentBy,
  submit,
  usage,
} from "../support/contracts/actions.ts";
import { CHAIN_ID, contractAt, now, travelTo, wait } from "../support/contracts/chain.ts";
import {
  allowUnlisted,
  budget,
  counters,
  details,
  edit,
  FEBRUARY,
  rotate,
  setBudgets,
  setConditions,
} from "../support/contracts/conditions.ts";
import {
  agent,
  alice,
  bob,
  covenant,
  DOMAIN,
  governor,
  guardian,
  helper,
  issuer,
  lastEntry,
  MANDATE,
  owner,
  relayer,
  reset,
  stranger,
  usd,
  usdc,
  usdt,
  vault,
} from "../support/contracts/world.ts";

beforeEach(reset);

const funding = (dollars, tab = zeroAddress, changes = {}) => ({ ...payment(dollars, changes), tab });
const open = async (dollars, options) => (await expectAllowed(funding(dollars), options)).tab;
const close = (by, tab) => covenant.send(by, "closeTab", tab);

const types = {
  TransferWithAuthorization: parseAbiParameters(
    "address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce",
  ),
};
let nonces = 0;

/** The arguments of a transfer by EIP-3009 that the agent's key has signed for. */
async function authorization(from, dollars, { to = alice, by = agent, token = usdc, chainId = CHAIN_ID } = {}) {
  const fields = [usd(dollars), 0n, BigInt(now() + 30 * DAY), numberToHex(++nonces, { size: 32 })];
  const [value, validAfter, validBefore, nonce] = fields;
  const digest = hashTypedData({
    domain: { name: "USD Coin", version: "2", chainId, verifyingContract: token.address },
    types,
    primaryType: "TransferWithAuthorization",
    message: { from, to, value, validAfter, validBefore, nonce },
  });
  const signed = await by.signTypedData(tabCallTypedData(DOMAIN, { tab: from, digest }));
  const call = parseAbiParameters("(uint8, uint256, uint256, uint256, bytes32, address, address, bytes)");
  return [from, to, ...fields, encodeAbiParameters(call, [[0, ...fields, zeroAddress, zeroAddress, signed]])];
}

const settles = (args, token = usdc) =>
  token.send(stranger, "transferWithAuthorization", ...args).then(
    () => true,
    () => false,
  );
const pays = async (tab, dollars, options) => settles(await authorization(tab, dollars, options), options?.token);

describe("funding a tab", () => {
  it("is a payment to its payee, charged to every limit, and never a repeat", async () => {
    await setMandate({ repeatWindow: DAY });
    await setConditions({ requireReference: true });
    await setBudgets(budget("payee", "month", 25, { account: alice }));
    const tab = await open(10);
    expect(tab).toBe(getContractAddress({ from: covenant.address, nonce: 2n }));
    await expectAllowed(funding(10, tab));
    await expectReasons(funding(10, tab), ["BudgetExceeded"]);
    expect([await balanceOf(usdc, tab), await balanceOf(usdc, alice)]).toEqual([usd(20), 0n]);
    expect(await usage()).toEqual({ day: usd(20), actions: 2, total: usd(20) });
  });

  it("opens nothing when it is denied, and cannot be relayed as a plain payment", async () => {
    expect((await expectReasons(funding(101), ["NotionalExceeded"])).tab).toBe(zeroAddress);
    const { tab: _tab, ...plain } = funding(1);
    const signature = await sign({ ...plain, tab: zeroAddress });
    await expectRevert(covenant.send(relayer, ...callFor(plain, { signature })), "NotAgent");
    expect((await details()).tabCount).toBe(0);
  });

  it("is for one live tab of the same grant, token and payee", async () => {
    const tab = await open(1);
    for (const changes of [{ to: bob }, { token: usdt }, { grant: 2 }]) {
      await expectRevert(submit(funding(1, tab, changes)), "NoSuchTab");
    }
    await expectRevert(
      submit({
        ...basket([
          [alice, 1n],
          [bob, 1n],
        ]),
        tab,
      }),
      "OutOfBounds(payouts)",
    );
    wait(DAY);
    await expectRevert(submit(funding(1, tab)), "NoSuchTab");
  });

  it("makes an address that can be neither listed nor paid as unlisted", async () => {
    await allowUnlisted();
    const tab = await open(1);
    await expectReasons(payment(1, { to: tab }), ["PayeeNotAllowed"]);
    await expectRevert(covenant.send(governor, "addPayee", tab), `BadListing(${tab})`);
  });
});

describe("a call", () => {
  it("pays the payee once, with no entry", async () => {
    const tab = await open(10);
    const [{ number }, args] = [lastEntry(), await authorization(tab, 4)];
    expect([await settles(args), await settles(args)]).toEqual([true, false]);
    expect([await balanceOf(usdc, alice), lastEntry().number]).toEqual([usd(4), number]);
  });

  it("cannot name another recipient, key, token or chain, though the agent's key signs", async () => {
    const tab = await open(10);
    await mint(usdt, { address: tab }, usd(10));
    for (const theft of [{ to: agent.address }, { to: bob }, { by: helper }, { token: usdt }, { chainId: 1 }]) {
      expect(await pays(tab, 1, theft)).toBe(false);
    }
    const [, ...rest] = await authorization(tab, 1);
    expect(await settles([await open(10), ...rest])).toBe(false);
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

  it.each([
    ["the mandate", () => setLimits({ approvalAbove: 0n })],
    ["the approvers", () => covenant.send(owner, "setApprovers", [helper.address], 1)],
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
    ["the end of the hours", () => setConditions({ openHours: { weekdays: 127, from: 0, to: 60 } })],
    ["delisting the payee", () => setMandate({ payees: [bob] })],
    ["delisting the token", () => setMandate({ tokens: MANDATE.tokens.filter(({ token }) => token !== usdc.address) })],
    ["a narrower scope", () => edit(owner, 1, agent, { rights: 17, payees: [bob] })],
    ["closing it", (tab) => close(agent, tab).then(() => mint(usdc, { address: tab }, usd(5)))],
  ])("that was signed already is stopped by %s", async (_, stop) => {
    const tab = await open(10);
    expect(await pays(tab, 1)).toBe(true);
    const args = await authorization(tab, 1);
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

describe("closing a tab", () => {
  it("credits what comes back to the total, the grant and the budgets, and never to the 24 hours", async () => {
    await setBudgets(budget("everything", "month", 100), budget("payee", "week", 50, { account: alice }));
    const [before, tab] = [await balanceOf(usdc, vault), await open(10)];
    await pays(tab, 3);
    await close(agent, tab);
    expect(lastEntry()).toMatchObject({ kind: "TabClosed", tab, returned: usd(7), usd: usd(7) });
    expect([await balanceOf(usdc, vault), await spentBy(1), await counters()]).toEqual([
      before - usd(3),
      usd(3),
      [usd(3), usd(3)],
    ]);
    expect([(await details()).totalUsd, (await usage()).day]).toEqual([usd(3), usd(10)]);
  });

  it("credits no more than was charged, and nothing to a later period", async () => {
    await setBudgets(budget("everything", "month", 100));
    travelTo(FEBRUARY - HOUR);
    const tab = await open(10);
    await mint(usdc, { address: tab }, usd(50));
    travelTo(FEBRUARY);
    await expectAllowed(payment(30));
    await close(agent, tab);
    expect(lastEntry()).toMatchObject({ returned: usd(60), usd: usd(10) });
    expect([await counters(), await spentBy(1)]).toEqual([[usd(30)], usd(30)]);
  });

  it("does not make up for a loss from the Vault", async () => {
    const tab = await open(50);
    await seize(usdc, vault, usd(30));
    await close(agent, tab);
    await expectReasons(payment(1), ["Deficit"]);
  });

  it("is for the agent or the owner, and for anyone once it has expired", async () => {
    const tab = await open(10);
    await expectRevert(close(stranger, tab), "NotAgent");
    wait(DAY);
    await close(stranger, tab);
    await expectRevert(close(stranger, tab), "NoSuchTab");
    expect((await details()).openTabs).toBe(0);
  });

  it("cannot be kept from the owner by a token that will not move, and loses nothing", async () => {
    const tab = await open(10);
    await usdc.send(issuer, "setBlocked", tab, true);
    await expectRevert(close(agent, tab), "SweepFailed");
    await close(owner, tab);
    expect(lastEntry().returned).toBe(0n);
    await usdc.send(issuer, "setBlocked", tab, false);
    expect(await pays(tab, 1)).toBe(false);
    await close(owner, tab);
    expect(lastEntry()).toMatchObject({ returned: usd(10), usd: usd(10) });
  });
});
