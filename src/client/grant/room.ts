// A status, as one agent sees it.
import type { Address } from "viem";
import { formatUsd, min, parseUsd, roomUnder } from "../../core/amounts.ts";
import { secondsOf } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import { type GrantStatus, grantStatus, type Status } from "../covenant/status.ts";
import type { BudgetStatus } from "../mandate/budgets.ts";
import { nameOf } from "../name/names.ts";
import type { Grant } from "./grants.ts";

/** Who an agent is, and what it can spend now. A payee's or a stock's own budget may allow less: a preview says. */
export interface Room extends Pick<GrantStatus, "name" | "key" | "rights" | "payees" | "tokens"> {
  /** Null for a key that holds none. */
  grant: number | null;
  /** What it can spend now in all, under every limit that binds all its spending. */
  leftUsd: string;
  /** What sets `leftUsd`, in words. */
  limitedBy: string;
  /** The most for one payment or buy now, without waiting for approval. */
  maxUsd: string;
  /** Its own budgets by period. */
  budgets: BudgetStatus[];
}

type Bound = [usd: bigint, inWords: string];

/** Each thing that stops it altogether. */
function stopsOn({ frozen, mandate, time, left, conditions }: Status, { state }: GrantStatus): Bound[] {
  const opensAt = conditions.hours?.opensAt;
  const stops = [
    frozen && "a freeze",
    !mandate && "the want of a mandate",
    mandate && secondsOf(mandate.limits.expires) <= secondsOf(time) && "the mandate's expiry",
    state !== "active" && `its grant, which is ${state}`,
    opensAt && `the hours, which begin at ${opensAt}`,
    left.dayActions === 0 && "the count of actions in 24 hours",
  ];
  return stops.flatMap((words) => (words ? [[0n, words] satisfies Bound] : []));
}

function fundsFor({ balances, conditions, roles }: Status, key: Address): Bound {
  const stablecoins = balances.filter(({ kind, listed }) => kind === "stablecoin" && listed);
  const sumIn = (place: "vault" | "wallet") =>
    stablecoins.reduce((sum, balance) => sum + parseUsd(balance[place].replace(/(\.\d{6})\d+/, "$1")), 0n);
  const inVault = roomUnder(sumIn("vault"), parseUsd(conditions.reserveUsd ?? "0"));
  if (key === roles.wallet && sumIn("wallet") > inVault) return [sumIn("wallet"), "the wallet's stablecoins"];
  return [inVault, conditions.reserveUsd ? "the Vault's stablecoins above its reserve" : "the Vault's stablecoins"];
}

export function roomIn(connection: Connection, status: Status, key: Address, held: Grant | undefined): Room {
  const book = { ...connection, names: status.names };
  const name = nameOf(book, key);
  if (!held) {
    const nothing = { leftUsd: "0", limitedBy: "the want of a grant", maxUsd: "0" };
    return { name, key, grant: null, ...nothing, rights: [], payees: [], tokens: [], budgets: [] };
  }
  const grant = grantStatus(book, held, secondsOf(status.time));
  const bounds: Bound[] = [
    ...stopsOn(status, grant),
    [parseUsd(grant.leftUsd), "its grant's budget"],
    [parseUsd(status.left.dayUsd), "the limit on 24 hours"],
    [parseUsd(status.left.totalUsd), "the mandate's total"],
    ...status.budgets
      .filter(({ slice }) => slice === "everything")
      .map(({ leftUsd, period }): Bound => [parseUsd(leftUsd), `the mandate's budget for the ${period}`]),
    fundsFor(status, key),
  ];
  const [left, limitedBy] = bounds.reduce((least, bound) => (bound[0] < least[0] ? bound : least));
  const caps = [grant.perActionUsd, status.limits.perActionUsd, status.limits.approvalAboveUsd];
  const most = min(left, ...caps.flatMap((usd) => (usd ? parseUsd(usd) : [])));
  const { id, rights, payees, tokens, budgets } = grant;
  const room = { leftUsd: formatUsd(left), limitedBy, maxUsd: formatUsd(most) };
  return { name, key, grant: id, ...room, rights, payees, tokens, budgets };
}
