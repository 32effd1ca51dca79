// What a clause leaves to its neighbours to say: its period, or what its amount is.
import { toJson } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import { ON_APPROVAL } from "./advice.ts";
import type { Reading } from "./parse.ts";
import type { Fact, Measure } from "./span.ts";
import { isBreak, type Item, refusal } from "./lexeme.ts";

export type Target = readonly Item[] | "unlisted";

export type Amount = Extract<Fact, { says: "amount" }>;

export const amountOf = ({ facts }: Pick<Reading, "facts">) =>
  facts.find((fact): fact is Amount => fact.says === "amount");

export function ownTarget({ facts }: Reading): Target | undefined {
  for (const fact of facts) {
    if (fact.says === "unlisted" && fact.rule !== "denied") return "unlisted";
    if (fact.says !== "allowed" && fact.says !== "mentioned") continue;
    const items = fact.items.filter(({ kind }) => kind !== "provider" && kind !== "coin");
    if (items.length > 0) return items;
  }
  return undefined;
}

export const ownAgents = ({ span }: Reading) => (span.agents.length > 0 ? span.agents : undefined);

const isNamed = (reading: Reading) => (ownTarget(reading) ?? ownAgents(reading)) !== undefined;

const periodOf = (reading: Reading): Measure | undefined =>
  amountOf(reading)?.measure === "total" ? undefined : amountOf(reading)?.measure;

/** The period of a heading, alone or run into the first line under it: "Monthly caps: AWS $2,000". */
function headingOf(reading: Reading): Measure | undefined {
  const { lexemes } = reading.span;
  const label = lexemes.slice(0, lexemes.findIndex(({ heads }) => heads) + 1);
  const isHeading =
    label.some(({ tag }) => tag === "perPeriod" || tag === "perDay") &&
    !label.some(({ tag }) => tag === "list") &&
    isNamed(reading);
  return reading.facts.find((fact) => fact.says === "heading")?.measure ?? (isHeading ? periodOf(reading) : undefined);
}

const EACH_OF = /^\W*(?:for |give |let )?(?:each|every one) of (?:the|my|our|these)\b[^$]*$/i;
const OF_THAT = /\b(?:of|within|from) (?:that|it|which|this)\b/i;

/** A payee's or a stock's amount is a part of a larger one in its sentence, or is like that of the name next to it. */
function measureBeside(reading: Reading, earlier: readonly Reading[], later: readonly Reading[]): Measure | undefined {
  const { usd, lasting } = amountOf(reading)!;
  const near = [...earlier, ...later].filter((other) => other.sentence === reading.sentence && amountOf(other));
  const whole = near.find((other) => other.start < reading.start && periodOf(other) && amountOf(other)!.usd > usd);
  const { span } = reading;
  const isLike =
    (lasting || /\b(?:gets?|can have)\b/i.test(span.words)) &&
    earlier[0] &&
    ownTarget(earlier[0]) &&
    periodOf(earlier[0]);
  if (!ownTarget(reading) || span.has("budget", "spend", "buy", "trade") || !isBreak(span.after)) return undefined;
  const names = (other: Reading) => toJson(ownTarget(other) ?? []).slice(1, -1);
  const around = earlier.find(
    (other) => periodOf(other) && amountOf(other)!.usd > usd && names(other).includes(names(reading)),
  );
  if (whole ?? around ?? isLike) return periodOf(whole ?? around ?? earlier[0]!);
  return near.some((other) => ownTarget(other) && amountOf(other)!.measure === "total") ? "total" : undefined;
}

/** "AWS $2,000 a month, Figma $45": an amount with no period takes that of the amounts beside it, or of its heading. */
export function settleMeasures(readings: readonly Reading[]): void {
  for (const [index, reading] of readings.entries()) {
    const amount = amountOf(reading);
    // "Each of my stocks (Apple and Meta) gets $100 a week."
    const subject = readings[index - 1];
    if (
      amount &&
      subject?.sentence === reading.sentence &&
      !amountOf(subject) &&
      !isNamed(reading) &&
      EACH_OF.test(subject.span.text.slice(subject.span.text.lastIndexOf(".", subject.start) + 1, reading.start))
    )
      amount.each ??= "each";
    // "Slack is $87 a month, so allow $100": the first amount is what it costs.
    const cost = subject && amountOf(subject);
    if (
      amount &&
      cost &&
      cost.usd < amount.usd &&
      cost.measure === (amount.measure ?? cost.measure) &&
      !isNamed(reading) &&
      /\bso$/i.test(reading.span.before?.text ?? "") &&
      !subject.span.has("cap", "over", "under", "budget") &&
      /\b(?:is|costs?|runs?|charges|comes to)(?: us| me)? \$/i.test(subject.span.words)
    ) {
      amount.measure = cost.measure;
      const note: Fact = { says: "note", text: `Read as a cost, and not as a limit: ${quote(subject.span.words)}.` };
      subject.facts = subject.facts.with(subject.facts.indexOf(cost), note);
    }
    // "Others get $25 a time and $150 a month overall" is not for everything, where a listed payee may have more at once.
    const isOfOthers = readings.some(
      (other, at) => at < index && other.sentence === reading.sentence && ownTarget(other) === "unlisted",
    );
    const larger = readings
      .slice(0, index)
      .flatMap(({ facts }) => facts)
      .some(
        (fact) =>
          amount &&
          (fact.says === "amount"
            ? fact.usd
            : fact.says === "limit" && fact.field === "limits.perActionUsd"
              ? fact.value!
              : 0n) > amount.usd,
      );
    if (amount && isOfOthers && larger) amount.wide = false;
    if (!amount || periodOf(reading)) continue;
    const [earlier, later] = [readings.slice(0, index).toReversed(), readings.slice(index + 1)];
    const near = (other: Reading) => other.sentence === reading.sentence;
    const [previous, heading] = [earlier[0], earlier.map(headingOf).find(Boolean)];
    if (amount.measure) {
      // "20 payments a day, totalling $100" is the day's.
      if (
        previous &&
        near(previous) &&
        previous.span.has("count") &&
        previous.span.has("perDay") &&
        /ing|\badd/i.test(reading.span.find("total")?.text ?? "")
      )
        amount.measure = "24 hours";
      // Under "Monthly budgets:", "$3,000 in total" is the month's.
      if (heading && previous && amountOf(previous) && !previous.span.has("perPeriod"))
        Object.assign(amount, { measure: heading, wide: true });
      continue;
    }
    // "Anyone new can get up to $30, with a limit of $200 a month."
    const isOfOne =
      ownTarget(reading) === "unlisted" &&
      later.some((other) => near(other) && !isNamed(other) && periodOf(other) && amountOf(other)!.usd > amount.usd);
    if (isOfOne && !amount.each && !reading.span.has("budget", "total")) {
      const cap: Fact = { says: "limit", field: "limits.perActionUsd", value: amount.usd };
      reading.facts = reading.facts.with(reading.facts.indexOf(amount), cap);
      continue;
    }
    const lineAbove =
      previous &&
      /[\n;]/.test(previous.span.after?.text ?? "") &&
      (!amount.lasting || (ownAgents(previous) && previous.span.after?.text === ";"))
        ? [previous]
        : [];
    const siblings =
      isNamed(reading) || amount.rest || amount.wide
        ? [...earlier.filter(near), ...later.filter(near), ...lineAbove]
        : [];
    const whole = earlier.map(periodOf).find(Boolean);
    amount.measure =
      siblings
        .filter(
          (other) =>
            isNamed(other) ||
            other.span.heads ||
            (amountOf(other)?.wide &&
              isNamed(reading) &&
              (other.start < reading.start || /of$/i.test(other.span.before?.text ?? ""))),
        )
        .map(periodOf)
        .find(Boolean) ??
      heading ??
      later.map(({ facts }) => facts.find((fact) => fact.says === "heading")?.measure).find(Boolean) ??
      // "Of that, ops-bot gets $600" is a part of the same period.
      (isNamed(reading) && [reading, ...earlier.filter(near)].some(({ span }) => OF_THAT.test(span.words))
        ? whole
        : undefined) ??
      (isNamed(reading) ? measureBeside(reading, earlier, later) : undefined);
    // "For Stripe the limit is $900 a day; for Zoom, it's $300."
    if (/^it(?:'s| is) \$/i.test(reading.span.words) && previous && isNamed(previous) && earlier[1])
      amount.measure ??= periodOf(earlier[1]);
    if (amount.measure) continue;
    // "Build a position in Apple, but cap it at $10,000."
    if (
      previous &&
      near(previous) &&
      !amountOf(previous) &&
      /\b(?:position|stake|holding)\b/i.test(previous.span.words) &&
      /^(?:(?:cap|limit|keep|hold) it|capped)\b/i.test(reading.span.words) &&
      !amount.lasting
    ) {
      const cap: Fact = { says: "limit", field: "trading.maxPositionUsd", value: amount.usd, unsure: "holding" };
      reading.facts = reading.facts.with(reading.facts.indexOf(amount), cap);
      continue;
    }
    // The one amount of a sentence that gives an end is for that whole time.
    const isTimed = [...earlier, ...later].some(
      (other) => near(other) && other.facts.some((fact) => fact.says === "limit" && fact.field === "limits.expires"),
    );
    const ofActions =
      previous &&
      near(previous) &&
      !amountOf(previous) &&
      (previous.span.has("action", "actions", "count", "perAction") ||
        (previous.span.topics.some(({ text }) => text.endsWith("s")) && /^(?:they|each)\b/i.test(reading.span.words)) ||
        /^(?:then )?pay it if/i.test(previous.span.words) ||
        /\bone.offs\b/i.test(previous.span.words) ||
        /^the amount is/i.test(reading.span.words) ||
        /\b(?:bill|invoice)s?\b/i.test(previous.span.words));
    // "Ask me above $25. Never above $100."
    const afterThreshold = previous?.facts.some(
      (fact) =>
        (fact.says === "limit" && fact.field === "limits.approvalAboveUsd" && fact.value && fact.value < amount.usd) ||
        (fact.says === "refers" && fact.to === "threshold"),
    );
    // "One-offs from others are fine at $15 or less."
    if (
      reading.span.has("cap", "under") &&
      /one.offs|payments|purchases/i.test(reading.span.find("unlisted")?.text ?? "")
    ) {
      const cap: Fact = { says: "limit", field: "limits.perActionUsd", value: amount.usd };
      reading.facts = reading.facts.with(reading.facts.indexOf(amount), cap);
      continue;
    }
    // With one action a day, a cap on the day and on the action are the same.
    const onceADay = earlier.some(({ facts }) =>
      facts.some((fact) => fact.says === "limit" && fact.field === "limits.actionsPerDay" && fact.value === 1n),
    );
    // In "under $5, and $50 a week", the smaller amount can only be for one action.
    const isPart = later.some(
      (other) => near(other) && !isNamed(other) && periodOf(other) && amountOf(other)!.usd > amount.usd,
    );
    const isPrice = reading.span.has("under") && [reading, ...earlier].some((other) => other.span.has("buy", "trade"));
    if (isPart && !isPrice && !reading.span.has("budget") && !amount.each && !amount.wide)
      reading.facts = reading.facts.with(reading.facts.indexOf(amount), {
        says: "limit",
        field: "limits.perActionUsd",
        value: amount.usd,
      });
    else if (
      (amount.single || (onceADay && reading.span.is("money"))) &&
      ((ofActions && !(isTimed && !whole && !later.some(amountOf))) ||
        onceADay ||
        (afterThreshold &&
          (reading.span.has("not", "banned") || /\beven\b|either way|outright/i.test(reading.span.words))))
    )
      reading.facts = [{ says: "limit", field: "limits.perActionUsd", value: amount.usd }];
    if (isTimed && !whole && !later.some(amountOf) && !earlier.some((other) => other.span.has("buy", "trade")))
      amount.lasting = true;
    // After a recurring amount, "ops-bot gets $600" could be for that period or a total, unless it is given an end.
    const ends =
      !isBreak(reading.span.after) ||
      later
        .filter(near)
        .some(({ facts }) => facts.some((fact) => fact.says === "limit" && fact.field === "limits.expires"));
    if (whole && ownAgents(reading) && !ends) amount.lasting = false;
  }
}

const LIKEWISE =
  /^(?:(?:as|so) (?:can|may|does|do|is|are)\b|(?:the )?same (?:goes )?(?:for|on|to|in|into)|likewise|ditto)|\b(?:likewise|the same(?: (?:amount|limit|cap|budget))?|similarly)$/i;

/** "Stripe gets $900 a month, and so does Shopify": the second name has the same limit. */
export function settleLikeness(readings: readonly Reading[]): void {
  for (const [index, reading] of readings.entries()) {
    const { span, facts } = reading;
    const words = `${/\bso$/i.exec(span.before?.text ?? "")?.[0] ?? ""} ${span.words}`.trim();
    const amounts = readings
      .filter((other, at) => at < index && other.sentence === readings[index - 1]?.sentence)
      .flatMap((other) => amountOf(other) ?? []);
    if (isNamed(reading) && LIKEWISE.test(words) && facts.every(({ says }) => says === "allowed" || says === "note"))
      facts.push(...amounts.slice(-1).map((amount) => ({ ...amount })));
  }
}

/** "$20 a trade, and anything above that needs my approval": the $20 is where approval begins. */
export function settleThresholds(readings: readonly Reading[]): void {
  const limits = readings.flatMap(({ facts }) => facts.filter((fact) => fact.says === "limit"));
  const thresholds = () => limits.filter(({ field, value }) => field === "limits.approvalAboveUsd" && value);
  for (const limit of limits) {
    // "Under $250 is fine; $250 or more needs approval" is one threshold.
    const [same] = [1n, 0n].flatMap((gap) => thresholds().filter(({ value }) => limit.value === value! + gap));
    if (same && (limit.unsure === "threshold" || limit.field === same.field))
      Object.assign(limit, { field: same.field, value: same.value });
  }
  for (const [index, { facts, span }] of readings.entries()) {
    const refers = facts.find((fact) => fact.says === "refers");
    if (!refers?.to.includes("threshold")) continue;
    const last = readings
      .slice(0, index)
      .flatMap((other) => other.facts)
      .findLast(({ says }) => says === "limit" || says === "amount" || says === "allowed");
    const size =
      last?.says === "limit" && (last.field === "limits.approvalAboveUsd" || last.field === "limits.perActionUsd")
        ? last
        : undefined;
    if (refers.to === "stated threshold" && thresholds().length > 0) continue;
    if (size?.value && /^at or |or more$|and (?:up|above)$/i.test(span.find("overThat")?.text ?? "")) size.value -= 1n;
    if (size?.field === "limits.approvalAboveUsd" && size.value) continue;
    if (
      size &&
      thresholds().length === 0 &&
      (refers.to === "threshold" || (refers.to === "threshold or unlisted" && size.unsure))
    )
      size.field = "limits.approvalAboveUsd";
    else if (
      span.has("else") &&
      !size &&
      readings.slice(0, index).some((other) => other.span.find("list")?.items?.[0]?.kind === "payee")
    )
      facts.push({ says: "unlisted", rule: "held" });
    else
      throw refusal([
        span.words,
        refers.to === "threshold or unlisted"
          ? 'it could mean larger amounts or other payees. Write "ask me above $25" or "ask me before paying anyone else".'
          : ON_APPROVAL,
      ]);
  }
}
