// A read may be asked again of any endpoint. Anything else whose reply was lost may have taken effect, so it may not.
import { type EIP1193RequestFn, type Hex, keccak256, RpcRequestError, type Transport } from "viem";
import { UnavailableError } from "../core/errors.ts";

const ROUNDS = 3;
export const ALREADY_KNOWN = /already (known|imported)|known transaction/i;
const NONCE_TAKEN = /nonce too low|replacement (transaction )?underpriced/i;
/** Asking a filter for its changes empties it, so that is no read. */
const READ =
  /^(?:eth_(?:get(?!Filter)|call|estimateGas|createAccessList|simulate|fillTransaction|chainId|blockNumber|gasPrice|maxPriorityFee|feeHistory|blobBaseFee|accounts|syncing)|debug_trace|trace_|txpool_|net_|web3_)/;

type Request = (call: { method: string; params?: unknown }) => Promise<unknown>;

/** What the node itself said. Undefined where no answer came back. */
function answerIn(error: unknown): string | undefined {
  if (error instanceof RpcRequestError) return error.details;
  return error instanceof Error ? answerIn(error.cause) : undefined;
}

const MAY_BE_MINED = "It may yet be mined, so look it up before sending anew.";

const lostReply = (what: string, advice: string, cause: unknown) =>
  new UnavailableError("REPLY_LOST", `No answer came to ${what}. ${advice}`, { cause });

/** The same signed bytes can be mined only once, so they are offered until a node has them or says why not. */
async function sendSigned(endpoints: Request[], signed: Hex): Promise<unknown> {
  const hash = keccak256(signed);
  let lost: unknown;
  for (let round = 1; round <= ROUNDS; round++) {
    let refusal: unknown;
    for (const request of endpoints) {
      try {
        return await request({ method: "eth_sendRawTransaction", params: [signed] });
      } catch (error) {
        const answer = answerIn(error);
        if (answer === undefined) lost = error;
        else if (ALREADY_KNOWN.test(answer)) return hash;
        // After any other try, what took the nonce may be this very transaction.
        else if (NONCE_TAKEN.test(answer) && (lost || refusal)) return hash;
        else if (NONCE_TAKEN.test(answer)) throw error;
        else refusal = error;
      }
    }
    if (!lost) throw refusal;
  }
  throw lostReply(`transaction ${hash}`, MAY_BE_MINED, lost);
}

/** Asked twice, a node would sign a second transaction with a key that it holds, or mine its blocks again. */
async function askOnce([request]: Request[], call: Parameters<Request>[0]): Promise<unknown> {
  try {
    return await request?.(call);
  } catch (error) {
    if (answerIn(error) !== undefined) throw error;
    throw call.method === "eth_sendTransaction"
      ? lostReply("the transaction", MAY_BE_MINED, error)
      : lostReply(call.method, "It may have taken effect, so look before asking again.", error);
  }
}

/** `reads` for what is known to change nothing. All else goes out through `endpoints`, and takes effect at most once. */
export const sendingOnce =
  (reads: Transport, endpoints: readonly Transport[]): Transport =>
  (settings) => {
    const transport = reads(settings);
    const requests = endpoints.map((endpoint) => endpoint(settings).request as Request);
    const request: Request = ({ method, params }) => {
      if (method === "eth_sendRawTransaction") return sendSigned(requests, (params as [Hex])[0]);
      return READ.test(method)
        ? (transport.request as Request)({ method, params })
        : askOnce(requests, { method, params });
    };
    return { ...transport, request: request as EIP1193RequestFn };
  };
