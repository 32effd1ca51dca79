// A statement and a portfolio in words.
import { printable } from "../../src/core/index.ts";
import type { Portfolio, Statement, StatementLine } from "../../src/reports/index.ts";
import { section } from "./audit.ts";
import { table } from "./output.ts";

/** "1,250.5". */
const grouped = (decimal: string): string =>
  decimal.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

/** "-$1,250.50", with every digit that there is. */
function money(usd: string): string {
  const [whole = "", fraction = ""] = grouped(usd.replace("-", "")).split(".");
  return `${usd.startsWith("-") ? "-" : ""}$${whole}.${fraction.padEnd(2, "0")}`;
}

const rounded = (decimal: string | null, options: Intl.NumberFormatOptions): string =>
  decimal === null ? "unknown" : Number(decimal).toLocaleString("en-US", options);

const cents = (usd: string | null): string =>
  rounded(usd, { style: "currency", currency: "USD", signDisplay: "negative" });

function cellsOf(line: StatementLine): string[] {
  const { kind, status, token, against, asked, after, ref, memo } = line;
  const remarks = [
    status !== "completed" && `${status.toUpperCase()}${asked ? ` (${grouped(asked)} ${token} asked)` : ""}`,
    against && `for ${grouped(against.amount)} ${against.token}`,
    line.account === "wallet" && "by the wallet",
    after && `at some time after ${after}`,
    !line.final && "not final",
    ref && `ref ${JSON.stringify(printable(ref))}`,
    memo && JSON.stringify(printable(memo)),
  ];
  const party = line.payee ? `to ${line.payee}` : line.from ? `from ${line.from}` : "";
  const amount = `${grouped(line.amount)} ${token}`;
  return [line.localTime.slice(0, 16), kind, line.agent ?? "", party, amount, remarks.filter(Boolean).join(", ")];
}

/** Plain columns, since a drawn table of thousands of rows takes longer than reading them. */
function columns(rows: string[][], alignedRight: number): string[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  const padded = (cell: string, at: number) => cell[at === alignedRight ? "padStart" : "padEnd"](widths[at] ?? 0);
  return rows.map((row) => row.map(padded).join("  ").trimEnd());
}

export function statementInWords(statement: Statement): string {
  const { covenant, period, tokens, wallets, lines, totalUsd, notes } = statement;
  const totals = (by: Statement["byAgent"]) =>
    columns(
      by.map(({ name, usd }) => [name, money(usd)]),
      1,
    );
  const balances = tokens.map((one) => [one.token, ...[one.opening, one.in, one.out, one.closing].map(grouped)]);
  return [
    `Statement of ${covenant}\n${period}`,
    table(["Vault", "opening", "in", "out", "closing"], balances),
    ...wallets.flatMap(({ name, tokens: held }) =>
      section(
        `The enrolled wallet (${name}), as last seen`,
        held.map(({ token, opening, closing }) => `${token}: opening ${grouped(opening)}, closing ${grouped(closing)}`),
      ),
    ),
    ...section("Movements", lines.length > 0 ? columns(lines.map(cellsOf), 4) : ["None."]),
    ...section("Spent by agent", totals(statement.byAgent)),
    ...section("Spent by payee", totals(statement.byPayee)),
    `Agents spent ${money(totalUsd)} in these lines.`,
    ...notes,
  ].join("\n\n");
}

export function portfolioInWords({ positions, notes, ...total }: Portfolio): string {
  const rows = positions.map((one) => [
    one.token,
    rounded(one.quantity, { maximumFractionDigits: 6 }),
    `${cents(one.price)}${one.stale ? " (stale)" : ""}`,
    cents(one.valueUsd),
    one.weight === null ? "unknown" : `${one.weight}%`,
    ...(one.kind === "stock"
      ? [one.quantity === "0" ? "" : cents(one.averageCostUsd), cents(one.unrealisedUsd), cents(one.realisedUsd)]
      : ["", "", ""]),
  ]);
  const head = ["", "quantity", "price", "value", "weight", "average cost", "unrealised", "realised"];
  const sums = ["total", "", "", cents(total.valueUsd), "", "", cents(total.unrealisedUsd), cents(total.realisedUsd)];
  return [`The Vault and the wallet at ${total.time}`, table(head, [...rows, sums]), ...notes].join("\n");
}
