// Setting budgets and conditions, changing grants, and reading what came of them.
import { zeroAddress } from "viem";
import { expect } from "vitest";
import { zoneOf } from "../../../src/core/calendar.ts";
import { namedBudget, rawBudgets, rawConditions } from "../../../src/core/enums.ts";
import { NO_CONDITIONS } from "../../../src/core/terms.ts";
import { DAY, secondsOf } from "../../../src/core/time.ts";
import { expectReasons, post } from "./actions.ts";
import { START, travelTo } from "./chain.ts";
import { addresses, covenant, governor, grantTerms, lastEntry, MANDATE, nvda, owner, usd } from "./world.ts";

/** No mandate has listed these. */
export const [outsider, newcomer] = addresses(2, 0x2000);
/** The smallest amount of money, in dollars. */
export const MICRO = 0.000001;
export const [FEBRUARY, MARCH] = [secondsOf("2030-02-01T00:00:00Z"), secondsOf("2030-03-01T00:00:00Z")];

export const NO_PAST = {
  from: zeroAddress,
  governor: owner.address,
  guardian: zeroAddress,
  frozenByOwner: false,
  frozenByGuardian: false,
  disabledGuards: [],
  delisted: [],
  totalUsd: 0n,
  groups: [],
  newestOpenedAt: 0,
  grantsSpent: [],
};

export const budget = (slice, period, dollars, changes) => ({
  slice,
  account: zeroAddress,
  period,
  amount: usd(dollars),
  spent: 0n,
  endsAt: 0,
  ...changes,
});

export const zone = (name, days = 365) => zoneOf(name, START, START + days * DAY);
export const conditions = (changes) => rawConditions({ ...NO_CONDITIONS, ...changes });
export const setConditions = (changes) => covenant.send(governor, "setConditions", conditions(changes));
export const setBudgets = (...budgets) => covenant.send(governor, "setBudgets", rawBudgets(budgets));
export const allowUnlisted = (changes) =>
  setConditions({ unlisted: "allowed", unlistedPerPayment: usd(100), ...changes });

export async function freeSales() {
  await covenant.send(owner, "permitFreeSales", true);
  await setConditions({ sales: "free" });
}

/** Makes the owner the governor, with a mandate of the owner's own. */
export async function ownerGoverns(changes) {
  await covenant.send(governor, "proposeGovernor", owner.address);
  await covenant.send(owner, "acceptGovernor");
  await covenant.send(owner, "setMandate", { ...MANDATE, ...changes });
}

export const details = () => covenant.read("mandateDetails");
export const grantOf = async (id) => (await covenant.read("grantOf", id))[0];

/** A grant's budgets, or the mandate's. */
export const budgetsOf = async (grant) =>
  (await (grant ? covenant.read("grantDetails", grant) : details())).budgets.map(namedBudget);
export const counters = async (grant) => (await budgetsOf(grant)).map(({ spent }) => spent);

/** Returns the new grant's id. */
export async function issueWith(by, parent, key, budgets, changes) {
  await covenant.send(by, "issueGrantWithBudgets", parent, grantTerms(key, changes), rawBudgets(budgets));
  return lastEntry().grant;
}

export const edit = (by, id, key, changes, budgets = []) =>
  covenant.send(by, "editGrant", id, grantTerms(key, changes), rawBudgets(budgets));
export const rotate = (by, id, key) => covenant.send(by, "rotateGrant", id, key.address);

/** Moves the clock, and keeps NVDA's price fresh. */
export function tradeAt(time, changes) {
  travelTo(time);
  return post(nvda, 100, changes);
}

/** The intent fails for just this reason and this cause, and no counter moves. Returns its grounds. */
export async function expectCause(intent, reason, cause, options) {
  const before = await details();
  const { grounds } = await expectReasons(intent, [reason], options);
  expect(grounds.causes).toEqual([cause]);
  expect(await details()).toEqual(before);
  return grounds;
}

/** Returns the budget that the entry names. */
export const expectOverBudget = async (intent, options) =>
  (await expectCause(intent, "BudgetExceeded", "Budget", options)).budget;
