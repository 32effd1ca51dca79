import type { Address, Hex } from "viem";
import type { Call, Signer } from "../chain/signer.ts";
import { transact } from "../chain/transact.ts";
import { compareAddresses } from "../core/address.ts";
import { dollars, min, parseUsd } from "../core/amounts.ts";
import { BOUNDS } from "../core/bounds.ts";
import { InputError, RefusedError } from "../core/errors.ts";
import { type GrantTerms, RIGHTS } from "../core/terms.ts";
import { plural } from "../core/text.ts";
import { type Connection, covenantCall } from "./connection.ts";
import { entriesOf } from "./entries.ts";
import { resolveAccount, resolveTokenAddress } from "./names.ts";
import { readState } from "./state.ts";

export const GRANT_RIGHTS = ["pay", "trade", "delegate"] as const;
export type GrantRight = (typeof GRANT_RIGHTS)[number];

export interface Grant extends GrantTerms {
  id: number;
  /** Zero for a root. */
  parent: number;
  /** By it and all below it. */
  spent: bigint;
  /** The least budget that it or any ancestor has left. */
  room: bigint;
  /** It or an ancestor is revoked. */
  revoked: boolean;
  /** The lowest free nonce that is also the cheapest to mark. */
  nextNonce: number;
}

const NONCES_PER_WORD = 64;
const GRANTS_PER_PAGE = 50;
/** Any agent that may delegate can make grants without end, so whatever must finish reads only the first so many. */
export const GRANTS_READ = 2_000;

async function readOne({ read }: Connection, id: number): Promise<Grant> {
  const [{ nonceWord, nonceBits, ...grant }, payees, tokens] = await read.grantOf([id]);
  let bit = 0;
  while ((nonceBits >> BigInt(bit)) & 1n) bit++;
  return {
    ...grant,
    id,
    payees,
    tokens,
    room: grant.budget - grant.spent,
    nextNonce: nonceWord * NONCES_PER_WORD + bit,
  };
}

const under = (grant: Grant, parent: Grant | undefined): Grant =>
  parent ? { ...grant, room: min(grant.room, parent.room), revoked: grant.revoked || parent.revoked } : grant;

export async function readGrant(connection: Connection, id: number): Promise<Grant> {
  const grant = await readOne(connection, id);
  if (grant.expiry === 0) throw new InputError("UNKNOWN_GRANT", `There is no grant ${id}. \`grant tree\` lists them.`);
  return grant.parent === 0 ? grant : under(grant, await readGrant(connection, grant.parent));
}

/** Every grant ever issued, or the first `most`, by id. A parent comes before its children. */
export async function readGrants(connection: Connection, most = Infinity): Promise<Grant[]> {
  const grantCount = Math.min((await connection.read.status()).grantCount, most);
  const grants: Grant[] = [];
  while (grants.length < grantCount) {
    const length = Math.min(GRANTS_PER_PAGE, grantCount - grants.length);
    const page = await Promise.all(
      Array.from({ length }, (_, index) => readOne(connection, grants.length + index + 1)),
    );
    for (const grant of page) grants.push(under(grant, grants[grant.parent - 1]));
  }
  return grants;
}

/**
 * The grant that a key acts under where none is named: its newest root, or else its oldest delegated grant, so that
 * another agent cannot divert it by delegating to it. One that is live is preferred to one that has expired.
 */
export async function grantOfKey(connection: Connection, key: Address, now: number): Promise<Grant> {
  const known = await readGrants(connection, GRANTS_READ);
  const held = known.filter((grant) => grant.key === key && !grant.revoked);
  const choose = (grants: Grant[]) => grants.findLast(({ parent }) => parent === 0) ?? grants[0];
  const grant = choose(held.filter(({ expiry }) => now < expiry)) ?? choose(held);
  if (grant) return grant;
  if (known.length === GRANTS_READ) {
    throw new InputError(
      "GRANT_NOT_NAMED",
      `${key} holds none of the first ${plural(GRANTS_READ, "grant")}. Name its grant with --grant.`,
    );
  }
  throw new RefusedError("NOT_AGENT", `NotAgent: ${key} holds no grant, or a revoked one. Ask the owner for a grant.`);
}

/** Whatever is left out is as wide as the parent, or for a root as the mandate. */
export interface GrantRequest {
  /** An address, or a name from the deployment. */
  key: string;
  /** The grant to delegate from. Left out, this is a root grant, which the owner issues. */
  parent?: number;
  budgetUsd?: string;
  perActionUsd?: string;
  /** Unix seconds. */
  expiry?: number;
  /** By default it may pay and trade, as far as the parent may, and not delegate. */
  rights?: readonly GrantRight[];
  payees?: readonly string[];
  tokens?: readonly string[];
}

function grantDollars(text: string): bigint {
  const usd = parseUsd(text);
  if (usd > BOUNDS.usd)
    throw new InputError("BAD_AMOUNT", `A grant's limit may be ${dollars(BOUNDS.usd)} at most. Lower it.`);
  return usd;
}

export async function grantCall(connection: Connection, request: GrantRequest): Promise<Required<Call>> {
  const state = await readState(connection);
  const { limits, terms } = state;
  const parent = request.parent === undefined ? undefined : await readGrant(connection, request.parent);
  if (!parent && terms.expiry <= state.now && !(request.budgetUsd && request.expiry)) {
    throw new InputError(
      "NO_MANDATE",
      "No mandate is in force to take a budget and expiry from. Apply one first, or give both.",
    );
  }
  const widest = parent ?? {
    budget: limits.total,
    perAction: terms.expiry === 0 ? BOUNDS.usd : limits.perAction,
    expiry: terms.expiry,
    rights: RIGHTS.pay | RIGHTS.trade | RIGHTS.anyPayee | RIGHTS.anyToken,
    payees: [],
    tokens: [],
  };

  const sorted = (addresses: Address[]) => [...new Set(addresses)].toSorted(compareAddresses);
  const payees = request.payees && sorted(request.payees.map((name) => resolveAccount(connection, name, "payee")));
  const tokens = request.tokens && sorted(request.tokens.map((name) => resolveTokenAddress(connection, state, name)));
  const actions = request.rights?.reduce((bits, right) => bits | RIGHTS[right], 0);
  const reach = widest.rights & ((payees ? 0 : RIGHTS.anyPayee) | (tokens ? 0 : RIGHTS.anyToken));
  const budget = request.budgetUsd === undefined ? widest.budget : grantDollars(request.budgetUsd);
  return covenantCall(connection, "issueGrant", [
    request.parent ?? 0,
    {
      key: resolveAccount(connection, request.key),
      budget,
      perAction:
        request.perActionUsd === undefined ? min(widest.perAction, budget) : grantDollars(request.perActionUsd),
      expiry: request.expiry ?? widest.expiry,
      rights: (actions ?? widest.rights & (RIGHTS.pay | RIGHTS.trade)) | reach,
      payees: payees ?? widest.payees,
      tokens: tokens ?? widest.tokens,
    },
  ]);
}

/**
 * Issues a root grant as the owner, or with `parent` delegates as that grant's key.
 *
 * @example await issueGrant(covenant, agent, { parent: 1, key: helper, budgetUsd: "50", payees: ["vendor-01"] });
 */
export async function issueGrant(
  connection: Connection,
  signer: Signer,
  request: GrantRequest,
): Promise<{ id: number; tx: Hex }> {
  const receipt = await transact(connection.node, signer, await grantCall(connection, request));
  const issued = entriesOf(connection, receipt.logs).find((entry) => entry.kind === "GrantIssued");
  if (!issued) throw new Error(`Transaction ${receipt.transactionHash} recorded no grant.`);
  return { id: issued.id, tx: issued.tx };
}
