// What happens around the Covenant: time, prices, deposits, seizures and tokens that misbehave.
import { deepStrictEqual } from "node:assert";
import { type Address, type Hex, zeroAddress } from "viem";
import { amountFor, BPS, max, min, PAR } from "../../../../src/core/amounts.ts";
import { BOUNDS } from "../../../../src/core/bounds.ts";
import type { Quote } from "../../../../src/core/terms.ts";
import { HOUR, MINUTE } from "../../../../src/core/time.ts";
import { isListed, mandateOf, tokenOf } from "../../../../src/model/state.ts";
import { calls } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { CAST, KEYS, PAYEES, SINK, type StagedToken, STRANGERS } from "../stage.ts";
import type { World } from "../world.ts";
import { senderFor } from "./roles.ts";

function quoteFor({ ledger, now }: World, dice: Dice, token: Address, last: Quote): Quote {
  const drifted = max((last.price * (BPS - 200n + dice.upTo(400n))) / BPS, 1n);
  const fresh = dice.pick([dice.upTo(900n * PAR), dice.upTo(900n * PAR), 100n * PAR, dice.upTo(PAR)]);
  const usual = last.price > PAR / 100n && last.price < 2_000n * PAR ? dice.mostly(drifted, 50, [last.price]) : fresh;
  const price = dice.mostly(usual, 1.5, [0n, 1n, 2n ** 96n - 1n]);
  return {
    price,
    lastClose: dice.percent(50) ? price : min((price * (BPS - 300n + dice.upTo(600n))) / BPS, 2n ** 96n - 1n),
    observedAt: dice.mostly(now, 6, [now + 1, now - MINUTE, last.observedAt, Math.max(last.observedAt - 1, 0)]),
    sessionEndsAt: dice.pick([0, now, now + 1, now + HOUR, now + 6 * HOUR, now + 6 * HOUR]),
    multiplier: dice.mostly(ledger.multiplierOf(token), 2, [0n, PAR + 1n]),
    halted: dice.percent(3),
  };
}

export async function post(world: World, dice: Dice): Promise<void> {
  const { state, stage, ledger, now } = world;
  const { oracle, updater } = state.roles;
  if (oracle === zeroAddress) return;
  const posts = dice.some(stage.stocks, 92).map(({ address: token }) => {
    const last = ledger.quoteOf(oracle, token);
    return { token, last, quote: quoteFor(world, dice, token, last) };
  });
  const [from, refused] = senderFor(dice, updater);
  const isBad = posts.some(
    ({ quote, last }) =>
      quote.price === 0n || quote.lastClose === 0n || quote.observedAt > now || quote.observedAt < last.observedAt,
  );
  const objections = refused || isBad ? ["The oracle must not take this post."] : [];
  if (await world.send({ from, to: oracle, data: calls.oracle.post(posts) }, objections)) {
    for (const { token, quote } of posts) ledger.post(oracle, token, quote);
  }
}

async function asIssuer(world: World, token: Address, data: Hex): Promise<void> {
  await world.send({ from: world.stage.router, to: token, data });
  world.touched.tokens = [token];
}

export async function split(world: World, dice: Dice): Promise<void> {
  const { address } = dice.pick(world.stage.stocks);
  const multiplier = dice.pick([2n * PAR, PAR / 10n, world.ledger.multiplierOf(address) + 1n]);
  await asIssuer(world, address, calls.stock.setMultiplier(multiplier));
  world.ledger.multipliers.set(address, multiplier);
}

export async function mint(world: World, { address }: StagedToken, to: Address, amount: bigint): Promise<void> {
  await asIssuer(world, address, calls.coin.mint(to, amount));
  world.ledger.add(address, to, amount);
}

/** A few thousand dollars of a stablecoin, or fewer of a stock. */
export function depositOf({ ledger, state }: World, dice: Dice, { address, kind, decimals }: StagedToken): bigint {
  const price = kind === "stablecoin" ? PAR : ledger.quoteOf(state.roles.oracle, address).price || 500n * PAR;
  return dice.upTo(amountFor(kind === "stablecoin" ? 10n ** 10n : 2n * 10n ** 9n, decimals, price));
}

export async function deposit(world: World, dice: Dice): Promise<void> {
  const token = dice.pick(world.stage.tokens);
  const amount = dice.mostly(depositOf(world, dice, token), 3, [1n, BOUNDS.amount, 2n ** 180n]);
  await mint(world, token, dice.mostly(world.stage.vault, 40, CAST.wallets), amount);
}

/** The issuer takes from the Vault: down to its book, just under it, or further. */
export async function seize(world: World, dice: Dice): Promise<void> {
  const { ledger, stage } = world;
  const { address } = dice.pick(stage.tokens);
  const { balance, book } = ledger.fundsOf(address);
  const amount = min(balance, dice.mostly(dice.around(max(balance - book, 0n)), 40, [balance / 3n, balance]));
  await asIssuer(world, address, calls.coin.seize(stage.vault, amount));
  ledger.add(address, stage.vault, -amount);
}

export async function withdraw(world: World, dice: Dice): Promise<void> {
  const { ledger, stage, state } = world;
  const { address } = dice.pick(stage.tokens);
  const balance = ledger.balanceOf(address);
  const amount = dice.mostly(dice.upTo(balance), 30, [0n, balance, balance + 1n]);
  const [from, refused] = senderFor(dice, state.roles.owner);
  const objections = refused || amount > balance ? ["Only the owner withdraws, and only what is there."] : [];
  if (await world.send({ from, to: stage.vault, data: calls.vault.withdraw(address, SINK, amount) }, objections)) {
    ledger.withdraw(address, SINK, amount);
  }
  world.touched.tokens = [address];
}

/** Tokens are sent to the Covenant by mistake, and anyone moves them into the Vault. */
export async function rescue(world: World, dice: Dice): Promise<void> {
  const { stage, ledger } = world;
  const token = dice.pick(stage.tokens);
  const amount = depositOf(world, dice, token);
  await mint(world, token, stage.covenant, amount);
  const receipt = await world.send({
    from: dice.pick(KEYS),
    to: stage.covenant,
    data: calls.covenant.rescue(token.address),
  });
  deepStrictEqual(receipt && world.record(receipt), []);
  ledger.move(token.address, stage.covenant, stage.vault, amount);
}

/** Makes transfers to one payee go wrong in one of `TrickToken`'s six ways, or right again. */
export async function trick(world: World, dice: Dice): Promise<void> {
  const { address } = dice.pick(world.stage.coins);
  const payee = dice.mostly(dice.pick([...PAYEES, ...STRANGERS, ...STRANGERS]), 80, mandateOf(world.state).payees);
  const way = dice.below(7);
  await asIssuer(world, address, calls.coin.setTrick(payee, way));
  world.ledger.tricked[way === 0 ? "delete" : "add"](address + payee);
}

export const shortTokens = ({ stage, ledger }: World): Address[] =>
  stage.tokens.map(({ address }) => address).filter((token) => ledger.balanceOf(token) < ledger.fundsOf(token).book);

export async function checkSolvency(world: World, dice: Dice): Promise<void> {
  const { state, stage, ledger } = world;
  const token = dice.mostly(dice.pick(stage.tokens).address, 70, shortTokens(world));
  const [from, data, funds] = [dice.pick(KEYS), calls.covenant.checkSolvency(token), ledger.fundsOf(token)];
  world.touched.tokens = [token];
  if (funds.balance < funds.book && !state.latched.has(token)) {
    await world.write(from, data, { kind: "DeficitLatched", token, funds });
    return;
  }
  const receipt = await world.send(
    { from, to: stage.covenant, data },
    isListed(state, token) && tokenOf(state, token).kind !== "none" ? [] : ["It is not listed."],
  );
  if (!receipt) return;
  deepStrictEqual(world.record(receipt), []);
  if (!state.latched.has(token)) ledger.raiseBook(token);
}

export async function clearDeficit(world: World, dice: Dice): Promise<void> {
  const { state, stage, ledger } = world;
  const troubled = [...state.latched, ...shortTokens(world)];
  const token = dice.mostly(dice.pick(stage.tokens).address, 90, troubled);
  const [from, refused] = senderFor(dice, state.roles.governor);
  const entry = { kind: "DeficitCleared", token, funds: ledger.fundsOf(token) } as const;
  if (await world.write(from, calls.covenant.clearDeficit(token), entry, refused || !troubled.includes(token))) {
    ledger.resetBook(token);
  }
  world.touched.tokens = [token];
}
