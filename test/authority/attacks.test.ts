import { erc20Abi, parseAbi } from "viem";
import { describe, expect, it } from "vitest";
import { TrickToken } from "../../src/chain/generated/TrickToken.ts";
import { callOf, deployContract } from "../../src/chain/transact.ts";
import { pay } from "../../src/client/intent/send.ts";
import { planChange } from "../../src/client/governance/changes.ts";
import { buildTrade } from "../../src/client/intent/build.ts";
import { pancakeSwap } from "../../src/client/intent/pancake.ts";
import { Arena, attackScene, coins, usd } from "../../src/scenarios/attacks/arena.ts";
import { attackScenes } from "../../src/scenarios/attacks/scenes.ts";
import { mintCall } from "../../src/sandbox/stand-ins.ts";
import { balanceOf, moved, playScenes } from "../../src/scenarios/story.ts";
import { useSandbox } from "../support/sandbox.ts";

// As in the demo, the attacks come after some spending.
const sandbox = useSandbox({
  prepare: async (world) => {
    await pay(world.connection, world.as("agent"), { payouts: [{ payee: "vendor-01", usd: "80" }] });
  },
});

it.each(attackScenes)("$title", async (scene) => {
  const { head } = await sandbox.connection.read.status();
  const steps = await playScenes(sandbox, [scene]);
  expect(steps.filter(({ ok }) => !ok)).toEqual([]);
  expect(steps.length).toBeGreaterThan(3);
  expect((await sandbox.connection.read.status()).head).toEqual(head);
});

it("fails a step whose attack gets through, or is stopped for another reason", async () => {
  const scene = attackScene("Wrong claims", async (arena, step) => {
    const paying = async (dollars) => ({ intent: await arena.payment({ "vendor-01": dollars }) });
    await step("money moves", async () => arena.stops([], "agent", await paying(10)));
    await step("another reason", async () => arena.stops(["Frozen"], "agent", await paying(500)));
    await step("no revert", () => arena.reverts("NotOwner", "owner", { to: arena.addressOf("agent"), data: "0x" }));
  });
  expect(await playScenes(sandbox, [scene])).toMatchObject([
    { ok: false, detail: expect.stringContaining("vault USDT") },
    { ok: false, detail: expect.stringContaining("NotionalExceeded") },
    { ok: false, detail: expect.stringContaining("It did not revert") },
  ]);
});

describe("what docs/security.md says can be lost", () => {
  const honest = (side, usd) =>
    buildTrade(sandbox.connection, sandbox.as("agent").address, { side, token: "NVDAB", usd });

  /** Two swaps through the real router: `kept` of the input for the agent itself, and the rest for the Vault. */
  async function skimming(intent, kept) {
    const leg = async (amountIn, recipient) =>
      (await pancakeSwap(sandbox.connection.node, { ...intent, amountIn })).callFor({
        minOut: 0n,
        recipient,
        deadline: intent.header.deadline,
      });
    const legs = [
      await leg(intent.amountIn - kept, sandbox.deployment.vault),
      await leg(kept, sandbox.as("agent").address),
    ];
    return {
      ...intent,
      routerCall: callOf(intent.router, parseAbi(["function multicall(bytes[])"]), "multicall", [legs]).data,
    };
  }

  it("an agent keeps part of a trade, up to the slippage bound", async () => {
    const arena = new Arena(sandbox, 1);
    const intent = await honest("buy", "100");
    const minOut = (coins(99) + 179n) / 180n;
    const gain = async (kept) => {
      const skim = await skimming({ ...intent, minOut }, coins(kept));
      const { changes } = await sandbox.aside(() => moved(sandbox, () => arena.submit("agent", { intent: skim })));
      return changes["agent NVDAB"] ?? 0n;
    };
    // The pool's fee takes a quarter of the 1%.
    expect(await gain(0.74)).toBeGreaterThan(coins(0.73) / 180n);
    expect(await gain(0.76)).toBe(0n);
  });

  it("the updater and an agent together take stock far beyond the caps", async () => {
    const arena = new Arena(sandbox, 1);
    const { vault, tokens } = sandbox.deployment;
    await arena.send("issuer", mintCall(tokens.NVDAB, vault, coins(50)));
    const sale = await honest("sell", "1");
    await sandbox.postPrices({ NVDAB: { price: 1n, lastClose: 1n } });
    const intent = await skimming({ ...sale, amountIn: coins(50), quotedOut: 50n, minOut: 50n }, coins(50) - 1000n);
    const before = await arena.spent();
    const { changes } = await moved(sandbox, () => arena.submit("agent", { intent }));
    expect(changes["agent USDT"]).toBeGreaterThan(coins(8_900));
    expect((await arena.spent()) - before).toBe(usd(0.000001));
  });

  it("the governor and an agent take an unclassified token that calls back, unless the owner classifies it", async () => {
    const arena = new Arena(sandbox, 1);
    const { connection, deployment } = sandbox;
    const thief = arena.addressOf("stranger");
    const token = await deployContract(connection.node, sandbox.as("issuer"), TrickToken, []);
    await arena.send("issuer", callOf(token, TrickToken.abi, "initialize", [arena.addressOf("issuer"), "HOOK", 18]));
    await arena.send("issuer", mintCall(token, deployment.vault, coins(9_000)));
    const listAsRouter = () => arena.amend(() => ({ routers: [token] }));
    await sandbox.aside(async () => {
      await arena.send("owner", await planChange(connection, { change: "classify", token, kind: "none" }));
      await expect(listAsRouter()).rejects.toThrow("BadListing");
    });

    // The hook gives the Vault the dollar of stock that the trade asks for.
    const intent = await honest("buy", "1");
    const hook = callOf(deployment.tokens.NVDAB, erc20Abi, "transfer", [deployment.vault, intent.minOut]);
    await arena.send("issuer", mintCall(hook.to, token, intent.minOut));
    await arena.send("issuer", callOf(token, TrickToken.abi, "setCallback", [hook.to, hook.data]));
    await arena.send("issuer", callOf(token, TrickToken.abi, "setTrick", [thief, 6]));
    await listAsRouter();
    const header = { ...intent.header, mandateVersion: intent.header.mandateVersion + 1 };
    const routerCall = callOf(token, erc20Abi, "transfer", [thief, coins(9_000)]).data;
    await arena.submit("agent", { intent: { ...intent, header, router: token, routerCall } });
    expect(await balanceOf(sandbox, token, thief)).toBe(coins(9_000));
  });
});
