import type { Address } from "viem";
import type { Deployment } from "../core/deployment.ts";
import { seal } from "./read/evidence.ts";
import { outsideMovesOf } from "./read/outside.ts";
import { judgeIn } from "./judge/decisions.ts";
import type { ReadOptions, Source } from "./options.ts";
import type { Recorded } from "./read/recorded.ts";
import { inRun, type AuditRun } from "./run.ts";
import { type Tokens, tokensOf } from "./read/tokens.ts";
import { verifyIn, type VerifyOptions, type VerifyReport } from "./verify.ts";

export interface CheckedRecord {
  chainId: number;
  covenant: Address;
  vault: Address;
  toBlock: number;
  /** A reorg could still undo an entry of a later block. */
  finalBlock: number;
  entries: Recorded[];
  tokens: Tokens;
}

export async function recordIn(run: AuditRun): Promise<CheckedRecord> {
  const { chainId, covenant, vault, pin } = run.evidence;
  const { entries, finalBlock } = run;
  return { chainId, covenant, vault, toBlock: pin.block, finalBlock, entries, tokens: await tokensOf(run) };
}

/** The whole record. It throws an UnavailableError unless the entries hash to the head that the contract holds. */
export const readRecord = (source: Source, options: ReadOptions = {}): Promise<CheckedRecord> =>
  inRun(source, options, recordIn);

export interface ExportOptions extends VerifyOptions {
  /** A deployment's names, for a snapshot to show. Whoever gets the bundle can read them. */
  names?: Partial<Pick<Deployment, "accounts" | "payees">>;
}

/** JSON text with all that `verify`, `judge` and a statement need, for when endpoints have pruned it; and what `verify` says now. */
export const exportBundle = (
  source: Source,
  { names, ...options }: ExportOptions = {},
): Promise<{ text: string; report: VerifyReport }> =>
  inRun(source, options, async (run) => {
    const report = await verifyIn(run, options.full ?? false);
    await judgeIn(run, []);
    await Promise.all([outsideMovesOf(run), tokensOf(run)]);
    const named = names && { names: { accounts: names.accounts ?? {}, payees: names.payees ?? {} } };
    return { text: seal("covenant-bundle", { ...run.evidence, ...named }), report };
  });
