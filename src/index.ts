// What an agent or an owner needs. The audit, the mandate compiler and the rest are the package's other entry points.
export { accountSigner, type Call, type Signer, walletSigner } from "./chain/signer.ts";
export { type Batch, type Relayed, submitBatch } from "./client/intent/batches.ts";
export type { BudgetStatus } from "./client/mandate/budgets.ts";
export { declare, findCommit, settle } from "./client/wallet/commits.ts";
export { type Connection, connect, covenantCall, send, type Target } from "./client/covenant/connection.ts";
export { pay, type PayOptions, previewPayment, previewTrade, submit, trade } from "./client/intent/send.ts";
export { bawDriver } from "./client/wallet/drivers/baw.ts";
export type { WalletDriver } from "./client/wallet/drivers/driver.ts";
export { fileJournal } from "./client/intent/file-journal.ts";
export {
  checkSolvency,
  type FundsRequest,
  planDeposit,
  planRescue,
  planWithdrawal,
  type Solvency,
} from "./client/vault/funds.ts";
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
} from "./client/grant/changes.ts";
export { type GrantRequest, type GrantRight, issueGrant } from "./client/grant/grants.ts";
export { approveCall, findHold, revokeApprovalCall, submissionOf } from "./client/hold/holds.ts";
export { type Identity, readIdentity } from "./client/covenant/identity.ts";
export {
  buildPayment,
  buildTrade,
  distantNonce,
  type PaymentRequest,
  type TradeRequest,
} from "./client/intent/build.ts";
export type { Journal } from "./client/intent/journal.ts";
export { mandateContext, type MandatePlan, planMandate, readMandateContext } from "./client/mandate/current.ts";
export { type NamePlan, planName } from "./client/name/naming.ts";
export type { SendOptions } from "./client/intent/once.ts";
export type { Venue } from "./client/intent/pancake.ts";
export type { Decision, Fill } from "./client/decision/decision.ts";
export { readState, type State } from "./client/covenant/state.ts";
export { readStatus, type Status } from "./client/covenant/status.ts";
export { type SignedIntent, signAsGuard, signIntent, type Submission } from "./client/intent/submit.ts";
export {
  planUpgrade,
  type Upgrade,
  upgrade,
  type UpgradeOptions,
  type UpgradePlan,
} from "./client/covenant/upgrade/index.ts";
export { carryOut, tradeFromWallet, type WalletTrade } from "./client/wallet/wallet.ts";
export type { Deployment } from "./core/deployment.ts";
export { CovenantError, InputError, RefusedError, UnavailableError } from "./core/errors.ts";
export { hashIntent, type Intent, type Payment, type Trade } from "./core/intent.ts";
export { type Cause, CAUSES, type Execution, type Outcome, type Reason, REASONS } from "./core/reasons.ts";
export { readDeployment } from "./files/index.ts";
