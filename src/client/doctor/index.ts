// The checks are loaded when they are called for.
import type { Target } from "../covenant/connection.ts";
import type { Diagnosis, DoctorOptions } from "./run.ts";

export type { Check } from "./check.ts";
export type { Diagnosis, DoctorOptions };

/**
 * Checks the endpoints, the code and decimals at each address, the mandate, prices, pools, each key's gas and `baw`. It
 * signs and sends nothing, and a fault is a line of the result, not an error.
 *
 * @example
 * const { checks } = await doctor(covenant.deployment);
 * checks.filter(({ state }) => state === "problem"); // => []
 */
export const doctor = async (target: Target, options: DoctorOptions = {}): Promise<Diagnosis> =>
  (await import("./run.ts")).diagnose(target, options);
