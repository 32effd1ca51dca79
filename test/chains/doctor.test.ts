import { numberToHex, parseEther } from "viem";
import { expect, onTestFinished, test, vi } from "vitest";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { chainTime } from "../../src/chain/node.ts";
import { REAL_TRANSPORT } from "../../src/chain/rpc/http.ts";
import { callOf } from "../../src/chain/transact.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import { Covenant, doctor, Grant, Name, send } from "../../src/index.ts";
import { useSandbox } from "../support/sandbox.ts";
import { startFakeBaw } from "./fake-baw.ts";

const world = useSandbox();

const SECOND = "http://second.test/v2/SECRET";
const asIssuer = (symbol, name, ...args) =>
  send(world.connection, world.as("issuer"), callOf(world.deployment.tokens[symbol], StandInStock.abi, name, args));
const later = async (seconds) => world.warpTo((await chainTime(world.connection.node)) + seconds);
const refusal = (message) => ({ error: { code: -32000, message } });

/** A second endpoint over the same chain, which answers as `meddle` says, or else truly. No request leaves for its URL. */
function withSecond(meddle, { alone = false } = {}) {
  async function answer(call) {
    const pass = async (changes = {}) => {
      const body = JSON.stringify({ ...call, ...changes });
      return (await fetch(world.url, { method: "POST", headers: { "content-type": "application/json" }, body })).json();
    };
    return { id: call.id, ...((await meddle(call, pass)) ?? (await pass())) };
  }
  async function fetchFrom(url, request) {
    if (url !== SECOND) return fetch(url, request);
    const body = JSON.parse(request.body);
    return Response.json(await (Array.isArray(body) ? Promise.all(body.map(answer)) : answer(body)));
  }
  const transport = { ...REAL_TRANSPORT, fetch: fetchFrom, sleep: async () => {} };
  return { rpc: alone ? [SECOND] : [world.url, SECOND], transport };
}

async function diagnose({ transport, baw, ...changes } = {}) {
  const { sound, checks } = await doctor({ ...world.deployment, ...changes }, { transport, baw });
  const faults = checks.filter(({ state }) => state !== "ok");
  return { sound, checks, faults: faults.map(({ state, topic, message }) => `${state} ${topic}: ${message}`) };
}

async function fakeBaw(state) {
  const baw = Object.assign(await startFakeBaw(world), state);
  for (const [name, value] of Object.entries(baw.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { baw: true };
}

test("a sound deployment passes every check, by reads alone", async () => {
  const methods = new Set();
  const watched = withSecond(({ method }) => void methods.add(method), { alone: true });
  const { sound, checks, faults } = await diagnose({ ...watched, ...(await fakeBaw({})) });
  expect([sound, faults]).toEqual([true, []]);
  expect(new Set(checks.map(({ topic }) => topic))).toEqual(
    new Set(["endpoint", "token", "covenant", "price", "pool", "gas", "baw"]),
  );
  expect([...methods].filter((method) => !/^eth_(call|get|chainId|blockNumber|gasPrice)/.test(method))).toEqual([]);
  expect(JSON.stringify(checks)).not.toContain("SECRET");
});

/** Each fault, how it is planted, and all that must be said of it, with the remedy. */
const FAULTS = {
  "an endpoint of another chain": [
    () => withSecond(({ method }) => (method === "eth_chainId" ? { result: "0x38" } : undefined)),
    /^problem endpoint: .*serves chain 56.*Name an endpoint/,
  ],
  "an endpoint that refuses its API key": [
    () => withSecond(() => refusal("unauthorized")),
    /^warning endpoint: .*second.test.* does not answer. Check its URL and API key/,
  ],
  "an endpoint that has fallen behind": [
    async () => {
      const params = [numberToHex(await world.connection.node.getBlockNumber()), false];
      await later(180);
      await world.postPrices();
      return withSecond((call, pass) => (call.method === "eth_getBlockByNumber" ? pass({ params }) : undefined));
    },
    /^problem endpoint: .*second.test.* min behind the others.*Drop it/,
  ],
  "no finalized block": [
    () =>
      withSecond(({ params }) => (params[0] === "finalized" ? refusal("not supported") : undefined), { alone: true }),
    /^problem endpoint: .*names no finalized block.*Name one/,
  ],
  "logs that come back empty": [
    () => withSecond(({ method }) => (method === "eth_getLogs" ? { result: [] } : undefined)),
    /^warning endpoint: .*second.test.* gives no logs.*add one/,
  ],
  "a narrow cap on logs": [
    async () => {
      await world.anvil.mine({ blocks: 12 });
      const isWide = ({ method, params }) => method === "eth_getLogs" && params[0].toBlock - params[0].fromBlock >= 10;
      return withSecond((call) => (isWide(call) ? refusal("block range is too wide") : undefined));
    },
    /^warning endpoint: .*logs 10 blocks at a time.*higher limit/,
  ],
  "a rate limit": [
    () => withSecond(({ method, id }) => (method === "eth_blockNumber" && id > 5 ? refusal("rate limit") : undefined)),
    /^warning endpoint: .*rate-limits.*Add another/,
  ],
  "no Covenant at the address": [
    () => ({ covenant: world.deployment.accounts.stranger }),
    /^problem covenant: There is no Covenant at .*Check the address/,
  ],
  "a token with no code": [
    () => ({ tokens: { ...world.deployment.tokens, DAI: world.deployment.accounts.stranger } }),
    /^problem token: DAI has no code .*Check the address/,
  ],
  "a token whose decimals have changed": [
    async () => {
      // Its code answers every call with 9.
      await world.anvil.setCode({ address: world.deployment.tokens.USDC, bytecode: "0x60095f5260205ff3" });
    },
    /^problem token: USDC .* has 9 decimals, not 6. Check/,
  ],
  "a token under another's name": [
    () => {
      const { QQQB, ...rest } = world.deployment.tokens;
      return { tokens: { ...rest, SPYB: QQQB } };
    },
    /^warning token: SPYB .* calls itself QQQB. Check its address/,
  ],
  "a Vault that the issuer blocks": [
    () => asIssuer("USDT", "setBlocked", world.deployment.vault, true).then(() => ({})),
    /^problem token: USDT .* will not leave the Vault.*Ask its issuer/,
  ],
  "a router with no code": [
    () => world.anvil.setCode({ address: world.deployment.router, bytecode: "0x" }),
    /^problem pool: The router has no code/,
    /^problem pool: No pool sells \w+ .*list a router/,
  ],
  "a price that is far from its pool's": [
    () => world.postPrices({ NVDAB: { price: parseEther("150") } }),
    /^warning pool: \$100 buys [\d.]+% less NVDAB .*Check the price/,
  ],
  "stale prices": [() => later(2 * HOUR), /^problem price: \w+'s price is stale.*`oracle run`/],
  "a split since the last price": [
    () => asIssuer("NVDAB", "setMultiplier", parseEther("8")).then(() => ({})),
    /^problem price: NVDAB's multiplier has changed.*`oracle once`/,
  ],
  "an agent with no gas": [
    () => world.anvil.setBalance({ address: world.as("agent").address, value: 0n }),
    /^problem gas: agent has gas for 0 transactions. Run `gas top-up 0x/,
  ],
  "a mandate that has ended": [
    () => later(91 * DAY).then(() => world.postPrices()),
    /^problem covenant: The mandate expired.*`mandate amend`/,
  ],
  "a freeze": [
    () => Covenant.freeze(world.connection, world.as("guardian")).then(() => ({})),
    /^problem covenant: It is frozen by the guardian.*`unfreeze`/,
  ],
  "no grant": [
    async () => {
      for (const { id } of (await Grant.list(world.connection)).grants)
        await Grant.revoke(world.connection, world.as("owner"), id);
    },
    /^problem covenant: No grant is active.*`grant issue`/,
  ],
  "a name that the file and the record dispute": [
    async () => {
      await Name.set(world.connection, world.as("owner"), "shop", world.deployment.payees["vendor-06"]);
      return { payees: { shop: world.deployment.accounts.stranger } };
    },
    /^problem covenant: "shop" is 0x\w+ on the record.*Correct the file/,
  ],
  "baw signed out": [() => fakeBaw({ signedIn: false }), /^problem baw: .*auth signin/],
};

test.for(Object.entries(FAULTS))("it names %s, and nothing else", async ([, [plant, ...lines]]) => {
  const { sound, faults } = await diagnose((await plant()) ?? {});
  expect(faults.filter((fault) => !lines.some((line) => line.test(fault)))).toEqual([]);
  expect(lines.filter((line) => !faults.some((fault) => line.test(fault)))).toEqual([]);
  expect(sound).toBe(!lines[0].source.startsWith("^problem"));
});

test("the command exits 1 on a problem, and prints its line", async () => {
  await world.anvil.setBalance({ address: world.as("owner").address, value: 0n });
  const { status, stdout } = await world.cli(["doctor"]);
  expect(stdout).toMatch(/problem +gas +owner has gas for 0 .*\n[^]*1 problem and 0 warnings/);
  expect(status).toBe(1);
});
