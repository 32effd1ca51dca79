import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pad } from "viem";
import { describe, expect, it } from "vitest";
import { covenant, scratchFolder } from "../support/cli.ts";
import { policyWith, proxyTransfer, sample, samplePath, TX } from "./fixtures.ts";

const cwd = scratchFolder();
const POLICY = samplePath("policy-v1.json");

function saved(name, content) {
  writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content));
  return name;
}

const run = (command, ...flags) => covenant(["policy", command, "--policy", POLICY, ...flags], { cwd });
const offline = (trace = samplePath("call-trace.json")) => ["--trace", trace, "--chain-id", "1"];

describe("policy, offline", () => {
  it("proves from a saved trace, and verifies with it and without", async () => {
    const proved = await run("prove", ...offline(), "--tx", TX, "--out", "proof.json", "--json");
    expect(proved).toMatchObject({ status: 0, json: { reference: { kind: "tx", hash: TX } } });
    const alone = await run("verify", "--proof", "proof.json", "--tx", TX);
    expect(alone).toMatchObject({ status: 0, stdout: expect.stringContaining("Valid (proof-only)") });
    expect(alone.stdout).toContain(proved.json.commitment);
    const tied = await run("verify", "--proof", "proof.json", ...offline(), "--json");
    expect(tied).toMatchObject({ status: 0, json: { valid: true, level: "trace-checked" } });
  });

  it("prints the table and each violation with its step, and writes no proof", async () => {
    const { status, stdout } = await run(
      "prove",
      ...offline(saved("101.json", proxyTransfer(101_000_000n))),
      "--out",
      "none.json",
    );
    expect(status).toBe(1);
    expect(stdout).toMatch(/2 +│ TRANSFER .* 101000000/);
    expect(stdout).toContain(
      "Step 2 breaks max_amount: The account pays 101000000 in all, over the maximum of 100000000.",
    );
    expect(existsSync(join(cwd, "none.json"))).toBe(false);
  });

  it.each([
    ["another transaction", ["--proof", samplePath("policy-proof-v1.json"), "--tx", pad("0x02")]],
    ["a file cut short", ["--proof", saved("cut.json", sample("policy-proof-v1.json").slice(0, 40_000))]],
  ])("exits with 1 for a proof that is invalid: %s", async (_name, flags) => {
    expect(await run("verify", ...flags, "--json")).toMatchObject({ status: 1, stderr: "", json: { valid: false } });
  });

  const twice = JSON.stringify(policyWith()).replace('"max_amount"', '"max_amount":"1","max_amount"');
  it.each([
    ["no transaction", [], "No transaction is named"],
    ["no endpoint", ["--tx", TX], "nowhere to trace"],
    ["two chains", [...offline(), "--chain", "bsc"], "both chain 1 and chain 56"],
    ["no chain", offline().slice(0, 2), "Add --chain-id"],
    ["a short hash", ["--tx", "0x12"], "--tx needs correcting"],
    ["a limit given twice", [...offline(), "--policy", saved("twice.json", twice)], "given twice"],
  ])("exits with 2 and one line for %s", async (_name, flags, cause) => {
    const { status, stdout, stderr } = await run("check", ...flags);
    expect({ status, stdout, lines: stderr.trim().split("\n") }).toEqual({
      status: 2,
      stdout: "",
      lines: [expect.stringContaining(cause)],
    });
  });
});
