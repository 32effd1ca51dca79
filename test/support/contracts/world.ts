// One Covenant with every role filled, a funded Vault, two stablecoins, two stocks and a router.
import { decodeEventLog, getAddress, keccak256, numberToHex, parseUnits, zeroAddress, zeroHash } from "viem";
import { linked, linksOf } from "../../../src/chain/artifact.ts";
import { compareAddresses, sameAddress } from "../../../src/core/address.ts";
import { decodeEntry } from "../../../src/core/record.ts";
import { NO_THRESHOLD, TOKEN_KINDS } from "../../../src/core/terms.ts";
import { DAY, MINUTE } from "../../../src/core/time.ts";
import { accounts, CHAIN_ID, contractAt, deploy, hre, now, snapshot, START, watchers } from "./chain.ts";

export const { issuer, owner, governor, guardian, updater, guard, agent, helper, wallet, relayer, stranger } = accounts;

export const usd = (dollars) => parseUnits(String(dollars), 6);
export const e18 = (units) => parseUnits(String(units), 18);
/** Addresses that ascend and have no key. */
export const addresses = (count, first = 0x1000) =>
  Array.from({ length: count }, (_, index) => getAddress(numberToHex(first + index, { size: 20 })));
export const PAYEES = addresses(5);
export const [alice, bob, carol, dave, erin] = PAYEES;

export const LIMITS = {
  perAction: usd(100),
  perDay: usd(500),
  total: usd(5000),
  approvalAbove: NO_THRESHOLD,
  actionsPerDay: 50,
};
export const MANDATE_EXPIRY = START + 365 * DAY;
export const GRANT_EXPIRY = START + 400 * DAY;
export const [AGENT_GRANT, WALLET_GRANT] = [1, 2];
export const ALL_RIGHTS = 31;

const shipped = async (name) => (await import(`../../../src/chain/generated/${name}.ts`))[name];
/** The shipped ABI of a Covenant also has the functions of the code that it shares. */
const withShippedAbi = async (name, built) => {
  const artifact = await shipped(name);
  return { ...artifact, ...built, abi: artifact.abi };
};
const instrumented = async (name) => withShippedAbi(name, await hre.artifacts.readArtifact(name));
let load = hre.globalOptions.coverage ? instrumented : shipped;

/** The address of each contract that Covenants share. */
export let shared = {};

async function deployLinksOf({ linkReferences }) {
  for (const [name] of linksOf(linkReferences)) shared[name] ??= (await create(name)).address;
}

export async function create(name, ...args) {
  const artifact = await load(name);
  await deployLinksOf(artifact);
  return deploy(artifact, args, shared);
}

export async function linkedCode(name) {
  const artifact = await load(name);
  return { abi: artifact.abi, bytecode: linked(artifact, shared) };
}

export async function createToken(name, decimals) {
  const token = await create(name);
  await token.send(issuer, "initialize", issuer.address, "TEST", decimals);
  return token;
}

export const classified = (token, kind) => ({ token: token.address, kind: TOKEN_KINDS.indexOf(kind) });

export const listing = (token, changes) => ({
  token: token.address,
  slippageBps: 100,
  driftBps: 200,
  positionCap: usd(1000),
  ...changes,
});

export const inOrder = (listings) => listings.toSorted((a, b) => compareAddresses(a.token, b.token));

export const quoteAt = (price, changes) => ({
  price: e18(price),
  lastClose: e18(price),
  observedAt: now(),
  sessionEndsAt: now() + DAY,
  multiplier: e18(1),
  halted: false,
  ...changes,
});

export const grantTerms = (key, changes) => ({
  key: key.address,
  budget: usd(10_000),
  perAction: usd(1000),
  expiry: GRANT_EXPIRY,
  rights: ALL_RIGHTS,
  payees: [],
  tokens: [],
  ...changes,
});

const mandateFor = (tokens, router) => ({
  limits: LIMITS,
  expiry: MANDATE_EXPIRY,
  repeatWindow: 0,
  oracleMaxAge: 15 * MINUTE,
  payeesPerPayment: 4,
  guard: zeroAddress,
  guardRules: zeroHash,
  tokens: inOrder(tokens.map((token) => listing(token))),
  payees: PAYEES,
  routers: [router.address],
});

async function build() {
  shared = {};
  await deployLinksOf(await load("CovenantWithSetup"));
  const [usdt, usdc] = [await createToken("TrickToken", 18), await createToken("TrickToken", 6)];
  const [nvda, tsla] = [await createToken("StandInStock", 18), await createToken("StandInToken", 8)];
  const router = await create("Puppet");
  const oracle = await create("Oracle", updater.address);
  const covenant = await create("Covenant", owner.address, oracle.address);
  const vault = contractAt((await load("Vault")).abi, await covenant.read("vault"));

  for (const token of [usdt, usdc, nvda, tsla]) {
    const unit = 10n ** BigInt(await token.read("decimals"));
    await token.send(issuer, "mint", router.address, 1_000_000n * unit);
    if (token === nvda || token === tsla) continue;
    for (const { address } of [vault, wallet]) await token.send(issuer, "mint", address, 10_000n * unit);
  }
  await oracle.send(updater, "post", [
    { token: nvda.address, quote: quoteAt(100) },
    { token: tsla.address, quote: quoteAt(250) },
  ]);
  await covenant.send(owner, "classifyTokens", [
    classified(usdt, "stablecoin"),
    classified(usdc, "stablecoin"),
    classified(nvda, "scaledStock"),
    classified(tsla, "stock"),
  ]);
  await covenant.send(owner, "proposeGovernor", governor.address);
  await covenant.send(governor, "acceptGovernor");
  await covenant.send(governor, "setGuardian", guardian.address);
  await covenant.send(governor, "setMandate", mandateFor([usdt, usdc, nvda, tsla], router));
  await covenant.send(owner, "issueGrant", 0, grantTerms(agent));
  await covenant.send(owner, "issueGrant", 0, grantTerms(wallet));
  await covenant.send(owner, "enrolWallet", wallet.address);
  await covenant.send(wallet, "acceptEnrolment");
  return { usdt, usdc, nvda, tsla, router, oracle, covenant, vault };
}

const { abi } = await shipped("Covenant");
const RECORDED = keccak256(new TextEncoder().encode("Recorded(bytes32,bytes)"));
const recorded = abi.filter(({ name }) => name === "Recorded");
let events = [];
watchers.push(({ logs }) => {
  for (const { address, blockNumber, data, topics } of logs.filter((log) => log.topics[0] === RECORDED)) {
    const raw = decodeEventLog({ abi: recorded, data, topics }).args;
    events.push({ address, raw, block: Number(blockNumber), entry: decodeEntry(raw) });
  }
});

const toEmptyChain = await snapshot();
export const { usdt, usdc, nvda, tsla, router, oracle, covenant, vault } = await build();
let start = { restore: await snapshot(), events };

const FIRST_NONCE = 10_000;
let nonce = FIRST_NONCE;
export const freshNonce = () => nonce++;

/** Puts the world back as it was built, so that no test depends on those before it. */
export async function reset() {
  await start.restore();
  nonce = FIRST_NONCE;
  events = [...start.events];
}

/** Builds the world again, at the same addresses, from other code. Mutation testing does this. */
export async function rebuild(artifacts) {
  load = (name) => withShippedAbi(name, artifacts[name]);
  await toEmptyChain();
  events = [];
  await build();
  start = { restore: await snapshot(), events };
}

export const DOMAIN = { chainId: CHAIN_ID, covenant: covenant.address };
export const MANDATE = mandateFor([usdt, usdc, nvda, tsla], router);

/** Every event of a Covenant's record so far: raw, decoded and with its block. */
export const recordOf = ({ address } = covenant) => events.filter((event) => sameAddress(event.address, address));
export const lastEntry = () => events.at(-1).entry;
