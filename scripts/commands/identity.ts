import type { Command } from "commander";
import type { Address } from "viem";
import { Identity } from "../../src/index.ts";
import { InputError, parseAddress } from "../../src/core/index.ts";
import { readDeployment, writeJson } from "../../src/node.ts";
import { parseCount } from "../cli/arguments.ts";
import { confirm, EXIT, progress, report } from "../cli/output.ts";
import { type Session, type SessionOptions, sendAndReport, usingSession, withSendOptions } from "../cli/session.ts";
import { withTargetOptions } from "../cli/target.ts";

interface IdentityOptions extends SessionOptions {
  registry?: Address;
  id?: number;
  description?: string;
  image?: string;
  yes?: boolean;
}

const withKeyOptions = (command: Command): Command =>
  command
    .option("--registry <address>", "the ERC-8004 identity registry (default: BSC's, or its testnet's)", parseAddress)
    .option("--id <number>", "an identity that exists (default: the deployment file's)", parseCount);

const whereOf = ({ registry, id }: IdentityOptions): Identity.Where => ({ registry, id: id?.toString() });

function reportIdentity(identity: Identity | undefined): void {
  if (!identity) {
    throw new InputError(
      "NO_IDENTITY",
      "The deployment names no identity. Give --id, or run `identity register NAME`.",
    );
  }
  const { id, registry, name, holder, agentWallet, pointsHere, heldByOwner } = identity;
  const words = [
    `Agent ${id} of registry ${registry}${name ? `: ${name}` : ""}`,
    `It ${pointsHere ? "points" : "does not point"} at this Covenant.`,
    `It is held by ${holder}, ${heldByOwner ? "the" : "who is not the"} Covenant's owner.`,
    ...(agentWallet ? [`The registry tells others to pay it at ${agentWallet}, outside the Vault.`] : []),
  ];
  report(identity, () => words.join("\n"), pointsHere ? EXIT.done : EXIT.denied);
}

async function register(session: Session, name: string, options: IdentityOptions): Promise<void> {
  const { connection, file, journal } = session;
  const { description, image } = options;
  const plan = await Identity.planRegister(connection, { ...whereOf(options), name, description, image });
  const { current, transactions } = plan;
  if (current && !current.pointsHere) {
    await confirm(`This replaces the whole registration file of agent ${current.id}. Go on?`, options);
  }
  if (options.unsigned) {
    await sendAndReport(session, { transactions }, "");
    return;
  }
  const registered = await Identity.register(connection, await session.signer("owner"), plan, {
    journal,
    save: (identity) => file && writeJson(file, { ...readDeployment(file), identity }),
    onProgress: progress,
  });
  reportIdentity(await Identity.read(connection, registered));
}

export default (command: Command): void => {
  command.description("the agent's ERC-8004 identity, which points at its Covenant");

  withKeyOptions(withTargetOptions(command.command("show", { isDefault: true })))
    .description("what the registry says of it")
    .action((options: IdentityOptions) =>
      usingSession(options, async ({ connection }) =>
        reportIdentity(await Identity.read(connection, whereOf(options))),
      ),
    );

  withKeyOptions(withSendOptions(command.command("register")))
    .description("as the owner, register the agent, or amend the identity that it has")
    .argument("<name>", "the agent's public name")
    .option("--description <text>", "what it does")
    .option("--image <url>", "its picture, for apps that show identities")
    .option("--yes", "do not ask before replacing a registration file that points elsewhere")
    .action((name: string, options: IdentityOptions) => usingSession(options, (s) => register(s, name, options)));
};
