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
  setLimits,
  setMandate,
  submit,
} from "../contracts/support/actions.ts";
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
} from "../contracts/support/world.ts";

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

describe("objects to a record that was changed", () => {
  const withLast = (changes) => entries().with(-1, { ...entries().at(-1), ...changes });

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
