// What became of an intent, for the agent that asked.
import type { Address, Hex } from "viem";
import { outcomeOf } from "../../core/reasons.ts";
import { printable } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { atOneBlock, type Connection } from "../covenant/connection.ts";
import { readState } from "../covenant/state.ts";
import { type Decision, decisionOf } from "../decision/decision.ts";
import { nameOf, withNames } from "../name/names.ts";
import { findIntent, rejectionOf, standingOf } from "./holds.ts";
import { type HoldStatus, holdStatus } from "./status.ts";

export interface IntentOutcome {
  intent: Hex;
  /** An `approved` one has yet to be sent again. A `lapsed` one was held, and can no longer pass. */
  state: "allowed" | "denied" | "held" | "approved" | "rejected" | "lapsed";
  /** One sentence. */
  summary: string;
  /** The latest on the record. */
  decision: Decision;
  /** While it is held or approved. */
  hold?: HoldStatus;
  /** The note is its writer's own text. */
  rejection?: { by: Address; name: string; note: string; time: string; tx: Hex };
}

const SHORTFALLS = { completed: "", partial: ", and only partly paid", failed: ", but it did not go through" };

async function outcomeAt(connection: Connection, intent: Hex): Promise<IntentOutcome> {
  const [state, entry] = await Promise.all([readState(connection), findIntent(connection, intent)]);
  const known = { intent, decision: await decisionOf(connection, entry, state) };
  const outcome = outcomeOf(entry.reasons);
  if (outcome !== "held") {
    const shortfall = SHORTFALLS[known.decision.execution ?? "completed"];
    return { ...known, state: outcome, summary: `It was ${outcome} at ${isoTime(entry.time)}${shortfall}.` };
  }

  const rejected = await rejectionOf(connection, intent);
  if (rejected) {
    const { by, note, time, tx } = rejected;
    const rejection = { by, name: nameOf(withNames(connection, state), by), note, time: isoTime(time), tx };
    return {
      ...known,
      state: "rejected",
      summary: `${rejection.name} rejected it at ${rejection.time}, for good.`,
      rejection,
    };
  }
  const standing = await standingOf(connection, state, entry);
  if (typeof standing === "string") return { ...known, state: "lapsed", summary: `It ${standing}. Ask anew.` };
  const hold = holdStatus(connection, state, standing);
  return hold.approvedUntil
    ? { ...known, state: "approved", summary: `It is approved until ${hold.approvedUntil}. Send it again.`, hold }
    : { ...known, state: "held", summary: `It waits for approval until ${hold.deadline}.`, hold };
}

export const readOutcome = (connection: Connection, intent: Hex): Promise<IntentOutcome> =>
  atOneBlock(connection, (at) => outcomeAt(at, intent));

/** To the contract a rejected intent is merely used, which would not tell its agent that a person said no. */
export async function withRejection(connection: Connection, decision: Decision): Promise<Decision> {
  if (!decision.reasons.includes("AlreadyUsed")) return decision;
  const { rejection, summary } = await readOutcome(connection, decision.intent);
  if (!rejection) return decision;
  const message = rejection.note ? `${summary} The note: ${JSON.stringify(printable(rejection.note))}` : summary;
  const explanations = decision.explanations.map((each) =>
    each.reason === "AlreadyUsed" ? { ...each, message } : each,
  );
  return { ...decision, explanations };
}
