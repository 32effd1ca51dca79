// Makes a fixed sequence of transactions safe to run again from the top, by keeping the sender's note and then the receipt of each.
import {
  formatTransactionReceipt,
  type Hex,
  keccak256,
  type LocalAccount,
  numberToHex,
  type RpcTransactionReceipt,
  stringToHex,
  type TransactionReceipt,
} from "viem";
import { z } from "zod";
import { sum } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { parseJson, toJson } from "../../core/json.ts";
import { checked, hashSchema } from "../../core/schemas.ts";
import { plural } from "../../core/text.ts";
import { chainTime, type Node } from "../node.ts";
import { seeThrough } from "../sender/index.ts";
import { type Note, noteSchema, type Sending } from "../sender/note.ts";
import { accountSigner, type SenderOptions, type Signer } from "../signer.ts";

const stepSchema = z.object({
  /** Of its recipient, value and data. */
  digest: hashSchema,
  nonce: z.int(),
  /** Until it is mined. */
  note: noteSchema.optional(),
  receipt: z.custom<RpcTransactionReceipt>((receipt) => typeof receipt === "object").optional(),
});
/** Version 1 is the journal of a version 1 Covenant. */
const notesSchema = z.object({ version: z.literal([1, 2]), beganAt: z.int().optional(), steps: z.array(stepSchema) });
type Step = z.output<typeof stepSchema>;

export interface SequenceOptions extends SenderOptions {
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

/** A success, as an endpoint gives it. */
const storable = (receipt: TransactionReceipt): RpcTransactionReceipt =>
  JSON.parse(
    JSON.stringify({ ...receipt, status: "0x1" }, (_, value) =>
      typeof value === "bigint" ? numberToHex(value) : value,
    ),
  );

function readNotes(noted: string | undefined): { beganAt?: number; steps: Step[] } {
  if (noted === undefined) return { steps: [] };
  const notes = checked(notesSchema, parseJson(noted, "The journal"), "The journal");
  if (notes.version === 2 || notes.steps.length === 0) return notes;
  throw new InputError(
    "OTHER_DEPLOYMENT",
    `This key began a version 1 deployment, and sent ${plural(notes.steps.length, "transaction")} of it. Finish it with agent-covenant 0.1.0 and then run \`covenant upgrade\`, or ${START_AFRESH}.`,
  );
}

export async function openSequence(
  node: Node,
  account: LocalAccount | Signer,
  options: SequenceOptions,
): Promise<Sequence> {
  const { notes, onMined, ...sending } = options;
  const signer = "send" in account ? account : accountSigner(node, account);
  const { address } = account;
  const { steps, beganAt = await chainTime(node) } = readNotes(notes.read());
  const save = () => notes.write(toJson({ version: 2, beganAt, steps }));
  let done = 0;

  const mined = await node.getTransactionCount({ address });
  if (steps.some(({ receipt, nonce }) => receipt && nonce >= mined)) {
    throw new InputError(
      "OTHER_DEPLOYMENT",
      `An unfinished deployment's transactions are not on this chain. Name the endpoint that it used, or ${START_AFRESH}.`,
    );
  }

  async function transact(call: Sending): Promise<TransactionReceipt> {
    const [digest, step] = [digestOf(call), steps[done]];
    if (step && step.digest !== digest) {
      throw new InputError(
        "OTHER_DEPLOYMENT",
        `This key began a deployment with other options. Run it again as it was, or ${START_AFRESH}.`,
      );
    }
    let [receipt, nonce] = [step?.receipt, step?.nonce ?? 0];
    if (!receipt) {
      const keep = (note?: Note) => {
        nonce = note?.nonce ?? nonce;
        steps.splice(done, 1, ...(note ? [{ digest, nonce, note }] : []));
        save();
      };
      receipt = storable(
        (await seeThrough(node, signer, { draft: call, noted: step?.note, save: keep }, sending)).receipt,
      );
      steps[done] = { digest, nonce, receipt };
      save();
      onMined?.(done + 1, receipt.transactionHash);
    }
    done++;
    return formatTransactionReceipt(receipt);
  }

  return {
    signer: { ...signer, transact },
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
