// Each token works, or is refused with the reason. None burns a budget or gets an honest agent accused.
import { erc20Abi, parseEther, parseUnits } from "viem";
import { describe, expect, test } from "vitest";
import { verify } from "../../src/audit/index.ts";
import { Vault } from "../../src/chain/generated/Vault.ts";
import { callOf } from "../../src/chain/transact.ts";
import { pay, trade } from "../../src/client/intent/send.ts";
import { declare } from "../../src/client/wallet/commits.ts";
import { tradeFromWallet } from "../../src/client/wallet/wallet.ts";
import { useSandbox } from "../support/sandbox.ts";
import { tokensIn } from "./support.ts";

const world = useSandbox();
const { acceptAsStablecoin, balanceOf, charged, deploy, force, mint, openPool, sendAs, standIn } = tokensIn(world);

const order = (side, usd, stock, stablecoin) => ({ side, usd, token: stock.address, stablecoin: stablecoin.address });
const fromVault = (...terms) => trade(world.connection, world.as("agent"), order(...terms));
const fromWallet = (...terms) => tradeFromWallet(world.connection, world.as("wallet"), order(...terms));
const payIn = ({ address }, usd) =>
  pay(world.connection, world.as("agent"), { token: address, payouts: [{ payee: "vendor-01", usd }] });
const expectClean = async (options) =>
  expect(await verify(world.deployment, options)).toMatchObject({ verdict: "CLEAN", findings: [], gaps: [] });
const COMPLETED = { execution: "completed" };
const WOULD_FAIL = { code: "SWAP_WOULD_FAIL" };

/** The owner, the Vault and the wallet each hold 1,000, and it has a pool against NVDAB. */
async function stablecoinWith(habit, decimals) {
  const token = await deploy(habit, decimals);
  const { vault, accounts } = world.deployment;
  for (const holder of [accounts.owner, vault, accounts.wallet]) await mint(token, holder, 1000);
  if (habit !== "AlwaysReturnsFalse") await openPool(standIn("NVDAB"), token);
  return token;
}

test.each([
  ["returns nothing", "ReturnsNothing", 6],
  ["returns false in place of reverting", "ReturnsFalse", 18],
  ["changes an allowance only from zero", "ApprovesOnlyFromZero", 6],
  ["takes no unlimited allowance", "ApprovesOnly96Bits", 18],
  ["refuses a transfer of nothing", "NeverTransfersZero", 8],
  ["has 2 decimals", "None", 2],
  ["is Circle's FiatTokenV2_2", "Circle", 6],
])("a stablecoin that %s is paid, traded, withdrawn and audited", async (_name, habit, decimals) => {
  const { connection, deployment } = world;
  const [token, stock] = [await stablecoinWith(habit, decimals), standIn("NVDAB")];
  const units = (amount) => parseUnits(amount, decimals);
  await acceptAsStablecoin(token);

  expect(await payIn(token, "10.25")).toMatchObject(COMPLETED);
  expect(await balanceOf(token, deployment.payees["vendor-01"])).toBe(units("10.25"));
  // What a cancelled trade of a smaller amount would have left.
  const leftOver = await sendAs("wallet", callOf(token.address, erc20Abi, "approve", [deployment.router, 1n]));
  await declare(connection, world.as("wallet"), leftOver);
  for (const swap of [fromVault, fromWallet]) {
    expect(await swap("buy", "25", stock, token)).toMatchObject({ ...COMPLETED, fill: { amountIn: "25" } });
    expect(await swap("sell", "18", stock, token)).toMatchObject({ ...COMPLETED, fill: { amountIn: "0.1" } });
  }
  expect(await charged()).toBe(10.25 + 2 * (25 + 18));

  const rest = await balanceOf(token, deployment.vault);
  await sendAs(
    "owner",
    callOf(deployment.vault, Vault.abi, "withdraw", [token.address, deployment.accounts.owner, rest]),
  );
  expect(await balanceOf(token, deployment.accounts.owner)).toBe(units("1000") + rest);
  await expectClean({ full: true });
});

test.each([
  ["returns false when it succeeds", "AlwaysReturnsFalse", "nothing could leave the Vault"],
  ["never sets an allowance to zero", "NeverApprovesZero", "does not let an allowance be taken back"],
  ["takes a fee on transfer", "TakesFee", "deliver less than is sent"],
  ["is counted in shares", "InShares", "shares times a multiplier"],
])("a token that %s is refused when it is classified", async (_name, habit, reason) => {
  const token = await deploy(habit);
  await mint(token, world.deployment.accounts.owner, 1000);
  if (habit === "TakesFee") await token.asIssuer("setFee", 2);
  await expect(acceptAsStablecoin(token)).rejects.toMatchObject({
    code: "UNFIT_TOKEN",
    message: expect.stringContaining(reason),
  });
});

test("a blocklist or a pause of Circle's token charges nothing, and all goes on once it is lifted", async () => {
  const { vault, accounts, payees } = world.deployment;
  const [token, stock] = [await stablecoinWith("Circle"), standIn("NVDAB")];
  await token.asIssuer("pause");
  await acceptAsStablecoin(token);
  expect(await payIn(token, "1")).toMatchObject({ execution: "failed" });
  expect(await fromVault("buy", "25", stock, token)).toMatchObject({ execution: "failed" });
  await expect(fromWallet("buy", "25", stock, token)).rejects.toThrow("whether it is paused");
  await token.asIssuer("unpause");

  const blocked = [payees["vendor-01"], vault, accounts.wallet];
  for (const account of blocked) await token.asIssuer("blacklist", account);
  expect(await payIn(token, "2")).toMatchObject({ execution: "failed" });
  expect(await fromVault("buy", "25", stock, token)).toMatchObject({ execution: "failed" });
  await expect(fromWallet("buy", "25", stock, token)).rejects.toThrow("the wallet is blocked");
  expect(await charged()).toBe(0);

  for (const account of blocked) await token.asIssuer("unBlacklist", account);
  expect(await fromWallet("buy", "25", stock, token)).toMatchObject({ ...COMPLETED, commit: 1 });
  await expectClean();
});

describe("a token that turns unfit, or that the owner classifies all the same", () => {
  async function stockWith(habit, multiplier) {
    const stock = await deploy(habit);
    await openPool(stock, standIn("USDT"));
    await force(stock, "stock", multiplier);
    return [stock, standIn("USDT")];
  }

  test("a stablecoin that starts to take a fee is charged for what leaves the Vault, and no swap is", async () => {
    const [token, stock] = [await stablecoinWith("TakesFee", 6), standIn("NVDAB")];
    await acceptAsStablecoin(token);
    await token.asIssuer("setFee", 100);
    expect(await payIn(token, "10")).toMatchObject(COMPLETED);
    expect(await fromVault("buy", "25", stock, token)).toMatchObject({ execution: "failed" });
    await expect(fromWallet("buy", "25", stock, token)).rejects.toMatchObject(WOULD_FAIL);
    expect(await charged()).toBe(10);
    await expectClean({ full: true });
  });

  test("a stock whose fee would leave the wallet short of its minimum is not bought", async () => {
    const pair = await stockWith("TakesFee");
    await pair[0].asIssuer("setFee", 100);
    expect(await fromVault("buy", "25", ...pair)).toMatchObject({ execution: "failed" });
    await expect(fromWallet("buy", "25", ...pair)).rejects.toThrow("Less than the minimum would reach the wallet");
    expect(await charged()).toBe(0);
  });

  test("a share-based stock's rounding is clean, and a fall of its multiplier accuses nobody", async () => {
    const { accounts } = world.deployment;
    const pair = await stockWith("InShares");
    const [stock] = pair;
    await stock.asIssuer("setMultiplier", parseEther("1.0037"));
    const { fill } = await fromWallet("buy", "25", ...pair);
    expect(parseEther(fill.amountOut) - (await balanceOf(stock, accounts.wallet))).toBe(1n);
    expect(await fromVault("buy", "25", ...pair)).toMatchObject(COMPLETED);
    await expectClean();
    await expectClean({ full: true });

    await stock.asIssuer("setMultiplier", parseEther("1.003689963"));
    const gap = { message: expect.stringContaining("or the token's multiplier fell") };
    expect(await verify(world.deployment)).toMatchObject({ verdict: "INCOMPLETE", findings: [], gaps: [gap, gap] });

    await sendAs("wallet", callOf(stock.address, erc20Abi, "transfer", [accounts.stranger, 1n]));
    expect((await verify(world.deployment)).findings).toMatchObject([{ kind: "UNEXPLAINED_OUTFLOW" }]);
  });
});
