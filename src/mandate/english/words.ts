// The grammar's vocabulary. Each phrase is a regular expression, and the longest match wins.
import { CONDITION_WORDS } from "./condition-words.ts";
import { phrases } from "./lexeme.ts";
import { ACTION, ACTIONS, AFTER_JUST, AGENT, API, BIGGER, BUT, CLAUSE_END, CLOSE, EVERY, FULL_DAY, HOURS, IT_NEEDS, KINDS, MARKET, NOT_AFTER_EXPIRY, OFF_HOURS, PAYEE, SELLER, SINGLE, SMALLER, STOCK, THAT, UNLISTED, VAULT } from "./patterns.ts";

export const WORDS = {
  // Where clauses part.
  stop: phrases(`\\.+(?!\\d), !+(?![a-z0-9$=]), ;, (?<=\\b(?:can|could|would) you[^.?]{0,200}|,\\x20ok)\\?,
    (?<=(?:^|[.!,]\\x20)(?:can|could|would|may|will) (?:we|i|my|our|the|it)\\b[^.?]{0,200})\\?`),
  comma: [
    ",",
    ...phrases(
      `\\n, [()|], (?<=\\x20)-+(?=\\x20), —, --, but, however, with(?= no\\b), so, (?:as|so) long as, provided(?: that)?, while, whilst, providing(?: that)?, on (?:the )?condition that,
      because, since, (?<!\\b(?:such|much|long|well) )as(?= (?:i|we)(?:'m|'re| am| are)\\b), so that, in case, though, although, whereas, meaning, i\\.e\\.?, that is(?=,), →, ->, =>, (?<=\\x20)[·•](?=\\x20),
      (?<![a-z] (?:is|are|to) )in which case`,
    ),
  ],
  and: phrases(
    `and, or, and/or, &, \\+, /, plus, (?<!\\b(?:can|may|should|must|is|are|will|could|it's|it) )also, as well as, along with`,
  ),
  colon: phrases(`:, =`),

  // Which way a limit points.
  not: phrases(`
    not, no, never(?:,? ever)?, neither, nor, none(?: of)?, nothing, nobody, no one(?! (?:stock|name|position|holding|vendor|payee|payment|trade|transaction|agent|month|week|day)\\b), at no (?:time|point), cannot,
    (?:do|does|ca|wo|must|should)n'?t(?: ever)?, not ever, under no circumstances, not (?:allowed|permitted) to,
    (?:is|are)n't (?:allowed|permitted) to, avoid(?:ing)?, skip, refuse, reject, deny, block, ban, forbid, prohibit,
    disallow, prevent, (?:cancel|abort)(?= (?:it |(?:the|any) ${ACTION} )?(?:if|when|with|where)\\b),
    exclude, leave out, (?:stay|keep) (?:away from|out of|clear of|off), steer clear of, hands off,
    (?:is|are|wo|need|may)n'?t, (?:do|does) not, no way, decline, (?:don't|do not|never) (?:let|allow)(?= ),
    n(?:either|one) (?:one|of (?:them|these|those)),
    nowhere,
    (?:i|we)(?:'d| would) (?:rather|prefer)(?: (?:you|it|they))? (?:not|didn't)(?: to)?,
    keep(?= [^.;,$]{1,30} from (?:costing|going|spending|exceeding|getting|growing|paying|charging|dropping|falling|topping)), turn (?:away|down), stop(?= [^.;,$]{1,30} from \\w+ing),
    (?:do not|don't|never),?\\x20(?:under any circumstances|ever|for any reason)(?:,(?=\\x20))?, (?:cancel|abort|drop|skip|kill)(?= an? ${ACTION} (?:if|when|with|where)\\b),
    ignore(?= (?:any|duplicate|repeat|an? )),
    (?:i|we)(?:'d be|'m|'re| would be| am| are) (?:uncomfortable|not comfortable|not ok|not okay|not happy|unhappy)(?: with)?,
    (?:protect|guard) against(?= paying)`),
  banned: phrases(`
    (?:not|never|isn't|aren't) (?:allowed|permitted|ok|okay), banned, forbidden, prohibited, excluded, blocked,
    off limits, (?:black|block|deny) ?list(?:ed)?, exclusions?, denied, rejected, refused, disabled,
    (?<=(?<!approvals?): )none${CLAUSE_END},
    declined, (?:an? )?(?:hard|flat|firm) no, a no(?: go)?${CLAUSE_END}, off the table, (?<=(?:is|are) )out${CLAUSE_END}, disallowed, bounce[ds]?, fails?, turned down, no go,
    (?:not|never) (?:happen|go (?:out|through))${CLAUSE_END}, (?<=(?:sell(?:ing|s)?|sales|trading|vendors|payees|weekends|else|(?:over|above|than) \\$[\\d,.]+k?(?: (?:a|per) \\w+)?)(?::| -) )(?:no|never|off)${CLAUSE_END},
    a no no,
    (?<=(?:days?|weekends?) (?:are|is) )off${CLAUSE_END},
    (?:not|never) (?:acceptable|an option|authori[sz]ed|welcome|possible), out of (?:the question|bounds|scope), (?:turned|sent) away, (?:stopped|skipped|ignored|dropped|cancell?ed|aborted|barred|vetoed)${CLAUSE_END}(?<=(?:be|is|are|gets?) \\w+), gets? (?:nothing|zero|no money)${CLAUSE_END}`),
  except: phrases(
    `
    except(?: for)?, excluding, other than, apart from, aside from, minus, ex(?=-), with the exception of,
    (?<=\\b(?:any|no|some) ?(?:thing|one|body|stocks?|vendors?|payees?|suppliers?|where) )(?:besides|outside(?: of)?|beyond(?! [$\\d]|that|th[eo]se))`,
  ),
  without: phrases(`without, w/o`),
  unless: phrases(`unless`),
  over: phrases(`
    (?:more|higher|greater|larger|bigger|worse|wider|further|longer|later|more often) than, more(?= than), above, over,
    beyond, past, exceed(?:s|ing)?, in excess of, >,
    north of, (?:pricier|more expensive) than, tops(?= \\$), upwards of,
    pass(?:es)?(?= \\$), surpass(?:es)?, breach(?:es)?, cross(?:es)?(?= \\$), top(?= \\$), overshoot,
    (?<=\\b(?:not|never) )(?:a|one) (?:cent|penny|dollar|dime) (?:more than|over|above|past),
    (?:more|higher|greater|larger|bigger) then(?= [$\\d])`),
  /** The rest of what an approval threshold divides: "up to $10 without asking, and above that, ask me". */
  overThat: phrases(`
    (?:above|over|beyond|past|${BIGGER} than) ${THAT}, (?:above|over) (?:it|the (?:threshold|line)),
    (?:anything|everything) (?:${BIGGER}|above|over|beyond)(?= (?!than|[$\\d]|that|this|the|a\\b|an\\b|usd|one|two|five|ten)|${CLAUSE_END}),
    (?:larger?|big(?:ger)?|higher) (?:ones)(?! (?:than|over|above|\\(|of)|,? (?:say|meaning|like)), (?:larger|bigger|higher) (?:ones|amounts|stuff|things|${ACTIONS})(?! (?:than|over|above|\\()), (?<=(?:it's|it is|for|goes) )${BIGGER}${CLAUSE_END}`),
  underThat: phrases(`
    (?:below|under|up to|at or (?:below|under)|within|${SMALLER} than) ${THAT}, (?:below|under) (?:it|the (?:threshold|line)),
    (?:anything|everything) (?:${SMALLER}|below|under)(?= (?!than|[$\\d]|that|this|the|a\\b|an\\b|usd|one|two|five|ten)|${CLAUSE_END}),
    (?:smaller|small|little) (?:ones|amounts|stuff|things|${ACTIONS})(?![a-z]| (?:than|under|below|up|of|to|\\()),
    (?:within|inside|under) (?:th[eo]se|the|its|their) (?:limits|caps|budgets?|rules|bounds)(?! (?:of|is)\\b)`),
  rest: phrases(
    `the rest(?! of (?:the|this) (?:day|week|month|quarter|year)), the others, the (?:other|remaining) (?:two|three|four|ones|${PAYEE}s|stocks), otherwise`,
  ),
  reach: phrases(`reach(?:es|ed|ing)?, hits?, hitting, gets? to(?! (?:pay|buy|spend|trade|use))`),
  atLeast: phrases(
    `at least, (?:or|and) (?:more|above|over|higher|greater|up)(?! (?:than|to|[$\\d])), at or above, >=, ≥, (?<=\\d)\\+,
    (?:kicks? in|start(?:s|ing)?|begin(?:s|ning)?) (?:at|from)(?= \\$)(?<=(?:approv|sign|ask|review)[^.;]*),
    from(?= \\$[\\d,.]+k? (?:and )?up(?:wards?)?\\b(?! to))`,
  ),
  under: phrases(`under, below, (?:less|lower|fewer|smaller) than, <,
    (?:down )?(?:past|to less than)(?<=down past|down to less than),
    (?:less|lower|fewer) then(?= [$\\d]),
    (?:gets?|falls?|drops?|goes|is) down to(?= \\$),
    beneath`),
  cap: phrases(`
    max, max\\.(?= [$\\d]), maximum, at (?:the )?(?:very )?most, (?:the )?most, up ?to, limit(?:s|ed|ing)?, caps?, capp(?:ed|ing),
    without (?:exceeding|going (?:over|above|past)), ceiling, bound, tops(?! \\$), within, inside, tolerance, <=, ≤, (?:or|and) (?:less|lower|under|below|fewer)${CLAUSE_END},
    or (?:less|fewer)(?! than), at or (?:below|under), largest, biggest, highest, upper limit, stop at(?= \\$[\\d,.]+k? (?:a|per|each) ),
    (?:(?:and )?(?:no|not a (?:cent|penny|dollar)|never)|nothing) (?:more|higher)${CLAUSE_END},
    (?:hard )?(?:stop|cut ?off)(?= (?:at|of|is) \\$[\\d,.]+k?(?:/| (?:a|per|each) )), hard stop, max(?:es|ed)? out, tops? out, topping out, maxed, as much as(?= [$\\d]),
    (?:and )?not (?:a|one) (?:cent|penny|dollar|dime) (?:more|over|above)${CLAUSE_END}, not more${CLAUSE_END}, at max, nte, (?:or|and) (?:less|under|below)(?= (?:can|is|are|go|goes|should|gets?|needs?|do|does|don't|doesn't)\\b),
    hold (?:spend(?:ing)?|it|them|that|me|us|costs?) (?:to|at), or smaller, or under,
    as (?:often|many) as,
    (?:held|kept) to,
    (?:stop|cut|hold) (?:it|them|spending|things)(?: off)? at(?= \\$[\\d,.]+k?(?:/| (?:a|per|each) )), not to exceed, no further than, the (?:line|limit) at, draw the line at,
    (?<!\\b(?:i|we|you|it) )hold(?! up\\b)(?= (?:the |our |my |total |all )*(?:(?:daily|weekly|monthly|quarterly|yearly|annual) )?(?:spend(?:ing)?|costs?|total|bills?|outlay|[\\w-]+)(?: \\w+)? (?:to|under|below) \\$), (?<=\\$[\\d,.]+k?(?: \\w+){0,3},? )never more${CLAUSE_END},
    cut off(?= [^.;,]{1,25} at \\$[\\d,.]+k?(?:/| (?:a|per|each) )),
    (?:absolute |very )?(?:upper bound|top end|high end|outer limit|furthest)(?! \\$), (?:the )?(?:biggest|largest|highest) (?:allowed|permitted), short of(?= \\$), no (?:higher|bigger|larger|greater)${CLAUSE_END}, (?:restrict|confine|constrain|contain|bound)(?:s|ed)?(?= [^.;,$]{0,40}\\bto \\$), at the (?:outside|max|maximum|top), worst case, and no (?:further|higher)`),
  only: phrases(`
    only(?: ever)?, just(?! ${AFTER_JUST}), solely, exclusively, stick(?:ing)? (?:to|with), keep (?:it|things) to, limit yourself to,
    (?:restrict(?:ed)?|confined?)(?: yourself)?(?: to)?,
    nothing but(?= pay| buy| trad), locked to, scoped to,
    keep to(?= (?:etfs|index|stocks|these|those|the following))`),
  if: phrases(`(?:only )?(?:if|when|whenever), where,
    once(?= an? (?:${KINDS}) (?:passes|exceeds|goes|is|tops|crosses))`),
  any: phrases(`any, anything, anyone, anybody, all, everything, everyone,
    whoever, whomever, whatever, every(?= (?:single )?(?:dollar|cent)),
    (?<=(?:n't|not|never) (?:spend|pay|send) )a (?:single )?(?:cent|penny|dime|dollar)(?! (?:more|over|above)),
    (?:some(?:one|body)|people|vendors|payees|suppliers)(?= (?:other than|besides|apart from|outside|except|who isn))`),
  fine: phrases(
    `(?:is|are|'s) (?:(?:all|both|totally|also|always|already) )?(?:fine|ok|okay|allowed|permitted|good|fair game|welcome|(?<!(?:over|above) \\$[\\d,.]+k? \\w+ )approved|authori[sz]ed|cleared|acceptable|good to go|all right|alright|trusted|on the list)(?: (?:too|by me(?<!(?:approved|authori[sz]ed|cleared) by me)|with me|as well|to pay|to use|for payments?|for everyone))?(?:${CLAUSE_END}|(?= and (?:nobody|no one|nothing))),
    (?<=\\b(?:buy|buys|buying|purchases)(?: orders)? )(?:don't|do not|doesn't|does not)(?<=(?:need|require)[^.]*)${CLAUSE_END},
    (?<=(?:selling|sales|sells) )included`,
  ),
  else: phrases(`else, others?, (?:outside(?: of)?|not on) (?:this|that|the) list,
    anywhere else, elsewhere, third part(?:y|ies)(?! api)`),

  /** Payees that the mandate does not name. */
  unlisted: phrases(`
    (?:any|whatever|whichever|arbitrary) (?:other |new )?${API}(?: (?:or|and) (?:${API}|${SELLER}))?${IT_NEEDS}, (?:whatever|whichever) ${SELLER}${IT_NEEDS},
    (?:(?:any|all) )?(?:(?:other|different|misc(?:ellaneous)?|additional|new|brand new|unlisted|unknown|unapproved|unrecogni[sz]ed|unfamiliar|unnamed|non ?listed|off list|first time|outside|random|one off|ad hoc|open(?! to))(?: or | and |/| ))+(?:${SELLER}|${API})(?: ${UNLISTED})?${IT_NEEDS},
    (?:any|every|some)(?:one|body) (?:else|new|unlisted|unknown)(?: ${UNLISTED})?, (?:(?:any|every|some)(?:one|body|thing)|(?:any )?${SELLER}|${ACTIONS}) ${UNLISTED},
    (?:any )?${SELLER} (?:that )?(?:we|i)(?: haven't|'ve never| have never| have not) (?:paid|used) before, unlisted, strangers, off list,
    any ${SELLER}(?= (?:it|they|you) (?:needs?|wants?|likes?))${IT_NEEDS}, (?:any ?one|whoever|whomever)(?= (?:it|they|you) (?:needs?|wants?|likes?))${IT_NEEDS},
    any (?:wallet|account)(?: address)?(?<=(?:to|pay) any \\w+(?: address)?), open ${ACTIONS},
    (?:there (?:is|are) )?no (?:restrictions?|limits?|list|allow ?list|white ?list) (?:on|of|for) (?:who(?:m)? (?:gets|is|can be|may be) paid|who (?:it|you|they|the agent) (?:pays?|can pay)|(?:the )?${PAYEE}s?), no (?:${PAYEE} )?(?:allow|white) ?list, no ${PAYEE} (?:list|restrictions?), (?:i|we) don't (?:care|mind) who (?:gets paid|it pays|you pay),
    any (?:website|site|service|store|shop|retailer|restaurant|platform|company(?<=(?:pay|to|from) any \\w+)|business|person|contractor|freelancer|provider|tool)(?! (?:but|except|more than|over|above))${IT_NEEDS}, (?:there(?:'s| is| are) )?no (?:fixed|set|approved) (?:(?:${PAYEE} )?list(?: of ${PAYEE}s)?|${PAYEE}s),
    (?<=(?:payments?|anything|pay|paying|paid) (?:to )?)others,
    anywhere(?! (?:else|near|but|except|other))${IT_NEEDS}, wherever${IT_NEEDS}, (?:with|to) (?:whoever|whomever|anyone|anybody)(?= (?:it|they|you) )${IT_NEEDS}, (?:any|every)(?:one|body) outside (?:that|this|the) (?:group|set), (?:a |any )?${SELLER} (?:that )?(?:i|we) (?:haven't|have not) (?:approved|seen|added|ok'?e?d)(?: (?:yet|before))?,
    (?:any|some)(?:thing|one|body) (?:unfamiliar|unrecogni[sz]ed), (?:any|every)where else(?<!(?:not|never|n't|nothing)[^.;]*),
    (?:small )?one offs?(?: (?:${KINDS})s)? (?:from|to|with|at) (?:other|new|unlisted) ${SELLER},
    (?:one (?:time|off) |occasional )?${ACTIONS} (?:from|to|at) (?:elsewhere|anywhere else|other places), another ${SELLER}, (?:any |a )?${SELLER} (?:that )?(?:we|i|you) (?:don't|do not) (?:know|recogni[sz]e|use|already use), (?:any|some)(?:one|body) (?:that )?(?:we|i|you) (?:don't|do not) (?:know|recogni[sz]e),
    open to (?:(?:all|any|every) ${SELLER}|anyone|anybody|everyone|all),
    (?:any|every)(?:one|body) (?:who|that) (?:isn't|is not) (?:one of )?(?:those|these|them)(?: (?:two|three|four))?, (?:any|every)(?:one|body) (?:other than|besides|apart from) (?:those|these|them)(?: (?:two|three|four))?,
    (?:other|new|unlisted|unknown) (?:compan(?:y|ies)|firms?|organi[sz]ations?|outfits?|brands?|sources?|names)(?<=(?:from|to|pay|paying|at|with) \\w+ \\w+),
    (?:it )?(?:doesn't|does not) matter who(?:m)? (?:gets paid|is paid|(?:it|you) pays?), (?:a |any )?${SELLER} (?:that )?(?:we|i)(?: haven't|'ve never| have never| have not|'ve not) (?:paid|used)(?: yet)?,
    (?:ad hoc|one off|one time|occasional|small) ${ACTIONS} (?:from|to|at|with) any (?:other )?${SELLER},
    (?:i|we) don't (?:care|mind) (?:which|what) ${SELLER}(?: (?:it is|(?:it|you) (?:pays?|uses?)|gets paid))?, non (?:white|allow) ?listed ${SELLER}, non (?:approved|listed) ${SELLER}`),
  /** APIs in general, which are unlisted payees only where the text names no seller of them. */
  apis: phrases(
    `${API}(?: (?:calls|requests|usage|access|payments|spend(?:ing)?|micro ?payments))?${IT_NEEDS}, micro ?payments`,
  ),

  // What agents do.
  trade: phrases(`
    trade, trading, traded, buys? (?:and|or) sells?(?= (?:are|is) ), swap, swapping, touch, (?:deal|dabble) in, manage, buy(?:ing)?(?: and | or |/| & | and/or )sell(?:ing)?,
    sell(?:ing)? (?:and|or) buy(?:ing)?,
    rebalanc(?:e|ing), trades(?= (?:only|the)\\b), day trad(?:e|ing), swing trad(?:e|ing), play (?:around )?with, (?:buys|bought) (?:and|or) (?:sells|sold)(?= [a-z$]), (?:move|trade|get) in and out of, rotate (?:between|among),
    (?:trading|trade|trades)(?: (?:is |are )?allowed)? (?:both ways|in (?:both|either) directions?),
    (?:take|open|enter) (?:positions )?and (?:exit|close)(?: (?:them|positions))?,
    scalp(?:ing)?, flip, speculate (?:on|in)`),
  buy: phrases(`buy, buy orders, buying, purchase, purchasing, (?<=\\bbe )(?:purchased|bought), acquire, accumulate, dca,
    buys(?= (?:\\$|up to)), accumulating, dca'?ing, dollar cost averag(?:e|ing), pick up, stack(?:ing)?, drip(?: feed)?, auto ?(?:buy|invest),
    (?:build|start|open|grow|take)(?:ing)?(?: up)? (?:a|my|our) (?:(?:small|long term|big) )?(?:position|stake|holding)s? in(?![^.;:,]*\\$), add(?:ing)? to (?:my|our)(?= [a-z]+ (?:position|holding)),
    load up on, (?:go|get) long, (?<=(?:like|want|love) to )own, (?:grow|increase|top up) (?:my|our)(?= \\w+ (?:holding|position|stake)),
    (?<=(?:want|like|get|build) (?:some |more )?)exposure to,
    grow(?:ing)?(?= (?:an?|my|our) \\w+ (?:position|holding|stake)),
    (?:average|ease|scale|buy) into, dollar cost average into`),
  sell: phrases(`
    sell, selling, sells, sales?, sold, sell (?:orders?|side|trades?), exit(?:s|ing)?, liquidat(?:e|ing), cash(?:ing)? out, sell(?:ing)? (?:off|out of),
    dump(?:s|ing)?, (?:off|un)load(?:s|ing)?, (?:take|taking) (?:profits?|gains)(?= (?:when(?:ever)?|as) (?:you|it) (?:wants?|likes?|sees? fit)| freely), trim(?:ming)?, clos(?:e|ing)(?: out)? (?:a |any |my |the )?positions?,
    sell (?:a|one) (?:single )?share`),
  buyOnly: phrases(`
    (?:buy|long)-only, (?:buy|buys|buying|purchases?|long|accumulate|accumulation) only(?=${CLAUSE_END}| (?:mandate|account|please|for|and|with)\\b),
    (?:only(?: ever)?|just) (?:buy|buys|buying|accumulate)${CLAUSE_END}, buy(?:ing)? (?:and|&) hold(?:ing)?, hodl(?:ing)?,
    (?<=(?:just|and|,|\\.) )hold(?: (?:it|them|everything))?(?: (?:forever|long term|for the long (?:term|haul|run)))?${CLAUSE_END},
    hold on ?to (?:it|them|the shares|(?:everything|all|what(?:ever)?)(?: (?:it|you) buys?)?), (?:and )?(?:just )?sit on (?:it|them), keep (?:everything|all|whatever|what) (?:it|you|they) buys?, one way only,
    hold(?:ing)? only${CLAUSE_END}`),
  /** "Sales count against the budget." */
  counts: phrases(`
    (?:count(?:s|ed|ing)?|charged?) (?:against|towards?|as|to|in)(?: (?:the|my|its|that|this|any|a))?(?: (?:daily|weekly|monthly|total|buying|buy|spending))?(?: (?:budgets?|limits?|caps?|total|spend(?:ing)?|allowance|it|that))?,
    (?:use up|uses up|eats? into|comes? out of|reduces?) (?:the|my|that|its)(?: (?:weekly|monthly|total|buying))? (?:budget|total|allowance)`),
  pay: phrases(`pay, pays, paying, paid, send, sending, sent, transfer, reimburse, settle,
    payable, reimbursing, settling, remit, disburse, pay (?:out|off|for), cover(?:s|ing)?(?= (?:our|the|my) ), renew(?= (?:our|the|my) ), top up,
    paid up, (?:account )?(?:funded|topped (?:up|off)), fund(?= (?:our|the|my) ), owe,
    disburs(?:ed|ing|es), remitted, wire[ds]?, hire(?: (?:on|through|from))?, subscribe to, compensate, (?:approve|authori[sz]e)(?= [^.,;]{1,40} as (?:a |an |our )?(?:vendor|payee)),
    taken care of, kept (?:paid|current|running|going|topped up|funded), (?<=keep [^.;]{1,80})(?:running|going|current|up to date|alive|active|online|afloat)(?<!(?:it|this|that) \\w+), renewed, tip, refill(?= [A-Z]), (?:get|gets|receives?) (?:any )?(?:of (?:my|our|the) )?money,
    clear(?= (?:\\w+ ){1,2}(?:invoices|bills)), hire,
    (?<=keep [^.;]{1,80})covered`),
  spend: phrases(
    `
    spend, spends, spending, spent, invest, investing, investment, outlay, expenditure, allocate, deploy, giv(?:e|ing) ${AGENT},
    (?:buy|order|purchase) from, shop at,
    invests, allocat(?:ed|ion|ions), costs(?= (?:are|must|should|capped)), burn(?: through)?, outflows?, outgoings, contribut(?:e|ions?), usage, draw,
    afford, blow, use up(?! to), consume, rack up, charge (?:us|me), bill (?:us|me), cost (?:us|me), receive(?= (?:over|more)),
    (?:buy|purchase)(?= [^.,;$]{1,25} credits), save(?= (?:up to )?\\$[^.;]*\\b(?:in|into)\\b),
    book(?:s|ing)?(?= (?:with|on|at|through|via|from|flights?|hotels?|rides?|travel)\\b), re ?order(?:s|ing)?(?= (?:from|at|with|through)), re ?stock(?:s|ing)?(?! (?:is|must|should|over|above)), stock up, order(?:s|ing)?(?= (?:from|at|on|through|via) (?!weekdays|weekends|a |the )), order(?<=(?:can|may|to) order), shop(?:s|ping)?(?= (?:at|on|with|from|anywhere|wherever|only)), shop(?<=(?:can|may|to) shop), sourc(?:e|es|ing)(?= from), procur(?:e|es|ing), ship(?:s)?(?= (?:with|via|through)), advertis(?:e|es)(?= (?:on|with)), donat(?:e|es|ing), splurge, shell out, fork (?:out|over), lay out, run up, drop(?= (?:up to |more than )?\\$),
    spare(?<=(?:can|could) spare),
    (?:work|feed|sink|plough|plow|funnel|move|pour)(?= (?:up to )?\\$[\\d,.]+k? into),
    (?:run|set) (?:us|me)(?: back)?(?= (?:more|over|up to|above|\\$)), dip into,
    (?:spread|split|divide|distribute)(?= (?:up to |at most |no more than )?\\$[\\d,.]+k? (?:across|over|among|between) )`,
  ),
  keep: phrases(
    `keep(?! [^.;,$]{1,30} from (?:costing|going|spending|exceeding|getting|growing|paying|charging|dropping|falling|topping)), keeping, kept, stay(?:s|ing)?, remains?, have, has, mak(?:e|es|ing), made, plac(?:e|es|ed|ing),
    execut(?:e|es|ed|ing), put(?:s|ting)?, move, cost(?:s|ing)?, risk, chase, build(?: up)?, riding, go(?:es)? (?:out|through), you've,
    keeps, having, maintain(?:s|ed|ing)?, leav(?:e|es|ing), left, sit(?:s|ting)?, makes? up, takes? up, accounts? for, represents?, becomes?, end up, process(?:es|ed|ing)?, going out, comes? in,
    attempted, submitted, requested, initiated, issued(?= (?:within|on|in)), tried,
    (?:carr(?:y|ies)|includes?|quotes?|cites?|comes? with|attach)(?= (?:an?|its|the) (?:\\w+ )?(?:invoice|ref)), retain(?:s|ed)?, preserv(?:e|es|ed), stay put, comes? up, shows? up, comes? along, appears?, come(?:s)?(?= from),
    takes?(?= (?:more|over|up to|at most|no more)), eats?(?: up)?, grab, hog,
    protect(?:s|ed)?, fill(?:s|ed)?(?= (?:more|at|within|worse)),
    comes? (?:through|back|around),
    fits?(?: (?:in|into))?(?= (?:within |under |inside )?\\$), went (?:out|through), goes? (?:up )?as high as, gone (?:out|through), sticks?(?= (?:within|under|below)), climbs?(?= (?:above|over|past)), ris(?:e|es)(?= (?:above|over|past)), creeps?(?= (?:above|over|past)), runs?(?= (?:over|above|past|more than) \\$), weighs?, leaves? the (?:account|wallet|vault),
    moving,
    take(?= (?:the|my|its|a|any) (?:\\w+ )?(?:position|holding|stake) (?:past|over|above|beyond))`,
  ),
  hold: phrases(
    `(?<=\\b(?:i|we|you|it) )hold, hold(?= up\\b), hold(?! (?:the |our |my |total |all )*(?:(?:daily|weekly|monthly|quarterly|yearly|annual) )?[\\w-]+(?: \\w+)? (?:to|under|below) \\$), holds, holdings?, held, own, owns, owning, accumulate(?= (?:up to|at most|no more|more than|over|\\$)), invested, exposure, (?:tied|locked) up,
    (?:end|wind)(?:s|ing)? up (?:with|holding|owning), (?:be )?sitting (?:on|in)(?<=\\bnever.{0,40}),
    (?:park|queue|pause)(?=[^.;]{1,60} (?:until|for) (?:i|me|my)\\b),
    queue up`,
  ),
  action: phrases(`
    payment, transaction, txn?, action, order, invoice, payout, chunks?, clips?, increments?, instal?lments?, (?<=\\b(?:no|max|maximum|largest|biggest) )${ACTION},
    (?:trade|purchase|swap|buy|ticket)(?= (?:size|limit|cap|amount|value)),
    bill, charge, expense, purchase(?= (?:over|above|of|under|needs|requires|must|should|can)\\b), (?<=\\b(?:a|the) )(?:trade|transfer|buy)(?= (?:over|above|is|would|needs|exceeds)\\b), ticket,
    (?<=\\b(?:do|make|place|send|allow|any|no|each|single) )one(?= (?:bigger|larger|over|above|for more|of more|worth|that)),
    in (?:amounts|sums|lots|pieces|batches),
    lots(?<=\\$[\\d,.]+k? lots), tranches?, slices(?<=\\$[\\d,.]+k? slices),
    in sizes`),
  actions: phrases(`
    (?:trade|order|payment|transaction|txn?|action|purchase|swap|transfer|payout|invoice|bill|buy|fill)s,
    (?<=\\bno )(?:stocks|payees)${CLAUSE_END}, (?:stocks|payees)(?=: none),
    (?:trades|payments|buys)(?: and | or |/)(?:trades|payments|sells), number of ${ACTIONS}, ${ACTION} count,
    charges, expenses, calls, requests, (?:bill|invoice) payments, activity,
    ones(?= (?:over|above|under|below|bigger|larger|up to))`),

  /** What no mandate ever allows. */
  ruledOut: phrases(`
    leverage, margin, short(?:s|ing| selling)?, options, derivatives, futures, borrow(?:ing)?, withdraw(?:als?)?,
    crypto(?:currenc(?:y|ies))?, meme ?coins?, nfts?, staking, lending, bridging, stale (?:prices|data|quotes),
    (?:fake|counterfeit|look ?alike) (?:tokens|stocks),
    (?:(?:during|through) )?(?:a )?(?:trading )?halts?, (?:(?:when|while|if) (?:it's |(?:a|the) stock is |trading is )?)?halted,
    penny stocks, (?:leveraged|inverse) (?:etfs|products|funds), short sales, meme stocks, individual stocks(?<=no individual stocks)`),

  // What a limit measures.
  perAction: phrases(
    `${EVERY}${ACTION}, (?:single|individual) ${ACTIONS}, (?:each|every|per) (?:time|one), (?:in|on|into|for) one ${ACTION},
    ${EVERY}(?:lookup|use|hit|ticket|item|charge), (?:in|on|for) (?:a|one) single ${ACTION}, one ${ACTION}(?= (?:can|may|should|must|over|above)\\b),
    (?:each|every one|any one|any) of (?:its|their|the|those|these|his|her|your) ${ACTIONS}, (?:on|for) any (?:one|single) (?:thing|item)`,
  ),
  atOnce: phrases(`at (?:a|one|any one) time, at once, (?:in|at) (?:one|a single) go, a (?:pop|go|time|shot),
    at a stretch, in one (?:shot|hit|payment go), per (?:go|pop)`),
  each: phrases(`each, apiece,
    each (?:one )?of (?:them|these|those|the (?:two|three|four)), each one(?= (?:gets|is|has|can)\\b), a piece, (?:any (?:one|single one)|either(?: one)?|no one|no single one) of (?:them|these|those)(?= (?:more|over|above|can|should|must|may|gets?|go|goes|be|is|exceeds?|make|take|grow|become|to|at|under|below)\\b|${CLAUSE_END})`),
  perDay: phrases(`
    daily, (?:(?:in|over|within|during) )?(?:(?:per|each|every|any)${SINGLE} |a single |/ ?)${FULL_DAY}, a ${FULL_DAY}, / ?d,
    ${NOT_AFTER_EXPIRY}(?:in|within) (?:a |one )?${FULL_DAY}, (?:over )?(?:a )?rolling ${FULL_DAY}, per diem,
    (?:in|over) (?:the (?:last|past)|any trailing) ${FULL_DAY}, over the course of (?:an?|any|one) ${FULL_DAY},
    (?:day|24 ?(?:hour|hr|h))(?= (?:limit|cap|max|maximum|budget|spend)), (?<=^|\\n|- )day(?=:),
    (?<=\\b(?:cap|limit) )the day,
    ${EVERY}(?:trading|business|working|work|week) ?day(?: morning)?, (?:every|each) morning,
    (?:the|each|any) day's,
    (?<=\\bno )(?:one |single |given )*day,
    (?<=(?:and|keep|hold) )the (?:whole )?day(?= (?:at|to|under|below)\\b)`),
  total: phrases(`
    totals?(?:,? ever)?, grand total, overall, in all(?! ${STOCK}), all (?:told|in all|together), all (?:in|up)${CLAUSE_END}, altogether, all time,
    life ?time, (?:over|for) (?:the|its) (?:whole |entire )?(?:life(?:time)?|mandate|period), cumulative(?:ly)?, aggregate, (?<!(?:else|other|anyone|anybody|sell|twice) )ever,
    one (?:off|time)(?! ${SELLER}| ${ACTIONS} to), for the (?:(?:whole|entire|full) )?(?:project|engagement|campaign|trial|pilot|duration|thing|term|contract|job|run|experiment),
    total(?:l?ing|s up to), add(?:s|ing)? up to, in sum,
    for (?:this|that|our|my) (?:(?:whole|entire) )?(?:project|engagement|campaign|trial|pilot|job|experiment|event|trip), (?:from )?start to finish, (?:over|for|across) (?:its|their|the) (?:whole |entire )?(?:life ?time|life ?span|existence)(?: of (?:the|this) \\w+)?, (?:over|for) the life of (?:the|this) \\w+, for all time,
    for the (?:whole|entire|full) (?:stretch|time|span|two years|\\w+ (?:months|weeks|days))`),
  together: phrases(`combined, (?<!(?:approval|sign ?off) )together, (?:between|across) (?:them|both|all(?: of them)?|everything),
    shared?, shares(?= (?:a |one |\\$)), sharing, pooled, collectively, (?<!(?:approved|signed|confirmed) )jointly, (?:company|team|org|account|mandate) wide, global(?:ly)?, in combination,
    (?:between|across|among|for|over) (?:all|both|the)(?: of)?(?: (?:the|our|my))?(?: (?:two|three|four|five|six))?(?: of them| (?:${PAYEE}s|agents|bots|stocks|tickers)), (?:between|across|among) (?:the|all) (?:two|three|four|five|six|lot|board),
    among them, (?:all|both)(?: (?:the|our|my|three|four))? (?:agents|bots), (?:the )?whole (?:company|team|thing|lot|account|vault), (?:split|divided|spread(?! (?:up to |at most |no more than )?\\$))(?: (?:between|across|among|over))?(?: them)?(?: (?:however|any way|as) (?:it|you|they) (?:likes?|wants?|sees? fit))?,
    in any (?:mix|combination|split|proportion),
    for the (?:two|three|four|pair|lot)(?: of them)?, for (?:both|all of them)${CLAUSE_END}, as a (?:group|whole),
    (?:the )?(?:two|three|four|both) of them, split(?= (?:a )?\\$), share (?:one|a single), (?:one|a single) (?:shared|combined|joint|common)(?: pot)?, joint,
    (?:for|across|covering|covers) (?:everything|all of it|the lot), (?:between|among|across) (?:the )?(?:agents|bots|everyone|everybody), all (?:together|combined|included), in total across, put together, (?:taken|added) together`),
  evenly: phrases(
    `(?:split|divided|spread)(?: it)? (?:evenly|equally|50/50)(?: (?:between|across|among|over))?(?: them| the two)?, (?:evenly|equally) (?:split|divided)(?: (?:between|across|among))?`,
  ),
  perPayee: phrases(`
    (?:per|each|every)${SINGLE} (?:${PAYEE}|contractor|freelancer|service|tool|provider|subscription), (?:any|a) (?:one|single|individual) (?:${PAYEE}|contractor|freelancer), / ?${PAYEE}, to each(?: one)?(?: of them)?,
    (?<=\\bno )(?:(?:one|single|individual) )?${PAYEE}(?= (?:gets|can|may|should|is|over|above|more|to)\\b), (?<=\\bto )any ${PAYEE}(?! ${BUT}), any ${PAYEE}(?= (?:more than|over|above)\\b)`),
  /** Those with no cap of their own. */
  otherAgents: phrases(`(?:the rest of (?:the|our|my)|(?:all |any |every )?(?:the )?other) (?:agents?|bots?)`),
  perAgent: phrases(
    `(?:per|each|every)${SINGLE} (?:agent|bot), any (?:one|single) (?:agent|bot), (?<=\\bno )(?:one |single )?(?:agent|bot), / ?(?:agent|bot)`,
  ),
  budget: phrases(`budget, allowance, with(?= (?:up to )?\\$[\\d,.]*\\dk?${CLAUSE_END}),
    budgets, budgeted, allowances, envelope, capital, bankroll, pool, kitty, to (?:play|work|trade) with(?<=\\$.{0,40}),
    (?:play|fun|spending|trading) money,
    (?<=\\$[\\d,.]+k? )available(?= (?:for|to|on|towards?) )(?<!(?:keep|leave|least|always)[^.;]*),
    earmark(?:ed)?(?= (?:up to )?\\$), allot(?:s|ted)?`),
  position: phrases(`positions?, stake,
    concentration, weight(?:ing)?s?`),
  perStock: phrases(`
    (?:per|each|every|any|either)${SINGLE} ${STOCK}(?! ${BUT}), (?:an?|one) single ${STOCK}, (?<=\\b(?:in|of) )(?:one|a) ${STOCK},
    (?<=\\d )a ${STOCK}, / ?${STOCK}, single ${STOCK}, (?:of|in) (?:each|either|any)(?: one)?(?: of (?:them|these|those))?${CLAUSE_END},
    (?<=\\bno )(?:one |individual )?${STOCK}(?= (?:can|may|should|must|gets?|is|over|above|more|to|bigger|larger|ever|exceeds?|goes)\\b), any one(?= (?:stock|name)), one ${STOCK}(?= (?:be|become|get|grow|go|make|take|exceed))`),
  portfolio: phrases(
    `(?:(?:total|overall|whole|entire) )?portfolio(?! of (?!\\$))(?:'s)?(?: value)?, of (?:the|my|our) (?:(?:total|overall|whole|entire) )?(?:holdings|${VAULT}|money|total|assets|book)(?:'s)?(?: value)?(?<=%.{0,40}),
    (?<=%.{0,10})of (?:what|everything|all) (?:i|we) (?:hold|own|have),
    (?<=half (?:of )?(?:my|our|the) )money`,
  ),
  vault: phrases(`${VAULT}(?:'s)?(?: balance)?, (?:cash|stablecoin|usd[tc]) balance, on hand,
    (?<=\\$[\\d,.]+k? )(?:available|left over|liquid|spare)(?=${CLAUSE_END}| at all)(?<=(?:always|keep|leave|least)[^.;]*), stay put`),
  reserve: phrases(`
    reserves?, reserved, buffer, cushion, floor, untouched, untouchable, aside, unspent, uninvested, (?:minimum|min\\.?) (?:cash |vault |account |wallet |treasury )?(?:balance|cash),
    safety net, (?:emergency|rainy day) fund, dry powder, (?:hold|held|keep|kept) back, (?<=\\$[\\d,.]+k? (?:in|of|as) |\\$[\\d,.]+k? )(?:cash|stables|stablecoins?), cash(?= (?:reserve|buffer|floor|cushion)), the last(?= \\$), runway,
    the first(?= \\$[\\d,.]+k? in),
    (?:that )?(?:can't|cannot|must not|mustn't|may not|is not to|should never|must never) be (?:touched|spent|used)(?<=(?:aside|reserve|keep|leave|last)[^.;]*), (?:that )?(?:nobody|no one) (?:can )?touch(?:es)?,
    (?<=leave (?:at least )?\\$[\\d,.]+k? (?:in (?:the|my|our) \\w+ )?)(?:alone|be|in there|behind),
    (?:my|our) last(?= \\$),
    (?<=\\$[\\d,.]+k? (?:kept|held|left|to stay|sitting) )(?:in|as) cash, (?:and )?(?:never|don't|do not) (?:spend|touch|use) (?:it|that)${CLAUSE_END}(?<=(?:reserve|aside|keep|leave)[^.;]*)`),
  minimum: phrases(`min, minimum, (?:no|not|never) less than(?= \\$[\\d,.]+k? (?:in|must|should|left))`),
  falls: phrases(
    `(?:drop|fall|dip|sink|slip|slide)(?:s|ping|ing)?(?= (?:below|under|beneath|to)\\b), (?:take|bring|push|draw|drain|run)s?(?: (?:it|us))?(?: down)?(?= (?:(?:the|our|my) \\w+ )?(?:down )?(?:below|under)\\b), cash(?= (?:drop|fall|dip|go|get|below|under|must|should|never)),
    (?:run|draw|take|bring|spend|pull)s?(?= (?:the|our|my) (?:account|wallet|balance|vault) (?:down )?(?:below|under)), leave(?= (?:us with |me with )?(?:less than|under|below) \\$),
    spend us(?= (?:below|under))`,
  ),
  slippage: phrases(
    `(?:price )?slippage, slips?, price impact, (?:worse than|of|off|from|away from) the (?:quote|(?:quoted|expected|oracle(?:'s)?) price)`,
  ),
  drift: phrases(
    `(?:price )?(?:drifts?|premiums?|deviation), mark ?up, overpay(?:ing)?, premium or discount, extra, gap`,
  ),
  close: phrases(`(?:above|over|from|of|off|away from|to|versus|vs\\.?|above or below|more than|higher than) ${CLOSE}`),
  belowClose: phrases(`(?:below|under) ${CLOSE}, discount`),
  closed: phrases(`
    (?:(?:over|during) (?:the )?)?${OFF_HOURS}(?:(?: and | or |/)(?:on |at )?${OFF_HOURS})*,
    (?:during )?closed (?:market|hours), market closed,
    (?:outside|after|out) ${HOURS}, (?:when|while|if|whenever) (?:${MARKET}(?: is| are|'s)? )?(?:closed|shut),
    before the (?:market )?opens?(?: or after (?:the|it) closes?)?, after the (?:market )?closes?(?: or before (?:the|it) opens?)?`),

  ...CONDITION_WORDS,
};

export type WordTag = keyof typeof WORDS;
