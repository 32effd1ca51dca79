// The keys of a folder that is being set up. A new one is only in memory until `save`, so a refusal leaves no file.
import type { Address, Hex, LocalAccount } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { keyCalled, parseKeyName, readKeyFolder, storeKey, unlockKey } from "../../chain/keystore.ts";
import { InputError } from "../../core/errors.ts";

/** One for every key, or a way to find each key's. */
export type Password = string | ((name: string, key: { isNew: boolean }) => string | Promise<string>);

export interface Keyring {
  /** Of the key with this name, which is made if there is none. */
  addressOf(name: string): Promise<Address>;
  accountOf(name: string): Promise<LocalAccount>;
  /** Stores those of the new keys that have these addresses, and gives their files. */
  save(addresses: readonly Address[]): Promise<string[]>;
}

export function openKeyring(folder: string, password: Password | undefined): Keyring {
  const { keys, skipped } = readKeyFolder(folder);
  const accounts = new Map<string, LocalAccount>();
  const unsaved = new Map<string, Hex>();

  async function passwordOf(name: string, isNew: boolean): Promise<string> {
    if (password === undefined) throw new InputError("NO_PASSWORD", `The key ${name} needs a password. Give one.`);
    return typeof password === "string" ? password : password(name, { isNew });
  }

  async function open(name: string): Promise<LocalAccount> {
    const stored = keyCalled(keys, name);
    if (stored) return unlockKey(stored, await passwordOf(name, false));
    const damaged = skipped.find((file) => file.name === name);
    if (damaged) throw new InputError("BAD_KEY", `${damaged.why} Restore the key ${name}, or move its file away.`);
    const key = generatePrivateKey();
    unsaved.set(name, key);
    return privateKeyToAccount(key);
  }

  async function accountOf(typed: string): Promise<LocalAccount> {
    const name = parseKeyName(typed);
    const account = accounts.get(name) ?? (await open(name));
    accounts.set(name, account);
    return account;
  }

  return {
    accountOf,
    addressOf: async (name) => keyCalled(keys, parseKeyName(name))?.address ?? (await accountOf(name)).address,
    async save(addresses) {
      const files: string[] = [];
      for (const [name, key] of unsaved) {
        if (!addresses.includes((await accountOf(name)).address)) continue;
        files.push((await storeKey(folder, name, key, await passwordOf(name, true))).file);
        unsaved.delete(name);
      }
      return files;
    },
  };
}
