import { expect, it } from "vitest";
import { pay } from "../../src/client/decisions.ts";
import { attackScene } from "../../src/sandbox/scenes/attacks-arena.ts";
import { attackScenes } from "../../src/sandbox/scenes/attacks.ts";
import { playScenes } from "../../src/sandbox/story.ts";
import { useSandbox } from "../support/sandbox.ts";

// As in the demo, the attacks come after some spending.
const sandbox = useSandbox({
  prepare: async ({ connection, as }) => {
    await pay(connection, as("agent"), { payouts: [{ payee: "vendor-01", usd: "80" }] });
  },
});

it.each(attackScenes)("$title", async (scene) => {
  const { head } = await sandbox.connection.read.status();
  const steps = await playScenes(sandbox, [scene]);
  expect(steps.filter(({ ok }) => !ok)).toEqual([]);
  expect(steps.length).toBeGreaterThan(3);
  expect((await sandbox.connection.read.status()).head).toEqual(head);
});

it("fails a step whose attack gets through, or is stopped for another reason", async () => {
  const scene = attackScene("Wrong claims", async (arena, step) => {
    const paying = async (dollars) => ({ intent: await arena.payment({ "vendor-01": dollars }) });
    await step("money moves", async () => arena.stops([], "agent", await paying(10)));
    await step("another reason", async () => arena.stops(["Frozen"], "agent", await paying(500)));
    await step("no revert", () => arena.reverts("NotOwner", "owner", { to: arena.addressOf("agent"), data: "0x" }));
  });
  expect(await playScenes(sandbox, [scene])).toMatchObject([
    { ok: false, detail: expect.stringContaining("vault USDT") },
    { ok: false, detail: expect.stringContaining("NotionalExceeded") },
    { ok: false, detail: expect.stringContaining("It did not revert") },
  ]);
});
