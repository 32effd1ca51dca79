import { readFileSync } from "node:fs";
import { hashTypedData, maxUint256, size, zeroHash } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { guardTypedData, hashIntent, intentSchema } from "../../src/core/intent.ts";
import { EMPTY_RECORD_HASH, foldEntry } from "../../src/core/record.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import {
  approve,
  asCommit,
  basket,
  buy,
  cancel,
  expectRevert,
  hashOf,
  mint,
  payment,
  post,
  seize,
  setGuard,
  setMandate,
  settle,
  status,
  submit,
  swapSteps,
  trade,
} from "../support/contracts/actions.ts";
import { now, wait } from "../support/contracts/chain.ts";
import { budget, setBudgets } from "../support/contracts/conditions.ts";
import {
  AGENT_GRANT,
  alice,
  bob,
  classified,
  covenant,
  createToken,
  e18,
  governor,
  guardian,
  inOrder,
  issuer,
  lastEntry,
  LIMITS,
  listing,
  nvda,
  oracle,
  owner,
  quoteAt,
  recordOf,
  reset,
  router,
  stranger,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
} from "../support/contracts/world.ts";

beforeEach(reset);

const FINDING = `0x${"f1".repeat(32)}`;

describe("the record", () => {
  it("numbers, chains and back-points all 21 kinds of entry", async () => {
    for (const step of [
      () => submit(payment(1)),
      () => submit(asCommit(buy(1))),
      () => cancel(1),
      () => settle(1),
      () => covenant.send(wallet, "declare", FINDING, 1n),
      () => covenant.send(owner, "setOwnerLimits", LIMITS),
      () => covenant.send(owner, "setOracle", oracle.address),
      () => setGuard(),
      () => covenant.send(guardian, "disableGuard"),
      () => covenant.send(guardian, "freeze"),
      () => covenant.send(owner, "revokeGrant", AGENT_GRANT),
      () => approve(payment(1)),
      () => seize(usdc, vault, 1n).then(() => covenant.send(stranger, "checkSolvency", usdc.address)),
      () => covenant.send(governor, "clearDeficit", usdc.address),
      () => covenant.send(owner, "acknowledge", FINDING, "seen"),
    ]) {
      const entries = recordOf().length;
      wait(7);
      await step();
      expect([recordOf().length, lastEntry().time]).toEqual([entries + 1, now()]);
    }

    const record = recordOf();
    expect(new Set(record.map(({ entry }) => entry.kind)).size).toBe(21);
    expect(record.map(({ entry }) => [entry.number, entry.previousBlock])).toEqual(
      record.map((_, index) => [index + 1, record[index - 1]?.block ?? 0]),
    );
    expect((await status()).head).toEqual({
      hash: record.reduce((hash, { raw }) => foldEntry(hash, raw), EMPTY_RECORD_HASH),
      count: record.length,
      lastBlock: record.at(-1).block,
    });
  });

  it("a payment's entry carries the intent, and the limits, usage and funds from before it", async () => {
    await submit(payment(7));
    wait(DAY);
    await submit(payment(3));
    await vault.send(owner, "withdraw", usdc.address, owner.address, usd(90));
    await mint(usdc, vault, usd(1));
    const intent = basket(
      [
        [alice, usd(1)],
        [bob, usd(2)],
      ],
      { evidence: FINDING },
    );
    expect(await submit(intent)).toMatchObject({
      kind: "Payment",
      subject: hashOf(intent),
      intent,
      limits: LIMITS,
      usage: { dayUsd: usd(3), dayActions: 1, totalUsd: usd(10), grantRoom: usd(9990) },
      funds: { balance: usd(9901), book: usd(9900), withdrawn: usd(90) },
      usd: usd(3),
    });
  });

  it("a trade's entry carries the oracle's values, the bounds and both accounts' holdings", async () => {
    await submit(asCommit(buy(30)));
    await mint(nvda, wallet, 5n);
    await mint(nvda, vault, 9n);
    await vault.send(owner, "withdraw", nvda.address, owner.address, 2n);
    await mint(nvda, vault, 1n);
    const quote = { lastClose: e18(99), sessionEndsAt: now() + HOUR };
    await post(nvda, 100, quote);
    const intent = buy(10, { minOut: e18("0.0999"), header: { evidence: FINDING } });
    expect(await submit(intent)).toMatchObject({
      kind: "Trade",
      subject: hashOf(intent),
      intent,
      usage: { dayUsd: usd(30), dayActions: 1, totalUsd: usd(30), grantRoom: usd(10_000) },
      bounds: { slippageBps: 100, driftBps: 200, positionCap: usd(1000) },
      quote: quoteAt(100, quote),
      liveMultiplier: e18(1),
      fundsIn: { balance: usd(10_000), book: usd(10_000), withdrawn: 0n },
      fundsOut: { balance: 8n, book: 7n, withdrawn: 2n },
      heldElsewhere: 5n,
      pendingUsd: usd(30),
      spent: usd(10),
      received: e18("0.1"),
    });
  });

  it("files an approval under its intent, and records the owner's limits", async () => {
    const intent = payment(1);
    await approve(intent, 5);
    expect(lastEntry()).toMatchObject({
      kind: "ApprovalSet",
      subject: hashOf(intent),
      intent: hashOf(intent),
      until: 5,
    });
    await covenant.send(owner, "setOwnerLimits", LIMITS);
    expect(lastEntry()).toMatchObject({ kind: "OwnerLimitsSet", subject: zeroHash, limits: LIMITS });
  });

  it("takes the owner's note on a finding, of 280 bytes at most", async () => {
    const note = "é".repeat(140);
    await covenant.send(owner, "acknowledge", FINDING, note);
    expect(lastEntry()).toMatchObject({ kind: "Acknowledged", subject: FINDING, finding: FINDING, note });
    await expectRevert(covenant.send(owner, "acknowledge", FINDING, `${note}.`), "OutOfBounds(note)");
  });
});

describe("an entry keeps a large amount whole, though all the others are small", () => {
  const LARGE = 2n ** 88n;
  const asCoin = async (decimals) => {
    const coin = await createToken("StandInToken", decimals);
    await covenant.send(owner, "classifyTokens", [classified(coin, "stablecoin")]);
    await setMandate({ tokens: inOrder([listing(coin), listing(nvda)]) });
    return coin;
  };

  it.each([
    ["a payout", () => basket([[alice, LARGE]], { token: usdt })],
    ["the largest that is small", () => basket([[alice, LARGE - 1n]], { token: usdt })],
    [
      "a payout in an invalid basket",
      () =>
        basket([
          [bob, 1n],
          [alice, maxUint256],
        ]),
    ],
    ["a payout in an unlisted token", () => basket([[alice, LARGE]], { token: nvda })],
    ["a trade's input", () => trade(usdt, LARGE, nvda, 1n)],
    ["a trade's quote", () => buy(1, { quotedOut: LARGE })],
    ["a trade's minimum", () => buy(1, { minOut: LARGE })],
    ["a commit's input", () => asCommit(buy(1, { amountIn: maxUint256 }))],
  ])("%s", async (_, intentOf) => {
    const intent = intentOf();
    expect(await submit(intent)).toMatchObject({ intent });
  });

  it("dollars", async () => {
    const token = await asCoin(0);
    for (const intent of [basket([[alice, LARGE - 1n]], { token }), trade(token, LARGE - 1n, nvda, 1n)]) {
      expect((await submit(intent)).usd).toBe(usd(LARGE - 1n));
    }
  });

  it("the Vault's balance, book and withdrawals", async () => {
    const token = await asCoin(6);
    const expectRecorded = async (balance, book, withdrawn) => {
      const funds = { balance, book, withdrawn };
      expect(await submit(payment(200, { token }))).toMatchObject({ funds });
      expect(await submit(trade(token, 1n, nvda, 1n))).toMatchObject({ fundsIn: funds });
      expect(await submit(trade(nvda, 1n, token, 1n))).toMatchObject({ fundsOut: funds });
    };
    await mint(token, vault, LARGE);
    await expectRecorded(LARGE, 0n, 0n);
    await covenant.send(stranger, "checkSolvency", token.address);
    await seize(token, vault, LARGE);
    await expectRecorded(0n, LARGE, 0n);
    await mint(token, vault, LARGE);
    await vault.send(owner, "withdraw", token.address, alice, LARGE);
    await expectRecorded(0n, 0n, LARGE);
  });

  it("the other account's holding", async () => {
    await mint(nvda, wallet, LARGE);
    expect((await submit(buy(1))).heldElsewhere).toBe(LARGE);
  });

  it("the live multiplier", async () => {
    await nvda.send(issuer, "setMultiplier", LARGE);
    expect((await submit(buy(1))).liveMultiplier).toBe(LARGE);
  });

  it("what a swap received", async () => {
    await mint(nvda, router, LARGE);
    expect((await submit(buy(1, { steps: swapSteps(usdc, usd(1), nvda, LARGE) }))).received).toBe(LARGE);
  });

  it("and so fills the longest entries that there are, which also name a budget", async () => {
    await setBudgets(budget("everything", "day", 1));
    for (const intent of [basket([[alice, LARGE]], { token: usdt }), trade(usdt, LARGE, nvda, 1n)]) {
      expect(await submit(intent)).toMatchObject({ intent, grounds: { budget: { amount: usd(1) } } });
    }
  });

  it("but only then, or each of a payment's five amounts would take 21 bytes more", async () => {
    const bytesFor = async (amount) => {
      await submit(basket([[alice, amount]], { token: usdt }));
      return size(recordOf().at(-1).raw.entry);
    };
    expect((await bytesFor(LARGE)) - (await bytesFor(LARGE - 1n))).toBe(5 * 21);
  });
});

describe("the committed hash vector", () => {
  const vector = JSON.parse(readFileSync(new URL("../vectors/intent-hash.json", import.meta.url), "utf8"));

  it.each(["payment", "trade"])("gives the %s's hash", (name) => {
    expect(hashIntent(vector.domain, intentSchema.parse(vector[name].intent))).toBe(vector[name].hash);
  });

  it("gives the hash that the Guard signs", () => {
    const { hash, ...pass } = vector.guardPass;
    expect(hashTypedData(guardTypedData(vector.domain, pass))).toBe(hash);
  });
});
