import { beforeEach, describe, expect, it } from "vitest";
import { fingerprintOf } from "../../src/core/intent.ts";
import { NO_THRESHOLD } from "../../src/core/terms.ts";
import { HOUR, MINUTE } from "../../src/core/time.ts";
import {
  approve,
  asCommit,
  balanceOf,
  basket,
  buy,
  expectAllowed,
  expectReasons,
  hashOf,
  mint,
  payment,
  post,
  preview,
  RULES_HASH,
  sell,
  setLimits,
  setMandate,
  status,
  submit,
  usage,
  version,
} from "../support/contracts/actions.ts";
import { START, wait } from "../support/contracts/chain.ts";
import {
  alice,
  bob,
  carol,
  covenant,
  e18,
  issuer,
  nvda,
  owner,
  recordOf,
  reset,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
  WALLET_GRANT,
} from "../support/contracts/world.ts";

beforeEach(reset);

const markOf = (intent) => covenant.read("markOf", hashOf(intent));
const NO_MARK = { heldIn: 0, holds: 0, deadline: 0, approvedUntil: 0, approvedVersion: 0 };
const HELD = ["ApprovalRequired"];

describe("ApprovalRequired, above $20", () => {
  beforeEach(() => setLimits({ approvalAbove: usd(20) }));

  it.each([
    ["a payment", payment],
    ["a trade", buy],
    ["a commit", (dollars) => asCommit(buy(dollars))],
  ])("holds %s until the owner approves, and then allows it once", async (_, intentOf) => {
    expect((await preview(intentOf(20))).reasons).toEqual([]);
    const intent = intentOf("20.000001");
    await expectReasons(intent, HELD);
    await approve(intent);
    await expectAllowed(intent);
    expect(await markOf(intent)).toEqual(NO_MARK);
    await approve(intent);
    expect((await submit(intent)).reasons).toContain("AlreadyUsed");
    expect(await usage()).toMatchObject({ actions: 1, total: usd("20.000001") });
  });

  it("lists a held intent once, with the block that first held it", async () => {
    const [first, second] = [payment(30), payment(31)];
    await expectReasons(first, HELD);
    const heldIn = recordOf().at(-1).block;
    await expectReasons(first, HELD);
    await expectReasons(second, HELD);
    expect(await markOf(first)).toEqual({ ...NO_MARK, heldIn, holds: 2 ** 26, deadline: first.header.deadline });
    expect((await status()).heldCount).toBe(2n);
    expect([await covenant.read("heldAt", 0), await covenant.read("heldAt", 1)]).toEqual([first, second].map(hashOf));
  });

  it("a held sale stays held when the price takes it under the threshold", async () => {
    await mint(nvda, vault, e18(1));
    const [held, fresh] = [sell("20.1"), sell("20.1")];
    await expectReasons(held, HELD);
    await post(nvda, "99.5");
    await expectAllowed(fresh);
    expect((await expectReasons(held, HELD)).usd).toBe(usd("19.9995"));
    await approve(held);
    await expectAllowed(held);
  });

  it("keeps the nonce for the held intent alone", async () => {
    const intent = payment(30, { nonce: 5 });
    await expectReasons(intent, HELD);
    await expectReasons(payment(1, { nonce: 5 }), ["AlreadyUsed"]);
    await approve(intent);
    await expectAllowed(intent);
  });

  it("an approval does not give an intent another's nonce", async () => {
    await expectAllowed(payment(1, { nonce: 5 }));
    const intent = payment(30, { nonce: 5 });
    await approve(intent);
    await expectReasons(intent, ["AlreadyUsed"]);
  });

  it("an approval may come first, and lasts until its expiry", async () => {
    const [early, late] = [payment(30), payment(30)];
    for (const intent of [early, late]) await approve(intent, START + MINUTE);
    expect(await markOf(early)).toEqual({ ...NO_MARK, approvedUntil: START + MINUTE, approvedVersion: version() });
    wait(MINUTE - 1);
    await expectAllowed(early);
    expect(await markOf(early)).toEqual(NO_MARK);
    wait(1);
    await expectReasons(late, HELD);
  });

  it("an approval can be revoked", async () => {
    const intent = payment(30);
    await approve(intent);
    await approve(intent, 0);
    await expectReasons(intent, HELD);
  });

  it("an approval that no hold needed stays on the spent intent, where it lifts nothing", async () => {
    const intent = payment(20);
    await approve(intent);
    await expectAllowed(intent);
    expect((await markOf(intent)).approvedUntil).toBe(START + HOUR);
    await expectReasons(intent, ["AlreadyUsed"]);
  });

  it("an approval covers the exact intent and no edit of it", async () => {
    const intent = basket([
      [alice, usd(30)],
      [bob, usd(5)],
    ]);
    await approve(intent);
    for (const edit of [
      { payouts: [intent.payouts[0], { payee: carol, amount: usd(5) }] },
      { payouts: [intent.payouts[0], { payee: bob, amount: usd(5) + 1n }] },
      { payouts: [intent.payouts[0]] },
      { header: { ...intent.header, evidence: RULES_HASH } },
      { header: { ...intent.header, deadline: intent.header.deadline + 1 } },
    ]) {
      expect((await preview({ ...intent, ...edit })).reasons).toEqual(HELD);
    }
    await expectAllowed(intent);
  });

  it("an approval lifts no limit, and a denial uses it up", async () => {
    const [plain, approved] = [payment(101), payment(101)];
    await expectReasons(plain, ["NotionalExceeded", "ApprovalRequired"]);
    await approve(approved);
    await expectReasons(approved, ["NotionalExceeded"]);
    expect([await markOf(plain), await markOf(approved)]).toEqual([NO_MARK, NO_MARK]);
  });

  it("a new version ends earlier approvals, even of an intent written for it", async () => {
    const [old, ahead] = [payment(30), payment(30, { mandateVersion: version() + 1 })];
    for (const intent of [old, ahead]) await approve(intent);
    await setLimits({ approvalAbove: usd(20) });
    await expectReasons(old, ["StaleMandateVersion", "ApprovalRequired"]);
    await expectReasons(ahead, HELD);
  });

  it("a held intent that is then denied is used up", async () => {
    const intent = payment(30);
    await expectReasons(intent, HELD);
    await covenant.send(owner, "freeze");
    await expectReasons(intent, ["Frozen", "ApprovalRequired"]);
    await covenant.send(owner, "unfreeze");
    await approve(intent);
    await expectReasons(intent, ["AlreadyUsed"]);
  });

  it("no threshold holds nothing, however large", async () => {
    await setLimits({ approvalAbove: NO_THRESHOLD });
    expect((await submit(basket([[alice, NO_THRESHOLD + 1n]]))).reasons).not.toContain("ApprovalRequired");
  });
});

describe("Repeat, within 10 minutes", () => {
  beforeEach(() => setMandate({ repeatWindow: 10 * MINUTE }));

  it("holds a retry with a fresh nonce, points to the first payment, and pays on approval", async () => {
    const { number } = await expectAllowed(payment(5));
    const blockNumber = recordOf().at(-1).block;
    wait(MINUTE);
    const retry = payment(5, { evidence: RULES_HASH });
    await expectReasons(retry, ["Repeat"]);
    expect(await covenant.read("lastPaid", fingerprintOf(retry))).toEqual({ time: START, blockNumber, entry: number });
    expect([await balanceOf(usdc, alice), (await usage()).day]).toEqual([usd(5), usd(5)]);
    await approve(retry);
    await expectAllowed(retry);
    expect(await balanceOf(usdc, alice)).toBe(usd(10));
  });

  it("lets a new intent through when the window ends, and the held one only once it is approved", async () => {
    await expectAllowed(payment(5));
    const retry = payment(5);
    wait(10 * MINUTE - 1);
    await expectReasons(retry, ["Repeat"]);
    wait(1);
    await expectReasons(retry, ["Repeat"]);
    await expectAllowed(payment(5));
    wait(10 * MINUTE);
    await approve(retry);
    await expectAllowed(retry);
    expect(await markOf(retry)).toEqual(NO_MARK);
    await expectReasons(payment(5), ["Repeat"]);
    wait(10 * MINUTE);
    await expectReasons(retry, ["AlreadyUsed"]);
  });

  it("sees any grant's payment, and tells tokens, payees and amounts apart", async () => {
    await expectAllowed(payment(5));
    await expectReasons(payment(5, { grant: WALLET_GRANT }), ["Repeat"], { from: wallet });
    for (const other of [payment(5, { token: usdt }), payment(5, { to: bob }), payment("5.000001")]) {
      await expectAllowed(other);
    }
  });

  it("counts a payment made in part, but not one that failed or was denied", async () => {
    const both = () =>
      basket([
        [alice, 1n],
        [bob, 1n],
      ]);
    await usdc.send(issuer, "setBlocked", alice, true);
    await expectReasons(payment(5, { deadline: 0 }), ["IntentExpired"]);
    await expectAllowed(payment(5));
    await expectAllowed(payment(5));
    await expectAllowed(both());
    await expectReasons(both(), ["Repeat"]);
  });

  it("ignores trades, and payments made while there was no window", async () => {
    await expectAllowed(buy(5));
    await expectAllowed(buy(5));
    await setMandate();
    await expectAllowed(payment(5));
    await setMandate({ repeatWindow: HOUR });
    await expectAllowed(payment(5));
    await setMandate();
    await expectAllowed(payment(5));
  });

  it("one approval lifts both holds", async () => {
    await expectAllowed(payment(5));
    await setLimits({ approvalAbove: 0n }, { repeatWindow: HOUR });
    const intent = payment(5);
    await expectReasons(intent, ["ApprovalRequired", "Repeat"]);
    await approve(intent);
    await expectAllowed(intent);
  });
});
