// What the owner had named each address, at each point of the record.
import type { Address } from "viem";
import type { Entry } from "../../core/entry.ts";
import { quote } from "../../core/text.ts";

/** As the contract compares names: only ASCII letters have a case. */
const folded = (name: string): string => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

export class Names {
  readonly byAddress = new Map<Address, string>();
  readonly #holders = new Map<string, Address>();
  readonly #keys = new Map<number, Address>();

  add(entry: Entry): void {
    if (entry.kind === "GrantIssued") this.#keys.set(entry.id, entry.terms.key);
    if (entry.kind === "GrantRotated") this.#keys.set(entry.id, entry.key);
    if (entry.kind !== "Named") return;
    const { account, name } = entry;
    this.#holders.delete(folded(this.byAddress.get(account) ?? ""));
    this.byAddress.delete(this.#holders.get(folded(name)) ?? account);
    this.byAddress.delete(account);
    if (name === "") return;
    this.#holders.set(folded(name), account);
    this.byAddress.set(account, name);
  }

  keyOf = (grant: number): Address | undefined => this.#keys.get(grant);

  /** The address comes first and in full, so that no name can pass for one. */
  account = (address: Address): string => {
    const name = this.byAddress.get(address);
    return name ? `${address} (${quote(name)})` : address;
  };

  /** "1", or with a key that has a name, `1, held by 0x… ("ops-bot"),`. */
  grant = (id: number): string => {
    const key = this.keyOf(id);
    return key && this.byAddress.has(key) ? `${id}, held by ${this.account(key)},` : String(id);
  };
}

/** Maps each entry with the names of its own moment, so that a later name rewrites nothing. */
export function withNames<One extends Entry, T>(entries: readonly One[], map: (entry: One, names: Names) => T): T[] {
  const names = new Names();
  return entries.map((entry) => {
    const mapped = map(entry, names);
    names.add(entry);
    return mapped;
  });
}
