import type { Command } from "commander";
import type { Address } from "viem";
import { presetOf } from "../../src/chain/presets.ts";
import { send } from "../../src/client/covenant/connection.ts";
import {
  checkRegistrant,
  type Identity,
  type IdentityKey,
  pointCall,
  readIdentity,
  registerCall,
  registerIdentity,
} from "../../src/client/covenant/identity.ts";
import { inTurn } from "../../src/client/intent/once.ts";
import { parseAddress } from "../../src/core/address.ts";
import { InputError } from "../../src/core/errors.ts";
import { readDeployment, writeJson } from "../../src/files/index.ts";
import { parseCount } from "../cli/arguments.ts";
import { confirm, EXIT, progress, report } from "../cli/output.ts";
import { type Session, type SessionOptions, sendAndReport, usingSession, withSendOptions } from "../cli/session.ts";
import { withTargetOptions } from "../cli/target.ts";

interface IdentityOptions extends SessionOptions {
  registry?: Address;
  id?: number;
  description?: string;
  yes?: boolean;
}

const USUAL_DESCRIPTION = "An agent whose spending is bound by a Covenant. Anyone can check its record.";

const withKeyOptions = (command: Command): Command =>
  command
    .option("--registry <address>", "the ERC-8004 identity registry (default: BSC's, or its testnet's)", parseAddress)
    .option("--id <number>", "an identity that exists (default: the deployment file's)", parseCount);

function chosen({ connection }: Session, options: IdentityOptions): { registry: Address; key?: IdentityKey } {
  const saved = connection.deployment.identity;
  const registry = options.registry ?? saved?.registry ?? presetOf(connection.chainId)?.identityRegistry;
  if (!registry) {
    throw new InputError(
      "NO_REGISTRY",
      `No ERC-8004 registry is known on chain ${connection.chainId}. Add --registry.`,
    );
  }
  const id = options.id?.toString() ?? (saved?.registry === registry ? saved.id : undefined);
  return { registry, key: id === undefined ? undefined : { registry, id } };
}

function reportIdentity(identity: Identity | undefined): void {
  if (!identity) {
    throw new InputError(
      "NO_IDENTITY",
      "The deployment names no identity. Give --id, or run `identity register NAME`.",
    );
  }
  const { id, registry, name, holder, pointsHere, heldByOwner } = identity;
  const words = [
    `Agent ${id} of registry ${registry}${name ? `: ${name}` : ""}`,
    `It ${pointsHere ? "points" : "does not point"} at this Covenant.`,
    `It is held by ${holder}, ${heldByOwner ? "the" : "who is not the"} Covenant's owner.`,
  ];
  report(identity, () => words.join("\n"), pointsHere ? EXIT.done : EXIT.denied);
}

async function register(session: Session, name: string, options: IdentityOptions): Promise<void> {
  const { connection, file, journal } = session;
  const { registry, key: existing } = chosen(session, options);
  const current = existing && (await readIdentity(connection, existing));
  const profile = { name, description: options.description ?? current?.description ?? USUAL_DESCRIPTION };
  if (current && !current.pointsHere) {
    await confirm(`This replaces the whole registration file of agent ${current.id}. Go on?`, options);
  }
  if (options.unsigned) {
    const call = existing
      ? pointCall(connection, existing, profile)
      : await registerCall(connection, registry, profile);
    await sendAndReport(session, [{ role: "owner", ...call }], "");
    return;
  }

  const owner = await session.signer("owner");
  await checkRegistrant(connection, owner);
  // The name is no part of the request, so a rerun under another name still finds the first registration.
  const registered = await inTurn(connection, owner, { registry }, { journal }, async (page) => {
    const identity = existing ?? (await registerIdentity(connection, owner, registry, profile, page));
    const remember = () => file && writeJson(file, { ...readDeployment(file), identity });
    // At once, so that a run from another folder amends this identity and does not make another.
    if (!existing) remember();
    progress(`Pointing agent ${identity.id} at the Covenant.`);
    await send(connection, owner, pointCall(connection, identity, profile));
    remember();
    return identity;
  });
  reportIdentity(await readIdentity(connection, registered));
}

export default (command: Command): void => {
  command.description("the agent's ERC-8004 identity, which points at its Covenant");

  withKeyOptions(withTargetOptions(command.command("show", { isDefault: true })))
    .description("what the registry says of it")
    .action((options: IdentityOptions) =>
      usingSession(options, async (session) => {
        const { key } = chosen(session, options);
        reportIdentity(key && (await readIdentity(session.connection, key)));
      }),
    );

  withKeyOptions(withSendOptions(command.command("register")))
    .description("as the owner, register the agent, or amend the identity that it has")
    .argument("<name>", "the agent's public name")
    .option("--description <text>", "what it does")
    .option("--yes", "do not ask before replacing a registration file that points elsewhere")
    .action((name: string, options: IdentityOptions) => usingSession(options, (s) => register(s, name, options)));
};
