import type { Signer } from "../../chain/signer.ts";
import { type DeskRequest, hasEnded, type NewRequest } from "../api.ts";
import { paidLines } from "../basket.ts";
import { createDesk, type Desk, type DeskOptions } from "../desk.ts";
import { payerOf } from "../chain.ts";
import type { OfferBook } from "../offers/market.ts";
import { attend, type Owner } from "../owner.ts";
import type { Issued } from "./issue.ts";
import type { Plan } from "./plan.ts";
import type { PlanNode } from "./tree.ts";

export type Purchase = { node: string; grant: number; request: DeskRequest };

/** A leaf's share as a request to the Desk, held to the leaf's budget and vendors. */
function requestOf({ lines, budgetUsd }: PlanNode, { token }: Plan, market: OfferBook): NewRequest {
  const phrases = lines.map(({ item, quantity, periods }) => {
    const period = market.itemsOf([item])[0]?.period;
    return `${quantity} ${item}${period ? ` for ${periods} ${period}` : ""}`;
  });
  const rivals = lines.flatMap(({ item }) => market.offersFor(item)).flatMap(({ seller }) => seller ?? []);
  return {
    list: phrases.join(", "),
    budgetUsd,
    token,
    avoid: [...new Set(rivals)].filter((seller) => !lines.some(({ vendor }) => vendor === seller)),
  };
}

/** A leaf's open or paid request. One that ended with nothing paid, as on the daily cap, gives way to a new one. */
async function requestAt(desk: Desk, name: string, asked: () => NewRequest): Promise<DeskRequest> {
  for (let attempt = 1; ; attempt++) {
    const key = `${name} ${attempt}`;
    const request = desk.withKey(key) ?? (await desk.open(asked(), key));
    if (!hasEnded(request.state) || paidLines(request).length > 0) return request;
  }
}

/**
 * Has each leaf buy its share through the Desk, under its own grant. Leaves sign, and `relayer` sends. Called again, it
 * buys only what is missing.
 */
export async function buyPlan(
  team: Omit<DeskOptions, "payer">,
  plan: Plan,
  issued: readonly Issued[],
  { relayer, owner, onBought }: { relayer: Signer; owner: Owner; onBought?: (purchase: Purchase) => void },
): Promise<Purchase[]> {
  const purchases: Purchase[] = [];
  // A plan is priced from the imported table, and its grants name that table's vendors.
  const market = { ...team.market, sources: [] };
  for (const { node, grant, key } of issued.filter(({ node }) => node.lines.length > 0)) {
    const desk = await createDesk({ ...team, market, payer: payerOf(team.ledger.connection, key, { grant, relayer }) });
    try {
      const { id } = await requestAt(desk, `plan ${plan.id} ${node.id}`, () => requestOf(node, plan, team.market));
      const purchase = { node: node.id, grant, request: await attend(desk, id, owner) };
      purchases.push(purchase);
      onBought?.(purchase);
    } finally {
      await desk.close();
    }
  }
  return purchases;
}
