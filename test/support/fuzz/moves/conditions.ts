// Budgets, conditions, added payees and names: usually sound, and now and then just out of bounds.
import { type Address, zeroAddress } from "viem";
import { BOUNDS } from "../../../../src/core/bounds.ts";
import { zoneOf } from "../../../../src/core/calendar.ts";
import { namedBudget, rawBudget, rawBudgets, rawConditions } from "../../../../src/core/enums.ts";
import {
  type Budget,
  type Conditions,
  type Hours,
  NEVER,
  NO_CONDITIONS,
  PERIODS,
  SALES,
  type Slice,
  SLICES,
  UNLISTED,
  type Zone,
} from "../../../../src/core/terms.ts";
import { DAY, HOUR } from "../../../../src/core/time.ts";
import { turnOf } from "../../../../src/model/budgets.ts";
import { mandateOf } from "../../../../src/model/state.ts";
import { calls } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { KEYS, PAYEES, STRANGERS } from "../stage.ts";
import type { World } from "../world.ts";
import { senderFor } from "./roles.ts";
import { numberFor, straysOf, usdFor } from "./rules.ts";

/** With changes at midnight, by half an hour, south of the equator and for Ramadan, and the furthest offsets. */
export const ZONES = [
  "America/New_York",
  "Europe/London",
  "America/Havana",
  "America/Santiago",
  "Africa/Cairo",
  "Africa/Casablanca",
  "Australia/Lord_Howe",
  "Asia/Kathmandu",
  "Pacific/Kiritimati",
  "Etc/GMT+12",
];

const { least, most } = BOUNDS.offsetMinutes;

/** Clocks that leap by up to 26 hours either way, seconds or days apart, around now or around a period's end. */
function hostileZone({ state, now }: World, dice: Dice): Zone {
  const offsetFor = () =>
    dice.mostly(dice.pick([least, most, 0, 60, least + dice.below(most - least)]), 0.5, [least - 1, most + 1]);
  let at = dice.pick([now, turnOf(state, dice.pick(["day", "week", "month"]), now).at]) - dice.pick([0, 1, HOUR, DAY]);
  const changes = Array.from({ length: numberFor(dice, [0, 1, 2, 3, 8], BOUNDS.clockChanges) }, () => {
    const change = { since: at, offset: offsetFor() };
    at += dice.mostly(dice.pick([1, HOUR, DAY, 1 + dice.below(2 * DAY)]), 1, [0, -1]);
    return change;
  });
  return { name: "x".repeat(numberFor(dice, [7], BOUNDS.nameBytes)), offset: offsetFor(), changes };
}

function zoneFor(world: World, dice: Dice): Zone {
  if (dice.percent(35)) return world.state.conditions.zone;
  return dice.percent(50) ? hostileZone(world, dice) : zoneOf(dice.pick(ZONES), world.now, world.now + 400 * DAY);
}

function hoursFor(dice: Dice): Hours {
  const [from, to] = dice.mostly<[number, number]>([dice.below(1440), dice.below(1441)], 60, [
    [540, 1020],
    [1320, 360],
    [0, 1440],
    [1, 0],
    [1439, 1440],
    [120, 119],
  ]);
  const weekdays = dice.pick([31, 96, 127, 1 + dice.below(127)]);
  return {
    weekdays,
    from,
    to,
    ...dice.mostly<Partial<Hours>>({}, 10, [
      { weekdays: 128 },
      { weekdays: 0 },
      { from: 1440 },
      { to: 1441 },
      { to: from },
    ]),
  };
}

export async function setConditions(world: World, dice: Dice, changes: Partial<Conditions> = {}): Promise<void> {
  const { state } = world;
  const conditions: Conditions = {
    zone: zoneFor(world, dice),
    openHours: dice.percent(20) ? hoursFor(dice) : NO_CONDITIONS.openHours,
    marketHoursOnly: dice.percent(12),
    unlisted: dice.pick(UNLISTED),
    unlistedPerPayment: usdFor(dice, 100n),
    reserve: dice.percent(30) ? usdFor(dice, 6_000n) : 0n,
    shareBps: dice.percent(35) ? numberFor(dice, [500, 1_000, 2_500, 3_333], 10_000, 1) : 0,
    sales: dice.mostly(dice.pick(SALES), 30, ["free", state.conditions.sales]),
    requireReference: dice.percent(10),
    ...changes,
  };
  const [from, refused] = senderFor(dice, state.roles.governor);
  const data = calls.covenant.setConditions(rawConditions(conditions));
  await world.write(from, data, { kind: "ConditionsSet", conditions }, refused);
}

export async function permitFreeSales(world: World, dice: Dice): Promise<void> {
  const isFree = world.state.conditions.sales === "free";
  const permitted = dice.percent(isFree ? 30 : 80);
  const [from, refused] = senderFor(dice, world.state.roles.owner);
  if (isFree && !permitted && !refused) world.tally.add("sales/no longer free");
  await world.write(
    from,
    calls.covenant.permitFreeSales(permitted),
    { kind: "FreeSalesPermitted", permitted },
    refused,
  );
}

/** Up to three budgets of about `usual` dollars, and rarely a fourth. Some come with a figure for what is spent. */
export function budgetsFor(
  { state, now }: World,
  dice: Dice,
  slice: Slice,
  usual: bigint,
  account: Address = zeroAddress,
): Budget[] {
  const periods = dice.some(PERIODS, 33);
  return (dice.percent(2) ? periods : periods.slice(0, BOUNDS.budgetsPerSlice)).map((period) => {
    const amount = dice.percent(15) ? usdFor(dice, usual) : dice.upTo(2_000_000n * usual);
    const spent = dice.percent(30) ? dice.mostly(dice.upTo(amount), 10, [amount, amount + 1n]) : 0n;
    const endsAt = dice.mostly(turnOf(state, period, now).at, 30, [0, now, now + 1, NEVER]);
    return { slice, account, period, amount, spent, endsAt };
  });
}

/** In the order that a call needs, or now and then spoilt. */
export function listed(dice: Dice, budgets: Budget[]): Budget[] {
  const list = rawBudgets(budgets).map(namedBudget);
  const last = list.at(-1);
  if (!last) return list;
  const changed = [
    { slice: dice.pick(SLICES) },
    { account: zeroAddress },
    { account: dice.pick(PAYEES) },
    { spent: BOUNDS.usd + 1n },
  ];
  return dice.mostly(list, 8, [
    list.toReversed(),
    [...list, last],
    ...changed.map((change) => list.with(-1, { ...last, ...change })),
  ]);
}

export async function setBudgets(world: World, dice: Dice): Promise<void> {
  const { state, stage } = world;
  const payees = [...dice.some(mandateOf(state).payees, 35), ...dice.some(STRANGERS, 25)];
  const budgets = listed(dice, [
    ...(dice.percent(60) ? budgetsFor(world, dice, "everything", 6_000n) : []),
    ...[...new Set(payees)].flatMap((payee) => budgetsFor(world, dice, "payee", 500n, payee)),
    ...(dice.percent(70) ? budgetsFor(world, dice, "unlisted", 300n) : []),
    ...dice.some(stage.stocks, 50).flatMap(({ address }) => budgetsFor(world, dice, "stock", 1_000n, address)),
  ]);
  const [from, refused] = senderFor(dice, state.roles.governor);
  await world.write(
    from,
    calls.covenant.setBudgets(budgets.map(rawBudget)),
    { kind: "BudgetsSet", grant: 0, budgets },
    refused,
  );
}

export async function addPayee(world: World, dice: Dice): Promise<void> {
  const payee = dice.mostly(dice.pick([...PAYEES, ...STRANGERS]), 15, straysOf(world, dice));
  const [from, refused] = senderFor(dice, world.state.roles.governor);
  await world.write(from, calls.covenant.addPayee(payee), { kind: "PayeeAdded", payee }, refused);
}

export const NAMES = ["Figma", "figma", "FIGMA", "Ops bot", "É", "é", "@[`{", "`{@[", "0", "é".repeat(32)];
const ODD_NAMES = ["0x", "0xab", "0Xab", " a", "a ", "a\nb", "a\u001f", "a\u007f", "a\u0085", "n".repeat(65)];

export async function setName(world: World, dice: Dice): Promise<void> {
  const account = dice.mostly(dice.pick([...PAYEES.slice(0, 3), ...KEYS.slice(-2)]), 4, [zeroAddress]);
  const name = dice.mostly(dice.pick([...NAMES, "", ""]), 20, ODD_NAMES);
  const [from, refused] = senderFor(dice, world.state.roles.owner);
  await world.write(from, calls.covenant.setName(account, name), { kind: "Named", account, name }, refused);
}
