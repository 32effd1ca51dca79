// The model against real records. test/fuzz does this at random; here are the corners in which the two once differed.
import { beforeEach, describe, expect, it } from "vitest";
import { NO_THRESHOLD } from "../../src/core/terms.ts";
import { HOUR } from "../../src/core/time.ts";
import { Model } from "../../src/model/index.ts";
import {
  approve,
  asCommit,
  basket,
  buy,
  expectAllowed,
  expectReasons,
  issue,
  payment,
  sell,
  setLimits,
  setMandate,
  submit,
} from "../support/contracts/actions.ts";
import { budget, edit, NO_PAST, rotate, setBudgets, setConditions } from "../support/contracts/conditions.ts";
import {
  agent,
  AGENT_GRANT,
  alice,
  bob,
  covenant,
  create,
  helper,
  owner,
  recordOf,
  reset,
  updater,
  usd,
} from "../support/contracts/world.ts";

beforeEach(reset);

const entries = () => recordOf().map(({ entry }) => entry);

function complaintsAbout(record) {
  const model = new Model();
  return record.flatMap((entry) => {
    const { differences, impossible } = model.replay(entry);
    return [...differences.map(({ field }) => field), ...impossible];
  });
}

describe("agrees with the contracts", () => {
  it("that no threshold holds nothing, however large", async () => {
    expect((await submit(basket([[alice, NO_THRESHOLD + 1n]]))).reasons).not.toContain("ApprovalRequired");
    expect(complaintsAbout(entries())).toEqual([]);
  });

  it("on the pending buys of a stock that has lost its price", async () => {
    await expectAllowed(asCommit(buy(30)));
    await covenant.send(owner, "setOracle", (await create("Oracle", updater.address)).address);
    expect((await expectReasons(buy(1), ["OracleStale"])).pendingUsd).toBe(usd(30));
    expect(complaintsAbout(entries())).toEqual([]);
  });

  it("that a sale with no price, worth $0, fits a grant that is already over its budget", async () => {
    await expectAllowed(buy(5));
    await edit(owner, AGENT_GRANT, agent, { budget: usd(1) });
    await covenant.send(owner, "setOracle", (await create("Oracle", updater.address)).address);
    await expectReasons(sell(1), ["OracleStale"]);
    expect(complaintsAbout(entries())).toEqual([]);
  });

  it("that a rotation ends a hold, and its approval", async () => {
    await setLimits({ approvalAbove: usd(1) });
    const intent = payment(5);
    await expectReasons(intent, ["ApprovalRequired"]);
    await approve(intent);
    await rotate(owner, AGENT_GRANT, helper);
    await expectReasons(intent, ["AlreadyUsed", "ApprovalRequired"], { from: helper });
    expect(complaintsAbout(entries())).toEqual([]);
  });

  it("that an approval is used up only where a hold applies, and never pays twice", async () => {
    await setMandate({ repeatWindow: HOUR });
    const intent = payment(5);
    await approve(intent);
    await expectAllowed(intent);
    await expectReasons(intent, ["AlreadyUsed"]);
    await expectReasons(intent, ["AlreadyUsed", "Repeat"]);
    expect(complaintsAbout(entries())).toEqual([]);
  });
});

const withLast = (changes) => entries().with(-1, { ...entries().at(-1), ...changes });

describe("objects to a record that was changed", () => {
  it("a denial passed off as allowed", async () => {
    await expectReasons(payment(101), ["NotionalExceeded"]);
    expect(complaintsAbout(withLast({ reasons: [] }))).toEqual(["reasons"]);
  });

  it("a denial that paid", async () => {
    await expectReasons(payment(101), ["NotionalExceeded"]);
    expect(complaintsAbout(withLast({ paid: [true] }))).toEqual(["A payment that was not allowed paid out."]);
  });

  it("a spend left out", async () => {
    await setLimits({ perDay: usd(10) });
    for (const to of [alice, bob]) await expectAllowed(payment(5, { to }));
    expect(complaintsAbout(entries().toSpliced(-2, 1))).toEqual([
      "number",
      "usage.dayUsd",
      "usage.dayActions",
      "usage.totalUsd",
      "usage.grantRoom",
    ]);
  });

  it("a child wider than its parent", async () => {
    await issue(agent, AGENT_GRANT, helper);
    const { terms } = entries().at(-1);
    expect(complaintsAbout(withLast({ terms: { ...terms, budget: terms.budget + 1n } }))).toEqual([
      "The grant is wider than its parent.",
    ]);
  });
});

describe("objects to grounds that were changed", () => {
  const withGrounds = (changes) => withLast({ grounds: { ...entries().at(-1).grounds, ...changes } });

  it("left out, or naming another figure", async () => {
    await setBudgets(budget("everything", "month", 4));
    const { grounds } = await expectReasons(payment(5), ["BudgetExceeded"]);
    expect(complaintsAbout(entries())).toEqual([]);
    expect(complaintsAbout(withLast({ grounds: undefined }))).toContain("grounds.causes");
    expect(complaintsAbout(withGrounds({ budget: { ...grounds.budget, spent: 1n } }))).toEqual([
      "grounds.budget.spent",
    ]);
  });

  it("with sums where no rule needs them", async () => {
    await expectAllowed(buy(5));
    expect(complaintsAbout(withGrounds({ causes: [], stablecoinsUsd: 1n, portfolioUsd: 1n }))).toEqual([
      "grounds.stablecoinsUsd",
      "grounds.portfolioUsd",
      "The grounds count stablecoins where no reserve applies.",
      "The grounds count a portfolio where no share applies.",
    ]);
  });

  it("with sums under the entry's own balances", async () => {
    await setConditions({ reserve: usd(1), shareBps: 10_000 });
    const { fundsIn } = await expectAllowed(buy(5));
    const under = fundsIn.balance - 1n;
    expect(complaintsAbout(entries())).toEqual([]);
    expect(complaintsAbout(withGrounds({ stablecoinsUsd: under, portfolioUsd: under }))).toEqual([
      "The stablecoins in the grounds do not fit the entry's own balance.",
      "The portfolio in the grounds does not fit the entry's own balances.",
    ]);
  });
});

describe("objects to an entry out of its place", () => {
  const renumbered = (record) => record.map((entry, index) => ({ ...entry, number: index + 1 }));

  it("one of version 2 in a record of version 1", async () => {
    await setConditions({});
    const record = entries().with(0, { ...entries()[0], contractVersion: 1 });
    expect(complaintsAbout(record)).toEqual(["Version 1 cannot write this entry."]);
  });

  it("an edit without its budgets, and budgets without an edit", async () => {
    await edit(owner, AGENT_GRANT, agent, {});
    await setConditions({});
    const without = (index) => complaintsAbout(renumbered(entries().toSpliced(index, 1)));
    expect(without(-2)).toEqual(["The edit before this entry lacks its budgets."]);
    expect(without(-3)).toEqual(["A grant's budgets do not follow its issue or an edit."]);
  });

  it("a past that is imported late, twice, or before another call", () => {
    const created = { ...entries()[0], tx: "0x01" };
    const imported = { ...created, kind: "PastImported", past: { ...NO_PAST, grantsSpent: [] } };
    const permit = { ...created, kind: "FreeSalesPermitted", permitted: true };
    const after = (...record) => complaintsAbout(renumbered([created, ...record]));
    const late = "A past is imported only once, by the calls that create the Covenant.";
    expect(after(permit, imported, { ...permit, tx: "0x02" })).toEqual([]);
    expect(after({ ...imported, time: created.time + 1 })).toEqual([late]);
    expect(after(imported, imported)).toContain(late);
    expect(after({ ...imported, tx: "0x02" })).toEqual(["The past is imported after the Covenant's creation."]);
    expect(after(imported, permit)).toEqual(["The creation goes on after its import."]);
  });
});
