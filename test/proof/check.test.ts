import { maxUint256 } from "viem";
import { describe, expect, it } from "vitest";
import { checkTrace } from "../../src/proof/check.ts";
import {
  ACCOUNT,
  approvalLog,
  batch,
  CODE,
  codeOf,
  frame,
  LANDLORD,
  log,
  logging,
  OTHER_TOKEN,
  policyWith,
  proxyTransfer,
  SHOP,
  STRANGER,
  traceOf,
  transferLog,
  USDC,
} from "./fixtures.ts";

const pay = (dollars, to = SHOP) => proxyTransfer(BigInt(dollars * 1e6), to);
const delegate = (from, to) => frame("DELEGATECALL", from, to);
const check = (root, policy = policyWith(), account?) => checkTrace(traceOf(root), { policy, account });
const faults = (root, policy = policyWith()) => check(root, policy).violations.map(({ rule, step }) => [rule, step]);

describe("under a maximum of 100 USDC", () => {
  it.each([
    ["80 through the token's proxy", pay(80), "80000000"],
    ["exactly 100, in two parts", batch(pay(40), pay(60)), "100000000"],
    ["a revoked approval", logging(approvalLog(USDC, ACCOUNT, STRANGER, 0n)), "0"],
    [
      "what others send and approve",
      logging(transferLog(CODE, SHOP, ACCOUNT, 9n), approvalLog(USDC, SHOP, CODE, 9n)),
      "0",
    ],
    ["a transaction that reverted", { ...pay(500), error: "execution reverted" }, "0"],
  ])("passes %s", (_name, root, spent) => {
    expect(check(root)).toMatchObject({ ok: true, violations: [], spent });
  });

  it.each([
    ["one unit over", proxyTransfer(100_000_001n), "max_amount", 2],
    ["the transfer that crosses it", batch(pay(60), pay(60), pay(1)), "max_amount", 4],
    ["a total past 2^256", batch(proxyTransfer(maxUint256), proxyTransfer(2n)), "max_amount", 2],
    ["a refunded overspend", batch(pay(101), logging(transferLog(USDC, SHOP, ACCOUNT, 101_000_000n))), "max_amount", 2],
    ["a DELEGATECALL from the account", batch(pay(80), delegate(ACCOUNT, CODE)), "delegatecall", 3],
    ["a DELEGATECALL from a third contract", batch(pay(80), delegate(STRANGER, USDC)), "delegatecall", 3],
    ["another recipient", pay(80, STRANGER), "target_account", 2],
    ["another token", logging(transferLog(OTHER_TOKEN, ACCOUNT, SHOP, 1n)), "asset", 1],
    ["an approval", logging(approvalLog(USDC, ACCOUNT, SHOP, 1n)), "approval", 1],
    ["one wei", { ...pay(80), value: "0x1" }, "native", 1],
    ["unwrapping", logging(log(OTHER_TOKEN, "Withdrawal(address,uint256)", [ACCOUNT])), "other", 1],
  ])("names the rule and step for %s", (_name, root, rule, step) => {
    expect(faults(root)).toEqual([[rule, step]]);
  });

  it("lists every violation, in order", () => {
    expect(faults(batch(pay(101, STRANGER), delegate(ACCOUNT, CODE)))).toEqual([
      ["target_account", 2],
      ["max_amount", 2],
      ["delegatecall", 3],
    ]);
  });
});

describe("other policies", () => {
  it("holds a minimum and an exact amount", () => {
    const least = policyWith({ min_amount: "50000000", max_amount: undefined });
    expect([49, 50, 5000].map((dollars) => faults(pay(dollars), least))).toEqual([[["min_amount", null]], [], []]);
    const exact = policyWith({ exact_amount: "50000000", max_amount: undefined });
    expect([49, 50, 51].map((dollars) => faults(pay(dollars), exact))).toEqual([
      [["exact_amount", null]],
      [],
      [["exact_amount", 2]],
    ]);
  });

  it("sums over several recipients", () => {
    const policy = policyWith({ target_account: [SHOP, LANDLORD] });
    expect(faults(batch(pay(60), pay(60, LANDLORD)), policy)).toEqual([["max_amount", 4]]);
  });

  it("lets only the account run its declared implementation, and anyone anything under allow", () => {
    const root = batch(delegate(ACCOUNT, CODE), delegate(ACCOUNT, SHOP), delegate(SHOP, CODE), pay(1));
    expect(faults(root, policyWith({}, { account_implementation: CODE })).map(([, step]) => step)).toEqual([2, 3]);
    expect(faults(root, policyWith({}, { delegatecall: "allow" }))).toEqual([]);
  });
});

describe("a trace that shows too little", () => {
  const withoutLogs = (root) => JSON.parse(JSON.stringify(root, (key, value) => (key === "logs" ? undefined : value)));

  it("is refused when it has no logs, whatever the policy's bounds", () => {
    for (const policy of [policyWith(), policyWith({ min_amount: "1" })]) {
      expect(codeOf(() => check(withoutLogs(pay(500)), policy))).toBe("TRACE_WITHOUT_LOGS");
    }
  });

  it("still shows a violation that its frames prove", () => {
    const root = frame("CALL", ACCOUNT, SHOP, { value: "0x1" });
    expect(faults(root, policyWith({ min_amount: "1" }))).toEqual([["native", 1]]);
  });

  it("is refused for an account that takes no part, or is only read", () => {
    for (const root of [pay(500), batch(pay(500), frame("STATICCALL", ACCOUNT, STRANGER))]) {
      expect(codeOf(() => check(root, policyWith(), STRANGER))).toBe("ACCOUNT_NOT_INVOLVED");
    }
  });

  it("governs an account that only a log names", () => {
    const pulled = logging(transferLog(USDC, STRANGER, SHOP, 200_000_000n));
    expect(check(pulled, policyWith(), STRANGER.toLowerCase())).toMatchObject({ ok: false, spent: "200000000" });
  });
});
