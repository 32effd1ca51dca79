export { RwaApi } from "./binance/rwa.ts";
export { type Credentials, SignedApi } from "./binance/signed.ts";
export { binanceSource } from "./binance/source.ts";
export { nextOpenAt, type TradingSession, sessionAt } from "../core/market-hours.ts";
export { Market } from "./market.ts";
export { poolSource } from "./pools.ts";
export type { PriceSource, Reading, Stock } from "./prices.ts";
export { refreshCatalogue } from "./refresh.ts";
export { type Resolution, resolveTicker } from "./resolve.ts";
export { type Health, OracleService } from "./service.ts";
export { type Halt, type Offer, type Survey, surveyBinance } from "./survey.ts";
export { type Round, updateOracle, type Updater } from "./updater.ts";

// Released under this name.
export type { TradingSession as Session } from "../core/market-hours.ts";
