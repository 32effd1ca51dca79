import { zeroAddress } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import { BOUNDS } from "../../src/core/bounds.ts";
import { expectAllowed, expectReasons, expectRevert, payment, status } from "../support/contracts/actions.ts";
import { outsider } from "../support/contracts/conditions.ts";
import { addresses, agent, alice, bob, covenant, lastEntry, owner, reset } from "../support/contracts/world.ts";

beforeEach(reset);

const setName = (account, name) => covenant.send(owner, "setName", account, name);
const names = async () => Object.fromEntries((await covenant.read("names")).map((each) => [each.account, each.name]));

/** How far these namings raise the mandate version. */
async function riseFrom(...namings) {
  const before = (await status()).terms.version;
  for (const naming of namings) await setName(...naming);
  return (await status()).terms.version - before;
}

describe("setName", () => {
  it("records a new name, replaces it and removes it, and leaves the version alone", async () => {
    expect(await riseFrom([alice, "Figma"], [agent.address, "ops bot"])).toBe(0);
    expect(lastEntry()).toMatchObject({ kind: "Named", account: agent.address, name: "ops bot" });
    expect(await names()).toEqual({ [alice]: "Figma", [agent.address]: "ops bot" });
    expect(await riseFrom([alice, "Sketch"], [alice, "FIGMA"], [agent.address, ""])).toBe(0);
    expect(await names()).toEqual({ [alice]: "FIGMA" });
    expect(await riseFrom([agent.address, "ops bot"])).toBe(0);
    expect(await covenant.read("names")).toHaveLength(2);
  });

  it("takes a name from its holder, in any case of its letters, and ends earlier intents", async () => {
    await setName(alice, "AZ Figma");
    const earlier = payment(1);
    expect(await riseFrom([bob, "az fIGMA"])).toBe(1);
    expect(await names()).toEqual({ [bob]: "az fIGMA" });
    await expectReasons(earlier, ["StaleMandateVersion"]);
    await expectAllowed(payment(1));
  });

  it.each([
    ["removed", "", {}],
    ["replaced", "Sketch", { [alice]: "Sketch" }],
  ])("counts a name as moved though it was first %s", async (_, next, kept) => {
    await riseFrom([alice, "Figma"], [alice, next]);
    expect(await covenant.read("lastNamed", "FIGMA")).toBe(alice);
    expect(await riseFrom([bob, "Figma"])).toBe(1);
    expect(await names()).toEqual({ ...kept, [bob]: "Figma" });
    expect([await covenant.read("lastNamed", "figma"), await covenant.read("lastNamed", "AWS")]).toEqual([
      bob,
      zeroAddress,
    ]);
  });

  it("folds only the letters of ASCII", async () => {
    const distinct = ["É", "é", "@", "`", "[", "{"];
    expect(await riseFrom(...addresses(distinct.length).map((account, index) => [account, distinct[index]]))).toBe(0);
    expect(Object.values(await names())).toEqual(distinct);
  });

  it.each([
    ["its length", "n".repeat(64), "n".repeat(65)],
    ["its length in bytes", "é".repeat(32), "é".repeat(32) + "n"],
    ["a space at the start", "a b", " ab"],
    ["a space at the end", "a", "a "],
    ["a line break", "a!b", "a\nb"],
    ["the last control character", "a b", "a\x1fb"],
    ["a delete", "a~b", "a\x7fb"],
    ["the start of an address", "0", "0x"],
    ["the start of an address, in capitals", "a0x", "0XAB"],
  ])("refuses a name for %s", async (_, good, bad) => {
    await setName(alice, good);
    await expectRevert(setName(alice, bad), "BadName");
  });

  it("refuses the zero address", () => expectRevert(setName(zeroAddress, "nobody"), "BadName"));

  it("names 1,024 addresses ever, and can still rename those", async () => {
    const calls = addresses(BOUNDS.names).map((account, index) => covenant.encode("setName", account, `n${index}`));
    for (let at = 0; at < calls.length; at += 256) await covenant.send(owner, "multicall", calls.slice(at, at + 256));
    await setName(alice, "");
    await expectRevert(setName(outsider, "one more"), "OutOfBounds(names)");
    await setName(alice, "Alice");
  });
});
