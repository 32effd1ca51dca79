import { zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { rawBudget } from "../../src/core/enums.ts";
import { NEVER, PERIODS } from "../../src/core/terms.ts";
import { secondsOf } from "../../src/core/time.ts";
import {
  approve,
  asCommit,
  basket,
  buy,
  cancel,
  expectAllowed,
  expectReasons,
  expectRevert,
  issue,
  payment,
  sell,
  setLimits,
  setMandate,
  swapSteps,
  trade,
} from "../support/contracts/actions.ts";
import { now, travelTo, wait } from "../support/contracts/chain.ts";
import {
  allowUnlisted,
  budget,
  budgetsOf,
  counters,
  edit,
  expectOverBudget,
  FEBRUARY,
  issueWith,
  MARCH,
  MICRO,
  outsider,
  setBudgets,
  tradeAt,
} from "../support/contracts/conditions.ts";
import {
  addresses,
  agent,
  AGENT_GRANT,
  alice,
  bob,
  carol,
  classified,
  covenant,
  e18,
  governor,
  helper,
  inOrder,
  issuer,
  lastEntry,
  listing,
  nvda,
  owner,
  relayer,
  reset,
  tsla,
  usd,
  usdc,
  usdt,
  wallet,
  WALLET_GRANT,
} from "../support/contracts/world.ts";

beforeEach(reset);

const ENDS = {
  day: secondsOf("2030-01-08T00:00:00Z"),
  week: secondsOf("2030-01-14T00:00:00Z"),
  month: FEBRUARY,
  quarter: secondsOf("2030-04-01T00:00:00Z"),
  year: secondsOf("2031-01-01T00:00:00Z"),
  life: NEVER,
};
const forAlice = (period, dollars, changes) => budget("payee", period, dollars, { account: alice, ...changes });
const forNvda = (period, dollars) => budget("stock", period, dollars, { account: nvda.address });
const monthly = (dollars, changes) => budget("everything", "month", dollars, changes);

// For each slice: its account, how its budgets are set, and an intent that it counts.
const SLICED = {
  everything: [zeroAddress, setBudgets, payment],
  grant: [zeroAddress, (...budgets) => edit(owner, AGENT_GRANT, agent, {}, budgets), payment],
  payee: [alice, setBudgets, payment],
  unlisted: [zeroAddress, setBudgets, (dollars) => payment(dollars, { to: outsider })],
  stock: [nvda.address, setBudgets, buy],
};

for (const [slice, [account, set, spend]] of Object.entries(SLICED)) {
  describe(`a budget on the slice ${slice}`, () => {
    const grant = slice === "grant" ? AGENT_GRANT : 0;
    const limit = (period, dollars, changes) => budget(slice, period, dollars, { account, ...changes });
    beforeEach(() => slice === "unlisted" && allowUnlisted());

    it.each(PERIODS)("holds to the last second of its %s, and is whole in the next", async (period) => {
      const endsAt = ENDS[period];
      await set(limit(period, 50));
      await expectAllowed(spend(30));
      expect(await expectOverBudget(spend(20.000001))).toEqual(limit(period, 50, { spent: usd(30), endsAt, grant }));
      await expectAllowed(spend(20));
      await tradeAt(period === "life" ? ENDS.year : endsAt - 1);
      await expectOverBudget(spend(MICRO));
      if (period === "life") return;

      wait(1);
      expect(await counters(grant)).toEqual([0n]);
      await expectOverBudget(spend(50.000001));
      await expectAllowed(spend(50));
      expect(await counters(grant)).toEqual([usd(50)]);
    });

    it("may be one of three, and the shortest that fails is named", async () => {
      await set(limit("day", 20), limit("week", 30), limit("month", 40));
      await expectAllowed(spend(20));
      expect(await expectOverBudget(spend(21))).toMatchObject({ period: "day" });
      await tradeAt(ENDS.day);
      expect(await expectOverBudget(spend(11))).toMatchObject({ period: "week" });
      await expectAllowed(spend(10));
      await tradeAt(ENDS.week);
      expect(await expectOverBudget(spend(11))).toMatchObject({ period: "month" });
      await expectAllowed(spend(10));
      expect(await counters(grant)).toEqual([usd(10), usd(10), usd(40)]);
      await expectRevert(set(...PERIODS.slice(0, 4).map((period) => limit(period, 1))), "OutOfBounds(budgets)");
    });

    it("keeps its counter through a new amount, other periods, a removal and a new mandate", async () => {
      await set(limit("month", 50));
      await expectAllowed(spend(30));
      await set(limit("day", 90), limit("week", 90), limit("month", 10));
      expect(await counters(grant)).toEqual([0n, 0n, usd(30)]);
      await expectOverBudget(spend(MICRO));
      await set(limit("day", 90), limit("quarter", 90), limit("year", 90));
      await set();
      await setMandate();
      await expectAllowed(spend(60));
      await set(limit("month", 50));
      expect(await counters(grant)).toEqual([usd(30)]);
      await expectOverBudget(spend(20.000001));
      await expectAllowed(spend(20));
    });

    it("starts from the figure given, which can only raise it, and only in time", async () => {
      const seed = (dollars, endsAt) => set(limit("month", 50, { spent: usd(dollars), endsAt }));
      await seed(40, now());
      expect(await counters(grant)).toEqual([0n]);
      await seed(30, now() + 1);
      await seed(10, FEBRUARY);
      expect(await budgetsOf(grant)).toEqual([limit("month", 50, { spent: usd(30), endsAt: FEBRUARY })]);
      await expectOverBudget(spend(20.000001));
      await expectAllowed(spend(20));
      travelTo(FEBRUARY);
      await seed(5, NEVER);
      expect(await budgetsOf(grant)).toEqual([limit("month", 50, { spent: usd(5), endsAt: MARCH })]);
    });
  });
}

describe("what a slice counts", () => {
  it("everything: payments, swaps, commits and charged sales, by any grant", async () => {
    await setBudgets(monthly(15));
    for (const intent of [payment(1), buy(4), sell(2), asCommit(buy(8))]) await expectAllowed(intent);
    expect(await counters()).toEqual([usd(15)]);
    await cancel(1);
    for (const intent of [payment(MICRO), sell(MICRO), asCommit(buy(MICRO))]) await expectOverBudget(intent);
  });

  it("a grant: itself and all below it, and no other", async () => {
    await edit(owner, AGENT_GRANT, agent, {}, [budget("grant", "month", 50)]);
    const child = await issueWith(agent, AGENT_GRANT, helper, [budget("grant", "month", 30)]);
    const grandchild = await issue(helper, child, relayer);
    const below = (dollars) => [payment(dollars, { grant: grandchild }), { from: relayer }];
    await expectAllowed(...below(20));
    await expectAllowed(payment(90, { grant: WALLET_GRANT }), { from: wallet });
    expect([await counters(AGENT_GRANT), await counters(child)]).toEqual([[usd(20)], [usd(20)]]);
    expect(await expectOverBudget(...below(31))).toMatchObject({ grant: child });
    await expectAllowed(payment(25));
    expect(await expectOverBudget(...below(5.000001))).toMatchObject({ grant: AGENT_GRANT });
    await expectAllowed(...below(5));
  });

  it("a payee: each payout to it, rounded up by itself", async () => {
    await setBudgets(monthly(9), forAlice("month", 9), budget("payee", "month", 9, { account: bob }));
    const payouts = [alice, bob, carol].map((payee) => [payee, e18(1) + 1n]);
    await expectAllowed(basket(payouts, { token: usdt }));
    expect(await counters()).toEqual([usd(3) + 1n, usd(1) + 1n, usd(1) + 1n]);
  });

  it("a stock: its buys from the Vault and the wallet, and neither its sales nor another's buys", async () => {
    await setBudgets(
      ...inOrder([listing(nvda), listing(usdc)]).map(({ token }) => budget("stock", "month", 30, { account: token })),
    );
    for (const intent of [buy(20), asCommit(buy(10)), sell(15), trade(usdc, usd(25), tsla, 10n ** 7n), payment(1)]) {
      await expectAllowed(intent);
    }
    const spent = Object.fromEntries((await budgetsOf()).map(({ account, spent }) => [account, spent]));
    expect(spent).toEqual({ [nvda.address]: usd(30), [usdc.address]: 0n });
    await expectOverBudget(buy(MICRO));
  });

  it("only what left", async () => {
    await setBudgets(
      monthly(90),
      forAlice("month", 90),
      { ...forAlice("month", 90), account: bob },
      forNvda("day", 90),
    );
    await usdc.send(issuer, "setTrick", alice, 1);
    await expectAllowed(
      basket([
        [alice, usd(1)],
        [bob, usd(2)],
      ]),
    );
    await expectAllowed(buy(10, { steps: [] }));
    await expectAllowed(buy(10, { steps: swapSteps(usdc, usd(4), nvda, e18("0.1")) }));
    expect(await counters()).toEqual([usd(6), 0n, usd(2), usd(4)]);
  });

  it("nothing of an intent that is not priced", async () => {
    await setBudgets(monthly(0), forAlice("month", 0));
    expect((await expectReasons(payment(1, { token: nvda }), ["TokenNotAllowed"])).grounds).toBeUndefined();
  });
});

it("names the first budget that fails: everything, the grant, each payee, then unlisted payees", async () => {
  const [everything, ...others] = [monthly(0), forAlice("day", 0), { ...forAlice("day", 0), account: bob }];
  const unlisted = budget("unlisted", "day", 0);
  const named = () => expectOverBudget(basket([alice, bob, outsider].map((payee) => [payee, 1n])));
  await allowUnlisted();
  await edit(owner, AGENT_GRANT, agent, {}, [budget("grant", "day", 0)]);
  await setBudgets(everything, ...others, unlisted);
  expect(await named()).toMatchObject(withoutCounter(everything));
  await setBudgets(...others, unlisted);
  expect(await named()).toMatchObject({ slice: "grant" });
  await edit(owner, AGENT_GRANT, agent);
  for (const first of [...others, unlisted]) {
    expect(await named()).toMatchObject(withoutCounter(first));
    await setBudgets(...(await budgetsOf()).slice(1));
  }
});

function withoutCounter({ slice, account, period }) {
  return { slice, account, period };
}

describe("setBudgets", () => {
  const send = (...budgets) => covenant.send(governor, "setBudgets", budgets.map(rawBudget));

  it("is recorded, and a hold survives it to meet the new budget", async () => {
    await setLimits({ approvalAbove: 0n });
    const [first, second] = [payment(30), payment(31)];
    for (const intent of [first, second]) await expectReasons(intent, ["ApprovalRequired"]);
    await setBudgets(monthly(50));
    expect(lastEntry()).toMatchObject({ kind: "BudgetsSet", grant: 0, budgets: [monthly(50)] });
    for (const intent of [first, second]) await approve(intent);
    await expectAllowed(first);
    await expectReasons(second, ["BudgetExceeded"]);
  });

  it("keeps a payee's counter while it is delisted, and a stock's while it is classified again", async () => {
    await setBudgets(forAlice("month", 10), forNvda("month", 10));
    for (const intent of [payment(10), buy(10)]) await expectAllowed(intent);
    await setMandate({ payees: [bob], tokens: [listing(usdc)] });
    await covenant.send(owner, "classifyTokens", [classified(nvda, "stock")]);
    await setMandate();
    for (const intent of [payment(MICRO), buy(MICRO)]) await expectOverBudget(intent);
  });

  it("takes 256 budgets of $1 billion, and no more of either", async () => {
    const many = addresses(BOUNDS.budgets + 1).map((account) => budget("payee", "day", 1e9, { account }));
    await expectRevert(send(...many), "OutOfBounds(budgets)");
    await expectRevert(send(monthly(0, { amount: BOUNDS.usd + 1n })), "OutOfBounds(dollars)");
    await send(...many.slice(1));
    expect(await budgetsOf()).toHaveLength(BOUNDS.budgets);
  });

  it("starts a counter at $1 billion at most", async () => {
    await expectRevert(send(monthly(1, { spent: BOUNDS.usd + 1n, endsAt: NEVER })), "OutOfBounds(dollars)");
    await send(monthly(1, { spent: BOUNDS.usd, endsAt: NEVER }));
    expect(await counters()).toEqual([BOUNDS.usd]);
  });

  it.each([
    ["twice the same", [monthly(1), monthly(2)]],
    ["periods out of order", [monthly(1), budget("everything", "day", 1)]],
    ["accounts out of order", [{ ...forAlice("day", 1), account: bob }, forAlice("month", 1)]],
    ["slices out of order", [forAlice("day", 1), monthly(1)]],
  ])("refuses %s", (_, budgets) => expectRevert(send(...budgets), "OutOfBounds(budgets)"));

  it.each([
    ["a grant's budget", [budget("grant", "day", 1)]],
    ["an account on everything", [monthly(1, { account: alice })]],
    ["an account on unlisted payees", [budget("unlisted", "day", 1, { account: alice })]],
    ["a payee with no account", [budget("payee", "day", 1)]],
  ])("refuses %s", (_, budgets) => expectRevert(send(...budgets), "OutOfBounds(slice)"));

  it("has no say over a grant's, which take no other slice", () =>
    expectRevert(issueWith(owner, 0, helper, [monthly(1)]), "OutOfBounds(slice)"));
});
