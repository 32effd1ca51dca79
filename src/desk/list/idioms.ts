// People's ways of asking, put as the few words that the grammar reads.
import type { Word } from "./words.ts";

const set = (words: string) => new Set(words.split(/\s+/));

/** Words that never change what is bought. */
export const FILLER = set(
  `please pls plz kindly buy get order purchase rent register renew grab add book reserve provision arrange source
   i we i'd we'd i'll we'll you could can would will should need needs needed want wanted like love me us the some of for
   with x × each apiece both all everything then but new at least total in spend spending keep it them they these those to
   is are be that that's it's : / = @ thanks thank thx cheers ta hi hey hello there morning ok okay oh so well too just only
   list shopping more extra additional let's lets go ahead gonna going also now today asap possible if worth qty quantity
   term duration full whole entire next coming upfront prepaid paid pay running run lasting valid good fine do mind
   cheapest cheap size sized plan plans package packages instance instances account accounts tier ones units pcs help looking following my our on here's here what gimme give send
   people users staff employees hires seats members colleagues person user registration your contract lease basis option version seat bucket buckets box boxes address addresses space
   style type compatible nice decent standard business personal company separate spare test staging dev second
   last reserved rented booked held kept either mainly initially right away immediately starting start by project trial who extend logs backups backup prod production testing web database db blog website main primary work sizes kind kinds out down afternoon evening madam faithfully yours dear team first firstly secondly lastly finally additionally ideally preferably really actual lot lots batch batches
   greetings best regards kind sincerely much very appreciated great yes sure alright quick needing lovely
   subscription subscriptions rental hosting service registered renewal brand fresh basic simple long period commitment committed billed billing cover covering coverage set up`,
);

const IDIOMS = Object.entries({
  "2": "a couple of|a couple|couple of|couple|a pair of|pair of",
  "6": "half a dozen|a half dozen|half dozen",
  "1": "a single|single|the other one|the other",
  "6 months": "half a year|a half year|half year",
  "18 months": "a year and a half|a year & a half|one and a half years",
  "2 weeks": "a fortnight",
  "1 year":
    "annual|a full year|a whole year|the year|the next year|the coming year|the whole year|the full year|the first year",
  "1 month": "a full month|a whole month|the month|the next month|the coming month|the first month|a trial month",
  a: "one single|another",
  "10 years": "a decade",
  "3": "a trio of",
  same: "to match|matching|likewise|ditto|just as long|as long|to go with it",
  "1 quarter": "the quarter|the next quarter",
  year: "year's|y|yr|more year|extra year|full year|whole year",
  month: "month's|mon|mo|m|more month|extra month|calendar month",
  months: "more months|extra months|full months|whole months|further months|additional months|calendar months",
  years: "more years|extra years|full years|whole years|further years|additional years",
  "100": "a hundred|one hundred",
  email: "mail|e mail",
  and: "as well as|along with|together with|in addition to|followed by",
  please: `as well|sort out|sort me out|set up|set me up|set us up|spin up|pick up|throw in|sign me up|sign us up|hook me up|
     good evening|quick one|quick 1|no rush|no hurry|no worries|no extras|no frills|nothing fancy|nothing more|ending in|if that's not too much trouble|if it's not too much trouble|don't need anything else|no hosting|that's all|if you don't mind|may i have|may we have|may i|like to have|love to have|let me have|let us have|let's have|you have|you've got|hi everyone|can i have|could i have|can we have|could we have|i'll have|we'll have|i'll take|we'll take|i'm after|we're after|
     i'm looking|we're looking|i am looking|we are looking|i'm going|we're going|up front|in advance|to start with|to start|
     to begin with|for now|when you can|when you get a chance|while you're at it|good morning|good afternoon|
     thanks a lot|many thanks|would be great|that'd be great|put in an order|place an order|don't forget|nothing else`,
  medium: "mid range|midrange|middle|mid size|mid sized|midsize|midsized|mid|med",
  large: "big|bigger|larger|biggest|largest",
  small: "little|tiny|smaller|smallest|entry level",
})
  .flatMap(([meant, said]) => said.split(/\|\s*/).map((one) => ({ said: one.split(" "), meant: meant.split(" ") })))
  .sort((a, b) => b.said.length - a.said.length);

/** Twice over, since one idiom can be part of another: "half a yr". */
export const plainly = (words: readonly Word[]): Word[] => rewritten(rewritten(words));

function rewritten(words: readonly Word[]): Word[] {
  const plain: Word[] = [];
  for (let index = 0; index < words.length;) {
    const idiom = IDIOMS.find(({ said }) => said.every((text, at) => words[index + at]?.text === text));
    const [first, last] = [words[index]!, words[index + (idiom?.said.length ?? 1) - 1]!];
    plain.push(...(idiom?.meant.map((text) => ({ text, start: first.start, end: last.end })) ?? [first]));
    index += idiom?.said.length ?? 1;
  }
  return plain;
}
