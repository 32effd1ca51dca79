import { beforeEach, describe, expect, it } from "vitest";
import { RIGHTS } from "../../src/core/terms.ts";
import {
  approve,
  asCommit,
  buy,
  expectAllowed,
  expectReasons,
  expectRevert,
  mint,
  payment,
  post,
  sell,
  setLimits,
  spentBy,
  usage,
} from "../support/contracts/actions.ts";
import {
  budget,
  conditions,
  counters,
  details,
  edit,
  expectCause,
  freeSales,
  MICRO,
  ownerGoverns,
  setBudgets,
  setConditions,
} from "../support/contracts/conditions.ts";
import {
  agent,
  AGENT_GRANT,
  ALL_RIGHTS,
  covenant,
  e18,
  helper,
  lastEntry,
  nvda,
  owner,
  reset,
  usd,
  vault,
  wallet,
  WALLET_GRANT,
} from "../support/contracts/world.ts";

beforeEach(async () => {
  await reset();
  for (const account of [vault, wallet]) await mint(nvda, account, e18(2));
});

/** Leaves no room in the total, the grants or any budget. */
async function spendEverything() {
  await setLimits({ total: usd(10) });
  await setBudgets(budget("everything", "month", 10), budget("stock", "month", 10, { account: nvda.address }));
  await edit(owner, AGENT_GRANT, agent, { budget: usd(10) }, [budget("grant", "month", 10)]);
  await expectAllowed(buy(10));
}

const charges = async () => [
  (await details()).totalUsd,
  await spentBy(AGENT_GRANT),
  await counters(),
  await counters(AGENT_GRANT),
];

describe("a charged sale", () => {
  it("counts as spending, so a spent budget stops it", async () => {
    await expectAllowed(sell(5));
    expect((await details()).totalUsd).toBe(usd(5));
    await setLimits({ total: usd(5) });
    await expectReasons(sell(MICRO), ["BudgetExceeded"]);
  });
});

describe("a free sale", () => {
  beforeEach(freeSales);

  it("goes ahead when all is spent, and is charged to the last 24 hours alone", async () => {
    await spendEverything();
    const before = await charges();
    await expectAllowed(sell(50));
    await expectAllowed(asCommit(sell(30)));
    expect(await charges()).toEqual(before);
    expect(await spentBy(WALLET_GRANT)).toBe(0n);
    expect(await usage()).toMatchObject({ day: usd(90), actions: 3 });
    await expectReasons(buy(MICRO), ["BudgetExceeded"]);
  });

  it("leaves the whole total to spend, and the record's total leaves it out", async () => {
    await setLimits({ total: usd(10) });
    await expectAllowed(sell(50));
    expect((await expectAllowed(payment(10))).usage).toMatchObject({ dayUsd: usd(50), totalUsd: 0n });
    await expectReasons(payment(MICRO), ["BudgetExceeded"]);
  });

  it.each([
    ["NotionalExceeded", () => setLimits({ perAction: usd(50) - 1n })],
    ["NotionalExceeded", () => edit(owner, AGENT_GRANT, agent, { perAction: usd(50) - 1n })],
    ["DailyNotionalExceeded", () => setLimits({ perDay: usd(50) - 1n })],
    ["DailyCountExceeded", () => setLimits({ actionsPerDay: 0 })],
    ["ApprovalRequired", () => setLimits({ approvalAbove: usd(50) - 1n })],
    ["RightMissing", () => edit(owner, AGENT_GRANT, agent, { rights: ALL_RIGHTS - RIGHTS.trade })],
    ["OracleHalted", () => post(nvda, 100, { halted: true })],
  ])("still fails with %s (%#)", async (reason, tighten) => {
    await tighten();
    await expectReasons(sell(50), [reason]);
  });
});

describe("a sale that must be asked for", () => {
  beforeEach(() => setConditions({ sales: "ask" }));

  it("is held though all is spent, and once approved is free", async () => {
    await spendEverything();
    const [intent, before] = [sell(50), await charges()];
    await expectCause(intent, "ApprovalRequired", "SaleHeld");
    await approve(intent);
    expect((await expectAllowed(intent)).grounds.causes).toEqual(["SaleHeld"]);
    expect(await charges()).toEqual(before);
    expect(await usage()).toMatchObject({ day: usd(60), actions: 2 });
    await expectCause(asCommit(sell(1)), "ApprovalRequired", "SaleHeld");
  });
});

describe("where sales are never allowed", () => {
  beforeEach(() => setConditions({ sales: "never" }));

  it("one is denied, approved or not, and a buy is allowed", async () => {
    for (const intent of [sell(1), asCommit(sell(1))]) {
      await approve(intent);
      await expectCause(intent, "RightMissing", "NoSales");
    }
    await expectAllowed(buy(1));
  });

  it("its other rules are those of a charged sale, and one that is not priced is no sale", async () => {
    await setLimits({ total: 0n });
    await expectReasons(sell(1), ["RightMissing", "BudgetExceeded"]);
    await expectReasons(sell(0), ["InvalidAmount"]);
  });
});

describe("switching free sales on", () => {
  const permit = (permitted = true) => covenant.send(owner, "permitFreeSales", permitted);
  const expectRefused = () => expectRevert(setConditions({ sales: "free" }), "NotOwner");

  it("needs no permit where the owner governs", async () => {
    await ownerGoverns();
    await covenant.send(owner, "setConditions", conditions({ sales: "free" }));
    expect((await details()).conditions).toEqual(conditions({ sales: "free" }));
  });

  it("needs the owner's permit otherwise, and keeping them on needs none", async () => {
    await expectRefused();
    await permit();
    expect(lastEntry()).toMatchObject({ kind: "FreeSalesPermitted", permitted: true });
    expect((await details()).freeSalesPermitted).toBe(true);
    await setConditions({ sales: "free" });
    await setConditions({ sales: "free", reserve: 1n });
    await setConditions({ sales: "ask" });
    await expectRefused();
  });

  it("is undone by the owner alone, which leaves sales to be asked for and ends earlier intents", async () => {
    await freeSales();
    const earlier = payment(1);
    await permit();
    await expectAllowed(sell(1));
    await permit(false);
    await expectReasons(earlier, ["StaleMandateVersion"]);
    await expectCause(sell(1), "ApprovalRequired", "SaleHeld");
    await expectRefused();
  });

  it("leaves any other rule on sales, and the version, when the permit is withdrawn", async () => {
    await setConditions({ sales: "never" });
    const earlier = sell(1);
    await permit(false);
    await expectCause(earlier, "RightMissing", "NoSales");
  });

  it.each([
    ["is withdrawn", () => permit(false)],
    ["is followed by other conditions", () => setConditions()],
    [
      "was an earlier owner's",
      async () => {
        await covenant.send(owner, "proposeOwner", helper.address);
        await covenant.send(helper, "acceptOwner");
      },
    ],
  ])("is refused if the permit %s", async (_, lapse) => {
    await permit();
    await lapse();
    expect((await details()).freeSalesPermitted).toBe(false);
    await expectRefused();
  });
});
