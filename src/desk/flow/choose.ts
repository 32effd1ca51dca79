// From a list to a basket. Nothing here signs or sends.
import { dollars, formatUsd, max, parseUsd, sum } from "../../core/amounts.ts";
import { listOf, plural, quote } from "../../core/text.ts";
import { objects, type PayeeHistory } from "../advisers.ts";
import type { Advice, DeskRequest, Line } from "../api.ts";
import { paidLines, totalOf } from "../basket.ts";
import { pickBasket } from "../coordinator.ts";
import { assessBasket, budgetFindings } from "../guard/basket-rules.ts";
import { mergeNeeds, parseList } from "../list/parse.ts";
import { settingOf } from "../sources/index.ts";
import { describeNeed } from "../texts.ts";
import { canonical } from "../../core/canonical.ts";
import { type Change, type Context, foundIn, inWords, type Said, type Step } from "./step.ts";

/** How many listings and verdicts a model is shown, and how many flagged offers the timeline names. */
const SHOWN = 60;
const HISTORY = 500;

/** The timeline has what a model said, and that no monitor or critic looked. `advice` on the request has it all. */
const advised = (advice: Advice[]): Said[] =>
  advice
    .filter(({ adviser, outcome }) => outcome !== "unavailable" || adviser === "monitor" || adviser === "critic")
    .map(({ adviser, outcome, text }) => ["adviser", `${adviser} (${outcome}): ${text}`]);

export const parse: Step = async (request, { market, advisers }) => {
  const parsed = parseList(request.list, market.catalogue, market.vendors);
  const phrases = parsed.unmatched.map(({ text }) => text);
  const help = phrases.length > 0 ? await advisers.parse(phrases, market.catalogue) : undefined;
  const readings = help?.readings ?? [];
  const needs = mergeNeeds([
    ...parsed.needs,
    ...readings.map(({ item, quantity, periods }) => ({ item, quantity, periods })),
  ]);
  const unmatched = parsed.unmatched.filter(({ text }) => !readings.some(({ phrase }) => phrase === text));
  const advice = help ? [help.advice] : [];
  const known = listOf(market.catalogue.slice(0, 12).map(({ name }) => name));
  return {
    state: needs.length > 0 ? "parsed" : "unmatched",
    set: {
      needs,
      unmatched: unmatched.map(({ text }) => text),
      items: market.itemsOf(needs.map(({ item }) => item)),
      advice,
    },
    said: [
      ...unmatched.map(({ text, reason }): Said => ["parser", `Leaving out ${quote(text)}: ${reason}.`]),
      ...advised(advice),
      [
        "parser",
        needs.length > 0
          ? `Looking for ${listOf(needs.map((need) => describeNeed(need, market.catalogue)))}.`
          : `Nothing in the list is in the catalogue, which has ${known}.`,
      ],
    ],
  };
};

export const research: Step = async (request, { team, advisers, market, ledger }) => {
  const wanted = { request: request.id, needs: request.needs, items: request.items };
  const { offers, skipped } = await team.researcher.gather(wanted, settingOf(ledger.connection, await ledger.terms()));
  const note = await advisers.research(
    offers.slice(0, SHOWN).map(({ id, seller, price, text }) => ({ offer: id, seller, price, text })),
  );
  const found = `Found ${plural(offers.length, market.synthetic ? "synthetic offer" : "offer")}.`;
  return {
    state: "researched",
    set: { offers, ...(skipped.length > 0 && { skipped }), advice: [...request.advice, note] },
    said: [
      ...skipped.slice(0, SHOWN).map(({ source, reason }): Said => ["researcher", `Skipping ${source}: ${reason}`]),
      ...advised([note]),
      ["researcher", found],
    ],
  };
};

export const assess: Step = async (request, { team, market }) => {
  const { assessed, verdicts } = await team.coordinator.assess(
    request.offers.map(({ id }) => id),
    foundIn(request),
  );
  if (assessed.snapshot !== market.hash) {
    return {
      state: "blocked",
      said: [["guard", "The Guard holds other offers than the Desk. Give both the same snapshot."]],
    };
  }
  const flagged = verdicts
    .filter(({ verdict }) => verdict !== "ALLOW")
    .slice(0, SHOWN)
    .map(({ verdict, offer, vendor, findings: [worst] }): Said => [
      "guard",
      `${verdict} ${offer} (${vendor ?? "no seller"}), ${worst?.rule}: ${worst?.reason}`,
    ]);
  const counts = ["ALLOW", "REVIEW", "BLOCK"].map(
    (grade) => `${verdicts.filter(({ verdict }) => verdict === grade).length} ${grade}`,
  );
  return {
    state: "assessed",
    set: { assessed, verdicts },
    said: [...flagged, ["guard", `Verdicts: ${counts.join(", ")}.`]],
  };
};

/** For each item, the cheapest permitted x402 offer. A transfer would not buy it, so it never joins a basket. */
function paidByCall({ items, offers, verdicts, avoid }: DeskRequest): string[] {
  const permitted = verdicts.filter(({ verdict, vendor }) => verdict !== "BLOCK" && !avoid.includes(vendor ?? ""));
  return items.flatMap(({ id, name }) => {
    const [best] = offers
      .filter(
        (offer) =>
          offer.item === id && offer.source?.kind === "x402" && permitted.some((one) => one.offer === offer.id),
      )
      .sort((a, b) => Number(a.price) - Number(b.price));
    return best
      ? `${name} costs ${dollars(parseUsd(best.price!))} a call from ${best.seller}. Use covenant fetch to pay by the call at ${best.url}`
      : [];
  });
}

export const coordinate: Step = async (request, { ledger }) => {
  const terms = await ledger.terms();
  const fits = (line: Line) => budgetFindings([line], terms).length === 0;
  const { lines, unfilled } = pickBasket(request.needs, request, terms.payeesPerPayment, fits);
  const basket = lines ?? [];
  const total = totalOf(basket);
  const flagged = new Set(request.verdicts.filter(({ verdict }) => verdict === "REVIEW").map(({ offer }) => offer));
  const review = [...new Set(basket.map(({ offer }) => offer))].filter(
    (offer) => flagged.has(offer) && !request.acknowledged.includes(offer),
  );
  // The Guard has the last word. Looking now spares the owner a question about a basket that cannot pass.
  const findings = assessBasket(basket, request.token, [], terms);

  const byCall = paidByCall(request);
  const picked = [
    ...byCall.map((advice): Said => ["coordinator", advice]),
    ...request.items
      .filter(({ id }) => unfilled.includes(id))
      .map(({ name }): Said => ["coordinator", `Leaving out ${name}: no offer for it is permitted.`]),
    ...basket.map((line): Said => [
      "coordinator",
      `${describeNeed(line, request.items)} from ${line.vendor}: ${dollars(parseUsd(line.usd))}.`,
    ]),
  ];
  const change = (state: Change["state"], message: string): Change => ({
    state,
    set: { lines: basket, totalUsd: formatUsd(total), unfilled, review, findings },
    said: [
      ...(canonical([basket, unfilled]) === canonical([request.lines, request.unfilled]) ? [] : picked),
      ["coordinator", message],
    ],
  });
  if (!lines)
    return change("blocked", `No basket has ${plural(terms.payeesPerPayment, "vendor")} or fewer. Split the list.`);
  if (basket.length === 0) return change("blocked", byCall[0] ?? "No offer is permitted, so there is nothing to buy.");
  if (request.budgetUsd !== null && total > parseUsd(request.budgetUsd)) {
    return change(
      "blocked",
      `The cheapest basket is ${dollars(total)}, over the budget of ${dollars(parseUsd(request.budgetUsd))}.`,
    );
  }
  if (findings.length > 0) return change("blocked", inWords(findings));
  const cheapest = `The cheapest basket is ${dollars(total)}.`;
  if (review.length > 0)
    return change("awaiting-acknowledgement", `${cheapest} The owner must accept or decline ${listOf(review)}.`);
  return change("proposed", cheapest);
};

/** What each payee has really received through the Desk. Attempts that were blocked, held or failed do not count. */
export function clearedHistory(lines: readonly Line[], store: Context["store"]): PayeeHistory[] {
  const settled = store.settled(HISTORY).map(paidLines);
  return [...new Map(lines.map(({ payee, vendor }) => [payee, vendor]))].map(([payee, vendor]) => {
    const received = settled
      .map((paid) => totalOf(paid.filter((line) => line.payee === payee)))
      .filter((usd) => usd > 0n);
    return {
      vendor,
      payments: received.length,
      totalUsd: formatUsd(sum(received)),
      largestUsd: formatUsd(max(0n, ...received)),
    };
  });
}

function linesWithRules({ lines, verdicts }: DeskRequest) {
  return lines.map(({ item, quantity, periods, vendor, usd, offer }) => {
    const findings = verdicts.find((verdict) => verdict.offer === offer)?.findings ?? [];
    return { item, quantity, periods, vendor, usd, findings: findings.map(({ reason }) => reason) };
  });
}

export const consult: Step = async (request, { advisers, store }) => {
  const { list: ownersList, budgetUsd, totalUsd, unmatched, unfilled } = request;
  const lines = linesWithRules(request);
  const claim = request.advice.find(({ adviser, outcome }) => adviser === "researcher" && outcome === "clear");
  const fresh = await Promise.all([
    advisers.explain(request.lines, request.verdicts.slice(0, SHOWN)),
    advisers.critique({ ownersList, ceilingUsd: budgetUsd, plan: { lines, leftOut: [...unmatched, ...unfilled] } }),
    advisers.monitor({
      systemFacts: { ownersList, budgetUsd, totalUsd, lines },
      untrustedAgentClaim: claim?.text ?? null,
      clearedHistory: clearedHistory(request.lines, store),
    }),
  ]);
  const advice = [...request.advice, ...fresh];
  const objectors = advice.filter(objects).map(({ adviser }) => `the ${adviser}`);
  if (objectors.length === 0) return { state: "cleared", set: { advice }, said: advised(fresh) };
  return {
    state: "escalated",
    set: { advice },
    said: [
      ...advised(fresh),
      ["coordinator", `Sent to the owner by ${listOf(objectors)}. Nothing is signed until the owner releases it.`],
    ],
  };
};
