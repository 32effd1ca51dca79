import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTestClient, http, parseEther } from "viem";
import { expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil.ts";
import { covenant, scratchFolder } from "../support/cli.ts";

const MANUAL = readFileSync(new URL("../../docs/deploy.md", import.meta.url), "utf8");

/** The commands of the manual's first example, as a shell would split them. */
const manualCommands = () =>
  /```sh\n(.*?)```/s
    .exec(MANUAL)[1]
    .split("\n")
    .filter((line) => line.startsWith("covenant "))
    .map((line) => [...line.matchAll(/'([^']*)'|(\S+)/g)].slice(1).map(([, quoted, word]) => quoted ?? word));

test("the manual leads from an empty chain to a first trade and a clean audit, by the CLI with its own keys", async () => {
  // No account is unlocked, and the chain has a testnet's id, so nothing here leans on the sandbox.
  const chain = await startAnvil({ flags: ["--accounts", "0", "--chain-id", "11155111", "--base-fee", "0"] });
  onTestFinished(() => chain.stop());
  const faucet = createTestClient({ mode: "anvil", transport: http(chain.url) });
  const cwd = scratchFolder();
  const results = {};

  for (const written of manualCommands()) {
    // The test's one change: its own chain, in place of the public testnet.
    const words = written.map((word) => ({ "--chain": "--rpc", "bsc-testnet": chain.url })[word] ?? word);
    const env = { COVENANT_PASSWORD: "correct horse battery" };
    const { status, stdout, json } = await covenant([...words, "--json"], { cwd, env, input: "y\n" });
    expect(status, `${words.join(" ")}: ${stdout}`).toBe(0);
    results[words[0]] = json;

    if (words[0] === "keys") {
      await faucet.setBalance({
        address: json.keys.find(({ name }) => name === "owner").address,
        value: parseEther("1"),
      });
    }
    if (words[0] === "deploy") {
      // As a Windows editor would save it.
      const file = join(cwd, "deployment.json");
      writeFileSync(file, `\uFEFF${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}`);
    }
  }
  expect(Object.keys(results)).toEqual(["keys", "deploy", "deposit", "mandate", "grant", "oracle", "trade", "verify"]);
  expect(results.trade).toMatchObject({ execution: "completed", fill: { amountIn: "25", tokenOut: "NVDAB" } });
  expect(results.verify).toMatchObject({ verdict: "CLEAN", findings: [], gaps: [] });
});
