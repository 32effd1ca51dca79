// What the owner checks before approving a basket. This module runs in a browser.
import type { Address } from "viem";
import type { Call } from "../chain/signer.ts";
import { type Connection, covenantCall } from "../client/covenant/connection.ts";
import { previewIntent } from "../client/decision/preview.ts";
import { ownAnswer } from "../client/hold/answers.ts";
import { approveCall, referenceUseOf } from "../client/hold/holds.ts";
import { type State, tokenIn } from "../client/covenant/state.ts";
import { parseUsd } from "../core/amounts.ts";
import { RefusedError } from "../core/errors.ts";
import { hashIntent, type Payment, paymentSchema } from "../core/intent.ts";
import { quote } from "../core/text.ts";
import type { DeskRequest } from "./api.ts";
import { payoutsOf, totalOf } from "./basket.ts";
import { evidenceHashOf } from "./bundle.ts";
import { hasOwnTexts } from "./texts.ts";
import { canonical } from "../core/canonical.ts";

const tampered = (fault: string) =>
  new RefusedError("BASKET_TAMPERED", `This basket is refused: ${fault}. Cancel the request, and look into the Desk.`);

/**
 * The payment of a request, if it pays exactly the basket that is shown. Nothing that the Desk says is taken on trust:
 * both hashes are computed afresh, and the token's decimals are the chain's.
 */
export function checkBasket(connection: Connection, state: State, request: DeskRequest): Payment {
  const { intent, intentHash, lines, totalUsd } = request;
  if (!intent) throw tampered("it has no intent");
  const payment = paymentSchema.parse(intent);
  if (hashIntent(connection, payment) !== intentHash) throw tampered("its intent does not hash to the hash given");
  if (payment.tab !== undefined) throw tampered("its intent funds a tab");
  const token = tokenIn(state, payment.token);
  if (token?.kind !== "stablecoin") throw tampered(`${payment.token} is not one of this Covenant's stablecoins`);
  if (
    canonical(payoutsOf(lines, token.decimals)) !== canonical(intent.payouts) ||
    totalOf(lines) !== parseUsd(totalUsd)
  ) {
    throw tampered("its intent pays other payees or amounts than its lines");
  }
  if (evidenceHashOf(request) !== payment.header.evidence) throw tampered("it does not hash to the intent's evidence");
  if (!hasOwnTexts(intent, request)) throw tampered("its intent has another reference or memo than the basket's");
  const { payees } = connection.deployment;
  const misnamed = lines.find(({ vendor, payee }) => Object.hasOwn(payees, vendor) && payees[vendor] !== payee);
  if (misnamed) throw tampered(`${misnamed.payee} is not the address of ${quote(misnamed.vendor)}`);
  return payment;
}

export type Warning = { isRepeat: boolean; message: string };

/**
 * What the owner should know just before approving: that it repeats an order, or that the contract would not pay it now.
 *
 * @example
 * (await warningsFor(covenant, request)).map(({ message }) => message); // => []
 */
export async function warningsFor(connection: Connection, { intent, repeats }: DeskRequest): Promise<Warning[]> {
  const { explanations } = await previewIntent(connection, { intent: paymentSchema.parse(intent) });
  const isPaid = explanations.some(({ reason }) => reason === "Repeat");
  const twin = `Request ${repeats} asked for the same. Approve this one only if you want both.`;
  return [
    ...(repeats && !isPaid ? [{ isRepeat: true, message: twin }] : []),
    ...explanations
      // The Guard signs afresh once the owner has approved.
      .filter(({ reason }) => reason !== "ApprovalRequired" && reason !== "GuardSignatureInvalid")
      .map(({ reason, message }) =>
        reason === "Repeat"
          ? {
              isRepeat: true,
              message: `The same basket has been paid already, and approving pays it again. ${message}`,
            }
          : { isRepeat: false, message: `It cannot be paid now. ${message}` },
      ),
  ];
}

/** The call by which `by` approves a basket. It allows for the payments of the same basket so far, and for no later one. */
export async function approvalCall(connection: Connection, payment: Payment, by: Address): Promise<Required<Call>> {
  const { times: repeats } = await referenceUseOf(connection, payment);
  if (repeats === 0) return approveCall(connection, payment);
  const approval = { intent: hashIntent(connection, payment), by, until: payment.header.deadline, turn: 0 };
  return covenantCall(connection, "vote", [[ownAnswer({ ...approval, repeats: Math.min(repeats, 255) })]]);
}
