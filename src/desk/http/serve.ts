import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { serveStatic } from "@hono/node-server/serve-static";
import type { OpenAPIHono } from "@hono/zod-openapi";
import { type Deployment, deploymentSchema } from "../../core/deployment.ts";
import { messageOf } from "../../core/errors.ts";
import { packagePath } from "../../files/index.ts";
import * as api from "../api.ts";
import type { Desk } from "../desk.ts";
import { addRequestRoutes } from "./requests.ts";
import { answers, createApp, isToken, json, listen, rateLimit, requireToken, type Service } from "./server.ts";
import { createSessions } from "./sessions.ts";

const LIMITS = { bodyBytes: 64 * 1024, callsPerMinute: 12_000, changesPerMinute: 600, signInsPerMinute: 120 };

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
export const withoutSecrets = (deployment: Deployment): Deployment => ({
  ...deploymentSchema.parse(deployment),
  rpc: deployment.rpc.filter((url) => new URL(url).href === `${new URL(url).origin}/`),
});

function addWebApp(app: OpenAPIHono, folder: string): void {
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

/** Serves the Desk on loopback, and carries on with every request that an earlier run left unfinished. */
export async function serveDesk(
  desk: Desk,
  { port, token, pollMs = 1_000, webFolder = packagePath("dist/web"), onStall }: ServeOptions,
): Promise<Service> {
  const app = createApp("Covenant Procurement Desk", LIMITS);
  const sessions = createSessions(desk.ledger.connection);

  const busy = new Set<string>();
  const stalls = new Map<string, string>();
  async function work(id: string): Promise<void> {
    busy.add(id);
    try {
      await desk.advance(id);
      stalls.delete(id);
    } catch (error) {
      if (stalls.get(id) !== messageOf(error)) onStall?.(id, messageOf(error));
      stalls.set(id, messageOf(error));
    } finally {
      busy.delete(id);
    }
  }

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
    (c) => c.json(withoutSecrets(desk.ledger.connection.deployment), 200),
  );
  app.openapi(
    {
      method: "get",
      path: "/v1/catalogue",
      summary: "What can be asked for",
      responses: answers(api.catalogueSchema, "Items and vendors"),
    },
    (c) => {
      const { synthetic, hash, catalogue, vendors } = desk.market;
      return c.json({ synthetic, snapshot: hash, items: catalogue, vendors }, 200);
    },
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
  addRequestRoutes(app, desk, (id) => void work(id));
  addWebApp(app, webFolder);

  const server = await listen(app, port);
  const stopping = new AbortController();
  const watching = (async () => {
    while (!stopping.signal.aborted) {
      for (const id of desk.unfinished()) if (!busy.has(id) && !stopping.signal.aborted) await work(id);
      await setTimeout(pollMs, undefined, { signal: stopping.signal }).catch(() => {});
    }
  })();

  return {
    url: server.url,
    async stop() {
      stopping.abort();
      await Promise.all([server.stop(), watching]);
    },
  };
}
