import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { erc20Abi, parseEther } from "viem";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { judge, verify } from "../../src/audit/index.ts";
import { callOf } from "../../src/chain/transact.ts";
import { send } from "../../src/client/covenant/connection.ts";
import { pay } from "../../src/client/intent/send.ts";
import { tradeFromWallet } from "../../src/client/wallet/wallet.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { BARE_ENV, BIN, covenant, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const payVendor = (sandbox, usd) =>
  pay(sandbox.connection, sandbox.as("agent"), { payouts: [{ payee: "vendor-01", usd }] });

function bypass(sandbox) {
  const { tokens, accounts } = sandbox.deployment;
  return send(
    sandbox.connection,
    sandbox.as("wallet"),
    callOf(tokens.USDT, erc20Abi, "transfer", [accounts.stranger, parseEther("25")]),
  );
}

async function serve(handler) {
  const server = createServer(async (request, response) => handler(await json(request), response, request));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

describe("on a running sandbox", () => {
  const paid = [];
  const world = useSandbox({
    async prepare(sandbox) {
      paid.push(await payVendor(sandbox, "10"), await payVendor(sandbox, "900"));
      await tradeFromWallet(sandbox.connection, sandbox.as("wallet"), { side: "buy", token: "NVDAB", usd: "25" });
    },
  });

  it("verify needs only an address and an endpoint that serves no logs, and shows none of its key", async () => {
    const authorizations = new Set();
    const host = await serve(async (body, response, { headers }) => {
      authorizations.add(headers.authorization);
      const refusal = { id: body.id, error: { code: -32005, message: "limit exceeded" } };
      const forward = () =>
        fetch(world.url, {
          method: "POST",
          headers: { "content-type": "application/json" },
          body: JSON.stringify(body),
        });
      response.end(body.method === "eth_getLogs" ? JSON.stringify(refusal) : await (await forward()).text());
    });
    const silent = await serve((_, response) => response.writeHead(401).end("Unknown key SECRET"));
    const args = [
      "verify",
      "--covenant",
      world.deployment.covenant,
      "--rpc",
      `http://me:SECRET@${host}/SECRET`,
      "--rpc",
      `http://${silent}/?key=SECRET`,
    ];
    expect(await covenant([...args, "--json"])).toMatchObject({
      status: 0,
      json: { verdict: "CLEAN", findings: [], gaps: [] },
    });
    expect([...authorizations]).toEqual([`Basic ${btoa("me:SECRET")}`]);

    const tx = await bypass(world);
    const { status, stdout, stderr } = await covenant(args);
    expect(status).toBe(1);
    expect(stdout).toMatch(
      new RegExp(
        `UNEXPLAINED_OUTFLOW  The wallet sent 25 USDT to 0x\\w{40}, outside the record.\n    transaction ${tx}`,
      ),
    );
    expect(stdout).toMatch(/went unused[^]*\nVIOLATION: 28 records through block \d+, 1 finding, 0 gaps.\n$/);
    expect(stdout + stderr).not.toContain("SECRET");
  });

  it("verify is incomplete with no endpoint that answers, and refuses an address that is no Covenant", async () => {
    const host = await serve((_, response) => response.writeHead(403).end("<html>Forbidden</html>"));
    expect(await world.cli(["verify", "--json", "--rpc", `http://${host}`])).toMatchObject({
      status: 3,
      json: { verdict: "INCOMPLETE" },
    });
    for (const address of [world.deployment.vault, world.deployment.accounts.owner]) {
      await expect(verify({ ...world.deployment, covenant: address })).rejects.toMatchObject({ code: "NO_COVENANT" });
    }
  });

  it("judge takes hashes as arguments and from a file", async () => {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, "hashes.txt"), `${paid[1].tx}\n`);
    const { status, stdout } = await world.cli(["judge", paid[0].tx, "--file", "hashes.txt"], { cwd });
    expect(status).toBe(0);
    expect(stdout.match(/asked to .*/g)).toEqual([
      expect.stringMatching(/10 USDT.*allowed/),
      expect.stringMatching(/900 USDT.*denied/),
    ]);
    expect(stdout).toContain(`updater: ${world.deployment.accounts.oracle} from block`);
  });

  it("export writes a bundle that is checked with the chain and without it, and a table", async () => {
    const cwd = scratchFolder();
    expect((await world.cli(["export", "--names", "--out", "bundle.json"], { cwd })).status).toBe(0);
    const { names } = JSON.parse(readFileSync(join(cwd, "bundle.json"), "utf8")).evidence;
    expect(names).toEqual({ accounts: world.deployment.accounts, payees: world.deployment.payees });
    const tx = await bypass(world);
    expect(await covenant(["judge", "--bundle", "bundle.json", "--json"], { cwd })).toMatchObject({
      status: 0,
      json: { records: 28 },
    });
    const live = await covenant(["verify", "--bundle", "bundle.json", "--rpc", world.url, "--json"], { cwd });
    expect(live).toMatchObject({ status: 1, json: { findings: [{ tx }] } });
    expect((await world.cli(["export", "--csv"])).stdout.trimEnd().split("\r\n")).toHaveLength(29);
  });

  it("judge takes a link, and the JSON and the table that other commands write", async () => {
    const cwd = scratchFolder();
    const numbers = async (...args) =>
      (await world.cli(["judge", ...args, "--json"], { cwd })).json.decisions.map(({ number }) => number);
    writeFileSync(join(cwd, "paid.json"), JSON.stringify(paid[1]));
    await world.cli(["export", "--csv", "--out", "record.csv"], { cwd });
    expect(await numbers(`https://bscscan.com/tx/${paid[0].tx}#eventlog`, "--file", "paid.json")).toEqual([24, 25]);
    expect(await numbers("--file", "record.csv")).toEqual([24, 25, 26]);
  });

  it("export puts nothing worse in place of a bundle", async () => {
    const cwd = scratchFolder();
    const exported = (...args) => world.cli(["export", "--out", "bundle.json", "--fresh", "--json", ...args], { cwd });
    await exported();
    const whole = readFileSync(join(cwd, "bundle.json"), "utf8");
    const host = await serve(async (body, response) => {
      const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      const replies = await (await fetch(world.url, request)).json();
      for (const reply of [replies].flat()) if (reply.result?.logs ?? reply.result?.[0]?.logs) reply.result = null;
      response.end(JSON.stringify(replies));
    });
    const pruned = ["--rpc", `http://${host}`];
    expect(await exported(...pruned)).toMatchObject({ status: 3, json: { error: { code: "INCOMPLETE" } } });
    expect((await exported("--bundle", "bundle.json", "--csv")).status).toBe(2);
    expect(readFileSync(join(cwd, "bundle.json"), "utf8")).toBe(whole);
    expect(await exported(...pruned, "--bundle", "bundle.json")).toMatchObject({ status: 0, json: { gaps: [] } });

    expect((await world.cli(["export", "--out", "record.CSV"], { cwd })).stderr).toContain("Add --csv");
    execFileSync("mkfifo", ["pipe"], { cwd });
    expect((await world.cli(["export", "--out", "pipe"], { cwd })).stderr).toContain("not a plain file");
    writeFileSync(join(cwd, "cut.json"), whole.slice(0, 9_000));
    expect((await covenant(["verify", "--bundle", "cut.json"], { cwd })).stderr).toContain("cut short");
  });

  it("watch reports a violation on stdout and to a webhook that fails once, and freezes", async () => {
    const posts = [];
    const host = await serve((body, response) => response.writeHead(posts.push(body) === 1 ? 500 : 204).end());
    const args = ["watch", "--json", "--freeze", "--interval", "1", "--webhook", `http://${host}/SECRET`];
    const child = spawn(process.execPath, [BIN, ...args, "--deployment", world.file], {
      cwd: scratchFolder(),
      env: BARE_ENV,
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const [events, complaints] = [[], []];
    createInterface(child.stdout).on("line", (line) => events.push(JSON.parse(line)));
    createInterface(child.stderr).on("line", (line) => complaints.push(line));
    const patiently = { timeout: 120_000 };

    await vi.waitFor(() => expect(events).toMatchObject([{ event: "verdict", verdict: "CLEAN" }]), patiently);
    const tx = await bypass(world);
    await vi.waitFor(() => expect([posts.length, events.length]).toEqual([2, 4]), patiently);
    child.kill("SIGINT");
    expect((await once(child, "close"))[0]).toBe(1);

    expect(events.slice(1)).toMatchObject([{ verdict: "VIOLATION" }, { event: "violation", tx }, { event: "frozen" }]);
    expect(posts[1]).toMatchObject({ version: 1, covenant: world.deployment.covenant, finding: { tx } });
    expect(complaints).toEqual([`The webhook failed, and will be tried again: http://${host}/… answered 500.`]);
    expect((await payVendor(world, "1")).reasons).toEqual(["Frozen"]);
  });
});

it.each([["--rcp=URL"], ["--chain", "URL"], ["--rpc", "URL", "--covenant", "URL"]])(
  "shows no key of a URL that is typed in the wrong place: %s",
  async (...words) => {
    const url = `http://me:SECRET@localhost:1/SECRET${"0".repeat(200)}`;
    const { status, stderr } = await covenant(["verify", ...words.map((word) => word.replace("URL", url))]);
    expect([status, stderr.includes("SECRET"), stderr.includes("http://localhost:1/…")]).toEqual([2, false, true]);
  },
);

it("with no arguments, audits the saved sandbox, although its chain was put back under a checkpoint", async () => {
  const cwd = scratchFolder();
  const sandbox = await startSandbox({ dir: join(cwd, ".covenant") });
  try {
    await sandbox.aside(async () => {
      await bypass(sandbox);
      await payVendor(sandbox, "1");
      expect((await covenant(["verify"], { cwd })).status).toBe(1);
    });
    await payVendor(sandbox, "2");
    await tradeFromWallet(sandbox.connection, sandbox.as("wallet"), { side: "buy", token: "NVDAB", usd: "25" });
    expect((await judge(sandbox.deployment)).verdict).toBe("CLEAN");
  } finally {
    await sandbox.stop();
  }
  for (const command of ["verify", "judge"]) {
    expect(await covenant([command, "--json"], { cwd })).toMatchObject({
      status: 0,
      json: { verdict: "CLEAN", records: 27 },
    });
  }
  const [file] = readdirSync(join(cwd, ".covenant/checkpoints"));
  expect(JSON.parse(readFileSync(join(cwd, ".covenant/checkpoints", file), "utf8")).evidence.head.count).toBe(27);
});

it.each([
  ["nests too deep", "[".repeat(65) + "]".repeat(65)],
  ["gives a key twice", '{"format":"covenant-bundle","version":2,"version":1}'],
])("refuses a bundle that %s, as it would any file", async (_, text) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "odd.json"), text);
  const { stdout } = await covenant(["verify", "--bundle", "odd.json", "--json"], { cwd: folder });
  expect(JSON.parse(stdout).error.code).toBe("BAD_JSON");
});
