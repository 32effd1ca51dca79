import { erc20Abi, getAddress, parseEther } from "viem";
import { chainTime } from "../../src/chain/node.ts";
import { callOf } from "../../src/chain/transact.ts";
import { send } from "../../src/client/covenant/connection.ts";
import { pay, trade } from "../../src/client/intent/send.ts";
import { issueGrant } from "../../src/client/grant/grants.ts";
import { currentMandate } from "../../src/client/mandate/current.ts";
import { pancakeSwap } from "../../src/client/intent/pancake.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { HOUR } from "../../src/core/time.ts";

export const NEW_PAYEE = getAddress(`0x${"ab".repeat(20)}`);

export const payAs = (sandbox, actor, payee, usd) =>
  pay(sandbox.connection, sandbox.as(actor), { payouts: [{ payee, usd }] });

export const buy = (sandbox, token, usd) => trade(sandbox.connection, sandbox.as("agent"), { side: "buy", token, usd });

/** $122.50 goes out. $400, $60 and $30 are denied, the last at a 3% premium after the close, and a repeated $12.50 is held. */
export async function busyDay(sandbox) {
  const start = await chainTime(sandbox.connection.node);
  const later = async (hours, prices) => {
    await sandbox.warpTo(start + hours * HOUR);
    await sandbox.postPrices(prices);
  };
  await issueGrant(sandbox.connection, sandbox.as("agent"), {
    parent: 1,
    key: "stranger",
    budgetUsd: "50",
    payees: ["vendor-01", "vendor-02"],
  });
  await buy(sandbox, "NVDAB", "25");
  await payAs(sandbox, "agent", "vendor-01", "400");
  await later(2);
  await payAs(sandbox, "agent", "vendor-03", "65");
  await payAs(sandbox, "agent", "vendor-06", "60");
  const price = parseEther("180");
  await later(8, { NVDAB: { price, lastClose: (price * 10_000n) / 10_300n } });
  await buy(sandbox, "AAPLB", "20");
  await buy(sandbox, "NVDAB", "30");
  await payAs(sandbox, "stranger", "vendor-02", "12.5");
  await payAs(sandbox, "stranger", "vendor-02", "12.5");
}

/** The sandbox's mandate with every kind of rule that version 2 adds. After `busyDay`, vendor-03 has $5 left and the agent $27.50. */
export async function withBudgets({ connection, deployment: { payees, accounts } }) {
  const { trading, payments, ...rest } = currentMandate(connection, await readState(connection));
  return {
    ...rest,
    version: 2,
    zone: "America/New_York",
    trading: { ...trading, sales: "free", maxShareBps: 11 },
    payments: { ...payments, unlisted: { rule: "held", perPaymentUsd: "2" } },
    budgets: [{ slice: "payee", payee: payees["vendor-03"], period: "month", usd: "70" }],
    reserveUsd: "500",
    agents: [{ name: "agent", address: accounts.agent, budgets: [{ period: "year", usd: "150" }] }],
  };
}

/** The wallet swaps with no commit. */
export async function bypass(sandbox) {
  const { connection, deployment } = sandbox;
  const { router, tokens } = deployment;
  const amountIn = parseEther("900");
  await send(connection, sandbox.as("wallet"), callOf(tokens.USDT, erc20Abi, "approve", [router, amountIn]));
  const route = await pancakeSwap(connection.node, { router, tokenIn: tokens.USDT, tokenOut: tokens.TSLAB, amountIn });
  const swap = {
    minOut: 0n,
    recipient: deployment.accounts.wallet,
    deadline: (await chainTime(connection.node)) + HOUR,
  };
  return send(connection, sandbox.as("wallet"), { to: router, data: route.callFor(swap) });
}
