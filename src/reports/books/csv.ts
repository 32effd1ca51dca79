// A statement as one plain table, for a spreadsheet or an accounting package.
import Papa from "papaparse";
import { printable } from "../../core/text.ts";
import type { Statement, StatementLine } from "./statement.ts";

const FORMULA = /^\s*[=+\-@＝＋－＠#']|^\s*(true|false)\s*$/i;
/** The letters that can be part of a number, a date or a time. */
const NUMERIC_WORDS =
  /jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?|(?<=\d)\s*([ap]m?|[etz])/gi;

/** A spreadsheet would run "=1+1", drop the zeros of "0042" and make a date of "MAR-1". An apostrophe stops each. */
function text(typed: string | null | undefined): string {
  const cell = printable(typed ?? "");
  const isNumeric = /\d/.test(cell) && !/\p{L}/u.test(cell.replace(NUMERIC_WORDS, ""));
  return isNumeric || FORMULA.test(cell) ? `'${cell}` : cell;
}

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
  agent: ({ agent }) => text(agent),
  payee: ({ payee }) => text(payee),
  from: ({ from }) => text(from),
  token: ({ token }) => text(token),
  amount: ({ amount }) => amount,
  usd: ({ usd }) => usd,
  ref: ({ ref }) => text(ref),
  memo: ({ memo }) => text(memo),
  balance: ({ balance }) => balance,
  asked: ({ asked }) => asked,
  sent: (line) => legsOf(line).sent?.amount,
  sent_token: (line) => text(legsOf(line).sent?.token),
  received: (line) => legsOf(line).received?.amount,
  received_token: (line) => text(legsOf(line).received?.token),
  final: ({ final }) => (final ? "yes" : "no"),
  utc: ({ time }) => time,
  agent_address: ({ agentAddress }) => agentAddress,
  address: ({ address }) => address,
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
