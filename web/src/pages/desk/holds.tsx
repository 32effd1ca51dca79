import { approveCall, type Connection, describeIntent, type State } from "../../../../src/browser.ts";
import { hashIntent, type Intent, isoTime } from "../../../../src/core/index.ts";
import type { Plan } from "../../wallet/signing.tsx";

/** The words and the hash both come from the intent's fields, so the owner signs what is shown. */
export const approvalOf = (connection: Connection, state: State, intent: Intent): Plan => ({
  lines: [
    ...describeIntent(connection, state, intent).map((line) => `${line}.`),
    `For grant ${intent.header.grant}, once, until ${isoTime(intent.header.deadline)}.`,
    `These fields hash to ${hashIntent(connection, intent)}, as computed in this browser. `,
  ],
  calls: [approveCall(connection, intent)],
});
