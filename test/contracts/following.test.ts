import { beforeEach, describe, expect, it } from "vitest";
import { FOLLOWS } from "../../src/core/terms.ts";
import { DAY } from "../../src/core/time.ts";
import {
  expectAllowed,
  expectReasons,
  expectRevert,
  issue,
  payment,
  setMandate,
} from "../support/contracts/actions.ts";
import { START, travelTo, wait } from "../support/contracts/chain.ts";
import { details, edit, grantOf, MICRO, ownerGoverns } from "../support/contracts/conditions.ts";
import {
  agent,
  AGENT_GRANT,
  covenant,
  governor,
  grantTerms,
  helper,
  LIMITS,
  MANDATE,
  MANDATE_EXPIRY,
  owner,
  relayer,
  reset,
  stranger,
  usd,
} from "../support/contracts/world.ts";

beforeEach(reset);

const LATER = MANDATE_EXPIRY + 10 * DAY;
const WIDER = { limits: { ...LIMITS, perAction: usd(200), total: usd(9000) }, expiry: LATER };
const AS_BUILT = { budget: LIMITS.total, perAction: LIMITS.perAction, expiry: MANDATE_EXPIRY };
const AS_WIDER = { budget: usd(9000), perAction: usd(200), expiry: LATER };

const follower = (changes) => issue(owner, 0, helper, { ...FOLLOWS, ...changes });
const byHelper = (dollars, grant) => [payment(dollars, { grant }), { from: helper }];
const expectHelper = (dollars, grant, reasons) => expectReasons(payment(dollars, { grant }), reasons, { from: helper });
const ownerSets = (changes) => covenant.send(owner, "setMandate", { ...MANDATE, ...changes });

async function handOver(from, to) {
  await covenant.send(from, "proposeGovernor", to.address);
  await covenant.send(to, "acceptGovernor");
}

describe("a root that states no limit, under the owner's mandate", () => {
  beforeEach(() => ownerGoverns());

  it("widens and narrows with the mandate, and its terms stay as given", async () => {
    const id = await follower();
    expect(await grantOf(id)).toMatchObject(AS_BUILT);
    await expectHelper(101, id, ["NotionalExceeded"]);
    await ownerSets(WIDER);
    expect(await grantOf(id)).toMatchObject(AS_WIDER);
    travelTo(LATER - 1);
    await expectAllowed(...byHelper(200, id));
    wait(1);
    await expectHelper(1, id, ["MandateExpired", "GrantInactive"]);
    await ownerSets({ expiry: LATER + DAY });
    await expectHelper(100, id, []);
    expect((await covenant.read("grantDetails", id)).terms).toEqual(grantTerms(helper, FOLLOWS));
    expect((await details()).governed).toBe(false);
  });

  it("follows the owner's own limits where they are lower", async () => {
    const id = await follower();
    await covenant.send(owner, "setOwnerLimits", { ...LIMITS, perAction: usd(7), total: usd(8) });
    expect(await grantOf(id)).toMatchObject({ perAction: usd(7), budget: usd(8) });
  });

  it.each(Object.keys(FOLLOWS))("keeps the %s that it does state", async (field) => {
    const id = await follower({ [field]: AS_BUILT[field] });
    await ownerSets(WIDER);
    expect(await grantOf(id)).toMatchObject({ ...AS_WIDER, [field]: AS_BUILT[field] });
  });

  it("stops at the values in force when a governor sets a mandate, until the owner sets one", async () => {
    const id = await follower();
    await handOver(owner, governor);
    for (let times = 0; times < 2; times++) await setMandate(WIDER);
    expect((await details()).governed).toBe(true);
    expect(await grantOf(id)).toMatchObject(AS_BUILT);
    await edit(owner, id, helper, FOLLOWS);
    await expectHelper(100.000001, id, ["NotionalExceeded"]);
    await expectHelper(100, id, []);
    travelTo(MANDATE_EXPIRY);
    await expectHelper(1, id, ["GrantInactive"]);

    await handOver(governor, owner);
    await expectHelper(1, id, ["GrantInactive"]);
    await ownerSets(WIDER);
    await expectHelper(200, id, []);
  });

  it("cannot spend past the total at which it stopped", async () => {
    await ownerSets({ limits: { ...LIMITS, total: usd(50) } });
    const id = await follower();
    await handOver(owner, governor);
    await setMandate();
    await expectHelper(50, id, []);
    await expectHelper(MICRO, id, ["BudgetExceeded"]);
    await expectAllowed(payment(1));
  });

  it("stops afresh at each governor's turn, whenever it was issued", async () => {
    const early = await follower();
    await handOver(owner, governor);
    await setMandate();
    const late = await follower();
    await handOver(governor, owner);
    await ownerSets(WIDER);
    await handOver(owner, governor);
    await setMandate({ limits: { ...LIMITS, perAction: usd(300), total: usd(9999) }, expiry: LATER + DAY });
    for (const id of [early, late]) expect(await grantOf(id)).toMatchObject(AS_WIDER);
  });
});

describe("a root that states no limit, under a governor's mandate", () => {
  async function ownerThenGovernor(changes) {
    await ownerGoverns();
    await handOver(owner, governor);
    await setMandate(changes);
  }

  it("has the values of the owner's last mandate, whenever it is issued or edited", async () => {
    await ownerThenGovernor(WIDER);
    const [issued, edited] = [await follower(), await follower({ perAction: usd(5) })];
    await edit(owner, edited, helper, FOLLOWS);
    for (const id of [issued, edited]) expect(await grantOf(id)).toMatchObject(AS_BUILT);
    await expectHelper(100.000001, edited, ["NotionalExceeded"]);
    await expectHelper(100, edited, []);
  });

  it("has nothing if the owner never set one", async () => {
    await expectHelper(MICRO, await follower(), ["GrantInactive", "NotionalExceeded", "BudgetExceeded"]);
  });

  it("is still bound by a narrower mandate", async () => {
    await ownerThenGovernor({ limits: { ...LIMITS, perAction: usd(5) } });
    await expectHelper(6, await follower(), ["NotionalExceeded"]);
  });
});

describe("a child that states no limit", () => {
  it("has its parent's, as they are at each decision", async () => {
    const id = await issue(agent, AGENT_GRANT, helper, FOLLOWS);
    const narrow = { budget: usd(30), perAction: usd(20), expiry: START + DAY };
    await edit(owner, AGENT_GRANT, agent, narrow);
    expect(await grantOf(id)).toMatchObject(narrow);
    await expectHelper(20.000001, id, ["NotionalExceeded"]);
    await expectHelper(20, id, []);
    await expectHelper(10.000001, id, ["BudgetExceeded"]);
    await edit(owner, AGENT_GRANT, agent, { expiry: narrow.expiry });
    await expectHelper(100, id, []);
    travelTo(narrow.expiry);
    await expectHelper(1, id, ["GrantInactive"]);
  });

  it.each([
    ["budget", 1n],
    ["perAction", 1n],
    ["expiry", 1],
  ])("passes on the %s in force, which no grant below may exceed", async (field, unit) => {
    await ownerGoverns();
    const child = await issue(helper, await follower(), relayer, FOLLOWS);
    const below = (value) => issue(relayer, child, stranger, { ...FOLLOWS, [field]: value });
    await below(AS_BUILT[field]);
    await expectRevert(below(AS_BUILT[field] + unit), `WiderThanParent(${field})`);
  });
});
