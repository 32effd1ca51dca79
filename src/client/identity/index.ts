// The agent's ERC-8004 identity, which points at its Covenant.
import type { Address } from "viem";
import { presetOf } from "../../chain/presets.ts";
import { type Signer, withOptions } from "../../chain/signer.ts";
import { InputError } from "../../core/errors.ts";
import { type Connection, send } from "../covenant/connection.ts";
import {
  checkRegistrant,
  type Identity,
  type IdentityKey,
  pointCall,
  type Profile,
  readIdentity,
  registerCall,
  registerIdentity,
} from "../covenant/identity.ts";
import { type Plan, sentBy } from "../covenant/plan.ts";
import { inTurn, type SendOptions } from "../intent/once.ts";

export interface Where {
  /** By default the deployment's, or the chain's known one. */
  registry?: Address;
  /** An identity that exists. By default the deployment's. */
  id?: string;
}

/** What is left out stays as the identity has it. */
export interface Registration extends Where, Partial<Profile> {
  name: string;
}

const USUAL_DESCRIPTION = "An agent whose spending is bound by a Covenant. Anyone can check its record.";

function locate({ deployment, chainId }: Connection, where: Where): { registry: Address; key?: IdentityKey } {
  const saved = deployment.identity;
  const registry = where.registry ?? saved?.registry ?? presetOf(chainId)?.identityRegistry;
  if (!registry) {
    throw new InputError("NO_REGISTRY", `No ERC-8004 registry is known on chain ${chainId}. Add --registry.`);
  }
  const id = where.id ?? (saved?.registry === registry ? saved.id : undefined);
  return { registry, key: id === undefined ? undefined : { registry, id } };
}

/**
 * What the registry says of an identity, or undefined if none is named. It throws if no registry is known.
 *
 * @example
 * const { id } = await Identity.register(covenant, owner, { registry, name: "Buyer" });
 * const identity = await Identity.read(covenant, { registry, id });
 * identity.pointsHere && identity.heldByOwner; // => true
 */
export async function read(connection: Connection, where: Where = {}): Promise<Identity | undefined> {
  const { key } = locate(connection, where);
  return key && readIdentity(connection, key);
}

export interface RegisterPlan extends Plan {
  registry: Address;
  profile: Profile;
  /** The identity whose whole registration file it replaces. */
  current?: Identity;
}

/**
 * The first transaction of `register`. A new identity needs a second, once its id is known.
 *
 * @example
 * (await Identity.planRegister(covenant, { registry, name: "Buyer" })).transactions[0].to; // => registry
 */
export async function planRegister(connection: Connection, registration: Registration): Promise<RegisterPlan> {
  const { registry, key } = locate(connection, registration);
  const current = key && (await readIdentity(connection, key));
  const { name, description = current?.description ?? USUAL_DESCRIPTION } = registration;
  const { image = current?.image, x402Support = current?.x402Support } = registration;
  const profile = { name, description, image, x402Support };
  const call = key ? pointCall(connection, key, profile) : await registerCall(connection, registry, profile);
  return { registry, profile, current, transactions: sentBy("owner", call) };
}

export interface RegisterOptions extends SendOptions {
  /** Keeps the id: a new one as soon as it is known, and any once it points here. */
  save?: (key: IdentityKey) => void;
  onProgress?: (line: string) => void;
}

/**
 * Registers the agent as the owner, or amends the identity that it has. Called again with the same journal after a
 * failure, it does not register a second.
 *
 * @example
 * (await Identity.register(covenant, owner, { registry, name: "Buyer" })).id; // => "0"
 */
export async function register(
  connection: Connection,
  owner: Signer,
  registration: Registration | RegisterPlan,
  options: RegisterOptions = {},
): Promise<IdentityKey> {
  const { registry, profile, current } =
    "profile" in registration ? registration : await planRegister(connection, registration);
  await checkRegistrant(connection, owner);
  // The name is no part of the request, so a rerun under another name still finds the first registration.
  return inTurn(connection, owner, { registry }, options, async (notes) => {
    const key = current
      ? { registry, id: current.id }
      : await registerIdentity(connection, withOptions(owner, options), registry, profile, notes);
    // At once, so that a run with another journal amends this identity and does not make another.
    if (!current) options.save?.(key);
    options.onProgress?.(`Pointing agent ${key.id} at the Covenant.`);
    await send(connection, withOptions(owner, options), pointCall(connection, key, profile));
    options.save?.(key);
    return key;
  });
}
