// A hold as an approver needs to see it: who asked, when, for what, and whether it would pass now.
import type { Address, Hex } from "viem";
import { formatUsd } from "../../core/amounts.ts";
import { isPayment } from "../../core/intent.ts";
import { type Cause, isHold, type Reason } from "../../core/reasons.ts";
import { isoTime } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import type { State } from "../covenant/state.ts";
import { nameOf, withNames } from "../name/names.ts";
import { describeIntent, type Hold } from "./holds.ts";

export interface HoldStatus {
  intent: Hex;
  tx: Hex;
  grant: number;
  /** The name of the grant's key. */
  agent: string;
  askedAt: string;
  usd: string;
  reasons: Reason[];
  causes: Cause[];
  description: string[];
  ref: string | null;
  memo: string | null;
  /** How often its payees have been paid for its reference by now. */
  timesPaid: number;
  /** For a payment with no reference: when the same one was made after this was held. It can miss one. */
  paidSince?: string;
  deadline: string;
  /** Whether an approval is all that it needs at this moment. If not, `obstacles` has the other rules that it fails. */
  wouldPass: boolean;
  obstacles: Reason[];
  /** The votes that stand, and how many it takes. */
  votes: { by: Address; name: string; until: string }[];
  quorum: number;
  approvedUntil: string | null;
}

export function holdStatus(connection: Connection, state: State, hold: Hold): HoldStatus {
  const { entry, key, reasonsNow, timesPaid, paidSince, votes, approvedUntil } = hold;
  const { intent } = entry;
  const book = withNames(connection, state);
  const obstacles = reasonsNow.filter((reason) => !isHold(reason));
  return {
    intent: entry.subject,
    tx: entry.tx,
    grant: intent.header.grant,
    agent: nameOf(book, key),
    askedAt: isoTime(entry.time),
    usd: formatUsd(entry.usd),
    reasons: entry.reasons,
    causes: entry.grounds?.causes ?? [],
    description: describeIntent(connection, state, intent),
    ref: (isPayment(intent) && intent.ref) || null,
    memo: (isPayment(intent) && intent.memo) || null,
    timesPaid,
    ...(paidSince !== undefined && { paidSince: isoTime(paidSince) }),
    deadline: isoTime(intent.header.deadline),
    wouldPass: obstacles.length === 0,
    obstacles,
    votes: votes
      .filter(({ until }) => state.now < until)
      .map(({ by, until }) => ({ by, name: nameOf(book, by), until: isoTime(until) })),
    quorum: Math.max(state.approvers.quorum, 1),
    approvedUntil: approvedUntil === undefined ? null : isoTime(approvedUntil),
  };
}
