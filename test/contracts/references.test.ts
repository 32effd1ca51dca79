import { encodeFunctionData, stringToHex } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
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
import { now, transact, wait } from "../support/contracts/chain.ts";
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
    for (const ref of ["Inv-7", "INV-7", " inv-7\t"]) {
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

  it("is not used up by a payout that failed", async () => {
    await usdc.send(issuer, "setBlocked", bob, true);
    const both = basket([
      [alice, usd(1)],
      [bob, usd(1)],
    ]);
    expect((await expectAllowed({ ...both, ref: "7" })).paid).toEqual([true, false]);
    await usdc.send(issuer, "setBlocked", bob, false);
    await expectAllowed(invoice("7", 1, { to: bob }));
    await expectReasons(invoice("7", 1), ["Repeat"]);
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

  it("is refused if it is too long, or is not text", async () => {
    await expectRevert(submit(invoice("r".repeat(65))), "OutOfBounds(ref)");
    await expectRevert(submit({ ...payment(1), memo: "é".repeat(141) }), "OutOfBounds(memo)");
    const [functionName, ...args] = callFor(invoice("ZZZ"));
    const data = encodeFunctionData({ abi: Covenant.abi, functionName, args });
    const send = (bytes) =>
      transact({ from: agent, to: covenant.address, data: data.replace(stringToHex("ZZZ").slice(2), bytes) });
    for (const bytes of ["5a5aff", "eda080", "e08080", "5a5ac3"]) await expect(send(bytes)).rejects.toThrow();
    await send("e282ac");
    expect(lastEntry().intent.ref).toBe("€");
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
