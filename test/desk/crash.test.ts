import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { WAITING, WORKING } from "../../src/desk/api.ts";
import { createGuard } from "../../src/desk/guard/guard.ts";
import { serveGuard } from "../../src/desk/guard/http.ts";
import { deskChainOf } from "../../src/desk/chain.ts";
import { openStore } from "../../src/desk/store.ts";
import { moved } from "../../src/scenarios/story.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { LIST, sample } from "./fixtures.ts";
import { approve, doubtingModel, LIST_PAID, localServer, post, service, TOKEN } from "./support.ts";

const world = useSandbox({ locks: true });

it("is killed in every state and around each transaction, and pays once", { timeout: 600_000 }, async () => {
  const dir = scratchFolder();
  const store = openStore(join(dir, "desk.db"), world.connection);
  const guard = await serveGuard(createGuard(sample, deskChainOf(world.connection), world.as("guard")), {
    port: 0,
    token: TOKEN,
  });
  onTestFinished(() => guard.stop().then(() => store.close()));
  const current = () => store.list(1).map(({ id }) => store.get(id).request)[0];

  // Each step asks the chain something before it is saved, so the service can be caught inside any of them.
  const forward = async (call) => (await post(world.url, call)).json();
  let running;
  let isFatal;
  const rpc = await localServer(async (call) => {
    const { child } = running;
    if (!(await isFatal(call))) return forward(call);
    child.kill("SIGKILL");
  });
  const env = await doubtingModel();
  const args = ["serve", "--no-build", "--dir", dir, "--guard", guard.url, "--deployment", world.file, "--rpc", rpc];

  const killedIn = new Set();
  /** Starts the service, does `act` to it, and kills it at the first call to the chain that `when` picks. */
  async function life(when, act?) {
    isFatal = when;
    running = service(args, { env });
    // The answer may be lost with the process.
    await act?.(await running.url).catch(() => {});
    expect(await running.ended, await running.said).toEqual([null, "SIGKILL"]);
    killedIn.add(current().state);
  }
  const inState = (state) => () => current()?.state === state;
  const isSend = ({ method }) => method === "eth_sendTransaction";
  const onceMined = async (call) => isSend(call) && Boolean((await forward(call)).result);
  const owner = (action, body?) => (url) => post(`${url}/v1/requests/${current().id}/${action}`, body);
  // A request that waits for the owner asks nothing of the chain.
  const killWhenIn = (state) => async () => {
    await vi.waitUntil(inState(state), 120_000);
    running.child.kill("SIGKILL");
  };

  const { changes } = await moved(world, async () => {
    await life(inState("received"), (url) => post(`${url}/v1/requests`, { list: LIST }));
    for (const state of ["parsed", "researched", "assessed"]) await life(inState(state));
    await life(() => false, killWhenIn("awaiting-acknowledgement"));
    await life(inState("proposed"), owner("acknowledge", { accept: ["storage-05"] }));
    await life(() => false, killWhenIn("escalated"));
    await life(inState("cleared"), owner("release"));
    await life(inState("hashed"));
    const { intent } = current();
    await life(onceMined);
    await life(inState("awaiting-approval"));
    await approve(world, current());
    await life(inState("approved"));

    // One copy of the payment is still on its way while the next life sends another at the same nonce, and never hears of it.
    let late;
    await life((call) => isSend(call) && (late = call));
    await life(onceMined);
    expect((await forward(late)).error.message).toMatch(/nonce too low/);
    expect(current().state).toBe("approved");

    isFatal = () => false;
    running = service(args, { env });
    await vi.waitUntil(inState("paid"), 120_000);
    expect(current().intent).toEqual(intent);
  });

  expect(changes).toEqual(LIST_PAID);
  expect(killedIn).toEqual(new Set([...WORKING, ...WAITING]));
  const { id, decision } = current();
  expect(decision).toMatchObject({ outcome: "allowed", execution: "completed" });
  expect(store.events(id).filter(({ message }) => message.startsWith("Paid"))).toHaveLength(1);
});
