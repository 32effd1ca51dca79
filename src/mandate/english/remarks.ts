// People explain themselves. Words that can hold no rule are passed over, and a note quotes them.
import type { Tag, Lexeme } from "./lexeme.ts";
import { TITLE } from "./patterns.ts";

/** A remark names no amount, time or stock. */
const VALUES: Tag[] = [
  "money",
  "range",
  "percent",
  "count",
  "days",
  "hours",
  "time",
  "date",
  "forLength",
  "inLength",
  "afterLength",
  "unlisted",
  "market",
  "office",
  "zone",
];

const RATES: Tag[] = ["perAction", "atOnce", "perDay", "perPeriod", "total", "each", "cap"];

/** Words that, with no amount or name, neither allow nor forbid: "ops-bot runs our infrastructure". */
const HARMLESS: Tag[] = [
  "pay",
  "spend",
  "buy",
  "keep",
  "actions",
  "budget",
  "vault",
  "valid",
  "renews",
  "together",
  "topic",
  "agent",
  "and",
];

const WE = "(?:i|we)";
const REASON = new RegExp(
  `^(?:because|since|as|(?:in order )?to (?:avoid|prevent|protect|reduce|save|match|dodge)|in case|so that|so (?:${WE}|it|nothing|there|payroll|the|my|our)(?!(?: \\w+'t| do not| also| really| just)? (?:want|need|would|'d|must|should|can only|may)\\b|'d))\\b`,
  "i",
);
const STORY = new RegExp(
  `^(?:(?:ok|okay|so|hi|hey|honestly|basically|just|but|and|also|fyi) )*(?:${[
    `${WE}(?:'m|'re|'ve| am| are| was| were| have| had| run| own| use| got| keep| think| believe| like| love| trust| know| hate| work| live| travel| do)`,
    `${WE} (?:just|recently|finally|already|all|really|still|\\w+ed)`,
    `${WE}(?:'ll| will) (?:be|revisit|review|reassess|renew|re-?evaluate|see|check|decide|write|set|look|take|handle|do|extend|redo|adjust|raise|increase|change|update)`,
    `${WE}(?:'d| would)? (?:just )?(?:want|like|need) to`,
    "(?:this|that|it|here|there|these|those|they)(?:'s|'re| is| are| was| has been)",
    "(?:my|our|the) (?:\\w+ ){1,3}(?:is|are|was|were|has|have|keeps?|got|said|says|wants|asked)",
    "[\\w-]+(?: [A-Z]\\w+)? (?:is|are|was|has been) (?:still |just )?(?:our|my|the|an?|new|experimental|where|what|how)",
    "(?:it|(?:the|our|my) (?:\\w+ )?(?:agent|bot)|[\\w-]+-(?:bot|agent)) (?:runs|needs|does|handles|manages|calls|uses|helps|works|looks|takes|answers|writes|builds|collects|gathers|buys data|is (?:temporary|brand|just|here|there|for))",
    "(?:play it safe|be (?:careful|cautious|conservative|gentle)|go (?:slow|easy)|take it (?:slow|easy)|slow and steady|easy does it)",
    "(?:then|and then) (?:i|we)(?:'ll| will)",
    "(?:this|that) (?:keeps|replaces|saves|helps|makes|lets|gives|means|covers|way)",
    "(?:prices|costs|things|bills|finance|money|cash|business|times|revenue) (?:went|got|asked|have|has|is|are|was|were)",
    "they (?:both |all )?(?:bill|charge|invoice|send|renew)",
    "(?:can|could|would) you (?:please )?(?:help|set|sort|take care)",
    "(?:setting|trying|starting|testing|looking|going|getting|saving|building|giving|moving|heading|thinking|dipping|putting together)",
    "(?:quick|new|small|simple|total|first|long[- ]term|just an?|time to|let's|thanks|thank|sorry|last (?:time|month|year|quarter)|context|background|set (?:it )?and forget)",
  ].join("|")})\\b`,
  "i",
);
const PAST = new RegExp(
  `^(?:${WE}(?: just| recently| once| accidentally)? (?:got|had|were|was|lost|used to|[a-z]+(?<!ne)ed)|${WE}(?:'ve| have) (?:been|had|seen)|last (?:time|month|year|quarter|week))\\b`,
  "i",
);
const OWN_SUBJECT =
  /^(?:(?:ok|so|hi|hey|and|but) )*(?:i|we|my|our)\b(?!(?:'d| would| really| also| just)* (?:want|need|expect|require|insist|like)\b)/i;
const REPORTED = /^(?:my|our|the) (?:\w+ ){1,2}(?:suggested|recommended|advised|insisted on|asked for)\b/i;
const INTRODUCES =
  /^(?:i'm|i am|we're|we are|(?:i|we) (?:already )?(?:own|hold|have|use|like|love)|(?:[\w-]+ ){1,4}(?:is|are|has|have|keeps?|gets?|can be|tends?|runs? out)) /i;
/** A limit that is said of what was just named: "cap it at $500", "no more than $1,000 in it". */
export const POINTS_BACK =
  /^\W*(?:(?:so|but|please|just|let's|you can|you may|it can) )*(?:(?:it|that one)(?:'s| is| only| gets| can| may| should\S*| must\S*)(?![^$]*\b(?:spend|pay|buy|trade)\b)[^.;,$]{0,30}\$|[^.;,$]{0,30}\$[^.;,]{1,45} (?:there|(?:on|for|to|in|into) (?:it|them))\b|(?:cap|limit|keep|hold|give|pay) (?:it|them|that|those)\b[^.;]{0,30}[$\d]|set (?:the|a) (?:cap|limit|ceiling) (?:at|of|to) \$|anything up to \$|[^.;,]{0,30}\$[^.;]{1,25} (?:on|for|to|in|into|of) (?:that|this) (?:one|stock|vendor)\b|[^.;,]{0,20}% of (?:the|my) portfolio|stop buying (?:it |them )?(?:once|when|at) |(?:allow|go|pay|spend) (?:up to|as high as|no more than|at most) \$|(?:don't|never) (?:go|pay|spend) (?:over|above|past|more than) \$|(?:no more than|at most|up to|max) \$[^.;,]{1,30} (?:in|on|to|for|of) (?:it|them)\b)/i;
const USUALLY =
  /\b(?:(?:usually|normally|typically|generally) (?:runs?|costs?|comes?|is|are|spend|bills?)|(?:is|are|'s|'re) (?:usually|normally|typically)|^(?:usually|normally|typically) (?:around |about |roughly )?(?=\$)|(?:runs?|costs?|comes? to|tends? to (?:be|run|cost)|averages?|is|are|spend|pay)(?: us| me)? (?:about|around|roughly) (?=\$))/i;
/** A "not" that is about the owner, and not about the agent. */
const OF_ONESELF = new RegExp(
  `^(?:but |and )?${WE}(?:(?:'m|'re| am| are) (?:not|no) (?:an?|much|very|really|great|good|expert|in a)|(?: really)? (?:don't|do not|can't|won't) (?:really )?(?:have (?:the |much |a lot of )?(?:time|a)|know|care|mind|watch|follow|understand|be|want to (?:blow up|think|babysit|worry|watch|be|wake|deal|look|micromanage)|(?:fully |quite |really )?trust|want (?:any )?(?:surprises|a surprise)))\\b`,
  "i",
);
/** Any of these could make a rule of a story. */
const DIRECTIVE =
  /\b(?:not|no|never|none|nothing|nobody|only|just (?:buy|pay)|except|unless|if|when|whenever|until|before|after|during|without|avoid|must|should|shall|cannot|rather|prefer|allowed|forbidden|banned|off.limits|excluded|fine|ok|okay|comfortable|max|maximum|least|most|more|less|half|double|twice|wait|pause|stop|ask|approv\w+|sign|sell|selling|sold|limit|cap|capped|ignore|keep it|sure)\b|n't\b|[$€£%]/i;

const SUBJECT =
  /^(?:(?:ok|so|hi|hey|and|but|honestly) )*(?:(?:i|we|they)\b|(?:my|our|an?|the) (?!(?:\w+ )?(?:agent|bot|assistant|payment|invoice|bill|trade|order|vendor|purchase|price|balance|limit|budget)s?\b))/i;
/** A statement with one of these may be a rule in other words: "our accountant checks each bill". */
const RULE_LIKE =
  /\b(?:first|every|each|all|any|always|again|check|verif|review|confirm|requir|need|want|expect|insist|decid|vet|authori|permi|ha(?:s|ve) to|will|would|can|may|by|via|through)\w*\b|'d\b|'ll\b/i;

/** Words with a subject of their own, which is not the agent or its actions, and nothing that could direct it. */
const isStatement = (lexemes: readonly Lexeme[], words: string): boolean =>
  (SUBJECT.test(words) ||
    (lexemes[0]?.items !== undefined &&
      /^\S+(?:'s (?:an?|my|our|been|too|so|very) | (?:\w+s|has|have|are|was) )/.test(words))) &&
  !DIRECTIVE.test(words) &&
  !RULE_LIKE.test(words) &&
  lexemes.some(({ tag }) => tag === "unknown" || tag === "vault" || tag === "budget") &&
  lexemes.every(
    ({ tag, text }, at) =>
      !["refused", "banned", "sell", "ask", "except", "remove", "expire"].includes(tag) &&
      !(tag === "unknown" && at > 0 && /^\p{Lu}/u.test(text)),
  );

/** Words that may speak against a name. */
export const AGAINST =
  /\b(?:un|dis|de[blnt]|mis|over(?:rat|pric|charg|valu)|hat|loath|regret|despis|audit|forg[eo]t|drop|ditch|shun|dump|avoid|ignor|omit|boycott|quit|abandon|cancel|suspend|paus|freez|froz|short|hedg|^(?:bill|charge|invoice)|collect|refund|borrow|lend|left|leav|fir(?:e|ing)|end|stop|done|finish|switch|replac|mov(?:ed|ing) (?:off|away|from)|away|off\b|out\b|rid|lost|burn|scam|fraud|bad|worst|terribl|awful|former|old|used to|pass|cut|kill|nix|scrap|veto|bar|ban|withh|defer|delay|postpon|wait|hold|bet against|watch|monitor|track|research(?!-)|stud|consider|evaluat|compar|negotiat|contact|call|email|remind|warn|question)/i;

const TITLED = new RegExp(
  `\\b(?:${TITLE}|budgets?|limits|caps|spend(?:ing)?|account|portfolio|wallet|fund|card|bot|agents?|assistant|project|bills|expenses|subscriptions|allowance|experiment|money|purchases|shopping|supplies)\\b[^a-z]*(?:for\\b.*|\\(.*)?$`,
  "i",
);

const IN_A_MOTTO: Tag[] = [
  "unknown",
  "topic",
  "keep",
  "not",
  "spend",
  "pay",
  "drift",
  "together",
  "vault",
  "budget",
  "any",
  "atOnce",
];
/** A label with one of these says when, or for whom, the rule after it holds. */
const QUALIFIES =
  /\b(?:per|each|every|if|when|unless|on|at|in|during|after|before|until|except|by|with|from|for(?! (?:my|our)\b))\b|day|week|month|year|hour|night|ly\b/i;

/** "Spread the risk: 15% per stock" gives the aim, and then the rule. */
const isMotto = (lexemes: readonly Lexeme[], words: string, later: string): boolean =>
  (lexemes.at(-1)?.heads === "line" || /^[-—] /.test(later)) &&
  /^(?:be|keep|stay|play|go|spread|don't|do not|avoid|protect|manage|take|start|let's|for (?:my|our)) /i.test(words) &&
  lexemes.every(({ tag }) => IN_A_MOTTO.includes(tag)) &&
  !QUALIFIES.test(words.replace(/ at once$/i, "")) &&
  (lexemes.some(({ tag }) => tag === "not") || /^avoid/i.test(words) ? /^[^.;,]*%|^[^.;,]*\$/.test(later) : true);

/**
 * Whether words that make no rule are a reason, a story or a title. `joint` and `next` join them to the words before
 * and to those that come `later`.
 */
export function isRemark(
  lexemes: readonly Lexeme[],
  [joint, next, later]: [string, string, string],
  words: string,
  isTitle: boolean,
  before: readonly Lexeme[],
): boolean {
  const names = ({ items }: Lexeme) => items?.some(({ kind }) => kind !== "payee" && kind !== "agent");
  if (/long as|provid|whil|condition/i.test(joint)) return false;
  // So is "the tutor charges $60, so…".
  if (/\b(?:charges|costs|runs) (?:me |us )?(?:about |around |roughly )?\$/i.test(words) && /\bso\b/i.test(next))
    return !lexemes.some(names);
  // "It usually runs about $200" is what things cost, and no limit.
  if (
    USUALLY.test(words) &&
    !/\b(?:not|no|never|only|max|limit|cap|must|should|keep|allow|pay)\b|n't/i.test(words) &&
    (!/\b(?:about|around|roughly)\b/i.test(words) ||
      later.includes("$") ||
      /usually|normally|typically|generally/i.test(words))
  )
    return !lexemes.some(names);
  if (
    /^(?:\w+ ){1,2}(?:is|are) (?:a bit |very |pretty )?(?:tight|slow|busy|lean|crazy|hectic)(?: this \w+| right now)?$/i.test(
      words,
    )
  )
    return !lexemes.some(names);
  // "Upwork once charged us twice."
  if (
    /^(?:[\w-]+ ){1,3}?(?:once |has |have )?(?:double.|over)?(?:charged|billed|invoiced) (?:us|me)\b[^$]*$/i.test(
      words,
    ) &&
    !DIRECTIVE.test(words.replace(/twice|double|before/gi, "")) &&
    !/^(?:if|when)\b/i.test(words)
  )
    return !lexemes.some(names);
  // "Our AWS bill doubled in August, so…"
  const isPast =
    /^(?:we|i|our|my|the) (?:[\w-]+ ){0,3}?(?:paid|got|went|was|were|had|[a-z]+[^e]ed) /i.test(words) &&
    !DIRECTIVE.test(words);
  if (
    isPast &&
    /\b(?:in|last) (?:the )?(?:spring|summer|autumn|fall|winter|past|(?:jan|febr)uary|march|april|may|june|july|august|(?:sept|nov|dec)ember|october)$/i.test(
      words,
    )
  )
    return !lexemes.some(names);
  // "Last spring we got double-billed, so…"
  if (
    /^(?:last \w+|a while (?:ago|back)|once) (?:i|we) (?:got|were|was|had|paid)\b[^$]*$/i.test(words) &&
    /\bso\b/i.test(next)
  )
    return !DIRECTIVE.test(words.replace(/twice|double/gi, "")) && !lexemes.some(({ items }) => items);
  // "We were charged twice" counts nothing that is to come.
  const values =
    PAST.test(words) || (/\bso\b/i.test(next) && SUBJECT.test(words) && /\b(?:paid|got|was|were|\w+ed)\b/i.test(words))
      ? VALUES.filter((tag) => tag !== "count")
      : VALUES;
  if (lexemes.some((lexeme) => values.includes(lexeme.tag) || /\p{Cf}|0x|[€£¥]/u.test(lexeme.text))) return false;
  if (/\b(?:day|week|month|year)s? (?:trial|pilot|test|experiment|run)\b/i.test(words) && !PAST.test(words))
    return false;
  // "Our board wants two signatures" is a rule.
  if (lexemes.some(({ tag }) => tag === "ask") && /\b(?:wants|requires|expects|insists)\b/i.test(words)) return false;
  // A payee or an agent that is not known needs its address.
  if (lexemes.some(({ tag, fault }) => tag === "refused" && fault?.includes("NAME="))) return false;
  // "20 smackers a go" is a limit in an unknown unit.
  if (lexemes.some(({ tag }) => tag === "number") && lexemes.some(({ tag }) => RATES.includes(tag))) return false;
  if (REASON.test(`${joint.replace(/^[^a-z]+/i, "")} ${words}`.trim())) return true;
  // "Tesla is volatile, so cap it at…" names the subject of the next clause.
  if (
    INTRODUCES.test(words) &&
    !DIRECTIVE.test(words) &&
    lexemes.filter(({ tag }) => tag === "list").length === 1 &&
    lexemes.some(({ tag }) => tag === "unknown") &&
    POINTS_BACK.test(later)
  )
    return true;
  // "From 10 to 2, when I'm around to watch."
  if (
    /^when (?:i|we|some(?:one|body)|people|staff|the (?:team|office|shop|store))(?:'m|'re|'s| am| are| is| can) /i.test(
      words,
    ) &&
    joint === "," &&
    before.some(({ tag }) => tag === "hours")
  )
    return !DIRECTIVE.test(words.slice(4));
  // "Tesla scares me": a remark allows no theme, and a stock only by its name.
  if (isStatement(lexemes, words))
    return lexemes.every(({ items = [] }) =>
      items.every(({ kind }) => kind !== "theme" && kind !== "coin" && kind !== "provider"),
    );
  if (lexemes.some(names)) return false;
  if (
    lexemes.every(({ tag }) => HARMLESS.includes(tag)) &&
    lexemes.some(({ tag }) => tag === "agent" || tag === "topic")
  )
    return true;
  if (
    (PAST.test(words) || (/\blast (?:week|month|quarter|year|time)$/i.test(words) && !DIRECTIVE.test(words))) &&
    !/\b(?:must|should|shall|want|need|only|never|unless|from now)\b/i.test(words)
  )
    return true;
  if (/^(?:let me know if (?:anything is unclear|you have (?:any )?questions))$/i.test(words)) return true;
  if (/^(?:our|my) (?:\w+ ){1,2}(?:is|are) (?:out|away|off|gone)$/i.test(words) && /\bso\b/i.test(next)) return true;
  if (lexemes.some(({ tag }) => tag === "sell" || tag === "banned" || tag === "reference")) return false;
  if (isMotto(lexemes, words, later)) return true;
  // "Launch week!" is news, and "ops-bot went overboard" a story.
  const isNews = next.startsWith("!") && isTitle && lexemes[0]?.tag === "topic";
  if (
    (isNews || (lexemes[0]?.tag === "agent" && /^\S+ (?:went|got|was|blew|ran|overspent|kept|\w+ed) /i.test(words))) &&
    !DIRECTIVE.test(words)
  )
    return true;
  if (/^(?:i|we)(?:'m|'re| am| are) (?:tired|sick) of /i.test(words)) return true;
  if (OF_ONESELF.test(words)) return !DIRECTIVE.test(words.replace(OF_ONESELF, ""));
  if (REPORTED.test(words)) return !DIRECTIVE.test(words.replace(/\b(?:a|some) (?:cap|limit)s?\b/i, ""));
  // "I shoot weddings": a statement about the owner, in words that no rule has.
  const isOfOwner =
    OWN_SUBJECT.test(words) && lexemes.some(({ tag }) => tag === "unknown") && !lexemes.some(({ items }) => items);
  // A text often opens with its background: "Things got out of hand last time."
  const isBackground =
    (isTitle || /\bso\b/i.test(next)) &&
    /\b(?:is|are|was|were|got|has|have|had|\w+[^e]ed)\b|'s been/i.test(words) &&
    lexemes.some(({ tag }) => tag === "unknown") &&
    lexemes.every(({ items, tag, text }, at) => !items && !(tag === "unknown" && at > 0 && /^\p{Lu}/u.test(text)));
  return !DIRECTIVE.test(words) && (STORY.test(words) || isOfOwner || isBackground || (isTitle && TITLED.test(words)));
}

export const AWAY =
  /^(?:(?:ok|so|hi|hey) )*(?:i|we)(?:'m|'re|'ll be| am| are| will be) (?:(?:going|heading|off) )?(?:away|gone|abroad|out(?: of (?:the )?(?:office|town|country))?|off(?:line)?|travell?ing|(?:out |away |off )?on (?:a trip|sabbatical|vacation|holiday|(?:\w+ )?leave)) (?:for|until|till|through) /i;

/** When the owner is back, in "I'm away for two weeks". */
export function absenceIn(lexemes: readonly Lexeme[], words: string): bigint | undefined {
  const last = lexemes.at(-1);
  const isPlain = AWAY.test(words) && lexemes.filter(({ value }) => value !== undefined).length === 1;
  return isPlain && (last?.tag === "forLength" || last?.tag === "date")
    ? / through /i.test(words)
      ? last.through
      : last.value
    : undefined;
}
