import type { Address } from "viem";
import themes from "../../../data/themes.json" with { type: "json" };
import { parseAddress } from "../../core/address.ts";
import { messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { COMPANIES, splitSymbol } from "../catalogue.ts";
import { type Provider, PROVIDERS, symbolOf } from "../file.ts";
import { Fault, type Item, type Party } from "./lexeme.ts";

export interface Named {
  length: number;
  item: Item;
}

const PROVIDER_WORDS: Record<Provider, string[]> = {
  bstock: ["bstock", "bstocks", "b stock", "b stocks"],
  ondo: ["ondo", "ondo finance", "ondo global markets"],
  xstocks: ["xstock", "xstocks", "x stock", "x stocks"],
};
const COINS = { USDT: "Tether", USDC: "USD Coin" };

/** A name ends where a word does: "vendor-01" is not the start of "vendor-01-old" or "vendor-01.example". */
const NAME_END = /(?![\p{L}\p{N}]|[_.@][\p{L}\p{N}]|-(?!(?:only|issued|related|focused)\b)[\p{L}\p{N}])/iuy;
const COMPANY_SUFFIX = /^(?:'s|,? (?:inc|corp|corporation)\b(?:\.(?=,| [a-z]))?)/i;
const ADDRESS = /^(?:([\p{L}][\p{L}\p{N}_.-]*)(?: at | ?[=:] ?| \(| ))?(0x[0-9a-z]*)/iu;

/** A name in quotes is a JSON string, so that it can hold any character. */
const QUOTED = /^"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+"/u;
const QUOTED_ADDRESS = new RegExp(`(${QUOTED.source}) \\((0x[0-9a-zA-Z]*)\\)`, "u");
const unquote = (quoted: string): string => JSON.parse(quoted);

// The places in a sentence that only an agent can have.
const ACTS = "(?:(?:only|also|not|never) )?(?:spend|pay|buy|trade|sell|invest|delegate)\\b";
const BEFORE_AGENT =
  /(?<![\w-])(?:(?:agent|bot)(?: key| address| at| is)?|(?<![a-z'] )(?:agent|bot):|(?:the|my|our) (?:agent|bot):) \(?$/i;
const AFTER_AGENT = new RegExp(
  `^\\)? (?:(?:can|may|must|should|will|cannot|can't|is (?:allowed|authori[sz]ed) to) ${ACTS}|(?:spends|pays|buys|trades)\\b)`,
  "i",
);
const LETS = new RegExp(`\\b(?:let|allow|authori[sz]e) \\0 (?:to )?${ACTS}`, "i");
const BEFORE_PAYEE = /\b(?:pay|paying|(?:payments?|send|sent|transfers?) to) (?:only )?$/i;
const LAST_VERB =
  /^.*\b(?:(pay|paying|payments?|vendors?|payees?|spend)|trade|trading|buy|buying|sell|invest|stocks?|shares)\b[^.]*$/is;

const keyOf = (name: string): string => name.toLowerCase().replace(/[-_]/g, " ");

/** Whether the grammar has a meaning for the word at a place. */
type IsWordAt = (start: number) => boolean;

type Role = "payee" | "agent";
export type Known = Party & { kind: Role };

/** The stocks, themes, providers, stablecoins, payees and agents that a text may name. */
export class Names {
  readonly #anyCase = new Map<string, Item>();
  /** Other tickers count only as written here: in lower case, COST, LOW and NOW are words. */
  readonly #exactCase = new Map<string, Item>();
  readonly #parties: readonly Known[];
  readonly #partiesByName = new Map<string, Known[]>();
  readonly #lengths: number[];

  constructor(symbols: readonly string[], parties: readonly Known[]) {
    const add = (name: string, item: Item) => this.#anyCase.set(keyOf(name), item);
    for (const { ticker } of symbols.flatMap((symbol) => splitSymbol(symbol) ?? [])) {
      for (const provider of PROVIDERS) {
        this.#exactCase.set(symbolOf(ticker, provider), { kind: "stock", ticker, provider });
      }
    }
    for (const { ticker } of symbols.flatMap((symbol) => splitSymbol(symbol) ?? [])) {
      for (const name of [ticker, `$${ticker}`]) this.#exactCase.set(name, { kind: "stock", ticker });
    }
    for (const [ticker, names] of Object.entries(COMPANIES)) {
      for (const name of [ticker, `$${ticker}`, ...names]) add(name, { kind: "stock", ticker });
      for (const provider of PROVIDERS) add(symbolOf(ticker, provider), { kind: "stock", ticker, provider });
    }
    for (const { names, tickers } of themes) for (const name of names) add(name, { kind: "theme", name, tickers });
    for (const provider of PROVIDERS)
      for (const name of PROVIDER_WORDS[provider]) add(name, { kind: "provider", provider });
    for (const [symbol, name] of Object.entries(COINS)) {
      for (const words of [symbol, name, `${name} (${symbol})`, `${symbol} (${name})`])
        add(words, { kind: "coin", symbol });
    }

    this.#parties = parties;
    for (const party of parties) {
      // "The ops agent" is ops-bot.
      const stem = party.kind === "agent" && /^(.+)[-_ ](?:bot|agent)$/i.exec(party.name)?.[1];
      const spellings = [party.name, ...(stem ? [`${stem} agent`, `${stem} bot`] : [])];
      for (const key of new Set(spellings.map(keyOf))) {
        this.#partiesByName.set(key, [...(this.#partiesByName.get(key) ?? []), party]);
      }
    }
    const lengths = [this.#anyCase, this.#exactCase, this.#partiesByName].flatMap((names) =>
      [...names.keys()].map((name) => name.length),
    );
    this.#lengths = [...new Set(lengths)].filter(Boolean).toSorted((a, b) => b - a);
  }

  /** The longest name that starts at `start`. */
  at(text: string, start: number, isWordAt: IsWordAt): Named | undefined {
    const named = this.#addressAt(text, start, isWordAt(start)) ?? this.#knownAt(text, start);
    if (!named || "address" in named.item) return named;
    const business = named.item.kind === "stock" && this.#businessAt(text, start, named.length, isWordAt);
    if (business) return business;
    named.length += COMPANY_SUFFIX.exec(text.slice(start + named.length, start + named.length + 20))?.[0].length ?? 0;

    // "Nvidia (NVDA)" names one stock.
    const end = start + named.length;
    const gloss = text.startsWith(" (", end) ? this.#knownAt(text, end + 2) : undefined;
    if (gloss?.item.kind !== "stock" || named.item.kind !== "stock" || text[end + 2 + gloss.length] !== ")")
      return named;
    if (gloss.item.ticker !== named.item.ticker || named.item.provider) return named;
    return { length: named.length + gloss.length + 3, item: gloss.item };
  }

  /** "Google Cloud" is no stock. It is a payee, which may be known by its initials: "Amazon Web Services". */
  #businessAt(text: string, start: number, length: number, isWordAt: IsWordAt): Named | undefined {
    const rest = /^(?: \p{Lu}\p{Ll}+)+/u.exec(text.slice(start + length, start + length + 60))?.[0];
    const next = start + length + 1;
    if (!rest || COMPANY_SUFFIX.test(rest) || isWordAt(next) || this.#knownAt(text, next)) return undefined;
    const name = text.slice(start, start + length) + rest;
    const payees = this.#partiesByName.get(keyOf(name.replace(/\B\p{L}+| /gu, "")));
    if (!payees) throw new Fault(`${quote(name)} is not a known payee. Give its address, as in --payee NAME=0x….`);
    return { length: name.length, item: partyCalled(name, payees, "payee") };
  }

  #knownAt(text: string, start: number): Named | undefined {
    const quoted = QUOTED.exec(text.slice(start, start + 1_000))?.[0];
    const called = quoted ? this.#partiesByName.get(keyOf(unquote(quoted))) : undefined;
    if (quoted && called)
      return { length: quoted.length, item: partyCalled(unquote(quoted), called, roleAt(text, start, quoted.length)) };
    for (const length of this.#lengths) {
      NAME_END.lastIndex = start + length;
      if (!NAME_END.test(text)) continue;
      const name = text.slice(start, start + length);
      const [item, parties] = [
        this.#anyCase.get(keyOf(name)) ?? this.#exactCase.get(name),
        this.#partiesByName.get(keyOf(name)),
      ];
      // Amazon may be a payee and a stock.
      const verb = item && parties && LAST_VERB.exec(text.slice(Math.max(start - 200, 0), start));
      if (parties && !(verb && !verb[1]))
        return { length, item: partyCalled(name, parties, roleAt(text, start, length)) };
      if (item) return { length, item };
    }
    return undefined;
  }

  /** A bare address, or a name with its address: "Alice (0x…)", "Alice at 0x…", "Alice=0x…". */
  #addressAt(text: string, start: number, isWord: boolean): Named | undefined {
    const ahead = text.slice(start, start + 1_000);
    const quoted = QUOTED_ADDRESS.exec(ahead);
    const [matched, spelled, digits] = quoted ?? ADDRESS.exec(ahead) ?? [];
    if (!matched || !digits || (spelled && isWord && !quoted)) return undefined;
    const name: string | undefined = quoted ? unquote(spelled!) : spelled;
    const namesakes = this.#partiesByName.get(keyOf(name ?? "")) ?? [];
    // With only a space between, an unknown word could be anything, such as "sans 0x…".
    if (
      name &&
      !quoted &&
      namesakes.length === 0 &&
      (this.#anyCase.has(keyOf(name)) ? !/[(=]/.test(matched) : matched === `${name} ${digits}`)
    ) {
      return undefined;
    }
    let address: Address;
    try {
      address = parseAddress(digits);
    } catch (error) {
      throw new Fault(messageOf(error));
    }
    const [namesake] = namesakes;
    if (namesake && !namesakes.some((party) => party.address === address)) {
      throw new Fault(
        `${quote(namesake.name)} already stands for ${namesake.address}. Use that address, or another name.`,
      );
    }
    const length = matched.length + Number(!quoted && matched.includes("(") && ahead[matched.length] === ")");
    const known = this.#parties.filter((party) => party.address === address);
    const placed = roleAt(text, start, length);
    if (!placed && known.length === 0 && /^ (?:gets|has|is given)\b(?! paid)/i.test(ahead.slice(length))) {
      throw new Fault('it is not clear whether that address spends or is paid. Write "agent" or "pay" before it.');
    }
    const kind = placed ?? known[0]?.kind ?? "payee";
    const inBook = known.find((party) => party.kind === kind) ?? known[0];
    return { length, item: { kind, name: (quoted ? name : (inBook?.name ?? name)) ?? address, address } };
  }
}

/** What a name's place in its sentence makes it, if that is plain. */
function roleAt(text: string, start: number, length: number): Role | undefined {
  const [before, after] = [text.slice(Math.max(start - 30, 0), start), text.slice(start + length, start + length + 40)];
  if (BEFORE_PAYEE.test(before)) return "payee";
  return BEFORE_AGENT.test(before) || AFTER_AGENT.test(after) || LETS.test(`${before}\0${after}`) ? "agent" : undefined;
}

function partyCalled(name: string, parties: readonly Known[], role: Role | undefined): Known {
  const inRole = parties.filter(({ kind }) => kind === (role ?? kind));
  if (inRole.length === 0) {
    throw new Fault(
      `${quote(name)} stands where ${role === "agent" ? "an agent" : "a payee"} does, and is not known as one. Give its address, as in --${role} NAME=0x….`,
    );
  }
  const exact = inRole.filter((party) => party.name === name);
  const [party, ...others] = exact.length > 0 ? exact : inRole;
  if (others.some(({ kind }) => kind !== party?.kind)) {
    throw new Fault(`${quote(name)} is both an agent and a payee. Write "agent" or "pay" before it.`);
  }
  if (!party || others.some(({ address }) => address !== party.address)) {
    throw new Fault(`more than one ${party?.kind} is called ${quote(name)}. Spell the name exactly.`);
  }
  return party;
}
