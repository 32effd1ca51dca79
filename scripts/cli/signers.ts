// Whose key signs. None is ever taken from the command line or a deployment file.
import { type Address, createWalletClient, custom, type Hex, zeroAddress } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { SANDBOX_CHAIN_ID } from "../../src/chain/node.ts";
import { accountSigner, type Signer } from "../../src/chain/signer.ts";
import type { Connection } from "../../src/client/connection.ts";
import { readGrant, readGrants } from "../../src/client/grants.ts";
import { resolveAccount } from "../../src/client/names.ts";
import { InputError } from "../../src/core/errors.ts";

const keyVariable = (role: string): string => `COVENANT_${role.toUpperCase().replace(/\W/g, "_")}_KEY`;

/** The key that the user has provided for a role, if any. */
export function localAccount(role: string): ReturnType<typeof privateKeyToAccount> | undefined {
  const key = process.env[keyVariable(role)]?.trim();
  if (!key) return undefined;
  try {
    return privateKeyToAccount(key.replace(/^(0x)?/i, "0x") as Hex);
  } catch {
    // No cause is kept, since it could quote the key.
    throw new InputError("BAD_KEY", `${keyVariable(role)} is not a private key. Set it to 64 hexadecimal digits.`);
  }
}

/** Who holds a role, by the chain where it says and by the deployment file where it does not. */
async function holderOf(connection: Connection, role: string): Promise<Address | undefined> {
  const [{ roles }, { guard }] = await Promise.all([connection.read.status(), connection.read.mandate()]);
  const { owner, governor, guardian, wallet, updater: oracle } = roles;
  const onChain: Record<string, Address> = { owner, governor, guardian, wallet, oracle, guard };
  const holder = onChain[role] === zeroAddress ? undefined : onChain[role];
  const named = holder ?? connection.deployment.accounts[role];
  if (named || role !== "agent") return named;
  return (await readGrants(connection)).find(({ revoked, key }) => !revoked && key !== wallet)?.key;
}

export interface SignerOptions {
  /** A role, a name from the deployment or an address, in place of the command's usual role. */
  as?: string;
  /** The signer is this grant's key, unless a key is provided for the role. */
  grant?: number;
}

/** The address that acts in a role. Reading needs no more than this. */
export async function addressFor(
  connection: Connection,
  usual: string,
  { as, grant }: SignerOptions = {},
): Promise<Address> {
  const role = as?.toLowerCase() ?? usual;
  const address =
    localAccount(role)?.address ??
    (as === undefined && grant !== undefined
      ? (await readGrant(connection, grant)).key
      : await holderOf(connection, role));
  if (address) return address;
  if (as !== undefined) return resolveAccount(connection, as);
  throw new InputError(
    "NO_KEY",
    `There is no key for the ${role}. Set ${keyVariable(role)}, or name a signer with --as.`,
  );
}

/** A key from the environment, or an account that the sandbox has unlocked. */
export async function signerFor(connection: Connection, usual: string, options: SignerOptions = {}): Promise<Signer> {
  const { node, chainId } = connection;
  const role = options.as?.toLowerCase() ?? usual;
  const address = await addressFor(connection, usual, options);
  // The owner is often the governor too.
  const own = localAccount(role) ?? (role === "governor" ? localAccount("owner") : undefined);
  if (own?.address === address) return accountSigner(node, own);

  const unlocked =
    chainId === SANDBOX_CHAIN_ID ? await createWalletClient({ transport: custom(node) }).getAddresses() : [];
  if (unlocked.includes(address)) return accountSigner(node, address);
  const remedy = role === "governor" ? ", or use `govern` if the governor is a council" : "";
  throw new InputError(
    "NO_KEY",
    `There is no key for ${address}. Set ${keyVariable(/^0x/.test(role) ? usual : role)}${remedy}.`,
  );
}
