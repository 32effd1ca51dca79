import { toJson } from "../../core/json.ts";
import { isBreak, type Item, type Lexeme } from "./lexeme.ts";

export const familyOf = ({ kind }: Item): Exclude<Item["kind"], "theme"> => (kind === "theme" ? "stock" : kind);

const WITHIN_LIST =
  /^(?:the|to|from|in|of|stocks?|shares|tokens?|compan(?:y|ies)|names|our|my|etfs?|agent|bills?|invoices?|both|[^a-z]+)$/i;

const qualifies = (item: Item) => item.kind === "provider" || item.kind === "coin";

/** Whether `next` goes on with `list`, given what stands between them. */
function continues(list: Item[], between: Lexeme[], next: Item, underHeading: boolean): boolean {
  const [first = next] = list;
  // A topic after a joint stands in the place of a name.
  const words = between.filter(({ tag }) => tag !== "filler");
  const joints = words
    .filter(({ tag }, index) => tag !== "topic" || words.slice(0, index).some(isBreak))
    .map(({ text }) => text.toLowerCase());
  if (joints.length === 0 && first.kind !== next.kind && (qualifies(next) || list.every(qualifies))) {
    // "NVDA from Ondo" and "vendor-01 in USDC" qualify. "NVDA for USDC" is a sale.
    return next.kind !== "coin" || !between.some(({ text }) => /^(?:for|to|into)$/i.test(text));
  }
  // In "no Apple, use Microsoft", the second name is not part of the list.
  if (between.some(({ tag, text }) => tag === "filler" && !WITHIN_LIST.test(text))) return false;
  if (familyOf(list.find((item) => !qualifies(item)) ?? first) !== familyOf(next)) return false;
  if (joints.length === 0) return between.length === 0 && next.kind !== "theme" && list.at(-1)?.kind !== "theme";
  if (joints.every((joint) => joint === "\n")) return underHeading && joints.length === 1;
  return joints.every((joint) => /^(?:[,\n/&+]|and|or|and\/or|as well as|plus)$/.test(joint));
}

/** Whether an amount is the next thing that these lexemes say, within one clause. */
function reachesAmount(lexemes: readonly Lexeme[]): boolean {
  const next = lexemes.find((lexeme) => lexeme.tag === "money" || lexeme.items || isBreak(lexeme));
  return next?.tag === "money";
}

/** Joins "NVDA, AAPL and TSLA" into one lexeme, so that a "not" before it covers the whole list. */
export function joinLists(lexemes: Lexeme[], text: string): Lexeme[] {
  const joined: Lexeme[] = [];
  let listAt = -1;
  for (const [index, lexeme] of lexemes.entries()) {
    const [list, next] = [joined[listAt], lexeme.items?.[0]];
    const underHeading =
      list && /:\n[^a-z0-9]*(?:\d+[.)] )?$/i.test(text.slice(Math.max(list.start - 12, 0), list.start));
    // In "$50 for AWS, Figma $45", and in "Pay AWS and Figma, AWS up to $50", the last name has its own amount.
    const apart =
      next &&
      !qualifies(next) &&
      reachesAmount(lexemes.slice(index + 1, index + 9)) &&
      (reachesAmount(joined.slice(Math.max(listAt - 8, 0), listAt).toReversed()) ||
        list?.items?.some((item) => toJson(item) === toJson(next)));
    if (next && list?.items && !apart && continues(list.items, joined.slice(listAt + 1), next, Boolean(underHeading))) {
      joined.length = listAt + 1;
      list.items.push(next);
      list.end = lexeme.end;
    } else {
      if (next) listAt = joined.length;
      joined.push(lexeme);
    }
  }
  return joined;
}

/** "Notion and Slack, $150 and $300 a month respectively" gives each name its amount. */
export function paired(lexemes: Lexeme[], text: string): Lexeme[] {
  const end = text.search(/\brespectively\b/i);
  const list = lexemes.findLast(({ items, start }) => start < end && (items?.length ?? 0) > 1);
  const amounts = lexemes.filter(({ tag, start }) => list && tag === "money" && list.start < start && start < end);
  if (!list || amounts.length !== list.items?.length || /[.;] /.test(text.slice(list.start, end))) return lexemes;
  return lexemes.flatMap((lexeme) => {
    const item = list.items?.[amounts.indexOf(lexeme)];
    const { start } = lexeme;
    const name: Lexeme[] = item ? [{ tag: list.tag, items: [item], text: "", start, end: start }] : [];
    const joint: Lexeme[] = item === list.items?.[0] ? [{ tag: "comma", text: "", start, end: start }] : [];
    return [...joint, ...name, lexeme];
  });
}
