import { concat, getContractAddress, zeroAddress, zeroHash } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { DAY, MINUTE } from "../../src/core/time.ts";
import {
  asCommit,
  balanceOf,
  buy,
  callFor,
  cancel,
  expectAllowed,
  expectReasons,
  expectRevert,
  mint,
  sell,
  settle,
  settlement,
  spentBy,
  status,
  submit,
  usage,
} from "../support/contracts/actions.ts";
import { rpc, START, transact, travelTo, wait } from "../support/contracts/chain.ts";
import {
  agent,
  classified,
  covenant,
  e18,
  helper,
  lastEntry,
  nvda,
  owner,
  recordOf,
  reset,
  stranger,
  tsla,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
  WALLET_GRANT,
} from "../support/contracts/world.ts";

beforeEach(reset);

const commit = (dollars = 10, changes = {}) => asCommit(buy(dollars, changes));
const cancelledBuys = async () => (await covenant.read("commitsOf", wallet.address))[1].map(({ number }) => number);
const TX = `0x${"77".repeat(32)}`;

async function enrol(account) {
  await covenant.send(owner, "enrolWallet", account.address);
  await covenant.send(account, "acceptEnrolment");
}

describe("enrolment", () => {
  it("takes the owner's offer and the wallet's acceptance, once", async () => {
    await covenant.send(owner, "enrolWallet", helper.address);
    expect(lastEntry()).toMatchObject({ kind: "RoleProposed", role: "wallet", account: helper.address });
    expect((await status()).roles).toMatchObject({ wallet: wallet.address, nextWallet: helper.address });
    await covenant.send(helper, "acceptEnrolment");
    expect((await status()).roles).toMatchObject({ wallet: helper.address, nextWallet: zeroAddress });
    await expectRevert(covenant.send(helper, "acceptEnrolment"), "NotProposed");
  });

  it.each([
    ["a byte of code", "0x00"],
    ["an EIP-7702 delegation", `0xef0100${"11".repeat(20)}`],
  ])("refuses a wallet with %s, until that is gone", async (_, code) => {
    await covenant.send(owner, "enrolWallet", helper.address);
    await rpc("hardhat_setCode", helper.address, code);
    await expectRevert(covenant.send(helper, "acceptEnrolment"), "WalletHasCode");
    await rpc("hardhat_setCode", helper.address, "0x");
    await covenant.send(helper, "acceptEnrolment");
    expect((await status()).roles.wallet).toBe(helper.address);
  });

  it("refuses a contract that accepts from its constructor, where it has no code yet", async () => {
    const nonce = BigInt(await rpc("eth_getTransactionCount", helper.address));
    await covenant.send(owner, "enrolWallet", getContractAddress({ from: helper.address, nonce }));
    const accept = concat(["0x63", covenant.encode("acceptEnrolment"), "0x5f5260045f6004601c5f73", covenant.address]);
    const revertWithItsReply = "0x5af160045ffd";
    await expectRevert(transact({ from: helper, data: concat([accept, revertWithItsReply]) }), "WalletHasCode");
  });

  it("an offer ends with the owner who made it", async () => {
    await covenant.send(owner, "enrolWallet", helper.address);
    await covenant.send(owner, "proposeOwner", stranger.address);
    await covenant.send(stranger, "acceptOwner");
    await expectRevert(covenant.send(helper, "acceptEnrolment"), "NotProposed");
  });

  it("records both wallets' real balances of each classified token", async () => {
    await mint(nvda, helper, 7n);
    await covenant.send(owner, "classifyTokens", [classified(usdt, "none")]);
    await enrol(helper);
    const holdings = (usdcHeld, nvdaHeld) => [
      { token: usdc.address, vault: { balance: usd(10_000), book: usd(10_000) }, wallet: usdcHeld },
      { token: nvda.address, vault: { balance: 0n }, wallet: nvdaHeld },
      { token: tsla.address, wallet: 0n },
    ];
    expect(lastEntry()).toMatchObject({
      kind: "WalletSet",
      previous: wallet.address,
      wallet: helper.address,
      closing: holdings(usd(10_000), 0n),
      opening: holdings(0n, 7n),
    });
  });

  it("the zero address releases the wallet at once, and withdraws an offer", async () => {
    await covenant.send(owner, "enrolWallet", helper.address);
    await covenant.send(owner, "enrolWallet", zeroAddress);
    expect(lastEntry()).toMatchObject({ kind: "WalletSet", wallet: zeroAddress, opening: [] });
    await expectRevert(submit(commit()), "NotWallet");
    await expectRevert(covenant.send(helper, "acceptEnrolment"), "NotProposed");
  });

  it("a replaced wallet commits no more, and one enrolled twice still does", async () => {
    await enrol(wallet);
    await expectAllowed(commit());
    await enrol(helper);
    await expectRevert(submit(commit()), "NotWallet");
  });

  it("only the enrolled wallet commits", async () => {
    await expectRevert(submit(buy(10, { fromWallet: true }), { from: agent }), "NotWallet");
  });
});

describe("a commit", () => {
  it("is numbered and charged at once, and moves nothing", async () => {
    const entry = await expectAllowed(commit());
    const [latest] = await covenant.read("commitsOf", wallet.address);
    expect(latest).toEqual({ number: 1, expiresAt: START + 10 * MINUTE, stockPlace: 3, buyUsd: usd(10) });
    expect(entry).toMatchObject({ commit: 1, spent: 0n, fundsIn: { balance: usd(10_000), book: 0n } });
    expect([await usage(), await spentBy(WALLET_GRANT)]).toEqual([
      { day: usd(10), actions: 1, total: usd(10) },
      usd(10),
    ]);
    expect([await balanceOf(usdc, vault), await balanceOf(usdc, wallet)]).toEqual([usd(10_000), usd(10_000)]);
  });

  it.each([
    ["10 minutes", DAY, 10 * MINUTE],
    ["its deadline", MINUTE, MINUTE],
  ])("CommitOpen: until %s", async (_, deadline, life) => {
    await expectAllowed(commit(10, { header: { deadline: START + deadline } }));
    wait(life - 1);
    expect(await expectReasons(commit(), ["CommitOpen"])).toMatchObject({ commit: 0 });
    await expectAllowed(buy(10));
    wait(1);
    expect(await expectAllowed(commit())).toMatchObject({ commit: 2 });
  });

  it.each([
    ["settle", settle],
    ["cancel", cancel],
  ])("CommitOpen: until %s, which refunds nothing", async (_, close) => {
    await expectAllowed(commit());
    await close(1);
    await expectAllowed(commit());
    expect(await usage()).toEqual({ day: usd(20), actions: 2, total: usd(20) });
  });
});

describe("settle", () => {
  it("records the swap and the wallet's real balances", async () => {
    await expectAllowed(commit());
    await mint(nvda, wallet, 3n);
    await settle(1);
    expect(lastEntry()).toMatchObject({
      kind: "Settled",
      subject: settlement(1).swapTx,
      wallet: wallet.address,
      settlement: settlement(1),
      balanceIn: usd(10_000),
      balanceOut: 3n,
    });
  });

  it("names only a commit of the caller's own", async () => {
    await expectRevert(settle(1), "NoSuchCommit");
    await expectAllowed(commit());
    for (const number of [0, 2]) await expectRevert(settle(number), "NoSuchCommit");
    await expectRevert(covenant.send(agent, "settle", settlement(1)), "NoSuchCommit");
  });

  it("settles and amends after a cancel, expiry, freeze, revocation and replacement", async () => {
    await expectAllowed(commit());
    await cancel(1);
    wait(DAY);
    await covenant.send(owner, "freeze");
    await covenant.send(owner, "revokeGrant", WALLET_GRANT);
    await enrol(helper);
    await settle(1, { swapTx: zeroHash });
    await settle(1, { swapTx: TX });
    expect(
      recordOf()
        .slice(-2)
        .map(({ entry }) => entry.settlement.swapTx),
    ).toEqual([zeroHash, TX]);
  });

  it("ends a day after the wallet's release, until it is enrolled again", async () => {
    await expectAllowed(commit());
    wait(7 * DAY);
    await enrol(helper);
    wait(DAY - 1);
    await settle(1);
    wait(1);
    await expectRevert(settle(1), "NotWallet");
    await enrol(wallet);
    wait(2 * DAY);
    await settle(1, { swapTx: TX });
    expect(lastEntry().settlement.swapTx).toBe(TX);
  });

  it("amending an earlier commit leaves the open one open", async () => {
    await expectAllowed(commit());
    await settle(1);
    await expectAllowed(commit());
    await settle(1);
    await expectReasons(commit(), ["CommitOpen"]);
  });
});

describe("cancel", () => {
  it("closes only the caller's latest commit, once, and not after it is settled", async () => {
    await expectRevert(cancel(0), "NoSuchCommit");
    await expectAllowed(commit());
    await settle(1);
    await expectRevert(cancel(1), "NoSuchCommit");
    await expectAllowed(commit());
    for (const number of [1, 3]) await expectRevert(cancel(number), "NoSuchCommit");
    await expectRevert(covenant.send(agent, "cancel", 2), "NoSuchCommit");
    await cancel(2);
    expect(lastEntry()).toMatchObject({ kind: "Cancelled", wallet: wallet.address, commit: 2 });
    await expectRevert(cancel(2), "NoSuchCommit");
  });

  it("keeps no sale and no expired buy", async () => {
    await mint(nvda, wallet, e18(1));
    await expectAllowed(asCommit(sell(10)));
    await cancel(1);
    expect(await cancelledBuys()).toEqual([]);
    await expectAllowed(commit());
    wait(10 * MINUTE);
    await cancel(2);
    expect(await cancelledBuys()).toEqual([]);
  });

  it("keeps 16 cancelled buys at most, and makes room as they expire", async () => {
    for (let number = 1; number <= 17; number++) {
      await covenant.send(wallet, ...callFor(commit(1)));
      if (number <= 16) await cancel(number);
      wait(1);
    }
    travelTo(START + 10 * MINUTE - 1);
    await expectRevert(cancel(17), "TooManyCancelled");
    wait(2);
    await cancel(17);
    expect((await cancelledBuys()).toSorted((a, b) => a - b)).toEqual(Array.from({ length: 15 }, (_, i) => i + 3));
  });
});

describe("declare", () => {
  it("puts a transaction on record, for a wallet that is or was enrolled", async () => {
    await covenant.send(owner, "enrolWallet", helper.address);
    await expectRevert(covenant.send(helper, "declare", TX, 9n), "NotWallet");
    await covenant.send(helper, "acceptEnrolment");
    await covenant.send(wallet, "declare", TX, 9n);
    expect(lastEntry()).toMatchObject({
      kind: "Declared",
      subject: TX,
      wallet: wallet.address,
      txHash: TX,
      txBlock: 9n,
    });
  });
});
