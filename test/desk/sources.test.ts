// Every provider, shop, facilitator and seller here is a local stand-in.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { encodePaymentRequiredHeader } from "@x402/core/http";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { operationsFor, perform } from "../../mcp-server/operations.ts";
import { createGuard, deskChainOf, importOffers, readMarket, remoteGuard, serveGuard } from "../../src/desk/index.ts";
import { answerQuotes } from "../../src/desk/sources/bid.ts";
import { termsOf } from "../../src/desk/sources/page.ts";
import { bidsScene } from "../../src/scenarios/demo/bids.ts";
import { buy } from "../../src/scenarios/desk/arena.ts";
import { moved, playScenes } from "../../src/scenarios/story.ts";
import { writeFile } from "../../src/node.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { sample } from "./fixtures.ts";
import { approve, deskOn, paying, TOKEN } from "./support.ts";

const world = useSandbox({ locks: true });

/** `answer` gives a body, or `[status, headers]`. `asked` has each URL. */
async function site(answer) {
  const asked: string[] = [];
  const server = createServer(async (request, response) => {
    asked.push(request.url);
    const body = await text(request);
    const reply = await answer(new URL(request.url, "http://site"), body && JSON.parse(body), request.headers);
    if (Array.isArray(reply)) response.writeHead(...reply).end();
    else response.end(typeof reply === "string" ? reply : JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

async function marketWith(sources, request = {}) {
  const folder = scratchFolder();
  let saved;
  for (const addSource of sources) saved = await importOffers(folder, { ...request, addSource });
  return readMarket(saved);
}

const ask = async (desk, list = "a VPS") => desk.advance((await desk.open({ list })).id);

describe("search", () => {
  const page = ({ price, name = "Cloud VPS", availability = "InStock" }) =>
    `<script type="application/ld+json">${JSON.stringify({
      "@type": "Product",
      name,
      description: "2 vCPU, 4 GB RAM and 80 GB SSD",
      offers: { price, priceCurrency: "USD", availability },
    })}</script>`;

  async function street(provider = "searxng") {
    const shelves = [
      { "/vps": { price: 11, availability: "OutOfStock" }, "/book": { price: 8, name: "A handbook for VPS owners" } },
      { "/vps": { price: 12 }, "/dearer": { price: 40, name: "Gold VPS" } },
      { "/vps": { price: 12.5 } },
      { "/vps": { price: 12.6 } },
    ];
    const shops = await Promise.all(shelves.map((shelf) => site(({ pathname }) => page(shelf[pathname]))));
    const stranger = await site(() => page({ price: 1 }));
    const urls = [
      `${stranger.url}/vps`,
      ...shops.flatMap(({ url }, at) => Object.keys(shelves[at]).map((path) => url + path)),
    ];
    const queries = [];
    const engine = await site((url, body, { authorization }) => {
      queries.push(body ? [url.pathname, body.query, body.include_domains, authorization] : url.search);
      return { results: urls.map((found) => ({ url: found })), images: [] };
    });
    vi.stubEnv("TAVILY_API_KEY", "tvly-test").stubEnv("TAVILY_API_URL", engine.url);
    onTestFinished(() => void vi.unstubAllEnvs());
    const sites = Object.fromEntries(shops.map(({ url }, at) => [`vendor-0${at + 1}`, url]));
    const search = { kind: "search", provider: provider === "tavily" ? provider : engine.url, sites, seconds: 120 };
    const hostile = { kind: "bids", seller: "vendor-05", url: (await site(() => ({ bids: "all" }))).url };
    return { market: await marketWith([search, hostile]), shelves, stranger, queries, via: search.provider };
  }

  it.each([
    ["searxng", "?q=Small+VPS+site%3A127.0.0.1&format=json"],
    ["tavily", ["/search", "Small VPS", ["127.0.0.1"], "Bearer tvly-test"]],
  ])("by %s buys a list with no table, from a Guard in another service", async (provider, query) => {
    const { market, stranger, queries, via } = await street(provider);
    const served = await serveGuard(createGuard(market, deskChainOf(world.connection), world.as("guard")), {
      port: 0,
      token: TOKEN,
    });
    onTestFinished(served.stop);
    const desk = await deskOn(world, { market, guard: remoteGuard(served.url, TOKEN) });
    const { result, changes } = await moved(world, () => buy(world, desk, "two VPS"));
    expect([changes, queries, stranger.asked]).toEqual([paying({ "vendor-02": 24 }), [query], []]);
    expect(result.verdicts.map(({ findings }) => findings[0].rule)).toEqual(["R-01", "R-08", "R-08", "R-08"]);
    const { offers, skipped } = JSON.parse(await desk.evidence(result.id)).body.bundle;
    expect(offers[1].source).toEqual({ kind: "search", via });
    expect(skipped.map(({ reason }) => reason)).toEqual([
      expect.stringContaining("does not name Small VPS"),
      expect.stringContaining("Its reply"),
    ]);
  });

  it("pays nothing for a page that sold out after the approval", async () => {
    const { market, shelves } = await street();
    const desk = await deskOn(world, { market });
    const request = await ask(desk);
    await approve(world, request);
    shelves[1]["/vps"].availability = "SoldOut";
    const { result, changes } = await moved(world, () => desk.advance(request.id));
    expect([result.state, result.message, changes]).toEqual(["blocked", expect.stringContaining("sold out"), {}]);
  });

  it.each([
    ["a .org domain name", "domain-com", "does not name"],
    ["Mailbox, annual plan", "mailbox", "not for one month"],
    ["Mailbox, 12 months", "mailbox", "not for one month"],
    ["Object storage, 500 GB", "object-storage", "whole number of TB"],
    ["Object storage, 0.5 TB", "object-storage", "whole number of TB"],
  ])("does not take %j for the item", (product, item, why) => {
    expect(termsOf({ product, text: "" }, sample.itemsOf([item])[0])).toContain(why);
  });

  it("reads a pack's size, and no bare gigabytes as memory", () => {
    const [storage, vps] = sample.itemsOf(["object-storage", "vps-small"]);
    expect(termsOf({ product: "Object storage 5 TB, monthly", text: "" }, storage).quantity).toBe(5);
    expect(termsOf({ product: "VPS", text: "2 cores, 80 GB, up to 8 cores" }, vps).spec).toEqual({ vcpu: 2 });
  });
});

describe("bids", () => {
  async function bidder(lasts, change = (reply) => reply) {
    const expiresAt = (await deskChainOf(world.connection).now()) + lasts;
    const quote = () => ({ price: "2", product: "Mail", expiresAt });
    const { url } = await site(async (_, body) => change(await answerQuotes(body, world.as("vendor-01"), quote)));
    const market = await marketWith([{ kind: "bids", seller: "vendor-01", url, seconds: 120 }]);
    return { market, expiresAt, desk: await deskOn(world, { market }) };
  }

  it("plays the demo's scene", async () => {
    expect((await playScenes(world, [bidsScene])).map(({ ok, detail }) => ok || detail)).toEqual(Array(5).fill(true));
  });

  it.each([
    ["expired", -1, undefined],
    ["not signed by", 600, ({ bids }) => ({ bids: [{ ...bids[0], price: "1" }] })],
    ["did not ask", 600, ({ bids }) => ({ bids: [{ ...bids[0], request: "another" }] })],
  ])("skips a bid with the reason %j", async (why, lasts, change) => {
    const { state, skipped } = await ask((await bidder(lasts, change)).desk, "a mailbox");
    expect([state, skipped[0].reason]).toEqual(["blocked", expect.stringContaining(why)]);
  });

  it("ends the intent with the bid, and the Guard signs for nothing but what was bid", async () => {
    const { market, desk, expiresAt } = await bidder(600);
    const { id, review } = await ask(desk, "a mailbox");
    await desk.acknowledge(id, { accept: review });
    const { intent, offers, assessed } = await desk.advance(id);
    expect(intent.header.deadline).toBe(expiresAt);

    const guard = createGuard(market, deskChainOf(world.connection), world.as("guard"));
    const sign = ({ offer = {}, quantity = 1, deadline = expiresAt }) =>
      guard.signBasket({
        snapshot: assessed.snapshot,
        lines: [{ offer: review[0], quantity, periods: 1 }],
        found: [{ ...offers[0], ...offer }],
        acknowledged: review,
        token: "USDT",
        header: { ...intent.header, deadline },
      });
    expect((await sign({})).guardPass).not.toBeNull();
    await expect(sign({ offer: { price: "20" } })).rejects.toThrow("not what was bid");
    await expect(sign({ offer: { seller: "vendor-02" } })).rejects.toThrow("not what was bid");
    await expect(sign({ offer: { source: undefined } })).rejects.toThrow("names no source");
    await expect(sign({ quantity: 9 })).rejects.toThrow("another quantity");
    await expect(sign({ deadline: expiresAt + 1 })).rejects.toThrow("expired");
  });
});

describe("x402 discovery", () => {
  async function bazaar() {
    const { payees, tokens } = world.deployment;
    const terms = (vendor, cents) => ({
      scheme: "exact",
      network: `eip155:${world.connection.chainId}`,
      asset: tokens.USDC,
      amount: String(cents * 10_000),
      payTo: payees[vendor],
      maxTimeoutSeconds: 60,
    });
    const live = { "/a": terms("vendor-01", 3), "/b": terms("vendor-02", 2) };
    const api = await site(({ pathname }) =>
      live[pathname]
        ? [402, { "payment-required": encodePaymentRequiredHeader({ x402Version: 2, accepts: [live[pathname]] }) }]
        : [404],
    );
    // The list says that the dearer one is the cheaper, and gives one entry to a page.
    const items = [
      ["/a", "Weather forecast", terms("vendor-01", 1)],
      ["/b", "A forecast of the weather", terms("vendor-02", 2)],
      ["/gone", "Weather forecast", terms("vendor-03", 1)],
      ["/poems", "Poems", terms("vendor-03", 1)],
    ].map(([path, description, accepted]) => ({
      resource: api.url + (path as string),
      x402Version: 2,
      description,
      accepts: [accepted],
    }));
    const { url } = await site(({ searchParams }) => ({
      items: [items[searchParams.get("offset")]],
      pagination: { total: 4 },
    }));
    return { url, api };
  }

  it("gives an agent each API at its own price, and asks no private host that is not allowed", async () => {
    const { url: discovery, api } = await bazaar();
    const search = (allowPrivate) =>
      perform(operationsFor({ connected: async () => world.connection, discovery, allowPrivate }).search_paid_apis, {
        query: "Weather forecast",
      });
    expect([(await search(false)).apis, api.asked]).toEqual([[], []]);
    expect(await search([new URL(api.url).host])).toMatchObject({
      apis: [
        { url: `${api.url}/b`, usd: "0.02", isListed: true },
        { url: `${api.url}/a`, usd: "0.03" },
      ],
      unconfirmed: [{ url: `${api.url}/gone`, reason: expect.stringContaining("404") }],
      isPartial: false,
    });
    expect(operationsFor({})).not.toHaveProperty("search_paid_apis");
  });

  it("has the Guard judge the APIs, and points to the cheapest without paying it by transfer", async () => {
    const { url, api } = await bazaar();
    const catalogue = `${scratchFolder()}/items.csv`;
    writeFile(catalogue, "id,name\nforecast,Weather forecast");
    const market = await marketWith([{ kind: "x402", url, allowPrivate: [new URL(api.url).host], seconds: 120 }], {
      catalogue,
    });
    const { verdicts, message, intent } = await ask(await deskOn(world, { market }), "a weather forecast");
    expect(verdicts).toMatchObject([{ vendor: "vendor-02", unitUsd: "0.02" }, { vendor: "vendor-01" }]);
    expect([message, intent]).toEqual([expect.stringContaining(`${api.url}/b`), null]);
  });
});

it("keeps its sources through an import, until one is removed", async () => {
  const [folder, url] = [scratchFolder(), "https://seller.example/bids"];
  await importOffers(folder, { addSource: { kind: "bids", seller: "vendor-01", url } });
  writeFile(`${folder}/items.csv`, "id\npencil");
  expect((await importOffers(folder, { catalogue: `${folder}/items.csv` })).snapshot.sources).toHaveLength(1);
  await expect(importOffers(folder, { removeSource: "tavily" })).rejects.toThrow("No source is at");
  expect((await importOffers(folder, { removeSource: url })).snapshot.sources).toBeUndefined();
});
