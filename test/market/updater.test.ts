import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pad, parseEther, toHex } from "viem";
import { afterAll, afterEach, beforeEach, describe, expect, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { chainTime, openNode } from "../../src/chain/node.ts";
import { accountSigner } from "../../src/chain/signer.ts";
import { callOf, deployContract, transact } from "../../src/chain/transact.ts";
import { DAY, isoTime, secondsOf } from "../../src/core/time.ts";
import {
  binanceSource,
  OracleService,
  poolSource,
  resolveTicker,
  RwaApi,
  SignedApi,
  updateOracle,
} from "../../src/market/index.ts";
import { binanceLookout, haltOf, surveyProviders } from "../../src/market/survey.ts";
import { postedQuote } from "../../src/market/updater.ts";
import { addressOf } from "../mandate/support.ts";
import { scratchFolder } from "../support/cli.ts";
import { CREDENTIALS, listing, startFakeBinance } from "./fake-binance.ts";

// The Monday after a half day, so that the last close is not at the usual hour.
const MONDAY = secondsOf("2026-11-30T15:00:00Z");
const HALF_DAY_CLOSE = secondsOf("2026-11-27T18:00:00Z");
const MONDAY_CLOSE = secondsOf("2026-11-30T21:00:00Z");

const [anvil, binance] = await Promise.all([
  startAnvil({ flags: ["--timestamp", String(MONDAY - 600)] }),
  startFakeBinance(),
]);
afterAll(() => anvil.stop().finally(binance.close));
const node = await openNode([anvil.url]);
const rpc = (method, ...params) => node.request({ method, params });
const signer = accountSigner(node, (await rpc("eth_accounts"))[0]);
const send = async (...call) => (await transact(node, signer, callOf(...call))).transactionHash;

async function deployStock(ticker) {
  const address = await deployContract(node, signer, StandInStock, []);
  await send(address, StandInStock.abi, "initialize", [signer.address, `${ticker}B`, 18]);
  return { symbol: `${ticker}B`, ticker, provider: "bstock", chainId: 31_337, address };
}

const oracle = await deployContract(node, signer, Oracle, [signer.address]);
const [nvda, aapl] = [await deployStock("NVDA"), await deployStock("AAPL")];

// A fake Chainlink feed: it answers any call with its first five storage slots, the first being its 8 decimals.
const FEED = addressOf(0xfeed);
await rpc(
  "anvil_setCode",
  FEED,
  `0x${[0, 1, 2, 3, 4].map((slot) => `600${slot}5460${toHex(32 * slot, { size: 1 }).slice(2)}52`).join("")}60a06000f3`,
);
const setFeed = (dollars, updatedAt = HALF_DAY_CLOSE) =>
  Promise.all(
    [8, dollars * 1e8, 0, updatedAt].map((value, slot) =>
      rpc("anvil_setStorageAt", FEED, toHex(slot), pad(toHex(value))),
    ),
  );

const catalogue = {
  version: 1,
  source: "test",
  tokens: [nvda, aapl],
  feeds: [{ chainId: 31_337, ticker: "NVDA", address: FEED }],
};
const rwa = new RwaApi(binance.url);
const view = { node, oracle, maxAge: 900, now: () => chainTime(node) };
const updater = (signed = new SignedApi(CREDENTIALS, binance.url)) => ({
  ...view,
  stocks: [nvda, aapl],
  source: binanceSource({ rwa, signed, node, catalogue }),
  post: (posts) => send(oracle, Oracle.abi, "post", [posts]),
});

async function goTo(time) {
  await rpc("evm_mine", time);
  for (const token of binance.tokens) token.updatedAt = time - 20;
}
const tell = (stock, fields) =>
  Object.assign(
    binance.tokens.find(({ address }) => address === stock.address),
    fields,
  );
const symbols = (rows) => rows.map(({ symbol }) => symbol);

let snapshot;
beforeEach(async () => {
  snapshot = await rpc("evm_snapshot");
  const closes = {
    [HALF_DAY_CLOSE - 900]: "170",
    [HALF_DAY_CLOSE]: "179",
    [HALF_DAY_CLOSE + 3 * 3600]: "171",
    [MONDAY_CLOSE]: "181",
  };
  Object.assign(binance, {
    tokens: [listing(nvda, { closes }), listing(aapl, { closes })],
    override: undefined,
    isObserved: true,
  });
  await Promise.all([setFeed(180), goTo(MONDAY)]);
});
afterEach(() => rpc("evm_revert", snapshot));

describe("a round", () => {
  test.each(["documented", "observed"])(
    "posts the price, its time, the session and the close from %s replies",
    async (replies) => {
      binance.isObserved = replies === "observed";
      const round = await updateOracle(updater());
      expect([symbols(round.posted), round.failed, round.marketOpen]).toEqual([["NVDAB", "AAPLB"], [], true]);
      expect(await postedQuote(view, nvda.address)).toEqual({
        price: parseEther("180.5"),
        lastClose: parseEther("179"),
        observedAt: MONDAY - 20,
        sessionEndsAt: MONDAY_CLOSE,
        multiplier: parseEther("1"),
        halted: false,
      });
    },
  );

  test("is closed by the calendar although the API says TRADING, and posts an off-hours premium", async () => {
    await Promise.all([goTo(MONDAY_CLOSE + 3600), setFeed(181, MONDAY_CLOSE)]);
    tell(nvda, { price: "200" });
    await updateOracle(updater());
    expect(await haltOf(view, nvda)).toMatchObject({
      tradable: true,
      marketOpen: false,
      nextOpenAt: "2026-12-01T14:30:00Z",
      quote: { price: "200", lastClose: "181", sessionEndsAt: isoTime(MONDAY_CLOSE) },
    });
  });

  test("posts the token's own multiplier to the last digit", async () => {
    await send(nvda.address, StandInStock.abi, "setMultiplier", [parseEther("1.000778223752807865")]);
    tell(nvda, { multiplier: "1.000778" });
    expect((await updateOracle(updater())).posted[0].multiplier).toBe("1.000778223752807865");
  });

  test("after a split, posts only a price that the share's own price shows to be for a whole token", async () => {
    for (const stock of [nvda, aapl]) {
      await send(stock.address, StandInStock.abi, "setMultiplier", [parseEther("8")]);
      tell(stock, { multiplier: "8" });
    }
    await setFeed(22.5);
    const round = await updateOracle(updater());
    expect([symbols(round.posted), round.failed[0].reason]).toEqual([
      ["NVDAB"],
      expect.stringContaining("One token is 8 shares"),
    ]);

    tell(nvda, { price: "22.5", closes: { [HALF_DAY_CLOSE]: "22.4" } });
    expect((await updateOracle(updater())).failed[0].reason).toContain("makes one token $180");
  });

  test.each([
    ["a zero price", { price: "0" }, /does not confirm/],
    ["a price in exponent form", { price: "1.8e2" }, /unexpected data/],
    ["a price far from Chainlink's", { price: "200" }, /does not fit the share's own price/],
    ["a last close in other units", { closes: { [HALF_DAY_CLOSE]: "17.9" } }, /doubled or halved/],
    ["no candle at the close", { closes: { [HALF_DAY_CLOSE - 900]: "179" } }, /no candle that ends at the close/],
    ["a multiplier that the token does not show", { multiplier: "2" }, /multiplier is 2 and the token's is 1/],
    ["another stock's data", { ticker: "TSLA" }, /is "TSLA"/],
    ["no status at all", { status: { openState: null, reasonCode: null } }, /no trading status/],
    ["a token that the signed API does not list", { unlisted: true }, /does not list/],
    ["a token that the signed API lists as another stock", { signedTicker: "TSLA" }, /does not list/],
    ["two APIs that disagree", { signedPrice: "170" }, /does not confirm/],
    ["an old price", { updatedAt: MONDAY - 3600 }, /dates from 2026-11-30T14:00:00Z/],
  ])("posts nothing for %s, and still posts the others", async (_name, fields, reason) => {
    tell(nvda, fields);
    const round = await updateOracle(updater());
    expect([symbols(round.posted), round.failed[0].reason]).toEqual([["AAPLB"], expect.stringMatching(reason)]);
    expect((await postedQuote(view, nvda.address)).price).toBe(0n);
  });

  test("a large move needs a second opinion", async () => {
    await setFeed(240);
    for (const stock of [nvda, aapl]) tell(stock, { price: "240" });
    const round = await updateOracle(updater());
    expect([symbols(round.posted), round.failed[0].reason]).toEqual([["NVDAB"], expect.stringContaining("over 20%")]);
  });

  test("a feed may be frozen since the last close, but not dead", async () => {
    await setFeed(180, HALF_DAY_CLOSE - 2 * DAY);
    expect((await updateOracle(updater())).failed[0].reason).toContain("has not moved since");
  });

  test("a price older than the oracle's own does not spoil the batch", async () => {
    await updateOracle(updater());
    tell(nvda, { updatedAt: MONDAY - 60 });
    const round = await updateOracle(updater());
    expect([symbols(round.posted), round.failed[0].reason]).toEqual([
      ["AAPLB"],
      expect.stringContaining("newer price"),
    ]);
  });

  test.each([
    [
      "a wrong secret",
      () => new SignedApi({ ...CREDENTIALS, secret: "wrong" }, binance.url),
      /HTTP 401.*BINANCE_WEB3_API_KEY/,
    ],
    [
      "an error that comes with HTTP 200",
      () =>
        void (binance.override = (path) =>
          path.startsWith("/build") && [200, { code: 40304, msg: "region", data: null }]),
      /does not serve this region/,
    ],
  ])("sends no transaction after %s", async (_name, arrange, reason) => {
    const round = await updateOracle(updater(arrange()));
    expect([round.tx, ...round.failed.map((failure) => failure.reason)]).toEqual([
      null,
      expect.stringMatching(reason),
      expect.stringMatching(reason),
    ]);
  });
});

describe("a stock with no Chainlink feed", () => {
  const ondo = { ...aapl, symbol: "AAPLon", provider: "ondo", address: addressOf(0x0ad0) };
  const addOndo = (fields) =>
    binance.tokens.push(listing(ondo, { closes: { [MONDAY_CLOSE]: "181" }, updatedAt: MONDAY, ...fields }));
  const outcomeFor = async (stock) => {
    const { posted, failed } = await updateOracle({ ...updater(), stocks: [stock] });
    return posted[0]?.price ?? failed[0].reason;
  };
  async function split() {
    await send(aapl.address, StandInStock.abi, "setMultiplier", [parseEther("8")]);
    tell(aapl, { multiplier: "8" });
  }

  test("is checked against the share's price in Ondo's reply, since a bStock's has none", async () => {
    addOndo({ price: "1500", multiplier: "10", sharePrice: "150" });
    expect(await outcomeFor(aapl)).toContain("makes one token $150");
    tell(ondo, { price: "1800", sharePrice: null });
    expect(await outcomeFor(aapl)).toBe("180.5");
  });

  test("is priced for the first time after a split, where Ondo's token shows the unit", async () => {
    await split();
    addOndo({ price: "22.5" });
    expect(await outcomeFor(aapl)).toBe("180.5");
  });

  test("is priced through a split by the oracle's last price, and never by the share", async () => {
    await outcomeFor(aapl);
    await split();
    expect(await outcomeFor(aapl)).toBe("180.5");
    tell(aapl, { price: "22.5", closes: { [HALF_DAY_CLOSE]: "22.4" } });
    expect(await outcomeFor(aapl)).toContain("One token is 8 shares");
  });

  test("off hours, is not confirmed by a share price that Ondo worked out from the token", async () => {
    addOndo({ price: "240", multiplier: "10", sharePrice: "24", status: { openState: false, reasonCode: null } });
    await goTo(MONDAY_CLOSE + 3600);
    expect(await outcomeFor(ondo)).toContain("over 20% with nothing to confirm it");
    const look = await binanceLookout(rwa, view.now).look(ondo, MONDAY_CLOSE + 3600);
    expect([look.sharePrice, look.halted]).toEqual([undefined, false]);
    tell(ondo, { price: "185", sharePrice: "18.5" });
    expect(await outcomeFor(ondo)).toBe("185");
  });

  test("is priced although a field that the price does not need is odd", async () => {
    binance.isObserved = false;
    const closes = { [HALF_DAY_CLOSE - 900]: null, [HALF_DAY_CLOSE]: "179" };
    tell(aapl, { sharePrice: "", closes, status: { openState: "true", reasonCode: "TRADING", reasonMsg: 0 } });
    expect(await outcomeFor(aapl)).toBe("180.5");
  });
});

describe("halts", () => {
  test.each([
    { openState: false, reasonCode: "ASSET_PAUSED", reasonMsg: "stock_split" },
    { openState: true, reasonCode: "ASSET_LIMITED", reasonMsg: "earnings" },
    { openState: true, reasonCode: "TRADING", marketStatus: "pause" },
    { openState: false, reasonCode: "MARKET_CLOSED" },
    { openState: true, reasonCode: "SOMETHING_NEW" },
  ])("%j in a session is a halt", async (status) => {
    tell(nvda, { status });
    await updateOracle(updater());
    expect(await haltOf(view, nvda)).toMatchObject({ halted: true, tradable: false, stale: false });
  });

  test("a halt is posted even when the price has gone, without making the old price look new", async () => {
    await updateOracle(updater());
    await goTo(MONDAY + 120);
    tell(nvda, { price: null, status: { reasonCode: "ASSET_PAUSED" } });
    await updateOracle(updater());
    expect(await postedQuote(view, nvda.address)).toMatchObject({ halted: true, observedAt: MONDAY - 20 });
  });
});

describe("the service", () => {
  let seconds;
  const service = (options = {}) => new OracleService(async () => updater(), { clock: () => seconds, ...options });
  const wait = (length) => goTo(MONDAY + (seconds += length));
  beforeEach(() => void (seconds = 0));

  test("posts on a move or a heartbeat, and otherwise saves the gas", async () => {
    const running = service();
    const posted = async () => symbols((await running.step()).round.posted);
    expect(await posted()).toEqual(["NVDAB", "AAPLB"]);
    await wait(60);
    expect(await posted()).toEqual([]);
    tell(nvda, { price: "181" });
    expect(await posted()).toEqual(["NVDAB"]);
    await wait(240);
    expect(await posted()).toEqual(["AAPLB"]);
  });

  test("goes on through an outage, and its health check fails before the prices go stale", async () => {
    const running = service();
    const server = await running.serveHealth(0);
    const health = () => fetch(server.url);
    expect((await health()).status).toBe(503);
    await running.step();
    expect((await health()).status).toBe(200);

    binance.override = () => [503, "down"];
    await wait(600);
    await running.step();
    const failing = await health();
    expect([failing.status, await failing.json()]).toMatchObject([
      503,
      { stale: ["NVDAB", "AAPLB"], problems: { length: 2 } },
    ]);
    expect((await haltOf(view, nvda)).stale).toBe(false);

    binance.override = undefined;
    await running.step();
    expect((await health()).status).toBe(200);
    server.close();
  });

  test("survives a chain that is down", async () => {
    const broken = new OracleService(() => Promise.reject(new Error("no endpoint")));
    expect([await broken.step(), broken.health().ok]).toEqual([{ round: null, problems: ["no endpoint"] }, false]);
  });

  test("logs every provider once each 15 minutes", async () => {
    const file = join(scratchFolder(), "off-hours.jsonl");
    const scope = { catalogue, deployment: { chainId: 31_337, tokens: {} } };
    const running = service({
      log: { file, survey: (ticker) => surveyProviders(ticker, binanceLookout(rwa, view.now), scope) },
    });
    for (const length of [60, 400, 500]) await wait(length).then(() => running.step());
    const lines = readFileSync(file, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines.map(({ at, symbol }) => `${at.slice(11, 16)} ${symbol}`)).toEqual([
      "15:01 NVDAB",
      "15:01 AAPLB",
      "15:16 NVDAB",
      "15:16 AAPLB",
    ]);
  });
});

test("sample prices are refused on BSC mainnet", () => {
  expect(() => poolSource(node, { chainId: 56, router: addressOf(1), tokens: { USDT: addressOf(2) } })).toThrow(
    /refused on BSC mainnet/,
  );
});

test("resolve asks an unknown token its name, and exposes one that copies a genuine name", async () => {
  const copy = await deployStock("NVDA");
  const resolution = await resolveTicker(copy.address, { catalogue, node, chainId: 31_337 });
  expect(resolution).toMatchObject({ status: "impersonator", token: null, candidates: [nvda] });
});
