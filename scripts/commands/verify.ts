import type { Command } from "commander";
import { verify } from "../../src/audit/index.ts";
import { type AuditOptions, auditing, FULL, reportInWords, section, STATUS, withAuditOptions } from "../cli/audit.ts";
import { report } from "../cli/output.ts";

export default (command: Command): void => {
  withAuditOptions(command)
    .description("check that the money matches the record")
    .option(...FULL)
    .action(async (options: AuditOptions) => {
      const result = await auditing(options, (source, more) => verify(source, { ...more, full: options.full }));
      const transfers = (result.transfers ?? []).map(
        ({ block, words, from, to, tx }) => `Block ${block}: ${words} from ${from} to ${to} (${tx})`,
      );
      report(result, () => reportInWords(result, ...section("Transfers", transfers)), STATUS[result.verdict]);
    });
};
