// Where the user's keys are: the environment, or encrypted in a folder.
import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import type { Address, Hex, PrivateKeyAccount } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { InputError } from "../../src/core/index.ts";
import { type StoredKey, storedKeys, unlockKey } from "../../src/node.ts";

/** Not under the sandbox's folder, which people delete to start afresh. */
export const keysFolder = (): string => process.env.COVENANT_KEYS || "keystores";

export const variableOf = (role: string, what: "KEY" | "PASSWORD"): string =>
  `COVENANT_${role.toUpperCase().replace(/\W/g, "_")}_${what}`;

export function keyInEnvironment(role: string): Hex | undefined {
  const text = process.env[variableOf(role, "KEY")]?.trim();
  if (!text) return undefined;
  const key = text.replace(/^(0x)?/i, "0x") as Hex;
  try {
    privateKeyToAccount(key);
    return key;
  } catch {
    // No cause is kept, since it could quote the key.
    throw new InputError(
      "BAD_KEY",
      `${variableOf(role, "KEY")} is not a private key. Set it to 64 hexadecimal digits.`,
    );
  }
}

/** The key that the environment holds for a role, if any. */
export function localAccount(role: string): PrivateKeyAccount | undefined {
  const key = keyInEnvironment(role);
  return key && privateKeyToAccount(key);
}

export const storedKeyNamed = (role: string): StoredKey | undefined =>
  storedKeys(keysFolder()).find(({ name }) => name === role);

async function askUnseen(question: string): Promise<string> {
  const output = new Writable({ write: (_typed, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  process.stderr.write(question);
  const { value: answer } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  process.stderr.write("\n");
  if (answer === undefined) throw new InputError("NO_PASSWORD", "No password was typed. Run the command again.");
  return answer;
}

export async function passwordFor(name: string, { isNew = false } = {}): Promise<string> {
  const set = process.env[variableOf(name, "PASSWORD")] || process.env.COVENANT_PASSWORD;
  if (set) return set;
  if (!process.stdin.isTTY) {
    throw new InputError(
      "NO_PASSWORD",
      `The key ${name} needs a password. Set ${variableOf(name, "PASSWORD")} or COVENANT_PASSWORD, or run this in a terminal.`,
    );
  }
  const typed = await askUnseen(`${isNew ? "New password" : "Password"} for ${name}: `);
  if (!isNew || typed === (await askUnseen("Again: "))) return typed;
  throw new InputError("NO_PASSWORD", `The two passwords differ, so no key was made for ${name}. Try again.`);
}

const unlocked = new Map<Address, Promise<PrivateKeyAccount>>();

/** The stored key of an address, if there is one. Its password is asked for once, and never two at a time. */
export function storedAccount(address: Address): Promise<PrivateKeyAccount> | undefined {
  const stored = storedKeys(keysFolder()).find((key) => key.address === address);
  if (stored && !unlocked.has(address)) {
    const unlock = async () => unlockKey(stored, await passwordFor(stored.name));
    unlocked.set(address, Promise.all(unlocked.values()).then(unlock));
  }
  return unlocked.get(address);
}
