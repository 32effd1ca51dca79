// An agent pays, is denied, and recovers from what the denial tells it.
import { Payment, Trade } from "agent-covenant";
import { startSandbox } from "agent-covenant/sandbox";

// On a real chain: Covenant.connect(readDeployment("deployment.json")), and accountSigner with a viem account.
const sandbox = await startSandbox();
const [covenant, agent] = [sandbox.connection, sandbox.as("agent")];

const denial = await Payment.send(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "250" }] });
console.log(denial.outcome, denial.reasons.join(), denial.maxUsd);

const payment = await Payment.send(covenant, agent, { payouts: [{ payee: "vendor-01", usd: denial.maxUsd }] });
console.log(payment.outcome, payment.execution);

const { fill } = await Trade.send(covenant, agent, { side: "buy", token: "NVDAB", usd: "25" });
console.log(fill?.amountIn, fill?.tokenIn, "for", fill?.tokenOut);

await sandbox.stop();

// Prints:
// denied NotionalExceeded 100
// allowed completed
// 25 USDT for NVDAB
