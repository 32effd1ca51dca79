// Paying for one call: finding the tab, funding it if it is short, and setting the price aside until the seller takes it.
import { type Address, erc20Abi } from "viem";
import { z } from "zod";
import { processJournal, readHint } from "../../chain/journal.ts";
import { chainTime, presentOf } from "../../chain/node.ts";
import { throwIfCancelled } from "../../chain/sender/flight.ts";
import { optionsOf, type Signer } from "../../chain/signer.ts";
import { max, sum, usdOf } from "../../core/amounts.ts";
import { CovenantError, RefusedError } from "../../core/errors.ts";
import { toJson } from "../../core/json.ts";
import { addressSchema } from "../../core/schemas.ts";
import { listOf } from "../../core/text.ts";
import { MINUTE } from "../../core/time.ts";
import { atOneBlock, type Connection, covenantCall } from "../covenant/connection.ts";
import { sendPlan, sentBy } from "../covenant/plan.ts";
import { readState } from "../covenant/state.ts";
import type { Decision } from "../decision/decision.ts";
import { grantOfKey } from "../grant/grants.ts";
import type { PayOptions } from "../intent/send.ts";
import { type Call, callSchema, callTime, isTaken, PERMIT2 } from "./calls.ts";
import { fundTab } from "./funding.ts";
import { hasEnded, heldBy, readOpenTabs, readTab, type Tab, takesTopUps } from "./tabs.ts";

export interface TabOptions extends PayOptions {
  /** Who closes expired tabs, where the agent has no gas. Any key will do. */
  closer?: Signer;
}

/** What one call costs. */
export interface Charge {
  payee: Address;
  token: Address;
  decimals: number;
  /** In base units. */
  price: bigint;
  byPermit2: boolean;
  /** By default, the one that the key holds. */
  grant?: number;
}

/** `decision` is on the funding, where there was one. Nothing is `signed` unless that went through. */
export type Drawn<Signed> = { signed: Signed; decision?: Decision } | { signed?: undefined; decision: Decision };

/** A tab this near its end is left alone, since it could expire before the seller settles. */
const LAST_SECONDS = 5 * MINUTE;
const CLOSED_AT_ONCE = 8;
/** Which calls have been taken is asked only when it matters, and after this many. */
const CALLS_BETWEEN_CHECKS = 32;

/** The tab that last paid, and the calls that the seller may yet take. Losing it costs a search, or a refused call. */
const pageSchema = z.object({
  version: z.literal(1),
  last: z.object({ tab: addressSchema, grant: z.int() }).optional(),
  calls: z.array(callSchema),
});
type Page = z.output<typeof pageSchema>;

interface Standing {
  tab: Tab;
  now: number;
  /** What it must be funded with before it can pay this call. Undefined if it can pay now. */
  need?: bigint;
}

const permit2Allowance = ({ node }: Connection, token: Address, tab: Address): Promise<bigint> =>
  node.readContract({
    address: token,
    abi: erc20Abi,
    functionName: "allowance",
    args: [tab, PERMIT2],
    ...presentOf(node),
  });

/** Undefined for a tab that is not this grant's for this seller, or is at its end. It drops finished calls from the page. */
const standingOf = (connection: Connection, charge: Charge, page: Page, address: Address, grant: number) =>
  atOneBlock(connection, async (at): Promise<Standing | undefined> => {
    const { payee, token, decimals, price, byPermit2 } = charge;
    const [tab, balance, allowance, now, lapsedBy] = await Promise.all([
      readTab(at, address),
      heldBy(at, { token, address }),
      byPermit2 ? permit2Allowance(at, token, address) : price,
      chainTime(at.node),
      callTime(at),
    ]);
    const isOurs = tab.grant === grant && tab.payee === payee && tab.token === token;
    if (!isOurs || hasEnded(tab) || tab.expiresAt - now < LAST_SECONDS) return undefined;

    const free = () => balance - sum(page.calls.filter((call) => call.tab === address).map(({ amount }) => amount));
    page.calls = page.calls.filter(({ deadline }) => lapsedBy <= deadline);
    if (free() < price || (page.calls.length + 1) % CALLS_BETWEEN_CHECKS === 0) {
      const taken = await Promise.all(page.calls.map((call) => isTaken(at, call)));
      page.calls = page.calls.filter((_, index) => !taken[index]);
    }
    const mayPay = tab.reasons.length === 0 && usdOf(price, decimals) <= tab.perCall && allowance >= price;
    if (mayPay && free() >= price) return { tab, now };
    // A top-up replaces the approval of the last one, so where there was one it must cover the whole call.
    const shortfall = price - free();
    return { tab, now, need: mayPay && tab.approvedUsd === 0n ? shortfall : max(price, shortfall) };
  });

/** Anyone may close an expired tab. One that will not close is the owner's matter, and stops no call. */
async function closeExpired(connection: Connection, agent: Signer, expired: Tab[], options: TabOptions) {
  const close = ({ address }: Tab) => {
    const transactions = sentBy("agent", covenantCall(connection, "closeTab", [address]));
    return sendPlan(connection, options.closer ?? agent, { transactions }, options).catch(
      (error: unknown) => error instanceof CovenantError || Promise.reject(error),
    );
  };
  await Promise.all(expired.slice(0, CLOSED_AT_ONCE).map(close));
}

/** The grant's tab for this seller: one that can pay if there is one, or else the newest that can be topped up. */
async function search(connection: Connection, agent: Signer, charge: Charge, page: Page, options: TabOptions) {
  const { state, tabs, grant } = await atOneBlock(connection, async (at) => {
    const [state, grant] = await Promise.all([
      readState(at),
      charge.grant ?? grantOfKey(at, agent.address).then(({ id }) => id),
    ]);
    return { state, tabs: await readOpenTabs(at, state), grant };
  });
  const expired = tabs.filter(({ expiresAt }) => expiresAt <= state.now);
  await closeExpired(connection, agent, expired, options);
  const standings: Standing[] = [];
  for (const { address } of tabs.filter((tab) => tab.grant === grant && tab.payee === charge.payee)) {
    const standing = await standingOf(connection, charge, page, address, grant);
    if (standing) standings.push(standing);
  }
  const canPay = standings.find(({ need }) => need === undefined);
  return { grant, standing: canPay ?? standings.find(({ tab }) => takesTopUps(tab, state)) };
}

async function tabFor(
  connection: Connection,
  agent: Signer,
  charge: Charge,
  page: Page,
  options: TabOptions,
): Promise<{ standing: Standing; decision?: Decision } | { standing?: undefined; decision: Decision }> {
  const last = page.last && (await standingOf(connection, charge, page, page.last.tab, page.last.grant));
  if (last && last.need === undefined) return { standing: last };
  const { grant, standing: found } = await search(connection, agent, charge, page, options);
  if (found && found.need === undefined) return { standing: found };

  const funding = { ...charge, grant, need: found?.need ?? charge.price, tab: found?.tab };
  const decision = await fundTab(connection, agent, funding, options).catch((error: unknown) =>
    error instanceof CovenantError && error.code === "MADE_EARLIER" ? undefined : Promise.reject(error),
  );
  // The same funding was left unfinished by a run that died. It is finished now, and says nothing of the present.
  if (!decision || decision.resumed) return tabFor(connection, agent, charge, page, options);
  if (decision.execution !== "completed" || !decision.tab) return { decision };

  const standing = await standingOf(connection, charge, page, decision.tab, grant);
  if (standing && standing.need === undefined) return { standing, decision };
  const cause = listOf(standing?.tab.reasons ?? []) || "it changed meanwhile";
  throw new RefusedError(
    "TAB_STOPPED",
    `The tab ${decision.tab} was funded, and cannot pay this call (${cause}). The seller got nothing. Try again, or run \`covenant tab close\`.`,
  );
}

/**
 * Has `sign` sign one call on a tab that can pay it. Those who share a journal take turns here for each seller, so calls
 * made at once share one funding, and never promise more than the tab holds.
 */
export function drawOnTab<Signed extends { call: Call }>(
  connection: Connection,
  agent: Signer,
  charge: Charge,
  given: TabOptions,
  sign: (tab: Address, chainNow: number) => Promise<Signed>,
): Promise<Drawn<Signed>> {
  const { journal = processJournal } = optionsOf(agent, given);
  // An id names the call, and not its tab's funding.
  const options = { ...given, id: undefined };
  const key = [connection.chainId, connection.covenant, agent.address, "tab", charge.grant, charge.payee, charge.token];
  return journal.open(key.join(" "), "", async (stored) => {
    throwIfCancelled(options);
    const page = readHint(stored, pageSchema) ?? { version: 1, calls: [] };
    const { standing, decision } = await tabFor(connection, agent, charge, page, options);
    if (!standing) return { decision };
    const { address: tab, grant } = standing.tab;
    const signed = await sign(tab, standing.now);
    stored.write(toJson({ ...page, last: { tab, grant }, calls: [...page.calls, signed.call] }));
    return { signed, decision };
  });
}
