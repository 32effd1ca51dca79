import { type Address, erc20Abi, zeroAddress } from "viem";
import { Oracle } from "../../chain/generated/Oracle.ts";
import { Vault } from "../../chain/generated/Vault.ts";
import { chainTime, presentOf } from "../../chain/node.ts";
import { periodAround } from "../../core/calendar.ts";
import { namedBudget, namedConditions } from "../../core/enums.ts";
import { supports } from "../../core/features.ts";
import {
  type Approvers,
  type Budget,
  type Conditions,
  type Funds,
  type Limits,
  type MandateTerms,
  NO_CONDITIONS,
  type Period,
  PERIODS,
  type Quote,
  type SpendGroup,
  TOKEN_KINDS,
  type TokenKind,
} from "../../core/terms.ts";
import { printable } from "../../core/text.ts";
import { atOneBlock, type Connection, type Name, readNames } from "./connection.ts";

export interface Token {
  address: Address;
  symbol: string;
  decimals: number;
}

/** A token that the owner has classified. */
export interface TokenState extends Token {
  kind: TokenKind;
  listed: boolean;
  deficitLatched: boolean;
  slippageBps: number;
  driftBps: number;
  positionCap: bigint;
  vault: Funds;
  /** The enrolled wallet's balance. */
  wallet: bigint;
  /** A stock's, once it has one. */
  quote?: Quote;
  /** The dollars of the wallet's buys of it that are neither settled nor expired. */
  pendingUsd: bigint;
}

export interface Usage {
  dayUsd: bigint;
  dayActions: number;
  /** What counts against the total, which free sales do not. */
  totalUsd: bigint;
  /** Oldest first. */
  groups: SpendGroup[];
}

type Status = Awaited<ReturnType<Connection["read"]["status"]>>;

/** What the contracts hold at this moment, in their own units. */
export interface State extends Pick<Status, "head" | "terms" | "roles" | "guardDisabled" | "grantCount" | "heldCount"> {
  now: number;
  /** The lower of the mandate's and the owner's. */
  limits: Limits;
  ownerLimits: Limits;
  mandate: MandateTerms;
  usage: Usage;
  tokens: TokenState[];
  /** With those that the owner has declassified since. */
  everClassified: readonly Address[];
  /** The wallet's latest commit. `expiresAt` is zero once it is settled or cancelled. */
  commit: { number: number; expiresAt: number };
  conditions: Conditions;
  /** The mandate's, each with what is spent in the running period. A grant has its own. */
  budgets: Budget[];
  /** When each kind of period that is now running ends. */
  periodEnds: Record<Period, number>;
  /** A governor who is not the owner set the mandate, so grants have stopped following it. */
  governed: boolean;
  freeSalesPermitted: boolean;
  names: readonly Name[];
  /** `roster` counts their changes. */
  approvers: Approvers & { roster: number };
  /** The contracts through which tabs may pay by Permit2. */
  spenders: readonly Address[];
  tabs: { opened: number; open: number };
}

/** The contract's counts of actions wrap at 2^16. */
const actionsBetween = (before: number, after: number): number => (after - before) & 0xffff;

/** The contract's counts of dollars wrap at 2^56. */
const usdBetween = (before: bigint, after: bigint): bigint => BigInt.asUintN(56, after - before);

async function readUsage({ read, node }: Connection): Promise<Usage> {
  const [meter, totals] = await read.usage(presentOf(node));
  const expired = { spent: meter.spentExpired, actions: meter.actionsExpired };
  const groups = totals.map(({ endsAt, spent, actions }, index) => {
    const before = totals[index - 1] ?? expired;
    return { endsAt, usd: usdBetween(before.spent, spent), actions: actionsBetween(before.actions, actions) };
  });
  const dayActions = actionsBetween(expired.actions, meter.actions);
  return { dayUsd: usdBetween(expired.spent, meter.spent), dayActions, totalUsd: meter.spent, groups };
}

/** What version 2 adds. Version 1 has nothing switched on. */
async function readDetails(connection: Connection) {
  if (!supports(connection, "budgets")) return undefined;
  const details = await connection.read.mandateDetails(presentOf(connection.node));
  return { ...details, conditions: namedConditions(details.conditions), budgets: details.budgets.map(namedBudget) };
}

/** The deployment's name for a token, since an issuer can change its symbol; failing that, the symbol. */
export async function readSymbol({ deployment, node }: Connection, address: Address): Promise<string> {
  const [name] = Object.entries(deployment.tokens).find(([, token]) => token === address) ?? [];
  const symbol =
    name ?? (await node.readContract({ address, abi: erc20Abi, functionName: "symbol" }).catch(() => address));
  return printable(symbol).slice(0, address.length);
}

async function readToken(connection: Connection, { roles }: Status, address: Address) {
  const { node, read, deployment } = connection;
  const { kind: kindIndex, deficit, ...token } = await read.tokenOf([address]);
  const kind = TOKEN_KINDS[kindIndex] ?? "none";
  if (kind === "none") return [];
  const [symbol, vault, wallet, quote] = await Promise.all([
    readSymbol(connection, address),
    node.readContract({ address: deployment.vault, abi: Vault.abi, functionName: "fundsOf", args: [address] }),
    roles.wallet === zeroAddress
      ? 0n
      : node.readContract({ address, abi: erc20Abi, functionName: "balanceOf", args: [roles.wallet] }),
    kind === "stablecoin" || roles.oracle === zeroAddress
      ? undefined
      : node.readContract({ address: roles.oracle, abi: Oracle.abi, functionName: "quoteOf", args: [address] }),
  ]);
  return [
    {
      ...token,
      address,
      symbol,
      kind,
      deficitLatched: deficit,
      vault,
      wallet,
      quote: quote?.price ? quote : undefined,
    },
  ];
}

async function stateAt(connection: Connection): Promise<State> {
  const { read, node } = connection;
  const [status, mandate, usage, details, now] = await Promise.all([
    read.status(),
    read.mandate(),
    readUsage(connection),
    readDetails(connection),
    chainTime(node),
  ]);
  const [names, [commit, cancelledBuys], ...classified] = await Promise.all([
    readNames(connection),
    read.commitsOf([status.roles.wallet]),
    ...status.tokens.map((address) => readToken(connection, status, address)),
  ]);
  const pending = [commit, ...cancelledBuys].filter(({ expiresAt }) => now < expiresAt);
  const tokens = classified.flat().map(({ place, ...token }) => ({
    ...token,
    pendingUsd: pending.reduce((usd, buy) => (buy.stockPlace === place ? usd + buy.buyUsd : usd), 0n),
  }));
  const { conditions = NO_CONDITIONS, budgets = [], governed = false, freeSalesPermitted = false } = details ?? {};
  const ends = PERIODS.map((period, index) => [
    period,
    details?.periodEnds[index] ?? periodAround(conditions.zone, period, now).endsAt,
  ]);
  return {
    ...status,
    now,
    mandate,
    usage: { ...usage, totalUsd: details?.totalUsd ?? usage.totalUsd },
    tokens,
    everClassified: status.tokens,
    commit,
    conditions,
    budgets,
    periodEnds: Object.fromEntries(ends) as State["periodEnds"],
    governed,
    freeSalesPermitted,
    names,
    approvers: details?.approvers ?? { accounts: [], quorum: 0, roster: 0 },
    spenders: details?.spenders ?? [],
    tabs: { opened: details?.tabCount ?? 0, open: details?.openTabs ?? 0 },
  };
}

/** All of one block, so an intent made from a name that has just moved is stale, and never misdirected. */
export const readState = (connection: Connection): Promise<State> => atOneBlock(connection, stateAt, "state");

export const tokenIn = ({ tokens }: Pick<State, "tokens">, address: Address): TokenState | undefined =>
  tokens.find((token) => token.address === address);
