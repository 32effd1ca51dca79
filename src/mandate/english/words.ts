// The grammar's vocabulary. Each phrase is a regular expression, and the longest match wins.

/** Phrases are set apart by a comma and white space. */
const phrases = (text: string): string[] => text.trim().split(/,\s+/);

const KINDS = "trade|order|payment|transaction|txn?|action|purchase|swap|transfer|payout|invoice|bill|buy|sale|sell";
const ACTION = `(?:${KINDS})(?:(?: or | and |/)(?:${KINDS}))?`;
export const ACTIONS = `(?:${KINDS})s?(?:(?: or | and |/)(?:${KINDS})s?)?`;
export const PAYEE = "(?:payee|vendor|supplier|recipient|merchant|seller|address|person)";

/** What makes "once" mean "after". */
export const SUBJECT = "(?:you|it|the|i|we|my|total|daily|spending)\\b";

const AGENT = "(?:you|it|(?:the|my|our) (?:ai |trading )?(?:agent|bot|assistant))";
const STOCK = "(?:stock|ticker|name|symbol|company|position|holding|asset|security)";
const SINGLE = "(?: (?:one|single|individual|given))?";
const EVERY = `(?:(?:per|an?|each|every|any)${SINGLE} |/ ?)`;
const FULL_DAY = "(?:rolling )?(?:(?:calendar )?day|(?:24|twenty four) ?(?:hours?|hrs?|h))(?: (?:period|window))?";
const MARKET = "(?:the )?(?:US )?(?:stock )?(?:markets?|exchanges?|nyse|nasdaq|wall street)";
const HOURS = "(?:of )?(?:(?:the|regular|normal|US|market|trading|exchange|nyse) )+hours";
const CLOSE = "(?:the )?(?:(?:last|latest|previous|prior|official|friday's|yesterday's) )*(?:close|closing price)";
const OFF_HOURS =
  "(?:week ?ends?|nights?|overnight|holidays?|(?:off|after|out of|extended) ?hours|(?:pre|post|off) ?market)";
const ME = "(?: (?:me|us|the owner))?";
const CONSENT = "(?:approvals?|confirmation|permission|sign ?off|consent|go ahead|say so|signature)";
const NOT_AFTER_EXPIRY = "(?<!\\b(?:expir[a-z]+|ends?|ending|stops?|lapses?):? )";
const CLAUSE_END = "(?= ?(?:[,.;!?)\\n]|$))";
const SENTENCE_START = "(?<=^|[.!;\\n]\\x20?)";
const BUT = "(?:but|except|other than|apart from|aside from|besides|outside)\\b";
const TO_SLIPPAGE = "[^.;$\\n]{1,20}(?:\\.\\d+)?(?:%| ?bps) (?:to|on|in|from) slippage";
const BIGGER = "(?:more|higher|greater|larger|bigger)";

/** Words that carry no restriction in any clause that the grammar accepts. A doubtful word does not belong here. */
const FILLER = `
  the, an?, my, our, your, its, their, this, that, these, those, them, it, it's, that's, there, there's, here, here's,
  i, we, me, you, they, i'd, you're, i'm, (?:ai |trading )?(?:agent|bot|assistant)s?(?:'s)?, covenant, mandate, rules?,
  please, thanks, thank you, hi, hello, ok, okay, fine, want, wants, would, like(?= (?:to|you|the|my|it)\\b), let's,
  may, can, could, should, must, shall, will, is, are, be, being, been, gets?, go, goes, going, do, does, needs? to,
  lets?, allow(?:s|ed)?, permit(?:s|ted)?, authori[sz]e[ds]?, free to, feel free to, able to, accept(?:s|ed|able)?,
  tolerate, (?:white|allow) ?list(?:ed)?, approved(?= (?:${STOCK}|${PAYEE}|list)), list, following, make sure, ensure,
  to, of, on, in, into, at, for, from, with, by, as, via, across, use, uses, using, set, give, given, always, still,
  stocks?, shares, equit(?:y|ies), tickers?, symbols?, tokens?, tokeni[sz]ed, names, companies, assets?, sector, versions?,
  ${PAYEE}(?:e?s)?, providers?, issuers?, issued(?: by)?, stablecoins?, money, funds, (?:on|from) (?:my|our) behalf,
  amounts?, sizes?, sized, value, volume, notional, grows?, appl(?:y|ies), whatever happens, no matter what,
  (?:everything|anything) (?:in|from)(?= the\\b), worth, strictly, strict, hard, absolute(?:ly)?, required?, requires, needs?, needed,
  at (?:any|all) (?:times?|points?), from now(?: on)?, (?:from|starting) (?:now|today), (?:either|both)(?!${CLAUSE_END}),
  rolling, (?<=\\d[^.;\\n]{0,80})whichever (?:is (?:lower|less|smaller|sooner|earlier)|comes first), through(?= (?:ondo|[bx] ?stocks?)\\b),
  (?:any|all)(?: one)? of(?= ), all(?= (?:the|my)\\b), (?:and )?then (?:stop|expire)${CLAUSE_END}, focus on,
  hey, dear, pls, plz, kindly, thx, cheers, regards, am, i've, we're, we'd, you'll, it'll, happy, comfortable, simply,
  as you (?:see fit|like|wish), however you (?:like|want), at your discretion, what to, how much(?= per), auto(?=-expire),
  use your (?:own |best )?(?:judge?ment|discretion), (?:large|big)(?= ${ACTIONS} \\(?(?:over|above)),
  important(?:ly)?, (?:note|remember)(?=[:,]| that| to), finally, lastly, in addition, additionally, furthermore, moreover, to be (?:clear|safe),
  of course, obviously, definitely, in any case, at all${CLAUSE_END}, whatsoever, (?:with )?no exceptions?${CLAUSE_END}, without exception,
  (?<=,\\x20)(?:period|full stop)${CLAUSE_END}, under any circumstances, for any reason, for (?:now|safety), be sure, making sure,
  ensuring, allowing, which, is (?:plenty|enough), (?:which|what)ever you (?:prefer|like|want)${CLAUSE_END}, valued,
  priced(?=[^$.]{0,20}%), good luck, thats, (?:set up|create|write)(?= an? (?:mandate|policy)),
  hereby, go ahead and, cleared, eligible, policy, universe, securities, company, related, focused,
  subject to(?= (?:an?|the|these)\\b), effective (?:immediately|now|today), to (?:work|play) with, from (?:the|my) vault,
  (?<=\\b(?:daily|day|${KINDS}) )basis, small(?= ${ACTIONS} (?:up to|under)), keep (?:it|things|${ACTIONS}) small(?=:),
  whatever they (?:invoice|bill|charge), lose(?=${TO_SLIPPAGE}),
  (?:th(?:is|e|ese)|its|your) (?:permissions?|access)(?= (?:expire|end|lapse|last|is|are)s?\\b),
  (?:authority|authori[sz]ation)(?= (?:expire|end|lapse|last|run)s\\b),
  ${SENTENCE_START}(?:${AGENT} ha(?:s|ve)|i (?:hereby )?(?:give|grant)(?: ${AGENT})?) (?:my )?(?:${CONSENT}|authority) to,
  [*#"\`_], (?<![a-z0-9])'|'(?![a-z0-9]), \\[x\\], \\[(?=[a-z$"]), (?<=[a-z0-9"])\\], (?<=[a-z0-9%])-(?=[a-z]),
  (?<=^|\\n)(?:[-+•·◦▪]|\\d\\d?\\.(?=\\x20)), ${SENTENCE_START}(?:\\(?(?:\\d\\d?|[a-h])\\)|rule \\d\\d?:)(?=\\x20)`;

export const WORDS = {
  filler: phrases(FILLER),

  // Where clauses part.
  stop: phrases(`\\.+(?!\\d), !+(?![a-z0-9$=]), ;, (?<=\\b(?:can|could|would) you[^.?]{0,200}|,\\x20ok)\\?`),
  comma: [
    ",",
    ...phrases(
      `\\n, [()|], (?<=\\x20)-+(?=\\x20), —, --, but, however, with(?= no\\b), so, (?:as|so) long as, provided(?: that)?, while(?= (?:keep|stay|mak|spend|limit|capp|ensur)ing)`,
    ),
  ],
  and: phrases(`and, or, and/or, &, \\+, /, plus, also, as well as, along with`),
  colon: phrases(`:, =`),

  // Which way a limit points.
  not: phrases(`
    not, no, never(?:,? ever)?, neither, nor, none(?: of)?, nothing, nobody, no one, at no (?:time|point), cannot,
    (?:do|does|ca|wo|must|should)n'?t(?: ever)?, not ever, under no circumstances, not (?:allowed|permitted) to,
    (?:is|are)n't (?:allowed|permitted) to, avoid(?:ing)?, skip, refuse, reject, deny, block, ban, forbid, prohibit,
    disallow, prevent, (?:cancel|abort)(?= (?:it |(?:the|any) ${ACTION} )?(?:if|when)\\b),
    exclude, leave out, (?:stay|keep) (?:away from|out of|clear of|off), steer clear of, hands off`),
  banned: phrases(`
    (?:not|never|isn't|aren't) (?:allowed|permitted|ok|okay), banned, forbidden, prohibited, excluded, blocked,
    off limits, (?:black|block|deny) ?list(?:ed)?, exclusions?, denied, rejected, refused, disabled,
    (?<=(?<!approvals?): )none${CLAUSE_END}`),
  except: phrases(
    `
    except(?: for)?, excluding, other than, apart from, aside from, minus, ex(?=-), with the exception of,
    (?<=\\b(?:any|no)(?:thing|one|body| stocks?) )(?:besides|outside(?: of)?)`,
  ),
  without: phrases(`without, w/o`),
  unless: phrases(`unless`),
  over: phrases(`
    (?:more|higher|greater|larger|bigger|worse|wider|further|longer|later|more often) than, more(?= than), above, over,
    beyond, past, exceed(?:s|ing)?, in excess of, >`),
  /** The rest of what an approval threshold divides: "up to $10 without asking, and above that, ask me". */
  overThat: phrases(`
    (?:above|over|beyond|${BIGGER} than) that, anything (?:${BIGGER}|above|over)(?: (?=needs|requires|must|has)|${CLAUSE_END})`),
  reach: phrases(`reach(?:es|ed|ing)?, hits?, hitting, gets? to`),
  atLeast: phrases(
    `at least, (?:or|and) (?:more|above|over|higher|greater|up)(?! (?:than|to|[$\\d])), at or above, >=, ≥, (?<=\\d)\\+`,
  ),
  under: phrases(`under, below, (?:less|lower|fewer|smaller) than, <`),
  cap: phrases(`
    max, max\\.(?= [$\\d]), maximum, at (?:the )?(?:very )?most, (?:the )?most, up ?to, limit(?:s|ed|ing)?, caps?, capp(?:ed|ing),
    without (?:exceeding|going (?:over|above|past)), ceiling, bound, tops, within, inside, tolerance, <=, ≤, (?:or|and) (?:less|lower|under|below|fewer)${CLAUSE_END},
    or (?:less|fewer)(?! than), at or (?:below|under), largest, biggest, highest, upper limit, stop at(?= \\$[\\d,.]+k? (?:a|per|each) ),
    (?:(?:and )?(?:no|not a (?:cent|penny|dollar)|never)|nothing) (?:more|higher)${CLAUSE_END}`),
  only: phrases(`
    only(?: ever)?, just, solely, exclusively, stick(?:ing)? (?:to|with), keep (?:it|things) to, limit yourself to,
    (?:restrict(?:ed)?|confined?)(?: yourself)?(?: to)?`),
  if: phrases(`(?:only )?(?:if|when|whenever), where`),
  any: phrases(`any, anything, anyone, anybody, all, everything, everyone`),
  fine: phrases(`(?:is|are) (?:fine|ok|okay|allowed|permitted)${CLAUSE_END}`),
  else: phrases(`else, others?, (?:outside(?: of)?|not on) (?:this|that|the) list`),

  // What agents do.
  trade: phrases(`
    trade, trading, traded, swap, swapping, touch, (?:deal|dabble) in, manage, buy(?:ing)?(?: and | or |/| & | and/or )sell(?:ing)?,
    sell(?:ing)? (?:and|or) buy(?:ing)?`),
  buy: phrases(`buy, buying, purchase, purchasing, (?<=\\bbe )(?:purchased|bought), acquire, accumulate, dca`),
  sell: phrases(`sell, selling`),
  pay: phrases(`pay, pays, paying, paid, send, sending, sent, transfer, reimburse, settle`),
  spend: phrases(
    `
    spend, spends, spending, spent, invest, investing, investment, outlay, expenditure, allocate, deploy, giv(?:e|ing) ${AGENT},
    (?:buy|order|purchase) from, shop at`,
  ),
  keep: phrases(
    `keep, keeping, kept, stay(?:s|ing)?, remains?, have, has, mak(?:e|es|ing), made, plac(?:e|es|ed|ing),
    execut(?:e|es|ed|ing), put(?:s|ting)?, move, cost(?:s|ing)?, risk, chase, build(?: up)?, riding, go(?:es)? (?:out|through), you've`,
  ),
  hold: phrases(
    `hold, holds, holdings?, held, own, owning, accumulate(?= (?:up to|at most|no more|more than|over|\\$)), invested, exposure, (?:tied|locked) up`,
  ),
  action: phrases(`
    payment, transaction, txn?, action, order, invoice, payout, chunks?, clips?, increments?, instal?lments?, (?<=\\b(?:no|max|maximum|largest|biggest) )${ACTION},
    (?:trade|purchase|swap|buy|ticket)(?= (?:size|limit|cap|amount|value))`),
  actions: phrases(`
    (?:trade|order|payment|transaction|txn?|action|purchase|swap|transfer|payout|invoice|bill|buy|fill)s,
    (?<=\\bno )(?:stocks|payees)${CLAUSE_END}, (?:stocks|payees)(?=: none),
    (?:trades|payments|buys)(?: and | or |/)(?:trades|payments|sells), number of ${ACTIONS}, ${ACTION} count`),

  /** What no mandate ever allows. */
  ruledOut: phrases(`
    leverage, margin, short(?:s|ing| selling)?, options, derivatives, futures, borrow(?:ing)?, withdraw(?:als?)?,
    crypto(?:currenc(?:y|ies))?, meme ?coins?, nfts?, staking, lending, bridging, stale (?:prices|data|quotes),
    (?:fake|counterfeit|look ?alike) (?:tokens|stocks),
    (?:(?:during|through) )?(?:a )?(?:trading )?halts?, (?:(?:when|while|if) (?:it's |(?:a|the) stock is |trading is )?)?halted`),

  // What a limit measures.
  perAction: phrases(
    `${EVERY}${ACTION}, (?:single|individual) ${ACTIONS}, (?:each|every|per) (?:time|one), (?:in|on|into|for) one ${ACTION}`,
  ),
  atOnce: phrases(`at (?:a|one|any one) time, at once, (?:in|at) (?:one|a single) go, a (?:pop|go|time|shot)`),
  each: phrases(`each, apiece`),
  perDay: phrases(`
    daily, (?:(?:in|over|within|during) )?(?:(?:per|each|every|any)${SINGLE} |a single |/ ?)${FULL_DAY}, a ${FULL_DAY}, / ?d,
    ${NOT_AFTER_EXPIRY}(?:in|within) (?:a |one )?${FULL_DAY}, (?:over )?(?:a )?rolling ${FULL_DAY}, per diem,
    (?:in|over) (?:the (?:last|past)|any trailing) ${FULL_DAY}, over the course of (?:an?|any|one) ${FULL_DAY},
    (?:day|24 ?(?:hour|hr|h))(?= (?:limit|cap|max|maximum|budget|spend)), (?<=^|\\n|- )day(?=:),
    (?<=\\b(?:cap|limit) )the day`),
  total: phrases(`
    totals?(?:,? ever)?, grand total, overall, in all(?! ${STOCK}), all (?:told|in all|together), all (?:in|up)${CLAUSE_END}, altogether, all time,
    life ?time, (?:over|for) (?:the|its) (?:whole |entire )?(?:life(?:time)?|mandate|period), cumulative(?:ly)?, aggregate, ever`),
  together: phrases(`combined, together, (?:between|across) (?:them|both|all(?: of them)?|everything)`),
  budget: phrases(`budget, allowance, with(?= (?:up to )?\\$[\\d,.]*\\dk?${CLAUSE_END})`),
  position: phrases(`positions?, stake`),
  perStock: phrases(`
    (?:per|each|every|any|either)${SINGLE} ${STOCK}(?! ${BUT}), (?:an?|one) single ${STOCK}, (?<=\\b(?:in|of) )(?:one|a) ${STOCK},
    (?<=\\d )a ${STOCK}, / ?${STOCK}, single ${STOCK}, (?:of|in) (?:each|either|any)(?: one)?(?: of (?:them|these|those))?${CLAUSE_END}`),
  slippage: phrases(
    `(?:price )?slippage, slips?, price impact, (?:worse than|of|from) the (?:quote|(?:quoted|expected|oracle(?:'s)?) price)`,
  ),
  drift: phrases(
    `(?:price )?(?:drifts?|premiums?|deviation), mark ?up, overpay(?:ing)?, premium or discount, extra, gap`,
  ),
  close: phrases(`(?:above|over|from|of|off|away from|to|versus|vs\\.?|above or below|more than|higher than) ${CLOSE}`),
  belowClose: phrases(`(?:below|under) ${CLOSE}, discount`),
  closed: phrases(`
    (?:(?:over|during) (?:the )?)?${OFF_HOURS}(?:(?: and | or |/)(?:on |at )?${OFF_HOURS})*,
    (?:during )?closed (?:market|hours), market closed,
    (?:outside|after|out) ${HOURS}, (?:when|while|if|whenever) (?:${MARKET}(?: is| are|'s)? )?(?:closed|shut)`),

  // Approval.
  ask: phrases(`
    (?:first )?ask(?:ing)?${ME}(?: first)?(?: (?:for (?:my )?${CONSENT}|to (?:approve|confirm)|about))?(?: first)?,
    (?:check(?:ing)?(?: in)?|confirm(?:ing)?|clear it) with (?:me|us)(?: first)?, run (?:it )?(?:by|past) me,
    (?:(?:wait for|await|subject to) )?(?:(?:my|our|manual|human|owner|owner's|prior|explicit) )*${CONSENT}(?: first)?,
    (?:my|our) (?:ok|okay|review)(?: first)?, (?:i'll |manually )?(?:approve|confirm|review|sign off on)(?: first)?,
    be (?:manually )?(?:approved|confirmed)(?: by me)?(?: first)?(?! ?:), (?:approved|confirmed) by me, i say so,
    (?<=\\bto )ok(?:ay)?, escalate, human in the loop, come to me(?: first)?, i(?:'ve| have) (?:approved|confirmed)`),
  unasked: phrases(`auto(?:matically)? ?approved?`),
  unaided: phrases(`automatically, autonomously, freely, on (?:your|its) own, by (?:yourself|itself)`),
  threshold: phrases(`(?:approval |confirmation )?threshold, approval (?:limit|level), approvals?(?= ?[:=] ?[$\\d])`),

  // Time.
  expire: phrases(`
    expires?, expiring, expiry(?: date)?, expiration(?: date)?, ends?, ending, end date, stops?, lapses?, deadline,
    terminates?, runs? out, done(?= after), revoke(?: (?:its |your )?(?:access|permission))?, (?:shut|switch|turn)(?: it)? (?:down|off)`),
  valid: phrases(
    `valid(?:ity)?, good(?= (?:for|until|till|through)), lasts?, lasting, runs?, active, duration, term, time limit`,
  ),
  until: phrases(`until, till?, up until, from now to`),
  through: phrases(`through, thru, (?:until|up to) and including`),
  before: phrases(`before, prior to`),
  after: phrases(`after, once(?= ${SUBJECT})`),
  repeat: phrases(`
    (?:repeat(?:s|ed)?|duplicates?|identical|double)(?: ${ACTIONS})?,
    (?:the )?same (?:${ACTION}|thing|amount)(?: twice| again), repeat (?:the same|a) ${ACTION}`),
  repeatWindow: phrases(`(?:repeat|duplicate)(?: payment)? (?:window|protection)`),
  priceAge: phrases(`(?:oracle|price|oracle price) (?:max )?(?:age|staleness)`),
  price: phrases(`(?:oracle |execution |fill )?prices?, oracle(?: data)?`),
  older: phrases(`(?:older|staler) than`),
  old: phrases(`old`),
};

export type WordTag = keyof typeof WORDS;

const PERIOD = "(?:week|wk|fortnight|month|mo|quarter|year|yr|annum|hour|hr|minute|min|session)";

/** Wishes that a mandate cannot enforce, each with what to write instead. */
export const UNENFORCEABLE: [phrases: string[], fault: string][] = [
  [
    phrases(`
      ${EVERY}(?:calendar )?${PERIOD}, (?:per|each|every|any) (?:other|\\d+|two|three|seven|thirty) (?:day|${PERIOD})s?,
      hourly, weekly, fortnightly, monthly, quarterly, yearly, annual(?:ly)?, ${EVERY}(?:trading|business|working|week) ?day`),
    'a mandate counts per action, per day and in total, and over no other period. Write, say, "$40 a day" or "$300 in total for 7 days".',
  ],
  [
    phrases(`${EVERY}${PAYEE}, to each(?: one)?(?: of them)?`),
    "limits cover all payees together. Give one limit for all, or give each payee's agent its own grant.",
  ],
  [
    phrases(`${EVERY}(?:share|token|unit), limit (?:price|orders?(?! (?:to|at)\\b)), stop loss(?:es)?, take profits?`),
    "a mandate limits spending and cannot act on a stock's price. Put that in the agent's instructions.",
  ],
  [
    phrases(
      `(?:buy|long)-only, (?:buy|buys|buying|purchases|long) only${CLAUSE_END}, only (?:buy|buys|buying)${CLAUSE_END}`,
    ),
    "a stock that may be bought may also be sold, and a mandate cannot forbid that. Remove the clause.",
  ],
  [
    phrases(`
      (?:(?:during|in|within) )?${HOURS}, (?:when|while|if) ${MARKET}(?: is| are|'s) open, weekdays?, business (?:hours|days)`),
    'a mandate cannot stop trading by the clock, only bound the price while the market is closed. Write, say, "off-hours premium at most 0.5%".',
  ],
  [
    phrases(`unlimited, uncapped, no (?:daily |total |spending )?(?:limits?|caps?|max(?:imum)?), as much as`),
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
    phrases(
      `lose(?!${TO_SLIPPAGE}), los(?:es|ing|s|ses), profits?, draw ?down, mak(?:e|ing) \\$[\\d,.]+k?(?= (?:a|per|each|in) )`,
    ),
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
    phrases(`(?<!\\b(?:once|after|if|when) )(?:i|we)(?:'ve| have| had| already)* (?:paid|sent|made|spent|traded)`),
    "it says what happened, and a mandate holds only rules. Remove it.",
  ],
  [phrases(`min, minimum`), "a mandate sets upper limits only. Remove the minimum."],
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
