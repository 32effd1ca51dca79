// People say a thing twice, and say why. Such words are known by their shape and their place, whatever their vocabulary.
import type { Lexeme, Tag } from "./lexeme.ts";
import { AWAY } from "./remarks.ts";
import { ONLY_THEN } from "./stories.ts";

/** Each of these can make a rule with no amount or name beside it. */
const RULING: Tag[] = [
  "ask",
  "unasked",
  "approvers",
  "sell",
  "reference",
  "market",
  "closed",
  "office",
  "refused",
  "unless",
  "until",
  "except",
  "without",
  "if",
  "delegate",
  "expire",
];

const IN_A_STORY: Tag[] = ["unknown", "topic", "not", "and", "keep", "if", "any", "budget", "vault", "valid"];

const OF_AN_END: Tag[] = ["valid", "expire", "only", "if", "through", "until", "after", "keep", "unknown"];
const OF_A_TIME: Tag[] = ["only", "if", "keep", "pay", "trade", "actions", "unknown", "topic", "length"];

const THAT = "(?:that|this|those|these|it|them)";
/** "That's the only bill I'm handing over", "those two are all it may pay". */
const SUMS_UP = new RegExp(
  `^${THAT}(?: two| three| four)?(?:'s|'re| is| are) (?:the (?:only|whole|full|entire|complete|limit|most|max\\w*|ceiling|cap|lot)|all|everything|it)\\b`,
  "i",
);
/** "No bigger a position than that", "only on those days". */
const POINTS_AT_LIMIT = new RegExp(
  `\\b(?:than|over|above|beyond|past|outside(?: of)?|exceed|within|inside|under|below|(?:on|to|during)(?= th[eo]se)) ${THAT}(?: (?:days|hours|times|amount|number|figure|limit|cap|line|budget|window|two|three|vendors|stocks|names))?$`,
  "i",
);
/** "Nobody else gets a cent." */
const DENIES_OTHERS =
  /^(?:and |but )?(?:no ?(?:body|one) else|nothing else|no other \w+|(?:don't|do not|never) \w+(?: \w+){0,2} (?:any(?:one|body|thing|where) else|any other \w+))\b/i;
/** What comes before "so" is a reason, unless it commands. */
const COMMANDS =
  /^(?:(?:please|and|but|just|also|then) )*(?:don't|do|never|no|not|only|always|avoid|keep|make|pay|buy|sell|trade|spend|ask|check|wait|hold|stop|use|leave|let|get|put|send|\w+ (?:each|every|all|any|the|my|our|it|them|me)\b)/i;
/** "Be picky", "keep it modest": a manner, which the limits beside it spell out. */
const MOTTO =
  /^(?:(?:and|but|so|just|please|let's) )*(?:be|stay|play it|take it|keep (?:it|things|this)) (?:very |really |nice and )?[a-z]+(?: (?:about|with|on) [a-z]+)?:?$/i;
/** "Which is plenty", "ops-bot burns through credits". */
const STATES = /^(?:which (?:is|are|was|should)|\S+-(?:bot|agent) \w+s) /i;
/** "Big bills make me nervous": the limit comes next. */
const FEELING =
  /\b(?:makes? (?:me|us) [a-z]+|(?:scare|worr|frighten|terrif|stress|bother|annoy|spook)\w* (?:me|us)(?: out)?)$/i;
const NUMBERED = /^[^.;]*(?:\d|\b(?:one|two|three|four|five|six|ten|\w+teen|\w+ty|hundred|thousand)\b)/i;
/** "Once it's all invested", "you're done", "the rest waits till next month": what any limit does when it is reached. */
const AT_THE_LIMIT =
  /^(?:(?:once|when|after|if) (?:it|that|this|the (?:\w+ )?(?:money|budget|cap|limit|pot|allowance))(?:'s| is| has| has been| gets)? (?:all )?(?:invested|spent|gone|used(?: up)?|reached|hit|exhausted|runs? (?:out|dry))|(?:once|when|after|if) (?:it|you|we|they) (?:hits?|reach(?:es)?) (?:that|it|th(?:e|at) (?:cap|limit|budget|ceiling))|(?:\S+ ){1,8}waits? (?:until|till|for) (?:tomorrow|(?:the )?(?:next|following) \w+))$/i;
const DONE =
  /^(?:(?:you|we|it|that)(?:'re|'s| are| is) (?:done|finished|it|over)|(?:(?:it|you|they|just|then|ha(?:s|ve) to|should|must) )*(?:stop|wait)s?(?: \w+ing| there)?)$/i;
/** "These are fine", "pay only our listed vendors": the names are in another clause. */
const OF_THE_LIST = /\b(?:these|those|they|them|both|vendors|payees|suppliers|stocks)\b/i;
const DIRECTS =
  /\b(?:first|every|each|all|any|always|check|verif|review|confirm|requir|mandator|compulsor|need|expect|decid|vet|authori|permi|by|via|prefer|priorit|minim|secret|privat|anonym|hidden|off|out|paus|clos|idle|away|liquid|untouch|intact|essential|necessar|obligator|due|key|priority|due)\w*\b/i;
const OBLIGES = /\b(?:must|should|shall|only|never|ha(?:s|ve) to|needs? to|may|allowed|want)\b/i;

/**
 * Whether words with no amount, time or name only repeat a rule, give the reason for one, or head one that limits.
 *
 * @param next What joins them to the words that come `later`. The `earlier` ones are those of its sentence.
 */
export function isEcho(
  lexemes: readonly Lexeme[],
  words: string,
  next: string,
  [earlier, later]: [string, string],
  isFirst: boolean,
): boolean {
  const has = (...tags: Tag[]) => lexemes.some(({ tag }) => tags.includes(tag));
  const isValue = ({ tag, value, text }: Lexeme) =>
    value !== undefined &&
    !(tag === "number" && /^[a-z]+$/i.test(text)) &&
    !/^a (?:cent|penny|dime|dollar)$/i.test(text);
  const isName = ({ tag, items, text }: Lexeme, at: number) =>
    (items !== undefined && !(tag === "agent" && at === 0 && !has("not", "only", "pay", "trade", "buy"))) ||
    (tag === "unknown" && (/[^\p{L}'-]/u.test(text) || (at > 0 && /^\p{Lu}/u.test(text))));
  // "…, and that's when payments can go out."
  if (
    ONLY_THEN.test(words) &&
    /days?\b[^]*\d|\d[^]*days?\b|\d ?[ap]m/i.test(earlier) &&
    lexemes.every(({ tag }) => OF_A_TIME.includes(tag))
  )
    return !has("length") || /\bth[eo]se \w+ days\b/i.test(words);
  // "We close the books on Fridays, so pay Monday to Thursday" leaves the days to the rule.
  const isOfDays =
    /\bso$/i.test(next) && /^(?:i|we|our|my)\b/i.test(words) && /^[^.;]*\b(?:mon|tue|wed|thu|fri|weekday)/i.test(later);
  if (lexemes.some((one) => isValue(one) && !(isOfDays && one.tag === "days")) || lexemes.some(isName)) return false;
  if (isOfDays && !has(...RULING, "unlisted")) return true;
  // A reason may be a wish, where the limit after its "so" grants it.
  const isGranted = /\bso$/i.test(next) && NUMBERED.test(later) && !COMMANDS.test(words) && !has("unlisted");
  if (isGranted && !DIRECTS.test(words) && !has(...RULING.filter((tag) => tag !== "if"))) return true;
  // A text often opens with the owner's circumstances, which speak of no action: "I'm no expert and don't pretend to be".
  if (
    isFirst &&
    /^(?:(?:ok|so|hi|hey|honestly) )*(?:i|we|my|our|nobody|no one|last|lately)\b/i.test(words) &&
    lexemes.every(({ tag }) => IN_A_STORY.includes(tag)) &&
    has("unknown") &&
    !/\b(?:must|should|shall|may|want|need|prefer|rather|expect|insist|requir\w+|ha(?:s|ve) to|verif\w+|review\w*|confirm\w*|each|every|it|you|agents?|bots?)\b/i.test(
      words,
    ) &&
    /\d/.test(later)
  )
    return true;
  // "Anything bigger I'll pay myself" is outside the mandate.
  if (
    !isFirst &&
    /\b(?:i|we)(?:'ll| will) (?:pay|handle|take care of|deal with)\b.* (?:myself|ourselves|by hand|manually)$|\b(?:i|we)(?:'ll| will) (?:pay|handle) (?:myself|ourselves|by hand|manually)$/i.test(
      words,
    )
  )
    return has("overThat", "else", "rest") && !has("ask", "sell", "not");
  if (!isFirst && AT_THE_LIMIT.test(words) && !has("ask", "unlisted", "sell", "over"))
    return /\bwait/i.test(words) || DONE.test(/^[^.;,]*/.exec(later)![0]);
  // "I'm away for 3 weeks, so this only lasts that long."
  if (
    AWAY.test(earlier) &&
    /\b(?:that|then|back)\b/i.test(words) &&
    lexemes.every(({ tag }) => OF_AN_END.includes(tag))
  )
    return has("valid", "expire", "through", "until", "only");
  if (DONE.test(words)) return AT_THE_LIMIT.test(earlier.split(/[,;] /).at(-1)!);
  if (has(...RULING)) return false;
  if (lexemes.every(({ tag }) => ["pay", "only", "fine", "trade"].includes(tag)) && OF_THE_LIST.test(words))
    return true;
  if (
    /^(?:i|we)(?:'ll| will| might| may)\b.*\b(?:later|myself|ourselves|eventually|in time|down the road)$/i.test(words)
  )
    return (
      !has("actions", "action", "perAction", "pay", "buy", "trade", "unlisted", "any", "rest", "overThat") &&
      !DIRECTS.test(words)
    );
  // "Never drain the wallet: $500 stays put" gives the aim, and then the rule.
  if (
    lexemes.at(-1)?.heads === "line" &&
    /^(?:(?:never|don't|do not|keep|be|stay|go|play|take|make) \S+ \S|\S+ \S.* please:?$)/i.test(words) &&
    lexemes.every(({ tag }) => ["unknown", "not", "keep", "vault", "ruledOut", "topic"].includes(tag)) &&
    !/\b(?:per|each|every|during|for|by|from|aside|back|least|safe|floor)\b/i.test(words) &&
    NUMBERED.test(later)
  )
    return true;
  if (FEELING.test(words) && !has("not", "only", "unlisted", "repeat")) return /\d/.test(later);
  if (/\bso$/i.test(next) && !COMMANDS.test(words) && !OBLIGES.test(words)) return !has("unlisted");
  if (
    /^(?:i|we)(?:'m|'re| am| are) [^,]* and (?:(?:can't|cannot|don't|do not) (?:afford|have|know|like|need|enjoy|understand|stomach|handle|want to)|not (?:\w+ing|an?|in|very|much|keen|interested))\b/i.test(
      words,
    )
  )
    return !has("pay", "buy", "trade", "actions", "unlisted", "repeat") && !/stock|shares|vendor/i.test(words);
  if (has("repeat", "onlyOnce", "and", "comma", "before", "after")) return false;
  if (
    !isFirst &&
    /^going (?:over|past|above|higher)(?: that| it)? (?:is not|isn't)\b|^neither (?:should|does|can|will) (?:the (?:agent|bot)|you|it)$/i.test(
      words,
    )
  )
    return true;
  if (MOTTO.test(words))
    return !has("not", "only", "unlisted", "else") && /^[^.;]{0,40}\d/.test(later) && !DIRECTS.test(words);
  if (lexemes.at(-1)?.heads === "line")
    return (
      (words.includes(" ") &&
        !has("not") &&
        !has(
          "banned",
          "only",
          "unlisted",
          "else",
          "perAction",
          "perPayee",
          "perStock",
          "perAgent",
          "each",
          "total",
          "reserve",
          "vault",
          "minimum",
          "position",
          "hold",
          "slippage",
          "drift",
          "topic",
        ) &&
        !/\b(?:per|each|every|on|at|in|during|for|by|with|from)\b|\bun|\bre(?:serv|tain)|sav|safe|buffer|minim|floor|back|fund|rain/i.test(
          words,
        ) &&
        /^(?:(?:up to|at most|max|no more than) )?\$[\d,.]+k? (?:max |tops |at most )?(?:per|a|each|for)\b/i.test(
          later,
        )) ||
      (/^(?:don't|do not|be|spread|stay) /i.test(words) && /^[^.;,$]{0,20}\d%/.test(later))
    );
  if (
    STATES.test(words) &&
    !has("not", "only", "banned", "unlisted", "else", "actions", "action", "perAction", "reserve") &&
    !DIRECTS.test(words) &&
    !OBLIGES.test(words)
  )
    return true;
  if (isFirst) return false;
  const limits = has("not", "only") || /^(?:stay|keep|stick)/i.test(words);
  return (
    SUMS_UP.test(words) ||
    DENIES_OTHERS.test(words) ||
    (limits && !has("unlisted", "else") && POINTS_AT_LIMIT.test(words))
  );
}
