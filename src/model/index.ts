// The rules again, written from docs/rules.md and docs/budgets.md and not from the contracts, so that each checks the other.
import { type Address, getAddress, type Hex, zeroAddress } from "viem";
import { type Decided, type Entry, type EntryHeader, type Grounds, isDecided } from "../core/entry.ts";
import { isPriced } from "../core/reasons.ts";
import { apply } from "./apply.ts";
import { decidePayment, decideTrade, splitPass, type ModelDecision } from "./decide.ts";
import { boundsOf, isBuy, pendingUsdOf } from "./market.ts";
import { objectionsTo } from "./objections.ts";
import { timesPaid } from "./references.ts";
import { commitsOf, emptyState, type Grant, mandateOf, type ModelState, type ModelToken } from "./state.ts";

export type { Grant, ModelToken, ModelDecision };

export interface Difference {
  /** A path into the entry, such as "reasons" or "usage.dayUsd". */
  field: string;
  recorded: string;
  expected: string;
}

export interface Replayed {
  /** The model's own decision. Absent for other entries, and where the intent's grant does not exist. */
  verdict?: ModelDecision;
  differences: Difference[];
  /** One sentence for each reason that the contract should have reverted instead of writing the entry. */
  impossible: string[];
}

export interface GuardClaim {
  guard: Address;
  signature: Hex;
  /** For `guardTypedData`. */
  pass: { intent: Hex; rulesHash: Hex; expiresAt: number };
}

const NO_GROUNDS: Grounds = { causes: [], stablecoinsUsd: 0n, portfolioUsd: 0n };

/** Where `recorded` departs from `expected`, in the fields that `expected` has. */
function differencesOf(recorded: object, expected: object, prefix = ""): Difference[] {
  return Object.entries(expected).flatMap(([name, wanted]: [string, unknown]) => {
    const [field, found] = [prefix + name, Reflect.get(recorded, name) as unknown];
    if (wanted instanceof Object && !Array.isArray(wanted)) return differencesOf(found ?? {}, wanted, `${field}.`);
    const text = (value: unknown): string => [value].flat().join(", ") || "none";
    return text(found) === text(wanted) ? [] : [{ field, recorded: text(found), expected: text(wanted) }];
  });
}

/**
 * Follows a record from its first entry, and decides each intent again. It keeps its own mandate, grants and usage,
 * and takes from a decision only what came from outside the Covenant: balances and their sums, prices and what moved.
 *
 * @example
 * const model = new Model();
 * const wrong = entries.filter((entry) => model.replay(entry).differences.length > 0);
 */
export class Model {
  readonly state: Readonly<ModelState> = emptyState();
  #creation?: Hex;

  token(address: Address): ModelToken | undefined {
    return this.state.tokens.get(getAddress(address));
  }

  grant(id: number): Grant | undefined {
    return this.state.grants.get(id);
  }

  /** The signature that the caller must check before it replays this entry, if there is one. */
  guardClaim(entry: Entry): GuardClaim | undefined {
    const { guard, guardRules } = mandateOf(this.state);
    const parts = entry.kind === "Payment" && guard !== zeroAddress && splitPass(entry.guardPass);
    if (!parts) return undefined;
    const pass = { intent: entry.subject, rulesHash: guardRules, expiresAt: parts.expiresAt };
    return { guard, signature: parts.signature, pass };
  }

  /**
   * Judges the next entry, then takes it as fact, so that one wrong decision is flagged once. A decision's subject is
   * taken to be its intent's hash. With each entry's transaction, `tx`, an imported past is held to the creation's.
   */
  replay(entry: Entry & { tx?: Hex }, { guardSigned = false } = {}): Replayed {
    const impossible = [...objectionsTo(this.state, entry, entry.time), ...this.#misplaced(entry)];
    const verdict = isDecided(entry) ? this.#decide(entry, guardSigned) : undefined;
    const decision = verdict && {
      grounds: NO_GROUNDS,
      ...verdict,
      ...this.#tradeFields(entry),
      ...this.#repeats(entry),
    };
    const differences = differencesOf({ grounds: NO_GROUNDS, ...entry }, { number: this.state.count + 1, ...decision });
    apply(this.state, entry);
    return { verdict, differences, impossible };
  }

  #misplaced(entry: Entry & { tx?: Hex }): string[] {
    const { kind, tx } = entry;
    if (kind === "Created") this.#creation = tx;
    if (tx === undefined) return [];
    const isCreating = tx === this.#creation;
    if (kind === "PastImported" && !isCreating) return ["The past is imported after the Covenant's creation."];
    if (kind === "RoleProposed" && entry.role === "owner" && isCreating)
      return ["The creation offers the owner's role."];
    return isCreating && this.state.last?.kind === "PastImported" ? ["The creation goes on after its import."] : [];
  }

  #decide(entry: Decided & EntryHeader, guardSigned: boolean): ModelDecision | undefined {
    const grant = this.grant(entry.intent.header.grant);
    if (!grant) return undefined;
    const occasion = { grant, hash: entry.subject, now: entry.time };
    return entry.kind === "Payment"
      ? decidePayment(this.state, entry.intent, occasion, { ...entry, guardSigned })
      : decideTrade(this.state, entry.intent, occasion, entry);
  }

  #repeats(entry: Entry): object {
    if (entry.kind !== "Payment" || entry.repeats === undefined) return {};
    return { repeats: isPriced(entry.reasons) ? timesPaid(this.state, entry.intent) : 0 };
  }

  /** What else a priced trade's entry repeats from the Covenant's memory. */
  #tradeFields(entry: Entry): object {
    if (entry.kind !== "Trade") return {};
    const { state } = this;
    const { intent, reasons, time } = entry;
    const latest = commitsOf(state, state.roles.wallet).at(-1)?.number ?? 0;
    const commit = intent.fromWallet && reasons.length === 0 ? latest + 1 : 0;
    if (!isPriced(reasons)) return { commit };
    const pendingUsd = isBuy(state, intent) ? pendingUsdOf(state, intent, time) : 0n;
    return { commit, bounds: boundsOf(state, intent), pendingUsd };
  }
}
