// What a call of the Covenant would change, worked out from its bytes and the chain alone.
import {
  type Address,
  decodeFunctionData,
  type EncodeFunctionDataParameters,
  encodeFunctionData,
  type Hex,
  zeroAddress,
} from "viem";
import { Covenant } from "../../chain/generated/Covenant.ts";
import { Oracle } from "../../chain/generated/Oracle.ts";
import { roomUnder } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { InputError } from "../../core/errors.ts";
import type { Limits } from "../../core/terms.ts";
import { listOf } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { type Change, describeChanges } from "../../mandate/changes.ts";
import type { Mandate } from "../../mandate/file.ts";
import { limitsInDollars } from "../../mandate/terms.ts";
import { looser, onlyIf, tighter } from "../mandate/rules.ts";
import type { Connection } from "../covenant/connection.ts";
import { amountInWords, withNames } from "../name/names.ts";
import { type State, tokenIn } from "../covenant/state.ts";
import { accountInWords, councilInWords, readCouncil } from "./council.ts";
import { type DecodedCall, type Description, describeRuleCalls, ENDS_APPROVALS } from "./rules.ts";

export type { Description };

/** Bytes that encode again to themselves have one reading, here and in the contract. */
function decoded(data: Hex): DecodedCall | null {
  try {
    const call = decodeFunctionData({ abi: Covenant.abi, data });
    return encodeFunctionData({ abi: Covenant.abi, ...call } as EncodeFunctionDataParameters) === data ? call : null;
  } catch {
    return null;
  }
}

const limitsAlone = (limits: Limits): Mandate => ({
  version: 1,
  limits: { ...limitsInDollars(limits), expires: isoTime(0) },
  trading: null,
  payments: null,
});

const SUCCESSORS = { owner: "nextOwner", governor: "nextGovernor" } as const;

function handoverNotes({ roles, ownerLimits }: State, role: keyof typeof SUCCESSORS, to: Address): string[] {
  if (role === "owner") {
    const staysGovernor = roles.governor === roles.owner && roles.nextGovernor !== to;
    return [
      "The new owner can withdraw everything.",
      ...onlyIf(staysGovernor, "The old owner stays the governor, unless it hands that over too: `govern governor`."),
    ];
  }
  const isUnlimited = ownerLimits.perDay === BOUNDS.usd && ownerLimits.total === BOUNDS.usd;
  return [
    "Only the governor can hand this role on. The owner cannot take it back.",
    ...onlyIf(isUnlimited, "The owner has no daily or total limit of its own. Set them with `govern own-limits`."),
  ];
}

async function offer(connection: Connection, state: State, role: keyof typeof SUCCESSORS, to: Address) {
  const offered = state.roles[SUCCESSORS[role]];
  if (to === zeroAddress) {
    const text = `Offered to: from ${accountInWords(connection, offered)} to nobody`;
    return { title: `Withdraw the offer of the ${role}'s role`, changes: onlyIf(offered !== to, tighter(role, text)) };
  }
  const [from, council] = [accountInWords(connection, state.roles[role]), await readCouncil(connection, to)];
  return {
    title: `Offer the ${role}'s role`,
    changes: onlyIf(
      offered !== to,
      looser(role, `The ${role}: from ${from} to ${councilInWords(connection, council)}`),
    ),
    notes: [`Nothing changes until it accepts: \`govern accept ${role}\`.`, ...handoverNotes(state, role, to)],
  };
}

function acceptance(connection: Connection, state: State, role: keyof typeof SUCCESSORS, sender: Address) {
  const [from, to] = [state.roles[role], sender].map((account) => accountInWords(connection, account));
  return {
    title: `Accept the ${role}'s role`,
    changes: onlyIf(from !== to, looser(role, `The ${role}: from ${from} to ${to}`)),
    notes: [...handoverNotes(state, role, sender), ENDS_APPROVALS],
  };
}

function guardianChange(connection: Connection, { roles }: State, guardian: Address): Description {
  const [from, to] = [roles.guardian, guardian].map((account) => accountInWords(connection, account));
  const change = (roles.guardian === zeroAddress ? tighter : looser)("guardian", `The guardian: from ${from} to ${to}`);
  return { title: "Set the guardian", changes: onlyIf(from !== to, change), notes: [ENDS_APPROVALS] };
}

async function oracleChange(connection: Connection, { roles }: State, oracle: Address): Promise<Description> {
  const updater = await connection.node
    .readContract({ address: oracle, abi: Oracle.abi, functionName: "updater" })
    .catch((cause: unknown) => {
      throw new InputError("NOT_AN_ORACLE", `${oracle} names no updater. Give an Oracle's address.`, { cause });
    });
  const inWords = (address: Address, by: Address) =>
    address === zeroAddress ? "none" : `${address}, updated by ${accountInWords(connection, by)}`;
  const text = `The oracle: from ${inWords(roles.oracle, roles.updater)} to ${inWords(oracle, updater)}`;
  return {
    title: "Set the oracle",
    changes: onlyIf(oracle !== roles.oracle, looser("oracle", text)),
    notes: ["Its prices decide what every sale of stock counts as.", ENDS_APPROVALS],
  };
}

function deficitClearing(state: State, address: Address): Change[] {
  const token = tokenIn(state, address);
  if (!token) return [looser("book", `The book of ${address}: to whatever the Vault holds`)];
  const { book, balance } = token.vault;
  const [from, to, lost] = [book, balance, roomUnder(book, balance)].map((sum) => amountInWords(state, address, sum));
  const text = `The Vault's book: from ${from} to ${to}, accepting ${lost} as lost`;
  return onlyIf(token.deficitLatched || balance < book, looser("book", text));
}

function freezing({ terms, roles }: State, sender: Address): Change[] {
  const [by, isFrozen] = sender === roles.owner ? ["owner", terms.frozenByOwner] : ["guardian", terms.frozenByGuardian];
  return onlyIf(!isFrozen, tighter("frozen", `Frozen by the ${by}: from no to yes`));
}

function unfreezing({ terms, roles }: State, sender: Address): Change[] {
  const lifted = [
    ...onlyIf(terms.frozenByOwner && sender === roles.owner, "the owner"),
    ...onlyIf(terms.frozenByGuardian && sender === roles.governor, "the guardian"),
  ];
  return onlyIf(lifted.length > 0, looser("frozen", `Frozen by ${listOf(lifted)}: from yes to no`));
}

async function describeKnown(connection: Connection, state: State, sender: Address, data: Hex) {
  const call = decoded(data);
  switch (call?.functionName) {
    case "multicall":
      return describeRuleCalls(connection, state, sender, call.args[0].map(decoded));
    case "setOwnerLimits": {
      const changes = describeChanges(limitsAlone(state.ownerLimits), limitsAlone(call.args[0]));
      return { title: "Set the owner's own limits", changes, notes: [ENDS_APPROVALS] };
    }
    case "proposeOwner":
      return offer(connection, state, "owner", call.args[0]);
    case "proposeGovernor":
      return offer(connection, state, "governor", call.args[0]);
    case "acceptOwner":
      return acceptance(connection, state, "owner", sender);
    case "acceptGovernor":
      return acceptance(connection, state, "governor", sender);
    case "setGuardian":
      return guardianChange(connection, state, call.args[0]);
    case "setOracle":
      return oracleChange(connection, state, call.args[0]);
    case "disableGuard": {
      const text = `The Guard ${accountInWords(connection, state.mandate.guard)}: from trusted to disabled for good`;
      return {
        title: "Disable the Guard",
        changes: onlyIf(state.terms.guarded && !state.guardDisabled, tighter("guard", text)),
        notes: ["No payment passes until the mandate names another Guard, or none.", ENDS_APPROVALS],
      };
    }
    case "clearDeficit":
      return { title: "Clear a deficit", changes: deficitClearing(state, call.args[0]) };
    case "freeze":
      return { title: "Freeze", changes: freezing(state, sender) };
    case "unfreeze":
      return { title: "Unfreeze", changes: unfreezing(state, sender) };
    default:
      return describeRuleCalls(connection, state, sender, [call]);
  }
}

/** What `data` would change if `sender` sent it to the Covenant now. Anything but a change of rules or roles is refused. */
export async function describeCall(
  connection: Connection,
  state: State,
  sender: Address,
  data: Hex,
): Promise<Description> {
  const description = await describeKnown(withNames(connection, state), state, sender, data);
  if (description) return { notes: [], ...description };
  throw new InputError(
    "UNREADABLE_PROPOSAL",
    `The call ${data.slice(0, 10)}… is not a change of rules or roles in its usual encoding. Do not vote for it; propose the change again.`,
  );
}
