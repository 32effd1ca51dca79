// An owner sets a mandate in English, and approves a payment that it holds.
import {
  approveCall,
  findHold,
  mandateContext,
  pay,
  planMandate,
  readState,
  send,
  submissionOf,
  submit,
} from "agent-covenant";
import { compileMandate } from "agent-covenant/mandate";
import { startSandbox } from "agent-covenant/sandbox";

const sandbox = await startSandbox();
const [covenant, owner, agent] = [sandbox.connection, sandbox.as("owner"), sandbox.as("agent")];

const state = await readState(covenant);
const english = "Pay vendor-01 up to $50 at a time and $200 a day, for 30 days. Ask me above $20.";
const { mandate } = compileMandate(english, mandateContext(covenant, state));
for (const call of (await planMandate(covenant, state, mandate)).transactions) await send(covenant, owner, call);

const asked = await pay(covenant, agent, { payouts: [{ payee: "vendor-01", usd: "30" }] });
console.log(asked.outcome, asked.reasons.join());

const held = await findHold(covenant, asked.intent);
await send(covenant, owner, approveCall(covenant, held.intent));
console.log((await submit(covenant, agent, submissionOf(held))).execution);

await sandbox.stop();

// Prints:
// held ApprovalRequired
// completed
