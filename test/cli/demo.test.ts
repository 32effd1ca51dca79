import { stripVTControlCharacters } from "node:util";
import { expect, test, vi } from "vitest";
import { narrate, narrateBriefly } from "../../scripts/cli/story.ts";
import { playScenes } from "../../src/scenarios/story.ts";
import { covenant, scratchFolder } from "../support/cli.ts";

test("every step of the demo holds, and it leaves a clean sandbox that commands use by default", async () => {
  const cwd = scratchFolder();
  const { status, json, stderr: story } = await covenant(["demo", "--json"], { cwd });
  expect(json.steps.filter(({ ok }) => !ok)).toEqual([]);
  expect(status).toBe(0);
  expect(json.steps.at(-1).detail).toMatch(/^VIOLATION: UNMATCHED_TRADE in 0x/);

  const lines = story.trimEnd().split("\n");
  expect(lines.length).toBeLessThanOrEqual(58);
  expect(lines.filter(({ length }) => length > 100)).toEqual([]);
  const beats = [
    '"Pay vendor-01 and vendor-02, $400 a month.',
    "has $180 left this month",
    "Held: $180 is over the $150",
    "the owner approves",
    "Denied: $25 is more than the $0 left of the $300 a month for ops-bot.",
    `PancakeSwap: ${json.steps.find(({ title }) => title === "Buy $25 of NVDAB").detail}`,
    "puts $0.10 on a tab",
    "59 of 59 checks held",
    "judge: CLEAN",
    "verify: CLEAN",
    "npm run -s covenant -- status",
  ];
  const told = story.replace(/\s+/g, " ");
  expect(beats.filter((beat) => !told.includes(beat))).toEqual([]);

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

test("the short story leaves out the steps that hold, and never one that fails", async () => {
  const play = async ({ step, say }) => {
    await step("Pay", async () => (say("It pays."), "paid"));
    await step("Steal", () => Promise.reject(new Error("The money moved.")));
  };
  async function linesOf(narrator) {
    const log = vi.spyOn(console, "log").mockImplementation(() => {});
    await narrator({}, [{ title: "A theft", chapter: "Attacks", play }]);
    const lines = log.mock.calls.map(([line]) => stripVTControlCharacters(line).replace(/\s+/g, " ").trim());
    log.mockRestore();
    return lines;
  }
  expect(await linesOf(narrateBriefly)).toEqual(["Attacks", "It pays.", "FAIL A theft. Steal: The money moved."]);
  expect(await linesOf(narrate)).toEqual(["A theft", "ok Pay paid", "FAIL Steal The money moved."]);
});
