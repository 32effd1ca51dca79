import { concat, keccak256, pad, stringToHex } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { DAY, HOUR } from "../../src/core/time.ts";
import {
  approve,
  balanceOf,
  basket,
  callFor,
  expectAllowed,
  expectReasons,
  expectRevert,
  hashOf,
  payment,
  relay,
  setLimits,
  setMandate,
  sign,
  submit,
} from "../support/contracts/actions.ts";
import { now, rewriteWord, transact, wait } from "../support/contracts/chain.ts";
import { expectCause, setConditions } from "../support/contracts/conditions.ts";
import {
  agent,
  alice,
  bob,
  covenant,
  issuer,
  lastEntry,
  owner,
  relayer,
  reset,
  usd,
  usdc,
} from "../support/contracts/world.ts";

beforeEach(reset);

const invoice = (ref, dollars = 10, changes = {}) => ({ ...payment(dollars, changes), ref });
const toBoth = (ref) => ({ ...basket([alice, bob].map((payee) => [payee, usd(1)])), ref });
const approveRepeats = (intent, repeats) =>
  covenant.send(owner, "vote", [
    { intent: hashOf(intent), by: owner.address, until: now() + HOUR, repeats, turn: 0, signature: "0x" },
  ]);

describe("a reference", () => {
  it("is on the record with its memo, and the hash covers both", async () => {
    const intent = { ...invoice("INV-7"), memo: "\uFEFFhosting, März 😀" };
    expect((await expectAllowed(intent)).intent).toEqual(intent);
    expect(new Set([intent, { ...intent, ref: "INV-8" }, { ...intent, memo: "" }].map(hashOf)).size).toBe(3);
  });

  it("is a repeat for ever, whatever the amount, letter case or outer spaces", async () => {
    const { number } = await expectAllowed(invoice("Inv-7"));
    wait(300 * DAY);
    for (const ref of ["Inv-7", "INV-7", " inv-7\t", "inv-7 "]) {
      expect(await expectReasons(invoice(ref, 3), ["Repeat"])).toMatchObject({
        repeats: 1,
        grounds: { causes: ["ReferenceUsed"] },
      });
    }
    expect(await covenant.read("referenceOf", alice, "INV-7")).toMatchObject([1, { entry: number }]);
    await expectAllowed(invoice("Inv-7", 3, { to: bob }));
  });

  it("makes equal payments different, which a memo does not", async () => {
    await setMandate({ repeatWindow: DAY });
    await expectAllowed(invoice("1"));
    await expectAllowed(invoice("2"));
    await expectAllowed({ ...payment(11), memo: "one" });
    await expectReasons({ ...payment(11), memo: "two" }, ["Repeat"]);
    await expectReasons(invoice("  ", 11), ["Repeat"]);
  });

  it("that a retry leaves out does not get it paid twice", async () => {
    await setMandate({ repeatWindow: DAY });
    await expectAllowed(invoice("1"));
    await expectReasons(payment(10), ["Repeat"]);
  });

  it.each([
    [alice, bob],
    [bob, alice],
  ])("is not used up by a payout that failed, only by the other (%#)", async (failed, paid) => {
    await usdc.send(issuer, "setBlocked", failed, true);
    expect((await expectAllowed(toBoth("7"))).paid).toEqual([alice, bob].map((payee) => payee === paid));
    await usdc.send(issuer, "setBlocked", failed, false);
    await expectAllowed(invoice("7", 1, { to: failed }));
    await expectReasons(invoice("7", 1, { to: paid }), ["Repeat"]);
  });

  it("counts its repeats over all of a basket's payees, as far as an entry can", async () => {
    await expectAllowed(toBoth("7"));
    expect((await expectReasons(toBoth("7"), ["Repeat"])).repeats).toBe(2);

    const slotOf = (place) => keccak256(concat([keccak256(stringToHex("7")), keccak256(concat([pad(alice), place]))]));
    await rewriteWord(covenant, Boolean, (word) => word | 0xffffn, slotOf);
    expect((await expectReasons(toBoth("7"), ["Repeat"])).repeats).toBe(0xffff);
  });

  it("is not what a memo alone leaves behind", async () => {
    await expectAllowed({ ...payment(1), memo: "why" });
    expect((await covenant.read("referenceOf", alice, ""))[0]).toBe(0);
  });

  it("can be required", async () => {
    await setConditions({ requireReference: true });
    for (const unreferenced of [payment(1), { ...payment(1), memo: "why" }, invoice(" ")]) {
      await expectCause(unreferenced, "RightMissing", "NoReference");
    }
    await expectAllowed(invoice("7"));
  });

  it("cannot be stripped by a relayer", async () => {
    const intent = invoice("7");
    const { ref: _ref, ...plain } = intent;
    await expectRevert(covenant.send(relayer, ...callFor(plain, { signature: await sign(intent) })), "NotAgent");
    expect((await relay(intent)).paid).toEqual([true]);
  });

  it("has 64 bytes at most and its memo 280, and one of them has some", async () => {
    await expectAllowed({ ...invoice("r".repeat(64)), memo: "é".repeat(140) });
    await expectRevert(submit(invoice("r".repeat(65))), "OutOfBounds(ref)");
    await expectRevert(submit({ ...payment(1), memo: `${"é".repeat(140)}.` }), "OutOfBounds(memo)");
    const blank = { payment: payment(1), ref: "", memo: "" };
    await expectRevert(covenant.send(agent, "payWithReference", blank, "0x", "0x"), "OutOfBounds(ref)");
  });

  it.each(["ref", "memo"])("takes as its %s just the bytes that are UTF-8", async (field) => {
    const send = (bytes) => {
      const standIn = "Z".repeat(bytes.length / 2);
      const data = covenant.encode(...callFor({ ...payment(1), [field]: `<${standIn}` }));
      return transact({
        from: agent,
        to: covenant.address,
        data: data.replace(`3c${"5a".repeat(standIn.length)}`, `3c${bytes}`),
      });
    };
    for (const bytes of "7f c280 dfbf e0a080 ed9fbf ee8080 efbfbf f0908080 f48fbfbf".split(" ")) {
      await send(bytes);
      expect(stringToHex(lastEntry().intent[field])).toBe(`0x3c${bytes}`);
    }
    const tooLong = "c1bf e09fbf f08fbfbf";
    const noCharacter = "eda080 edbfbf f4908080 f8908080";
    const broken = "80 bfbf ff c3 e282 c35a c3c3";
    for (const bytes of `${tooLong} ${noCharacter} ${broken}`.split(" ")) {
      await expectRevert(send(bytes), `OutOfBounds(${field})`);
    }
  });
});

describe("paying one again", () => {
  it("needs an approval that names the repeat, so two holds for one invoice do not both pay", async () => {
    await setLimits({ approvalAbove: usd(5) });
    const [first, second] = [invoice("7"), invoice("7")];
    for (const intent of [first, second]) {
      await expectReasons(intent, ["ApprovalRequired"]);
      await approve(intent);
    }
    await expectAllowed(first);
    await expectReasons(second, ["Repeat"]);
    expect(await balanceOf(usdc, alice)).toBe(usd(10));
    await approveRepeats(second, 1);
    await expectAllowed(second);
  });

  it("is approved for the payments that were known, and not for a later one", async () => {
    await expectAllowed(invoice("7"));
    const [second, third] = [invoice("7"), invoice("7")];
    for (const intent of [second, third]) {
      await expectReasons(intent, ["Repeat"]);
      await approveRepeats(intent, 1);
    }
    await expectAllowed(second);
    expect((await expectReasons(third, ["Repeat"])).repeats).toBe(2);
  });
});
