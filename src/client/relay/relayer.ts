// Spends one key's gas on other keys' signed intents, many to a transaction.
import type { Hex } from "viem";
import { type Call, type SenderOptions, type Signer, withOptions } from "../../chain/signer.ts";
import { gasFor, transact } from "../../chain/transact.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { isDecided } from "../../core/entry.ts";
import { InputError, RefusedError, UnavailableError } from "../../core/errors.ts";
import { supports } from "../../core/features.ts";
import { hashIntent } from "../../core/intent.ts";
import { type Connection, covenantCall } from "../covenant/connection.ts";
import { STRANGER } from "../intent/batches.ts";
import { intentCall, requireSignedFor, type SignedIntent } from "../intent/submit.ts";
import { entriesOf } from "../record/entries.ts";
import { type AllowanceOptions, chargeGas } from "./allowance.ts";

export interface Relayer {
  /**
   * Gets a signed intent decided, and gives the transaction. It throws `RELAY_REFUSED` for one that would be denied or
   * held a second time, or is used already.
   */
  (signed: SignedIntent): Promise<Hex>;
  /** It runs in the payer's own process, so a payment may wait as long as one that the payer sends. */
  isOwn?: boolean;
}

export type RelayerOptions = SenderOptions & AllowanceOptions;

const MOST_IN_HAND = 1_000;
/** Of the 16.7 million that a transaction may have, the rest is for its calldata and the sender's margin. */
const BATCH_GAS = 12_000_000n;
const ATTEMPTS = 3;

interface Waiting {
  connection: Connection;
  hash: Hex;
  call: Required<Call>;
  gas: bigint;
  /** With undefined, the transaction skipped it. */
  resolve: (tx: Hex | undefined) => void;
  reject: (error: unknown) => void;
}

/** Takes from the front of the queue as many as one transaction can carry. */
function nextBatch(queue: Waiting[], { connection }: Waiting): Waiting[] {
  const most = supports(connection, "batches") ? BOUNDS.batch : 1;
  let gas = 0n;
  const end = queue.findIndex((next, index) => {
    gas += next.gas;
    return index > 0 && (index === most || gas > BATCH_GAS || next.connection !== connection);
  });
  return queue.splice(0, end === -1 ? queue.length : end);
}

function callFor(batch: Waiting[], { connection, call }: Waiting): Call {
  if (!supports(connection, "batches")) return call;
  return covenantCall(connection, "relay", [batch.map(({ call: { data }, gas }) => ({ data, gas: Number(gas) }))]);
}

/** The sender's own remedies, such as to fund the key, are for whoever runs the relayer and not for its callers. */
const asRelayersFault = (error: unknown, { address }: Signer): unknown =>
  error instanceof InputError
    ? new UnavailableError(
        "RELAYER_UNAVAILABLE",
        `The relayer ${address} cannot send. Tell its operator: ${error.message}`,
        { cause: error },
      )
    : error;

export function createRelayer(
  connected: () => Connection | Promise<Connection>,
  signerOn: (connection: Connection) => Signer | Promise<Signer>,
  options: RelayerOptions = {},
): Relayer {
  const queue: Waiting[] = [];
  const inHand = new Map<string, Promise<Hex>>();
  let isSending = false;

  async function send(batch: Waiting[], first: Waiting): Promise<void> {
    const { connection } = first;
    const signer = withOptions(await signerOn(connection), options);
    const receipt = await transact(connection.node, signer, callFor(batch, first)).catch((error: unknown) =>
      Promise.reject(asRelayersFault(error, signer)),
    );
    const decided = new Set(
      entriesOf(connection, receipt.logs).flatMap((entry) => (isDecided(entry) ? entry.subject : [])),
    );
    for (const { hash, resolve } of batch) resolve(decided.has(hash) ? receipt.transactionHash : undefined);
  }

  /** One transaction at a time, so that all that comes while it is mined shares the next. */
  async function sendAll(): Promise<void> {
    isSending = true;
    for (let [first] = queue; first; [first] = queue) {
      const batch = nextBatch(queue, first);
      await send(batch, first).catch((error: unknown) => batch.forEach(({ reject }) => reject(error)));
    }
    isSending = false;
  }

  async function carry(connection: Connection, signed: SignedIntent, hash: Hex): Promise<Hex> {
    const call = intentCall(connection, signed);
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      // The trial checks the signature, so nobody can spend the allowance of a grant that is not theirs.
      const gas = await gasFor(connection.node, STRANGER, call);
      const refund = await chargeGas(connection, signed.intent.header.grant, gas, options);
      const tx = await new Promise<Hex | undefined>((resolve, reject) => {
        queue.push({ connection, hash, call, gas, resolve, reject });
        if (!isSending) void sendAll();
      }).catch(async (error: unknown) => {
        if (error instanceof UnavailableError && error.code === "RELAYER_UNAVAILABLE") await refund();
        throw error;
      });
      if (tx) return tx;
    }
    throw new RefusedError(
      "RELAY_FAILED",
      "It passes alone and failed in each transaction. It stays unused; try it later.",
    );
  }

  async function relay(signed: SignedIntent): Promise<Hex> {
    const connection = await connected();
    requireSignedFor(connection, signed);
    const hash = hashIntent(connection, signed.intent);
    // With its signatures, so that a forged copy cannot make the true one fail.
    const name = [hash, signed.signature, signed.guardPass].join();
    const earlier = inHand.get(name);
    if (earlier) return earlier;
    if (inHand.size >= MOST_IN_HAND)
      throw new UnavailableError("RATE_LIMITED", `The relayer has ${MOST_IN_HAND} intents in hand. Try again soon.`);
    const carried = carry(connection, signed, hash).finally(() => inHand.delete(name));
    inHand.set(name, carried);
    return carried;
  }

  return Object.assign(relay, { isOwn: true });
}
