// Providers put API keys in a URL's user name, path and query.

/** An endpoint as it may be shown. */
export function redactUrl(url: string): string {
  const { origin, pathname, search } = new URL(url);
  return pathname === "/" && search === "" ? origin : `${origin}/…`;
}

/** Anything shorter, such as "v2" or "rpc", is no key, and may be part of a word that tells what went wrong. */
const SHORTEST_SECRET = 5;

function secretsIn(url: string): string[] {
  const { username, password, pathname, search } = new URL(url);
  const values = search.split(/[?&]/).map((pair) => pair.replace(/^.*?=/, ""));
  return [username, password, ...pathname.split("/"), ...values]
    .flatMap((written) => [written, new URLSearchParams(`=${written}`).get("") ?? ""])
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .toSorted((a, b) => b.length - a.length);
}

/** What an endpoint said, less every URL and every part of its own that may be a key. */
export const withoutSecrets = (said: string, url?: string): string =>
  (url ? secretsIn(url) : []).reduce(
    (text, secret) => text.replaceAll(secret, "…"),
    said.replace(/https?:\/\/\S+/g, "…"),
  );
