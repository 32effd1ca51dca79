import fc from "fast-check";
import { pad } from "viem";
import { beforeAll, describe, expect, it } from "vitest";
import { policyHash, provePolicy, shippedStark, verifyProof } from "../../src/proof/index.ts";
import {
  ACCOUNT,
  batch,
  CODE,
  frame,
  OTHER_TOKEN,
  policyWith,
  proxyTransfer,
  sample,
  SHOP,
  traceOf,
  TX,
  USDC,
} from "./fixtures.ts";

const policy = policyWith();
const trace = traceOf(proxyTransfer(80_000_000n));
let stark, proof;

beforeAll(async () => {
  stark = await shippedStark();
  proof = await provePolicy(stark, trace, { policy });
});

const verify = (options = {}) => verifyProof(stark, { policy, proof, ...options });
const invalid = (reason = "") => ({ valid: false, reason: expect.stringContaining(reason) });
const withBytes = (bytes) => ({ proof: { ...proof, proof: Buffer.from(bytes).toString("base64") } });

it("verifies without the trace, and says so", async () => {
  expect(await verify({ tx: TX, chainId: 1, account: ACCOUNT, policyHash: policyHash(policy) })).toEqual({
    valid: true,
    level: "proof-only",
    policyHash: policyHash(policy),
    reference: { chainId: 1, kind: "tx", hash: TX, account: ACCOUNT },
    asset: USDC,
    commitment: proof.commitment,
  });
  expect(await verify({ trace })).toMatchObject({ valid: true, level: "trace-checked" });
});

it("still verifies a stored proof of version 1, and commits to its trace as it did", async () => {
  const stored = { policy: JSON.parse(sample("policy-v1.json")), proof: sample("policy-proof-v1.json") };
  const saved = traceOf(JSON.parse(sample("call-trace.json")));
  expect(await verify({ ...stored, trace: saved })).toMatchObject({ valid: true, level: "trace-checked" });
});

it("has no proof of a violation", async () => {
  const violating = traceOf(batch(proxyTransfer(80_000_000n), frame("DELEGATECALL", ACCOUNT, CODE)));
  await expect(provePolicy(stark, violating, { policy })).rejects.toMatchObject({
    code: "POLICY_VIOLATION",
    check: { violations: [{ rule: "delegatecall", step: 3 }] },
  });
});

describe("a proof of something else", () => {
  it.each([
    [{ policy: policyWith({ max_amount: "200000000" }) }, "for the policy"],
    [{ policyHash: pad("0x02") }, "for the policy"],
    [{ tx: pad("0x02") }, `for the tx ${TX}`],
    [{ chainId: 56 }, "for chain 1"],
    [{ account: SHOP }, "for the account"],
    [{ trace: traceOf(proxyTransfer(81_000_000n)) }, "for the event table"],
    [{ trace: traceOf(proxyTransfer(80_000_000n), { hash: pad("0x02") }) }, "for the tx"],
  ])("is invalid (%#)", async (options, reason) => {
    expect(await verify(options)).toEqual(invalid(reason));
  });

  it("stays invalid when its labels are rewritten to match", async () => {
    // The same rules in other words, so that only the hash differs.
    const reworded = policyWith({ min_amount: "0" });
    const other = await provePolicy(stark, traceOf(proxyTransfer(81_000_000n)), { policy });
    const references = [{ hash: pad("0x02") }, { kind: "simulation" }, { account: SHOP }, { chainId: 56 }];
    for (const options of [
      { policy: reworded, proof: { ...proof, policyHash: policyHash(reworded) } },
      ...references.map((changed) => ({ proof: { ...proof, reference: { ...proof.reference, ...changed } } })),
    ]) {
      expect(await verify(options)).toEqual(invalid("does not hold"));
    }
    expect(await verify({ proof: { ...proof, commitment: other.commitment } })).toEqual(invalid("another event table"));
  });

  it("is invalid where the symbol meant another token to the prover", async () => {
    const proved = await provePolicy(stark, traceOf(proxyTransfer(1n), { chainId: 97 }), { policy, tokens: { USDC } });
    expect(await verify({ proof: proved, tokens: { USDC } })).toMatchObject({ valid: true });
    expect(await verify({ proof: proved, tokens: { USDC: OTHER_TOKEN } })).toEqual(invalid("does not hold"));
  });

  it("cannot clear a transaction by naming a party that paid nothing", async () => {
    const overspent = traceOf(proxyTransfer(500_000_000n));
    const aboutTheShop = await provePolicy(stark, overspent, { policy, account: SHOP });
    expect(await verify({ proof: aboutTheShop, trace: overspent })).toEqual(invalid(`not ${ACCOUNT}`));
  });

  it("is not tied to a trace that has no logs", async () => {
    const blind = traceOf(frame("CALL", ACCOUNT, USDC));
    const proved = await provePolicy(stark, { ...blind, logsRecorded: true }, { policy });
    await expect(verify({ proof: proved, trace: blind })).rejects.toMatchObject({ code: "TRACE_WITHOUT_LOGS" });
  });
});

describe("a damaged proof", () => {
  it("is invalid with any byte changed, and leaves the verifier working", async () => {
    const bytes = Buffer.from(proof.proof, "base64");
    const anywhere = fc.oneof(
      fc.nat(150),
      fc.nat(bytes.length - 1),
      fc.nat(60).map((back) => bytes.length - 1 - back),
    );
    await fc.assert(
      fc.asyncProperty(anywhere, fc.integer({ min: 1, max: 255 }), async (at, mask) => {
        expect(await verify(withBytes(bytes.with(at, bytes[at] ^ mask)))).toEqual(invalid());
      }),
      { seed: 1, numRuns: 150 },
    );
    expect(await verify()).toMatchObject({ valid: true });
  });

  it("is invalid where Stwo panics on it", async () => {
    // After 6 bytes of parameters and the roots come the sampled trees: give the first column of the first no sample.
    const bytes = Buffer.from(proof.proof, "base64");
    const count = 6 + 1 + 4 * 32 + 2;
    expect([...bytes.subarray(count - 2, count + 1)]).toEqual([4, 18, 1]);
    let end = count + 1;
    for (let numbers = 0; numbers < 4; end++) if (bytes[end] < 0x80) numbers++;
    const edited = [...bytes.subarray(0, count), 0, ...bytes.subarray(end)];
    expect(await verify(withBytes(edited))).toEqual(invalid("not a proof"));
  });

  it("is invalid cut, extended, or with weaker parameters", async () => {
    const bytes = Buffer.from(proof.proof, "base64");
    for (const damaged of [
      [],
      bytes.subarray(0, 100),
      bytes.subarray(0, -1),
      [...bytes, 0],
      Buffer.alloc(200_000, 255),
    ]) {
      expect(await verify(withBytes(damaged))).toEqual(invalid("cut short"));
    }
    expect(await verify(withBytes(bytes.with(0, 0)))).toEqual(invalid("other security parameters"));
  });

  it("is invalid as a file that is cut, of another version, or not a proof", async () => {
    const text = JSON.stringify(proof);
    for (const damaged of [text.slice(0, 5000), "", "[]", null, { ...proof, version: 2 }, { ...proof, proof: "é!" }]) {
      expect(await verify({ proof: damaged })).toEqual(invalid("The proof"));
    }
    expect(await verify(withBytes(Buffer.alloc(300_000)))).toEqual(invalid("Too big"));
  });
});
