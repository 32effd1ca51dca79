// Each token works, or is refused with the reason. None burns a budget or gets an honest agent accused.
import { erc20Abi, parseEther, parseUnits } from "viem";
import { describe, expect, test } from "vitest";
import { verify } from "../../src/audit/index.ts";
import { Vault } from "../../src/chain/generated/Vault.ts";
import { callOf } from "../../src/chain/transact.ts";
import { covenantCall } from "../../src/client/covenant/connection.ts";
import { classifyCall } from "../../src/client/mandate/current.ts";
import { pay, trade } from "../../src/client/intent/send.ts";
import { declare } from "../../src/client/wallet/commits.ts";
import { tradeFromWallet } from "../../src/client/wallet/wallet.ts";
import { Covenant } from "../../src/index.ts";
import { useSandbox } from "../support/sandbox.ts";
import { tokensIn } from "./support.ts";

const world = useSandbox();
const { acceptAsStablecoin, balanceOf, charged, deploy, force, fundTab, mint, openPool, payFromTab, sendAs, standIn } =
  tokensIn(world);

const order = (side, usd, stock, stablecoin) => ({ side, usd, token: stock.address, stablecoin: stablecoin.address });
const fromVault = (...terms) => trade(world.connection, world.as("agent"), order(...terms));
const fromWallet = (...terms) => tradeFromWallet(world.connection, world.as("wallet"), order(...terms));
const payIn = ({ address }, usd) =>
  pay(world.connection, world.as("agent"), { token: address, payouts: [{ payee: "vendor-01", usd }] });
const closeTab = (tab, actor = "agent") => sendAs(actor, covenantCall(world.connection, "closeTab", [tab]));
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
  ["keeps an allowance in 96 bits", "ApprovesOnly96Bits", 18],
  ["refuses a transfer of nothing", "NeverTransfersZero", 8],
  ["has 2 decimals", "None", 2],
  ["is Circle's FiatTokenV2_2", "Circle", 6],
])("a stablecoin that %s is paid, put in a tab, traded, withdrawn and audited", async (_name, habit, decimals) => {
  const { connection, deployment } = world;
  const [token, stock] = [await stablecoinWith(habit, decimals), standIn("NVDAB")];
  const units = (amount) => parseUnits(amount, decimals);
  await acceptAsStablecoin(token);

  expect(await payIn(token, "10.25")).toMatchObject(COMPLETED);
  expect(await balanceOf(token, deployment.payees["vendor-01"])).toBe(units("10.25"));
  // With a spender, a tab gives Permit2 an allowance each time that it is funded.
  await sendAs("owner", covenantCall(connection, "setSpenders", [[deployment.router]]));
  const { tab } = await fundTab(token, "3");
  await fundTab(token, "2", tab);
  expect([await balanceOf(token, tab), await charged()]).toEqual([units("5"), 15.25]);
  await closeTab(tab);
  expect([await balanceOf(token, tab), await charged()]).toEqual([0n, 10.25]);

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
  const refusal = { code: "UNFIT_TOKEN", message: expect.stringContaining(reason) };
  await expect(acceptAsStablecoin(token)).rejects.toMatchObject(refusal);

  const deploying = { rpc: [world.url], owner: world.deployment.accounts.owner, stablecoins: { ODD: token.address } };
  const mandate = { ...(await Covenant.status(world.connection)).mandate, trading: null, stablecoins: [token.address] };
  await expect(Covenant.planDeploy(deploying)).rejects.toMatchObject(refusal);
  await expect(Covenant.planDeploy({ ...deploying, mandate })).rejects.toMatchObject(refusal);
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

test("a tab of Circle's token pays by EIP-3009, and a pause or a blocklist strands nothing", async () => {
  const token = await stablecoinWith("Circle");
  await acceptAsStablecoin(token);
  const { tab } = await fundTab(token, "5");
  await payFromTab(token, tab, 1_250_000n);
  expect(await balanceOf(token, world.deployment.payees["vendor-01"])).toBe(1_250_000n);

  await token.asIssuer("pause");
  expect(await fundTab(token, "4", tab)).toMatchObject({ paid: [false] });
  await expect(closeTab(tab)).rejects.toMatchObject({ code: "SWEEP_FAILED" });
  await token.asIssuer("unpause");
  await token.asIssuer("blacklist", tab);
  await expect(payFromTab(token, tab, 1n)).rejects.toThrow("blacklisted");
  await closeTab(tab, "owner");
  expect(await charged()).toBe(5);

  await token.asIssuer("unBlacklist", tab);
  await closeTab(tab, "owner");
  expect(await charged()).toBe(1.25);
  await expectClean({ full: true });
});

test("the contract refuses to classify a token with no multiplier as a scaled stock", async () => {
  const { address: token } = await deploy("None");
  const classify = (kind) => sendAs("owner", classifyCall(world.connection, [{ token, kind }]));
  await expect(classify("scaledStock")).rejects.toMatchObject({ code: "BAD_LISTING" });
  await classify("stock");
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
    // The fee is taken on the way in and on the way back.
    await closeTab((await fundTab(token, "100")).tab);
    expect(await charged()).toBe(11.99);
    await expectClean({ full: true });

    const { tab } = await fundTab(token, "9");
    await token.asIssuer("setFee", 1_100);
    await closeTab(tab);
    const { findings } = await verify(world.deployment, { full: true });
    expect(findings).toMatchObject([{ message: expect.stringContaining("left the tab") }]);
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
