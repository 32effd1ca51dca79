import { REASONS } from "../../src/core/reasons.ts";

const all = (group: string, names: readonly string[]): string[] => names.map((name) => `${group}/${name}`);

/** What a run must have seen to count as evidence. "alone" is a reason that was the only one in its decision. */
const REQUIRED = [
  ...all("reason", REASONS),
  ...all("alone", REASONS),
  ...["payment", "swap", "commit"].flatMap((action) => all(action, ["completed", "denied", "held"])),
  ...all("payment", ["partial", "failed"]),
  ...all("swap", ["failed"]),
  ...all("allowed", [
    "relayed",
    "approved",
    "guarded",
    "at depth 8",
    "with 24 groups live",
    "6 decimals",
    "8 decimals",
    "18 decimals",
  ]),
  ...all("revert", [
    "NotAgent",
    "NotWallet",
    "RelayRefused",
    "RelayFailed",
    "WiderThanParent",
    "KeyInUse",
    "TooManyCancelled",
  ]),
  ...all("entry", [
    "Settled",
    "Cancelled",
    "OwnerLimitsSet",
    "OracleSet",
    "RoleSet",
    "GuardDisabled",
    "GrantRevoked",
    "DeficitLatched",
    "DeficitCleared",
  ]),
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
    const others = Object.keys(this.counts).filter((name) => !/^(reason|alone)\//.test(name));
    return [
      row("decisions", this.decisions),
      `${"reason".padEnd(36)}${"in all".padStart(11)}${"alone".padStart(11)}`,
      ...REASONS.map((reason) => row(`  ${reason}`, this.of(`reason/${reason}`), this.of(`alone/${reason}`))),
      ...others.toSorted().map((name) => row(name.replace("/", ": "), this.of(name))),
    ].join("\n");
  }
}
