import type { Address } from "viem";
import { InputError, RefusedError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { quote } from "../../core/text.ts";
import { allOrNone, atOneBlock, type Connection, covenantCall } from "../covenant/connection.ts";
import { type Plan, sentBy } from "../covenant/plan.ts";
import { readState, type State } from "../covenant/state.ts";
import { heldBy, type NumberedTab, readOpenTabs, readTab, tabAddress, type TabStatus, tabStatus } from "./tabs.ts";

/** A tab's number or address, or all that the signer may close. */
export type WhichTabs = number | (string & {}) | "all";

export interface ClosePlan extends Plan {
  /** As they are before closing. Each one's balance goes back to the Vault. */
  closed: TabStatus[];
  /** How many stay open, being other agents'. */
  others: number;
}

/** A closing sets 300,000 gas aside for the token, so this many fit any chain's limit on a transaction. */
const TABS_PER_TRANSACTION = 24;

async function named(at: Connection, state: State, which: WhichTabs, isOwner: boolean): Promise<NumberedTab> {
  const typed = String(which).trim().toLowerCase();
  const ids = Array.from({ length: state.tabs.opened }, (_, index) => index + 1);
  const id = ids.findLast((one) => typed === (typed.startsWith("0x") ? tabAddress(at, one).toLowerCase() : `${one}`));
  if (id === undefined) {
    throw new InputError("UNKNOWN_TAB", `There is no tab ${quote(String(which))}. \`tab list\` shows the open ones.`);
  }
  const tab = await readTab(at, tabAddress(at, id));
  // The owner can close a tab again, for what it would not give up the first time or was sent since.
  if (tab.open || (isOwner && (await heldBy(at, tab)) > 0n)) return { id, ...tab };
  throw new InputError("UNKNOWN_TAB", `Tab ${id} is closed already. \`tab list\` shows the open ones.`);
}

async function planAt(at: Connection, by: Address, which: WhichTabs): Promise<ClosePlan> {
  requireFeature(at, "tabs");
  const state = await readState(at);
  const isOwner = by === state.roles.owner;
  const asked = which === "all" ? await readOpenTabs(at, state, Infinity) : [await named(at, state, which, isOwner)];
  const keys = await Promise.all(asked.map(async ({ grant }) => (await at.read.grantOf([grant]))[0].key));
  const tabs = asked.filter(({ expiresAt }, index) => isOwner || keys[index] === by || expiresAt <= state.now);
  if (which !== "all" && tabs.length === 0) {
    throw new RefusedError(
      "NOT_AGENT",
      "That tab is another agent's, and has not expired. Close it as that agent, or with --as owner.",
    );
  }
  const calls = tabs.map(({ address }) => covenantCall(at, "closeTab", [address]));
  const parcels = Array.from({ length: Math.ceil(calls.length / TABS_PER_TRANSACTION) }, (_, index) =>
    allOrNone(at, calls.slice(index * TABS_PER_TRANSACTION, (index + 1) * TABS_PER_TRANSACTION)),
  );
  return {
    closed: await Promise.all(tabs.toReversed().map((tab) => tabStatus(at, state, tab))),
    others: asked.length - tabs.length,
    transactions: sentBy(isOwner ? "owner" : "agent", ...parcels),
  };
}

export const planClose = (connection: Connection, by: Address, which: WhichTabs): Promise<ClosePlan> =>
  atOneBlock(connection, (at) => planAt(at, by, which));
