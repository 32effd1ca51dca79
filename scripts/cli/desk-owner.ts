// The owner's steps of a request, at a terminal.
import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { Intent } from "../../src/index.ts";
import { paymentSchema, printable } from "../../src/core/index.ts";
import { type DeskChain, type Owner, warningsFor } from "../../src/desk/index.ts";
import { progress, wantsJson } from "./output.ts";
import type { SendingFlags } from "./sending.ts";
import { signerFor } from "./signers.ts";

export interface OwnerOptions extends SendingFlags {
  yes?: boolean;
  /** False under `--no-approve`. */
  approve?: boolean;
  /** Whether `--yes` also covers a payment that repeats a recent one. */
  repeats?: boolean;
}

export const withOwnerOptions = (command: Command): Command =>
  command
    .option("--yes", "accept REVIEW offers and approve, as the owner")
    .option("--no-approve", "stop at the approval, for an owner whose key is elsewhere");

/** With `--yes` it asks nothing. Under `--json`, or once input has ended, it leaves the request waiting. */
export function terminalOwner(ledger: DeskChain, options: OwnerOptions): Owner & { leave(): void } {
  const { yes, approve, repeats, gasPrice, maxGasPrice, cancelStuck, wait } = options;
  const { connection } = ledger;
  // One reader for every question, since a second would lose what the first had buffered.
  const terminal = yes || wantsJson() ? undefined : createInterface({ input: process.stdin });
  const answers = terminal?.[Symbol.asyncIterator]();

  async function agrees(question: string): Promise<boolean | undefined> {
    if (!answers) return yes;
    process.stderr.write(`${question} [y/N] `);
    const { value, done } = await answers.next();
    if (done || !process.stdin.isTTY) progress("");
    return done ? undefined : /^y(es)?$/i.test(value.trim());
  }

  let key: ReturnType<typeof signerFor> | undefined;
  return {
    async review({ review, verdicts }) {
      const answer = { accept: [] as string[], decline: [] as string[] };
      for (const { offer, vendor, findings } of verdicts.filter(({ offer }) => review.includes(offer))) {
        const doubts = findings.filter(({ verdict }) => verdict === "REVIEW").map(({ reason }) => reason);
        const agreed = await agrees(printable(`${offer} from ${vendor}: ${doubts.join(" ")} Accept it?`));
        if (agreed === undefined) return undefined;
        answer[agreed ? "accept" : "decline"].push(offer);
      }
      return answer;
    },

    async approve(request) {
      if (approve === false) return undefined;
      const warnings = await warningsFor(connection, request);
      for (const { message } of warnings) progress(printable(message));
      if (yes && !repeats && warnings.some(({ isRepeat }) => isRepeat)) return undefined;
      const movements = await Intent.describe(connection, paymentSchema.parse(request.intent));
      const found = request.offers.filter(
        ({ id, source }) => source && request.lines.some(({ offer }) => offer === id),
      );
      const goods = found.map(({ seller, product, url }) => printable(`${seller} offers "${product}" at ${url}`));
      const question = [...goods, ...movements, `Approve ${request.intentHash}?`].join("\n");
      return (await agrees(question))
        ? (key ??= signerFor(connection, "owner", { gasPrice, maxGasPrice, cancelStuck, wait }))
        : undefined;
    },

    leave: () => terminal?.close(),
  };
}
