// Keys at rest, in the Web3 Secret Storage format that geth and most wallets read and write.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as Keystore from "ox/Keystore";
import type { Address, Hex, PrivateKeyAccount } from "viem";
import { privateKeyToAccount, privateKeyToAddress } from "viem/accounts";
import { z } from "zod";
import { parseAddress } from "../core/address.ts";
import { InputError } from "../core/errors.ts";
import { parsedBy } from "../core/schemas.ts";
import { quote } from "../core/text.ts";
import { readJson, writeFile, writeJson } from "../files/index.ts";

/** OWASP's figure for PBKDF2 with SHA-256. */
const ITERATIONS = 600_000;
const SHORTEST_PASSWORD = 8;
const NAME = /^[a-z][a-z0-9-]{0,31}$/;

const digits = z.string().regex(/^([0-9a-f]{2})+$/i, "Expected hexadecimal digits");
const upTo = (most: number) => z.int().min(1).max(most);
const cipher = {
  cipher: z.literal("aes-128-ctr"),
  ciphertext: digits,
  cipherparams: z.object({ iv: digits }),
  mac: digits,
};
const derived = { dklen: z.literal(32), salt: digits };
const cryptoSchema = z.discriminatedUnion("kdf", [
  z.object({
    ...cipher,
    kdf: z.literal("pbkdf2"),
    kdfparams: z.object({ ...derived, prf: z.literal("hmac-sha256"), c: upTo(10_000_000) }),
  }),
  z.object({
    ...cipher,
    kdf: z.literal("scrypt"),
    kdfparams: z.object({ ...derived, n: upTo(2 ** 18), r: upTo(8), p: upTo(8) }),
  }),
]);

const keystoreSchema = z.preprocess(
  // ethers writes "Crypto".
  (file) => (typeof file === "object" && file && "Crypto" in file ? { crypto: file.Crypto, ...file } : file),
  z.object({
    version: z.literal(3),
    id: z.string(),
    address: parsedBy((text) => parseAddress(text.replace(/^(0x)?/, "0x"))),
    crypto: cryptoSchema,
  }),
);

export interface StoredKey {
  name: string;
  address: Address;
  file: string;
}

/** Each NAME.json in the folder. Addresses are read without a password. */
export const storedKeys = (folder: string): StoredKey[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((entry) => entry.endsWith(".json") && !entry.startsWith("."))
    .map((entry) => {
      const file = join(folder, entry);
      return {
        name: entry.slice(0, -".json".length).toLowerCase(),
        address: readJson(file, keystoreSchema).address,
        file,
      };
    });

export function parseKeyName(text: string): string {
  if (NAME.test(text.toLowerCase())) return text.toLowerCase();
  throw new InputError("BAD_NAME", `${quote(text)} cannot name a key. Use up to 32 letters, digits and hyphens.`);
}

/** It never replaces a key. */
export async function storeKey(folder: string, name: string, privateKey: Hex, password: string): Promise<StoredKey> {
  if (password.length < SHORTEST_PASSWORD) {
    throw new InputError("WEAK_PASSWORD", `The password is too short. Give ${SHORTEST_PASSWORD} characters or more.`);
  }
  const [key, options] = await Keystore.pbkdf2Async({ password, iterations: ITERATIONS });
  const file = join(folder, `${parseKeyName(name)}.json`);
  if (existsSync(file)) throw new InputError("KEY_EXISTS", `${file} exists already. Choose another name.`);
  const address = privateKeyToAddress(privateKey);
  if (!existsSync(folder)) writeFile(join(folder, ".gitignore"), "*\n");
  writeJson(file, { address: address.slice(2).toLowerCase(), ...Keystore.encrypt(privateKey, key, options) }, 0o600);
  return { name, address, file };
}

export async function unlockKey({ file }: StoredKey, password: string): Promise<PrivateKeyAccount> {
  const keystore = readJson(file, keystoreSchema);
  const { crypto } = keystore;
  const salt: Hex = `0x${crypto.kdfparams.salt}`;
  const [key] = await (crypto.kdf === "pbkdf2"
    ? Keystore.pbkdf2Async({ password, salt, iterations: crypto.kdfparams.c })
    : Keystore.scryptAsync({ ...crypto.kdfparams, password, salt }));
  let account;
  try {
    account = privateKeyToAccount(Keystore.decrypt(keystore, key));
  } catch {
    throw new InputError("WRONG_PASSWORD", `The password does not open ${file}. Check it and try again.`);
  }
  if (account.address === keystore.address) return account;
  throw new InputError("BAD_KEY", `${file} names ${keystore.address} and holds another key. Restore it from a backup.`);
}
