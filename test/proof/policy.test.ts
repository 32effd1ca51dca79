import { keccak256, maxUint256, stringToBytes, zeroAddress } from "viem";
import { usdc } from "viem/tokens";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import assets from "../../data/policy-assets.json" with { type: "json" };
import published from "../../data/policy.schema.json" with { type: "json" };
import { policyHash, policySchema, rulesOf } from "../../src/proof/policy.ts";
import { ACCOUNT, codeOf, LANDLORD, OTHER_TOKEN, policyWith, sample, SHOP, USDC } from "./fixtures.ts";

describe("the policy's hash", () => {
  const canonical = `{"call_rules":{"delegatecall":"deny"},"spend":{"asset":"USDC","max_amount":"100000000","target_account":"${SHOP.toLowerCase()}"}}`;

  it("is keccak256 of its sorted JSON, with addresses in lower case and no default added", () => {
    expect(policyHash(JSON.parse(sample("policy-v1.json")))).toBe(keccak256(stringToBytes(canonical)));
  });

  it("ignores key order, letter case and stray spaces, and nothing else", () => {
    const { spend, call_rules } = policyWith({ asset: " usdc", target_account: `${SHOP.toUpperCase()} ` });
    expect(policyHash({ call_rules, spend })).toBe(policyHash(policyWith()));
    const others = [{ max_amount: "100000001" }, { min_amount: "0" }, { asset: USDC }, { target_account: LANDLORD }];
    expect(new Set([{}, ...others].map((spend) => policyHash(policyWith(spend)))).size).toBe(5);
  });
});

describe("a bad policy", () => {
  it.each([
    [{ ...policyWith(), spends: {} }, 'Unrecognized key: "spends"'],
    [policyWith({ max_ammount: "1" }), 'spend: Unrecognized key: "max_ammount"'],
    [policyWith({}, { callcode: "deny" }), 'call_rules: Unrecognized key: "callcode"'],
    [{ spend: policyWith().spend }, "call_rules"],
    [policyWith({}, { delegatecall: "maybe" }), "call_rules.delegatecall"],
    [policyWith({ max_amount: 100 }), "as a string of digits"],
    ...["1.5", "-1", "1e8", "0100", "", "0x10", "1,000"].map((max_amount) => [
      policyWith({ min_amount: "1", max_amount }),
      "spend.max_amount: Expected raw units",
    ]),
    [policyWith({ max_amount: String(maxUint256 + 1n) }), "below 2^256"],
    [policyWith({ min_amount: "100000001" }), "min_amount is above max_amount"],
    [policyWith({ exact_amount: "1" }), "exact_amount alone"],
    [policyWith({ max_amount: undefined }), "Give min_amount, max_amount or both"],
    [policyWith({ target_account: zeroAddress }), "zero address"],
    [policyWith({ target_account: [SHOP, "0x12"] }), "is not an address"],
    [policyWith({ target_account: SHOP.replace("B", "b") }), "checksum"],
    [policyWith({ target_account: [] }), "spend.target_account"],
    [policyWith({ target_account: Array(5).fill(SHOP) }), "<=4 items"],
    [policyWith({ target_account: undefined }), "Expected an address, or a list of 1 to 4"],
    [policyWith({ asset: "US DC" }), "is not a token"],
    [policyWith({}, { account_implementation: zeroAddress }), "zero address"],
  ])("is refused with its cause (%#)", (policy, cause) => {
    expect(() => policyHash(policy)).toThrow(cause);
  });
});

describe("a policy on a chain", () => {
  const assetOn = (chainId, tokens = {}) => rulesOf({ policy: policyWith(), tokens }, chainId, ACCOUNT).asset;

  it("resolves its symbol for that chain", () => {
    expect([assetOn(1), assetOn(56)]).toEqual([USDC, "0x8AC76a51cc950d9822D68b83fE1Ad97B32Cd580d"]);
    expect(codeOf(() => assetOn(97))).toBe("UNKNOWN_ASSET");
  });

  it("takes a deployment's symbols, but never in place of a public chain's", () => {
    const tokens = { USDC: OTHER_TOKEN };
    expect([97, 31337, 1].map((chainId) => assetOn(chainId, tokens))).toEqual([OTHER_TOKEN, OTHER_TOKEN, USDC]);
  });

  it.each([1, 10, 137, 8453, 42161])("agrees with viem on USDC's address on chain %i", (chainId) => {
    expect(assets.chains[chainId].USDC).toBe(usdc.addresses[chainId]);
  });

  it("refuses another chain, and an account that is the asset or zero", () => {
    expect(codeOf(() => rulesOf({ policy: { ...policyWith(), chain_id: 56 } }, 1, ACCOUNT))).toBe("WRONG_CHAIN");
    for (const account of [USDC, zeroAddress]) {
      expect(codeOf(() => rulesOf({ policy: policyWith(), account }, 1, ACCOUNT))).toBe("BAD_ACCOUNT");
    }
  });
});

it("publishes the JSON Schema of the schema that it applies", () => {
  expect(published).toEqual(z.toJSONSchema(policySchema, { io: "input" }));
});
