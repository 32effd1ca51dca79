// Words that the grammar passes over, or reads broadly, where the owner may have meant only a part: some of the invoices,
// some of a stock, or a sum and not one payment.
import { listOf, quote } from "../../core/text.ts";
import type { Reading } from "./parse.ts";
import { KINDS, PAYEE } from "./patterns.ts";

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const SOME = anyOf(`
  verified vetted valid legitimate (?:pre.?)?(?:approved|authori[sz]ed|cleared|agreed) official recogni[sz]ed registered
  known trusted familiar established eligible applicable relevant proper appropriate acceptable permissible permitted real
  actual essential necessary needed required important major primary main core key basic ordinary typical common usual
  regular normal standard routine everyday recurring standing fixed existing current outstanding pending due owed
  upcoming future completed selected chosen picked preferred favou?red designated specific particular popular modest tiny`);
const AND_SOME = `${SOME}(?:(?:,| and| or) ${SOME})*`;

/** "Verified invoices", "verified AWS invoices" and "invoices that are verified". */
const someOf = (nouns: string): RegExp =>
  new RegExp(
    `(?<![\\w-])(${AND_SOME}) (?:(?!(?:to|for|on|by|with|the|an?|any|all|each|every|per)\\b)[\\w-]+ )?${nouns}\\b|\\b${nouns} (?:(?:from|to|for) [^.,;]{1,30} )?(?:that|which) (?:is|are) (${AND_SOME})\\b`,
    "gi",
  );

const SOME_PAYMENTS = someOf(`(?:(?:${KINDS}|cost|fee|subscription)s|invoice|bill)`);
const SOME_PAYEES = someOf(`(?:${PAYEE}|api|service|provider)(?:e?s)?`);

/** A list of payees says which are "trusted". Nothing says so of invoices, or of payees that no list has. */
export function qualifierNotes(text: string, paysUnlisted: boolean): string[] {
  const found = [SOME_PAYMENTS, ...(paysUnlisted ? [SOME_PAYEES] : [])].flatMap((pattern) => [
    ...text.matchAll(pattern),
  ]);
  const words = new Set(found.map(([, before, after]) => quote((before ?? after ?? "").toLowerCase())));
  return words.size === 0
    ? []
    : [
        `The contract cannot tell which payments or payees are ${listOf([...words])}, so nothing is limited by that. To check each yourself, write "I approve every payment".`,
      ];
}

const DEGREE = "(?:completely|entirely|fully|totally|wholly|quickly|immediately)";
const PART_AFTER = new RegExp(
  `^ (?:(?!at )\\w+ |out of )?(?:all\\b(?! ?(?:sales|times))|everything|both|much|out$|in full|right away|straight away|${DEGREE})`,
  "i",
);
const PART_BEFORE = new RegExp(`(?:${DEGREE}|(?:n't|not) always) $`, "i");

/** "Don't sell all of it" allows some sales, and "you can sell some of it" does not allow all. */
export function isOfSomeSales({ span, facts }: Reading): boolean {
  const [verb, rule] = [span.find("sell"), facts.find((fact) => fact.says === "sales")];
  if (!verb || !rule || rule.implied) return false;
  const [before, after] = [span.text.slice(span.before?.end, verb.start), span.text.slice(verb.end, span.after?.start)];
  if (rule.sales === "free" || rule.sales === "charged")
    return /^ (?:some|a (?:little|portion|slice)|part)\b(?! or all)/i.test(after);
  return (
    PART_AFTER.test(after.trimEnd()) || PART_BEFORE.test(before) || /\b(?:whole|entire|full|all of)\b/i.test(span.words)
  );
}

/** The subject of "when … exceeds". */
const WHAT_EXCEEDS =
  /\b(?:when(?:ever)?|once|if|after|before|until|as soon as|should|let) (.{1,60}?)(?: (?:ever|would|will|is going to|has|have))*(?: (?:exceeds?|exceeded|tops?|pass(?:es)?|cross(?:es)?|surpass(?:es)?|breach(?:es)?|hits?|reach(?:es)?)|(?:'s| (?:is|are|go|goes|gone|gets?|grows?|runs?|climbs?|rises?|comes? to))(?: (?:over|above|past|beyond|(?:more|higher|greater) than|at least))?) \$?\d/i;
const ONE_ACTION = new RegExp(
  `\\b(?:(?!expenses)(?:${KINDS})s?|it|they|one|that$|this$|(?:some|any)thing|an?|any|each|every|single|amount|cost|price|size|value|figure|number|ticket)\\b`,
  "i",
);
const A_SUM =
  /(?:'ve|'s| ha(?:s|ve)) (?:already )?(?:spent|paid|used|invested)\b|\b(?:running|cumulative|so far|(?:the|our|my|its) (?:tab|tally))\b/i;

/** "Ask me when the tab exceeds $5,000" is about a sum, and "when NVDA exceeds $500" about a price. */
export function isOfNoOneAction({ span, facts }: Reading, hasStocks: boolean): boolean {
  if (!facts.some((fact) => fact.says === "limit" && fact.field === "limits.approvalAboveUsd" && fact.value))
    return false;
  if (A_SUM.test(span.words)) return true;
  const [, subject] = WHAT_EXCEEDS.exec(span.words) ?? [];
  if (!subject || span.has("perAction", "atOnce", "each")) return false;
  return !ONE_ACTION.test(subject) || (hasStocks && /\bprice\b/i.test(subject));
}
