import { join } from "node:path";
import { zeroAddress } from "viem";
import { expect, test } from "vitest";
import { judge } from "../../src/audit/index.ts";
import { createCovenant } from "../../src/chain/deploy/creation.ts";
import { Covenant, Governance, Grant, Mandate, Trade, Vault } from "../../src/index.ts";
import { writeJson } from "../../src/node.ts";
import { postPrices } from "../../src/sandbox/prices.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();

test("a Covenant that began with no Oracle is told how to get one, and then trades", async () => {
  const [{ node }, owner, cwd] = [sandbox.connection, sandbox.as("owner"), scratchFolder()];
  const made = await createCovenant(node, owner, { owner: owner.address, oracle: zeroAddress, calls: [] });
  const connection = await Covenant.connect({ ...sandbox.deployment, ...made });
  writeJson(join(cwd, "deployment.json"), connection.deployment);
  const apply = async (text) => Mandate.apply(connection, owner, await Mandate.compile(connection, text));
  await apply("Pay vendor-01 in USDT, $50 a day.");
  await Grant.issue(connection, owner, { key: "agent" });
  await Vault.deposit(connection, owner, { amount: "100" });

  const TRADING = "Trade NVDA, $50 a day.";
  await expect(apply(TRADING)).rejects.toMatchObject({
    code: "NO_ORACLE",
    message: expect.stringContaining("govern oracle new"),
  });
  for (const key of ["owner", "agent", zeroAddress])
    await expect(Governance.planOracle(connection, key)).rejects.toMatchObject({ code: "KEY_IN_USE" });

  const { status, stderr } = await covenant(["govern", "oracle", "new", "--yes"], { cwd });
  expect([status, stderr]).toEqual([0, expect.stringContaining("The oracle: from none to 0x")]);
  const { oracle, updater } = (await Covenant.state(connection)).roles;
  expect(await Governance.planOracle(connection, "oracle")).toEqual({ oracle, updater, transactions: [] });

  await apply(TRADING);
  await postPrices({ node, oracle, updater, tokens: sandbox.deployment.tokens });
  const { execution } = await Trade.send(connection, sandbox.as("agent"), { side: "buy", token: "NVDAB", usd: "25" });
  const { verdict } = await judge({ covenant: made.covenant, rpc: [sandbox.url] });
  expect([execution, verdict]).toEqual(["completed", "CLEAN"]);
});
