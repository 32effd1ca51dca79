// A Binance Agentic Wallet as its documents and its users describe it, over the sandbox's `wallet` account. It swaps
// on the real PancakeSwap router. Error code 300000 is made up, for refusals whose code nobody has reported.
import { once } from "node:events";
import { createServer } from "node:net";
import { delimiter } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { erc20Abi, formatUnits, getAddress, maxUint256, parseUnits } from "viem";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { chainTime } from "../../src/chain/node.ts";
import { callOf, gasFor, transact } from "../../src/chain/transact.ts";
import { pancakeSwap } from "../../src/client/intent/pancake.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import { sandboxAccount } from "../../src/sandbox/index.ts";

const ONE = 10n ** 18n;
const SWAP = "fromTokenQty fromToken toToken binanceChainId slippage?";

/** Each command's flags. Any other is refused. */
const FLAGS = {
  "wallet status": "",
  "wallet address": "",
  "wallet settings": "",
  "wallet balance": "symbol? tokenAddress? binanceChainId?",
  "wallet tx-lock": "binanceChainId",
  "contract-call preview": "binanceChainId from to value? inputData?",
  "contract-call execute": "requestId",
  "sign-message preview": "binanceChainId signType message",
  "sign-message execute": "requestId",
  "sign-message result": "order-id",
  "market-order quote": SWAP,
  "market-order swap": `${SWAP} mev? gasLevel?`,
  "market-order list": "orderId? status? fromToken? toToken? startTime? endTime? page? pageSize? binanceChainId?",
};

const refuse = (name, message, code = 300000) => {
  throw Object.assign(new Error(message), { name, code });
};

const inBeijing = (seconds) => new Date((seconds + 8 * HOUR) * 1000).toISOString().replace(".000Z", "+08:00");

function flagsOf(command, words) {
  const names = (FLAGS[command] ?? refuse("USAGE", `unknown command ${command}`)).split(" ").filter(Boolean);
  const options = Object.fromEntries(names.map((name) => [name.replace("?", ""), { type: "string" }]));
  const { values } = parseArgs({ args: words, options: { ...options, json: { type: "boolean" } } });
  const missing = [...names, "json"].find((name) => !name.endsWith("?") && !(name in values));
  return missing ? refuse("USAGE", `--${missing} is required`) : values;
}

const usualState = () => ({
  /** Otherwise it answers only as the documents say. */
  isObserved: true,
  signedIn: true,
  developerMode: true,
  /** It holds more than Developer Mode allows. */
  overCap: false,
  /** The multiplier that it counts a stock by, where that is not the token's own. */
  multiplier: undefined,
  /** Seconds from now. */
  developerModeLeft: 7 * DAY,
  sessionLeft: 2 * DAY,
  quotaLeft: 50_000,
  /** "now", "fail", or "later": when the test calls `fill`. */
  fills: "now",
  /** The list leaves every order out. */
  hidesOrders: false,
  /** "yes" or "no": what the user taps in the app, where it asks. */
  confirms: undefined,
  /** Wraps every command: `(command, run) => reply`, where undefined is no reply at all. */
  meddle: (_command, run) => run(),
  orders: [],
});

/** `env` puts it on a command's PATH. Its other fields are those of `usualState`, for a test to read and set. */
export async function startFakeBaw(sandbox) {
  const { node, chainId } = sandbox.connection;
  const { router } = sandbox.deployment;
  const signer = sandbox.as("wallet");
  const previews = [];
  let awaitingApp;

  /** A stock is counted in shares. */
  async function unitsOf(address) {
    const read = (functionName) => node.readContract({ address, abi: StandInStock.abi, functionName });
    const [symbol, decimals] = await Promise.all([read("symbol"), read("decimals")]);
    const multiplier = symbol.startsWith("USD") ? ONE : (wallet.multiplier ?? (await read("uiMultiplier")));
    return {
      symbol,
      raw: (shown) => (parseUnits(shown, decimals) * ONE) / multiplier,
      shown: (raw) => formatUnits((raw * multiplier) / ONE, decimals),
    };
  }

  async function price({ fromToken, toToken, fromTokenQty }) {
    const [from, to] = await Promise.all([unitsOf(fromToken), unitsOf(toToken)]);
    const order = { router, tokenIn: fromToken, tokenOut: toToken, amountIn: from.raw(fromTokenQty) };
    return { from, to, order, route: await pancakeSwap(node, order) };
  }

  async function place(flags) {
    const { from, to, order, route } = await price(flags);
    const percent = flags.slippage === undefined || flags.slippage === "auto" ? 0.5 : Number(flags.slippage);
    const minOut = (route.quotedOut * BigInt(Math.round(10_000 - percent * 100))) / 10_000n;
    const id = 26100300001937918699n + BigInt(wallet.orders.length) * 100_000n;
    const time = inBeijing(await chainTime(node));
    const row = {
      orderType: "market",
      // Not the id that `swap` returns, though equal to it as a double.
      orderId: String(id + 38n),
      chain: String(chainId),
      fromToken: flags.fromToken.toLowerCase(),
      fromTokenName: from.symbol,
      fromTokenQty: flags.fromTokenQty,
      toToken: flags.toToken.toLowerCase(),
      toTokenName: to.symbol,
      status: wallet.fills === "fail" ? "FAILED" : "PENDING",
      slippage: percent.toFixed(4),
      txHash: null,
      bookTime: time,
      updatedTime: time,
    };
    wallet.orders.push(row);
    wallet.fill = async () => {
      const allowance = { address: order.tokenIn, abi: erc20Abi, functionName: "allowance" };
      if ((await node.readContract({ ...allowance, args: [signer.address, router] })) < order.amountIn) {
        await transact(node, signer, callOf(order.tokenIn, erc20Abi, "approve", [router, maxUint256]));
      }
      const data = route.callFor({ minOut, recipient: signer.address, deadline: 2 ** 32 });
      const { transactionHash: txHash } = await transact(node, signer, { to: router, data });
      Object.assign(row, { status: "FINISHED", txHash, toTokenActualQty: to.shown(route.quotedOut) });
    };
    if (wallet.fills === "now") await wallet.fill();
    return { orderId: String(id) };
  }

  const isLocked = () => awaitingApp !== undefined || wallet.orders.some(({ status }) => status === "PENDING");

  function preview(request) {
    if (wallet.overCap) refuse("SERVICE_ERROR", "refused", 351804);
    if (!wallet.developerMode) refuse("SERVICE_ERROR", "refused", 351801);
    return String(previews.push(request) - 1);
  }

  async function signed(requestId) {
    if (wallet.confirms === "no") return { status: "REJECTED" };
    const whole = await sandboxAccount("wallet").signTypedData(JSON.parse(previews[requestId].params[1]));
    return {
      status: "COMPLETED",
      signature: whole.slice(2, 130),
      signatureRecovery: whole.endsWith("1b") ? "00" : "01",
    };
  }

  const commands = {
    "wallet status": () => ({ status: wallet.signedIn ? "CONNECTED" : "UNCONNECTED" }),
    "wallet address": () => ({
      addresses: [
        { binanceChainId: "CT_501", chainName: "Solana", address: "11111111111111111111111111111111" },
        { binanceChainId: String(chainId), chainName: "BSC", address: signer.address.toLowerCase() },
      ],
    }),
    async "wallet settings"() {
      const now = await chainTime(node);
      const { isObserved, sessionLeft } = wallet;
      const lapsesAt = now + wallet.developerModeLeft;
      return {
        maxSigninDuration: "168h",
        inactiveSignoutDuration: "48h",
        dailyLimit: 50_000,
        quotaUsed: 50_000 - wallet.quotaLeft,
        quotaLeft: wallet.quotaLeft,
        abnormalTxnHandling: wallet.confirms ? "NeedConfirmation" : "AutoReject",
        tradeAllTokens: false,
        ...(isObserved && { signInMaxTime: inBeijing(now + sessionLeft) }),
        sessionExpireTime: inBeijing(now + (isObserved ? 2 * DAY : sessionLeft)),
        inactiveSignOutTime: inBeijing(now + 2 * DAY),
        devMode: {
          enabled: wallet.developerMode,
          expiresAt: wallet.developerMode ? (isObserved ? inBeijing(lapsesAt) : lapsesAt) : null,
          balanceExceeded: wallet.overCap,
        },
      };
    },
    async "wallet balance"({ tokenAddress: address }) {
      const { symbol, shown } = await unitsOf(address);
      const raw = await node.readContract({
        address,
        abi: erc20Abi,
        functionName: "balanceOf",
        args: [signer.address],
      });
      return raw === 0n ? [] : [{ symbol, address: address.toLowerCase(), balance: shown(raw) }];
    },
    async "wallet tx-lock"() {
      const status = isLocked() ? "LOCKED" : "UNLOCKED";
      if (awaitingApp && wallet.confirms === "yes") await transact(node, signer, awaitingApp);
      awaitingApp = undefined;
      return { status };
    },
    async "contract-call preview"({ from, to, inputData: data = "0x" }) {
      if (getAddress(from) !== signer.address) refuse("USAGE", "--from is not this wallet");
      const gas = await gasFor(node, signer.address, { to, data });
      const simulationResult = { simulationCode: "000000000", simulationErrorDetail: null, balanceChanges: [] };
      return { requestId: preview({ to, data, gas }), simulationResult, requireConfirmation: Boolean(wallet.confirms) };
    },
    async "contract-call execute"({ requestId }) {
      if (isLocked()) refuse("WALLET_LOCKED", "another transaction is pending");
      wallet.developerModeLeft = 7 * DAY;
      if (!wallet.confirms)
        return { orderId: requestId, status: "BROADCASTED", txHash: await signer.send(previews[requestId]) };
      awaitingApp = previews[requestId];
      return { orderId: requestId, status: "PENDING_CONFIRMATION", txHash: null };
    },
    "sign-message preview": ({ message }) => ({ requestId: preview(JSON.parse(message)) }),
    "sign-message execute": ({ requestId }) =>
      wallet.confirms ? { orderId: requestId, status: "PENDING_CONFIRMATION" } : signed(requestId),
    "sign-message result": (flags) => signed(flags["order-id"]),
    async "market-order quote"(flags) {
      const { from, to, route } = await price(flags);
      const coins = { fromCoinSymbol: from.symbol, fromCoinAmount: flags.fromTokenQty, toCoinSymbol: to.symbol };
      return { ...coins, toCoinAmount: to.shown(route.quotedOut), slippage: 0.005 };
    },
    "market-order swap": place,
    "market-order list"({ orderId, startTime = 0, endTime = Infinity, ...filter }) {
      const fits = (row) =>
        ["status", "fromToken", "toToken"].every(
          (key) => !filter[key] || filter[key].toLowerCase() === row[key].toLowerCase(),
        ) &&
        Date.parse(row.bookTime) >= startTime &&
        Date.parse(row.bookTime) <= endTime;
      const list = wallet.orders.filter(
        (row) => !wallet.hidesOrders && (orderId ? row.orderId === orderId : fits(row)),
      );
      return { total: list.length, page: 1, pageSize: Number(filter.pageSize ?? 20), list };
    },
  };

  async function run(command, words) {
    try {
      const flags = flagsOf(command, words);
      if (!wallet.signedIn && command !== "wallet status") refuse("SESSION_EXPIRED", "refused", 10003002);
      return { success: true, data: await commands[command](flags) };
    } catch ({ name, message, code }) {
      return { success: false, error: { code: Number(code) || 300000, name, message, data: null } };
    }
  }

  const server = createServer((socket) => {
    socket.on("error", () => {});
    createInterface({ input: socket })
      .on("error", () => {})
      .once("line", async (line) => {
        const [group, verb, ...words] = line.split("\0").slice(0, -1);
        const command = `${group} ${verb}`;
        socket.end(JSON.stringify(await wallet.meddle(command, () => run(command, words))));
      });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const bin = fileURLToPath(new URL("bin", import.meta.url));
  const wallet = {
    ...usualState(),
    env: { PATH: bin + delimiter + process.env.PATH, FAKE_BAW_PORT: String(server.address().port) },
    reset: () => Object.assign(wallet, usualState()),
    close: () => server.close(),
  };
  return wallet;
}
