import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { accountSigner } from "../../src/chain/signer.ts";
import { callOf, deployContract } from "../../src/chain/transact.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { pay, submit } from "../../src/client/intent/send.ts";
import { planChange } from "../../src/client/governance/changes.ts";
import { proposalSchema } from "../../src/client/governance/proposal.ts";
import { voteCall } from "../../src/client/governance/voting.ts";
import { approveCall, findHold, submissionOf } from "../../src/client/hold/holds.ts";
import { readStatus } from "../../src/client/covenant/status.ts";
import { RULES_HASH } from "../../src/core/guard-rules.ts";
import { readJson, writeJson } from "../../src/files/index.ts";
import { carry, seatCouncil } from "../../src/sandbox/council.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();
const cwd = scratchFolder();
const govern = (words, input = "") => sandbox.cli(["govern", ...words.split(" ")], { cwd, input });
const status = () => readStatus(sandbox.connection);
const spend = (usd) => pay(sandbox.connection, sandbox.as("agent"), { payouts: [{ payee: "vendor-01", usd }] });
const make = async (request) =>
  send(sandbox.connection, sandbox.as("owner"), await planChange(sandbox.connection, request));
const expectRefused = ({ status, json }, exit, code) => expect([status, json.error.code]).toEqual([exit, code]);

/** A repeat of a payment, held and then approved. */
async function approvedPayment() {
  const { connection } = sandbox;
  await spend("30");
  const hold = await findHold(connection, (await spend("30")).intent);
  await send(connection, sandbox.as("owner"), approveCall(connection, hold.intent));
  return () => submit(connection, sandbox.as("agent"), submissionOf(hold));
}

async function expectLoweredTo40(sendApproved) {
  expect((await spend("41")).reasons).toEqual(["NotionalExceeded"]);
  expect((await sendApproved()).reasons).toContain("StaleMandateVersion");
  expect((await spend("40")).outcome).toBe("allowed");
}

/** A council that is the guardian, and no longer the governor. */
async function seatGuardian(kind) {
  const { connection } = sandbox;
  const { address } = await seatCouncil(connection, kind);
  await carry(connection, { change: "guardian", account: address });
  await carry(connection, { change: "offer", role: "governor", account: "owner" });
  await make({ change: "accept", role: "governor" });
}

describe("a Safe", () => {
  it("lowers a limit with two votes of three, and the next payment and earlier approvals follow it", async () => {
    expect((await govern("council safe --json")).json).toMatchObject({ kind: "safe", threshold: 2 });
    const sendApproved = await approvedPayment();
    const { file, id, changes, state } = (await govern("limits --per-action 40 --json")).json;
    expect([state, changes.map(({ text }) => text)]).toEqual(["voting", ["Per action: from $100 to $40 (tighter)"]]);

    const first = await govern(`vote ${file} --as council-3`, "y\n");
    expect(first.stderr).toContain("Per action: from $100 to $40");
    expect(first.stdout).toContain("Votes: council-3. It needs 1 more vote.");
    expectRefused(await govern(`execute ${file} --as council-3 --yes --json`), 1, "TOO_FEW_VOTES");

    // Another member, on another machine, has no file.
    expect((await sandbox.cli(["govern", "status", "--json"])).json.proposals).toMatchObject([{ id, votesNeeded: 1 }]);
    expect((await govern(`vote ${id} --as council-1 --yes --json`)).json.state).toBe("ready");
    expect((await status()).limits.perActionUsd).toBe("100");
    expect((await govern(`execute ${id} --as stranger --yes --json`)).json).toMatchObject({ state: "closed", changes });
    await expectLoweredTo40(sendApproved);
  });

  it("takes a whole mandate, and writes it for the Transaction Builder", async () => {
    const council = await seatCouncil(sandbox.connection, "safe");
    const { mandate } = await status();
    writeJson(join(cwd, "mandate.json"), { ...mandate, trading: { ...mandate.trading, tickers: ["NVDA", "AAPL"] } });
    expect((await govern("mandate mandate.json --out proposal.json")).stdout).toContain("Stocks: removes AMZNB");

    const batch = (await govern("export proposal.json --json")).json;
    expect(batch).toMatchObject({ chainId: "31337", meta: { createdFromSafeAddress: council.address } });
    await sandbox.anvil.impersonateAccount(council);
    // A snapshot does not undo it, and the next Safe has the same address.
    onTestFinished(() => sandbox.anvil.stopImpersonatingAccount(council));
    await sandbox.anvil.setBalance({ ...council, value: 10n ** 18n });
    await send(sandbox.connection, accountSigner(sandbox.connection.node, council.address), batch.transactions[0]);
    expect((await status()).mandate.trading.tickers).toEqual(["AAPL", "NVDA"]);
  });

  it("makes sales free between the owner's permit and the owner's grant", async () => {
    await seatCouncil(sandbox.connection, "safe");
    const { mandate: old } = await status();
    const agents = [{ name: "bot", address: sandbox.deployment.accounts.relayer }];
    const mandate = { ...old, version: 2, trading: { ...old.trading, sales: "free" }, agents };
    writeJson(join(cwd, "free.json"), mandate);
    const asOwner = () => sandbox.cli("mandate apply free.json --only owner --yes --json".split(" "), { cwd });
    await expect(planChange(sandbox.connection, { change: "mandate", mandate })).rejects.toThrow("--only owner");
    expect((await asOwner()).json.txs).toHaveLength(1);
    expectRefused(await asOwner(), 2, "OUT_OF_TURN");
    await carry(sandbox.connection, { change: "mandate", mandate });
    await asOwner();
    expect(await status()).toMatchObject({ mandate: { trading: { sales: "free" } }, grants: { length: 3 } });

    expect((await govern("free-sales off --yes")).stderr).toContain("Sales: from free to held for approval");
    expect((await status()).mandate.trading.sales).toBe("ask");
  });

  it("freezes as the guardian, which has no key to do it with", async () => {
    const { connection } = sandbox;
    await seatGuardian("safe");
    const keyless = await sandbox.cli(["freeze", "--as", "guardian"]);
    expect([keyless.status, keyless.stderr]).toEqual([
      2,
      expect.stringContaining("`govern` if the guardian is a council"),
    ]);

    const { file, id, changes } = (await govern("freeze --json")).json;
    expect(changes).toMatchObject([{ effect: "tighter", text: "Frozen by the guardian: from no to yes" }]);
    const proposal = readJson(join(cwd, file), proposalSchema);
    for (const member of ["council-1", "council-2"]) {
      await send(connection, sandbox.as(member), await voteCall(connection, proposal));
    }
    expect((await status()).frozenBy).toEqual([]);
    await govern(`execute ${id} --as stranger --yes`);
    expect((await status()).frozenBy).toEqual(["guardian"]);
    await expect(planChange(connection, { change: "freeze" })).rejects.toMatchObject({ code: "NO_CHANGE" });
  });
});

describe("a timelock", () => {
  it("lowers a limit after its delay, and the next payment and earlier approvals follow it", async () => {
    await seatCouncil(sandbox.connection, "timelock");
    const { file, id } = (await govern("limits --per-action 40 --json")).json;
    expect((await govern(`vote ${file} --as council-2 --yes --json`)).json.state).toBe("waiting");
    expectRefused(await govern(`execute ${id} --as council-1 --yes --json`), 1, "NOT_READY");
    const sendApproved = await approvedPayment();
    expect((await govern(`execute ${id} --as council-1 --skip-delay --yes`)).stdout).toContain("Executed.");
    await expectLoweredTo40(sendApproved);
  });

  it("lists what is scheduled, and cancels it", async () => {
    await seatCouncil(sandbox.connection, "timelock");
    await send(sandbox.connection, sandbox.as("guardian"), covenantCall(sandbox.connection, "freeze", []));
    const { file } = (await govern("unfreeze --json")).json;
    const { transactions } = (await govern(`vote ${file} --unsigned --json`)).json;
    await send(sandbox.connection, sandbox.as("council-1"), transactions[0]);
    expect((await govern("status")).stdout).toMatch(/Frozen by the guardian: from yes to no[^]*It waits until/);
    expect((await govern(`cancel ${file} --as council-3 --yes --json`)).json).toMatchObject({ state: "voting" });
    expect((await govern(`show ${file}`)).stdout).toContain("It needs 1 vote.");
  });

  it("disables the Guard as the guardian, after its delay", async () => {
    await seatGuardian("timelock");
    await make({ change: "guard", guard: { account: "guard", rulesHash: RULES_HASH } });
    const { file, id } = (await govern("disable-guard --json")).json;
    await govern(`vote ${file} --as council-1 --yes`);
    expect((await status()).guardDisabled).toBe(false);
    await govern(`execute ${id} --as council-1 --skip-delay --yes`);
    expect((await status()).guardDisabled).toBe(true);
  });
});

describe("a key", () => {
  it("sets the owner's own limits, after asking, and the governor cannot pass them", async () => {
    expectRefused(await govern("own-limits --per-action 20 --json", "n\n"), 2, "NOT_CONFIRMED");
    expect((await status()).limits.perActionUsd).toBe("100");
    await govern("own-limits --per-action 20 --approval-above 15 --yes");
    const raised = await govern("limits --per-action 900 --approval-above none --expires 2027-06-01 --yes --json");
    expect(raised.json.notes[0]).toMatch(/owner's own limit is lower.*\$20/);
    expect(await status()).toMatchObject({
      limits: { perActionUsd: "20", approvalAboveUsd: "15", perDayUsd: "500" },
      mandate: { limits: { perActionUsd: "900", expires: "2027-06-01T00:00:00Z" } },
    });
  });

  it("hands the owner's role on in two steps, and warns that the governor's stays behind", async () => {
    const { owner, stranger } = sandbox.deployment.accounts;
    expect((await govern("owner stranger --yes")).stderr).toContain("The old owner stays the governor");
    expect((await status()).roles.owner).toBe(owner);
    await govern("accept owner --yes");
    expect((await status()).roles).toMatchObject({ owner: stranger, governor: owner });
  });

  it("hands the governor's role on in two steps, and warns that it is for good", async () => {
    const { owner, stranger } = sandbox.deployment.accounts;
    expect((await govern("governor stranger --yes")).stderr).toContain("The owner cannot take it back");
    expect((await status()).roles.governor).toBe(owner);
    await govern("accept governor --yes");
    expect((await status()).roles).toMatchObject({ owner, governor: stranger });
  });

  it("takes prices from another oracle, and names its updater first", async () => {
    const { relayer } = sandbox.deployment.accounts;
    const oracle = await deployContract(sandbox.connection.node, sandbox.as("owner"), Oracle, [relayer]);
    expect((await govern(`oracle ${oracle.toLowerCase()} --yes`)).stderr).toContain(`to ${oracle}, updated by relayer`);
    expect((await sandbox.connection.read.status()).roles).toMatchObject({ oracle, updater: relayer });
  });

  it("clears a deficit, and the agents go on", async () => {
    const { connection, deployment } = sandbox;
    const { USDT } = deployment.tokens;
    await send(
      connection,
      sandbox.as("issuer"),
      callOf(USDT, StandInToken.abi, "seize", [deployment.vault, 10n ** 20n]),
    );
    await send(connection, sandbox.as("stranger"), covenantCall(connection, "checkSolvency", [USDT]));
    expect((await spend("5")).reasons).toEqual(["Deficit"]);
    expect((await govern("clear-deficit usdt --yes")).stderr).toContain("to 9900 USDT, accepting 100 USDT as lost");
    expect((await spend("5")).outcome).toBe("allowed");
  });

  it("sets a Guard, whose key the guardian then disables", async () => {
    await govern("guard guard --yes");
    expect((await status()).mandate.guard).toEqual({
      address: sandbox.deployment.accounts.guard,
      rulesHash: RULES_HASH,
    });
    await govern("disable-guard --yes");
    expect((await status()).guardDisabled).toBe(true);
    await make({ change: "guard", guard: null });
    expect((await spend("5")).outcome).toBe("allowed");
  });

  it("declassifies a token, and still amends the mandate that lists it", async () => {
    await govern("classify USDC none --yes");
    await make({ change: "limits", limits: { actionsPerDay: 7 } });
    expect((await status()).mandate).toMatchObject({ stablecoins: ["USDT"], limits: { actionsPerDay: 7 } });
  });

  it.each([
    ["limits", 2, "USAGE"],
    ["clear-deficit USDT", 2, "NO_CHANGE"],
    [`oracle 0x${"1".repeat(40)}`, 2, "NOT_AN_ORACLE"],
    ["vote 0x12", 2, "UNKNOWN_PROPOSAL"],
  ])("refuses `govern %s` and changes nothing", async (words, exit, code) => {
    const { head } = await sandbox.connection.read.status();
    expectRefused(await govern(`${words} --yes --json`), exit, code);
    expect((await sandbox.connection.read.status()).head).toEqual(head);
  });
});
