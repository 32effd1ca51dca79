// Whether the Covenant would let an agent act, and whether each key can pay for that.
import { listOf, plural, quote } from "../../core/text.ts";
import { DAY, secondsOf } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import type { Status } from "../covenant/status.ts";
import { read as readGas } from "../gas/index.ts";
import { sameName } from "../name/names.ts";
import { type Check, checksOn, orElse } from "./check.ts";

const ENDING_SOON = 7 * DAY;

export function checkCovenant({ deployment }: Connection, status: Status): Check[] {
  const { ok, warning, problem } = checksOn("covenant");
  const { mandate, balances, frozenBy, names, vault } = status;
  if (!mandate) return [problem("No mandate is set, so nothing is allowed. Write one with `mandate compile`.")];
  const { expires } = mandate.limits;
  const left = secondsOf(expires) - secondsOf(status.time);
  const live = status.grants.filter(({ state }) => state === "active");
  const listed = balances.filter((balance) => balance.listed);
  const short = balances.filter(({ deficit }) => deficit).map(({ token }) => token);
  const local = [...Object.entries(deployment.payees), ...Object.entries(deployment.accounts)];
  const disputed = names.filter(({ name, account }) =>
    local.some(([own, at]) => sameName(own, name) && at !== account),
  );
  return orElse(
    [
      left <= 0 && problem(`The mandate expired at ${expires}. Renew it with \`mandate amend\`.`),
      left > 0 && left < ENDING_SOON && warning(`The mandate ends at ${expires}. Extend it with \`mandate amend\`.`),
      left > 0 &&
        live.length + status.grantsUnread === 0 &&
        problem("No grant is active, so no agent can act. Give one with `grant issue`."),
      frozenBy.length > 0 && problem(`It is frozen by the ${listOf(frozenBy)}. Once that is safe, run \`unfreeze\`.`),
      status.guardDisabled && problem("The Guard's key is disabled, so payments are denied. Set a new Guard."),
      status.left.totalUsd === "0" && problem("The mandate's total is spent. Raise it with `mandate amend`."),
      short.length > 0 && problem(`The Vault is short of ${listOf(short)}. Run \`solvency\`.`),
      listed.every((balance) => balance.vault === "0" && balance.wallet === "0") &&
        problem(`There is no money in any listed token. Run \`deposit\`, or send some to ${vault}.`),
      ...disputed.map(({ name, account }) =>
        problem(`${quote(name)} is ${account} on the record, and another in the deployment file. Correct the file.`),
      ),
    ],
    ok(
      `Version ${status.contractVersion}, with ${plural(live.length, "active grant")} and a mandate until ${expires}.`,
    ),
  );
}

export async function checkGas(connection: Connection, status: Status): Promise<Check[]> {
  const { ok, warning, problem } = checksOn("gas");
  const { coin, keys } = await readGas(connection, status);
  return keys.map(({ name, address, role, transactions, low }) => {
    const seen = `${name}${name === role ? "" : ` (${role})`} has gas for ${plural(transactions, "transaction")}.`;
    if (!low) return ok(seen);
    if (role === "owner")
      return (transactions > 0 ? warning : problem)(`${seen} A freeze needs some: send ${coin} to ${address}.`);
    if (role === "approver")
      return warning(`${seen} It can sign answers, but needs gas to send one or to freeze: \`gas top-up ${address}\`.`);
    const relayed = role === "agent" || role === "delegate" ? ", unless a relayer sends for it" : "";
    const say = transactions > 0 || role === "delegate" ? warning : problem;
    return say(`${seen} Run \`gas top-up ${address}\`${relayed}.`);
  });
}
