import type { Address } from "viem";
import themes from "../../../data/themes.json" with { type: "json" };
import { parseAddress } from "../../core/address.ts";
import { messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { COMPANIES, splitSymbol } from "../catalogue.ts";
import { type Provider, PROVIDERS, symbolOf } from "../file.ts";
import { Fault, type Item } from "./token.ts";

export interface Named {
  length: number;
  item: Item;
}

const PROVIDER_WORDS: Record<Provider, string[]> = {
  bstock: ["bstock", "bstocks", "b stock", "b stocks"],
  ondo: ["ondo", "ondo finance", "ondo global markets"],
  xstocks: ["xstock", "xstocks", "x stock", "x stocks"],
};
const COINS = ["USDT", "USDC"];

/** A name ends where a word does: "vendor-01" is not the start of "vendor-01-old" or "vendor-01.example". */
const NAME_END = /(?![\p{L}\p{N}]|[_.@][\p{L}\p{N}]|-(?!(?:only|issued|related|focused)\b)[\p{L}\p{N}])/iuy;
const COMPANY_SUFFIX = /^(?:'s|,? (?:inc|corp|corporation)\b(?:\.(?=,| [a-z]))?)/i;
const ADDRESS = /^(?:([\p{L}][\p{L}\p{N}_.-]*)(?: at | ?[=:] ?| \(| ))?(0x[0-9a-z]*)/iu;

const keyOf = (name: string): string => name.toLowerCase().replaceAll("-", " ");

/** The stocks, themes, providers, stablecoins and payees that a text may name. */
export class Names {
  readonly #anyCase = new Map<string, Item>();
  /** Other tickers count only as written here: in lower case, COST, LOW and NOW are words. */
  readonly #exactCase = new Map<string, Item>();
  readonly #payees: Extract<Item, { kind: "payee" }>[];
  readonly #lengths: number[];

  constructor(symbols: readonly string[], payees: Readonly<Record<string, Address>>) {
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
    for (const symbol of COINS) add(symbol, { kind: "coin", symbol });

    this.#payees = Object.entries(payees).map(([name, address]) => ({ kind: "payee", name, address }));
    for (const payee of this.#payees) {
      add(payee.name, payee);
      add(`"${payee.name}"`, payee);
    }
    const lengths = [...this.#anyCase.keys(), ...this.#exactCase.keys()].map((name) => name.length);
    this.#lengths = [...new Set(lengths)].filter(Boolean).toSorted((a, b) => b - a);
  }

  /** The longest name that starts at `start`. `isWord` says that the grammar has a meaning for the word there. */
  at(text: string, start: number, isWord: boolean): Named | undefined {
    const named = this.#addressAt(text.slice(start, start + 160), isWord) ?? this.#knownAt(text, start);
    if (!named || named.item.kind === "payee") return named;
    named.length += COMPANY_SUFFIX.exec(text.slice(start + named.length, start + named.length + 20))?.[0].length ?? 0;

    // "Nvidia (NVDA)" names one stock.
    const end = start + named.length;
    const gloss = text.startsWith(" (", end) ? this.#knownAt(text, end + 2) : undefined;
    if (gloss?.item.kind !== "stock" || named.item.kind !== "stock" || text[end + 2 + gloss.length] !== ")")
      return named;
    if (gloss.item.ticker !== named.item.ticker || named.item.provider) return named;
    return { length: named.length + gloss.length + 3, item: gloss.item };
  }

  #knownAt(text: string, start: number): Named | undefined {
    for (const length of this.#lengths) {
      NAME_END.lastIndex = start + length;
      if (!NAME_END.test(text)) continue;
      const name = text.slice(start, start + length);
      const item = this.#anyCase.get(keyOf(name)) ?? this.#exactCase.get(name);
      if (item) return { length, item: item.kind === "payee" ? this.#payeeCalled(name.replace(/^"|"$/g, "")) : item };
    }
    return undefined;
  }

  #payeeCalled(name: string): Item {
    const alike = this.#payees.filter((payee) => keyOf(payee.name) === keyOf(name));
    const payee = alike.length === 1 ? alike[0] : alike.find((candidate) => candidate.name === name);
    if (!payee) throw new Fault(`more than one payee is called ${quote(name)}. Spell the name exactly.`);
    return payee;
  }

  /** A bare address, or a name with its address: "Alice (0x…)", "Alice at 0x…", "Alice=0x…". */
  #addressAt(text: string, isWord: boolean): Named | undefined {
    const [matched, name, digits] = ADDRESS.exec(text) ?? [];
    if (!matched || !digits || (name && isWord)) return undefined;
    const known = name ? this.#anyCase.get(keyOf(name)) : undefined;
    // With only a space between, an unknown word could be anything, such as "sans 0x…".
    if (name && (known ? known.kind !== "payee" : matched === `${name} ${digits}`)) return undefined;
    let address: Address;
    try {
      address = parseAddress(digits);
    } catch (error) {
      throw new Fault(messageOf(error));
    }
    if (known?.kind === "payee" && known.address !== address) {
      throw new Fault(`${quote(known.name)} already stands for ${known.address}. Use that address, or another name.`);
    }
    const inBook = this.#payees.find((payee) => payee.address === address);
    const closed = matched.includes("(") && text[matched.length] === ")";
    return {
      length: matched.length + Number(closed),
      item: inBook ?? { kind: "payee", name: name ?? address, address },
    };
  }
}
