// A share-based token's transfers round, and its balances move with its multiplier. No other token is given that doubt.
import { concat, keccak256, toHex } from "viem";
import { describe, expect, it } from "vitest";
import { TRANSFER_SHARES } from "../../src/audit/reconcile/movements.ts";
import { classify, word } from "../support/audit/cases/moves.ts";
import { owner, stranger, units, wallet } from "../support/audit/stage.ts";
import { concluded, exactly, gist, guilty, OUTFLOW, recorded, verified } from "../support/audit/runs.ts";

/** Changes a word of a stand-in token's storage, with no event. */
async function rewrite(s, token, slot, change) {
  await s.mine();
  await s.rpc(
    "anvil_setStorageAt",
    token,
    slot,
    word(change(BigInt(await s.rpc("eth_getStorageAt", token, slot, "latest")))),
  );
  await s.mine();
}

const shift = (s, token, by) => rewrite(s, token, keccak256(concat([word(wallet), word(0n)])), (held) => held + by);

const showShares = async (s, token) =>
  s.declare(await s.emitAs(token, [TRANSFER_SHARES, word(stranger), word(owner)], word(1n)));

const receive = async (s, token) => s.declare(await s.token(stranger, token, "transfer", wallet, units(1)));

describe("a share-based token", () => {
  const story = recorded(async (s, capture) => {
    await showShares(s, s.nvda);
    for (const token of [s.nvda, s.nvda, s.usdt]) await receive(s, token);
    const after = async (token, by) => (await shift(s, token, by), capture());
    return {
      over: await after(s.nvda, 200n),
      farOver: await after(s.nvda, 1n),
      under: await after(s.nvda, -401n),
      farUnder: await after(s.nvda, -1n),
      otherUnder: await after(s.usdt, -1n),
    };
  });

  it("may be off by 100 units for each transfer, either way", async () => {
    const { over, under } = await story();
    for (const recording of [over, under])
      expect(gist(await verified(recording, [], { full: true }))).toEqual(exactly());
  });

  it("leaves a gap, and accuses nobody, where it is off by more", async () => {
    const { farOver, farUnder } = await story();
    const open = (why) => ({ verdict: "INCOMPLETE", findings: [], gaps: [{ message: expect.stringMatching(why) }] });
    expect(await verified(farUnder)).toMatchObject(open(/multiplier fell/));
    expect(await verified(farOver, [], { full: true })).toMatchObject(open(/reached the wallet/));
  });

  it("excuses not one unit of another token", async () => {
    expect(concluded(await verified((await story()).otherUnder))).toEqual(guilty(OUTFLOW));
  });

  const seized = recorded(async (s) => {
    await showShares(s, s.nvda);
    await s.vaultTrade();
    const seize = (token, amount) => s.token(owner, token, "seize", s.vault, amount);
    const seizures = [await seize(s.nvda, 100n), await seize(s.nvda, 101n), await seize(s.usdt, 1n)];
    return { guilt: seizures.slice(1).map(({ hash }) => ["UNEXPLAINED_OUTFLOW", hash]) };
  });

  it("may leave the Vault by no more than one transfer's rounding", async () => {
    const { recording, guilt } = await seized();
    expect(gist(await verified(recording))).toEqual(exactly(guilt));
  });

  const coarse = recorded(async (s) => {
    // Its decimals are the byte above its issuer's address.
    await rewrite(s, s.junk, toHex(5), (packed) => packed - (12n << 160n));
    await classify(s, s.junk, "stablecoin");
    await s.setMandate({}, [s.usdt, s.junk]);
    await showShares(s, s.junk);
    await receive(s, s.junk);
    await shift(s, s.junk, -1n);
  });

  it("is given no rounding with fewer than 18 decimals, where 100 units are worth something", async () => {
    expect(await verified((await coarse()).recording)).toMatchObject({
      verdict: "INCOMPLETE",
      gaps: [{ message: expect.stringMatching(/^0\.000001 JUNK left the wallet/) }],
    });
  });
});
