// Checks an evidence file. This module runs in a browser.
import { erc20Abi, type Hex } from "viem";
import { z } from "zod";
import type { Node } from "../chain/node.ts";
import { entriesOf, settlingDecision } from "../client/record/entries.ts";
import { messageOf } from "../core/errors.ts";
import { type Domain, hashIntent, paymentSchema } from "../core/intent.ts";
import { type Outcome, outcomeOf } from "../core/reasons.ts";
import { addressSchema, checked, hashSchema } from "../core/schemas.ts";
import { secondsOf } from "../core/time.ts";
import { intentSchema } from "./api.ts";
import { payoutsOf, priceLine } from "./basket.ts";
import { type Bundle, bundleSchema } from "./bundle.ts";
import { assessItem } from "./guard/offer-rules.ts";
import { RULES_HASH } from "../core/guard-rules.ts";
import { canonical, hashOf } from "../core/canonical.ts";
import { isSigned, signedSchema } from "./signed.ts";
import { isSignedBy } from "./sources/bid.ts";
import { hasOwnTexts } from "./texts.ts";

const evidenceSchema = signedSchema(
  z.strictObject({
    chainId: z.int(),
    covenant: addressSchema,
    bundle: bundleSchema,
    intent: intentSchema,
    tx: hashSchema.nullable(),
  }),
);

type Evidence = z.output<typeof evidenceSchema>["body"];

export type EvidenceAudit = {
  verdict: "CLEAN" | "VIOLATION" | "INCOMPLETE";
  /** Recomputed from the file. Null where it could not be read. */
  intent: Hex | null;
  evidence: Hex | null;
  /** What the record says was decided. */
  outcome: Outcome | null;
  findings: { kind: string; message: string }[];
  gaps: string[];
};

type Finding = EvidenceAudit["findings"][number];

/** The allowlist is taken from the verdicts. The contract checks payees itself, and `judge` checks the contract. */
function verdictsFollow({ items, offers, verdicts, assessed }: Bundle): boolean {
  const payees = verdicts.flatMap(({ payee, findings }) =>
    payee && !findings.some(({ rule }) => rule === "R-04") ? payee : [],
  );
  const book = new Map(verdicts.map(({ vendor, payee }) => [vendor, payee]));
  const terms = { now: secondsOf(assessed.at), payees };
  const again = items.flatMap((item) =>
    assessItem(
      item,
      offers.filter((offer) => offer.item === item.id),
      terms,
      (seller) => book.get(seller) ?? null,
    ),
  );
  // A later release may word a reason better, so only what the rules decided is compared.
  const gist = (all: Bundle["verdicts"]) =>
    canonical(all.map(({ findings, ...rest }) => ({ ...rest, rules: findings.map(({ rule }) => rule) })));
  return gist(again) === gist(verdicts);
}

function basketFollows({ offers, verdicts, basket }: Bundle): boolean {
  return basket.lines.every((line) => {
    const offer = offers.find(({ id }) => id === line.offer);
    const verdict = verdicts.find((judged) => judged.offer === line.offer);
    const accepted = verdict?.verdict === "ALLOW" || basket.acknowledged.includes(line.offer);
    const priced = offer && verdict && accepted && priceLine(line, offer, verdict);
    return priced && canonical(priced) === canonical(line);
  });
}

const EXACT_UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The file's contents, if it is byte for byte what its publisher signed. */
async function open(contents: Uint8Array | string): Promise<Evidence | Finding> {
  const changed = (fault: string) => ({
    kind: "EVIDENCE_CHANGED",
    message: `The file is not as the Desk signed it: ${fault}`,
  });
  try {
    const text = typeof contents === "string" ? contents : EXACT_UTF8.decode(contents);
    const file = checked(evidenceSchema, JSON.parse(text), "It");
    if (canonical(file) !== text) return changed("its bytes are not the canonical form of its contents.");
    return (await isSigned("evidence", file)) ? file.body : changed("its signature does not match.");
  } catch (error) {
    return changed(messageOf(error));
  }
}

function findingsIn({ bundle, intent }: Evidence): Finding[] {
  if (hashOf(bundle) !== intent.header.evidence)
    return [{ kind: "EVIDENCE_CHANGED", message: "The bundle does not hash to the intent's evidence." }];
  if (bundle.assessed.rulesHash === RULES_HASH && !verdictsFollow(bundle)) {
    return [{ kind: "VERDICTS_WRONG", message: "The rules do not give these verdicts for these offers." }];
  }
  if (!hasOwnTexts(intent, { ...bundle.request, lines: bundle.basket.lines, items: bundle.items })) {
    return [{ kind: "TEXTS_WRONG", message: "The intent's reference or memo is not the basket's." }];
  }
  return basketFollows(bundle)
    ? []
    : [{ kind: "BASKET_WRONG", message: "A line is blocked, unacknowledged or not at its offer's price." }];
}

/**
 * Recomputes an evidence file and checks it against the chain. The publisher's key is not trusted: whoever signs a
 * changed bundle gets another intent hash, which the record does not have.
 */
export async function auditEvidence(
  contents: Uint8Array | string,
  { node, ...domain }: Domain & { node: Node },
): Promise<EvidenceAudit> {
  const file = await open(contents);
  if ("kind" in file)
    return { verdict: "VIOLATION", intent: null, evidence: null, outcome: null, findings: [file], gaps: [] };

  const { bundle, intent, tx, chainId, covenant } = file;
  const hash = hashIntent(file, paymentSchema.parse(intent));
  const findings = findingsIn(file);
  const gaps =
    bundle.assessed.rulesHash === RULES_HASH
      ? []
      : ["The verdicts were made under other rules, and were not recomputed."];
  const result = (outcome: Outcome | null, ...more: string[]): EvidenceAudit => ({
    verdict: findings.length > 0 ? "VIOLATION" : gaps.length + more.length > 0 ? "INCOMPLETE" : "CLEAN",
    intent: hash,
    evidence: hashOf(bundle),
    outcome,
    findings,
    gaps: [...gaps, ...more],
  });
  if (chainId !== domain.chainId || covenant !== domain.covenant)
    return result(null, `The file is for ${covenant} on chain ${chainId}. Name that deployment.`);

  const [decimals, receipt] = await Promise.all([
    node.readContract({ address: intent.token, abi: erc20Abi, functionName: "decimals" }).catch(() => undefined),
    tx ? node.getTransactionReceipt({ hash: tx }).catch(() => undefined) : undefined,
  ]);
  if (decimals === undefined) return result(null, `The endpoint did not give the decimals of ${intent.token}.`);
  if (canonical(payoutsOf(bundle.basket.lines, decimals)) !== canonical(intent.payouts)) {
    findings.push({ kind: "PAYOUTS_WRONG", message: "The intent's payees or amounts are not the basket's." });
  }
  for (const { offer: id, payee } of bundle.basket.lines) {
    const offer = bundle.offers.find((one) => one.id === id);
    const { bid } = offer?.source ?? {};
    if (
      bid &&
      !(bid.price === offer?.price && bid.item === offer.item && (await isSignedBy(node, chainId, bid, payee)))
    ) {
      findings.push({ kind: "BID_WRONG", message: `${id} is not what its payee signed.` });
    }
  }
  if (!tx) return result(null, "The intent has not been sent, so the record has nothing to compare.");
  if (!receipt) return result(null, `The endpoint has no receipt for ${tx}.`);
  const entry = settlingDecision(entriesOf(domain, receipt.logs), hash);
  if (!entry)
    findings.push({ kind: "NOT_ON_RECORD", message: `Transaction ${tx} records no decision on intent ${hash}.` });
  return result(entry ? outcomeOf(entry.reasons) : null);
}
