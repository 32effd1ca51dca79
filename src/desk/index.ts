export { RULES, RULES_HASH } from "../core/guard-rules.ts";
export { anthropicModel, objects as isObjection, type Model } from "./advisers.ts";
export * from "./browser.ts";
export { type DeskChain, deskChainOf, type Payer, payerOf } from "./chain.ts";
export { createDesk, type Desk, type DeskOptions } from "./desk.ts";
export { inWords as describeFindings } from "./flow/step.ts";
export { type DeskFolder, deskFolder, type PastRequests, readEvidence } from "./folder.ts";
export { basketRequestSchema, createGuard, type Guard } from "./guard/guard.ts";
export { remoteGuard, serveGuard } from "./guard/http.ts";
export { serveDesk, type ServeOptions, serveWithoutDesk, WEB_FOLDER } from "./http/serve.ts";
export type { Service } from "./http/server.ts";
export { type OffersSource, readMarket, SAMPLE } from "./offers/folder.ts";
export type { Conventions } from "./offers/import.ts";
export type { OfferBook } from "./offers/market.ts";
export { addressOfSource, type Bid, type SourceConfig } from "./offers/snapshot.ts";
export { importOffers, type ImportRequest, sourcesIn } from "./offers/update.ts";
export { agreeableOwner, attend, type Owner } from "./owner.ts";
export { buyPlan, type Purchase } from "./plan/buy.ts";
export { type Issued, issuePlan } from "./plan/issue.ts";
export { makePlan, type Plan, type PlanRequest } from "./plan/plan.ts";
export { nodesOf, type PlanNode } from "./plan/tree.ts";
export { answerQuotes, type Quote, type QuoteRequest } from "./sources/bid.ts";

// Released under these names.
export type { GuardVerdict as Verdict, RequestState as State } from "./api.ts";
export { type DeskChain as Ledger, deskChainOf as ledgerOf } from "./chain.ts";
export type { OfferBook as Market } from "./offers/market.ts";
