// From an HTTP request to an operation's arguments, and from its result or error to a response.
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { explainFailure } from "../../src/chain/index.ts";
import { CovenantError, InputError, parseJson, quote, RefusedError, toJson } from "../../src/core/index.ts";
import { errorBody } from "../operations.ts";
import type { Tool } from "../tool.ts";
import { TooOften } from "./limits.ts";

const STATUS: Record<string, ContentfulStatusCode> = {
  UNAUTHORIZED: 401,
  BAD_HOST: 403,
  OWNERS_KEY: 403,
  NOT_FOUND: 404,
  UNKNOWN_INTENT: 404,
  TOO_LARGE: 413,
  ID_REUSED: 422,
  RATE_LIMITED: 429,
  ALLOWANCE_SPENT: 429,
};

export const respond = (c: Context, result: object, status: ContentfulStatusCode = 200): Response =>
  c.body(toJson(result), status, { "Content-Type": "application/json", "Cache-Control": "no-store" });

export function respondWithError(thrown: unknown, c: Context): Response {
  const [error, body] = [explainFailure(thrown), errorBody(thrown)];
  if (error instanceof TooOften) c.header("Retry-After", String(error.retryInSeconds));
  if (body.error.code === "UNAUTHORIZED") c.header("WWW-Authenticate", "Bearer");
  if (!(error instanceof CovenantError)) return respond(c, body, 500);
  const byKind = error instanceof InputError ? 400 : error instanceof RefusedError ? 409 : 503;
  return respond(c, body, STATUS[error.code] ?? byKind);
}

/** Whatever its Content-Type, which `curl -d` and Python's `urllib` both get wrong unless told. */
export async function bodyOf(c: Context): Promise<object> {
  const text = await c.req.text();
  const body = text.trim() === "" ? {} : parseJson(text, "The body");
  if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
  throw new InputError("BAD_FORMAT", "The body is not a JSON object. Send one, as /openapi.json describes.");
}

/** The path, the query, the body and the Idempotency-Key, as one set of arguments. Two that disagree are refused. */
export async function argumentsOf(c: Context, { inputSchema }: Tool): Promise<object> {
  // The header's specification puts the key in quotes, and most clients do not.
  const key = c.req.header("idempotency-key")?.replace(/^"(.*)"$/, "$1");
  const given: [string, unknown][] = [
    ...Object.entries(c.req.param()),
    ...new URL(c.req.url).searchParams,
    ...Object.entries(c.req.method === "POST" ? await bodyOf(c) : {}),
  ];
  const all = new Map<string, unknown>(key && "requestId" in inputSchema.shape ? [["requestId", key]] : []);
  for (const [name, value] of given) {
    if (!all.has(name)) all.set(name, value);
    else if (value !== null && all.get(name) !== value)
      throw new InputError("BAD_FORMAT", `The request gives ${quote(name)} twice, with two values. Give one.`);
  }
  return Object.fromEntries(all);
}
