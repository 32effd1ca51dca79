import { z } from "zod";
import { classify, type Failure } from "./faults.ts";

/** The outside world, which tests replace so that waiting costs no time. */
export interface Transport {
  fetch: (url: string, request: RequestInit) => Promise<Response>;
  now: () => number;
  /** It ends early if the signal aborts. */
  sleep: (ms: number, signal?: AbortSignal) => Promise<void>;
}

export const REAL_TRANSPORT: Transport = {
  fetch: (url, request) => fetch(url, request),
  now: () => Date.now(),
  sleep: (ms, signal) =>
    new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      signal?.addEventListener("abort", wake);
    }),
};

export type Reply = { result: unknown } | Failure;

export interface RpcCall {
  method: string;
  params: unknown[];
}

export interface RequestSettings {
  timeoutMs: number;
  redirect: "error" | "follow";
}

const STRICT: RequestSettings = { timeoutMs: 10_000, redirect: "error" };
const LARGEST_REPLY = 128 * 1024 * 1024;

const envelope = z.object({
  id: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z
    .union([
      z.object({ code: z.number().catch(0), message: z.string(), data: z.unknown().optional() }),
      z.string().transform((message) => ({ code: 0, message })),
    ])
    .nullish(),
});

function readBody({ body }: Response): Promise<string> {
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > LARGEST_REPLY) throw new RangeError("The reply is too large.");
      controller.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(counter)).text();
}

export async function postJson(
  { fetch }: Transport,
  url: string,
  payload: unknown,
  { timeoutMs, redirect }: RequestSettings = STRICT,
): Promise<[Response, string]> {
  const target = new URL(url);
  const headers = new Headers({ "content-type": "application/json" });
  if (target.username || target.password) {
    headers.set("authorization", `Basic ${btoa(decodeURIComponent(`${target.username}:${target.password}`))}`);
    target.username = target.password = "";
  }
  const [body, signal] = [JSON.stringify(payload), AbortSignal.timeout(timeoutMs)];
  const response = await fetch(target.href, { method: "POST", headers, body, signal, redirect });
  return [response, await readBody(response)];
}

function envelopesIn(text: string): z.output<typeof envelope>[] {
  try {
    return z.array(envelope).parse([JSON.parse(text)].flat());
  } catch {
    return [];
  }
}

/** The header is a number of seconds, or a date. */
function retryAfterOf({ headers }: Response, transport: Transport): number {
  const said = headers.get("retry-after") ?? "0";
  return Math.max((Number.isNaN(Number(said)) ? Date.parse(said) - transport.now() : 1000 * Number(said)) || 0, 0);
}

/** Sends one call, or several as a batch. It gives a reply for each and never throws. */
export async function post(
  transport: Transport,
  url: string,
  calls: RpcCall[],
  settings?: RequestSettings,
): Promise<Reply[]> {
  const requests = calls.map(({ method, params }, id) => ({ jsonrpc: "2.0", id: id + 1, method, params }));
  let response, text;
  try {
    [response, text] = await postJson(transport, url, calls.length === 1 ? requests[0] : requests, settings);
  } catch (error) {
    const fault = error instanceof Error && error.name === "TimeoutError" ? "timeout" : "down";
    return calls.map(() => ({ fault }));
  }

  const retryAfterMs = retryAfterOf(response, transport);
  const failure = (method: string, error?: Failure["error"] | null): Failure => {
    const message = error?.message ?? text.slice(0, 10_000);
    const fault = classify(method, message, response.status);
    return {
      fault: fault === "batch" && calls.length === 1 ? "throttled" : fault,
      message,
      retryAfterMs,
      ...(error && { error }),
    };
  };
  const envelopes = envelopesIn(text);
  const byId = new Map(envelopes.map((found) => [found.id, found]));
  const isWhole = calls.length === 1 || envelopes.length === calls.length;
  return requests.map(({ id, method }) => {
    const found = isWhole ? byId.get(id) : undefined;
    if (found?.error) return failure(method, found.error);
    if (found?.result !== undefined) return { result: found.result };
    const refusal = failure(method, envelopes[0]?.error);
    return calls.length === 1 || refusal.fault === "throttled" ? refusal : { fault: "batch" };
  });
}
