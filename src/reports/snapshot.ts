// How things stood at a bundle's last block, worked out from its record and its closing balances.
import { type Address, formatUnits, zeroAddress } from "viem";
import { budgetStatus } from "../client/mandate/budgets.ts";
import { conditionsStatus } from "../client/mandate/conditions.ts";
import { nameOf } from "../client/name/names.ts";
import { type Balance, grantStatus, type Status } from "../client/covenant/status.ts";
import { formatUsd, roomUnder, sum, usdOf } from "../core/amounts.ts";
import type { Deployment } from "../core/deployment.ts";
import { InputError } from "../core/errors.ts";
import { DAY, isoTime } from "../core/time.ts";
import { limitsInDollars, mandateOf } from "../mandate/terms.ts";
import { budgetsOf } from "../model/budgets.ts";
import * as model from "../model/state.ts";
import { liveGroups } from "../model/window.ts";
import { type Reading, unseal } from "../audit/read/evidence.ts";
import { readRecord } from "../audit/export.ts";
import { grantIn, namesIn, stateAfter } from "./remembered.ts";
import type { Tokens } from "../audit/read/tokens.ts";

/** The part of a status that a record and its balances settle. A bundle holds no prices. */
export type Position = Pick<
  Status,
  | "vault"
  | "contractVersion"
  | "time"
  | "records"
  | "mandateVersion"
  | "frozenBy"
  | "guardDisabled"
  | "roles"
  | "mandate"
  | "limits"
  | "spent"
  | "left"
  | "window"
  | "budgets"
  | "conditions"
  | "names"
  | "balances"
  | "grants"
>;

function balancesIn(state: model.ModelState, tokens: Tokens, { funds, wallet: enrolled }: Reading): Balance[] {
  return funds.flatMap(({ token: address, vault, wallet = enrolled === zeroAddress ? 0n : undefined }) => {
    const { kind, decimals } = model.tokenOf(state, address);
    if (kind === "none") return [];
    if (!vault || wallet === undefined) {
      throw new InputError("PARTIAL_BUNDLE", `The bundle lacks a balance of ${address}. Export it again.`);
    }
    const isCoin = kind === "stablecoin";
    return {
      token: tokens[address]?.symbol ?? address,
      address,
      kind: isCoin ? "stablecoin" : "stock",
      listed: model.isListed(state, address),
      vault: formatUnits(vault.balance, decimals),
      wallet: formatUnits(wallet, decimals),
      usd: isCoin ? formatUsd(usdOf(vault.balance + wallet, decimals)) : null,
      deficit: state.latched.has(address) || vault.balance < vault.book,
    };
  });
}

function usageAt(state: model.ModelState, now: number): Pick<Position, "limits" | "spent" | "left" | "window"> {
  const [limits, groups] = [model.limitsOf(state), liveGroups(state.groups, now)];
  const dayUsd = sum(groups.map(({ usd }) => usd));
  const dayActions = groups.reduce((count, { actions }) => count + actions, 0);
  return {
    limits: limitsInDollars(limits),
    spent: { dayUsd: formatUsd(dayUsd), dayActions, totalUsd: formatUsd(state.totalUsd) },
    left: {
      dayUsd: formatUsd(roomUnder(limits.perDay, dayUsd)),
      dayActions: Math.max(limits.actionsPerDay - dayActions, 0),
      totalUsd: formatUsd(roomUnder(limits.total, state.totalUsd)),
    },
    window: groups.map(({ latestAt, usd, actions }) => ({
      endsAt: isoTime(latestAt + DAY),
      usd: formatUsd(usd),
      actions,
    })),
  };
}

/** Throws unless the bundle is intact and its entries hash to its head. It asks no endpoint. */
export async function snapshotOf(
  bundle: unknown,
): Promise<{ deployment: Deployment; block: number; status: Position }> {
  const { chainId, covenant, vault, entries, tokens, toBlock } = await readRecord({ bundle });
  const { readings, createdIn, names } = unseal("covenant-bundle", bundle).evidence;
  const [state, closing] = [stateAfter(entries), readings.at(-1)!];
  const { oracle, guardian, wallet, updater, ...roles } = state.roles;
  const balances = balancesIn(state, tokens, closing);
  const deployment: Deployment = {
    version: 1,
    chainId,
    rpc: [],
    fromBlock: createdIn,
    covenant,
    vault,
    oracle,
    accounts: {},
    payees: {},
    ...names,
    tokens: Object.fromEntries(balances.map(({ token, address }) => [token, address])),
  };
  const held = (address: Address) => (address === zeroAddress ? null : address);
  const { guard } = model.mandateOf(state);
  const [{ contractVersion, conditions }, budgets] = [state, budgetsOf(state, 0, closing.time)];
  const book = { deployment, names: namesIn(state) };
  const labels = { payeeAt: (payee: Address) => nameOf(book, payee), tokenAt: tokenAmong(balances) };
  const status: Position = {
    vault,
    contractVersion,
    time: isoTime(closing.time),
    records: entries.length,
    mandateVersion: state.version,
    frozenBy: (["owner", "guardian"] as const).filter((by) =>
      by === "owner" ? state.frozenByOwner : state.frozenByGuardian,
    ),
    guardDisabled: state.disabledGuards.has(guard),
    roles: { ...roles, guardian: held(guardian), guard: held(guard), wallet: held(wallet), updater: held(updater) },
    mandate: state.mandate ? mandateOf(state.mandate, labels, { conditions, budgets }) : null,
    ...usageAt(state, closing.time),
    budgets: budgets.map((budget) => budgetStatus(book, budget)),
    conditions: conditionsStatus(conditions, closing.time),
    names: book.names,
    balances,
    grants: [...state.grants.values()].map((one) => grantStatus(book, grantIn(state, one, closing.time), closing.time)),
  };
  return { deployment, block: toBlock, status };
}

/** For `mandateOf`. */
export const tokenAmong =
  (balances: readonly Balance[]) =>
  (address: Address): { symbol: string; isStock: boolean } | undefined => {
    const balance = balances.find((one) => one.address === address);
    return balance && { symbol: balance.token, isStock: balance.kind === "stock" };
  };
