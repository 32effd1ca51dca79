import { getContractAddress, zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import {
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
  setMandate,
  sign,
  spentBy,
  submit,
  usage,
} from "../support/contracts/actions.ts";
import { rewriteWord, transact, travelTo, wait } from "../support/contracts/chain.ts";
import {
  allowUnlisted,
  budget,
  counters,
  details,
  edit,
  FEBRUARY,
  issueWith,
  outsider,
  setBudgets,
  setConditions,
} from "../support/contracts/conditions.ts";
import { close, funding, open, openFor, pays, tabOf } from "../support/contracts/tabs.ts";
import {
  agent,
  alice,
  bob,
  covenant,
  governor,
  helper,
  issuer,
  lastEntry,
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

  it("is recorded as an opening or a top-up, with the Guard's pass only where there is a Guard", async () => {
    const opening = funding(1);
    const { tab, ...entry } = await expectAllowed(opening, { pass: "0xc0ffee" });
    expect(entry).toMatchObject({ intent: opening, guardPass: "0x" });
    const topUp = funding(1, tab);
    expect((await expectAllowed(topUp)).intent).toEqual(topUp);

    await setGuard();
    const guarded = funding(1);
    const pass = await guardPass(guarded);
    expect((await expectAllowed(guarded, { pass })).guardPass).toBe(pass);
  });

  it("that the token refuses leaves nothing more to credit", async () => {
    const tab = await open(10);
    await usdc.send(issuer, "setBlocked", tab, true);
    expect((await expectAllowed(funding(5, tab))).paid).toEqual([false]);
    expect((await tabOf(tab)).state.chargedUsd).toBe(usd(10));
  });

  it("stops at 4,096 open tabs, until one is closed", async () => {
    // The count is the top 16 bits of the word that ends in the Vault's address.
    await rewriteWord(
      covenant,
      (word) => BigInt.asUintN(160, word) === BigInt(vault.address),
      (word) => word + (BigInt(BOUNDS.openTabs - 1) << 240n),
    );
    const last = await open(1);
    expect(await details()).toMatchObject({ tabCount: 1, openTabs: BOUNDS.openTabs });
    await expectRevert(open(1), "OutOfBounds(tabs)");
    await close(agent, last);
    await open(1);
  });

  it("makes an address that can be neither listed nor paid as unlisted", async () => {
    await allowUnlisted();
    const tab = await open(1);
    await expectReasons(payment(1, { to: tab }), ["PayeeNotAllowed"]);
    await expectRevert(covenant.send(governor, "addPayee", tab), `BadListing(${tab})`);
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

  it("credits the budgets of the grant and its ancestors, and the total for each tab", async () => {
    await edit(owner, 1, agent, {}, [budget("grant", "month", 100)]);
    const child = await issueWith(agent, 1, helper, [budget("grant", "week", 50)]);
    const tabs = [await openFor(10, { grant: child }, { from: helper }), await open(20)];
    await expectAllowed(funding(5, tabs[0], { grant: child }), { from: helper });
    await pays(tabs[0], 3, { by: helper });
    for (const tab of tabs) await close(owner, tab);
    expect([await counters(1), await counters(child), (await details()).totalUsd]).toEqual([
      [usd(3)],
      [usd(3)],
      usd(3),
    ]);
  });

  it("credits the budget for unlisted payees only with what was funded for one", async () => {
    await allowUnlisted();
    await setBudgets(budget("unlisted", "day", 50));
    const [unlisted, listed] = [await openFor(10, { to: outsider }), await open(4)];
    await close(agent, listed);
    expect(await counters()).toEqual([usd(10)]);
    await close(agent, unlisted);
    expect(await counters()).toEqual([0n]);
  });

  it("credits a period with its own top-ups, and not with what an earlier one funded", async () => {
    await setBudgets(budget("everything", "month", 100));
    travelTo(FEBRUARY - HOUR);
    const tab = await open(10);
    travelTo(FEBRUARY);
    for (const intent of [payment(30), funding(5, tab)]) await expectAllowed(intent);
    await close(agent, tab);
    expect([await counters(), await spentBy(1)]).toEqual([[usd(30)], usd(30)]);
  });

  it("credits no dollar twice, though money comes to the tab after it is closed", async () => {
    const tab = await open(10);
    await setBudgets(budget("everything", "month", 100));
    for (const intent of [payment(30), funding(5, tab)]) await expectAllowed(intent);
    await pays(tab, 12);
    await close(agent, tab);
    expect([await counters(), await spentBy(1)]).toEqual([[usd(32)], usd(42)]);

    await expectRevert(close(owner, tab), "NothingToDo");
    await mint(usdc, { address: tab }, usd(50));
    await close(owner, tab);
    expect(lastEntry()).toMatchObject({ returned: usd(50), usd: usd(12) });
    expect([await counters(), await spentBy(1)]).toEqual([[usd(30)], usd(30)]);
  });

  it("credits nothing that the token says it moved and did not", async () => {
    const tab = await open(10);
    await usdc.send(issuer, "setTrick", vault.address, 3);
    await close(agent, tab);
    expect([lastEntry().returned, await spentBy(1)]).toEqual([0n, usd(10)]);
  });

  it("asks the token to move nothing when the tab is empty", async () => {
    const tab = await open(10);
    await pays(tab, 10);
    await usdc.send(issuer, "setBlocked", tab, true);
    await close(agent, tab);
    expect(lastEntry()).toMatchObject({ kind: "TabClosed", returned: 0n });
  });

  it("is never starved of gas into giving up on the money", async () => {
    const data = covenant.encode("closeTab", await open(10));
    await expectRevert(transact({ from: owner, to: covenant.address, data, gas: 300_000 }), "NotEnoughGas");
  });

  it("brings no money back in the middle of a withdrawal, where the book could not take it", async () => {
    const [full, empty] = [await open(10), await open(1)];
    await pays(empty, 1);
    wait(DAY);
    await usdt.send(issuer, "setTrick", owner.address, 6);
    const withdrawClosing = async (tab) => {
      await usdt.send(issuer, "setCallback", covenant.address, covenant.encode("closeTab", tab));
      await vault.send(owner, "withdraw", usdt.address, owner.address, 1n);
    };
    await expectRevert(withdrawClosing(full), "ReentrancyGuardReentrantCall");
    await withdrawClosing(empty);
    expect((await details()).openTabs).toBe(1);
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
    await expectRevert(close(owner, alice), "NoSuchTab");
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
