import { stripVTControlCharacters } from "node:util";
import type { Command } from "commander";
import { plural, toJson } from "../../src/core/index.ts";
import { writeFile } from "../../src/node.ts";
import { statement, statementCsv, type StatementRequest } from "../../src/reports/index.ts";
import { auditing, type AuditOptions, spareBundle, withAuditOptions } from "../cli/audit.ts";
import { statementInWords } from "../cli/books.ts";
import { progress, report, wantsJson } from "../cli/output.ts";

type Options = AuditOptions & StatementRequest & { csv?: boolean; out?: string };

async function run({ month, from, to, zone, agent, payee, out, ...options }: Options): Promise<void> {
  spareBundle(out, options);
  const request = { month, from, to, zone, agent, payee };
  const books = await auditing(options, (source, more) => statement(source, request, more));
  const { lines, ...summary } = books;
  const csv = options.csv || out?.toLowerCase().endsWith(".csv") ? statementCsv(books) : undefined;
  if (out !== undefined) {
    const isJson = wantsJson() || out.toLowerCase().endsWith(".json");
    writeFile(out, csv ?? `${isJson ? toJson(books, 2) : stripVTControlCharacters(statementInWords(books))}\n`);
    const words = [`Wrote ${plural(lines.length, "line")} to ${out}, for ${books.period}.`, ...books.notes];
    report({ file: out, ...books }, () => words.join("\n"));
  } else if (csv === undefined) report(books, () => statementInWords(books));
  else if (wantsJson()) report({ csv, ...summary }, () => csv);
  else {
    process.stdout.write(csv);
    books.notes.forEach((note) => progress(note));
  }
}

export default (command: Command): void => {
  withAuditOptions(command)
    .description("the books: balances, every movement, and totals by agent and payee")
    .option("--month <month>", "a calendar month, such as 2026-12 (default: the Covenant's whole life)")
    .option("--from <date>", "the first day, such as 2026-12-01")
    .option("--to <date>", "the last day, which is included")
    .option("--zone <name>", "an IANA time zone (default: the mandate's)")
    .option("--agent <who>", "only this agent's lines: a name or an address")
    .option("--payee <who>", "only the lines to this payee: a name or an address")
    .option("--csv", "write the lines as a table for a spreadsheet")
    .option("--out <file>", "where to write it (default: stdout)")
    .action(run);
};
