// Words that make no rule.
import { phrases } from "./token.ts";
import { ACTIONS, AGENT, CLAUSE_END, CONSENT, KINDS, PAYEE, SENTENCE_START, STOCK, TITLE, TO_SLIPPAGE } from "./words.ts";

/** Words that carry no restriction in any clause that the grammar accepts. A doubtful word does not belong here. */
export const FILLER = phrases(`
  the, an?, my, our, your, its, their, this, that, these, those, them, it, it's, that's, there, there's, here, here's,
  i, we, me, you, they, i'd, you're, i'm, (?:ai |trading )?(?:agent|bot|assistant)s?(?:'s)?, covenant, mandate, rules?,
  please, thanks, thank you, hi, hello, ok, okay, fine, want, wants, would, like(?= (?:to|you|the|my|it)\\b), let's,
  may, can, could, should, must, shall, will, is, are, be, being, been, gets?, go, goes, going, do, does, needs? to,
  lets?, allow(?:s|ed)?, permit(?:s|ted)?, authori[sz]e[ds]?, free to, feel free to, able to, accept(?:s|ed|able)?,
  tolerate, (?:white|allow) ?list(?:ed)?, approved(?= (?!funds)(?:${STOCK}|${PAYEE}|list)), list, following, make sure, ensure,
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
  (?<=^|\\n)(?:[-+•·◦▪]|\\d\\d?\\.(?=\\x20)), ${SENTENCE_START}(?:\\(?(?:\\d\\d?|[a-h])\\)|rule \\d\\d?:)(?=\\x20)`);

/** More of the same, from everyday speech. A name that is spelled like one of these is read as the name. */
export const CHATTER = phrases(`
  he, she, his, her, him, us, myself, ourselves, itself, themselves, yourself, mine, ours, who, that'll, they're, they'll, i'll, we'll, we've, (?<=[a-z0-9"])'s,
  what, what's, (?:the )?way, how (?:it|this) (?:works|goes|should work), now, right now, currently, going forward, from here on(?: out)?, for the (?:time being|moment), to (?:start|begin)(?: with| off)?${CLAUSE_END}, for starters,
  then, too${CLAUSE_END}, as well${CLAUSE_END}, again(?=,), anyway, basically, really, actually, honestly, literally, totally, completely, entirely, fully, outright, flat(?: out)?, straight(?= (?:into|to|up)), explicitly, personally, ideally(?=,), generally(?=,), regardless(?: of (?:the )?(?:size|amount|price)| of who[^,.;]{0,25})?,
  (?:no matter|whatever) (?:the (?:size|amount)|how (?:small|big|much)), however (?:small|big), (?:of )?any (?:size|amount)${CLAUSE_END}, big or small, even (?:small|tiny) ones, seriously, specifically, namely, separately, meanwhile, on top(?: of that)?, besides that, other than that, that said, oh, well(?=,), right(?=,), alright, all right, yeah, yep, yo, um, btw, fyi, ps, p\\.s\\., tl;?dr, nb,
  good (?:morning|afternoon|evening), morning(?=[,!]), (?:hi|hey|hello) (?:there|team|all|folks), many thanks, thanks (?:so much|a lot|a bunch), appreciate it, much appreciated, ty, lol, haha, cool, great, perfect, sounds good, got it, easy, done${CLAUSE_END},
  that(?:'s| is) (?:all|it|everything|the (?:lot|list|whole list|deal|rule|plan)), end of story, (?:nice and |super |pretty |very |real |dead )?(?:simple|straightforward|boring)(?: (?:one|stuff))?, nothing (?:fancy|crazy|complicated|exotic), no (?:surprises|funny business|excuses|ifs or buts|drama),
  keep(?:ing)? (?:it|this|things) (?:really |super |very |pretty )?(?:simple|boring|tight|easy|short|basic|lean), (?:start|starting) (?:out |off )?(?:small|slow), (?:one|two|three|a few|a couple of|a couple|some) (?:more |other |last |quick |simple |basic |ground |house |hard )*(?:things?|rules?|conditions?|points?|guardrails|caveats?), last thing, quick one, first off, first of all, firstly, secondly, (?<=^|[.!\\n]\\x20?)(?:first|second|third|last)(?=,),
  as follows, (?:as )?(?:listed |shown |named )?below(?=:), (?:these|those) (?:two|three|four|five|six)(?! (?:days|weeks|months)), (?:two|three|four|five|six)(?= (?:\\w+ )?(?:agents|bots|subscriptions|tools|etfs|contractors|freelancers)\\b), all (?:three|four|five|six)(?! (?:days|weeks|months)), both, ones, some, own(?= (?:budget|allowance|cap|limit|monthly|weekly)), separate, individual(?:ly)?, respective,
  ${TITLE}, ground rules, house rules, scope, details, access, basics, idea, goal, thing, things, stuff, line, side, part, section, item, figure, number, sum, level, rate, fixed, firm, standing, usual, regular, normal, standard, existing, current, main, core, known, trusted, listed, named, approved(?= (?:${ACTIONS}|ones|names|etfs|tickers)\\b| ?:), authori[sz]ed, official, outgoing, outbound, incoming, little, new(?= (?:agent|bot|mandate|rules?|policy|budget|month|week)), single,
  like(?<=(?:'d|would) like), love, wanna, gonna, gotta, got, need, wish, hope, plan to, planning to, looking to, trying to, try to, ought to, supposed to, meant to, expected to, welcome to, ok to, okay to, good to, clear to, entitled to, empowered to, (?:has|have) (?:got )?to, (?:has|have) (?:(?:my|our|the) )?(?:authority|go ahead|green light) to, letting, giving, gives, getting, grant(?:s|ed)?, assign(?:s|ed)?, receives?, enabled?, set(?:ting)? up, setting, sets, enforce[ds]?, impose, apply, stick to it, respect, observe, follow, operates?, operating, works?, working, acts?, happen(?:s|ing)?, occurs?, take place, doing, used, help(?: me| us)?, start(?= (?:buying|paying|investing|putting|trading|dca|a\\b)), begin(?= \\w+ing),
  handl(?:e|es|ed|ing), takes? care of, looks? after, (?:is )?in charge of, (?:is )?responsible for, deals? with, covers?, covering, manages, owns(?= (?:the|our|all) ), is for, towards?, onto, against, out of(?= (?:the|that|this|it|our|my)\\b), (?:out )?of (?:that|which|this), within (?:that|which)(?=,| [a-z]+ (?:can|gets|is|may|up|max|no)), among, per(?= (?:the|our) ), regarding, re(?=:), (?:when it comes|with regard) to, as for, about(?= (?:any|every|it\\b|them|that|this|new|payments|the)), around(?= (?:here|it)\\b),
  (?:as|when|if|where) (?:needed|necessary|required), as (?:they|it|bills|invoices) (?:come|comes|arrive)(?: in| due)?, when (?:they're |it's )?due, on time, on my own behalf, at (?:its|their) discretion, (?:however|as) (?:it|they) (?:likes?|wants?|sees? fit), any ?time, at any hour, actively, slowly, steadily, gradually, regularly, quietly, long term, for the long (?:term|haul|run), over time,
  etfs?, index(?: funds?| etfs?)?, fund, basket, watch ?list(?<=(?:my|our) watch ?list), stables, dollars?, us dollars, usd, time ?zone, zone, local time, (?:all )?times(?= (?:are|in)\\b), hours(?= ?[:-]| (?:are|of operation)\\b| (?:mon|week|\\d)), (?:operating|allowed|active|payment|spending) (?:hours|window|days), window, schedule, timing, days(?=:), when(?=:), based, inclusive, sharp, locally,
  [✅✔☑👍🙏🙂😊🚀]\\ufe0f?, \\ud83d[\\udc4d\\ude4f\\ude42\\ude0a\\ude80], :\\), (?<=^|\\n)[>–—], (?<=[a-z])-(?=\\$)`);

/**
 * What money is for. The contract cannot see that, so these words may describe a payee or a budget, and may never be what a
 * rule turns on.
 */
export const TOPICS = phrases(`
  hosting, infra, infrastructure, servers?, compute, storage, bandwidth, gpus?, domains?, databases?, monitoring, observability, logging, analytics, security, backups?, email, messaging, sms, telecoms?, phones?, internet, utilities, electricity, power, insurance,
  software, saas, subscriptions?, subs, licen[cs]es?, seats?, tools?, tooling, apps?, platforms?, services?, credits?, plans, memberships?, renewals?, stack(?<=(?:our|the|saas|software|tech|tool|dev) stack), inference, models?, llms?, data, datasets?, research, experiments, testing, training, search(?:es)?, scraping, lookups, enrichment, ci,
  design, designers?, dev, devs, developers?, development, devops, engineering, product, ops, operations, operational, it(?= (?:budget|team|spend|department)), hr, legal, lawyers?, accounting, accountants?, bookkeep(?:ing|ers?), finance, financial, admin, support, growth, procurement, recruiting, hiring, sales(?= (?:team|tools|bot|agent)),
  marketing, ads?, advertising, campaigns?, content, copywrit(?:ing|ers?), writers?, editors?, editing, video, social(?: media)?, seo, creative, branding, translations?, printing, events?, launch, website, newsletter, podcast, redesign, projects?,
  contractors?, freelancers?, freelance, consultants?, consulting, agency, agencies, staff, payroll, salar(?:y|ies), wages, retainers?, milestones?, gigs?, jobs, rent, lease, landlord, office, coworking, supplies, equipment, hardware, inventory, materials, packaging, shipping, logistics, freight, couriers?, cleaning, cleaners?, maintenance, catering, travel, tax(?:es)?,
  ap, accounts payable, payables, billing, fees(?<=(?:subscription|licen[cs]e|hosting|legal|service|monthly) fees), overheads?, opex, petty cash, team, department, startup, business, studio, shop, store, firm(?<=(?:our|the|law) firm), household, personal, family, retirement, savings, college, nest egg, emergencies(?<=\\$.{0,60}(?:vault|account|wallet|reserve|aside|buffer|cash).{0,30}), safety`);
