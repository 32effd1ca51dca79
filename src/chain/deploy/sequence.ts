// Makes a fixed sequence of transactions safe to run again from the top. Each is noted before it is broadcast, and one
// that is noted keeps its nonce for good, so an endpoint that fails to find a mined transaction cannot cause a second.
import {
  formatTransactionReceipt,
  type Hex,
  hexToBigInt,
  keccak256,
  type LocalAccount,
  numberToHex,
  type RpcTransactionReceipt,
  stringToHex,
  type TransactionReceipt,
} from "viem";
import { z } from "zod";
import { sum } from "../../core/amounts.ts";
import { InputError, UnavailableError } from "../../core/errors.ts";
import { parseJson, toJson } from "../../core/json.ts";
import { checked, hashSchema } from "../../core/schemas.ts";
import { plural } from "../../core/text.ts";
import { chainTime, type Node } from "../node.ts";
import { onceMined, unlessNonceInUse } from "../sent.ts";
import { accountSigner, type Call, type Signer } from "../signer.ts";
import { gasFor } from "../transact.ts";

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
/** Version 1 is the journal of a version 1 Covenant. */
const notesSchema = z.object({ version: z.literal([1, 2]), beganAt: z.int().optional(), steps: z.array(stepSchema) });
type Sending = Call & { value?: bigint };
type Step = z.output<typeof stepSchema>;

export interface SequenceOptions {
  gasPrice: bigint;
  /** Where the sequence is noted. */
  notes: { read(): string | undefined; write(json: string): void };
  onMined?: (count: number, hash: Hex) => void;
}

export interface Sequence {
  /** What it has sent before is answered with the receipt from the notes. */
  signer: Signer;
  /** The chain's time at the first run, so that each run builds the same calls. */
  beganAt: number;
  /** Whether an earlier run sent this call at this point. */
  isNext: (call: Sending) => boolean;
  /** By all the sequence's transactions so far. */
  used: () => { gas: bigint; fees: bigint };
}

const START_AFRESH = "pass --restart to abandon it and pay for a new one";

const digestOf = ({ to, data, value = 0n }: Sending): Hex =>
  keccak256(stringToHex([to ?? "", numberToHex(value), data].join().toLowerCase()));

function readNotes(noted: string | undefined): { beganAt?: number; steps: Step[] } {
  if (noted === undefined) return { steps: [] };
  const notes = checked(notesSchema, parseJson(noted, "The journal"), "The journal");
  if (notes.version === 2 || notes.steps.length === 0) return notes;
  throw new InputError(
    "OTHER_DEPLOYMENT",
    `This key began a version 1 deployment, and sent ${plural(notes.steps.length, "transaction")} of it. Finish it with agent-covenant 0.1.0 and then run \`covenant upgrade\`, or ${START_AFRESH}.`,
  );
}

export async function openSequence(node: Node, account: LocalAccount, options: SequenceOptions): Promise<Sequence> {
  const { gasPrice, notes, onMined } = options;
  const { address } = account;
  const { steps, beganAt = await chainTime(node) } = readNotes(notes.read());
  const save = () => notes.write(toJson({ version: 2, beganAt, steps }));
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

  async function broadcast(step: Step, { to, data, value }: Sending): Promise<void> {
    const transaction = { to, data, value, gasPrice, nonce: step.nonce, gas: hexToBigInt(step.gas) };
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

  async function transact(call: Sending): Promise<TransactionReceipt> {
    const digest = digestOf(call);
    const step = (steps[done] ??= {
      digest,
      gas: numberToHex(await gasFor(node, address, call)),
      nonce: await nextNonce(),
      hashes: [],
    });
    if (step.digest !== digest) {
      throw new InputError(
        "OTHER_DEPLOYMENT",
        `This key began a deployment with other options. Run it again as it was, or ${START_AFRESH}.`,
      );
    }
    if (!step.receipt) {
      await broadcast(step, call);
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
    return formatTransactionReceipt(step.receipt);
  }

  return {
    signer: { ...accountSigner(node, account), transact },
    beganAt,
    isNext: (call) => steps[done]?.digest === digestOf(call),
    used() {
      const receipts = steps.flatMap(({ receipt }) => receipt ?? []);
      return {
        gas: sum(receipts.map(({ gasUsed }) => BigInt(gasUsed))),
        fees: sum(receipts.map(({ gasUsed, effectiveGasPrice }) => BigInt(gasUsed) * BigInt(effectiveGasPrice))),
      };
    },
  };
}
