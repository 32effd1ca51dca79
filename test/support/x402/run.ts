import { judge, verify } from "../../../src/audit/index.ts";
import { Tab } from "../../../src/index.ts";
import { statement } from "../../../src/reports/index.ts";
import type { Market } from "./market.ts";

/** Closes the agent's tabs, and gives what everyone can then see. */
export async function reckoning({ connection, agent, chain, payee, source, dollarsOf }: Market) {
  await Tab.close(connection, agent, "all");
  return {
    seller: await dollarsOf(payee),
    vault: await dollarsOf(connection.deployment.vault),
    transactions: await chain.getTransactionCount({ address: agent.address }),
    statement: (await statement(source)).totalUsd,
    judge: (await judge(source)).verdict,
    verify: (await verify(source, { full: true })).verdict,
  };
}
