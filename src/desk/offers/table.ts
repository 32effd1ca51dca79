import { extname } from "node:path";
import Papa from "papaparse";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { checked } from "../../core/schemas.ts";
import { listOf, quote } from "../../core/text.ts";
import { MEGABYTE, readText } from "../../files/index.ts";
import { SNAPSHOT_LIMITS } from "./snapshot.ts";

/** `where` names the row in an error. A column that the file lacks is absent from `cells`; an empty cell is "". */
export type Row<Column extends string> = {
  where: string;
  cells: Partial<Record<Column, string>>;
  /** Columns that JSON gave as numbers, whose point can only be a decimal point. */
  numeric: Column[];
};

export type Layout<Column extends string> = {
  /** The JSON key under which the rows may stand. */
  name: string;
  /** Each column's headings, in lower case with nothing but letters. */
  headings: Record<Column, RegExp>;
  required: NoInfer<Column>[];
};

const HEADER_WITHIN_ROWS = 30;

function columnsOf<Column extends string>(header: string[], { headings }: Layout<Column>): (Column | undefined)[] {
  const columns = Object.keys(headings) as Column[];
  return header.map((heading) => {
    const letters = heading.toLowerCase().replace(/[^a-z]/g, "");
    return columns.find((column) => headings[column].test(letters));
  });
}

function refuseTwins(header: string[], columns: (string | undefined)[], where: string): void {
  const twin = columns.find((column, index) => column && columns.indexOf(column) !== index);
  if (!twin) return;
  const names = header.filter((_, index) => columns[index] === twin).map(quote);
  throw new InputError("BAD_TABLE", `${where}: ${listOf(names)} each give the ${twin}. Rename or remove one.`);
}

const noHeader = (path: string, { required }: Layout<string>) =>
  new InputError("BAD_TABLE", `${path} has no header row that names ${listOf(required)}. Add one.`);

function readCsv<Column extends string>(text: string, path: string, layout: Layout<Column>): Row<Column>[] {
  const isHeader = (row: string[]) => layout.required.every((column) => columnsOf(row, layout).includes(column));
  // The separator is the one under which a header appears, which a title or a "sep=" line above it cannot upset.
  const delimiter = [",", ";", "\t", "|"].find((guess) =>
    Papa.parse<string[]>(text, { delimiter: guess, preview: HEADER_WITHIN_ROWS }).data.some(isHeader),
  );
  if (!delimiter) throw noHeader(path, layout);

  const { data, errors } = Papa.parse<string[]>(text, { delimiter });
  if (errors[0]) {
    throw new InputError(
      "BAD_TABLE",
      `${path}, row ${(errors[0].row ?? 0) + 1}: ${errors[0].message}. Correct its quotes.`,
    );
  }
  const start = data.findIndex(isHeader);
  const header = data[start] ?? [];
  const columns = columnsOf(header, layout);
  refuseTwins(header, columns, path);
  const width = header.findLastIndex((heading) => heading.trim() !== "") + 1;

  return data.flatMap((row, index) => {
    if (index <= start || row.every((cell) => cell.trim() === "") || isHeader(row) || row[0]?.startsWith("```"))
      return [];
    const where = `${path}, row ${index + 1}`;
    if (row.slice(width).some((cell) => cell.trim() !== "")) {
      throw new InputError(
        "BAD_TABLE",
        `${where} has more cells than the header. Put quotes round any that holds ${quote(delimiter)}.`,
      );
    }
    const cells = columns.flatMap((column, at) => (column ? [[column, row[at]?.trim() ?? ""]] : []));
    return [{ where, cells: Object.fromEntries(cells), numeric: [] }];
  });
}

const recordsSchema = z.array(z.record(z.string(), z.json()));

/** A JSON value as a spreadsheet would hold it: a list of aliases, or a spec of `{ measure: amount }`. */
function cellOf(value: z.core.util.JSONType): string {
  if (value === null || typeof value !== "object") return String(value ?? "").trim();
  if (Array.isArray(value)) return value.map(cellOf).join(";");
  return Object.entries(value)
    .map(([measure, amount]) => `${cellOf(amount)} ${measure}`)
    .join(";");
}

function readRecords<Column extends string>(text: string, path: string, layout: Layout<Column>): Row<Column>[] {
  const value = parseJson(text, path);
  const nested = z.object({ [layout.name]: z.array(z.unknown()) }).safeParse(value).data?.[layout.name];
  const rows = checked(recordsSchema, nested ?? value, path).map((record, index) => {
    const where = `${path}, entry ${index + 1}`;
    const [keys, values] = [Object.keys(record), Object.values(record)];
    const columns = columnsOf(keys, layout);
    refuseTwins(keys, columns, where);
    const cells = columns.flatMap((column, at) => (column ? [[column, cellOf(values[at] ?? null)]] : []));
    const numeric = columns.filter((column, at): column is Column => !!column && typeof values[at] === "number");
    return { where, cells: Object.fromEntries(cells), numeric };
  });
  const missing = layout.required.filter((column) => !rows.some(({ cells }) => column in cells));
  if (missing.length > 0) throw new InputError("BAD_TABLE", `No entry of ${path} gives ${listOf(missing)}. Add that.`);
  return rows;
}

/** The rows of a CSV or JSON file, whatever its separator, the spelling of its headings or the titles above them. */
export function readTable<Column extends string>(path: string, layout: Layout<Column>): Row<Column>[] {
  const extension = extname(path).toLowerCase();
  if (/^\.(xlsx?|ods|numbers)$/.test(extension)) {
    throw new InputError("BAD_TABLE", `${path} is a workbook. Save its sheet as CSV UTF-8.`);
  }
  const text = readText(path, SNAPSHOT_LIMITS.megabytes * MEGABYTE).replace(/\r\n?/g, "\n");
  return extension === ".json" ? readRecords(text, path, layout) : readCsv(text, path, layout);
}
