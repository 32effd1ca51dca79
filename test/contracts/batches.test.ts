import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { MINUTE } from "../../src/core/time.ts";
import {
  asCommit,
  balanceOf,
  basket,
  buy,
  callFor,
  expectAllowed,
  expectRevert,
  hashOf,
  issue,
  maskOf,
  mint,
  payment,
  setMandate,
  sign,
  spentBy,
  status,
  swapSteps,
  usage,
} from "../support/contracts/actions.ts";
import { estimateGas, transact, wait } from "../support/contracts/chain.ts";
import { budget, NO_PAST, setBudgets } from "../support/contracts/conditions.ts";
import { createMock } from "../support/contracts/mocks.ts";
import { funding } from "../support/contracts/tabs.ts";
import {
  agent,
  AGENT_GRANT,
  alice,
  bob,
  covenant,
  e18,
  grantTerms,
  issuer,
  lastEntry,
  MANDATE,
  nvda,
  owner,
  recordOf,
  relayer,
  reset,
  stranger,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
  WALLET_GRANT,
} from "../support/contracts/world.ts";

beforeEach(reset);

const relayed = (intent, signature, gas = 2_000_000) => ({
  data: covenant.encode(...callFor(intent, { signature })),
  gas,
});
const signed = async (intent, by = agent) => relayed(intent, await sign(intent, by));

/** Sends a batch, and returns which were decided. Just those must be on the record. */
async function relayAll(batch, from = relayer) {
  const [decided, before] = [await covenant.simulate(from, "relay", batch), recordOf().length];
  await covenant.send(from, "relay", batch);
  expect(recordOf().length - before).toBe(decided.filter(Boolean).length);
  return decided;
}

describe("relay", () => {
  it("decides payments and trades from any grants, in order", async () => {
    const intents = [payment(1), buy(2), payment(4, { grant: WALLET_GRANT, to: bob })];
    const batch = [await signed(intents[0]), await signed(intents[1]), await signed(intents[2], wallet)];
    expect(await relayAll(batch)).toEqual([true, true, true]);
    expect(
      recordOf()
        .slice(-3)
        .map(({ entry }) => [entry.subject, entry.reasons, entry.usage.dayUsd]),
    ).toEqual(intents.map((intent, index) => [hashOf(intent), [], usd([0, 1, 3][index])]));
    expect([await balanceOf(usdc, alice), await balanceOf(usdc, bob), await balanceOf(nvda, vault)]).toEqual([
      usd(1),
      usd(4),
      e18("0.02"),
    ]);
  });

  it("decides payments with a reference, and fundings of tabs", async () => {
    const batch = [await signed({ ...payment(1), ref: "7" }), await signed(funding(2))];
    expect(await relayAll(batch)).toEqual([true, true]);
  });

  it.each([
    ["would be denied", () => signed(payment(101))],
    ["has another's signature", () => signed(payment(5), stranger)],
    ["has no signature", () => relayed(payment(5), "0x")],
    ["is a commit", () => signed(asCommit(buy(5)), wallet)],
    ["would move nothing", () => signed(buy(5, { steps: [] }))],
    ["is given no gas", async () => ({ ...(await signed(payment(5))), gas: 0 })],
    ["is cut short", async () => ({ data: (await signed(payment(5))).data.slice(0, 100), gas: 500_000 })],
  ])("skips one that %s, whoever sends the batch, and goes on", async (_, make) => {
    for (const sender of [relayer, agent, wallet]) {
      expect(await relayAll([await signed(payment(1)), await make(), await signed(payment(2))], sender)).toEqual([
        true,
        false,
        true,
      ]);
    }
    expect(await usage()).toEqual({ day: usd(9), actions: 6, total: usd(9) });
  });

  it("leaves a skipped intent unspent, and runs none twice", async () => {
    await setBudgets(budget("everything", "day", 50));
    const [first, second] = [await signed(payment(30)), await signed(payment(21))];
    expect(await relayAll([first, first, second])).toEqual([true, false, false]);
    wait(MINUTE);
    await setBudgets();
    expect(await relayAll([first, second])).toEqual([false, true]);
    expect(await balanceOf(usdc, alice)).toBe(usd(51));
  });

  it("records a hold once, and holds a repeat within one batch", async () => {
    await setMandate({ repeatWindow: MINUTE });
    const [first, repeat] = [await signed(payment(5)), await signed(payment(5))];
    expect(await relayAll([first, repeat, repeat])).toEqual([true, true, false]);
    expect(lastEntry().reasons).toEqual(["Repeat"]);
  });

  it("makes no call but pay and trade, even for the owner", async () => {
    const calls = [
      ["freeze"],
      ["checkSolvency", usdc.address],
      ["multicall", []],
      ["relay", [await signed(payment(1))]],
    ];
    const batch = [...calls.map((call) => covenant.encode(...call)), "0x"].map((data) => ({ data, gas: 3_000_000 }));
    expect(await relayAll(batch, owner)).toEqual(batch.map(() => false));
  });

  it("loses no more to a signer that burns its gas than that intent was given", async () => {
    const burner = await createMock("ContractSigner", 2n ** 200n);
    const burning = relayed(payment(5, { grant: await issue(owner, 0, burner) }), "0x01", 500_000);
    const gasOf = async (batch) =>
      Number((await transact({ from: relayer, to: covenant.address, data: covenant.encode("relay", batch) })).gasUsed);
    const alone = await gasOf([await signed(payment(2))]);
    const burdened = await gasOf([burning, burning, await signed(payment(1))]);
    expect(burdened).toBeGreaterThan(2 * 400_000);
    expect(burdened).toBeLessThan(2 * 500_000 + alone);
    expect(await balanceOf(usdc, alice)).toBe(usd(3));
  });

  it("pays a basket whole or skips it, however little gas it is given", async () => {
    const outcomes = new Set();
    for (let gas = 50_000; gas <= 900_000; gas += 50_000) {
      const intent = basket([
        [alice, 1n],
        [bob, 1n],
      ]);
      const [decided] = await relayAll([relayed(intent, await sign(intent), gas)]);
      outcomes.add(decided && lastEntry().paid.join());
    }
    expect([...outcomes]).toEqual([false, "true,true"]);
  });

  it("reverts, and skips nothing, if the transaction cannot give an intent its gas", async () => {
    const call = {
      from: relayer,
      to: covenant.address,
      data: covenant.encode("relay", [await signed(payment(1)), await signed(payment(2))]),
    };
    await expectRevert(transact({ ...call, gas: 2_100_000 }), "NotEnoughGas");
    await transact({ ...call, gas: await estimateGas(call) });
    expect(await balanceOf(usdc, alice)).toBe(usd(3));
  });

  it("decides nothing while a swap runs", async () => {
    const inner = await signed(payment(1));
    await expectAllowed(
      buy(1, {
        gasFloor: 3_000_000,
        steps: [covenant.step("relay", [inner]), ...swapSteps(usdc, usd(1), nvda, e18("0.01"))],
      }),
    );
    expect([lastEntry().spent, await balanceOf(usdc, alice)]).toEqual([usd(1), 0n]);
    expect(await relayAll([inner])).toEqual([true]);
  });

  it("takes 64 intents, and no more", async () => {
    const batchOf = (length) => Array.from({ length }, () => relayed(payment(1), "0x", 100_000));
    expect(await relayAll(batchOf(BOUNDS.batch))).toHaveLength(BOUNDS.batch);
    await expectRevert(relayAll(batchOf(BOUNDS.batch + 1)), "OutOfBounds(batch)");
  });
});

describe("multicall", () => {
  const encoded = (...calls) => calls.map((call) => covenant.encode(...call));

  it("makes the sender's calls in order, and returns what each does", async () => {
    const calls = encoded(
      ["issueGrant", AGENT_GRANT, grantTerms(agent)],
      callFor(payment(5, { grant: 3 })),
      callFor(payment(101)),
    );
    const results = await covenant.simulate(agent, "multicall", calls);
    expect(results.map(Number)).toEqual([3, 0, maskOf("NotionalExceeded")]);
    await covenant.send(agent, "multicall", calls);
    expect([await spentBy(3), await balanceOf(usdc, alice)]).toEqual([usd(5), usd(5)]);
  });

  it("makes none if one reverts, and gives that one's error", async () => {
    const before = await status();
    await expectRevert(covenant.send(owner, "multicall", encoded(["freeze"], ["setMandate", MANDATE])), "NotGovernor");
    expect(await status()).toEqual(before);
  });

  it("lends the sender no one's standing, however it is nested", async () => {
    const calls = [
      [["freeze"], "NotGuardian"],
      [callFor(payment(1)), "NotAgent"],
      [["importPast", NO_PAST], "OnlyAtCreation"],
    ];
    for (const [call, error] of calls) {
      await expectRevert(covenant.send(stranger, "multicall", encoded(["multicall", encoded(call)])), error);
    }
  });
});

describe("rescue", () => {
  it("moves all of a token from the Covenant to its Vault, and makes no entry", async () => {
    const [unclassified, entries] = [await createMock("NoBoolToken"), recordOf().length];
    for (const token of [usdc, unclassified]) {
      const before = await balanceOf(token, vault);
      await mint(token, covenant, 7n);
      expect(await covenant.simulate(stranger, "rescue", token.address)).toBe(7n);
      await covenant.send(stranger, "rescue", token.address);
      expect([await balanceOf(token, covenant), await balanceOf(token, vault)]).toEqual([0n, before + 7n]);
    }
    expect(recordOf()).toHaveLength(entries);
  });

  it("gives a token that calls back no way in", async () => {
    await mint(usdc, covenant, 7n);
    await usdc.send(issuer, "setTrick", vault.address, 6);
    await usdc.send(issuer, "setCallback", covenant.address, covenant.encode("checkSolvency", usdt.address));
    await expectRevert(covenant.send(stranger, "rescue", usdc.address), "ReentrancyGuardReentrantCall");
  });
});
