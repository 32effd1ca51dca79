import type { Command } from "commander";
import type { FundsRequest } from "../../src/index.ts";
import { InputError } from "../../src/core/index.ts";
import { withIdOption } from "./sending.ts";
import { type SessionOptions, withConsentOptions } from "./session.ts";

export interface FundsOptions extends SessionOptions {
  token?: string;
  id?: string;
}

export const withFundsArguments = (command: Command): Command =>
  withIdOption(withConsentOptions(command))
    .argument("<amount>", 'in whole tokens, such as 12.5, or "all"')
    .argument("[token]", "a symbol or address (default: the stablecoin, or USDT among several)")
    .option("--token <token>", "the same, as `pay` takes it");

/** People write both "100 USDT" and "USDT 100". */
export function fundsRequest(first: string, second: string | undefined, flag?: string): FundsRequest {
  if (second === undefined) return { amount: first, token: flag };
  if (flag !== undefined) throw new InputError("USAGE", "The token is named twice. Drop --token.");
  const isAmount = (word: string) => /^(?:all$|(?!0x)[$\d.])/i.test(word);
  return isAmount(second) && !isAmount(first) ? { amount: second, token: first } : { amount: first, token: second };
}
