import { parseEventLogs, zeroAddress, zeroHash } from "viem";
import { beforeEach, describe, expect, it } from "vitest";
import {
  asCommit,
  buy,
  callFor,
  expectReasons,
  expectRevert,
  issue,
  mint,
  payment,
  post,
  seize,
  setGuard,
  setMandate,
  settlement,
  status,
  submit,
  version,
} from "../support/contracts/actions.ts";
import { accounts, START } from "../support/contracts/chain.ts";
import { conditions, NO_PAST, outsider } from "../support/contracts/conditions.ts";
import {
  agent,
  AGENT_GRANT,
  alice,
  classified,
  covenant,
  create,
  governor,
  grantTerms,
  guard,
  guardian,
  helper,
  lastEntry,
  LIMITS,
  MANDATE,
  nvda,
  oracle,
  owner,
  quoteAt,
  recordOf,
  relayer,
  reset,
  tsla,
  updater,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
  WALLET_GRANT,
} from "../support/contracts/world.ts";

beforeEach(reset);

const roles = async () => (await status()).roles;
const keyInUse = ({ address }) => `KeyInUse(${address})`;

describe("every role against every function", () => {
  let tab;
  /** The owner's, to a hold, and not signed. */
  let answer;
  // The contract, the function, its arguments, who may call it, what the others get, and whether the version rises.
  const TABLE = [
    [covenant, "pay", () => [payment(1), "0x", "0x"], [agent], "NotAgent"],
    [covenant, "trade", () => [buy(1), "0x"], [agent], "NotAgent"],
    [covenant, "issueGrant", () => [0, grantTerms(relayer)], [owner], "NotOwner"],
    [covenant, "revokeGrant", () => [AGENT_GRANT], [owner, agent], "NotAncestor"],
    [covenant, "enrolWallet", () => [alice], [owner], "NotOwner"],
    [covenant, "acceptEnrolment", () => [], [helper], "NotProposed"],
    [covenant, "settle", () => [settlement(1)], [wallet], "NoSuchCommit"],
    [covenant, "cancel", () => [1], [wallet], "NoSuchCommit"],
    [covenant, "declare", () => [zeroHash, 1n], [wallet], "NotWallet"],
    [covenant, "approve", () => [zeroHash, 1], [owner], "NotOwner"],
    [covenant, "acknowledge", () => [zeroHash, ""], [owner], "NotOwner"],
    [covenant, "proposeOwner", () => [alice], [owner], "NotOwner"],
    [covenant, "proposeGovernor", () => [alice], [governor], "NotGovernor"],
    [covenant, "freeze", () => [], [owner, guardian], "NotGuardian"],
    [covenant, "unfreeze", () => [], [governor], "NotGovernor"],
    [covenant, "checkSolvency", () => [usdt.address], Object.values(accounts)],
    [covenant, "clearDeficit", () => [usdt.address], [governor], "NotGovernor"],
    [covenant, "setMandate", () => [MANDATE], [governor], "NotGovernor", true],
    [covenant, "setOwnerLimits", () => [LIMITS], [owner], "NotOwner", true],
    [covenant, "classifyTokens", () => [[classified(usdc, "stock")]], [owner], "NotOwner", true],
    [covenant, "setOracle", () => [oracle.address], [owner], "NotOwner", true],
    [covenant, "setGuardian", () => [alice], [governor], "NotGovernor", true],
    [covenant, "acceptOwner", () => [], [helper], "NotProposed", true],
    [covenant, "acceptGovernor", () => [], [helper], "NotProposed", true],
    [covenant, "disableGuard", () => [], [guardian], "NotGuardian", true],
    [covenant, "issueGrantWithBudgets", () => [0, grantTerms(relayer), []], [owner], "NotOwner"],
    [covenant, "editGrant", () => [AGENT_GRANT, grantTerms(agent), []], [owner], "NotAncestor"],
    [covenant, "rotateGrant", () => [AGENT_GRANT, alice], [owner], "NotAncestor"],
    [covenant, "setName", () => [alice, "Alice"], [owner], "NotOwner"],
    [covenant, "permitFreeSales", () => [true], [owner], "NotOwner"],
    [covenant, "importPast", () => [NO_PAST], [], "OnlyAtCreation"],
    [covenant, "setConditions", () => [conditions()], [governor], "NotGovernor", true],
    [covenant, "setBudgets", () => [[]], [governor], "NotGovernor"],
    [covenant, "addPayee", () => [outsider], [governor], "NotGovernor"],
    [covenant, "relay", () => [[]], Object.values(accounts)],
    [covenant, "multicall", () => [[covenant.encode("approve", zeroHash, 1)]], [owner], "NotOwner"],
    [covenant, "rescue", () => [usdc.address], Object.values(accounts)],
    [covenant, "payWithReference", () => callFor({ ...payment(1), ref: "7" }).slice(1), [agent], "NotAgent"],
    [covenant, "fundTab", () => callFor({ ...payment(1), tab: zeroAddress }).slice(1), [agent], "NotAgent"],
    [covenant, "closeTab", () => [tab], [owner, agent], "NotAgent"],
    [covenant, "setSpenders", () => [[]], [owner], "NotOwner"],
    [covenant, "setApprovers", () => [[alice], 1], [owner], "NotOwner"],
    [covenant, "vote", () => [[answer]], [owner], "NotApprover"],
    [covenant, "voteAndRelay", () => [[answer], { data: "0x", gas: 0 }], [owner], "NotApprover"],
    [covenant, "reject", () => [answer], [owner], "NotApprover"],
    [vault, "withdraw", () => [usdc.address, alice, 1n], [owner], "NotOwner"],
    [vault, "pay", () => [usdc.address, payment(1).payouts, usd(10_000)], [], "NotCovenant"],
    [vault, "payOut", () => [usdc.address, alice, 1n, usd(10_000) - 1n], [], "NotCovenant"],
    [vault, "swap", () => [buy(1)], [], "NotCovenant"],
    [vault, "bookDeposits", () => [usdc.address], [], "NotCovenant"],
    [vault, "bookReturn", () => [usdc.address, 1n], [], "NotCovenant"],
    [vault, "resetBook", () => [usdc.address], [], "NotCovenant"],
    [oracle, "post", () => [[]], [updater], "NotUpdater"],
  ];

  it("leaves no function out", () => {
    for (const contract of [covenant, vault, oracle]) {
      const changers = contract.abi.filter(
        ({ type, stateMutability }) => type === "function" && !["view", "pure"].includes(stateMutability),
      );
      const covered = TABLE.filter(([target]) => target === contract).map(([, name]) => name);
      expect(new Set(covered)).toEqual(new Set(changers.map(({ name }) => name)));
    }
  });

  it.each(TABLE.map(([contract, name, ...rest]) => [name, contract, ...rest]))(
    "%s (%#)",
    async (name, contract, argsOf, entitled, error, raises = false) => {
      await covenant.send(wallet, ...callFor(asCommit(buy(1))));
      ({ tab } = await submit({ ...payment(1), tab: zeroAddress }));
      await setMandate({ limits: { ...LIMITS, approvalAbove: 0n } });
      const { subject } = await submit(payment(1));
      answer = { intent: subject, by: owner.address, until: 1, repeats: 0, note: "", turn: 1, signature: "0x" };
      await setGuard();
      await covenant.send(owner, "proposeOwner", helper.address);
      await covenant.send(governor, "proposeGovernor", helper.address);
      await covenant.send(owner, "enrolWallet", helper.address);
      await seize(usdt, vault, 1n);
      await mint(usdc, covenant, 1n);
      if (name === "unfreeze") await covenant.send(guardian, "freeze");

      const args = argsOf();
      for (const account of Object.values(accounts)) {
        const call = contract.simulate(account, name, ...args);
        await (entitled.includes(account) ? call : expectRevert(call, error));
      }
      const before = version();
      if (entitled[0]) await contract.send(entitled[0], name, ...args);
      expect((await status()).terms.version).toBe(before + Number(raises));
    },
  );
});

describe("a new Covenant", () => {
  it("starts with the owner as governor, and its own limits wide open", async () => {
    const fresh = await create("Covenant", owner.address, oracle.address);
    const [{ entry, block }] = recordOf(fresh);
    const parties = { owner: owner.address, oracle: oracle.address, updater: updater.address };
    expect(entry).toMatchObject({
      kind: "Created",
      chainId: 31337n,
      covenant: fresh.address,
      vault: await fresh.read("vault"),
      ...parties,
    });
    expect(await fresh.read("status")).toMatchObject({
      roles: { ...parties, governor: owner.address, guardian: zeroAddress },
      terms: { version: 0 },
      limits: { perAction: 0n },
      ownerLimits: { perAction: usd(1e9), perDay: usd(1e9), total: usd(1e9), actionsPerDay: 10_000 },
    });
    expect(await fresh.read("createdIn")).toBe(BigInt(block));
    for (const contract of [fresh, vault]) expect(await contract.read("VERSION")).toBe(2n);
    expect(await oracle.read("VERSION")).toBe(1n);
    expect(await vault.read("covenant")).toBe(covenant.address);
  });

  it("needs an owner who is not the updater", async () => {
    for (const key of [updater, { address: zeroAddress }]) {
      await expectRevert(create("Covenant", key.address, oracle.address), keyInUse(key));
    }
  });
});

describe("changing roles", () => {
  it.each([
    ["owner", "Owner", owner],
    ["governor", "Governor", governor],
  ])("the %s changes in two steps, and an offer can be withdrawn", async (role, Role, holder) => {
    await covenant.send(holder, `propose${Role}`, helper.address);
    await covenant.send(holder, `propose${Role}`, zeroAddress);
    await expectRevert(covenant.send(helper, `accept${Role}`), "NotProposed");
    await covenant.send(holder, `propose${Role}`, helper.address);
    expect(lastEntry()).toMatchObject({ kind: "RoleProposed", role, account: helper.address });
    expect(await roles()).toMatchObject({ [role]: holder.address, [`next${Role}`]: helper.address });
    await covenant.send(helper, `accept${Role}`);
    expect(lastEntry()).toMatchObject({ kind: "RoleSet", role, account: helper.address });
    expect(await roles()).toMatchObject({ [role]: helper.address, [`next${Role}`]: zeroAddress });
    await expectRevert(covenant.send(holder, `propose${Role}`, holder.address), `Not${Role}`);
  });

  it("the right to withdraw goes with the ownership", async () => {
    await covenant.send(owner, "proposeOwner", helper.address);
    await covenant.send(helper, "acceptOwner");
    await expectRevert(vault.send(owner, "withdraw", usdc.address, alice, 1n), "NotOwner");
    await vault.send(helper, "withdraw", usdc.address, alice, 1n);
  });

  it("sets the guardian and the oracle, on record", async () => {
    await covenant.send(governor, "setGuardian", helper.address);
    expect(lastEntry()).toMatchObject({ kind: "RoleSet", role: "guardian", account: helper.address });
    const { address } = await create("Oracle", relayer.address);
    await covenant.send(owner, "setOracle", address);
    expect(lastEntry()).toMatchObject({ kind: "OracleSet", oracle: address, updater: relayer.address });
    expect(await roles()).toMatchObject({ guardian: helper.address, oracle: address, updater: relayer.address });
  });
});

describe("separate keys", () => {
  async function makeOwner(key) {
    await covenant.send(owner, "proposeOwner", key.address);
    await covenant.send(key, "acceptOwner");
  }
  const makeUpdater = async (key) => covenant.send(owner, "setOracle", (await create("Oracle", key.address)).address);

  it.each([
    ["owner", makeOwner, [updater, guard, agent]],
    ["updater", makeUpdater, [owner, guard, agent]],
    ["Guard", setGuard, [owner, updater, agent]],
  ])("the %s's key is no other role's and no root grant's", async (_, make, taken) => {
    await setGuard();
    for (const key of taken) await expectRevert(make(key), keyInUse(key));
  });

  it("a key is free again once all its root grants are revoked, whatever it was delegated", async () => {
    const second = await issue(owner, 0, agent);
    await issue(wallet, WALLET_GRANT, agent);
    await covenant.send(owner, "revokeGrant", await issue(wallet, WALLET_GRANT, agent));
    await covenant.send(owner, "revokeGrant", AGENT_GRANT);
    await expectRevert(setGuard(agent), keyInUse(agent));
    await covenant.send(owner, "revokeGrant", second);
    await setGuard(agent);
  });
});

describe("stopping", () => {
  const send = (by, name) => covenant.send(by, name);
  const expectFrozen = async (by, frozenByOwner, frozenByGuardian) => {
    expect(lastEntry()).toMatchObject({ kind: "FreezeSet", by: by.address, frozenByOwner, frozenByGuardian });
    expect((await status()).terms).toMatchObject({ frozenByOwner, frozenByGuardian });
  };

  it("only the owner lifts the owner's freeze, and only the governor the guardian's", async () => {
    await expectRevert(send(owner, "unfreeze"), "NothingToDo");
    await expectRevert(send(governor, "unfreeze"), "NothingToDo");
    await send(owner, "freeze");
    await expectFrozen(owner, true, false);
    await expectRevert(send(governor, "unfreeze"), "NotOwner");
    await send(guardian, "freeze");
    for (const by of [owner, guardian]) await expectRevert(send(by, "freeze"), "NothingToDo");
    await send(governor, "unfreeze");
    await expectFrozen(governor, true, false);
    await send(guardian, "freeze");
    await send(owner, "unfreeze");
    await expectFrozen(owner, false, true);
  });

  it("an owner who is also the governor lifts both at once", async () => {
    await covenant.send(governor, "proposeGovernor", owner.address);
    for (const [by, name] of [
      [owner, "acceptGovernor"],
      [owner, "freeze"],
      [guardian, "freeze"],
      [owner, "unfreeze"],
    ])
      await send(by, name);
    await expectFrozen(owner, false, false);
  });

  it("a new mandate lifts no freeze", async () => {
    await send(owner, "freeze");
    await setMandate();
    await expectReasons(payment(1), ["Frozen"]);
  });

  it("the guardian disables a Guard that is set, once", async () => {
    await expectRevert(send(guardian, "disableGuard"), "NothingToDo");
    await setGuard();
    await send(guardian, "disableGuard");
    expect(lastEntry()).toMatchObject({ kind: "GuardDisabled", guard: guard.address });
    await expectRevert(send(guardian, "disableGuard"), "NothingToDo");
  });
});

describe("the Oracle", () => {
  const quoteOf = (token) => oracle.read("quoteOf", token.address);

  it("needs an updater", () => expectRevert(create("Oracle", zeroAddress), "NotUpdater"));

  it("stores each quote and emits it", async () => {
    const changes = { lastClose: 1n, sessionEndsAt: 2, multiplier: 3n, halted: true };
    const { logs } = await post(nvda, 7, changes);
    const quote = quoteAt(7, changes);
    expect(parseEventLogs({ abi: oracle.abi, logs }).map(({ args }) => args)).toEqual([{ token: nvda.address, quote }]);
    expect([await quoteOf(nvda), await quoteOf(tsla), (await quoteOf(usdc)).price]).toEqual([quote, quoteAt(250), 0n]);
  });

  it.each([
    ["ZeroPrice", { price: 0n }],
    ["ZeroPrice", { lastClose: 0n }],
    ["ObservedInFuture", { observedAt: START + 1 }],
    ["ObservedBeforeLast", { observedAt: START - 1 }],
  ])("refuses the whole post for one %s (%#)", async (error, changes) => {
    const posts = [
      { token: nvda.address, quote: quoteAt(7) },
      { token: tsla.address, quote: quoteAt(7, changes) },
    ];
    await expectRevert(oracle.send(updater, "post", posts), `${error}(${tsla.address})`);
    expect(await quoteOf(nvda)).toEqual(quoteAt(100));
  });
});
