import { useMutation } from "@tanstack/react-query";
import { type Connection, Covenant, Governance, Mandate, type PlannedCall } from "../../../../src/browser.ts";
import { InputError } from "../../../../src/core/index.ts";
import { forOwner } from "../../ui/failures.ts";
import { type Plan, useAsk } from "../../wallet/signing.tsx";
import { usePropose } from "../governance/propose.ts";

interface Signing {
  title: string;
  /** It is made when the owner asks to sign, so that "for 3 hours" counts from then. */
  draft: () => Promise<Mandate.Draft>;
  /** Only what changes is shown, and not the whole mandate. */
  isPart?: boolean;
  onSent?: () => void;
}

async function planOf(connection: Connection, draft: Mandate.Draft, isPart?: boolean): Promise<Plan> {
  const state = await Covenant.state(connection);
  const shown = await Mandate.plan(connection, draft, { state });
  const { transactions, review } = shown;
  const isGovernors = ({ role }: PlannedCall) => state.roles[role] === state.roles.governor;
  const foreign = transactions.find((call) => !isGovernors(call) && !call.optional);
  if (foreign) {
    throw new InputError(
      "NEEDS_OWNER",
      `The owner must sign a part of this too, so use \`covenant mandate apply\`. ${foreign.description}.`,
    );
  }
  const [calls, left] = [transactions.filter(isGovernors), transactions.filter((call) => !isGovernors(call))];
  if (calls.length === 0)
    throw new InputError("NO_CHANGE", "These rules are in force already, so there is nothing to sign.");
  // The page shows the draft's own notes. These are the ones that only the chain could give.
  const warnings = review.notes.filter((note) => !draft.notes.includes(note));
  return {
    lines: [
      ...review.changes.map(({ text }) => text),
      ...calls.map(({ description }) => `${description}.`),
      ...(isPart ? [] : [...review.readback.split("\n"), ...draft.notes]),
      ...left.map(({ description }) => `Left for the owner: ${description}.`),
    ],
    warnings: warnings.map(forOwner),
    calls,
    async send(signer, options) {
      const fresh = await Mandate.replan(connection, draft, shown);
      return Covenant.send(connection, signer, { transactions: fresh.transactions.filter(isGovernors) }, options);
    },
  };
}

/** A governor that is a key signs. A Safe or a timelock gets a proposal. */
export function useSignMandate(connection: Connection) {
  const [ask, propose] = [useAsk(), usePropose(connection)];
  return useMutation({
    async mutationFn({ title, draft, isPart, onSent }: Signing) {
      const [{ governor }, made] = await Promise.all([Governance.read(connection), draft()]);
      if (governor.kind === "safe" || governor.kind === "timelock")
        return propose.mutateAsync({ change: "mandate", mandate: made.mandate });
      const needs = { role: "the governor", accounts: [governor.address] };
      ask({ title, needs, onSent, plan: () => planOf(connection, made, isPart) });
    },
  });
}
