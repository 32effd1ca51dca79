// An approver with no gas signs an answer, and anyone who has gas sends it.
import { useMutation } from "@tanstack/react-query";
import { type Connection, Hold, Intent, nameAndAddress, type SignedAnswer } from "../../../../src/browser.ts";
import { type Signer, walletSigner } from "../../../../src/chain/index.ts";
import { InputError, quote, toJson } from "../../../../src/core/index.ts";
import { type PageProps, useSite } from "../../site/context.ts";
import { download, jsonIn } from "../../site/files.ts";
import { useLackingCoin } from "../../site/queries.ts";
import { Button, FileDrop } from "../../ui/forms.tsx";
import { More } from "../../ui/layout.tsx";
import { Failure, Notice } from "../../ui/states.tsx";
import { useCast } from "../../wallet/actor.tsx";
import { useAsk } from "../../wallet/signing.tsx";
import { askedIn, repeatsOf, resultOf } from "./words.ts";

export type Sign = (signer: Signer) => Promise<SignedAnswer>;

/** Nothing where the account has enough. */
export function WithoutGas({ status, sign, onSigned }: PageProps & { sign: Sign; onSigned: () => void }) {
  const { actor } = useCast();
  const lacking = useLackingCoin(status, actor?.address);
  const signing = useMutation({
    async mutationFn() {
      const answer = await sign(walletSigner(await actor!.wallet()));
      download("answer.json", "application/json", toJson(answer));
    },
    onSuccess: onSigned,
  });
  if (signing.isSuccess) {
    return (
      <Notice tone="warn" title="Signed, and not sent yet">
        Pass the file answer.json to anyone who has gas, such as the owner. Your answer counts once they send it from
        their Inbox.
      </Notice>
    );
  }
  if (!lacking) return null;
  return (
    <div className="space-y-2">
      <Notice tone="warn" title={`This account has little or no ${lacking} for gas`}>
        You can sign your answer for free instead, and someone else can send it.
      </Notice>
      <Button isOff={signing.isPending} onClick={() => signing.mutate()}>
        Sign without gas
      </Button>
      <Failure error={signing.error} />
    </div>
  );
}

export function SendSigned({ connection }: { connection: Connection }) {
  const [ask, site] = [useAsk(), useSite()];
  const opening = useMutation({
    async mutationFn(file: File) {
      const { data: answer } = Hold.signedSchema.safeParse(await jsonIn(file, file.name));
      if (answer?.covenant !== connection.covenant) {
        throw new InputError("USAGE", `${file.name} is not a signed answer to a hold of this Covenant.`);
      }
      const { intent: hash, by } = "approval" in answer ? answer.approval : answer.rejection;
      const [before, { kind, intent }] = await Promise.all([
        Intent.outcome(connection, hash),
        Intent.find(connection, hash),
      ]);
      const { hold } = before;
      if (!hold) throw new InputError("NOT_HELD", `That request waits no longer. ${resultOf(before)[1]}`);
      const send = "approval" in answer && hold.wouldPass && !(kind === "Trade" && intent.fromWallet);
      const note = "rejection" in answer && answer.rejection.note;
      ask({
        title: "approval" in answer ? "Send the approval" : "Send the rejection",
        plan: () => ({
          lines: [
            ...askedIn(hold),
            `The answer is in the name of ${nameAndAddress(site, by)}. The Covenant checks its signature.`,
            ...(note ? [`Its public note is ${quote(note)}.`] : []),
            ...(send ? ["If the approvals are then enough, it is carried out at once."] : []),
            "You only pay the gas.",
          ],
          warnings: send ? repeatsOf(hold) : [],
          calls: [],
          send: (signer, options) => Hold.relay(connection, signer, [answer], { ...options, send }),
          outcome: async () => resultOf(await Intent.outcome(connection, hash)),
        }),
      });
    },
  });
  return (
    <More title="Send someone's signed answer">
      <FileDrop label="The answer that they signed" onFiles={([file]) => file && opening.mutate(file)} />
      <Failure error={opening.error} />
    </More>
  );
}
