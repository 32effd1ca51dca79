import { zeroAddress } from "viem";
import { sum } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import type { Past } from "../../core/terms.ts";
import { DAY, HOUR } from "../../core/time.ts";
import type { Objections } from "../objections.ts";
import { mandateOf, type ModelState } from "../state.ts";

/** As many as can be live at once. */
const MOST_GROUPS = 25;

/** Each group opens an hour or more before the next, and takes spends for under an hour. */
const areSpaced = ({ groups, newestOpenedAt }: Past, now: number): boolean =>
  groups.toReversed().every(({ endsAt }, age, newestFirst) => {
    const [latestAt, opensBy] = [endsAt - DAY, newestOpenedAt - age * HOUR];
    const next = newestFirst[age - 1];
    return (
      latestAt < opensBy + HOUR && (next ? 0 < endsAt && endsAt < next.endsAt : opensBy <= latestAt && latestAt <= now)
    );
  });

export const toPast = (state: ModelState, past: Past, now: number): Objections => ({
  "A past is imported only once, by the calls that create the Covenant.": state.creatingAt !== now,
  "The past has no governor.": past.governor === zeroAddress,
  "The past lists a present payee as delisted.": past.delisted.some((payee) => mandateOf(state).payees.includes(payee)),
  "The past is out of bounds.":
    past.totalUsd > BOUNDS.usd ||
    past.groups.length > MOST_GROUPS ||
    sum(past.groups.map(({ actions }) => BigInt(actions))) > BOUNDS.actionsPerDay,
  "The past's groups are not spaced as a Covenant makes them.": !areSpaced(past, now),
  "The past's total is under its groups, or under a grant's spending.":
    past.totalUsd < sum(past.groups.map(({ usd }) => usd)) || past.grantsSpent.some((spent) => spent > past.totalUsd),
  "The past does not have one figure for each grant.": past.grantsSpent.length !== state.grants.size,
});
