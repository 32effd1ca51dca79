import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { parseEther } from "viem";
import { onTestFinished } from "vitest";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { approveCall } from "../../src/client/hold/holds.ts";
import { paymentSchema } from "../../src/core/intent.ts";
import { sandboxDesk } from "../../src/scenarios/desk/arena.ts";
import { BARE_ENV, BIN, scratchFolder } from "../support/cli.ts";

export const TOKEN = "a-token-of-some-length";

/** What `moved` shows once vendors have had these dollars from the Vault. */
export const paying = (vendors: Record<string, number>) => ({
  "vault USDT": -parseEther(String(Object.values(vendors).reduce((a, b) => a + b))),
  ...Object.fromEntries(Object.entries(vendors).map(([name, usd]) => [`${name} USDT`, parseEther(String(usd))])),
});
export const LIST_PAID = paying({ "vendor-01": 24, "vendor-02": 10.5, "vendor-05": 1.5 });

export async function deskOn(world, options = {}) {
  const desk = await sandboxDesk(world, options);
  onTestFinished(() => desk.close());
  return desk;
}

export const asOwner = (world, name, ...args) =>
  send(world.connection, world.as("owner"), covenantCall(world.connection, name, args));

export const approve = (world, { intent }) =>
  send(world.connection, world.as("owner"), approveCall(world.connection, paymentSchema.parse(intent)));

export async function changeMandate(world, { limits = {}, ...changes }) {
  const mandate = await world.connection.read.mandate();
  await asOwner(world, "setMandate", { ...mandate, ...changes, limits: { ...mandate.limits, ...limits } });
}

export const post = (url, body?, headers = {}) =>
  fetch(url, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json", ...headers },
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });

/** A local server for one test, whose answers are JSON. An answer of undefined drops the connection. */
export async function localServer(answer) {
  const server = createServer(async (request, response) => {
    const body = await json(request).then(
      (given) => answer(given),
      () => undefined,
    );
    if (body === undefined) response.destroy();
    else response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** The environment for a stand-in of the Messages API, which sends every payment and plan to a person. */
export async function doubtingModel() {
  const content = [{ type: "text", text: JSON.stringify({ outcome: "escalate", reason: "I doubt it." }) }];
  const url = await localServer(() => ({ id: "msg_1", type: "message", role: "assistant", content }));
  return { COVENANT_MODEL: "stand-in", ANTHROPIC_API_KEY: "test", ANTHROPIC_BASE_URL: url };
}

/** Starts a command that serves until it is stopped. `url` settles once it is ready. */
export function service(args, { cwd = scratchFolder(), env = {} } = {}) {
  const child = spawn(process.execPath, [BIN, ...args, "--port", "0", "--json"], {
    cwd,
    env: { ...BARE_ENV, COVENANT_DESK_TOKEN: TOKEN, COVENANT_GUARD_TOKEN: TOKEN, ...env },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    if (child.kill()) await ended;
  });
  const said = Promise.race([once(child.stdout, "data"), once(child, "close").then(() => ["{}"])]).then(String);
  return { child, ended, said, url: said.then((text) => JSON.parse(text).url) };
}
