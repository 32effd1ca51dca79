// Holds what the contracts report against the model and the ledger, in one call.
import { deepStrictEqual, fail } from "node:assert";
import { type Address, encodeFunctionResult, type Hex, pad, zeroAddress } from "viem";
import { Covenant } from "../../../src/chain/generated/Covenant.ts";
import { sum } from "../../../src/core/amounts.ts";
import { rawBudget, rawConditions } from "../../../src/core/enums.ts";
import { PERIODS } from "../../../src/core/terms.ts";
import { budgetsOf, turnOf } from "../../../src/model/budgets.ts";
import { type Grant, isEnded, limitsOf, lineOf, mandateOf, nameKey, termsInForce } from "../../../src/model/state.ts";
import { liveGroups } from "../../../src/model/window.ts";
import { calls, wordsOf } from "./calls.ts";
import { NAMES } from "./moves/conditions.ts";
import { CAST, PAYEES, SINK, type Stage, STRANGERS } from "./stage.ts";
import type { World } from "./world.ts";

interface Probe {
  name: string;
  target: Address;
  call: () => Hex;
  /** Picks from the words of the answer what `expected` is compared with. */
  found: (words: bigint[]) => unknown[];
  expected: unknown[];
}

const first = (count: number) => (words: bigint[]) => words.slice(0, count);

function usage({ stage, state, spending, now }: World): Probe {
  const groups = liveGroups(state.groups, now);
  return {
    name: "usage",
    target: stage.covenant,
    call: calls.covenant.usage,
    found: ([spent = 0n, spentExpired = 0n, actions = 0n, actionsExpired = 0n]) => [
      spent,
      spent - spentExpired,
      BigInt.asUintN(16, actions - actionsExpired),
    ],
    expected: [
      state.totalUsd + spending.freeUsd,
      sum(groups.map(({ usd }) => usd)),
      sum(groups.map(({ actions }) => BigInt(actions))),
    ],
  };
}

function status({ stage, state, head }: World): Probe {
  const { perAction, perDay, total, approvalAbove, actionsPerDay } = limitsOf(state);
  const expected = [pad(head.hash, { dir: "right" }), state.count, head.block, state.version];
  expected.push(state.latched.size, Number(state.frozenByOwner), Number(state.frozenByGuardian));
  return {
    name: "status",
    target: stage.covenant,
    call: calls.covenant.status,
    found: (words) => [1, 2, 3, 4, 9, 11, 12, 13, 14, 15, 16, 17].map((index) => words[index]),
    expected: [...expected, perAction, perDay, total, approvalAbove, actionsPerDay].map(BigInt),
  };
}

function funds({ stage, ledger }: World, token: Address): Probe {
  const { balance, book, withdrawn } = ledger.fundsOf(token);
  const call = () => calls.vault.fundsOf(token);
  return { name: `funds ${token}`, target: stage.vault, call, found: first(3), expected: [balance, book, withdrawn] };
}

const balance = ({ ledger }: World, token: Address, account: Address): Probe => ({
  name: `balance of ${account} in ${token}`,
  target: token,
  call: () => calls.coin.balanceOf(account),
  found: first(1),
  expected: [ledger.balanceOf(token, account)],
});

const allowance = ({ stage }: World, token: Address): Probe => ({
  name: `allowance in ${token}`,
  target: token,
  call: () => calls.coin.allowance(stage.vault, stage.router),
  found: first(1),
  expected: [0n],
});

function grantOf({ stage, state }: World, grant: Grant): Probe {
  const { budget, key, perAction, expiry, rights } = termsInForce(state, grant);
  return {
    name: `grant ${grant.id}`,
    target: stage.covenant,
    call: () => calls.covenant.grantOf(grant.id),
    found: (words) => [...words.slice(0, 4), ...words.slice(6, 10)],
    expected: [grant.spent, budget, grant.parent?.id ?? 0, isEnded(grant), key, perAction, expiry, rights].map(BigInt),
  };
}

/** One of the Covenant's views, whose whole answer must be `result`. */
function view({ stage }: World, functionName: keyof typeof calls.covenant, result: unknown, ...args: unknown[]): Probe {
  const expected = wordsOf(encodeFunctionResult({ abi: Covenant.abi, functionName, result } as never));
  const call = () => calls.covenant[functionName](...args);
  return {
    name: `${functionName}(${args.join()})`,
    target: stage.covenant,
    call,
    found: first(expected.length),
    expected,
  };
}

function mandateDetails(world: World): Probe {
  const { state, now } = world;
  return view(world, "mandateDetails", {
    conditions: rawConditions(state.conditions),
    budgets: budgetsOf(state, 0, now).map(rawBudget),
    periodEnds: PERIODS.map((period) => turnOf(state, period, now).at),
    totalUsd: state.totalUsd,
    governed: state.governed !== undefined,
    freeSalesPermitted: state.freeSalesPermitted,
    approvers: state.approvers,
    spenders: state.spenders,
    tabCount: state.tabs.size,
    openTabs: state.openTabs,
  });
}

const grantDetails = (world: World, { id, terms, editedByOwner }: Grant): Probe =>
  view(
    world,
    "grantDetails",
    { terms, budgets: budgetsOf(world.state, id, world.now).map(rawBudget), editedByOwner },
    id,
  );

const names = (world: World): Probe =>
  view(
    world,
    "names",
    [...world.state.names].flatMap(([account, name]) => (name ? { account, name } : [])),
  );

const lastNamed = (world: World, name: string): Probe =>
  view(world, "lastNamed", world.state.lastNamed.get(nameKey(name)) ?? zeroAddress, name);

const STANDINGS = { unlisted: 0, listed: 1, delisted: 2 };

function standingOf(world: World, payee: Address): Probe {
  const { state } = world;
  const standing = mandateOf(state).payees.includes(payee)
    ? "listed"
    : state.everListed.has(payee)
      ? "delisted"
      : "unlisted";
  return view(world, "standingOf", STANDINGS[standing], payee);
}

const encoded = new WeakMap<Stage, Map<string, Hex>>();

async function compare(world: World, probes: Probe[]): Promise<void> {
  const { stage } = world;
  const cache = encoded.get(stage) ?? new Map<string, Hex>();
  const key = probes.map(({ name }) => name).join();
  const data =
    cache.get(key) ??
    calls.multicall.aggregate3(probes.map(({ target, call }) => ({ target, allowFailure: false, callData: call() })));
  encoded.set(stage, cache.set(key, data));

  const result = await stage.evm.call({ to: stage.multicall, data }, world.now);
  if (result.revert !== undefined) fail(`A view reverted with ${result.revert}.`);
  const words = wordsOf(result.value);
  for (const [index, { name, found, expected }] of probes.entries()) {
    // Two words precede the offsets of the results, and three each result's bytes.
    const start = 2 + Number(words[2 + index]) / 32 + 3;
    const end = start + Number(words[start - 1]) / 32;
    deepStrictEqual([name, found(words.slice(start, end))], [name, expected]);
  }
}

/** After a step: the window and the total, and the Vault's funds and the budget that the step touched. */
export function compareTouched(world: World): Promise<void> {
  const { tokens, grant = 0 } = world.touched;
  const line = world.model.grant(grant);
  const ends = line ? new Set([line, lineOf(line).at(-1) ?? line]) : [];
  const { last, count } = world.state;
  // These views are slow. A counter that went wrong stays so, and a decision or a later look finds it.
  const isDue = line
    ? count % 8 === 0
    : !world.isPlain && (last?.time !== world.now || last.kind === "BudgetsSet" || last.kind === "ConditionsSet");
  return compare(world, [
    usage(world),
    ...(line ? [] : [status(world)]),
    ...(isDue ? [mandateDetails(world), ...[...ends].map((each) => grantDetails(world, each))] : []),
    ...(last?.kind === "Named" ? [names(world)] : []),
    ...tokens.map((token) => funds(world, token)),
    ...[...ends].map((each) => grantOf(world, each)),
  ]);
}

/** After a sequence: the record's head, every view and everyone's balances. */
export async function compareAll(world: World): Promise<void> {
  const { stage, state } = world;
  await compare(world, [
    usage(world),
    status(world),
    mandateDetails(world),
    names(world),
    ...NAMES.map((name) => lastNamed(world, name)),
    ...[...PAYEES, ...STRANGERS].map((payee) => standingOf(world, payee)),
    view(world, "mandate", mandateOf(state)),
    ...stage.tokens.flatMap(({ address }) => [
      funds(world, address),
      allowance(world, address),
      ...[...PAYEES, ...STRANGERS, ...CAST.wallets, stage.router, SINK].map((account) =>
        balance(world, address, account),
      ),
    ]),
  ]);
  await compare(world, [
    ...[...state.grants.values()].flatMap((grant) => [grantOf(world, grant), grantDetails(world, grant)]),
    ...[...state.tabs].map(([address, { token }]) => balance(world, token, address)),
  ]);
}
