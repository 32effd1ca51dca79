import { zeroAddress } from "viem";
import { sum } from "../../core/amounts.ts";
import type { Past } from "../../core/terms.ts";
import { DAY, HOUR } from "../../core/time.ts";
import type { Objections } from "../objections.ts";
import { mandateOf, type State } from "../state.ts";

/** Whether spends could have made these groups: each opens an hour or more after the last, and takes spends for one. */
function areSpaced({ groups, newestOpenedAt }: Past, now: number): boolean {
  let opensBy = newestOpenedAt;
  return groups.toReversed().every(({ endsAt }, age) => {
    const latestAt = endsAt - DAY;
    const openedAt = age === 0 ? opensBy : Math.min(opensBy, latestAt);
    opensBy = openedAt - HOUR;
    return openedAt <= latestAt && latestAt < openedAt + HOUR && latestAt <= now;
  });
}

export const toPast = (state: State, past: Past, now: number): Objections => ({
  "A past is imported only once, by the calls that create the Covenant.": state.creatingAt !== now,
  "The past has no governor.": past.governor === zeroAddress,
  "The past lists a present payee as delisted.": past.delisted.some((payee) => mandateOf(state).payees.includes(payee)),
  "The past's groups are not spaced as a Covenant makes them.": !areSpaced(past, now),
  "The past's total is under its last 24 hours, or under a grant's spending.":
    past.totalUsd < sum(past.groups.filter(({ endsAt }) => now < endsAt).map(({ usd }) => usd)) ||
    past.grantsSpent.some((spent) => spent > past.totalUsd),
  "The past does not have one figure for each grant.": past.grantsSpent.length !== state.grants.size,
});
