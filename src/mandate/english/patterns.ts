// Pieces of regular expressions that several phrases share.
export const KINDS =
  "trade|order|payment|transaction|txn?|action|purchase|swap|transfer|payout|invoice|bill|buy|sale|sell|(?:api )?(?:call|request)|charge|query|expense|top ?up|refill|reload|recharge|shipment|milestone|renewal|gig|disbursement|remittance|investment|contribution|lookup|ride|trip|visit|lesson|booking|delivery|meal|checkout|reorder|restock|donation|reimbursement|debit|label|parcel|package|appointment|fare|deposit";
export const ACTION = `(?:${KINDS})(?:(?: or | and |/)(?:${KINDS}))?`;
export const ACTIONS = `(?:${KINDS})s?(?:(?: or | and |/)(?:${KINDS})s?)?`;
export const PAYEE = "(?:payee|vendor|supplier|recipient|merchant|seller|address|person|counterparty)";

/** What makes "once" mean "after". */
export const SUBJECT = "(?:(?:you|it|the|i|we|my|total|daily|spending|they|that)\\b|\\$)";

export const AGENT = "(?:you|it|(?:the|my|our) (?:ai |trading )?(?:agent|bot|assistant))";
export const STOCK = "(?:stock|ticker|name|symbol|company|position|holding|asset|security|etf|fund)";
export const SINGLE = "(?: (?:one|single|individual|given|one single))?";
export const EVERY = `(?!an? one \\w+ (?:trial|pilot|test|experiment|run)\\b)(?:(?:per|an?|each|every|any)${SINGLE} |/ ?)`;
export const FULL_DAY =
  "(?:rolling )?(?:(?:calendar )?day|(?:24|twenty four) ?(?:hours?|hrs?|h))(?: (?:period|window))?";
export const MARKET = "(?:the )?(?:US )?(?:stock )?(?:markets?|exchanges?|nyse|nasdaq|wall street)";
export const HOURS =
  "(?:of )?(?:(?:the|regular|normal|standard|mkt|US|u\\.s\\.|stock|market|trading|exchange|nyse|nasdaq) )+(?:hours|hrs|sessions?)";
export const CLOSE =
  "(?:the )?(?:(?:last|latest|previous|prior|official|friday's|yesterday's) )*(?:close|closing price)";
export const OFF_HOURS =
  "(?:week ?ends?|nights?|overnight|holidays?|(?:off|after|out of|extended) ?hours|(?:pre- or post|pre|post|off) ?market)";
export const ME = "(?: (?:me|us|the owner))?";
export const CONSENT =
  "(?:approvals?|confirmation|permission(?! (?:runs out|expires|ends|lapses|lasts|is (?:good|valid)))|sign ?offs?|consent|go ahead|say so|signatures?|thumbs up|green light|blessing|nod)";
export const NOT_AFTER_EXPIRY = "(?<!\\b(?:expir[a-z]+|ends?|ending|stops?|lapses?):? )";
export const CLAUSE_END = "(?= ?(?:[,.;!?)\\n]|$))";
export const SENTENCE_START = "(?<=^|[.!;\\n]\\x20?)";
export const BUT = "(?:but|except|other than|apart from|aside from|besides|outside)\\b";
export const TO_SLIPPAGE = "[^.;$\\n]{1,20}(?:\\.\\d+)?(?:%| ?bps) (?:to|on|in|from) slippage";
export const BIGGER = "(?:more|higher|greater|larger|bigger|pricier)";
export const SMALLER = "(?:less|lower|smaller|cheaper)";
export const AFTER_JUST =
  "(?:keep|make|don't|do not|never|ask|check|leave|stay|remember|cap|be|let|no|not|so|in case|hold it|want|need|run|flag|ping)\\b";
/** Counting these limits nothing: "we have three agents". */
export const THINGS = "agents|bots|subscriptions|tools|etfs|contractors|freelancers|vendors|payees|suppliers|services";
export const THAT = "(?:that|this)(?: (?:amount|size|limit|cap|threshold|level|line|number|figure))?";
export const VAULT = "(?:vault|account|wallet|treasury|balance|bank|pot)";
export const SELLER = `(?:${PAYEE}(?:e?s)?|counterparties|apis?|services?|providers?|endpoints?|sites?|websites?|tools?|contractors?|freelancers?|wallets?|people|part(?:y|ies)|ones|shops?|stores?|retailers?|business(?:es)?|places?|outlets?|platforms?|apps?|restaurants?|carriers?|billers?)`;
export const API =
  "(?:(?:paid|pay per (?:call|use|request)|metered|x402|data|web|online|external|third party|search|public|small) )*(?:apis?|endpoints?|x402(?: (?:services?|sellers?))?|(?:data|web|online|paid|metered|pay per (?:call|use)) (?:services?|sources?|providers?|feeds?|tools?))(?: (?:providers?|endpoints?|services?|vendors?))?";
export const IT_NEEDS =
  "(?: (?:that )?(?:it|they|you|we|she|he) (?:needs?|wants?|likes?|(?:finds?|considers?|deems?|thinks? (?:is|are)) (?:useful|helpful|necessary|suitable|best|appropriate|relevant)|finds?|chooses?|picks?|pleases?|uses?|requires?|encounters?|discovers?|sees? fit|(?:comes?|runs?) (?:across|into))(?: to(?: use| call)?(?=[,.;]| (?:up|at|for)))?)?";
const THE_LIST = "(?:(?:this|that|the|our|my) )?(?:(?:approved|vendor|payee|allow|white) ?)*list";
export const UNLISTED = `(?:(?:(?:that|who|which)(?:'s| is| are)? )?(?:not|isn't|aren't) (?:already )?(?:(?:on|in) ${THE_LIST}|listed|named|mentioned)(?: (?:here|above|below))?|(?:off|outside(?: of)?) (?:${THE_LIST}|th[eo]se(?: (?:two|three|four|five))?(?! (?:\\w+ )?(?:hours|days|times)))|(?:that )?(?:i|we) (?:haven't|have not|didn't) (?:listed|named|list|name|mentioned)(?: here)?)`;
export const TITLE =
  "(?:polic(?:y|ies)|rules?|mandate|set ?up|plan|guardrails|deal|controls?|instructions|config(?:uration)?|settings|summary|notes?|brief|terms|guidelines|strategy|memo|authori[sz]ation|authority|programme|program)";
/** After some days are named, "the rest of the week" is the other days, and no end. */
export const OTHER_DAYS = "(?<=(?:days|weekends?)\\b[^]{0,80})(?:the )?rest of the week";
