import { beforeEach, describe, expect, it } from "vitest";
import { RIGHTS } from "../../src/core/terms.ts";
import {
  basket,
  buy,
  expectAllowed,
  expectReasons,
  issue,
  payment,
  post,
  seize,
  setGuard,
  setLimits,
  setMandate,
  trade,
} from "../support/contracts/actions.ts";
import { now } from "../support/contracts/chain.ts";
import { budget, outsider, setBudgets, setConditions } from "../support/contracts/conditions.ts";
import { funding } from "../support/contracts/tabs.ts";
import {
  agent,
  alice,
  ALL_RIGHTS,
  bob,
  covenant,
  guard,
  inOrder,
  LIMITS,
  listing,
  nvda,
  owner,
  reset,
  stranger,
  usd,
  usdc,
  usdt,
  vault,
} from "../support/contracts/world.ts";

beforeEach(reset);

describe("no reason hides another", () => {
  const CLOSED = { weekdays: 127, from: 0, to: 60 };
  const OVER_LIMITS = ["NotionalExceeded", "DailyNotionalExceeded", "DailyCountExceeded", "BudgetExceeded"];

  it("where a payment and a buy fail the Guard, each limit and each condition at once", async () => {
    await setGuard(guard, {
      limits: { ...LIMITS, actionsPerDay: 0 },
      payeesPerPayment: 1,
      tokens: inOrder([listing(usdc), listing(nvda)]),
    });
    await setConditions({ openHours: CLOSED, marketHoursOnly: true, reserve: 1n, shareBps: 1, requireReference: true });
    await setBudgets(budget("everything", "day", 1));
    await post(nvda, 100, { sessionEndsAt: now() });
    await seize(usdc, vault, 1n);
    await covenant.send(owner, "freeze");
    const short = ["InsufficientFunds", "Deficit"];

    const paid = await expectReasons(basket([alice, bob].map((payee) => [payee, usd(5000)])), [
      ..."Frozen RightMissing GuardSignatureInvalid TooManyPayees".split(" "),
      ...OVER_LIMITS,
      ...short,
      "OutsideHours",
    ]);
    expect(paid.grounds.causes).toEqual(["Budget", "Hours", "Reserve", "NoReference"]);
    const bought = await expectReasons(buy(10_000), [
      "Frozen",
      ...OVER_LIMITS,
      ...short,
      "PositionLimit",
      "OutsideHours",
    ]);
    expect(bought.grounds.causes).toEqual(["Budget", "Hours", "MarketClosed", "Reserve", "Share"]);
  });

  it("where the Vault is short of its book and of the amount, with no reserve", async () => {
    await seize(usdc, vault, usd(9999));
    for (const intent of [payment(2), buy(2)]) await expectReasons(intent, ["InsufficientFunds", "Deficit"]);
  });

  it("where a deficit is latched", async () => {
    await seize(usdt, vault, 1n);
    await covenant.send(stranger, "checkSolvency", usdt.address);
    await expectReasons(payment(101), ["NotionalExceeded", "Deficit"]);
  });

  it("where a basket has a bad amount and a bad payee", async () => {
    const grant = await issue(owner, 0, agent, { rights: ALL_RIGHTS - RIGHTS.anyPayee, payees: [alice] });
    const zeroThen = (payee, changes) =>
      basket(
        [
          [alice, 0n],
          [payee, 1n],
        ],
        changes,
      );
    for (const intent of [zeroThen(outsider), zeroThen(bob, { grant }), payment(0, { to: outsider })]) {
      await expectReasons(intent, ["InvalidAmount", "PayeeNotAllowed"]);
    }
  });

  it("where a trade has a bad amount, token and router", async () => {
    const intent = trade(usdc, 0n, usdt, 1n, { router: alice });
    await expectReasons(intent, ["InvalidAmount", "TokenNotAllowed", "RouterNotAllowed"]);
  });

  it("where an invoice is paid again", async () => {
    await expectAllowed({ ...payment(1), ref: "7" });
    await expectReasons({ ...payment(101), ref: "7" }, ["NotionalExceeded", "Repeat"]);
  });
});

describe("a payment that has no value in dollars", () => {
  it("is not asked for a reference, and repeats none", async () => {
    await expectAllowed({ ...payment(1), ref: "7" });
    await setConditions({ requireReference: true });
    for (const intent of [payment(0), { ...payment(0), ref: "7" }]) await expectReasons(intent, ["InvalidAmount"]);
  });

  it("is not held, though it was as a tab's funding", async () => {
    await setLimits({ approvalAbove: 0n });
    const intent = funding(1);
    await expectReasons(intent, ["ApprovalRequired"]);
    await setMandate({ tokens: [] });
    await expectReasons(intent, ["StaleMandateVersion", "TokenNotAllowed"]);
  });
});
