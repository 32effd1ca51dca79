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
import { grantOfKey } from "../client/grant/grants.ts";
import { decisionOf } from "../client/decision/decision.ts";
import { readState } from "../client/covenant/state.ts";
import { sendIntent, signIntent } from "../client/intent/submit.ts";
import { roomUnder } from "../core/amounts.ts";
import { UnavailableError } from "../core/errors.ts";
import { hashIntent, paymentSchema } from "../core/intent.ts";
import { outcomeOf } from "../core/reasons.ts";
import type { DeskDecision, DeskIntent } from "./api.ts";
import type { Terms } from "./guard/terms.ts";

const submissionOf = (intent: DeskIntent, guardPass: Hex | null) => ({
  intent: paymentSchema.parse(intent),
  guardPass: guardPass ?? undefined,
});

export function deskChainOf(connection: Connection) {
  const { node, deployment } = connection;
  const hashOf = (intent: DeskIntent): Hex => hashIntent(connection, paymentSchema.parse(intent));
  const now = (): Promise<number> => chainTime(node).catch(rethrowExplained);

  /** `void` is a changed mandate or a passed deadline. A decision is the one that used the intent up. */
  async function standing(at: Connection, intent: DeskIntent): Promise<"waiting" | "approved" | "void" | DeskDecision> {
    const { grant, nonce, deadline, mandateVersion } = intent.header;
    const hash = hashOf(intent);
    // At one block, so that an intent is never called void or unapproved for being just paid.
    const [time, { terms }, mark, isUsed] = await Promise.all([
      chainTime(at.node),
      at.read.status(),
      at.read.markOf([hash]),
      at.read.isNonceUsed([grant, nonce]),
    ]);
    const isVoid = time >= deadline || terms.version !== mandateVersion;
    // A hold takes the nonce too.
    if (mark.heldIn === 0 && isUsed) {
      const entry = await findDecision(at, hash, deployment.fromBlock);
      if (entry && outcomeOf(entry.reasons) !== "held") {
        // The answer is stored for good, so it waits until it is true for good.
        const { blockNumber: number, blockHash } = await node.getTransactionReceipt({ hash: entry.tx });
        if (await becomesFinal(node, { number, hash: blockHash })) return decisionOf(connection, entry);
        return atOneBlock(connection, (later) => standing(later, intent));
      }
      if (!entry && !isVoid)
        throw new UnavailableError(
          "RECORD_UNREADABLE",
          `Intent ${hash} is used up, and the endpoint shows no decision on it. Try again.`,
        );
    }
    if (isVoid) return "void";
    return time < mark.approvedUntil && mark.approvedVersion === terms.version ? "approved" : "waiting";
  }

  return {
    connection,
    hashOf,
    now,
    standing: (intent: DeskIntent) => atOneBlock(connection, (at) => standing(at, intent)),

    preview: (intent: DeskIntent, guardPass: Hex | null): Promise<DeskDecision> =>
      previewIntent(connection, submissionOf(intent, guardPass)).catch(rethrowExplained),

    async terms(): Promise<Terms> {
      const {
        now: time,
        terms,
        mandate,
        limits,
        usage,
        tokens,
        names,
      } = await readState(connection).catch(rethrowExplained);
      return {
        now: time,
        mandateVersion: terms.version,
        guard: mandate.guard === zeroAddress ? null : { address: mandate.guard, rulesHash: mandate.guardRules },
        perActionUsd: limits.perAction,
        leftTodayUsd: roomUnder(limits.perDay, usage.dayUsd),
        payeesPerPayment: mandate.payeesPerPayment,
        payees: [...mandate.payees],
        names: Object.fromEntries(names.map(({ name, account }) => [name, account])),
        stablecoins: tokens
          .filter(({ listed, kind }) => listed && kind === "stablecoin")
          .map(({ symbol, address, decimals, vault }) => ({ symbol, address, decimals, balance: vault.balance })),
      };
    },
  };
}

export type DeskChain = ReturnType<typeof deskChainOf>;

/** The one agent that holds a grant. */
export type Payer = {
  address: Address;
  /** The grant that a new intent names. */
  grant: (now: number) => Promise<number>;
  submit(intent: DeskIntent, guardPass: Hex | null): Promise<DeskDecision>;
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
});
