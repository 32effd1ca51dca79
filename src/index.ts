// What an agent or an owner needs. The audit, the mandate compiler and the rest are the package's other entry points.
export { accountSigner, type Call, type Signer, walletSigner } from "./chain/signer.ts";
export { type Batch, type Relayed, submitBatch } from "./client/batches.ts";
export type { BudgetStatus } from "./client/budgets.ts";
export { declare, findCommit, settle } from "./client/commits.ts";
export { type Connection, connect, covenantCall, send, type Target } from "./client/connection.ts";
export { pay, type PayOptions, previewPayment, previewTrade, submit, trade } from "./client/decisions.ts";
export { bawDriver } from "./client/drivers/baw.ts";
export type { WalletDriver } from "./client/drivers/driver.ts";
export { fileJournal } from "./client/file-journal.ts";
export {
  checkSolvency,
  type FundsRequest,
  planDeposit,
  planRescue,
  planWithdrawal,
  type Solvency,
} from "./client/funds.ts";
export {
  type ChangeRequest,
  cancelCall,
  type Council,
  draftProposal,
  executeCall,
  type Proposal,
  type ProposalStatus,
  planChange,
  proposalSchema,
  readGovernance,
  readOpenProposals,
  reviewProposal,
  safeBatch,
  voteCall,
} from "./client/governance/index.ts";
export {
  editGrant,
  type GrantEdit,
  grantEditCall,
  planRotation,
  type Rotation,
  rotateGrant,
} from "./client/grant-changes.ts";
export { type GrantRequest, type GrantRight, issueGrant } from "./client/grants.ts";
export { approveCall, findHold, revokeApprovalCall, submissionOf } from "./client/holds.ts";
export { type Identity, readIdentity } from "./client/identity.ts";
export { buildPayment, buildTrade, distantNonce, type PaymentRequest, type TradeRequest } from "./client/intents.ts";
export type { Journal } from "./client/journal.ts";
export { mandateContext, type MandatePlan, planMandate, readMandateContext } from "./client/mandates.ts";
export { type NamePlan, planName } from "./client/naming.ts";
export type { SendOptions } from "./client/once.ts";
export type { Venue } from "./client/pancake.ts";
export type { Decision, Fill } from "./client/results.ts";
export { readState, type State } from "./client/state.ts";
export { readStatus, type Status } from "./client/status.ts";
export { type SignedIntent, signAsGuard, signIntent, type Submission } from "./client/submit.ts";
export { planUpgrade, type Upgrade, upgrade, type UpgradeOptions, type UpgradePlan } from "./client/upgrade/index.ts";
export { carryOut, tradeFromWallet, type WalletTrade } from "./client/wallet.ts";
export type { Deployment } from "./core/deployment.ts";
export { CovenantError, InputError, RefusedError, UnavailableError } from "./core/errors.ts";
export { hashIntent, type Intent, type Payment, type Trade } from "./core/intent.ts";
export { type Cause, CAUSES, type Execution, type Outcome, type Reason, REASONS } from "./core/reasons.ts";
export { readDeployment } from "./files/index.ts";
