import { maxUint256, zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { RIGHTS } from "../../src/core/terms.ts";
import { DAY } from "../../src/core/time.ts";
import {
  asCommit,
  balanceOf,
  basket,
  buy,
  callFor,
  expectAllowed,
  expectReasons,
  expectRevert,
  issue,
  maskOf,
  mint,
  payment,
  post,
  preview,
  sell,
  setMandate,
  submit,
  trade,
  version,
} from "../support/contracts/actions.ts";
import { now, START, travelTo, wait } from "../support/contracts/chain.ts";
import {
  agent,
  AGENT_GRANT,
  alice,
  ALL_RIGHTS,
  bob,
  carol,
  classified,
  covenant,
  create,
  createToken,
  dave,
  governor,
  GRANT_EXPIRY,
  grantTerms,
  guardian,
  inOrder,
  lastEntry,
  listing,
  MANDATE_EXPIRY,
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
  WALLET_GRANT,
} from "../support/contracts/world.ts";

beforeEach(reset);

const KINDS = [
  ["a payment", (header) => payment(10, header)],
  ["a trade", (header) => buy(10, { header })],
  ["a commit", (header) => asCommit(buy(10, { header }))],
];
const LIMIT = 2n ** 128n;

describe("standing", () => {
  it.each(KINDS)("Frozen: %s, by the owner or the guardian, until lifted", async (_, intent) => {
    await covenant.send(owner, "freeze");
    await expectReasons(intent(), ["Frozen"]);
    await covenant.send(owner, "unfreeze");
    await covenant.send(guardian, "freeze");
    await expectReasons(intent(), ["Frozen"]);
    await covenant.send(governor, "unfreeze");
    await expectAllowed(intent());
  });

  it("MandateExpired: from the second of expiry", async () => {
    travelTo(MANDATE_EXPIRY - 1);
    await expectAllowed(payment(10));
    wait(1);
    await expectReasons(payment(10), ["MandateExpired"]);
  });

  it("MandateExpired: before any mandate is set", async () => {
    const fresh = await create("Covenant", owner.address, oracle.address);
    await fresh.send(owner, "issueGrant", 0, grantTerms(agent));
    await fresh.send(agent, ...callFor(payment(1, { mandateVersion: 0 })));
    expect(lastEntry().reasons).toEqual(["MandateExpired", "TokenNotAllowed", "PayeeNotAllowed", "TooManyPayees"]);
  });

  it("GrantInactive: from the second of expiry", async () => {
    const grant = await issue(owner, 0, agent, { expiry: START + DAY });
    travelTo(START + DAY - 1);
    await expectAllowed(payment(10, { grant }));
    wait(1);
    await expectReasons(payment(10, { grant }), ["GrantInactive"]);
  });

  it("RightMissing: paying and trading are separate rights", async () => {
    const payer = await issue(owner, 0, agent, { rights: ALL_RIGHTS - RIGHTS.trade });
    const trader = await issue(owner, 0, agent, { rights: ALL_RIGHTS - RIGHTS.pay });
    await expectAllowed(payment(10, { grant: payer }));
    await expectReasons(buy(10, { header: { grant: payer } }), ["RightMissing"]);
    await expectAllowed(buy(10, { header: { grant: trader } }));
    await expectReasons(payment(10, { grant: trader }), ["RightMissing"]);
  });

  it.each(KINDS)("a stranger's attempt at %s reverts", async (_, intent) => {
    await expectRevert(submit(intent(), { from: stranger }), "NotAgent");
  });

  it.each([0, 3, 2 ** 32 - 1])("grant %s, which does not exist, reverts", async (grant) => {
    await expectRevert(preview(payment(1, { grant })), "NotAgent");
    await expectRevert(covenant.send(agent, ...callFor(buy(1, { header: { grant } }))), "NotAgent");
  });

  it("no reason about standing hides another", async () => {
    const grant = await issue(owner, 0, agent, { rights: ALL_RIGHTS - RIGHTS.pay });
    const intent = payment(1, { grant, mandateVersion: 0 });
    await submit(intent);
    await covenant.send(owner, "freeze");
    travelTo(GRANT_EXPIRY);
    await expectReasons(intent, [
      "Frozen",
      "MandateExpired",
      "GrantInactive",
      "RightMissing",
      "IntentExpired",
      "AlreadyUsed",
      "StaleMandateVersion",
    ]);
  });

  it("lists every rule that failed, and returns the same mask", async () => {
    await covenant.send(owner, "freeze");
    const header = { deadline: now(), mandateVersion: 0 };
    const shared = ["Frozen", "IntentExpired", "StaleMandateVersion"];
    for (const [intent, reasons] of [
      [payment(600, { to: stranger.address, ...header }), ["PayeeNotAllowed"]],
      [buy(600, { router: alice, header }), ["RouterNotAllowed"]],
    ]) {
      const all = [...shared, ...reasons, "NotionalExceeded", "DailyNotionalExceeded"];
      expect(await covenant.simulate(agent, ...callFor(intent))).toBe(maskOf(...all));
      await expectReasons(intent, all);
    }
  });
});

describe("the intent", () => {
  it.each(KINDS)("IntentExpired: %s, from the second of its deadline", async (_, intent) => {
    await expectReasons(intent({ deadline: now() }), ["IntentExpired"]);
    await expectAllowed(intent({ deadline: now() + 1 }));
  });

  it.each(KINDS)("StaleMandateVersion: %s for an earlier or a later version", async (_, intent) => {
    const early = intent();
    await setMandate();
    await expectReasons(early, ["StaleMandateVersion"]);
    await expectReasons(intent({ mandateVersion: version() + 1 }), ["StaleMandateVersion"]);
    await expectAllowed(intent());
  });

  it("AlreadyUsed: a replay, or another intent with the nonce", async () => {
    const paid = payment(10, { nonce: 0 });
    await expectAllowed(paid);
    await expectReasons(paid, ["AlreadyUsed"]);
    await expectReasons(payment(11, { nonce: 0 }), ["AlreadyUsed"]);
    await expectReasons(buy(11, { header: { nonce: 0 } }), ["AlreadyUsed"]);
    expect(await balanceOf(usdc, alice)).toBe(usd(10));
  });

  it("AlreadyUsed: a denial uses the intent up", async () => {
    const intent = payment(10);
    await covenant.send(owner, "freeze");
    await expectReasons(intent, ["Frozen"]);
    await covenant.send(owner, "unfreeze");
    await expectReasons(intent, ["AlreadyUsed"]);
  });

  it("keeps each grant's nonces apart, in any order and across words", async () => {
    const used = [0, 63, 1, 64, 200, 2, 65, 128, 32, 2 ** 32 - 1, 201, 127];
    const unused = [3, 31, 62, 66, 96, 126, 129, 192, 256, 2 ** 32 - 2, 2 ** 32 - 65];
    for (const nonce of used) await expectAllowed(payment(1, { nonce }));
    for (const nonce of [...used, ...unused]) {
      expect([nonce, await covenant.read("isNonceUsed", AGENT_GRANT, nonce)]).toEqual([nonce, used.includes(nonce)]);
    }
    await expectReasons(payment(1, { nonce: 63 }), ["AlreadyUsed"]);
    await expectReasons(payment(1, { nonce: 63 }), ["AlreadyUsed"]);
    await expectAllowed(payment(1, { nonce: 63, grant: WALLET_GRANT }), { from: wallet });
  });

  it.each([
    ["no payouts", []],
    ["a zero", [[alice, 0n]]],
    [
      "a zero beside a good amount",
      [
        [alice, 1n],
        [bob, 0n],
      ],
    ],
    ["2^128", [[alice, LIMIT]]],
    [
      "2^256-1 twice",
      [
        [alice, maxUint256],
        [bob, maxUint256],
      ],
    ],
    [
      "a sum that wraps around to 1",
      [
        [alice, maxUint256],
        [bob, 2n],
      ],
    ],
    [
      "a sum of 2^128",
      [
        [alice, LIMIT - 1n],
        [bob, 1n],
      ],
    ],
    [
      "payees out of order",
      [
        [bob, 1n],
        [alice, 1n],
      ],
    ],
    [
      "payees out of order at the end",
      [
        [alice, 1n],
        [carol, 1n],
        [bob, 1n],
      ],
    ],
    [
      "a payee twice",
      [
        [alice, 1n],
        [alice, 1n],
      ],
    ],
  ])("InvalidAmount: a basket with %s", async (_, payouts) => {
    expect(await expectReasons(basket(payouts), ["InvalidAmount"])).toMatchObject({ usd: 0n });
  });

  it("one unit and 2^128-1 are both amounts", async () => {
    await expectAllowed(basket([[alice, 1n]]));
    const tooMuch = ["NotionalExceeded", "DailyNotionalExceeded", "BudgetExceeded", "InsufficientFunds"];
    expect(await expectReasons(basket([[alice, LIMIT - 1n]]), tooMuch)).toMatchObject({ usd: LIMIT - 1n });
  });

  it.each(["amountIn", "quotedOut", "minOut"])("InvalidAmount: a trade's %s", async (field) => {
    for (const amount of [0n, LIMIT, maxUint256]) {
      expect(await expectReasons(buy(10, { [field]: amount }), ["InvalidAmount"])).toMatchObject({ usd: 0n });
    }
    for (const amount of [1n, LIMIT - 1n]) {
      expect((await preview(buy(10, { [field]: amount }))).reasons).not.toContain("InvalidAmount");
    }
  });

  it("never panics on extreme amounts, prices, decimals and balances together", async () => {
    const odd = await createToken("StandInToken", 0);
    await covenant.send(owner, "classifyTokens", [classified(odd, "stock")]);
    await setMandate({ tokens: inOrder([listing(usdc), listing(odd)]) });
    await mint(odd, wallet, maxUint256 / 2n);
    await mint(odd, vault, maxUint256 / 2n);
    for (const price of [1n, 2n ** 96n - 1n]) {
      await post(odd, 1, { price, lastClose: price, sessionEndsAt: 0 });
      for (const [amountIn, out] of [
        [1n, LIMIT - 1n],
        [LIMIT - 1n, 1n],
      ]) {
        expect((await submit(trade(usdc, amountIn, odd, out))).reasons).toContain("PositionLimit");
        expect((await submit(trade(odd, amountIn, usdc, out))).reasons).toContain("SlippageTooLoose");
      }
    }
  });
});

describe("lists", () => {
  it("TokenNotAllowed: a payment in a stock, an unlisted token or no token at all", async () => {
    for (const token of [nvda, tsla, { address: alice }]) {
      expect(await expectReasons(payment(1000, { token }), ["TokenNotAllowed"])).toMatchObject({ usd: 0n });
    }
    await setMandate({ tokens: [listing(usdt)] });
    await expectReasons(payment(1), ["TokenNotAllowed"]);
    await expectAllowed(payment(1, { token: usdt }));
  });

  it("TokenNotAllowed: a deposit does not list a token", async () => {
    const gift = await createToken("StandInToken", 6);
    await mint(gift, vault, usd(50));
    await expectReasons(payment(1, { token: gift }), ["TokenNotAllowed"]);
    await expectRevert(covenant.send(stranger, "checkSolvency", gift.address), `BadListing(${gift.address})`);
  });

  it("TokenNotAllowed: a trade that is not one stablecoin against one stock", async () => {
    for (const [tokenIn, tokenOut] of [
      [usdc, usdt],
      [usdc, usdc],
      [nvda, tsla],
      [nvda, nvda],
    ]) {
      await expectReasons(trade(tokenIn, 1n, tokenOut, 1n), ["TokenNotAllowed"]);
    }
  });

  it.each([
    ["stablecoin", usdc, nvda],
    ["stock", nvda, usdc],
  ])("TokenNotAllowed: a trade whose %s is unlisted, declassified or out of scope", async (_, token, other) => {
    const expectBothDenied = async (header) => {
      await expectReasons(buy(10, { header }), ["TokenNotAllowed"]);
      await expectReasons(sell(10, { header }), ["TokenNotAllowed"]);
    };
    const rights = ALL_RIGHTS - RIGHTS.anyToken;
    await expectBothDenied({ grant: await issue(owner, 0, agent, { rights, tokens: [other.address] }) });
    await setMandate({ tokens: [listing(other)] });
    await expectBothDenied();
    await setMandate();
    await covenant.send(owner, "classifyTokens", [classified(token, "none")]);
    await expectBothDenied();
  });

  it("a grant's scope admits what it lists, and keeps its meaning when the mandate changes", async () => {
    const scope = { payees: [carol, bob], tokens: [nvda.address, usdc.address] };
    const grant = await issue(owner, 0, agent, { rights: RIGHTS.pay + RIGHTS.trade, ...scope });
    await expectAllowed(buy(10, { header: { grant } }));
    await expectAllowed(
      basket(
        [
          [bob, 1n],
          [carol, 1n],
        ],
        { grant },
      ),
    );
    await expectReasons(payment(1, { grant, to: bob, token: usdt }), ["TokenNotAllowed"]);
    await expectReasons(payment(1, { grant, to: alice }), ["PayeeNotAllowed"]);
    await setMandate({ payees: [carol, dave] });
    await expectReasons(payment(1, { grant, to: bob }), ["PayeeNotAllowed"]);
    await expectReasons(payment(1, { grant, to: dave }), ["PayeeNotAllowed"]);
    await expectAllowed(payment(1, { grant, to: carol }));
  });

  it("an empty scope allows nothing", async () => {
    const grant = await issue(owner, 0, agent, { rights: RIGHTS.pay });
    await expectReasons(payment(1, { grant }), ["TokenNotAllowed", "PayeeNotAllowed"]);
  });

  it("PayeeNotAllowed: a stolen key pays itself, alone or inside a basket", async () => {
    await expectReasons(payment(1, { to: agent.address }), ["PayeeNotAllowed"]);
    await expectReasons(
      basket([
        [alice, 1n],
        [agent.address, 1n],
      ]),
      ["PayeeNotAllowed"],
    );
    await expectReasons(
      basket([
        [zeroAddress, 1n],
        [alice, 1n],
      ]),
      ["PayeeNotAllowed"],
    );
  });

  it("RouterNotAllowed: never listed, or listed no more", async () => {
    await expectReasons(buy(10, { router: alice }), ["RouterNotAllowed"]);
    await expectAllowed(buy(10));
    await setMandate({ routers: [] });
    await expectReasons(buy(10), ["RouterNotAllowed"]);
  });

  it("TooManyPayees: one more than the mandate permits", async () => {
    const payouts = PAYEES.map((payee) => [payee, 1n]);
    await expectAllowed(basket(payouts.slice(0, 4)));
    await expectReasons(basket(payouts), ["TooManyPayees"]);
  });
});
