// The flat names of the first release, which programs go on using. Each has a noun's call in its place.

// Covenant
export { connect } from "./client/covenant/connection.ts";
export { readState } from "./client/covenant/state.ts";
export { readStatus } from "./client/covenant/status.ts";

// Mandate
export { mandateContext, planMandate } from "./client/mandate/current.ts";

// Grant
export { issueGrant } from "./client/grant/grants.ts";

// Hold
export { approveCall, findHold, revokeApprovalCall, submissionOf } from "./client/hold/holds.ts";

// Vault
export { checkSolvency, planDeposit, planWithdrawal } from "./client/vault/funds.ts";

// Payment, Trade and Intent
export { pay, previewPayment, previewTrade, submit, trade } from "./client/intent/send.ts";

// Wallet
export { declare, findCommit, settle } from "./client/wallet/commits.ts";
export { carryOut, tradeFromWallet } from "./client/wallet/wallet.ts";

// Governance
export { safeBatch } from "./client/governance/batch.ts";
export { planChange } from "./client/governance/changes.ts";
export { readGovernance } from "./client/governance/council.ts";
export { readOpenProposals } from "./client/governance/open.ts";
export { cancelCall, draftProposal, executeCall, reviewProposal, voteCall } from "./client/governance/voting.ts";

// Identity
export { readIdentity } from "./client/covenant/identity.ts";
