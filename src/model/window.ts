import { DAY, HOUR } from "../core/time.ts";

/** Spends that count together, until 24 hours after the latest of them. */
export interface Group {
  openedAt: number;
  latestAt: number;
  usd: bigint;
  actions: number;
}

export const liveGroups = (groups: readonly Group[], now: number): Group[] =>
  groups.filter(({ latestAt }) => now < latestAt + DAY);

/** The groups after one more action. It joins the newest if that opened under an hour ago. */
export function withSpend(groups: readonly Group[], now: number, usd: bigint): Group[] {
  const live = liveGroups(groups, now);
  const newest = live.at(-1);
  if (!newest || now >= newest.openedAt + HOUR) return [...live, { openedAt: now, latestAt: now, usd, actions: 1 }];
  return live.with(-1, { ...newest, latestAt: now, usd: newest.usd + usd, actions: newest.actions + 1 });
}
