// Names on the record, batches and the rescue of tokens; and what version 1 says to each.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { erc20Abi, parseEther } from "viem";
import { describe, expect, it } from "vitest";
import { callOf } from "../../src/chain/transact.ts";
import { submitBatch } from "../../src/client/intent/batches.ts";
import { connect, send } from "../../src/client/covenant/connection.ts";
import { pay, submit } from "../../src/client/intent/send.ts";
import { planRescue } from "../../src/client/vault/funds.ts";
import { editGrant, rotateGrant } from "../../src/client/grant/changes.ts";
import { issueGrant, readGrant } from "../../src/client/grant/grants.ts";
import { buildPayment, buildTrade, distantNonce } from "../../src/client/intent/build.ts";
import { planName } from "../../src/client/name/naming.ts";
import { readStatus } from "../../src/client/covenant/status.ts";
import { signIntent } from "../../src/client/intent/submit.ts";
import { writeJson } from "../../src/files/index.ts";
import { balanceOf, moved } from "../../src/scenarios/story.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { version1World } from "../support/version1.ts";
import { buying, paying, rulesOn } from "./rules.ts";

const sandbox = useSandbox();
const { asOwner, act, setBudgets, setConditions } = rulesOn(sandbox);
const vendor = (number) => sandbox.deployment.payees[`vendor-0${number}`];

async function signed(request, actor = "agent", connection = sandbox.connection) {
  const agent = sandbox.as(actor);
  const intent = await (request.payouts ? buildPayment : buildTrade)(connection, agent.address, {
    ...request,
    nonce: distantNonce(),
  });
  return signIntent(connection, agent, intent);
}

describe("names", () => {
  it("resolves them with no deployment file, and follows one that moves after connecting", async () => {
    const bare = await connect({ covenant: sandbox.deployment.covenant, rpc: [sandbox.url] });
    const paid = async () => (await pay(bare, sandbox.as("agent"), paying("figma", "3"))).payouts[0];
    await asOwner("setName", [vendor(1), "Figma"]);
    expect(await paid()).toMatchObject({ payee: vendor(1), name: "Figma", paid: true });
    await asOwner("setName", [vendor(2), "Figma"]);
    expect(await paid()).toMatchObject({ payee: vendor(2), name: "Figma", paid: true });
    await pay(bare, sandbox.as("agent"), paying("figma", "3"));
    const { holds } = await readStatus(bare);
    expect(holds[0].description).toEqual([`Pay 3 USDT to Figma (${vendor(2)})`]);
  });

  it("refuses a name that the file gives to another address, and does not show it for that one", async () => {
    await asOwner("setName", [vendor(2), "VENDOR-01"]);
    await expect(act(paying("vendor-01", "1"))).rejects.toMatchObject({
      code: "NAME_CONFLICT",
      message: expect.stringContaining(`is ${vendor(2)} on the record, and ${vendor(1)} in the deployment file`),
    });
    expect((await act(paying(vendor(1), "1"))).payouts[0].name).toBe(vendor(1));
  });

  it("gives, moves, lists and removes them from the command line, and keeps its own file in step", async () => {
    const move = ["name", "set", "vendor-01", vendor(2), "--json"];
    expect((await sandbox.cli(move, { input: "n\n" })).json.error.code).toBe("NOT_CONFIRMED");
    expect((await sandbox.cli([...move, "--yes"])).json).toMatchObject({ account: vendor(2), movedFrom: vendor(1) });
    expect(JSON.parse(readFileSync(sandbox.file, "utf8")).payees["vendor-01"]).toBe(vendor(2));
    expect((await sandbox.cli(["name", "list", "--json"])).json.names).toContainEqual({
      account: vendor(2),
      name: "vendor-01",
    });
    expect((await sandbox.cli(["name", "remove", "Vendor-01"])).status).toBe(0);
    expect((await sandbox.connection.read.names()).map(({ account }) => account)).not.toContain(vendor(2));
  });

  it.each(["", " ", "0xFigma", "Fig\u200Bma", "a\nb", "é".repeat(33)])("refuses the name %j", async (name) => {
    await expect(planName(sandbox.connection, vendor(1), name)).rejects.toMatchObject({ code: "BAD_NAME" });
  });
});

describe("batches", () => {
  const relay = (batch, actor = "relayer") => submitBatch(sandbox.connection, sandbox.as(actor), batch);

  it("gives each intent its own outcome, and leaves a skipped one unused", async () => {
    await setConditions({ unlisted: "held", unlistedPerPayment: 5_000_000n });
    await setBudgets(["payee", "45", "month", "vendor-01"]);
    const [first, tooLate, other] = [
      await signed(paying("vendor-01", "40")),
      await signed(paying("vendor-01", "6")),
      await signed(paying("vendor-02", "7"), "wallet"),
    ];
    const batch = [
      first,
      first,
      tooLate,
      await signed(paying("vendor-03", "101")),
      { ...(await signed(paying("vendor-04", "1"))), signature: other.signature },
      await signed(paying("vendor-06", "2")),
      other,
      await signed(buying("NVDAB", "10")),
    ];
    // Sent by the agent itself, whose own denial would otherwise be recorded.
    const { result, changes } = await moved(sandbox, () => relay(batch, "agent"));
    expect(
      result.intents.map(({ decision, skipped }) => [
        skipped?.code,
        decision?.reasons[0],
        decision?.execution,
        decision?.tx,
      ]),
    ).toEqual([
      [undefined, undefined, "completed", result.tx],
      ["RELAY_REFUSED", "AlreadyUsed", undefined, undefined],
      ["RELAY_REFUSED", "BudgetExceeded", undefined, undefined],
      ["RELAY_REFUSED", "NotionalExceeded", undefined, undefined],
      ["NOT_AGENT", undefined, undefined, undefined],
      [undefined, "ApprovalRequired", undefined, result.tx],
      [undefined, undefined, "completed", result.tx],
      [undefined, undefined, "completed", result.tx],
    ]);
    expect(changes["vault USDT"]).toBe(-parseEther("57"));
    expect((await relay([first, other])).tx).toBeNull();
    await setBudgets();
    expect((await submit(sandbox.connection, sandbox.as("relayer"), tooLate)).execution).toBe("completed");
  });

  it("carries 64, and refuses more", async () => {
    const mandate = await sandbox.connection.read.mandate();
    await asOwner("setMandate", [{ ...mandate, limits: { ...mandate.limits, actionsPerDay: 64 } }]);
    const { intent } = await signed(paying("vendor-01", "1"));
    const batch = await Promise.all(
      Array.from({ length: 64 }, (_, index) =>
        signIntent(sandbox.connection, sandbox.as("agent"), {
          ...intent,
          header: { ...intent.header, nonce: distantNonce() },
          payouts: [{ payee: vendor(1), amount: BigInt(index + 1) }],
        }),
      ),
    );
    await expect(relay([...batch, batch[0]])).rejects.toMatchObject({ code: "BAD_BATCH" });
    const { result, changes } = await moved(sandbox, () => relay(batch));
    expect([result.intents.filter(({ skipped }) => skipped), changes["vendor-01 USDT"]]).toEqual([
      [],
      (64n * 65n) / 2n,
    ]);
  });

  it("submits several files, and exits 1 where one is skipped", async () => {
    const cwd = scratchFolder();
    writeJson(join(cwd, "a.json"), await signed(paying("vendor-01", "5")));
    writeJson(join(cwd, "b.json"), await signed(paying("vendor-06", "5")));
    const { status, stdout } = await sandbox.cli(["submit", "a.json", "b.json"], { cwd });
    expect(stdout).toMatch(/^a\.json: Allowed: \$5\n.*^b\.json: Skipped\. Would be denied: \$5\n {2}PayeeNotAllowed/ms);
    expect(status).toBe(1);
  });
});

it("lets anyone move tokens that were sent to the Covenant into the Vault", async () => {
  const { connection, deployment } = sandbox;
  const { covenant, vault, tokens } = deployment;
  await expect(planRescue(connection, "USDC")).rejects.toMatchObject({ code: "NOTHING_TO_DO" });
  await send(connection, sandbox.as("owner"), callOf(tokens.USDC, erc20Abi, "transfer", [covenant, 12_500_000n]));
  expect((await sandbox.cli(["rescue", "usdc", "--as", "stranger"])).stdout).toContain(
    "Moved 12.5 USDC into the Vault.",
  );
  expect(await balanceOf(sandbox, tokens.USDC, vault)).toBe(12_500_000n);
});

it("reads version 1 with nothing switched on, copies a grant's limits, and points to `upgrade` for the rest", async () => {
  const { connection } = await version1World(sandbox);
  const owner = sandbox.as("owner");
  expect(await pay(connection, sandbox.as("agent"), paying("vendor-01", "101"))).toMatchObject({
    causes: [],
    maxUsd: "100",
  });
  await pay(connection, sandbox.as("agent"), paying("vendor-01", "7"));
  expect(await readStatus(connection)).toMatchObject({
    contractVersion: 1,
    spent: { totalUsd: "7" },
    budgets: [],
    names: [],
    conditions: { zone: "UTC", hours: null, unlisted: "denied", sales: "charged" },
  });
  const { id } = await issueGrant(connection, owner, { key: "council-1", budgetUsd: "50" });
  expect(await readGrant(connection, id)).toMatchObject({
    follows: [],
    perAction: 50_000_000n,
    expiry: (await connection.read.mandate()).expiry,
  });

  const intent = await signed(paying("vendor-01", "1"), "agent", connection);
  for (const attempt of [
    () => issueGrant(connection, owner, { key: "council-2", budgets: { month: "5" } }),
    () => editGrant(connection, owner, id, { budgetUsd: "5" }),
    () => rotateGrant(connection, owner, id, "council-2"),
    () => planName(connection, vendor(1), "Figma"),
    () => planRescue(connection, "USDT"),
    () => submitBatch(connection, owner, [intent]),
  ]) {
    await expect(attempt()).rejects.toMatchObject({
      code: "NEEDS_UPGRADE",
      message: expect.stringContaining("covenant upgrade"),
    });
  }
});
