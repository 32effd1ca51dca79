// People say a thing twice, and say why. Such words are known by their shape and their place, whatever their vocabulary.
import type { Lexeme, Tag } from "./lexeme.ts";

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
const DIRECTS =
  /\b(?:first|every|each|all|any|always|check|verif|review|confirm|requir|mandator|compulsor|need|expect|decid|vet|authori|permi|by|via|prefer|priorit|minim|secret|privat|anonym|hidden|off|out|paus|clos|idle|away|liquid|untouch|intact|essential|necessar|obligator|due|key|priority|due)\w*\b/i;
const OBLIGES = /\b(?:must|should|shall|only|never|ha(?:s|ve) to|needs? to|may|allowed|want)\b/i;

/**
 * Whether words with no amount, time or name only repeat a rule, give the reason for one, or head one that limits.
 *
 * @param next What joins them to the words that come `later`.
 */
export function isEcho(
  lexemes: readonly Lexeme[],
  words: string,
  next: string,
  later: string,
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
  if (lexemes.some(isValue) || lexemes.some(isName) || has(...RULING)) return false;
  if (/\bso$/i.test(next) && !COMMANDS.test(words) && !OBLIGES.test(words)) return !has("unlisted");
  if (
    /^(?:i|we)(?:'m|'re| am| are) [^,]* and (?:can't|cannot|don't|do not) (?:afford|have|know|like|need|enjoy|understand|stomach|handle)\b/i.test(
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
