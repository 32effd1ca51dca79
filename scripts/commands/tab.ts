import type { Command } from "commander";
import { type SpendersChange, Tab } from "../../src/index.ts";
import { InputError, listOf, plural, printable } from "../../src/core/index.ts";
import { confirm, progress, report } from "../cli/output.ts";
import {
  reportNothingToSend,
  scriptAnswerOn,
  sendAndReport,
  type SessionOptions,
  usingSession,
  withConsentOptions,
} from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";
import { tabsInWords } from "../cli/tabs.ts";
import { withTargetOptions } from "../cli/target.ts";

const spendersInWords = (spenders: readonly string[]): string =>
  spenders.length > 0 ? `Tabs may pay by Permit2 through ${listOf(spenders)}.` : "No Permit2 spender is listed.";

const list = (options: SessionOptions) =>
  usingSession(options, async ({ connection }) => {
    const [tabs, { spenders }] = await Promise.all([Tab.list(connection), Tab.planSpenders(connection, {})]);
    const shown =
      tabs.length > 0 ? tabsInWords(tabs) : "No tab is open. `fetch` opens one when a seller asks to be paid.";
    report({ tabs, spenders }, () => `${shown}\n${spendersInWords(spenders)}`);
  });

function close(id: string | undefined, options: SessionOptions & { all?: boolean }) {
  if ((id === undefined) !== (options.all ?? false)) {
    throw new InputError("USAGE", "Give a tab's number from `tab list`, or --all, and not both.");
  }
  return usingSession(options, async (session) => {
    const { connection } = session;
    const plan = await Tab.planClose(connection, await addressFor(connection, "agent", options), id ?? "all");
    const lines = [
      ...plan.closed.map(
        (tab) =>
          `Closed tab ${tab.id} for ${printable(tab.name)}, which had ${tab.balance} ${tab.token} left for the Vault.`,
      ),
      ...(plan.others > 0 ? [`Other agents have ${plural(plan.others, "tab")} open, which --as owner closes.`] : []),
    ];
    if (plan.closed.length === 0) return reportNothingToSend(plan, ["There is no tab to close.", ...lines].join(" "));
    await sendAndReport({ ...session, signer: () => session.signer("agent") }, plan, lines.join("\n"));
  });
}

const changeSpenders = (change: SpendersChange, options: SessionOptions) =>
  usingSession(options, async (session) => {
    const plan = await Tab.planSpenders(session.connection, change);
    const words = spendersInWords(plan.spenders);
    if (plan.transactions.length === 0) return reportNothingToSend(plan, `Nothing would change. ${words}`);
    if (plan.added.length > 0 && !options.unsigned) {
      progress("A spender is trusted to pay a tab's seller. One that is not honest can send a call's price to anyone.");
      await confirm(`List ${listOf(plan.added)}?`, options, scriptAnswerOn(session.connection));
    }
    await sendAndReport(session, plan, words);
  });

export default (command: Command): void => {
  command.description("the tabs from which agents pay sellers by the call");
  withTargetOptions(command.command("list")).description("the open tabs, and the Permit2 spenders").action(list);
  withConsentOptions(command.command("close"))
    .description("return what a tab holds to the Vault, as its agent or with --as owner")
    .argument("[id]", "the tab's number or address, from `tab list`")
    .option("--all", "every tab that the signer may close")
    .action(close);
  withConsentOptions(command.command("allow"))
    .description("let tabs pay by Permit2 through these contracts, as the owner")
    .argument("[spenders...]", "their addresses (default: x402's own proxies)")
    .action((add: string[], options: SessionOptions) => changeSpenders({ add }, options));
  withConsentOptions(command.command("disallow"))
    .description("stop tabs from paying through these contracts, as the owner")
    .argument("<spenders...>", "their addresses, from `tab list`")
    .action((remove: string[], options: SessionOptions) => changeSpenders({ remove }, options));
};
