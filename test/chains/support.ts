import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { BIN } from "../support/cli.ts";

/**
 * An endpoint in front of `url`. `meddle` gets each call and a function that passes it on, and gives the reply.
 * Undefined drops the connection.
 */
export async function proxyTo(url, meddle) {
  const server = createServer(async (request, response) => {
    const headers = { "content-type": "application/json" };
    const answer = async (call) => {
      const pass = async () => (await fetch(url, { method: "POST", headers, body: JSON.stringify(call) })).json();
      const reply = await meddle(call, pass);
      return reply && { id: call.id, ...reply };
    };
    const body = JSON.parse(await text(request));
    const reply = await (Array.isArray(body) ? Promise.all(body.map(answer)) : answer(body));
    if ([reply].flat().includes(undefined)) response.destroy();
    else response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const isSend = ({ method }) => /^eth_send(Raw)?Transaction$/.test(method);

/** Starts the CLI. `ended` gives the signal that killed it, or null. */
export function startCli(args, { cwd, env = {} }) {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: "ignore",
  });
  const ended = once(child, "exit").then(([, signal]) => signal);
  return {
    ended,
    async kill() {
      child.kill("SIGKILL");
      await ended;
    },
  };
}

/** Spares a test the seconds that a dead process's locks take to go stale. */
export function ageLocks(cwd) {
  const folder = join(cwd, ".covenant");
  for (const entry of existsSync(folder) ? readdirSync(folder, { recursive: true }) : []) {
    if (entry.endsWith(".lock")) utimesSync(join(folder, entry), 1, 1);
  }
}
