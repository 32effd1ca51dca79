import type { Command } from "commander";
import { hashesIn, judge, type JudgeReport } from "../../src/audit/index.ts";
import { isoTime, quote } from "../../src/core/index.ts";
import { readText } from "../../src/node.ts";
import { parseHash } from "../cli/arguments.ts";
import { auditing, type AuditOptions, reportInWords, section, STATUS, withAuditOptions } from "../cli/audit.ts";
import { report } from "../cli/output.ts";

/** What an explorer's link has before and after the hash. */
const AROUND_HASH = /^https?:.*\/tx\/|[#?].*$/g;

function judgementInWords(result: JudgeReport): string {
  const decisions = result.decisions.map(
    ({ number, entry, words, basis, tx, agrees }) =>
      `#${number} ${isoTime(entry.time)}  ${words}\n  ${basis}\n  The model ${agrees ? "agrees" : "DISAGREES"}. Transaction ${tx}`,
  );
  const control = result.control.map(
    ({ role, account, name, fromBlock }) =>
      `${role}: ${account}${name ? ` (${quote(name)})` : ""} from block ${fromBlock}`,
  );
  const build = result.build.map(({ name, address, released }) => {
    const standing = released === undefined ? "could not be read" : `is ${released ? "a" : "NOT a"} released build`;
    return `${name} at ${address} ${standing}`;
  });
  return reportInWords(
    result,
    ...section("Decisions", decisions),
    ...section("Who was in control", control),
    ...section("Code", build),
  );
}

export default (command: Command): void => {
  withAuditOptions(command)
    .description("decide every recorded intent again, and check that the code is a released build")
    .argument("[tx...]", "show only the decisions of these transactions, settled swaps or intents")
    .option("--file <file>", "a file of transaction hashes")
    .action(async (hashes: string[], options: AuditOptions & { file?: string }) => {
      const listed = options.file === undefined ? [] : hashesIn(readText(options.file), options.file);
      const transactions = [...hashes.map((word) => parseHash(word.replace(AROUND_HASH, ""))), ...listed];
      const result = await auditing(options, (source, more) => judge(source, { ...more, transactions }));
      report(result, () => judgementInWords(result), STATUS[result.verdict]);
    });
};
