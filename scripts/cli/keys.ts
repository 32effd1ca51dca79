// Where the user's keys are: the environment, or encrypted in a folder.
import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import type { Address, Hex, PrivateKeyAccount } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { InputError } from "../../src/core/index.ts";
import { isWalletsName, keyCalled, readKeyFolder, type StoredKey, storedKeys, unlockKey } from "../../src/node.ts";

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

/** A variable that is set and empty may be an empty password, which geth and Foundry allow. */
async function open(stored: StoredKey, role: string): Promise<PrivateKeyAccount> {
  const name = isWalletsName(stored.name) ? role : stored.name;
  const withPassword = async () => unlockKey(stored, await passwordFor(name));
  const set = process.env[variableOf(name, "PASSWORD")] ?? process.env.COVENANT_PASSWORD;
  return set === "" ? unlockKey(stored, "").catch(withPassword) : withPassword();
}

const opened = new Map<string, Promise<PrivateKeyAccount>>();

/** Each file's password is asked for once, and never two at a time. */
function openOnce(stored: StoredKey, role: string): Promise<PrivateKeyAccount> {
  const account = opened.get(stored.file) ?? Promise.allSettled(opened.values()).then(() => open(stored, role));
  opened.set(stored.file, account);
  return account;
}

/** The address of the stored key with this name. Foundry's files give it only once they are opened. */
export async function storedAddress(name: string): Promise<Address | undefined> {
  const stored = keyCalled(storedKeys(keysFolder()), name);
  return stored && (stored.address ?? (await openOnce(stored, name)).address);
}

/**
 * The stored key of an address, if there is one. A file that does not open never stands in the way of one that does.
 *
 * @param names Of the files that do not state their address, only those with one of these names are opened. By default all.
 */
export async function storedAccount(
  address: Address,
  role: string,
  names?: readonly string[],
): Promise<PrivateKeyAccount | undefined> {
  const { keys, skipped } = readKeyFolder(keysFolder());
  const likelihood = (key: StoredKey) => 2 * Number(key.address === address) + Number(key.name === role);
  const candidates = keys.filter((key) =>
    key.address ? key.address === address : (names?.includes(key.name) ?? true),
  );
  const failures: unknown[] = [];
  for (const stored of candidates.toSorted((a, b) => likelihood(b) - likelihood(a))) {
    const account = await openOnce(stored, role).catch((error: unknown) => void failures.push(error));
    if (account?.address === address) return account;
  }
  if (failures.length > 0) throw failures[0];
  const damaged = skipped.find(({ name }) => name === role);
  if (damaged) throw new InputError("BAD_KEY", `${damaged.why} Restore it, or set ${variableOf(role, "KEY")}.`);
  return undefined;
}
