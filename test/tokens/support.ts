import {
  encodeAbiParameters,
  erc20Abi,
  hashTypedData,
  numberToHex,
  parseAbi,
  parseAbiParameters,
  parseEther,
  parseUnits,
  zeroAddress,
} from "viem";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { PoolSeeder } from "../../src/chain/generated/PoolSeeder.ts";
import { callOf, deployContract, transact } from "../../src/chain/transact.ts";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { buildPayment } from "../../src/client/intent/build.ts";
import { sendIntent } from "../../src/client/intent/submit.ts";
import { classifyCall, currentMandate, planMandate } from "../../src/client/mandate/current.ts";
import { compareAddresses } from "../../src/core/address.ts";
import { tabCallTypedData } from "../../src/core/intent.ts";
import { mintCall } from "../../src/sandbox/stand-ins.ts";
import { compile } from "../support/contracts/compile.ts";
import { deployFiatToken } from "../support/real-tokens.ts";

const { Awkward, InShares } = compile(["test/tokens/Awkward.sol"]);
const HABITS = `None ReturnsNothing ReturnsFalse AlwaysReturnsFalse ApprovesOnlyFromZero NeverApprovesZero
  ApprovesOnly96Bits NeverTransfersZero TakesFee`.split(/\s+/);
const TAB_CALL = parseAbiParameters("(uint8, uint256, uint256, uint256, bytes32, address, address, bytes)");
const AUTHORIZATION = parseAbiParameters(
  "address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce",
);

/** Ways to put other tokens in a sandbox. `habit` is one of Awkward.sol's, "InShares", or "Circle" for the real USDC. */
export function tokensIn(world) {
  const node = () => world.connection.node;
  const sendAs = (actor, call) => transact(node(), world.as(actor), call);
  const mint = ({ address, decimals }, to, units) =>
    sendAs("issuer", mintCall(address, to, parseUnits(String(units), decimals)));

  async function deploy(habit, decimals = 18) {
    const issuer = world.as("issuer");
    if (habit === "Circle") return { ...(await deployFiatToken(node(), issuer.address, "ODD")), decimals: 6 };
    const [artifact, args] = habit === "InShares" ? [InShares, []] : [Awkward, [HABITS.indexOf(habit), decimals]];
    const address = await deployContract(node(), issuer, artifact, args);
    const asIssuer = (name, ...values) => sendAs("issuer", callOf(address, artifact.abi, name, values));
    return { address, decimals, asIssuer };
  }

  /** A pool with $10,000,000 a side, at $180 a stock. */
  async function openPool(stock, stablecoin) {
    const abi = parseAbi(["function factory() view returns (address)"]);
    const factory = await node().readContract({ address: world.deployment.router, abi, functionName: "factory" });
    const seeder = await deployContract(node(), world.as("issuer"), PoolSeeder, []);
    for (const token of [stock, stablecoin]) await mint(token, seeder, 1e8);
    const price = 180 * 10 ** (stablecoin.decimals - stock.decimals);
    const root = Math.sqrt(compareAddresses(stock.address, stablecoin.address) < 0 ? price : 1 / price);
    const liquidity = BigInt(Math.round((1e7 * 10 ** stablecoin.decimals) / Math.sqrt(price)));
    const terms = [factory, stock.address, stablecoin.address, BigInt(Math.round(root * 2 ** 96)), liquidity];
    await sendAs("issuer", callOf(seeder, PoolSeeder.abi, "seed", terms));
  }

  /** As `mandate apply` does it. */
  async function acceptAsStablecoin({ address }) {
    const { connection } = world;
    const state = await readState(connection);
    const mandate = { ...currentMandate(connection, state), stablecoins: [address] };
    for (const call of (await planMandate(connection, state, mandate)).transactions) await sendAs("owner", call);
  }

  /** By the contract's own calls, as an owner can who has no client to warn them. A stock is priced as NVDAB is. */
  async function force({ address: token }, kind, multiplier = parseEther("1")) {
    const { connection, deployment } = world;
    const { mandate, tokens } = await readState(connection);
    const listing = { ...mandate.tokens.find((each) => each.token === deployment.tokens.NVDAB), token };
    const listings = [...mandate.tokens, listing].toSorted((a, b) => compareAddresses(a.token, b.token));
    await sendAs("owner", classifyCall(connection, [{ token, kind }]));
    await send(
      connection,
      world.as("owner"),
      covenantCall(connection, "setMandate", [{ ...mandate, tokens: listings }]),
    );
    if (kind === "stablecoin") return;
    const quote = { ...tokens.find(({ symbol }) => symbol === "NVDAB").quote, multiplier };
    await sendAs("oracle", callOf(deployment.oracle, Oracle.abi, "post", [[{ token, quote }]]));
  }

  /** Opens a tab for vendor-01, or tops one up. */
  async function fundTab({ address: token }, usd, tab = zeroAddress) {
    const [{ connection }, agent] = [world, world.as("agent")];
    const payment = await buildPayment(connection, agent.address, { token, payouts: [{ payee: "vendor-01", usd }] });
    return sendIntent(connection, agent, { intent: { ...payment, tab } });
  }

  /** As a facilitator settles an x402 call in Circle's token. */
  async function payFromTab({ address, abi }, from, value) {
    const [to, validBefore, nonce] = [
      world.deployment.payees["vendor-01"],
      2n ** 32n,
      numberToHex(value, { size: 32 }),
    ];
    const message = { from, to, value, validAfter: 0n, validBefore, nonce };
    const digest = hashTypedData({
      domain: { name: "USD Coin", version: "2", chainId: world.connection.chainId, verifyingContract: address },
      types: { TransferWithAuthorization: AUTHORIZATION },
      primaryType: "TransferWithAuthorization",
      message,
    });
    const signed = await world.as("agent").signTypedData(tabCallTypedData(world.connection, { tab: from, digest }));
    const call = encodeAbiParameters(TAB_CALL, [[0, value, 0n, validBefore, nonce, zeroAddress, zeroAddress, signed]]);
    return sendAs("relayer", callOf(address, abi, "transferWithAuthorization", [...Object.values(message), call]));
  }

  return {
    sendAs,
    fundTab,
    payFromTab,
    mint,
    deploy,
    openPool,
    acceptAsStablecoin,
    force,
    standIn: (symbol) => ({ address: world.deployment.tokens[symbol], decimals: 18 }),
    balanceOf: ({ address }, account) =>
      node().readContract({ address, abi: erc20Abi, functionName: "balanceOf", args: [account] }),
    /** Whole dollars of the mandate's total. */
    charged: async () => Number((await readState(world.connection)).usage.totalUsd) / 1e6,
  };
}
