import type { Command } from "commander";
import { Name } from "../../src/index.ts";
import { printable, quote } from "../../src/core/index.ts";
import { confirm, progress, report, table } from "../cli/output.ts";
import {
  moveLocalName,
  scriptAnswerOn,
  type Session,
  type SessionOptions,
  sendAndReport,
  usingSession,
  withConsentOptions,
} from "../cli/session.ts";
import { withTargetOptions } from "../cli/target.ts";

async function list({ connection }: Session) {
  const names = await Name.list(connection);
  const rows = names.map(({ name, account }) => [printable(name), account]);
  report({ names }, () =>
    rows.length === 0
      ? "No address has a name on the record. Give one with `name set`."
      : table(["name", "address"], rows),
  );
}

async function change(session: Session, plan: Name.ChangePlan) {
  const { account, movedFrom, replaces } = plan;
  if (movedFrom) {
    progress(`That name last belonged to ${movedFrom}. Moving it ends every signed intent, hold and approval.`);
    if (!session.options.unsigned)
      await confirm(`Move it to ${account}?`, session.options, scriptAnswerOn(session.connection));
  }
  const done = `${account} ${plan.name === null ? "has no name" : `is ${quote(plan.name)}`} on the record${replaces ? `, and was ${quote(replaces)}` : ""}.`;
  const { sent } = await sendAndReport(session, plan, done);
  if (sent && plan.name !== null) moveLocalName(session, plan.name, account);
}

export default (command: Command): void => {
  command.description("list, give and remove the public names that addresses have on the record");

  withTargetOptions(command.command("list"))
    .description("every name, with its address")
    .action((options: SessionOptions) => usingSession(options, list));

  withConsentOptions(command.command("set"))
    .description("as the owner, name an address: name set Figma 0x…")
    .argument("<name>", "up to 64 bytes")
    .argument("<address>", "an address, or a name that it has now")
    .action((name: string, who: string, options: SessionOptions) =>
      usingSession(options, async (session) => change(session, await Name.planSet(session.connection, name, who))),
    );

  withConsentOptions(command.command("remove"))
    .description("as the owner, take an address's name away")
    .argument("<name>", "the name, or its address")
    .action((who: string, options: SessionOptions) =>
      usingSession(options, async (session) => change(session, await Name.planRemove(session.connection, who))),
    );
};
