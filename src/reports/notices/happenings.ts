// What there is to tell of the entries since the last look, which leave no trace in how things stand.
import type { Hex } from "viem";
import type { RecordedDecision, RecordedEntry } from "../../client/record/entries.ts";
import { describeIntent, findIntent } from "../../client/hold/holds.ts";
import { isDecided } from "../../core/entry.ts";
import { outcomeOf } from "../../core/reasons.ts";
import { listOf, printable } from "../../core/text.ts";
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

/** So that each approver knows when no answer is needed any more. An owner who answers alone knows already. */
async function newsOfAnswer(look: Look, answer: RecordedEntry): Promise<News[]> {
  const { connection, state } = look;
  if (answer.kind !== "Rejected" && (answer.kind !== "Voted" || state.approvers.accounts.length === 0)) return [];
  const { intent, by, time } = answer;
  // A vote may come before its intent, and an old block may be gone. Neither may hold up the other notices.
  const entry = await findIntent(connection, intent).catch(() => undefined);
  const { asked = `intent ${intent}`, data = {} } = entry ? aboutHold(look, entry) : {};
  const [name, description] = [nameIn(look, by), entry ? describeIntent(connection, state, entry.intent) : []];
  const news = (type: News["type"], verb: string, first: string, facts: object): News => ({
    key: `${type} ${intent} ${by} ${answer.kind === "Voted" ? answer.turn : ""}`,
    type,
    intent,
    title: `${name} ${verb} ${asked}`,
    text: [first, ...description].join("\n"),
    data: { ...data, by, ...facts },
    until: state.now + DAY,
  });
  if (answer.kind === "Rejected") {
    const { note } = answer;
    return [news("hold.rejected", "rejected", note ? `The note: ${printable(note)}` : "There is no note.", { note })];
  }
  const [stands, approved] = [time < answer.until, time < answer.approvedUntil];
  const votes = approved ? "It has all the votes that it needs." : "It needs more votes.";
  return [news("hold.voted", stands ? "voted for" : "took back a vote for", votes, { stands, approved })];
}

/** A hold that came and lapsed between two looks was never seen waiting. */
function newsOfLapses(look: Look, decisions: readonly RecordedDecision[], rejected: Set<Hex>): News[] {
  const latest = new Map<Hex, RecordedDecision>(decisions.map((entry) => [entry.subject, entry]));
  return [...latest.values()].flatMap((entry) => {
    const isLapsed = outcomeOf(entry.reasons) === "held" && look.state.now >= entry.intent.header.deadline;
    if (!isLapsed || rejected.has(entry.subject)) return [];
    const { asked, lines, ...about } = aboutHold(look, entry);
    const text = ["It came and went while nothing was watching. The agent must ask anew.", ...lines].join("\n");
    return { ...about, key: `hold ${about.intent}`, type: "hold.lapsed", title: `Lapsed: ${asked}`, text };
  });
}

/** The entries are in order. It brings the thread up to date. */
export async function newsOfEntries(look: Look, entries: readonly RecordedEntry[], thread: Thread): Promise<News[]> {
  const answers = await Promise.all(entries.map((entry) => newsOfAnswer(look, entry)));
  const rejected = new Set(entries.flatMap((entry) => (entry.kind === "Rejected" ? entry.intent : [])));
  // Losing a race for a nonce is no denial: the client asks again by itself.
  const decisions = entries.filter(isDecided).filter(({ reasons }) => !reasons.includes("AlreadyUsed"));
  return [
    ...newsOfFreezes(look, entries, thread),
    ...newsOfDenials(look, decisions, thread),
    ...answers.flat(),
    ...newsOfLapses(look, decisions, rejected),
  ];
}
