const LONGEST_QUOTE = 120;

/** Text from outside (a token's symbol, a listing, an endpoint's reply) with nothing left that could steer a terminal. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]+/gu, " ");

/** A user's text inside a one-line message. */
export const quote = (text: string): string =>
  `"${printable(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text)}"`;

/** "a", "a and b", "a, b and c". */
export const listOf = (items: readonly string[]): string => new Intl.ListFormat("en-GB").format(items);

export const plural = (count: number | bigint, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${Number(count) === 1 ? "" : "s"}`;
