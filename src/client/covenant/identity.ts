// The agent's ERC-8004 identity: a token in a public registry, whose registration file names this Covenant.
import { type Address, parseAbi, parseEventLogs, type TransactionReceipt, zeroAddress } from "viem";
import { z } from "zod";
import { checkCode } from "../../chain/deploy/checks.ts";
import { rethrowExplained } from "../../chain/failures.ts";
import { seeThrough, takeNonce } from "../../chain/sender/index.ts";
import { type Note, noteSchema } from "../../chain/sender/note.ts";
import type { Call, Signer } from "../../chain/signer.ts";
import { callOf } from "../../chain/transact.ts";
import { sameAddress } from "../../core/address.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { toJson } from "../../core/json.ts";
import { printable } from "../../core/text.ts";
import type { Connection } from "./connection.ts";
import { readPage, type RequestNotes } from "../../chain/journal.ts";

const REGISTRY_ABI = parseAbi([
  "function register(string agentURI) returns (uint256 agentId)",
  "function setAgentURI(uint256 agentId, string newURI)",
  "function tokenURI(uint256 agentId) view returns (string)",
  "function ownerOf(uint256 agentId) view returns (address)",
  "function getAgentWallet(uint256 agentId) view returns (address)",
  "event Registered(uint256 indexed agentId, string agentURI, address indexed owner)",
]);

const DATA_URI = "data:application/json;base64,";
const SERVICE = "covenant";
const LONGEST = { name: 100, description: 500, image: 500 };

/** As a deployment file keeps it. */
export interface IdentityKey {
  registry: Address;
  id: string;
}

export interface Profile {
  name: string;
  description: string;
  /** The URL of its picture, for apps that show ERC-721 tokens. */
  image?: string;
  /** The agent sells a service for x402 payments. Buying with them does not count. */
  x402Support?: boolean;
}

export interface Identity extends IdentityKey {
  holder: Address;
  /** Null where the registration file is not on chain. It is never fetched. */
  name: string | null;
  description: string | null;
  image?: string;
  x402Support?: boolean;
  /** Where the registry tells others to pay the agent: at first whoever registered it, and never the Vault. */
  agentWallet?: Address;
  /** Its registration file names this Covenant. */
  pointsHere: boolean;
  /** Anyone can point at any Covenant, so this is what makes the claim the owner's. */
  heldByOwner: boolean;
}

const registrationSchema = z.object({
  name: z.string(),
  description: z.string().default(""),
  image: z.string().optional().catch(undefined),
  x402Support: z.boolean().optional().catch(undefined),
  services: z.array(z.object({ name: z.string(), endpoint: z.unknown() })).default([]),
});

/** Version 1 says only where a registration was offered. */
const pageSchema = z.discriminatedUnion("version", [
  z.object({ version: z.literal(1), block: z.int(), nonce: z.int() }),
  z.object({ version: z.literal(2), note: noteSchema.optional() }),
]);

/** CAIP-10. */
const accountId = (chainId: number, address: Address): string => `eip155:${chainId}:${address}`;

function uriOf({ chainId, covenant }: Connection, profile: Profile, key?: IdentityKey): string {
  for (const field of ["name", "description", "image"] as const) {
    if ((profile[field] ?? "").length <= LONGEST[field]) continue;
    throw new InputError("TOO_LONG", `The ${field} is over ${LONGEST[field]} characters. Shorten it.`);
  }
  const file = {
    type: "https://eips.ethereum.org/EIPS/eip-8004#registration-v1",
    ...profile,
    services: [{ name: SERVICE, endpoint: accountId(chainId, covenant), version: "1" }],
    x402Support: profile.x402Support ?? false,
    active: true,
    registrations: key ? [{ agentId: Number(key.id), agentRegistry: accountId(chainId, key.registry) }] : [],
  };
  return DATA_URI + btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(file))));
}

function registrationIn(uri: string): z.output<typeof registrationSchema> | undefined {
  if (!uri.startsWith(DATA_URI)) return undefined;
  try {
    const bytes = Uint8Array.from(atob(uri.slice(DATA_URI.length)), (byte) => byte.charCodeAt(0));
    return registrationSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return undefined;
  }
}

function pointsAt({ chainId, covenant }: Connection, uri: string): boolean {
  const here = accountId(chainId, covenant);
  const services = registrationIn(uri)?.services ?? [];
  return services.some(({ name, endpoint }) => name === SERVICE && sameAddress(String(endpoint), here));
}

/**
 * What the registry says of an identity: by default the deployment's, or undefined if it names none.
 *
 * @example const identity = await readIdentity(covenant); const isGenuine = identity?.pointsHere && identity.heldByOwner;
 */
export async function readIdentity(
  connection: Connection,
  key: IdentityKey | undefined = connection.deployment.identity,
): Promise<Identity | undefined> {
  if (!key) return undefined;
  const { node, read } = connection;
  const token = { address: key.registry, abi: REGISTRY_ABI, args: [BigInt(key.id)] } as const;
  await checkCode(node, "The registry", key.registry);
  const [holder, uri, agentWallet, { roles }] = await Promise.all([
    node.readContract({ ...token, functionName: "ownerOf" }),
    node.readContract({ ...token, functionName: "tokenURI" }),
    // The standard's first registries lack it.
    node.readContract({ ...token, functionName: "getAgentWallet" }).catch(() => zeroAddress),
    read.status(),
  ]).catch(rethrowExplained);
  const file = registrationIn(uri);
  const shown = (field: keyof typeof LONGEST) => (file ? printable(file[field] ?? "").slice(0, LONGEST[field]) : null);
  return {
    ...key,
    holder,
    name: shown("name"),
    description: shown("description"),
    // One that is too long to write back is dropped, since a part of it would be broken.
    image: file?.image === shown("image") ? file.image : undefined,
    x402Support: file?.x402Support,
    agentWallet: agentWallet === zeroAddress ? undefined : agentWallet,
    pointsHere: pointsAt(connection, uri),
    heldByOwner: holder === roles.owner,
  };
}

export async function registerCall(
  connection: Connection,
  registry: Address,
  profile: Profile,
): Promise<Required<Call>> {
  await checkCode(connection.node, "The registry", registry);
  return callOf(registry, REGISTRY_ABI, "register", [uriOf(connection, profile)]);
}

/** Replaces the registration file. A new identity needs this too, since its file can name its id only afterwards. */
export const pointCall = (connection: Connection, key: IdentityKey, profile: Profile): Required<Call> =>
  callOf(key.registry, REGISTRY_ABI, "setAgentURI", [BigInt(key.id), uriOf(connection, profile, key)]);

/** The enrolled wallet must not be the one that sends these: the audit would find transactions that nothing explains. */
export async function checkRegistrant({ read }: Connection, { address }: Signer): Promise<void> {
  if (address !== (await read.status()).roles.wallet) return;
  throw new InputError("KEY_IN_USE", "A registration by the enrolled wallet would fail its audit. Sign as the owner.");
}

/** The identity that a transaction registered for this Covenant. The same key may register others. */
function registeredIn(
  connection: Connection,
  registry: Address,
  { logs }: TransactionReceipt,
): IdentityKey | undefined {
  const event = parseEventLogs({ abi: REGISTRY_ABI, logs }).find(
    ({ address, args }) => sameAddress(address, registry) && pointsAt(connection, args.agentURI),
  );
  return event && { registry, id: String(event.args.agentId) };
}

/**
 * Registers one identity, however often it is called with the same `page`: a registration keeps the nonce that is noted
 * there until another transaction is seen to have taken it. Clear the page only once the id is saved.
 */
export async function registerIdentity(
  connection: Connection,
  signer: Signer,
  registry: Address,
  profile: Profile,
  page?: RequestNotes,
): Promise<IdentityKey> {
  const { node } = connection;
  const call = await registerCall(connection, registry, profile);
  const earlier = page && readPage(page, pageSchema);
  if (earlier?.version === 1) {
    const { receipt } = await takeNonce(node, signer, call, earlier.nonce, earlier.block);
    const key = registeredIn(connection, registry, receipt);
    if (key) return key;
  }

  const noted = earlier?.version === 2 ? earlier.note : undefined;
  const save = (note?: Note) => page?.write(toJson({ version: 2, note }));
  const { receipt } = await seeThrough(node, signer, { draft: call, noted, save });
  const key = registeredIn(connection, registry, receipt);
  if (key) return key;
  save();
  throw new UnavailableError(
    "NOT_REGISTERED",
    `${receipt.transactionHash} registered no agent. Check that ${registry} is an ERC-8004 registry, and run this again.`,
  );
}
