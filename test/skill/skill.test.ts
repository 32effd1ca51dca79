import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { send } from "../../src/client/covenant/connection.ts";
import { approveCall, findIntent } from "../../src/client/hold/holds.ts";
import { mandateContext, planMandate } from "../../src/client/mandate/current.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { compileMandate } from "../../src/mandate/index.ts";
import { startFakeBaw } from "../chains/fake-baw.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const skill = readFileSync(new URL("../../skills/covenant-mandate/SKILL.md", import.meta.url), "utf8");
const commands = [...skill.matchAll(/```sh\n(.*)\n```/g)].map(([, line]) => line);
const [walk, [submit, finish, cancel, preview, pay, statement, ...untested]] = [
  commands.slice(0, 8),
  commands.slice(8),
];
const commit = walk[4];

const sandbox = useSandbox();
let baw;
beforeAll(async () => void (baw = await startFakeBaw(sandbox)));
beforeEach(() => void baw.reset());
afterAll(() => baw.close());

/** Runs the skill's lines as its reader would, in one folder, filling each `<field>` from the results so far. */
function reader(known = {}) {
  const cwd = scratchFolder();
  const fieldAt = (path) => path.split(".").reduce((value, key) => value[key], known);
  return async (line, status = 0) => {
    const [program, ...args] = line.split(" ").flatMap((word) => (word[0] === "<" ? fieldAt(word.slice(1, -1)) : word));
    const result =
      program === "baw"
        ? { status, ...(await promisify(execFile)(program, args, { env: baw.env })) }
        : await sandbox.cli(args, { cwd, env: baw.env });
    expect(result.status, `${line}\n${result.stdout}`).toBe(status);
    const json = JSON.parse(result.stdout);
    Object.assign(known, json);
    return json;
  };
}

const afterResolving = () => reader({ token: { address: sandbox.deployment.tokens.NVDAB } });

test("it keeps to the Agent Skills format", () => {
  const [, frontMatter] = /^---\n(.*?)\n---\n/s.exec(skill);
  const fields = Object.fromEntries([...frontMatter.matchAll(/^(\S+): ?(.*)$/gm)].map((match) => match.slice(1)));
  expect(Object.keys(fields)).toEqual(["name", "description", "license", "compatibility", "metadata"]);
  expect(fields.name).toBe("covenant-mandate");
  expect(fields.description.length).toBeLessThanOrEqual(1024);
  expect(fields.compatibility.length).toBeLessThanOrEqual(500);
  // Either would end a plain YAML scalar early.
  expect(Object.values(fields).join()).not.toMatch(/: | #/);
  expect(skill.split("\n").length).toBeLessThan(500);
  expect(untested).toEqual([]);
});

test("its steps go from a company's name to one settled swap and a clean audit", async () => {
  const run = reader();
  const results = [];
  for (const line of walk) results.push(await run(line));
  expect(results).toMatchObject([
    { frozen: false, openCommit: null, left: { dayUsd: "500" } },
    { status: "resolved", token: { symbol: "NVDAB" } },
    { providers: [{ pricePerShare: "180", halted: false }] },
    { outcome: "allowed" },
    { outcome: "allowed", commit: 1, swap: { expires: expect.any(String) } },
    { success: true },
    { swapTx: baw.orders[0].txHash, fill: { tokenIn: "USDT", amountIn: "25", tokenOut: "NVDAB" } },
    { verdict: "CLEAN", findings: [] },
  ]);
  expect(baw.orders).toHaveLength(1);
});

test("its payment is previewed, made, and found in the books", async () => {
  const run = reader();
  expect(await run(preview)).toMatchObject({ outcome: "allowed" });
  const { tx } = await run(pay);
  expect(await run(statement)).toMatchObject({ lines: [{ ref: "INV-7", memo: "hosting", tx }], totalUsd: "41.5" });
});

test("a held commit is sent once the owner approves it, and is then finished", async () => {
  const { connection } = sandbox;
  const state = await readState(connection);
  const { mandate } = compileMandate("NVDA, $50 a trade, ask me above $20", mandateContext(connection, state));
  const [call] = (await planMandate(connection, state, mandate)).transactions;
  await send(connection, sandbox.as("owner"), call);

  const run = afterResolving();
  const { intent } = await run(commit, 4);
  await send(connection, sandbox.as("owner"), approveCall(connection, (await findIntent(connection, intent)).intent));
  expect(await run(submit)).toMatchObject({ outcome: "allowed", commit: 1 });
  expect(await run(finish)).toMatchObject({ execution: "completed", swapTx: baw.orders[0].txHash });
});

test("a wallet that is not Binance's leaves --baw out, and can cancel", async () => {
  const run = afterResolving();
  await run(commit.replace(" --baw", ""));
  expect(await run(cancel.replace(" --baw", ""))).toMatchObject({ commit: 1 });
  expect((await readState(sandbox.connection)).commit.expiresAt).toBe(0);
});
