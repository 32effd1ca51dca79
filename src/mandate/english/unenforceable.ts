import { phrases } from "./lexeme.ts";
import { EVERY, TO_SLIPPAGE } from "./patterns.ts";

/** Rules that a mandate cannot enforce, each with what to write instead. */
export const UNENFORCEABLE: [phrases: string[], fault: string][] = [
  [
    phrases(`
      ${EVERY}(?:fortnight|hour|hr|minute|min|session), (?:per|each|every|any) (?:other|\\d+|two|three|seven|thirty) (?:day|week|month|hour|minute)s?,
      hourly, fortnightly, bi ?(?:weekly|monthly), (?:${EVERY})?rolling (?:week|month|quarter|year), ${EVERY}fiscal (?:year|quarter)`),
    'a budget is for a calendar day, week, month, quarter or year. Write, say, "$300 a week".',
  ],
  [
    phrases(
      `stop loss(?:es)?, trailing stops?, take profits?, (?:drop|fall|dip|rise|gain|crash|tank)s?(?: by)?(?: more than| over)? \\d+(?:\\.\\d+)? ?(?:%|percent)`,
    ),
    'a mandate permits and does not act, so it cannot sell when a price moves, as a stop-loss must. Put that in the agent\'s instructions, and write "trade" so that it may sell.',
  ],
  [
    phrases(`(?:i'm|i am|we're|we are|it's|is|are) down(?= (?:by |more than |over )*[$\\d]), draw ?down`),
    'a mandate limits what is spent, and does not know what was gained or lost, so it cannot stop at a drawdown. Write what you can afford to lose as a total, such as "$300 in total".',
  ],
  [
    phrases(`(?<=\\b(?:raise|increase|bump|lower|reduce|decrease|cut|extend|shorten)\\b[^.;]{0,60})by(?= [$\\da])`),
    'give the new value itself. Write, say, "raise AWS to $3,000 a month".',
  ],
  [
    phrases(
      `(?<!\\b(?:sell|selling) )${EVERY}(?:share|token|unit), limit (?:price(?! impact| slippage)|orders?(?! (?:to|at)\\b))`,
    ),
    "a mandate limits spending and cannot act on a stock's price. Put that in the agent's instructions.",
  ],
  [
    phrases(
      `unlimited, uncapped, no (?:daily |total |spending )?(?:limits?|caps?|max(?:imum)?), as much as(?! [$\\d])`,
    ),
    "every limit needs a number. Give one, or leave the clause out for a tight default.",
  ],
  [
    phrases(
      `forever, indefinitely, permanently, (?:no|never|doesn't|does not) (?:expir[a-z]+|end date), until (?:further notice|revoked)`,
    ),
    'every mandate ends. Write, say, "for 90 days".',
  ],
  [phrases(`for the day`), 'it could mean every day or only today. Write "a day" or "today only".'],
  [
    phrases(`lose(?!${TO_SLIPPAGE}), los(?:es|ing|s|ses), profits?, mak(?:e|ing) \\$[\\d,.]+k?(?= (?:a|per|each|in) )`),
    'a mandate limits what is spent, not what is gained or lost. Write, say, "$300 in total".',
  ],
  [
    phrases(
      `(?:pay|send|give|transfer)(?: it| them| money| funds)?(?: to)? (?:me|us|yourself|itself), pay (?:the|my) (?:agent|bot)`,
    ),
    "only a named payee can be paid. Give its address, as in --payee NAME=0x….",
  ],
  [
    phrases(`bsc, bnb(?: smart)? chain, pancake ?swap`),
    "the deployment decides the chain, and the mandate file's routers the exchange. Remove those words.",
  ],
  [
    phrases(
      `(?<!\\b(?:once|after|if|when|until|till) )(?:i|we)(?:'ve| have| had| already)* (?:paid|sent|made|spent|traded)`,
    ),
    "it says what happened, and a mandate holds only rules. Remove it.",
  ],
  [
    phrases(`(?:notify|alert|tell|warn|text|email|ping|message) (?:me|us), let (?:me|us) know`),
    'a mandate sends no messages. To hold an action until you approve it, write "ask me above $25".',
  ],
  [
    phrases(`
      [€£¥₹₩₿] ?[\\d.,]*\\d, (?!us\\$)(?:[acrs]|ca|au|nz|hk|sg|mx|nt)\\$[\\d.,]*\\d,
      \\$?\\d[\\d.,]*k? ?(?:[€£¥₹₩]|euros?|eur|pounds?|gbp|quid|yen|jpy|yuan|cny|rmb|chf|cad|aud|hkd|sgd|inr|w?bnb|eth|btc)`),
    "limits are counted in US dollars only. Convert the amount.",
  ],
];
