import { zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { RIGHTS } from "../../src/core/terms.ts";
import {
  approve,
  balanceOf,
  basket,
  expectAllowed,
  expectReasons,
  expectRevert,
  issue,
  payment,
  setLimits,
  setMandate,
} from "../support/contracts/actions.ts";
import {
  allowUnlisted,
  budget,
  counters,
  edit,
  expectCause,
  expectOverBudget,
  newcomer,
  outsider,
  setBudgets,
  setConditions,
} from "../support/contracts/conditions.ts";
import {
  addresses,
  agent,
  AGENT_GRANT,
  alice,
  ALL_RIGHTS,
  bob,
  carol,
  classified,
  covenant,
  e18,
  governor,
  helper,
  issuer,
  lastEntry,
  listing,
  nvda,
  owner,
  reset,
  tsla,
  usd,
  usdc,
  usdt,
  vault,
} from "../support/contracts/world.ts";

beforeEach(reset);

const toOutsider = (dollars, changes) => payment(dollars, { to: outsider, ...changes });
const expectRefused = (to) => expectReasons(payment(1, { to }), ["PayeeNotAllowed"]);

describe("an unlisted payee", () => {
  it("is denied by default, whatever cap and budget there are", async () => {
    await expectRefused(outsider);
    await setConditions({ unlistedPerPayment: usd(100) });
    await setBudgets(budget("unlisted", "day", 100));
    await expectRefused(outsider);
  });

  it("is paid where that is allowed, and stays unlisted", async () => {
    await allowUnlisted();
    await expectAllowed(toOutsider(7));
    expect(await balanceOf(usdc, outsider)).toBe(usd(7));
    await setConditions();
    await expectRefused(outsider);
  });

  it("is held until that very payment is approved, and a listed one is not", async () => {
    await allowUnlisted({ unlisted: "held" });
    const intent = toOutsider(7);
    await expectCause(intent, "ApprovalRequired", "UnlistedHeld");
    await approve(intent);
    expect((await expectAllowed(intent)).grounds.causes).toEqual(["UnlistedHeld"]);
    await expectCause(toOutsider(8), "ApprovalRequired", "UnlistedHeld");
    await expectAllowed(payment(7));
  });

  it.each(["allowed", "held"])(
    "that is %s shares one cap with the others, which no approval lifts",
    async (unlisted) => {
      await allowUnlisted({ unlisted, unlistedPerPayment: usd(10) });
      const [within, over] = [0n, 1n].map((more) =>
        basket([
          [alice, usd(80)],
          [outsider, usd(4)],
          [newcomer, usd(6) + more],
        ]),
      );
      for (const intent of [within, over]) await approve(intent);
      const causes = unlisted === "held" ? ["UnlistedCap", "UnlistedHeld"] : ["UnlistedCap"];
      expect((await expectReasons(over, ["NotionalExceeded"])).grounds.causes).toEqual(causes);
      await expectAllowed(within);
    },
  );

  it("is charged with the others, rounded up once on what left, and to a budget of its own", async () => {
    await allowUnlisted();
    await setBudgets(budget("payee", "day", 2, { account: outsider }), budget("unlisted", "day", 50));
    const payouts = [alice, outsider, newcomer].map((payee) => [payee, e18(1) + 1n]);
    await expectAllowed(basket(payouts, { token: usdt }));
    expect(await counters()).toEqual([usd(1) + 1n, usd(2) + 1n]);
    expect(await expectOverBudget(toOutsider(1))).toMatchObject({ slice: "payee", account: outsider });
    await usdc.send(issuer, "setTrick", newcomer, 1);
    await expectAllowed(
      basket([
        [outsider, 5n],
        [newcomer, usd(9)],
      ]),
    );
    expect(await counters()).toEqual([usd(1) + 6n, usd(2) + 6n]);
  });

  it("must be in the grant's scope, and in its ancestors'", async () => {
    await allowUnlisted();
    const child = await issue(agent, AGENT_GRANT, helper);
    await edit(owner, AGENT_GRANT, agent, { rights: ALL_RIGHTS - RIGHTS.anyPayee, payees: [outsider] });
    await expectAllowed(toOutsider(1));
    await expectRefused(newcomer);
    await expectReasons(payment(1, { to: newcomer, grant: child }), ["PayeeNotAllowed"], { from: helper });
  });

  it("is never zero, the Vault, the Covenant, a token that was ever classified, or a delisted payee", async () => {
    await allowUnlisted();
    await setMandate({ payees: [alice], tokens: [listing(usdc)] });
    await covenant.send(owner, "classifyTokens", [classified(tsla, "none")]);
    for (const to of [zeroAddress, bob, ...[vault, covenant, usdc, nvda, tsla].map(({ address }) => address)]) {
      await expectRefused(to);
    }
  });

  it("is told apart from a listed and a delisted payee by `standingOf`", async () => {
    await setMandate({ payees: [alice] });
    const standings = await Promise.all([outsider, alice, bob].map((payee) => covenant.read("standingOf", payee)));
    expect(standings).toEqual([0, 1, 2]);
  });
});

describe("addPayee", () => {
  const addPayee = (payee) => covenant.send(governor, "addPayee", payee);

  it("lists one more, in its place, and a waiting hold survives", async () => {
    await setLimits({ approvalAbove: usd(10) }, { payees: [alice, carol] });
    const waiting = payment(20);
    await expectReasons(waiting, ["ApprovalRequired"]);
    for (const payee of [outsider, bob]) await addPayee(payee);
    expect(lastEntry()).toMatchObject({ kind: "PayeeAdded", payee: bob });
    expect((await covenant.read("mandate")).payees).toEqual([alice, bob, carol, outsider]);
    await approve(waiting);
    for (const intent of [waiting, toOutsider(1), payment(1, { to: bob })]) await expectAllowed(intent);
  });

  it("takes the payee out of the unlisted ones' cap and budget, and the next mandate delists it", async () => {
    await allowUnlisted({ unlistedPerPayment: 0n });
    await setBudgets(budget("unlisted", "day", 0));
    await addPayee(outsider);
    await expectAllowed(toOutsider(50));
    await setMandate();
    await expectRefused(outsider);
  });

  it("refuses what a mandate could not list", async () => {
    for (const payee of [zeroAddress, alice, vault.address, covenant.address, usdc.address]) {
      await expectRevert(addPayee(payee), `BadListing(${payee})`);
    }
    await setMandate({ payees: addresses(BOUNDS.payees - 1) });
    await addPayee(outsider);
    await expectRevert(addPayee(newcomer), "OutOfBounds(payees)");
  });
});
