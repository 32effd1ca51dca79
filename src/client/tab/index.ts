// Money set aside for one agent to pay one seller by the call. `agent-covenant/x402` opens tabs and pays from them.
import type { Signer } from "../../chain/signer.ts";
import { atOneBlock, type Connection } from "../covenant/connection.ts";
import { sendPlan, type Sent } from "../covenant/plan.ts";
import { readState } from "../covenant/state.ts";
import type { SendOptions } from "../intent/once.ts";
import * as closing from "./closing.ts";
import * as permit2 from "./spenders.ts";
import { openTabStatuses, type TabStatus } from "./tabs.ts";

export { X402_PROXIES } from "./spenders.ts";

/**
 * The open tabs of every agent, oldest first.
 *
 * @example
 * await Tab.list(covenant); // => []
 */
export const list = (connection: Connection): Promise<TabStatus[]> =>
  atOneBlock(connection, async (at) => openTabStatuses(at, await readState(at), Infinity));

/**
 * What `close` would send from an address.
 *
 * @example
 * (await Tab.planClose(covenant, owner.address, "all")).transactions; // => []
 */
export const planClose = closing.planClose;

/**
 * Closes a tab by its number or address, or all that the signer may close, and returns what they hold to the Vault.
 *
 * @example
 * const { closed } = await Tab.close(covenant, agent, "all");
 * closed.map(({ balance }) => balance); // => []
 */
export const close = async (
  connection: Connection,
  signer: Signer,
  which: closing.WhichTabs,
  options?: SendOptions,
): Promise<Sent<closing.ClosePlan>> =>
  sendPlan(connection, signer, await planClose(connection, signer.address, which), options);

/**
 * What `changeSpenders` would send, and the list that would result.
 *
 * @example
 * (await Tab.planSpenders(covenant, {})).spenders; // => []
 */
export const planSpenders = permit2.planSpenders;

/**
 * Changes the contracts through which tabs may pay by Permit2. A listed spender is trusted to pay the payee and no one
 * else. `{ add: [] }` lists x402's own proxies.
 *
 * @example
 * (await Tab.changeSpenders(covenant, owner, { remove: [Tab.X402_PROXIES.upto] })).spenders; // => []
 */
export const changeSpenders = async (
  connection: Connection,
  owner: Signer,
  change: permit2.SpendersChange,
  options?: SendOptions,
): Promise<Sent<permit2.SpendersPlan>> => sendPlan(connection, owner, await planSpenders(connection, change), options);
