// A story may give the amount or the hours, and the words after it make them the rule. Their vocabulary does not matter.
import { quote } from "../../core/text.ts";
import type { Tag } from "./lexeme.ts";
import { factsOf } from "./rules/index.ts";
import type { Fact, Span } from "./span.ts";

const TOLD: Tag[] = ["unknown", "topic", "keep", "only", "vault", "budget"];
const WHEN: Tag[] = ["days", "hours", "zone"];

/** "My refund came to $3,200, and that's your whole budget." */
const IS_ALL =
  /^\W*(?:(?:and|so) )?that(?:'s| is| will be) (?:all|everything|(?:the|your|its|my|our) (?:most|total|entire|whole|full|budget|limit|cap|lot))\b(?![^.;]*(?:\d|day|week|month|quarter|year|per\b|each|time|once|keep|leave|left|reserve))/i;

/** "Our bookkeeper is in on Tuesdays, so only pay then." */
export const ONLY_THEN =
  /\b(?:that(?:'s| is) (?:when|the only)|(?:only|keep|limit|stick|restrict)\b[^.;,]{0,40}\b(?:then|th[eo]se (?:\w+ )?(?:days|hours|times)|that window|(?:while|when) (?:s?he|they|i|we|someone))|(?:pay|send|trade)\b[^.;,]{0,30} (?:on|during) th[eo]se (?:days|hours)|outside (?:of )?th(?:ose|ese|at))\b/i;
const ABSENT = /\b(?:off|out|away|clos\w+|shut|busy|asleep|sleep\w*|gone|unavailable|offline|rest\w*)\b/i;

/** What a story says, if the words after it point back at its amount or its hours. */
export function storyOf(span: Span): { span: Span; facts: Fact[] } | undefined {
  const later = span.text.slice(span.after?.start ?? span.text.length).slice(0, 160);
  const isOwn = /^(?:i|we|my|our|the|finance|accounting)\b/i.test(span.words);
  const told = (tags: Tag[], lead: Tag, what: string) => {
    const kept = span.lexemes.filter(({ tag }) => tags.includes(tag));
    const rule = span.with([{ ...span.lexemes[0]!, tag: lead, text: "", value: undefined }, ...kept]);
    const facts = factsOf(rule);
    const note: Fact = { says: "note", text: `Read as ${what}, and no more: ${quote(span.words)}.` };
    return facts ? { span: rule, facts: [...facts, note] } : undefined;
  };
  if (isOwn && span.is("money", TOLD) && IS_ALL.test(later)) return told(["money"], "total", "the total");
  const pointer = ONLY_THEN.exec(later);
  const isDenied = /n't|\b(?:no|not|never)\b/i.test(later.slice(0, (pointer?.index ?? 0) + (pointer?.[0].length ?? 0)));
  return isOwn &&
    span.is("(days|hours)+", [...TOLD, "zone", "spend"]) &&
    !ABSENT.test(span.words) &&
    pointer &&
    isDenied === /^outside/i.test(pointer[0])
    ? told(WHEN, "only", "the only hours")
    : undefined;
}
