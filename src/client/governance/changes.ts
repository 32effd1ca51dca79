// From a request to the one call that makes it, and who must send that.
import { type Address, type Hex, zeroAddress, zeroHash } from "viem";
import { explainFailure } from "../../chain/failures.ts";
import { presentOf } from "../../chain/node.ts";
import type { Call } from "../../chain/signer.ts";
import { InputError, RefusedError } from "../../core/errors.ts";
import { requireFeature } from "../../core/features.ts";
import { checked } from "../../core/schemas.ts";
import type { Limits, MandateTerms, TokenKind } from "../../core/terms.ts";
import type { Catalogue } from "../../mandate/catalogue.ts";
import { type Mandate, mandateSchema } from "../../mandate/file.ts";
import { limitsInDollars, limitsOf, zoneFor } from "../../mandate/terms.ts";
import { conditionSteps } from "../mandate/steps.ts";
import { allOrNone, type Connection, covenantCall } from "../covenant/connection.ts";
import { classifyCall, planMandate } from "../mandate/current.ts";
import { resolveAccount, resolveTokenAddress, withNames } from "../name/names.ts";
import { readState, type State, tokenIn } from "../covenant/state.ts";
import { type Council, readCouncil } from "./council.ts";
import { type Description, describeCall } from "./describe.ts";
import { isTrueToName } from "./rules.ts";

/** Those left out stay as they are. */
type SomeLimits = Partial<ReturnType<typeof limitsInDollars>>;

/** Accounts and tokens are addresses, or names from the deployment. A null account is nobody. */
export type ChangeRequest =
  | { change: "mandate"; mandate: Mandate; catalogue?: Catalogue }
  | { change: "limits"; limits: SomeLimits; expiry?: number }
  | { change: "ownerLimits"; limits: SomeLimits }
  | { change: "guard"; guard: { account: string; rulesHash: Hex } | null }
  | { change: "guardian"; account: string | null }
  | { change: "offer"; role: "owner" | "governor"; account: string | null }
  | { change: "accept"; role: "owner" | "governor" }
  | { change: "oracle"; oracle: Address }
  | { change: "classify"; token: string; kind: TokenKind }
  | { change: "freeSales"; permitted: boolean }
  | { change: "clearDeficit"; token: string }
  | { change: "freeze" | "unfreeze" | "disableGuard" };

type Role = "owner" | "governor" | "guardian" | "nextOwner" | "nextGovernor";

type Planned = [role: Role, call: Required<Call>, next?: string[]];

const noChange = () =>
  new InputError("NO_CHANGE", "That would leave everything as it is. `status` shows how things stand.");

export interface PlannedChange extends Required<Call>, Description {
  role: Role;
  /** A key sends the call itself. A Safe or a timelock needs a proposal. */
  holder: Council;
  /** What someone else must do afterwards. */
  next: string[];
}

const limitsSchema = mandateSchema.shape.limits.omit({ expires: true });

function amended(current: Limits, wanted: SomeLimits): Limits {
  const given = Object.entries(wanted).filter(([, value]) => value !== undefined);
  return limitsOf(checked(limitsSchema, { ...limitsInDollars(current), ...Object.fromEntries(given) }, "A limit"));
}

/**
 * The mandate in force with some fields replaced, less any token that the owner has since declassified. It keeps the
 * budgets and the conditions, and carries the zone's table on to a later expiry.
 */
function amendmentCall(connection: Connection, state: State, fields: Partial<MandateTerms>): Required<Call> {
  const { now, mandate, conditions } = state;
  if (state.terms.expiry === 0) {
    throw new InputError("NO_MANDATE", "There is no mandate to amend. Set a whole one first, with `govern mandate`.");
  }
  const terms = { ...mandate, tokens: mandate.tokens.filter(({ token }) => tokenIn(state, token)), ...fields };
  const goesOn = terms.expiry > mandate.expiry && isTrueToName(conditions.zone, now, mandate.expiry);
  const zone = goesOn ? zoneFor(conditions.zone.name, now, terms.expiry) : conditions.zone;
  return allOrNone(connection, [
    covenantCall(connection, "setMandate", [terms]),
    ...conditionSteps(connection, conditions, { ...conditions, zone }, now, terms.expiry),
  ]);
}

const OWNERS_PART = "`covenant mandate apply FILE --only owner`";

/** The governor's part of a mandate, once the owner has done what must come before it. */
async function mandateCall(
  connection: Connection,
  state: State,
  mandate: Mandate,
  catalogue?: Catalogue,
): Promise<Planned> {
  const { terms, transactions } = await planMandate(connection, state, mandate, catalogue);
  const [first, next] = transactions;
  const isOneKey = state.roles.owner === state.roles.governor;
  if (first && (first.role === "governor" || isOneKey)) {
    return ["governor", first, next ? [`Then the owner runs ${OWNERS_PART}, which will: ${next.description}.`] : []];
  }
  if (!first || first.optional) throw noChange();
  const unclassified = terms.tokens.find(({ token }) => !tokenIn(state, token));
  if (!unclassified) {
    throw new InputError(
      "OWNER_FIRST",
      `The next step is the owner's, who runs ${OWNERS_PART}. It will: ${first.description}.`,
    );
  }
  throw new InputError(
    "NOT_CLASSIFIED",
    `The mandate lists ${unclassified.token}, which the owner has not accepted. The owner runs \`govern classify\` first, or ${OWNERS_PART}.`,
  );
}

async function callFor(connection: Connection, state: State, request: ChangeRequest): Promise<Planned> {
  const account = (typed: string | null) => (typed === null ? zeroAddress : resolveAccount(connection, typed));
  const token = (typed: string) => resolveTokenAddress(connection, state, typed);
  switch (request.change) {
    case "mandate":
      return mandateCall(connection, state, request.mandate, request.catalogue);
    case "limits": {
      const [limits, expiry] = [amended(state.mandate.limits, request.limits), request.expiry ?? state.mandate.expiry];
      return ["governor", amendmentCall(connection, state, { limits, expiry })];
    }
    case "ownerLimits":
      return ["owner", covenantCall(connection, "setOwnerLimits", [amended(state.ownerLimits, request.limits)])];
    case "guard": {
      const [guard, guardRules] = [account(request.guard?.account ?? null), request.guard?.rulesHash ?? zeroHash];
      return ["governor", amendmentCall(connection, state, { guard, guardRules })];
    }
    case "guardian":
      return ["governor", covenantCall(connection, "setGuardian", [account(request.account)])];
    case "offer": {
      const name = request.role === "owner" ? "proposeOwner" : "proposeGovernor";
      return [request.role, covenantCall(connection, name, [account(request.account)])];
    }
    case "accept":
      return request.role === "owner"
        ? ["nextOwner", covenantCall(connection, "acceptOwner", [])]
        : ["nextGovernor", covenantCall(connection, "acceptGovernor", [])];
    case "oracle":
      return ["owner", covenantCall(connection, "setOracle", [request.oracle])];
    case "classify":
      return ["owner", classifyCall(connection, [{ token: token(request.token), kind: request.kind }])];
    case "freeSales":
      requireFeature(connection, "conditions");
      return ["owner", covenantCall(connection, "permitFreeSales", [request.permitted])];
    case "clearDeficit":
      return ["governor", covenantCall(connection, "clearDeficit", [token(request.token)])];
    case "freeze":
      return ["guardian", covenantCall(connection, "freeze", [])];
    case "unfreeze":
      return [state.terms.frozenByOwner ? "owner" : "governor", covenantCall(connection, "unfreeze", [])];
    case "disableGuard":
      return ["guardian", covenantCall(connection, "disableGuard", [])];
  }
}

/** Why the Covenant would refuse `data` from `sender` now. A council's own contract would hide the reason. */
export async function refusalOf(connection: Connection, sender: Address, data: Hex): Promise<RefusedError | undefined> {
  const { node, covenant } = connection;
  return node.call({ account: sender, to: covenant, data, ...presentOf(node) }).then(
    () => undefined,
    (error: unknown) => {
      const failure = explainFailure(error);
      if (failure instanceof RefusedError) return failure;
      throw failure;
    },
  );
}

/**
 * The call that makes a change, in words too. It throws if the change is none, or the Covenant would refuse it.
 *
 * @example const plan = await planChange(covenant, { change: "limits", limits: { perDayUsd: "200" } });
 */
export async function planChange(connection: Connection, request: ChangeRequest): Promise<PlannedChange> {
  const state = await readState(connection);
  const [role, { to, data }, next = []] = await callFor(withNames(connection, state), state, request);
  const sender = state.roles[role];
  if (sender === zeroAddress) {
    throw role === "guardian"
      ? new InputError("NO_GUARDIAN", "There is no guardian to do this. Set one with `govern guardian`.")
      : new InputError("NOT_OFFERED", "The role is offered to nobody. Its holder offers it first, with `govern`.");
  }
  const [holder, description, refusal] = await Promise.all([
    readCouncil(connection, sender),
    describeCall(connection, state, sender, data),
    refusalOf(connection, sender, data),
  ]);
  if (description.changes.length === 0) throw noChange();
  if (refusal) throw refusal;
  return { to, data, ...description, role, holder, next };
}
