export { CATALOGUE, type Catalogue, type Listing } from "./catalogue.ts";
export { type Change, describeChanges } from "./changes.ts";
export { type Compiled, compileMandate, type CompileOptions } from "./compile.ts";
export type { Default } from "./defaults.ts";
export { type Mandate, mandateSchema, type Provider, PROVIDERS, symbolOf } from "./file.ts";
export { readBack } from "./readback.ts";
export { type MandateContext, type Review, reviewMandate } from "./review.ts";
export { type WorstCase, worstCaseOf } from "./worst-case.ts";
