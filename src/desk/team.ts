import type { Hex } from "viem";
import type { DeskIntent } from "./api.ts";
import type { BasketRequest, Guard } from "./guard/guard.ts";
import type { Payer } from "./chain.ts";
import type { OfferBook } from "./offers/market.ts";
import type { Offer } from "./offers/snapshot.ts";
import { sourcesOf } from "./sources/index.ts";
import { gather, type Setting, type Wanted } from "./sources/source.ts";
import { createToolRights, type Tool } from "./rights.ts";

/** The three agents are siblings: the one that reads sellers' text cannot pay, and the one that pays cannot search. */
const ROLES = {
  researcher: ["search", "read"],
  coordinator: ["assess", "sign"],
  payer: ["pay"],
} as const satisfies Record<string, Tool[]>;

export async function createTeam(market: OfferBook, guard: Guard, payer: Payer) {
  const rights = await createToolRights();

  /** Every agent has the same tools. Its token decides, at each call, which of them work. */
  function agent(role: keyof typeof ROLES) {
    const token = rights.narrow(rights.root, ROLES[role]);
    const tool =
      <Input extends unknown[], Output>(name: Tool, run: (...input: Input) => Output) =>
      (...input: Input): Output => {
        rights.require(token, name);
        return run(...input);
      };
    return {
      search: tool("search", (items: string[]) => items.flatMap((item) => market.offersFor(item).map(({ id }) => id))),
      gather: tool("search", (wanted: Wanted, setting: Omit<Setting, "signal">) =>
        gather(sourcesOf(market), wanted, setting),
      ),
      read: tool("read", (ids: string[]) => ids.flatMap((id) => market.offer(id) ?? [])),
      assess: tool("assess", (ids: string[], found?: Offer[]) => guard.assess(ids, found)),
      check: tool("assess", (basket: BasketRequest) => guard.checkBasket(basket)),
      sign: tool("sign", (basket: BasketRequest) => guard.signBasket(basket)),
      pay: tool("pay", (intent: DeskIntent, guardPass: Hex | null) => payer.submit(intent, guardPass)),
      reject: tool("pay", async (hash: Hex, note: string) => {
        if (!payer.reject) throw new Error("This Desk's payer cannot reject.");
        await payer.reject(hash, note);
      }),
    };
  }

  return { researcher: agent("researcher"), coordinator: agent("coordinator"), payer: agent("payer") };
}

export type Team = Awaited<ReturnType<typeof createTeam>>;
