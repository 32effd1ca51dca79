// From a basket to a decision. A request gets one intent, saved before anything is sent, and the contract executes an
// intent at most once. So however often a step is repeated, nothing is paid twice.
import type { Hex } from "viem";
import { distantNonce } from "../../client/intent/build.ts";
import { dollars } from "../../core/amounts.ts";
import { supports } from "../../core/features.ts";
import type { Reason } from "../../core/reasons.ts";
import { listOf } from "../../core/text.ts";
import { DAY, isoTime } from "../../core/time.ts";
import type { DeskDecision, DeskIntent, DeskRequest, Finding, Line } from "../api.ts";
import { paidLines, payoutsOf, totalOf } from "../basket.ts";
import { bundleOf } from "../bundle.ts";
import { stablecoinNamed } from "../guard/basket-rules.ts";
import { finding } from "../guard/offer-rules.ts";
import type { Terms } from "../guard/terms.ts";
import { expiryOf } from "../sources/bid.ts";
import { textsOf } from "../texts.ts";
import { canonical, hashOf } from "../../core/canonical.ts";
import { type Change, type Context, foundIn, inWords, type Said, type Step, Waiting } from "./step.ts";

/** How long the owner has to approve, unless a bid ends sooner. */
const APPROVAL_SECONDS = DAY;

const PASSING: readonly Reason[] = ["Frozen", "OutsideHours", "DailyCountExceeded"];

const refused = (findings: Finding[]): Change => ({
  state: "blocked",
  set: { findings },
  said: [["guard", `The basket is refused. ${inWords(findings)}`]],
});

/** Has the Guard apply every rule afresh. Gives its pass, null where the mandate names no Guard, or the refusal. */
async function passFor(
  request: DeskRequest,
  intent: DeskIntent,
  { team, ledger }: Context,
): Promise<{ guardPass: Hex | null } | Change> {
  const offers = new Set(request.lines.map(({ offer }) => offer));
  const { coordinator } = team;
  const ruling = await ((await ledger.terms()).guard ? coordinator.sign : coordinator.check)({
    snapshot: request.assessed!.snapshot,
    lines: request.lines.map(({ offer, quantity, periods }) => ({ offer, quantity, periods })),
    acknowledged: request.acknowledged.filter((offer) => offers.has(offer)),
    token: intent.token,
    header: intent.header,
    ref: intent.ref,
    found: foundIn(request),
  });
  if (!ruling.intent) return refused(ruling.findings);
  if (canonical(ruling.intent) === canonical(intent)) return { guardPass: ruling.guardPass };
  return {
    state: "blocked",
    said: [["guard", "The Guard came to other payees or amounts. Give it the same deployment file, and ask again."]],
  };
}

const goodsOf = (lines: readonly Line[]): string =>
  canonical(lines.map(({ item, quantity, periods }) => canonical([item, quantity, periods])).sort());

/** The first request for these goods, if one is open or was paid within the repeat window. Their sellers may differ. */
function firstLike(request: DeskRequest, { now, repeatWindow = 0 }: Terms, store: Context["store"]) {
  const twin = store
    .beside(request, isoTime(now - repeatWindow))
    .find(({ lines, isOlder, intentHash }) => (isOlder || intentHash) && goodsOf(lines) === goodsOf(request.lines));
  const first = twin?.repeats ?? twin?.id;
  return first === request.id ? undefined : first;
}

export const commit: Step = async (request, { ledger, grant, store }) => {
  const terms = await ledger.terms();
  const coin = stablecoinNamed(request.token, terms);
  if (!coin) return refused([finding("R-23", `${request.token} is no longer one of the mandate's stablecoins.`)]);
  const { now, mandateVersion } = terms;
  const repeats = firstLike(request, terms, store);
  const evidence = hashOf(bundleOf({ ...request, repeats }));
  const bought = request.offers.filter(({ id }) => request.lines.some(({ offer }) => offer === id));
  const header = {
    grant: await grant(now),
    nonce: distantNonce(),
    deadline: Math.min(now + APPROVAL_SECONDS, ...bought.map(expiryOf)),
    mandateVersion,
    evidence,
  };
  const texts = supports(ledger.connection, "references") && textsOf({ ...request, repeats });
  const intent = { header, token: coin.address, payouts: payoutsOf(request.lines, coin.decimals), ...texts };
  return {
    state: "hashed",
    set: { repeats, intent, intentHash: ledger.hashOf(intent) },
    said: [
      ...(repeats ? [["coordinator", `Request ${repeats} asked for the same.`] satisfies Said] : []),
      ["coordinator", `The evidence hashes to ${evidence}, which is now part of the intent.`],
    ],
  };
};

const vendorsOf = (lines: Line[]): string => listOf([...new Set(lines.map(({ vendor }) => vendor))]);

export function decided({ lines }: DeskRequest, decision: DeskDecision): Change {
  const said = (state: Change["state"], message: string): Change => ({
    state,
    set: { decision, lingers: undefined },
    said: [["contract", message]],
  });
  if (decision.outcome !== "allowed") {
    return said(
      "denied",
      `Denied, and nothing was paid. ${decision.explanations.map(({ message }) => message).join(" ")}`,
    );
  }
  const paid = paidLines({ lines, decision });
  const success = `Paid ${dollars(totalOf(paid))} to ${vendorsOf(paid)}.`;
  if (decision.execution === "completed") return said("paid", success);
  const failure = `The transfer to ${vendorsOf(lines.filter((line) => !paid.includes(line)))} failed, and was not charged.`;
  return decision.execution === "partial" ? said("partly-paid", `${success} ${failure}`) : said("failed", failure);
}

const OVERTAKEN =
  "The same basket has been paid, and the approval did not allow for that. Approve again to pay it twice, or cancel.";

/** What the chain says of the intent, where that moves the request on. */
export const follow: Step = async (request, { ledger }) => {
  const standing = await ledger.standing(request.intent!);
  if (typeof standing === "object") return decided(request, standing);
  if (standing === "void") {
    return {
      state: "expired",
      said: [["contract", "The intent ran out, or the mandate changed. Nothing was paid: ask again."]],
    };
  }
  if (standing === "rejected") return { state: "cancelled", said: [["contract", "Its hold was rejected on chain."]] };
  if (standing === "overtaken" && request.message !== OVERTAKEN)
    return { state: "awaiting-approval", said: [["contract", OVERTAKEN]] };
  if ((standing === "approved") === (request.state === "approved")) return null;
  return standing === "approved"
    ? { state: "approved", said: [["owner", "Approved on chain."]] }
    : { state: "awaiting-approval", said: [["owner", "The approval was withdrawn, or ran out."]] };
};

export const sign: Step = async (request, context) => {
  const intent = request.intent!;
  const moved = await follow(request, context);
  if (moved) return moved;
  const cleared = await passFor(request, intent, context);
  if ("state" in cleared) return cleared;
  const { guardPass } = cleared;

  const preview = await context.ledger.preview(intent, guardPass);
  if (preview.outcome === "denied") return decided(request, preview);
  // Where the contract itself waits for the owner, sending puts the hold on record for `status` and `approve`.
  // Anywhere else it would pay.
  const decision = preview.reasons.some(
    (reason) => reason === "ApprovalRequired" || (reason === "Repeat" && intent.ref),
  )
    ? await context.team.payer.pay(intent, guardPass)
    : preview;
  const repeat = decision.explanations.filter(({ reason }) => reason === "Repeat");
  return {
    state: "awaiting-approval",
    // A preview that says "allowed" could be read as paid.
    set: { guardPass, decision: decision.outcome === "held" ? decision : null },
    said: [
      [
        "guard",
        `Every rule passed. ${guardPass ? "Signed." : "The mandate names no Guard, so there is nothing to sign."}`,
      ],
      ...repeat.map(({ message }): Said => ["contract", message]),
      ["coordinator", `Waiting for the approval of ${request.intentHash}, until ${isoTime(intent.header.deadline)}.`],
    ],
  };
};

export const submit: Step = async (request, context) => {
  const intent = request.intent!;
  const moved = await follow(request, context);
  if (moved) return moved;

  // The first signature may be hours old, and the chain has moved on since.
  const cleared = await passFor(request, intent, context);
  // A copy sent before a crash may have been mined meanwhile, and be the cause of a refusal or a denial.
  if ("state" in cleared) return (await follow(request, context)) ?? cleared;
  // Sending would use the approval up on a denial that the owner, or the clock, will lift.
  const { reasons, explanations } = await context.ledger.preview(intent, cleared.guardPass);
  if (reasons.length > 0 && reasons.every((reason) => PASSING.includes(reason))) {
    const causes = explanations.map(({ message }) => message).join(" ");
    throw new Waiting(`${causes} It is paid once that ends, unless it is cancelled or runs out first.`);
  }
  const decision = await context.team.payer.pay(intent, cleared.guardPass);
  if (decision.outcome === "held" || decision.reasons.includes("AlreadyUsed")) return follow(request, context);
  const { state, set, said } = decided(request, decision);
  const sent: Said[] = decision.tx ? [["payer", `Submitted in ${decision.tx}.`]] : [];
  return { state, set: { ...set, ...cleared }, said: [...sent, ...said] };
};
