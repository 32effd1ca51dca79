// Every server here is the test's own, on loopback. Other addresses are only classified, and never asked.
import { gzipSync } from "node:zlib";
import { Hono } from "hono";
import { afterAll, beforeAll, expect, test } from "vitest";
import { fetchUnpaid, offersAt } from "../../src/x402/index.ts";
import { isPublic } from "../../src/x402/public-only.ts";
import { endless, listen, stalling } from "../support/x402/servers.ts";

const PAYEE = "0x00000000000000000000000000000000000000A1";
const heard = [];
let front, inner;

beforeAll(async () => {
  inner = await listen((request) => (heard.push(request), new Response("inside")));
  const terms = { scheme: "exact", asset: PAYEE, payTo: PAYEE.toLowerCase(), maxTimeoutSeconds: 60 };
  const accepts = [
    { ...terms, network: "solana", asset: "So111", maxAmountRequired: "1" },
    { ...terms, network: "base", maxAmountRequired: "-1" },
    { ...terms, network: "base", maxAmountRequired: "2500", description: "Weather" },
  ];
  const app = new Hono()
    .all("/to", (c) => c.redirect(c.req.query("url"), 307))
    .get("/loop", (c) => c.redirect("/loop"))
    .get("/endless", () => new Response(endless("é")))
    .get("/stalls", () => new Response(stalling()))
    .get("/bomb", (c) => c.body(gzipSync(Buffer.alloc(20e6, "a")), 200, { "content-encoding": "gzip" }))
    .get("/binary", (c) => c.body(Uint8Array.of(255, 0, 1)))
    .get("/latin", (c) => c.body(Uint8Array.of(233), 200, { "content-type": "text/plain; charset=iso-8859-1" }))
    .get("/v1", (c) => c.json({ x402Version: 1, accepts }, 402))
    .get("/v3", (c) => c.json({ x402Version: 3, accepts }, 402))
    .get("/credits", (c) => c.text("Buy more credits", 402))
    .get("/endless-402", () => new Response(endless("a"), { status: 402 }));
  front = await listen(app.fetch);
});
afterAll(() => [front, inner].forEach(({ stop }) => stop()));

const allowed = { allowPrivate: true };
const get = (path, options = {}) => fetchUnpaid({ url: front.url + path }, { ...allowed, ...options });
const failing = (code) => ({ code });

test("only the addresses of the open internet are public", () => {
  const special = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.255.255 192.168.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 ::ffff:7f00:1 ::ffff:10.0.0.1 64:ff9b::a00:1 fd00::1 fe80::1 ff02::1 2002:a00:1:: 2001::1`;
  expect(special.split(/\s+/).filter(isPublic)).toEqual([]);
  expect(["11.0.0.1", "172.32.0.1", "100.128.0.1", "2600::1"].every(isPublic)).toBe(true);
});

test("loopback is refused unasked: as a number, by name and after a redirect", async () => {
  const { port } = new URL(inner.url);
  for (const host of ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost"]) {
    const url = `http://${host}:${port}/`;
    await expect(fetchUnpaid({ url })).rejects.toMatchObject(failing("PRIVATE_ADDRESS"));
    const redirected = get(`/to?url=${encodeURIComponent(url)}`, { allowPrivate: [front.host] });
    await expect(redirected).rejects.toMatchObject(failing("PRIVATE_ADDRESS"));
  }
  expect(heard).toEqual([]);
});

test("a redirect to an allowed site is followed, without the headers that could be keys", async () => {
  const headers = { authorization: "Bearer secret", "x-api-key": "secret", accept: "text/csv" };
  const request = { url: `${front.url}/to?url=${inner.url}`, headers };
  const { body, url } = await fetchUnpaid(request, { allowPrivate: [front.host, inner.host] });
  expect([body, url]).toEqual(["inside", `${inner.url}/`]);
  expect(Object.keys(headers).map((name) => heard[0].headers.get(name))).toEqual([null, null, "text/csv"]);
});

test("what is no web request is refused", async () => {
  for (const url of ["data:text/plain,a", "quote", `http://user:secret@${front.host}/`]) {
    await expect(fetchUnpaid({ url }, allowed)).rejects.toMatchObject(failing("BAD_URL"));
  }
  for (const wrong of [{ method: "GET", body: "a" }, { headers: { a: "b\r\nc: d" } }]) {
    await expect(fetchUnpaid({ url: front.url, ...wrong }, allowed)).rejects.toMatchObject(failing("BAD_FORMAT"));
  }
  for (const path of ["/loop", "/to?url=data:text/plain,a"])
    await expect(get(path)).rejects.toMatchObject(failing("REDIRECTED"));
});

test("a body is cut, whole characters only, and one that stalls is given up", async () => {
  expect(await get("/endless", { maxBytes: 5 })).toMatchObject({ body: "éé", truncated: true });
  expect((await get("/bomb")).body).toHaveLength(1024 * 1024);
  await expect(get("/stalls", { timeoutMs: 50 })).rejects.toMatchObject(failing("SELLER_TIMED_OUT"));
});

test("text is read in its charset, and anything else comes in base64", async () => {
  expect((await get("/latin")).body).toBe("é");
  expect(await get("/binary")).toMatchObject({ body: "/wAB", encoding: "base64" });
});

test("the offers that can be read are given, and a 402 that is not x402's has none", async () => {
  const at = (path) => offersAt({ url: front.url + path }, allowed);
  expect(await at("/v1")).toMatchObject([{ chainId: 8453, amount: 2500n, payee: PAYEE, description: "Weather" }]);
  expect([await at("/credits"), await at("/binary")]).toEqual([[], []]);
  for (const path of ["/v3", "/endless-402"]) await expect(at(path)).rejects.toMatchObject(failing("BAD_OFFER"));
});
