// What a deployment can do, by the version of its contracts.
import { InputError } from "./errors.ts";

export const CONTRACT_VERSIONS = [1, 2] as const;
export type ContractVersion = (typeof CONTRACT_VERSIONS)[number];

const FEATURES = {
  budgets: { since: 2, words: "budgets by period" },
  conditions: { since: 2, words: "time zones, hours, unlisted payees, reserves, shares or rules on sales" },
  names: { since: 2, words: "names on the record" },
  grantChanges: { since: 2, words: "grants that follow the mandate, or that can be edited or rotated" },
  batches: { since: 2, words: "several calls in one transaction" },
  references: { since: 2, words: "references or memos on payments" },
  approvers: { since: 2, words: "approvers, rejections or signed approvals" },
  tabs: { since: 2, words: "tabs, which pay sellers by the call" },
  rescue: { since: 2, words: "a way to recover tokens that were sent to it" },
} as const;

export type Feature = keyof typeof FEATURES;

export const supports = ({ contractVersion }: { contractVersion: ContractVersion }, feature: Feature): boolean =>
  contractVersion >= FEATURES[feature].since;

export function requireFeature(deployed: { contractVersion: ContractVersion }, feature: Feature): void {
  if (supports(deployed, feature)) return;
  throw new InputError(
    "NEEDS_UPGRADE",
    `A version ${deployed.contractVersion} Covenant does not have ${FEATURES[feature].words}. Run \`covenant upgrade\` first.`,
  );
}
