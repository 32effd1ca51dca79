import { InputError, messageOf, UnavailableError } from "../../core/errors.ts";
import { checked } from "../../core/schemas.ts";
import { MEGABYTE } from "../../files/index.ts";
import { type Listing, readListing } from "./listing.ts";
import { urlSchema } from "./snapshot.ts";

const LARGEST_PAGE = 5 * MEGABYTE;
const TIMEOUT_MS = 20_000;

/** Only the address that the user gave is contacted: a redirect is reported, not followed. */
export async function download(url: string, init: RequestInit = {}): Promise<string> {
  const unavailable = (fault: string, cause?: unknown) =>
    new UnavailableError("PAGE_UNAVAILABLE", `Could not read ${url} (${fault}). Check the URL, or try again.`, {
      cause,
    });
  const failed = (cause: unknown): never => {
    throw cause instanceof InputError ? cause : unavailable(messageOf(cause), cause);
  };

  const signal = init.signal ?? AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(url, { ...init, redirect: "manual", signal }).catch(failed);
  if (!response.ok) {
    await response.body?.cancel();
    const target = response.headers.get("location");
    if (!target) throw unavailable(`HTTP ${response.status}`);
    throw new InputError(
      "PAGE_MOVED",
      `${url} redirects to ${URL.parse(target, url)?.href ?? target}. If you trust that, give it instead.`,
    );
  }
  let size = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      if ((size += chunk.length) <= LARGEST_PAGE) return stream.enqueue(chunk);
      throw new InputError(
        "PAGE_TOO_LARGE",
        `${url} is over ${LARGEST_PAGE / MEGABYTE} MB. Put its offer in a CSV file instead.`,
      );
    },
  });
  return new Response(response.body?.pipeThrough(limited)).text().catch(failed);
}

/** What a product page offers at the chain's time `now`. */
export const capturePage = async (url: string, now: number, signal?: AbortSignal): Promise<Listing> =>
  readListing(await download(checked(urlSchema, url, "The URL"), { signal }), url, now);
