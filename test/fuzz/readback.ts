// Holds what the contracts report against the model and the ledger, in one call.
import { deepStrictEqual, fail } from "node:assert";
import { type Address, type Hex, pad } from "viem";
import { sum } from "../../src/core/amounts.ts";
import { limitsOf, lineOf, type Grant } from "../../src/model/state.ts";
import { liveGroups } from "../../src/model/window.ts";
import { calls, wordsOf } from "./calls.ts";
import { CAST, PAYEES, SINK, type Stage } from "./stage.ts";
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

function usage({ stage, state, now }: World): Probe {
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
    expected: [state.totalUsd, sum(groups.map(({ usd }) => usd)), sum(groups.map(({ actions }) => BigInt(actions)))],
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

const spending = ({ stage }: World, { id, spent, terms, parent, revoked }: Grant): Probe => ({
  name: `grant ${id}`,
  target: stage.covenant,
  call: () => calls.covenant.grantOf(id),
  found: first(4),
  expected: [spent, terms.budget, parent?.id ?? 0, revoked].map(BigInt),
});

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
    deepStrictEqual([name, found(words.slice(start))], [name, expected]);
  }
}

/** After a step: the window and the total, and the Vault's funds and the budget that the step touched. */
export function compareTouched(world: World): Promise<void> {
  const { tokens, grant = 0 } = world.touched;
  const line = world.model.grant(grant);
  const ends = line ? new Set([line, lineOf(line).at(-1) ?? line]) : [];
  return compare(world, [
    usage(world),
    ...(line ? [] : [status(world)]),
    ...tokens.map((token) => funds(world, token)),
    ...[...ends].map((each) => spending(world, each)),
  ]);
}

/** After a sequence: the record's head, every grant and everyone's balances. */
export async function compareAll(world: World): Promise<void> {
  const { stage, state } = world;
  await compare(world, [
    usage(world),
    status(world),
    ...stage.tokens.flatMap(({ address }) => [
      funds(world, address),
      allowance(world, address),
      ...[...PAYEES, ...CAST.wallets, stage.router, SINK].map((account) => balance(world, address, account)),
    ]),
  ]);
  await compare(
    world,
    [...state.grants.values()].map((grant) => spending(world, grant)),
  );
}
