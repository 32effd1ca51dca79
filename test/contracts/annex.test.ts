import { numberToHex } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { blank, callFor, expectRevert, payment, status } from "../support/contracts/actions.ts";
import { rpc, transact } from "../support/contracts/chain.ts";
import { NO_PAST } from "../support/contracts/conditions.ts";
import {
  classified,
  covenant,
  create,
  grantTerms,
  issuer,
  MANDATE,
  oracle,
  owner,
  reset,
  shared,
  stranger,
  usdc,
} from "../support/contracts/world.ts";

beforeEach(reset);

const changers = covenant.abi.filter(
  ({ type, stateMutability }) => type === "function" && stateMutability === "nonpayable",
);

/** Calls that would change a Covenant, if the right sender made them. */
const ARGUMENTS = {
  acceptOwner: [],
  acceptGovernor: [],
  acceptEnrolment: [],
  importPast: [{ ...NO_PAST, governor: stranger.address }],
  setMandate: [MANDATE],
  classifyTokens: [[classified(usdc, "stablecoin")]],
  issueGrant: [0, grantTerms(stranger)],
  proposeOwner: [stranger.address],
  checkSolvency: [usdc.address],
  rescue: [usdc.address],
  multicall: [[covenant.encode("proposeOwner", stranger.address)]],
  relay: [[{ data: covenant.encode(...callFor(payment(1))), gas: 500_000 }]],
};

describe("a call straight to the Annex", () => {
  it.each(changers.map(({ name, inputs }) => [name, ARGUMENTS[name] ?? inputs.map(blank)]))(
    "of %s writes no storage and emits nothing, whoever makes it",
    async (name, args) => {
      await usdc.send(issuer, "mint", shared.Annex, 7n);
      // The issuer deployed it.
      for (const from of [issuer, owner, stranger]) {
        const call = {
          from: from.address,
          to: shared.Annex,
          data: covenant.encode(name, ...args),
          gas: numberToHex(5_000_000),
        };
        const options = { disableMemory: true, disableStack: true, disableStorage: true };
        const { failed, structLogs } = await rpc("debug_traceCall", call, "latest", options);
        expect(structLogs.length).toBeGreaterThan(0);
        expect(failed ? [] : structLogs.filter(({ op }) => /^(SSTORE|LOG|CREATE|SELFDESTRUCT)/.test(op))).toEqual([]);
      }
    },
  );
});

describe("a call to the Covenant", () => {
  it("of a function that it lacks reverts, and it takes no coin", async () => {
    for (const data of ["0x", "0x12345678"]) {
      await expectRevert(transact({ from: owner, to: covenant.address, data }), "Reverted");
    }
    const call = { from: owner.address, to: covenant.address, data: covenant.encode("freeze") };
    await rpc("eth_call", call);
    await expect(rpc("eth_call", { ...call, value: "0x1" })).rejects.toThrow(/revert/);
  });

  it("touches no other Covenant that shares the code", async () => {
    const [other, before] = [await create("Covenant", stranger.address, oracle.address), await status()];
    await other.send(stranger, "freeze");
    expect(await status()).toEqual(before);
    await expectRevert(covenant.send(stranger, "freeze"), "NotGuardian");
  });
});
