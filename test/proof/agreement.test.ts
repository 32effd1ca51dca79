import fc from "fast-check";
import { getAddress, maxUint256, toHex, zeroAddress } from "viem";
import { expect, it } from "vitest";
import { checkEvents } from "../../src/proof/check.ts";
import { EVENT_KINDS } from "../../src/proof/events.ts";
import { shippedStark } from "../../src/proof/index.ts";
import { rulesOf } from "../../src/proof/policy.ts";
import { faultOfProof, proveEvents } from "../../src/proof/stark.ts";
import { ACCOUNT, address, CODE, LANDLORD, SHOP, STRANGER, TX, USDC } from "./fixtures.ts";

const RUNS = Number(process.env.PROOF_RUNS ?? 120);
const SEED = Number(process.env.PROOF_SEED ?? 1);
const SOURCE = { chainId: 1, kind: "tx", hash: TX };
const RECIPIENTS = [SHOP, LANDLORD, address("31"), address("32")];

const clamp = (amount) => (amount < 0n ? 0n : amount > maxUint256 ? maxUint256 : amount);
const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 7 }, { arbitrary: rare, weight: 1 });

// Where limbs carry, the field wraps and 256 bits overflow.
const amounts = fc.oneof(
  fc.constantFrom(0n, 1n, 0xffffn, 0x10000n, 2n ** 31n - 1n, 2n ** 128n - 1n, 2n ** 240n, 2n ** 255n),
  fc.bigInt(0n, 2n ** 64n),
  fc.bigInt(0n, 2n ** 250n),
);
const known = fc.constantFrom(ACCOUNT, USDC, SHOP, LANDLORD, CODE, STRANGER, zeroAddress);
const oneBitOff = (party) =>
  fc.nat(159).map((bit) => getAddress(toHex(BigInt(party) ^ (1n << BigInt(bit)), { size: 20 })));

const event = (kind, from, to, amount = amounts) =>
  fc.record({ kind: fc.constant(kind), token: fc.constant(USDC), from, to, amount });

const scenes = fc
  .record({
    recipients: fc.integer({ min: 1, max: 4 }),
    allow: mostly(fc.constant(false), fc.constant(true)),
    declared: fc.boolean(),
  })
  .chain((shape) => {
    const [mine, theirs] = [fc.constant(ACCOUNT), oneBitOff(ACCOUNT)];
    const payment = event("TRANSFER", mine, fc.constantFrom(...RECIPIENTS.slice(0, shape.recipients)));
    const harmless = fc.oneof(
      payment,
      event("DELEGATE", fc.constant(USDC), known),
      event("APPROVAL", mine, known, fc.constant(0n)),
      ...["TRANSFER", "APPROVAL", "NATIVE", "OTHER"].map((kind) => event(kind, theirs, known)),
    );
    // At most one doubtful event, so that a rule which the constraints forgot cannot hide behind another.
    const doubtful = fc.oneof(
      fc.tuple(payment, oneBitOff(USDC)).map(([paid, token]) => ({ ...paid, token })),
      event("TRANSFER", mine, fc.oneof(oneBitOff(SHOP), fc.constantFrom(zeroAddress, ...RECIPIENTS))),
      event("DELEGATE", fc.oneof(mine, theirs, oneBitOff(USDC)), fc.constantFrom(CODE, zeroAddress)),
      event("DELEGATE", mine, fc.oneof(fc.constant(CODE), oneBitOff(CODE))),
      ...EVENT_KINDS.map((kind) => event(kind, mine, known)),
    );
    const offset = mostly(fc.constantFrom(0n, 0n, 1n, 2n ** 200n), fc.constantFrom(-1n, -(2n ** 31n - 1n)));
    return fc.record({
      shape: fc.constant(shape),
      events: mostly(fc.array(harmless, { maxLength: 6 }), fc.array(harmless, { minLength: 63, maxLength: 63 })),
      extra: fc.oneof(harmless, doubtful),
      at: fc.nat(63),
      below: offset,
      above: offset,
    });
  });

it(
  "has a proof, which verifies, exactly when the check passes",
  async () => {
    const stark = await shippedStark();
    const outcomes = new Set();
    const agree = async ({ shape, events: others, extra, at, below, above }) => {
      const events = others.toSpliced(at % (others.length + 1), 0, extra);
      const spend = { asset: USDC, target_account: RECIPIENTS.slice(0, shape.recipients), min_amount: "0" };
      const call_rules = {
        delegatecall: shape.allow ? "allow" : "deny",
        account_implementation: shape.declared ? CODE : undefined,
      };
      const open = rulesOf({ policy: { spend, call_rules } }, 1, ACCOUNT);
      const { spent } = checkEvents(events, open);
      const rules = { ...open, min: clamp(spent - below), max: clamp(spent + above) };

      const { violations } = checkEvents(events, rules);
      const proved = await proveEvents(stark, rules, SOURCE, events);
      expect(proved !== undefined).toBe(violations.length === 0);
      if (proved) expect(await faultOfProof(stark, rules, SOURCE, proved)).toBeUndefined();
      if (violations.length < 2) outcomes.add(violations[0]?.rule ?? "passed");
    };
    await fc.assert(fc.asyncProperty(scenes, agree), { seed: SEED, numRuns: RUNS });

    // Each rule was, at least once, the only thing in the way.
    expect(outcomes).toEqual(
      new Set([
        "passed",
        "asset",
        "target_account",
        "min_amount",
        "max_amount",
        "delegatecall",
        "approval",
        "native",
        "other",
      ]),
    );
  },
  RUNS * 3_000,
);
