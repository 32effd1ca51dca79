import type { Address } from "viem";
import { seal } from "./evidence.ts";
import { judgeIn } from "./judge.ts";
import type { Options, Source } from "./options.ts";
import type { Recorded } from "./recorded.ts";
import { inSession, type Session } from "./session.ts";
import { type Tokens, tokensOf } from "./tokens.ts";
import { verifyIn, type VerifyOptions, type VerifyReport } from "./verify.ts";

export interface CheckedRecord {
  chainId: number;
  covenant: Address;
  vault: Address;
  toBlock: number;
  entries: Recorded[];
  tokens: Tokens;
}

async function recordIn(session: Session): Promise<CheckedRecord> {
  const { chainId, covenant, vault, pin } = session.evidence;
  return { chainId, covenant, vault, toBlock: pin.block, entries: session.entries, tokens: await tokensOf(session) };
}

/** The whole record. It throws an UnavailableError unless the entries hash to the head that the contract holds. */
export const readRecord = (source: Source, options: Options = {}): Promise<CheckedRecord> =>
  inSession(source, options, recordIn);

/** JSON text with all that `verify` and `judge` need, for when endpoints have pruned it; and what `verify` says now. */
export const exportBundle = (
  source: Source,
  options: VerifyOptions = {},
): Promise<{ text: string; report: VerifyReport }> =>
  inSession(source, options, async (session) => {
    const report = await verifyIn(session, options.full ?? false);
    await judgeIn(session, []);
    return { text: seal("covenant-bundle", session.evidence), report };
  });
