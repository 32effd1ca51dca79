// A statement as one plain table, for a spreadsheet or an accounting package.
import Papa from "papaparse";
import { textCell } from "../../audit/report/cell.ts";
import type { Statement, StatementLine } from "./statement.ts";

/** What left the line's account, and what reached it. Each movement is in one of them once, so the columns add up. */
function legsOf({ kind, status, token, amount, against }: StatementLine) {
  const own = { token, amount: amount.replace("-", "") };
  const isIncoming = kind === "deposit" || kind === "buy" || status === "refunded";
  return isIncoming ? { sent: against, received: own } : { sent: own, received: against };
}

const COLUMNS: Record<string, (line: StatementLine) => string | null | undefined> = {
  date: ({ localTime }) => localTime.slice(0, 10),
  time: ({ localTime }) => localTime.slice(11),
  kind: ({ kind }) => kind,
  status: ({ status }) => status,
  account: ({ account }) => account,
  agent: ({ agent }) => textCell(agent),
  payee: ({ payee }) => textCell(payee),
  from: ({ from }) => textCell(from),
  token: ({ token }) => textCell(token),
  amount: ({ amount }) => amount,
  usd: ({ usd }) => usd,
  ref: ({ ref }) => textCell(ref),
  memo: ({ memo }) => textCell(memo),
  balance: ({ balance }) => balance,
  asked: ({ asked }) => asked,
  sent: (line) => legsOf(line).sent?.amount,
  sent_token: (line) => textCell(legsOf(line).sent?.token),
  received: (line) => legsOf(line).received?.amount,
  received_token: (line) => textCell(legsOf(line).received?.token),
  final: ({ final }) => (final ? "yes" : "no"),
  utc: ({ time }) => time,
  agent_address: ({ agentAddress }) => agentAddress,
  address: ({ address }) => address,
  tab: ({ tab }) => tab,
  tx: ({ tx }) => tx,
};

/** Without it, Excel reads the file in the machine's own code page. */
const BYTE_ORDER_MARK = "\uFEFF";

/** A row for each line, under one row of headings. */
export function statementCsv({ lines }: Pick<Statement, "lines">): string {
  const cells = Object.values(COLUMNS);
  const rows = [Object.keys(COLUMNS), ...lines.map((line) => cells.map((cell) => cell(line) ?? ""))];
  // A spreadsheet may be set to split at semicolons too, which quotes prevent.
  const quotes = (cell: string) => cell.includes(";");
  return `${BYTE_ORDER_MARK}${Papa.unparse(rows, { quotes })}\r\n`;
}
