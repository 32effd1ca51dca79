// Intents that would pass, with each field now and then at, or just past, the edge of a rule.
import { type Address, numberToHex, zeroAddress, zeroHash } from "viem";
import { compareAddresses } from "../../../../src/core/address.ts";
import { amountFor, BPS, divideUp, max, min, PAR, roomUnder, sum, usdOf } from "../../../../src/core/amounts.ts";
import { BOUNDS } from "../../../../src/core/bounds.ts";
import { type Header, type Intent, isPayment, type Payment, type Trade } from "../../../../src/core/intent.ts";
import type { GrantTerms } from "../../../../src/core/terms.ts";
import { DAY, HOUR, MINUTE } from "../../../../src/core/time.ts";
import { budgetsOn, buyCharge, type Charge, commonCharges, payoutCharges } from "../../../../src/model/budgets.ts";
import { boundsOf, pendingUsdOf } from "../../../../src/model/market.ts";
import {
  commitsOf,
  type Grant,
  hasRight,
  isListed,
  isRevoked,
  limitsOf,
  mandateOf,
  reachesPayee,
  reachesToken,
  termsInForce,
  usageOf,
} from "../../../../src/model/state.ts";
import { calls } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { IDLE_ROUTER, PAYEES, SINK, type StagedToken, STRANGERS } from "../stage.ts";
import { submit, sumsOf, TOO_LITTLE_GAS } from "../submit.ts";
import type { World } from "../world.ts";
import { approveIntent } from "./holds.ts";
import { setMandate, straysOf } from "./rules.ts";
import { cancel } from "./wallet.ts";

/** The chance, in percent, of each mistake in an ordinary intent. */
const FAULTS = 1.5;
const BAD_AMOUNTS = [0n, BOUNDS.amount - 1n, BOUNDS.amount, 2n ** 255n, 2n ** 256n - 1n];

export const liveGrants = ({ state, now }: World): Grant[] =>
  [...state.grants.values()].filter((grant) => now < termsInForce(state, grant).expiry && !isRevoked(grant));

/** One that suits, usually, and otherwise any. */
function choose<T>(dice: Dice, faults: number, all: readonly T[], suits: (item: T) => boolean): T {
  const suitable = all.filter(suits);
  return dice.pick(suitable.length > 0 && !dice.percent(faults) ? suitable : all);
}

function grantFor(world: World, dice: Dice, faults: number, suits: (terms: GrantTerms) => boolean): Grant {
  const usable = (grant: Grant) => {
    const terms = termsInForce(world.state, grant);
    return world.now < terms.expiry && !isRevoked(grant) && grant.spent < terms.budget && suits(terms);
  };
  return choose(dice, 4 * faults, [...world.state.grants.values()], usable);
}

function headerFor(world: World, dice: Dice, faults: number, grant: Grant): Header {
  const { state, now, nextNonces } = world;
  const next = nextNonces.get(grant.id) ?? dice.pick([0, 0, 60]);
  nextNonces.set(grant.id, next + 1);
  const odd = [dice.below(next + 1), Math.max(next - 1, 0), next + 64, next + 256, 2 ** 32 - 1, dice.below(2 ** 32)];
  const deadline = dice.mostly(now + dice.pick([1, 300, 600, 601, HOUR, 3 * DAY, 3 * DAY]), faults, [0, now - 1, now]);
  return {
    grant: dice.mostly(grant.id, faults / 4, [0, state.grants.size + 1]),
    nonce: dice.mostly(next, 4 * faults, odd),
    deadline: dice.mostly(deadline, faults, [2 ** 32 - 1]),
    mandateVersion: dice.mostly(state.version, faults, [state.version - 1, state.version + 1]),
    evidence: dice.percent(50) ? zeroHash : numberToHex(dice.upTo(2n ** 255n), { size: 32 }),
  };
}

const roomsIn = ({ state, now }: World, charges: Charge[]): bigint[] =>
  charges.flatMap((charge) => budgetsOn(state, charge, now)).map(({ amount, spent }) => roomUnder(amount, spent));

function roomAboveReserve(world: World): bigint[] {
  const { reserve } = world.state.conditions;
  return reserve > 0n ? [roomUnder(sumsOf(world).stablecoinsUsd, reserve)] : [];
}

/** An amount well inside every limit, or at the edge of one. `rooms` are further limits, in dollars. */
function amountWithin(
  world: World,
  dice: Dice,
  faults: number,
  grant: Grant,
  unit: { decimals: number; price: bigint; balance: bigint },
  rooms: bigint[] = [],
): bigint {
  const limits = limitsOf(world.state);
  const { dayUsd, totalUsd, grantRoom } = usageOf(world.state, grant, world.now);
  const caps = [
    limits.perAction,
    termsInForce(world.state, grant).perAction,
    roomUnder(limits.perDay, dayUsd),
    roomUnder(limits.total, totalUsd),
    grantRoom,
    ...roomsIn(world, commonCharges(grant, 0n)),
    ...rooms,
  ];
  const edges = [unit.balance, ...caps.map((usd) => amountFor(usd, unit.decimals, unit.price))];
  const tightest = min(unit.balance, ...edges);
  if (dice.percent(faults)) return dice.pick(BAD_AMOUNTS);
  if (dice.percent(8 * faults)) return dice.around(tightest);
  if (dice.percent(5 * faults)) return dice.around(dice.pick(edges));
  if (dice.percent(5 * faults) && limits.approvalAbove <= BOUNDS.usd)
    return dice.around(amountFor(limits.approvalAbove, unit.decimals, unit.price));
  return dice.upTo(tightest / dice.pick(faults > 0 ? [4n, 30n, 1000n] : [1000n]));
}

const tokenFor = (world: World, dice: Dice, faults: number, grant: Grant, usual: StagedToken[]): StagedToken =>
  dice.mostly(
    choose(dice, faults, usual, ({ address }) => isListed(world.state, address) && reachesToken(grant.terms, address)),
    faults / 2,
    world.stage.tokens,
  );

function paymentFor(
  world: World,
  dice: Dice,
  faults: number,
  grant = grantFor(world, dice, faults, (terms) => hasRight(terms, "pay")),
): Payment {
  const header = headerFor(world, dice, faults, grant);
  const earlier = world.intents.slice(-20).filter(isPayment);
  if (earlier.length > 0 && dice.percent(6 * faults)) return { ...dice.pick(earlier), header };

  const mandate = mandateOf(world.state);
  const { address: token, decimals } = tokenFor(world, dice, faults, grant, world.stage.coins);
  const reachable = mandate.payees.filter((payee) => reachesPayee(grant.terms, payee));
  const { unlisted, unlistedPerPayment } = world.state.conditions;
  const others = dice.percent(unlisted === "denied" ? faults : 20 * faults)
    ? [...STRANGERS, ...dice.some(straysOf(world, dice), 12)]
    : [];
  const usual = reachable.length === 0 || dice.percent(2 * faults) ? PAYEES : reachable;
  const pool = [...new Set([...usual, ...others])].toSorted(compareAddresses);
  const most = mandate.payeesPerPayment;
  const size = Math.min(
    pool.length,
    dice.mostly(Math.min(dice.pick([1, 1, 1, 2, 3]), most || 1), 3 * faults, [most, most + 1]),
  );
  const start = dice.below(pool.length - size + 1);
  const sorted = pool.slice(start, start + size);
  const payees = dice.mostly<Address[]>(sorted, faults, [[], sorted.toReversed(), [...sorted, ...sorted.slice(-1)]]);

  const charges = payoutCharges(world.state, { token, payouts: payees.map((payee) => ({ payee, amount: 0n })) });
  const total = amountWithin(
    world,
    dice,
    faults,
    grant,
    { decimals, price: PAR, balance: world.ledger.balanceOf(token) },
    [
      ...roomsIn(world, charges),
      ...roomAboveReserve(world),
      ...(charges.at(-1)?.slice === "unlisted" ? [unlistedPerPayment] : []),
    ],
  );
  const amounts = payees
    .slice(1)
    .map(() => dice.mostly(dice.upTo(total / BigInt(payees.length)), faults / 2, BAD_AMOUNTS));
  amounts.push(max(total - sum(amounts), min(total, 1n)));
  const payouts = payees.map((payee, index) => ({ payee, amount: amounts[index] ?? 0n }));
  const isLabelled = !world.isPlain && dice.percent(world.state.conditions.requireReference ? 80 : 12);
  return { header, token, payouts, ...(isLabelled && textsFor(dice)) };
}

const SAME_REFS = ["INV-7", "inv-7", " Inv-7\t", "É", "é", "@[`{", "`{@["];
const ODD_REFS = [" ", "\uFEFFINV-7", "é".repeat(BOUNDS.refBytes / 2), "r".repeat(BOUNDS.refBytes + 1)];
const ODD_MEMOS = ["\uFEFF😀", "m".repeat(BOUNDS.noteBytes), "m".repeat(BOUNDS.noteBytes + 1)];

function textsFor(dice: Dice): Pick<Payment, "ref" | "memo"> {
  const ref = dice.mostly(dice.mostly(`No. ${dice.below(1e6)}`, 30, SAME_REFS), 8, ODD_REFS);
  const memo = dice.mostly("hosting", 10, ODD_MEMOS);
  return dice.pick([{ ref }, { ref }, { ref, memo }, { ref, memo }, { memo }]);
}

function tradeFor(world: World, dice: Dice, faults: number, fromWallet: boolean, buys = dice.percent(60)): Trade {
  const { state, stage, ledger, now } = world;
  const { wallet, oracle } = state.roles;
  const grant = grantFor(
    world,
    dice,
    faults,
    (terms) => hasRight(terms, "trade") && (!fromWallet || terms.key === wallet),
  );
  const coin = tokenFor(world, dice, faults, grant, stage.coins);
  const stock = tokenFor(world, dice, faults, grant, stage.stocks);
  const [input, output] = buys ? [coin, stock] : [stock, coin];
  const quote = ledger.quoteOf(oracle, stock.address);
  const price = quote.price || PAR;
  const draft: Trade = {
    header: headerFor(world, dice, faults, grant),
    fromWallet,
    tokenIn: input.address,
    tokenOut: output.address,
    amountIn: 0n,
    quotedOut: 0n,
    minOut: 0n,
    router: dice.mostly(stage.router, 2 * faults, [IDLE_ROUTER, SINK, input.address, stage.vault]),
    gasFloor: dice.mostly(10 * TOO_LITTLE_GAS, faults, [0, TOO_LITTLE_GAS]),
    routerCall: "0x",
  };

  const { slippageBps, driftBps, positionCap } = boundsOf(state, draft);
  const held = ledger.balanceOf(stock.address) + ledger.balanceOf(stock.address, wallet);
  const position = usdOf(held, stock.decimals, price) + pendingUsdOf(state, draft, now);
  const balance = ledger.balanceOf(input.address, fromWallet ? wallet : stage.vault);
  const unit = { decimals: input.decimals, price: buys ? PAR : price, balance };
  const share = BigInt(state.conditions.shareBps);
  const rooms = [
    roomUnder(positionCap, position),
    ...roomsIn(world, [buyCharge(stock.address, 0n)]),
    ...(fromWallet ? [] : roomAboveReserve(world)),
    ...(share > 0n ? [roomUnder((sumsOf(world).portfolioUsd * share) / BPS, position)] : []),
  ];
  const amountIn = amountWithin(world, dice, faults, grant, unit, buys ? rooms : []);

  /** The output with the stock at `at`, times `up / down`. */
  function outputAt(at: bigint, up = BPS, down = BPS): bigint {
    const [priceIn, priceOut] = buys ? [PAR, at] : [at, PAR];
    const exact = amountIn * priceIn * 10n ** BigInt(output.decimals) * up;
    return exact / (priceOut * 10n ** BigInt(input.decimals) * down);
  }
  const [slip, drift, close] = [BigInt(slippageBps), BigInt(driftBps), quote.lastClose || price];
  const fair = outputAt(price);
  const quotedOut = dice.percent(8 * faults)
    ? dice.around(outputAt(price, BPS + dice.pick([slip, slip, slip / 2n, -slip])))
    : fair;
  const floors = [
    divideUp(quotedOut * (BPS - slip), BPS),
    outputAt(price, BPS - slip),
    buys ? outputAt(close, BPS, BPS + drift) : outputAt(close, BPS - drift),
  ];
  const minOut = dice.percent(20 * faults) ? dice.around(dice.pick(floors)) : fair + 1n;
  const fit = (amount: bigint): bigint => dice.mostly(min(amount, 2n ** 256n - 1n), faults / 2, BAD_AMOUNTS);
  const trade = { ...draft, amountIn, quotedOut: fit(quotedOut), minOut: fit(minOut) };
  if (fromWallet || amountIn >= BOUNDS.amount || trade.minOut >= BOUNDS.amount || dice.percent(faults)) return trade;

  const take = dice.mostly(amountIn, 8 * faults, [0n, amountIn / 2n, amountIn + 1n]);
  const give = dice.mostly(trade.minOut, 12 * faults, [0n, max(trade.minOut - 1n, 0n), trade.minOut + 1n]);
  const routerCall = calls.puppet.run([
    { target: input.address, data: calls.coin.transferFrom(stage.vault, stage.router, take) },
    { target: output.address, data: calls.coin.mint(stage.vault, give) },
  ]);
  return { ...trade, routerCall };
}

export const pay = (world: World, dice: Dice) => submit(world, dice, paymentFor(world, dice, FAULTS), FAULTS);

export const swap = (world: World, dice: Dice) => submit(world, dice, tradeFor(world, dice, FAULTS, false), FAULTS);

export const commit = (world: World, dice: Dice) => submit(world, dice, tradeFor(world, dice, FAULTS, true), FAULTS);

export async function resend(world: World, dice: Dice): Promise<void> {
  const intents = (dice.percent(60) ? world.held : world.intents).slice(-4);
  if (intents.length > 0) await submit(world, dice, dice.pick(intents), FAULTS);
}

/** Opens a tab, or tops up one of the latest. */
export async function fundTab(world: World, dice: Dice): Promise<void> {
  const [tab, known] = (dice.percent(40) && [...world.state.tabs].at(-1 - dice.below(2))) || [zeroAddress];
  const { header, token, payouts } = paymentFor(world, dice, FAULTS, known?.grant);
  const one = payouts.slice(0, dice.mostly(1, FAULTS, [2]));
  const toKnown = known &&
    dice.percent(95) && { token: known.token, payouts: [{ payee: known.payee, amount: dice.upTo(100_000n) }] };
  await submit(world, dice, { header, token, payouts: one, tab, ...toKnown }, FAULTS);
}

/** One invoice is asked for three times, and each hold is answered, before or after another of them is paid. */
export async function payInvoiceAgain(world: World, dice: Dice): Promise<void> {
  const { token, payouts, header } = paymentFor(world, dice, 0);
  const grant = world.model.grant(header.grant);
  const asks = ["Dup", "dup ", "DUP"].map((ref) => ({
    header: paymentFor(world, dice, 0, grant).header,
    token,
    payouts,
    ref: `${ref.replace(/p/i, (letter) => letter + header.nonce)}`,
  }));
  for (const ask of asks) await submit(world, dice, ask, 0);
  for (const ask of dice.some(asks.slice(1), 80)) await approveIntent(world, dice, ask);
  for (const ask of asks.slice(1)) await submit(world, dice, ask, 0);
}

/** Approves a held intent or one not yet sent. Often the intent follows at once. */
export async function approve(world: World, dice: Dice): Promise<void> {
  const held = world.held.slice(-2).filter(({ header }) => header.mandateVersion === world.state.version);
  const intent: Intent = held.length > 0 ? dice.pick(held) : paymentFor(world, dice, FAULTS);
  await approveIntent(world, dice, intent);
  if (dice.percent(60)) await submit(world, dice, intent, FAULTS);
  else world.held.push(intent);
}

/** A small payment about every hour, to fill the window's 25 groups. */
export async function payHourly(world: World, dice: Dice): Promise<void> {
  world.now += dice.mostly(HOUR, 15, [HOUR - 1, HOUR + 1, 1]);
  await submit(world, dice, paymentFor(world, dice, 0), 0);
}

/** A payment is made again around the end of its repeat window, after a mandate has made the window longer. */
export async function repeatUnderLongerWindow(world: World, dice: Dice): Promise<void> {
  await setMandate(world, dice, { repeatWindow: MINUTE });
  const first = paymentFor(world, dice, 0);
  await submit(world, dice, first, 0);
  await setMandate(world, dice, { ...mandateOf(world.state), repeatWindow: HOUR });
  world.now += MINUTE + dice.pick([-1, 0, 1]);
  await submit(world, dice, { ...first, header: paymentFor(world, dice, 0).header }, 0);
}

export async function payFromNewestGrant(world: World, dice: Dice): Promise<void> {
  await submit(world, dice, paymentFor(world, dice, FAULTS, world.model.grant(world.state.grants.size)), FAULTS);
}

/** A small buy that is cancelled at once, to pile up cancelled buys. */
export async function commitAndCancel(world: World, dice: Dice): Promise<void> {
  const trade = tradeFor(world, dice, 0, true, true);
  await submit(world, dice, { ...trade, header: { ...trade.header, deadline: world.now + HOUR } }, 0);
  if (commitsOf(world.state, world.state.roles.wallet).length > 0) await cancel(world, dice);
}
