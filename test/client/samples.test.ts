import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { recoverTypedDataAddress } from "viem";
import { expect, test } from "vitest";
import { signedIntentSchema } from "../../src/client/intent/submit.ts";
import { intentTypedData } from "../../src/core/intent.ts";
import { readJson } from "../../src/files/index.ts";
import { fileJournal, pay, readDeployment } from "../../src/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";

const sandbox = useSandbox();
const stored = (name) => readFileSync(`test/samples/${name}`, "utf8");

test("a version 1 deployment file opens whole", () => {
  expect(readDeployment("test/samples/deployment-v1.json")).toEqual(JSON.parse(stored("deployment-v1.json")));
});

test("a version 1 signed intent still bears its agent's signature", async () => {
  const { intent, signature, ...domain } = readJson("test/samples/signed-intent-v1.json", signedIntentSchema);
  const signer = await recoverTypedDataAddress({ ...intentTypedData(domain, intent), signature });
  expect(signer).toBe(sandbox.deployment.accounts.agent);
});

test("a version 1 journal page is finished, and not begun again", async () => {
  const { chainId, covenant } = sandbox.connection;
  const request = { payouts: [{ payee: "vendor-01", usd: "5" }] };
  const [folder, key] = [scratchFolder(), `${chainId} ${sandbox.deployment.accounts.agent}`];
  // The file's name is the one that version 1 gave it.
  const name = createHash("sha256")
    .update(key + JSON.stringify({ covenant, request }))
    .digest("hex")
    .slice(0, 32);
  writeFileSync(`${folder}/${name}.json`, stored("journal-v1.json"));
  const journal = fileJournal(folder);
  const decision = await pay(sandbox.connection, sandbox.as("agent"), request, { journal });
  expect(decision).toMatchObject({ usd: "5", execution: "completed", resumed: true });
  expect(readdirSync(folder).filter((file) => readFileSync(`${folder}/${file}`, "utf8").includes("intent"))).toEqual(
    [],
  );
});
