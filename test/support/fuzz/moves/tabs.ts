// What sellers ask of a tab, and its closing. The ledger then shows where its money went: invariant 10.
import { type Address, encodeAbiParameters, numberToHex, parseAbiParameters, zeroAddress } from "viem";
import { amountFor, max, min, usdOf } from "../../../../src/core/amounts.ts";
import { tabCallTypedData } from "../../../../src/core/intent.ts";
import { isOpen } from "../../../../src/model/calendar.ts";
import { mayPay, mayUse } from "../../../../src/model/decide.ts";
import {
  hasRight,
  isRevoked,
  isStablecoin,
  limitsOf,
  mandateOf,
  type Tab,
  termsInForce,
  tokenOf,
} from "../../../../src/model/state.ts";
import { creditFor, isLive } from "../../../../src/model/tabs.ts";
import { calls } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { KEYS, SIGNERS, SINK, STRANGERS } from "../stage.ts";
import type { World } from "../world.ts";
import { senderFor } from "./roles.ts";
import { messageOf, SCHEMES, type Transfer } from "./transfers.ts";

const TAB_CALL = parseAbiParameters("(uint8, uint256, uint256, uint256, bytes32, address, address, bytes)");

const recentTab = ({ state }: World, dice: Dice): [Address, Tab] | undefined =>
  state.tabs.size > 0 ? dice.pick([...state.tabs].slice(dice.percent(80) ? -1 : -4)) : undefined;

/** Whatever would stop a payment of any size stops a tab. */
function isWorking({ state, ledger, now }: World, tab: Tab): boolean {
  const { grant, token, payee } = tab;
  const [terms, mandate, funds] = [termsInForce(state, grant), mandateOf(state), ledger.fundsOf(token)];
  return (
    isLive(tab, now) &&
    !isRevoked(grant) &&
    !(state.frozenByOwner || state.frozenByGuardian || state.disabledGuards.has(mandate.guard)) &&
    now < Math.min(mandate.expiry, terms.expiry) &&
    hasRight(terms, "pay") &&
    isOpen(state.conditions.zone, state.conditions.openHours, now) &&
    mayPay(state, grant, payee) &&
    mayUse(state, grant, token) &&
    isStablecoin(state, token) &&
    state.latched.size === 0 &&
    funds.balance >= funds.book
  );
}

function mostForCall({ state, approvedFunding }: World, address: Address, { grant, payee }: Tab): bigint {
  const [limits, { unlisted, unlistedPerPayment }] = [limitsOf(state), state.conditions];
  const isListed = mandateOf(state).payees.includes(payee);
  const unasked = isListed || unlisted === "allowed" ? limits.approvalAbove : 0n;
  const caps = [limits.perAction, termsInForce(state, grant).perAction, ...(isListed ? [] : [unlistedPerPayment])];
  const funding = approvedFunding.get(address);
  const isCurrent = funding?.version === state.version && funding.roster === state.approvers.roster;
  return min(max(unasked, isCurrent ? funding.usd : 0n), ...caps);
}

/** A seller's draw, which now and then names another recipient or spender, or is signed by another key. */
async function draw(world: World, dice: Dice, scheme: Transfer["scheme"]): Promise<void> {
  const { state, stage, ledger, now } = world;
  const [from, tab] = recentTab(world, dice) ?? [];
  if (!from || !tab) return;
  const { token, payee } = tab;
  const [{ decimals }, balance, most] = [
    tokenOf(state, token),
    ledger.balanceOf(token, from),
    mostForCall(world, from, tab),
  ];
  const amount = dice.mostly(dice.upTo(balance / 3n), 25, [
    dice.around(balance),
    dice.around(amountFor(most, decimals)),
  ]);
  const to = dice.mostly(payee, 20, [SINK, tab.grant.terms.key, dice.pick(STRANGERS)]);
  const key = dice.mostly(tab.grant.terms.key, 10, KEYS);
  const nonce = numberToHex(dice.upTo(2n ** 255n), { size: 32 });
  const byPermit2 = scheme !== "eip3009";
  const spender = byPermit2
    ? dice.mostly(dice.pick(state.spenders) ?? stage.router, 15, [stage.router, stage.multicall, tab.grant.terms.key])
    : zeroAddress;
  const facilitator = scheme === "upto" ? dice.pick(KEYS) : zeroAddress;
  const value = scheme === "upto" ? dice.mostly(dice.upTo(amount), 30, [amount, amount + 1n]) : amount;
  const deadline = BigInt(now + 60);

  const { digest, callWith } = messageOf({
    scheme,
    token,
    from,
    to,
    amount,
    value,
    deadline,
    nonce,
    spender,
    facilitator,
  });
  const signed = await SIGNERS.get(key)!.signTypedData(tabCallTypedData(state.domain, { tab: from, digest }));
  const signature = encodeAbiParameters(TAB_CALL, [
    [SCHEMES.indexOf(scheme), amount, 0n, deadline, nonce, spender, facilitator, signed],
  ]);
  const faults = {
    "another recipient": to !== payee,
    "another key": key !== tab.grant.terms.key,
    stopped: !isWorking(world, tab),
    "over the cap": usdOf(amount, decimals) > most,
    "over the balance": value > balance,
    "over what was signed": value > amount,
    "unlisted spender": byPermit2 && !state.spenders.includes(spender),
    "no allowance": byPermit2 && value > 0n && !world.permitted.has(from),
  };
  const objections = Object.entries(faults).flatMap(([name, holds]) => (holds ? name : []));
  const sender = byPermit2 ? spender : dice.pick(KEYS);
  if (await world.send({ from: sender, ...callWith(signature) }, objections)) ledger.move(token, from, to, value);
  if (objections.length <= 1) world.tally.add(`${byPermit2 ? "permit2" : "tab"}/${objections[0] ?? "paid"}`);
}

export const call = (world: World, dice: Dice) => draw(world, dice, "eip3009");

export const callByPermit2 = (world: World, dice: Dice) => draw(world, dice, dice.pick(["exact", "upto"]));

export async function close(world: World, dice: Dice): Promise<void> {
  const { state, ledger } = world;
  const [address, tab] = recentTab(world, dice) ?? [];
  if (!address || !tab) return;
  const [by] = senderFor(dice, state.roles.owner, tab.grant.terms.key, dice.pick(KEYS));
  const returned = ledger.balanceOf(tab.token, address);
  const entry = { kind: "TabClosed", tab: address, by, returned, usd: creditFor(state, tab, returned) } as const;
  world.touched = { tokens: [tab.token], grant: tab.grant.id };
  if (await world.write(by, calls.covenant.closeTab(address), entry)) ledger.bookReturn(tab.token, address, returned);
}

/** A key is refused as a spender. */
export async function setSpenders(world: World, dice: Dice): Promise<void> {
  const { stage, state } = world;
  const spenders = [...dice.some([stage.router, stage.multicall], 60), ...dice.some([SINK], 15)];
  const [from, refused] = senderFor(dice, state.roles.owner);
  const data = calls.covenant.setSpenders(spenders);
  await world.write(from, data, { kind: "SpendersSet", spenders }, refused || spenders.includes(SINK));
}
