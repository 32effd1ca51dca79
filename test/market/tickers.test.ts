import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { secondsOf } from "../../src/core/time.ts";
import { catalogueSchema } from "../../src/mandate/catalogue.ts";
import { CATALOGUE } from "../../src/mandate/index.ts";
import { loadCatalogue } from "../../scripts/cli/market.ts";
import { refreshCatalogue, resolveTicker, RwaApi } from "../../src/market/index.ts";
import { appendToLog } from "../../src/market/log.ts";
import { knownStocks } from "../../src/market/resolve.ts";
import { binanceLookout, surveyProviders } from "../../src/market/survey.ts";
import { addressOf } from "../mandate/support.ts";
import { scratchFolder } from "../support/cli.ts";
import { listing, startFakeBinance } from "./fake-binance.ts";

const sample = (name) => new URL(`../samples/${name}`, import.meta.url).pathname;
const stock = (symbol) => knownStocks({}).find((known) => known.symbol === symbol);
const symbols = (stocks) => stocks.map(({ symbol }) => symbol);

const binance = await startFakeBinance();
const rwa = new RwaApi(binance.url);
afterAll(binance.close);
beforeEach(() => void Object.assign(binance, { tokens: [], extraRows: [], override: undefined }));

describe("resolve", () => {
  test.each(["NVDA", "nvda", " $NVDA ", "Nvidia"])("%j names three candidates and chooses none", async (query) => {
    const { status, token, candidates } = await resolveTicker(query);
    expect([status, token, symbols(candidates)]).toEqual(["ambiguous", null, ["NVDAB", "NVDAon", "NVDAx"]]);
  });

  test.each([
    ["NVDAB", {}],
    ["nvidia", { provider: "bstock" }],
    ["0x02fca66c1d1afb4e2a7884261eb00f63598a7436", {}],
  ])("%s %j is one exact address", async (query, options) => {
    expect((await resolveTicker(query, options)).token.address.toLowerCase()).toBe(
      "0x02fca66c1d1afb4e2a7884261eb00f63598a7436",
    );
  });

  test("never chooses between chains", async () => {
    const catalogue = loadCatalogue({ catalogue: sample("catalogue-v1.json") });
    expect((await resolveTicker("NVDAon", { catalogue })).status).toBe("ambiguous");
    expect((await resolveTicker("NVDAon", { catalogue, chainId: 1 })).token.address).toBe(addressOf(0xa1));
  });

  test("does not fall back to another provider, or to another chain's token", async () => {
    expect(await resolveTicker("MU", { provider: "ondo" })).toMatchObject({
      status: "unknown",
      candidates: [{ symbol: "MUB" }],
    });
    const deployment = { chainId: 97, tokens: { NVDAB: addressOf(1) } };
    expect((await resolveTicker("NVDA", { deployment })).token.address).toBe(addressOf(1));
    expect((await resolveTicker("NVDAon", { deployment })).status).toBe("unknown");
  });

  test.each(["NVD\u0410B", "NV\u200bDAB", "ＮＶＤＡＢ", "G00GLB"])(
    "exposes the look-alike spelling %j",
    async (query) => {
      expect(await resolveTicker(query)).toMatchObject({ status: "impersonator", token: null });
    },
  );

  test("exposes a deployment file that gives a genuine name to another address", async () => {
    const deployment = { chainId: 56, tokens: { NVDAB: addressOf(1) } };
    for (const query of ["NVDAB", addressOf(1)]) {
      expect(await resolveTicker(query, { deployment })).toMatchObject({
        status: "impersonator",
        candidates: [stock("NVDAB")],
      });
    }
  });

  test("knows nothing of other names and addresses", async () => {
    expect((await resolveTicker("ZZQX")).status).toBe("unknown");
    expect((await resolveTicker(addressOf(1))).status).toBe("unknown");
    await expect(resolveTicker("0x12")).rejects.toThrow(/not an address/);
  });
});

describe("refreshing the catalogue", () => {
  const marvell = { chainId: 56, address: addressOf(0xad), symbol: "MRVLon", ticker: "MRVL", provider: "ondo" };

  test("adds new tokens, and skips rows that are not for an EVM chain or cannot be read", async () => {
    binance.tokens = [listing(stock("NVDAB")), listing(marvell), listing(marvell)];
    const row = { chainId: "56", contractAddress: addressOf(5), symbol: "FOOB", ticker: "FOO", type: 3 };
    binance.extraRows = [
      { ...row, chainId: "CT_501", contractAddress: "Xsc9qvGR" },
      { ...row, type: 9 },
      { ...row, symbol: "BARB" },
      { ticker: 7 },
    ];
    const { catalogue, added, skipped, missing } = await refreshCatalogue(CATALOGUE, rwa);
    expect([added.length, skipped, missing.length]).toEqual([1, 4, CATALOGUE.tokens.length - 1]);
    expect((await resolveTicker("MRVL", { catalogue })).token).toEqual(marvell);
    expect(catalogue.feeds).toEqual(CATALOGUE.feeds);
  });

  test("never moves a known name, nor takes a name that is listed twice", async () => {
    binance.tokens = [{ ...stock("NVDAB"), address: addressOf(1) }, marvell, { ...marvell, address: addressOf(2) }].map(
      (token) => listing(token),
    );
    const { catalogue, conflicts } = await refreshCatalogue(CATALOGUE, rwa);
    expect(conflicts).toHaveLength(3);
    expect(catalogue.tokens).toHaveLength(CATALOGUE.tokens.length);
  });

  test.each([
    [[200, { code: "000000", success: true, data: [] }], /listed no token/],
    [[200, { code: "100001", success: false, message: "busy" }], /HTTP 200, code "100001" "busy"/],
    [[200, { code: "000000", success: true, data: {} }], /unexpected data/],
    [[502, "<html>Bad gateway</html>"], /HTTP 502 and no envelope/],
    [[429, { code: 429, msg: "slow down" }], /Ask less often/],
    [[302, "", { Location: "/elsewhere" }], /gave no answer/],
  ])("fails on the reply %j", async (reply, message) => {
    binance.override = () => reply;
    await expect(refreshCatalogue(CATALOGUE, rwa)).rejects.toThrow(message);
  });
});

describe("survey", () => {
  const saturday = binanceLookout(rwa, async () => secondsOf("2026-12-05T12:00:00Z"));
  const friday = secondsOf("2026-12-04T21:00:00Z");
  const closed = { openState: false, marketStatus: "closed", reasonCode: "MARKET_CLOSED", reasonMsg: null };
  beforeEach(() => {
    binance.isObserved = false;
    binance.tokens = [
      listing(stock("NVDAB"), { price: "183.6", sharePrice: "180", closes: { [friday]: "180" } }),
      listing(stock("NVDAon"), {
        price: "1791.000000000000000000000004",
        multiplier: "10",
        sharePrice: "180",
        status: closed,
      }),
    ];
  });

  test("in the session, a bStock is measured by the share in Ondo's reply, and an xStock is one share", async () => {
    binance.isObserved = true;
    binance.tokens[1].status = binance.tokens[0].status;
    binance.tokens.push(listing(stock("NVDAx"), { price: "181.8", multiplier: "10", sharePrice: "180" }));
    const monday = binanceLookout(rwa, async () => secondsOf("2026-12-07T15:00:00Z"));
    expect((await surveyProviders("nvidia", monday)).providers).toMatchObject([
      { symbol: "NVDAon", pricePerShare: "179.1", premiumBps: -50 },
      { symbol: "NVDAx", pricePerShare: "181.8", premiumBps: 100 },
      { symbol: "NVDAB", pricePerShare: "183.6", premiumBps: 200, driftBps: 200 },
    ]);
  });

  test("a price at a moment that no hourly candle ends is asked for by the documented window", async () => {
    binance.tokens[0].closes[friday - 900] = "179";
    expect(await rwa.priceAt(stock("NVDAB"), friday - 900)).toBe(179n * 10n ** 18n);
  });

  test("compares per share, and keeps a provider that could not be read", async () => {
    const { providers, marketOpen } = await surveyProviders("nvidia", saturday);
    expect(marketOpen).toBe(false);
    expect(providers).toMatchObject([
      { symbol: "NVDAon", tokenPrice: "1791", pricePerShare: "179.1", premiumBps: null, driftBps: null, halted: false },
      { symbol: "NVDAB", pricePerShare: "183.6", premiumBps: 200, driftBps: 200 },
      { symbol: "NVDAx", status: "UNKNOWN", pricePerShare: null, error: expect.stringContaining("unexpected data") },
    ]);
  });

  test("a halted token is never the first choice", async () => {
    binance.tokens[1].status = { openState: false, reasonCode: "ASSET_PAUSED", reasonMsg: "stock_split" };
    const { providers } = await surveyProviders("NVDA", saturday);
    expect(providers[1]).toMatchObject({ symbol: "NVDAon", halted: true, status: "ASSET_PAUSED: stock_split" });
  });

  test("the off-hours log has the format of its sample", async () => {
    const file = join(scratchFolder(), "logs", "off-hours.jsonl");
    const survey = await surveyProviders("NVDA", saturday);
    appendToLog(file, [{ ...survey, providers: survey.providers.slice(0, 2) }]);
    // The sample dates from when Ondo's share price off hours was taken for an independent one.
    const expected = readFileSync(sample("off-hours-log-v1.jsonl"), "utf8").replace(
      '"premiumBps":-50',
      '"premiumBps":null',
    );
    expect(readFileSync(file, "utf8")).toBe(expected);
  });
});

test("the shipped catalogue is exactly what its schema would read", () => {
  expect(catalogueSchema.parse(CATALOGUE)).toStrictEqual(CATALOGUE);
});
