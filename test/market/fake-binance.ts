// A local stand-in for Binance's two APIs, with their documented replies and those that their users report.
// It has never been compared with the live service.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

export const CREDENTIALS = { key: "test-key", secret: "test-secret" };

const PUBLIC = /^\/bapi\/defi\/(v\d)\/public\/wallet-direct\/buw\/wallet\/(.+)\/ai$/;
const TYPES = { ondo: 1, xstocks: 2, bstock: 3 };
const NO_STATUS = { openState: null, marketStatus: null, reasonCode: null, reasonMsg: null };
const ILLEGAL = { code: "000002", message: "illegal parameter", success: false };
const CANDLE_MS = { "15m": 900_000, "1h": 3_600_000 };

/** A token as the fake holds it. `closes` maps the Unix time at which a candle ends to its last price. */
export const listing = (stock, fields = {}) => ({
  ...stock,
  price: "180.5",
  multiplier: "1",
  sharePrice: null,
  closes: {},
  status: { openState: true, marketStatus: "", reasonCode: "TRADING", reasonMsg: null },
  ...fields,
});

function publicData(route, query, { tokens, extraRows, isObserved }) {
  if (route === "v1 market/token/rwa/stock/detail/list") {
    const rows = tokens.map(({ chainId, address, symbol, ticker, provider, multiplier }) => {
      return {
        chainId: String(chainId),
        contractAddress: address.toLowerCase(),
        symbol,
        ticker,
        type: TYPES[provider],
        multiplier: isObserved && provider === "xstocks" ? "1" : multiplier,
      };
    });
    return [...rows, ...extraRows];
  }
  const token = tokens.find(
    ({ chainId, address }) =>
      String(chainId) === query.get("chainId") && address.toLowerCase() === query.get("contractAddress"),
  );
  if (!token) return null;
  if (route === "v1 market/token/rwa/asset/market/status") return token.status;
  if (route === "v2 market/token/rwa/dynamic") {
    const tokenInfo = { price: token.price, sharesMultiplier: token.multiplier, marketCap: `1.${"3".repeat(36)}` };
    return {
      symbol: token.symbol,
      ticker: token.ticker,
      tokenInfo,
      stockInfo: { price: isObserved && token.provider === "bstock" ? null : token.sharePrice },
      statusInfo: NO_STATUS,
    };
  }
  const length = CANDLE_MS[query.get("interval")];
  if (route !== "v1 dex/market/token/kline" || !length) return undefined;
  const hasWindow = query.has("startTime") || query.has("endTime");
  if (isObserved && (hasWindow || Number(query.get("limit") ?? 300) > 200)) return ILLEGAL;
  const early = isObserved && token.provider !== "ondo" ? 0 : 1;
  const klineInfos = Object.entries(token.closes)
    .map(([end, close]) => [Number(end) * 1000 - length, "1", "999", "1", close, "0", Number(end) * 1000 - early])
    .filter(([opens]) => opens % length === 0)
    .filter(([opens]) => opens >= Number(query.get("startTime")) && opens <= Number(query.get("endTime") ?? Infinity));
  return { klineInfos, decimals: 5 };
}

function signedData({ pathname, searchParams }, { tokens, isObserved }) {
  const listed = tokens.filter(
    ({ chainId, unlisted }) => !unlisted && String(chainId) === searchParams.get("binanceChainId"),
  );
  if (pathname === "/build/api/v1/dex/market/rwa/tokens") {
    return listed
      .filter(({ provider }) => provider === searchParams.get("platformId"))
      .filter(({ symbol }) => !isObserved || symbol !== "AAPLB")
      .map(({ address, ticker, signedTicker = ticker }) => ({
        tokenContractAddress: address.toLowerCase(),
        underlyingTicker: signedTicker,
        decimals: "18",
      }));
  }
  return listed
    .filter(({ address }) => searchParams.get("tokenContractAddresses").split(",").includes(address.toLowerCase()))
    .map(({ address, price, signedPrice = price, updatedAt }) => {
      return {
        tokenContractAddress: address,
        tokenPrice: signedPrice,
        referencePrice: "1",
        tokenPriceUpdatedAt: updatedAt * 1000,
      };
    });
}

/**
 * Set `tokens`, `extraRows`, or `override` (a function from a path to `[status, body]`) on what this returns.
 * With `isObserved` off, it answers only as the documents say.
 */
export async function startFakeBinance() {
  const fake = {
    url: "",
    tokens: [],
    extraRows: [],
    isObserved: true,
    override: undefined,
    requests: [],
    close: () => server.close(),
  };
  const answer = ({ url: target, headers }) => {
    const url = new URL(target, fake.url);
    fake.requests.push(url.pathname);
    const overridden = fake.override?.(url.pathname);
    if (overridden) return overridden;
    const [, version, path] = PUBLIC.exec(url.pathname) ?? [];
    if (path) {
      if (headers["user-agent"] !== "binance-web3/1.1 (Skill)" || headers["accept-encoding"] !== "identity")
        return [403, "<html>Forbidden</html>"];
      const data = publicData(`${version} ${path}`, url.searchParams, fake);
      if (data === ILLEGAL) return [200, ILLEGAL];
      return data === undefined ? [404, "<html>Not found</html>"] : [200, { code: "000000", success: true, data }];
    }
    const signature = createHmac("sha256", CREDENTIALS.secret)
      .update(`${headers["x-oc-timestamp"]}GET${target}`)
      .digest("base64");
    const recent = Math.abs(Date.now() - Date.parse(headers["x-oc-timestamp"])) < 60_000;
    if (headers["x-oc-apikey"] !== CREDENTIALS.key || headers["x-oc-sign"] !== signature || !recent)
      return [401, { code: 40101, msg: "Invalid key" }];
    return [200, { code: 0, msg: "success", data: signedData(url, fake) }];
  };
  const server = createServer((request, response) => {
    const [status, body, headers] = answer(request);
    response
      .writeHead(status, { Connection: "close", ...headers })
      .end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  fake.url = `http://127.0.0.1:${server.address().port}`;
  return fake;
}
