import { getAddress, pad } from "viem";
import { isoTime, secondsOf } from "../../src/core/time.ts";
import { readSnapshot, SAMPLE } from "../../src/desk/offers/folder.ts";
import { marketOf } from "../../src/desk/offers/market.ts";

export const LIST = "two VPS (2 vCPU, 4 GB) for one month, a .com domain for a year and 1 TB of object storage";
export const NOW = secondsOf("2026-12-01T15:00:00Z");

export const sample = marketOf(await readSnapshot(SAMPLE));

export const addressOf = (number) => getAddress(pad(`0x${(0xa0 + number).toString(16)}`, { size: 20 }));

export const offerOf = (id, fields = {}) => ({
  id,
  item: "widget",
  seller: id,
  product: "Widget",
  price: "10",
  currency: "USD",
  quantity: 1,
  spec: { vcpu: 2 },
  url: "https://seller.example/widget",
  capturedAt: isoTime(NOW),
  screenshot: null,
  text: "",
  ...fields,
});
