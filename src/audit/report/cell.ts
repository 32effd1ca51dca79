import { printable } from "../../core/text.ts";

const FORMULA = /^\s*[=+\-@＝＋－＠#']|^\s*(true|false)\s*$/i;
/** The letters that can be part of a number, a date or a time. */
const NUMERIC_WORDS =
  /jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?|(?<=\d)\s*([ap]m?|[etz])/gi;

/** A spreadsheet would run "=1+1", drop the zeros of "0042" and make a date of "MAR-1". An apostrophe stops each. */
export function textCell(typed: string | null | undefined): string {
  const cell = printable(typed ?? "");
  const isNumeric = /\d/.test(cell) && !/\p{L}/u.test(cell.replace(NUMERIC_WORDS, ""));
  return isNumeric || FORMULA.test(cell) ? `'${cell}` : cell;
}
