import { dollars, formatUsd, parseUsd, USD_DECIMALS } from "../../../core/amounts.ts";
import { DAY, HOUR, isoTime } from "../../../core/time.ts";
import type { Baw } from "./baw-cli.ts";

/** The limits that the wallet itself enforces, which only the Binance app can change. */
export interface WalletLimits {
  perDayUsd: string;
  leftTodayUsd: string;
  /** Otherwise it trades only the tokens that the app lists. */
  tradesAnyToken: boolean;
  signsOutAt: string;
  developerMode: { enabled: boolean; lapsesAt: string | null; keepAliveDue: boolean };
  warnings: string[];
}

const SIGN_OUT_NOTICE = 12 * HOUR;
const KEEP_ALIVE_NOTICE = 2 * DAY;

const inDollars = (figure: number): string => formatUsd(parseUsd(figure.toFixed(USD_DECIMALS)));

export async function readWalletLimits(baw: Baw, now: number): Promise<WalletLimits> {
  const settings = await baw("wallet settings");
  const signsOutAt = Math.min(settings.sessionExpireTime, settings.inactiveSignOutTime ?? Infinity);
  const { enabled = false, expiresAt } = settings.devMode ?? {};
  const lapsesAt = expiresAt ? isoTime(expiresAt) : null;
  const keepAliveDue = enabled && (expiresAt ?? Infinity) < now + KEEP_ALIVE_NOTICE;
  const warnings = [
    signsOutAt < now + SIGN_OUT_NOTICE &&
      `baw signs out silently at ${isoTime(signsOutAt)}, and then cannot settle. Run \`baw auth signin\`.`,
    !enabled && "Developer Mode is off, so the wallet cannot commit or settle. Switch it on in the Binance app.",
    keepAliveDue && `Developer Mode lapses at ${lapsesAt}. Run \`covenant wallet keep-alive --baw\`.`,
  ];
  return {
    perDayUsd: inDollars(settings.dailyLimit),
    leftTodayUsd: inDollars(settings.quotaLeft),
    tradesAnyToken: settings.tradeAllTokens,
    signsOutAt: isoTime(signsOutAt),
    developerMode: { enabled, lapsesAt, keepAliveDue },
    warnings: warnings.filter((warning) => warning !== false),
  };
}

export const limitsInWords = ({ perDayUsd, leftTodayUsd, signsOutAt, warnings }: WalletLimits): string =>
  [
    `The wallet's own limit: ${dollars(parseUsd(perDayUsd))} a day, ${dollars(parseUsd(leftTodayUsd))} left. Signed in until ${signsOutAt}.`,
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n");
