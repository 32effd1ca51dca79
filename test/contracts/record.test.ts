import { readFileSync } from "node:fs";
import { hashTypedData, zeroHash } from "viem";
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
  settle,
  status,
  submit,
} from "./support/actions.ts";
import { now, wait } from "./support/chain.ts";
import {
  AGENT_GRANT,
  alice,
  bob,
  covenant,
  e18,
  governor,
  guardian,
  lastEntry,
  LIMITS,
  nvda,
  oracle,
  owner,
  quoteAt,
  recordOf,
  reset,
  stranger,
  usd,
  usdc,
  vault,
  wallet,
} from "./support/world.ts";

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
