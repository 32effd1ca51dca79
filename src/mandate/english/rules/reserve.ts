// What agents must leave in the Vault.
import type { Tag } from "../lexeme.ts";
import { limit, NOUNS, type Rule, valueOf, VERBS } from "./frame.ts";

/** "Keep at least $5,000 in the account", "never let the balance fall below $500", "a $2,000 reserve". */
export const reserve: Rule = (span) => {
  const frame: Tag[] = [
    ...VERBS,
    ...NOUNS,
    "hold",
    "vault",
    "reserve",
    "falls",
    "any",
    "change",
    "add",
    "if",
    "total",
    "atOnce",
    ...(span.is("money reserve and keep vault") ? (["and"] as const) : []),
  ];
  const coins = span.find("list")?.items?.every(({ kind }) => kind === "coin") ?? false;
  const is = (pattern: string) => span.is(pattern, coins ? [...frame, "list"] : frame);
  const keeps = /\b(?:keep|kept|leav|left|retain|preserve|maintain|stay|remain|hold|always|must|need)/i.test(
    span.words,
  );
  const floor =
    (is("money") &&
      (span.has("reserve") ||
        (coins && /\b(?:keep|leave|maintain)/i.test(span.words)) ||
        (span.has("vault") && (keeps || /at all times/i.test(span.words))) ||
        (/\$\S+ (?:\w+ ){1,3}(?:stay|remain|be left|sit)\b/i.test(span.words) && !span.has("list", ...NOUNS)) ||
        (/\b(?:leave|left|remain(?:s|ing)?)\b/i.test(span.words) &&
          !span.has("list", ...NOUNS, "pay", "buy", "spend") &&
          !/^(?:i|we) /i.test(span.words)))) ||
    (is("(atLeast|minimum)+ money | money (atLeast|minimum)") &&
      (span.has("vault", "reserve") || (keeps && !span.has("buy", "pay", "spend", "trade", ...NOUNS, "total")))) ||
    (is("over money") && span.has("vault", "reserve") && keeps) ||
    (is("not under money | under money banned | expire (after|if)? under money | under money comma? (expire|not)") &&
      (span.has("vault", "reserve", "falls") ||
        /^(?:never|don't|do not) (?:go|get|sink) (?:under|below|lower than) \$\S+$|\bleft with\b|\bleav(?:e|ing) (?:us |me )?(?:with )?less/i.test(
          span.words,
        ) ||
        (/\blet it\b/i.test(span.words) && /wallet|account|balance/i.test(span.text)))) ||
    (span.is("(if|any|action|perAction|keep|falls)+ under money (banned | comma (not|expire) (keep|pay)?)") &&
      /\b(?:us|me) (?:under|below)|\bleave\b/i.test(span.words)) ||
    (span.is("money banned") &&
      /\$\S+ (?:of it )?is off.limits/i.test(span.words) &&
      /wallet|account|balance/i.test(span.text)) ||
    (is("not money | money banned") &&
      span.has("reserve") &&
      (span.has("trade", "spend", "banned") || /^hands off/i.test(span.words)));
  // What is set aside to be spent is no reserve.
  const isToSpend =
    /aside/i.test(span.words) &&
    /\b(?:for|to) (?:buy|pay|spend|invest|trad)/i.test(span.text.slice(span.find("money")?.end).slice(0, 40));
  return floor && !isToSpend && limit("reserveUsd", valueOf(span, "money"));
};
