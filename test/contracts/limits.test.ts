import { beforeEach, describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE, secondsOf } from "../../src/core/time.ts";
import {
  asCommit,
  balanceOf,
  basket,
  buy,
  callFor,
  expectAllowed,
  expectReasons,
  issue,
  mint,
  payment,
  post,
  seize,
  setLimits,
  spentBy,
  status,
  submit,
  trade,
  usage,
} from "../support/contracts/actions.ts";
import { now, START, travelTo, wait } from "../support/contracts/chain.ts";
import {
  agent,
  AGENT_GRANT,
  alice,
  bob,
  carol,
  covenant,
  LIMITS,
  nvda,
  owner,
  PAYEES,
  reset,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
} from "../support/contracts/world.ts";

beforeEach(reset);

const OVER = "100.000001";
const setOwnerLimits = (changes) => covenant.send(owner, "setOwnerLimits", { ...LIMITS, ...changes });
const liveGroups = async () => (await covenant.read("usage"))[1];

describe("dollars", () => {
  it.each([
    [18, usdt],
    [6, usdc],
  ])("$50 in a stablecoin of %s decimals uses up a cap of $50 exactly", async (decimals, token) => {
    await setLimits({ perDay: usd(50) });
    const amount = 50n * 10n ** BigInt(decimals);
    expect(await expectAllowed(basket([[alice, amount]], { token }))).toMatchObject({ usd: usd(50) });
    expect(await balanceOf(token, alice)).toBe(amount);
    await expectReasons(basket([[alice, 1n]], { token }), ["DailyNotionalExceeded"]);
  });

  it("rounds up, once for a basket", async () => {
    const worth = async (...amounts) =>
      (
        await submit(
          basket(
            amounts.map((amount, i) => [PAYEES[i], amount]),
            { token: usdt },
          ),
        )
      ).usd;
    expect([await worth(1n), await worth(10n ** 12n), await worth(10n ** 12n + 1n), await worth(1n, 1n, 1n)]).toEqual([
      1n,
      1n,
      2n,
      1n,
    ]);
    expect(await usage()).toEqual({ day: 5n, actions: 4, total: 5n });
  });

  it("counts a sale of the least amount at the least price as one micro-dollar", async () => {
    await post(nvda, 100, { price: 1n });
    expect((await submit(trade(nvda, 1n, usdc, 1n))).usd).toBe(1n);
  });
});

describe("each limit", () => {
  it("NotionalExceeded: the mandate's cap, on the basket's sum", async () => {
    await expectAllowed(payment(100));
    await expectReasons(payment(OVER), ["NotionalExceeded"]);
    await expectReasons(
      basket([
        [alice, usd(100)],
        [bob, 1n],
      ]),
      ["NotionalExceeded"],
    );
    await expectAllowed(buy(100));
    await expectReasons(buy(OVER), ["NotionalExceeded"]);
  });

  it("NotionalExceeded: the grant's cap", async () => {
    const grant = await issue(owner, 0, agent, { perAction: usd(5) });
    await expectAllowed(payment(5, { grant }));
    await expectReasons(payment("5.000001", { grant }), ["NotionalExceeded"]);
  });

  it("DailyNotionalExceeded: payments, swaps and commits of all grants share the cap", async () => {
    await setLimits({ perDay: usd(60) });
    await expectAllowed(buy(20));
    await expectAllowed(asCommit(buy(20)));
    await expectReasons(payment("20.000001"), ["DailyNotionalExceeded"]);
    await expectAllowed(payment(20));
    expect(await usage()).toEqual({ day: usd(60), actions: 3, total: usd(60) });
  });

  it("DailyCountExceeded: a basket is one action, and a denial none", async () => {
    await setLimits({ actionsPerDay: 2 });
    await expectAllowed(
      basket([
        [alice, 1n],
        [bob, 1n],
        [carol, 1n],
      ]),
    );
    await expectReasons(payment(OVER), ["NotionalExceeded"]);
    await expectAllowed(payment(1));
    wait(DAY - 1);
    await expectReasons(payment(1), ["DailyCountExceeded"]);
    wait(1);
    await expectAllowed(payment(1));
  });

  it("BudgetExceeded: the total, which neither time nor a new mandate resets", async () => {
    await setLimits({ total: usd(150) });
    await expectAllowed(payment(100));
    wait(30 * DAY);
    await setLimits({ total: usd(150) });
    await expectReasons(payment("50.000001"), ["BudgetExceeded"]);
    await expectAllowed(payment(50));
  });

  it("BudgetExceeded: the grant's budget", async () => {
    const grant = await issue(owner, 0, agent, { budget: usd(30) });
    await expectAllowed(payment(20, { grant }));
    await expectReasons(payment("10.000001", { grant }), ["BudgetExceeded"]);
    await expectAllowed(payment(10, { grant }));
    expect([await spentBy(grant), await spentBy(AGENT_GRANT)]).toEqual([usd(30), 0n]);
  });

  it("InsufficientFunds: the Vault's, for a payment or a swap", async () => {
    await vault.send(owner, "withdraw", usdc.address, owner.address, usd(9980));
    await expectReasons(payment("20.000001"), ["InsufficientFunds"]);
    await expectReasons(buy("20.000001"), ["InsufficientFunds"]);
    await expectAllowed(buy(20));
    await mint(usdc, vault, usd(5));
    await expectAllowed(payment(5));
  });

  it("InsufficientFunds: the wallet's, for a commit", async () => {
    await seize(usdc, wallet, usd(9980));
    await expectReasons(asCommit(buy("20.000001")), ["InsufficientFunds"]);
    await expectAllowed(asCommit(buy(20)));
  });

  it("limits of zero allow nothing", async () => {
    await setLimits({ perAction: 0n, perDay: 0n, total: 0n, actionsPerDay: 0 });
    await expectReasons(basket([[alice, 1n]]), [
      "NotionalExceeded",
      "DailyNotionalExceeded",
      "DailyCountExceeded",
      "BudgetExceeded",
    ]);
  });
});

describe("any 24 hours", () => {
  it("gives no fresh cap at midnight", async () => {
    await setLimits({ perAction: usd(500) });
    const spentAt = secondsOf("2030-01-07T23:59:50Z");
    travelTo(spentAt);
    await expectAllowed(payment(500));
    travelTo(secondsOf("2030-01-08T00:00:10Z"));
    await expectReasons(payment(1), ["DailyNotionalExceeded"]);
    travelTo(spentAt + 25 * HOUR);
    await expectAllowed(payment(500));
  });

  it("counts a group until 24 hours after its latest spend", async () => {
    await expectAllowed(payment(10));
    wait(HOUR - 1);
    await expectAllowed(payment(20));
    wait(DAY - 1);
    expect(await liveGroups()).toEqual([{ endsAt: now() + 1, spent: usd(30), actions: 2 }]);
    expect(await usage()).toEqual({ day: usd(30), actions: 2, total: usd(30) });
    wait(1);
    expect(await liveGroups()).toEqual([]);
    expect(await usage()).toEqual({ day: 0n, actions: 0, total: usd(30) });
  });

  it("opens a new group an hour after the last one opened", async () => {
    for (const [minutes, dollars] of [
      [0, 10],
      [40, 20],
      [60, 40],
      [119, 5],
      [120, 1],
    ]) {
      travelTo(START + minutes * MINUTE);
      await expectAllowed(payment(dollars));
    }
    for (const [minutes, before, after] of [
      [40, 76, 46],
      [119, 46, 1],
      [120, 1, 0],
    ]) {
      travelTo(START + DAY + minutes * MINUTE - 1);
      expect((await usage()).day).toBe(usd(before));
      wait(1);
      expect((await usage()).day).toBe(usd(after));
    }
  });

  it("starts afresh at the very second that the last group ends", async () => {
    for (const seconds of [0, HOUR, DAY]) {
      wait(seconds);
      await expectAllowed(payment(10));
    }
    expect(await liveGroups()).toEqual([{ endsAt: now() + DAY, spent: usd(30), actions: 3 }]);
    expect((await usage()).day).toBe(usd(10));
  });

  it("gives back the oldest group's room while a newer one still counts", async () => {
    await setLimits({ perDay: usd(100) });
    await expectAllowed(payment(60));
    wait(HOUR);
    await expectAllowed(payment(40));
    wait(DAY - HOUR - 1);
    await expectReasons(payment("0.000001"), ["DailyNotionalExceeded"]);
    wait(1);
    await expectReasons(payment("60.000001"), ["DailyNotionalExceeded"]);
    await expectAllowed(payment(60));
  });

  it("stores no group that has already ended", async () => {
    await expectAllowed(payment(1));
    wait(DAY);
    await expectAllowed(payment(2));
    expect((await covenant.read("usage"))[0]).toMatchObject({ oldest: 0, closed: 0, spentExpired: usd(1) });
  });

  it("shows the meter as of now, though nothing was spent since its oldest group ended", async () => {
    for (const seconds of [0, HOUR, HOUR]) {
      wait(seconds);
      await expectAllowed(payment(10));
    }
    travelTo(START + DAY);
    expect((await covenant.read("usage"))[0]).toMatchObject({ oldest: 1, closed: 1, oldestEndsAt: now() + HOUR });
  });

  it("holds 25 groups at once, and stays right as they wrap around", async () => {
    await setLimits({ actionsPerDay: 100 });
    const groups = [];
    let [spent, most] = [0n, 0];
    for (let hour = 0; hour < 28; hour++) {
      for (const second of [0, HOUR - 1]) {
        travelTo(START + hour * HOUR + second);
        await covenant.send(agent, ...callFor(basket([[alice, BigInt(hour + 1)]])));
        spent += BigInt(hour + 1);
        groups[hour] = { endsAt: now() + DAY, spent, actions: 2 * hour + (second ? 2 : 1) };
        if (second && hour < 23) continue;
        const live = groups.filter(({ endsAt }) => now() < endsAt);
        expect(await liveGroups()).toEqual(live);
        expect((await usage()).day).toBe(spent - (groups.at(-live.length - 1)?.spent ?? 0n));
        most = Math.max(most, live.length);
      }
    }
    expect(most).toBe(25);
    wait(DAY - 2 * HOUR);
    expect(await usage()).toEqual({ day: 2n * (27n + 28n), actions: 4, total: spent });
  });

  it("a cap lowered below what is spent denies without underflow, and can be raised again", async () => {
    await setLimits({ perDay: usd(100) });
    await expectAllowed(payment(70));
    await setLimits({ perDay: usd(40), total: usd(40) });
    await expectReasons(payment(1), ["DailyNotionalExceeded", "BudgetExceeded"]);
    await setLimits({ perDay: usd(90) });
    await expectReasons(payment("20.000001"), ["DailyNotionalExceeded"]);
    await expectAllowed(payment(20));
  });
});

describe("the owner's own limits", () => {
  const CASES = [
    ["perAction", usd(10), "NotionalExceeded"],
    ["perDay", usd(10), "DailyNotionalExceeded"],
    ["total", usd(10), "BudgetExceeded"],
    ["approvalAbove", usd(10), "ApprovalRequired"],
    ["actionsPerDay", 0, "DailyCountExceeded"],
  ];

  it.each(CASES)("%s holds whatever the governor sets later", async (field, value, reason) => {
    await setOwnerLimits({ [field]: value });
    await expectReasons(payment(11), [reason]);
    await setLimits({ perAction: usd(1e9), perDay: usd(1e9), total: usd(1e9), actionsPerDay: 10_000 });
    await expectReasons(payment(11), [reason]);
    expect(await status()).toMatchObject({ limits: { ...LIMITS, [field]: value }, ownerLimits: { [field]: value } });
  });

  it.each(CASES)("%s does not loosen the mandate's", async (field, value, reason) => {
    await setLimits({ [field]: value });
    await setOwnerLimits();
    await expectReasons(payment(11), [reason]);
  });
});
