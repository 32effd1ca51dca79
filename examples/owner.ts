// An owner sets a mandate in English, and approves a payment that it holds.
import { Hold, Mandate, Payment } from "agent-covenant";
import { startSandbox } from "agent-covenant/sandbox";

const sandbox = await startSandbox();
const [covenant, owner, agent] = [sandbox.connection, sandbox.as("owner"), sandbox.as("agent")];

const english = "Pay vendor-01 up to $50 at a time and $200 a day, for 30 days. Ask me above $20.";
await Mandate.apply(covenant, owner, await Mandate.compile(covenant, english));

const asked = await Payment.send(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "30" }] });
console.log(asked.outcome, asked.reasons.join());

await Hold.approve(covenant, owner, asked.intent);
console.log((await Hold.submit(covenant, agent, asked.intent)).execution);

await sandbox.stop();

// Prints:
// held ApprovalRequired
// completed
