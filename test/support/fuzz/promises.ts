// Invariants 10 and 11, from the record alone. It shares nothing with the model.
import { ok } from "node:assert";
import type { Address, Hex } from "viem";
import type { Entry, PaymentDecided } from "../../../src/core/entry.ts";
import type { Tally } from "./tally.ts";

export class Promises {
  readonly #tally: Tally;
  readonly #rejected = new Set<Hex>();
  /** For each intent, the most repeats that any voter ever accepted. */
  readonly #accepted = new Map<Hex, number>();
  readonly #timesPaid = new Map<string, number>();
  /** For each tab, its charges less its credits. */
  readonly #owed = new Map<Address, bigint>();

  constructor(tally: Tally) {
    this.#tally = tally;
  }

  follow(entry: Entry): void {
    if (entry.kind === "Rejected") this.#rejected.add(entry.intent);
    if (entry.kind === "Voted") {
      this.#accepted.set(entry.intent, Math.max(entry.repeats, this.#accepted.get(entry.intent) ?? 0));
    }
    if (entry.kind === "TabClosed") {
      this.#owe(entry.tab, -entry.usd);
      if (entry.usd > 0n) this.#tally.add("tab/credited");
    }
    if (entry.kind !== "Payment" && entry.kind !== "Trade") return;
    if (this.#rejected.has(entry.subject)) {
      ok(entry.reasons.includes("AlreadyUsed"), "A rejected intent was decided again.");
      this.#tally.add("hold/rejected and sent again");
    }
    if (entry.kind === "Payment" && entry.paid.includes(true)) this.#pay(entry, entry.subject);
  }

  #owe(tab: Address, usd: bigint): void {
    this.#owed.set(tab, (this.#owed.get(tab) ?? 0n) + usd);
    ok(this.#owed.get(tab)! >= 0n, "A tab was credited more than it was charged.");
  }

  #pay({ intent, paid, tab, usd }: PaymentDecided, hash: Hex): void {
    if (tab) this.#owe(tab, usd);
    const ref = (intent.ref ?? "").replaceAll(/^[ \t\n]+|[ \t\n]+$/g, "").replaceAll(/[a-z]/g, (c) => c.toUpperCase());
    for (const { payee } of intent.payouts.filter((_, index) => ref !== "" && paid[index])) {
      const times = this.#timesPaid.get(payee + ref) ?? 0;
      ok(times <= (this.#accepted.get(hash) ?? 0), `${payee} was paid again for ${ref} with no approval of that.`);
      this.#timesPaid.set(payee + ref, times + 1);
      if (times > 0) this.#tally.add("hold/reference paid again by approval");
    }
  }
}
