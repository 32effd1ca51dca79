// From the words of `pay`, `trade` and `preview` to the library's requests.
import { type Command, Option } from "commander";
import type { Hex } from "viem";
import {
  Intent,
  type PaymentRequest,
  type PayOptions,
  Relay,
  type Relayer,
  signAsGuard,
  type SignedIntent,
  type TradeRequest,
} from "../../src/index.ts";
import { hashIntent, InputError, quote } from "../../src/core/index.ts";
import { writeJson } from "../../src/node.ts";
import { parseBps, parseCount, parseHash, parseTime } from "./arguments.ts";
import { report } from "./output.ts";
import { type Session, type SessionOptions, withSignerOptions } from "./session.ts";
import { signerFor } from "./signers.ts";

export interface RequestOptions extends SessionOptions {
  evidence?: Hex;
  id?: string;
  token?: string;
  ref?: string;
  memo?: string;
  deadline?: string;
  withGuard?: boolean;
  wallet?: boolean;
  stablecoin?: string;
  slippageBps?: number;
  /** The file that a signed intent goes to, in place of the chain. */
  sign?: string;
  relayer?: Relayer;
}

export const withBawOption = (command: Command): Command =>
  command.option("--baw", "the wallet is the Binance Agentic Wallet that `baw` is signed in to");

const withIntentOptions = (command: Command): Command =>
  withBawOption(withSignerOptions(command))
    .option("--grant <id>", "the grant to spend from (default: the one that the key holds)", parseCount)
    .option("--evidence <hash>", "the hash of what explains this intent", parseHash);

export const withPaymentOptions = (command: Command): Command =>
  withIntentOptions(command)
    .argument("<payouts...>", "a payee (name or address) and dollars, for each payout")
    .option("--token <token>", "the stablecoin to pay in (default: USDT)")
    .option("--ref <text>", "what it pays for, such as an invoice's number: paid once, and public")
    .option("--memo <text>", "a note for the books, which is public too")
    .option("--deadline <time>", "how long it may wait for approval: 12h, 3d or a date (default: 7d, or 1d if signed)")
    .option("--with-guard", "sign as the Guard too, with the Guard's key and none of its checks");

export const withTradeOptions = (command: Command): Command =>
  withIntentOptions(command)
    .argument("<token>", "the stock's symbol, ticker or address")
    .argument("<dollars>", "dollars to spend, or dollars' worth to sell; or `all`, to sell the whole position")
    .option("--wallet", "from the enrolled wallet, and not the Vault")
    .option("--stablecoin <token>", "the other side of the trade (default: USDT)")
    .option("--slippage-bps <n>", "the minimum output, this far under the quote (default: 50)", parseBps);

export const withRelayerOption = (command: Command): Command =>
  command.addOption(
    new Option("--relayer <url>", "only sign it, and have this gateway send it with its own gas")
      .argParser((url) => Relay.at(url))
      .conflicts(["sign", "wallet"]),
  );

export const withSignOption = (command: Command): Command =>
  command.addOption(
    // Each run signs a new intent, so an id would promise what it cannot keep.
    new Option("--sign <file>", "sign the intent into this file for a relayer to `submit`, and send nothing").conflicts(
      "id",
    ),
  );

/** A span stays a span, so that the same command is the same request when it is run again. */
function deadlineOf(typed?: string): Pick<PaymentRequest, "deadline" | "lifeSeconds"> {
  if (typed === undefined) return {};
  return { [/^\d+[a-z]$/i.test(typed) ? "lifeSeconds" : "deadline"]: parseTime(typed, 0) };
}

export function paymentRequest(words: string[], options: RequestOptions): PaymentRequest {
  const { token, grant, evidence, ref, memo } = options;
  const payouts = words.flatMap((payee, index) => {
    if (index % 2 === 1) return [];
    const usd = words[index + 1];
    if (usd !== undefined) return [{ payee, usd }];
    throw new InputError(
      "USAGE",
      `${quote(payee)} has no pair. Give a payee and an amount for each payout: vendor-01 10.`,
    );
  });
  return { payouts, token, grant, evidence, ref, memo, ...deadlineOf(options.deadline) };
}

export function tradeRequest(side: string, token: string, usd: string, options: RequestOptions): TradeRequest {
  const { wallet: fromWallet, stablecoin, slippageBps, grant, evidence } = options;
  const direction = side.toLowerCase();
  if (direction !== "buy" && direction !== "sell") {
    throw new InputError("USAGE", `${quote(side)} is not a side. Write buy or sell: trade buy NVDAB 25.`);
  }
  return { side: direction, token, usd, fromWallet, stablecoin, slippageBps, grant, evidence };
}

export async function guardFor({ connection }: Session, { withGuard }: RequestOptions): Promise<PayOptions["guard"]> {
  if (!withGuard) return undefined;
  const guard = await signerFor(connection, "guard");
  return (payment) => signAsGuard(connection, guard, payment);
}

export async function reportSigned({ connection }: Session, file: string, signed: SignedIntent): Promise<void> {
  const intent = hashIntent(connection, signed.intent);
  const description = await Intent.describe(connection, signed.intent);
  writeJson(file, signed);
  const headline = `Signed intent ${intent}. Anyone with gas can send it: covenant submit ${file}`;
  report({ intent, file, description }, () => [headline, ...description].join("\n  "));
}
