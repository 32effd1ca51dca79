// All of the trace policy that runs in a browser. Pass the bytes of `prover/policy.wasm` to `loadStark`.
export { checkTrace, type PolicyCheck, type PolicyRule, PolicyViolationError, type Violation } from "./check.ts";
export type { TraceEvent } from "./events.ts";
export { type Policy, policyHash, type PolicyOptions, policySchema } from "./policy.ts";
export { type PolicyProof, type ProofVerdict, provePolicy, type VerifyOptions, verifyProof } from "./proof.ts";
export { loadStark, type Stark } from "./stark.ts";
export { parseTrace, type Trace } from "./trace.ts";
export {
  checkTransaction,
  simulate,
  traceTransaction,
  type TracingNode,
  type Transaction,
  transactionSchema,
} from "./tracer.ts";
export { policyActions } from "./wallet.ts";
