import { concat, encodeDeployData, getContractAddress, numberToHex, size, toHex, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { HALF_ORDER } from "../../src/audit/reconcile/nonces.ts";
import { linked } from "../../src/chain/artifact.ts";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { LINKED } from "../../src/chain/generated/linked.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { guardTypedData, hashIntent } from "../../src/core/intent.ts";
import * as f from "../support/audit/faults.ts";
import {
  agent,
  agentKey,
  emitter,
  encode,
  guardian,
  guardKey,
  owner,
  spare,
  stranger,
  updater,
  wallet,
} from "../support/audit/stage.ts";
import { exactly, recorded, gist, judged, verified } from "../support/audit/runs.ts";

/** Does something, and then puts the record's head back, as a contract with a back door could. */
async function unrecorded(s, play) {
  const { head } = await s.read(s.covenant, Covenant, "status");
  const slots = await s.batch(
    Array.from({ length: 32 }, (_, slot) => ["eth_getStorageAt", s.covenant, toHex(slot), "latest"]),
  );
  const slot = slots.findIndex(({ result }) => result.includes(head.hash.slice(2)));
  await play();
  await s.rpc("anvil_setStorageAt", s.covenant, toHex(slot), slots[slot].result);
}

describe("an honest record", () => {
  const story = recorded(async (s, capture) => {
    const sent = [await s.pay(10), await s.pay(500), await s.vaultTrade()];
    const early = await capture();
    const appointment = await s.call(owner, "setGuardian", guardian);
    return { sent, early, appointment, last: await s.pay(1), gift: await s.send(stranger, wallet, "0x") };
  });

  it("is told decision by decision, with the limits and prices of the moment", async () => {
    const { recording, sent } = await story();
    const { verdict, decisions, blindSpots } = await judged(recording);
    expect(verdict).toBe("CLEAN");
    expect(blindSpots.join()).not.toMatch(/the reserve/);
    expect(decisions.slice(0, 3)).toMatchObject([
      { tx: sent[0].hash, outcome: "allowed", usd: "10", agrees: true },
      { tx: sent[1].hash, outcome: "denied", reasons: ["NotionalExceeded"], agrees: true },
      { tx: sent[2].hash, outcome: "allowed", usd: "25", agrees: true },
    ]);
    expect(decisions[1].words).toMatch(
      /^Grant 1 asked to pay 500 USDT to 0x\w+, worth \$500: denied \(NotionalExceeded\)\.$/,
    );
    expect(decisions[2].basis).toMatch(
      /^Limits: \$100 an action.*Spent before: \$10 and 1 action.*Oracle: \$100, \d+ s old.*market open/,
    );
  });

  it("shows who held each role, and that all the code is released", async () => {
    const { recording, appointment, oracle } = await story();
    const { control, build, notes } = await judged(recording);
    const holders = { owner, governor: owner, oracle, updater, wallet, guardian };
    expect(control.map(({ role, account }) => [role, account])).toEqual(Object.entries(holders));
    expect(control.at(-1).fromBlock).toBe(appointment.blockNumber);
    expect(build.map(({ released }) => released)).toEqual(Array(Object.keys(LINKED).length + 3).fill(true));
    expect(notes).toEqual([]);
  });

  it("shows only the transactions that were asked for, whatever the logs call them", async () => {
    const { recording, sent } = await story();
    const misnamed = f.inLogs((logs) => logs.map((log) => ({ ...log, transactionHash: zeroHash })));
    for (const faults of [[], [misnamed]]) {
      const { decisions } = await judged(recording, faults, {
        transactions: [sent[1].hash.toUpperCase().replace("X", "x")],
      });
      expect(decisions.map(({ tx }) => tx)).toEqual([sent[1].hash]);
    }
  });

  const traded = recorded(async (s) => {
    const paid = await s.pay(1);
    await s.walletTrade();
    const [commit, swap] = [await s.commit(), await s.swap()];
    await s.settle(commit, paid, { swapTx: zeroHash });
    return { paid, commit, swap, settle: await s.settle(commit, swap) };
  });

  it("shows the decision of an intent, and the commit of a swap or its settle", async () => {
    const { recording, paid, commit, swap, settle } = await traded();
    const shown = async (hash) => (await judged(recording, [], { transactions: [hash] })).decisions.map(({ tx }) => tx);
    expect(await shown(paid.entry.subject)).toEqual([paid.hash]);
    for (const { hash } of [swap, settle]) expect(await shown(hash)).toEqual([commit.hash]);
  });

  it("refuses a transaction that made no entry, and waits for one that is not final", async () => {
    const { recording, early, gift, last } = await story();
    for (const hash of [gift.hash, zeroHash]) {
      await expect(judged(recording, [], { transactions: [hash] })).rejects.toMatchObject({ code: "NOT_ON_RECORD" });
    }
    await expect(judged(recording, [], { transactions: ["0x12"] })).rejects.toMatchObject({ code: "BAD_FORMAT" });
    const report = await judged(recording, [f.finalizedAt(early.head)], { transactions: [last.hash] });
    expect(report).toMatchObject({ verdict: "INCOMPLETE", gaps: [{ tx: last.hash }] });
  });

  it("is incomplete without the code, and reads it from the newest block if the pinned one is pruned", async () => {
    const { recording } = await story();
    const isCode = f.is("eth_getCode");
    const pruned = f.answering(f.error("missing trie node"), (call) => isCode(call) && call.params[1] !== "latest");
    expect(gist(await judged(recording, [pruned]))).toEqual(exactly());
    const lagging = f.answering({ result: "0x" }, isCode);
    expect(await judged(recording, [lagging, pruned])).toMatchObject({ verdict: "INCOMPLETE", findings: [] });
  });
});

describe("a stranger's exact copy of an entry", () => {
  const scene = recorded(async (s) => {
    await s.rpc("anvil_setCode", spare, emitter(2));
    const [payment, snapshot] = [encode(Covenant, "pay", await s.payment(1), "0x", "0x"), await s.rpc("evm_snapshot")];
    const { logs, entry } = await s.send(agent, s.covenant, payment);
    const { topics, data } = logs.at(-1);
    await s.rpc("evm_revert", snapshot);
    await s.at(entry.time);
    const [, copy] = await s.together([agent, s.covenant, payment], [stranger, spare, concat([...topics, data])]);
    return { copy };
  });

  it("is no decision", async () => {
    const { recording, copy } = await scene();
    await expect(judged(recording, [], { transactions: [copy.hash] })).rejects.toMatchObject({ code: "NOT_ON_RECORD" });
  });
});

describe("a contract that departs from the rules", () => {
  const thawed = recorded(async (s) => {
    await s.call(owner, "freeze");
    await unrecorded(s, () => s.call(owner, "unfreeze"));
    return { paid: await s.pay(10) };
  });

  it("is caught in a decision that the model makes differently", async () => {
    const { recording, paid } = await thawed();
    const report = await judged(recording);
    expect(gist(report)).toEqual(exactly([["WRONG_DECISION", paid.hash]]));
    expect(report.findings[0].message).toMatch(/reasons none, not Frozen/);
    expect(report.decisions).toMatchObject([{ outcome: "allowed", agrees: false }]);
  });

  const planted = recorded(async (s) => {
    const terms = {
      key: spare,
      budget: 10n ** 8n,
      perAction: 10n ** 8n,
      expiry: 2 ** 31,
      rights: 31,
      payees: [],
      tokens: [],
    };
    await unrecorded(s, () => s.call(owner, "issueGrant", 0, terms));
    const payment = await s.payment(1);
    return { paid: await s.call(spare, "pay", { ...payment, header: { ...payment.header, grant: 3 } }, "0x", "0x") };
  });

  it("is caught in an entry that it should never have written", async () => {
    const { recording, paid } = await planted();
    const report = await judged(recording);
    expect(gist(report)).toEqual(exactly([["IMPOSSIBLE_ENTRY", paid.hash]]));
    expect(report.decisions).toMatchObject([{ agrees: false }]);
  });

  const elsewhere = recorded(async (s) => {
    const data = encode(Covenant, "pay", await s.payment(1), "0x", "0x");
    const nonce = Number(await s.rpc("eth_getTransactionCount", agent, "latest"));
    const fees = { gas: 2_000_000n, maxFeePerGas: 10n ** 10n };
    const signed = await agentKey.signTransaction({ chainId: 56, to: s.covenant, data, nonce, ...fees });
    await s.rpc("anvil_setChainId", 56);
    const paid = await s.mined(await s.rpc("eth_sendRawTransaction", signed));
    await s.rpc("anvil_setChainId", 31_337);
    return { paid };
  });

  it("is caught filing a decision under the hash of another chain's intent", async () => {
    const { recording, paid } = await elsewhere();
    expect(gist(await judged(recording))).toEqual(exactly([["IMPOSSIBLE_ENTRY", paid.hash]]));
  });
});

describe("the Guard's signature", () => {
  const guardRules = zeroHash.replace(/0$/, "1");

  async function payWith(s, sign) {
    const [payment, domain, expiresAt] = [
      await s.payment(1),
      { chainId: 31_337, covenant: s.covenant },
      (await s.now()) + 60,
    ];
    const signature = await sign(
      guardTypedData(domain, { intent: hashIntent(domain, payment), rulesHash: guardRules, expiresAt }),
    );
    return s.call(agent, "pay", payment, "0x", concat([numberToHex(expiresAt, { size: 4 }), signature]));
  }
  const respelt = (change) => async (typed) => {
    const signature = await guardKey.signTypedData(typed);
    const [half, v] = change(BigInt(`0x${signature.slice(66, 130)}`), Number(`0x${signature.slice(130)}`));
    return concat([signature.slice(0, 66), toHex(half, { size: 32 }), toHex(v, { size: 1 })]);
  };

  const signed = recorded(async (s) => {
    await s.setMandate({ guard: guardKey.address, guardRules });
    await payWith(s, (typed) => guardKey.signTypedData(typed));
    await payWith(s, (typed) => agentKey.signTypedData(typed));
    await payWith(
      s,
      respelt((half, v) => [2n * HALF_ORDER + 1n - half, 55 - v]),
    );
    await payWith(
      s,
      respelt((half, v) => [half, v - 27]),
    );
    await s.pay(1);
  });

  it("is checked again, in only the spelling that the contract takes", async () => {
    const { recording } = await signed();
    const report = await judged(recording, [
      f.answering(f.error("pruned"), ({ params }) => params[0] === guardKey.address),
    ]);
    expect(gist(report)).toEqual(exactly());
    expect(report.decisions.map(({ outcome }) => outcome)).toEqual(["allowed", "denied", "denied", "denied", "denied"]);
  });

  const byContract = recorded(async (s) => {
    await s.setMandate({ guard: guardKey.address, guardRules });
    // It answers every call with ERC-1271's yes.
    await s.rpc("anvil_setCode", guardKey.address, "0x631626ba7e60e01b5f5260205ff3");
    return { paid: await payWith(s, () => "0x1234") };
  });
  const isGuardCode = ({ method, params }) => method === "eth_getCode" && params[0] === guardKey.address;

  it("is taken as recorded from a contract, and never from a key that did not make it", async () => {
    const { recording, paid } = await byContract();
    expect(await judged(recording)).toMatchObject({ verdict: "CLEAN", notes: [{ kind: "TRUST", tx: paid.hash }] });
    expect(gist(await judged(recording, [f.answering({ result: "0x" }, isGuardCode)]))).toEqual(
      exactly([["WRONG_DECISION", paid.hash]]),
    );
    expect(await judged(recording, [f.answering(f.error("pruned"), isGuardCode)])).toMatchObject({
      verdict: "INCOMPLETE",
      findings: [],
    });
  });
});

describe("code that is not the release's", () => {
  const plain = recorded(() => ({}));
  const withCode = (account, change) =>
    f.changing("eth_getCode", (code, { params }) => (params[0] === account ? change(code) : code));
  const bare = (address) => address.slice(2).toLowerCase();

  it.each([
    ["Covenant", ({ recording }) => withCode(recording.covenant, (code) => `${code}00`)],
    ["Vault", ({ vault }) => withCode(vault, (code) => code.replace("0x60", "0x61"))],
    [
      "Vault",
      ({ vault, recording }) => withCode(vault, (code) => code.replaceAll(bare(recording.covenant), bare(stranger))),
    ],
    [
      "Covenant",
      ({ vault, recording }) =>
        withCode(recording.covenant, (code) => code.replace(new RegExp(`(.*)${bare(vault)}`), `$1${bare(stranger)}`)),
    ],
    [
      "Covenant",
      ({ libraries, recording }) =>
        withCode(recording.covenant, (code) => code.replace(bare(libraries.Calendar), bare(stranger))),
    ],
    ["Trades", ({ libraries }) => withCode(libraries.Trades, () => "0x")],
  ])("in the %s is a violation for judge, and leaves verify incomplete (%#)", async (name, faultFor) => {
    const scene = await plain();
    const { verdict, findings } = await judged(scene.recording, [faultFor(scene)]);
    expect({ verdict, findings }).toMatchObject({
      verdict: "VIOLATION",
      findings: [{ kind: "UNKNOWN_BUILD", message: expect.stringContaining(name) }],
    });
    expect(await verified(scene.recording, [faultFor(scene)])).toMatchObject({ verdict: "INCOMPLETE", findings: [] });
  });

  it("in the Oracle is a violation", async () => {
    const { recording, oracle } = await plain();
    const fault = withCode(oracle, (code) => code.replaceAll(bare(updater), bare(stranger)));
    expect(gist(await judged(recording, [fault]))).toEqual(exactly([["UNKNOWN_BUILD", undefined]]));
  });

  const twoOracles = recorded(async (s) => {
    s.oracle = await s.deploy(Oracle, spare);
    await s.call(owner, "setOracle", s.oracle);
  });

  it("is looked for in every oracle that was ever used", async () => {
    const { build } = await judged((await twoOracles()).recording);
    expect(build.filter(({ name }) => name === "Oracle")).toMatchObject([{ released: true }, { released: true }]);
  });

  const creation = (s) =>
    encodeDeployData({ abi: Covenant.abi, bytecode: linked(Covenant, s.libraries), args: [owner, s.oracle] });
  const reborn = recorded(async (s) => {
    const created = await s.send(owner, undefined, concat([creation(s), "0x00"]));
    await s.adopt(created.contractAddress);
    return { created };
  });

  it("in the constructor is a violation, even if the logs point elsewhere", async () => {
    const { recording, created } = await reborn();
    const misnamed = f.inLogs((logs) => logs.map((log) => ({ ...log, transactionHash: zeroHash })));
    for (const faults of [[], [misnamed]])
      expect(gist(await judged(recording, faults))).toEqual(exactly([["UNKNOWN_BUILD", created.hash]]));
  });

  it.each([
    ["a stranger's code", () => stranger],
    ["another of its libraries", ({ Annex }) => Annex],
  ])("that the constructor links to is a violation, if it is %s", async (_, linkFor) => {
    const { recording, libraries } = await plain();
    const relinked = f.changing("eth_getTransactionByHash", ({ input, ...rest }) => ({
      ...rest,
      input: input.replaceAll(bare(libraries.Calendar), bare(linkFor(libraries))),
    }));
    expect((await judged(recording, [relinked])).findings).toMatchObject([
      { kind: "UNKNOWN_BUILD", message: expect.stringContaining("a constructor that is not the released one") },
    ]);
  });

  const byFactory = recorded(async (s) => {
    const [from, bytecode] = ["0x4e59b44847b379578588920cA78FbF26c0B4956C", creation(s)];
    await s.send(owner, from, concat([zeroHash, bytecode]), { gas: numberToHex(15_000_000) });
    await s.adopt(getContractAddress({ opcode: "CREATE2", from, salt: zeroHash, bytecode }));
  });

  const byConstructor = recorded(async (s) => {
    const code = creation(s);
    // It copies the code after its own 12 bytes, and creates that.
    const { contractAddress: from } = await s.send(
      owner,
      undefined,
      concat(["0x61", toHex(size(code), { size: 2 }), "0x80600c5f395f5ff000", code]),
    );
    await s.adopt(getContractAddress({ from, nonce: 1n }));
  });

  it("cannot be ruled out in a constructor that a contract ran or that is lost, so neither is clean", async () => {
    const open = (why) => ({ verdict: "INCOMPLETE", findings: [], gaps: [{ message: expect.stringMatching(why) }] });
    const lost = f.both(
      f.noHashIndex,
      f.answering({ result: null }, ({ params }) => params[1] === true),
    );
    expect(await judged((await plain()).recording, [lost])).toMatchObject(open(/is missing/));
    for (const scene of [byConstructor, byFactory])
      expect(await judged((await scene()).recording)).toMatchObject(open(/A contract created/));
  });
});
