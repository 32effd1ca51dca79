// The record as a table for accountants: a row for each entry, and one for each payout of a basket.
import Papa from "papaparse";
import { type Address, formatUnits, zeroHash } from "viem";
import { formatUsd, usdOf } from "../../core/amounts.ts";
import { executionOf, isDecided } from "../../core/entry.ts";
import { outcomeOf } from "../../core/reasons.ts";
import { printable } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import type { CheckedRecord } from "../export.ts";
import { History } from "../reconcile/history.ts";
import { textCell } from "./cell.ts";
import { type Names, withNames } from "./names.ts";
import type { Recorded } from "../read/recorded.ts";
import { entryInWords } from "./words.ts";

const COLUMNS = [
  ...(["entry", "time", "kind", "outcome", "reasons", "grant", "usd_asked", "account", "payee", "commit"] as const),
  ...(["sent", "sent_token", "received", "received_token", "description", "block", "transaction"] as const),
  ...(["payee_name", "agent", "agent_name", "causes", "final", "ref", "memo", "tab"] as const),
];

type Row = Partial<Record<(typeof COLUMNS)[number], string | number>>;

const nameOf = ({ byAddress }: Names, address?: Address): string =>
  printable((address && byAddress.get(address)) ?? "");

/** `sent` and `received` hold only what moved, and each movement once, so that the columns add up. */
export function recordCsv(record: Pick<CheckedRecord, "entries" | "tokens"> & { finalBlock?: number }): string {
  const { entries, tokens, finalBlock = Infinity } = record;
  const moved = (column: "sent" | "received", token: Address, amount: bigint): Row => ({
    [column]: formatUnits(amount, tokens[token]?.decimals ?? 0),
    [`${column}_token`]: tokens[token]?.symbol ?? token,
  });
  const { tabs } = new History(entries);
  const settles = entries.filter((entry) => entry.kind === "Settled");
  const standing = new Set(new Map(settles.map((one) => [`${one.wallet}/${one.settlement.commit}`, one])).values());

  const detailsOf = (entry: Recorded, names: Names): Row[] => {
    if (entry.kind === "Payment" && entry.intent.payouts.length > 0) {
      const { token, payouts, ref, memo } = entry.intent;
      return payouts.map(({ payee, amount }, index) => ({
        account: "vault",
        payee,
        payee_name: nameOf(names, payee),
        ref: textCell(ref),
        memo: textCell(memo),
        tab: entry.tab,
        usd_asked: formatUsd(entry.usd && usdOf(amount, tokens[token]?.decimals ?? 0)),
        ...(entry.paid[index] && moved("sent", token, amount)),
      }));
    }
    if (entry.kind === "Trade") {
      const { fromWallet, tokenIn, tokenOut } = entry.intent;
      const swap = { ...moved("sent", tokenIn, entry.spent), ...moved("received", tokenOut, entry.received) };
      const account = fromWallet ? "wallet" : "vault";
      const isSwapped = !fromWallet && executionOf(entry) === "completed";
      return [{ account, usd_asked: formatUsd(entry.usd), commit: entry.commit || "", ...(isSwapped && swap) }];
    }
    if (entry.kind === "TabClosed") {
      const token = tabs.get(entry.tab)?.token;
      return [{ account: "vault", tab: entry.tab, ...(token && moved("received", token, entry.returned)) }];
    }
    if (entry.kind !== "Settled") return [{}];
    const { commit, swapTx, tokenIn, amountIn, tokenOut, amountOut } = entry.settlement;
    if (!standing.has(entry)) return [{ account: "wallet", commit, outcome: "amended" }];
    const swap = { ...moved("sent", tokenIn, amountIn), ...moved("received", tokenOut, amountOut) };
    return [{ account: "wallet", commit, ...(swapTx !== zeroHash && swap) }];
  };

  const rows = withNames(entries, (entry, names) => {
    const { number, time, kind, block, tx } = entry;
    const decision = isDecided(entry) && {
      outcome: outcomeOf(entry.reasons),
      reasons: entry.reasons.join(" "),
      grant: entry.intent.header.grant,
      agent: names.keyOf(entry.intent.header.grant),
      agent_name: nameOf(names, names.keyOf(entry.intent.header.grant)),
      causes: entry.grounds?.causes.join(" "),
    };
    const description = entryInWords(entry, tokens, names);
    const common = { entry: number, time: isoTime(time), kind, ...decision, description, block, transaction: tx };
    return detailsOf(entry, names).map((details) => ({
      ...common,
      ...details,
      final: block <= finalBlock ? "yes" : "no",
    }));
  });
  // Tokens and payees have names, and a spreadsheet would run one that begins like a formula.
  return `${Papa.unparse(rows.flat(), { columns: COLUMNS, escapeFormulae: /^\s*[=+\-@]/ })}\r\n`;
}
