// Opening or topping up a tab: by how much, and the decision on it.
import { type Address, formatUnits, zeroAddress } from "viem";
import type { Signer } from "../../chain/signer.ts";
import { amountFor, max, min, roomUnder } from "../../core/amounts.ts";
import { isPayment } from "../../core/intent.ts";
import { outcomeOf } from "../../core/reasons.ts";
import type { Connection } from "../covenant/connection.ts";
import { readState } from "../covenant/state.ts";
import { lifetimeRoom, maxUsd } from "../decision/advice.ts";
import { balanceOf, type Case, drawsOf, usdDown } from "../decision/case.ts";
import type { Decision } from "../decision/decision.ts";
import { readGrant } from "../grant/grants.ts";
import { readHolds } from "../hold/holds.ts";
import { buildPayment } from "../intent/build.ts";
import { pay, type PayOptions, submit } from "../intent/send.ts";
import { verdictOn } from "../intent/submit.ts";
import { leftOf } from "../mandate/budgets.ts";
import type { Tab } from "./tabs.ts";

/** Amounts are in the token's base units. */
export interface Funding {
  grant: number;
  payee: Address;
  token: Address;
  decimals: number;
  /** Of one call. */
  price: bigint;
  /** The least that lets the call through. */
  need: bigint;
  /** Absent for a new one. */
  tab?: Tab;
}

const FIRST_CALLS = 10n;

/**
 * Ten calls' worth, and twice as much each time, as far as would pass. Beyond the need it takes no more than half of
 * what is left of any limit, so that money idle on one tab does not starve the next seller.
 */
function amountOf(facts: Case, { price, need, decimals, tab }: Funding): bigint {
  const { state } = facts;
  const room = min(
    roomUnder(state.limits.perDay, state.usage.dayUsd),
    lifetimeRoom(facts),
    usdDown(balanceOf(facts), decimals),
    ...drawsOf(facts).map(({ budget }) => leftOf(budget)),
  );
  // An unlisted payee that waits for approval whatever the amount is asked about once, and not for each call.
  const unlisted = state.conditions.unlisted === "held" ? "allowed" : state.conditions.unlisted;
  const allowed = maxUsd({ ...facts, state: { ...state, conditions: { ...state.conditions, unlisted } } });
  const most = min(
    amountFor(tab?.chargedUsd ?? 0n, decimals) + FIRST_CALLS * price,
    amountFor(allowed, decimals),
    (amountFor(room, decimals) + need) / 2n,
  );
  return need + (max(most - need, 0n) / price) * price;
}

/** The funding that is held already, and would let this call through. */
async function heldFunding(connection: Connection, facts: Case, { grant, payee, token, need, tab }: Funding) {
  const holds = await readHolds(connection, facts.state);
  const fitting = holds.flatMap(({ entry: { intent, tx }, approvedUntil }) => {
    if (!isPayment(intent) || intent.header.grant !== grant || intent.token !== token) return [];
    const isForTab = intent.tab === zeroAddress || (tab && intent.tab === tab.address);
    const isEnough = intent.payouts.some((payout) => payout.payee === payee && payout.amount >= need);
    return isForTab && isEnough ? { intent, tx, approvedUntil } : [];
  });
  return fitting.find(({ approvedUntil }) => approvedUntil) ?? fitting[0];
}

/** One that would be denied asks for the need alone, so that the record shows what the call would have cost. */
export async function fundTab(
  connection: Connection,
  agent: Signer,
  funding: Funding,
  options: PayOptions,
): Promise<Decision> {
  const { payee, token, decimals, need } = funding;
  const requestFor = (amount: bigint) => ({
    payouts: [{ payee, usd: formatUnits(amount, decimals) }],
    token,
    grant: funding.grant,
    tab: funding.tab?.address ?? zeroAddress,
  });
  const [state, grant, intent] = await Promise.all([
    readState(connection),
    readGrant(connection, funding.grant),
    buildPayment(connection, agent.address, requestFor(need)),
  ]);
  const { reasons, usd } = await verdictOn(connection, { intent });
  const outcome = outcomeOf(reasons.filter((reason) => !options.guard || reason !== "GuardSignatureInvalid"));
  const facts: Case = { connection, state, grant, intent, reasons: [], usd };

  const held = outcome === "held" ? await heldFunding(connection, facts, funding) : undefined;
  if (!held) return pay(connection, agent, requestFor(outcome === "denied" ? need : amountOf(facts, funding)), options);
  const submission = { intent: held.intent, guardPass: await options.guard?.(held.intent) };
  const decision = await submit(connection, agent, submission, options);
  return decision.outcome === "held" ? { tx: held.tx, ...decision } : decision;
}
