// An agent pays, is denied, and recovers from what the denial tells it.
import { accountSigner, connect, pay, trade } from "agent-covenant";
import { sandboxAccount, startSandbox } from "agent-covenant/sandbox";

const sandbox = await startSandbox();

// On a real chain: connect(readDeployment("deployment.json")), and the agent's own viem account.
const covenant = await connect(sandbox.deployment);
const agent = accountSigner(covenant.node, sandboxAccount("agent"));

const denial = await pay(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "250" }] });
console.log(denial.outcome, denial.reasons.join(), denial.maxUsd);

const payment = await pay(covenant, agent, { payouts: [{ payee: "vendor-01", usd: denial.maxUsd }] });
console.log(payment.outcome, payment.execution);

const { fill } = await trade(covenant, agent, { side: "buy", token: "NVDAB", usd: "25" });
console.log(fill?.amountIn, fill?.tokenIn, "for", fill?.tokenOut);

await sandbox.stop();

// Prints:
// denied NotionalExceeded 100
// allowed completed
// 25 USDT for NVDAB
