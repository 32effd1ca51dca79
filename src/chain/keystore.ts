// Keys at rest, in the Web3 Secret Storage format that geth and most wallets read and write. Ox does the reading.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as Keystore from "ox/Keystore";
import { type Address, getAddress, type Hex, pad, type PrivateKeyAccount } from "viem";
import { privateKeyToAccount, privateKeyToAddress } from "viem/accounts";
import { z } from "zod";
import { InputError, messageOf } from "../core/errors.ts";
import { parsedBy } from "../core/schemas.ts";
import { quote } from "../core/text.ts";
import { MEGABYTE, readJson, writeFile, writeJson } from "../files/index.ts";

/** OWASP's figure for PBKDF2 with SHA-256. */
const ITERATIONS = 600_000;
const SHORTEST_PASSWORD = 8;
const NAME = /^[a-z][a-z0-9-]{0,31}$/;
const WALLETS_NAME = /^utc--|^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;
/** As PBKDF2's rounds, or scrypt's n × r × p. It is eight times geth's standard cost. */
const MOST_WORK = 2 ** 24;

const factor = z.number().default(1);

/** Only what is needed before the password: that it is a keystore, whose it is, and that opening it will end. */
const keystoreSchema = z.preprocess(
  // ethers writes "Crypto".
  (file) => (typeof file === "object" && file && "Crypto" in file ? { crypto: file.Crypto, ...file } : file),
  z.object({
    version: z.literal(3),
    address: parsedBy((text) => getAddress(text.toLowerCase().replace(/^(0x)?/, "0x"))).optional(),
    crypto: z.looseObject({
      cipher: z.literal("aes-128-ctr"),
      kdfparams: z
        .looseObject({ c: factor, n: factor, r: factor, p: factor })
        .refine(({ c, n, r, p }) => c * n * r * p <= MOST_WORK, "Opening it would take far longer than any wallet's"),
    }),
  }),
);

export interface StoredKey {
  /** Its file's name in lower case, without ".json". */
  name: string;
  /** Foundry leaves it out, and it is then known only once the key is opened. */
  address?: Address;
  file: string;
}

export interface KeyFolder {
  keys: StoredKey[];
  /** The files that are not keystores. None of them stands in the way of a key. */
  skipped: { name: string; file: string; why: string }[];
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** Every keystore in a folder, whatever its file is called. No password is needed. */
export function readKeyFolder(folder: string): KeyFolder {
  const found: KeyFolder = { keys: [], skipped: [] };
  for (const entry of isFolder(folder) ? readdirSync(folder).filter((name) => !name.startsWith(".")) : []) {
    const [name, file] = [entry.toLowerCase().replace(/\.json$/, ""), join(folder, entry)];
    try {
      // Reading a pipe would never end.
      if (!statSync(file).isFile()) throw new Error(`${file} is not a plain file.`);
      found.keys.push({ name, address: readJson(file, keystoreSchema, MEGABYTE).address, file });
    } catch (error) {
      found.skipped.push({ name, file, why: messageOf(error) });
    }
  }
  return found;
}

export const storedKeys = (folder: string): StoredKey[] => readKeyFolder(folder).keys;

/** Whether a file has the name that geth or Foundry made up for it, and not one that a person chose. */
export const isWalletsName = (name: string): boolean => WALLETS_NAME.test(name);

/** A lone key under such a name is taken for the owner's. */
export function keyCalled(keys: readonly StoredKey[], name: string): StoredKey | undefined {
  const [lone, ...others] = keys.filter((key) => isWalletsName(key.name));
  return keys.find((key) => key.name === name) ?? (name === "owner" && others.length === 0 ? lone : undefined);
}

export function parseKeyName(text: string): string {
  if (NAME.test(text.toLowerCase())) return text.toLowerCase();
  throw new InputError("BAD_NAME", `${quote(text)} cannot name a key. Use up to 32 letters, digits and hyphens.`);
}

/** It never replaces a key, nor takes the name of a file that may be a damaged one. */
export async function storeKey(
  folder: string,
  name: string,
  privateKey: Hex,
  password: string,
): Promise<Required<StoredKey>> {
  if (password.length < SHORTEST_PASSWORD) {
    throw new InputError("WEAK_PASSWORD", `The password is too short. Give ${SHORTEST_PASSWORD} characters or more.`);
  }
  const [key, options] = await Keystore.pbkdf2Async({ password, iterations: ITERATIONS });
  const file = join(folder, `${parseKeyName(name)}.json`);
  const { keys, skipped } = readKeyFolder(folder);
  const taken = [...keys, ...skipped].find((other) => other.name === name.toLowerCase());
  if (taken) throw new InputError("KEY_EXISTS", `${taken.file} exists already. Choose another name.`);
  const address = privateKeyToAddress(privateKey);
  if (!existsSync(folder)) writeFile(join(folder, ".gitignore"), "*\n");
  writeJson(file, { address: address.slice(2).toLowerCase(), ...Keystore.encrypt(privateKey, key, options) }, 0o600);
  return { name, address, file };
}

/** Ox's reader takes its slow way through PBKDF2, which would add seconds to every command that signs. */
function keyOf(keystore: Keystore.Keystore, password: string): Promise<Keystore.Key> {
  const { kdf, kdfparams } = keystore.crypto;
  if (kdf !== "pbkdf2" || !("c" in kdfparams)) return Keystore.toKeyAsync(keystore, { password });
  return Keystore.pbkdf2Async({ password, salt: `0x${kdfparams.salt}`, iterations: kdfparams.c }).then(([key]) => key);
}

export async function unlockKey(stored: StoredKey, password: string): Promise<PrivateKeyAccount> {
  const { file } = stored;
  const { address, ...rest } = readJson(file, keystoreSchema);
  const keystore = rest as unknown as Keystore.Keystore;
  const key = await keyOf(keystore, password).catch((cause: unknown) => {
    throw new InputError("BAD_KEY", `${file} is damaged (${messageOf(cause)}). Restore it from a backup.`, { cause });
  });
  let account;
  try {
    // Early versions of geth dropped a key's leading zeros.
    account = privateKeyToAccount(pad(Keystore.decrypt(keystore, key)));
  } catch {
    // ethers normalises a password, and geth takes it as it was typed.
    if (password !== password.normalize("NFKC")) return unlockKey(stored, password.normalize("NFKC"));
    throw new InputError("WRONG_PASSWORD", `The password does not open ${file}. Check it and try again.`);
  }
  if (account.address === (address ?? account.address)) return account;
  throw new InputError("BAD_KEY", `${file} names ${address} and holds another key. Restore it from a backup.`);
}
