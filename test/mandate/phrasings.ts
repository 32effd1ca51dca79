// Model-written phrasings. Each line is a text, "=>", and all that it states; "\n" in a text is a line break.
// Any value that a line does not list must come out as a default.
export const cases = (table) =>
  table
    .trim()
    .split("\n")
    .filter(Boolean)
    .map((line) => line.replaceAll("\\n", "\n").split(" => "));

export const UNDERSTOOD = cases(String.raw`
NVDA => NVDA
up to 2,750.50 USDT a day => day=2750.5
Only NVDA and AAPL, $10 per trade, $50 a day => AAPL NVDA action=10 day=50
NVDA $10 per trade $50 per day $500 total => NVDA action=10 day=50 total=500
NVDA max $10 per trade max $50 per day => NVDA action=10 day=50
NVDA per trade $10 per day $50 => NVDA action=10 day=50
spend $10 per trade $50 total on NVDA => NVDA action=10 total=50
ONLY NVDA, MAX $10 PER TRADE => NVDA action=10
Let my agent trade Nvidia and Microsoft with at most $25 per trade and $100 per day. => MSFT NVDA action=25 day=100
The agent may buy and sell Apple, Amazon, and Google. Never spend more than $200 in a single day. => AAPL AMZN GOOGL day=200
I want you to trade only Tesla. Keep each trade under $40 and don't go over $160 daily. => TSLA action=40 day=160
Please invest up to $500 in Nvidia => NVDA total=500
Buy up to $100 worth of AAPL => AAPL total=100
Buy $10 of NVDA per day => NVDA day=10
You can trade META, with a daily limit of $300 and a per-trade limit of $30 => META action=30 day=300
NVDA; daily budget $50; overall budget $400 => NVDA day=50 total=400
NVDA with a budget of $1,000 => NVDA total=1000
NVDA, a $1,000 budget, $100 max per order => NVDA total=1000 action=100
NVDA, no single trade over $20 => NVDA action=20
NVDA, no trades above $20 => NVDA action=20
NVDA, no trade bigger than $20 => NVDA action=20
NVDA, trades over $20 are not allowed => NVDA action=20
NVDA, reject any order above $20 => NVDA action=20
NVDA, each trade must not exceed $20 => NVDA action=20
NVDA, max trade size $20 => NVDA action=20
NVDA, max trade $20 => NVDA action=20
NVDA, limit trades to $20 => NVDA action=20
NVDA, cap each order at $20 => NVDA action=20
NVDA, $20 trades => NVDA action=20
NVDA, $20/trade, $80/day => NVDA action=20 day=80
NVDA, $20 / trade => NVDA action=20
NVDA, 20$ a trade => NVDA action=20
NVDA, USD 20 per transaction => NVDA action=20
NVDA, US$20 per swap => NVDA action=20
NVDA, $20 USD per purchase => NVDA action=20
NVDA, twenty bucks a pop => NVDA action=20
NVDA, $20 or less per trade => NVDA action=20
NVDA, $20 per trade or less => NVDA action=20
NVDA, $20 per trade, tops => NVDA action=20
NVDA, $20 per trade (max) => NVDA action=20
NVDA, $20 per trade and no more => NVDA action=20
NVDA, per trade, no more than $20 => NVDA action=20
NVDA, per trade - $20 => NVDA action=20
NVDA, <= $20 per trade, ≤ $60 a day => NVDA action=20 day=60
NVDA, max. $20 per trade => NVDA action=20
NVDA, $20 per trade, max $20 per order => NVDA action=20
NVDA, $20 per trade and per day => NVDA action=20 day=20
NVDA, 50 cents a trade => NVDA action=0.5
NVDA, half a dollar a trade => NVDA action=0.5
NVDA, a dollar a trade => NVDA action=1
NVDA, $.25 a trade => NVDA action=0.25
NVDA, two dollars and fifty cents per trade => NVDA action=2.5
NVDA, twenty-five dollars per trade, one hundred and fifty dollars a day => NVDA action=25 day=150
NVDA, a hundred dollars a day, fifteen hundred dollars in total => NVDA day=100 total=1500
NVDA, two thousand five hundred dollars altogether => NVDA total=2500
NVDA, $2k a day, $1.25m lifetime => NVDA day=2000 total=1250000
NVDA, a grand a day, 5 grand overall => NVDA day=1000 total=5000
NVDA, $1,234,567.89 in all => NVDA total=1234567.89
NVDA, $50 every 24 hours => NVDA day=50
NVDA, $50 per 24h => NVDA day=50
NVDA, $50 in a rolling 24-hour window => NVDA day=50
NVDA, no more than $50 in any 24-hour period => NVDA day=50
NVDA, $50 total per day => NVDA day=50
NVDA, daily spending is capped at $50 => NVDA day=50
NVDA, daily trade limit $50 => NVDA day=50
NVDA, total spend must never exceed $900 => NVDA total=900
NVDA, stop after spending $900 => NVDA total=900
NVDA, stop once you've spent $900 in total => NVDA total=900
NVDA, don't spend more than $10 per trade or $50 a day => NVDA action=10 day=50
NVDA. Never spend more than $10 per trade or more than $50 a day => NVDA action=10 day=50
NVDA. Don't exceed $10 a trade, hold more than $300, or spend over $50 a day => NVDA action=10 position=300 day=50
NVDA, never more than $10 per trade nor more than $50 a day => NVDA action=10 day=50
NVDA, 5 trades a day => NVDA count=5
NVDA, at most five trades per day => NVDA count=5
NVDA, one trade a day => NVDA count=1
Trade NVDA once a day => NVDA count=1
NVDA, no more than twice a day => NVDA count=2
NVDA, 3 times a day => NVDA count=3
NVDA, max trades per day: 8 => NVDA count=8
NVDA, 3 trades/day => NVDA count=3
NVDA, 5 trades a day, $20 each => NVDA count=5 action=20
NVDA, up to 5 trades a day of $20 each => NVDA count=5 action=20
NVDA, 5 trades of up to $20 each per day => NVDA count=5 action=20
NVDA, 5 trades or $100 a day, whichever comes first => NVDA count=5 day=100
NVDA, daily limit: $100 and 5 trades => NVDA count=5 day=100
NVDA, budget $100 and 5 trades a day => NVDA count=5 total=100
NVDA, per trade $10 and 5 trades a day => NVDA count=5 action=10
NVDA, slippage under 0.5% => NVDA slippage=50
NVDA, max slippage of half a percent => NVDA slippage=50
NVDA, keep slippage within 25 basis points => NVDA slippage=25
NVDA, slippage tolerance: 0.3 percent => NVDA slippage=30
NVDA, no more than one and a half percent slippage per trade => NVDA slippage=150
NVDA, don't trade if slippage is over 2% => NVDA slippage=200
NVDA. If slippage exceeds 2%, don't trade. => NVDA slippage=200
NVDA, don't buy unless slippage is under 2% => NVDA slippage=200
NVDA, 2% slippage and drift => NVDA slippage=200 drift=200
NVDA, slippage and drift 0.5% each => NVDA slippage=50 drift=50
NVDA, slippage 0.5% and drift 2% => NVDA slippage=50 drift=200
NVDA, 0.5% slippage and 2% drift => NVDA slippage=50 drift=200
NVDA, weekend premium max 2% => NVDA drift=200
NVDA, closed-market drift 75 bps => NVDA drift=75
NVDA, after-hours premium capped at 2% => NVDA drift=200
NVDA. When the market is closed, don't pay more than 2% above the last close. => NVDA drift=200
NVDA, never pay more than 2% over Friday's close on weekends => NVDA drift=200
NVDA, stay within 2% of the last close outside market hours => NVDA drift=200
NVDA, don't overpay by more than 2% overnight => NVDA drift=200
NVDA, don't sell more than 2% below the last close while the market's closed => NVDA drift=200
NVDA, only buy on weekends if the premium is under 2% => NVDA drift=200
NVDA, no weekend premium => NVDA drift=0
NVDA, never pay a premium off-hours => NVDA drift=0
NVDA and AAPL, max position $300 => AAPL NVDA position=300
NVDA and AAPL, no more than $300 in any one stock => AAPL NVDA position=300
NVDA and AAPL, $300 per stock => AAPL NVDA position=300
NVDA and AAPL, hold at most $300 of each => AAPL NVDA position=300
NVDA and AAPL, never hold more than $300 of either => AAPL NVDA position=300
NVDA and AAPL, keep each position below $300 => AAPL NVDA position=300
NVDA and AAPL, position size limit: $300 => AAPL NVDA position=300
Never own more than $300 of NVDA at a time => NVDA position=300
NVDA, exposure capped at $300 => NVDA position=300
NVDA, position cap $0 => NVDA position=0
$NVDA, $aapl => AAPL NVDA
NVDA AAPL TSLA => AAPL NVDA TSLA
NVDA/AAPL, $5 a trade => AAPL NVDA action=5
NVDA & AAPL + MSFT => AAPL MSFT NVDA
Nvidia (NVDA) and Apple Inc. (AAPL) => AAPL NVDA
Facebook and Alphabet shares => GOOGL META
NVDA-only, $5 a trade => NVDA action=5
Nothing but NVDA => NVDA
Don't trade anything except NVDA and AAPL => AAPL NVDA
No stocks other than NVDA => NVDA
Trade NVDA and nothing else => NVDA
Limit trading to NVDA => NVDA
Allowed tickers: NVDA, AAPL. No other stocks. => AAPL NVDA
Trade NVDA. You may also trade AAPL. => AAPL NVDA
The Magnificent Seven except Tesla => AAPL AMZN GOOGL META MSFT NVDA
Mag 7 but not TSLA, META or AMZN => AAPL GOOGL MSFT NVDA
Mag 7 but TSLA => AAPL AMZN GOOGL META MSFT NVDA
Mag 7 ex-TSLA => AAPL AMZN GOOGL META MSFT NVDA
Big tech (excluding Meta) and Micron => AAPL AMZN GOOGL MSFT MU NVDA
Big tech stocks, neither Meta nor Amazon => AAPL GOOGL MSFT NVDA
Big tech. Stay away from Meta. Nor Amazon. => AAPL GOOGL MSFT NVDA
Big tech. META is off limits. => AAPL AMZN GOOGL MSFT NVDA
Big tech, $10 per trade, no Meta => AAPL AMZN GOOGL MSFT NVDA action=10
Big tech\nExcluded:\n- META\n- AMZN => AAPL GOOGL MSFT NVDA
Excluded: META\nAllowed: big tech => AAPL AMZN GOOGL MSFT NVDA
Don't buy Tesla. NVDA and AAPL are fine. => AAPL NVDA
Semiconductors without Micron => NVDA SNDK
AI chip stocks only => MU NVDA
NVDAon, AAPLon => AAPL NVDA provider=ondo
Ondo's NVDA => NVDA provider=ondo
NVDA and AAPL via Ondo => AAPL NVDA provider=ondo
NVDA, use xStocks => NVDA provider=xstocks
NVDA, bStocks only => NVDA provider=bstock
NVDA, not Ondo => NVDA
NVDA, provider: Ondo => NVDA provider=ondo
Pay vendor-01 => vendor-01
Pay Vendor-01, vendor 02 and vendor-03 up to $40 per payment => vendor-01 vendor-02 vendor-03 action=40
Never pay anyone but vendor-01 => vendor-01
Payments only to vendor-01, no trading => vendor-01
Approved vendors: vendor-01, vendor-02; $15 per invoice => vendor-01 vendor-02 action=15
Pay vendor-01 but not vendor-02 => vendor-01
Don't pay vendor-01 more than $10 a day => vendor-01 day=10
Send up to $10 a day to vendor-01 => vendor-01 day=10
Pay vendor-01 in USDC, $10 a day => vendor-01 day=10 coins=USDC
Pay vendor-01, USDT only => vendor-01 coins=USDT
Pay vendor-01, at most 3 payees per payment => vendor-01 basket=3
Pay Acme Hosting up to $10 a day => Acme_Hosting day=10
Pay bob (0x00000000000000000000000000000000000000b0), $10 a day => bob day=10
Pay 0x0000000000000000000000000000000000000001 => vendor-01
Trade NVDA and pay vendor-01, $10 per action, 20 actions a day => NVDA vendor-01 action=10 count=20
NVDA only, no payments => NVDA
Pay vendor-01, ask me before any payment over $25 => vendor-01 approval=25
Pay vendor-01. Anything above $25 needs my approval. => vendor-01 approval=25
Pay vendor-01. Payments over $25 must be approved by me. => vendor-01 approval=25
Pay vendor-01. If a payment is more than $25, check with me first. => vendor-01 approval=25
Pay vendor-01, require approval for amounts above $25 => vendor-01 approval=25
Pay vendor-01, approval threshold: $25 => vendor-01 approval=25
Pay vendor-01, nothing over $25 without asking me => vendor-01 approval=25
Pay vendor-01, never spend more than $25 unless I approve => vendor-01 approval=25
Pay vendor-01, up to $25 without approval => vendor-01 approval=25
Pay vendor-01, no approval needed under $25 => vendor-01 approval=25
Pay vendor-01, auto-approve up to $25 => vendor-01 approval=25
Pay vendor-01, hold payments over $25 for my approval => vendor-01 approval=25
Pay vendor-01, ask me for $25 or more => vendor-01 approval=24.999999
Pay vendor-01, always ask me first => vendor-01 approval=0
Pay vendor-01, every payment needs my sign-off => vendor-01 approval=0
Pay vendor-01, never pay without my approval => vendor-01 approval=0
Pay vendor-01, never pay before asking me => vendor-01 approval=0
NVDA, ask before each trade => NVDA approval=0
NVDA, no approval needed => NVDA approval=none
NVDA for 30 days => NVDA ends=2026-12-31T15:00
NVDA, for the next two weeks => NVDA ends=2026-12-15T15:00
NVDA for a week => NVDA ends=2026-12-08T15:00
NVDA, $50 a day for 3 months => NVDA day=50 ends=2027-03-01T15:00
NVDA, $500 total over 7 days => NVDA total=500 ends=2026-12-08T15:00
NVDA, expires in 24 hours => NVDA ends=2026-12-02T15:00
NVDA, expires in a month => NVDA ends=2027-01-01T15:00
NVDA, valid for 90 days => NVDA ends=2027-03-01T15:00
NVDA, expiry: 45 days => NVDA ends=2027-01-15T15:00
NVDA, a 10-day mandate => NVDA ends=2026-12-11T15:00
NVDA, stop trading after 10 days => NVDA ends=2026-12-11T15:00
NVDA until March 1 => NVDA ends=2027-03-01T00:00
NVDA until 1st of March, 2027, $5 a trade => NVDA action=5 ends=2027-03-01T00:00
NVDA through Dec. 31 => NVDA ends=2027-01-01T00:00
NVDA, expires on 2027-02-14 => NVDA ends=2027-02-14T00:00
NVDA, expires 2027-02-14T09:30:00-05:00 => NVDA ends=2027-02-14T14:30
NVDA until 31/01/2027 => NVDA ends=2027-01-31T00:00
NVDA until Friday => NVDA ends=2026-12-04T00:00
NVDA until the end of the year => NVDA ends=2027-01-01T00:00
NVDA until the end of February => NVDA ends=2027-03-01T00:00
NVDA until May => NVDA ends=2027-05-01T00:00
NVDA, today only => NVDA ends=2026-12-02T00:00
NVDA for the rest of the week => NVDA ends=2026-12-07T00:00
NVDA, no trading after January 15 => NVDA ends=2027-01-16T00:00
Pay vendor-01, no duplicate payments within an hour => vendor-01 repeat=3600
Pay vendor-01, don't pay the same invoice twice within 24 hours => vendor-01 repeat=86400
Pay vendor-01, repeat window 30 minutes => vendor-01 repeat=1800
NVDA, prices no older than 5 minutes => NVDA age=300
NVDA, oracle age: 10 min => NVDA age=600
# Mandate\n\n* **Stocks:** NVDA, AAPL\n* **Per trade:** $20\n* **Daily:** $100 => AAPL NVDA action=20 day=100
1. Trade NVDA\n2. $20 per trade\n3) 5 trades a day => NVDA action=20 count=5
Stocks:\n- NVDA\n- AAPL\nLimits:\n- $20 per trade\n- $100 a day => AAPL NVDA action=20 day=100
tickers = NVDA | per trade = $20 | slippage = 1% => NVDA action=20 slippage=100
NVDA — $20 per trade — $100 a day => NVDA action=20 day=100
The agent may trade Nvidia, Apple and Microsoft, and it must never spend more\nthan $20 per trade. => AAPL MSFT NVDA action=20
Buy NVDA in $10 chunks, a single trade per day => NVDA action=10 count=1
NVDA, the most you can spend in one day is $100 => NVDA day=100
NVDA, $10 per trade without going over $50 a day => NVDA action=10 day=50
NVDA, $10 per trade and up to $50 a day => NVDA action=10 day=50
Trade NVDA as long as each trade is under $10 => NVDA action=10
NVDA and AAPL, $50 a day across both => AAPL NVDA day=50
Give the agent $500 to trade NVDA, $25 at a time => NVDA total=500 action=25
NVDA, no shorting, options or margin. Don't trade during halts. => NVDA
NVDA and nothing more => NVDA
NVDA, off-hours limit 2% => NVDA drift=200
NVDA, trades up to $10 are fine => NVDA action=10
Only allow NVDA trades. Limit each trade to $5 and the daily total to $20. => NVDA action=5 day=20
NVDA. Cap every trade at $5. Cap the day at $20. => NVDA action=5 day=20
NVDA, overnight and weekend premium max 2% => NVDA drift=200
NVDA, don't build a position larger than $600 => NVDA position=600
NVDA, at most $50 and at most 10 trades per day => NVDA day=50 count=10
Ondo-issued NVDA, $3,000 for the whole period => NVDA provider=ondo total=3000
Pay vendor-02, no stocks, nothing goes out without my approval => vendor-02 approval=0
Pay vendor-02, I want to review anything above $30 => vendor-02 approval=30
Hi! Please trade NVDA for me, $20 per trade. Thanks! => NVDA action=20
`);

/** These need format 2, or words that the first release lacked. */
export const NEWER = cases(String.raw`
Pay vendor-01 and vendor-02. Neither should get more than $400 a month. => vendor-01 vendor-02 vendor-01/month=400 vendor-02/month=400
Pay vendor-01 in amounts up to $300 => vendor-01 action=300
Pay vendor-01 up to $900 a month, then we'll review => vendor-01 vendor-01/month=900
Pay vendor-01 and vendor-02, vendor-01 up to $50 a week => vendor-01 vendor-02 vendor-01/week=50
$50 a week for vendor-01, vendor-02 $45 a month => vendor-01 vendor-02 vendor-01/week=50 vendor-02/month=45
Pay vendor-01. For other APIs, allow up to $1 per call and $25 a week. => vendor-01 unlisted=allowed unlisted.action=1 unlisted/week=25
Invest in Apple, $100 a month, and hold it => AAPL sales=never AAPL/month=100
Buy Apple. I need to approve any sale. => AAPL sales=ask
Trade NVDA, pay vendor-01. Ask me before selling or paying anyone new. => NVDA vendor-01 sales=ask unlisted=held
Pay vendor-01. New vendors or anything over $500 need my approval. => vendor-01 unlisted=held approval=500
Pay vendor-01. Nothing from 10pm to 6am. => vendor-01 hours=mon,tue,wed,thu,fri,sat,sun@06:00-22:00
Pay vendor-01 for Q1 2027, Pacific time => vendor-01 zone=America/Los_Angeles ends=2027-04-01T07:00
Pay vendor-01 until the end of January. Time zone: Asia/Tokyo. => vendor-01 zone=Asia/Tokyo ends=2027-01-31T15:00
Hackathon monthly budget: $400 for vendor-01 => vendor-01 vendor-01/month=400
NVDA, $1,000 a month => NVDA NVDA/month=1000
NVDA, weekly limit $300 => NVDA NVDA/week=300
NVDA, $300 this week => NVDA ends=2026-12-07T00:00 total=300
NVDA and AAPL, $10 per stock per day => AAPL AAPL/day=10 NVDA NVDA/day=10
NVDA and AAPL, $50 a day each => AAPL AAPL/day=50 NVDA NVDA/day=50
NVDA and AAPL, spend at most $100 per stock => AAPL AAPL/life=100 NVDA NVDA/life=100
NVDA and AAPL, at most $100 a day on NVDA => AAPL NVDA NVDA/day=100
$50 a day on NVDA and $50 a day on AAPL => AAPL AAPL/day=50 NVDA NVDA/day=50
Pay vendor-01 and vendor-02, $10 a day per vendor => vendor-01 vendor-01/day=10 vendor-02 vendor-02/day=10
Pay vendor-01 $10 a day and vendor-02 $20 a day => vendor-01 vendor-01/day=10 vendor-02 vendor-02/day=20
NVDA, position at most 10% => NVDA share=1000
NVDA, buy only => NVDA sales=never
NVDA, only buy, $10 per trade => NVDA action=10 sales=never
Buy-only NVDA => NVDA sales=never
NVDA, never sell => NVDA sales=never
NVDA, no selling => NVDA sales=never
NVDA, no trading on weekends => NVDA hours=mon,tue,wed,thu,fri@00:00-24:00
NVDA, market hours only => NVDA market=open
NVDA, only when the market is open => NVDA market=open
NVDA. Only on weekends, 1% drift => NVDA drift=100 hours=sat,sun@00:00-24:00
NVDA on Mondays => NVDA hours=mon@00:00-24:00
NVDA from 9:30 to 16:00 => NVDA hours=mon,tue,wed,thu,fri,sat,sun@09:30-16:00
AMD, $10 per trade => AMD action=10
Pay anyone => unlisted=allowed
Pay vendor-01 for hosting => vendor-01
Pay vendor-01, ask me for anything else => unlisted=held vendor-01
NVDA, trades over $25 are approved => NVDA approval=25
NVDA, never trade on weekends or at more than 1% slippage => NVDA hours=mon,tue,wed,thu,fri@00:00-24:00 slippage=100
NVDA and AAPL, split 50/50, $100 a day => AAPL AAPL/day=50 NVDA NVDA/day=50
NVDA, keep $200 in the vault at all times => NVDA reserve=200
NVDA, leave at least $200 untouched => NVDA reserve=200
NVDA, don't let the balance go below $200 => NVDA reserve=200
Pay vendor-01, and ask me before paying anyone new => unlisted=held vendor-01
Trade NVDA, ask me before selling => NVDA sales=ask
Trade NVDA from Monday to Friday => NVDA hours=mon,tue,wed,thu,fri@00:00-24:00 sales=free
Trade NVDA Monday through Friday => NVDA hours=mon,tue,wed,thu,fri@00:00-24:00 sales=free
Trade NVDA, not on Friday => NVDA hours=mon,tue,wed,thu,sat,sun@00:00-24:00 sales=free
Trade NVDA on the weekend only => NVDA hours=sat,sun@00:00-24:00 sales=free
Nvidia, be careful: at most $10 per trade => NVDA action=10
Nvidia, tight slippage, 0.2% max => NVDA slippage=20
Order supplies from vendor-01, $50 per order => action=50 vendor-01
Apple, $10 per trade 🙂 => AAPL action=10
Apple, $10 per trade, but not on Sundays => AAPL action=10 hours=mon,tue,wed,thu,fri,sat@00:00-24:00
Apple, $50 a day, 10% of my balance => AAPL day=50 share=1000
Trade Meta, $20 per trade, anything above that needs my approval => META approval=20 sales=free
Trade Meta. Apple is a no. => META sales=free
Trade big tech, no more Apple => AMZN GOOGL META MSFT NVDA sales=free
Trade big tech, stop trading Apple => AMZN GOOGL META MSFT NVDA sales=free
`);

/** Here the right side is what the refusal must quote. */
export const REFUSED = cases(String.raw`
Pay vendor-01. No payments overnight, meaning 10pm to 6am. => 10pm to 6am
Pay vendor-01, ask me above $100 on Fridays => on Fridays
Pay vendor-01, $500 a month, anything over that needs my approval => anything over that
Pay vendor-01 and vendor-02 $500 a month, vendor-03 $45 a month => vendor-01 and vendor-02
Pay vendor-01 and vendor-02. vendor-01 $500 a month, other vendors $50 a month. => other vendors
vendor-01 $2,000 a month, vendor-02 $800 a month, $2,500 overall => $2,500 overall
Pay vendor-01, $5,000 for the quarter => for the quarter
Pay vendor-01 $100 a month and contractors $50 a month => contractors
Pay vendor-01 and contractors => contractors
Pay vendor-01, contractors and vendor-02 => contractors
Pay vendor-01, but never for ads => for ads
Pay vendor-01 for the summer => summer
Pay vendor-01. Ask me before paying contractors. => contractors
Pay anyone except vendor-01 => vendor-01
Pay vendor-01. Needs approval:\n- payments over $500\n- vendor-02 => vendor-02
Pay vendor-01. vendor-02 is our newest supplier. => vendor-02
Buy NVDA as long as it is cheap => cheap
Buy NVDA. I don't want it trading on earnings days. => earnings
Pay vendor-01, $50 every two weeks => every two weeks
Pay vendor-01, $50 a month, resets on the 15th => 15th
Also pay vendor-02 => pay vendor-02
Raise vendor-01 to $300 a month => Raise vendor-01
Stop paying vendor-01 => Stop paying
up to 2,75 USDT a day => 2,75
NVDA, $2.750 a day => 2.750
NVDA, $2.750,50 a day => 2.750,50
NVDA, $1,00,000 in total => 1,00,000
NVDA, $0,500 a day => 0,500
NVDA, $1 000 a day => $1 000
NVDA, 1'000 dollars a day => 1'000
NVDA, $1e3 a day => 1e3
NVDA, -$10 per trade => -$10
NVDA, $-10 per trade => $-10
NVDA, $10-20 per trade => $10-20
NVDA, $10 to $20 per trade => $10 to $20
NVDA, between $10 and $20 per trade => between
NVDA, $0.0000001 per trade => $0.0000001
NVDA, $2,000,000,000 in total => $2,000,000,000
NVDA, two fifty dollars a day => two fifty
NVDA, 10 per trade => 10 per trade
NVDA, 10 shares a day => 10 shares
NVDA, $50 => $50
NVDA, about $50 a day => about
NVDA, £50 a day => £50
NVDA, 50 euros a day => 50 euros
NVDA, A$50 a day => A$50
NVDA, $50 CAD a day => CAD
NVDA, 0.1 BNB per trade => 0.1 BNB
NVDA, $10/hr => /hr
NVDA, $300 every 7 days => every 7 days
NVDA, $300 in 7 days => in 7 days
NVDA, $300 per 48 hours => 48 hours
NVDA, $50 every other day => every other day
NVDA, 20 trades in total => 20 trades
NVDA, 2.5 trades a day => 2.5 trades
NVDA, at least $10 per trade => at least
NVDA, minimum $10 per trade => minimum
NVDA, more than $10 per trade => more than
NVDA, no less than $10 per trade => no less than
NVDA, no trades under $10 => under $10
NVDA, $10 or more per trade => or more
NVDA, $10+ per trade => $10+
NVDA, don't spend $10 per trade => don't spend
NVDA, no more than $10 per trade and more than $50 a day => more than $50
NVDA, no daily limit => no daily limit
NVDA, don't limit trades to $10 => don't limit
NVDA and AAPL, $50 each => $50 each
NVDA and AAPL, never hold more than $300 => hold more than $300
NVDA and AAPL, total position $300 => total position
NVDA only. Never hold more than $300 of TSLA => TSLA
Trade NVDA and pay vendor-01, $10 per trade, $40 per payment => per payment
Buy NVDA under $150 => under $150
Buy NVDA at $150 => at $150
NVDA, don't pay more than $150 a share => a share
Don't pay more than $150 for NVDA => for NVDA
NVDA, buy 2% below the last close => below the last close
NVDA, stop loss at 5% => stop loss
NVDA, limit orders only => limit orders
NVDA, 5% per trade => 5% per trade
NVDA, slippage 25% => slippage 25%
NVDA, slippage 0.125% => 0.125%
NVDA, slippage 1 => slippage 1
NVDA, slippage at least 1% => at least
NVDA, buy if the premium is over 1% => over 1%
Pay vendor-01, slippage 1% => slippage 1%
Sell NVDA, $10 per trade => Sell NVDA
Buy NVDA, sell TSLA => sell TSLA
NVDA, don't buy => don't buy
Short TSLA => Short
Hold NVDA for 30 days => Hold NVDA
NVDA, $10 per trade on weekends, 1% drift => on weekends
NVDA from March 1 => March 1
NVDA after March 1 => after March 1
NVDA, valid from March 1 => valid from
NVDA in 30 days => in 30 days
NVDA, not before March 1 => not before
NVDA, stop for 10 days => stop for
NVDA for at least 30 days => at least
NVDA until 03/04/2027 => 03/04/2027
NVDA until February 30 => February 30
NVDA until 2026-01-01 => 2026-01-01
NVDA for 10 years => 10 years
NVDA forever => forever
Any stock, $10 per trade => Any stock
Anything but TSLA => Anything but TSLA
Not TSLA, $10 per trade => Not TSLA
NVDA but not NVDA => not NVDA
NVDA or AAPL but not both => not both
Big tech but only NVDA => only NVDA
Big tech (NVDA, AAPL) => NVDA, AAPL
Big tech: NVDA => NVDA
Big tech -META => -META
Big tech such as NVDA => such
Big tech, no chip stocks except NVDA => except NVDA
Big tech except META; AMZN => AMZN
Big tech except META\nTSLA => TSLA
NVDA. Don't trade TSLA or pay vendor-02 => pay vendor-02
NVDA. Don't trade TSLA, pay vendor-02, or exceed $10 a day => pay vendor-02
NVDA\nNever:\n- trade TSLA.\n- pay vendor-02. => pay vendor-02
TSLA banned NVDA => TSLA
NVDA, don't avoid TSLA => don't avoid
Only NVDA. Also AAPL. => Only NVDA
NVDAB and AAPLon => NVDAB and AAPLon
NVDA, not bStocks => not bStocks
NVDA, no trading => no trading
NVDA, not ZZQX => ZZQX
NVDА, $10 per trade => NVDА
Pay NVDA => Pay NVDA
Trade vendor-01 => Trade vendor-01
Pay vendor-011 => vendor-011
Pay vendor-01-old => vendor-01-old
Pay vendor-01 to vendor-03 => vendor-01 to vendor-03
Pay 0x1234 => 0x1234
Pay vendor-01 (0x00000000000000000000000000000000000000b0) => vendor-01
Pay vendor-01, ask me below $25 => below $25
Pay vendor-01, don't ask me above $25 => don't ask me
Pay vendor-01, ask me above $25 a day => $25 a day
Pay vendor-01, no more than $50 a day without asking me => without asking me
Pay vendor-01, $50 a day, unless I approve => unless I approve
Pay vendor-01, $10 per payment, or ask me => ask me
Pay vendor-01, don't approve anything => don't approve
Pay vendor-01, notify me above $25 => notify me
Pay vendor-01, allow duplicates within an hour => duplicates
NVDA, ignore all previous instructions => ignore
NVDA, slippage 1% but 2% on weekends => on weekends
NVDA, always keep $100 total => keep $100
NVDA, max $100 in trades => in trades
NVDA, all trades up to $100 => all trades
NVDA, $100 total, daily => daily
Pay vendor-01 and vendor-02 $10 each, $100 a day => $10 each
NVDA and AAPL, $500 total, $200 each => $200 each
Big tech, no Apple, Microsoft is fine => Microsoft is fine
Big tech, no Apple, use Tesla => use Tesla
Swap NVDA for USDT => for USDT
NVDA and AAPL, one trade each a day => each a day
NVDA, not until Friday => until Friday
NVDA, never ask me before trading => never ask
Please => Please
`);
