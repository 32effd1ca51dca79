// Whether each token, router and price is what the Covenant takes it for.
import { type Address, erc20Abi, formatUnits, parseAbi, zeroAddress } from "viem";
import { checkCode, checkToken } from "../../chain/deploy/checks.ts";
import { presetOf } from "../../chain/presets.ts";
import { unlessReverted } from "../../chain/reverts.ts";
import { callOf } from "../../chain/transact.ts";
import { amountFor, dollars, min, percent, usdOf } from "../../core/amounts.ts";
import { PRICE_DECIMALS, TOKEN_KINDS } from "../../core/terms.ts";
import { isoTime } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import type { State, TokenState } from "../covenant/state.ts";
import { pancakeSwap } from "../intent/pancake.ts";
import { sameName } from "../name/names.ts";
import { attempt, type Check, checksOn, orElse } from "./check.ts";

const SCALED_TOKEN = parseAbi(["function uiMultiplier() view returns (uint256)"]);

const all = async (checks: Promise<Check[]>[]): Promise<Check[]> => (await Promise.all(checks)).flat();

/** Whether the Vault could send the least amount now, which a pause or a blocklist would stop. */
async function canMove({ node, deployment }: Connection, address: Address, to: Address): Promise<boolean> {
  const { vault } = deployment;
  const balance = await node.readContract({ address, abi: erc20Abi, functionName: "balanceOf", args: [vault] });
  if (balance === 0n) return true;
  const reply = await unlessReverted(node.call({ ...callOf(address, erc20Abi, "transfer", [to, 1n]), account: vault }));
  return reply !== undefined && BigInt(reply.data ?? 1) !== 0n;
}

async function checkOneToken(connection: Connection, address: Address, owner: Address): Promise<Check[]> {
  const { ok, warning, problem } = checksOn("token");
  const { node, read, deployment, chainId } = connection;
  const [name] = Object.entries(deployment.tokens).find(([, at]) => at === address) ?? [];
  const published = presetOf(chainId)?.stablecoins?.[name ?? ""];
  const known = await read.tokenOf([address]);
  const isClassified = TOKEN_KINDS[known.kind] !== "none";
  const expected = isClassified ? known.decimals : published?.decimals;
  const decimals = await checkToken(node, { symbol: name ?? "The token", address, decimals: expected });
  const symbol = await unlessReverted(node.readContract({ address, abi: erc20Abi, functionName: "symbol" }));
  const token = `${name ?? symbol ?? "The token"} at ${address}`;
  return orElse(
    [
      Boolean(name && symbol && !sameName(name, symbol)) &&
        warning(`${token} calls itself ${symbol?.slice(0, 32)}. Check its address in the deployment file.`),
      published &&
        published.address !== address &&
        warning(`${token} is not the published one, ${published.address}. Check which your payees expect.`),
      !(await canMove(connection, address, owner)) &&
        problem(`${token} will not leave the Vault: it is paused, or blocks the Vault or the owner. Ask its issuer.`),
    ],
    ok(`${token} has ${decimals} decimals.`),
  );
}

/** It needs no `State`, which cannot be read while a classified token is broken. */
export async function checkTokens(connection: Connection): Promise<Check[]> {
  const { tokens, roles } = await connection.read.status();
  const classified = await Promise.all(
    tokens.map(async (token) => (TOKEN_KINDS[(await connection.read.tokenOf([token])).kind] === "none" ? [] : token)),
  );
  const addresses = new Set([...Object.values(connection.deployment.tokens), ...classified.flat()]);
  return all([...addresses].map((address) => attempt("token", checkOneToken(connection, address, roles.owner))));
}

const listedStocks = ({ tokens }: State): TokenState[] =>
  tokens.filter(({ listed, kind }) => listed && kind !== "stablecoin");

async function checkPrice({ node }: Connection, { now, terms }: State, stock: TokenState): Promise<Check[]> {
  const { ok, warning, problem } = checksOn("price");
  const { symbol, address, quote, kind } = stock;
  if (!quote) return [problem(`${symbol} has no price, so its trades are denied. Run \`oracle run\`.`)];
  const age = now - quote.observedAt;
  const multiplier =
    kind === "scaledStock"
      ? await node.readContract({ address, abi: SCALED_TOKEN, functionName: "uiMultiplier" })
      : quote.multiplier;
  return orElse(
    [
      age >= terms.oracleMaxAge &&
        problem(
          `${symbol}'s price is stale: it dates from ${isoTime(quote.observedAt)}, and may be ${terms.oracleMaxAge} s old. Run \`oracle run\`.`,
        ),
      multiplier !== quote.multiplier &&
        problem(`${symbol}'s multiplier has changed since its price was posted. Run \`oracle once\`.`),
      quote.halted && warning(`${symbol} is halted, so its trades are denied. Wait, and keep \`oracle run\` going.`),
    ],
    ok(`${symbol} is $${formatUnits(quote.price, PRICE_DECIMALS)}, as of ${age} s ago.`),
  );
}

export function checkPrices(connection: Connection, state: State): Promise<Check[]> {
  return all(listedStocks(state).map((stock) => attempt("price", checkPrice(connection, state, stock))));
}

/** Quotes the largest buy that the mandate allows, in each stablecoin, and holds the best against the oracle's price. */
async function checkPool({ node }: Connection, state: State, router: Address, stock: TokenState): Promise<Check[]> {
  const { ok, warning, problem } = checksOn("pool");
  const { symbol, decimals, quote, slippageBps } = stock;
  const usd = min(state.limits.perAction, state.limits.perDay, stock.positionCap);
  if (usd === 0n) return [];
  const coins = state.tokens.filter(({ listed, kind }) => listed && kind === "stablecoin");
  const routes = await Promise.all(
    coins.map((coin) => {
      const order = { router, tokenIn: coin.address, tokenOut: stock.address, amountIn: amountFor(usd, coin.decimals) };
      return unlessReverted(pancakeSwap(node, order));
    }),
  );
  const out = routes.reduce((best, route) => (route && route.quotedOut > best ? route.quotedOut : best), 0n);
  if (out === 0n) {
    // A wallet may swap by a way of its own.
    const say = state.roles.wallet === zeroAddress || coins.some(({ vault }) => vault.balance > 0n) ? problem : warning;
    return [say(`No pool sells ${symbol} at the router ${router}. Unlist the stock, or list a router that has one.`)];
  }
  const lossBps = quote ? Number(((usd - usdOf(out, decimals, quote.price)) * 10_000n) / usd) : 0;
  if (Math.abs(lossBps) <= slippageBps) return [ok(`A pool sells ${dollars(usd)} of ${symbol}.`)];
  return [
    warning(
      `${dollars(usd)} buys ${percent(Math.abs(lossBps))} ${lossBps > 0 ? "less" : "more"} ${symbol} in its pool than at the oracle's price, and the mandate allows ${percent(slippageBps)}. Check the price, or trade less at a time.`,
    ),
  ];
}

export function checkPools(connection: Connection, state: State): Promise<Check[]> {
  const { node, deployment, chainId } = connection;
  const { routers } = state.mandate;
  const stocks = listedStocks(state);
  const code = routers.map((router) => checkCode(node, "The router", router).then(() => []));
  const router = [deployment.router, ...routers].find(
    (each) => each && routers.includes(each) && each !== presetOf(chainId)?.bawRouter,
  );
  const pools = router ? stocks.map((stock) => checkPool(connection, state, router, stock)) : [];
  const none = checksOn("pool").problem("The mandate lists stocks and no router. Add one to `routers` in its file.");
  const missing = Promise.resolve(stocks.length > 0 && routers.length === 0 ? [none] : []);
  return all([...code, ...pools, missing].map((checks) => attempt("pool", checks)));
}
