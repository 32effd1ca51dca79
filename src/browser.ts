// All of the main entry point that needs no Node: a module for each noun, and what they take and give.
import type { Identity as IdentityData } from "./client/covenant/identity.ts";
import type { Governance as GovernanceData } from "./client/governance/council.ts";
import type { Intent as IntentData, Payment as PaymentData, Trade as TradeData } from "./core/intent.ts";
import type { Mandate as MandateData } from "./mandate/file.ts";

export * as Covenant from "./client/covenant/index.ts";
export * as Gas from "./client/gas/index.ts";
export * as Governance from "./client/governance/index.ts";
export * as Grant from "./client/grant/index.ts";
export * as Hold from "./client/hold/index.ts";
export * as Identity from "./client/identity/index.ts";
export * as Intent from "./client/intent/index.ts";
export * as Mandate from "./client/mandate/index.ts";
export * as Name from "./client/name/index.ts";
export * as Payment from "./client/payment/index.ts";
export * as Relay from "./client/relay/index.ts";
export * as Tab from "./client/tab/index.ts";
export * as Trade from "./client/trade/index.ts";
export * as Vault from "./client/vault/index.ts";
export * as Wallet from "./client/wallet/index.ts";

// These nouns are types too. A type can share a module's name only if it is declared here, and not re-exported.
export type Governance = GovernanceData;
export type Identity = IdentityData;
export type Intent = IntentData;
export type Mandate = MandateData;
export type Payment = PaymentData;
export type Trade = TradeData;

export { accountSigner, type Call, type Signer, walletSigner } from "./chain/signer.ts";
export type { Connection, Target } from "./client/covenant/connection.ts";
export type { Plan, RoleCall, Sent, Signers } from "./client/covenant/plan.ts";
export type { State } from "./client/covenant/state.ts";
export type { Balance, GrantStatus, Status } from "./client/covenant/status.ts";
export type { Decision, Fill } from "./client/decision/decision.ts";
export type { ChangeRequest } from "./client/governance/changes.ts";
export type { Council } from "./client/governance/council.ts";
export { type Proposal, proposalSchema } from "./client/governance/proposal.ts";
export type { ProposalStatus } from "./client/governance/voting.ts";
export type { GrantEdit } from "./client/grant/changes.ts";
export type { GrantRequest, GrantRight } from "./client/grant/grants.ts";
export type { Room } from "./client/grant/room.ts";
export type { SignedAnswer } from "./client/hold/answers.ts";
export type { IntentOutcome } from "./client/hold/outcome.ts";
export type { HoldStatus } from "./client/hold/status.ts";
export type { Batch, Relayed } from "./client/intent/batches.ts";
export type { PaymentRequest, TradeRequest } from "./client/intent/build.ts";
export type { Journal } from "./chain/journal.ts";
export type { SendOptions } from "./client/intent/once.ts";
export type { Venue } from "./client/intent/pancake.ts";
export type { PayOptions } from "./client/intent/send.ts";
export type { SignedIntent, Submission } from "./client/intent/submit.ts";
export type { BudgetStatus } from "./client/mandate/budgets.ts";
export type { ConditionsStatus } from "./client/mandate/conditions.ts";
export type { MandatePlan, PlannedCall } from "./client/mandate/current.ts";
export type { Relayer, RelayerOptions } from "./client/relay/relayer.ts";
export type { SpendersChange } from "./client/tab/spenders.ts";
export type { TabStatus } from "./client/tab/tabs.ts";
export type { FundsRequest, Solvency } from "./client/vault/funds.ts";
export type { WalletDriver } from "./client/wallet/drivers/driver.ts";
export type { WalletTrade } from "./client/wallet/wallet.ts";
export type { Deployment } from "./core/deployment.ts";
export { CovenantError, InputError, RefusedError, UnavailableError } from "./core/errors.ts";
export { type Cause, CAUSES, type Execution, type Outcome, type Reason, REASONS } from "./core/reasons.ts";

// Under the nouns: any call of the contract, and an intent step by step.
export { covenantCall, send } from "./client/covenant/connection.ts";
export { buildPayment, buildTrade, distantNonce } from "./client/intent/build.ts";
export { signAsGuard, signIntent } from "./client/intent/submit.ts";
export { hashIntent } from "./core/intent.ts";

// For a program that reads what people type, or shows them a result.
export { CAUSE_RULES } from "./client/decision/case.ts";
export { councilInWords } from "./client/governance/council.ts";
export { parsePeriod } from "./client/grant/grants.ts";
export { describeIntent } from "./client/hold/holds.ts";
export { eachPeriod } from "./client/mandate/budgets.ts";
export { spanInWords } from "./client/mandate/conditions.ts";
export { findAccount, nameAndAddress, nameOf, resolveAccount, sameName } from "./client/name/names.ts";

export * from "./aliases.ts";
