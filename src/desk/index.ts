export { anthropicModel, type Model } from "./advisers.ts";
export type { Advice, DeskEvent, DeskRequest, Finding, Line, NewRequest, RequestState, GuardVerdict } from "./api.ts";
export { createDesk, type Desk, type DeskOptions } from "./desk.ts";
export { auditEvidence, type EvidenceAudit } from "./evidence.ts";
export { createGuard, type Guard } from "./guard/guard.ts";
export { remoteGuard, serveGuard } from "./guard/http.ts";
export { serveDesk, type ServeOptions } from "./http/serve.ts";
export { type DeskChain, deskChainOf, type Payer, payerOf } from "./chain.ts";
export { type OffersSource, readMarket, SAMPLE } from "./offers/folder.ts";
export type { OfferBook } from "./offers/market.ts";
export { importOffers, type ImportRequest } from "./offers/update.ts";
export { agreeableOwner, attend, type Owner } from "./owner.ts";
export { buyPlan } from "./plan/buy.ts";
export { issuePlan } from "./plan/issue.ts";
export { makePlan, type Plan, type PlanRequest } from "./plan/plan.ts";
export { RULES_HASH } from "./rules-hash.ts";

// Released under these names.
export type { GuardVerdict as Verdict, RequestState as State } from "./api.ts";
export { type DeskChain as Ledger, deskChainOf as ledgerOf } from "./chain.ts";
export type { OfferBook as Market } from "./offers/market.ts";
