import { zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { MINUTE } from "../../src/core/time.ts";
import {
  asCommit,
  balanceOf,
  buy,
  expectAllowed,
  expectReasons,
  mint,
  payment,
  post,
  preview,
  sell,
  setMandate,
  setStockBounds,
  trade,
} from "../support/contracts/actions.ts";
import { now, rpc } from "../support/contracts/chain.ts";
import { expectCause, MICRO, setConditions, tradeAt } from "../support/contracts/conditions.ts";
import { createMock } from "../support/contracts/mocks.ts";
import {
  alice,
  classified,
  covenant,
  e18,
  inOrder,
  listing,
  nvda,
  owner,
  reset,
  tsla,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
} from "../support/contracts/world.ts";

beforeEach(reset);

describe("the reserve, with $20,000 of two stablecoins in the Vault", () => {
  const expectShort = (intent) => expectCause(intent, "InsufficientFunds", "Reserve");

  it.each([
    ["a payment", payment],
    ["a buy", buy],
  ])("may be met exactly by %s", async (_, spend) => {
    await setConditions({ reserve: usd(19_950) });
    expect(await expectShort(spend(50.000001))).toMatchObject({ stablecoinsUsd: usd(20_000), portfolioUsd: 0n });
    expect((await expectAllowed(spend(50))).grounds).toMatchObject({ causes: [], stablecoinsUsd: usd(20_000) });
    await expectShort(spend(MICRO));
  });

  it("counts only listed stablecoins, each rounded down", async () => {
    await setConditions({ reserve: usd(20_000) });
    await mint(nvda, vault, e18(1));
    await mint(usdt, vault, 10n ** 12n - 1n);
    await expectShort(payment(MICRO));
    await mint(usdt, vault, 1n);
    await expectAllowed(payment(MICRO));
    await setMandate({ tokens: [listing(usdc)] });
    expect(await expectShort(payment(1))).toMatchObject({ stablecoinsUsd: usd(10_000) - 1n });
  });

  it("does not bind sales, commits or the owner", async () => {
    await setConditions({ reserve: usd(30_000) });
    await mint(nvda, vault, e18(1));
    for (const intent of [sell(10), asCommit(buy(10))]) expect((await expectAllowed(intent)).grounds).toBeUndefined();
    await vault.send(owner, "withdraw", usdt.address, alice, e18(10_000));
    expect(await balanceOf(usdt, vault)).toBe(0n);
  });

  it("asks no stock for its balance, so a broken one stops no payment", async () => {
    await setConditions({ reserve: usd(1) });
    await rpc("hardhat_setCode", nvda.address, "0x");
    await expectAllowed(payment(1));
  });

  it("stops its sum at 2^64 - 1", async () => {
    await setConditions({ reserve: BOUNDS.usd });
    await mint(usdt, vault, 2n ** 200n);
    expect((await expectAllowed(payment(1))).grounds.stablecoinsUsd).toBe(2n ** 64n - 1n);
  });
});

describe("a share of 0.1%, with $40,000 in the Vault and the wallet", () => {
  const expectOverShare = (intent) => expectCause(intent, "PositionLimit", "Share");
  beforeEach(() => setConditions({ shareBps: 10 }));

  it.each([
    ["the Vault", buy],
    ["the wallet", (dollars) => asCommit(buy(dollars))],
  ])("may be met exactly by a buy from %s", async (_, spend) => {
    expect(await expectOverShare(spend(40.000001))).toMatchObject({ portfolioUsd: usd(40_000), stablecoinsUsd: 0n });
    expect((await expectAllowed(spend(40))).grounds).toMatchObject({ causes: [], portfolioUsd: usd(40_000) });
    await expectOverShare(buy(MICRO));
  });

  it("counts the stock in both accounts, in the position and in the portfolio", async () => {
    for (const account of [vault, wallet]) await mint(nvda, account, e18("0.1"));
    await expectOverShare(buy(20.020001));
    await expectAllowed(buy(20.02));
  });

  it.each([
    ["stale", () => tradeAt(now() + 15 * MINUTE)],
    ["halted", () => post(tsla, 250, { halted: true })],
    ["declassified", () => covenant.send(owner, "classifyTokens", [classified(tsla, "none")])],
    ["not listed", () => setMandate({ tokens: inOrder([usdt, usdc, nvda].map((token) => listing(token))) })],
  ])("counts another stock at its price, and as nothing once it is %s", async (_, spoil) => {
    await mint(tsla, vault, 40n * 10n ** 8n);
    expect(await expectOverShare(buy(50.000001))).toMatchObject({ portfolioUsd: usd(50_000) });
    expect((await preview(buy(50))).reasons).toEqual([]);
    await spoil();
    expect(await expectOverShare(buy(40.000001))).toMatchObject({ portfolioUsd: usd(40_000) });
  });

  it("adds a token's two balances before it rounds down, and drops a wallet that is released", async () => {
    for (const account of [vault, wallet]) await mint(usdt, account, 7n * 10n ** 11n);
    expect(await expectOverShare(buy(41))).toMatchObject({ portfolioUsd: usd(40_000) + 1n });
    await covenant.send(owner, "enrolWallet", zeroAddress);
    expect(await expectOverShare(buy(21))).toMatchObject({ portfolioUsd: usd(20_000) });
  });

  it("does not take a stock's burnt coins for a wallet's, while none is enrolled", async () => {
    const stock = await createMock("NoBoolToken");
    await mint(stock, { address: zeroAddress }, usd(5));
    await covenant.send(owner, "enrolWallet", zeroAddress);
    await covenant.send(owner, "classifyTokens", [classified(stock, "stock")]);
    await setMandate({ tokens: inOrder([listing(usdc), listing(stock)]) });
    await post(stock, 1);
    const { heldElsewhere, grounds } = await expectAllowed(trade(usdc, usd(10), stock, usd(10)));
    expect([heldElsewhere, grounds.portfolioUsd]).toEqual([0n, usd(10_000)]);
  });

  it("does not bind a sale or a payment", async () => {
    await mint(nvda, vault, e18(5));
    for (const intent of [sell(10), payment(10)]) expect((await expectAllowed(intent)).grounds).toBeUndefined();
  });

  it("stops its sum at 2^64 - 1, and leaves the position cap in force", async () => {
    await mint(usdt, wallet, 2n ** 200n);
    await setStockBounds({ positionCap: usd(50) });
    const { grounds } = await expectReasons(buy(51), ["PositionLimit"]);
    expect(grounds).toMatchObject({ causes: [], portfolioUsd: 2n ** 64n - 1n });
  });
});
