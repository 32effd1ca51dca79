import { type Address, getAddress, isAddress } from "viem";
import { BPS, divideUp, dollars, formatUsd, parseUsd, percent } from "../../core/amounts.ts";
import { listOf, plural, quote } from "../../core/text.ts";
import { HOUR, secondsOf } from "../../core/time.ts";
import type { Finding, GuardVerdict } from "../api.ts";
import type { Item, Offer } from "../offers/snapshot.ts";
import { shortfalls } from "../offers/spec.ts";
import { type Rule, RULES } from "../../core/guard-rules.ts";
import type { AddressBook, Terms } from "./terms.ts";

export const finding = (rule: Rule, reason: string): Finding => ({ rule, verdict: RULES.verdicts[rule], reason });

/** The same for each way of typing a name. */
export const fold = (name: string): string => name.normalize("NFKC").trim().toLowerCase().replace(/\s+/g, " ");

/** Finds a seller's address in the owner's book. Nothing in an offer can supply one, bar being named by it. */
export function payeeFinder(book: AddressBook): (seller: string | null) => Address | null {
  const byName = new Map(Object.entries(book).map(([name, address]) => [fold(name), address]));
  return (seller) => {
    const name = fold(seller ?? "");
    return byName.get(name) ?? (isAddress(name) ? getAddress(name) : null);
  };
}

function defectsOf({ seller, url, capturedAt, price, currency, quantity, soldOut }: Offer): string[] {
  return [
    !seller?.trim() && "no seller",
    !/^https?:\/\/\S+$/i.test(url ?? "") && "no source URL",
    !capturedAt && "no capture time",
    (!price || price.startsWith("-") || parseUsd(price) === 0n) && "no price above zero",
    currency !== "USD" && (currency ? `a price in ${quote(currency)}, not USD` : "no currency"),
    quantity <= 0 && "no quantity above zero",
    soldOut === true && "no stock",
  ].filter((defect) => defect !== false);
}

function ageFindings(capturedAt: string, now: number): Finding[] {
  const age = now - secondsOf(capturedAt);
  if (age > RULES.oldestCaptureHours * HOUR) {
    return [finding("R-02", `Captured ${capturedAt}, over ${RULES.oldestCaptureHours} hours ago.`)];
  }
  // A time in the future would never grow old.
  return -age > RULES.clockSlackHours * HOUR
    ? [finding("R-02", `Captured ${capturedAt}, which is still to come.`)]
    : [];
}

function priceFinding(ratio: bigint, median: bigint): Finding {
  const { reviewBelow, allowUpTo, reviewUpTo } = RULES.ratio;
  const priced = `Priced at ${percent(ratio)} of the median (${dollars(median)})`;
  if (ratio > reviewUpTo) return finding("R-05", `${priced}: over ${percent(reviewUpTo)}.`);
  if (ratio > allowUpTo) return finding("R-06", `${priced}: over ${percent(allowUpTo)}.`);
  if (ratio < reviewBelow)
    return finding("R-07", `${priced}: under ${percent(reviewBelow)}, so it may not be what it seems.`);
  return finding("R-08", `${priced}.`);
}

/** Of an even number, the mean of the middle two, rounded down: against the seller. */
function medianOf(ascending: readonly bigint[]): bigint | null {
  const [low, high] = [ascending[(ascending.length - 1) >> 1], ascending[ascending.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2n;
}

const SEVERITY = ["BLOCK", "REVIEW", "ALLOW"] as const;

/** Rules over every offer for one item. The worst finding is the verdict, and comes first. */
export function assessItem(
  item: Item,
  offers: readonly Offer[],
  { now, payees }: Pick<Terms, "now" | "payees">,
  payeeOf: (seller: string | null) => Address | null,
): GuardVerdict[] {
  const rows = offers.map((offer) => {
    const defects = defectsOf(offer);
    const lacking = shortfalls(offer.spec, item.minimum);
    return {
      offer,
      payee: payeeOf(offer.seller),
      unit: defects.length > 0 ? 0n : divideUp(parseUsd(offer.price ?? ""), BigInt(offer.quantity)),
      findings: [
        ...(defects.length > 0 ? [finding("R-01", `It has ${listOf(defects)}.`)] : []),
        ...(lacking.length > 0 ? [finding("R-10", `Below the minimum of ${listOf(lacking)}.`)] : []),
      ],
    };
  });

  // The valid offers, which set the median: complete, up to spec, and each seller's lowest for a product.
  const valid = new Map<string, (typeof rows)[number]>();
  const cheapestFirst = rows
    .filter(({ findings }) => findings.length === 0)
    .sort((a, b) => Number(a.unit - b.unit) || (a.offer.id < b.offer.id ? -1 : 1));
  for (const row of cheapestFirst) {
    const key = JSON.stringify([row.payee ?? fold(row.offer.seller ?? ""), fold(row.offer.product)]);
    const lowest = valid.get(key);
    if (lowest)
      row.findings.push(finding("R-09", `The same seller lists the same product as ${lowest.offer.id}, at no more.`));
    else valid.set(key, row);
  }
  const median = medianOf([...valid.values()].map(({ unit }) => unit));
  const listed = new Set(payees);

  return rows.map(({ offer, payee, unit, findings }) => {
    const ratio = unit > 0n && median ? (unit * BPS) / median : null;
    if (offer.seller && !(payee && listed.has(payee))) {
      findings.push(finding("R-04", `${quote(offer.seller)} is not on the mandate's allowlist.`));
    }
    if (offer.capturedAt) findings.push(...ageFindings(offer.capturedAt, now));
    if (valid.size < RULES.fewestOffers) {
      findings.push(
        finding("R-03", `Only ${plural(valid.size, "valid offer")} to compare, under ${RULES.fewestOffers}.`),
      );
    }
    if (ratio !== null && median) findings.push(priceFinding(ratio, median));
    findings.sort((a, b) => SEVERITY.indexOf(a.verdict) - SEVERITY.indexOf(b.verdict));
    return {
      offer: offer.id,
      item: item.id,
      vendor: offer.seller,
      payee,
      unitUsd: unit > 0n ? formatUsd(unit) : null,
      medianUsd: median ? formatUsd(median) : null,
      ratio: ratio === null ? null : Number(ratio),
      verdict: findings[0]?.verdict ?? "BLOCK",
      findings,
    };
  });
}
