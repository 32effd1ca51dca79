// A read may be asked again of any endpoint. A transaction whose reply was lost may have gone out, so it may not.
import { type EIP1193RequestFn, type Hex, keccak256, RpcRequestError, type Transport } from "viem";
import { UnavailableError } from "../core/errors.ts";

const ROUNDS = 3;
export const ALREADY_KNOWN = /already (known|imported)|known transaction/i;
const NONCE_TAKEN = /nonce too low|replacement (transaction )?underpriced/i;

type Request = (call: { method: string; params?: unknown }) => Promise<unknown>;

/** What the node itself said. Undefined where no answer came back. */
function answerIn(error: unknown): string | undefined {
  if (error instanceof RpcRequestError) return error.details;
  return error instanceof Error ? answerIn(error.cause) : undefined;
}

const lostReply = (what: string, cause: unknown) =>
  new UnavailableError(
    "REPLY_LOST",
    `No answer came to ${what}. It may yet be mined, so look it up before sending anew.`,
    {
      cause,
    },
  );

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
  throw lostReply(`transaction ${hash}`, lost);
}

/** A node that holds the key would sign a second transaction if it were asked twice. */
async function sendUnsigned([request]: Request[], params: unknown): Promise<unknown> {
  try {
    return await request?.({ method: "eth_sendTransaction", params });
  } catch (error) {
    throw answerIn(error) === undefined ? lostReply("the transaction", error) : error;
  }
}

/** `reads` for everything but transactions, each of which goes out through `endpoints` at most once. */
export const sendingOnce =
  (reads: Transport, endpoints: readonly Transport[]): Transport =>
  (settings) => {
    const transport = reads(settings);
    const requests = endpoints.map((endpoint) => endpoint(settings).request as Request);
    const request: Request = ({ method, params }) => {
      if (method === "eth_sendRawTransaction") return sendSigned(requests, (params as [Hex])[0]);
      if (method === "eth_sendTransaction") return sendUnsigned(requests, params);
      return (transport.request as Request)({ method, params });
    };
    return { ...transport, request: request as EIP1193RequestFn };
  };
