import { beforeEach, describe, expect, it } from "vitest";
import { FOLLOWS } from "../../src/core/terms.ts";
import { approve, callFor, expectAllowed, expectReasons, payment, setLimits } from "../support/contracts/actions.ts";
import { edit, grantOf, MICRO, rotate } from "../support/contracts/conditions.ts";
import { agent, AGENT_GRANT, covenant, helper, owner, reset, usd } from "../support/contracts/world.ts";

beforeEach(reset);

const upTo = (end, start = 0) => Array.from({ length: end - start }, (_, index) => start + index);
const without = (nonces, gap) => nonces.filter((nonce) => nonce !== gap);
const PROBES = [0, 1, 62, 63, 64, 65, 70, 126, 127, 128, 129, 191, 192, 193, 255, 256, 320, 321];

/** Allowed or denied, each payment uses its nonce. */
const use = (nonces) =>
  covenant.send(
    agent,
    "multicall",
    nonces.map((nonce) => covenant.encode(...callFor(payment(MICRO, { nonce })))),
  );

async function expectUsed(used) {
  const found = [];
  for (const nonce of PROBES) if (await covenant.read("isNonceUsed", AGENT_GRANT, nonce)) found.push(nonce);
  expect(found).toEqual(PROBES.filter((nonce) => used.includes(nonce)));
}

describe("a grant remembers just the nonces that it used", () => {
  it.each([
    ["in order, through two words", upTo(129), [129]],
    ["with its first left out", upTo(65, 1), [0]],
    ["with a word's last left out", without(upTo(65), 63), [63]],
    ["with a gap after a full word", without(upTo(129), 70), [70]],
    ["with a jump from a full word", [...upTo(64), 128], [64, 127]],
    ["with a jump from the second word, and then another", [...upTo(66), 192, 320], [70, 128, 193, 256]],
    ["starting in a later word", [64, 128], [0, 63, 65]],
  ])("%s", async (_, first, later) => {
    await use(first);
    await expectUsed(first);
    await use(later);
    await expectUsed([...first, ...later]);
  });

  it("after a gap, through an edit and a rotation", async () => {
    const used = without(upTo(65), 1);
    await use(used);
    await edit(owner, AGENT_GRANT, agent, FOLLOWS);
    await rotate(owner, AGENT_GRANT, helper);
    await expectUsed(used);
  });

  it("and shows the highest word of them", async () => {
    await use([0, 65, 67]);
    expect(await grantOf(AGENT_GRANT)).toMatchObject({ nonceWord: 1, nonceBits: 0b1010n });
  });

  it("and a hold in a full word can still be approved, once", async () => {
    await setLimits({ approvalAbove: usd(1), actionsPerDay: 500 });
    const held = payment(2, { nonce: 0 });
    await expectReasons(held, ["ApprovalRequired"]);
    await use(upTo(65, 1));
    await approve(held);
    await expectAllowed(held);
    await expectReasons(held, ["AlreadyUsed", "ApprovalRequired"]);
    await expectReasons(payment(1, { nonce: 63 }), ["AlreadyUsed"]);
    await expectUsed(upTo(65));
  });
});
