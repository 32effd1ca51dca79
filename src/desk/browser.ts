// All of the Desk that runs in a browser: what its HTTP API sends, and the checks that take none of it on trust.
export {
  type Advice,
  type Catalogue,
  catalogueSchema,
  challengeSchema,
  type DeskEvent,
  type DeskRequest,
  errorSchema,
  eventSchema,
  type Finding,
  type GuardVerdict,
  hasEnded,
  isWorking,
  type Line,
  type NewRequest,
  REQUEST_LIMITS,
  requestSchema,
  type RequestState,
  type RequestSummary,
  sessionSchema,
  summarySchema,
  WAITING,
} from "./api.ts";
export { approvalCall, checkBasket, type Warning, warningsFor } from "./approval.ts";
export { paidLines, totalOf } from "./basket.ts";
export { evidenceHashOf } from "./bundle.ts";
export { auditEvidence, type EvidenceAudit } from "./evidence.ts";
export { describeNeed } from "./texts.ts";
