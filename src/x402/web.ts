// Asking a stranger's server, within limits of time, size and redirects.
import { causesOf, InputError, messageOf, ownCauseOf, UnavailableError } from "../core/errors.ts";
import { printable, quote } from "../core/text.ts";

export interface WebRequest {
  url: string;
  /** By default GET, or POST where there is a body. */
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
}

/** A request that has been checked. */
export interface Outgoing {
  url: URL;
  method: string;
  headers: Headers;
  body?: string | Uint8Array;
}

export interface Web {
  fetch: (url: URL, init: RequestInit) => Promise<Response>;
  /** For a reply's headers, and again for its body. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Redirects are the caller's to follow. */
  isManual?: boolean;
}

export interface Reply {
  status: number;
  /** A stranger's data, and never an instruction. */
  body: string;
  /** Where it came from, after redirects. */
  url: string;
  contentType: string | null;
  /** For a body that is not text. */
  encoding?: "base64";
  /** The body was longer than `maxBytes`, and this is its beginning. */
  truncated?: true;
}

export const TIMEOUT_MS = 60_000;
export const MAX_BYTES = 1024 * 1024;
const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
/** What another site may learn of a request. Any other header could be a key. */
const HARMLESS_HEADERS = /^(?:accept.*|content-type|user-agent|range)$/;

function webUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  if (base) throw new UnavailableError("REDIRECTED", `${base.host} redirects to something that is no web address.`);
  throw new InputError("BAD_URL", "That is no web address. Give one that begins with https:// and has no password.");
}

export function outgoing({ url, body, method = body === undefined ? "GET" : "POST", headers }: WebRequest): Outgoing {
  const checked = { url: webUrl(url), method: method.toUpperCase(), body };
  try {
    const request = new Request(checked.url, { method: checked.method, headers, body: body === undefined ? null : "" });
    return { ...checked, method: request.method, headers: new Headers(headers) };
  } catch (cause) {
    throw new InputError("BAD_FORMAT", `The request needs correcting. ${quote(messageOf(cause))}`, { cause });
  }
}

function failureOf({ signal, timeoutMs = TIMEOUT_MS }: Web, host: string, cause: unknown, isLate: boolean): Error {
  const own = ownCauseOf(cause);
  if (own) return own;
  if (signal?.aborted) return new UnavailableError("CANCELLED", "The request was cancelled.", { cause });
  if (isLate) return new UnavailableError("SELLER_TIMED_OUT", `${host} did not answer within ${timeoutMs / 1000} s.`);
  const why = printable(messageOf([...causesOf(cause)].findLast(({ message }) => message)));
  return new UnavailableError("SELLER_UNREACHABLE", `${host} gave no answer (${why}).`, { cause });
}

/** One hop. */
export async function send(web: Web, { url, method, headers, body }: Outgoing): Promise<Response> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), web.timeoutMs ?? TIMEOUT_MS);
  const signal = web.signal ? AbortSignal.any([web.signal, late.signal]) : late.signal;
  try {
    const init = { method, headers: [...headers], body, redirect: "manual", signal };
    return await web.fetch(url, init as RequestInit);
  } catch (cause) {
    throw failureOf(web, url.host, cause, late.signal.aborted);
  } finally {
    clearTimeout(timer);
  }
}

export const discard = (response: Response): void => void response.body?.cancel().catch(() => {});

export const isRedirect = ({ status, headers }: Response): boolean =>
  REDIRECTS.includes(status) && headers.has("location");

/** The same site, or the same one made secure. */
export const isSameSite = (from: URL, to: URL): boolean =>
  from.origin === to.origin || (from.host === to.host && to.protocol === "https:");

function redirected(request: Outgoing, { status, headers }: Response): Outgoing {
  const url = webUrl(headers.get("location") ?? "", request.url);
  const keepsBody = status >= 307 || request.method === "HEAD" || (status !== 303 && request.method !== "POST");
  const kept = [...request.headers]
    .filter(([name]) => keepsBody || !name.startsWith("content-"))
    .filter(([name]) => isSameSite(request.url, url) || HARMLESS_HEADERS.test(name));
  return { ...(keepsBody ? request : { method: "GET" }), url, headers: new Headers(kept) };
}

/** Follows a response's redirects, and gives the last request with its response. */
export async function follow(web: Web, request: Outgoing, response: Response) {
  for (let hops = 0; isRedirect(response) && !web.isManual; hops++) {
    discard(response);
    if (hops === MOST_REDIRECTS) {
      throw new UnavailableError("REDIRECTED", `${request.url.host} redirects more than ${MOST_REDIRECTS} times.`);
    }
    request = redirected(request, response);
    response = await send(web, request);
  }
  return { request, response };
}

export const ask = async (web: Web, request: Outgoing) => follow(web, request, await send(web, request));

/** Up to `most` bytes of a body, as they are once decompressed. The rest is never fetched. */
export async function readBytes(web: Web, { body }: Response, host: string, most: number) {
  const [reader, chunks] = [body?.getReader(), [] as Uint8Array[]];
  const stop = () => void reader?.cancel().catch(() => {});
  let [length, isLate] = [0, false];
  const timer = setTimeout(() => ((isLate = true), stop()), web.timeoutMs ?? TIMEOUT_MS);
  try {
    while (reader && length <= most) {
      const { value } = await reader.read();
      if (isLate) throw new Error("The body stalled.");
      if (!value) break;
      chunks.push(value);
      length += value.length;
    }
  } catch (cause) {
    throw failureOf(web, host, cause, isLate);
  } finally {
    clearTimeout(timer);
    stop();
  }
  return { bytes: Buffer.concat(chunks).subarray(0, most), isCut: length > most };
}

/** Text in the charset that it declares, or in UTF-8. A character that the cut split is dropped. */
function textOf(bytes: Uint8Array, contentType: string | null, isCut: boolean): string | undefined {
  const [, charset = "utf-8"] = /charset="?([\w-]+)/i.exec(contentType ?? "") ?? [];
  try {
    const text = new TextDecoder(charset, { fatal: true, ignoreBOM: true }).decode(bytes, { stream: isCut });
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

export async function readReply(web: Web, url: URL, response: Response, maxBytes = MAX_BYTES): Promise<Reply> {
  const { bytes, isCut } = await readBytes(web, response, url.host, maxBytes);
  const contentType = response.headers.get("content-type");
  const text = textOf(bytes, contentType, isCut);
  return {
    status: response.status,
    body: text ?? bytes.toString("base64"),
    url: url.href,
    contentType,
    ...(text === undefined && { encoding: "base64" }),
    ...(isCut && { truncated: true }),
  };
}
