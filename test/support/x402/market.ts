// A chain with Circle's USDC and a Covenant, and a seller that is x402's own middleware and facilitator, unchanged.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { x402Facilitator } from "@x402/core/facilitator";
import { HTTPFacilitatorClient } from "@x402/core/server";
import { toFacilitatorEvmSigner } from "@x402/evm";
import { registerExactEvmScheme } from "@x402/evm/exact/facilitator";
import { ExactEvmScheme } from "@x402/evm/exact/server";
import { UptoEvmScheme as UptoFacilitator } from "@x402/evm/upto/facilitator";
import { UptoEvmScheme } from "@x402/evm/upto/server";
import { paymentMiddleware, setSettlementOverrides, x402ResourceServer } from "@x402/hono";
import { Hono } from "hono";
import { type Address, createTestClient, createWalletClient, erc20Abi, formatUnits, type Hex, http } from "viem";
import { parseEther, parseUnits, publicActions } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { baseSepolia } from "viem/chains";
import { startAnvil } from "../../../src/chain/anvil.ts";
import { singleFile } from "../../../src/chain/journal.ts";
import { accountSigner, init } from "../../../src/index.ts";
import { deployFiatToken } from "../real-tokens.ts";
import { listen } from "./servers.ts";

/** An id that x402's version 1 has a name for. */
export const NETWORK = "eip155:84532";
export const newAccount = () => privateKeyToAccount(generatePrivateKey());

async function startFacilitator(rpc: string, account = newAccount()) {
  const chain = {
    id: baseSepolia.id,
    name: "test",
    nativeCurrency: baseSepolia.nativeCurrency,
    rpcUrls: { default: { http: [rpc] } },
  };
  const client = createWalletClient({ account, chain, transport: http(rpc) }).extend(publicActions);
  const inTurn = singleFile();
  const signer = toFacilitatorEvmSigner({
    ...client,
    address: account.address,
    writeContract: (call: never) => inTurn("", () => client.writeContract(call)),
    // With no pause between polls, which would hide what a call costs.
    async waitForTransactionReceipt({ hash }: { hash: Hex }) {
      for (;;) {
        const receipt = await client.getTransactionReceipt({ hash }).catch(() => undefined);
        if (receipt) return receipt;
      }
    },
  } as never);
  const facilitator = new x402Facilitator().register(NETWORK, new UptoFacilitator(signer));
  registerExactEvmScheme(facilitator, { signer, networks: NETWORK });
  const app = new Hono().get("/supported", (c) => c.json(facilitator.getSupported()));
  for (const step of ["verify", "settle"] as const) {
    app.post(`/${step}`, async (c) => {
      const { paymentPayload, paymentRequirements } = await c.req.json();
      return c.json(await facilitator[step](paymentPayload, paymentRequirements));
    });
  }
  return { ...(await listen(app.fetch)), address: account.address, official: facilitator };
}

export function sellerApp(facilitator: string, usdc: Address, payTo: Address) {
  const server = new x402ResourceServer(new HTTPFacilitatorClient({ url: facilitator }))
    .register(NETWORK, new ExactEvmScheme())
    .register(NETWORK, new UptoEvmScheme());
  const route = (usd: string, extra = {}, scheme = "exact") => {
    const price = { asset: usdc, amount: `${parseUnits(usd, 6)}`, extra: { name: "USD Coin", version: "2", ...extra } };
    return { accepts: { scheme, network: NETWORK, payTo, price } } as const;
  };
  const routes = {
    "/cent": route("0.01"),
    "/broken": route("0.01"),
    "/dear": route("0.75"),
    "/too-dear": route("5"),
    "/permit2": route("0.02", { assetTransferMethod: "permit2" }),
    "/upto": route("0.05", {}, "upto"),
  };
  return new Hono()
    .use(paymentMiddleware(routes, server))
    .get("/broken", (c) => c.text("Out of order", 500))
    .get("/upto", (c) => (setSettlementOverrides(c, { amount: "13000" }), c.text("metered")))
    .all("*", async (c) => c.text((await c.req.text()) || "sunny"));
}

/** `mandate` is in English, and the Vault starts with $20. */
export async function startMarket(mandate: string) {
  const anvil = await startAnvil({
    flags: ["--accounts", "1", "--chain-id", `${baseSepolia.id}`, "--prune-history", "500"],
  });
  const chain = createTestClient({ mode: "anvil", transport: http(anvil.url) }).extend(publicActions);
  const [issuer] = (await chain.request({ method: "eth_accounts" } as never)) as [Address];
  const usdc = await deployFiatToken(chain, issuer);
  const [agentKey, payee] = [generatePrivateKey(), newAccount().address];
  const [owner, agent] = [newAccount(), privateKeyToAccount(agentKey)];
  const facilitator = await startFacilitator(anvil.url);
  for (const { address } of [owner, facilitator]) await chain.setBalance({ address, value: parseEther("10") });
  await usdc.asIssuer("mint", owner.address, parseUnits("20", 6));

  const folder = mkdtempSync(join(tmpdir(), "covenant-"));
  const agents = [{ name: "agent", address: agent.address }];
  const request = { rpc: [anvil.url], stablecoins: { USDC: usdc.address }, mandate, owner, agents, deposit: "20" };
  const { connection } = await init(request, { folder });
  const app = sellerApp(facilitator.url, usdc.address, payee);
  const seller = await listen(app.fetch);
  return {
    chain,
    issuer,
    usdc,
    connection,
    folder,
    agentKey,
    owner: accountSigner(connection.node, owner),
    agent: accountSigner(connection.node, agent),
    payee,
    facilitator,
    app,
    seller,
    source: { covenant: connection.covenant, rpc: [anvil.url] },
    dollarsOf: async (holder: Address) =>
      formatUnits(
        await chain.readContract({ address: usdc.address, abi: erc20Abi, functionName: "balanceOf", args: [holder] }),
        6,
      ),
    async stop() {
      for (const server of [seller, facilitator]) server.stop();
      await anvil.stop();
    },
  };
}

export type Market = Awaited<ReturnType<typeof startMarket>>;
