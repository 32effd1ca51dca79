// Transactions of many calls: the creation, the sender's own calls, and relayed batches.
import { deepStrictEqual } from "node:assert";
import { type Address, decodeFunctionData, getAbiItem, zeroAddress, zeroHash } from "viem";
import { Covenant } from "../../../../src/chain/generated/Covenant.ts";
import { sum } from "../../../../src/core/amounts.ts";
import { BOUNDS } from "../../../../src/core/bounds.ts";
import type { Past, SpendGroup } from "../../../../src/core/terms.ts";
import { DAY, HOUR } from "../../../../src/core/time.ts";
import { isWaiting, mandateOf } from "../../../../src/model/state.ts";
import { calls, wordsOf } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { CHAIN_ID } from "../evm.ts";
import { CAST, CREATOR, KEYS, PAYEES, SINK, STRANGERS } from "../stage.ts";
import { submit } from "../submit.ts";
import { Twin } from "../twin.ts";
import type { World } from "../world.ts";
import * as conditions from "./conditions.ts";
import * as grants from "./grants.ts";
import * as holds from "./holds.ts";
import * as intents from "./intents.ts";
import * as roles from "./roles.ts";
import * as rules from "./rules.ts";

/** Groups as spends would have made them, oldest first. The oldest may have ended. */
function groupsFor(now: number, dice: Dice): Pick<Past, "groups" | "newestOpenedAt"> {
  const groups: SpendGroup[] = [];
  const newestOpenedAt = now - dice.pick([0, 1, HOUR - 1, HOUR, dice.below(DAY)]);
  for (let [openedAt, left] = [newestOpenedAt, dice.pick([0, 1, 3, 3, 25, 26])]; left > 0; left--) {
    const latestAt = Math.min(now, openedAt + dice.pick([0, HOUR - 1, dice.below(HOUR)]));
    groups.unshift({ endsAt: latestAt + DAY, usd: dice.upTo(100_000_000n), actions: 1 + dice.below(3) });
    openedAt -= dice.mostly(HOUR, 20, [HOUR + 1, 3 * HOUR]);
  }
  return { groups, newestOpenedAt };
}

export async function importPast(world: World, dice: Dice, faults = 0): Promise<void> {
  const { state, now } = world;
  const { payees } = mandateOf(state);
  const { groups, newestOpenedAt } = groupsFor(now, dice);
  const dayUsd = sum(groups.map(({ usd }) => usd));
  const totalUsd = dayUsd + dice.pick([0n, dice.upTo(1_000_000_000n)]);
  const grantsSpent = [...state.grants.keys()].map(() => dice.pick([0n, totalUsd, totalUsd / 3n]));
  const past: Past = {
    from: SINK,
    governor: dice.pick([state.roles.owner, ...CAST.governors]),
    guardian: dice.pick([zeroAddress, ...CAST.guardians]),
    frozenByOwner: dice.percent(15),
    frozenByGuardian: dice.percent(15),
    disabledGuards: dice.some(CAST.guards, 30),
    delisted: dice.some([...PAYEES, ...STRANGERS], 20).filter((payee) => !payees.includes(payee)),
    totalUsd,
    groups,
    newestOpenedAt,
    grantsSpent,
    ...dice.mostly<Partial<Past>>({}, faults, [
      { governor: zeroAddress },
      { delisted: payees.slice(0, 1) },
      { totalUsd: totalUsd / 2n },
      { totalUsd: BOUNDS.usd + 1n },
      { groups: groups.map((group) => ({ ...group, actions: 1 + Math.floor(BOUNDS.actionsPerDay / groups.length) })) },
      { groups: groups.toReversed() },
      { groups: [...groups, ...groups.slice(-1)] },
      {
        groups: groups.map((group, index) => ({ ...group, endsAt: group.endsAt + (groups.length - 1 - index) * 600 })),
      },
      { newestOpenedAt: newestOpenedAt - HOUR },
      { newestOpenedAt: now + 1 },
      { grantsSpent: [...grantsSpent, 0n] },
      { grantsSpent: grantsSpent.map(() => totalUsd + 1n) },
    ]),
  };
  await world.write(
    state.roles.owner,
    calls.covenant.importPast(past),
    { kind: "PastImported", past },
    world.batch?.kind !== "creation",
  );
}

/** A call that the owner could make a moment later, and that a creation may not carry. */
function plant({ batch, now }: World, dice: Dice): void {
  const { approve, proposeOwner, proposeGovernor, setSpenders, permitFreeSales } = calls.covenant;
  const key = dice.pick(CAST.owners.slice(1));
  const planted = [
    approve(zeroHash, now + DAY),
    proposeOwner(key),
    proposeGovernor(key),
    setSpenders([]),
    permitFreeSales(true),
  ];
  batch?.spoilt.push({ calls: [...batch.calls, dice.pick(planted)], why: "A creation only sets rules." });
}

async function setUp(world: World, dice: Dice): Promise<void> {
  for (const token of world.stage.tokens) await rules.classifyAs(world, token, token.kind);
  const { setConditions, setBudgets, setName } = conditions;
  const moves = [
    rules.setOwnerLimits,
    rules.setMandate,
    setConditions,
    setBudgets,
    setName,
    grants.issueRoot,
    grants.issueRoot,
  ];
  for (const move of dice.some(moves, 85)) await move(world, dice);
  if (world.state.grants.size > 0) await grants.delegate(world, dice);
  if (dice.percent(40)) plant(world, dice);
  for (let tries = dice.pick([0, 3, 3]); tries > 0; tries--) await importPast(world, dice, 40);
  if (world.state.last?.kind === "PastImported") await setName(world, dice);
}

/** Creates the Covenant: bare, with its twin if nothing new is to be switched on, or with its first calls. */
export async function create(world: World, dice: Dice): Promise<void> {
  const { stage, tally, now } = world;
  const [owner] = CAST.owners as [Address];
  const [first] = [...stage.oracles] as [[Address, Address]];
  const [updater, oracle] = world.isPlain || dice.percent(80) ? first : [zeroAddress, zeroAddress];
  const { covenant, vault } = stage;
  const created = {
    kind: "Created",
    chainId: BigInt(CHAIN_ID),
    covenant,
    vault,
    owner,
    oracle,
    updater,
    contractVersion: 2,
  } as const;
  const hasSetUp = !world.isPlain && dice.percent(70);
  await world.together(
    { kind: "creation", from: CREATOR },
    async () => {
      world.expect(created);
      if (hasSetUp) await setUp(world, dice);
    },
    (list) => ({
      data: hasSetUp
        ? stage.creationOf("CovenantWithSetup", owner, oracle, list)
        : stage.creationOf("Covenant", owner, oracle),
    }),
  );
  if (oracle === zeroAddress) tally.add("together/creation with no oracle");
  if (!world.isPlain) return;
  world.twin = new Twin(stage, tally);
  await world.twin.create({ from: CREATOR, data: stage.twin.creationOf("Covenant", owner, oracle) }, now);
}

/** Several calls by the owner, the governor or an agent. Those that are not the sender's to make are left out. */
export async function multicall(world: World, dice: Dice): Promise<void> {
  const { state, stage } = world;
  const from = dice.pick([state.roles.owner, state.roles.governor, dice.pick([...state.grants.values()]).terms.key]);
  const { setConditions, setBudgets, addPayee, setName } = conditions;
  const moves = [
    rules.setMandate,
    setConditions,
    setBudgets,
    addPayee,
    setName,
    grants.issueRoot,
    grants.edit,
    grants.rotate,
    roles.setGuardian,
    intents.approve,
    intents.pay,
    intents.swap,
    intents.pay,
    grants.delegate,
  ];
  await world.together(
    { kind: "multicall", from },
    async () => {
      for (const move of dice.some(moves, 35)) await move(world, dice);
    },
    (list) => ({ to: stage.covenant, data: calls.covenant.multicall(list) }),
  );
}

const RELAY_GAS = 1_500_000;

/** Signed intents from any grants, among which some are skipped: those refused, one starved of gas, and a stray call. */
export async function relay(world: World, dice: Dice): Promise<void> {
  const { state, stage, now } = world;
  const from = dice.pick([state.roles.owner, ...KEYS]);
  const moves = [intents.pay, intents.pay, intents.swap, intents.resend, intents.fundTab, intents.swap, intents.commit];
  await world.together(
    { kind: "relay", from },
    async () => {
      for (const move of dice.some(moves, 65)) await move(world, dice);
    },
    async (list, decided) => {
      const starved = list.slice(0, dice.below(2)).map((data) => ({ data, gas: 5_000 }));
      const strays = dice.some([calls.covenant.freeze(), "0x"], 15).map((data) => ({ data, gas: RELAY_GAS / 5 }));
      const skipped = [...starved, ...strays];
      const data = calls.covenant.relay([...skipped, ...list.map((each) => ({ data: each, gas: RELAY_GAS }))]);
      const result = await stage.evm.call({ from, to: stage.covenant, data }, now);
      deepStrictEqual(
        result.revert ?? wordsOf(result.value).slice(2),
        [...skipped.map(() => false), ...decided].map(BigInt),
      );
      return { to: stage.covenant, data };
    },
  );
}

const VOTE = [getAbiItem({ abi: Covenant.abi, name: "vote" })];

/** Votes, and in the same call the hold that they are for. Now and then it is no hold, or not the one voted on. */
export async function voteAndRelay(world: World, dice: Dice): Promise<void> {
  const { state, stage, tally, now } = world;
  const recent = world.held.slice(-4);
  const current = recent.filter(({ header }) => header.mandateVersion === state.version && now < header.deadline);
  const waiting = current.findLast((intent) => isWaiting(state, world.hashOf(intent)));
  const voted = dice.mostly(waiting, 20, recent);
  if (!voted) return;
  const from = dice.pick([state.roles.owner, ...state.approvers.accounts, dice.pick(KEYS)]);
  await world.together(
    { kind: "voteAndRelay", from },
    async () => {
      await holds.approveIntent(world, dice, voted);
      if (dice.percent(20)) await holds.approveIntent(world, dice, dice.pick(recent));
      if (world.batch?.calls.length) await submit(world, dice, dice.mostly(voted, 20, recent), 0);
    },
    async (list, decided) => {
      if (list.length === 0) return { to: stage.covenant, data: calls.covenant.vote([]) };
      const [votes, intent] = decided.length > 0 ? [list.slice(0, -1), list.at(-1)] : [list, "0x"];
      const approvals = votes.flatMap((data) => decodeFunctionData({ abi: VOTE, data }).args[0]);
      const data = calls.covenant.voteAndRelay(approvals, { data: intent, gas: RELAY_GAS });
      if (decided.length > 0) {
        const result = await stage.evm.call({ from, to: stage.covenant, data }, now);
        deepStrictEqual(result.revert ?? wordsOf(result.value), decided.map(BigInt));
        if (!decided[0]) tally.add("together/votes that carry nothing");
      }
      return { to: stage.covenant, data };
    },
  );
}

/** A batch of calls that are all skipped: as long as one may be, or one longer. */
export async function relayMany(world: World, dice: Dice): Promise<void> {
  const length = BOUNDS.batch + dice.below(2);
  const data = calls.covenant.relay(Array.from({ length }, () => ({ data: "0x", gas: 1_000 })));
  await world.send(
    { from: dice.pick(KEYS), to: world.stage.covenant, data },
    length > BOUNDS.batch ? ["It is too long."] : [],
  );
}
