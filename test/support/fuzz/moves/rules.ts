// Mandates, limits and classification: usually sound, and now and then just out of bounds.
import { type Address, numberToHex, zeroAddress } from "viem";
import { compareAddresses } from "../../../../src/core/address.ts";
import { min } from "../../../../src/core/amounts.ts";
import { BOUNDS } from "../../../../src/core/bounds.ts";
import {
  type Limits,
  type MandateTerms,
  NO_THRESHOLD,
  TOKEN_KINDS,
  type TokenKind,
} from "../../../../src/core/terms.ts";
import { DAY, HOUR, MINUTE } from "../../../../src/core/time.ts";
import { tokenOf } from "../../../../src/model/state.ts";
import { calls } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { CAST, CONTRACT_GUARD, IDLE_ROUTER, PAYEES, type StagedToken } from "../stage.ts";
import type { World } from "../world.ts";
import { keyFor, senderFor } from "./roles.ts";

const DOLLAR = 1_000_000n;

/** Around `usual` dollars above `base`, or at an edge of the bounds. */
export const usdFor = (dice: Dice, usual: bigint, base = 0n): bigint =>
  dice.mostly(min(base + dice.upTo(2n * usual * DOLLAR), BOUNDS.usd), 3, [
    0n,
    base,
    BOUNDS.usd,
    BOUNDS.usd,
    BOUNDS.usd + 1n,
  ]);

/** One of the usual values, or at an edge of the bounds. */
export const numberFor = (dice: Dice, usual: number[], most: number, least = 0): number =>
  dice.mostly(dice.pick(usual), 3, [Math.max(least - 1, 0), least, most, most + 1]);

const limitsFor = ({ state }: World, dice: Dice): Limits => ({
  perAction: usdFor(dice, 1_000n),
  perDay: usdFor(dice, 10_000n),
  total: usdFor(dice, 30_000n, dice.mostly(state.totalUsd, 5, [0n])),
  approvalAbove: dice.percent(50) ? NO_THRESHOLD : dice.mostly(usdFor(dice, 100n), 10, [0n]),
  actionsPerDay: numberFor(dice, [20, 60, 200, 200, 1_000], BOUNDS.actionsPerDay),
});

/** Addresses that can never be paid. */
export const straysOf = ({ stage, state }: World, dice: Dice): Address[] => [
  ...[...state.tabs.keys()].slice(-1),
  zeroAddress,
  stage.vault,
  stage.covenant,
  dice.pick(stage.tokens).address,
];

function listFor(world: World, dice: Dice, usual: Address[]): Address[] {
  const list = usual.toSorted(compareAddresses);
  const odd = [
    list.toReversed(),
    [...list, ...list.slice(-1)],
    [...list, dice.pick(straysOf(world, dice))].toSorted(compareAddresses),
  ];
  return dice.mostly(list, 2, odd);
}

export async function setMandate(world: World, dice: Dice, changes: Partial<MandateTerms> = {}): Promise<void> {
  const { state, stage, ledger, now } = world;
  const classified = stage.tokens.filter(({ address }) => tokenOf(state, address).kind !== "none" || dice.percent(10));
  const tokens = listFor(
    world,
    dice,
    dice.some(classified, 92).map(({ address }) => address),
  );
  const mandate: MandateTerms = {
    limits: limitsFor(world, dice),
    expiry: now + numberFor(dice, [HOUR, 2 * DAY, 30 * DAY, 365 * DAY], BOUNDS.lifetimeSeconds, 1),
    repeatWindow: numberFor(dice, [0, MINUTE, HOUR, DAY, DAY], BOUNDS.repeatWindowSeconds),
    oracleMaxAge: numberFor(
      dice,
      [15 * MINUTE, HOUR, DAY],
      BOUNDS.oracleAgeSeconds.most,
      BOUNDS.oracleAgeSeconds.least,
    ),
    payeesPerPayment: numberFor(dice, [1, 2, 4, 4, 16], BOUNDS.payeesPerPayment, 1),
    guard: dice.mostly(zeroAddress, 25, [CONTRACT_GUARD, keyFor(dice, CAST.guards)]),
    guardRules: numberToHex(dice.below(3), { size: 32 }),
    tokens: tokens.map((token) => ({
      token,
      slippageBps: dice.mostly(dice.pick([1, 50, 100, 777]), 15, [
        0,
        BOUNDS.slippageBps,
        numberFor(dice, [30], BOUNDS.slippageBps),
      ]),
      driftBps: dice.mostly(dice.pick([25, 100, 300]), 15, [
        0,
        BOUNDS.driftBps,
        numberFor(dice, [30], BOUNDS.driftBps),
      ]),
      positionCap: dice.mostly(dice.upTo(20_000n * DOLLAR), 15, [BOUNDS.usd, usdFor(dice, 1_000n)]),
    })),
    payees: listFor(world, dice, dice.some(PAYEES, dice.pick([30, 30, 95]))),
    routers: listFor(world, dice, [...dice.some([stage.router], 98), ...dice.some([IDLE_ROUTER], 50)]),
    ...changes,
  };
  const listed = mandate.tokens.map(({ token }) => token);
  const holdings = world.holdingsOf(listed, state.roles.wallet).map((holding) => {
    const { balance, book } = holding.vault;
    return { ...holding, vault: { ...holding.vault, book: balance > book ? min(balance, BOUNDS.amount - 1n) : book } };
  });
  const [from, refused] = senderFor(dice, state.roles.governor);
  if (await world.write(from, calls.covenant.setMandate(mandate), { kind: "MandateSet", mandate, holdings }, refused)) {
    for (const token of listed) ledger.raiseBook(token);
    world.touched.tokens = stage.tokens.map(({ address }) => address);
  }
}

export async function setOwnerLimits(world: World, dice: Dice): Promise<void> {
  const loosest = {
    perAction: BOUNDS.usd,
    perDay: BOUNDS.usd,
    total: BOUNDS.usd,
    approvalAbove: NO_THRESHOLD,
    actionsPerDay: BOUNDS.actionsPerDay,
  };
  const limits = { ...loosest, ...Object.fromEntries(dice.some(Object.entries(limitsFor(world, dice)), 50)) };
  const [from, refused] = senderFor(dice, world.state.roles.owner);
  await world.write(from, calls.covenant.setOwnerLimits(limits), { kind: "OwnerLimitsSet", limits }, refused);
}

export async function classifyAs(
  world: World,
  { address, decimals }: StagedToken,
  tokenKind: TokenKind,
  from = world.state.roles.owner,
): Promise<void> {
  const data = calls.covenant.classifyTokens([{ token: address, kind: TOKEN_KINDS.indexOf(tokenKind) }]);
  const holdings = world.holdingsOf([address], world.state.roles.wallet);
  const entry = { kind: "TokenClassified", token: address, tokenKind, decimals, holdings } as const;
  await world.write(from, data, entry, from !== world.state.roles.owner);
}

export async function classify(world: World, dice: Dice): Promise<void> {
  const token = dice.pick(world.stage.tokens);
  const kinds = TOKEN_KINDS.filter((kind) => kind !== "scaledStock" || token.kind !== "stablecoin");
  await classifyAs(world, token, dice.pick([...kinds, "none"]), senderFor(dice, world.state.roles.owner)[0]);
}
