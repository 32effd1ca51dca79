// What people have from the first release: its contracts on a chain, and the files that it saved.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { RELEASED_BUILDS } from "../../src/audit/judge/builds.ts";
import { judge, verify } from "../../src/audit/index.ts";
import { RELEASED } from "../../src/chain/deploy/released.ts";
import * as library from "../../src/index.ts";
import { buildOf } from "../support/builds.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { unpacked, VERSION_1, version1World } from "../support/version1.ts";

test("the audit's released builds are version 2, which is today's, and version 1", () => {
  expect(RELEASED_BUILDS).toEqual([buildOf(RELEASED), buildOf(VERSION_1)]);
});

describe("a version 1 Covenant", () => {
  const world = useSandbox({ prepare: async (sandbox) => Object.assign(sandbox, await version1World(sandbox)) });

  test("is run from the CLI as before", async () => {
    const cwd = scratchFolder();
    const run = async (status, ...words) => {
      const ran = await world.cli([...words, "--json"], { cwd });
      expect(ran.status, `${words.join(" ")}: ${ran.stdout}`).toBe(status);
      return ran.json;
    };
    const text = "Trade NVDA and pay vendor-01, up to $80 at a time and $300 a day, ask me above $50, for 30 days";
    expect((await run(0, "mandate", "compile", text, "--out", "mandate.json")).mandate.version).toBe(1);
    await run(0, "mandate", "apply", "mandate.json", "--yes");
    expect(await run(0, "preview", "pay", "vendor-01", "10")).toMatchObject({ outcome: "allowed" });
    await run(0, "grant", "issue", "stranger", "--budget", "20");
    expect(await run(0, "pay", "vendor-01", "10", "--as", "stranger")).toMatchObject({ execution: "completed" });
    const held = await run(4, "pay", "vendor-01", "60");
    await run(0, "approve", held.intent, "--yes");
    expect(await run(0, "submit", held.intent)).toMatchObject({ execution: "completed" });
    expect(await run(0, "trade", "buy", "NVDAB", "25")).toMatchObject({ execution: "completed" });
    const [status, judged, verified] = await Promise.all([run(0, "status"), run(0, "judge"), run(0, "verify")]);
    expect(status).toMatchObject({ contractVersion: 1, spent: { totalUsd: "95" } });
    expect([judged.verdict, judged.decisions.length, verified.verdict]).toEqual(["CLEAN", 4, "CLEAN"]);
  });

  test("is run from the library as before", async () => {
    const { connection, deployment } = world;
    const { id } = await library.issueGrant(connection, world.as("agent"), {
      parent: 1,
      key: "stranger",
      budgetUsd: "5",
    });
    const payment = (usd) => ({ grant: id, payouts: [{ payee: "vendor-02", usd }] });
    expect(await library.pay(connection, world.as("stranger"), payment("5"))).toMatchObject({ execution: "completed" });
    expect((await library.pay(connection, world.as("stranger"), payment("1"))).reasons).toEqual(["BudgetExceeded"]);
    expect([(await judge(deployment)).verdict, (await verify(deployment)).verdict]).toEqual(["CLEAN", "CLEAN"]);
  });

  test("refuses each new feature with the pointer to upgrade, and sends nothing", async () => {
    const cwd = scratchFolder();
    const { connection } = world;
    const { current } = library.mandateContext(connection, await library.readState(connection));
    const newer = {
      budgets: [{ slice: "everything", period: "month", usd: "100" }],
      reserveUsd: "100",
      agents: [{ name: "bot", address: world.as("stranger").address }],
    };
    const applications = Object.entries(newer).map(([field, value]) => {
      writeFileSync(join(cwd, `${field}.json`), JSON.stringify({ ...current, version: 2, [field]: value }));
      return ["mandate", "apply", `${field}.json`, "--yes"];
    });
    const before = await connection.node.getBlockNumber();
    const commands = [
      ...applications,
      ["grant", "edit", "1", "--budget", "10", "--yes"],
      ["grant", "rotate", "1", "stranger", "--yes"],
      ["name", "set", "Figma", "vendor-01", "--yes"],
      ["rescue", "USDT"],
    ];
    const results = await Promise.all(commands.map((words) => world.cli([...words, "--json"], { cwd })));
    const refusal = { code: "NEEDS_UPGRADE", message: expect.stringContaining("covenant upgrade") };
    expect(results.map(({ json }) => json.error)).toEqual(commands.map(() => refusal));
    expect(await connection.node.getBlockNumber()).toBe(before);
  });
});

// agent-covenant 0.1.0 saved this folder after `pay vendor-01 10`, `trade buy NVDAB 25`, `mandate compile`,
// `pay vendor-02 7 --sign` and `export`.
test("the release's own sandbox, mandate, signed intent and bundle open, and the sandbox upgrades", async () => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, ".covenant"));
  for (const [name, text] of Object.entries(JSON.parse(unpacked("folder-v1.json"))))
    writeFileSync(join(cwd, name), text);
  const run = async (...words) => {
    const { status, stdout, json } = await covenant([...words, "--json"], { cwd });
    expect(status, `${words.join(" ")}: ${stdout}`).toBe(0);
    return json;
  };
  for (const audit of ["judge", "verify"]) expect((await run(audit, "--bundle", "bundle.json")).gaps).toEqual([]);
  expect(await run("submit", "intent.json")).toMatchObject({ execution: "completed", usd: "7" });
  await run("mandate", "apply", "mandate.json", "--yes");

  const { from, covenant: successor, previous } = await run("upgrade", "--yes");
  expect(JSON.parse(readFileSync(join(cwd, previous), "utf8")).covenant).toBe(from);
  expect(await run("status")).toMatchObject({
    covenant: successor,
    contractVersion: 2,
    spent: { totalUsd: "42" },
    limits: { perActionUsd: "40" },
  });
  expect((await run("verify")).verdict).toBe("CLEAN");
});
