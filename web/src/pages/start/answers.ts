// What the owner has typed on the Start page, which outlasts a reload.
import type { Deployment } from "../../../../src/core/index.ts";
import type { Mandate } from "../../../../src/mandate/index.ts";
import { useStored } from "../../site/stored.ts";

export interface Answers extends Record<"rpc" | "coin" | "text" | "updater", string> {
  /** The owner has gone on with this chain and stablecoin. */
  isChosen: boolean;
}

/** "For 90 days" compiles anew each time, and a creation that is taken up again must be the very same. */
interface Begun {
  answers: Answers;
  mandate: Mandate;
}

const [TYPED, BEGUN] = ["start", "covenant begun"];

const begun = (): Begun | null => JSON.parse(localStorage.getItem(BEGUN) ?? "null");

/** A creation that a wallet may have sent outlasts the tab too. */
export const noteBegun = (creation?: Begun): void =>
  creation ? localStorage.setItem(BEGUN, JSON.stringify(creation)) : localStorage.removeItem(BEGUN);

/** So that going back to the page does not offer the same Covenant again. */
export function noteFinished(): void {
  sessionStorage.removeItem(TYPED);
  noteBegun();
}

export function begunWith({ text, coin }: Answers): Mandate | undefined {
  const creation = begun();
  return creation?.answers.text === text && creation.answers.coin === coin ? creation.mandate : undefined;
}

export function useAnswers(known?: Deployment): [Answers, (changes: Partial<Answers>) => void] {
  const [stored, store] = useStored(TYPED);
  const [rpc = "", coin = ""] = [known?.rpc.join(" "), known?.tokens.USDT ?? known?.tokens.USDC];
  const answers: Answers = stored
    ? JSON.parse(stored)
    : (begun()?.answers ?? { rpc, coin, text: "", updater: "", isChosen: false });
  return [answers, (changes) => store(JSON.stringify({ ...answers, ...changes }))];
}
