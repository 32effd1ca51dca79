import { type Address, type Hex, sha256, stringToBytes } from "viem";
import type { Finding } from "../../audit/report/report.ts";
import { printable } from "../../core/text.ts";

export const NOTICE_TYPES = [
  "hold.waiting",
  "hold.voted",
  "hold.rejected",
  "hold.expiring",
  "hold.lapsed",
  "budget.low",
  "budget.spent",
  "denials",
  "frozen",
  "vault.low",
  "gas.low",
  "mandate.expiring",
  "grant.expiring",
  "violation",
] as const;

/** Something that an owner should hear of. A webhook gets exactly this. */
export interface Notice {
  version: 1;
  /** The same for each try at delivering it. */
  id: string;
  type: (typeof NOTICE_TYPES)[number];
  /** The chain's time. */
  timestamp: string;
  covenant: Address;
  /** One line, with none of an agent's words. */
  title: string;
  /** Plain lines, which may quote an agent. */
  text: string;
  /** A hold's hash, and its page in the web app. */
  intent?: Hex;
  link?: string;
  /** The facts behind the words. */
  data: object;
}

/** Something that is so now. It is told when it becomes so. */
export interface News extends Pick<Notice, "type" | "title" | "text" | "intent" | "data"> {
  key: string;
  /** Until then it is not told again, even if it ends and comes back, as a hold does in a reorg. */
  until: number;
  /** It is taken as told, since graver news covers it. */
  quiet?: boolean;
}

export const digestOf = (text: string): string => sha256(stringToBytes(text)).slice(2, 34);

/** A finding of the audit, for the channels that get notices. */
export const violationNotice = (covenant: Address, finding: Finding): Notice => ({
  version: 1,
  id: `msg_${digestOf(`${covenant} ${finding.kind} ${finding.id}`)}`,
  type: "violation",
  timestamp: new Date().toISOString(),
  covenant,
  title: `The audit found a violation: ${finding.kind}`,
  text: `${printable(finding.message)}\nFinding ${finding.id}`,
  data: { finding },
});
