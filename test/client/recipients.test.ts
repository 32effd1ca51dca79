import { expect, test } from "vitest";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { deployContract } from "../../src/chain/transact.ts";
import { Covenant, Mandate, Payment, Vault } from "../../src/index.ts";
import { useSandbox } from "../support/sandbox.ts";

const world = useSandbox();

const withPayee = (mandate, address) => ({
  ...mandate,
  payments: { ...mandate.payments, payees: [...mandate.payments.payees, { name: "shop", address }] },
});

test("a token, a router, the Oracle and the burn address are refused wherever a recipient is named", async () => {
  const { connection, deployment } = world;
  const { mandate, records } = await Covenant.status(connection);
  const unknownToken = "0x1111111111111111111111111111111111111111";
  await world.anvil.setCode({ address: unknownToken, bytecode: StandInStock.deployedBytecode });
  const lost = [
    [deployment.tokens.USDT, "the token USDT itself"],
    [deployment.tokens.SPYB, "the token SPYB itself"],
    [unknownToken, "a token itself"],
    [deployment.router, "a router"],
    [deployment.oracle, "the Oracle"],
    ["0x000000000000000000000000000000000000dEaD", "the burn address"],
  ];
  for (const [to, what] of lost) {
    const refusal = { code: "BAD_RECIPIENT", message: expect.stringContaining(what) };
    const payouts = [{ payee: to, usd: "5" }];
    await expect(Vault.withdraw(connection, world.as("owner"), { amount: "all", to })).rejects.toMatchObject(refusal);
    await expect(Payment.send(connection, world.as("agent"), { payouts })).rejects.toMatchObject(refusal);
    await expect(Mandate.plan(connection, withPayee(mandate, to))).rejects.toMatchObject(refusal);
  }
  const deploying = {
    rpc: deployment.rpc,
    stablecoins: { USDT: deployment.tokens.USDT },
    owner: deployment.tokens.USDC,
  };
  await expect(Covenant.planDeploy(deploying)).rejects.toMatchObject({ code: "BAD_RECIPIENT" });
  expect((await Covenant.status(connection)).records).toBe(records);
});

test("a contract that is no token may be paid, at an address pasted with its chain", async () => {
  // Its code is one STOP, so it takes any call and returns nothing.
  const wallet = await deployContract(
    world.connection.node,
    world.as("owner"),
    { abi: [], bytecode: "0x60015ff3" },
    [],
  );
  const sent = await Vault.withdraw(world.connection, world.as("owner"), { amount: "5", to: `eip155:31337:${wallet}` });
  expect(sent).toMatchObject({ to: wallet, txs: [expect.any(String)] });
});
