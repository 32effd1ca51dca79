// A private fork of a chain, with a new Covenant over that chain's own tokens, router and pools.
import { type Address, numberToHex, parseEther, parseUnits, type TestClient } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { checkCode, checkToken } from "../../chain/deploy/checks.ts";
import { createCovenant } from "../../chain/deploy/creation.ts";
import { Oracle } from "../../chain/generated/Oracle.ts";
import { StandInStock } from "../../chain/generated/StandInStock.ts";
import { anvilOf, chainTime, type Node, openNode, SANDBOX_CHAIN_ID } from "../../chain/node.ts";
import { accountSigner, type Signer } from "../../chain/signer.ts";
import { callOf, deployContract, transact } from "../../chain/transact.ts";
import { type Connection, connect, send } from "../../client/covenant/connection.ts";
import { issueGrant } from "../../client/grant/grants.ts";
import { planMandate } from "../../client/mandate/current.ts";
import { pancakeSwap } from "../../client/intent/pancake.ts";
import { readState } from "../../client/covenant/state.ts";
import { PAR } from "../../core/amounts.ts";
import { UnavailableError } from "../../core/errors.ts";
import type { Quote } from "../../core/terms.ts";
import { DAY, HOUR, isoTime } from "../../core/time.ts";
import type { Mandate } from "../../mandate/file.ts";

/** What is taken from the forked chain. Both tokens have 18 decimals. */
export interface ForkMarket {
  router: Address;
  USDT: Address;
  NVDAB: Address;
}

const ROLES = ["owner", "agent", "oracle", "stranger"] as const;
type Role = (typeof ROLES)[number];

export interface Fork {
  connection: Connection;
  anvil: TestClient<"anvil">;
  market: ForkMarket;
  /** The pool's price and the token's multiplier, in an open market. */
  quote: Pick<Quote, "price" | "lastClose" | "multiplier" | "halted">;
  as: (role: Role) => Signer;
  /** Posts `quote` as of now, with any changes. */
  post: (changes?: Partial<Quote>) => Promise<void>;
  /** Sets the usual mandate, with any changes. */
  setMandate: (changes?: { perDayUsd?: string; maxPositionUsd?: string }) => Promise<void>;
}

const VAULT_USDT = parseUnits("2000", 18);
const PROBE_USDT = parseUnits("10", 18);

const mandateAt = (now: number, { perDayUsd = "1000", maxPositionUsd = "1000" } = {}): Mandate => ({
  version: 1,
  limits: {
    perActionUsd: "25",
    perDayUsd,
    actionsPerDay: 50,
    totalUsd: "5000",
    approvalAboveUsd: null,
    expires: isoTime(now + 30 * DAY),
  },
  trading: { tickers: ["NVDA"], provider: "bstock", maxSlippageBps: 200, maxClosedDriftBps: 200, maxPositionUsd },
  payments: null,
  stablecoins: ["USDT"],
});

async function quoteFromPool(node: Node, { router, USDT, NVDAB }: ForkMarket): Promise<Fork["quote"]> {
  await checkCode(node, "The router", router);
  for (const [symbol, address] of Object.entries({ USDT, NVDAB })) {
    await checkToken(node, { symbol, address, decimals: 18 });
  }
  const { quotedOut } = await pancakeSwap(node, { router, tokenIn: USDT, tokenOut: NVDAB, amountIn: PROBE_USDT });
  if (quotedOut === 0n) {
    throw new UnavailableError(
      "NO_POOL",
      "No pool on the fork trades NVDAB for USDT. Check that the endpoint keeps state.",
    );
  }
  const price = (PROBE_USDT * PAR) / quotedOut;
  const multiplier = await node.readContract({ address: NVDAB, abi: StandInStock.abi, functionName: "uiMultiplier" });
  return { price, lastClose: price, multiplier, halted: false };
}

/** @param url An anvil that lets anyone send as any address. */
export async function settleOnFork(url: string, market: ForkMarket): Promise<Fork> {
  const node = await openNode([url], SANDBOX_CHAIN_ID);
  const anvil = anvilOf(node);
  const quote = await quoteFromPool(node, market);

  // New addresses, since on a real chain anvil's own have been given code by those who sweep them.
  const accounts = Object.fromEntries(ROLES.map((role) => [role, privateKeyToAddress(generatePrivateKey())]));
  const as = (role: Role) => accountSigner(node, accounts[role] as Address);
  for (const address of Object.values(accounts)) await anvil.setBalance({ address, value: parseEther("100") });
  const owner = as("owner");
  const oracle = await deployContract(node, owner, Oracle, [as("oracle").address]);
  const { covenant, vault } = await createCovenant(node, owner, { owner: owner.address, oracle, calls: [] });
  const { router, ...tokens } = market;
  const connection = await connect({ covenant, rpc: [url], router, tokens, accounts });
  await node.request({
    method: "anvil_dealERC20",
    params: [vault, market.USDT, numberToHex(VAULT_USDT)],
  } as never);

  const fork: Fork = {
    connection,
    anvil,
    market,
    quote,
    as,
    async post(changes) {
      const observedAt = await chainTime(node);
      const posted = { ...quote, observedAt, sessionEndsAt: observedAt + HOUR, ...changes };
      const call = callOf(oracle, Oracle.abi, "post", [[{ token: market.NVDAB, quote: posted }]]);
      await transact(node, as("oracle"), call);
    },
    async setMandate(changes) {
      const state = await readState(connection);
      const { transactions } = await planMandate(connection, state, mandateAt(state.now, changes));
      for (const call of transactions) await send(connection, owner, call);
    },
  };
  await fork.setMandate();
  await issueGrant(connection, owner, { key: "agent", rights: ["trade"] });
  return fork;
}
