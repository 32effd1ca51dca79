// A request can end while its intent could still be paid. This step ends it on chain too, or reports that it was paid.
import { messageOf } from "../../core/errors.ts";
import { isoTime } from "../../core/time.ts";
import { decided } from "./settle.ts";
import { type Said, type Step, Waiting } from "./step.ts";

export const withdraw: Step = async (request, { ledger, team }) => {
  const { id, state, message, intent, intentHash } = request;
  const settled = (...said: Said[]) => ({ state, set: { lingers: undefined }, said });
  const { standing, isHeld } = await ledger.progress(intent!);
  if (typeof standing === "object") return decided(request, standing);
  if (standing === "void" || standing === "rejected") return settled();
  if (!isHeld) return null;

  const stands = `Its hold stays on chain until ${isoTime(intent!.header.deadline)}`;
  if (!ledger.canReject) {
    const remedy =
      standing === "approved"
        ? `Take its approval back: covenant approve ${intentHash} --revoke`
        : "Do not approve it.";
    throw new Waiting(`${stands}, since a version 1 Covenant cannot reject one. ${remedy}`);
  }
  await team.payer.reject(intentHash!, `Desk request ${id} is ${state}.`).catch((error: unknown) => {
    throw new Waiting(`${stands}, unless the owner runs covenant reject ${intentHash}. ${messageOf(error)}`);
  });
  return settled(["payer", `${message} Its hold is rejected on chain.`]);
};
