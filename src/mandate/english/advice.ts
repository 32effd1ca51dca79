// Why words made no clause, and the nearest wording that would work.
import { dollars } from "../../core/amounts.ts";
import type { Tag, Lexeme } from "./lexeme.ts";

export const ON_APPROVAL =
  'approval goes by the size of one action, with one threshold for all, and never lifts a limit. Write "ask me above $25" or "I approve every payment".';

/** The first entry whose tags are all there gives the advice. `$#` stands for the owner's own amount, and `@` for the period. */
const ADVICE: [needs: Tag[][], fault: string, wording: string][] = [
  [
    [["sell"]],
    "a mandate permits sales, and cannot order one or tie it to a price.",
    '"never sell", "ask me before selling" or "selling is fine"',
  ],
  [
    [["unlisted", "apis"]],
    "unlisted payees are denied, held, or allowed within their own limits.",
    '"ask me before paying anyone else" or "pay any API, $0.50 a call and $20 a day"',
  ],
  [
    [["ask", "unasked", "unaided", "overThat", "underThat", "approvers"]],
    "approval goes by the size of one action, with one threshold for all, and never lifts a limit.",
    '"ask me above $#" or "I approve every payment"',
  ],
  [[["reference"]], "every payment needs a reference, or none does.", '"every payment needs an invoice number"'],
  [[["repeat"]], "a repeat is held for a set time.", '"no duplicate payments within an hour"'],
  [[["vault", "reserve"]], "a reserve is a number of dollars.", '"keep at least $# in the vault"'],
  [[["atLeast", "minimum"]], "a mandate sets upper limits only.", '"at most $# per payment"'],
  [
    [["days", "hours", "time", "office", "market", "closed", "outside"]],
    "a mandate has one set of hours, for all its limits alike.",
    '"only on weekdays from 9am to 5pm" or "only while the market is open"',
  ],
  [[["number"]], "a number needs its unit.", '"$50", "5 trades a day" or "1% slippage"'],
  [[["slippage", "drift"]], "it needs an upper bound in per cent.", '"slippage 0.5%"'],
  [
    [["percent"]],
    "a percentage can bound slippage, the off-hours premium or one stock's share.",
    '"slippage 0.5%" or "at most 20% of the portfolio in one stock"',
  ],
  [[["count"]], "actions are counted per day only.", '"5 trades a day"'],
  [[["money"], ["perPeriod", "perDay"]], "a budget is an upper limit on one slice for one period.", '"at most $# a @"'],
  [
    [["money"]],
    "say what the amount limits, and one thing at a time.",
    '"at most $# per payment", "$# a month" or "$# in total"',
  ],
  [
    [["date", "length", "forLength", "inLength", "afterLength"]],
    "a mandate starts at once and has one end.",
    '"for 30 days" or "until 2027-03-01"',
  ],
  [[["any"]], "a mandate allows only the stocks that it names.", '"trade NVDA and AAPL" or "pay any API"'],
  [
    [],
    "these words make no rule that a mandate can enforce.",
    '"NVDA only, $10 per trade, $50 a day", with one rule in each clause',
  ],
];

export function adviceOn(lexemes: readonly Lexeme[]): string {
  const refused = lexemes.find(({ tag }) => tag === "refused");
  if (refused?.fault) return refused.fault;
  const [needs, fault, wording] = ADVICE.find(([groups]) =>
    groups.every((tags) => lexemes.some(({ tag }) => tags.includes(tag))),
  )!;
  const amount = dollars(lexemes.find(({ tag }) => tag === "money")?.value ?? 25_000_000n);
  const nearest = wording
    .replaceAll("$#", () => amount)
    .replace("@", lexemes.find(({ period }) => period)?.period ?? "day");
  const unknown = lexemes.filter(({ tag }) => tag === "unknown").map((lexeme) => lexeme.fault ?? "");
  const named = unknown.filter((text) => /--(?:payee|approver)/.test(text));
  if (named.length > 0) return named.join(" ");
  if (unknown[0])
    return `${unknown[0]} ${needs.length > 0 ? `Write, say, ${nearest}.` : "Reword the clause, or remove it."}`;
  return `${fault} Write, say, ${nearest}.`;
}
