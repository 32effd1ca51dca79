import { explainFailure } from "../../chain/failures.ts";
import { CovenantError, messageOf } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";

export type Topic = "endpoint" | "covenant" | "token" | "pool" | "price" | "gas" | "keys" | "baw";

/** A problem stops agents or an audit now. A warning may later, or makes them slow. */
export interface Check {
  topic: Topic;
  state: "ok" | "warning" | "problem";
  /** What was seen and, unless it is ok, what to do. */
  message: string;
}

type Say = (message: string) => Check;

export function checksOn(topic: Topic): Record<Check["state"], Say> {
  const as = (state: Check["state"]) => (message: string) => ({ topic, state, message: printable(message) });
  return { ok: as("ok"), warning: as("warning"), problem: as("problem") };
}

/** Those that apply, or else the word that all is well. */
export function orElse(found: (Check | false | undefined)[], sound: Check): Check[] {
  const faults = found.filter((check) => typeof check === "object");
  return faults.length > 0 ? faults : [sound];
}

/** A check that cannot be made is a problem, and never hides the others. */
export const attempt = (topic: Topic, checks: Promise<Check[]>): Promise<Check[]> =>
  checks.catch((thrown: unknown) => {
    const error = explainFailure(thrown);
    const message =
      error instanceof CovenantError
        ? error.message
        : `A read failed (${messageOf(error)}). Deal with any other problem here, and run this again.`;
    return [checksOn(topic).problem(message)];
  });
