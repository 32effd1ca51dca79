// A Covenant on the simulated network, and processes that use it and can be killed.
import {
  createPublicClient,
  custom,
  defineChain,
  erc20Abi,
  keccak256,
  parseEther,
  stringToHex,
  zeroAddress,
} from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { createCovenant } from "../../../src/chain/deploy/creation.ts";
import { singleFile } from "../../../src/chain/journal.ts";
import { accountSigner, withOptions } from "../../../src/chain/signer.ts";
import { transact } from "../../../src/chain/transact.ts";
import { connect } from "../../../src/client/covenant/connection.ts";
import { planFirstMandate } from "../../../src/client/mandate/current.ts";
import { DAY, isoTime } from "../../../src/core/time.ts";
import { deployStandIns, mintCall } from "../../../src/sandbox/stand-ins.ts";
import { after, pause, seconds, simulated, skip } from "./clock.ts";
import { CHAIN_ID, startNetwork } from "./network.ts";

const NAMES = ["owner", "agent", "helper", "relayer", "issuer", "vendor"];
const keyOf = (name) => keccak256(stringToHex(name));
export const accounts = Object.fromEntries(NAMES.map((name) => [name, privateKeyToAccount(keyOf(name))]));
const LATENCY_MS = 40;
const never = () => new Promise<never>(() => {});

export const network = await startNetwork(NAMES.map(keyOf));

async function createWorld() {
  const chain = defineChain({
    id: CHAIN_ID,
    name: "",
    nativeCurrency: { name: "", symbol: "", decimals: 18 },
    rpcUrls: { default: { http: [] } },
  });
  const transport = custom({ request: ({ method, params = [] }) => network.evm(method, ...params) }, { retryCount: 0 });
  const node = createPublicClient({ chain, transport, cacheTime: 0 });
  const [owner, issuer] = ["owner", "issuer"].map((name) => accountSigner(node, accounts[name].address));
  const market = await deployStandIns(node, issuer);
  const site = {
    node,
    deployment: { ...market, chainId: CHAIN_ID, accounts: {}, payees: {} },
    stablecoins: [],
    now: seconds(),
  };
  const expires = isoTime(seconds() + 300 * DAY);
  const { transactions } = await planFirstMandate(site, {
    version: 2,
    limits: {
      perActionUsd: "100",
      perDayUsd: "5000",
      actionsPerDay: 100,
      totalUsd: "5000",
      approvalAboveUsd: null,
      expires,
    },
    trading: null,
    // With no repeat window, nothing but the client stands between a rerun and a second payment.
    payments: { payees: [{ name: "vendor", address: accounts.vendor.address }], repeatWindowSeconds: 0 },
    stablecoins: ["USDT"],
    agents: ["agent", "helper"].map((name) => ({ name, address: accounts[name].address })),
  });
  const calls = transactions.map(({ data }) => data);
  const { covenant, vault } = await createCovenant(node, owner, { owner: owner.address, oracle: zeroAddress, calls });
  for (const holder of [vault, owner.address])
    await transact(node, issuer, mintCall(market.tokens.USDT, holder, parseEther("5000")));
  return { node, target: { covenant, chainId: CHAIN_ID, rpc: ["http://simulated.invalid"], tokens: market.tokens } };
}

const { node, target } = await createWorld();
const restart = await network.settle();
skip(3_600_000);

/** Runs `work` on the chain as it was set up, in simulated time. */
export const inWorld = (seed, work) =>
  simulated(seed, async () => {
    await new Promise((resolve) => after(0, () => restart().then(resolve)));
    return work();
  });

/** Does something to the network between two of its requests. */
export const between = (act) => new Promise((resolve, reject) => after(0, () => act().then(resolve, reject)));

/** Each movement of USDT since the set-up, in whole dollars. */
export const transfers = () =>
  between(async () => {
    const fromBlock = BigInt(network.blocks[0]?.number ?? network.head);
    const logs = await node.getContractEvents({
      address: target.tokens.USDT,
      abi: erc20Abi,
      eventName: "Transfer",
      fromBlock,
    });
    return logs.map(({ args }) => Number(args.value / 10n ** 18n));
  });

export const newMachine = () => ({ pages: new Map(), inTurn: singleFile() });

async function reply(call, lag) {
  try {
    return { jsonrpc: "2.0", id: call.id, result: await network.answer(call, lag) };
  } catch ({ code = -32000, message, data }) {
    return { jsonrpc: "2.0", id: call.id, error: { code, message, data: data?.data ?? data } };
  }
}

/**
 * Runs `work` as one process of a machine, and gives "killed" if it dies. `isFatal` is asked before each write to the
 * journal, and before and after each request. `faultFor` may give a request "lost", "down", "throttled" or a lag in blocks.
 */
export function asProcess(
  machine,
  work,
  { isFatal = (_moment, _methods?) => false, faultFor = (_methods): unknown => 0 } = {},
) {
  const death = Promise.withResolvers();
  let isDead = false;
  function dies(moment, methods = []) {
    isDead ||= isFatal(moment, methods);
    if (isDead) death.resolve("killed");
    return isDead;
  }

  const journal = {
    open(key, request, use) {
      const name = `${key} ${request}`;
      const page = {
        read: () => machine.pages.get(name),
        write: (json) => dies("write") || machine.pages.set(name, json),
        clear: () => dies("write") || machine.pages.delete(name),
      };
      const turn = machine.inTurn(key, async () => isDead || Promise.race([use(page), death.promise]));
      return turn.then((result) => (isDead ? never() : result));
    },
  };

  async function fetch(_url, { body }) {
    const payload = JSON.parse(body);
    const calls = [payload].flat();
    const methods = calls.map(({ method }) => method);
    if (dies("before", methods)) return never();
    const fault = faultFor(methods);
    if (fault === "down") throw new TypeError("fetch failed");
    if (fault === "throttled")
      return new Response("Too Many Requests", { status: 429, headers: { "retry-after": "1" } });
    const replies = await new Promise<unknown[]>((resolve) =>
      after(LATENCY_MS, async () => {
        const all = [];
        for (const call of calls) all.push(await reply(call, Number(fault) || 0));
        resolve(all);
      }),
    );
    if (dies("after", methods)) return never();
    if (fault === "lost") throw new TypeError("fetch failed");
    return new Response(JSON.stringify(Array.isArray(payload) ? replies : replies[0]));
  }

  async function run() {
    const connection = await connect(target, { transport: { fetch, now: () => Date.now(), sleep: pause } });
    const as = (name) => withOptions(accountSigner(connection.node, accounts[name]), { journal });
    return work({ connection, as, journal });
  }
  return Promise.race([death.promise, run()]);
}
