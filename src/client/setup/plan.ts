// What setting up a folder would do. It sends nothing and writes nothing.
import { type Address, erc20Abi, formatEther, formatUnits, type LocalAccount, zeroAddress } from "viem";
import { z } from "zod";
import { checkToken } from "../../chain/deploy/checks.ts";
import { rethrowExplained } from "../../chain/failures.ts";
import { chainTime, openNode } from "../../chain/node.ts";
import { formatUsd, min, parseUsd, roomUnder, sum } from "../../core/amounts.ts";
import { InputError } from "../../core/errors.ts";
import { addressSchema, checked } from "../../core/schemas.ts";
import { listOf, quote } from "../../core/text.ts";
import { compileMandate } from "../../mandate/compile.ts";
import { formatOf, type Mandate, mandateSchema } from "../../mandate/file.ts";
import { reviewMandate } from "../../mandate/review.ts";
import { type DeployPlan, type NewCovenant, planDeploy } from "../covenant/index.ts";
import { usualAmount } from "../gas/index.ts";
import { parseTokenAmount } from "../intent/build.ts";
import type { Draft } from "../mandate/index.ts";
import { sameName } from "../name/names.ts";
import type { Keyring } from "./keyring.ts";

type Chain = Pick<
  NewCovenant,
  "rpc" | "chainId" | "stablecoins" | "stocks" | "router" | "standIns" | "gasPrice" | "maxGasPrice"
>;

export interface InitRequest extends Chain {
  /** In English, or as a mandate's file holds it. */
  mandate: string | Mandate;
  /** By default the key called "owner", which is made if there is none. */
  owner?: LocalAccount;
  /** The payees that the text names. */
  payees?: Readonly<Record<string, Address>>;
  /** The approvers that the text names. */
  approvers?: Readonly<Record<string, Address>>;
  /** A name alone gets a key. One that the mandate does not mention follows its limits. By default there is one, "agent". */
  agents?: readonly (string | { name: string; address: Address })[];
  /** The IANA zone of the text's dates and hours. */
  zone?: string;
  /** Who posts prices, if the mandate allows trades. By default the key called "oracle". */
  updater?: Address;
  /** What goes into the Vault. By default a day's limit and the reserve, or as much of that as the owner holds. */
  deposit?: string;
  /** The deposit's symbol. By default the stablecoin that the owner holds most of. */
  token?: string;
  /** The balance that each agent and the updater are brought up to, in wei. By default, enough for 100 transactions. */
  gas?: bigint;
}

/** What depends on the moment of planning, and must be the same for a run that goes on from an earlier one. */
export const settledSchema = z.object({
  mandate: mandateSchema,
  gasMoney: z.array(z.object({ to: addressSchema, value: z.coerce.bigint() })),
  deposit: z.object({ token: z.string(), amount: z.string() }),
});
export type Settled = z.output<typeof settledSchema>;

export interface InitPlan extends Settled {
  review: Draft;
  deploy: DeployPlan;
  /** The owner, the agents, the approvers and any updater, by name. */
  accounts: Record<string, Address>;
  /** What the owner must still be sent, such as "0.002 ETH". */
  lacks: string[];
}

const USUAL_AGENT = "agent";
/** `--as` takes each of these for a role, so an agent of that name would be served with another key. */
const RESERVED_NAMES = ["owner", "governor", "guardian", "guard", "oracle"];
const CENT = 10_000n;
/** What the owner will hold of each stand-in, which has no address yet. */
const PLAY_MONEY = { decimals: 6, balance: parseUsd("10000") };

async function agentsOf(keyring: Keyring, agents: NonNullable<InitRequest["agents"]>): Promise<[string, Address][]> {
  const named: [string, Address][] = [];
  for (const agent of agents) {
    const name = typeof agent === "string" ? agent : agent.name;
    if ([...RESERVED_NAMES, ...named.map(([earlier]) => earlier)].some((taken) => sameName(taken, name))) {
      throw new InputError("BAD_NAME", `The name ${quote(name)} is another key's. Give the agent its own.`);
    }
    named.push([name, typeof agent === "string" ? await keyring.addressOf(name) : agent.address]);
  }
  return named;
}

/** The mandate, with a grant for each agent. */
async function draftOf(request: InitRequest, keyring: Keyring, now: number): Promise<Draft> {
  const { mandate: wanted, payees, approvers, zone, agents = [] } = request;
  const named = await agentsOf(keyring, agents.length > 0 ? agents : [USUAL_AGENT]);
  const context = { now, payees, approvers, zone, agents: Object.fromEntries(named) };
  const read: Draft = typeof wanted === "string" ? compileMandate(wanted, context) : reviewMandate(wanted, context);
  const stated = read.mandate.agents ?? [];
  const unstated = (agents.length === 0 && stated.length > 0 ? [] : named)
    .filter(([, address]) => !stated.some((agent) => agent.address === address))
    .map(([name, address]) => ({ name, address }));
  const whole = { ...read.mandate, agents: [...stated, ...unstated] };
  const mandate = checked(mandateSchema, { ...whole, version: formatOf(whole) }, "The mandate");
  const review = reviewMandate(mandate, context);
  return { ...review, defaults: read.defaults, notes: [...new Set([...read.notes, ...review.notes])] };
}

interface Holding {
  symbol: string;
  address: Address;
  decimals: number;
  balance: bigint;
}

/** The stablecoin that the deposit is made in. */
async function holdingOf(
  { node, stablecoins, owner, standIns }: DeployPlan,
  mandate: Mandate,
  typed?: string,
): Promise<Holding> {
  const isCalled = ([symbol, address]: [string, Address], name: string) =>
    sameName(symbol, name) || sameName(address, name);
  const listed = Object.entries<Address>(standIns ? { USDT: zeroAddress, USDC: zeroAddress } : stablecoins).filter(
    (coin) => mandate.stablecoins?.some((name) => isCalled(coin, name)) ?? true,
  );
  async function read([symbol, address]: [string, Address]): Promise<Holding> {
    if (standIns) return { symbol, address, ...PLAY_MONEY };
    const decimals = await checkToken(node, { symbol, address });
    const balance = node.readContract({ address, abi: erc20Abi, functionName: "balanceOf", args: [owner] });
    return { symbol, address, decimals, balance: await balance.catch(rethrowExplained) };
  }
  const held = await Promise.all(listed.filter((coin) => typed === undefined || isCalled(coin, typed)).map(read));
  const [most] = held.toSorted((a, b) => Number(microsOf(b) - microsOf(a)));
  if (most) return most;
  const choices = listOf(listed.map(([symbol]) => symbol)) || "none";
  throw new InputError(
    "UNKNOWN_TOKEN",
    `The deposit needs a stablecoin that the mandate lists, and it lists ${choices}.`,
  );
}

const microsOf = ({ balance, decimals }: Holding): bigint => (balance * parseUsd("1")) / 10n ** BigInt(decimals);

const usualDeposit = ({ limits, reserveUsd = "0" }: Mandate): bigint =>
  min(parseUsd(limits.perDayUsd), parseUsd(limits.totalUsd)) + parseUsd(reserveUsd);

async function fundsOf(request: InitRequest, deploy: DeployPlan, mandate: Mandate) {
  const usual = usualDeposit(mandate);
  const holding = await holdingOf(deploy, mandate, request.token);
  const { symbol, decimals, balance } = holding;
  const affordable = min(usual, microsOf(holding) - (microsOf(holding) % CENT));
  const typed = request.deposit ?? formatUsd(affordable > 0n ? affordable : usual);
  const amount = /^0+$/.test(typed) ? 0n : /^all$/i.test(typed) ? balance : parseTokenAmount(typed, holding);
  return {
    deposit: { token: symbol, amount: formatUnits(amount, decimals) },
    lacks: amount > balance ? [`${formatUnits(amount - balance, decimals)} ${symbol}`] : [],
  };
}

/** A payment that names no token is in USDT if the mandate lists it, so it must not be listed where the Vault has none. */
const listingOnly = (mandate: Mandate, token: string): Mandate =>
  mandate.stablecoins || mandate.trading || sameName(token, "USDT") ? mandate : { ...mandate, stablecoins: [token] };

function requireOwnKeys(accounts: readonly (readonly [string, Address])[]): void {
  for (const [name, address] of accounts) {
    const [first = name] = accounts.find(([, other]) => other === address) ?? [];
    if (first === name) continue;
    throw new InputError("KEY_IN_USE", `${quote(first)} and ${quote(name)} have one key. Give each its own.`);
  }
}

/** A mandate keeps only its approvers' addresses. Their names go in the deployment file, where no other has them. */
function approversNamed(
  { approvers = {} }: InitRequest,
  mandate: Mandate,
  taken: readonly (readonly [string, Address])[],
) {
  const payees = (mandate.payments?.payees ?? []).map(({ name, address }) => [name, address] as const);
  return Object.entries(approvers).filter(
    ([name, address]) =>
      mandate.approvers?.accounts.includes(address) &&
      ![...taken, ...payees].some(([other, at]) => sameName(other, name) || at === address),
  );
}

export async function planInit(request: InitRequest, keyring: Keyring, settled?: Settled): Promise<InitPlan> {
  const { rpc, chainId, stablecoins, stocks, router, standIns, gasPrice, maxGasPrice } = request;
  const node = await openNode(rpc, chainId);
  const [now, price] = await Promise.all([chainTime(node), gasPrice ?? node.getGasPrice()]).catch(rethrowExplained);
  const draft = settled ? reviewMandate(settled.mandate, { now }) : await draftOf(request, keyring, now);
  const owner = request.owner?.address ?? (await keyring.addressOf("owner"));
  const updater = draft.mandate.trading ? (request.updater ?? (await keyring.addressOf("oracle"))) : undefined;
  const senders = [
    ...(draft.mandate.agents ?? []).map(({ name, address }) => [name, address] as const),
    ...(updater ? [["oracle", updater] as const] : []),
  ];
  requireOwnKeys([["owner", owner], ...senders]);

  const gasFor = async ([, to]: (typeof senders)[number]) => {
    const balance = await node.getBalance({ address: to }).catch(rethrowExplained);
    return { to, value: roomUnder(request.gas ?? usualAmount(price), balance) };
  };
  const gasMoney = settled?.gasMoney ?? (await Promise.all(senders.map(gasFor))).filter(({ value }) => value > 0n);
  const chain = { rpc, chainId, stablecoins, stocks, router, standIns, gasPrice, maxGasPrice };
  const priced = await planDeploy({ ...chain, owner, updater, mandate: draft.mandate, gasMoney });
  const { deposit, lacks } = settled ? { ...settled, lacks: [] } : await fundsOf(request, priced, draft.mandate);
  const mandate = listingOnly(draft.mandate, deposit.token);

  // The deposit, and a freeze on any later day, need gas too.
  const needed = sum([priced.cost, usualAmount(priced.gasPrice) / 5n]);
  // A quarter more is asked for, since the price of gas will have moved by the next run.
  const coin = priced.balance < needed ? needed + needed / 4n - priced.balance : 0n;
  const named = [["owner", owner] as const, ...senders.filter(([name, address]) => name !== address)];
  return {
    mandate,
    gasMoney,
    deposit,
    review: { ...draft, mandate, readback: reviewMandate(mandate, { now }).readback },
    deploy: { ...priced, mandate },
    accounts: Object.fromEntries([...named, ...approversNamed(request, mandate, named)]),
    lacks: [...(coin > 0n && !settled ? [`${formatEther(coin)} ${node.chain.nativeCurrency.symbol}`] : []), ...lacks],
  };
}
