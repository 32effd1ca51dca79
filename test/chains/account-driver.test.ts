import { erc20Abi, isHex, parseAbi, parseTransaction } from "viem";
import { expect, onTestFinished, test, vi } from "vitest";
import { verify } from "../../src/audit/index.ts";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { accountSigner } from "../../src/chain/signer.ts";
import { callOf, transact } from "../../src/chain/transact.ts";
import { declare, expiryOf, findCommit, settle } from "../../src/client/wallet/commits.ts";
import { connect } from "../../src/client/covenant/connection.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { memoryJournal } from "../../src/chain/journal.ts";
import { pancakeSwap } from "../../src/client/intent/pancake.ts";
import { carryOut, tradeFromWallet } from "../../src/client/wallet/wallet.ts";
import { sandboxAccount } from "../../src/sandbox/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { ageLocks, isSend, proxyTo, startCli } from "./support.ts";
import { BUY, BUY_WORDS, commitToBuy, expectSpentAndClean, sinceCommit } from "./trading.ts";

const world = useSandbox();

const approveByHand = ({ tokenIn, router, amountIn }) =>
  transact(world.connection.node, world.as("wallet"), callOf(tokenIn, erc20Abi, "approve", [router, amountIn]));

async function swapByHand({ intent }) {
  const { node } = world.connection;
  await approveByHand(intent);
  const terms = { minOut: intent.minOut, recipient: world.deployment.accounts.wallet, deadline: 2 ** 32 };
  const data = (await pancakeSwap(node, intent)).callFor(terms);
  return (await transact(node, world.as("wallet"), { to: intent.router, data })).transactionHash;
}

test("killed before its first transaction and after each of the five, a trade is still made once", async () => {
  const cwd = scratchFolder();
  let run;
  let isSent;
  const proxy = await proxyTo(world.url, async (request, pass) => {
    if (!isSend(request)) return pass();
    if (isSent) await pass();
    await run.kill();
  });

  for (const step of ["nothing", "commit", "approve", "swap", "declare", "settle"]) {
    isSent = step !== "nothing";
    run = startCli([...BUY_WORDS, "--deployment", world.file, "--rpc", proxy], { cwd });
    expect(await run.ended, `after sending ${step}`).toBe("SIGKILL");
    // The last run waits for the dead one's locks as a user's would.
    if (step !== "settle") ageLocks(cwd);
  }
  const { status, json } = await world.cli(BUY_WORDS, { cwd });
  expect(json).toMatchObject({ execution: "completed", commit: 1, resumed: true, fill: { amountIn: "25" } });
  expect(status).toBe(0);
  expect(await sinceCommit(world)).toEqual(["Trade", "Declared", "Settled"]);
  await expectSpentAndClean(world, 25);
});

test("a swap that is still in the mempool when its sender dies is not made again", async () => {
  const made = await commitToBuy(world);
  const { connection, anvil } = world;
  const key = accountSigner(connection.node, sandboxAccount("wallet"));
  // Enough for two swaps, so that only the nonce can stop the second.
  await declare(connection, key, await approveByHand({ ...made.intent, amountIn: 2n * made.intent.amountIn }));
  await anvil.setAutomine(false);
  onTestFinished(() => anvil.setAutomine(true));
  const dying = { ...key, send: (call) => key.send(call).then(() => Promise.reject(new Error("died"))) };
  await expect(carryOut(connection, dying, made)).rejects.toThrow("died");

  const send = vi.fn((call) => key.send(call).finally(() => anvil.mine({ blocks: 1 })));
  expect(await carryOut(connection, { ...key, send }, made)).toMatchObject({ execution: "completed" });
  expect(send.mock.calls.map(([{ to }]) => to)).toEqual([made.intent.router, connection.covenant]);
  await expectSpentAndClean(world, 25);
});

test("it needs no logs from the endpoint", async () => {
  const refusal = { error: { code: -32005, message: "limit exceeded" } };
  const proxy = await proxyTo(world.url, ({ method }, pass) => (/Logs|BlockReceipts/.test(method) ? refusal : pass()));
  const connection = await connect({ ...world.deployment, rpc: [proxy] });
  const wallet = accountSigner(connection.node, sandboxAccount("wallet"));
  expect(await tradeFromWallet(connection, wallet, BUY)).toMatchObject({ execution: "completed" });
});

test("where reads lag a block behind its approval, it swaps under its first commit and is charged once", async () => {
  const { tokens } = world.deployment;
  /** While set, the endpoint answers `latest` from this block. Time is counted in requests, not seconds. */
  let stale;
  let staleReads = 0;
  const proxy = await proxyTo(world.url, async (request, pass) => {
    const { id, method, params } = request;
    if (isSend(request) && staleReads === 0 && parseTransaction(params[0]).to === tokens.USDT.toLowerCase()) {
      stale = await world.connection.node.request({ method: "eth_blockNumber" });
    }
    if (!stale || !/^eth_(call|estimateGas)$/.test(method) || isHex(params[1])) return pass();
    const asked = { method, params: [params[0], stale] };
    if (method === "eth_estimateGas" && ++staleReads === 2) stale = undefined;
    return world.connection.node.request(asked).then(
      (result) => ({ id, result }),
      () => ({ id, error: { code: 3, message: "execution reverted: STF", data: "0x" } }),
    );
  });
  const connection = await connect({ ...world.deployment, rpc: [proxy] });
  const wallet = accountSigner(connection.node, sandboxAccount("wallet"));
  expect(await tradeFromWallet(connection, wallet, BUY)).toMatchObject({ execution: "completed", commit: 1 });
  expect(staleReads).toBe(2);
  expect((await readState(world.connection)).usage.totalUsd).toBe(25_000_000n);
  await expectSpentAndClean(world, 25);
});

test("a wallet with gas for its commit and no more is refused before it is charged", async () => {
  const { connection, anvil } = world;
  const wallet = world.as("wallet");
  await anvil.setBalance({ address: wallet.address, value: 500_000n * (await connection.node.getGasPrice()) });
  await expect(tradeFromWallet(connection, wallet, BUY)).rejects.toThrow("between its commit and its settle");
  expect((await readState(connection)).usage.totalUsd).toBe(0n);
});

test("a swap that the router refuses cancels the commit and says why", async () => {
  const made = await commitToBuy(world);
  const pause = callOf(world.deployment.tokens.NVDAB, StandInStock.abi, "setPaused", [true]);
  await transact(world.connection.node, world.as("issuer"), pause);
  const outcome = await carryOut(world.connection, world.as("wallet"), made);
  expect(outcome).toMatchObject({ execution: "failed", failure: expect.stringContaining("would fail") });
  expect(await sinceCommit(world)).toEqual(["Trade", "Cancelled", "Declared"]);
  await expectSpentAndClean(world, 0);
});

test("a swap that is mined and fails is declared, and not tried again", async () => {
  const made = await commitToBuy(world);
  const wallet = world.as("wallet");
  const send = (call) => wallet.send(call.to === made.intent.router ? { ...call, gas: 50_000n } : call);
  const outcome = await carryOut(world.connection, { ...wallet, send }, made);
  expect(outcome).toMatchObject({ execution: "failed", failure: "The swap was mined and failed." });
  expect(await sinceCommit(world)).toEqual(["Trade", "Cancelled", "Declared", "Declared"]);
  await expectSpentAndClean(world, 0);
});

test("resumed after its commit has expired, it swaps nothing and never takes a later commit's swap", async () => {
  const { connection } = world;
  const wallet = world.as("wallet");
  const journal = memoryJournal();
  const send = (call) => (call.to === connection.covenant ? wallet.send(call) : Promise.reject(new Error("died")));
  await expect(tradeFromWallet(connection, { ...wallet, send }, BUY, { journal })).rejects.toThrow("died");
  const first = await findCommit(connection, wallet.address);
  await world.warpTo(expiryOf(first));
  await world.postPrices();
  expect(await carryOut(connection, wallet, first)).toMatchObject({ failure: expect.stringContaining("expired") });

  expect(await tradeFromWallet(connection, wallet, BUY)).toMatchObject({ commit: 2, execution: "completed" });
  expect(await tradeFromWallet(connection, wallet, BUY, { journal })).toMatchObject({ commit: 1, execution: "failed" });
  await expectSpentAndClean(world, 25);
});

test("a swap that was made by hand is settled, not repeated", async () => {
  const swapTx = await swapByHand(await commitToBuy(world));
  const { status, json } = await world.cli(["wallet", "swap", "--json"]);
  expect([status, json]).toMatchObject([0, { swapTx, execution: "completed" }]);
  await expectSpentAndClean(world, 25);
});

test("a swap whose router refunds more than it took, out of a stranger's gift, is still found and settled", async () => {
  const { connection, deployment } = world;
  const { intent } = await commitToBuy(world);
  const recipient = deployment.accounts.wallet;
  await transact(
    connection.node,
    world.as("owner"),
    callOf(intent.tokenIn, erc20Abi, "transfer", [intent.router, 2n * intent.amountIn]),
  );
  await approveByHand(intent);
  const abi = parseAbi(["function multicall(bytes[])", "function sweepToken(address, uint256, address)"]);
  const swap = (await pancakeSwap(connection.node, intent)).callFor({ minOut: 0n, recipient, deadline: 2 ** 32 });
  const refund = callOf(intent.router, abi, "sweepToken", [intent.tokenIn, 0n, recipient]).data;
  const sent = await transact(
    connection.node,
    world.as("wallet"),
    callOf(intent.router, abi, "multicall", [[swap, refund]]),
  );

  const { json } = await world.cli(["wallet", "swap", "--json"]);
  expect(json).toMatchObject({ swapTx: sent.transactionHash, fill: { amountIn: "25" } });
  expect((await verify(deployment)).verdict).toBe("CLEAN");
});

test("step by step: a swap after a settle of no swap can be put on record, and is still a violation", async () => {
  const cli = (...words) => world.cli(["wallet", ...words, "--json"]);
  const { json } = await cli("commit", "buy", "NVDAB", "25");
  expect(json).toMatchObject({
    outcome: "allowed",
    commit: 1,
    swap: { amountIn: "25", router: world.deployment.router },
  });
  expect(await cli("settle")).toMatchObject({ status: 3, json: { error: { code: "NO_SWAP_FOUND" } } });
  expect((await cli("settle", "--no-swap")).json).toMatchObject({ swapTx: null });

  const made = await findCommit(world.connection, world.deployment.accounts.wallet);
  const swapTx = await swapByHand(made);
  await expect(settle(world.connection, world.as("wallet"), made, json.tx)).rejects.toMatchObject({
    code: "NOT_THE_SWAP",
  });
  expect((await cli("settle")).json).toMatchObject({ commit: 1, swapTx, fill: { amountIn: "25", tokenOut: "NVDAB" } });
  expect(await verify(world.deployment)).toMatchObject({
    verdict: "VIOLATION",
    findings: [{ kind: "TRADE_AFTER_SETTLE", tx: swapTx }],
    gaps: [],
  });
});

test("a settle that was wrong, and came after the swap, is amended with the chain's amounts", async () => {
  const [made, wallet] = [await commitToBuy(world), world.as("wallet")];
  const swapTx = await swapByHand(made);
  await settle(world.connection, wallet, made, null);
  expect(await settle(world.connection, wallet, made, swapTx)).toMatchObject({ swapTx, fill: { amountIn: "25" } });
  await expectSpentAndClean(world, 25);
});

test("another wallet is enrolled, accepts, declares, and a commit is cancelled", async () => {
  const { connection, deployment } = world;
  const cli = (...words) => world.cli(["wallet", ...words, "--json"]);
  await commitToBuy(world);
  expect((await cli("cancel")).json).toMatchObject({ commit: 1 });

  expect((await cli("enrol", "stranger")).status).toBe(0);
  expect((await cli("accept")).json).toMatchObject({ wallet: deployment.accounts.stranger });
  const approval = callOf(deployment.tokens.USDT, erc20Abi, "approve", [deployment.router, 1n]);
  const { transactionHash } = await transact(connection.node, world.as("stranger"), approval);
  expect((await cli("declare", transactionHash)).status).toBe(0);
  expect(await sinceCommit(world)).toEqual(["Trade", "Cancelled", "RoleProposed", "WalletSet", "Declared"]);
});
