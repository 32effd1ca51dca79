import { concat, toFunctionSelector, zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { NO_THRESHOLD } from "../../src/core/terms.ts";
import {
  expectReasons,
  expectRevert,
  mint,
  payment,
  RULES_HASH,
  setGuard,
  setLimits,
  setMandate,
  status,
  version,
} from "../support/contracts/actions.ts";
import { rpc, START, transact } from "../support/contracts/chain.ts";
import {
  addresses,
  alice,
  bob,
  carol,
  classified,
  covenant,
  createToken,
  guard,
  lastEntry,
  LIMITS,
  listing,
  MANDATE,
  nvda,
  oracle,
  owner,
  PAYEES,
  reset,
  stranger,
  tsla,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
} from "../support/contracts/world.ts";

beforeEach(reset);

const classify = (...classifications) => covenant.send(owner, "classifyTokens", classifications);
const badListing = (account) => `BadListing(${account.address ?? account})`;

describe("setMandate", () => {
  it("stores and records the whole mandate, with the real balances of its tokens", async () => {
    const changes = {
      repeatWindow: 7,
      oracleMaxAge: 61,
      payeesPerPayment: 2,
      expiry: START + 5,
      tokens: [listing(usdc)],
    };
    await mint(usdc, wallet, 1n);
    await setGuard(guard, changes);
    const mandate = { ...MANDATE, ...changes, guard: guard.address, guardRules: RULES_HASH };
    const balance = usd(10_000);
    const holdings = [{ token: usdc.address, vault: { balance, book: balance, withdrawn: 0n }, wallet: balance + 1n }];
    expect(lastEntry()).toMatchObject({ kind: "MandateSet", mandate, holdings });
    expect(await covenant.read("mandate")).toEqual(mandate);
    const { tokens: _, ...terms } = changes;
    expect((await status()).terms).toMatchObject({ ...terms, guarded: true, version: version() });
    expect(await covenant.read("tokenOf", usdc.address)).toMatchObject({
      kind: 1,
      decimals: 6,
      listed: true,
      slippageBps: 100,
      driftBps: 200,
      positionCap: usd(1000),
    });
    expect((await covenant.read("tokenOf", nvda.address)).listed).toBe(false);
  });

  it("drops every payee of the mandate before", async () => {
    await setMandate({ payees: [carol] });
    for (const to of PAYEES) await expectReasons(payment(1, { to }), to === carol ? [] : ["PayeeNotAllowed"]);
  });

  it("drops the Guard of the mandate before", async () => {
    await setGuard();
    await setMandate();
    expect((await status()).terms.guarded).toBe(false);
  });

  const { least, most } = BOUNDS.oracleAgeSeconds;
  const lifetime = START + BOUNDS.lifetimeSeconds;
  const tokens = (changes) => [listing(nvda, changes)];
  it.each([
    ["expiry", "expiry", START + 1, START],
    ["expiry", "expiry", lifetime, lifetime + 1],
    ["repeatWindow", "repeatWindow", BOUNDS.repeatWindowSeconds, BOUNDS.repeatWindowSeconds + 1],
    ["oracleMaxAge", "oracleMaxAge", least, least - 1],
    ["oracleMaxAge", "oracleMaxAge", most, most + 1],
    ["payeesPerPayment", "payeesPerPayment", 1, 0],
    ["payeesPerPayment", "payeesPerPayment", BOUNDS.payeesPerPayment, BOUNDS.payeesPerPayment + 1],
    ["payees", "payees", addresses(BOUNDS.payees), addresses(BOUNDS.payees + 1)],
    ["routers", "routers", addresses(BOUNDS.routers), addresses(BOUNDS.routers + 1)],
    [
      "slippageBps",
      "tokens",
      tokens({ slippageBps: BOUNDS.slippageBps }),
      tokens({ slippageBps: BOUNDS.slippageBps + 1 }),
    ],
    ["driftBps", "tokens", tokens({ driftBps: BOUNDS.driftBps }), tokens({ driftBps: BOUNDS.driftBps + 1 })],
    ["dollars", "tokens", tokens({ positionCap: BOUNDS.usd }), tokens({ positionCap: BOUNDS.usd + 1n })],
  ])("bounds %s (%#)", async (name, field, within, beyond) => {
    await expectRevert(setMandate({ [field]: beyond }), `OutOfBounds(${name})`);
    await setMandate({ [field]: within });
  });

  it.each([
    ["perAction", "dollars", BOUNDS.usd, BOUNDS.usd + 1n],
    ["perDay", "dollars", BOUNDS.usd, BOUNDS.usd + 1n],
    ["total", "dollars", BOUNDS.usd, BOUNDS.usd + 1n],
    ["approvalAbove", "dollars", BOUNDS.usd, BOUNDS.usd + 1n],
    ["approvalAbove", "dollars", NO_THRESHOLD, NO_THRESHOLD - 1n],
    ["actionsPerDay", "actionsPerDay", BOUNDS.actionsPerDay, BOUNDS.actionsPerDay + 1],
  ])("bounds %s, in the mandate and in the owner's own limits (%#)", async (field, name, within, beyond) => {
    const setOwn = (changes) => covenant.send(owner, "setOwnerLimits", { ...LIMITS, ...changes });
    for (const set of [setLimits, setOwn]) {
      await expectRevert(set({ [field]: beyond }), `OutOfBounds(${name})`);
      await set({ [field]: within });
      expect((await status()).limits[field]).toBe(within);
    }
  });

  it.each(["payees", "routers"])("%s ascend, and are never the Vault, the Covenant or a token", async (list) => {
    await classify(classified(tsla, "none"));
    const set = (...listed) => setMandate({ tokens: [], [list]: listed });
    for (const { address } of [vault, covenant, usdt, usdc, tsla])
      await expectRevert(set(address), badListing(address));
    await expectRevert(set(zeroAddress), badListing(zeroAddress));
    await expectRevert(set(alice, alice), badListing(alice));
    await expectRevert(set(alice, carol, bob), badListing(bob));
  });

  it("tokens ascend, and are ones that the owner classified", async () => {
    const [low, high] = MANDATE.tokens;
    await expectRevert(setMandate({ tokens: [high, low] }), badListing(low.token));
    await expectRevert(setMandate({ tokens: [low, low] }), badListing(low.token));
    const own = await createToken("StandInToken", 6);
    await expectRevert(setMandate({ tokens: [listing(own)] }), badListing(own));
  });
});

describe("classifyTokens", () => {
  it("reads the decimals from the token, and records them", async () => {
    const token = await createToken("StandInToken", 2);
    await classify(classified(token, "stock"));
    expect(lastEntry()).toMatchObject({
      kind: "TokenClassified",
      token: token.address,
      tokenKind: "stock",
      decimals: 2,
    });
    await classify(classified(token, "stablecoin"));
    expect(await covenant.read("tokenOf", token.address)).toMatchObject({
      kind: 1,
      decimals: 2,
      place: 5,
      listed: false,
    });
    expect((await status()).tokens).toEqual([usdt, usdc, nvda, tsla, token].map(({ address }) => address));
  });

  it.each(["none", "stock"])("records the token's real balances as it makes it %s", async (kind) => {
    await mint(usdc, wallet, 7n);
    await classify(classified(usdc, kind));
    const vault = { balance: usd(10_000), book: usd(10_000), withdrawn: 0n };
    expect(lastEntry().holdings).toEqual([{ token: usdc.address, vault, wallet: usd(10_000) + 7n }]);
  });

  /** Code that answers 6 to anything, unless it is asked about this account. Then it runs `end`. */
  const failingFor = ({ address }, end) => concat(["0x60065f5260043573", address, "0x1460245760205ff35b", end]);

  it.each([
    ["reverts", "0x60205ffd"],
    ["answers with 31 bytes", "0x601f5ff3"],
    ["burns all its gas", "0xfe"],
  ])("only declassifies a token that %s for either balance, and records neither", async (_, end) => {
    for (const account of [vault, wallet]) {
      await rpc("hardhat_setCode", usdc.address, failingFor(account, end));
      await expectRevert(classify(classified(usdc, "stock")), badListing(usdc));
      await classify(classified(usdc, "none"));
      expect(lastEntry()).toMatchObject({ tokenKind: "none", holdings: [] });
    }
  });

  it("is never starved of gas into leaving the balances out", async () => {
    const data = covenant.encode("classifyTokens", [classified(usdc, "none")]);
    await expectRevert(transact({ from: owner, to: covenant.address, data, gas: 400_000 }), "NotEnoughGas");
    await transact({ from: owner, to: covenant.address, data, gas: 500_000 });
    expect(lastEntry().holdings).toHaveLength(1);
  });

  it("asks for no wallet's balance where there is no wallet", async () => {
    await covenant.send(owner, "enrolWallet", zeroAddress);
    await rpc("hardhat_setCode", usdc.address, failingFor({ address: zeroAddress }, "0xfe"));
    await classify(classified(usdc, "none"));
    expect(lastEntry().holdings).toMatchObject([{ vault: { balance: 6n }, wallet: 0n }]);
  });

  it("refuses more than 18 decimals, and gives no default for unknown ones", async () => {
    await expectRevert(classify(classified(await createToken("StandInToken", 19), "stock")), "OutOfBounds(decimals)");
    for (const account of [stranger, oracle])
      await expectRevert(classify(classified(account, "stablecoin")), "Reverted");
  });

  /** Code that answers 6 to anything, unless it is asked for its multiplier. Then it runs `end`. */
  const scaledBy = (end) =>
    concat(["0x60065f525f3560e01c63", toFunctionSelector("uiMultiplier()"), "0x1460165760205ff35b", end]);
  it.each([
    ["reverts", "0x60205ffd"],
    ["has 31 bytes", "0x601f6001f3"],
    ["is zero", "0x60206020f3"],
  ])("takes no stock as scaled whose multiplier %s", async (_, end) => {
    await rpc("hardhat_setCode", tsla.address, scaledBy("0x60205ff3"));
    await classify(classified(tsla, "scaledStock"));
    await rpc("hardhat_setCode", tsla.address, scaledBy(end));
    await expectRevert(classify(classified(tsla, "scaledStock")), badListing(tsla));
  });

  it.each(["routers", "payees"])("refuses one of the mandate's %s", async (list) => {
    const token = await createToken("StandInToken", 6);
    await setMandate({ [list]: [token.address] });
    await expectRevert(classify(classified(token, "stablecoin")), badListing(token));
  });

  it("takes 64 tokens in all", async () => {
    const [last, ...rest] = addresses(BOUNDS.tokens - 3, 0x9000).map((address) => classified({ address }, "none"));
    await classify(...rest);
    await expectRevert(classify(last), "OutOfBounds(tokens)");
    await classify(classified(usdc, "stock"));
  });
});
