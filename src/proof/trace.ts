import { type Address, getAddress, type Hex, zeroAddress, zeroHash } from "viem";
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { bytesSchema, checked, hashSchema } from "../core/schemas.ts";
import { eventOfLog, type Log, type TraceEvent } from "./events.ts";

export const MOST_EVENTS = 64;
/** The EVM's own limit. */
export const DEEPEST_CALL = 1024;

/** In the order of their numbers in the proof. A `trace` came from a file, with no transaction named. */
export const SOURCE_KINDS = ["tx", "simulation", "trace"] as const;

/** Which transaction a trace is of. */
export type Source = { chainId: number; kind: (typeof SOURCE_KINDS)[number]; hash: Hex };

/** What the policy reads of a `callTracer` result. It depends on no policy and no account. */
export type Trace = {
  source: Source;
  sender: Address;
  reverted: boolean;
  events: TraceEvent[];
  /** Every log that lasted, listed or not, in order. */
  logs: Log[];
  /** False where the tracer may simply have left the logs out. */
  logsRecorded: boolean;
  /** In lower case: each address that called, was called, or is named by an event. */
  parties: Set<string>;
};

const address = bytesSchema.refine((hex) => hex.length === 42, "Expected an address");
const quantity = z
  .string()
  .regex(/^0x[0-9a-f]{1,64}$/i, "Expected a hexadecimal number")
  .transform(BigInt);

const FRAME_TYPES = ["CALL", "STATICCALL", "DELEGATECALL", "CALLCODE", "CREATE", "CREATE2", "SELFDESTRUCT"] as const;

export const logSchema = z.object({ address, topics: z.array(hashSchema).max(4), data: bytesSchema });

// One frame at a time, so that depth is checked before it is entered.
const frameSchema = z.object({
  type: z.string("Expected callTracer's frame type").toUpperCase().pipe(z.enum(FRAME_TYPES)),
  from: address,
  to: address.nullish(),
  value: quantity.nullish(),
  error: z.string().nullish(),
  calls: z.array(z.unknown()).nullish(),
  logs: z
    .array(logSchema.extend({ position: z.union([quantity.transform(Number), z.int().min(0)]).optional() }))
    .nullish(),
});

type Frame = z.output<typeof frameSchema>;

const badTrace = (fault: string) =>
  new InputError("BAD_TRACE", `${fault}. Trace it again with callTracer and withLog, on a current node.`);

function eventOfFrame({ type, from, to, value }: Frame): TraceEvent | undefined {
  // DELEGATECALL and CALLCODE show a value, and move none.
  const borrowsCode = type === "DELEGATECALL" || type === "CALLCODE";
  if (!borrowsCode && !value && type !== "SELFDESTRUCT") return undefined;
  if (!to) throw badTrace(`A ${type} from ${from} succeeded and has no "to"`);
  const row = { token: zeroAddress, from: getAddress(from), to: getAddress(to) };
  return borrowsCode ? { kind: "DELEGATE", ...row, amount: 0n } : { kind: "NATIVE", ...row, amount: value ?? 0n };
}

/** A frame's logs, by the number of its calls that finished before each. */
function logsByPosition({ from, calls, logs }: Frame): Map<number, Log[]> {
  const [count, placed] = [calls?.length ?? 0, new Map<number, Log[]>()];
  for (const { position = count === 0 ? 0 : Infinity, ...log } of logs ?? []) {
    if (position > count) throw badTrace(`A log in a call from ${from} has no position among that call's subcalls`);
    const group = placed.get(position) ?? [];
    group.push(log);
    placed.set(position, group);
  }
  return placed;
}

/** Reduces a `callTracer` result to its event table, in execution order. */
export function normalise(result: unknown, source: Source): Trace {
  const [events, logs, parties] = [[] as TraceEvent[], [] as Log[], new Set<string>()];
  let frames = 0;

  const add = (event: TraceEvent | undefined) => {
    if (!event) return;
    if (events.push(event) > MOST_EVENTS) {
      throw new InputError(
        "TRACE_TOO_LONG",
        `The transaction has more than ${MOST_EVENTS} events, the most that a policy covers. Split it into smaller ones.`,
      );
    }
    parties.add(event.from.toLowerCase()).add(event.to.toLowerCase());
  };

  const walk = (raw: unknown, depth: number, parentLasts: boolean): Frame => {
    if (depth > DEEPEST_CALL + 1) {
      throw new InputError("TRACE_TOO_DEEP", `The trace nests past the EVM's ${DEEPEST_CALL} calls. Check its source.`);
    }
    const frame = checked(frameSchema, raw, `Frame ${++frames} of the trace`);
    if (frame.type !== "STATICCALL") parties.add(frame.from).add(frame.to ?? frame.from);
    // The children of a failed frame carry no error of their own.
    const lasts = parentLasts && !frame.error && frame.type !== "STATICCALL";
    const placed = lasts ? logsByPosition(frame) : undefined;
    const calls = frame.calls ?? [];
    if (lasts) add(eventOfFrame(frame));
    for (let position = 0; position <= calls.length; position++) {
      for (const log of placed?.get(position) ?? []) {
        logs.push(log);
        add(eventOfLog(log));
      }
      if (position < calls.length) walk(calls[position], depth + 1, lasts);
    }
    return frame;
  };

  const root = walk(result, 0, true);
  const reverted = Boolean(root.error);
  const logsRecorded = reverted || logs.length > 0;
  return { source, sender: getAddress(root.from), reverted, events, logs, logsRecorded, parties };
}

/** Reads a saved `callTracer` result, bare or still inside its JSON-RPC reply. */
export function parseTrace(text: string, { chainId, tx }: { chainId: number; tx?: Hex | undefined }): Trace {
  let saved: unknown;
  try {
    // Not `parseJson`: real traces nest deeper than any file that people write.
    saved = JSON.parse(text);
  } catch {
    throw badTrace("The trace is not JSON, or is cut short");
  }
  const reply = z.object({ result: z.looseObject({}) }).safeParse(saved);
  const source: Source = tx ? { chainId, kind: "tx", hash: tx } : { chainId, kind: "trace", hash: zeroHash };
  return normalise(reply.success ? reply.data.result : saved, source);
}
