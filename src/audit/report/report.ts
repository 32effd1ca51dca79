import { type Hex, keccak256, stringToHex } from "viem";
import { UnavailableError } from "../../core/errors.ts";
import type { Pool } from "../read/rpc/pool.ts";

export type Verdict = "CLEAN" | "VIOLATION" | "INCOMPLETE";

export type FindingKind =
  | "UNMATCHED_TRADE"
  | "AMOUNT_IN_EXCEEDED"
  | "FILL_BELOW_MINIMUM"
  | "TRADE_BEFORE_COMMIT"
  | "TRADE_AFTER_EXPIRY"
  | "TRADE_AFTER_SETTLE"
  | "SETTLE_MOVED_NOTHING"
  | "AMOUNT_MISMATCH"
  | "DUPLICATE_CLAIM"
  | "UNEXPLAINED_OUTFLOW"
  | "UNEXPLAINED_TRANSACTION"
  | "UNKNOWN_APPROVAL"
  | "WALLET_HAS_CODE"
  | "WRONG_DECISION"
  | "IMPOSSIBLE_ENTRY"
  | "UNKNOWN_BUILD"
  | "RECORD_BROKEN"
  | "RPC_DISAGREEMENT";

export interface Finding {
  kind: FindingKind;
  /** Absent only where the transaction could not be found, or there is none. */
  tx?: Hex;
  block?: number;
  message: string;
  /** What the owner acknowledges: the transaction's hash, where there is one. */
  id: Hex;
  /** The owner's note. The finding and the verdict stand. */
  acknowledged?: string;
}

export interface Note {
  kind:
    | "SURPLUS"
    | "UNSETTLED"
    | "AMENDED"
    | "WRONG_BLOCK"
    | "GAS"
    | "UNREAD_TOKEN"
    | "UNKNOWN_TOKEN"
    | "NOT_FINAL"
    | "ENDPOINT"
    | "TRUST";
  tx?: Hex;
  message: string;
}

/** Blocks that went unchecked. The message says why, and what would supply them. */
export interface Gap {
  fromBlock: number;
  toBlock: number;
  tx?: Hex;
  message: string;
}

export interface Report {
  verdict: Verdict;
  records: number;
  /** Nothing is said of later blocks. */
  toBlock: number;
  findings: Finding[];
  notes: Note[];
  gaps: Gap[];
  /** What this run could not have seen even with every endpoint sound. */
  blindSpots: string[];
}

/** What an endpoint must serve to close a gap, and the methods whose failures explain it. */
const NEEDS = {
  head: [/./, "Check that the node or sandbox is running, or name another endpoint with --rpc."],
  state: [/_call|Count|Code/, "Run again, or add an endpoint that serves the newest state with --rpc."],
  history: [/Logs|Receipt|ByHash|ByNumber/, "Add an endpoint that keeps those blocks with --rpc, or give a --bundle."],
  search: [/Logs|Receipt|Count|_call|ByNumber/, "Add an archive endpoint with --rpc, or have the wallet declare it."],
  logs: [/Logs|Receipt/, "Add an endpoint that serves those blocks' logs with --rpc, or a bundle from export --full."],
  shares: [/^$/, "Compare it with the multipliers that the issuer publishes."],
  bundle: [/^$/, "Copy or export it again."],
  build: [/Code/, "Audit it with the release that deployed it, on an endpoint that serves code."],
  creation: [/^$/, "Unless you made it yourself, keep your money out of it, and create another with `deploy`."],
} as const;

export type Need = keyof typeof NEEDS;

const DOUBTS: readonly FindingKind[] = ["RECORD_BROKEN", "RPC_DISAGREEMENT"];

export const isViolation = ({ kind }: Finding): boolean => !DOUBTS.includes(kind);

/** Collects what a run finds. */
export class ReportDraft {
  readonly findings: Finding[] = [];
  readonly notes: Note[] = [];
  readonly gaps: (Gap & { need: Need })[] = [];

  find(finding: Omit<Finding, "id">, about = finding.message): void {
    this.findings.push({ ...finding, id: finding.tx ?? keccak256(stringToHex(`${finding.kind} ${about}`)) });
  }

  note(kind: Note["kind"], message: string, tx?: Hex): void {
    this.notes.push({ kind, tx, message });
  }

  gap(need: Need, fromBlock: number, toBlock: number, message: string, tx?: Hex): void {
    this.gaps.push({ need, fromBlock, toBlock, tx, message });
  }

  /** Missing data is never CLEAN and never an accusation. A proven violation outranks a gap. */
  report(records: number, toBlock: number, pool?: Pool): Report {
    const disputes = [...(pool?.disputes ?? [])];
    if (this.gaps.length > 0 && disputes.length > 0) {
      const message = `The endpoints disagree on ${disputes.slice(0, 3).join(", ")}, and nothing shows which is right.`;
      this.find({ kind: "RPC_DISAGREEMENT", message });
    }
    const gaps = this.gaps.map(({ need, message, ...gap }) => {
      const [methods, remedy] = NEEDS[need];
      return { ...gap, message: [message, pool?.why(methods), remedy].filter(Boolean).join(" ") };
    });
    const findings = this.findings.toSorted((a, b) => (a.block ?? toBlock) - (b.block ?? toBlock));
    const isWhole = gaps.length + findings.length === 0;
    const verdict = findings.some(isViolation) ? "VIOLATION" : isWhole ? "CLEAN" : "INCOMPLETE";
    return { verdict, records, toBlock, findings, notes: this.notes, gaps, blindSpots: [] };
  }
}

/** The record could not be had. `verify` and `judge` return the report; whatever needs the record throws this. */
export class Stalled extends UnavailableError {
  readonly report: Report;

  constructor(report: Report) {
    super(report.toBlock === 0 ? "ENDPOINT_DOWN" : "INCOMPLETE", (report.gaps[0] ?? report.findings[0])?.message ?? "");
    this.report = report;
  }
}

export function reportOfStall(error: unknown): Report {
  if (error instanceof Stalled) return error.report;
  throw error;
}
