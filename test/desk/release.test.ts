import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { covenant, scratchFolder } from "../support/cli.ts";
import { unpacked } from "../support/version1.ts";

// On its saved sandbox, agent-covenant 0.1.0 ran `desk import` and `desk "three mailboxes for 2 months" --no-approve`.
it("carries on a request that the release left waiting, from the offers that it imported", async () => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, ".covenant/desk"), { recursive: true });
  for (const [name, text] of Object.entries(JSON.parse(unpacked("folder-v1.json"))))
    writeFileSync(join(cwd, name), text);
  for (const [name, bytes] of Object.entries(JSON.parse(unpacked("desk-folder-v1.json"))))
    writeFileSync(join(cwd, ".covenant/desk", name), bytes, "base64");

  const { json, stderr } = await covenant(["desk", "three mailboxes for 2 months", "--yes", "--json"], { cwd });
  expect(json, stderr).toMatchObject({ id: "43dc5c1fe7d1", state: "paid", totalUsd: "12" });
});
