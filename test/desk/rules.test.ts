import { describe, expect, it } from "vitest";
import { HOUR, isoTime } from "../../src/core/time.ts";
import { assessBasket } from "../../src/desk/guard/basket-rules.ts";
import { assessItem, payeeFinder } from "../../src/desk/guard/offer-rules.ts";
import { RULES_HASH } from "../../src/core/guard-rules.ts";
import { addressOf, NOW, offerOf } from "./fixtures.ts";

const item = { id: "widget", name: "Widget", aliases: [], unit: null, period: null, minimum: { vcpu: 2 } };
const book = Object.fromEntries(["a", "b", "c", "d", "x", "unlisted"].map((name, index) => [name, addressOf(index)]));
const payees = Object.values(book).slice(0, -1);
const assess = (offers) => assessItem(item, offers, { now: NOW, payees }, payeeFinder(book));
const rulesOf = ({ verdict, findings }) => [verdict, ...findings.map(({ rule }) => rule)].join(" ");

/** Four offers at $10 fix the median, whatever the fifth says. */
const judged = (fields) => rulesOf(assess([offerOf("x", fields), ..."abcd".split("").map((id) => offerOf(id))])[0]);

describe("the rules on an offer", () => {
  it("have the hash that mandates hold", () => {
    expect(RULES_HASH).toBe("0xe23921165f0752c78d2f66b65cf93a6920338bf816cb656afcb5c7d4f934ace7");
  });

  it.each([
    [{ seller: null }, "BLOCK R-01"],
    [{ url: null }, "BLOCK R-01"],
    [{ url: "javascript:alert(1)" }, "BLOCK R-01"],
    [{ capturedAt: null }, "BLOCK R-01"],
    [{ price: null }, "BLOCK R-01"],
    [{ price: "0" }, "BLOCK R-01"],
    [{ price: "-10" }, "BLOCK R-01"],
    [{ currency: "EUR" }, "BLOCK R-01"],
    [{ currency: null }, "BLOCK R-01"],
    [{ quantity: 0 }, "BLOCK R-01"],
    [{ quantity: -1 }, "BLOCK R-01"],
    [{ quantity: 1 }, "ALLOW R-08"],
    [{ capturedAt: isoTime(NOW - 168 * HOUR) }, "ALLOW R-08"],
    [{ capturedAt: isoTime(NOW - 168 * HOUR - 1) }, "REVIEW R-02 R-08"],
    [{ capturedAt: isoTime(NOW + 24 * HOUR) }, "ALLOW R-08"],
    [{ capturedAt: isoTime(NOW + 24 * HOUR + 1) }, "REVIEW R-02 R-08"],
    [{ seller: "unlisted" }, "BLOCK R-04 R-08"],
    [{ seller: "nobody" }, "BLOCK R-04 R-08"],
    [{ seller: "constructor" }, "BLOCK R-04 R-08"],
    [{ seller: " X " }, "ALLOW R-08"],
    [{ seller: book.x }, "ALLOW R-08"],
    [{ price: "12.001" }, "BLOCK R-05"],
    [{ price: "12.000999" }, "REVIEW R-06"],
    [{ price: "10.501" }, "REVIEW R-06"],
    [{ price: "10.500999" }, "ALLOW R-08"],
    [{ price: "5" }, "ALLOW R-08"],
    [{ price: "4.999999" }, "REVIEW R-07"],
    [{ price: "50", quantity: 5 }, "ALLOW R-08"],
    [{ spec: { vcpu: 1.99 } }, "BLOCK R-10 R-08"],
    [{ spec: {} }, "BLOCK R-10 R-08"],
    [{ price: "1", seller: "unlisted" }, "BLOCK R-04 R-07"],
  ])("%j is %s", (fields, expected) => expect(judged(fields)).toBe(expected));

  it("R-03 counts only valid offers", () => {
    const two = [offerOf("a"), offerOf("b")];
    expect(rulesOf(assess([...two, offerOf("c")])[0])).toBe("ALLOW R-08");
    for (const third of [{ url: null }, { seller: "b" }, { spec: {} }]) {
      expect(rulesOf(assess([...two, offerOf("c", third)])[0])).toBe("REVIEW R-03 R-08");
    }
  });

  it("R-09 keeps a seller's lowest, and takes the rest out of the median", () => {
    const copies = ["30", "31", "32", "11"].map((price) =>
      offerOf(`c-${price}`, { seller: "C", product: "widget ", price }),
    );
    const verdicts = assess([...copies, offerOf("a"), offerOf("b", { price: "12" })]);
    expect(verdicts.map(({ findings }) => findings[0].rule)).toEqual(["R-09", "R-09", "R-09", "R-08", "R-08", "R-06"]);
    expect(verdicts[0].medianUsd).toBe("11");
  });

  it("takes the mean of the middle two", () => {
    const verdicts = assess(["8", "9", "11.000001", "20"].map((price, index) => offerOf("abcd"[index], { price })));
    expect(verdicts.map(({ ratio }) => ratio)).toEqual([8_000, 9_000, 11_000, 20_000]);
  });
});

describe("the rules on a basket", () => {
  const usdt = { symbol: "USDT", address: addressOf(50), decimals: 18, balance: 30n * 10n ** 18n };
  const terms = { perActionUsd: 30_000_000n, leftTodayUsd: 30_000_000n, payeesPerPayment: 2, stablecoins: [usdt] };
  const lines = [0, 1, 1].map((vendor) => ({ payee: addressOf(vendor), usd: "10" }));
  const broken = (changed, token = "usdt", review = []) =>
    assessBasket(lines, token, review, { ...terms, ...changed }).map(({ rule, verdict }) => `${verdict} ${rule}`);

  it("let every cap be met exactly", () => expect(broken({})).toEqual([]));

  it.each([
    ["R-20", { perActionUsd: 29_999_999n }],
    ["R-21", { leftTodayUsd: 29_999_999n }],
    ["R-21", { budgets: [{ leftUsd: 19_999_999n, name: "a payee's", payee: addressOf(1) }] }],
    ["R-23", { aboveReserveUsd: 29_999_999n }],
    ["R-22", { payeesPerPayment: 1 }],
    ["R-23", { stablecoins: [{ ...usdt, balance: usdt.balance - 1n }] }],
    ["R-23", {}, "DAI"],
    ["R-24", {}, "USDT", ["cheap"]],
  ])("%s blocks one step past it", (rule, ...rest) => expect(broken(...rest)).toEqual([`BLOCK ${rule}`]));
});
