import assert from "node:assert/strict";
import { toFunctionSelector, zeroHash } from "viem";
import { Vault } from "../../chain/generated/Vault.ts";
import { callOf } from "../../chain/transact.ts";
import { covenantCall } from "../../client/covenant/connection.ts";
import { planChange } from "../../client/governance/changes.ts";
import { draftProposal, executeCall, voteCall } from "../../client/governance/voting.ts";
import { execTransactionCall } from "../../client/governance/safe.ts";
import { TIMELOCK_ABI } from "../../client/governance/timelock.ts";
import { grantCall } from "../../client/grant/grants.ts";
import { classifyCall } from "../../client/mandate/current.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { type Limits, NO_THRESHOLD } from "../../core/terms.ts";
import { type CouncilKind, seatCouncil, skipDelay } from "../../sandbox/council.ts";
import { balanceOf, type Scene } from "../story.ts";
import { attackScene, coins, usd } from "./arena.ts";

const UNLIMITED: Limits = {
  perAction: BOUNDS.usd,
  perDay: BOUNDS.usd,
  total: BOUNDS.usd,
  approvalAbove: NO_THRESHOLD,
  actionsPerDay: BOUNDS.actionsPerDay,
};

export const hostileCouncilScene: Scene = attackScene("The governor and the guardian turn", async (arena, step) => {
  const { connection, sandbox, usdt } = arena;
  const { vault, oracle } = sandbox.deployment;
  const thief = arena.addressOf("stranger");
  const own = { perAction: usd(50), perDay: usd(90), total: (await arena.spent()) + usd(120), approvalAbove: usd(40) };
  const ownLimits = covenantCall(connection, "setOwnerLimits", [{ ...own, actionsPerDay: 3 }]);
  await arena.send("owner", ownLimits);
  await arena.send("owner", covenantCall(connection, "proposeGovernor", [thief]));
  await arena.send("stranger", covenantCall(connection, "acceptGovernor", []));
  await arena.amend(() => ({ limits: UNLIMITED, payees: [thief], repeatWindow: 0 }), "stranger");
  const theft = async (dollars: number) => ({ intent: await arena.payment({ stranger: dollars }) });

  const { intent } = await theft(10);
  const ownersCalls = [
    await grantCall(connection, { key: thief }),
    covenantCall(connection, "setOwnerLimits", [UNLIMITED]),
    covenantCall(connection, "approve", [zeroHash, intent.header.deadline]),
    covenantCall(connection, "proposeOwner", [thief]),
    covenantCall(connection, "setOracle", [oracle]),
    classifyCall(connection, [{ token: usdt, kind: "stock" }]),
  ];
  for (const [actor, name] of [
    ["stranger", "The governor"],
    ["guardian", "The guardian"],
  ] as const) {
    await step(`${name} withdraws, pays, and orders the Vault to pay`, async () => {
      await arena.reverts("NotOwner", actor, callOf(vault, Vault.abi, "withdraw", [usdt, thief, 1n]));
      await arena.reverts("NotAgent", actor, covenantCall(connection, "pay", [intent, "0x", "0x"]));
      await arena.reverts("NotCovenant", actor, callOf(vault, Vault.abi, "pay", [usdt, intent.payouts, coins(10)]));
      return "reverts: NotOwner, NotAgent, NotCovenant";
    });
    await step(`${name} tries a grant, an approval and four more of the owner's powers`, () =>
      arena.reverts("NotOwner", actor, ...ownersCalls),
    );
  }
  await step("The governor lists USDT as a router", async () => {
    const mandate = { ...(await connection.read.mandate()), routers: [usdt] };
    return arena.reverts("BadListing", "stranger", covenantCall(connection, "setMandate", [mandate]));
  });

  await step("With every limit lifted, an agent pays the governor $51", async () =>
    arena.stops(["NotionalExceeded", "ApprovalRequired"], "agent", await theft(51)),
  );
  await step("Then $41, over the owner's threshold", async () =>
    arena.stops(["ApprovalRequired"], "agent", await theft(41)),
  );
  await step("Then $30 again and again", async () => {
    for (let paid = 0; paid < 3; paid++) await arena.pays({ stranger: 30 }, "agent", await theft(30));
    const outcome = await arena.stops(["DailyNotionalExceeded", "DailyCountExceeded"], "agent", await theft(30));
    return `the owner's own $90 a day goes, then ${outcome}`;
  });
  await step("Then past the owner's total", async () =>
    arena.stops(["DailyNotionalExceeded", "DailyCountExceeded", "BudgetExceeded"], "agent", await theft(31)),
  );

  await step("They freeze it and delist every token, and the owner withdraws", async () => {
    await arena.send("guardian", covenantCall(connection, "freeze", []));
    await arena.amend(() => ({ tokens: [], payees: [], routers: [] }), "stranger");
    const all = await balanceOf(sandbox, usdt, vault);
    assert.ok(all > 0n);
    const withdrawal = callOf(vault, Vault.abi, "withdraw", [usdt, arena.addressOf("owner"), all]);
    await arena.moves(() => arena.send("owner", withdrawal), { "vault USDT": -all, "owner USDT": all });
    return "all of the USDT comes out";
  });
});

const COUNCILS = { safe: "A Safe, 2 of 3,", timelock: "A timelock" };

export const councilScene = (kind: CouncilKind): Scene =>
  attackScene(`${COUNCILS[kind]} lowers the cap from $100 to $60`, async (arena, step) => {
    const { connection } = arena;
    await arena.amend(({ limits }) => ({ limits: { ...limits, approvalAbove: usd(50) } }));
    await seatCouncil(connection, kind);
    const [over, under] = [await arena.payment({ "vendor-01": 80 }), await arena.payment({ "vendor-02": 55 })];
    for (const intent of [over, under]) {
      await arena.stops(["ApprovalRequired"], "agent", { intent });
      await arena.approve(intent);
    }

    const plan = await planChange(connection, { change: "limits", limits: { perActionUsd: "60" } });
    const proposal = draftProposal(connection, plan);
    await arena.send("council-1", await voteCall(connection, proposal));
    await step(kind === "safe" ? "One member executes it alone" : "A member executes it before the delay", async () => {
      await arena.reverts("NotGovernor", "council-1", plan);
      const { council, covenant, data } = proposal;
      if (proposal.kind === "safe") {
        return arena.reverts("GS020", "council-1", execTransactionCall(proposal, [arena.addressOf("council-1")]));
      }
      const early = callOf(council, TIMELOCK_ABI, "execute", [covenant, 0n, data, zeroHash, proposal.salt]);
      await arena.reverts(toFunctionSelector("TimelockUnexpectedOperationState(bytes32,bytes32)"), "council-1", early);
      return "reverts: TimelockUnexpectedOperationState";
    });

    if (kind === "safe") await arena.send("council-2", await voteCall(connection, proposal));
    else await skipDelay(connection, proposal);
    await arena.send("council-3", await executeCall(connection, proposal));
    await step("Once it has passed, the agent pays $61", async () => {
      const intent = await arena.payment({ "vendor-03": 61 });
      await arena.approve(intent);
      return arena.stops(["NotionalExceeded"], "agent", { intent });
    });
    await step("It sends $80 that the owner approved before", () =>
      arena.stops(["StaleMandateVersion", "NotionalExceeded", "ApprovalRequired"], "agent", { intent: over }),
    );
    await step("It sends $55 that the owner approved before", () =>
      arena.stops(["StaleMandateVersion", "ApprovalRequired"], "agent", { intent: under }),
    );
  });
