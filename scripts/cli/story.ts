import pc from "picocolors";
import { plural, printable } from "../../src/core/index.ts";
import type { Sandbox } from "../../src/sandbox/index.ts";
import { playScenes, type Scene, type Step } from "../../src/scenarios/index.ts";
import { EXIT, progress, report, wantsJson } from "./output.ts";

const TITLE_WIDTH = 38;
const TABLE_TITLE_WIDTH = 64;
const STORY_WIDTH = 100;
const HANGING = "    ";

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

/** Indented, and broken between words so that it fits the story's width. */
function wrapped(text: string): string {
  const lines = [" "];
  for (const word of printable(text).split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (longer.length <= STORY_WIDTH) lines[lines.length - 1] = longer;
    else lines.push(HANGING + word);
  }
  return lines.join("\n");
}

const COLOURS = { Denied: pc.red, VIOLATION: pc.red, Held: pc.yellow, CLEAN: pc.green };
const coloured = (text: string): string =>
  text.replace(/\b(?:Denied|Held|CLEAN|VIOLATION)\b/g, (word) => COLOURS[word as keyof typeof COLOURS](word));

/** Plays the same scenes, and shows only what they say for the short story, and each step that fails. */
export function narrateBriefly(sandbox: Sandbox, scenes: readonly Scene[]): Promise<Step[]> {
  let shown: string | undefined;
  function enter({ chapter = shown }: Scene): void {
    if (chapter !== shown) tell(`\n${pc.bold(chapter)}`);
    shown = chapter;
  }
  function onStep({ ok, title, detail }: Step, scene: Scene): void {
    enter(scene);
    if (!ok) tell(pc.red(wrapped(`FAIL ${scene.title}. ${title}: ${detail}`)));
  }
  return playScenes(sandbox, scenes, onStep, (line, scene) => {
    enter(scene);
    tell(coloured(wrapped(line)));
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
