// Approvers and their answers, sent by themselves or signed and sent by anyone.
import { type Address, type Hex, zeroAddress } from "viem";
import { BOUNDS } from "../../../../src/core/bounds.ts";
import { approvalTypedData, type Intent, isPayment, rejectionTypedData } from "../../../../src/core/intent.ts";
import { DAY, HOUR } from "../../../../src/core/time.ts";
import { nextTurnOf, tally, voteKey } from "../../../../src/model/approvals.ts";
import { timesPaid } from "../../../../src/model/references.ts";
import { calls } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { CAST, KEYS, SIGNERS } from "../stage.ts";
import type { World } from "../world.ts";
import { keyFor, senderFor } from "./roles.ts";

export async function setApprovers(world: World, dice: Dice): Promise<void> {
  const { owner } = world.state.roles;
  const usual = dice.some([owner, ...CAST.approvers], 60);
  const odd = [[], [...usual, dice.pick(KEYS)], [...usual, zeroAddress], KEYS.slice(-BOUNDS.approvers - 1)];
  const accounts = dice.mostly(usual, 25, odd);
  const quorum = dice.mostly(Math.min(1 + dice.below(2), accounts.length), 15, [
    0,
    accounts.length,
    accounts.length + 1,
  ]);
  const [from, refused] = senderFor(dice, owner);
  const entry = { kind: "ApproversSet", accounts, quorum } as const;
  await world.write(from, calls.covenant.setApprovers(accounts, quorum), entry, refused);
}

/** Who sends an answer of `by`, with which turn, and whose key signs it. */
function deliveryOf({ state, batch, now }: World, dice: Dice, intent: Hex, by: Address) {
  const from = batch?.kind === "voteAndRelay" ? batch.from : dice.percent(50) ? by : dice.pick(KEYS);
  const [last, next] = [state.votes.get(voteKey(intent, by))?.turn ?? 0, nextTurnOf(state, intent, by, now)];
  const turn = dice.mostly(next, 15, [last, last + 1, next + 1]);
  const signer = dice.mostly(by, 5, KEYS);
  const isRelayed = from !== by;
  return {
    from,
    turn,
    counted: isRelayed ? turn : next,
    isRelayed,
    isFaulty: isRelayed && (signer !== by || turn <= last || turn > next),
    signer: SIGNERS.get(signer)!,
  };
}

async function vote(world: World, dice: Dice, intent: Hex, by: Address, until: number, repeats: number) {
  const { state, now } = world;
  const [{ version }, { roster, quorum }] = [state, state.approvers];
  const voted = (turn: number) => {
    const approvedUntil = tally(state, intent, by, { until, repeats, turn, version, roster }, now).until;
    return { kind: "Voted", intent, by, until, repeats, turn, approvedUntil } as const;
  };
  if (world.isPlain || (repeats === 0 && world.batch?.kind !== "voteAndRelay" && dice.percent(50))) {
    const entry =
      quorum > 0 ? voted(nextTurnOf(state, intent, by, now)) : { kind: "ApprovalSet" as const, intent, until };
    return world.write(by, calls.covenant.approve(intent, until), entry, quorum === 0 && by !== state.roles.owner);
  }
  const { from, turn, counted, isRelayed, isFaulty, signer } = deliveryOf(world, dice, intent, by);
  const stale = dice.mostly<object>({}, 6, [{ mandateVersion: version + 1 }, { roster: roster + 1 }]);
  const approval = { intent, by, until, repeats, turn };
  const typed = approvalTypedData(state.domain, { ...approval, mandateVersion: version, roster, ...stale });
  const data = calls.covenant.vote([{ ...approval, signature: await signer.signTypedData(typed) }]);
  const isCounted = await world.write(
    from,
    data,
    voted(counted),
    isFaulty || (isRelayed && Object.keys(stale).length > 0),
  );
  if (isCounted && isRelayed) world.tally.add("hold/signed vote");
  return isCounted;
}

/** Most of the approvers vote. Now and then one takes a vote back instead. */
export async function approveIntent(world: World, dice: Dice, intent: Intent): Promise<void> {
  const { state, now } = world;
  const { accounts, quorum } = state.approvers;
  const paid = isPayment(intent) && !world.isPlain ? Math.min(timesPaid(state, intent), 254) : 0;
  for (const voter of quorum === 0 ? [state.roles.owner] : dice.some(accounts, 85)) {
    const until = dice.mostly(now + dice.pick([1, 60, HOUR, DAY]), 15, [0, now]);
    const repeats = world.isPlain ? 0 : dice.mostly(paid, 25, [0, paid + 1]);
    await vote(world, dice, world.hashOf(intent), dice.mostly(voter, 6, KEYS), until, repeats);
    world.edges.push(until, intent.header.deadline);
  }
}

export async function reject(world: World, dice: Dice): Promise<void> {
  const { state } = world;
  const held = world.held.at(-1);
  if (!held) return;
  const intent = world.hashOf(held);
  const agent = world.model.grant(held.header.grant)?.terms.key ?? state.roles.owner;
  const by = keyFor(dice, [state.roles.owner, agent, ...state.approvers.accounts]);
  const note = dice.mostly("Not ours", 20, ["", "n".repeat(BOUNDS.noteBytes), "n".repeat(BOUNDS.noteBytes + 1)]);
  const { from, turn, isFaulty, signer } = deliveryOf(world, dice, intent, by);
  const signature = await signer.signTypedData(rejectionTypedData(state.domain, { intent, by, note, turn }));
  const data = calls.covenant.reject({ intent, by, note, turn, signature });
  await world.write(from, data, { kind: "Rejected", intent, by, note }, isFaulty);
}
