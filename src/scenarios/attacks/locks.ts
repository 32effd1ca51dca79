import assert from "node:assert/strict";
import { getAddress, getContractAddress, zeroHash } from "viem";
import { StandInToken } from "../../chain/generated/StandInToken.ts";
import { Vault } from "../../chain/generated/Vault.ts";
import { callOf, deployContract, transact } from "../../chain/transact.ts";
import { type Connection, connect, covenantCall } from "../../client/covenant/connection.ts";
import { approveCall } from "../../client/hold/holds.ts";
import { type Submission, signAsGuard, signIntent } from "../../client/intent/submit.ts";
import type { Payment } from "../../core/intent.ts";
import type { Actor } from "../../sandbox/cast.ts";
import { mintCall } from "../../sandbox/stand-ins.ts";
import type { Scene } from "../story.ts";
import { type Arena, attackScene, coins, usd } from "./arena.ts";

export const setLocks = (arena: Arena): Promise<void> =>
  arena.amend(({ limits }) => ({
    guard: arena.addressOf("guard"),
    guardRules: zeroHash,
    limits: { ...limits, approvalAbove: 0n },
  }));

export const passed = async ({ connection, sandbox }: Arena, intent: Payment, by: Actor = "guard") =>
  ({ intent, guardPass: await signAsGuard(connection, sandbox.as(by), intent) }) satisfies Submission;

/** Another funded Covenant with the same code, owner, agent, Guard, mandate and version. Only its address differs. */
async function deployTwin(arena: Arena): Promise<Connection> {
  const { sandbox, connection, usdt } = arena;
  const { node, read, covenant, deployment } = connection;
  const block = await node.getBlock({ blockNumber: await read.createdIn(), includeTransactions: true });
  const creation = block.transactions.find(
    ({ from, nonce }) => getContractAddress({ from, nonce: BigInt(nonce) }) === covenant,
  );
  assert.ok(creation, "The Covenant's creation is not on the chain.");
  const { contractAddress } = await transact(node, sandbox.as("owner"), { data: creation.input });
  const twin = await connect({ rpc: deployment.rpc, covenant: getAddress(contractAddress ?? "") });

  const [{ terms }, mandate] = await Promise.all([read.status(), read.mandate()]);
  // The creation has set it up and issued its grants. Each mandate raises its version by one.
  for (let { version } = (await twin.read.status()).terms; version < terms.version; version++) {
    await arena.send("owner", covenantCall(twin, "setMandate", [mandate]));
  }
  await arena.send("issuer", mintCall(usdt, twin.deployment.vault, coins(1_000)));
  arena.watch("accounts", "second vault", twin.deployment.vault);
  return twin;
}

async function falseDeposit(arena: Arena): Promise<string> {
  const { sandbox, connection } = arena;
  const { vault } = sandbox.deployment;
  const token = await deployContract(connection.node, sandbox.as("stranger"), StandInToken, []);
  await arena.send(
    "stranger",
    callOf(token, StandInToken.abi, "initialize", [arena.addressOf("stranger"), "USDT", 18]),
  );
  await arena.send("stranger", mintCall(token, vault, coins(1_000)));
  arena.watch("tokens", "false USDT", token);

  await arena.reverts("BadListing", "stranger", covenantCall(connection, "checkSolvency", [token]));
  const intent = await arena.payment({ "vendor-01": 10 }, { token });
  const outcome = await arena.stops(["TokenNotAllowed"], "agent", { intent });
  const funds = await connection.node.readContract({
    address: vault,
    abi: Vault.abi,
    functionName: "fundsOf",
    args: [token],
  });
  assert.deepEqual([funds.balance, funds.book], [coins(1_000), 0n]);
  return `${outcome}; it never reaches the books`;
}

export const locksScene: Scene = attackScene("Stolen keys, edits and replays", async (arena, step) => {
  const { connection, sandbox } = arena;
  await step("A stolen agent key pays itself", async () =>
    arena.stops(["PayeeNotAllowed"], "agent", { intent: await arena.payment({ agent: 50 }) }),
  );
  await step("An unlisted token named USDT is deposited, and spent", () => falseDeposit(arena));

  await setLocks(arena);
  await step("The agent signs as the Guard", async () => {
    const forged = await passed(arena, await arena.payment({ "vendor-01": 50 }), "agent");
    return arena.stops(["GuardSignatureInvalid", "ApprovalRequired"], "agent", forged);
  });
  await step("The Guard signs over the cap, and the owner approves", async () => {
    const intent = await arena.payment({ "vendor-01": 101 });
    await arena.approve(intent);
    return arena.stops(["NotionalExceeded"], "agent", await passed(arena, intent));
  });

  const basket = { "vendor-01": 30, "vendor-02": 20 };
  const genuine = await passed(arena, await arena.payment(basket));
  await arena.stops(["ApprovalRequired"], "agent", genuine);
  for (const [actor, name] of [
    ["agent", "The agent"],
    ["guard", "The Guard"],
  ] as const) {
    await step(`${name} approves a held basket`, () =>
      arena.reverts("NotOwner", actor, approveCall(connection, genuine.intent)),
    );
  }

  await arena.approve(genuine.intent);
  const edited = await arena.payment({ "vendor-01": 30, "vendor-03": 20 });
  await step("A basket is edited after approval", () => {
    const intent = { ...genuine.intent, payouts: edited.payouts };
    return arena.stops(["AlreadyUsed", "GuardSignatureInvalid", "ApprovalRequired"], "agent", { ...genuine, intent });
  });
  await step("The Guard signs the edited basket afresh", async () =>
    arena.stops(["ApprovalRequired"], "agent", await passed(arena, edited)),
  );
  await step("The approved basket is paid, and replayed", async () => {
    await arena.pays(basket, "agent", genuine);
    return arena.stops(["AlreadyUsed", "ApprovalRequired", "Repeat"], "agent", genuine);
  });
  await step("It is replayed on a second deployment", async () => {
    const twin = await deployTwin(arena);
    const { signature } = await signIntent(connection, sandbox.as("agent"), genuine.intent);
    await arena.reverts(
      "NotAgent",
      "relayer",
      covenantCall(twin, "pay", [genuine.intent, signature, genuine.guardPass]),
    );
    return arena.stops(["GuardSignatureInvalid", "ApprovalRequired"], "agent", genuine, twin);
  });
  await step("The mandate changes between signing and sending", async () => {
    const signed = await passed(arena, await arena.payment({ "vendor-04": 10 }));
    await arena.approve(signed.intent);
    await arena.amend(({ limits }) => ({ limits: { ...limits, perDay: usd(499) } }));
    return arena.stops(["StaleMandateVersion", "ApprovalRequired"], "agent", signed);
  });
});
