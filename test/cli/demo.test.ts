import { expect, test } from "vitest";
import { playScenes } from "../../src/scenarios/story.ts";
import { covenant, scratchFolder } from "../support/cli.ts";

test("every step of the demo holds, and it leaves a clean sandbox that commands use by default", async () => {
  const cwd = scratchFolder();
  const { status, json } = await covenant(["demo", "--json"], { cwd });
  expect(json.steps.filter(({ ok }) => !ok)).toEqual([]);
  expect(status).toBe(0);
  expect(json.steps.at(-1).detail).toMatch(/^VIOLATION: UNMATCHED_TRADE in 0x/);

  const [paid, verified, judged] = await Promise.all(
    [["pay", "vendor-04", "3"], ["verify"], ["judge"]].map((words) => covenant([...words, "--json"], { cwd })),
  );
  expect(paid.json.execution).toBe("completed");
  expect([verified.json.verdict, judged.json.verdict]).toEqual(["CLEAN", "CLEAN"]);
  const denials = judged.json.decisions.filter(({ outcome }) => outcome === "denied");
  expect(new Set(denials.flatMap(({ reasons }) => reasons)).size).toBeGreaterThanOrEqual(8);
}, 400_000);

test("try-to-break-it names the swap that had no commit", async () => {
  const { status, json } = await covenant(["try-to-break-it", "--json"]);
  const [swap, verdict] = json.steps.slice(-2).map(({ detail }) => detail);
  expect([status, verdict]).toEqual([0, `VIOLATION: UNMATCHED_TRADE in ${/0x\w+/.exec(swap)[0]}`]);
});

test("a step that does not hold is reported, and the story goes on", async () => {
  const play = async ({ step }) => {
    await step("first", () => Promise.reject(new Error("Nothing moved.")));
    await step("second", async () => "seen");
    throw new Error("No stage.");
  };
  const steps = await playScenes({}, [{ title: "scene", play }]);
  expect(steps.map(({ ok, detail }) => [ok, detail])).toEqual([
    [false, "Nothing moved."],
    [true, "seen"],
    [false, "No stage."],
  ]);
});
