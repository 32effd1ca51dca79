import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { BARE_ENV, BIN, covenant, scratchFolder } from "../support/cli.ts";

const PAGE = readFileSync(new URL("../../docs/tutorial.md", import.meta.url), "utf8");

const escaped = (text) => text.replaceAll(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** Whole lines, in order. An ellipsis stands for part of a line or, alone, for any number of lines. */
function patternOf(shown) {
  const lines = shown.map((line) => (line.trim() === "…" ? "(?:.*\n)*?" : `${escaped(line).replaceAll("…", ".*")}\n`));
  return new RegExp(`^${lines.join("")}`);
}

/** Each command as a shell would split it, with what the page says that it prints. */
const STEPS = [...PAGE.matchAll(/```console\n(.*?)\n```/gs)].map(([, block]) => {
  const [typed, ...shown] = block.split("\n");
  const words = [...typed.matchAll(/'([^']*)'|(\S+)/g)].map(([, quoted, word]) => quoted ?? word);
  return { typed, launcher: words.slice(0, 3), args: words.slice(3), prints: patternOf(shown) };
});

/** The command of the first terminal, which runs until the test ends. Gives what it prints on starting. */
async function leaveRunning(args, cwd) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: BARE_ENV, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGINT");
    await ended;
    rmSync(cwd, { recursive: true });
  });
  return String(await Promise.race([once(child.stdout, "data"), ended]));
}

test("the tutorial's ten commands print what it says", async () => {
  expect(STEPS.map(({ launcher }) => launcher.join(" "))).toEqual(Array(10).fill("$ npx covenant"));
  const cwd = scratchFolder();
  const [sandbox, ...steps] = STEPS;
  expect(await leaveRunning(sandbox.args, cwd)).toMatch(sandbox.prints);

  const statuses = [];
  let hash;
  for (const { typed, args, prints } of steps) {
    const words = args.map((word) => (word === "HASH" ? hash : word));
    const { status, stdout, stderr } = await covenant(words, { cwd, input: "y\n" });
    expect(stderr + stdout, typed).toMatch(prints);
    statuses.push(status);
    hash = /covenant approve (0x[0-9a-f]{64})$/m.exec(stdout)?.[1];
  }
  expect(statuses).toEqual([0, 0, 0, 4, 0, 0, 1, 0, 0]);
});
