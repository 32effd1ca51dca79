import type { Command } from "commander";
import { portfolio } from "../../src/reports/index.ts";
import { auditing, type AuditOptions, withAuditOptions } from "../cli/audit.ts";
import { portfolioInWords } from "../cli/books.ts";
import { report } from "../cli/output.ts";

export default (command: Command): void => {
  withAuditOptions(command)
    .description("each position's quantity, value, weight, cost and profit")
    .action(async (options: AuditOptions) => {
      const result = await auditing(options, portfolio);
      report(result, () => portfolioInWords(result));
    });
};
