// Each decision on the record, as a scene and one line about it.
import type { Address } from "viem";
import type { CheckedRecord } from "../../../../../src/audit/index.ts";
import type { Outcome } from "../../../../../src/browser.ts";
import { dollars, isDecided, listOf, outcomeOf } from "../../../../../src/core/index.ts";
import { unlistedIn } from "../../../../../src/reports/index.ts";
import { whyOf } from "../../../ui/reasons.tsx";

export const SHOPS = 3;

export interface Scene {
  time: number;
  outcome: Outcome;
  agent: string;
  /** Tells one agent from another. */
  grant: number;
  /** A shop's place in the street. The exchange comes after the last. */
  stop: number;
  /** The payee that has each shop just now. */
  signs: string[];
  /** What the agent carries. */
  sum: string;
  line: string;
}

export function scenesOf({ entries, tokens }: CheckedRecord, nameOf: (address: Address) => string): Scene[] {
  const [keys, coins, held] = [new Map<number, Address>(), new Set<Address>(), new Set<string>()];
  const unlisted = unlistedIn(entries);
  let [signs, opened] = [[] as string[], 0];
  return entries.flatMap((entry): Scene[] => {
    if (entry.kind === "GrantIssued") keys.set(entry.id, entry.terms.key);
    if (entry.kind === "GrantRotated") keys.set(entry.id, entry.key);
    if (entry.kind === "TokenClassified" && entry.tokenKind === "stablecoin") coins.add(entry.token);
    if (!isDecided(entry)) return [];

    const { grant } = entry.intent.header;
    const [key, outcome] = [keys.get(grant), outcomeOf(entry.reasons)];
    const [agent, sum] = [key ? nameOf(key) : `Grant ${grant}`, entry.usd > 0n ? dollars(entry.usd) : ""];
    let [stop, errand, arrival] = [SHOPS, "", ""];
    if (entry.kind === "Payment") {
      const payees = entry.intent.payouts.map(({ payee }) => nameOf(payee));
      const [first = "nobody"] = payees;
      if (!signs.includes(first)) signs = Object.assign([...signs], { [opened++ % SHOPS]: first });
      stop = signs.indexOf(first);
      errand = `${entry.intent.tab === undefined ? "pay" : "keep a tab with"} ${listOf(payees) || first}${sum && `, with ${sum}`}`;
      const unpaid = payees.filter((_, index) => !entry.paid[index]);
      arrival = unpaid.length > 0 ? `, but the token will not pay ${listOf(unpaid)}` : ", and the money is delivered";
    } else {
      const { tokenIn, tokenOut, fromWallet } = entry.intent;
      const [verb, stock] = coins.has(tokenIn) ? ["buy", tokenOut] : ["sell", tokenIn];
      errand = `${verb} ${sum && `${sum} of `}${tokens[stock as Address]?.symbol ?? nameOf(stock as Address)} at the exchange`;
      arrival = fromWallet
        ? " for its own wallet's swap"
        : entry.received > 0n
          ? ", and the trade is made"
          : ", but the swap fails";
    }

    const why = whyOf({ of: entry.reasons, causes: entry.grounds?.causes, unlisted: unlisted.get(entry.number) });
    const gate = {
      allowed: `${held.has(entry.subject) ? "This time the" : "The"} gate opens${arrival}.`,
      held: `The gate waits for approval: ${why}.`,
      denied: `The gate stays shut: ${why}.`,
    }[outcome];
    if (outcome === "held") held.add(entry.subject);
    return [
      { time: entry.time, outcome, agent, grant, stop, signs, sum, line: `${agent} sets out to ${errand}. ${gate}` },
    ];
  });
}
