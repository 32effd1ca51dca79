// What the Desk's service and the Guard's share: loopback only, limits, bearer tokens and one shape of error.
import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { OpenAPIHono } from "@hono/zod-openapi";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import {
  CovenantError,
  type ErrorCode,
  InputError,
  messageOf,
  RefusedError,
  UnavailableError,
} from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { errorSchema } from "../api.ts";

const STATUS: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  UNAUTHORIZED: 401,
  BAD_HOST: 403,
  NOT_FOUND: 404,
  TOO_LARGE: 413,
  RATE_LIMITED: 429,
  TOO_MANY_OPEN: 429,
};

function answerError(error: unknown, c: Context): Response {
  const send = (code: ErrorCode, message: string, status: ContentfulStatusCode) =>
    c.json({ error: { code, message: printable(message) } }, status);
  if (error instanceof HTTPException)
    return send("BAD_REQUEST", `${error.message}. Send JSON, as application/json.`, error.status);
  if (!(error instanceof CovenantError)) return send("UNEXPECTED", messageOf(error), 500);
  const byKind = error instanceof InputError ? 400 : error instanceof RefusedError ? 409 : 503;
  return send(error.code, error.message, STATUS[error.code] ?? byKind);
}

const MINUTE_MS = 60_000;

/** At most `perMinute` calls in each minute. Every caller is on this machine, so they share one count. */
export function rateLimit(perMinute: number): MiddlewareHandler {
  let [opened, count] = [-MINUTE_MS, 0];
  return async (c, next) => {
    const now = performance.now();
    if (now - opened >= MINUTE_MS) [opened, count] = [now, 0];
    if (++count <= perMinute) return next();
    const seconds = Math.ceil((opened + MINUTE_MS - now) / 1000);
    c.header("Retry-After", String(seconds));
    throw new UnavailableError(
      "RATE_LIMITED",
      `That is over ${perMinute} such calls a minute. Try again in ${seconds} s.`,
    );
  };
}

export const bearerOf = (c: Context): string => /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "";

const digest = (text: string) => createHash("sha256").update(text).digest();

export const isToken = (given: string, token: string): boolean =>
  given !== "" && timingSafeEqual(digest(given), digest(token));

export function requireToken(
  accepts: (given: string) => boolean | Promise<boolean>,
  remedy: string,
): MiddlewareHandler {
  return async (c, next) => {
    if (await accepts(bearerOf(c))) return next();
    c.header("WWW-Authenticate", "Bearer");
    throw new RefusedError("UNAUTHORIZED", `This needs a token. ${remedy}`);
  };
}

export const json = <Schema extends z.ZodType>(schema: Schema, description: string) => ({
  description,
  required: true,
  content: { "application/json": { schema } },
});

/** A route's answers: this one, or an error. */
export const answers = <Schema extends z.ZodType>(schema: Schema, description: string) => {
  const { content } = json(schema, description);
  return { 200: { description, content }, ...ERRORS };
};

export const ERRORS = {
  default: { description: "An error, with its cause and remedy", content: json(errorSchema, "").content },
};

export const SECURED = [{ bearer: [] }];

export function createApp(title: string, limits: { bodyBytes: number; callsPerMinute: number }): OpenAPIHono {
  const app = new OpenAPIHono({
    defaultHook(result) {
      if (result.success) return;
      const faults = result.error.issues
        .slice(0, 3)
        .map(({ path, message }) => [z.core.toDotPath(path), message].filter(Boolean).join(": "));
      throw new InputError("BAD_FORMAT", `The request needs correcting. ${faults.join("; ")}`);
    },
  });
  app.onError(answerError);
  app.notFound((c) =>
    answerError(new InputError("NOT_FOUND", "There is no such route. GET /v1/openapi.json lists them."), c),
  );
  app.use(
    secureHeaders({
      strictTransportSecurity: false,
      xFrameOptions: "DENY",
      crossOriginOpenerPolicy: "same-origin-allow-popups",
    }),
  );
  // A page elsewhere can point its own name at 127.0.0.1, and would then count as this origin.
  app.use(async (c, next) => {
    if (["127.0.0.1", "localhost", "[::1]"].includes(new URL(c.req.url).hostname)) return next();
    throw new RefusedError("BAD_HOST", "This service answers only as 127.0.0.1 or localhost.");
  });
  app.use(rateLimit(limits.callsPerMinute));
  app.use(
    bodyLimit({
      maxSize: limits.bodyBytes,
      onError(c) {
        // The rest of the body is never read, so the connection cannot carry another call.
        c.header("Connection", "close");
        throw new InputError("TOO_LARGE", `The body is over ${limits.bodyBytes / 1024} KB. Send less.`);
      },
    }),
  );
  app.openAPIRegistry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  app.doc31("/v1/openapi.json", { openapi: "3.1.0", info: { title, version: "1" } });
  return app;
}

export type Service = { url: string; stop: () => Promise<void> };

/** Binds 127.0.0.1. Port 0 takes any free one. */
export async function listen(app: OpenAPIHono, port: number): Promise<Service> {
  const handle = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void handle(request, response)).listen(port, "127.0.0.1");
  await once(server, "listening").catch((cause: unknown) => {
    throw new InputError(
      "PORT_UNAVAILABLE",
      `Cannot listen on port ${port} (${messageOf(cause)}). Choose another with --port.`,
      { cause },
    );
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
