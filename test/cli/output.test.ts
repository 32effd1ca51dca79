import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { BARE_ENV, BIN, scratchFolder } from "../support/cli.ts";

const inShell = (script) =>
  spawnSync("bash", ["-c", script, "-", process.execPath, BIN], {
    cwd: scratchFolder(),
    env: BARE_ENV,
    encoding: "utf8",
  });

test.for([
  ["a full disk", '"$@" --version > /dev/full'],
  // A file may not grow past a kilobyte, so the write is cut short and gives no error.
  ["a disk that fills midway", `trap '' XFSZ; ulimit -f 1; "$@" --help > help.txt`],
])("a command whose output is lost to %s exits 3 and says so", ([, script]) => {
  expect(inShell(script)).toMatchObject({ status: 3, stderr: expect.stringContaining("output could not be written") });
});

test("output to a file is whole", () => {
  const { status, stdout } = inShell('"$@" --help > help.txt && "$@" --help | cmp - help.txt && cat help.txt');
  expect([status, stdout]).toEqual([0, expect.stringContaining("withdraw")]);
});
