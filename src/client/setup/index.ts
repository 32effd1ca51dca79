// From an empty folder to an agent that can pay. The work is loaded when it is called, with the grammar and the bytecode.
import type { InitRequest } from "./plan.ts";
import type { Initialised, InitOptions } from "./run.ts";

export type { InitPlan, InitRequest } from "./plan.ts";
export type { Initialised, InitOptions };

/**
 * Makes the keys that are missing, deploys a Covenant with its mandate and a grant for each agent, gives the agents gas,
 * funds the Vault, and writes `deployment.json`, `mandate.json` and `mcp.json`. Whatever stops it, call it again as it was.
 *
 * @example
 * const mandate = "Pay Figma up to $50 at a time and $200 a day.";
 * const request = { rpc: [url], owner: account, stablecoins: { USDT }, mandate, payees: { Figma: stranger.address } };
 * const { connection, signer } = await init(request, { folder, password: "correct horse" });
 * const payouts = [{ payee: "Figma", usd: "15" }];
 * (await Payment.send(connection, await signer("agent"), { payouts })).outcome; // => "allowed"
 * @throws InputError that names all that the owner lacks, before anything is sent.
 */
export const init = async (request: InitRequest, options: InitOptions = {}): Promise<Initialised> =>
  (await import("./run.ts")).runInit(request, options);
