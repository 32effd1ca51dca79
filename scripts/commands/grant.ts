import type { Command } from "commander";
import pc from "picocolors";
import { chainTime } from "../../src/chain/node.ts";
import { covenantCall } from "../../src/client/connection.ts";
import {
  GRANT_RIGHTS,
  GRANTS_READ,
  type GrantRequest,
  type GrantRight,
  grantCall,
  grantOfKey,
  issueGrant,
  readGrant,
  readGrants,
} from "../../src/client/grants.ts";
import { type GrantStatus, grantStatus } from "../../src/client/status.ts";
import { InputError } from "../../src/core/errors.ts";
import { listOf, plural, quote } from "../../src/core/text.ts";
import { listed, parseCount, parseTime } from "../cli/arguments.ts";
import { inDollars } from "../cli/decision.ts";
import { report } from "../cli/output.ts";
import { type Session, type SessionOptions, sendAndReport, usingSession, withSendOptions } from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";
import { withTargetOptions } from "../cli/target.ts";

interface TermsOptions extends SessionOptions {
  budget?: string;
  perAction?: string;
  expires?: string;
  rights?: string[];
  payees?: string[];
  tokens?: string[];
}

function parseRight(word: string): GrantRight {
  const right = GRANT_RIGHTS.find((known) => known === word.toLowerCase());
  if (right) return right;
  throw new InputError("UNKNOWN_RIGHT", `${quote(word)} is not a right. Choose from ${listOf(GRANT_RIGHTS)}.`);
}

const withTermsOptions = (command: Command, widest: string): Command =>
  withSendOptions(command)
    .argument("<key>", "who gets it: an address, or a name from the deployment")
    .option("--budget <dollars>", `for it and all below it (default: ${widest})`)
    .option("--per-action <dollars>", `the most for one payment or trade (default: ${widest})`)
    .option("--expires <time>", `90m, 12h, 7d or a date (default: ${widest})`)
    .option("--rights <list>", "any of pay, trade and delegate (default: pay and trade)", listed)
    .option("--payees <list>", `only these names or addresses (default: ${widest})`, listed)
    .option("--tokens <list>", `only these symbols or addresses (default: ${widest})`, listed);

/** A headline, and the terms where it can still be used. */
function inWords(grant: GrantStatus): string[] {
  const { id, name, state, payees, tokens } = grant;
  const spent = `spent ${inDollars(grant.spentUsd)} of ${inDollars(grant.budgetUsd)}`;
  if (state !== "active") return [pc.dim(`${id} ${name}: ${spent}, ${state}`)];
  const terms = [
    `may ${listOf(grant.rights) || "do nothing"}`,
    `${inDollars(grant.perActionUsd)} an action`,
    `until ${grant.expires}`,
    ...(payees ? [`payees: ${payees.join(", ") || "none"}`] : []),
    ...(tokens ? [`tokens: ${tokens.join(", ") || "none"}`] : []),
  ];
  return [`${pc.bold(`${id} ${name}`)}: ${spent}, ${inDollars(grant.leftUsd)} left`, pc.dim(terms.join("; "))];
}

function drawTree(grants: readonly GrantStatus[]): string {
  const children = new Map<number | null, GrantStatus[]>(grants.map(({ id }) => [id, []])).set(null, []);
  for (const grant of grants) children.get(grant.parent)?.push(grant);
  const below = (id: number | null): string[] =>
    (children.get(id) ?? []).flatMap((grant, index, siblings) => {
      const [branch, trunk] = index === siblings.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
      return [...inWords(grant), ...below(grant.id)].map((line, row) => (row === 0 ? branch : trunk) + line);
    });
  return ["owner", ...below(null)].join("\n");
}

async function create(session: Session, role: "owner" | "agent", key: string, options: TermsOptions) {
  const { connection } = session;
  const now = await chainTime(connection.node);
  const ownGrant = async () => (await grantOfKey(connection, await addressFor(connection, role, options), now)).id;
  const request: GrantRequest = {
    key,
    parent: role === "owner" ? undefined : (options.grant ?? (await ownGrant())),
    budgetUsd: options.budget,
    perActionUsd: options.perAction,
    expiry: options.expires === undefined ? undefined : parseTime(options.expires, now),
    rights: options.rights?.map(parseRight),
    payees: options.payees,
    tokens: options.tokens,
  };
  if (options.unsigned) {
    await sendAndReport(session, [{ role, ...(await grantCall(connection, request)) }], "");
    return;
  }
  const { id, tx } = await issueGrant(connection, await session.signer(role), request);
  const grant = grantStatus(connection, await readGrant(connection, id), now);
  report({ ...grant, tx }, () => `Issued grant ${inWords(grant).join("\n  ")}\nTransaction ${tx}`);
}

async function revoke(session: Session, id: number) {
  const { connection } = session;
  const result = { id, state: "revoked" };
  if ((await readGrant(connection, id)).revoked) {
    return report({ ...result, txs: [] }, () => `Grant ${id}, or one above it, is already revoked.`);
  }
  const call = { role: "owner", ...covenantCall(connection, "revokeGrant", [id]) };
  await sendAndReport(session, [call], `Revoked grant ${id} and every grant below it.`, result);
}

async function tree({ connection }: Session, limit: number) {
  const [all, { grantCount }, now] = await Promise.all([
    readGrants(connection, limit),
    connection.read.status(),
    chainTime(connection.node),
  ]);
  const grants = all.map((grant) => grantStatus(connection, grant, now));
  const grantsUnread = Math.max(grantCount - limit, 0);
  const rest = grantsUnread > 0 ? `\nNot shown: ${plural(grantsUnread, "later grant")}. Raise --limit.` : "";
  report({ grants, grantsUnread }, () =>
    grantCount === 0 ? "There are no grants. Make one with `grant issue`." : drawTree(grants) + rest,
  );
}

export default (command: Command): void => {
  command.description("issue, delegate, revoke and draw the grants that agents spend under");

  withTermsOptions(command.command("issue"), "the mandate's")
    .description("as the owner, give a key a grant: grant issue 0x… --budget 200")
    .action((key: string, options: TermsOptions) =>
      usingSession(options, (session) => create(session, "owner", key, options)),
    );

  withTermsOptions(command.command("delegate"), "the parent's")
    .description("as an agent, hand a key part of your own grant: grant delegate 0x… --budget 50 --payees vendor-01")
    .option("--grant <id>", "the parent (default: the grant that the key holds)", parseCount)
    .action((key: string, options: TermsOptions) =>
      usingSession(options, (session) => create(session, "agent", key, options)),
    );

  withSendOptions(command.command("revoke"))
    .description("end a grant and all below it, as the owner, or with --as its own key or an ancestor's")
    .argument("<id>", "the grant's number, from `grant tree`", parseCount)
    .action((id: number, options: SessionOptions) => usingSession(options, (session) => revoke(session, id)));

  withTargetOptions(command.command("tree"))
    .description("draw the grants, with what each has spent and has left")
    .option("--limit <n>", "draw only the first so many", parseCount, GRANTS_READ)
    .action((options: SessionOptions & { limit: number }) =>
      usingSession(options, (session) => tree(session, options.limit)),
    );
};
