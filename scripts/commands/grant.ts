import type { Command } from "commander";
import type { Hex } from "viem";
import { chainTime } from "../../src/chain/index.ts";
import { Grant, resolveAccount } from "../../src/index.ts";
import { InputError, listOf, plural, quote } from "../../src/core/index.ts";
import { listed, parseCount } from "../cli/arguments.ts";
import { drawTree, editFrom, grantInWords, termsFrom, type TermsOptions, withTermsOptions } from "../cli/grants.ts";
import { confirm, progress, report } from "../cli/output.ts";
import {
  moveLocalName,
  reportNothingToSend,
  scriptAnswerOn,
  type Session,
  type SessionOptions,
  sendAndReport,
  usingSession,
  withConsentOptions,
} from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";
import { withTargetOptions } from "../cli/target.ts";

const ID = ["<id>", "the grant's number, from `grant tree`, or its agent's name or address"] as const;
const KEY = ["<key>", "who gets it: an address, or a name"] as const;

/** A name stands for a grant only where its key holds just one, so that no other is left in force by mistake. */
async function idOf({ connection }: Session, typed: string): Promise<number> {
  if (/^[-+.\d]*$/.test(typed)) return parseCount(typed);
  const key = resolveAccount(connection, typed);
  const { grants, grantsUnread } = await Grant.list(connection);
  const ids = grants.filter((grant) => grant.key === key && grant.state !== "revoked").map(({ id }) => id);
  if (ids.length === 1 && grantsUnread === 0) return ids[0]!;
  const held = ids.length > 1 ? `holds the grants ${listOf(ids.map(String))}` : "holds no grant, or a revoked one";
  const why = grantsUnread > 0 ? "There are too many grants to find one by its key" : `${quote(typed)} ${held}`;
  throw new InputError("GRANT_NOT_NAMED", `${why}. Give a number from \`grant tree\`.`);
}

async function reportGrant({ connection }: Session, verb: string, id: number, tx?: Hex) {
  const grant = await Grant.get(connection, id);
  report(
    { ...grant, tx },
    () => `${verb} grant ${[...grantInWords(grant), `key ${grant.key}`].join("\n  ")}\nTransaction ${tx}`,
  );
}

async function create(session: Session, role: "owner" | "agent", key: string, options: TermsOptions) {
  const { connection, journal } = session;
  const now = await chainTime(connection.node);
  const ownGrant = async () => (await Grant.heldBy(connection, await addressFor(connection, role, options))).id;
  const parent = role === "owner" ? undefined : (options.grant ?? (await ownGrant()));
  const request = { key, parent, ...termsFrom(options, now) };
  if (options.unsigned) {
    await sendAndReport(session, await Grant.planIssue(connection, request), "");
    return;
  }
  const { id, tx } = await Grant.issue(connection, await session.signer(role), request, { journal });
  await reportGrant(session, "Issued", id, tx);
}

async function edit(session: Session, id: number, options: TermsOptions) {
  const { connection, journal } = session;
  const now = await chainTime(connection.node);
  const changes = editFrom(options, now);
  const { parent } = await Grant.get(connection, id);
  if (parent !== null) {
    progress(`Grant ${parent}'s key can still delegate anew, on other terms. Only narrowing grant ${parent} binds it.`);
  }
  if (options.unsigned) {
    await sendAndReport(session, await Grant.planEdit(connection, id, changes), "");
    return;
  }
  const { tx } = await Grant.edit(connection, await session.signer("owner"), id, changes, { journal });
  await reportGrant(session, "Edited", id, tx);
}

async function rotate(session: Session, id: number, key: string) {
  const { connection, options } = session;
  const by = await addressFor(connection, "owner", options);
  const rotation = await Grant.planRotate(connection, by, id, key);
  progress(rotation.description.join("\n"));
  if (!options.unsigned) await confirm("Rotate it?", options, scriptAnswerOn(connection));
  const hasGas = (await connection.node.getBalance({ address: rotation.key })) > 0n;
  const done = `Grant ${id} now has the key ${rotation.key}.${hasGas ? "" : ` It has no gas: run \`covenant gas top-up ${rotation.key}\`.`}`;
  const { sent } = await sendAndReport(session, rotation, done);
  if (sent && rotation.name !== null) moveLocalName(session, rotation.name, rotation.key);
}

async function revoke(session: Session, id: number) {
  const plan = await Grant.planRevoke(session.connection, id);
  if (plan.transactions.length === 0)
    return reportNothingToSend(plan, `Grant ${id}, or one above it, is already revoked.`);
  await sendAndReport(session, plan, `Revoked grant ${id} and every grant below it.`);
}

async function tree({ connection }: Session, limit: number) {
  const { grants, grantsUnread } = await Grant.list(connection, limit);
  const rest = grantsUnread > 0 ? `\nNot shown: ${plural(grantsUnread, "later grant")}. Raise --limit.` : "";
  report({ grants, grantsUnread }, () =>
    grants.length + grantsUnread === 0 ? "There are no grants. Make one with `grant issue`." : drawTree(grants) + rest,
  );
}

export default (command: Command): void => {
  command.description("issue, delegate, edit, rotate, revoke and draw the grants that agents spend under");

  withTermsOptions(command.command("issue"), "the mandate's")
    .argument(...KEY)
    .description("as the owner, give a key a grant: grant issue 0x… --budget 3000/month")
    .action((key: string, options: TermsOptions) =>
      usingSession(options, (session) => create(session, "owner", key, options)),
    );

  withTermsOptions(command.command("delegate"), "the parent's")
    .argument(...KEY)
    .description("as an agent, hand a key part of your own grant: grant delegate 0x… --budget 50 --payees vendor-01")
    .option("--grant <id>", "the parent (default: the grant that the key holds)", parseCount)
    .action((key: string, options: TermsOptions) =>
      usingSession(options, (session) => create(session, "agent", key, options)),
    );

  withTermsOptions(command.command("edit"), "as it is", "as they are")
    .description(
      "change only what is given, as the owner, or with --as an ancestor's key: grant edit 3 --budget 500/week",
    )
    .argument(...ID)
    .option(
      "--unset <list>",
      "let budget, per-action, expires, payees or tokens follow again, or drop the budget for a period, such as month",
      listed,
    )
    .action((id: string, options: TermsOptions) =>
      usingSession(options, async (session) => edit(session, await idOf(session, id), options)),
    );

  withConsentOptions(command.command("rotate"))
    .description("give a grant a new key and keep what it has spent, as the owner, or with --as an ancestor's key")
    .argument(...ID)
    .argument(...KEY)
    .action((id: string, key: string, options: SessionOptions) =>
      usingSession(options, async (session) => rotate(session, await idOf(session, id), key)),
    );

  withConsentOptions(command.command("revoke"))
    .description("end a grant and all below it, as the owner, or with --as its own key or an ancestor's")
    .argument(...ID)
    .action((id: string, options: SessionOptions) =>
      usingSession(options, async (session) => revoke(session, await idOf(session, id))),
    );

  withTargetOptions(command.command("tree"))
    .description("draw the grants, with what each has spent and has left")
    .option("--limit <n>", "draw only the first so many", parseCount, Grant.MOST_LISTED)
    .action((options: SessionOptions & { limit: number }) =>
      usingSession(options, (session) => tree(session, options.limit)),
    );
};
