import { printable } from "../../src/core/index.ts";
import {
  describeNeed,
  type DeskRequest,
  type GuardVerdict,
  paidLines,
  type RequestState,
} from "../../src/desk/index.ts";
import { inDollars } from "./decision.ts";
import { table } from "./output.ts";

/** A table of cells that sellers or users wrote. */
export const safeTable = (head: string[], rows: (string | number)[][]): string =>
  table(
    head,
    rows.map((row) => row.map((cell) => printable(String(cell)))),
  );

export const verdictTable = (verdicts: GuardVerdict[]): string =>
  safeTable(
    ["offer", "vendor", "each", "verdict", "why"],
    verdicts.map(({ offer, vendor, unitUsd, verdict, findings: [worst] }) => [
      offer,
      vendor ?? "",
      unitUsd ? inDollars(unitUsd) : "",
      verdict,
      worst ? `${worst.rule} ${worst.reason}` : "",
    ]),
  );

const NEXT: Partial<Record<RequestState, (id: string) => string>> = {
  "awaiting-acknowledgement": (id) => `To answer: covenant desk resume ${id}`,
  escalated: (id) => `To overrule the advice: covenant desk release ${id}`,
  "awaiting-approval": (id) => `To approve it, or to send it once approved: covenant desk resume ${id}`,
  approved: (id) => `To try again: covenant desk resume ${id}\nTo drop it: covenant desk cancel ${id}`,
};

export function requestInWords(request: DeskRequest): string {
  const { id, state, message, stall, lines, items, unmatched, unfilled } = request;
  const paid = paidLines(request);
  const rows = lines.map((line) => [
    describeNeed(line, items),
    line.vendor,
    inDollars(line.usd),
    paid.includes(line) ? "yes" : "no",
  ]);
  const leftOut = [...unmatched, ...items.filter(({ id }) => unfilled.includes(id)).map(({ name }) => name)];
  return [
    rows.length > 0 && safeTable(["item", "vendor", "cost", "paid"], rows),
    leftOut.length > 0 && printable(`Left out: ${leftOut.join("; ")}`),
    `Request ${id} is ${state}. ${message}`,
    stall,
    NEXT[state]?.(id),
  ]
    .filter(Boolean)
    .join("\n");
}
