// What any program around a Covenant needs to read and write dollars, times, addresses and JSON. It runs in a browser too.
export { parseAddress } from "./address.ts";
export { dollars, formatUsd, parseAmount, parseUsd, percent } from "./amounts.ts";
export { parseZone } from "./calendar.ts";
export { type Deployment, deploymentSchema, rpcUrlSchema } from "./deployment.ts";
export { type Entry, isDecided } from "./entry.ts";
export { CovenantError, type ErrorCode, InputError, messageOf, RefusedError, UnavailableError } from "./errors.ts";
export { RULES_HASH } from "./guard-rules.ts";
export { hashIntent, type Intent, isPayment, paymentSchema } from "./intent.ts";
export { parseJson, toJson } from "./json.ts";
export { type Cause, CAUSES, outcomeOf, type Reason, REASONS } from "./reasons.ts";
export { addressSchema, checked, hashSchema } from "./schemas.ts";
export { PERIODS, SLICES, TOKEN_KINDS, type TokenKind } from "./terms.ts";
export { listOf, plural, printable, quote } from "./text.ts";
export { DAY, HOUR, isoTime, MINUTE, secondsOf } from "./time.ts";
