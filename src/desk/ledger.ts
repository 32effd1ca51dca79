import type { Address, Hex } from "viem";
import type { Deployment } from "../core/deployment.ts";
import type { DeskDecision, DeskIntent, GuardSignature } from "./api.ts";
import type { Terms } from "./guard/terms.ts";

/** What the Desk and the Guard read from the chain. */
export type Ledger = {
  deployment: Deployment;
  now(): Promise<number>;
  owner(): Promise<Address>;
  isSignedBy(account: Address, message: string, signature: Hex): Promise<boolean>;
  terms(): Promise<Terms>;
  hashOf(intent: DeskIntent): Hex;
  /** Where an intent stands. `void` is a changed mandate or a passed deadline; `used` is a spent nonce. */
  standing(intent: DeskIntent): Promise<"waiting" | "approved" | "void" | "used">;
  /** The decision that used an intent up, or null where its nonce went to another. */
  decisionOn(intent: DeskIntent): Promise<DeskDecision | null>;
  /** The rules that an intent would fail now. */
  preview(intent: DeskIntent, guard: GuardSignature | null): Promise<string[]>;
};

/** The one agent that holds a grant. */
export type Payer = {
  grant: number;
  submit(intent: DeskIntent, guard: GuardSignature | null): Promise<DeskDecision>;
};
