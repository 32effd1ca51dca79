import { type Address, zeroAddress } from "viem";
import { mandateOf } from "../../../../src/model/state.ts";
import { calls } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { CAST, KEYS } from "../stage.ts";
import type { World } from "../world.ts";

/** Usually one of those who may send a call, and whether the one chosen may not. */
export function senderFor(dice: Dice, ...entitled: Address[]): [from: Address, refused: boolean] {
  const keys = entitled.filter((key) => key !== zeroAddress);
  const from = dice.pick(keys.length === 0 || dice.percent(6) ? KEYS : keys);
  return [from, !keys.includes(from)];
}

/** Usually a key meant for the role. */
export const keyFor = (dice: Dice, usual: readonly Address[]): Address => dice.pick(dice.percent(10) ? KEYS : usual);

export async function handOver(world: World, dice: Dice): Promise<void> {
  const { state } = world;
  const role = dice.pick(["owner", "governor"]);
  const { proposeOwner, acceptOwner, proposeGovernor, acceptGovernor } = calls.covenant;
  const [propose, accept] = role === "owner" ? [proposeOwner, acceptOwner] : [proposeGovernor, acceptGovernor];
  if (dice.percent(85)) {
    const account = dice.mostly(keyFor(dice, role === "owner" ? CAST.owners : CAST.governors), 10, [zeroAddress]);
    const [from, refused] = senderFor(dice, state.roles[role]);
    await world.write(from, propose(account), { kind: "RoleProposed", role, account }, refused);
  }
  if (dice.percent(85)) {
    const [account] = senderFor(dice, state.proposed.get(role) ?? zeroAddress);
    await world.write(account, accept(), { kind: "RoleSet", role, account });
  }
}

export async function setGuardian(world: World, dice: Dice): Promise<void> {
  const account = dice.mostly(keyFor(dice, CAST.guardians), 10, [zeroAddress]);
  const [from, refused] = senderFor(dice, world.state.roles.governor);
  await world.write(from, calls.covenant.setGuardian(account), { kind: "RoleSet", role: "guardian", account }, refused);
}

export async function setOracle(world: World, dice: Dice): Promise<void> {
  const [updater, oracle] = dice.pick([...world.stage.oracles]);
  const [from, refused] = senderFor(dice, world.state.roles.owner);
  await world.write(from, calls.covenant.setOracle(oracle), { kind: "OracleSet", oracle, updater }, refused);
}

export async function freeze(world: World, dice: Dice): Promise<void> {
  const { roles, approvers, frozenByOwner, frozenByGuardian } = world.state;
  const [by, refused] = senderFor(dice, roles.owner, roles.guardian, ...approvers.accounts.slice(-1));
  const isOwners = by === roles.owner || approvers.accounts.includes(by);
  const after = isOwners ? { frozenByOwner: true, frozenByGuardian } : { frozenByOwner, frozenByGuardian: true };
  await world.write(by, calls.covenant.freeze(), { kind: "FreezeSet", by, ...after }, refused && !isOwners);
}

export async function unfreeze(world: World, dice: Dice): Promise<void> {
  const { roles, frozenByOwner, frozenByGuardian } = world.state;
  const [by] = senderFor(dice, roles.owner, roles.governor);
  const after = {
    frozenByOwner: frozenByOwner && by !== roles.owner,
    frozenByGuardian: frozenByGuardian && by !== roles.governor,
  };
  await world.write(by, calls.covenant.unfreeze(), { kind: "FreezeSet", by, ...after });
}

export async function disableGuard(world: World, dice: Dice): Promise<void> {
  const [from, refused] = senderFor(dice, world.state.roles.guardian);
  const { guard } = mandateOf(world.state);
  await world.write(from, calls.covenant.disableGuard(), { kind: "GuardDisabled", guard }, refused);
}
