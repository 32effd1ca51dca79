import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";

const ENSURE_DEPS = fileURLToPath(new URL("../../tools/ensure-deps.mjs", import.meta.url));

const lockOf = (version) => JSON.stringify({ packages: { "node_modules/viem": { version } } });

/** What runs before `npm run demo`, in a checkout that locks version 2. npm is a fake that prints its command. */
function beforeDemo(installed) {
  const cwd = mkdtempSync(join(tmpdir(), "covenant-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "npm"), '#!/bin/sh\necho "npm $1"\n', { mode: 0o755 });
  writeFileSync(join(cwd, "package-lock.json"), lockOf("2"));
  if (installed) {
    mkdirSync(join(cwd, "node_modules"));
    writeFileSync(join(cwd, "node_modules/.package-lock.json"), lockOf(installed));
  }
  return spawnSync(process.execPath, [ENSURE_DEPS], { cwd, env: { PATH: cwd }, encoding: "utf8" });
}

test.each([
  ["a fresh clone", undefined],
  ["an outdated checkout", "1"],
])("%s says why it waits before it installs, and keeps stdout clear", (_, installed) => {
  const stderr = expect.stringMatching(/^Installing .* a few minutes…\nnpm ci\n$/);
  expect(beforeDemo(installed)).toMatchObject({ status: 0, stdout: "", stderr });
});

test("a checkout that is up to date installs and says nothing", () => {
  expect(beforeDemo("2")).toMatchObject({ status: 0, stdout: "", stderr: "" });
});
