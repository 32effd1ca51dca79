import { type Address, createWalletClient, custom, erc20Abi, maxUint256, parseUnits } from "viem";
import { contractsOf, runModule } from "../chain/ignition.ts";
import { type Node, SANDBOX_CHAIN_ID } from "../chain/node.ts";
import { accountSigner } from "../chain/signer.ts";
import { callOf, transact } from "../chain/transact.ts";
import { connect, covenantCall, send } from "../client/connection.ts";
import { issueGrant } from "../client/grants.ts";
import { planMandate } from "../client/mandates.ts";
import { readState } from "../client/state.ts";
import type { Deployment } from "../core/deployment.ts";
import { DAY, isoTime, MINUTE } from "../core/time.ts";
import { RULES_HASH } from "../desk/rules-hash.ts";
import type { Mandate } from "../mandate/file.ts";
import { type Actor, CAST, castOf, isVendor } from "./cast.ts";
import { SANDBOX_START } from "./clock.ts";
import { postPrices } from "./prices.ts";
import { deployStandIns, FIRST_TICKERS, mintCall } from "./stand-ins.ts";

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

/** Turns an empty chain into the sandbox. */
export async function createWorld(node: Node, rpc: string, locks: boolean): Promise<Deployment> {
  const cast = castOf(await createWalletClient({ transport: custom(node) }).getAddresses());
  const as = (actor: Actor) => accountSigner(node, cast[actor]);
  const { router, tokens } = await deployStandIns(node, as("issuer"));
  const contracts = contractsOf(
    await runModule(node, { deployer: cast.owner, owner: cast.owner, updater: cast.oracle }),
  );
  const book = (actors: Actor[]) => Object.fromEntries(actors.map((actor) => [actor, cast[actor]]));
  const connection = await connect({
    version: 1,
    chainId: SANDBOX_CHAIN_ID,
    rpc: [rpc],
    ...contracts,
    router,
    tokens,
    accounts: book(CAST.filter((actor) => !isVendor(actor))),
    payees: book(CAST.filter(isVendor)),
  });

  await postPrices({ node, oracle: contracts.oracle, updater: cast.oracle, tokens });
  for (const holder of [contracts.vault, cast.wallet, cast.owner]) {
    await transact(node, as("issuer"), mintCall(tokens.USDT, holder, STARTING_USDT));
  }
  await transact(node, as("issuer"), mintCall(tokens.USDC, cast.owner, parseUnits("10000", 6)));
  // Before enrolment, so that the record answers for none of these.
  for (const token of Object.values(tokens)) {
    await transact(node, as("wallet"), callOf(token, erc20Abi, "approve", [router, maxUint256]));
  }

  const { transactions } = await planMandate(connection, await readState(connection), firstMandate(cast, locks));
  for (const call of transactions) await send(connection, as("owner"), call);
  await send(connection, as("owner"), covenantCall(connection, "setGuardian", [cast.guardian]));
  for (const key of ["agent", "wallet"]) {
    await issueGrant(connection, as("owner"), { key, rights: ["pay", "trade", "delegate"] });
  }
  await send(connection, as("owner"), covenantCall(connection, "enrolWallet", [cast.wallet]));
  await send(connection, as("wallet"), covenantCall(connection, "acceptEnrolment", []));
  return connection.deployment;
}
