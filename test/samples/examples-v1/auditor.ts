// An outsider checks a Covenant, knowing only its address and an endpoint.
import { pay } from "agent-covenant";
import { judge, verify } from "agent-covenant/audit";
import { startSandbox } from "agent-covenant/sandbox";

const sandbox = await startSandbox();
await pay(sandbox.connection, sandbox.as("agent"), { payouts: [{ payee: "vendor-06", usd: "10" }] });

const source = { covenant: sandbox.deployment.covenant, rpc: [sandbox.url] };
console.log((await verify(source)).verdict);
for (const { outcome, reasons, agrees } of (await judge(source)).decisions) {
  console.log(outcome, reasons.join(), agrees ? "rightly" : "wrongly");
}

await sandbox.stop();

// Prints:
// CLEAN
// denied PayeeNotAllowed rightly
