// Whose key signs. None is ever taken from the command line or a deployment file.
import { type Address, createWalletClient, custom, zeroAddress } from "viem";
import { accountSigner, SANDBOX_CHAIN_ID, type Signer, withOptions } from "../../src/chain/index.ts";
import { bawDriver, type Connection, findAccount, Grant, nameOf, resolveAccount, sameName } from "../../src/index.ts";
import { InputError } from "../../src/core/index.ts";
import { isWalletsName, storedKeys } from "../../src/node.ts";
import { keysFolder, localAccount, storedAccount, storedAddress, variableOf } from "./keys.ts";
import { senderOptions, type SendingFlags } from "./sending.ts";

const withoutKeyNames = new WeakMap<Connection, Connection>();

/** The connection, in which each stored key goes by its file's name too, unless that name or that address has another. */
export function withKeyNames(connection: Connection): Connection {
  const { deployment, names } = connection;
  const known = [
    ...Object.entries({ ...deployment.payees, ...deployment.accounts }),
    ...names.map(({ name, account }) => [name, account] as const),
  ];
  const added = storedKeys(keysFolder())
    .filter(({ name, address }) => address && !isWalletsName(name))
    .filter(({ name, address }) => !known.some(([other, at]) => sameName(other, name) || at === address));
  const accounts = {
    ...deployment.accounts,
    ...Object.fromEntries(added.map(({ name, address }) => [name, address!])),
  };
  const named = { ...connection, deployment: { ...deployment, accounts } };
  withoutKeyNames.set(named, connection);
  return named;
}

const ROLES_ON_CHAIN = ["owner", "governor", "guardian", "wallet", "oracle", "guard"];

async function holderOnChain({ read }: Connection, role: string): Promise<Address | undefined> {
  if (!ROLES_ON_CHAIN.includes(role)) return undefined;
  const [{ roles }, { guard }] = await Promise.all([read.status(), read.mandate()]);
  const holders: Record<string, Address> = { ...roles, oracle: roles.updater, guard };
  return holders[role] === zeroAddress ? undefined : holders[role];
}

/** Spares a server from listing every grant at each call. */
const agentsGrants = new WeakMap<Connection, number>();

/** The key of the first grant that is not revoked, and not the wallet's. */
async function firstAgent(connection: Connection): Promise<Address | undefined> {
  const known = agentsGrants.get(connection);
  const [wallet, grants] = await Promise.all([
    holderOnChain(connection, "wallet"),
    known ? Grant.get(connection, known).then((grant) => [grant]) : Grant.list(connection).then((all) => all.grants),
  ]);
  const grant = grants.find(({ state, key }) => state !== "revoked" && key !== wallet);
  if (!grant) return agentsGrants.delete(connection) ? firstAgent(connection) : undefined;
  agentsGrants.set(connection, grant.id);
  return grant.key;
}

/** Who holds a role, by the chain where it says and by its name where it does not. */
async function holderOf(connection: Connection, role: string): Promise<Address | undefined> {
  // A key that is only called "agent" comes after one that holds a grant.
  const { deployment, names } = withoutKeyNames.get(connection) ?? connection;
  const named =
    (await holderOnChain(connection, role)) ?? findAccount({ deployment: { ...deployment, payees: {} }, names }, role);
  return named ?? (role === "agent" ? firstAgent(connection) : undefined);
}

export interface SignerOptions extends SendingFlags {
  /** A role, a name from the deployment or an address, in place of the command's usual role. */
  as?: string;
  /** The signer is this grant's key, unless a key is provided for the role. */
  grant?: number;
  /** The agent, or its wallet, is the Binance Agentic Wallet. */
  baw?: boolean;
  /** Who acts in the usual role, where the chain does not say so yet. */
  holder?: Address;
}

const isBaw = (usual: string, { baw }: SignerOptions): boolean => baw === true && ["agent", "wallet"].includes(usual);

/** The address that acts in a role. Reading needs no more than this. */
export async function addressFor(connection: Connection, usual: string, options: SignerOptions = {}): Promise<Address> {
  if (isBaw(usual, options)) return (await bawDriver(connection)).address;
  const { as, grant, holder } = options;
  const role = as?.toLowerCase() ?? usual;
  const address =
    localAccount(role)?.address ??
    (as === undefined ? holder : undefined) ??
    (as === undefined && grant !== undefined
      ? (await Grant.get(connection, grant)).key
      : await holderOf(connection, role)) ??
    (await storedAddress(role));
  if (address) return address;
  if (as !== undefined) return resolveAccount(connection, as);
  throw new InputError(
    "NO_KEY",
    `There is no key for the ${role}. Set ${variableOf(role, "KEY")}, run \`covenant keys ${role}\`, or name a signer with --as.`,
  );
}

/** What signs in these roles runs unattended. A keystore that does not say whose it is could be the owner's, so they try none. */
const UNATTENDED = ["agent", "wallet", "relayer", "oracle", "guard"];

/** `baw` if asked for, a key from the environment or a keystore, or an account that the sandbox has unlocked. */
async function keyFor(connection: Connection, usual: string, options: SignerOptions): Promise<Signer> {
  if (isBaw(usual, options)) return bawDriver(connection);
  const { node, chainId } = connection;
  const role = options.as?.toLowerCase() ?? usual;
  const address = await addressFor(connection, usual, options);
  // The owner is often the governor too.
  const own = localAccount(role) ?? (role === "governor" ? localAccount("owner") : undefined);
  if (own?.address === address) return accountSigner(node, own);

  const unlocked =
    chainId === SANDBOX_CHAIN_ID ? await createWalletClient({ transport: custom(node) }).getAddresses() : [];
  if (unlocked.includes(address)) return accountSigner(node, address);
  const name = role.startsWith("0x") ? usual : role;
  const names = UNATTENDED.includes(usual) ? [name, nameOf(connection, address).toLowerCase()] : undefined;
  const stored = await storedAccount(address, name, names);
  if (stored) return accountSigner(node, stored);
  const remedy = ["governor", "guardian"].includes(role) ? `, or use \`govern\` if the ${role} is a council` : "";
  throw new InputError(
    "NO_KEY",
    `There is no key for ${address}. Set ${variableOf(name, "KEY")} or put its keystore in ${keysFolder()}/${names ? ` as ${name}.json` : ""}${remedy}.`,
  );
}

/** That key, which sends as the flags say. */
export const signerFor = async (connection: Connection, usual: string, options: SignerOptions = {}): Promise<Signer> =>
  withOptions(await keyFor(connection, usual, options), senderOptions(options));
