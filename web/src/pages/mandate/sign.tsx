// Puts a draft in force. Where the owner is not the governor, each may have a part to sign, and they take turns.
import { useMutation } from "@tanstack/react-query";
import {
  type Connection,
  Covenant,
  Governance,
  Mandate,
  type PlannedCall,
  type State,
} from "../../../../src/browser.ts";
import { InputError } from "../../../../src/core/index.ts";
import { showMandate } from "../../../../src/mandate/index.ts";
import { forOwner } from "../../ui/failures.ts";
import { Code, More } from "../../ui/layout.tsx";
import { Notice } from "../../ui/states.tsx";
import { type Matter, useAsk } from "../../wallet/signing.tsx";
import { matterFor } from "../governance/propose.ts";

type Role = PlannedCall["role"];

interface Signing {
  title: string;
  /** It is made when the owner asks to sign, so that "for 3 hours" counts from then. */
  draft: () => Promise<Mandate.Draft>;
  /** Only what changes is shown, and not the whole mandate. */
  isPart?: boolean;
  /** While a part is left, it is given the mandate as text whose times no longer move. */
  onSent?: (rest?: string) => void;
}

/** The calls of whoever signs first, and those that come later. */
function turnOf({ roles }: State, { transactions }: Mandate.Plan): [PlannedCall[], PlannedCall[]] {
  const end = transactions.findIndex(({ role }) => roles[role] !== roles[transactions[0]!.role]);
  return end < 0 ? [transactions, []] : [transactions.slice(0, end), transactions.slice(end)];
}

const Turns = ({ signed, next, text }: { signed?: Role; next?: Role; text: string }) => (
  <div className="space-y-2">
    {signed && <Notice tone="good">The {signed}'s part is signed.</Notice>}
    {next && (
      <Notice tone="plain">
        The {next} has {next === signed ? "one more" : "a"} part to sign after this. Each part takes effect by itself.
      </Notice>
    )}
    <More title="If they sign on another device, or later">
      <p>Keep this text for them. They paste it under Rules, and sign their part there.</p>
      <Code>{text}</Code>
    </More>
  </div>
);

async function matterOf(
  connection: Connection,
  signing: Signing,
  draft: Mandate.Draft,
  signed?: Role,
): Promise<Matter> {
  const [state, { governor }] = await Promise.all([Covenant.state(connection), Governance.read(connection)]);
  // The part that was signed may have raised the version.
  const wanted =
    signed && draft.amends ? { ...draft, amends: { ...draft.amends, version: state.terms.version } } : draft;
  const shown = await Mandate.plan(connection, wanted, { state });
  const [calls, later] = turnOf(state, shown);
  if (!calls[0]) throw new InputError("NO_CHANGE", "These rules are in force already, so there is nothing to sign.");
  const { role, optional } = calls[0];
  const [text, next] = [showMandate(draft.mandate), later[0]?.role];
  const turn = {
    preface: (signed || next) && <Turns signed={signed} next={next} text={text} />,
    onSent: () => signing.onSent?.(next && text),
  };

  const isCouncil = governor.kind === "safe" || governor.kind === "timelock";
  if (isCouncil && state.roles[role] === governor.address && !optional) {
    return { ...(await matterFor(connection, { change: "mandate", mandate: draft.mandate })), ...turn };
  }
  const { changes, readback, notes } = shown.review;
  const changed = changes.map((change) => change.text);
  const steps = [
    ...calls.map(({ description }) => `${turn.preface ? "This part: " : ""}${description}.`),
    ...later.map((call) => `Left for the ${call.role}: ${call.description}.`),
  ];
  return {
    ...turn,
    title: turn.preface ? `${signing.title}: the ${role}'s part` : signing.title,
    needs: { role: `the ${role}`, accounts: [state.roles[role]] },
    plan: () => ({
      lines: [
        ...(turn.preface ? [...steps, ...changed] : [...changed, ...steps]),
        ...(signing.isPart ? [] : [...readback.split("\n"), ...draft.notes]),
      ],
      // The page shows the draft's own notes. These are the ones that only the chain could give.
      warnings: notes.filter((note) => !draft.notes.includes(note)).map(forOwner),
      calls,
      async send(signer, options) {
        const [transactions] = turnOf(state, await Mandate.replan(connection, wanted, shown));
        return Covenant.send(connection, signer, { transactions }, options);
      },
      next: next && (() => matterOf(connection, signing, wanted, role)),
    }),
  };
}

/** A key signs its part. A governor that is a Safe or a timelock gets a proposal. */
export function useSignMandate(connection: Connection) {
  const ask = useAsk();
  return useMutation({
    mutationFn: async (signing: Signing) => ask(await matterOf(connection, signing, await signing.draft())),
  });
}
