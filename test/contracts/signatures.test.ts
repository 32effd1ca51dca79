import { concat, hashTypedData, numberToHex, parseSignature, slice } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { encodeGuardPass, guardTypedData } from "../../src/core/intent.ts";
import { MINUTE } from "../../src/core/time.ts";
import {
  approve,
  asCommit,
  balanceOf,
  basket,
  buy,
  callFor,
  expectAllowed,
  expectReasons,
  expectRevert,
  guardPass,
  hashOf,
  issue,
  maskOf,
  payment,
  preview,
  relay,
  RULES_HASH,
  setGuard,
  setLimits,
  setMandate,
  sign,
  spentBy,
  status,
  submit,
  version,
} from "../support/contracts/actions.ts";
import { now, rpc, START, transact } from "../support/contracts/chain.ts";
import {
  agent,
  AGENT_GRANT,
  alice,
  covenant,
  create,
  DOMAIN,
  governor,
  grantTerms,
  guard,
  guardian,
  helper,
  issuer,
  lastEntry,
  LIMITS,
  oracle,
  owner,
  relayer,
  reset,
  router,
  stranger,
  usd,
  usdc,
  vault,
  wallet,
} from "../support/contracts/world.ts";
import { createMock } from "../support/contracts/mocks.ts";

beforeEach(reset);

const INVALID = ["GuardSignatureInvalid"];
const isUsed = ({ header }) => covenant.read("isNonceUsed", header.grant, header.nonce);
const refusal = (...reasons) => `RelayRefused(${maskOf(...reasons)})`;

describe("relaying", () => {
  it.each([
    ["a payment", payment],
    ["a trade", buy],
  ])("anyone may send %s that the key signed, once", async (_, intentOf) => {
    const intent = intentOf(10);
    await relay(intent);
    expect(await spentBy(AGENT_GRANT)).toBe(usd(10));
    await expectRevert(relay(intent), refusal("AlreadyUsed"));
  });

  it("refuses another key, another intent, another chain or contract, and a twisted signature", async () => {
    const intent = payment(10);
    const { r, s, yParity } = parseSignature(await sign(intent));
    const order = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
    for (const signature of [
      await sign(intent, stranger),
      await sign(payment(10)),
      await sign(intent, agent, { ...DOMAIN, chainId: 56 }),
      await sign(intent, agent, { ...DOMAIN, covenant: vault.address }),
      concat([r, numberToHex(order - BigInt(s), { size: 32 }), numberToHex(28 - yParity)]),
      `0x${"00".repeat(65)}`,
    ]) {
      await expectRevert(relay(intent, { signature }), "NotAgent");
    }
  });

  it("a paid basket is worth nothing on a second deployment", async () => {
    const intent = payment(10);
    await relay(intent);
    const twin = await create("Covenant", owner.address, oracle.address);
    await twin.send(owner, "issueGrant", 0, grantTerms(agent));
    await expectRevert(twin.send(relayer, ...callFor(intent, { signature: await sign(intent) })), "NotAgent");
  });

  it("a relayer cannot spend an intent on a denial", async () => {
    const intent = payment(10);
    await covenant.send(guardian, "freeze");
    await expectRevert(relay(intent), refusal("Frozen"));
    await covenant.send(governor, "unfreeze");
    expect((await relay(intent)).reasons).toEqual([]);
  });

  it("a relayer can get an intent held once, and not paid until it is approved", async () => {
    await setLimits({ approvalAbove: 0n });
    const intent = payment(10);
    expect((await relay(intent)).reasons).toEqual(["ApprovalRequired"]);
    await expectRevert(relay(intent), refusal("ApprovalRequired"));
    await approve(intent);
    await relay(intent);
    expect(await balanceOf(usdc, alice)).toBe(usd(10));
  });

  it("a relayed intent that moves nothing stays unused", async () => {
    await usdc.send(issuer, "setBlocked", alice, true);
    for (const intent of [payment(10), buy(10, { steps: [] })]) {
      await expectRevert(relay(intent), "RelayFailed");
      expect(await isUsed(intent)).toBe(false);
    }
  });

  it("a commit cannot be relayed", async () => {
    const intent = asCommit(buy(10));
    await expectRevert(relay(intent, { signature: await sign(intent, wallet) }), "NotAgent");
  });

  it("a key that is a contract signs by ERC-1271", async () => {
    const signer = await createMock("ContractSigner", 0);
    const intent = payment(10, { grant: await issue(owner, 0, signer) });
    await expectRevert(relay(intent), "NotAgent");
    await signer.send(stranger, "sign", hashOf(intent));
    expect((await relay(intent, { signature: "0x" })).paid).toEqual([true]);
  });

  it("a key with EIP-7702 code still signs as a key", async () => {
    await rpc("hardhat_setCode", agent.address, concat(["0xef0100", router.address]));
    expect((await relay(payment(10))).paid).toEqual([true]);
  });

  it("keeps a relayer's bytes out of the record while there is no Guard", async () => {
    expect((await relay(payment(10), { pass: "0xc0ffee" })).guardPass).toBe("0x");
  });
});

describe("GuardSignatureInvalid", () => {
  beforeEach(() => setGuard());

  it("the Guard's pass is needed for each payment, good once, and recorded", async () => {
    await expectReasons(payment(1), INVALID);
    const intent = payment(1);
    const pass = await guardPass(intent);
    expect((await expectAllowed(intent, { pass })).guardPass).toBe(pass);
    await expectReasons(intent, ["AlreadyUsed"], { pass });
    await expectReasons(payment(1), INVALID, { pass });
    await expectAllowed(buy(1));
  });

  it.each([
    ["another key", { by: agent }],
    ["other rules", { rulesHash: `0x${"cd".repeat(32)}` }],
    ["another chain", { domain: { ...DOMAIN, chainId: 56 } }],
    ["another contract", { domain: { ...DOMAIN, covenant: vault.address } }],
    ["an expiry that has come", { expiresAt: START }],
    ["over 15 minutes to run", { expiresAt: START + 15 * MINUTE + 1 }],
  ])("a pass with %s", async (_, changes) => {
    const intent = payment(1);
    await expectReasons(intent, INVALID, { pass: await guardPass(intent, changes) });
  });

  it.each([1, 15 * MINUTE])("a pass with %s seconds to run is good", async (seconds) => {
    const intent = payment(1);
    await expectAllowed(intent, { pass: await guardPass(intent, { expiresAt: now() + seconds }) });
  });

  it("a pass that is cut short or given a later expiry", async () => {
    const intent = payment(1);
    const pass = await guardPass(intent);
    for (const bad of [
      slice(pass, 0, 3),
      slice(pass, 0, 4),
      slice(pass, 0, 68),
      encodeGuardPass(now() + 601, slice(pass, 4)),
    ]) {
      expect((await preview(intent, bad)).reasons).toEqual(INVALID);
    }
  });

  it("three bytes are no pass, even where a fourth of zero would be a good expiry", async () => {
    const expiresAt = START - (START % 256) + 256;
    await expectReasons(payment(1), INVALID, { pass: slice(numberToHex(expiresAt, { size: 4 }), 0, 3) });
  });

  it("a disabled key fails every payment, also under a later mandate, until it is replaced", async () => {
    const expectPass = async (by, reasons) => {
      const intent = payment(1);
      await expectReasons(intent, reasons, { pass: await guardPass(intent, { by }) });
    };
    await covenant.send(guardian, "disableGuard");
    await expectPass(guard, INVALID);
    await setGuard();
    await expectPass(guard, INVALID);
    expect((await status()).guardDisabled).toBe(true);
    await setGuard(helper);
    await expectPass(helper, []);
    expect((await status()).guardDisabled).toBe(false);
    await setMandate();
    await expectAllowed(payment(1));
  });

  it("a key that was delegated to and then became the Guard cannot pay, or delegate", async () => {
    const grant = await issue(agent, AGENT_GRANT, helper);
    await setGuard(helper);
    const intent = payment(1, { grant });
    await expectRevert(submit(intent, { from: helper, pass: await guardPass(intent, { by: helper }) }), "NotAgent");
    await expectRevert(issue(helper, grant, stranger), `KeyInUse(${helper.address})`);
  });
});

describe("a Guard that is a contract", () => {
  async function signedBy(signer, intent) {
    const pass = { intent: hashOf(intent), rulesHash: RULES_HASH, expiresAt: now() + MINUTE };
    await signer.send(stranger, "sign", hashTypedData(guardTypedData(DOMAIN, pass)));
    return encodeGuardPass(pass.expiresAt, "0x");
  }

  it("signs by ERC-1271", async () => {
    const signer = await createMock("ContractSigner", 0);
    await setGuard(signer);
    const intent = payment(1);
    const pass = await signedBy(signer, intent);
    await expectReasons(payment(1), INVALID, { pass });
    await expectAllowed(intent, { pass });
  });

  it("is never starved of gas into a denial", async () => {
    const signer = await createMock("ContractSigner", 250_000);
    await setGuard(signer);
    const intent = payment(1);
    const data = covenant.encode(...callFor(intent, { pass: await signedBy(signer, intent) }));
    await expectRevert(transact({ from: agent, to: covenant.address, data, gas: 300_000 }), "NotEnoughGas");
    await transact({ from: agent, to: covenant.address, data });
    expect(lastEntry().paid).toEqual([true]);
  });

  it("a key's wrong signature asks for no such reserve", async () => {
    await setGuard();
    const intent = payment(1);
    const data = covenant.encode(...callFor(intent, { pass: await guardPass(intent, { by: agent }) }));
    await transact({ from: agent, to: covenant.address, data, gas: 300_000 });
    expect(lastEntry().reasons).toEqual(INVALID);
  });
});

describe("three locks", () => {
  beforeEach(() => setGuard(guard, { limits: { ...LIMITS, approvalAbove: 0n } }));

  it("opens with the Guard's pass and the owner's approval, and a hold does not use the pass up", async () => {
    const intent = basket([[alice, 1n]]);
    const pass = await guardPass(intent);
    await expectReasons(intent, ["ApprovalRequired"], { pass });
    await approve(intent);
    await expectAllowed(intent, { pass });
  });

  it("the owner's approval does not stand in for the Guard", async () => {
    const intent = payment(1);
    await approve(intent);
    await expectReasons(intent, INVALID);
  });

  it("the two together do not lift a cap", async () => {
    const intent = payment(101);
    await approve(intent);
    await expectReasons(intent, ["NotionalExceeded"], { pass: await guardPass(intent) });
  });

  it("a change of mandate after signing ends both", async () => {
    const intent = payment(1);
    const pass = await guardPass(intent);
    await approve(intent);
    await setGuard(guard, { limits: { ...LIMITS, approvalAbove: 0n } });
    await expectReasons(intent, ["StaleMandateVersion", "ApprovalRequired"], { pass });
    const redated = { ...intent, header: { ...intent.header, nonce: 0, mandateVersion: version() } };
    await expectReasons(redated, ["GuardSignatureInvalid", "ApprovalRequired"], { pass });
  });

  it("a relayer cannot spoil the intent with a bad pass", async () => {
    const intent = payment(1);
    await approve(intent);
    await expectRevert(relay(intent), refusal("GuardSignatureInvalid"));
    expect((await relay(intent, { pass: await guardPass(intent) })).paid).toEqual([true]);
  });
});
