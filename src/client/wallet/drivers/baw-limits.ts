import { dollars, formatUsd, parseUsd, USD_DECIMALS } from "../../../core/amounts.ts";
import { BOUNDS } from "../../../core/bounds.ts";
import { InputError, UnavailableError } from "../../../core/errors.ts";
import { DAY, HOUR, isoTime } from "../../../core/time.ts";
import { type Baw, MODE_OFF, OVER_CAP, SIGN_IN } from "./baw-cli.ts";

/** The limits that the wallet itself enforces, which only the Binance app can change. */
export interface WalletLimits {
  perDayUsd: string;
  leftTodayUsd: string;
  /** Otherwise it trades only the tokens that the app lists. */
  tradesAnyToken: boolean;
  /** A time, or "unknown" where baw gives none. */
  signsOutAt: string;
  developerMode: { enabled: boolean; lapsesAt: string | null; keepAliveDue: boolean };
  warnings: string[];
}

const SIGN_OUT_NOTICE = 12 * HOUR;
const KEEP_ALIVE_NOTICE = 2 * DAY;

/** Long enough to swap under a commit, and then to settle. */
const TIME_TO_TRADE = 2 * BOUNDS.commitSeconds;

/** What is left of a limit goes below zero once the limit is lowered. */
const usdOf = (figure: number): bigint => parseUsd(Math.max(figure, 0).toFixed(USD_DECIMALS));

async function readSettings(baw: Baw, now: number) {
  const settings = await baw("wallet settings");
  const { dailyLimit, quotaUsed = 0, quotaLeft = dailyLimit - quotaUsed, devMode } = settings;
  // Each use of baw moves the last two on. Only the first stands still.
  const ends = [settings.signInMaxTime, settings.sessionExpireTime, settings.inactiveSignOutTime];
  const lapsesAt = devMode?.expiresAt || Infinity;
  const isOn = devMode?.enabled && now < lapsesAt;
  return {
    perDay: usdOf(dailyLimit),
    left: usdOf(quotaLeft),
    tradesAnyToken: settings.tradeAllTokens,
    signsOutAt: Math.min(...ends.map((end) => end || Infinity)),
    lapsesAt,
    /** Why Developer Mode cannot be used. */
    obstacle: devMode?.balanceExceeded ? OVER_CAP : !isOn && MODE_OFF,
  };
}

/** Signing in does nothing while a session lasts. */
const signOutWarning = (at: number): string =>
  `baw signs out silently at ${isoTime(at)}, and then cannot settle. End this session with \`baw auth signout\`. ${SIGN_IN}`;

export async function readWalletLimits(baw: Baw, now: number): Promise<WalletLimits> {
  const { perDay, left, tradesAnyToken, signsOutAt, lapsesAt, obstacle } = await readSettings(baw, now);
  const keepAliveDue = !obstacle && lapsesAt < now + KEEP_ALIVE_NOTICE;
  const warnings = [
    signsOutAt < now + SIGN_OUT_NOTICE && signOutWarning(signsOutAt),
    obstacle,
    keepAliveDue && `Developer Mode lapses at ${isoTime(lapsesAt)}. Run \`covenant wallet keep-alive --baw\`.`,
  ];
  return {
    perDayUsd: formatUsd(perDay),
    leftTodayUsd: formatUsd(left),
    tradesAnyToken,
    signsOutAt: signsOutAt === Infinity ? "unknown" : isoTime(signsOutAt),
    developerMode: { enabled: !obstacle, lapsesAt: lapsesAt === Infinity ? null : isoTime(lapsesAt), keepAliveDue },
    warnings: warnings.filter((warning) => warning !== false),
  };
}

/** Throws unless the wallet's own settings let it see a trade of `usd` through, from its commit to its settle. */
export async function requireRoom(baw: Baw, now: number, usd: bigint): Promise<void> {
  const { left, signsOutAt, obstacle } = await readSettings(baw, now);
  if (obstacle) throw new UnavailableError("BAW_REFUSED", obstacle);
  if (signsOutAt < now + TIME_TO_TRADE) throw new UnavailableError("BAW_SIGNED_OUT", signOutWarning(signsOutAt));
  if (usd <= left) return;
  throw new InputError(
    "WALLET_LIMIT",
    `The wallet's own daily limit has ${dollars(left)} left. Trade less, or raise it in the Binance app.`,
  );
}

export const limitsInWords = ({ perDayUsd, leftTodayUsd, signsOutAt, warnings }: WalletLimits): string =>
  [
    `The wallet's own limit: ${dollars(parseUsd(perDayUsd))} a day, ${dollars(parseUsd(leftTodayUsd))} left. Signed in until ${signsOutAt}.`,
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n");
