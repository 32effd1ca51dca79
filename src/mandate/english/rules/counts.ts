// Counts of actions.
import type { Span } from "../span.ts";
import { isBreak, type Tag } from "../lexeme.ts";
import { allowance } from "./dollars.ts";
import { all, DIRECTION, FRAME, limit, type Rule, upperBound, valueOf, VALUES, VERBS } from "./frame.ts";

/** "5 trades of up to $20 each a day." */
export const countOfSize: Rule = (span) =>
  (span.is("(cap|not over)? count (cap|under|not over)? money (each|perAction) perDay", VERBS) ||
    (valueOf(span, "count") === 1n &&
      isBreak(span.after) &&
      span.is("(only|cap|not over)? count perDay comma? ((cap|under|not over) money | money cap)", VERBS))) &&
  all(limit("limits.actionsPerDay", valueOf(span, "count")), limit("limits.perActionUsd", valueOf(span, "money")));

/** "At most $50 and at most 10 trades a day." */
export const twoDailyCaps: Rule = (span) =>
  span.is("(cap|not over) (money and (cap|not over) count | count and (cap|not over) money) perDay") &&
  all(limit("limits.actionsPerDay", valueOf(span, "count")), allowance(span, "24 hours"));

/** "Fewer than 5" is at most 4. */
function countOf(span: Span, ...tags: Tag[]): bigint | undefined {
  const [count, first] = [span.find(...tags), span.find(...VALUES)];
  return count?.value && count === first && span.has("under") ? count.value - 1n : count?.value;
}

export const counts = upperBound((span) => {
  const count = countOf(span, "count", "number");
  const perDay = limit("limits.actionsPerDay", count);
  if (
    span.is("count perDay | perDay count | (actions perDay | perDay actions) number", [...FRAME, "total", "together"])
  )
    return perDay;
  if (span.is("actions (count|number) perDay | number perDay actions", FRAME)) return perDay;
  // "$75 and 5 trades a day": two limits share one period.
  const pair = "(money (and|comma) count | count (and|comma) money)";
  const lead = `(${[...VERBS, ...DIRECTION, "list", "only"].join("|")})*`;
  const shared = `${lead} (money and count | count and money) perDay cap? | ${lead} perDay ${lead} ${pair}`;
  if (span.is(shared)) return all(perDay, allowance(span, "24 hours"));
  return span.is("payeeCount (perAction|atOnce)", FRAME) && limit("payeesPerPayment", countOf(span, "payeeCount"));
});
