// A `fetch` that keeps an agent's URLs off the operator's own network.
import { lookup } from "node:dns";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { Agent, fetch, type RequestInit } from "undici";
import { InputError } from "../core/errors.ts";

/** Everything, nothing, or these hosts, each with or without a port: "localhost", "127.0.0.1:8080". */
export type AllowPrivate = boolean | readonly string[];

function listOfRanges(family: "ipv4" | "ipv6", ranges: string): BlockList {
  const list = new BlockList();
  for (const range of ranges.split(/\s+/)) {
    const [address = "", bits] = range.split("/");
    list.addSubnet(address, Number(bits), family);
  }
  return list;
}

const SPECIAL_V4 = listOfRanges(
  "ipv4",
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
   192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3`,
);
const GLOBAL_V6 = listOfRanges("ipv6", "2000::/3");
/** Two of these are tunnels, which can carry any IPv4 address. */
const SPECIAL_V6 = listOfRanges("ipv6", "2001::/23 2001:db8::/32 2002::/16 3fff::/20");

export const isPublic = (ip: string): boolean =>
  isIP(ip) === 4 ? !SPECIAL_V4.check(ip, "ipv4") : GLOBAL_V6.check(ip, "ipv6") && !SPECIAL_V6.check(ip, "ipv6");

const refusal = (host: string): InputError =>
  new InputError(
    "PRIVATE_ADDRESS",
    `${host} is a private or loopback address, so it was not asked. Name a public one, or have the operator allow it.`,
  );

/** The socket connects to the very addresses that were checked, so a name cannot change its answer in between. */
const publicLookup: LookupFunction = (host, options, done) =>
  lookup(host, options, (error, found, family) => {
    const addresses = error ? [] : typeof found === "string" ? [found] : found.map(({ address }) => address);
    done(addresses.every(isPublic) ? error : refusal(host), found, family);
  });

const [anywhere, publicOnly] = [new Agent(), new Agent({ connect: { lookup: publicLookup } })];

/** It guards one hop, so its caller must follow redirects itself. */
export const guardedFetch =
  (allowed: AllowPrivate = false) =>
  async (url: URL, init: object): Promise<Response> => {
    const isAllowed =
      typeof allowed === "boolean"
        ? allowed
        : allowed.some((host) => [url.host, url.hostname].includes(host.toLowerCase()));
    const literal = url.hostname.replace(/^\[|\]$/g, "");
    if (!isAllowed && isIP(literal) && !isPublic(literal)) throw refusal(url.hostname);
    const response = await fetch(url, { ...(init as RequestInit), dispatcher: isAllowed ? anywhere : publicOnly });
    return response as unknown as Response;
  };
