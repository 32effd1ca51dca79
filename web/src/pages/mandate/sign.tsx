import { type Connection, Covenant, Mandate, type PlannedCall } from "../../../../src/browser.ts";
import { InputError } from "../../../../src/core/index.ts";
import { readBack } from "../../../../src/mandate/index.ts";
import type { PageProps } from "../../site/context.ts";
import { useGovernance } from "../../site/queries.ts";
import { Failure, Loaded } from "../../ui/states.tsx";
import { Action, type Plan } from "../../wallet/signing.tsx";
import { usePropose } from "../governance/propose.ts";

async function planOf(connection: Connection, mandate: Mandate): Promise<Plan> {
  const state = await Covenant.state(connection);
  const { transactions, review } = await Mandate.plan(connection, mandate, { state });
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
  return {
    lines: [
      ...calls.map(({ description }) => `${description}.`),
      ...readBack(mandate),
      ...review.changes.map(({ text }) => text),
      ...review.notes,
      ...left.map(({ description }) => `Left for the owner: ${description}.`),
    ],
    calls,
  };
}

/** A governor that is a key signs. A Safe or a timelock gets a proposal. */
export function SignMandate({ status, connection, mandate }: PageProps & { connection: Connection; mandate: Mandate }) {
  const propose = usePropose(connection);
  return (
    <Loaded query={useGovernance(status)} doing="Finding the governor">
      {({ governor }) =>
        governor.kind === "safe" || governor.kind === "timelock" ? (
          <>
            <button
              className="button button-main"
              disabled={propose.isPending}
              onClick={() => propose.mutate({ change: "mandate", mandate })}
            >
              Propose to the council
            </button>
            <Failure error={propose.error} />
          </>
        ) : (
          <Action
            title="Sign the mandate"
            look="button-main"
            needs={{ role: "the governor", accounts: [governor.address] }}
            plan={() => planOf(connection, mandate)}
          >
            Sign the mandate
          </Action>
        )
      }
    </Loaded>
  );
}
