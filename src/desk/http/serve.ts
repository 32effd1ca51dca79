import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { serveStatic } from "@hono/node-server/serve-static";
import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Connection } from "../../client/covenant/connection.ts";
import { type Deployment, deploymentSchema } from "../../core/deployment.ts";
import { messageOf, UnavailableError } from "../../core/errors.ts";
import { packagePath } from "../../files/index.ts";
import * as api from "../api.ts";
import type { Desk } from "../desk.ts";
import { addRequestRoutes } from "./requests.ts";
import { answers, createApp, isToken, json, listen, rateLimit, requireToken, type Service } from "./server.ts";
import { createSessions } from "./sessions.ts";

const LIMITS = { bodyBytes: 64 * 1024, callsPerMinute: 12_000, changesPerMinute: 600, signInsPerMinute: 120 };

export const WEB_FOLDER: string = packagePath("dist/web");

export type ServeOptions = {
  port: number;
  token: string;
  /** How often to look for the owner's approval on chain. */
  pollMs?: number;
  webFolder?: string;
  /** Told when a request cannot move on for now. It is tried again. */
  onStall?: (id: string, message: string) => void;
};

/** Providers put keys in a URL's path, query or user name, so only a bare origin is given out. */
const withoutSecrets = (deployment: Deployment): Deployment => ({
  ...deploymentSchema.parse(deployment),
  rpc: deployment.rpc.filter((url) => new URL(url).href === `${new URL(url).origin}/`),
});

function addWebApp(app: OpenAPIHono, folder = WEB_FOLDER): void {
  const outsideApi = (path: string) => !path.startsWith("/v1/");
  if (!existsSync(join(folder, "index.html"))) {
    app.get("*", (c, next) =>
      outsideApi(c.req.path)
        ? Promise.resolve(
            c.text(
              "The web app is not built. Run `npm run build:web`, then serve again. The API is described at /v1/openapi.json.\n",
              404,
            ),
          )
        : next(),
    );
    return;
  }
  const page = serveStatic({ root: folder, path: "index.html" });
  app.get("*", serveStatic({ root: folder }), (c, next) =>
    outsideApi(c.req.path) && !/\.\w+$/.test(c.req.path) ? page(c, next) : next(),
  );
}

/** Keeps the agents at work: at once on a request that is woken, and every `pollMs` on all that are unfinished. */
function keepWorking(desk: Desk, { pollMs = 1_000, onStall }: ServeOptions) {
  const busy = new Set<string>();
  const stalls = new Map<string, string>();
  const isWaiting = (id: string) => {
    const { state } = desk.get(id);
    return state === "awaiting-approval" || api.hasEnded(state);
  };
  async function work(id: string, move: (id: string) => Promise<unknown> = desk.advance): Promise<void> {
    busy.add(id);
    try {
      await move(id);
      stalls.delete(id);
    } catch (error) {
      if (stalls.get(id) !== messageOf(error)) onStall?.(id, messageOf(error));
      stalls.set(id, messageOf(error));
    } finally {
      busy.delete(id);
    }
  }

  return {
    wake: (id: string) => void work(id),
    async watch(signal: AbortSignal): Promise<void> {
      while (!signal.aborted) {
        // Looked up together, all that wait for the owner take one request.
        const waiting = desk.unfinished().filter((id) => !busy.has(id) && isWaiting(id));
        await Promise.all(waiting.map((id) => work(id, (each) => desk.step(each))));
        for (const id of desk.unfinished()) if (!busy.has(id) && !isWaiting(id) && !signal.aborted) await work(id);
        await setTimeout(pollMs, undefined, { signal }).catch(() => {});
      }
    },
  };
}

/** What both kinds of service have: the deployment and the owner's sign-in. */
function createSite(connection: Connection, token: string): OpenAPIHono {
  const app = createApp("Covenant Procurement Desk", LIMITS);
  const sessions = createSessions(connection);
  const signInLimit = rateLimit(LIMITS.signInsPerMinute);
  app.use("/v1/challenge", signInLimit).use("/v1/sessions", signInLimit);
  app.post(
    "/v1/requests/*",
    requireToken(
      (given) => isToken(given, token) || sessions.isOwner(given),
      "Send the service's token as a bearer, or sign in as the owner at /v1/challenge.",
    ),
    rateLimit(LIMITS.changesPerMinute),
  );

  app.openapi(
    {
      method: "get",
      path: "/v1/deployment",
      summary: "Where the Covenant lives",
      responses: answers(deploymentSchema, "The deployment, less any endpoint whose URL could hold a key"),
    },
    (c) => c.json(withoutSecrets(connection.deployment), 200),
  );
  app.openapi(
    {
      method: "get",
      path: "/v1/challenge",
      summary: "A message for the owner's wallet to sign",
      responses: answers(api.challengeSchema, "Good once, for five minutes"),
    },
    async (c) => c.json(await sessions.challenge(new URL(c.req.url)), 200),
  );
  app.openapi(
    {
      method: "post",
      path: "/v1/sessions",
      summary: "Sign in as the owner",
      request: { body: json(api.signInSchema, "The challenge, signed") },
      responses: answers(api.sessionSchema, "A bearer token"),
    },
    async (c) => c.json(await sessions.signIn(c.req.valid("json").message, c.req.valid("json").signature), 200),
  );
  return app;
}

/** Serves the Desk on loopback, and carries on with every request that an earlier run left unfinished. */
export async function serveDesk(desk: Desk, options: ServeOptions): Promise<Service> {
  const app = createSite(desk.ledger.connection, options.token);
  const agents = keepWorking(desk, options);
  addRequestRoutes(app, desk, agents.wake);
  addWebApp(app, options.webFolder);

  const server = await listen(app, options.port);
  const stopping = new AbortController();
  const watching = agents.watch(stopping.signal);
  return {
    url: server.url,
    async stop() {
      stopping.abort();
      await Promise.all([server.stop(), watching]);
    },
  };
}

/** Serves the web app for a deployment that has no offers or no payer. The Desk's routes answer with the `cause`. */
export function serveWithoutDesk(connection: Connection, cause: string, options: ServeOptions): Promise<Service> {
  const app = createSite(connection, options.token);
  app.on(["GET", "POST"], ["/v1/catalogue", "/v1/requests/*"], () => {
    throw new UnavailableError("DESK_CLOSED", `The Desk is closed. ${cause} Then serve again.`);
  });
  addWebApp(app, options.webFolder);
  return listen(app, options.port);
}
