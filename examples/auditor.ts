// An outsider checks a Covenant, knowing only its address and an endpoint.
import { Payment } from "agent-covenant";
import { judge, verify } from "agent-covenant/audit";
import { startSandbox } from "agent-covenant/sandbox";

const sandbox = await startSandbox();
await Payment.send(sandbox.connection, sandbox.as("agent"), { payouts: [{ payee: "vendor-06", usd: "10" }] });

const source = { covenant: sandbox.deployment.covenant, rpc: [sandbox.url] };
console.log((await verify(source)).verdict);
const [decision] = (await judge(source)).decisions;
console.log(decision.outcome, decision.reasons.join(), decision.agrees);

await sandbox.stop();

// Prints:
// CLEAN
// denied PayeeNotAllowed true
