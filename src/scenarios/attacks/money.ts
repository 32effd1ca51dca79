// Tokens and routers that misbehave while money is moving.
import assert from "node:assert/strict";
import { type Address, erc20Abi } from "viem";
import { Puppet } from "../../chain/generated/Puppet.ts";
import { TrickToken } from "../../chain/generated/TrickToken.ts";
import { Vault } from "../../chain/generated/Vault.ts";
import type { Call } from "../../chain/signer.ts";
import { callOf, deployContract } from "../../chain/transact.ts";
import { covenantCall } from "../../client/covenant/connection.ts";
import { buildTrade } from "../../client/intent/build.ts";
import { classifyCall } from "../../client/mandate/current.ts";
import { pancakeSwap } from "../../client/intent/pancake.ts";
import { signIntent, verdictOn } from "../../client/intent/submit.ts";
import { compareAddresses } from "../../core/address.ts";
import { executionOf } from "../../core/entry.ts";
import type { Trade } from "../../core/intent.ts";
import { mintCall } from "../../sandbox/stand-ins.ts";
import type { Scene } from "../story.ts";
import { type Arena, ascending, attackScene, coins, payoutsOf, usd } from "./arena.ts";

/** A call that anyone could send, and that would pay $7 if it were not made in the middle of another. */
async function payableCall(arena: Arena): Promise<Required<Call>> {
  const { connection, sandbox } = arena;
  const intent = await arena.payment({ "vendor-05": 7 });
  assert.deepEqual((await verdictOn(connection, { intent })).reasons, []);
  const { signature } = await signIntent(connection, sandbox.as("agent"), intent);
  return covenantCall(connection, "pay", [intent, signature, "0x"]);
}

async function listTrickToken(arena: Arena): Promise<Address> {
  const { connection, sandbox } = arena;
  const token = await deployContract(connection.node, sandbox.as("issuer"), TrickToken, []);
  await arena.send("issuer", callOf(token, TrickToken.abi, "initialize", [arena.addressOf("issuer"), "TRICK", 18]));
  await arena.send("issuer", mintCall(token, sandbox.deployment.vault, coins(1_000)));
  await arena.send("owner", classifyCall(connection, [{ token, kind: "stablecoin" }]));
  const listing = { token, slippageBps: 0, driftBps: 0, positionCap: 0n };
  await arena.amend(({ tokens }) => ({
    tokens: [...tokens, listing].toSorted((a, b) => compareAddresses(a.token, b.token)),
  }));
  arena.watch("tokens", "TRICK", token);
  return token;
}

/** The values of the contract's `Trick`. */
const TRICKS = { returnFalse: 1, moveAndReturnFalse: 2, burnGas: 5, reenter: 6 };

export const payeeScene: Scene = attackScene("One payee's transfer fails", async (arena, step) => {
  const { connection, sandbox } = arena;
  const token = await listTrickToken(arena);
  const victim = arena.addressOf("vendor-02");
  const trick = (kind: number) => callOf(token, TrickToken.abi, "setTrick", [victim, kind]);
  const block = (blocked: boolean) => callOf(token, TrickToken.abi, "setBlocked", [victim, blocked]);
  const reentry = await payableCall(arena);
  const faults = {
    "The payee is blocklisted": [block(true)],
    "The token returns false": [block(false), trick(TRICKS.returnFalse)],
    "It moves the money and returns false": [trick(TRICKS.moveAndReturnFalse)],
    "It burns all the gas": [trick(TRICKS.burnGas)],
    "It re-enters the Covenant": [
      callOf(token, TrickToken.abi, "setCallback", [reentry.to, reentry.data]),
      trick(TRICKS.reenter),
    ],
  };

  for (const [index, [title, calls]] of Object.entries(faults).entries()) {
    await step(title, async () => {
      for (const call of calls) await arena.send("issuer", call);
      const others = { "vendor-01": 10, "vendor-03": 20 };
      // Each basket differs, so that none is held as a repeat.
      const intent = await arena.payment({ ...others, "vendor-02": 40 + index }, { token });
      const before = await arena.spent();
      const entry = await arena.moves(() => arena.submit("agent", { intent }), payoutsOf(others, "TRICK"));
      const { balance, book } = await connection.node.readContract({
        address: sandbox.deployment.vault,
        abi: Vault.abi,
        functionName: "fundsOf",
        args: [token],
      });
      assert.ok(entry.kind === "Payment");
      assert.deepEqual(
        [entry.paid, (await arena.spent()) - before, book],
        [intent.payouts.map(({ payee }) => payee !== victim), usd(30), balance],
      );
      return "the other two are paid, only their $30 is charged, and the books match";
    });
  }
});

export const routerScene: Scene = attackScene("A hostile router is listed", async (arena, step) => {
  const { connection, sandbox, usdt } = arena;
  const { node, covenant } = connection;
  const { vault } = sandbox.deployment;
  const puppet = await deployContract(node, sandbox.as("stranger"), Puppet, []);
  arena.watch("accounts", "router", puppet);
  await arena.amend(({ routers }) => ({ routers: ascending([...routers, puppet]) }));
  await sandbox.postPrices();

  const honest = await buildTrade(connection, arena.addressOf("agent"), { side: "buy", token: "NVDAB", usd: "50" });
  const { amountIn, minOut, header } = honest;
  const route = await pancakeSwap(node, honest);
  const take = (amount: bigint) => callOf(usdt, erc20Abi, "transferFrom", [vault, puppet, amount]);
  const swapFor = (recipient: Address) => [
    take(amountIn),
    callOf(usdt, erc20Abi, "approve", [honest.router, amountIn]),
    { to: honest.router, data: route.callFor({ minOut, recipient, deadline: header.deadline }) },
  ];
  let { nonce } = header;
  const through = (calls: Required<Call>[]): Trade => ({
    ...honest,
    header: { ...header, nonce: nonce++ },
    router: puppet,
    routerCall: callOf(puppet, Puppet.abi, "run", [calls.map(({ to, data }) => ({ target: to, data }))]).data,
  });
  const allowance = () =>
    node.readContract({ address: usdt, abi: erc20Abi, functionName: "allowance", args: [vault, puppet] });

  const fails = (title: string, error: string, calls: Required<Call>[]) =>
    step(title, async () => {
      const intent = through(calls);
      // The record says only that the swap failed, so the Vault is asked why.
      assert.match(await arena.revertOf(covenant, callOf(vault, Vault.abi, "swap", [intent])), new RegExp(error));
      const before = await arena.spent();
      const entry = await arena.moves(() => arena.submit("agent", { intent }));
      assert.deepEqual([executionOf(entry), await arena.spent(), await allowance()], ["failed", before, 0n]);
      return `undone by ${error}; nothing is charged`;
    });
  await fails("It keeps the input", "WrongAmountMoved", [take(amountIn)]);
  await fails("It sends the stock to someone else", "WrongAmountMoved", swapFor(arena.addressOf("stranger")));
  await fails("It swaps, and takes one unit more", "SwapFailed", [...swapFor(vault), take(1n)]);
  await fails("It swaps, and re-enters to pay", "SwapFailed", [...swapFor(vault), await payableCall(arena)]);

  await step("It swaps honestly, and comes back for more", async () => {
    const filled = { "vault USDT": -amountIn, "vault NVDAB": route.quotedOut };
    await arena.moves(() => arena.submit("agent", { intent: through(swapFor(vault)) }), filled);
    const again = { to: puppet, data: through([take(1n)]).routerCall };
    return arena.reverts("ERC20InsufficientAllowance", "stranger", again);
  });
});
