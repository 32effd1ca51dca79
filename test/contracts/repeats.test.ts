import { beforeEach, describe, expect, it } from "vitest";
import { fingerprintOf } from "../../src/core/intent.ts";
import { HOUR, MINUTE } from "../../src/core/time.ts";
import {
  approve,
  basket,
  expectAllowed,
  expectReasons,
  payment,
  preview,
  setMandate,
} from "../support/contracts/actions.ts";
import { START, travelTo, wait } from "../support/contracts/chain.ts";
import { allowUnlisted, budget, counters, outsider, setBudgets } from "../support/contracts/conditions.ts";
import { alice, bob, carol, covenant, governor, owner, reset, usd, usdt } from "../support/contracts/world.ts";

const WINDOW = 10 * MINUTE;
const setWindow = (repeatWindow, changes) => setMandate({ repeatWindow, ...changes });
const lastPaid = (intent) => covenant.read("lastPaid", fingerprintOf(intent));
const isRepeat = async (intent) => (await preview(intent)).reasons.includes("Repeat");
const repeatsAmong = async (amounts) => {
  const found = [];
  for (const amount of amounts) if (await isRepeat(payment(amount))) found.push(amount);
  return found;
};
const from = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

beforeEach(async () => {
  await reset();
  await setWindow(WINDOW);
});

describe("many payments to one payee", () => {
  it("are each remembered for their own window, with their own entry", async () => {
    const entries = [];
    for (const amount of from(1, 12)) {
      entries.push(await expectAllowed(payment(amount)));
      wait(1);
    }
    for (const { intent, time, number } of entries)
      expect(await lastPaid(intent)).toMatchObject({ time, entry: number });
    travelTo(START + WINDOW - 1);
    expect(await repeatsAmong(from(1, 13))).toEqual(from(1, 12));
    wait(5);
    expect(await repeatsAmong(from(1, 13))).toEqual(from(6, 12));
  });

  it("do not push one out that is still inside its window", async () => {
    for (const amount of from(1, 8)) {
      await expectAllowed(payment(amount));
      wait(WINDOW / 2 - 1);
      expect(await repeatsAmong(from(1, 8))).toEqual(from(Math.max(1, amount - 1), amount));
    }
  });

  it("of one amount are remembered by the latest", async () => {
    for (const amount of [1, 2]) await expectAllowed(payment(amount));
    wait(WINDOW - 1);
    const again = payment(2);
    await approve(again);
    await expectAllowed(again);
    wait(1);
    const latest = payment(2);
    await approve(latest);
    const { time, number } = await expectAllowed(latest);
    expect(await lastPaid(latest)).toMatchObject({ time, entry: number });
    wait(WINDOW - 1);
    expect(await repeatsAmong([1, 2])).toEqual([2]);
    wait(1);
    expect(await repeatsAmong([1, 2])).toEqual([]);
  });

  it("differ by token and by the other payees of a basket", async () => {
    const intents = [
      () => payment(1),
      () => payment(1, { token: usdt }),
      ...[bob, carol].map(
        (payee) => () =>
          basket([
            [alice, usd(1)],
            [payee, usd(1)],
          ]),
      ),
    ];
    for (const intent of intents) await expectAllowed(intent());
    for (const intent of intents) await expectReasons(intent(), ["Repeat"]);
    await expectAllowed(payment(1, { to: bob }));
  });
});

describe("a payment is still remembered", () => {
  it("while its payee is delisted, and once it is listed again", async () => {
    const { intent, number } = await expectAllowed(payment(1));
    await setWindow(WINDOW, { payees: [bob] });
    expect(await lastPaid(intent)).toMatchObject({ time: START, entry: number });
    await expectReasons(payment(1), ["PayeeNotAllowed", "Repeat"]);
    await covenant.send(governor, "addPayee", alice);
    await expectReasons(payment(1), ["Repeat"]);
  });

  it("if its payee was unlisted, before and after that is listed", async () => {
    await allowUnlisted();
    const toOutsider = (dollars) => payment(dollars, { to: outsider });
    for (const amount of [1, 2]) await expectAllowed(toOutsider(amount));
    await expectReasons(toOutsider(1), ["Repeat"]);
    expect(await lastPaid(toOutsider(1))).toMatchObject({ time: START });
    await covenant.send(governor, "addPayee", outsider);
    for (const amount of [1, 2]) await expectReasons(toOutsider(amount), ["Repeat"]);
    expect(await lastPaid(toOutsider(1))).toMatchObject({ time: START });
  });

  it("when its payee gains a budget and a name", async () => {
    await expectAllowed(payment(1));
    await setBudgets(budget("payee", "day", 50, { account: alice }));
    await covenant.send(owner, "setName", alice, "Alice");
    await expectAllowed(payment(2));
    expect([await repeatsAmong([1, 2, 3]), await counters()]).toEqual([[1, 2], [usd(2)]]);
  });
});

describe("when the window changes", () => {
  it.each([
    ["longer", HOUR, WINDOW],
    ["shorter", MINUTE, MINUTE],
  ])("to a %s one, the shorter of the two applies", async (_, next, applies) => {
    await expectAllowed(payment(1));
    await setWindow(next);
    wait(applies - 1);
    expect(await isRepeat(payment(1))).toBe(true);
    wait(1);
    await expectAllowed(payment(1));
  });

  it("and changes back, payments made in between have pushed none out", async () => {
    await expectAllowed(payment(1));
    await setWindow(1);
    wait(2);
    await expectAllowed(payment(2));
    await setWindow(0);
    await expectAllowed(payment(3));
    await setWindow(WINDOW);
    wait(1);
    expect(await repeatsAmong([1, 2, 3])).toEqual([1]);
  });

  it("a delisting does not bring back a payment that a later one replaced", async () => {
    await expectAllowed(payment(1));
    await setWindow(1, { payees: [bob] });
    await setWindow(1);
    wait(1);
    await expectAllowed(payment(1));
    await setWindow(WINDOW);
    wait(1);
    for (const amount of [2, 3]) await expectAllowed(payment(amount));
    expect(await repeatsAmong([1, 2, 3])).toEqual([2, 3]);
  });

  it("the latest of two identical payments decides, though its window ends first", async () => {
    for (const amount of [1, 2]) await expectAllowed(payment(amount));
    await setWindow(1);
    wait(1);
    for (const amount of [1, 2]) await expectAllowed(payment(amount));
    await setWindow(WINDOW);
    wait(1);
    expect(await repeatsAmong([1, 2])).toEqual([]);
  });

  it("a payment that a later one replaced does not come back when a third takes that one's place", async () => {
    for (const amount of [1, 2]) await expectAllowed(payment(amount));
    await setWindow(1);
    for (const amount of [1, 2]) {
      wait(1);
      await expectAllowed(payment(amount));
    }
    await setWindow(WINDOW);
    wait(1);
    expect(await repeatsAmong([1, 2])).toEqual([]);
  });

  it("a payment under a short one does not cut short those before it", async () => {
    for (const amount of [1, 2]) await expectAllowed(payment(amount));
    await setWindow(1);
    await expectAllowed(payment(3));
    await setWindow(WINDOW);
    wait(1);
    expect(await repeatsAmong([1, 2, 3])).toEqual([1, 2]);
  });

  it.each([{}, { ref: "7" }])("to none, the same payment again does not replace the first (%#)", async (label) => {
    await expectAllowed(payment(1));
    await setWindow(0);
    await expectAllowed({ ...payment(1), ...label });
    await setWindow(WINDOW);
    expect(await isRepeat(payment(1))).toBe(true);
  });
});

it("lastPaid has nothing for a payment that was never made", async () => {
  await expectAllowed(payment(1));
  expect(await lastPaid(payment(2))).toEqual({ time: 0, blockNumber: 0, entry: 0 });
});
