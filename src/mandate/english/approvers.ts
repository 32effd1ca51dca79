// The one set of approvers that a mandate has, from all that its clauses say of them.
import { BOUNDS } from "../../core/bounds.ts";
import { plural, quote } from "../../core/text.ts";
import { agreed } from "./conditions.ts";
import type { Panel } from "./panel.ts";
import { refuse, type StatedRules } from "./said.ts";
import type { Clause } from "./scope.ts";

const holds = ({ span }: Clause, { start }: Panel): boolean =>
  (span.before?.end ?? 0) <= start + 1 && start < (span.after?.start ?? Infinity);

export function approversOf(
  clauses: readonly Clause[],
  panels: readonly Panel[],
  { approvers: before, notes }: StatedRules,
): StatedRules["approvers"] {
  const stated = panels.flatMap((panel) => {
    const own = clauses.find((each) => holds(each, panel));
    // In "it takes two to approve, me and the CFO", the names stand by themselves.
    const asking = clauses.findLast(({ span }) => (span.after?.start ?? Infinity) <= panel.start);
    const isApart =
      !own?.span.lexemes.length &&
      asking?.span.has("ask") &&
      /^[,:(-]$/.test(asking.span.after?.text[0] ?? "") &&
      panel.start - asking.span.after!.start < 4;
    const clause = isApart ? asking : own;
    // "Dana is our CFO" is a remark.
    if (clause?.facts.some(({ says }) => says === "remarked") && panel.implied && panel.accounts?.length === 1)
      return [];
    const nearest = clause ?? clauses.findLast(({ span }) => (span.before?.end ?? 0) <= panel.start);
    if (panel.fault) refuse(nearest, panel.fault);
    if (!clause?.span.has("ask", "approvers", "hold"))
      refuse(nearest, 'an approver only approves and rejects. Write, say, "ask me and the CFO above $1,000".');
    return { ...panel, clause };
  });
  const [first] = stated;
  if (!first) return before;

  agreed(stated, ({ accounts }) => accounts?.toSorted().join());
  const accounts = stated.find((panel) => panel.accounts)?.accounts ?? before?.accounts;
  if (!accounts) {
    if (stated.every(({ quorum }) => quorum === 1)) return undefined;
    refuse(
      first.clause,
      'it does not say who approves. Write, say, "any two of me, Ana and Bo", with --approver NAME=0x….',
    );
  }
  if (accounts.length > BOUNDS.approvers)
    refuse(first.clause, `there may be ${BOUNDS.approvers} approvers at most. Name fewer.`);
  // In "two signatures, from Ana, Bo and Cy", the "and" only makes a list.
  const counted = stated.filter(
    ({ implied, clause }) =>
      !implied ||
      !stated.some(
        (other) => !other.implied && (other.clause.sentence === clause.sentence || other.standIn === "approvers"),
      ),
  );
  const quorum = agreed(counted, ({ quorum: words }) =>
    words === "all" ? accounts.length : words === "most" ? Math.floor(accounts.length / 2) + 1 : words,
  );
  if (!quorum)
    refuse(first.clause, 'it does not say how many must agree. Add "any one is enough" or "any two must agree".');
  if (quorum > accounts.length)
    refuse(
      first.clause,
      `it needs ${quorum} approvals from ${plural(accounts.length, "approver")}. Name more, or need fewer.`,
    );

  const isDeclared = stated.some(({ standIn, accounts: named }) => named && standIn === "approvers");
  const ofOwner = clauses.find(
    (clause) =>
      clause.span.has("ask") &&
      !clause.span.has("without", "not") &&
      /\b(?:me|my|i)\b/i.test(clause.text) &&
      !stated.some((panel) => panel.clause === clause),
  );
  if (ofOwner && !isDeclared && accounts.join() !== "owner") {
    if (quorum < accounts.length || !accounts.includes("owner"))
      refuse(
        ofOwner,
        `the same approvers decide every hold, and ${quote(first.clause.text)} names others. Name the same in both.`,
      );
    notes.push(`The same approvers decide every hold, so ${quote(ofOwner.text)} needs all of them too.`);
  }
  return { accounts, quorum };
}
