// What there is to tell of the entries since the last look, which leave no trace in how things stand.
import type { Hex } from "viem";
import type { RecordedDecision, RecordedEntry } from "../../client/record/entries.ts";
import { describeIntent } from "../../client/hold/holds.ts";
import { isDecided } from "../../core/entry.ts";
import { outcomeOf } from "../../core/reasons.ts";
import { listOf } from "../../core/text.ts";
import { DAY } from "../../core/time.ts";
import type { News } from "./notice.ts";
import { aboutHold, agentOf, type Look, nameIn } from "./standing.ts";

/** What is carried from one look to the next. */
export interface Thread {
  /** Whose freezes stood. */
  frozenBy: string[];
  /** By grant, how many of its latest intents were denied in a row. */
  denials: Record<string, number>;
}

const DENIALS_IN_A_RUN = 3;

const freezesIn = (flags: { frozenByOwner: boolean; frozenByGuardian: boolean }): string[] => [
  ...(flags.frozenByOwner ? ["owner"] : []),
  ...(flags.frozenByGuardian ? ["guardian"] : []),
];

/** The state comes last, for a freeze from before the entries. */
function newsOfFreezes(look: Look, entries: readonly RecordedEntry[], thread: Thread): News[] {
  const { terms, head, now } = look.state;
  const changes = entries.filter((entry) => entry.kind === "FreezeSet");
  return [...changes, { ...terms, number: head.count, by: undefined }].flatMap(({ number, by, ...flags }) => {
    const [role] = freezesIn(flags).filter((one) => !thread.frozenBy.includes(one));
    thread.frozenBy = freezesIn(flags);
    if (!role) return [];
    const stands = freezesIn(terms).includes(role);
    return {
      key: `frozen ${number} ${role}`,
      type: "frozen",
      title: `The Covenant was frozen by ${by ? nameIn(look, by) : `the ${role}`}`,
      text: stands ? "Every agent is denied until: covenant unfreeze" : "That freeze has been lifted since.",
      data: { role, by: by ?? null, stands },
      until: now + DAY,
    };
  });
}

function newsOfDenials(look: Look, decisions: readonly RecordedDecision[], { denials }: Thread): News[] {
  return decisions.flatMap(({ intent, reasons, tx, subject }) => {
    const { grant } = intent.header;
    if (outcomeOf(reasons) !== "denied") delete denials[grant];
    else denials[grant] = (denials[grant] ?? 0) + 1;
    if (denials[grant] !== DENIALS_IN_A_RUN) return [];
    const [agent, description] = [agentOf(look, grant), describeIntent(look.connection, look.state, intent)];
    return {
      key: `denials ${subject}`,
      type: "denials",
      title: `${agent} was denied ${DENIALS_IN_A_RUN} times in a row`,
      text: [`The last was denied for ${listOf(reasons)}:`, ...description].join("\n"),
      data: { agent, grant, count: DENIALS_IN_A_RUN, reasons, description, tx },
      until: look.state.now + DAY,
    };
  });
}

/** A hold that came and lapsed between two looks was never seen waiting. */
function newsOfLapses(look: Look, decisions: readonly RecordedDecision[]): News[] {
  const latest = new Map<Hex, RecordedDecision>(decisions.map((entry) => [entry.subject, entry]));
  return [...latest.values()].flatMap((entry) => {
    if (outcomeOf(entry.reasons) !== "held" || look.state.now < entry.intent.header.deadline) return [];
    const { asked, lines, ...about } = aboutHold(look, entry);
    const text = ["It came and went while nothing was watching. The agent must ask anew.", ...lines].join("\n");
    return { ...about, key: `hold ${about.intent}`, type: "hold.lapsed", title: `Lapsed unanswered: ${asked}`, text };
  });
}

/** The entries are in order. It brings the thread up to date. */
export function newsOfEntries(look: Look, entries: readonly RecordedEntry[], thread: Thread): News[] {
  // Losing a race for a nonce is no denial: the client asks again by itself.
  const decisions = entries.filter(isDecided).filter(({ reasons }) => !reasons.includes("AlreadyUsed"));
  return [
    ...newsOfFreezes(look, entries, thread),
    ...newsOfDenials(look, decisions, thread),
    ...newsOfLapses(look, decisions),
  ];
}
