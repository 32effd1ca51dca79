// The model does its own arithmetic, so that a slip in the library's would not go unseen.
export const ONE_DOLLAR = 10n ** 18n;

/** What an amount is worth, exactly: in units so small that no decimals, up to 18, leave a remainder. */
export const worth = (amount: bigint, decimals: number, price = ONE_DOLLAR): bigint =>
  (amount * price * 10n ** 18n) / 10n ** BigInt(decimals);

const MICRO_DOLLAR = worth(1n, 6);

/** A worth in micro-dollars, rounded against the agent. */
export const roundedUp = (exact: bigint): bigint => exact / MICRO_DOLLAR + (exact % MICRO_DOLLAR > 0n ? 1n : 0n);

export const roundedDown = (exact: bigint): bigint => exact / MICRO_DOLLAR;

export const isFurtherBelow = (value: bigint, mark: bigint, bps: number): boolean =>
  value * 10_000n < mark * BigInt(10_000 - bps);

export const isFurtherAbove = (value: bigint, mark: bigint, bps: number): boolean =>
  value * 10_000n > mark * BigInt(10_000 + bps);
