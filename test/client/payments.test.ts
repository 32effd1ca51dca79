import { parseEther, parseUnits } from "viem";
import { describe, expect, test } from "vitest";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { chainTime } from "../../src/chain/node.ts";
import { callOf } from "../../src/chain/transact.ts";
import { currentMandate } from "../../src/client/mandate/current.ts";
import { DAY, HOUR, MINUTE, secondsOf } from "../../src/core/time.ts";
import * as covenant from "../../src/index.ts";
import { mintCall } from "../../src/sandbox/stand-ins.ts";
import { moved } from "../../src/scenarios/story.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();
const now = () => chainTime(sandbox.connection.node);
const status = () => covenant.readStatus(sandbox.connection);
const order = (payee, usd, more = {}) => ({ payouts: [{ payee, usd }], ...more });
const pay = (...words) => covenant.pay(sandbox.connection, sandbox.as("agent"), order(...words));
const preview = (...words) => covenant.previewPayment(sandbox.connection, sandbox.as("agent").address, order(...words));
const sendAs = (actor, call) => covenant.send(sandbox.connection, sandbox.as(actor), call);

async function setLimits(limits) {
  const state = await covenant.readState(sandbox.connection);
  const mandate = currentMandate(sandbox.connection, state);
  const plan = await covenant.planMandate(sandbox.connection, state, {
    ...mandate,
    limits: { ...mandate.limits, ...limits },
  });
  for (const call of plan.transactions) await sendAs("owner", call);
}

describe("the daily cap", () => {
  test("spent just before midnight, it denies just after and allows 25 hours later", async () => {
    const midnight = (Math.floor((await now()) / DAY) + 1) * DAY;
    await sandbox.warpTo(midnight - 3 * MINUTE);
    for (const vendor of [1, 2, 3, 4, 5]) await pay(`vendor-0${vendor}`, "100");
    await sandbox.warpTo(midnight + 1);
    expect(await pay("vendor-01", "1")).toMatchObject({ reasons: ["DailyNotionalExceeded"], maxUsd: "0" });
    await sandbox.warpTo(midnight + 25 * HOUR);
    expect(await pay("vendor-01", "1")).toMatchObject({ outcome: "allowed", execution: "completed" });
  });

  test("a denial's maxUsd and retryAt are both exact", async () => {
    await setLimits({ perDayUsd: "150" });
    await pay("vendor-01", "60");
    await sandbox.warpTo((await now()) + 2 * HOUR);
    await pay("vendor-02", "50");

    const denial = await pay("vendor-03", "90");
    expect(denial).toMatchObject({ outcome: "denied", usd: "90", maxUsd: "40", unguardedUsd: "90" });
    expect(denial.explanations[0].message).toContain("$90 is more than the $40 left of the $150 for any 24 hours");
    expect((await preview("vendor-03", "40")).outcome).toBe("allowed");
    expect((await preview("vendor-03", "40.000001")).outcome).toBe("denied");

    const outcomeAt = async (time) => {
      await sandbox.anvil.setNextBlockTimestamp({ timestamp: BigInt(time) });
      return (await pay("vendor-03", "90")).outcome;
    };
    expect(await outcomeAt(secondsOf(denial.retryAt) - 1)).toBe("denied");
    expect(await outcomeAt(secondsOf(denial.retryAt))).toBe("allowed");
  });

  test("lowered below what is spent, it leaves nothing; raised again, it leaves the difference", async () => {
    await setLimits({ perActionUsd: "70", perDayUsd: "100" });
    await pay("vendor-01", "70");
    await setLimits({ perActionUsd: "40", perDayUsd: "40" });
    expect((await status()).left.dayUsd).toBe("0");
    expect((await pay("vendor-02", "1")).reasons).toEqual(["DailyNotionalExceeded"]);
    await setLimits({ perDayUsd: "90" });
    expect((await status()).left.dayUsd).toBe("20");
  });

  test.each([
    ["USDT", 18],
    ["USDC", 6],
  ])("fifty dollars of %s moves 50 with %i decimals, and uses a cap of fifty up exactly", async (token, decimals) => {
    const { tokens, vault } = sandbox.deployment;
    await sendAs("issuer", mintCall(tokens.USDC, vault, 100_000_000n));
    await setLimits({ perActionUsd: "50", perDayUsd: "50" });
    const { changes } = await moved(sandbox, () => pay("vendor-01", "50", { token }));
    const amount = parseUnits("50", decimals);
    expect(changes).toEqual({ [`vault ${token}`]: -amount, [`vendor-01 ${token}`]: amount });
    expect((await status()).left.dayUsd).toBe("0");
  });
});

test("a token that does not say its decimals is an error, not a default", async () => {
  await expect(pay("vendor-01", "5", { token: sandbox.deployment.oracle })).rejects.toThrow(
    "does not report its decimals",
  );
});

test("a denial carries every rule that failed", async () => {
  const { reasons, explanations, retryAt } = await pay("vendor-06", "20000");
  expect(reasons).toEqual([
    "PayeeNotAllowed",
    "NotionalExceeded",
    "DailyNotionalExceeded",
    "BudgetExceeded",
    "InsufficientFunds",
  ]);
  expect(explanations.map(({ reason }) => reason)).toEqual(reasons);
  expect(retryAt).toBeNull();
});

test("a basket is sorted and merged, and a blocked payee is neither paid nor charged", async () => {
  const { tokens, payees } = sandbox.deployment;
  await sendAs("issuer", callOf(tokens.USDT, StandInToken.abi, "setBlocked", [payees["vendor-02"], true]));
  const payouts = ["vendor-03", "vendor-02", "VENDOR-01", payees["vendor-03"]].map((payee) => ({ payee, usd: "5" }));
  const { result, changes } = await moved(sandbox, () =>
    covenant.pay(sandbox.connection, sandbox.as("agent"), { payouts }),
  );
  expect(result.execution).toBe("partial");
  expect(changes).toEqual({
    "vault USDT": -parseEther("15"),
    "vendor-01 USDT": parseEther("5"),
    "vendor-03 USDT": parseEther("10"),
  });
  expect((await status()).spent.dayUsd).toBe("15");
});

describe("a retry after a lost reply", () => {
  test("is held as a Repeat that points to the first payment, until the window has passed", async () => {
    const first = await pay("vendor-01", "5");
    await sandbox.warpTo((await now()) + MINUTE);
    const { result: retry, changes } = await moved(sandbox, () => pay("vendor-01", "5"));
    expect(retry).toMatchObject({ outcome: "held", reasons: ["Repeat"], repeatOf: first.tx });
    expect(changes).toEqual({});
    expect((await status()).spent.dayUsd).toBe("5");

    await sandbox.warpTo(secondsOf(retry.retryAt));
    expect((await pay("vendor-01", "5")).outcome).toBe("allowed");
  });

  test("is paid once when the owner approves it, however often it is submitted", async () => {
    const { connection } = sandbox;
    await pay("vendor-01", "5");
    const held = await covenant.findHold(connection, (await pay("vendor-01", "5")).intent);
    const submit = () => covenant.submit(connection, sandbox.as("agent"), covenant.submissionOf(held));
    expect((await submit()).outcome).toBe("held");

    await sendAs("owner", covenant.approveCall(connection, held.intent));
    expect((await submit()).execution).toBe("completed");
    expect((await submit()).reasons).toContain("AlreadyUsed");
    expect(await status()).toMatchObject({ spent: { dayUsd: "10" }, holds: [] });
  });
});
