// What the gateway takes, from whom, and how often.
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { InputError, plural, RefusedError, UnavailableError } from "../../src/core/index.ts";

export const LIMITS = {
  bodyBytes: 256 * 1024,
  /** For each agent, and for each address that calls without a good token. */
  callsPerMinute: 3_000,
  /** For each agent, of the operations that read the whole record or take much time. */
  heavyCallsPerMinute: 60,
};

export type Limits = typeof LIMITS;

const MINUTE_MS = 60_000;

export class TooOften extends UnavailableError {
  readonly retryInSeconds: number;

  constructor(perMinute: number, retryInSeconds: number) {
    super("RATE_LIMITED", `That is over ${plural(perMinute, "such call")} a minute. Try again in ${retryInSeconds} s.`);
    this.retryInSeconds = retryInSeconds;
  }
}

/** Gives a function that counts a caller's call, and throws past the limit. All counts start again each minute. */
export function rateLimit(perMinute: number, now = () => performance.now()): (caller: string) => void {
  const counts = new Map<string, number>();
  let opened = -Infinity;
  return (caller) => {
    if (now() - opened >= MINUTE_MS) {
      opened = now();
      counts.clear();
    }
    const count = (counts.get(caller) ?? 0) + 1;
    counts.set(caller, count);
    if (count > perMinute) throw new TooOften(perMinute, Math.ceil((opened + MINUTE_MS - now()) / 1000));
  };
}

export const sizeLimit = (bytes: number): MiddlewareHandler =>
  bodyLimit({
    maxSize: bytes,
    onError(c) {
      // The rest of the body is never read, so the connection cannot carry another call.
      c.header("Connection", "close");
      throw new InputError("TOO_LARGE", `The body is over ${bytes / 1024} KB. Send less.`);
    },
  });

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1|\[::1\])$/.test(host);

/** A web page can call any address that its reader can, and can point its own name at 127.0.0.1. */
export const noStrangePages =
  (boundTo: string): MiddlewareHandler =>
  async (c, next) => {
    const origin = c.req.header("origin");
    if (origin !== undefined && !(URL.canParse(origin) && isLoopback(new URL(origin).hostname)))
      throw new RefusedError("BAD_HOST", "The gateway does not answer web pages. Call it from a program.");
    if (isLoopback(boundTo) && !isLoopback(new URL(c.req.url).hostname)) {
      throw new RefusedError(
        "BAD_HOST",
        "This gateway answers only as 127.0.0.1 or localhost. Have the proxy send that as the Host, or start it with --host.",
      );
    }
    return next();
  };
