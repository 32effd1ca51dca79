import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { approvalTypedData, rejectionTypedData } from "../../src/core/intent.ts";
import { HOUR } from "../../src/core/time.ts";
import {
  balanceOf,
  callFor,
  expectAllowed,
  expectReasons,
  expectRevert,
  hashOf,
  issue,
  payment,
  preview,
  setLimits,
  version,
} from "../support/contracts/actions.ts";
import { now, wait } from "../support/contracts/chain.ts";
import { details, rotate } from "../support/contracts/conditions.ts";
import {
  addresses,
  agent,
  AGENT_GRANT,
  alice,
  covenant,
  DOMAIN,
  guard as cfo,
  helper as treasurer,
  lastEntry,
  owner,
  recordOf,
  relayer,
  reset,
  stranger,
  updater,
  usd,
  usdc,
} from "../support/contracts/world.ts";

let held;
const setApprovers = (keys, quorum) =>
  covenant.send(
    owner,
    "setApprovers",
    keys.map((key) => key.address ?? key),
    quorum,
  );
const voteAs = (by, until = now() + HOUR) => covenant.send(by, "approve", hashOf(held), until);
const holdDetails = () => covenant.read("holdDetails", hashOf(held));
const isHeld = async () => (await preview(held)).reasons.includes("ApprovalRequired");

async function signed(by, changes = {}, signer = by) {
  const approval = { intent: hashOf(held), by: by.address, until: now() + HOUR, repeats: 0, turn: now(), ...changes };
  const typed = approvalTypedData(DOMAIN, { mandateVersion: version(), roster: 1, ...approval });
  return { ...approval, signature: await signer.signTypedData(typed) };
}

const rejection = (by, note = "") => ({ intent: hashOf(held), by: by.address, note, turn: now(), signature: "0x" });
const sendWith = (approvals, intent = held) =>
  covenant.send(relayer, "voteAndRelay", approvals, { data: covenant.encode(...callFor(intent)), gas: 1_000_000 });

beforeEach(async () => {
  await reset();
  await setLimits({ approvalAbove: usd(5) });
  await setApprovers([owner, cfo, treasurer], 2);
  held = payment(10, { deadline: now() + 24 * HOUR });
  await expectReasons(held, ["ApprovalRequired"]);
});

describe("approvers", () => {
  it("lift a hold once enough of them agree, for as long as enough do", async () => {
    await voteAs(owner, now() + 3 * HOUR);
    await voteAs(owner, now() + 3 * HOUR);
    expect(await isHeld()).toBe(true);
    await voteAs(cfo);
    expect(lastEntry()).toMatchObject({ kind: "Voted", by: cfo.address, approvedUntil: now() + HOUR });
    expect(await isHeld()).toBe(false);
    wait(HOUR);
    expect(await isHeld()).toBe(true);
    await voteAs(treasurer);
    await voteAs(owner, 0);
    expect(await isHeld()).toBe(true);
    await voteAs(cfo);
    await expectAllowed(held);
  });

  it("lose their votes when the owner changes them", async () => {
    await voteAs(owner);
    await voteAs(cfo);
    await setApprovers([owner, cfo], 2);
    await voteAs(owner);
    expect(await isHeld()).toBe(true);
  });

  it("lose an approval that was complete, too", async () => {
    for (const by of [owner, cfo]) await voteAs(by);
    await setApprovers([owner, cfo], 2);
    expect([await isHeld(), (await covenant.read("markOf", hashOf(held))).approvedUntil]).toEqual([true, 0]);
  });

  it.each([
    ["has run out", () => wait(HOUR)],
    ["was given under an earlier mandate", () => setLimits({ approvalAbove: usd(5) })],
  ])("do not count a vote that %s", async (_, lapse) => {
    await voteAs(owner);
    await lapse();
    await voteAs(cfo);
    expect(lastEntry().approvedUntil).toBe(0);
  });

  it.each([
    [[3, 1], 1],
    [[1, 3], 1],
    [[2, 2, 1], 2],
  ])("who accept %s repeats agree on as many as a quorum accepts", async (accepted, agreed) => {
    const voters = [owner, cfo, treasurer];
    const votes = await Promise.all(accepted.map((repeats, index) => signed(voters[index], { repeats })));
    await covenant.send(relayer, "vote", votes);
    expect((await holdDetails()).repeats).toBe(agreed);
  });

  it("approve nothing for a key that was delegated to and then became one of them", async () => {
    const grant = await issue(agent, AGENT_GRANT, stranger);
    await setApprovers([stranger], 1);
    held = payment(10, { grant });
    await voteAs(stranger);
    await expectReasons(held, ["ApprovalRequired"], { from: stranger });
  });

  it("are on the record, and with none the owner decides alone again", async () => {
    const accounts = addresses(5);
    await setApprovers(accounts, 5);
    expect(lastEntry()).toMatchObject({ kind: "ApproversSet", accounts, quorum: 5 });
    expect((await details()).approvers).toEqual({ accounts, quorum: 5, roster: 2 });
    await setApprovers([], 0);
    expect((await holdDetails()).voters).toEqual([owner.address]);
    await voteAs(owner);
    await expectAllowed(held);
  });

  it("keep their seats under a new owner, who takes the old one's", async () => {
    await covenant.send(owner, "proposeOwner", stranger.address);
    await covenant.send(stranger, "acceptOwner");
    expect((await holdDetails()).voters).toEqual([stranger, cfo, treasurer].map(({ address }) => address));
    await expectRevert(voteAs(owner), "NotApprover");
  });

  it("are at most five, each once, and hold no other role", async () => {
    await expectRevert(setApprovers(addresses(6), 1), "OutOfBounds(approvers)");
    for (const quorum of [0, 2]) await expectRevert(setApprovers([cfo], quorum), "OutOfBounds(quorum)");
    await expectRevert(setApprovers([cfo, cfo], 1), `BadListing(${cfo.address})`);
    for (const key of [agent, updater]) await expectRevert(setApprovers([key], 1), `KeyInUse(${key.address})`);
    await expectRevert(issue(owner, 0, cfo), `KeyInUse(${cfo.address})`);
    await expectRevert(covenant.send(cfo, "setApprovers", [cfo.address], 1), "NotOwner");
    await expectRevert(voteAs(stranger), "NotApprover");
  });

  it("can freeze, and only the owner lifts it", async () => {
    await covenant.send(cfo, "freeze");
    await expectReasons(payment(1), ["Frozen"]);
    await expect(covenant.send(cfo, "unfreeze")).rejects.toThrow();
    await covenant.send(owner, "unfreeze");
    await expectAllowed(payment(1));
  });
});

describe("a signed vote", () => {
  it("counts only from its signer, under the rules and approvers that it was signed for", async () => {
    const spoilt = [
      await signed(cfo, {}, stranger),
      await signed(cfo, { roster: 0 }),
      await signed(cfo, { mandateVersion: 0 }),
    ];
    for (const approval of [...spoilt, { ...(await signed(cfo)), repeats: 1 }, await signed(stranger)]) {
      await expectRevert(covenant.send(relayer, "vote", [approval]), "NotApprover");
    }
  });

  it("cannot undo a later change of mind, whether it was sent before or kept back", async () => {
    const [sent, kept] = [await signed(cfo), await signed(treasurer)];
    await covenant.send(relayer, "vote", [sent]);
    for (const by of [cfo, treasurer]) await voteAs(by, 0);
    for (const old of [sent, kept]) await expectRevert(covenant.send(relayer, "vote", [old]), "Overtaken");
    await expectRevert(covenant.send(relayer, "vote", [await signed(cfo, { turn: now() + HOUR })]), "Overtaken");
  });

  it("takes the next turn when its approver has answered in that second already", async () => {
    for (const _ of [1, 2]) await voteAs(cfo);
    expect(lastEntry().turn).toBe(now() + 1);
    await expectRevert(covenant.send(relayer, "vote", [await signed(cfo, { turn: now() + 3 })]), "Overtaken");
    await covenant.send(relayer, "vote", [await signed(cfo, { turn: now() + 2 })]);
  });

  it("carries the payment out if it is the last, and otherwise leaves it waiting", async () => {
    await sendWith([await signed(cfo)]);
    expect([lastEntry().kind, await balanceOf(usdc, alice)]).toEqual(["Voted", 0n]);
    await sendWith([await signed(treasurer)]);
    expect([lastEntry().subject, await balanceOf(usdc, alice)]).toEqual([hashOf(held), usd(10)]);
  });

  it("does not use the intent up on a denial", async () => {
    await covenant.send(owner, "freeze");
    await sendWith([await signed(cfo), await signed(treasurer)]);
    await covenant.send(owner, "unfreeze");
    await expectAllowed(held);
  });

  it("carries the payment for that one call, and lets no one else send it unsigned", async () => {
    const votes = [await signed(cfo), await signed(treasurer)];
    const unsigned = { data: covenant.encode(...callFor(held)), gas: 1_000_000 };
    await covenant.send(relayer, "multicall", [
      covenant.encode("voteAndRelay", votes, { data: "0x", gas: 0 }),
      covenant.encode("relay", [unsigned]),
    ]);
    await expectRevert(covenant.send(relayer, ...callFor(held)), "NotAgent");
    await expectAllowed(held);
  });

  it("carries out no intent that its agent never sent", async () => {
    const asked = held;
    held = payment(1);
    await sendWith([await signed(cfo), await signed(treasurer)]);
    const forged = held;
    held = asked;
    await sendWith([await signed(cfo), await signed(treasurer)], forged);
    expect(await balanceOf(usdc, alice)).toBe(0n);
  });
});

describe("a rejection", () => {
  it("ends the hold for good, whatever is approved before or after", async () => {
    await voteAs(owner);
    await voteAs(cfo);
    await covenant.send(treasurer, "reject", rejection(treasurer, "Not ours"));
    expect(lastEntry()).toMatchObject({ kind: "Rejected", subject: hashOf(held), note: "Not ours" });
    await voteAs(owner);
    await voteAs(treasurer);
    await expectReasons(held, ["AlreadyUsed"]);
  });

  it("may be signed, and may come from the agent, but from no stranger", async () => {
    await expectRevert(covenant.send(stranger, "reject", rejection(stranger)), "NotApprover");
    await expectRevert(covenant.send(stranger, "reject", rejection(cfo)), "NotApprover");
    const unsigned = rejection(agent, "Cancelled");
    const signature = await agent.signTypedData(rejectionTypedData(DOMAIN, unsigned));
    await expectRevert(covenant.send(relayer, "reject", { ...unsigned, note: "Other", signature }), "NotApprover");
    await covenant.send(relayer, "reject", { ...unsigned, signature });
    await expectRevert(covenant.send(owner, "reject", rejection(owner)), "NotHeld");
  });

  it("takes a note of 280 bytes at most, and its block is kept", async () => {
    const reject = (note) => covenant.send(owner, "reject", rejection(owner, note));
    await expectRevert(reject("n".repeat(BOUNDS.noteBytes + 1)), "OutOfBounds(note)");
    await reject("n".repeat(BOUNDS.noteBytes));
    expect((await holdDetails()).rejectedIn).toBe(recordOf().at(-1).block);
  });

  it("has nothing to end once the key is rotated", async () => {
    await rotate(owner, 1, stranger);
    await expectRevert(covenant.send(owner, "reject", rejection(owner)), "NotHeld");
  });
});

describe("holdDetails", () => {
  beforeEach(async () =>
    covenant.send(relayer, "vote", [await signed(cfo, { repeats: 2 }), await signed(treasurer, { repeats: 1 })]),
  );

  it("shows each approver's vote, and of a void one only its turn", async () => {
    const [until, turn] = [now() + HOUR, now()];
    expect(await holdDetails()).toMatchObject({
      voters: [owner, cfo, treasurer].map(({ address }) => address),
      votes: [{ until: 0 }, { until, repeats: 2, turn }, { until, repeats: 1, turn }],
      repeats: 1,
      rejectedIn: 0,
    });
    await setLimits();
    expect((await holdDetails()).votes[1]).toMatchObject({ until: 0, repeats: 0, turn });
  });

  it.each([
    ["the approval has run out", () => wait(HOUR)],
    ["the key is rotated", () => rotate(owner, AGENT_GRANT, stranger)],
  ])("shows no repeat as accepted once %s", async (_, lapse) => {
    await lapse();
    expect((await holdDetails()).repeats).toBe(0);
  });
});
