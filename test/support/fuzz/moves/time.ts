// Jumps in time, to the moments at which some rule changes its answer.
import { localTime, timeOfLocal } from "../../../../src/core/calendar.ts";
import { PERIODS } from "../../../../src/core/terms.ts";
import { DAY, HOUR, MINUTE } from "../../../../src/core/time.ts";
import { turnOf } from "../../../../src/model/budgets.ts";
import { commitsOf, mandateOf, termsInForce } from "../../../../src/model/state.ts";
import type { Dice } from "../dice.ts";
import type { World } from "../world.ts";

/** Days before the end of a year, a quarter, a leap February, 2100's plain one, and changes of clocks. */
const ERAS = [
  "2027-03-13",
  "2027-03-27",
  "2027-06-29",
  "2027-10-30",
  "2027-12-30",
  "2028-02-27",
  "2028-12-30",
  "2099-12-30",
  "2100-02-27",
];

/** Far enough from the end of 32-bit time that the longest mandate fits. */
const LAST_LEAP = Date.parse("2100-07-01") / 1000;

export const startFor = (dice: Dice): number =>
  Date.parse(dice.pick(ERAS)) / 1000 + dice.below(dice.percent(80) ? 2 * DAY : 100 * DAY);

/** When the hours next open and close, on any weekday. */
export function hourEdges({ state, now }: World): number[] {
  const { zone, openHours } = state.conditions;
  if (openHours.weekdays === 0) return [];
  const today = Math.floor(localTime(zone, now) / DAY);
  return [today, today + 1]
    .flatMap((day) => [openHours.from, openHours.to].map((minute) => timeOfLocal(zone, day * DAY + minute * MINUTE)))
    .filter((edge) => edge > now);
}

const clockChanges = ({ state, now }: World): number[] =>
  state.conditions.zone.changes.map(({ since }) => since).filter((since) => since > now);

/** To the last second of a period, of the hours or of an offset, however far off. */
export function leap(world: World, dice: Dice): void {
  const { state, now } = world;
  const turns = PERIODS.slice(0, -1).map((period) => turnOf(state, period, now).at);
  const edges = [...turns, ...hourEdges(world), ...clockChanges(world).slice(0, 1)];
  world.now = dice.pick(edges.filter((edge) => edge < Math.max(LAST_LEAP, now + 3 * DAY))) - 1;
}

export function tick(world: World): void {
  world.now += 1;
}

/** To the second before, of, or after a moment at which some rule changes its answer. */
export function passTime(world: World, dice: Dice): void {
  const { state, stage, ledger, now } = world;
  const { expiry, oracleMaxAge, repeatWindow } = mandateOf(state);
  const quotes = stage.stocks.map(({ address }) => ledger.quoteOf(state.roles.oracle, address));
  const ahead = [
    [expiry, ...[...state.grants.values()].map((grant) => termsInForce(state, grant).expiry)],
    state.groups.map(({ latestAt }) => latestAt + DAY),
    state.groups.map(({ openedAt }) => openedAt + HOUR),
    quotes.flatMap(({ observedAt, sessionEndsAt }) => [observedAt + oracleMaxAge, sessionEndsAt]),
    commitsOf(state, state.roles.wallet).map(({ expiresAt }) => expiresAt),
    [...state.lastPaid.values()].slice(-5).flatMap(({ at, window }) => [at + repeatWindow, at + window]),
    [turnOf(state, "day", now).at, ...hourEdges(world), ...clockChanges(world)],
    world.edges.slice(-4),
  ].map((edges) => edges.filter((edge) => edge > now && edge <= now + 3 * DAY));
  const edges = dice.pick(ahead);
  const next = Math.min(...ahead.flat());
  if (next === now + 1 && dice.percent(70)) world.now = next;
  else if (edges.length > 0) world.now = dice.mostly(Math.min(...edges), 30, edges) + dice.pick([-1, -1, 0, 0, 1]);
  else world.now += dice.pick([1, MINUTE, 10 * MINUTE, dice.below(2 * HOUR), dice.below(2 * DAY)]);
}
