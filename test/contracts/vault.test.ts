import { maxUint128, parseEventLogs, zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import {
  asCommit,
  balanceOf,
  buy,
  callFor,
  expectAllowed,
  expectReasons,
  expectRevert,
  fundsOf,
  issue,
  mint,
  NOTHING_USED,
  payment,
  seize,
  sell,
  setGuard,
  setMandate,
  status,
  usage,
} from "../support/contracts/actions.ts";
import { rpc, travelTo } from "../support/contracts/chain.ts";
import {
  alice,
  classified,
  covenant,
  create,
  createToken,
  governor,
  GRANT_EXPIRY,
  guard,
  guardian,
  issuer,
  lastEntry,
  LIMITS,
  listing,
  nvda,
  owner,
  recordOf,
  reset,
  stranger,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
} from "../support/contracts/world.ts";

beforeEach(reset);

const withdraw = (amount, token = usdc, to = owner.address) => vault.send(owner, "withdraw", token.address, to, amount);
const check = (token) => covenant.send(stranger, "checkSolvency", token.address);
const isSolvent = (token) => covenant.simulate(stranger, "checkSolvency", token.address);
const clear = (token) => covenant.send(governor, "clearDeficit", token.address);
const latched = async () => (await status()).terms.deficits;
const funds = (balance, book, withdrawn = 0) => ({ balance: usd(balance), book: usd(book), withdrawn: usd(withdrawn) });

describe("withdraw", () => {
  it("sends to any recipient, lowers the book and keeps a running total", async () => {
    await withdraw(usd(100));
    const { logs } = await withdraw(usd(50), usdc, alice);
    expect(parseEventLogs({ abi: vault.abi, logs }).map(({ args }) => args)).toEqual([
      { token: usdc.address, to: alice, amount: usd(50) },
    ]);
    expect([await balanceOf(usdc, owner), await balanceOf(usdc, alice)]).toEqual([usd(100), usd(50)]);
    expect(await fundsOf(usdc)).toEqual(funds(9850, 9850, 150));
    expect(await usage()).toEqual(NOTHING_USED);
  });

  it("takes out deposits that were never booked, in tokens that were never listed", async () => {
    const gift = await createToken("StandInToken", 6);
    await mint(gift, vault, usd(5));
    await withdraw(usd(2), gift);
    expect(await fundsOf(gift)).toEqual(funds(3, 3, 2));
  });

  it("cannot be blocked by the governor and the guardian together", async () => {
    await seize(usdc, vault, usd(1));
    await check(usdc);
    await setGuard(guard, { tokens: [], payees: [], limits: { ...LIMITS, total: 0n } });
    await covenant.send(guardian, "disableGuard");
    await covenant.send(guardian, "freeze");
    travelTo(GRANT_EXPIRY);
    await withdraw(usd(9999));
    expect(await balanceOf(usdc, owner)).toBe(usd(9999));
  });

  it("neither makes a deficit nor hides one", async () => {
    await usdc.send(issuer, "setTrick", owner.address, 4);
    await withdraw(usd(10));
    expect(await fundsOf(usdc)).toEqual(funds(9980, 9980, 20));
    await seize(usdc, vault, usd(80));
    await withdraw(usd(900), usdc, alice);
    expect(await fundsOf(usdc)).toEqual(funds(9000, 9080, 920));
  });

  it("reverts when the token refuses", async () => {
    await usdc.send(issuer, "setTrick", owner.address, 1);
    await expectRevert(withdraw(1n), `SafeERC20FailedOperation(${usdc.address})`);
  });

  it("refuses recipients that would lose the money", async () => {
    for (const to of [zeroAddress, vault.address, covenant.address])
      await expectRevert(withdraw(1n, usdc, to), "BadRecipient");
  });

  it("lets no agent act from inside it", async () => {
    const intent = payment(1, { grant: await issue(owner, 0, usdc) });
    await usdc.send(issuer, "setCallback", covenant.address, covenant.encode(...callFor(intent)));
    await usdc.send(issuer, "setTrick", owner.address, 6);
    await expectRevert(withdraw(1n), "ReentrancyGuardReentrantCall");
  });

  it("lets no token be declassified from inside it, where the balances could not be recorded", async () => {
    const council = await create("Puppet");
    await covenant.send(owner, "proposeOwner", council.address);
    await council.send(owner, "run", [covenant.step("acceptOwner")]);
    const declassify = covenant.step("classifyTokens", [classified(nvda, "none")]);
    await usdc.send(issuer, "setCallback", council.address, council.encode("run", [declassify]));
    await usdc.send(issuer, "setTrick", owner.address, 6);
    const withdrawal = vault.step("withdraw", usdc.address, owner.address, 1n);
    await expectRevert(council.send(owner, "run", [withdrawal]), "ReentrancyGuardReentrantCall");
  });

  it("copes with a balance too large for the book", async () => {
    await mint(nvda, vault, 2n ** 130n);
    await check(nvda);
    expect((await fundsOf(nvda)).book).toBe(maxUint128);
    await withdraw(2n ** 130n - 2n ** 127n, nvda);
    await withdraw(2n ** 127n, nvda);
    expect(await fundsOf(nvda)).toEqual({ balance: 0n, book: 0n, withdrawn: 0n });
  });
});

describe("Deficit", () => {
  it("one unit under the book denies what touches that token in the Vault, and nothing else", async () => {
    await expectAllowed(buy(50));
    await seize(usdc, vault, 1n);
    for (const intent of [payment(1), buy(1), sell(1)]) await expectReasons(intent, ["Deficit"]);
    await expectAllowed(payment(1, { token: usdt }));
    await expectAllowed(asCommit(buy(1)));
    await mint(usdc, vault, 1n);
    for (const intent of [payment(1), buy(1), sell(1)]) await expectAllowed(intent);
  });

  it("anyone can latch it, which stops every agent until the governor clears it", async () => {
    await seize(usdc, vault, usd(1));
    expect(await isSolvent(usdc)).toBe(false);
    await check(usdc);
    expect(lastEntry()).toMatchObject({ kind: "DeficitLatched", token: usdc.address, funds: funds(9999, 10_000) });
    for (const intent of [payment(1, { token: usdt }), asCommit(buy(1))]) await expectReasons(intent, ["Deficit"]);
    await clear(usdc);
    expect(lastEntry()).toMatchObject({ kind: "DeficitCleared", token: usdc.address, funds: funds(9999, 10_000) });
    expect(await fundsOf(usdc)).toEqual(funds(9999, 9999));
    expect(await isSolvent(usdc)).toBe(true);
    await expectAllowed(payment(1));
  });

  it("latches once for each token, and stays latched after a deposit", async () => {
    for (const token of [usdc, usdt]) await seize(token, vault, 1n);
    for (const token of [usdc, usdc, usdt]) await check(token);
    expect(await latched()).toBe(2);
    await mint(usdc, vault, 1n);
    expect(await isSolvent(usdc)).toBe(false);
    await clear(usdc);
    await expectReasons(payment(1), ["Deficit"]);
    await clear(usdt);
    await expectAllowed(payment(1));
  });

  it("a solvent check books deposits and writes nothing to the record", async () => {
    const entries = recordOf().length;
    await mint(usdc, vault, usd(5));
    expect(await fundsOf(usdc)).toEqual(funds(10_005, 10_000));
    await check(usdc);
    expect([await fundsOf(usdc), await latched(), recordOf().length]).toEqual([funds(10_005, 10_005), 0, entries]);
  });

  it("a new mandate books deposits and hides no deficit", async () => {
    await seize(usdc, vault, usd(1));
    await mint(nvda, vault, 7n);
    await setMandate();
    expect([await fundsOf(usdc), (await fundsOf(nvda)).book]).toEqual([funds(9999, 10_000), 7n]);
  });

  it("can be cleared before it is latched, and not when there is none", async () => {
    await expectRevert(clear(usdc), "NothingToDo");
    await seize(usdc, vault, usd(1));
    await clear(usdc);
    expect([await fundsOf(usdc), await latched()]).toEqual([funds(9999, 9999), 0]);
  });

  it("only a listed token can be checked", async () => {
    await setMandate({ tokens: [listing(usdt)] });
    await covenant.send(owner, "classifyTokens", [classified(usdt, "none")]);
    for (const token of [usdc, usdt]) await expectRevert(check(token), `BadListing(${token.address})`);
  });

  it.each([
    ["reverts", "0x60205ffd"],
    ["answers with 31 bytes", "0x601f5ff3"],
    ["has no code", "0x"],
  ])("a token that %s is not taken to have a balance", async (_, code) => {
    await rpc("hardhat_setCode", usdc.address, code);
    await expect(fundsOf(usdc)).rejects.toThrow();
    await expect(covenant.send(wallet, ...callFor(asCommit(buy(1))))).rejects.toThrow();
  });

  it("declassifying a broken token drops its latch, and classifying it anew does not", async () => {
    await seize(usdc, vault, 1n);
    await check(usdc);
    await covenant.send(owner, "classifyTokens", [classified(usdc, "stablecoin"), classified(nvda, "none")]);
    expect(await latched()).toBe(1);
    await rpc("hardhat_setCode", usdc.address, "0xfe");
    await covenant.send(owner, "classifyTokens", [classified(usdc, "none"), classified(usdc, "none")]);
    await expectAllowed(payment(1, { token: usdt }));
  });
});
