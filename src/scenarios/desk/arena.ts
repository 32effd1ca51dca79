// The Desk on the sandbox, for the demo and the attacks.
import { toHex } from "viem";
import { covenantCall, send } from "../../client/covenant/connection.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { DeskRequest } from "../../desk/api.ts";
import { createDesk, type Desk, type DeskOptions } from "../../desk/desk.ts";
import { createGuard } from "../../desk/guard/guard.ts";
import { deskChainOf, payerOf } from "../../desk/chain.ts";
import { readSnapshot, SAMPLE } from "../../desk/offers/folder.ts";
import { type OfferBook, marketOf } from "../../desk/offers/market.ts";
import type { Offer } from "../../desk/offers/snapshot.ts";
import { agreeableOwner, attend } from "../../desk/owner.ts";
import { RULES_HASH } from "../../core/guard-rules.ts";

export const LIST = "two VPS (2 vCPU, 4 GB) for one month, a .com domain for a year and 1 TB of object storage";

/** Names the sandbox's Guard in the mandate, and has the contract hold every payment for the owner. */
export async function setLocks(sandbox: Sandbox): Promise<void> {
  const { connection } = sandbox;
  const mandate = await connection.read.mandate();
  const locks = { guard: sandbox.as("guard").address, guardRules: RULES_HASH };
  const limits = { ...mandate.limits, approvalAbove: 0n };
  await send(
    connection,
    sandbox.as("owner"),
    covenantCall(connection, "setMandate", [{ ...mandate, ...locks, limits }]),
  );
}

/** The synthetic sample, with its offers changed. */
export async function sampleMarket(change = (offers: Offer[]) => offers): Promise<OfferBook> {
  const sample = await readSnapshot(SAMPLE);
  return marketOf({ ...sample, offers: change(sample.offers) });
}

export const withoutText = (offers: Offer[]): Offer[] => offers.map((offer) => ({ ...offer, text: "" }));

/** A Desk that keeps nothing. Unless it is given others, it has the sample's offers and a Guard in this process. */
export async function sandboxDesk(sandbox: Sandbox, options: Partial<DeskOptions> = {}): Promise<Desk> {
  const { market = await sampleMarket(), ledger = deskChainOf(sandbox.connection) } = options;
  return createDesk({
    market,
    ledger,
    guard: createGuard(market, ledger, sandbox.as("guard")),
    payer: payerOf(sandbox.connection, sandbox.as("agent")),
    database: ":memory:",
    evidenceKey: toHex(crypto.getRandomValues(new Uint8Array(32))),
    ...options,
  });
}

/** Buys a list for an owner who agrees to whatever the Desk puts forward. */
export const buy = async (sandbox: Sandbox, desk: Desk, list = LIST): Promise<DeskRequest> =>
  attend(desk, (await desk.open({ list })).id, agreeableOwner(sandbox.as("owner")));
