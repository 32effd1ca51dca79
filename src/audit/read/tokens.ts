import { type Address, erc20Abi, formatUnits } from "viem";
import { printable } from "../../core/text.ts";
import { view } from "./rpc/calls.ts";
import type { AuditRun } from "../run.ts";

/** A token names itself, so its symbol is only a label. Its decimals are the record's. */
export type Tokens = Partial<Record<Address, { symbol: string; decimals: number }>>;

const LONGEST_SYMBOL = 16;

export const amountInWords = (token: Address, amount: bigint, known?: { symbol: string; decimals?: number }): string =>
  known?.decimals === undefined
    ? `${amount} base units of ${token}`
    : `${formatUnits(amount, known.decimals)} ${printable(known.symbol)}`;

export async function fetchSymbol({ reader, evidence, lent }: AuditRun, token: Address): Promise<void> {
  if (evidence.symbols[token]) return;
  const question = view(evidence.pin.block, token, erc20Abi, "symbol");
  const [symbol] = (await reader?.pool.values({ ...question, params: [question.params[0], "latest"] })) ?? [];
  evidence.symbols[token] =
    printable(symbol ?? lent?.evidence.symbols[token] ?? "").slice(0, LONGEST_SYMBOL) || undefined;
}

/** Every token that the owner ever classified. */
export async function tokensOf(run: AuditRun): Promise<Tokens> {
  const classified = run.entries.filter((entry) => entry.kind === "TokenClassified");
  await Promise.all([...new Set(classified.map(({ token }) => token))].map((token) => fetchSymbol(run, token)));
  const { symbols } = run.evidence;
  return Object.fromEntries(
    classified.map(({ token, decimals }) => [token, { symbol: symbols[token] ?? token, decimals }]),
  );
}
