// Times are whole Unix seconds, as the chain counts them.
export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** "2026-12-02T15:04:00Z". */
export const isoTime = (seconds: number | bigint): string =>
  new Date(Number(seconds) * 1000).toISOString().replace(".000Z", "Z");

export const secondsOf = (iso: string): number => Math.floor(Date.parse(iso) / 1000);

export const sleep = (milliseconds: number): Promise<void> =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));
