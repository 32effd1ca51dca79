// What an outsider sees, given nothing but the Covenant's address and an endpoint.
import assert from "node:assert/strict";
import { type Address, erc20Abi, parseEther } from "viem";
import { judge, verify } from "../../audit/index.ts";
import { chainTime } from "../../chain/node.ts";
import { callOf } from "../../chain/transact.ts";
import { send } from "../../client/covenant/connection.ts";
import { pancakeSwap } from "../../client/intent/pancake.ts";
import { plural } from "../../core/text.ts";
import { HOUR } from "../../core/time.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { moved, type Scene } from "../story.ts";

const asOutsider = ({ deployment, url }: Sandbox) => ({ covenant: deployment.covenant, rpc: [url] });

export const auditScene: Scene = {
  title: "An outsider checks it, with only an address and an endpoint",
  chapter: "An outsider checks the record, with only the contract's address and an endpoint",
  async play({ sandbox, step, say }) {
    await step("judge", async () => {
      const { verdict, findings, decisions } = await judge(asOutsider(sandbox));
      assert.deepEqual([verdict, findings], ["CLEAN", []]);
      assert.ok(decisions.length > 0, "There was no decision to judge.");
      say(
        `judge: ${verdict}. An independent copy of the rules agrees with all ${plural(decisions.length, "decision")} that were kept.`,
      );
      return `${verdict}: an independent model agrees with all ${plural(decisions.length, "decision")}`;
    });
    await step("verify", async () => {
      const { verdict, findings, records } = await verify(asOutsider(sandbox));
      assert.deepEqual([verdict, findings], ["CLEAN", []]);
      say(`verify: ${verdict}. The money on chain matches all ${plural(records, "record")}.`);
      return `${verdict}: the money matches all ${plural(records, "record")}`;
    });
  },
};

/** Straight to the router, as a wallet that holds its own key always can. */
async function swapWithNoCommit(sandbox: Sandbox) {
  const { connection, deployment } = sandbox;
  const { router, USDT, TSLAB } = { ...deployment.tokens, router: deployment.router } as Record<
    "router" | "USDT" | "TSLAB",
    Address
  >;
  const wallet = sandbox.as("wallet");
  const amountIn = parseEther("900");
  await send(connection, wallet, callOf(USDT, erc20Abi, "approve", [router, amountIn]));
  const route = await pancakeSwap(connection.node, { router, tokenIn: USDT, tokenOut: TSLAB, amountIn });
  const deadline = (await chainTime(connection.node)) + HOUR;
  return send(connection, wallet, {
    to: router,
    data: route.callFor({ minOut: 0n, recipient: wallet.address, deadline }),
  });
}

export const bypassScene: Scene = {
  title: "The wallet goes around the contract, and is caught",
  aside: true,
  async play({ sandbox, step, say }) {
    const { result: swap, changes } = await moved(sandbox, () => swapWithNoCommit(sandbox));
    await step("Swap $900 with no commit", async () => {
      assert.equal(changes["wallet USDT"], -parseEther("900"));
      return `it goes through, in ${swap}`;
    });
    await step("verify", async () => {
      const { verdict, findings } = await verify(asOutsider(sandbox));
      const named = findings.map(({ kind, tx }) => `${kind} in ${tx}`);
      assert.deepEqual([verdict, named], ["VIOLATION", [`UNMATCHED_TRADE in ${swap}`]]);
      say(`Then a wallet with its own key swaps $900 without asking. verify: ${verdict}, and names the swap.`);
      return `${verdict}: ${named.join()}`;
    });
  },
};
