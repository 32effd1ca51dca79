import { toJson } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import { adviceOn } from "./advice.ts";
import { isEcho } from "./echoes.ts";
import { doubtAbout } from "./doubts.ts";
import { gistOf } from "./gists.ts";
import { absenceIn, AGAINST, isRemark, POINTS_BACK } from "./remarks.ts";
import { headingOf } from "./rules/lists.ts";
import { factsOf } from "./rules/index.ts";
import { rereadingsOf } from "./senses.ts";
import { storyOf } from "./stories.ts";
import { type Fact, Span } from "./span.ts";
import { isBreak, isPunctuation, type Objection, type Party, refusal, type Tag, type Lexeme } from "./lexeme.ts";

/** One thing that the owner said, and where. */
export interface Reading {
  span: Span;
  facts: Fact[];
  start: number;
  /** Each line ends a sentence too. */
  sentence: number;
  /** Why the words made no rule. */
  fault?: string;
}

/** A way to read all the lexemes up to some point. The cheapest wins. */
interface Path extends Omit<Reading, "sentence"> {
  earlier: Path | undefined;
  cost: number;
  ambiguous?: boolean;
}

const COSTS = {
  clause: 10,
  unmarkedStart: 1,
  noPeriod: 2,
  heading: 3,
  remark: 100,
  rereading: 200,
  sense: 5,
  gist: 500,
  fault: 10_000,
};

/** No rule takes more lexemes, or more amounts and dates, than these. */
const LONGEST_CLAUSE = 16;
const MOST_VALUES = 3;
/** A text with more lexemes than this in no rule is refused at once. */
const MOST_REREAD = 80;

/** Words that say which limit is meant, and that may stand across a comma from it: "At weekends, 1% drift". */
const LABELS: Tag[] = [
  "perAction",
  "perDay",
  "perPeriod",
  "total",
  "closed",
  "slippage",
  "drift",
  "position",
  "cap",
  "together",
  "evenly",
  "perPayee",
  "each",
  "renews",
];
/** These do so only before a dash: "Valid for - 14 days". */
const HEADINGS: Tag[] = [
  ...LABELS,
  "valid",
  "expire",
  "budget",
  "threshold",
  "perStock",
  "actions",
  "action",
  "reserve",
  "ask",
  "unlisted",
  "spend",
];

/** Takes out the comma between a label and its value. */
function withLabels(lexemes: Lexeme[], before: Lexeme | undefined, after: Lexeme | undefined): Lexeme[] {
  // "$100 in total, daily" is not a daily total.
  const periods = lexemes.filter(({ tag }) => tag === "perDay" || tag === "total" || tag === "perPeriod").length;
  const isLabel = (part: Lexeme[], tags: Tag[]) =>
    part.every(({ tag }, at) => tags.includes(tag) || (tag === "keep" && part[at + 1]?.tag === "slippage")) &&
    (periods < 2 || !part.some(({ tag, note }) => (tag === "perDay" || tag === "perPeriod") && !note));
  const lead = lexemes.findIndex(({ tag }) => tag === "comma");
  const leading = /^[-—|]+$/.test(lexemes[lead]?.text ?? "")
    ? HEADINGS
    : [...LABELS, "unlisted" as const, "apis" as const];
  const inner =
    lead > 0 && isBreak(before) && isLabel(lexemes.slice(0, lead), leading) ? lexemes.toSpliced(lead, 1) : lexemes;
  const trail = inner.findLastIndex(({ tag }) => tag === "comma");
  const labels = inner.slice(trail + 1);
  return trail > 0 &&
    isBreak(after) &&
    labels.length > 0 &&
    !inner[trail]?.text.includes("\n") &&
    isLabel(labels, LABELS)
    ? inner.toSpliced(trail, 1)
    : inner;
}

function spanOf(text: string, lexemes: readonly Lexeme[], from: number, to: number, now: number): Span {
  const [before, after, all] = [lexemes[from - 1], lexemes[to], lexemes.slice(from, to)];
  // "Otherwise, trade as you like" adds nothing to the rules before it.
  const acts =
    all.some(({ tag }) => tag === "trade" || tag === "buy" || tag === "list" || tag === "pay") &&
    !all.some(({ tag }) => tag === "not" || tag === "ask");
  const inner = all.filter(
    ({ tag, text: word }) => tag !== "agent" && tag !== "topic" && !(acts && /^otherwise$/i.test(word)),
  );
  return new Span(withLabels(inner, before, after), {
    before,
    after,
    words: text
      .slice(before?.end, after?.start)
      .replace(/^[\s:]*(?:[-*•] )?/, "")
      .trim(),
    text,
    agents: all.flatMap(({ tag, items }) => (tag === "agent" ? (items as Party[]) : [])),
    topics: all.filter(({ tag }) => tag === "topic"),
    heads: all.at(-1)?.heads,
    now,
  });
}

const hasOneList = (lexemes: readonly Lexeme[]): boolean =>
  lexemes.filter(({ tag, items }) => tag === "list" && items?.[0]?.kind !== "coin").length === 1;

const unwind = (last: Path | undefined): Path[] => {
  const paths = [];
  for (let path = last; path; path = path.earlier) paths.push(path);
  return paths.toReversed();
};

/** What a path restricts, leaving aside which neighbour a verb or a list was attached to. */
const effectOf = (path: Path): string =>
  unwind(path)
    .flatMap(({ facts }) => facts)
    .filter(({ says }) => !["allowed", "mentioned", "note", "heading", "zone", "remarked"].includes(says))
    .map((fact) => toJson(fact.says === "amount" ? [fact.usd, fact.measure] : fact))
    .join();

function costOf({ before, lexemes }: Span, facts: readonly Fact[]): number {
  const marked = isBreak(before) || before?.heads;
  const noPeriod = facts.some((fact) => fact.says === "amount" && !fact.measure);
  const heading = lexemes.length === 0 || facts.some(({ says }) => says === "heading");
  return (
    COSTS.clause + (marked ? 0 : COSTS.unmarkedStart) + (noPeriod ? COSTS.noPeriod : 0) + (heading ? COSTS.heading : 0)
  );
}

/**
 * Divides the lexemes into the fewest spans that each match a rule. What is left over is a remark or a fault.
 *
 * @param unread Lexemes that made no rule at the first attempt. A span that has one is read again in other senses.
 */
function divide(text: string, lexemes: readonly Lexeme[], now: number, unread: readonly Lexeme[] = []): Path[] {
  const best = new Map<number, Path | undefined>([[0, undefined]]);
  const offer = (to: number, path: Path | undefined) => {
    const rival = best.get(to);
    if (!best.has(to) || (path?.cost ?? 0) < (rival?.cost ?? 0)) best.set(to, path);
    else if (rival && path?.cost === rival.cost && effectOf(path) !== effectOf(rival)) rival.ambiguous = true;
  };
  for (const [from, first] of lexemes.entries()) {
    if (!best.has(from)) continue;
    const earlier = best.get(from);
    const read = (to: number, span: Span, facts: Fact[], cost: number, fault?: string) =>
      offer(to, { span, facts, start: first.start, earlier, cost: (earlier?.cost ?? 0) + cost, fault });
    if (isBreak(first)) {
      offer(from + 1, earlier);
      continue;
    }
    for (let to = from + 1; to <= Math.min(from + LONGEST_CLAUSE, lexemes.length); to++) {
      const run = lexemes.slice(from, to);
      const tooMany =
        run.filter(({ value }) => value !== undefined).length > MOST_VALUES ||
        run.filter(({ tag }) => tag === "agent").length > 1;
      const [isKnown, isUnread] = [run.every(({ tag }) => tag !== "unknown"), run.some((one) => unread.includes(one))];
      if (["stop", "refused"].includes(run.at(-1)!.tag) || tooMany || !(isKnown || isUnread)) break;
      if (isBreak(run.at(-1))) continue;
      const span = spanOf(text, lexemes, from, to, now);
      const facts = isKnown && factsOf(span);
      if (facts) read(to, span, facts, costOf(span, facts));
      for (const other of isUnread && !facts ? rereadingsOf(span, hasOneList(lexemes)) : [])
        read(
          to,
          other.span,
          other.facts,
          costOf(other.span, other.facts) + COSTS.rereading + COSTS.sense * other.changes,
        );
      const gist =
        isUnread &&
        !facts &&
        (span.alone || (isBreak(span.before) && span.heads)) &&
        (gistOf(span, hasOneList(lexemes)) ?? storyOf(span));
      if (gist) read(to, gist.span, gist.facts, costOf(gist.span, gist.facts) + COSTS.gist);
    }

    const before = lexemes[from - 1];
    if (!isBreak(before) && !before?.heads) continue;
    for (let to = from + 1; to <= lexemes.length; to++) {
      const [run, ends] = [() => lexemes.slice(from, to), isPunctuation(lexemes[to])];
      if (!ends && (to - from > 2 * LONGEST_CLAUSE || (lexemes[to]?.tag !== "and" && !lexemes[to - 1]?.heads)))
        continue;
      const span = spanOf(text, lexemes, from, to, now);
      const isTitle = span.heads !== undefined || (from === 0 && ends);
      const onward = text
        .slice(span.heads ? lexemes[to]?.start : lexemes[to]?.end)
        .slice(0, 100)
        .trim();
      const lead = text
        .slice(Math.max((before?.start ?? 0) - 160, 0), before?.start ?? 0)
        .split(". ")
        .at(-1)!;
      const echoes =
        unread.includes(first) &&
        isEcho(run(), span.words.replace(/:$/, ""), lexemes[to]?.text ?? "", [lead, onward], from === 0);
      if (
        echoes ||
        isRemark(
          run(),
          [
            isBreak(before) ? (before?.text ?? "") : "",
            lexemes[to]?.text ?? "",
            text.slice(lexemes[to]?.start, (lexemes[to]?.start ?? 0) + 100),
          ],
          span.words,
          isTitle,
          lexemes.slice(Math.max(from - 4, 0), from),
        )
      ) {
        const period = span.heads || span.has("money") ? headingOf(span) : [];
        read(
          to,
          span.with([]),
          [
            { says: "note", text: `Read as a remark, and not as a rule: ${quote(span.words)}.` },
            ...period,
            { says: "remarked", items: span.lexemes.flatMap(({ items = [] }) => items) },
          ],
          COSTS.remark + to - from,
        );
      }
      const absence = absenceIn(run(), span.words);
      if (absence)
        read(
          to,
          span.with(span.lexemes.filter(({ tag }) => tag === "date")),
          [{ says: "limit", field: "limits.expires", value: absence, unsure: "absence" }],
          COSTS.remark,
        );
      if (!ends) continue;
      if (isPunctuation(before)) read(to, span, [], COSTS.fault, adviceOn(run()));
      break;
    }
  }
  return unwind(best.get(lexemes.length));
}

/** Divides a text, and then again if a few of its clauses made no rule. */
function pathsOf(text: string, lexemes: readonly Lexeme[], now: number): Path[] {
  const paths = divide(text, lexemes, now);
  const unread = paths
    .filter(({ fault }) => fault)
    .flatMap(({ start, span }) =>
      lexemes.filter((one) => one.start >= start && one.start < (span.after?.start ?? Infinity)),
    );
  return unread.length > 0 && unread.length <= MOST_REREAD ? divide(text, lexemes, now, unread) : paths;
}

/** Reads lexemes as clauses, or refuses all the words that it cannot be sure of. */
export function parse(text: string, lexemes: readonly Lexeme[], now: number): Reading[] {
  const objections: Objection[] = [];
  for (const { 0: line, index } of text.matchAll(/^(?:#|\/\/).*/gm)) {
    const within = lexemes.filter(({ start }) => index <= start && start < index + line.length);
    if (within.some(({ tag, value }) => tag === "list" || value !== undefined)) {
      objections.push([line, "it could be a rule or a comment. Remove the line, or the mark that it starts with."]);
    }
  }

  let sentence = 0;
  const paths = pathsOf(text, lexemes, now);
  const readings = paths.map(({ span, facts, start, fault }, index): Reading => {
    if (
      span.before?.tag === "stop" ||
      span.before?.heads === "block" ||
      (isBreak(span.before) && span.before?.text.includes("\n"))
    )
      sentence++;
    const notes = span.lexemes.flatMap(({ note }): Fact[] => (note ? [{ says: "note", text: note }] : []));
    const introduced = POINTS_BACK.test(span.words) && !span.has("list") ? (paths[index - 1]?.facts ?? []) : [];
    const subject = introduced.flatMap((fact): Fact[] =>
      fact.says === "remarked" && fact.items.some(({ kind }) => kind !== "agent")
        ? [{ says: "mentioned", items: fact.items }]
        : [],
    );
    // "Our freelancers live on Upwork. $900 a week." can be about no one else.
    const only = facts.flatMap((fact): Fact[] => {
      const items =
        fact.says === "remarked" ? fact.items.filter(({ kind }) => kind === "payee" || kind === "stock") : [];
      const isOpen =
        lexemes.some(({ tag }) => tag === "apis") ||
        paths.some((path) => path.facts.some((other) => other.says === "unlisted" && other.rule === "allowed"));
      return items.length > 0 && hasOneList(lexemes) && !isOpen && !AGAINST.test(span.words)
        ? [{ says: "allowed", items }]
        : [];
    });
    return { span, facts: [...facts, ...subject, ...only, ...notes], start, sentence, fault };
  });
  for (const [index, { span, fault }] of readings.entries()) {
    const objection =
      fault ??
      (paths[index]?.ambiguous
        ? "it can be read in two ways. Put a comma between its rules."
        : doubtAbout(readings, index, text));
    if (objection) objections.push([span.words, objection]);
  }
  if (objections.length > 0) throw refusal(...objections);
  return readings;
}
