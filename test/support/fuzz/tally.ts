import type { Entry } from "../../../src/core/entry.ts";
import { CAUSES, REASONS } from "../../../src/core/reasons.ts";
import { PERIODS, SLICES } from "../../../src/core/terms.ts";

const all = (group: string, names: readonly string[]): string[] => names.map((name) => `${group}/${name}`);

/** The type checker keeps this whole. */
const KINDS = Object.keys({
  Created: 0,
  Payment: 0,
  Trade: 0,
  Settled: 0,
  Cancelled: 0,
  Declared: 0,
  MandateSet: 0,
  OwnerLimitsSet: 0,
  TokenClassified: 0,
  OracleSet: 0,
  RoleProposed: 0,
  RoleSet: 0,
  WalletSet: 0,
  GuardDisabled: 0,
  FreezeSet: 0,
  GrantIssued: 0,
  GrantRevoked: 0,
  ApprovalSet: 0,
  DeficitLatched: 0,
  DeficitCleared: 0,
  Acknowledged: 0,
  ConditionsSet: 0,
  BudgetsSet: 0,
  PayeeAdded: 0,
  Named: 0,
  FreeSalesPermitted: 0,
  GrantEdited: 0,
  GrantRotated: 0,
  PastImported: 0,
  ApproversSet: 0,
  Voted: 0,
  Rejected: 0,
  TabClosed: 0,
  SpendersSet: 0,
} satisfies Record<Entry["kind"], 0>);

/** What a run must have seen to count as evidence. "alone" is a reason, or a cause, that was the only one in its decision. */
const REQUIRED = [
  ...all("reason", REASONS),
  ...all("cause", CAUSES),
  ...all("alone", [...REASONS, ...CAUSES]),
  ...all("over budget", [...SLICES, ...PERIODS]),
  ...all("charged", [...SLICES, "to the last micro-dollar"]),
  ...all("renewed", PERIODS.slice(0, -1)),
  ...all("together", [
    "creation",
    "creation undone",
    "creation with no oracle",
    "multicall",
    "multicall undone",
    "relay",
    "relay in part",
    "voteAndRelay undone",
    "votes that carry nothing",
  ]),
  ...all("sales", ["no longer free"]),
  ...all("rotated", ["approved hold sent again"]),
  ...all("hold", ["signed vote", "rejected and sent again", "reference paid again by approval"]),
  ...all("tab", ["paid", "credited", "another recipient", "another key", "stopped", "over the balance"]),
  ...all("permit2", ["paid", "another recipient", "unlisted spender"]),
  ...all("version 1", ["same decision", "repeat licence"]),
  ...["payment", "swap", "commit"].flatMap((action) => all(action, ["completed", "denied", "held"])),
  ...all("payment", ["partial", "failed"]),
  ...all("swap", ["failed"]),
  ...all("allowed", [
    "relayed",
    "carried by its votes",
    "approved",
    "guarded",
    "at depth 8",
    "with 24 groups live",
    "6 decimals",
    "8 decimals",
    "18 decimals",
    "unlisted payee",
    "free sale",
    "sale asked for",
    "within hours",
    "above the reserve",
    "within the share",
    "following the mandate",
    "stopped by a governor",
    "with a rotated key",
    "with no oracle",
    "by a quorum of two",
    "with a reference",
    "opening a tab",
    "topping up a tab",
  ]),
  ...all("revert", [
    "NotAgent",
    "NotWallet",
    "RelayRefused",
    "RelayFailed",
    "WiderThanParent",
    "KeyInUse",
    "TooManyCancelled",
    "WiderThanOwnerSet",
    "GrantExpired",
    "NotAncestor",
    "BadName",
    "OnlyAtCreation",
    "NotApprover",
    "NotHeld",
    "Overtaken",
    "NoSuchTab",
  ]),
  ...all("entry", KINDS),
];

/** How often each thing came up. */
export class Tally {
  readonly counts: Record<string, number> = {};

  add(name: string, times = 1): void {
    this.counts[name] = this.of(name) + times;
  }

  of = (name: string): number => this.counts[name] ?? 0;

  get decisions(): number {
    return this.of("entry/Payment") + this.of("entry/Trade");
  }

  missing = (): string[] => REQUIRED.filter((name) => this.of(name) === 0);

  toString(): string {
    const row = (name: string, ...counts: number[]): string =>
      name.padEnd(36) + counts.map((count) => count.toLocaleString("en-US").padStart(11)).join("");
    const others = Object.keys(this.counts).filter((name) => !/^(reason|cause|alone)\//.test(name));
    return [
      row("decisions", this.decisions),
      `${"reason".padEnd(36)}${"in all".padStart(11)}${"alone".padStart(11)}`,
      ...REASONS.map((reason) => row(`  ${reason}`, this.of(`reason/${reason}`), this.of(`alone/${reason}`))),
      "cause",
      ...CAUSES.map((cause) => row(`  ${cause}`, this.of(`cause/${cause}`), this.of(`alone/${cause}`))),
      ...others.toSorted().map((name) => row(name.replace("/", ": "), this.of(name))),
    ].join("\n");
  }
}
