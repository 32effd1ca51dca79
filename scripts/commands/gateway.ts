import type { Command } from "commander";
import { refuseOwnersKey, serveGateway } from "../../mcp-server/gateway/index.ts";
import { isLoopback } from "../../mcp-server/gateway/limits.ts";
import { type Agent, type Bearer, isFor, tokenStore } from "../../mcp-server/gateway/tokens.ts";
import { withOptions } from "../../src/chain/index.ts";
import { type Connection, Grant, Relay, type Signer } from "../../src/index.ts";
import { messageOf, plural, printable } from "../../src/core/index.ts";
import { type ToolFlags, usingSetting, withToolOptions } from "../cli/agent-tools.ts";
import { parseCount, parsePort } from "../cli/arguments.ts";
import { progress, report, table } from "../cli/output.ts";
import { homeJournal, senderOptions, type SendingFlags, withSendingFlags } from "../cli/sending.ts";
import { untilStopped, usingSession } from "../cli/session.ts";
import { addressFor, signerFor } from "../cli/signers.ts";
import { HOME, openTarget, withTargetOptions } from "../cli/target.ts";

interface Flags extends ToolFlags, SendingFlags {
  port: number;
  host: string;
  relayAs?: string;
  relayGas: number;
}

const tokens = tokenStore(`${HOME}/gateway`);

/** Looks at whose key a name stands for before it unlocks anything. */
async function keyNamed(connection: Connection, as: string): Promise<Signer> {
  await refuseOwnersKey(connection, await addressFor(connection, "agent", { as }));
  return signerFor(connection, "agent", { as });
}

const found = new WeakMap<Connection, Map<string, Signer>>();

async function signerOf(connection: Connection, { agent, key }: Agent): Promise<Signer> {
  const signers = found.get(connection) ?? new Map<string, Signer>();
  found.set(connection, signers);
  if (!signers.has(key)) {
    // A name can move to another key, and a token must not follow it.
    const named = await addressFor(connection, "agent", { as: agent }).catch(() => undefined);
    signers.set(key, await signerFor(connection, "agent", { as: named === key ? agent : key }));
  }
  return signers.get(key)!;
}

/** The key that `--relay-as` names, or else the one called "relayer" if there is one. */
async function relayersName(connection: Connection, { relayAs }: Flags): Promise<string | undefined> {
  const name = relayAs ?? "relayer";
  const isKnown = relayAs !== undefined || (await addressFor(connection, name).then(Boolean, () => false));
  return isKnown ? keyNamed(connection, name).then(() => name) : undefined;
}

/** Passwords are asked for now, while someone is there to type them. */
async function unlockAgents(connection: Connection): Promise<number> {
  const bearers = tokens.list().filter((bearer) => isFor(bearer, connection));
  for (const bearer of new Map(bearers.map((each) => [each.key, each])).values()) {
    await refuseOwnersKey(connection, bearer.key)
      .then(() => signerOf(connection, bearer))
      .catch((error: unknown) => progress(printable(`${bearer.agent} cannot spend. ${messageOf(error)}`)));
  }
  return bearers.length;
}

function serve(flags: Flags): Promise<void> {
  const stopped = untilStopped();
  return usingSetting(flags, openTarget, async (setting) => {
    const { port, host, relayGas: gasPerDay } = flags;
    const [connection, journal] = [await setting.connected(), homeJournal()];
    const relayAs = await relayersName(connection, flags);
    const sending = senderOptions(flags);
    // Each caller waits for finality by itself, and the relayer goes on to its next transaction.
    const relaying = { ...sending, wait: "mined", gasPerDay } as const;
    const caretaker =
      relayAs === undefined
        ? undefined
        : async (now: Connection) => withOptions(await keyNamed(now, relayAs), relaying);
    const relayer = caretaker && Relay.create(setting.connected, caretaker, relaying);
    const agentOf = async (now: Connection, bearer: Agent) => withOptions(await signerOf(now, bearer), sending);
    const count = await unlockAgents(connection);
    const { url, stop } = await serveGateway({
      ...setting,
      tokens,
      signerOf: agentOf,
      journal,
      relayer,
      caretaker,
      onTrouble: progress,
      port,
      host,
    });
    if (!isLoopback(host)) progress("Tokens cross the network in the clear. Put TLS in front of the gateway.");
    report({ url, covenant: connection.covenant, relayer: relayAs ?? null }, () =>
      [
        `The gateway is at ${url}, with MCP at ${url}/mcp and REST as ${url}/openapi.json describes.`,
        `It serves ${connection.covenant} on chain ${connection.chainId}, to ${plural(count, "token")}. Make one with \`covenant gateway token AGENT\`.`,
        relayAs === undefined
          ? "It relays nothing, so each agent needs gas. Add --relay-as NAME to pay it for them."
          : `It relays with the gas of the key ${printable(relayAs)}.`,
        "Ctrl-C stops it.",
      ].join("\n"),
    );
    await stopped;
    await stop();
  });
}

const issue = (agent: string, flags: Flags): Promise<void> =>
  usingSession(flags, async ({ connection }) => {
    const key = await addressFor(connection, "agent", { as: agent });
    await refuseOwnersKey(connection, key);
    const { id: grant } = await Grant.heldBy(connection, key);
    const issued = tokens.issue(connection, agent, key);
    progress(
      printable(`This token spends as ${agent}, under grant ${grant}. It is shown once, and its id is ${issued.id}.`),
    );
    report({ ...issued, grant }, () => issued.token);
  });

const inTable = (bearers: Bearer[]): string =>
  table(
    ["id", "agent", "key", "chain", "made"],
    bearers.map(({ id, agent, key, chainId, created }) => [id, printable(agent), key, String(chainId), created]),
  );

export default (command: Command): void => {
  withToolOptions(withSendingFlags(withTargetOptions(command)))
    .description("serve agents anywhere by MCP over HTTP and by REST, and relay for those with no gas")
    .option("--port <number>", "0 for any free port", parsePort, 8790)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--relay-as <name>", "the key whose gas relays intents (default: the key called relayer, if any)")
    .option("--relay-gas <gas>", "the gas that each grant may have relayed in a day", parseCount, Relay.GAS_PER_DAY)
    .action(serve);

  command
    .command("token")
    .description("make a token that spends with one agent's key, and print it once")
    .argument("<agent>", "the name or address of a key that holds a grant")
    .action((agent: string, _own: object, self: Command) => issue(agent, self.optsWithGlobals()));

  command
    .command("tokens")
    .description("list the tokens by their ids")
    .action(() => {
      const all = tokens.list();
      report({ tokens: all }, () =>
        all.length > 0 ? inTable(all) : "There is none. Make one with `gateway token AGENT`.",
      );
    });

  command
    .command("revoke")
    .description("end a token, or all of an agent's, at once")
    .argument("<id-or-agent>", "a token's id, or an agent's name or address")
    .action((which: string) => {
      const revoked = tokens.revoke(which);
      report({ revoked }, () => `${inTable(revoked)}\nRevoked ${plural(revoked.length, "token")}. The grant stands.`);
    });
};
