export { safeBatch } from "./batch.ts";
export { type ChangeRequest, type PlannedChange, planChange } from "./changes.ts";
export { type Council, councilInWords, type Governance, readCouncil, readGovernance } from "./council.ts";
export { type Description, describeCall } from "./describe.ts";
export { type OpenProposals, readOpenProposals } from "./open.ts";
export { type Proposal, proposalId, proposalSchema } from "./proposal.ts";
export { cancelCall, draftProposal, executeCall, type ProposalStatus, reviewProposal, voteCall } from "./voting.ts";
