import { encodeDeployData, toFunctionSelector, zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { rawBudgets } from "../../src/core/enums.ts";
import { FOLLOWS } from "../../src/core/terms.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import { buy, callFor, expectRevert, payment, version } from "../support/contracts/actions.ts";
import { contractAt, rpc, START, travelTo, wait } from "../support/contracts/chain.ts";
import { budget, conditions, MICRO, newcomer, NO_PAST, outsider } from "../support/contracts/conditions.ts";
import { createMock } from "../support/contracts/mocks.ts";
import {
  agent,
  alice,
  classified,
  covenant,
  create,
  governor,
  grantTerms,
  guard,
  guardian,
  helper,
  issuer,
  lastEntry,
  linkedCode,
  MANDATE,
  nvda,
  oracle,
  owner,
  recordOf,
  reset,
  shared,
  stranger,
  tsla,
  usd,
  usdc,
  usdt,
} from "../support/contracts/world.ts";

beforeEach(reset);

const CLASSIFY = [
  "classifyTokens",
  [
    classified(usdt, "stablecoin"),
    classified(usdc, "stablecoin"),
    classified(nvda, "scaledStock"),
    classified(tsla, "stock"),
  ],
];
const FIRST_CALLS = [CLASSIFY, ["setMandate", MANDATE], ["issueGrant", 0, grantTerms(agent, FOLLOWS)]];

/** Sent by the issuer, who has no role in it. */
async function createWith(calls, feed = oracle.address) {
  const encoded = calls.map((call) => covenant.encode(...call));
  const made = contractAt(covenant.abi, (await create("CovenantWithSetup", owner.address, feed, encoded)).address);
  await usdc.send(issuer, "mint", await made.read("vault"), usd(1000));
  return made;
}

async function reasonsOn(made, intent, { from = agent, ...header } = {}) {
  await made.send(
    from,
    ...callFor({ ...intent, header: { ...intent.header, mandateVersion: version(made), ...header } }),
  );
  return lastEntry().reasons;
}

describe("a Covenant that is made with its first calls", () => {
  it("is ready to pay, with its rules, names and grants on the record", async () => {
    const made = await createWith([
      ...FIRST_CALLS.slice(0, 2),
      ["setConditions", conditions({ sales: "free" })],
      ["setBudgets", rawBudgets([budget("everything", "month", 50)])],
      ["setName", alice, "Alice"],
      FIRST_CALLS[2],
      ["issueGrant", 1, grantTerms(helper, FOLLOWS)],
    ]);
    expect(recordOf(made).map(({ entry }) => entry.kind)).toEqual([
      "Created",
      ...CLASSIFY[1].map(() => "TokenClassified"),
      ..."MandateSet ConditionsSet BudgetsSet Named GrantIssued GrantIssued".split(" "),
    ]);
    expect(recordOf(made)[0].entry).toMatchObject({ contractVersion: 2, owner: owner.address });
    expect(await made.read("mandateDetails")).toMatchObject({ governed: false });
    expect(await reasonsOn(made, payment(50), { from: helper, grant: 2 })).toEqual([]);
    expect(await reasonsOn(made, payment(MICRO))).toEqual(["BudgetExceeded"]);
  });

  it("leaves its creator no power", async () => {
    const made = await createWith(FIRST_CALLS);
    await expectRevert(made.send(issuer, "setMandate", MANDATE), "NotGovernor");
    await expectRevert(made.send(issuer, "issueGrant", 0, grantTerms(helper)), "NotOwner");
    await expectRevert(made.send(issuer, "issueGrant", 1, grantTerms(helper)), "NotAgent");
    for (const from of [issuer, owner]) await expectRevert(made.send(from, "importPast", NO_PAST), "OnlyAtCreation");
  });

  it("takes only the calls that set rules, so its creator can leave no approval or offer behind", async () => {
    const writes = covenant.abi.filter(
      ({ type, stateMutability }) => type === "function" && stateMutability !== "view",
    );
    const taken = [];
    for (const item of writes) {
      // With no arguments, a call that is taken goes on to fail for another reason.
      const creation = create("CovenantWithSetup", owner.address, oracle.address, [toFunctionSelector(item)]);
      await expectRevert(creation, "OutOfBounds(calls)").catch(() => taken.push(item.name));
    }
    expect(new Set(taken)).toEqual(
      new Set([
        ..."classifyTokens enrolWallet importPast issueGrant issueGrantWithBudgets setApprovers".split(" "),
        ..."setBudgets setConditions setGuardian setMandate setName setOwnerLimits".split(" "),
      ]),
    );
  });

  it("leaves it none for the rest of that transaction either", async () => {
    const { abi, bytecode } = await linkedCode("CovenantWithSetup");
    const code = encodeDeployData({ abi, bytecode, args: [owner.address, oracle.address, []] });
    const creator = await createMock("Creator");
    for (const [[name, ...args], error] of [
      [["setName", alice, "Alice"], "NotOwner"],
      [["importPast", NO_PAST], "OnlyAtCreation"],
    ]) {
      await expectRevert(creator.send(stranger, "createThenCall", code, covenant.encode(name, ...args)), error);
    }
  });

  it("is not made if a call fails", () =>
    expectRevert(
      createWith([CLASSIFY, ["setMandate", { ...MANDATE, payeesPerPayment: 0 }]]),
      "OutOfBounds(payeesPerPayment)",
    ));

  it.each(["Annex", "Views"])("is not made where the shared %s is missing", async (name) => {
    await rpc("hardhat_setCode", shared[name], "0x");
    await expectRevert(createWith([]), "NoSharedCode");
    await expectRevert(create("Covenant", owner.address, oracle.address), "NoSharedCode");
  });
});

describe("with no oracle", () => {
  it("payments go ahead, and no stock has a price until the owner sets one", async () => {
    const made = await createWith(FIRST_CALLS, zeroAddress);
    expect(recordOf(made)[0].entry).toMatchObject({ oracle: zeroAddress, updater: zeroAddress });
    expect(await reasonsOn(made, payment(5))).toEqual([]);
    expect(await reasonsOn(made, buy(5))).toEqual(["OracleStale"]);
    await made.send(owner, "setOracle", oracle.address);
    expect(await reasonsOn(made, buy(5))).toEqual([]);
  });
});

describe("importPast", () => {
  const group = (hoursLeft, dollars, actions = 1) => ({ endsAt: START + hoursLeft * HOUR, usd: usd(dollars), actions });
  const pastWith = (changes) => ({ ...NO_PAST, from: covenant.address, grantsSpent: [0n], ...changes });
  const importing = (changes, calls = FIRST_CALLS) => createWith([...calls, ["importPast", pastWith(changes)]]);
  const spending = (groups, newestOpenedAt = groups.at(-1).endsAt - DAY) => ({
    totalUsd: usd(1000),
    groups,
    newestOpenedAt,
  });

  it("is recorded, and carries the roles and the freezes over", async () => {
    const roles = { governor: governor.address, guardian: guardian.address };
    const changes = { ...roles, frozenByOwner: true, frozenByGuardian: true };
    const made = await importing(changes);
    expect(recordOf(made).at(-1).entry).toMatchObject({ kind: "PastImported", past: pastWith(changes) });
    expect(await made.read("status")).toMatchObject({ roles, terms: { version: version(made) } });
    await made.send(owner, "unfreeze");
    expect(await reasonsOn(made, payment(1))).toEqual(["Frozen"]);
    await made.send(governor, "unfreeze");
    expect(await reasonsOn(made, payment(1))).toEqual([]);
  });

  it("keeps a disabled Guard disabled, and a delisted payee from counting as unlisted", async () => {
    const guarded = ["setMandate", { ...MANDATE, guard: guard.address }];
    const unlisted = ["setConditions", conditions({ unlisted: "allowed", unlistedPerPayment: usd(9) })];
    const made = await importing({ disabledGuards: [guard.address], delisted: [outsider] }, [
      ...FIRST_CALLS,
      guarded,
      unlisted,
    ]);
    expect((await made.read("status")).guardDisabled).toBe(true);
    await made.send(owner, "setMandate", MANDATE);
    expect(await reasonsOn(made, payment(1, { to: outsider }))).toEqual(["PayeeNotAllowed"]);
    expect(await reasonsOn(made, payment(1, { to: newcomer }))).toEqual([]);
  });

  it("gives neither the total nor a grant's budget twice", async () => {
    const second = ["issueGrant", 0, grantTerms(helper, { budget: usd(100) })];
    const made = await importing({ totalUsd: usd(4950), grantsSpent: [0n, usd(90)] }, [...FIRST_CALLS, second]);
    const asHelper = { from: helper, grant: 2 };
    expect(await reasonsOn(made, payment(10.000001), asHelper)).toEqual(["BudgetExceeded"]);
    expect(await reasonsOn(made, payment(10), asHelper)).toEqual([]);
    expect(await reasonsOn(made, payment(40.000001))).toEqual(["BudgetExceeded"]);
    expect(await reasonsOn(made, payment(40))).toEqual([]);
  });

  it("counts each group until it ends, and none that has", async () => {
    const made = await importing(spending([group(0, 400), group(2, 100, 48), group(5, 350)]));
    expect(await reasonsOn(made, payment(50.000001))).toEqual(["DailyNotionalExceeded"]);
    expect(await reasonsOn(made, payment(50))).toEqual([]);
    travelTo(START + 2 * HOUR - 1);
    expect(await reasonsOn(made, payment(MICRO))).toEqual(["DailyNotionalExceeded", "DailyCountExceeded"]);
    wait(1);
    expect(await reasonsOn(made, payment(100))).toEqual([]);
    expect(await reasonsOn(made, payment(MICRO))).toEqual(["DailyNotionalExceeded"]);
    expect((await made.read("mandateDetails")).totalUsd).toBe(usd(1150));
  });

  it.each([
    [HOUR - 1, 1],
    [HOUR, 2],
  ])("lets a spend join the newest group only if that opened under an hour ago (%s s)", async (age, count) => {
    const made = await importing(spending([group(23.5, 5)], START - age));
    await reasonsOn(made, payment(1));
    expect((await made.read("usage"))[1]).toHaveLength(count);
  });

  it("takes a full window of 25 groups, which then turns as usual", async () => {
    const groups = Array.from({ length: 25 }, (_, hour) => ({
      ...group(hour, 1),
      endsAt: START + hour * HOUR + (hour < 24 ? 1 : 0),
    }));
    const made = await importing(spending(groups));
    wait(HOUR);
    expect(await reasonsOn(made, payment(1))).toEqual([]);
    expect(lastEntry().usage).toMatchObject({ dayUsd: usd(24), dayActions: 24 });
  });

  const endingIn = (...seconds) => seconds.map((left) => ({ ...group(0, 1), endsAt: START + left }));
  const hourly = (count) => Array.from({ length: count }, (_, index) => group(index + 25 - count, 1));
  it.each([
    ["its total", (more) => ({ totalUsd: BOUNDS.usd + BigInt(more) })],
    ["its groups' dollars", (more) => ({ ...spending([group(1, 5)]), totalUsd: usd(5) - BigInt(more) })],
    ["its groups' actions", (more) => spending([group(1, 1, 1), group(3, 1, BOUNDS.actionsPerDay - 1 + more)])],
    ["how many groups it has", (more) => spending(hourly(25 + more), START)],
    ["how close two groups end", (more) => spending(endingIn(HOUR - 1 + more, HOUR, DAY), START)],
    ["how late an older group ends", (more) => spending(endingIn(DAY - HOUR - 1 + more, DAY - 1, DAY), START)],
    ["how long the newest group lasts", (more) => spending(endingIn(DAY), START - HOUR + 1 - more)],
    ["how soon the newest group ends", (more) => spending(endingIn(DAY - more), START)],
    ["how late the newest spend is", (more) => spending(endingIn(DAY + more), START)],
  ])("bounds %s", async (_, changesOf) => {
    await importing(changesOf(0));
    await expectRevert(importing(changesOf(1)), "OutOfBounds(groups)");
  });

  it.each([
    ["groups out of order", spending([group(5, 1), group(2, 1)])],
    ["a spend in the future", spending([group(25, 1)], START)],
    ["more groups than a day can have", spending(Array.from({ length: 26 }, (_, half) => group((half + 1) / 2, 1)))],
  ])("refuses %s", (_, changes) => expectRevert(importing(changes), "OutOfBounds(groups)"));

  it.each([
    ["a grant that spent more than the total", [1n]],
    ["too few grants", []],
    ["too many grants", [0n, 0n]],
  ])("refuses %s", (_, grantsSpent) => expectRevert(importing({ grantsSpent }), "OutOfBounds(grantsSpent)"));

  it("needs a governor", () => expectRevert(importing({ governor: zeroAddress }), "OutOfBounds(governor)"));

  it("is the last of the calls", () =>
    expectRevert(
      createWith([...FIRST_CALLS, ["importPast", pastWith()], ["setName", alice, "Alice"]]),
      "OnlyAtCreation",
    ));

  it("refuses a present payee as delisted", () =>
    expectRevert(importing({ delisted: [alice] }), `BadListing(${alice})`));

  it("runs once", () => expectRevert(importing({}, [...FIRST_CALLS, ["importPast", pastWith()]]), "OnlyAtCreation"));
});
