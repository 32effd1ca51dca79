// The table of operations over HTTP, as MCP and as REST, for agents that hold only a URL and a token.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { getConnInfo } from "@hono/node-server/conninfo";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { type Context, Hono } from "hono";
import { type Address, zeroAddress } from "viem";
import type { Signer } from "../../src/chain/index.ts";
import { checked, HOUR, InputError, messageOf, RefusedError, UnavailableError } from "../../src/core/index.ts";
import { type Connection, Intent, Relay, type Relayer, Tab } from "../../src/index.ts";
import { callsInHand, operationsFor, perform } from "../operations.ts";
import { mcpServer } from "../protocol.ts";
import type { Setting, Spending } from "../tool.ts";
import { type Limits, LIMITS, noStrangePages, rateLimit, sizeLimit } from "./limits.ts";
import { methodAndPath, openApiOf } from "./openapi.ts";
import { argumentsOf, bodyOf, respond, respondWithError } from "./rest.ts";
import { type Agent, isFor, type TokenStore } from "./tokens.ts";

export interface GatewayOptions
  extends Omit<Setting, "agent" | "grant" | "fromWallet" | "spending">, Omit<Spending, "signer"> {
  tokens: TokenStore;
  /** Finds the key that a token stands for. */
  signerOf: (connection: Connection, agent: Agent) => Promise<Signer>;
  /** The key that pays for the closing of expired tabs, which agents with no gas cannot do. */
  caretaker?: (connection: Connection) => Promise<Signer>;
  /** Hears of a failure that no caller is waiting on. */
  onTrouble?: (line: string) => void;
  port: number;
  /** By default 127.0.0.1. */
  host?: string;
  limits?: Partial<Limits>;
}

export interface Gateway {
  url: string;
  /** Takes no more calls, and finishes those in hand. */
  stop: () => Promise<void>;
}

/** The gateway answers the network, so a key that can change the rules or take the money has no place in it. */
export async function refuseOwnersKey({ read }: Connection, key: Address): Promise<void> {
  const { owner, governor } = (await read.status()).roles;
  if (key !== owner && key !== governor) return;
  throw new InputError(
    "OWNERS_KEY",
    `${key} is the ${key === owner ? "owner" : "governor"}'s key, which the gateway never holds. Name another.`,
  );
}

function settingFor(options: GatewayOptions, bearer: Agent): Setting {
  async function signer(connection: Connection): Promise<Signer> {
    // The Covenant may have changed hands since the token was made.
    await refuseOwnersKey(connection, bearer.key);
    return options.signerOf(connection, bearer);
  }
  return { ...options, agent: async () => bearer.key, spending: { ...options, signer } };
}

function relayerOf({ relayer }: GatewayOptions): Relayer {
  if (relayer) return relayer;
  throw new UnavailableError("NO_RELAYER", "This gateway has no key for gas. Ask its operator to add --relay-as.");
}

function createApp(options: GatewayOptions, host: string, keep: <T>(call: Promise<T>) => Promise<T>): Hono {
  const { bodyBytes, callsPerMinute, heavyCallsPerMinute } = { ...LIMITS, ...options.limits };
  const [count, countHeavy] = [rateLimit(callsPerMinute), rateLimit(heavyCallsPerMinute)];
  const countAddress = (c: Context) => count(getConnInfo(c).remote.address ?? "");

  /** Who calls, and what they can do. */
  async function admit(c: Context) {
    const [, token] = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "") ?? [];
    const bearer = token === undefined ? undefined : options.tokens.find(token);
    if (bearer) count(bearer.key);
    else countAddress(c);
    if (!bearer || !isFor(bearer, await options.connected())) {
      throw new RefusedError(
        "UNAUTHORIZED",
        "This needs `Authorization: Bearer` and a token for this Covenant. Its operator makes one with `covenant gateway token AGENT`.",
      );
    }
    const setting = settingFor(options, bearer);
    const make: typeof perform = async (operation, ...rest) => {
      if (operation.isHeavy) countHeavy(bearer.key);
      return keep(perform(operation, ...rest));
    };
    return { setting, operations: operationsFor(setting), make };
  }

  // The table is the same for every agent, and this copy only names its rows.
  const table = operationsFor(settingFor(options, { agent: "nobody", key: zeroAddress }));
  const openApi = openApiOf(table);

  const app = new Hono().onError(respondWithError).use(noStrangePages(host), sizeLimit(bodyBytes));
  app.notFound((c) =>
    respondWithError(new InputError("NOT_FOUND", "There is no such route. GET /openapi.json lists them."), c),
  );
  app.get("/openapi.json", (c) => {
    countAddress(c);
    return respond(c, openApi);
  });
  app.all("/mcp", async (c) => {
    const { setting, operations, make } = await admit(c);
    // No state is kept between calls, so a revoked token leaves no session behind.
    return createMcpHandler(() => mcpServer(setting, operations, make), { maxSubscriptions: 0 }).fetch(c.req.raw);
  });
  app.post("/v1/relay", async (c) => {
    countAddress(c);
    const signed = checked(Intent.signedSchema, await bodyOf(c), "The signed intent");
    return respond(c, await keep(Relay.submit(await options.connected(), relayerOf(options), signed)));
  });
  for (const [name, row] of Object.entries(table)) {
    const [method, path] = methodAndPath(row);
    app.on(method, path.replace(/\{(\w+)\}/g, ":$1"), async (c) => {
      const { operations, make } = await admit(c);
      return respond(c, await make(operations[name]!, await argumentsOf(c, row), c.req.raw.signal));
    });
  }
  return app;
}

async function closeExpiredTabs({ connected, caretaker, journal }: GatewayOptions): Promise<void> {
  const connection = await connected();
  if (!caretaker || (await Tab.list(connection)).length === 0) return;
  await Tab.close(connection, await caretaker(connection), "all", { journal });
}

/** Port 0 takes any free one. */
export async function serveGateway(options: GatewayOptions): Promise<Gateway> {
  const { port, host = "127.0.0.1" } = options;
  const inHand = callsInHand();
  const handle = getRequestListener(createApp(options, host, inHand.keep).fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void inHand.keep(handle(request, response))).listen(port, host);
  await once(server, "listening").catch((cause: unknown) => {
    const message = `Cannot listen on ${host}, port ${port} (${messageOf(cause)}). Choose another with --port or --host.`;
    throw new InputError("PORT_UNAVAILABLE", message, { cause });
  });
  const tidy = () =>
    void inHand
      .keep(closeExpiredTabs(options))
      .catch((error: unknown) => options.onTrouble?.(`Expired tabs were not closed. ${messageOf(error)}`));
  const tidying = setInterval(tidy, HOUR * 1000);
  tidy();
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async stop() {
      clearInterval(tidying);
      const closed = once(server.close(), "close");
      await inHand.finished();
      server.closeAllConnections();
      await closed;
    },
  };
}
