import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { startGuard } from "../../scripts/cli/desk-guard.ts";
import { SAMPLE } from "../../src/desk/offers/folder.ts";
import { RULES_HASH } from "../../src/core/guard-rules.ts";
import { moved } from "../../src/scenarios/story.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { LIST } from "./fixtures.ts";
import { doubtingModel, LIST_PAID, paying, service, TOKEN } from "./support.ts";

const world = useSandbox({ locks: true });

/** Commands that share one working folder. */
function terminal(env = {}) {
  const cwd = scratchFolder();
  return Object.assign((args, input = "") => world.cli(args, { cwd, env, input }), { cwd });
}

it("buys a list with a Guard of its own, and audits the evidence", async () => {
  const run = terminal();
  const { result, changes } = await moved(world, () => run(["desk", `${LIST}, a yacht`, "--yes", "--json"]));
  expect([result.status, changes], result.stderr).toEqual([0, LIST_PAID]);
  expect(result.json).toMatchObject({
    state: "paid",
    lines: [
      { item: "vps-small", quantity: 2, vendor: "vendor-01", usd: "24" },
      { item: "domain-com", quantity: 1, vendor: "vendor-02", usd: "10.5" },
      { item: "object-storage", quantity: 1, vendor: "vendor-05", usd: "1.5" },
    ],
    unmatched: ["a yacht"],
    verdicts: expect.arrayContaining([expect.objectContaining({ offer: "vps-06", verdict: "BLOCK" })]),
    decision: { outcome: "allowed", execution: "completed", usd: "36" },
  });

  const path = join(run.cwd, result.json.evidenceFile);
  expect(await run(["desk", "audit", path])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^CLEAN/) });
  writeFileSync(path, readFileSync(path, "utf8").replace("yacht", "yachs"));
  expect(await run(["desk", "audit", path])).toMatchObject({ status: 1, stdout: expect.stringMatching(/^VIOLATION/) });
});

it("with a named Guard, asks at each step, picks up an open request, and holds a repeat", async () => {
  const guard = ["--guard", await service(["guard", "--deployment", world.file]).url];
  const run = terminal({ COVENANT_GUARD_TOKEN: TOKEN });
  const ask = (...more) => ["desk", "1 TB of storage", ...guard, ...more];

  const refused = await run(ask(), "n\nn\n");
  expect(refused.status, refused.stderr).toBe(4);
  expect(refused.stderr).toMatch(/storage-05 from vendor-05: .* Accept it\?[^]*Pay 6 USDT to vendor-03 \(0x/);
  const approved = await moved(world, () => run(ask(), "y\n"));
  expect([approved.result.status, approved.changes]).toEqual([0, paying({ "vendor-03": 6 })]);

  const repeat = await moved(world, () => run(ask("--avoid", "vendor-05", "--yes", "--json")));
  expect([repeat.result.status, repeat.changes]).toEqual([4, {}]);
  expect(repeat.result.json.decision.reasons).toContain("Repeat");
  expect((await run(["desk", "resume", repeat.result.json.id, "--yes", ...guard])).status).toBe(0);
  expect((await run(["desk", "list", "--json"])).json.requests).toMatchObject([{ state: "paid" }, { state: "paid" }]);
});

it("imports a spreadsheet, whose offers then stand in place of the sample's", async () => {
  const run = terminal();
  const rows = ["1,900", "2,000", "9,500"].map(
    (price, index) => `Mailbox;vendor-0${index + 1};$${price};https://a.example;30.11.2026`,
  );
  writeFileSync(join(run.cwd, "mine.csv"), ["\uFEFFQuotes", "Item;Vendor;Price;Link;Date", ...rows, ""].join("\r\n"));
  const [remedy] = /--decimal comma/.exec((await run(["desk", "import", "mine.csv"])).stderr);
  expect((await run(["desk", "import", "mine.csv", ...remedy.split(" ")])).stdout).toContain("3 offers");
  expect((await run(["guard", "assess", "--json"])).json).toMatchObject({
    assessed: { synthetic: false, rulesHash: RULES_HASH },
    verdicts: [{ unitUsd: "1.9", verdict: "ALLOW" }, { verdict: "ALLOW" }, { verdict: "BLOCK" }],
  });
});

it("issues no plan that the critic doubts, until the owner releases it", async () => {
  const run = terminal(await doubtingModel());
  const doubted = await run(["plan", "20 VPS for a month", "--ceiling", "300", "--issue", "--json"]);
  expect([doubted.status, (await world.connection.read.status()).grantCount]).toEqual([4, 2]);

  const resume = ["plan", "--resume", doubted.json.plan.id, "--release", "--buy", "--yes"];
  const { result, changes } = await moved(world, () => world.cli(resume, { cwd: run.cwd }));
  expect([result.status, changes], result.stderr).toEqual([0, paying({ "vendor-01": 240 })]);
  expect(result.stdout).toContain("1.3  $72  grant 6  6 × Small VPS for 1 month from vendor-01  paid");
});

it("serves the Desk, and stops when asked", async () => {
  const { url, child, ended } = service(["serve", "--no-build", "--deployment", world.file]);
  expect(await (await fetch(`${await url}/v1/catalogue`)).json()).toMatchObject({ synthetic: true });
  child.kill("SIGTERM");
  expect(await ended).toEqual([0, null]);
});

it("says why a Guard's process did not start", async () => {
  const starting = startGuard(world.deployment, SAMPLE, { COVENANT_GUARD_KEY: "not a key" });
  onTestFinished(() =>
    starting.then(
      (guard) => guard.stop(),
      () => {},
    ),
  );
  await expect(starting).rejects.toThrow("COVENANT_GUARD_KEY is not a private key");
});
