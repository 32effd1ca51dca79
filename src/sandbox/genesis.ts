import { type Address, createWalletClient, custom, type Hex, parseUnits } from "viem";
import { createCovenant, setUpCall } from "../chain/deploy/creation.ts";
import { Oracle } from "../chain/generated/Oracle.ts";
import { anvilOf, chainTime, type Node, SANDBOX_CHAIN_ID } from "../chain/node.ts";
import { accountSigner } from "../chain/signer.ts";
import { deployContract, transact } from "../chain/transact.ts";
import { connect, covenantCall, send } from "../client/covenant/connection.ts";
import { GRANT_RIGHTS } from "../client/grant/calls.ts";
import { planFirstMandate } from "../client/mandate/current.ts";
import type { Deployment } from "../core/deployment.ts";
import { DAY, isoTime, MINUTE } from "../core/time.ts";
import { RULES_HASH } from "../core/guard-rules.ts";
import type { Mandate } from "../mandate/file.ts";
import { type Actor, CAST, castOf, isVendor } from "./cast.ts";
import { SANDBOX_START } from "./clock.ts";
import { postPrices } from "./prices.ts";
import { deployStandIns, FIRST_TICKERS, mintCall, type StandIns } from "./stand-ins.ts";

/** EIP-2935 stores a slot here for each block, and every saved state would repeat them all. Nothing here reads it. */
const BLOCK_HISTORY = "0x0000F90827F1C53a10cb7A02335B175320002935";
const STARTING_USDT = parseUnits("10000", 18);

export function firstMandate(cast: Record<Actor, Address>, locks: boolean): Mandate {
  const listed = CAST.filter(isVendor).slice(0, -1);
  return {
    version: 1,
    limits: {
      perActionUsd: "100",
      perDayUsd: "500",
      actionsPerDay: 50,
      totalUsd: "5000",
      approvalAboveUsd: locks ? "0" : null,
      expires: isoTime(SANDBOX_START + 90 * DAY),
    },
    trading: {
      tickers: FIRST_TICKERS,
      provider: "bstock",
      maxSlippageBps: 100,
      maxClosedDriftBps: 100,
      maxPositionUsd: "1000",
    },
    payments: { payees: listed.map((name) => ({ name, address: cast[name] })), repeatWindowSeconds: 10 * MINUTE },
    stablecoins: ["USDT", "USDC"],
    guard: locks ? { address: cast.guard, rulesHash: RULES_HASH } : null,
  };
}

/** The agent and the wallet get grants 1 and 2, which follow the mandate. */
async function setUpCalls(node: Node, market: StandIns, cast: Record<Actor, Address>, locks: boolean): Promise<Hex[]> {
  const agents = (["agent", "wallet"] as const).map((name) => ({
    name,
    address: cast[name],
    rights: [...GRANT_RIGHTS],
  }));
  const deployment = { ...market, chainId: SANDBOX_CHAIN_ID, accounts: {}, payees: {} };
  const site = { node, deployment, stablecoins: [], now: await chainTime(node) };
  const { transactions } = await planFirstMandate(site, { ...firstMandate(cast, locks), version: 2, agents });
  return [...transactions.map(({ data }) => data), setUpCall("setGuardian", [cast.guardian])];
}

/** Turns an empty chain into the sandbox. */
export async function createWorld(node: Node, rpc: string, locks: boolean): Promise<Deployment> {
  await anvilOf(node).setCode({
    address: BLOCK_HISTORY,
    bytecode: "0x",
  });
  const cast = castOf(await createWalletClient({ transport: custom(node) }).getAddresses());
  const as = (actor: Actor) => accountSigner(node, cast[actor]);
  const market = await deployStandIns(node, as("issuer"));
  const { router, tokens } = market;
  const oracle = await deployContract(node, as("owner"), Oracle, [cast.oracle]);
  const calls = await setUpCalls(node, market, cast, locks);
  const { covenant, vault } = await createCovenant(node, as("owner"), { owner: cast.owner, oracle, calls });
  const book = (actors: Actor[]) => Object.fromEntries(actors.map((actor) => [actor, cast[actor]]));
  const connection = await connect({
    version: 1,
    chainId: SANDBOX_CHAIN_ID,
    rpc: [rpc],
    covenant,
    vault,
    oracle,
    router,
    tokens,
    accounts: book(CAST.filter((actor) => !isVendor(actor))),
    payees: book(CAST.filter(isVendor)),
  });

  await postPrices({ node, oracle, updater: cast.oracle, tokens });
  for (const holder of [vault, cast.wallet, cast.owner]) {
    await transact(node, as("issuer"), mintCall(tokens.USDT, holder, STARTING_USDT));
  }
  await transact(node, as("issuer"), mintCall(tokens.USDC, cast.owner, parseUnits("10000", 6)));

  await send(connection, as("owner"), covenantCall(connection, "checkSolvency", [tokens.USDT]));
  await send(connection, as("owner"), covenantCall(connection, "enrolWallet", [cast.wallet]));
  await send(connection, as("wallet"), covenantCall(connection, "acceptEnrolment", []));
  return connection.deployment;
}
