import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeFunctionData, erc20Abi } from "viem";
import { describe, expect, it } from "vitest";
import assets from "../../data/policy-assets.json" with { type: "json" };
import { Batcher } from "../../src/chain/generated/Batcher.ts";
import { callOf, deployContract, transact } from "../../src/chain/transact.ts";
import { checkTrace, provePolicy, shippedStark, traceTransaction } from "../../src/proof/index.ts";
import { policyScene } from "../../src/scenarios/demo/policy.ts";
import { mintCall } from "../../src/sandbox/stand-ins.ts";
import { playScenes } from "../../src/scenarios/story.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { policyWith, samplePath, SHOP, STRANGER } from "./fixtures.ts";

const POLICY = ["--policy", samplePath("policy-v1.json")];
let account;

const world = useSandbox({
  async prepare(sandbox) {
    const { node } = sandbox.connection;
    account = await deployContract(node, sandbox.as("owner"), Batcher, []);
    for (const symbol of ["USDC", "USDT"]) {
      await transact(node, sandbox.as("issuer"), mintCall(sandbox.deployment.tokens[symbol], account, 10n ** 9n));
    }
  },
});

const call = (symbol, functionName, args = [], delegate = false) => ({
  target: world.deployment.tokens[symbol],
  data: encodeFunctionData({ abi: erc20Abi, functionName, args }),
  delegate,
});
const transfer = (dollars, to = SHOP, symbol = "USDC") => call(symbol, "transfer", [to, BigInt(dollars * 1e6)]);
const mined = async (sent) => (await transact(world.connection.node, world.as("owner"), sent)).transactionHash;
const direct = ({ target, data }) => mined({ to: target, data });
const batched = (steps) => mined(callOf(account, Batcher.abi, "run", [steps]));

it("knows the sandbox's stablecoins without its deployment file", () => {
  const { USDC, USDT } = world.deployment.tokens;
  expect(assets.chains[31337]).toEqual({ USDC, USDT });
});

it.each([
  ["80 USDC and then a DELEGATECALL", () => [transfer(80), call("USDT", "totalSupply", [], true)], "delegatecall", 3],
  ["101 USDC", () => [transfer(101)], "max_amount", 2],
  ["two transfers of 60", () => [transfer(60), transfer(60)], "max_amount", 4],
  ["another recipient", () => [transfer(80, STRANGER)], "target_account", 2],
  ["another token", () => [transfer(80, SHOP, "USDT")], "asset", 1],
  ["an approval", () => [call("USDC", "approve", [SHOP, 1n])], "approval", 2],
])("fails %s by its own rule, and has no proof of it", async (_name, steps, rule, step) => {
  const trace = await traceTransaction(world.connection.node, await batched(steps()));
  const options = { policy: policyWith(), account };
  expect(checkTrace(trace, options)).toMatchObject({ ok: false, violations: [{ rule, step }] });
  await expect(provePolicy(await shippedStark(), trace, options)).rejects.toMatchObject({ code: "POLICY_VIOLATION" });
});

it("plays the demo's scene", async () => {
  expect(await playScenes(world, [policyScene])).toMatchObject([
    { ok: true, detail: expect.stringContaining("verifies") },
    { ok: true, detail: expect.stringContaining("Step 3 breaks") },
  ]);
});

describe("the commands", () => {
  it("check, prove and verify 80 USDC through the proxy token", async () => {
    const [tx, other] = [await direct(transfer(80)), await direct(transfer(79))];
    const proof = join(scratchFolder(), "proof.json");
    expect(await world.cli(["policy", "check", ...POLICY, "--tx", tx, "--json"])).toMatchObject({
      status: 0,
      json: { ok: true, violations: [], spent: "80000000", events: [{ kind: "DELEGATE" }, { kind: "TRANSFER" }] },
    });
    const prove = ["policy", "prove", ...POLICY, "--tx", tx, "--out", proof, "--rpc", world.url, "--json"];
    expect(await covenant(prove)).toMatchObject({ status: 0 });

    const verify = (...flags) => covenant(["policy", "verify", ...POLICY, "--proof", proof, "--json", ...flags]);
    expect(await verify("--tx", tx)).toMatchObject({ status: 0, json: { level: "proof-only" } });
    expect(await verify("--rpc", world.url)).toMatchObject({ status: 0, json: { level: "trace-checked" } });
    expect(await verify("--tx", other)).toMatchObject({ status: 1, json: { valid: false } });
  });

  it("check an unsent transaction, under a symbol that only the deployment knows", async () => {
    const policy = join(scratchFolder(), "policy.json");
    writeFileSync(policy, JSON.stringify(policyWith({ asset: "NVDAB" })));
    const { target, data } = transfer(80);
    const unsent = ["--from", world.as("owner").address, "--to", target, "--data", data];
    const { status, json } = await world.cli(["policy", "check", "--policy", policy, ...unsent, "--json"]);
    expect({ status, asset: json.asset }).toEqual({ status: 1, asset: world.deployment.tokens.NVDAB });
    expect(json.violations).toContainEqual(expect.objectContaining({ rule: "asset" }));
  });

  it("refuse an endpoint of another chain than the one named", async () => {
    const flags = ["--tx", await direct(transfer(1)), "--rpc", world.url, "--chain-id", "56", "--json"];
    expect(await covenant(["policy", "check", ...POLICY, ...flags])).toMatchObject({
      status: 2,
      json: { error: { code: "WRONG_CHAIN" } },
    });
  });
});
