import pc from "picocolors";
import { type Balance, eachPeriod, type Gas, spanInWords, type Status } from "../../src/index.ts";
import { listOf, percent, plural, printable } from "../../src/core/index.ts";
import { inDollars } from "./decision.ts";
import { holdsInWords } from "./holds.ts";
import { table } from "./output.ts";
import { tabsInWords } from "./tabs.ts";

function warnings({ frozenBy, guardDisabled, balances, mandate, time }: Status): string[] {
  const short = balances.filter(({ deficit }) => deficit).map(({ token }) => token);
  return [
    frozenBy.length > 0 && `Frozen by the ${listOf(frozenBy)}: every intent is denied.`,
    guardDisabled && "The Guard's key is disabled: every payment is denied.",
    short.length > 0 && `The Vault is short of ${listOf(short)}. Run \`solvency\`.`,
    !mandate && "No mandate is set. Write one with `mandate compile`.",
    mandate && time >= mandate.limits.expires && "The mandate has expired.",
  ].flatMap((warning) => (warning ? [pc.red(warning)] : []));
}

function limitsOf({ mandate, limits, spent, left, roles }: Status): string[] {
  if (!mandate) return [];
  const cap = (usd: string | null) => (usd === null ? "none" : inDollars(usd));
  const payees = mandate.payments?.payees.map(({ name }) => printable(name)) ?? [];
  return [
    table(
      ["limit", "in force", "used", "left"],
      [
        ["one action", cap(limits.perActionUsd), "", ""],
        ["any 24 hours", cap(limits.perDayUsd), inDollars(spent.dayUsd), inDollars(left.dayUsd)],
        ["actions in 24 hours", limits.actionsPerDay, spent.dayActions, left.dayActions],
        ["in all", cap(limits.totalUsd), inDollars(spent.totalUsd), inDollars(left.totalUsd)],
        ["approval above", cap(limits.approvalAboveUsd), "", ""],
      ],
    ),
    `The mandate runs until ${mandate.limits.expires}. Payees: ${listOf(payees) || "none"}.`,
    ...(roles.guard ? [`Every payment needs the signature of the Guard, ${roles.guard}.`] : []),
  ];
}

function budgetsOf({ budgets, grants }: Status): string[] {
  const ofGrants = grants
    .filter(({ state }) => state === "active")
    .flatMap((grant) => grant.budgets.map((budget) => ({ ...budget, name: `grant ${grant.id}, ${grant.name}` })));
  const rows = [...budgets, ...ofGrants].map(({ name, usd, period, spentUsd, leftUsd, renewsAt }) => [
    name,
    `${inDollars(usd)} ${eachPeriod(period)}`,
    inDollars(spentUsd),
    inDollars(leftUsd),
    renewsAt ?? "never",
  ]);
  return rows.length === 0 ? [] : [table(["budget for", "in force", "used", "left", "renews"], rows)];
}

const SALES_WORDS = {
  charged: false,
  free: "Sales take nothing from the total or any budget.",
  ask: "Each sale waits for approval.",
  never: "Nothing may be sold.",
};

function conditionsOf({ conditions, approvers }: Status): string[] {
  const { zone, hours, marketHoursOnly, unlisted, unlistedPerPaymentUsd, reserveUsd, maxShareBps, sales } = conditions;
  return [
    zone !== "UTC" && `Periods and hours are in ${zone} time.`,
    hours && `Agents may act from ${spanInWords(hours)}${hours.opensAt ? `, next at ${hours.opensAt}` : ""}.`,
    marketHoursOnly && "Trades need the market to be open.",
    unlistedPerPaymentUsd &&
      `Unlisted payees may be paid up to ${inDollars(unlistedPerPaymentUsd)} at a time${unlisted === "held" ? ", with approval" : ""}.`,
    reserveUsd && `${inDollars(reserveUsd)} of stablecoins must stay in the Vault.`,
    maxShareBps && `No buy may take a stock above ${percent(maxShareBps)} of the portfolio.`,
    SALES_WORDS[sales],
    conditions.requireReference && "Every payment needs a reference, and none is paid twice without approval.",
    approvers.quorum > 0 &&
      `A hold needs ${approvers.quorum} of the approvers: ${listOf(approvers.accounts.map(({ name }) => name))}.`,
  ].filter((line) => typeof line === "string");
}

function marketOf({ listed, market }: Balance): string {
  if (!listed) return "not listed";
  if (!market) return "";
  const state = market.halted ? "halted" : market.open ? "open" : "closed";
  return `$${market.price}, ${state}${market.stale ? ", stale" : ""}`;
}

export function gasInWords({ coin, keys }: Gas.Report): string {
  const rows = keys.map(({ name, role, balance, transactions }) => [
    printable(name),
    role,
    `${balance.replace(/(\.\d{8})\d+/, "$1")} ${coin}`,
    transactions.toLocaleString("en-US"),
  ]);
  const low = keys.filter((key) => key.low);
  const lines = low.map(({ name, address, role }) =>
    role === "owner"
      ? `The owner is low on gas, which a freeze needs. Send ${coin} to ${address}.`
      : `${printable(name)} is low on gas. Run \`covenant gas top-up${role === "delegate" ? ` ${address}` : ""}\`${role === "approver" ? ", or answer with --sign" : ""}.`,
  );
  return [table(["key", "role", "gas", "transactions"], rows), ...lines.map((line) => pc.red(line))].join("\n");
}

export function statusInWords(status: Status & { gas: Gas.Report }): string {
  const { balances, grants, holds, openCommit } = status;
  const live = grants.filter(({ state }) => state === "active");
  return [
    `Covenant ${status.covenant} on chain ${status.chainId}, at ${status.time}, with ${plural(status.records, "record")}`,
    `Vault    ${status.vault} (deposits go here)`,
    ...warnings(status),
    ...limitsOf(status),
    ...budgetsOf(status),
    ...conditionsOf(status),
    table(
      ["token", "Vault", "wallet", "price"],
      balances.map((balance) => [balance.token, balance.vault, balance.wallet, marketOf(balance)]),
    ),
    live.length === 0
      ? "No grant is active. Give an agent one with `grant issue`."
      : table(
          ["grant", "key", "under", "spent", "left"],
          live.map(({ id, name, parent, spentUsd, leftUsd }) => [
            id,
            name,
            parent ?? "owner",
            inDollars(spentUsd),
            inDollars(leftUsd),
          ]),
        ),
    ...(status.grantsUnread > 0
      ? [`Not shown: ${plural(status.grantsUnread, "later grant")}. See \`grant tree --limit\`.`]
      : []),
    ...(status.tabs.length > 0 ? [tabsInWords(status.tabs)] : []),
    gasInWords(status.gas),
    ...(openCommit ? [`The wallet's commit ${openCommit.number} is open until ${openCommit.expires}.`] : []),
    ...holdsInWords(holds),
  ].join("\n");
}
