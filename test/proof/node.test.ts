import {
  createWalletClient,
  custom,
  encodeFunctionData,
  erc20Abi,
  getContract,
  keccak256,
  pad,
  stringToBytes,
  toHex,
} from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startAnvil } from "../../src/chain/anvil.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { TokenProxy } from "../../src/chain/generated/TokenProxy.ts";
import { openNode } from "../../src/chain/node.ts";
import { accountSigner } from "../../src/chain/signer.ts";
import { callOf, deployContract, receiptOf, transact } from "../../src/chain/transact.ts";
import { checkTrace, checkTransaction, policyActions, simulate, traceTransaction } from "../../src/proof/index.ts";
import { policyWith, SHOP, STRANGER } from "./fixtures.ts";

const local = privateKeyToAccount(generatePrivateKey());
let anvil, node, unlocked, usdc, policy;

beforeAll(async () => {
  anvil = await startAnvil();
  node = await openNode([anvil.url]);
  [unlocked] = await createWalletClient({ transport: custom(node) }).getAddresses();
  const issuer = accountSigner(node, unlocked);
  const code = await deployContract(node, issuer, StandInToken, []);
  const setUp = encodeFunctionData({ abi: StandInToken.abi, functionName: "initialize", args: [unlocked, "USDC", 6] });
  usdc = await deployContract(node, issuer, TokenProxy, [code, setUp]);
  for (const holder of [unlocked, local.address]) {
    await transact(node, issuer, callOf(usdc, StandInToken.abi, "mint", [holder, 10_000_000_000n]));
  }
  await node.request({ method: "anvil_setBalance", params: [local.address, toHex(10n ** 19n)] });
  policy = policyWith({ asset: usdc });
});
afterAll(() => anvil.stop());

const transfer = (dollars, to = SHOP) => callOf(usdc, erc20Abi, "transfer", [to, BigInt(dollars * 1e6)]);
const mined = async (call) => (await transact(node, accountSigner(node, unlocked), call)).transactionHash;

/** The real node, with its tracer's requests or replies altered as a faulty provider's would be. */
const faultyTracer = (trace) => ({
  request: (sent) => (sent.method.startsWith("debug_") ? trace(sent) : node.request(sent)),
});
const ignoringWithLog = faultyTracer(({ method, params }) =>
  node.request({ method, params: [...params.slice(0, -1), { tracer: "callTracer" }] }),
);

describe("tracing", () => {
  it("gives one table before and after sending, and sends nothing to get it", async () => {
    const block = await node.getBlock();
    const before = await simulate(node, { from: unlocked, ...transfer(80) });
    expect(await node.getBlockNumber()).toBe(block.number);
    const canonical = `{"block_hash":"${block.hash}","chain_id":31337,"data":"${transfer(80).data}","from":"${unlocked}","to":"${usdc}","value":"0"}`;
    const hash = keccak256(stringToBytes(canonical.toLowerCase()));
    expect(before.source).toEqual({ chainId: 31337, kind: "simulation", hash });

    const after = await traceTransaction(node, await mined(transfer(80)));
    expect(after.events).toEqual(before.events);
    expect(after.events).toMatchObject([
      { kind: "DELEGATE", from: usdc },
      { kind: "TRANSFER", token: usdc, from: unlocked, to: SHOP, amount: 80_000_000n },
    ]);
  });

  it("passes a transaction that truly has no logs", async () => {
    const call = { to: SHOP, data: "0x1234" };
    expect(await checkTransaction(node, { policy, transaction: { from: unlocked, ...call } })).toMatchObject({
      ok: true,
    });
    expect(checkTrace(await traceTransaction(node, await mined(call)), { policy })).toMatchObject({ ok: true });
  });

  it("totals a mined failure at 0, and will not vouch for an unsent one", async () => {
    const hash = await accountSigner(node, unlocked).send({ ...transfer(1e6), gas: 200_000n });
    await receiptOf(node, hash);
    expect(checkTrace(await traceTransaction(node, hash), { policy })).toMatchObject({ reverted: true, spent: "0" });
    await expect(simulate(node, { from: unlocked, ...transfer(1e6) })).rejects.toMatchObject({
      code: "SIMULATION_REVERTED",
    });
  });

  it("refuses a node that ignores withLog", async () => {
    const unreliable = { code: "TRACER_UNRELIABLE" };
    await expect(traceTransaction(ignoringWithLog, await mined(transfer(101)))).rejects.toMatchObject(unreliable);
    await expect(simulate(ignoringWithLog, { from: unlocked, ...transfer(101) })).rejects.toMatchObject(unreliable);
  });

  it("refuses the trace of another transaction", async () => {
    const [small, large] = [await mined(transfer(1)), await mined(transfer(101))];
    const swapped = faultyTracer(({ method, params }) => node.request({ method, params: params.with(0, small) }));
    await expect(traceTransaction(swapped, large)).rejects.toMatchObject({ code: "TRACER_UNRELIABLE" });
  });

  it("names an endpoint that does not trace, and a transaction that it does not know", async () => {
    const hash = await mined(transfer(1));
    const closed = faultyTracer(() => Promise.reject(new Error("not available at https://node.example/secret-key")));
    await expect(traceTransaction(closed, hash)).rejects.toThrow(
      'debug_traceTransaction failed with "not available at …". Use an endpoint that traces.',
    );
    await expect(
      traceTransaction(
        faultyTracer(async () => null),
        hash,
      ),
    ).rejects.toThrow("a malformed reply");
    await expect(traceTransaction(node, pad("0x01"))).rejects.toMatchObject({ code: "TRANSACTION_NOT_FOUND" });
  });
});

describe.each([
  ["a key of its own", () => local],
  ["a key that the node holds", () => unlocked],
])("a wallet with %s", (_name, account) => {
  const plain = () => createWalletClient({ account: account(), chain: node.chain, transport: custom(node) });
  const guarded = (options = {}) => plain().extend(policyActions({ policy, ...options }));
  const write = (amount) => ({ address: usdc, abi: erc20Abi, functionName: "transfer", args: [SHOP, amount] });

  async function expectNothingSent(send, refusal) {
    const nonce = () => node.getTransactionCount({ address: plain().account.address, blockTag: "pending" });
    const before = await nonce();
    await expect(send(guarded())).rejects.toMatchObject(refusal);
    expect(await nonce()).toBe(before);
  }

  it("sends what the policy allows", async () => {
    const balance = () => node.readContract({ address: usdc, abi: erc20Abi, functionName: "balanceOf", args: [SHOP] });
    const before = await balance();
    await receiptOf(node, await guarded().writeContract(write(80_000_000n)));
    expect(await balance()).toBe(before + 80_000_000n);
  });

  it.each([
    ["sendTransaction", (wallet) => wallet.sendTransaction(transfer(1, STRANGER)), "target_account"],
    ["sendTransactionSync", (wallet) => wallet.sendTransactionSync({ to: SHOP, value: 1n }), "native"],
    ["writeContract", (wallet) => wallet.writeContract(write(101_000_000n)), "max_amount"],
    ["writeContractSync", (wallet) => wallet.writeContractSync(write(101_000_000n)), "max_amount"],
    ["deployContract", (wallet) => wallet.deployContract({ abi: [], bytecode: "0x00", value: 1n }), "native"],
    ["token.approve", (wallet) => wallet.token.approve({ token: usdc, spender: SHOP, amount: 1n }), "approval"],
    ["getContract", (client) => getContract({ ...write(0n), client }).write.approve([SHOP, 1n]), "approval"],
    [
      "sendRawTransaction",
      async (wallet) => {
        const request = await plain().prepareTransactionRequest(transfer(101));
        return wallet.sendRawTransaction({ serializedTransaction: await plain().signTransaction(request) });
      },
      "max_amount",
    ],
  ])("refuses a violation through %s", (_action, send, rule) =>
    expectNothingSent(send, { name: "PolicyViolationError", check: { violations: [{ rule }] } }),
  );

  it("refuses what it cannot check", async () => {
    const authorizationList = [await local.signAuthorization({ address: usdc, chainId: 31337, nonce: 999 })];
    const otherChain = { request: async () => "0x1" };
    for (const [send, code] of [
      [(wallet) => wallet.sendCalls({ calls: [transfer(1)] }), "UNCHECKABLE"],
      [(wallet) => wallet.sendTransaction({ ...transfer(1), authorizationList }), "UNCHECKABLE"],
      [(wallet) => wallet.sendTransaction({ ...transfer(1e6), gas: 200_000n }), "SIMULATION_REVERTED"],
      [() => guarded({ node: otherChain }).sendTransaction(transfer(1)), "UNCHECKABLE"],
      [() => guarded({ node: ignoringWithLog }).sendTransaction(transfer(101)), "TRACER_UNRELIABLE"],
    ]) {
      await expectNothingSent(send, { code });
    }
  });
});
