// Time that passes only when nothing is left to run, so that minutes of waiting cost nothing and a seed fixes the order.
import { setImmediate as nextTurn } from "node:timers/promises";

const MOST_TIMERS = 100_000;
let now = Date.parse("2030-01-07T12:00:00Z");
let timers = [];

/** Runs `act` after `ms`. The clock waits for what it returns. */
export function after(ms, act) {
  const timer = { at: now + ms, act };
  timers.splice(timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
  return timer;
}

export const pause = (ms) => new Promise<void>((resolve) => after(ms, resolve));
export const seconds = () => Math.floor(now / 1000);
export const skip = (ms) => void (now += ms);

/** Mulberry32. */
export function seeded(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Runs `work` with the process's timers, time and chance replaced. */
export async function simulated(seed, work) {
  const real = [{ setTimeout, clearTimeout }, { now: Date.now }, { random: Math.random }];
  const install = (parts) => [globalThis, Date, Math].forEach((owner, index) => Object.assign(owner, parts[index]));
  install([
    {
      setTimeout: (act, ms = 0) => after(ms, () => void act()),
      clearTimeout: (timer) => (timers = timers.filter((other) => other !== timer)),
    },
    { now: () => now },
    { random: seeded(seed) },
  ]);
  const state = { hasEnded: false };
  const result = work().finally(() => (state.hasEnded = true));
  result.catch(() => {});
  try {
    for (let fired = 0; fired < MOST_TIMERS; fired++) {
      do await nextTurn();
      while (process.getActiveResourcesInfo().includes("Immediate"));
      if (state.hasEnded) return await result;
      const timer = timers.shift();
      now = Math.max(now, timer?.at ?? now);
      await timer?.act();
    }
    throw new Error("The work never ended.");
  } finally {
    timers = [];
    install(real);
  }
}
