import { concat, keccak256, parseAbi, toHex, zeroAddress, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { callOf, deployContract } from "../../src/chain/transact.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { batchChecksum } from "../../src/client/governance/batch.ts";
import { safeBatch } from "../../src/client/governance/batch.ts";
import { planChange } from "../../src/client/governance/changes.ts";
import { readCouncil } from "../../src/client/governance/council.ts";
import { describeCall } from "../../src/client/governance/describe.ts";
import { readOpenProposals } from "../../src/client/governance/open.ts";
import { proposalId, proposalSchema } from "../../src/client/governance/proposal.ts";
import {
  cancelCall,
  draftProposal,
  executeCall,
  reviewProposal,
  voteCall,
} from "../../src/client/governance/voting.ts";
import { TIMELOCK_ABI } from "../../src/client/governance/timelock.ts";
import { issueGrant } from "../../src/client/grant/grants.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { readStatus } from "../../src/client/covenant/status.ts";
import { rawBudgets, rawConditions } from "../../src/core/enums.ts";
import { NEVER, NO_CONDITIONS } from "../../src/core/terms.ts";
import { readJson } from "../../src/files/index.ts";
import { carry, seatCouncil, skipDelay } from "../../src/sandbox/council.ts";
import { useSandbox } from "../support/sandbox.ts";
import { SAFE_VERSIONS, seatCouncilOf } from "./councils.ts";

const sandbox = useSandbox();
const sendAs = (actor, call) => send(sandbox.connection, sandbox.as(actor), call);
const plan = (request) => planChange(sandbox.connection, request);
const perDay = async (perDayUsd) =>
  draftProposal(sandbox.connection, await plan({ change: "limits", limits: { perDayUsd } }));
const vote = async (actor, proposal) =>
  sendAs(actor, await voteCall(sandbox.connection, proposal, sandbox.as(actor).address));
const textsOf = ({ changes }) => changes.map(({ text }) => text);

describe.each([...SAFE_VERSIONS.map((version) => ["safe", version]), ["timelock", ""]])("a %s %s", (kind, version) => {
  const seat = () => seatCouncilOf(sandbox, kind, version);

  it("sets the guardian, unfreezes and clears a deficit", async () => {
    const { connection, deployment } = sandbox;
    await seat();
    await carry(connection, { change: "guardian", account: "relayer" });
    await sendAs("relayer", covenantCall(connection, "freeze", []));
    await sendAs("issuer", callOf(deployment.tokens.USDT, StandInToken.abi, "seize", [deployment.vault, 10n ** 20n]));
    await sendAs("stranger", covenantCall(connection, "checkSolvency", [deployment.tokens.USDT]));
    expect((await connection.read.status()).terms).toMatchObject({ frozenByGuardian: true, deficits: 1 });

    const clearing = { change: "clearDeficit", token: "USDT" } as const;
    expect(textsOf(await plan(clearing))).toEqual([
      "The Vault's book: from 10000 USDT to 9900 USDT, accepting 100 USDT as lost",
    ]);
    await carry(connection, clearing);
    await carry(connection, { change: "unfreeze" });
    expect((await connection.read.status()).terms).toMatchObject({ frozenByGuardian: false, deficits: 0 });
  });

  it("can be the owner too", async () => {
    const { connection } = sandbox;
    const { address } = await seat();
    await sendAs("owner", await plan({ change: "offer", role: "owner", account: address }));
    await carry(connection, { change: "accept", role: "owner" });
    await carry(connection, { change: "ownerLimits", limits: { totalUsd: "70" } });
    expect(await readStatus(connection)).toMatchObject({ roles: { owner: address }, limits: { totalUsd: "70" } });
  });

  it("as owner and governor sets budgets, conditions, names and grants in one proposal, in words", async () => {
    const { connection, deployment } = sandbox;
    const { address } = await seat();
    await sendAs("owner", await plan({ change: "offer", role: "owner", account: address }));
    await carry(connection, { change: "accept", role: "owner" });
    const [{ mandate: old }, { relayer, stranger }] = [await readStatus(connection), deployment.accounts];
    const mandate = {
      ...old,
      version: 2,
      payments: { ...old.payments, payees: [...old.payments.payees, { name: "Figma", address: stranger }] },
      budgets: [{ slice: "payee", payee: stranger, period: "month", usd: "45" }],
      reserveUsd: "100",
      agents: [{ name: "bot", address: relayer, totalUsd: "9", rights: ["pay"] }],
    };
    const request = { change: "mandate", mandate };
    expect(textsOf(await reviewProposal(connection, draftProposal(connection, await plan(request))))).toEqual([
      `The public name of ${relayer}: from none to "bot" (looser)`,
      `The public name of ${stranger}: from none to "Figma" (looser)`,
      `Agent bot (${relayer}): gets a grant, and may pay, with at most $9 in all (looser)`,
      `Payees: adds Figma (${stranger}) (looser)`,
      "Reserve: from $0 to $100 (tighter)",
      `Budget for Figma (${stranger}), a month: from none to $45 (tighter)`,
    ]);
    await carry(connection, request);
    await expect(plan(request)).rejects.toMatchObject({ code: "NO_CHANGE" });

    await carry(connection, { change: "guard", guard: { account: "guard", rulesHash: zeroHash } });
    expect((await readStatus(connection)).mandate).toMatchObject({ budgets: mandate.budgets, reserveUsd: "100" });
  });

  it("refuses a stranger's vote, a second vote, an edited proposal and a second execution", async () => {
    const { connection } = sandbox;
    const council = await seat();
    const proposal = await perDay("200");
    await expect(vote("stranger", proposal)).rejects.toMatchObject({ code: "NOT_MEMBER" });
    await vote("council-1", proposal);
    await expect(vote("council-1", proposal)).rejects.toMatchObject({ code: "ALREADY_VOTED" });
    await (kind === "safe" ? vote("council-2", proposal) : skipDelay(connection, proposal));
    expect((await readOpenProposals(connection, council)).proposals).toMatchObject([
      { proposal, state: "ready", mandate: { limits: { perDayUsd: "200" } } },
    ]);

    const edited = { ...proposal, data: (await perDay("9000")).data };
    expect(textsOf(await reviewProposal(connection, edited))).toEqual(["Per day: from $500 to $9,000 (looser)"]);
    await expect(executeCall(connection, edited)).rejects.toMatchObject({ code: "TOO_FEW_VOTES" });
    await expect(reviewProposal(connection, { ...proposal, chainId: 56 })).rejects.toThrow("on chain 56");

    await sendAs("council-3", await executeCall(connection, proposal));
    await expect(executeCall(connection, proposal)).rejects.toMatchObject({ code: "PROPOSAL_CLOSED" });
    const now = await readCouncil(connection, council.address);
    expect(await readOpenProposals(connection, now)).toEqual({ proposals: [], unread: [] });
  });

  it("gives the Covenant's reason where it would refuse a proposal that has passed", async () => {
    const { connection } = sandbox;
    await seat();
    const request = { change: "guard", guard: { account: "guard", rulesHash: zeroHash } };
    const proposal = draftProposal(connection, await plan(request));
    await vote("council-1", proposal);
    await (kind === "safe" ? vote("council-2", proposal) : skipDelay(connection, proposal));
    await issueGrant(connection, sandbox.as("owner"), { key: "guard" });
    await expect(executeCall(connection, proposal)).rejects.toThrow(/would refuse it.*KeyInUse/);
  });
});

it.each(SAFE_VERSIONS)("closes a proposal of Safe %s that another overtakes", async (version) => {
  const { connection } = sandbox;
  const { address } = await seatCouncilOf(sandbox, "safe", version);
  const abi = parseAbi(["function VERSION() view returns (string)"]);
  expect(await connection.node.readContract({ address, abi, functionName: "VERSION" })).toBe(version);
  const rival = await perDay("9000");
  await vote("council-3", rival);
  await expect(cancelCall(connection, rival)).rejects.toThrow("lapse once the Safe executes any other");
  await carry(connection, { change: "limits", limits: { perDayUsd: "100" } });
  await expect(vote("council-2", rival)).rejects.toThrow("overtaken");
});

it("shows a timelock's old proposal against the mandate as it now is", async () => {
  const { connection } = sandbox;
  await seatCouncil(connection, "timelock");
  const old = await perDay("400");
  await vote("council-1", old);
  await carry(connection, { change: "limits", limits: { perActionUsd: "10" } });
  expect(textsOf(await reviewProposal(connection, old))).toEqual([
    "Per action: from $10 to $100 (looser)",
    "Per day: from $500 to $400 (tighter)",
  ]);
  await expect(executeCall(connection, old, sandbox.as("stranger").address)).rejects.toThrow("executor role");
});

it("names what else a timelock has scheduled, and does not read it as a proposal", async () => {
  const { connection } = sandbox;
  const council = await seatCouncil(connection, "timelock");
  const { data } = await perDay("400");
  const approval = covenantCall(connection, "approve", [zeroHash, 1]);
  for (const call of [{ to: council.address, data }, approval]) {
    const args = [call.to, 0n, call.data, zeroHash, zeroHash, 600n] as const;
    await sendAs("council-1", callOf(council.address, TIMELOCK_ABI, "schedule", args));
  }
  const { proposals, unread } = await readOpenProposals(connection, council);
  expect([proposals.length, unread.length]).toEqual([0, 2]);
});

it("exports each step of a timelock's proposal for a Safe that drives it", async () => {
  const { connection } = sandbox;
  await seatCouncil(connection, "timelock");
  const proposal = await perDay("400");
  await sendAs("council-1", (await safeBatch(connection, proposal)).transactions[0]);
  await skipDelay(connection, proposal);
  await sendAs("council-1", (await safeBatch(connection, proposal)).transactions[0]);
  expect((await readStatus(connection)).limits.perDayUsd).toBe("400");
});

describe("the before and after", () => {
  const describeData = async (data) =>
    describeCall(sandbox.connection, await readState(sandbox.connection), sandbox.deployment.accounts.owner, data);
  const withTokens = async (change) => {
    const mandate = await sandbox.connection.read.mandate();
    return covenantCall(sandbox.connection, "setMandate", [{ ...mandate, tokens: change(mandate.tokens) }]);
  };
  const slippageOf = (symbol, slippageBps) =>
    withTokens((tokens) =>
      tokens.map((listing) =>
        listing.token === sandbox.deployment.tokens[symbol] ? { ...listing, slippageBps } : listing,
      ),
    );

  it("shows one stock's bound raised to hide behind another's", async () => {
    await sendAs("owner", await slippageOf("TSLAB", 2000));
    expect(textsOf(await describeData((await slippageOf("NVDAB", 2000)).data))).toEqual([
      expect.stringMatching(/^NVDAB: from 1% slippage.* to 20% slippage/),
    ]);
  });

  it("names by address a token that is unclassified, or shares a symbol", async () => {
    const { connection, deployment } = sandbox;
    const token = await deployContract(connection.node, sandbox.as("stranger"), StandInToken, []);
    await sendAs("stranger", callOf(token, StandInToken.abi, "initialize", [token, "USDT", 18]));
    const { data } = await withTokens((tokens) =>
      tokens.map((listing) => (listing.token === deployment.tokens.USDT ? { ...listing, token } : listing)),
    );
    expect(textsOf(await describeData(data))[0]).toContain(`${token}, which the owner has not classified`);
    const { mandate } = await readStatus(connection);
    const listing = { change: "mandate", mandate: { ...mandate, stablecoins: [token] } };
    expect(textsOf(await plan(listing))).toContain(`${token}: from unclassified to a stablecoin, counted at $1`);
    await sandbox.aside(async () => {
      await seatCouncil(connection, "timelock");
      await expect(plan(listing)).rejects.toThrow("govern classify");
    });
    await sendAs("owner", await plan({ change: "classify", token, kind: "stablecoin" }));
    expect(textsOf(await describeData(data))).toEqual([`Tokens: adds the USDT at ${token}`]);
  });

  it("refuses calls that are not changes, and bytes with anything added", async () => {
    const { data } = await plan({ change: "guardian", account: null });
    const approval = covenantCall(sandbox.connection, "approve", [zeroHash, 1]).data;
    for (const bytes of ["0x", approval, concat([data, "0x00"]), data.slice(0, -2)]) {
      await expect(describeData(bytes)).rejects.toMatchObject({ code: "UNREADABLE_PROPOSAL" });
    }
  });

  it("reads a multicall only of a mandate's calls, and only where none overwrites another", async () => {
    const call = (name, ...args) => covenantCall(sandbox.connection, name, args).data;
    const [freeze, budgets] = [call("freeze"), call("setBudgets", [])];
    const naming = (name) => call("setName", sandbox.deployment.accounts.stranger, name);
    for (const calls of [
      [],
      [freeze, call("unfreeze")],
      [budgets, budgets],
      [naming("a"), naming("b")],
      [call("multicall", [budgets])],
    ]) {
      await expect(describeData(call("multicall", calls))).rejects.toMatchObject({ code: "UNREADABLE_PROPOSAL" });
    }
  });

  it("shows clocks that are not those of the zone's name, and a counter that is raised", async () => {
    const { connection } = sandbox;
    const zone = { name: "Europe/Paris", offset: -600, changes: [] };
    const conditions = covenantCall(connection, "setConditions", [rawConditions({ ...NO_CONDITIONS, zone })]);
    expect(textsOf(await describeData(conditions.data))).toEqual([
      'Clocks: -600 minutes ahead of UTC, which are not those of "Europe/Paris" (looser)',
      "Time zone: from UTC to Europe/Paris (looser)",
    ]);
    const budget = { slice: "everything", account: zeroAddress, period: "life", amount: 9_000_000n, endsAt: NEVER };
    const spending = (spent) => covenantCall(connection, "setBudgets", [rawBudgets([{ ...budget, spent }])]);
    await sendAs("owner", spending(0n));
    expect(textsOf(await describeData(spending(9_000_000n).data))).toEqual([
      "Spent of the budget for everything, in all: from $0 to $9 (tighter)",
    ]);
  });

  it("names a new oracle's updater", async () => {
    const { connection, deployment } = sandbox;
    const oracle = await deployContract(connection.node, sandbox.as("owner"), Oracle, [deployment.accounts.relayer]);
    const planned = await plan({ change: "oracle", oracle });
    expect(textsOf(planned)[0]).toContain(`to ${oracle}, updated by relayer`);
    await sendAs("owner", planned);
    expect((await readStatus(connection)).roles.updater).toBe(deployment.accounts.relayer);
    await expect(plan({ change: "oracle", oracle: deployment.vault })).rejects.toMatchObject({ code: "NOT_AN_ORACLE" });
  });

  it("warns before the governor's role is handed over by an owner with no limits of its own", async () => {
    const offer = { change: "offer", role: "governor", account: "stranger" };
    expect((await plan(offer)).notes.join()).toContain("govern own-limits");
    await sendAs("owner", await plan({ change: "ownerLimits", limits: { perDayUsd: "100" } }));
    expect((await plan(offer)).notes.join()).not.toContain("govern own-limits");
  });

  it.each([
    [{ change: "limits", limits: { perDayUsd: "500.00" } }, "NO_CHANGE"],
    [{ change: "limits", limits: { perDayUsd: "1e3" } }, "BAD_FORMAT"],
    [{ change: "guard", guard: { account: "agent", rulesHash: zeroHash } }, "KEY_IN_USE"],
    [{ change: "unfreeze" }, "NO_CHANGE"],
    [{ change: "disableGuard" }, "NO_CHANGE"],
    [{ change: "offer", role: "owner", account: null }, "NO_CHANGE"],
    [{ change: "accept", role: "governor" }, "NOT_OFFERED"],
    [{ change: "ownerLimits", limits: { actionsPerDay: 10_001 } }, "BAD_FORMAT"],
  ])("refuses %j", (request, code) => expect(plan(request)).rejects.toMatchObject({ code }));
});

it("tells a key, with or without delegated code, from a contract that is no council", async () => {
  const { connection, deployment, anvil } = sandbox;
  const { relayer, stranger, guard } = deployment.accounts;
  await anvil.setCode({ address: relayer, bytecode: concat(["0xef0100", deployment.vault]) });
  // This one answers every call with nothing.
  await anvil.setCode({ address: guard, bytecode: "0x00" });
  const councils = await Promise.all(
    [stranger, relayer, deployment.vault, guard].map((at) => readCouncil(connection, at)),
  );
  expect(councils.map(({ kind }) => kind)).toEqual(["key", "key", "contract", "contract"]);
});

it("opens version 1 proposals, and gives them the ids that the councils' own contracts do", async () => {
  const { connection } = sandbox;
  const [safe, timelock] = ["safe", "timelock"].map((kind) =>
    readJson(`test/samples/proposal-${kind}-v1.json`, proposalSchema),
  );
  expect([safe, timelock].map(proposalId)).toEqual([
    "0x751ecdb6d1cd32b9c4f41971d1efb48e3d88f12fb5878ba8fbf00a559f537f91",
    "0xab5064d763832873a458eb183d23f0f92cbb3a3ab3619cc9b40f6128e54fbe74",
  ]);
  const { address } = await seatCouncil(connection, "timelock");
  const id = await connection.node.readContract({
    address,
    abi: parseAbi(["function hashOperation(address, uint256, bytes, bytes32, bytes32) view returns (bytes32)"]),
    functionName: "hashOperation",
    args: [timelock.covenant, 0n, timelock.data, zeroHash, timelock.salt],
  });
  expect(id).toBe(proposalId(timelock));
});

it("spells a batch out for its checksum as the Transaction Builder does", () => {
  const batch = { version: "1.0", meta: { name: "any" }, transactions: [{ value: "0", to: "a" }, 1] };
  const spelled = '{["meta","transactions","version"]{["name"]null,},[{["to","value"]"a","0",},1],"1.0",}';
  expect(batchChecksum(batch)).toBe(keccak256(toHex(spelled)));
});
