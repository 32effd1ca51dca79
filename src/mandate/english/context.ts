// Words whose meaning depends on where they stand.
import { parseUsd } from "../../core/amounts.ts";
import { toJson } from "../../core/json.ts";
import type { Period } from "../../core/terms.ts";
import { isBreak, isPunctuation, type Lexeme } from "./lexeme.ts";

const OF_STOCKS = /\b(?:trad(?:e|es|ing)|invest|stocks?|shares)\b/i;

const paysSomeone = ({ tag, items }: Lexeme): boolean =>
  tag === "unlisted" || tag === "apis" || items?.[0]?.kind === "payee";

/** "Cloud" and "AI" are stocks only in a text that is about stocks. */
function themesAsTopics(lexemes: Lexeme[], text: string): Lexeme[] {
  if (!lexemes.some(paysSomeone) || OF_STOCKS.test(text)) return lexemes;
  return lexemes.map((lexeme) =>
    /^(?:cloud|ai$|tech$)/i.test(lexeme.text) && lexeme.items?.[0]?.kind === "theme"
      ? { ...lexeme, tag: "topic", items: undefined }
      : lexeme,
  );
}

/** "ops-bot trades" is a verb, and "5 trades" a noun. To "build up" a stock is to buy it. */
function asVerb(lexemes: readonly Lexeme[], index: number): Lexeme {
  const [lexeme, subject] = [lexemes[index]!, lexemes[index - (lexemes[index - 1]?.tag === "only" ? 2 : 1)]];
  const isVerb =
    /^(?:trades|buys)$/i.test(lexeme.text) &&
    (subject?.tag === "agent" || /\b(?:agent|bot|it)$/i.test(subject?.text ?? ""));
  const object = lexemes.slice(index + 1, index + 4).find(({ tag }) => tag !== "filler")?.items?.[0]?.kind;
  if (
    /^(?:build(?: up)?|own)$/i.test(lexeme.text) &&
    (lexeme.tag === "keep" || /^to$/i.test(subject?.text ?? "")) &&
    (object === "stock" || object === "theme")
  )
    return { ...lexeme, tag: "buy" };
  return isVerb ? { ...lexeme, tag: /^t/i.test(lexeme.text) ? "trade" : "buy" } : lexeme;
}

/** In "Figma 60 a month", the number can only be dollars. */
function asMoney(lexemes: readonly Lexeme[], index: number): Lexeme {
  const lexeme = lexemes[index]!;
  if (lexeme.tag !== "number" || lexeme.value === undefined) return lexeme;
  const before = lexemes
    .slice(Math.max(index - 5, 0), index)
    .findLast(({ tag }) => !["filler", "cap", "colon", "under", "over", "not"].includes(tag));
  const isSpent =
    before?.items?.[0]?.kind === "payee" ||
    (isBreak(before) &&
      lexeme.value >= 20n &&
      lexemes[lexemes.indexOf(before!) - 1]?.items?.[0]?.kind === "payee" &&
      !lexemes.some(({ tag }) => ["actions", "perAction", "atOnce", "each"].includes(tag))) ||
    before?.tag === "spend" ||
    before?.tag === "budget";
  const hasPeriod =
    ["perPeriod", "total"].includes(lexemes[index + 1]?.tag ?? "") ||
    (lexemes[index + 1]?.tag === "perDay" && lexeme.value >= 20n);
  const isUncounted =
    lexeme.value >= 100n &&
    !lexemes.some(({ tag }) => ["actions", "action", "count", "perAction", "trade"].includes(tag));
  // In "Twilio at $500 a month and SendGrid at 200", the amount beside it gives the unit.
  const followsAmount =
    lexeme.value > 1n &&
    before?.items?.[0]?.kind === "payee" &&
    isBreak(lexemes[index + 1]) &&
    lexemes.slice(0, index).some(({ tag }) => tag === "money");
  const isBeforePayee =
    /^(?:for|to)$/i.test(lexemes[index + 1]?.text ?? "") &&
    lexemes[index + 2]?.items?.[0]?.kind === "payee" &&
    lexemes.slice(0, index).some(({ tag }) => tag === "money");
  // "400 max per payment": nothing but dollars is counted by the hundred for one action or one day.
  const rate = lexemes.slice(index + 1, index + 3).find(({ tag }) => tag !== "cap")?.tag ?? "";
  const isRate =
    /^\d{3}/.test(lexeme.text.replace(",", "")) &&
    (["perAction", "atOnce", "each"].includes(rate) ||
      (rate === "perDay" && !lexemes.some(({ tag }) => tag === "actions")));
  // Nothing but dollars is approved by the hundred.
  const isThreshold =
    lexeme.value >= 100n &&
    lexemes[index - 1]?.tag === "over" &&
    isBreak(lexemes[index + 1]) &&
    lexemes.slice(Math.max(index - 10, 0), index).some(({ tag }) => tag === "ask");
  // "15 max per charge", "90 a month": where no stock is named, these are measured in nothing else.
  const isOfPayment =
    (rate === "perAction" ||
      (rate === "perPeriod" && lexeme.value >= 20n && !lexemes.some(({ tag }) => tag === "actions"))) &&
    lexeme.value > 1n &&
    lexemes.some((other) => paysSomeone(other) || /payment|charge/i.test(other.text)) &&
    !lexemes.some(({ items }) => items?.[0]?.kind === "stock");
  return isThreshold ||
    isOfPayment ||
    followsAmount ||
    isBeforePayee ||
    isRate ||
    ((isSpent || (isUncounted && ["over", "cap"].includes(lexemes[index - 1]?.tag ?? ""))) && hasPeriod)
    ? { ...lexeme, tag: "money", value: parseUsd(String(lexeme.value)) }
    : lexeme;
}

/** In "$40 each, at most 4 a day", the number is too small to be dollars. */
function asCount(lexemes: readonly Lexeme[], index: number): Lexeme {
  const lexeme = lexemes[index]!;
  if (
    lexeme.tag !== "number" ||
    !lexeme.value ||
    !lexemes.slice(index + 1, index + 4).some(({ tag }) => tag === "perDay")
  )
    return lexeme;
  if (isBreak(lexemes[index + 1])) return lexeme;
  const near = lexemes.slice(Math.max(index - 10, 0), index + 12);
  const isCount = near.some(
    ({ tag, value }, at) =>
      tag === "money" &&
      value! > parseUsd(String(lexeme.value)) &&
      ["each", "perAction", "atOnce"].includes(near[at + 1]?.tag ?? ""),
  );
  // So it is after "more than", in a sentence about payments or trades.
  const isOfActions =
    lexeme.value < 20n &&
    ["over", "cap"].includes(lexemes[index - 1]?.tag ?? "") &&
    (/^[a-z]/i.test(lexeme.text) ||
      /\b(?:be|make|do)$/i.test(lexemes[index - 2]?.text ?? "") ||
      lexemes.some(({ tag, value }) => tag === "money" && value! > parseUsd(String(lexeme.value)))) &&
    lexemes.slice(0, index).some(({ tag }) => ["actions", "action", "perAction"].includes(tag));
  // Beside a larger amount and a word for actions, a small number counts them.
  const isFew =
    lexeme.value < 20n &&
    lexemes.some(({ tag, value }) => tag === "money" && value! > parseUsd(String(2n * lexeme.value!))) &&
    near.some(({ tag }) => ["actions", "action", "perAction", "atOnce"].includes(tag));
  if (isCount || isOfActions || isFew) return { ...lexeme, tag: "count" };
  // In "$2 a call and 35 a day", dollars are the tighter reading.
  const isSum =
    lexeme.value >= 20n &&
    /^\d/.test(lexeme.text) &&
    near.some(({ tag, value }) => tag === "money" && value! < parseUsd(String(lexeme.value))) &&
    !near.some(({ tag }) => tag === "actions");
  return isSum ? { ...lexeme, tag: "money", value: parseUsd(String(lexeme.value)) } : lexeme;
}

/** "…, except intern-bot, whose limit is $5" sets that agent apart from the others. */
function asException(lexemes: readonly Lexeme[], index: number): Lexeme {
  const opens = (at: number) => lexemes[at]?.tag === "except" && lexemes[at + 1]?.tag === "agent";
  const isRelative = (at: number) =>
    lexemes[at]?.text === "," && /^(?:who|whose|which)$/i.test(lexemes[at + 1]?.text ?? "");
  const lexeme = lexemes[index]!;
  if (opens(index) && isRelative(index + 2)) return { ...lexeme, tag: "otherAgents" };
  return isRelative(index) && lexemes[index - 1]?.tag === "agent" ? { ...lexeme, tag: "filler" } : lexeme;
}

/** "Outside" is of hours, except before a name. */
const asExcept = (lexemes: readonly Lexeme[], index: number): Lexeme =>
  lexemes[index]!.tag === "outside" && lexemes[index + 1]?.tag === "list"
    ? { ...lexemes[index]!, tag: "except" }
    : lexemes[index]!;

/** Where no stock is named, to buy is to spend: "buy dog food from Chewy". */
function buyingAsSpending(lexemes: Lexeme[], text: string): Lexeme[] {
  const isOfPayees =
    lexemes.some(paysSomeone) && !lexemes.some(({ items }) => ["stock", "theme"].includes(items?.[0]?.kind ?? ""));
  if (!isOfPayees || OF_STOCKS.test(text)) return lexemes;
  return lexemes.map((lexeme) => (lexeme.tag === "buy" ? { ...lexeme, tag: "spend" } : lexeme));
}

/** In a purpose, these would say for how long, or when, or for which payments alone. */
export const NO_PURPOSE =
  /day|week|month|year|hour|minute|time|while|night|morning|evening|season|term|period|spring|summer|autumn|fall|winter|semester|cycle|first|next|last|rest|half|same|life|urgen|emergen|exception|except|free|profit|loss|dip|^(?:un|non|pre|dis|de[bfl])|cancel|refrain|abstain|away|suspend|paus|ignor|withh|refund|switch|quit|leav|decid|cut|less|few|most|cheap|expens|roughly|approx|about|around|some|ly$/;

const OWNS = /^(?:our|my)$/i;

/**
 * An unknown word can only describe where it follows "for" or "our", or is a plural after a payee: "for the rebrand", "our
 * flaky servers", "Upwork hires". So it can before its seller: "dog food from Chewy". It becomes a topic, which a note quotes and no rule may turn on.
 */
function asTopic(lexemes: readonly Lexeme[], index: number): Lexeme {
  const lexeme = lexemes[index]!;
  const opens = isPunctuation(lexemes[index - 1]) && lexemes[index - 1]?.text !== ",";
  const word = opens ? lexeme.text.toLowerCase() : lexeme.text;
  if (lexeme.tag !== "unknown" || !/^[a-z][a-z-]{2,}(?:'s)?$/.test(word) || NO_PURPOSE.test(word)) return lexeme;
  const inPhrase = ({ tag, text }: Lexeme) => tag === "topic" || tag === "unknown" || /^(?:the|an?)$/i.test(text);
  const lead = lexemes.slice(Math.max(index - 4, 0), index).findLast((other) => !inPhrase(other));
  const after = lexemes.slice(index + 1, index + 5).find((other) => !inPhrase(other));
  // In "pay our florist", the word stands for a payee.
  const describes =
    (OWNS.test(lead?.text ?? "") ||
      (isPunctuation(lead) && /^the$/i.test(lexemes[lexemes.indexOf(lead!) + 1]?.text ?? ""))) &&
    (after?.tag === "list" ||
      after?.tag === "budget" ||
      after?.tag === "actions" ||
      /^(?:has|gets|needs|agent|bot|assistant|helper|can|may|in|into)$/i.test(after?.text ?? ""));
  const isPlural =
    lexemes[index - 1]?.items?.[0]?.kind === "payee" &&
    (lexeme.text.endsWith("s") || /^(?:the|our|my)$/i.test(lexemes[index - 2]?.text ?? ""));
  const seller = lexemes[lexemes.indexOf(after!) + 1];
  const isGoods =
    /^(?:from|at|on|with|through|via)$/i.test(after?.text ?? "") &&
    seller !== undefined &&
    paysSomeone(seller) &&
    lead?.tag !== "pay";
  const isFor = /^for$/i.test((OWNS.test(lead?.text ?? "") ? lexemes[lexemes.indexOf(lead!) - 1] : lead)?.text ?? "");
  return (isFor || describes || isPlural || isGoods) && after?.tag !== "only" ? { ...lexeme, tag: "topic" } : lexeme;
}

/** "Upwork freelancers redoing our site": what a payee's people do is a part of the topic. */
function asDoing(lexemes: readonly Lexeme[], index: number): Lexeme {
  const lexeme = lexemes[index]!;
  const before = lexemes.slice(Math.max(index - 6, 0), index + 1);
  const at = before.findLastIndex(({ tag }) => !["unknown", "topic", "filler"].includes(tag));
  const [people, verb] = [before[at + 1], before[at + 2]];
  const isDoing = before[at]?.items?.[0]?.kind === "payee" && people?.tag === "topic" && verb?.text.endsWith("ing");
  return isDoing && lexeme.tag === "unknown" && /^[a-z]+$/.test(lexeme.text) && !NO_PURPOSE.test(lexeme.text)
    ? { ...lexeme, tag: "topic" }
    : lexeme;
}

const KEPT_BACK =
  /\b(?:keep|kept|leave|hold|stays?|remains?|always|least|untouch\w+|payroll|tax(?:es)?|emergenc\w+|rainy|rent|safety|salar\w+|wages|me|myself|us|later|next)\b/i;

/** What is set aside for something is its budget, unless it is kept back. */
function asEarmark(lexemes: readonly Lexeme[], index: number): Lexeme {
  const lexeme = lexemes[index]!;
  const object = lexemes
    .slice(index + 1, index + 8)
    .find(
      ({ tag }) =>
        ![
          "filler",
          "money",
          "perPeriod",
          "perDay",
          "total",
          "together",
          "cap",
          "buy",
          "spend",
          "trade",
          "pay",
        ].includes(tag),
    );
  const around = lexemes
    .slice(Math.max(index - 6, 0), index + 8)
    .map(({ text }) => text)
    .join(" ");
  const isFor =
    /^(?:aside|reserved)$/i.test(lexeme.text) &&
    (object?.items
      ? object.items[0]?.kind !== "coin"
      : /(?:aside|reserved)[^.;,]* (?:for|to)\b/i.test(around) && !KEPT_BACK.test(around));
  return isFor ? { ...lexeme, tag: "budget" } : lexeme;
}

/** To try a payee out is to pay it. */
const asPaying = (lexemes: readonly Lexeme[], index: number): Lexeme =>
  /^(?:trial+ing|trying(?: out)?|testing|piloting)$/i.test(lexemes[index]!.text) &&
  lexemes[index + 1]?.items?.[0]?.kind === "payee"
    ? { ...lexemes[index]!, tag: "pay" }
    : lexemes[index]!;

/** "Other vendors are fine if they cost $15 or less": the limits follow, as after "as long as". */
const asProviso = (lexemes: readonly Lexeme[], index: number): Lexeme =>
  lexemes[index]!.tag === "if" &&
  (/^(?:fine|ok|okay|allowed)$/i.test(lexemes[index - 1]?.text ?? "") ||
    (lexemes[index - 1]?.tag === "unlisted" &&
      lexemes.slice(index, index + 8).some(({ tag }) => ["under", "cap", "not"].includes(tag)) &&
      ["under", "cap", "not", "money", "each", "perAction", "keep"].includes(
        lexemes.slice(index + 1, index + 5).find(({ tag }) => tag !== "filler")?.tag ?? "",
      ))) &&
  lexemes.slice(index, index + 8).some(({ tag }) => tag === "money")
    ? { ...lexemes[index]!, tag: "comma", text: "provided" }
    : lexemes[index]!;

/** The brackets in "large payments (over $500) need approval" part no clauses. */
function asAside(lexemes: readonly Lexeme[], index: number): Lexeme {
  const opens = (at: number) =>
    lexemes[at]?.text === "(" && lexemes[at + 1]?.tag === "over" && lexemes[at + 3]?.text === ")";
  return opens(index) || opens(index - 3) ? { ...lexemes[index]!, tag: "filler" } : lexemes[index]!;
}

/** "The big tech names I like: Microsoft and Meta" is those two. */
const asDescription = (lexemes: readonly Lexeme[], index: number): Lexeme => {
  const [colon, list] = lexemes.slice(index + 1, index + 7).filter(({ tag }) => tag !== "filler");
  return lexemes[index]!.items?.[0]?.kind === "theme" &&
    colon?.tag === "colon" &&
    list?.items?.[0]?.kind === "stock" &&
    /(?:\bi (?:like|want|trust|use)|know)$/i.test(lexemes[lexemes.indexOf(colon) - 1]!.text)
    ? { ...lexemes[index]!, tag: "filler", items: undefined }
    : lexemes[index]!;
};

/** Beside a daily amount, "$4,000 over a month" is every month's. */
function asPeriod(lexemes: readonly Lexeme[], index: number): Lexeme {
  const lexeme = lexemes[index]!;
  const period = /^(?:over|within|during) an? (?:full |whole )?(week|month|quarter|year)$/i.exec(lexeme.text)?.[1];
  const isRate =
    lexemes[index - 1]?.tag === "money" &&
    (lexemes.some(({ tag }) => tag === "perDay" || tag === "perPeriod") || lexemes[index - 2]?.tag === "over");
  return period && isRate
    ? { ...lexeme, tag: "perPeriod", period: period.toLowerCase() as Period, value: undefined }
    : lexeme;
}

/** "Our time" is the zone that the text names. */
const asOwnZone = (lexemes: readonly Lexeme[], index: number): Lexeme =>
  /^time$/i.test(lexemes[index]!.text) && OWNS.test(lexemes[index - 1]?.text ?? "") && lexemes.some(({ zone }) => zone)
    ? { ...lexemes[index]!, tag: "filler" }
    : lexemes[index]!;

/** Beside payees, "everything else" and "vendors other than AWS" are the unlisted ones, if they are given an amount. */
export function othersAsUnlisted(lexemes: Lexeme[]): Lexeme[] {
  const namesIn = (some: readonly Lexeme[]) =>
    some
      .flatMap(({ tag, items = [] }) => (tag === "list" ? items : []))
      .filter(({ kind }) => kind !== "coin")
      .map((item) => toJson(item));
  const at = lexemes.findIndex(
    ({ tag }, index) => tag === "any" && ["else", "except"].includes(lexemes[index + 1]?.tag ?? ""),
  );
  const others = lexemes.slice(at, at + (lexemes[at + 1]?.tag === "else" ? 2 : 3));
  const [before, after] = [lexemes.slice(0, at), lexemes.slice(at + others.length)];
  const [named, excepted] = [namesIn([...before, ...after]), namesIn(others)];
  const amount = after.findIndex(
    ({ tag }) => !["cap", "keep", "under", "pay", "spend", "together", "budget"].includes(tag),
  );
  const isRule =
    at >= 0 &&
    before.at(-1)?.tag !== "not" &&
    after[amount]?.tag === "money" &&
    named.length > 0 &&
    lexemes.every(({ items = [] }) => items.every(({ kind }) => kind !== "stock" && kind !== "theme")) &&
    (others.length === 2 || [...named, ...excepted].every((name) => named.includes(name) && excepted.includes(name)));
  return isRule
    ? [...before, { ...others[0]!, tag: "unlisted", text: "anyone else", end: others.at(-1)!.end }, ...after]
    : lexemes;
}

export const inContext = (lexemes: Lexeme[], text: string): Lexeme[] =>
  [
    asTopic,
    asDoing,
    asMoney,
    asCount,
    asVerb,
    asExcept,
    asException,
    asAside,
    asDescription,
    asEarmark,
    asProviso,
    asPaying,
    asOwnZone,
    asPeriod,
  ].reduce(
    (all, read) => all.map((_, index) => read(all, index)),
    buyingAsSpending(themesAsTopics(lexemes, text), text),
  );
