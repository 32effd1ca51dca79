import { mkdirSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { sandboxAccount } from "../../src/sandbox/index.ts";
import { requestSchema } from "../../src/desk/api.ts";
import { auditEvidence } from "../../src/desk/evidence.ts";
import { createGuard } from "../../src/desk/guard/guard.ts";
import { remoteGuard, serveGuard } from "../../src/desk/guard/http.ts";
import { serveDesk, serveWithoutDesk } from "../../src/desk/http/serve.ts";
import { deskChainOf } from "../../src/desk/chain.ts";
import { moved } from "../../src/scenarios/story.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { LIST, sample } from "./fixtures.ts";
import { approve, asOwner, deskOn, LIST_PAID, post, TOKEN } from "./support.ts";

const world = useSandbox({ locks: true });

const webFolder = join(scratchFolder(), "web");
mkdirSync(webFolder);
writeFileSync(join(webFolder, "index.html"), "<p>The app</p>");
writeFileSync(join(webFolder, "../outside.txt"), "private");
const SERVING = { port: 0, token: TOKEN, pollMs: 50, webFolder };

async function started(starting) {
  const { url, stop } = await starting;
  onTestFinished(stop);
  return url;
}
const serve = async (options = {}, serving = {}) =>
  started(serveDesk(await deskOn(world, options), { ...SERVING, ...serving }));
const read = async (url) => (await fetch(url)).json();
const reaches = (url, state) =>
  vi.waitUntil(async () => read(url).then((request) => request.state === state && request), 60_000);
const open = async (url, list = "a VPS") =>
  `${url}/v1/requests/${(await (await post(`${url}/v1/requests`, { list })).json()).id}`;
const errorOf = async (response) => [response.status, (await response.json()).error.code];
const eventsIn = (text) =>
  [...text.matchAll(/^data: (.*)\nid: (\d+)$/gm)].map(([, data, id]) => ({ ...JSON.parse(data), sseId: Number(id) }));

it("takes a list to paid vendors, with a timeline that resumes", async () => {
  const url = await serve();
  const request = await open(url, LIST);
  const live = fetch(`${request}/events`).then((response) => response.text());
  await reaches(request, "awaiting-acknowledgement");
  expect(await errorOf(await fetch(`${request}/evidence`))).toEqual([409, "NO_EVIDENCE"]);
  const resumed = (await fetch(`${request}/events`, { headers: { "last-event-id": "5" } })).text();

  await post(`${request}/acknowledge`, { accept: ["storage-05"] });
  const waiting = await reaches(request, "awaiting-approval");
  const { result, changes } = await moved(world, () => approve(world, waiting).then(() => reaches(request, "paid")));
  expect(changes).toEqual(LIST_PAID);
  expect(requestSchema.parse(result).decision.execution).toBe("completed");

  const events = eventsIn(await live);
  expect(events.map(({ sseId }) => sseId)).toEqual(events.map((_, index) => index + 1));
  expect(events.at(-1).state).toBe("paid");
  expect(eventsIn(await resumed)).toEqual(events.slice(5));
  const after = (id) => fetch(`${request}/events`, { headers: { "last-event-id": String(id) } });
  expect([(await after(events.length)).status, (await after("-1")).status]).toEqual([204, 400]);
  expect((await auditEvidence(await (await fetch(`${request}/evidence`)).text(), world.connection)).verdict).toBe(
    "CLEAN",
  );
});

it("gives a retried request back, and pages through the rest", async () => {
  const url = `${await serve()}/v1/requests`;
  const send = (list, key) => post(url, { list }, { "idempotency-key": key });
  const ids = await Promise.all(["a", "a", "b"].map(async (key) => (await (await send("a yacht", key)).json()).id));
  expect(ids[0]).toBe(ids[1]);
  expect(await errorOf(await send("a boat", "a"))).toEqual([409, "KEY_REUSED"]);
  const [newest] = (await read(`${url}?limit=1`)).requests;
  const older = (await read(`${url}?before=${newest.id}`)).requests;
  expect([newest, ...older].map(({ id }) => id).sort((a, b) => a.localeCompare(b))).toEqual(
    ids.slice(1).sort((a, b) => a.localeCompare(b)),
  );
});

it("waits out a Guard that is down, and says so once", async () => {
  const guard = createGuard(sample, deskChainOf(world.connection), world.as("guard"));
  const down = await serveGuard(guard, { port: 0, token: TOKEN });
  await down.stop();
  let remote = remoteGuard(down.url, TOKEN);
  let tries = 0;
  const onStall = vi.fn();
  const request = await open(
    await serve({ guard: { ...guard, assess: (ids) => (tries++, remote.assess(ids)) } }, { onStall }),
  );
  await vi.waitUntil(() => tries > 2, 60_000);
  remote = remoteGuard(await started(serveGuard(guard, { port: 0, token: TOKEN })), TOKEN);
  await reaches(request, "awaiting-approval");
  expect(onStall.mock.calls).toEqual([[expect.any(String), expect.stringContaining("is unavailable")]]);
});

describe("a change", () => {
  it("needs a token, on every route", async () => {
    const url = await serve();
    const { paths } = await read(`${url}/v1/openapi.json`);
    const changes = Object.keys(paths).filter((path) => paths[path].post && path !== "/v1/sessions");
    expect(changes).toHaveLength(4);
    for (const path of changes) {
      expect(paths[path].post.security).toBeDefined();
      for (const authorization of ["", "Bearer", `Bearer ${TOKEN}x`, `Basic ${TOKEN}`]) {
        expect(await errorOf(await post(url + path, { list: "a VPS" }, { authorization }))).toEqual([
          401,
          "UNAUTHORIZED",
        ]);
      }
    }
    expect(await read(`${url}/v1/requests`)).toEqual({ requests: [] });
  });

  it("may come from the owner's signature, once, and while it is the owner", async () => {
    const url = await serve();
    async function signedBy(actor) {
      const { message } = await read(`${url}/v1/challenge`);
      return { message, signature: await sandboxAccount(actor).signMessage({ message }) };
    }
    const signIn = (signed) => post(`${url}/v1/sessions`, signed, { authorization: "" });
    expect((await signIn(await signedBy("agent"))).status).toBe(401);
    const signed = await signedBy("owner");
    const { token } = await (await signIn(signed)).json();
    expect((await signIn(signed)).status).toBe(401);
    const ask = async () =>
      (await post(`${url}/v1/requests`, { list: "a yacht" }, { authorization: `Bearer ${token}` })).status;
    expect(await ask()).toBe(202);

    await asOwner(world, "proposeOwner", world.as("stranger").address);
    await asOwner({ ...world, as: () => world.as("stranger") }, "acceptOwner");
    expect(await ask()).toBe(401);
  });
});

describe("it refuses", () => {
  it.each([
    ["a body over 64 KB", { list: "a".repeat(65_536) }, 413, "TOO_LARGE"],
    ["a list over 4,000 characters", { list: "a".repeat(4_001) }, 400, "BAD_FORMAT"],
    ["broken JSON", '{"list":', 400, "BAD_REQUEST"],
    ["deep nesting", `{"list":${"[".repeat(30_000)}${"]".repeat(30_000)}}`, 400, "BAD_FORMAT"],
    ["an unknown field", { list: "a VPS", payee: "me" }, 400, "BAD_FORMAT"],
    ["a budget that is not an amount", { list: "a VPS", budgetUsd: "1e3" }, 400, "BAD_FORMAT"],
    ["a limit that it cannot read", { list: "two VPS under $10 each" }, 400, "BAD_LIST"],
    ["half a character", '{"list":"a VPS, \\ud83d"}', 400, "BAD_FORMAT"],
  ])("%s", async (_, body, ...error) => {
    expect(await errorOf(await post(`${await serve()}/v1/requests`, body))).toEqual(error);
  });

  it("the 601st change in a minute, and still answers reads", async () => {
    const url = await serve();
    const clock = vi.spyOn(performance, "now").mockReturnValue(1_000);
    onTestFinished(() => clock.mockRestore());
    const change = () => post(`${url}/v1/requests/none/release`);
    for (let count = 0; count < 600; count++) expect(await errorOf(await change())).toEqual([404, "NOT_FOUND"]);
    const refused = await change();
    expect([...(await errorOf(refused)), refused.headers.get("retry-after")]).toEqual([429, "RATE_LIMITED", "60"]);
    expect((await fetch(`${url}/v1/catalogue`)).status).toBe(200);
    clock.mockReturnValue(61_000);
    expect((await change()).status).toBe(404);
  });

  it("the 501st open request, and the 201st open timeline", async () => {
    const desk = await deskOn(world, { ledger: { ...deskChainOf(world.connection), now: async () => 0 } });
    for (let count = 0; count < 500; count++) await desk.open({ list: "a VPS" });
    const url = await started(serveDesk({ ...desk, unfinished: () => [] }, SERVING));
    expect(await errorOf(await post(`${url}/v1/requests`, { list: "a VPS" }))).toEqual([429, "TOO_MANY_OPEN"]);

    const timeline = () => fetch(`${url}/v1/requests/${desk.list(1)[0].id}/events`);
    const streams = await Promise.all(Array.from({ length: 200 }, timeline));
    expect(await errorOf(await timeline())).toEqual([429, "TOO_MANY_OPEN"]);
    await Promise.all(streams.map(({ body }) => body.cancel()));
    await vi.waitUntil(async () => (await timeline()).ok, 60_000);
  });

  it("another host's name, and a path out of the app's folder", async () => {
    const { port } = new URL(await serve());
    const statusOf = (path, host = "localhost") =>
      new Promise((resolve) =>
        get({ host: "127.0.0.1", port, path, headers: { host } }, (response) => resolve(response.resume().statusCode)),
      );
    expect(await statusOf("/v1/requests", "rebound.example")).toBe(403);
    for (const path of ["/../outside.txt", "/%2e%2e/outside.txt", "/..%2foutside.txt", "/v1/nothing"]) {
      expect([400, 404]).toContain(await statusOf(path));
    }
    expect([await statusOf("/"), await statusOf("/desk")]).toEqual([200, 200]);
  });
});

it("serves the app without a Desk, and keeps an endpoint's key to itself", async () => {
  const deployment = {
    ...world.deployment,
    rpc: [world.url, "https://node.example/KEY", "https://me:KEY@node.example"],
  };
  const url = await started(serveWithoutDesk({ ...world.connection, deployment }, "There are no offers.", SERVING));
  expect(await read(`${url}/v1/deployment`)).toEqual(world.deployment);
  expect(await (await fetch(url)).text()).toBe("<p>The app</p>");
  for (const path of ["catalogue", "requests"])
    expect(await errorOf(await fetch(`${url}/v1/${path}`))).toEqual([503, "DESK_CLOSED"]);
});

it("the Guard's service needs its token, and takes no price", async () => {
  const url = await started(serveGuard(createGuard(sample, deskChainOf(world.connection)), { port: 0, token: TOKEN }));
  await expect(remoteGuard(url, "wrong").assess(["vps-01"])).rejects.toThrow("COVENANT_GUARD_TOKEN");
  await expect(remoteGuard(url, TOKEN).assess(["vps-99"])).rejects.toMatchObject({ code: "UNKNOWN_OFFER" });
  expect(await errorOf(await post(`${url}/v1/assess`, { offers: [{ id: "vps-04", price: "12" }] }))).toEqual([
    400,
    "BAD_FORMAT",
  ]);
});
