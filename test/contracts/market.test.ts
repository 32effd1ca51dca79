import { zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { MINUTE } from "../../src/core/time.ts";
import {
  asCommit,
  buy,
  cancel,
  expectAllowed,
  expectReasons,
  mint,
  payment,
  post,
  preview,
  sell,
  setMandate,
  setStockBounds,
  settle,
  submit,
  trade,
} from "../support/contracts/actions.ts";
import { now, START, wait } from "../support/contracts/chain.ts";
import {
  classified,
  covenant,
  create,
  createToken,
  e18,
  inOrder,
  issuer,
  listing,
  nvda,
  owner,
  reset,
  tsla,
  updater,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
} from "../support/contracts/world.ts";

beforeEach(async () => {
  await reset();
  await mint(nvda, vault, e18(2));
});

const reasonsFor = async (intent) => (await submit(intent)).reasons;

describe("the oracle's data", () => {
  it("OracleStale: counts from the observation, not from posting", async () => {
    wait(10 * MINUTE);
    await post(nvda, 100, { observedAt: START });
    wait(5 * MINUTE - 1);
    await expectAllowed(buy(10));
    wait(1);
    await expectReasons(buy(10), ["OracleStale"]);
    await expectReasons(asCommit(buy(10)), ["OracleStale"]);
    await expectAllowed(payment(10));
  });

  it("OracleStale: follows the mandate's age limit, and a stale price is still used", async () => {
    await setMandate({ oracleMaxAge: MINUTE });
    wait(MINUTE);
    expect(await expectReasons(sell(101), ["NotionalExceeded", "OracleStale"])).toMatchObject({ usd: usd(101) });
  });

  it("with no price, only the minimum against the agent's quote is checked", async () => {
    await covenant.send(owner, "setOracle", (await create("Oracle", updater.address)).address);
    await setStockBounds({ positionCap: 0n });
    await expectReasons(buy(10), ["OracleStale"]);
    expect(await expectReasons(sell(150), ["OracleStale"])).toMatchObject({ usd: 0n });
    await expectReasons(buy(10, { minOut: 1n }), ["OracleStale", "SlippageTooLoose"]);
  });

  it("OracleHalted: that stock alone, until it resumes", async () => {
    await post(nvda, 100, { halted: true });
    await expectReasons(buy(10), ["OracleHalted"]);
    await expectReasons(sell(10), ["OracleHalted"]);
    await expectAllowed(trade(usdc, usd(25), tsla, 10n ** 7n));
    await post(nvda, 100);
    await expectAllowed(buy(10));
  });

  it.each([-1n, 1n, e18(9)])("MultiplierChanged: by %s, until the oracle catches up", async (change) => {
    const multiplier = e18(1) + change;
    await nvda.send(issuer, "setMultiplier", multiplier);
    expect(await expectReasons(buy(10), ["MultiplierChanged"])).toMatchObject({ liveMultiplier: multiplier });
    await expectReasons(sell(10), ["MultiplierChanged"]);
    await post(nvda, 100, { multiplier });
    await expectAllowed(buy(10));
  });

  it("no reason about the market hides another", async () => {
    await post(nvda, 100, { halted: true, multiplier: e18(2), sessionEndsAt: now() });
    wait(15 * MINUTE);
    await expectReasons(buy(10, { minOut: 1n }), [
      "OracleStale",
      "OracleHalted",
      "MultiplierChanged",
      "SlippageTooLoose",
      "ClosedMarketDrift",
    ]);
  });

  it("a stale price does not hide a minimum that is too far under the quote", async () => {
    wait(15 * MINUTE);
    await expectReasons(buy(100, { quotedOut: e18("1.01"), minOut: e18("0.99") }), ["OracleStale", "SlippageTooLoose"]);
  });

  it("a plain stock is not asked for a multiplier", async () => {
    await post(tsla, 250, { multiplier: 5n });
    expect(await expectAllowed(trade(usdc, usd(25), tsla, 10n ** 7n))).toMatchObject({ liveMultiplier: 0n });
  });
});

/** Fair swaps of $50, with each mix of decimals. */
const SWAPS = [
  ["a buy, 6 to 18 decimals", usdc, usd(50), nvda, e18("0.5")],
  ["a buy, 18 to 8 decimals", usdt, e18(50), tsla, 2n * 10n ** 7n],
  ["a sale, 18 to 6 decimals", nvda, e18("0.5"), usdc, usd(50)],
  ["a sale, 8 to 18 decimals", tsla, 2n * 10n ** 7n, usdt, e18(50)],
];

describe("SlippageTooLoose, with a bound of 1%", () => {
  it.each(SWAPS)("%s", async (_, tokenIn, amountIn, tokenOut, fair) => {
    await mint(tsla, vault, 10n ** 8n);
    const expectEdge = async (passes, fails) => {
      const swap = ([quotedOut, minOut]) => trade(tokenIn, amountIn, tokenOut, minOut, { quotedOut });
      await expectReasons(swap(fails), ["SlippageTooLoose"]);
      expect(await expectAllowed(swap(passes))).toMatchObject({ usd: usd(50) });
    };
    const [low, high] = [(fair * 99n) / 100n, (fair * 101n) / 100n];
    const belowHigh = (high * 99n) / 100n;
    // The minimum against the oracle, the minimum against the quote, and the quote against the oracle.
    await expectEdge([low, low], [low, low - 1n]);
    await expectEdge([high, belowHigh], [high, belowHigh - 1n]);
    await expectEdge([high, high], [high + 1n, high]);
  });

  it("a bound of zero admits only the oracle's value", async () => {
    await setStockBounds({ slippageBps: 0 });
    await expectAllowed(buy(100));
    await expectReasons(trade(usdc, usd(100), nvda, e18(1) - 1n), ["SlippageTooLoose"]);
    await expectReasons(trade(usdc, usd(100), nvda, e18(1) + 1n), ["SlippageTooLoose"]);
  });

  it("compares exactly where the products pass 2^256", async () => {
    const dust = await createToken("StandInToken", 0);
    const coin = await createToken("StandInToken", 0);
    await covenant.send(owner, "classifyTokens", [classified(dust, "stock"), classified(coin, "stablecoin")]);
    await setMandate({ tokens: inOrder([listing(dust), listing(coin)]) });
    await post(dust, 1);
    const whole = 100n * 2n ** 120n;
    for (const [out, loose] of [
      ...[10n, 20n, 30n, 40n, 50n, 60n, 70n, 80n, 90n].map((percent) => [percent * 2n ** 120n, true]),
      [99n * 2n ** 120n - 1n, true],
      [99n * 2n ** 120n, false],
      [whole, false],
      [2n * whole, true],
    ]) {
      expect((await reasonsFor(trade(dust, whole, coin, out))).includes("SlippageTooLoose")).toBe(loose);
    }
  });
});

describe("ClosedMarketDrift, with a bound of 2%", () => {
  it("a buy may pay up to the bound above the last close", async () => {
    await post(nvda, 102, { lastClose: e18(100), sessionEndsAt: now() });
    await expectAllowed(trade(usdc, usd(51), nvda, e18("0.5")));
    await expectReasons(trade(usdc, usd(51), nvda, e18("0.5"), { minOut: e18("0.5") - 1n }), ["ClosedMarketDrift"]);
  });

  it("a sale may take down to the bound below it", async () => {
    await post(nvda, 98, { lastClose: e18(100), sessionEndsAt: now() });
    await expectAllowed(trade(nvda, e18(1), usdc, usd(98)));
    await expectReasons(trade(nvda, e18(1), usdc, usd(98), { minOut: usd(98) - 1n }), ["ClosedMarketDrift"]);
  });

  it("a move in the agent's favour passes", async () => {
    await post(nvda, 100, { lastClose: e18(200), sessionEndsAt: 0 });
    await expectAllowed(buy(10));
    await post(nvda, 100, { lastClose: e18(50), sessionEndsAt: 0 });
    await expectAllowed(sell(10));
  });

  it("applies from the second that the session ends, with no new post", async () => {
    await post(nvda, 100, { lastClose: e18(50), sessionEndsAt: now() + MINUTE });
    wait(MINUTE - 1);
    await expectAllowed(buy(10));
    wait(1);
    await expectReasons(buy(10), ["ClosedMarketDrift"]);
  });
});

describe("PositionLimit, with $200 in the Vault", () => {
  const expectRoom = async (dollars) => {
    for (const shape of [(intent) => intent, asCommit]) {
      const isOver = async (amountIn) =>
        (await preview(shape(buy(dollars, { amountIn })))).reasons.includes("PositionLimit");
      expect([await isOver(usd(dollars)), await isOver(usd(dollars) + 1n)]).toEqual([false, true]);
    }
  };
  beforeEach(() => setStockBounds({ positionCap: usd(300) }));

  it("may be met exactly, and does not stop a sale", async () => {
    await expectAllowed(buy(100));
    await expectReasons(buy(1), ["PositionLimit"]);
    await setStockBounds({ positionCap: 0n });
    await expectAllowed(sell(10));
  });

  it("counts the enrolled wallet's real balance, at the oracle's price", async () => {
    await mint(nvda, wallet, e18("0.5"));
    await expectRoom(50);
    await post(nvda, 110);
    await expectRoom(25);
    await post(nvda, 100);
    await covenant.send(owner, "enrolWallet", zeroAddress);
    await expectAllowed(buy(100));
  });

  it("values a stock by its own decimals, and rounds the position up", async () => {
    await mint(tsla, vault, 10n ** 8n + 1n);
    const buyTsla = (amountIn) => trade(usdc, amountIn, tsla, 2n * 10n ** 7n);
    await expectReasons(buyTsla(usd("49.999998")), ["PositionLimit"]);
    await expectAllowed(buyTsla(usd("49.999997")));
  });

  it("does not wrap around where balance times price passes 2^256", async () => {
    await mint(tsla, vault, 2n ** 250n);
    await expectReasons(trade(usdc, usd(25), tsla, 10n ** 7n), ["PositionLimit"]);
  });

  it("counts an open buy until it is settled", async () => {
    await expectAllowed(asCommit(buy(30)));
    await expectRoom(70);
    await settle(1);
    await expectRoom(100);
  });

  it("counts an open buy until it expires", async () => {
    await expectAllowed(asCommit(buy(30)));
    wait(10 * MINUTE - 1);
    await expectRoom(70);
    wait(1);
    await expectRoom(100);
  });

  it("counts cancelled buys until each is settled or expires", async () => {
    for (const [number, dollars] of [
      [1, 10],
      [2, 20],
      [3, 40],
    ]) {
      await expectAllowed(asCommit(buy(dollars)));
      await cancel(number);
      wait(MINUTE);
    }
    await expectAllowed(asCommit(buy(5)));
    await expectRoom(25);
    await settle(2);
    await expectRoom(45);
    wait(7 * MINUTE);
    await expectRoom(55);
    await cancel(4);
    await settle(4);
    await expectRoom(60);
  });

  it("counts a cancelled buy that outlasts a later one", async () => {
    await expectAllowed(asCommit(buy(10)));
    await cancel(1);
    await expectAllowed(asCommit(buy(20, { header: { deadline: START + MINUTE } })));
    await cancel(2);
    wait(MINUTE);
    await expectRoom(90);
  });

  it("leaves out commits to sell, and to buy another stock", async () => {
    await mint(nvda, wallet, e18("0.5"));
    await expectAllowed(asCommit(trade(usdc, usd(25), tsla, 10n ** 7n)));
    await cancel(1);
    await expectAllowed(asCommit(sell(10)));
    await expectRoom(50);
  });

  it("leaves out an open commit to buy another stock", async () => {
    await expectAllowed(asCommit(trade(usdc, usd(25), tsla, 10n ** 7n)));
    await expectRoom(100);
  });
});
