import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Connection } from "../../client/covenant/connection.ts";
import { GRANT_RIGHTS, readGrant } from "../../client/grant/grants.ts";
import { formatUsd, min, parseUsd } from "../../core/amounts.ts";
import { InputError, RefusedError } from "../../core/errors.ts";
import { addressSchema, checked } from "../../core/schemas.ts";
import { RIGHTS } from "../../core/terms.ts";
import { listOf, quote } from "../../core/text.ts";
import { DAY } from "../../core/time.ts";
import { createAdvisers, type Model } from "../advisers.ts";
import { adviceSchema, newRequestSchema, usdSchema } from "../api.ts";
import { pickBasket } from "../coordinator.ts";
import { stablecoinNamed, usualCoin } from "../guard/basket-rules.ts";
import type { Guard } from "../guard/guard.ts";
import type { Terms } from "../guard/terms.ts";
import type { DeskChain } from "../chain.ts";
import { readRequest } from "../list/parse.ts";
import type { OfferBook } from "../offers/market.ts";
import { type Bounds, checkPlan, nodeSchema, nodesOf, PLAN_LIMITS, split } from "./tree.ts";

const fanOutSchema = z.int().min(2).max(PLAN_LIMITS.fanOut);

/** `budgetUsd` is the ceiling. */
const planRequestSchema = newRequestSchema.extend({
  /** By default the cap on one action, which gives the fewest grants. */
  floorUsd: usdSchema.optional(),
  fanOut: fanOutSchema.default(3),
  days: z.int().min(1).max(366).default(7),
});

export const planSchema = z.strictObject({
  version: z.literal(1, "This release reads version 1"),
  id: z.string().regex(/^[0-9a-f]{12}$/),
  chainId: z.int(),
  covenant: addressSchema,
  /** The grant that the tree hangs from. */
  parent: z.uint32(),
  list: z.string(),
  unmatched: z.array(z.string()),
  unfilled: z.array(z.string()),
  token: addressSchema,
  ceilingUsd: usdSchema,
  floorUsd: usdSchema,
  fanOut: fanOutSchema,
  advice: adviceSchema,
  root: nodeSchema,
});

export type PlanRequest = z.input<typeof planRequestSchema>;
export type Plan = z.output<typeof planSchema>;

const depthOf = async (connection: Connection, id: number): Promise<number> =>
  id === 0 ? 0 : 1 + (await depthOf(connection, (await readGrant(connection, id)).parent));

/** The bounds that come from the chain, and how much the grant has left. */
export async function boundsUnder(connection: Connection, id: number, terms: Terms) {
  const grant = await readGrant(connection, id);
  const parent = {
    depth: await depthOf(connection, id),
    expiry: grant.expiry,
    rights: GRANT_RIGHTS.filter((right) => !grant.revoked && grant.rights & RIGHTS[right]),
    payees: grant.rights & RIGHTS.anyPayee ? null : grant.payees,
  };
  const { now, payeesPerPayment, perActionUsd } = terms;
  return { parent, now, payeesPerPayment, perActionUsd: min(perActionUsd, grant.perAction), room: grant.room };
}

export function requireSound(root: Plan["root"], bounds: Bounds): void {
  const faults = checkPlan(root, bounds)
    .slice(0, 3)
    .map(({ bound, node, message }) => `${bound} at ${node} (${message})`);
  if (faults.length > 0)
    throw new RefusedError(
      "PLAN_OUT_OF_BOUNDS",
      `The plan breaks its bounds, so no grant was issued: ${listOf(faults)}.`,
    );
}

/** Prices a list from offers that the Guard allows outright, and splits it. It sends nothing. */
export async function makePlan(
  {
    market,
    ledger,
    guard,
    grant,
    model,
  }: { market: OfferBook; ledger: DeskChain; guard: Guard; grant: number; model?: Model },
  input: PlanRequest,
): Promise<Plan> {
  const request = checked(planRequestSchema, input, "The request");
  const { list, budgetUsd, avoid, needs, unmatched } = readRequest(request, market);
  if (needs.length === 0)
    throw new InputError(
      "BAD_LIST",
      `Nothing in ${quote(list)} is in the catalogue. covenant desk catalogue shows it.`,
    );
  const offers = market.itemsOf(needs.map(({ item }) => item)).flatMap(({ id }) => market.offersFor(id));
  const [{ verdicts }, terms] = await Promise.all([guard.assess(offers.map(({ id }) => id)), ledger.terms()]);
  const token = request.token ?? usualCoin(terms);
  const coin = stablecoinNamed(token, terms);
  if (!coin)
    throw new InputError(
      "UNKNOWN_TOKEN",
      `${quote(token)} is not one of the mandate's stablecoins. Name one with --token.`,
    );

  const allowed = verdicts.filter(({ verdict }) => verdict === "ALLOW");
  const { lines, unfilled } = pickBasket(needs, { offers, verdicts: allowed, avoid, declined: [] }, needs.length);
  if (!lines?.length)
    throw new RefusedError(
      "NOTHING_ALLOWED",
      `The Guard allows no offer for ${listOf(unfilled)} outright. covenant guard assess says why.`,
    );

  const { room, ...onChain } = await boundsUnder(ledger.connection, grant, terms);
  const ceilingUsd = budgetUsd === null ? room : min(parseUsd(budgetUsd), room);
  const floorUsd = request.floorUsd === undefined ? onChain.perActionUsd : parseUsd(request.floorUsd);
  const bounds = { ...onChain, ceilingUsd, floorUsd, fanOut: request.fanOut };
  const expiry = Math.min(terms.now + request.days * DAY, onChain.parent.expiry);
  const root = split(lines, ({ offer }) => market.offer(offer)?.quantity ?? 1, bounds, expiry);
  requireSound(root, bounds);

  const { chainId, covenant } = ledger.connection;
  const summary = {
    lines,
    totalUsd: root.budgetUsd,
    grants: nodesOf(root).length,
    days: request.days,
    leftOut: [...unmatched, ...unfilled],
  };
  return {
    version: 1,
    id: randomBytes(6).toString("hex"),
    chainId,
    covenant,
    parent: grant,
    list,
    unmatched,
    unfilled,
    token: coin.address,
    ceilingUsd: formatUsd(ceilingUsd),
    floorUsd: formatUsd(floorUsd),
    fanOut: request.fanOut,
    advice: await createAdvisers(model).critique({
      ownersList: list,
      ceilingUsd: formatUsd(ceilingUsd),
      plan: summary,
    }),
    root,
  };
}
