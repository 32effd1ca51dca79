import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { covenant, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();
const UNKNOWN_HASH = `0x${"ab".repeat(32)}`;

function saved(content) {
  const file = join(scratchFolder(), "deployment.json");
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify({ ...sandbox.deployment, ...content }));
  return file;
}

async function closedPort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

async function expectRefusal(running, words, status = 2) {
  const before = await sandbox.connection.node.getBlockNumber();
  const result = await running();
  expect(result.stderr).toMatch(words);
  // One line, of at least a cause and a remedy.
  expect(result.stderr).toMatch(/^[^\n]+[.:;] [^\n]+\.\n$/);
  expect([result.status, result.stdout]).toEqual([status, ""]);
  expect(await sandbox.connection.node.getBlockNumber()).toBe(before);
}

test.each([
  ["trade buy NOPE 5", /No token is called "NOPE".*NVDAB/],
  ["pay vendor-99 5", /No payee is called "vendor-99".*vendor-01/],
  ["pay vendor-01 1e3", /"1e3" is not an amount/],
  ["pay vendor-01 -5", /"-5" is not an amount/],
  ["pay vendor-01 0", /comes to nothing/],
  ["pay vendor-01 1.0000001 --token USDC", /only 6 can be held/],
  ["pay vendor-01 5 vendor-02", /"vendor-02" has no pair/],
  ["pay 0x70997970c51812dc3A010C7d01b50e0d17dc79C8 5", /checksum/],
  ["pay vendor-01 5 --grant 9", /grant 9/i],
  ["trade hold NVDAB 5", /Write buy or sell/],
  ["withdraw 10001", /holds only 10000 USDT/],
  [`approve ${UNKNOWN_HASH} --yes`, /No intent with the hash/],
  [`approve ${UNKNOWN_HASH} --revoke`, /No approval/],
  ["submit nowhere.json", /Cannot read nowhere.json/],
])("%s", (line, words) => expectRefusal(() => sandbox.cli(line.split(" ")), words));

test("a wrong chain", () =>
  expectRefusal(
    () => covenant(["status", "--deployment", saved({ chainId: 56 })]),
    /serves chain 31337, not chain 56/,
  ));

test.each(["oracle", "stranger"])("an address with no Covenant: the %s's", (name) => {
  const address = sandbox.deployment[name] ?? sandbox.deployment.accounts[name];
  return expectRefusal(() => covenant(["status", "--covenant", address, "--rpc", sandbox.url]), /no Covenant at/);
});

test("a dead endpoint exits 3, and its key is not shown", async () => {
  const rpc = `http://127.0.0.1:${await closedPort()}/secret-key`;
  await expectRefusal(() => sandbox.cli(["pay", "vendor-01", "5", "--rpc", rpc]), /No answer from [^ ]+\d\/…\./, 3);
});

test("a busy port", () =>
  expectRefusal(() => covenant(["sandbox", "--dir", "d", "--port", new URL(sandbox.url).port]), /is in use/));

test("a broken JSON file", () =>
  expectRefusal(() => covenant(["status", "--deployment", saved('{\n"version": 1 "rpc"')]), /not valid JSON.*line 2/));

test("no deployment at all", () => expectRefusal(() => covenant(["status"]), /Give --deployment FILE.*run `demo`/));

test("under --json an error is one JSON value with a code", async () => {
  const { status, json, stderr } = await covenant(["pay", "--json"]);
  expect([status, json, stderr]).toEqual([2, { error: { code: "USAGE", message: expect.any(String) } }, ""]);
});

test("--version is not bad usage", async () => {
  const { version } = manifest;
  expect(await covenant(["--version"]).then(({ status, stdout }) => [status, stdout])).toEqual([0, `${version}\n`]);
  expect((await covenant(["status", "--version", "--json"])).json).toEqual({ version });
});
