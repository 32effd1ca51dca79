import pc from "picocolors";
import { plural, printable } from "../../src/core/index.ts";
import type { Sandbox } from "../../src/sandbox/index.ts";
import { playScenes, type Scene, type Step } from "../../src/scenarios/index.ts";
import { EXIT, progress, report, wantsJson } from "./output.ts";

const TITLE_WIDTH = 38;
const TABLE_TITLE_WIDTH = 64;

/** Under `--json` the story is progress, and otherwise it is the result. */
export const tell = (line: string): void => (wantsJson() ? progress(line) : console.log(line));

function stepInWords({ title, ok, detail }: Step, { tabulated }: Scene): string {
  const [passed, width] = tabulated ? ["PASS", TABLE_TITLE_WIDTH] : ["ok  ", TITLE_WIDTH];
  return `  ${ok ? pc.green(passed) : pc.red("FAIL")} ${title.padEnd(width)} ${pc.dim(printable(detail))}`;
}

/** Plays the scenes, and shows each step as the chain bears it out. */
export function narrate(sandbox: Sandbox, scenes: readonly Scene[]): Promise<Step[]> {
  let shown: Scene | undefined;
  return playScenes(sandbox, scenes, (step, scene) => {
    if (scene !== shown) tell(`\n${pc.bold(scene.title)}${scene.aside ? pc.dim(" (on a snapshot)") : ""}`);
    shown = scene;
    tell(stepInWords(step, scene));
  });
}

export function reportSteps(steps: Step[], closing: string, more: object = {}): void {
  const failed = steps.filter(({ ok }) => !ok).length;
  const count = plural(steps.length, "step");
  report(
    { ok: failed === 0, ...more, steps },
    () => (failed === 0 ? `\n${pc.green(`All ${count} held.`)} ${closing}` : pc.red(`\n${failed} of ${count} failed.`)),
    failed === 0 ? EXIT.done : EXIT.denied,
  );
}
