// What the owner checks before approving a basket. This module runs in a browser.
import type { Connection } from "../client/covenant/connection.ts";
import { type State, tokenIn } from "../client/covenant/state.ts";
import { parseUsd } from "../core/amounts.ts";
import { RefusedError } from "../core/errors.ts";
import { hashIntent, type Payment, paymentSchema } from "../core/intent.ts";
import { quote } from "../core/text.ts";
import type { DeskRequest } from "./api.ts";
import { payoutsOf, totalOf } from "./basket.ts";
import { evidenceHashOf } from "./bundle.ts";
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
  const token = tokenIn(state, payment.token);
  if (token?.kind !== "stablecoin") throw tampered(`${payment.token} is not one of this Covenant's stablecoins`);
  if (
    canonical(payoutsOf(lines, token.decimals)) !== canonical(intent.payouts) ||
    totalOf(lines) !== parseUsd(totalUsd)
  ) {
    throw tampered("its intent pays other payees or amounts than its lines");
  }
  if (evidenceHashOf(request) !== payment.header.evidence) throw tampered("it does not hash to the intent's evidence");
  const { payees } = connection.deployment;
  const misnamed = lines.find(({ vendor, payee }) => Object.hasOwn(payees, vendor) && payees[vendor] !== payee);
  if (misnamed) throw tampered(`${misnamed.payee} is not the address of ${quote(misnamed.vendor)}`);
  return payment;
}
