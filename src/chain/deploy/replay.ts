// Makes a fixed sequence of transactions safe to run again from the top. Each is noted before it is broadcast, and one
// that is noted keeps its nonce for good. Ignition's own journal cannot promise that: when an endpoint does not find a
// mined transaction, it concludes that the user replaced it, and deploys again.
import {
  type Address,
  createPublicClient,
  custom,
  type Hex,
  hexToBigInt,
  keccak256,
  type LocalAccount,
  numberToHex,
  type RpcTransactionReceipt,
  stringToHex,
} from "viem";
import { z } from "zod";
import { sum } from "../../core/amounts.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { parseJson, toJson } from "../../core/json.ts";
import { checked, hashSchema } from "../../core/schemas.ts";
import { rethrowExplained } from "../failures.ts";
import type { Node } from "../node.ts";
import { onceMined, unlessNonceInUse } from "../sent.ts";

const quantity = z.templateLiteral(["0x", z.string()]);
const stepSchema = z.object({
  /** Of its recipient, value and data. */
  digest: hashSchema,
  nonce: z.int(),
  gas: quantity,
  /** More than one where it was signed again at another gas price. */
  hashes: z.array(hashSchema),
  receipt: z.custom<RpcTransactionReceipt>((receipt) => typeof receipt === "object").optional(),
});
const notesSchema = z.object({ version: z.literal(1), steps: z.array(stepSchema) });
type Step = z.output<typeof stepSchema>;

interface Request {
  to?: Address;
  data?: Hex;
  value?: Hex;
  gas?: Hex;
  nonce?: Hex;
}

export interface ReplayOptions {
  gasPrice: bigint;
  /** Where the sequence is noted. */
  notes: { read(): string | undefined; write(json: string): void };
  onMined?: (count: number, hash: Hex) => void;
}

export interface Replay {
  /** A node on which the account is unlocked, and on which what was already sent is answered from the notes. */
  node: Node;
  /** By all the sequence's transactions so far. */
  used: () => { gas: bigint; fees: bigint };
}

const START_AFRESH = "pass --restart to abandon it and pay for a new one";

export async function replayOn(node: Node, account: LocalAccount, options: ReplayOptions): Promise<Replay> {
  const { gasPrice, notes, onMined } = options;
  const { address } = account;
  const noted = notes.read();
  const steps = noted === undefined ? [] : checked(notesSchema, parseJson(noted, "The journal"), "The journal").steps;
  const save = () => notes.write(toJson({ version: 1, steps }));
  let done = 0;

  const nextNonce = async (): Promise<number> =>
    // An endpoint may lag behind the one that gave the last receipt.
    Math.max(await node.getTransactionCount({ address }), (steps.at(-1)?.nonce ?? -1) + 1);

  const mined = await node.getTransactionCount({ address });
  if (steps.some(({ receipt, nonce }) => receipt && nonce >= mined)) {
    throw new InputError(
      "OTHER_DEPLOYMENT",
      `An unfinished deployment's transactions are not on this chain. Name the endpoint that it used, or ${START_AFRESH}.`,
    );
  }

  async function broadcast(step: Step, { to, data, value = "0x0" }: Request): Promise<void> {
    const { nonce, gas } = step;
    const transaction = { to, data, nonce, gasPrice, value: hexToBigInt(value), gas: hexToBigInt(gas) };
    const signed = await account.signTransaction({ ...transaction, type: "legacy", chainId: node.chain?.id });
    step.hashes = [...new Set([...step.hashes, keccak256(signed)])];
    save();
    await node.sendRawTransaction({ serializedTransaction: signed }).catch(unlessNonceInUse);
  }

  async function awaitReceipt({ hashes, nonce }: Step): Promise<RpcTransactionReceipt> {
    const lookUp = (hash: Hex) =>
      node.request({ method: "eth_getTransactionReceipt", params: [hash] }).catch(() => null);
    const receipt = await onceMined(async () => (await Promise.all(hashes.map(lookUp))).find(Boolean));
    if (receipt) return receipt;
    const remedy =
      (await node.getTransactionCount({ address })) > nonce
        ? `Its nonce is used. Run this again with another --rpc; if another transaction took the nonce, ${START_AFRESH}`
        : "Run this again, with a higher --gas-price if it is stuck";
    throw new UnavailableError("NO_RECEIPT", `No receipt came for ${hashes.at(-1)} in two minutes. ${remedy}.`);
  }

  async function send(request: Request): Promise<Hex> {
    const { to = "", data, value = "0x0", gas = "0x0" } = request;
    const digest = keccak256(stringToHex([to, value, data].join().toLowerCase()));
    const step = (steps[done] ??= { digest, nonce: await nextNonce(), gas, hashes: [] });
    if (step.digest !== digest) {
      throw new InputError(
        "OTHER_DEPLOYMENT",
        `This key began a deployment with other options. Run it again as it was, or ${START_AFRESH}.`,
      );
    }
    if (!step.receipt) {
      await broadcast(step, request);
      const receipt = await awaitReceipt(step);
      if (receipt.status === "0x1") step.receipt = receipt;
      else steps.pop();
      save();
      if (!step.receipt) {
        throw new UnavailableError("DEPLOY_FAILED", `Transaction ${receipt.transactionHash} failed. Run this again.`);
      }
      onMined?.(done + 1, receipt.transactionHash);
    }
    done++;
    return step.receipt.transactionHash;
  }

  const receiptFor = (hash: unknown) => steps.find(({ receipt }) => receipt?.transactionHash === hash)?.receipt;

  function answer(method: string, [first]: unknown[]): unknown {
    const request = first as Request;
    const { to, data, value } = request ?? {};
    const replayed = steps[done];
    if (method === "eth_sendTransaction") return send(request);
    if (method === "eth_getTransactionCount") return numberToHex(done);
    if (method === "eth_getTransactionReceipt") return receiptFor(first);
    // Ignition asks only to see that it was not dropped, and it has been mined.
    if (method === "eth_getTransactionByHash") {
      return { ...receiptFor(first), hash: first, input: "0x", nonce: "0x0", gasPrice: "0x0" };
    }
    // Tried again, a call that has been made might revert. The nonce and fees that come with it are not the real ones.
    if (method === "eth_estimateGas") {
      return replayed?.gas ?? node.request({ method, params: [{ from: address, to, data, value }] });
    }
    const isRehearsal = method === "eth_call" && request.nonce !== undefined;
    return isRehearsal ? "0x" : undefined;
  }

  const provider = {
    request: async ({ method, params = [] }: { method: string; params?: unknown[] }) =>
      (await Promise.resolve(answer(method, params)).catch(rethrowExplained)) ??
      node.request({ method, params } as never),
  };
  return {
    node: createPublicClient({ chain: node.chain, transport: custom(provider, { retryCount: 0 }), cacheTime: 0 }),
    used() {
      const receipts = steps.flatMap(({ receipt }) => receipt ?? []);
      return {
        gas: sum(receipts.map(({ gasUsed }) => BigInt(gasUsed))),
        fees: sum(receipts.map(({ gasUsed, effectiveGasPrice }) => BigInt(gasUsed) * BigInt(effectiveGasPrice))),
      };
    },
  };
}
