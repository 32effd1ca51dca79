// What the record shows was spent on a slice in the running period, which is where a new budget's counter starts.
import { type Address, decodeFunctionResult, encodeFunctionData } from "viem";
import { rethrowExplained } from "../../chain/failures.ts";
import { Covenant } from "../../chain/generated/Covenant.ts";
import { presentOf } from "../../chain/node.ts";
import { roomUnder, sum, usdOf } from "../../core/amounts.ts";
import { parseZone, periodAround, zoneOf } from "../../core/calendar.ts";
import { type Entry, executionOf, isDecided } from "../../core/entry.ts";
import { rawConditions } from "../../core/enums.ts";
import { InputError } from "../../core/errors.ts";
import { type Budget, NEVER, type Past, type Period, PERIODS, type Zone } from "../../core/terms.ts";
import { DAY, HOUR } from "../../core/time.ts";
import { type Allowance, allowanceKey } from "../../mandate/terms.ts";
import { type Connection, connect, covenantCall } from "../covenant/connection.ts";
import { readGrant, readGrants } from "../grant/grants.ts";
import { resolveToken } from "../name/names.ts";
import type { State } from "../covenant/state.ts";
import { entriesBack } from "../record/walk.ts";

/** Dollars that a decision put on one slice. */
interface Charge extends Pick<Budget, "slice"> {
  time: number;
  account?: Address;
  usd: bigint;
}

interface Search {
  since: number;
  /** The grant whose subtree the `grant` slice is. */
  grant?: { id: number; key: Address };
  /** Telling unlisted payees from listed ones takes the mandate that was in force at `since`. */
  needsLists: boolean;
}

/** Where one Covenant's part of the past ends. */
interface End {
  head: { lastBlock: number; count: number };
  totalUsd: bigint;
  time: number;
}

/** Oldest first. */
async function entriesSince(connection: Connection, { since, needsLists }: Search, end: End): Promise<Entry[]> {
  const entries: Entry[] = [];
  let hasPayments = false;
  for await (const entry of entriesBack(connection, end.head)) {
    const isEarlier = entry.time < since;
    if (isEarlier && !(needsLists && hasPayments)) break;
    if (entry.time > end.time || (isEarlier && entry.kind !== "MandateSet" && entry.kind !== "PayeeAdded")) continue;
    entries.push(entry);
    hasPayments ||= entry.kind === "Payment";
    if (isEarlier && entry.kind === "MandateSet") break;
  }
  return entries.toReversed();
}

/** Whether a grant is one of `tops`, or below one. */
function subtreeOf({ read }: Connection, tops: readonly number[]): (id: number) => Promise<boolean> {
  const known = new Map([[0, false], ...tops.map((id): [number, boolean] => [id, true])]);
  return async function isBelow(id: number): Promise<boolean> {
    if (!known.has(id)) known.set(id, tops.length > 0 && (await isBelow((await read.grantOf([id]))[0].parent)));
    return known.get(id)!;
  };
}

/** The Covenant that an import names has the details. If there is none, only the imported 24 hours are known. */
async function importedCharges(connection: Connection, state: State, search: Search, past: Past, time: number) {
  const { chainId, deployment } = connection;
  const earlier = await connect({ covenant: past.from, rpc: deployment.rpc, chainId }).catch((error: unknown) => {
    if (!(error instanceof InputError && error.code === "NO_COVENANT")) throw error;
  });
  if (!earlier) {
    const slices = ["everything", ...(search.grant && past.grantsSpent[search.grant.id - 1] ? ["grant"] : [])];
    return (slices as Budget["slice"][]).flatMap((slice) =>
      past.groups.map(({ endsAt, usd }): Charge => ({ slice, time: endsAt - DAY, usd })),
    );
  }
  // An upgrade numbers the grants afresh, and keeps their keys.
  const wasCarried = search.grant && search.grant.id <= past.grantsSpent.length;
  const tops = (wasCarried ? await readGrants(earlier) : []).filter(({ key }) => key === search.grant?.key);
  const end = { head: (await earlier.read.status()).head, totalUsd: past.totalUsd, time };
  return chargesOn(
    earlier,
    state,
    search,
    end,
    tops.map(({ id }) => id),
  );
}

async function chargesOn(
  connection: Connection,
  state: State,
  search: Search,
  end: End,
  tops: number[],
): Promise<Charge[]> {
  const entries = await entriesSince(connection, search, end);
  const allowed = entries.filter(isDecided).filter(executionOf);
  const isInSubtree = subtreeOf(connection, tops);
  const charges: Charge[] = [];
  const creditsAfter = new Map<Entry | undefined, bigint>();
  let latest: Entry | undefined;
  for (const entry of entries) {
    if (isDecided(entry) && executionOf(entry)) latest = entry;
    if (entry.kind === "TabClosed") creditsAfter.set(latest, (creditsAfter.get(latest) ?? 0n) + entry.usd);
  }
  let [listed, next, firstKey] = [new Set<Address>(), 0, search.grant?.key];
  for (const entry of entries) {
    const { time } = entry;
    if (entry.kind === "MandateSet") listed = new Set(entry.mandate.payees);
    if (entry.kind === "PayeeAdded") listed.add(entry.payee);
    if (entry.kind === "GrantIssued" && entry.id === search.grant?.id) firstKey = entry.terms.key;
    if (entry.kind === "PastImported") {
      const grant = search.grant && { ...search.grant, key: firstKey! };
      charges.push(...(await importedCharges(connection, state, { ...search, grant }, entry.past, time)));
    }
    if (entry !== allowed[next] || !isDecided(entry)) continue;
    // Each decision carries the total before it. The rise to the next is the contract's own account of a free sale, a
    // failed payout or a swap that took less than it might. What tabs gave back meanwhile was not this decision's.
    const after = (allowed[++next]?.usage.totalUsd ?? end.totalUsd) + (creditsAfter.get(entry) ?? 0n);
    const usd = roomUnder(after, entry.usage.totalUsd);
    charges.push({ slice: "everything", time, usd });
    if (await isInSubtree(entry.intent.header.grant)) charges.push({ slice: "grant", time, usd });
    if (entry.kind === "Trade") {
      charges.push({ slice: "stock", account: entry.intent.tokenOut, time, usd });
      continue;
    }
    const { decimals } = await resolveToken(connection, state, entry.intent.token);
    const paid = entry.intent.payouts.filter((_, index) => entry.paid[index]);
    for (const { payee, amount } of paid)
      charges.push({ slice: "payee", account: payee, time, usd: usdOf(amount, decimals) });
    const unlisted = sum(paid.filter(({ payee }) => !listed.has(payee)).map(({ amount }) => amount));
    charges.push({ slice: "unlisted", time, usd: usdOf(unlisted, decimals) });
  }
  return charges;
}

/** The running periods' ends once `zone` is set. Only the contract knows which of them it has fixed, so it is asked. */
async function periodEndsUnder(connection: Connection, state: State, zone: Zone): Promise<State["periodEnds"]> {
  const { node, covenant } = connection;
  const { abi } = Covenant;
  const calls = [
    covenantCall(connection, "setConditions", [rawConditions({ ...state.conditions, zone })]).data,
    encodeFunctionData({ abi, functionName: "mandateDetails" }),
  ];
  const { result } = await node
    .simulateContract({
      account: state.roles.governor,
      address: covenant,
      abi,
      functionName: "multicall",
      args: [calls],
      ...presentOf(node),
    })
    .catch(rethrowExplained);
  const { periodEnds } = decodeFunctionResult({ abi, functionName: "mandateDetails", data: result[1]! });
  return Object.fromEntries(PERIODS.map((period, index) => [period, periodEnds[index]])) as State["periodEnds"];
}

/** A table starts when it was set, so the clocks before that are taken from the zone's name. */
function withPast(zone: Zone, now: number): Zone {
  try {
    return zoneOf(parseZone(zone.name), now - 367 * DAY, now + 367 * DAY);
  } catch {
    return zone;
  }
}

/** When the running period began. Where its end was fixed under a zone that is gone, this errs an hour early. */
function startOf(period: Period, endsAt: number, zones: readonly [Zone, ...Zone[]], now: number): number {
  const exact = zones.map((zone) => periodAround(zone, period, endsAt - 1)).find((span) => span.endsAt === endsAt);
  const like = periodAround(zones[0], period, period === "day" ? now : endsAt - 2 * DAY);
  return Math.min(exact?.startsAt ?? endsAt - (like.endsAt - like.startsAt) - HOUR, now);
}

export interface SeedOptions {
  /** Whose budgets of the `grant` slice these are. Left out, the grant is yet to be issued and has spent nothing. */
  grant?: number;
  /** The zone that will be set before them, if it is another. */
  zone?: Zone;
}

/**
 * Budgets with the figures that their counters start from. It reads the record only for those that are new, and throws
 * if it cannot read all of the running period.
 */
export async function seedBudgets(
  connection: Connection,
  state: State,
  wanted: readonly Allowance[],
  options: SeedOptions = {},
): Promise<Budget[]> {
  const grant = options.grant === undefined ? undefined : await readGrant(connection, options.grant);
  const running = new Map([...state.budgets, ...(grant?.budgets ?? [])].map((each) => [allowanceKey(each), each]));
  const known = (budget: Allowance): Pick<Budget, "spent" | "endsAt"> | undefined => {
    const whole =
      budget.slice === "everything"
        ? state.usage.totalUsd
        : budget.slice === "grant"
          ? (grant?.spent ?? 0n)
          : undefined;
    if (whole === 0n || state.usage.totalUsd === 0n) return { spent: 0n, endsAt: 0 };
    if (budget.period === "life" && whole !== undefined) return { spent: whole, endsAt: NEVER };
    return running.get(allowanceKey(budget));
  };
  const fresh = wanted.filter((budget) => !known(budget));
  const counted = fresh.length === 0 ? undefined : await count(connection, state, fresh, options.zone, grant);
  return wanted.map((budget) => {
    const { spent, endsAt } = known(budget) ?? counted!(budget);
    return { ...budget, spent, endsAt };
  });
}

async function count(connection: Connection, state: State, fresh: Allowance[], zone?: Zone, grant?: Search["grant"]) {
  const { read, node } = connection;
  const { now, conditions } = state;
  const ends = zone ? await periodEndsUnder(connection, state, zone) : state.periodEnds;
  const zones = [withPast(zone ?? conditions.zone, now), withPast(conditions.zone, now)] as const;
  const start = (period: Period) => startOf(period, ends[period], zones, now);
  // The head and the total must be of one block.
  const at = { blockNumber: await node.getBlockNumber({ cacheTime: 0 }) };
  const [{ head }, { totalUsd }] = await Promise.all([read.status(at), read.mandateDetails(at)]).catch(
    rethrowExplained,
  );
  const search = {
    since: Math.min(...fresh.map(({ period }) => start(period))),
    grant,
    needsLists: fresh.some(({ slice }) => slice === "unlisted"),
  };
  const charges = await chargesOn(
    connection,
    state,
    search,
    { head, totalUsd, time: Infinity },
    grant ? [grant.id] : [],
  );
  return ({ slice, account, period }: Allowance) => {
    const since = start(period);
    const own = charges.filter(
      (each) => each.slice === slice && (each.account ?? account) === account && each.time >= since,
    );
    return { spent: sum(own.map(({ usd }) => usd)), endsAt: ends[period] };
  };
}
