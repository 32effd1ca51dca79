// Who each movement was by and for.
import type { Address } from "viem";
import type { Recorded } from "../../audit/read/recorded.ts";
import { Names } from "../../audit/report/names.ts";
import { type AddressBook, nameOf, resolveAccount, sameName } from "../../client/name/names.ts";
import type { Deployment } from "../../core/deployment.ts";
import { printable } from "../../core/text.ts";
import type { Movement } from "./movements.ts";

/** A deployment file's names, for addresses that the record does not name. */
export type LocalNames = Partial<Pick<Deployment, "accounts" | "payees" | "tokens">>;

export interface Party {
  address: Address;
  /** The address, where it has no name. */
  name: string;
}

export class Parties {
  readonly #entries: readonly Recorded[];
  readonly #book: AddressBook;
  /** Each address's last name, or the deployment's. */
  readonly #fallbacks = new Map<Address, string>();
  readonly #then = new Names();
  readonly #keys = new Map<number, Address[]>();
  #read = 0;

  constructor(entries: readonly Recorded[], { accounts = {}, payees = {} }: LocalNames) {
    const now = new Names();
    for (const entry of entries) {
      now.add(entry);
      if (entry.kind === "Named" && entry.name) this.#fallbacks.set(entry.account, printable(entry.name));
    }
    const names = [...now.byAddress].map(([account, name]) => ({ account, name }));
    [this.#entries, this.#book] = [entries, { deployment: { accounts, payees, tokens: {} }, names }];
  }

  /** The name that an address had then, so that a later one rewrites nothing; or else any that it has had since. */
  nameOf(address: Address): string {
    const name = this.#then.byAddress.get(address);
    if (name) return printable(name);
    if (!this.#fallbacks.has(address)) this.#fallbacks.set(address, nameOf(this.#book, address));
    return this.#fallbacks.get(address) ?? address;
  }

  /** Movements must come in order. A new key that has no name of its own goes by its grant's last. */
  of({ position, grant = 0, party }: Pick<Movement, "position" | "grant" | "party">): { agent?: Party; party?: Party } {
    for (let entry; (entry = this.#entries[this.#read]) && entry.position < position; this.#read += 1) {
      this.#then.add(entry);
      if (entry.kind === "GrantIssued") this.#keys.set(entry.id, [entry.terms.key]);
      if (entry.kind === "GrantRotated") this.#keys.get(entry.id)?.unshift(entry.key);
    }
    const keys = this.#keys.get(grant) ?? [];
    const [address] = keys;
    const named = keys.find((key) => this.nameOf(key) !== key);
    return {
      agent: address && { address, name: this.nameOf(named ?? address) },
      party: party && { address: party, name: this.nameOf(party) },
    };
  }

  /** Whether a party is the one that was typed. A name that nobody ever had throws, so that a slip is no empty statement. */
  matcher(typed: string | undefined, noun: "account" | "payee"): (party?: Party) => boolean {
    if (typed === undefined) return () => true;
    const name = typed.trim();
    const wasHeld = this.#entries.some((entry) => entry.kind === "Named" && name && sameName(entry.name, name));
    const address = wasHeld
      ? this.#book.names?.find((known) => sameName(known.name, name))?.account
      : resolveAccount(this.#book, name, noun);
    return (party) => party !== undefined && (party.address === address || sameName(party.name, name));
  }
}
