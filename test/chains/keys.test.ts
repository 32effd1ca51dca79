import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { expect, test } from "vitest";
import { readKeyFolder, storedKeys, storeKey, unlockKey } from "../../src/chain/keystore.ts";
import { writeJson } from "../../src/files/index.ts";
import { covenant, scratchFolder } from "../support/cli.ts";

const PASSWORD = "testpassword";
/** The published test vector of Web3 Secret Storage, and the same key as ethers saves it, with scrypt. */
const SAMPLES = storedKeys(fileURLToPath(new URL("../samples/keystores", import.meta.url)));

test("keystores that others made are opened by their password and no other", async () => {
  expect(SAMPLES.map(({ name }) => name)).toEqual(["ethers", "specification"]);
  for (const stored of SAMPLES) {
    expect((await unlockKey(stored, PASSWORD)).address).toBe("0x008AeEda4D805471dF9b2A5B0f38A0C3bCBA786b");
    await expect(unlockKey(stored, "another")).rejects.toMatchObject({ code: "WRONG_PASSWORD" });
  }
});

test("a key is imported from the environment, kept from other users and git, and never shown or replaced", async () => {
  const cwd = scratchFolder();
  const key = generatePrivateKey();
  const keys = (words, env) => covenant(["keys", ...words, "--json"], { cwd, env });
  const imported = await keys(["Agent", "--import"], { COVENANT_AGENT_KEY: key, COVENANT_AGENT_PASSWORD: PASSWORD });
  expect(imported.json.keys).toMatchObject([{ name: "agent", address: privateKeyToAddress(key), created: true }]);
  const folder = join(cwd, "keystores");
  const saved = readFileSync(join(folder, "agent.json"), "utf8");
  expect(imported.stdout + imported.stderr + saved).not.toContain(key.slice(2));
  expect(statSync(join(folder, "agent.json")).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe("*\n");

  const { status, json } = await keys(["agent", "oracle"]);
  expect([status, json.error.message]).toEqual([2, expect.stringContaining("COVENANT_ORACLE_PASSWORD")]);
  await expect(storeKey(folder, "agent", generatePrivateKey(), PASSWORD)).rejects.toMatchObject({ code: "KEY_EXISTS" });
  expect(readFileSync(join(folder, "agent.json"), "utf8")).toBe(saved);
});

test("a path for a name, a short password, a wrong address and a ruinous cost are refused", async () => {
  const folder = scratchFolder();
  await expect(storeKey(folder, "../owner", generatePrivateKey(), PASSWORD)).rejects.toMatchObject({
    code: "BAD_NAME",
  });
  await expect(storeKey(folder, "owner", generatePrivateKey(), "short")).rejects.toMatchObject({
    code: "WEAK_PASSWORD",
  });

  const sample = JSON.parse(readFileSync(SAMPLES[0].file, "utf8"));
  writeJson(join(folder, "owner.json"), { ...sample, address: "1".repeat(40) });
  await expect(unlockKey(storedKeys(folder)[0], PASSWORD)).rejects.toThrow("holds another key");
  sample.Crypto.kdfparams.n = 2 ** 30;
  writeJson(join(folder, "owner.json"), sample);
  expect(readKeyFolder(folder)).toMatchObject({ keys: [], skipped: [{ why: expect.stringContaining("far longer") }] });
});
