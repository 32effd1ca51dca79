import { bytesToHex, concat, type Hex, hexToBytes, numberToBytes } from "viem";
import { EVENT_KINDS, type TraceEvent } from "./events.ts";
import { MOST_RECIPIENTS, type Rules } from "./policy.ts";
import { type Source, SOURCE_KINDS } from "./trace.ts";

/** `prover/policy.wasm`, compiled. */
export type Stark = WebAssembly.Module;

export const loadStark = (wasm: BufferSource): Promise<Stark> => WebAssembly.compile(wasm);

type Entry = "commit" | "prove" | "verify";
type Exports = Record<Entry, (input: number, length: number) => number> & {
  alloc: (length: number) => number;
  memory: WebAssembly.Memory;
};

const WORD = 32;

/** Each call gets its own instance, so a trap leaves nothing behind and the memory is given back. */
async function call(stark: Stark, entry: Entry, ...parts: Uint8Array[]): Promise<Uint8Array> {
  const wasm = (await WebAssembly.instantiate(stark)).exports as Exports;
  const input = concat(parts);
  const at = wasm.alloc(input.length);
  new Uint8Array(wasm.memory.buffer).set(input, at);
  const output = wasm[entry](at, input.length);
  const length = new DataView(wasm.memory.buffer).getUint32(output, true);
  return new Uint8Array(wasm.memory.buffer, output + 4, length).slice();
}

const words = (values: (Hex | bigint | number | boolean)[]): Uint8Array =>
  Uint8Array.from(values.flatMap((value) => [...numberToBytes(BigInt(value), { size: WORD })]));

const encodeEvents = (events: readonly TraceEvent[]): Uint8Array =>
  words(events.flatMap(({ kind, token, from, to, amount }) => [EVENT_KINDS.indexOf(kind), token, from, to, amount]));

function encodeStatement(rules: Rules, { chainId, kind, hash }: Source): Uint8Array {
  const { policyHash, account, asset, recipients, implementation = 0, min, max, allowDelegatecall } = rules;
  // A spare slot repeats the first recipient: left at zero, it would permit paying the zero address.
  const spares = recipients.slice(0, 1).flatMap((first) => Array<Hex>(MOST_RECIPIENTS - recipients.length).fill(first));
  const labels = [policyHash, chainId, SOURCE_KINDS.indexOf(kind), hash];
  return words([...labels, account, asset, ...recipients, ...spares, implementation, min, max, allowDelegatecall]);
}

export const commitEvents = async (stark: Stark, events: readonly TraceEvent[]): Promise<Hex> =>
  bytesToHex(await call(stark, "commit", encodeEvents(events)));

export type Proved = { commitment: Hex; bytes: Uint8Array };

/** Undefined where the constraints do not hold. */
export async function proveEvents(
  stark: Stark,
  rules: Rules,
  source: Source,
  events: readonly TraceEvent[],
): Promise<Proved | undefined> {
  const output = await call(stark, "prove", encodeStatement(rules, source), encodeEvents(events));
  if (output.length === 0) return undefined;
  return { commitment: bytesToHex(output.subarray(0, WORD)), bytes: output.subarray(WORD) };
}

const MALFORMED = "The proof's bytes are cut short, changed or not a proof.";
const FAULTS: Record<string, string> = {
  Parameters: "The proof was made with other security parameters than this release requires.",
  Selectors: "The proof was made with other constraints than this release's.",
  Commitment: "The proof is about another event table than the commitment names.",
  Stark: "The proof does not hold for this policy, transaction, account and commitment.",
};

/** Why a proof is invalid, or undefined where it holds. */
export async function faultOfProof(
  stark: Stark,
  rules: Rules,
  source: Source,
  { commitment, bytes }: Proved,
): Promise<string | undefined> {
  try {
    const output = await call(stark, "verify", encodeStatement(rules, source), hexToBytes(commitment), bytes);
    const verdict = new TextDecoder().decode(output);
    return verdict === "Valid" ? undefined : (FAULTS[verdict] ?? MALFORMED);
  } catch (error) {
    // Stwo panics on some malformed proofs.
    if (error instanceof WebAssembly.RuntimeError) return MALFORMED;
    throw error;
  }
}
