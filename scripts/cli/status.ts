import pc from "picocolors";
import type { Balance, HoldStatus, Status } from "../../src/client/status.ts";
import { listOf, plural, printable } from "../../src/core/text.ts";
import { inDollars } from "./decision.ts";
import { table } from "./output.ts";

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

function marketOf({ listed, market }: Balance): string {
  if (!listed) return "not listed";
  if (!market) return "";
  const state = market.halted ? "halted" : market.open ? "open" : "closed";
  return `$${market.price}, ${state}${market.stale ? ", stale" : ""}`;
}

const holdInWords = ({ intent, usd, reasons, description, deadline, approvedUntil }: HoldStatus): string =>
  [
    `${approvedUntil ? `Approved until ${approvedUntil}, and not yet submitted` : `Held until ${deadline}`}: ${inDollars(usd)} (${reasons.join(", ")})`,
    ...description,
    `covenant ${approvedUntil ? "submit" : "approve"} ${intent}`,
  ].join("\n  ");

export function statusInWords(status: Status): string {
  const { balances, grants, holds, openCommit } = status;
  const live = grants.filter(({ state }) => state === "active");
  return [
    `Covenant ${status.covenant} on chain ${status.chainId}, at ${status.time}, with ${plural(status.records, "record")}`,
    `Vault    ${status.vault} (deposits go here)`,
    ...warnings(status),
    ...limitsOf(status),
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
    ...(openCommit ? [`The wallet's commit ${openCommit.number} is open until ${openCommit.expires}.`] : []),
    ...(holds.length === 0 ? ["Nothing is held for the owner."] : holds.map(holdInWords)),
  ].join("\n");
}
