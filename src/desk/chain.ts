// All that the Desk and the Guard ask of the chain.
import { type Address, type Hex, zeroAddress } from "viem";
import { rethrowExplained } from "../chain/failures.ts";
import { becomesFinal } from "../chain/finality.ts";
import { processJournal } from "../chain/journal.ts";
import { chainTime } from "../chain/node.ts";
import { type Signer, withOptions } from "../chain/signer.ts";
import { atOneBlock, type Connection } from "../client/covenant/connection.ts";
import { previewIntent, submit } from "../client/intent/send.ts";
import { findDecision } from "../client/record/entries.ts";
import { budgetsAlong, grantOfKey, readGrant } from "../client/grant/grants.ts";
import { referenceUseOf } from "../client/hold/holds.ts";
import * as Hold from "../client/hold/index.ts";
import { budgetStatus, eachPeriod, leftOf } from "../client/mandate/budgets.ts";
import { withNames } from "../client/name/names.ts";
import { decisionOf } from "../client/decision/decision.ts";
import { readState } from "../client/covenant/state.ts";
import { sendIntent, signIntent, verdictOn } from "../client/intent/submit.ts";
import { dollars, roomUnder, sum, usdOf } from "../core/amounts.ts";
import { UnavailableError } from "../core/errors.ts";
import { supports } from "../core/features.ts";
import { hashIntent, paymentSchema } from "../core/intent.ts";
import { outcomeOf } from "../core/reasons.ts";
import type { DeskDecision, DeskIntent } from "./api.ts";
import type { Terms } from "./guard/terms.ts";

const submissionOf = (intent: DeskIntent, guardPass: Hex | null) => ({
  intent: paymentSchema.parse(intent),
  guardPass: guardPass ?? undefined,
});

/**
 * `void` is a changed mandate or a passed deadline. An `overtaken` intent has an approval that did not know of a payment
 * of its reference. A decision is the one that used the intent up.
 */
export type Standing = "waiting" | "approved" | "overtaken" | "rejected" | "void" | DeskDecision;

async function termsAt(at: Connection, grant?: number): Promise<Terms> {
  const [state, held] = await Promise.all([
    readState(at),
    grant && supports(at, "budgets") ? readGrant(at, grant) : undefined,
  ]);
  const { mandate, limits, conditions } = state;
  const stablecoins = state.tokens
    .filter(({ listed, kind }) => listed && kind === "stablecoin")
    .map(({ symbol, address, decimals, vault }) => ({ symbol, address, decimals, balance: vault.balance }));
  const funds = sum(stablecoins.map(({ balance, decimals }) => usdOf(balance, decimals)));
  const budgets = [...state.budgets, ...(held ? budgetsAlong(held) : [])]
    .filter(({ slice }) => slice !== "stock" && slice !== "unlisted")
    .map((budget) => {
      const { name, renewsAt } = budgetStatus(withNames(at, state), budget);
      return {
        leftUsd: leftOf(budget),
        name: `the ${dollars(budget.amount)} ${eachPeriod(budget.period)} for ${name}${renewsAt ? `, which renews at ${renewsAt}` : ""}`,
        payee: budget.slice === "payee" ? budget.account : undefined,
      };
    });
  return {
    now: state.now,
    mandateVersion: state.terms.version,
    guard: mandate.guard === zeroAddress ? null : { address: mandate.guard, rulesHash: mandate.guardRules },
    perActionUsd: limits.perAction,
    leftTodayUsd: roomUnder(limits.perDay, state.usage.dayUsd),
    budgets,
    aboveReserveUsd: conditions.reserve > 0n ? roomUnder(funds, conditions.reserve) : undefined,
    repeatWindow: mandate.repeatWindow,
    payeesPerPayment: mandate.payeesPerPayment,
    payees: [...mandate.payees],
    names: Object.fromEntries(state.names.map(({ name, account }) => [name, account])),
    stablecoins,
  };
}

export function deskChainOf(connection: Connection) {
  const { node, deployment } = connection;
  const hashOf = (intent: DeskIntent): Hex => hashIntent(connection, paymentSchema.parse(intent));
  const now = (): Promise<number> => chainTime(node).catch(rethrowExplained);

  const canReject = supports(connection, "approvers");

  async function progress(at: Connection, intent: DeskIntent): Promise<{ standing: Standing; isHeld: boolean }> {
    const { grant, nonce, deadline, mandateVersion } = intent.header;
    const hash = hashOf(intent);
    // At one block, so that an intent is never called void or unapproved for being just paid.
    const [time, { terms }, mark, isUsed, details] = await Promise.all([
      chainTime(at.node),
      at.read.status(),
      at.read.markOf([hash]),
      at.read.isNonceUsed([grant, nonce]),
      canReject ? at.read.holdDetails([hash]) : undefined,
    ]);
    const isHeld = mark.heldIn !== 0;
    if (details?.rejectedIn) return { standing: "rejected", isHeld: false };
    const isVoid = time >= deadline || terms.version !== mandateVersion;
    // A hold takes the nonce too.
    if (!isHeld && isUsed) {
      const entry = await findDecision(at, hash, deployment.fromBlock);
      if (entry && outcomeOf(entry.reasons) !== "held") {
        // The answer is stored for good, so it waits until it is true for good.
        const { blockNumber: number, blockHash } = await node.getTransactionReceipt({ hash: entry.tx });
        if (await becomesFinal(node, { number, hash: blockHash }))
          return { standing: await decisionOf(connection, entry), isHeld };
        return atOneBlock(connection, (later) => progress(later, intent));
      }
      if (!entry && !isVoid)
        throw new UnavailableError(
          "RECORD_UNREADABLE",
          `Intent ${hash} is used up, and the endpoint shows no decision on it. Try again.`,
        );
    }
    if (isVoid) return { standing: "void", isHeld };
    if (time >= mark.approvedUntil || mark.approvedVersion !== terms.version) return { standing: "waiting", isHeld };
    const payment = paymentSchema.parse(intent);
    const isOvertaken =
      (await referenceUseOf(at, payment)).times > 0 &&
      (await verdictOn(at, { intent: payment })).reasons.includes("Repeat");
    return { standing: isOvertaken ? "overtaken" : "approved", isHeld };
  }

  const progressOf = (intent: DeskIntent) => atOneBlock(connection, (at) => progress(at, intent));

  return {
    connection,
    canReject,
    hashOf,
    now,
    progress: progressOf,
    standing: async (intent: DeskIntent) => (await progressOf(intent)).standing,

    preview: (intent: DeskIntent, guardPass: Hex | null): Promise<DeskDecision> =>
      previewIntent(connection, submissionOf(intent, guardPass)).catch(rethrowExplained),

    /** With a grant, its budgets and its ancestors' count too. */
    terms: (grant?: number): Promise<Terms> =>
      atOneBlock(connection, (at) => termsAt(at, grant)).catch(rethrowExplained),
  };
}

export type DeskChain = ReturnType<typeof deskChainOf>;

/** The one agent that holds a grant. */
export type Payer = {
  address: Address;
  /** The grant that a new intent names. */
  grant: (now: number) => Promise<number>;
  submit(intent: DeskIntent, guardPass: Hex | null): Promise<DeskDecision>;
  /** Ends one of its own holds for good. */
  reject?(hash: Hex, note: string): Promise<unknown>;
};

export type PayerOptions = {
  /** By default, the one that the key holds when each intent is made. */
  grant?: number;
  /** With one, the key only signs, and needs no gas. */
  relayer?: Signer;
};

/** A request is stored as paid for good, so it is seen through to finality. The Desk's store is what outlives a crash. */
const UNTIL_FINAL = { wait: "final", journal: processJournal } as const;

export const payerOf = (connection: Connection, key: Signer, { grant, relayer }: PayerOptions = {}): Payer => ({
  address: key.address,
  grant: async (now) => grant ?? (await grantOfKey(connection, key.address, now).catch(rethrowExplained)).id,
  async submit(intent, guardPass) {
    const submission = submissionOf(intent, guardPass);
    const signed = relayer && (await signIntent(connection, key, submission.intent));
    const decision = await submit(connection, relayer ?? key, { ...signed, ...submission }, UNTIL_FINAL);
    if (relayer || decision.tx || decision.outcome !== "denied" || decision.reasons.includes("AlreadyUsed"))
      return decision;
    // Recording the denial uses the intent up, so that its approval cannot pay it later.
    return decisionOf(connection, await sendIntent(connection, withOptions(key, UNTIL_FINAL), submission));
  },
  reject: async (hash, note) =>
    relayer
      ? Hold.relay(connection, relayer, [await Hold.signRejection(connection, key, hash, { note })], UNTIL_FINAL)
      : Hold.reject(connection, key, hash, { note, ...UNTIL_FINAL }),
});
