// Objections to what docs/tabs.md adds.
import { zeroAddress } from "viem";
import { BOUNDS } from "../../core/bounds.ts";
import type { EntryBody, PaymentDecided } from "../../core/entry.ts";
import type { Payment } from "../../core/intent.ts";
import type { Objections } from "../objections.ts";
import type { ModelState } from "../state.ts";
import { creditFor, isLive, nextTabOf } from "../tabs.ts";

/** Why a tab's payment gets no decision at all. */
export function toTabPayment(state: ModelState, { header, token, payouts, tab }: Payment, now: number): Objections {
  if (tab === undefined) return {};
  const known = state.tabs.get(tab);
  const fits = known?.grant.id === header.grant && known.token === token && known.payee === payouts[0]?.payee;
  return {
    "A tab's payment has one payout.": payouts.length !== 1,
    "The tab is not a live one of this grant, token and payee.": tab !== zeroAddress && !(fits && isLive(known, now)),
    "The rules or the approvers have changed since the tab was opened.":
      known !== undefined && (known.version !== state.version || known.roster !== state.approvers.roster),
  };
}

export function toOpening(state: ModelState, { intent, reasons, tab }: PaymentDecided): Objections {
  if (intent.tab !== zeroAddress) return {};
  const opens = reasons.length === 0;
  return {
    "The new tab is not at the Covenant's next address.": tab !== (opens ? nextTabOf(state) : zeroAddress),
    "Too many tabs are open.": opens && state.openTabs >= BOUNDS.openTabs,
  };
}

export function toClosing(
  state: ModelState,
  { tab: address, by, returned, usd }: Extract<EntryBody, { kind: "TabClosed" }>,
  now: number,
): Objections {
  const tab = state.tabs.get(address);
  if (!tab) return { "The tab does not exist.": true };
  const isOwner = by === state.roles.owner;
  return {
    "Only the owner closes a tab again, and only for money that it still holds.":
      !tab.open && (!isOwner || returned === 0n),
    "Only the owner or the grant's key may close a tab before it expires.":
      !isOwner && by !== tab.grant.terms.key && now < tab.expiresAt,
    "The credit is not what came back, up to what was charged.": usd !== creditFor(state, tab, returned),
  };
}
