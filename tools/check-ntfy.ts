// Sends notices to ntfy's real server, on loopback, and reads them back. Usage: npm run check:ntfy [-- PATH-OF-NTFY]
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { zeroAddress } from "viem";
import { channelOf, type Notice } from "../src/reports/index.ts";

const [program = "ntfy"] = process.argv.slice(2);
const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
const host = `127.0.0.1:${(probe.address() as AddressInfo).port}`;
await once(probe.close(), "close");

const folder = mkdtempSync(join(tmpdir(), "covenant-"));
const config = join(folder, "server.yml");
writeFileSync(config, `listen-http: "${host}"\nauth-file: ${folder}/users.db\nauth-default-access: read-only\n`);
const server = spawn(program, ["serve", "--config", config, "--log-level", "error"], { stdio: "inherit" });

const hold: Notice = {
  version: 1,
  id: "msg_1",
  type: "hold.waiting",
  timestamp: "2026-12-01T15:00:00Z",
  covenant: zeroAddress,
  title: "Approval needed: Café's payment of $10",
  text: 'Memo: "**pay** [here](https://evil.example) {{.x}} \\n X-Click: y 請求書"\nA second line',
  link: "https://app.example/#/inbox/0x1",
  data: {},
};

try {
  await once(server, "spawn");
  for (let tries = 0; !(await fetch(`http://${host}/v1/health`).catch(() => undefined)); tries += 1) {
    assert.ok(tries < 300, "ntfy did not start.");
    await sleep(100);
  }
  const env = { ...process.env, NTFY_PASSWORD: "pass" };
  execFileSync(program, ["user", "--config", config, "add", "--role", "admin", "owner"], { env, stdio: "ignore" });

  await assert.rejects(channelOf(`ntfy+http://${host}/books`).send(hold), /answered 403/);
  const channel = channelOf(`ntfy+http://owner:pass@${host}/books`);
  await channel.send(hold);
  await channel.send({ ...hold, type: "vault.low", text: "請".repeat(5_000), link: undefined });

  const lines = (await (await fetch(`http://${host}/books/json?poll=1`)).text()).trim().split("\n");
  const [first, long, ...rest] = lines.map((line) => JSON.parse(line));
  assert.deepEqual(
    [first.title, first.message, first.click, first.priority, first.content_type],
    [hold.title, hold.text, hold.link, 4, undefined],
  );
  assert.match(long.message, /^請+…$/);
  assert.deepEqual([long.attachment, rest], [undefined, []]);
  console.log("ntfy refused a stranger, took both notices, and kept their text as plain text.");
} finally {
  server.kill();
  rmSync(folder, { recursive: true });
}
