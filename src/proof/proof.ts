import { Base64 } from "ox";
import type { Address, Hex } from "viem";
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";
import { addressSchema, checked, hashSchema } from "../core/schemas.ts";
import { checkTrace, PolicyViolationError } from "./check.ts";
import { policyHash, type PolicyOptions, rulesOf } from "./policy.ts";
import { commitEvents, faultOfProof, proveEvents, type Stark } from "./stark.ts";
import { type Source, SOURCE_KINDS, type Trace } from "./trace.ts";
import { chainIdOf, traceTransaction, type TracingNode } from "./tracer.ts";

/** Above any proof of this version, which is about 90,000 characters. */
const LONGEST_PROOF = 350_000;

const proofSchema = z.strictObject({
  version: z.literal(1, "This release reads version 1"),
  policyHash: hashSchema,
  reference: z.strictObject({
    chainId: z.int().positive(),
    kind: z.enum(SOURCE_KINDS),
    hash: hashSchema,
    account: addressSchema,
  }),
  commitment: hashSchema,
  proof: z
    .string()
    .max(LONGEST_PROOF, { abort: true })
    .pipe(z.base64())
    .refine((text) => Base64.fromBytes(Base64.toBytes(text)) === text, "Expected canonical base64"),
});

/** What `policy prove` writes. */
export type PolicyProof = z.output<typeof proofSchema>;

/**
 * Proves that a trace obeys a policy. The constraints decide whether there is a proof; the check only words the refusal.
 *
 * @throws PolicyViolationError where there is none.
 */
export async function provePolicy(stark: Stark, trace: Trace, options: PolicyOptions): Promise<PolicyProof> {
  const check = checkTrace(trace, options);
  const rules = rulesOf(options, trace.source.chainId, trace.sender);
  const proved = await proveEvents(stark, rules, trace.source, trace.events);
  if (!proved) throw new PolicyViolationError(check, "it has no proof");
  return {
    version: 1,
    policyHash: rules.policyHash,
    reference: { ...trace.source, account: rules.account },
    commitment: proved.commitment,
    proof: Base64.fromBytes(proved.bytes),
  };
}

export type VerifyOptions = PolicyOptions & {
  /** A proof file's text, or its parsed JSON. */
  proof: unknown;
  /** What the proof must be about. One left out is taken from the proof, so read it in the result. */
  policyHash?: Hex | undefined;
  chainId?: number | undefined;
  tx?: Hex | undefined;
  /** Ties the commitment to a trace that the verifier trusts. */
  trace?: Trace | undefined;
  /** The same, by tracing the transaction that the proof names. */
  node?: TracingNode | undefined;
};

export type ProofVerdict =
  | { valid: false; reason: string }
  | {
      valid: true;
      /** `proof-only`: some table obeys the policy. `trace-checked`: and it is this transaction's. */
      level: "proof-only" | "trace-checked";
      policyHash: Hex;
      reference: Source & { account: Address };
      asset: Address;
      commitment: Hex;
    };

class Invalid extends Error {}

function requireSame(what: string, proved: string | number, expected: string | number | undefined): void {
  if (expected !== undefined && String(proved).toLowerCase() !== String(expected).toLowerCase()) {
    throw new Invalid(`The proof is for ${what} ${proved}, not ${expected}.`);
  }
}

/** What is wrong with a value read from the proof is the proof's fault, not the caller's. */
function fromProof<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new Invalid(error.message) : error;
  }
}

async function verified(stark: Stark, options: VerifyOptions): Promise<ProofVerdict> {
  const { proof, node, tx } = options;
  const hash = policyHash(options.policy);
  const file = fromProof(() =>
    checked(proofSchema, typeof proof === "string" ? parseJson(proof, "The proof") : proof, "The proof"),
  );
  const { reference, commitment } = file;
  requireSame("the policy", file.policyHash, hash);
  requireSame("the policy", file.policyHash, options.policyHash);
  requireSame("chain", reference.chainId, options.chainId);
  requireSame("the account", reference.account, options.account);
  if (tx) requireSame("the", `${reference.kind} ${reference.hash}`, `tx ${tx}`);

  const rules = fromProof(() => rulesOf(options, reference.chainId, reference.account));
  const fault = await faultOfProof(stark, rules, reference, { commitment, bytes: Base64.toBytes(file.proof) });
  if (fault) throw new Invalid(fault);

  if (node) requireSame("chain", reference.chainId, await chainIdOf(node));
  const trace =
    options.trace ?? (node && reference.kind === "tx" ? await traceTransaction(node, reference.hash) : null);
  if (trace) {
    const { chainId, kind, hash } = trace.source;
    requireSame("chain", reference.chainId, chainId);
    if (kind !== "trace") requireSame("the", `${reference.kind} ${reference.hash}`, `${kind} ${hash}`);
    // Left to choose, a prover would name a party that paid nothing.
    requireSame("the account", reference.account, options.account ?? trace.sender);
    requireSame("the event table", commitment, await commitEvents(stark, trace.events));
    // Throws for a trace that shows too little to tie anything to.
    checkTrace(trace, options);
  }
  const level = trace ? "trace-checked" : "proof-only";
  return { valid: true, level, policyHash: hash, reference, asset: rules.asset, commitment };
}

/** Verifies a proof, with no trace needed. A damaged or mismatched proof is a result; a bad policy is an error. */
export async function verifyProof(stark: Stark, options: VerifyOptions): Promise<ProofVerdict> {
  try {
    return await verified(stark, options);
  } catch (error) {
    if (error instanceof Invalid) return { valid: false, reason: error.message };
    throw error;
  }
}
