import type { Connection } from "../../../../src/client/connection.ts";
import { planMandate } from "../../../../src/client/mandates.ts";
import { readState } from "../../../../src/client/state.ts";
import { InputError } from "../../../../src/core/errors.ts";
import type { Mandate } from "../../../../src/mandate/file.ts";
import { readBack } from "../../../../src/mandate/readback.ts";
import type { PageProps } from "../../site/context.ts";
import { useGovernance } from "../../site/queries.ts";
import { Failure, Loaded } from "../../ui/states.tsx";
import { Action, type Plan } from "../../wallet/signing.tsx";
import { usePropose } from "../governance/propose.ts";

async function planOf(connection: Connection, mandate: Mandate): Promise<Plan> {
  const state = await readState(connection);
  const { transactions } = await planMandate(connection, state, mandate);
  const foreign = transactions.find(({ role }) => state.roles[role] !== state.roles.governor);
  if (foreign) {
    throw new InputError(
      "NOT_CLASSIFIED",
      `The owner must first run \`covenant govern classify\`. ${foreign.description}.`,
    );
  }
  return {
    lines: [...transactions.map(({ description }) => `${description}.`), ...readBack(mandate)],
    calls: transactions,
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
