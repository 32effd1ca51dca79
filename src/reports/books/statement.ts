// The books for a period: what the Vault held, what moved, and who spent it.
import { type Address, formatUnits, type Hex } from "viem";
import { type Ledger, readLedger } from "../../audit/ledger.ts";
import type { Options, Source } from "../../audit/options.ts";
import { endOf } from "../../audit/read/recorded.ts";
import { inZone, zoneName } from "../../client/mandate/budgets.ts";
import { dollars, formatUsd, sum } from "../../core/amounts.ts";
import { localTime } from "../../core/calendar.ts";
import { plural, printable } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { type Leg, type Movement, type MovementKind, type MovementStatus, movementsOf } from "./movements.ts";
import { type LocalNames, Parties } from "./parties.ts";
import { localPeriod, periodOf, type PeriodRequest } from "./period.ts";

export interface StatementRequest extends PeriodRequest {
  /** Only the lines of this agent, or to this payee: a name or an address. The balances stay the whole Vault's. */
  agent?: string;
  payee?: string;
  names?: LocalNames;
}

export interface StatementLine {
  time: string;
  /** "2026-12-01 10:02:00", in the statement's zone. */
  localTime: string;
  kind: MovementKind;
  status: MovementStatus;
  account: "vault" | "wallet";
  /** Names, or addresses where there are none. A withdrawal's payee is where it went. */
  agent: string | null;
  payee: string | null;
  /** Who sent a deposit. */
  from: string | null;
  /** For a trade, the stock. */
  token: string;
  /** What moved: "0" for a payout that was not made, and negative for what came back from a tab. */
  amount: string;
  /** Null for a stock that was deposited or withdrawn. */
  usd: string | null;
  ref: string | null;
  memo: string | null;
  /** Null, with `after` set, where no endpoint said exactly when it happened: that was by `time`. */
  tx: Hex | null;
  after?: string;
  /** What a payout that was not made would have sent. */
  asked?: string;
  /** The tab that the money went into, or came back from. */
  tab?: Address;
  /** The stablecoin that a trade paid or got. */
  against?: { token: string; amount: string };
  /** The Vault's, of `token`, afterwards. Null for a wallet's line. */
  balance: string | null;
  grant: number | null;
  agentAddress: Address | null;
  /** The address of `payee` or `from`. */
  address: Address | null;
  intent: Hex | null;
  final: boolean;
}

export interface Total {
  name: string;
  usd: string;
}

export interface Statement {
  chainId: number;
  covenant: Address;
  vault: Address;
  zone: string;
  /** The period's first second, and the first after it. With no last day, `to` is the time of `toBlock`. */
  from: string;
  to: string;
  /** The period in words. */
  period: string;
  toBlock: number;
  /** Whether the period is over and all its blocks are final, so that nothing here can change. */
  final: boolean;
  tokens: { token: string; address: Address; opening: string; in: string; out: string; closing: string }[];
  /** Each enrolled wallet's balances, as they were last seen before the period and by its end. */
  wallets: { address: Address; name: string; tokens: { token: string; opening: string; closing: string }[] }[];
  lines: StatementLine[];
  /** What agents spent in `lines`: payments, buys and tabs, less what came back from tabs. */
  totalUsd: string;
  byAgent: Total[];
  byPayee: Total[];
  /** What a bookkeeper must know before relying on the figures. */
  notes: string[];
}

export const SPENDING: readonly MovementKind[] = ["payment", "buy", "tab"];

export const signOf = ({ status }: Movement): bigint => (status === "refunded" ? -1n : 1n);
export const sizeOf = ({ change }: Leg): bigint => (change < 0n ? -change : change);

/** Symbols and decimals. The deployment's name for a token comes first, since an issuer can change a symbol. */
export function unitsOf({ tokens }: Ledger, names: LocalNames = {}) {
  const local = new Map(Object.entries(names.tokens ?? {}).map(([name, address]) => [address, printable(name)]));
  return {
    symbol: (token: Address): string => local.get(token) ?? tokens[token]?.symbol ?? token,
    units: (token: Address, amount: bigint): string => formatUnits(amount, tokens[token]?.decimals ?? 0),
  };
}

/** A sentence for each token whose balance at the ledger's last block is not known. */
export const unreadBalances = ({ seen, vault, toBlock }: Ledger, symbol: (token: Address) => string) =>
  seen.flatMap(({ account, token, sightings }) => {
    const last = sightings.at(-1);
    if (account !== vault || !last || last.position >= endOf(toBlock)) return [];
    const note = `The Vault's balance of ${symbol(token)} could not be read after ${isoTime(last.time)}, so any later deposit or withdrawal of it is missing.`;
    return { since: last.time, note };
  });

/** A tab's funding counts as spent until it closes, so the figures of a period that ends before then may be too high. */
function noteOfOpenTabs({ entries }: Ledger, movements: readonly Movement[], start: number, end: number): string[] {
  const closed = new Set(entries.flatMap((entry) => (entry.kind === "TabClosed" && entry.time < end ? entry.tab : [])));
  const open = movements.filter(({ tab, time, usd }) => tab && usd && !closed.has(tab) && start <= time && time < end);
  if (open.length === 0) return [];
  const [count, usd] = [new Set(open.map(({ tab }) => tab)).size, sum(open.map((funding) => funding.usd ?? 0n))];
  return [
    `${dollars(usd)} went into ${plural(count, "tab")} that had not closed by the end, and counts as spent. What is left there is refunded in the period in which it closes.`,
  ];
}

export function totalsByName(spends: readonly { name: string | null; usd: bigint }[]): Total[] {
  const totals = new Map<string, bigint>();
  for (const { name, usd } of spends) if (name !== null) totals.set(name, (totals.get(name) ?? 0n) + usd);
  return [...totals].sort(([, a], [, b]) => Number(b - a)).map(([name, usd]) => ({ name, usd: formatUsd(usd) }));
}

/** The Vault's balances, as movements are posted in order. */
class Balances {
  readonly byToken = new Map<Address, { opening: bigint; in: bigint; out: bigint; closing: bigint }>();

  post({ token, change }: Leg, isInPeriod: boolean): void {
    const account = this.byToken.get(token) ?? { opening: 0n, in: 0n, out: 0n, closing: 0n };
    this.byToken.set(token, account);
    account.closing += change;
    if (!isInPeriod) account.opening += change;
    else if (change > 0n) account.in += change;
    else account.out -= change;
  }
}

/** The statement of a ledger that `readLedger` gave, so that several periods need one reading. */
export function statementOf(ledger: Ledger, request: StatementRequest = {}): Statement {
  const { chainId, covenant, vault, toBlock, finalBlock, entries } = ledger;
  const { zone, start = entries[0]?.time ?? 0, end = Infinity } = periodOf(ledger, request);
  const [{ symbol, units }, parties] = [unitsOf(ledger, request.names), new Parties(entries, request.names ?? {})];
  const [isAgent, isPayee] = [parties.matcher(request.agent, "account"), parties.matcher(request.payee, "payee")];
  const [movements, balances] = [movementsOf(ledger), new Balances()];
  const [lines, spends] = [[] as StatementLine[], [] as { line: StatementLine; usd: bigint }[]];

  for (const movement of movements.filter(({ time }) => time < end)) {
    const { kind, token, against, asked, after, time, usd } = movement;
    const isVaults = movement.account === vault;
    if (isVaults) for (const leg of against ? [movement, against] : [movement]) balances.post(leg, time >= start);
    if (time < start) continue;
    const { agent, party } = parties.of(movement);
    const [from, payee] = kind === "deposit" ? [party, undefined] : [undefined, party];
    if (!isAgent(agent) || !isPayee(payee)) continue;
    const line: StatementLine = {
      time: isoTime(time),
      localTime: isoTime(localTime(zone, time)).slice(0, -1).replace("T", " "),
      kind,
      status: movement.status,
      account: isVaults ? "vault" : "wallet",
      agent: agent?.name ?? null,
      payee: payee?.name ?? null,
      from: from?.name ?? null,
      token: symbol(token),
      amount: units(token, signOf(movement) * sizeOf(movement)),
      usd: usd === undefined ? null : formatUsd(signOf(movement) * usd),
      ref: movement.ref || null,
      memo: movement.memo || null,
      tx: movement.tx ?? null,
      ...(after !== undefined && { after: isoTime(after) }),
      ...(asked !== undefined && { asked: units(token, asked) }),
      ...(movement.tab && { tab: movement.tab }),
      ...(against && { against: { token: symbol(against.token), amount: units(against.token, sizeOf(against)) } }),
      balance: isVaults ? units(token, balances.byToken.get(token)?.closing ?? 0n) : null,
      grant: movement.grant ?? null,
      agentAddress: agent?.address ?? null,
      address: party?.address ?? null,
      intent: movement.intent ?? null,
      final: movement.block <= finalBlock,
    };
    lines.push(line);
    if (SPENDING.includes(kind)) spends.push({ line, usd: signOf(movement) * (usd ?? 0n) });
  }

  const wallets = [...new Set(ledger.seen.map(({ account }) => account))].flatMap((address) => {
    const series = ledger.seen.filter(({ account }) => account === address && account !== vault);
    const tokens = [...new Set(series.map(({ token }) => token))].flatMap((token) => {
      const sightings = series.flatMap((one) => (one.token === token ? one.sightings : []));
      const heldBefore = (limit: number) => sightings.findLast(({ time }) => time < limit)?.balance ?? 0n;
      const [opening, closing] = [heldBefore(start), heldBefore(end)];
      if (opening + closing === 0n || sightings.every(({ time }) => time < start && start <= ledger.time)) return [];
      return { token: symbol(token), opening: units(token, opening), closing: units(token, closing) };
    });
    return tokens.length > 0 ? { address, name: parties.nameOf(address), tokens } : [];
  });

  const inWords = ({ token, change }: Leg) => `${units(token, sizeOf({ token, change }))} ${symbol(token)}`;
  const isFinal = end === Infinity ? finalBlock >= toBlock : ledger.finalTime >= end;
  const notFinal =
    end > ledger.time && end !== Infinity
      ? `This period is not final: it is not over. It is shown up to ${inZone(zone, ledger.time)}.`
      : `This period is not final: a reorg could still change what follows block ${finalBlock}.`;
  const notes = [
    ...(isFinal ? [] : [notFinal]),
    ...movements.flatMap(({ after = Infinity, time, kind, ...leg }) => {
      if (![start, end].some((edge) => after < edge && edge <= time)) return [];
      const between = `between ${inZone(zone, after)} and ${inZone(zone, time)}`;
      return `A ${kind} of ${inWords(leg)} came ${between}, and is counted at the later time, so it may be in the wrong period. An endpoint that serves logs or old state would date it.`;
    }),
    ...movements
      .filter(({ status, time }) => status === "unexplained" && start <= time && time < end)
      .map(
        (loss) => `${inWords(loss)} left the Vault with no decision and no withdrawal by the owner. Run \`verify\`.`,
      ),
    ...noteOfOpenTabs(ledger, movements, start, end),
    ...unreadBalances(ledger, symbol).flatMap(({ since, note }) => (since < end ? note : [])),
  ];

  const to = end === Infinity ? Math.max(start, ledger.time) : end;
  const from = Math.min(start, to);
  const day = (time: number) => isoTime(localTime(zone, time)).slice(0, 10);
  return {
    chainId,
    covenant,
    vault,
    zone: zoneName(zone),
    from: isoTime(from),
    to: isoTime(to),
    period: `${day(Math.min(from, end - 1))} to ${day(Math.min(to, end - 1))}, ${zoneName(zone)}`,
    toBlock,
    final: isFinal,
    tokens: [...balances.byToken].map(([address, account]) => ({
      token: symbol(address),
      address,
      opening: units(address, account.opening),
      in: units(address, account.in),
      out: units(address, account.out),
      closing: units(address, account.closing),
    })),
    wallets,
    lines,
    totalUsd: formatUsd(sum(spends.map(({ usd }) => usd))),
    byAgent: totalsByName(spends.map(({ line, usd }) => ({ name: line.agent, usd }))),
    byPayee: totalsByName(spends.map(({ line, usd }) => ({ name: line.payee, usd }))),
    notes,
  };
}

/**
 * The books for a period, from endpoints or a bundle. It needs no logs.
 *
 * @example
 * const { tokens, lines, totalUsd } = await statement(deployment, { month: "2026-12" });
 */
export async function statement(
  source: Source & LocalNames,
  request: StatementRequest = {},
  options: Options = {},
): Promise<Statement> {
  // A mistyped date is refused before the long read.
  localPeriod(request);
  return statementOf(await readLedger(source, options), { names: source, ...request });
}
