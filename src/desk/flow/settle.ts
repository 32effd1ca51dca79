// From a basket to a decision. A request gets one intent, saved before anything is sent, and the contract executes an
// intent at most once. So however often a step is repeated, nothing is paid twice.
import { randomInt } from "node:crypto";
import { dollars, parseUsd } from "../../core/amounts.ts";
import { listOf } from "../../core/text.ts";
import { DAY, isoTime } from "../../core/time.ts";
import type { DeskDecision, DeskIntent, DeskRequest } from "../api.ts";
import { payoutsOf } from "../basket.ts";
import { bundleOf } from "../bundle.ts";
import { stablecoinNamed } from "../guard/basket-rules.ts";
import type { BasketRequest, Ruling } from "../guard/guard.ts";
import { canonical, hashOf } from "../signed.ts";
import type { Change, Context, Step } from "./step.ts";

/** How long the owner has to approve. */
const APPROVAL_SECONDS = DAY;

/** Other payments count up from zero, so a nonce from the top half is not taken while the intent waits. */
const waitingNonce = (): number => randomInt(2 ** 31, 2 ** 32);

const blocked = (message: string, findings: Ruling["findings"] = []): Change => ({
  state: "blocked",
  set: { findings },
  said: [["guard", message]],
});

/** Has the Guard apply every rule afresh, and sign where the mandate names one. */
async function clear(request: DeskRequest, header: BasketRequest["header"], { team, ledger }: Context) {
  const terms = await ledger.terms();
  const offers = new Set(request.lines.map(({ offer }) => offer));
  const { findings, intent, signature } = await (terms.guard ? team.coordinator.sign : team.coordinator.check)({
    snapshot: request.assessed!.snapshot,
    lines: request.lines.map(({ offer, quantity, periods }) => ({ offer, quantity, periods })),
    acknowledged: request.acknowledged.filter((offer) => offers.has(offer)),
    token: request.token,
    header,
  });
  if (!intent) {
    return {
      refusal: blocked(
        `The Guard refused. ${findings.map(({ rule, reason }) => `${rule}: ${reason}`).join(" ")}`,
        findings,
      ),
    };
  }
  // The Guard is checked too: its payment must be the basket that the owner was shown.
  const coin = stablecoinNamed(request.token, terms);
  const expected =
    request.intent ??
    (coin && {
      ...header,
      mandateVersion: intent.mandateVersion,
      token: coin.address,
      payouts: payoutsOf(request.lines, coin.decimals),
    });
  if (!expected || canonical(intent) !== canonical(expected)) {
    return {
      refusal: blocked("The Guard's payment is not this basket. Give both the same deployment file, and ask again."),
    };
  }
  return { intent, signature };
}

export const sign: Step = async (request, context) => {
  const { ledger, grant } = context;
  const deadline = (await ledger.now()) + APPROVAL_SECONDS;
  const header = { grant, nonce: waitingNonce(), deadline, evidence: hashOf(bundleOf(request)) };
  const { refusal, intent, signature } = await clear(request, header, context);
  if (refusal) return refusal;
  const intentHash = ledger.hashOf(intent);
  return {
    state: "awaiting-approval",
    set: { intent, intentHash, guard: signature },
    said: [
      [
        "guard",
        signature
          ? "Every rule passed. Signed."
          : "Every rule passed. The mandate names no Guard, so there is nothing to sign.",
      ],
      ["coordinator", `Waiting for the owner to approve ${intentHash}, until ${isoTime(deadline)}.`],
    ],
  };
};

function decided({ lines }: DeskRequest, decision: DeskDecision): Change {
  const said = (state: Change["state"], message: string): Change => ({
    state,
    set: { decision },
    said: [["contract", message]],
  });
  if (decision.outcome !== "allowed") return said("denied", `Denied: ${listOf(decision.reasons)}. Nothing was paid.`);
  const vendors = (paid: boolean) =>
    listOf([
      ...new Set(lines.filter(({ payee }) => decision.unpaid.includes(payee) !== paid).map(({ vendor }) => vendor)),
    ]);
  const paid = `Paid ${dollars(parseUsd(decision.paidUsd))} to ${vendors(true)}.`;
  if (decision.execution === "completed") return said("paid", paid);
  const failed = `The transfer to ${vendors(false)} failed, and was not charged.`;
  return decision.execution === "partial" ? said("partly-paid", `${paid} ${failed}`) : said("failed", failed);
}

/** What the chain says of the intent, where that moves the request on. */
async function follow(request: DeskRequest, intent: DeskIntent, { ledger }: Context): Promise<Change | null> {
  const standing = await ledger.standing(intent);
  if (standing === "used") {
    const decision = await ledger.decisionOn(intent);
    if (decision) return decided(request, decision);
  }
  if (standing === "used" || standing === "void") {
    return {
      state: "expired",
      said: [["contract", "The intent ran out, or the mandate changed. Nothing was paid: ask again."]],
    };
  }
  if (standing === "approved")
    return request.state === "approved" ? null : { state: "approved", said: [["owner", "Approved on chain."]] };
  return request.state === "approved"
    ? { state: "awaiting-approval", said: [["owner", "The approval was withdrawn, or ran out."]] }
    : null;
}

export const awaitApproval: Step = (request, context) => follow(request, request.intent!, context);

export const submit: Step = async (request, context) => {
  const intent = request.intent!;
  const moved = await follow(request, intent, context);
  if (moved) return moved;

  // The first signature may be hours old, and the chain has moved on since.
  const { grant, nonce, deadline, evidence } = intent;
  const { refusal, signature } = await clear(request, { grant, nonce, deadline, evidence }, context);
  // A copy sent before a crash may have been mined meanwhile. It could be the cause of a refusal, or of a denial.
  if (refusal) return (await follow(request, intent, context)) ?? refusal;
  const decision = await context.team.payer.pay(intent, signature);
  if (decision.outcome === "held" || decision.reasons.includes("AlreadyUsed")) return follow(request, intent, context);
  const change = decided(request, decision);
  return {
    ...change,
    set: { ...change.set, guard: signature },
    said: [["payer", `Submitted in ${decision.tx}.`], ...change.said],
  };
};
