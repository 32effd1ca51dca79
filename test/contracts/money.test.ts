import { toFunctionSelector, zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import {
  balanceOf,
  basket,
  blank,
  buy,
  callFor,
  expectAllowed,
  expectReasons,
  expectRevert,
  fundsOf,
  issue,
  NOTHING_USED,
  payment,
  post,
  sell,
  setMandate,
  spentBy,
  submit,
  swapSteps,
  trade,
  usage,
} from "../support/contracts/actions.ts";
import { estimateGas, snapshot, transact } from "../support/contracts/chain.ts";
import { createMock } from "../support/contracts/mocks.ts";
import {
  addresses,
  agent,
  AGENT_GRANT,
  alice,
  bob,
  carol,
  classified,
  covenant,
  create,
  dave,
  e18,
  helper,
  inOrder,
  issuer,
  lastEntry,
  listing,
  nvda,
  owner,
  recordOf,
  reset,
  router,
  stranger,
  usd,
  usdc,
  usdt,
  vault,
} from "../support/contracts/world.ts";

beforeEach(reset);

const TRICKS = ["None", "ReturnFalse", "MoveAndReturnFalse", "ReturnTrueAndKeep", "TakeDouble", "BurnGas", "Reenter"];
const setTrick = (payee, trick) => usdc.send(issuer, "setTrick", payee, TRICKS.indexOf(trick));
const threePayouts = () =>
  basket([
    [alice, usd(1)],
    [bob, usd(2)],
    [carol, usd(4)],
  ]);
const balancesOf = (token, ...holders) => Promise.all(holders.map((holder) => balanceOf(token, holder)));
const allowance = (token) => token.read("allowance", vault.address, router.address);
const booked = (balance) => ({ balance, book: balance, withdrawn: 0n });

async function listStablecoin(mock) {
  const token = await createMock(mock);
  await token.send(issuer, "mint", vault.address, usd(1000));
  await covenant.send(owner, "classifyTokens", [classified(token, "stablecoin")]);
  await setMandate({ tokens: inOrder([listing(token), listing(nvda)]) });
  return token;
}

describe("pay", () => {
  it("pays each payee and charges the sum as one action", async () => {
    expect((await expectAllowed(threePayouts())).paid).toEqual([true, true, true]);
    expect(await balancesOf(usdc, alice, bob, carol)).toEqual([usd(1), usd(2), usd(4)]);
    expect(await fundsOf(usdc)).toEqual(booked(usd(9993)));
    expect(await usage()).toEqual({ day: usd(7), actions: 1, total: usd(7) });
  });

  it("pays the largest basket", async () => {
    const payees = addresses(16);
    await setMandate({ payees, payeesPerPayment: 16 });
    await setTrick(payees[14], "ReturnFalse");
    const { paid } = await expectAllowed(basket(payees.map((payee) => [payee, 1n])));
    expect(paid).toEqual(payees.map((_, index) => index !== 14));
  });

  async function expectOthersPaid() {
    expect(await expectAllowed(threePayouts())).toMatchObject({ usd: usd(7), paid: [true, false, true] });
    expect(await balancesOf(usdc, alice, bob, carol)).toEqual([usd(1), 0n, usd(4)]);
    expect(await fundsOf(usdc)).toEqual(booked(usd(9995)));
    expect([await usage(), await spentBy(AGENT_GRANT)]).toEqual([{ day: usd(5), actions: 1, total: usd(5) }, usd(5)]);
  }

  it("pays and charges only the others when one payee is blocklisted", async () => {
    await usdc.send(issuer, "setBlocked", bob, true);
    await expectOthersPaid();
  });

  it.each(TRICKS.slice(1, -1))("pays and charges only the others when one transfer does %s", async (trick) => {
    await setTrick(bob, trick);
    await expectOthersPaid();
  });

  it.each([
    ["pay", async () => covenant.step(...callFor(payment(1, { grant: await issue(owner, 0, usdc) })))],
    ["the solvency check", async () => covenant.step("checkSolvency", usdt.address)],
    ["the Vault's view of its funds", async () => vault.step("fundsOf", usdc.address)],
    ["the Vault's payout", async () => vault.step("payOut", usdt.address, dave, e18(1), e18(9999))],
  ])("pays and charges only the others when one transfer re-enters %s", async (_, stepOf) => {
    const { target, data } = await stepOf();
    await usdc.send(issuer, "setCallback", target, data);
    await setTrick(bob, "Reenter");
    await expectOthersPaid();
  });

  it("uses up the intent and charges nothing when nothing left", async () => {
    await setTrick(alice, "ReturnFalse");
    const intent = payment(10);
    expect((await expectAllowed(intent)).paid).toEqual([false]);
    expect(await usage()).toEqual(NOTHING_USED);
    await expectReasons(intent, ["AlreadyUsed"]);
  });

  it("gives a payout no more than its 250,000 gas", async () => {
    await setTrick(alice, "BurnGas");
    const { gasUsed } = await covenant.send(agent, ...callFor(payment(10)));
    expect(Number(gasUsed)).toBeGreaterThan(250_000);
    expect(Number(gasUsed)).toBeLessThan(600_000);
  });

  it("does not take a token's burnt coins for a wallet's, while none is enrolled", async () => {
    await covenant.send(owner, "enrolWallet", zeroAddress);
    const token = await listStablecoin("NoBoolToken");
    await token.send(issuer, "mint", zeroAddress, usd(1));
    await setMandate({ tokens: [listing(token)] });
    expect(lastEntry().holdings).toMatchObject([{ token: token.address, wallet: 0n }]);
  });

  it("works with a token that returns no bool", async () => {
    const token = await listStablecoin("NoBoolToken");
    expect((await expectAllowed(payment(10, { token }))).paid).toEqual([true]);
    expect((await expectAllowed(trade(token, usd(10), nvda, e18("0.1")))).spent).toBe(usd(10));
    await vault.send(owner, "withdraw", token.address, owner.address, usd(980));
    expect(await balancesOf(token, alice, router, owner, vault)).toEqual([usd(10), usd(10), usd(980), 0n]);
  });
});

describe("a tight gas limit", () => {
  it.each([
    ["a payment", () => payment(10), usd(10)],
    ["a basket", threePayouts, usd(7)],
    ["a swap", () => buy(10, { gasFloor: 500_000 }), usd(10)],
  ])("makes %s in full or not at all", async (_, intentOf, dollars) => {
    const request = { from: agent, to: covenant.address, data: covenant.encode(...callFor(intentOf())) };
    const estimate = await estimateGas(request);
    const restore = await snapshot();
    const entries = recordOf().length;
    const outcomes = [];
    for (let gas = estimate; gas > 50_000; gas -= outcomes.length < 20 ? 5000 : 25_000) {
      const outcome = await transact({ ...request, gas }).then(
        async () => (await usage()).total,
        () => "reverted",
      );
      outcomes.push(outcome);
      if (outcome !== "reverted") await restore();
    }
    expect(outcomes[0]).toBe(dollars);
    expect(new Set(outcomes)).toEqual(new Set([dollars, "reverted"]));
    expect(recordOf().length - entries).toBe(outcomes.filter((outcome) => outcome === dollars).length);
  });

  it("keeps back a 64th more than a large gas floor, and says when it cannot", async () => {
    const data = covenant.encode(...callFor(buy(10, { gasFloor: 40_000_000 })));
    await expectRevert(transact({ from: agent, to: covenant.address, data, gas: 41_000_000 }), "NotEnoughGas");
    await transact({ from: agent, to: covenant.address, data, gas: 42_000_000 });
    expect(lastEntry().spent).toBe(usd(10));
  });

  it("says when it cannot give a payout its 250,000 gas", async () => {
    const data = covenant.encode(...callFor(payment(10)));
    await expectRevert(transact({ from: agent, to: covenant.address, data, gas: 300_000 }), "NotEnoughGas");
  });

  it("gives a swap all of its gas floor at the least limit that goes through", async () => {
    const gauge = await createMock("Gauge");
    const steps = [gauge.step("note"), ...swapSteps(usdc, usd(10), nvda, e18("0.1"))];
    const data = covenant.encode(...callFor(buy(10, { steps })));
    const restore = await snapshot();
    const readingAt = async (gas) => {
      await restore();
      await transact({ from: agent, to: covenant.address, data, gas }).catch(() => {});
      return gauge.read("reading");
    };
    let [tooLittle, enough] = [1_000_000, 1_500_000];
    while (enough - tooLittle > 100) {
      const gas = Math.floor((tooLittle + enough) / 2);
      if ((await readingAt(gas)) === 0n) tooLittle = gas;
      else enough = gas;
    }
    expect(await readingAt(enough)).toBeGreaterThan(0n);
    expect(await readingAt(enough)).toBe(await readingAt(2_000_000));
  });

  it.each([0, 30_000])("a swap gets its gas floor of %s and no more", async (gasFloor) => {
    expect(await expectAllowed(buy(10, { gasFloor }))).toMatchObject({ spent: 0n, received: 0n });
  });
});

describe("trade", () => {
  const take = (dollars) => usdc.step("transferFrom", vault.address, router.address, usd(dollars));
  const give = (amount, to = vault.address) => nvda.step("transfer", to, amount);
  const FAIR = e18("0.1");

  it("buys and sells, charges each on its input, and leaves no approval", async () => {
    expect(await expectAllowed(buy(50))).toMatchObject({ spent: usd(50), received: e18("0.5"), commit: 0 });
    await post(nvda, 120);
    await expectAllowed(trade(nvda, e18("0.2"), usdc, usd("23.9")));
    expect([await fundsOf(usdc), await fundsOf(nvda)]).toEqual([booked(usd("9973.9")), booked(e18("0.3"))]);
    expect([await usage(), await spentBy(AGENT_GRANT)]).toEqual([
      { day: usd(74), actions: 2, total: usd(74) },
      usd(74),
    ]);
    expect([await allowance(usdc), await allowance(nvda)]).toEqual([0n, 0n]);
  });

  it("charges only what the router took, books all that it gave, and clears the rest of the approval", async () => {
    const entry = await expectAllowed(buy(10, { steps: [take(4), give(2n * FAIR)] }));
    expect(entry).toMatchObject({ usd: usd(10), spent: usd(4), received: 2n * FAIR });
    expect([await fundsOf(usdc), await fundsOf(nvda)]).toEqual([booked(usd(9996)), booked(2n * FAIR)]);
    expect([(await usage()).day, await allowance(usdc)]).toEqual([usd(4), 0n]);
  });

  it("counts no action when the router took nothing", async () => {
    expect(await expectAllowed(buy(10, { steps: [give(FAIR)] }))).toMatchObject({ spent: 0n, received: FAIR });
    expect(await usage()).toEqual(NOTHING_USED);
  });

  const asAgent = async (intentOf) => covenant.step(...callFor(intentOf({ grant: await issue(owner, 0, router) })));
  it.each([
    ["keeps the input", async () => [take(10)]],
    ["pays someone else", async () => [take(10), give(FAIR, stranger.address)]],
    ["gives one unit too few", async () => [take(10), give(FAIR - 1n)]],
    ["takes more than the input", async () => [take("10.000001"), give(FAIR)]],
    ["takes another token", async () => [usdt.step("transferFrom", vault.address, router.address, 1n), give(FAIR)]],
    ["re-enters pay", async () => [await asAgent((header) => payment(1, header)), take(10), give(FAIR)]],
    ["re-enters trade", async () => [await asAgent((header) => sell(1, { header })), take(10), give(FAIR)]],
    ["calls the Vault", async () => [vault.step("resetBook", usdc.address), take(10), give(FAIR)]],
  ])("a router that %s gets nothing, and the failure costs nothing", async (_, stepsOf) => {
    const intent = buy(10, { steps: await stepsOf() });
    expect(await expectAllowed(intent)).toMatchObject({ spent: 0n, received: 0n });
    expect([await fundsOf(usdc), await fundsOf(nvda)]).toEqual([booked(usd(10_000)), booked(0n)]);
    expect([await usage(), await allowance(usdc)]).toEqual([NOTHING_USED, 0n]);
    await expectReasons(intent, ["AlreadyUsed"]);
  });

  it("checks its own balance, even where the token lets a router past the approval", async () => {
    const token = await listStablecoin("LooseToken");
    const swap = (taken) => trade(token, usd(10), nvda, FAIR, { steps: swapSteps(token, taken, nvda, FAIR) });
    expect((await expectAllowed(swap(usd(10) + 1n))).spent).toBe(0n);
    expect((await expectAllowed(swap(usd(10)))).spent).toBe(usd(10));
  });

  it("tells its Covenant that the router itself failed", async () => {
    const issuersVault = await create("Vault");
    await expectRevert(issuersVault.send(issuer, "swap", buy(10)), "SwapFailed");
  });

  it("a key that was delegated to and then became the updater cannot trade, or delegate", async () => {
    const grant = await issue(agent, AGENT_GRANT, helper);
    await covenant.send(owner, "setOracle", (await create("Oracle", helper.address)).address);
    await expectRevert(submit(buy(1, { header: { grant } }), { from: helper }), "NotAgent");
    await expectRevert(issue(helper, grant, stranger), `KeyInUse(${helper.address})`);
    await expectReasons(buy(1), ["OracleStale"]);
  });
});

describe("while a swap runs", () => {
  const LOCKED = toFunctionSelector("ReentrancyGuardReentrantCall()");
  const changers = covenant.abi.filter((item) => item.type === "function" && item.stateMutability === "nonpayable");

  it.each([
    ...changers
      .filter(({ name }) => !["multicall", "relay"].includes(name))
      .map(({ name, inputs }) => [name, covenant.step(name, ...inputs.map(blank))]),
    ["a call inside multicall", covenant.step("multicall", [covenant.encode("checkSolvency", usdc.address)])],
    ["the Vault's withdraw", vault.step("withdraw", usdc.address, alice, 1n)],
    ["the Vault's fundsOf", vault.step("fundsOf", usdc.address)],
  ])("%s is locked", async (_, { target, data }) => {
    const probe = await createMock("Probe");
    await expectAllowed(
      buy(1, { steps: [probe.step("attempt", target, data), ...swapSteps(usdc, usd(1), nvda, e18("0.01"))] }),
    );
    expect(await probe.read("failure")).toBe(LOCKED);
  });
});
