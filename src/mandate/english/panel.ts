// Who approves. Where a text names approvers, the grammar reads "me" in their place, so every way to ask the owner asks them too.
import type { Address } from "viem";
import { parseAddress } from "../../core/address.ts";
import { messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { type Approver, nameKey } from "../file.ts";
import type { Place } from "./lexeme.ts";
import { CLAUSE_END, CONSENT } from "./patterns.ts";

/** Words that name approvers, or say how many of them must agree, or both. */
export interface Panel extends Place {
  accounts?: Approver[];
  quorum?: number | "all" | "most";
  /** The quorum comes only from an "and" or an "or". */
  implied?: boolean;
  /** What the grammar reads in their place. */
  standIn: string;
  fault?: string;
}

type Book = ReadonlyMap<string, Address>;

const NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const COUNT = `(?:[1-9]|${NUMBERS.join("|")})`;
const YES = `(?:${CONSENT.replace(" ?", "[ -]?")}|oks?|okay|yes(?:es)?|votes?)`;
const OWNER = "(?:me|myself|i|mine|my own|(?:the )?owner)";
const OFFICER =
  "(?:c[efot]o|controller|treasurer|(?:co-? ?)?founder|(?:business )?partner|accountant|bookkeeper|(?:finance|ops|operations|office|general) (?:lead|director|manager|team)|head of \\w+|manager|director|boss|wife|husband|spouse|board|finance|legal|accounting|management)";
const OUR = "(?:(?:our|my|the|an?) )";
const ADDRESS = "0x[0-9a-z]+";
const PEOPLE = "(?:approvers?|signers?|signatories|people|founders|directors|partners)";
const OF_THEM = `(?: (?:out )?of (?:the |these |those |our )?(?:${COUNT}(?: of (?:them|us))?|them|us|these|those|following)|-of-${COUNT})`;
const HOW_MANY = `(?:(?:any|at least|just|only|we(?= (?:both|all))) )?(?:${COUNT}|both|all(?: ${COUNT})?|either(?: one)?|any|(?:a |the )?majority)`;
const APPROVE = "(?:approves?|(?:co-?|counter)?signs?(?: off)?|agrees?|ok|okay|confirms?|says? yes)";
const WITH = "(?:and|or|&|plus|as well as)";
const MUST = "(?:must|can|may|should|will|(?:has|have|needs?) to)";

/** After these words, a name can only be an approver's. */
const LEAD = new RegExp(
  `(?:\\bask(?:s|ing)?|\\b(?:${YES}|approved|signed(?: off)?|ok'?e?d|okayed|co-?signed|confirmed|reviewed|authori[sz](?:ed|ation)|review)(?: jointly| (?:is |are )?(?:needed|required))?(?: from| by| of|:| \\(|,(?= (?:me|mine) and))|\\b(?:check(?:s|ing)?(?: in)?|confirm|clear (?:it|them)) with|\\b(?:needs?|requires?|(?:waits?|held|hold(?: it| them)?) for))[ ]?$`,
  "i",
);
/** So it can before these. */
const TRAIL = new RegExp(`^(?: (?:both|all|each))?(?: ${MUST}| to)?(?: (?:both|all|each))? ${APPROVE}\\b`, "i");
const DECLARES = new RegExp(
  `(?:\\b(?:the|our|my) )?(?:\\b${COUNT} )?\\b(?:approvers?|signers?|signatories)(?: (?:are|is|will be):?|:| =| -|,| \\()?\\s?(?:[-*•] )?$`,
  "i",
);
const DECLARED = /^ (?:am|are|is|as|will be) (?:(?:the|our|my|an) )?(?:only )?(?:approvers?|signers?|signatories)\b/i;
const SO_DOES = /\b(?:so|as) (?:does|do|must|should) $/i;
const ALSO =
  /^(?: also\b|[^.;,]{0,50}\b(?:too|as well(?! as)|with me|(?:as well as|in addition to|on top of|besides|next to|alongside|and) (?:mine|(?:\w+ ){0,2}(?:by|from) me|me|my \w+))\b)/i;
const SO_DO_I = /^[^.;]{0,55}\b(?:(?:so|as) (?:do|must|should) I|and me too)\b/i;
const COSIGNS = /^(?:'s| [a-z]+){0,2} (?:co-?|counter-?)sign/i;
const ALSO_BEFORE = /\balso (?:needs?|requires?|ask|get|check with)\b[^.;,]{0,25}$/i;
/** Between these two, names have no verb: "me plus the CFO on anything above $1,200". */
const IS_OPENING = /(?:^|[.;,\n] ?|\bit's )$/i;
const ON_AMOUNT = /^ (?:on|for) (?:[a-z]+ ){1,2}(?:over|above) \$[\d,.]+k?(?:$|[,.;\n])/i;
const PAYS = /\b(?:pay|paying|payments? to|payees?:?) (?:only )?$/i;
const IS_PAID = /^\)? (?:(?:can|may) (?!approve|sign|ok)|gets?\b|is paid|(?:up to |max )?\$)/i;

const escaped = (name: string): string => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const WORD = (source: string) => `(?<![\\p{L}\\p{N}$-])(?:${source})(?![\\p{L}\\p{N}]|-\\p{L})`;

/** One approver. Its groups are a name with an address, a bare address, a known name, and an officer who has no address. */
function memberPattern(book: Book): string {
  const known = [...book.keys()].toSorted((a, b) => b.length - a.length).map(escaped);
  const named = `("[^"]+"|${OFFICER}|(?!(?:ask|from|by|with|and|or|of|both|either|are|is|approvers?|signers?)\\b)\\p{L}[\\p{L}\\p{N}_.-]*)(?: \\(| at | ?= ?)(${ADDRESS})\\)?`;
  const person = `${named}|(${ADDRESS})|"?(${known.join("|") || "(?!)"})"?(?: \\(${OUR}?${OFFICER}\\)|, ${OUR}${OFFICER}(?=[,.;]))?`;
  return WORD(`${OUR}?(?:${OFFICER},? )??(?:${person})|${OUR}?(${OFFICER})|${OWNER}|my(?= (?:${YES} )?${WITH} )`);
}

function quorumOf(words: string): Panel["quorum"] {
  const text = words.toLowerCase();
  if (/^(?:we )?(?:both|all|unanim)/.test(text)) return "all";
  if (text.includes("majority")) return "most";
  const count = new RegExp(`\\b${COUNT}\\b`).exec(text)?.[0];
  return count ? Number(count) || NUMBERS.indexOf(count) + 1 : /dual|second/.test(text) ? 2 : 1;
}

function accountOf([, name, address, bare, known, officer]: RegExpExecArray, book: Book): Approver {
  if (officer)
    throw new Error(`${quote(officer)} is not a known approver. Give its address, as in --approver NAME=0x….`);
  const [digits, given] = [address ?? bare, book.get(nameKey(known ?? name ?? ""))];
  if (!digits) return given ?? "owner";
  if (given && given !== parseAddress(digits))
    throw new Error(`${quote(name!)} already stands for ${given}. Use that address, or another name.`);
  return parseAddress(digits);
}

/** "Me", in the case that the sentence needs. */
function standInFor(words: string, after: string): string {
  if (new RegExp(`(?:'s|\\bmy) ${YES}\\b`, "i").test(words)) return "my approval";
  if (new RegExp(`^ ${YES}`, "i").test(after) && !/^ (?:ok|sign.?off)\b/i.test(after)) return "my";
  if (words.endsWith("'s")) return new RegExp(`^ ${YES}`, "i").test(after) ? "my" : "my approval";
  return new RegExp(`^ (?:${MUST}|have|has|${APPROVE})\\b`, "i").test(after) ? "I" : "me";
}

/** "Me and the CFO", "any two of Ana, Bo and Cy", "Approvers: Ana, Bo". `declared` gains the names that have an address beside them. */
function namedPanels(text: string, book: Book, others: ReadonlySet<string>, declared: Map<string, Address>): Panel[] {
  const member = memberPattern(book);
  const one = `${member}(?:'s)?(?:(?<='s|my) ${YES}(?= ${WITH} ))?`;
  const joint = "(?:,? (?:and|or|&|plus|as well as) (?:(?:one )?from |by )?|, | ?[/+] ?|\\n[-*•] )";
  const lead = `(?:${WORD(HOW_MANY)}${OF_THEM}?(?: (?:${PEOPLE}|${YES}))?(?: (?:out of|of|from|among)|:|,| \\()? ?)?`;
  const pattern = new RegExp(
    `(?<lead>${lead})(?<list>${one}(?:${joint}${one}){0,15})(?<all> (?:both|all|together|jointly)\\b)?`,
    "giu",
  );
  return [...text.matchAll(pattern)].flatMap((match): Panel | [] => {
    const { lead: count = "", all } = match.groups!;
    const around = text.slice(Math.max(match.index - 60, 0), match.index);
    const declares = DECLARES.exec(around)?.[0];
    let list = match.groups!.list!;
    // In "ask me, 0x… gets $5", the comma parts two clauses.
    if (!declares && !count && !/ (?:and|or|&) /i.test(list)) list = list.split(/, (?!our|my|the)|\n/)[0]!;
    let end = match.index + count.length + list.length + (list === match.groups!.list ? (all?.length ?? 0) : 0);
    const after = text.slice(end, end + 80);
    const members = [...list.matchAll(new RegExp(member, "giu"))];
    const people = members.filter((groups) => groups.slice(1).some(Boolean));
    const isDeclared = DECLARED.exec(after)?.[0];
    const isPlaced =
      declares ||
      isDeclared ||
      LEAD.test(around + count) ||
      LEAD.test(around) ||
      TRAIL.test(after) ||
      (list.endsWith("'s") && new RegExp(`^ ${YES}`, "i").test(after));
    const isOnlyApprover = people.some(([, , , , known]) => known && !others.has(nameKey(known)));
    if ((people.length === 0 && !declares && !isDeclared) || !(isPlaced || isOnlyApprover)) return [];
    if ((IS_PAID.test(after) || PAYS.test(around)) && !isOnlyApprover) return [];

    // "…, and so does the CFO" and "the CFO must approve too" are besides the owner.
    const soDoes = SO_DOES.exec(around)?.[0];
    const joinsOwner =
      people.length === members.length &&
      (soDoes !== undefined ||
        ALSO.test(after) ||
        SO_DO_I.test(after) ||
        COSIGNS.test(after) ||
        /co-?signed by $/i.test(around) ||
        ALSO_BEFORE.test(around));
    const start = match.index - ((declares ?? soDoes)?.length ?? 0);
    end += isDeclared?.length ?? 0;
    const or = /\bor\b|\//i.test(list);
    const isList = Boolean(declares ?? isDeclared);
    const asks = new RegExp(YES, "i").test(count) || (IS_OPENING.test(around) && ON_AMOUNT.test(after));
    const standIn = isList || soDoes ? "approvers" : asks ? "my approval" : standInFor(list, after);
    const stated = count ? quorumOf(count) : all || (joinsOwner && !or) ? "all" : undefined;
    const implied = members.length === 1 || or ? 1 : isList ? undefined : "all";
    const panel: Panel = { start, end, standIn, quorum: stated ?? implied, implied: !stated };
    try {
      if (or && (joinsOwner || / (?:and|&|plus) /i.test(list)))
        throw new Error(
          'every approver has one vote, and none counts for more. Write, say, "any two of Ana, Bo and me".',
        );
      const accounts = members.map((groups) => accountOf(groups, book));
      for (const [at, [, name]] of members.entries())
        if (name) declared.set(nameKey(name.replaceAll('"', "")), accounts[at] as Address);
      return { ...panel, accounts: [...new Set(joinsOwner ? (["owner", ...accounts] as const) : accounts)] };
    } catch (error) {
      return { ...panel, fault: messageOf(error) };
    }
  });
}

const GROUP = `${HOW_MANY}(?:${OF_THEM}(?: ${PEOPLE})?|(?: of (?:the|our))? ${PEOPLE})`;
const VOTES = `(?:(?:at least |any )?(?:${COUNT}|both|all ${COUNT}|dual|a second|unanimous|majority)${OF_THEM}?(?: of (?:our|their))? ${YES})`;
const SUFFICES = `(?:(?: ${MUST})? ${APPROVE}|(?: is| are)? (?:enough|sufficient|needed|required|fine)| will do| suffices?)`;
const OPENS = "(?<=^|[.,;:(\\n] ?|\\b(?:and|but|with) |- )";

/** "Any two must agree" is a clause by itself, and "two signatures" or "both of us" a part of one. */
const COUNTED: [pattern: RegExp, standIn?: string][] = [
  [
    new RegExp(
      `${OPENS}(?:(?:quorum(?: is| of)?:? |(?:it |we )?(?:needs?|takes|requires?) )(?:${VOTES}|${GROUP}|${HOW_MANY})(?: to ${APPROVE})?|(?:${VOTES}|${GROUP}|${HOW_MANY})${SUFFICES}|(?:any ${COUNT}|${COUNT}[ -]of[ -]${COUNT}))${CLAUSE_END}(?<!(?:either|both|any|all) (?:is|are) fine)`,
      "giu",
    ),
    "approvers",
  ],
  [new RegExp(WORD(VOTES), "giu"), "my approval"],
  [new RegExp(WORD(`${GROUP}|any ${COUNT}|${HOW_MANY}(?= ${MUST} ${APPROVE})`), "giu")],
];

/**
 * The panels of a text, in order.
 *
 * @param others The names of payees and agents, which are an approver's only where nothing else could stand.
 */
export function panelsIn(
  text: string,
  approvers: Readonly<Record<string, Address>>,
  others: readonly string[],
): Panel[] {
  const book = new Map(Object.entries(approvers).map(([name, address]) => [nameKey(name), address]));
  const [declared, taken] = [new Map<string, Address>(), new Set(others.map(nameKey))];
  const first = namedPanels(text, book, taken, declared);
  const panels = declared.size === 0 ? first : namedPanels(text, new Map([...declared, ...book]), taken, new Map());
  for (const [pattern, standIn] of COUNTED) {
    for (const { 0: words, index: start } of text.matchAll(pattern)) {
      const end = start + words.length;
      const [before, after] = [text.slice(Math.max(start - 60, 0), start), text.slice(end, end + 60)];
      if (panels.some((panel) => panel.start < end && start < panel.end)) continue;
      // "Over $500, two must approve" says when they must.
      if (standIn === "approvers" && /\$[\d,.]+k?[,:]? (?:- )?$/.test(before)) continue;
      if (!standIn && !LEAD.test(before) && !TRAIL.test(after)) continue;
      const quorum = quorumOf(words.replace(/^(?:it |we )?(?:needs?|takes|requires?) /i, ""));
      panels.push({ start, end, quorum, standIn: standIn ?? standInFor(words, after) });
    }
  }
  return panels.toSorted((a, b) => a.start - b.start);
}

/** The text with its panels' stand-ins, and the way back from a place in that to the owner's own words. */
export function withStandIns(text: string, panels: readonly Panel[]): [text: string, original: (at: number) => number] {
  const plain = panels.reduceRight(
    (rest, { start, end, standIn }) => rest.slice(0, start) + standIn + rest.slice(end),
    text,
  );
  const original = (at: number) =>
    panels.reduce(
      (place, { start, end, standIn }) =>
        place > start ? Math.max(place + end - start - standIn.length, start + 1) : place,
      at,
    );
  return [plain, original];
}
