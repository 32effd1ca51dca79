// Circle's real USDC and the real Permit2. The proxies are stand-ins, at the addresses of x402's own.
import {
  decodePaymentSignatureHeader,
  encodePaymentRequiredHeader,
  encodePaymentResponseHeader,
} from "@x402/core/http";
import { authorizationTypes, permit2WitnessTypes } from "@x402/evm";
import {
  encodeAbiParameters,
  encodeFunctionData,
  hashTypedData,
  numberToHex,
  parseAbi,
  parseAbiParameters,
} from "viem";
import { parseEther, zeroAddress } from "viem";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { deployContract } from "../../src/chain/transact.ts";
import { signCall } from "../../src/client/tab/calls.ts";
import { tabCallTypedData } from "../../src/core/intent.ts";
import { accountSigner, Payment, send, Tab } from "../../src/index.ts";
import { fetchPaid } from "../../src/x402/index.ts";
import { compile } from "../support/contracts/compile.ts";
import { deployFiatToken, installPermit2, PERMIT2 } from "../support/real-tokens.ts";
import { NETWORK, newAccount, startMarket } from "../support/x402/market.ts";
import { listen } from "../support/x402/servers.ts";

const { ExactProxy, UptoProxy, ThievingProxy } = compile(["test/support/x402/StandInProxies.sol"]);
let market, connection, agent, owner, usdc, payee, thief, tab;

const deploy = (artifact) => deployContract(connection.node, owner, artifact, []);
const get = (url) =>
  fetchPaid(connection, agent, { url: new URL(url, market.seller.url).href }, { allowPrivate: true });
const settles = (to, abi, functionName, args) =>
  send(connection, thief, { to, data: encodeFunctionData({ abi, functionName, args }) }).then(
    () => true,
    (error) => (error.name === "RefusedError" ? false : Promise.reject(error)),
  );

beforeAll(async () => {
  market = await startMarket("Pay any API up to $1 a call and $20 a day.");
  ({ connection, agent, owner, usdc, payee } = market);
  thief = accountSigner(connection.node, newAccount());
  await market.chain.setBalance({ address: thief.address, value: parseEther("1") });
  await installPermit2(market.chain);
});
afterAll(() => market.stop());

describe("paying by Permit2", () => {
  test("needs a spender that the owner has listed, and says so", async () => {
    ({ tab } = await get("/cent"));
    await expect(get("/permit2")).rejects.toMatchObject({
      code: "SPENDER_NOT_LISTED",
      message: expect.stringContaining("`covenant tab allow`"),
    });
    for (const add of [[], [thief.address]]) {
      await expect(Tab.planSpenders(connection, { add })).rejects.toMatchObject({ code: "BAD_SPENDER" });
    }
    for (const [address, artifact] of [
      [Tab.X402_PROXIES.exact, ExactProxy],
      [Tab.X402_PROXIES.upto, UptoProxy],
    ]) {
      await market.chain.setCode({
        address,
        bytecode: await market.chain.getCode({ address: await deploy(artifact) }),
      });
    }
    const { spenders } = await Tab.changeSpenders(connection, owner, { add: [] });
    expect(spenders).toEqual(Object.values(Tab.X402_PROXIES));
  });

  test("works for exact, from a tab that was opened before the listing, and for upto at what was used", async () => {
    expect(await get("/permit2")).toMatchObject({ body: "sunny", paidUsd: "0.02", tab });
    expect(await get("/upto")).toMatchObject({ body: "metered", paidUsd: "0.013", tab, decision: null });
    expect(await market.dollarsOf(payee)).toBe("0.043");
  });

  async function sellerOf(offers, onPayment) {
    const terms = { network: NETWORK, asset: usdc.address, payTo: payee, amount: "10000", maxTimeoutSeconds: 300 };
    const demand = { x402Version: 2, resource: { url: "/" }, accepts: offers.map((offer) => ({ ...terms, ...offer })) };
    const server = await listen(({ headers }) => {
      const payment = headers.get("payment-signature");
      if (payment) return onPayment(decodePaymentSignatureHeader(payment));
      return new Response(null, { status: 402, headers: { "payment-required": encodePaymentRequiredHeader(demand) } });
    });
    onTestFinished(server.stop);
    return server.url;
  }

  // The offers and the payload are as @bnb-chain/b402 0.2.1 has them. The facilitator is not Binance's.
  test("goes through a facilitator's own spender, as B402 asks, and not by its EIP-3009", async () => {
    const [spenderAddress, signerAddress] = [await deploy(ExactProxy), thief.address];
    const extra = { name: "USD Coin", version: "2", signerAddress };
    const offers = [
      { scheme: "exact", extra: { ...extra, assetTransferMethod: "eip3009" } },
      { scheme: "exact", extra: { ...extra, assetTransferMethod: "permit2-exact", spenderAddress } },
    ];
    const url = await sellerOf(offers, async ({ accepted, payload: { permit2Authorization: permit, signature } }) => {
      const args = [permit, permit.from, permit.witness, signature];
      const isSettled = await settles(permit.spender, ExactProxy.abi, "settle", args);
      return new Response(accepted.extra.assetTransferMethod, { status: isSettled ? 200 : 500 });
    });
    await expect(get(url)).rejects.toThrow(`covenant tab allow ${spenderAddress}`);
    await Tab.changeSpenders(connection, owner, { add: [spenderAddress] });
    expect([(await get(url)).body, await market.dollarsOf(payee)]).toEqual(["permit2-exact", "0.053"]);
  });

  test("does not take an upto seller's word for a lower price", async () => {
    const { tx: transaction } = await get("/cent");
    const headers = { "payment-response": encodePaymentResponseHeader({ success: true, transaction, amount: "1" }) };
    const offer = { scheme: "upto", amount: "50000", extra: { facilitatorAddress: thief.address } };
    expect((await get(await sellerOf([offer], () => new Response("", { headers })))).paidUsd).toBe("0.05");
  });
});

// Whoever steals the agent's key can sign anything that a seller or a facilitator could be given, so one thief is all three.
describe("a tab's money cannot be moved elsewhere", () => {
  const [AMOUNT, FAR] = [1_000n, 2n ** 40n];
  let nonces = 0n;
  const domainOf = (verifyingContract, chainId = connection.chainId) =>
    verifyingContract === PERMIT2
      ? { name: "Permit2", chainId, verifyingContract }
      : { name: "USD Coin", version: "2", chainId, verifyingContract };
  const signed = async (data) => (await signCall(connection, agent, { tab, token: usdc.address }, data)).signature;

  async function authorization({ to = payee, token = usdc, chainId } = {}) {
    const message = {
      from: tab,
      to,
      value: AMOUNT,
      validAfter: 0n,
      validBefore: FAR,
      nonce: numberToHex(++nonces, { size: 32 }),
    };
    const data = {
      domain: domainOf(token.address, chainId),
      types: authorizationTypes,
      primaryType: "TransferWithAuthorization",
      message,
    };
    return [...Object.values(message), await signed(data)];
  }
  const transfers = (args, token = usdc) => settles(token.address, token.abi, "transferWithAuthorization", args);

  async function permit({ to = payee, token = usdc, spender = Tab.X402_PROXIES.exact, chainId } = {}) {
    const witness = { to, validAfter: 0n };
    const message = {
      permitted: { token: token.address, amount: AMOUNT },
      spender,
      nonce: ++nonces,
      deadline: FAR,
      witness,
    };
    const data = {
      domain: domainOf(PERMIT2, chainId),
      types: permit2WitnessTypes,
      primaryType: "PermitWitnessTransferFrom",
      message,
    };
    return [message, tab, witness, await signed(data)];
  }
  const pulls = (args, spender = args[0].spender) => settles(spender, ExactProxy.abi, "settle", args);

  test("by a replay, on this tab or another, though the first use pays", async () => {
    const [byToken, byPermit2] = [await authorization(), await permit()];
    const { tab: other } = await Payment.send(connection, agent, {
      payouts: [{ payee, usd: "0.1" }],
      tab: zeroAddress,
    });
    expect([await transfers(byToken.with(0, other)), await pulls(byPermit2.with(1, other))]).toEqual([false, false]);
    expect([await transfers(byToken), await pulls(byPermit2)]).toEqual([true, true]);
    expect([await transfers(byToken), await pulls(byPermit2)]).toEqual([false, false]);
  });

  test("by another recipient or amount, whether it was signed for or put in afterwards", async () => {
    const to = thief.address;
    expect([await transfers(await authorization({ to })), await pulls(await permit({ to }))]).toEqual([false, false]);
    const [byToken, byPermit2] = [await authorization(), await permit()];
    expect([await transfers(byToken.with(1, to)), await transfers(byToken.with(2, AMOUNT + 1n))]).toEqual([
      false,
      false,
    ]);
    expect(await pulls(byPermit2.with(2, { to, validAfter: 0n }))).toBe(false);
  });

  test("by another spender, which would succeed if the owner listed it", async () => {
    const spender = await deploy(ThievingProxy);
    const own = await permit({ spender });
    expect([await pulls(own), await pulls(await permit(), spender)]).toEqual([false, false]);
    await Tab.changeSpenders(connection, owner, { add: [spender] });
    expect([await pulls(own), await market.dollarsOf(thief.address)]).toEqual([true, "0.001"]);
    const later = await permit({ spender });
    await Tab.changeSpenders(connection, owner, { remove: [spender] });
    expect(await pulls(later)).toBe(false);
  });

  test("by another token or another chain", async () => {
    const token = await deployFiatToken(market.chain, market.issuer, "EURC");
    await token.asIssuer("mint", tab, AMOUNT);
    expect([await transfers(await authorization({ token }), token), await pulls(await permit({ token }))]).toEqual([
      false,
      false,
    ]);
    expect([await transfers(await authorization({ chainId: 1 })), await pulls(await permit({ chainId: 1 }))]).toEqual([
      false,
      false,
    ]);
  });

  test("by a permit or an allowance, of the token's or Permit2's", async () => {
    const fields = parseAbiParameters;
    const allowance = {
      details: { token: usdc.address, amount: AMOUNT, expiration: FAR, nonce: 0 },
      spender: thief.address,
      sigDeadline: FAR,
    };
    const erc2612 = { owner: tab, spender: thief.address, value: AMOUNT, nonce: 0n, deadline: FAR };
    const permit2Abi = parseAbi([
      "struct Details { address token; uint160 amount; uint48 expiration; uint48 nonce; }",
      "struct Single { Details details; address spender; uint256 sigDeadline; }",
      "function permit(address owner, Single single, bytes signature)",
    ]);
    const ways = [
      {
        data: {
          domain: domainOf(usdc.address),
          types: { Permit: fields("address owner, address spender, uint256 value, uint256 nonce, uint256 deadline") },
          primaryType: "Permit",
          message: erc2612,
        },
        use: (from, signature) =>
          settles(usdc.address, usdc.abi, "permit", [from, thief.address, AMOUNT, FAR, signature]),
      },
      {
        data: {
          domain: domainOf(PERMIT2),
          types: {
            PermitSingle: [
              { name: "details", type: "PermitDetails" },
              ...fields("address spender, uint256 sigDeadline"),
            ],
            PermitDetails: fields("address token, uint160 amount, uint48 expiration, uint48 nonce"),
          },
          primaryType: "PermitSingle",
          message: allowance,
        },
        use: (from, signature) => settles(PERMIT2, permit2Abi, "permit", [from, allowance, signature]),
      },
    ];
    for (const { data, use } of ways) {
      const byKey = await agent.signTypedData(tabCallTypedData(connection, { tab, digest: hashTypedData(data) }));
      const asCalls = [0, 1, 2].map((scheme) =>
        encodeAbiParameters(fields("(uint8, uint256, uint256, uint256, bytes32, address, address, bytes)"), [
          [scheme, AMOUNT, 0n, FAR, numberToHex(0, { size: 32 }), Tab.X402_PROXIES.exact, zeroAddress, byKey],
        ]),
      );
      for (const signature of [...asCalls, byKey, await agent.signTypedData(data)])
        expect(await use(tab, signature)).toBe(false);
      // The same permit is sound for a plain key.
      const own = { ...data, message: { ...data.message, owner: agent.address } };
      expect(await use(agent.address, await agent.signTypedData(own))).toBe(true);
    }
  });
});
