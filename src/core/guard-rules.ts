import type { Hex } from "viem";
import { hashOf } from "./canonical.ts";

/**
 * The Guard's rules as data. Mandates hold their hash, so a change stops every Guard until its owner amends. Raise
 * `revision` when a rule changes what can be paid, and not when foresee one more of the contract's denials.
 */
export const RULES = {
  revision: 1,
  oldestCaptureHours: 168,
  /** A date with no time or zone can be this far ahead of the chain's clock. */
  clockSlackHours: 24,
  fewestOffers: 3,
  /** Unit price over the median, in basis points. */
  ratio: { reviewBelow: 5_000, allowUpTo: 10_500, reviewUpTo: 12_000 },
  verdicts: {
    "R-01": "BLOCK",
    "R-02": "REVIEW",
    "R-03": "REVIEW",
    "R-04": "BLOCK",
    "R-05": "BLOCK",
    "R-06": "REVIEW",
    "R-07": "REVIEW",
    "R-08": "ALLOW",
    "R-09": "BLOCK",
    "R-10": "BLOCK",
    "R-20": "BLOCK",
    "R-21": "BLOCK",
    "R-22": "BLOCK",
    "R-23": "BLOCK",
    "R-24": "BLOCK",
  },
} as const;

export type Rule = keyof typeof RULES.verdicts;

export const RULES_HASH: Hex = hashOf(RULES);
