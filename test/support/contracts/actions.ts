// What owners and agents do in the tests. Every decision made here is also checked against its preview.
import { zeroAddress, zeroHash } from "viem";
import { expect } from "vitest";
import { encodeGuardPass, guardTypedData, hashIntent, intentTypedData } from "../../../src/core/intent.ts";
import { REASONS, reasonsIn } from "../../../src/core/reasons.ts";
import { HOUR } from "../../../src/core/time.ts";
import { now } from "./chain.ts";
import { callFor, previewFor } from "./forms.ts";
import {
  agent,
  AGENT_GRANT,
  alice,
  covenant,
  DOMAIN,
  e18,
  freshNonce,
  governor,
  grantTerms,
  guard,
  inOrder,
  issuer,
  lastEntry,
  LIMITS,
  listing,
  MANDATE,
  nvda,
  oracle,
  owner,
  quoteAt,
  recordOf,
  relayer,
  router,
  tsla,
  updater,
  usd,
  usdc,
  usdt,
  vault,
  wallet,
  WALLET_GRANT,
} from "./world.ts";

export { callFor };

const RULE_CHANGES =
  "MandateSet ConditionsSet OwnerLimitsSet TokenClassified OracleSet RoleSet GuardDisabled PastImported".split(" ");

/** Counted from the record, so that a wrong version in the contract fails every intent. */
export function version(of = covenant) {
  const lastNamed = new Map();
  const movesAName = ({ kind, name, account }) => {
    if (kind !== "Named" || name === "") return false;
    const folded = name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    const before = lastNamed.get(folded) ?? account;
    lastNamed.set(folded, account);
    return before !== account;
  };
  let salesAreFree = false;
  const endsFreeSales = ({ kind, conditions, permitted }) => {
    const ends = salesAreFree && kind === "FreeSalesPermitted" && !permitted;
    salesAreFree = kind === "ConditionsSet" ? conditions.sales === "free" : salesAreFree && !ends;
    return ends;
  };
  const raises = ({ entry }) => endsFreeSales(entry) || movesAName(entry) || RULE_CHANGES.includes(entry.kind);
  return recordOf(of).filter(raises).length;
}

const header = (changes) => ({
  grant: AGENT_GRANT,
  nonce: freshNonce(),
  deadline: now() + HOUR,
  mandateVersion: version(),
  evidence: zeroHash,
  ...changes,
});

/** `payouts` is pairs of payee and base units. Other changes are to the header. */
export const basket = (payouts, { token = usdc, ...changes } = {}) => ({
  header: header(changes),
  token: token.address,
  payouts: payouts.map(([payee, amount]) => ({ payee, amount })),
});

/** Dollars of USDC. */
export const payment = (dollars, { to = alice, ...changes } = {}) => basket([[to, usd(dollars)]], changes);

/** The router's steps for a swap in which it takes `take` and gives `give`. */
export const swapSteps = (tokenIn, take, tokenOut, give) => [
  tokenIn.step("transferFrom", vault.address, router.address, take),
  tokenOut.step("transfer", vault.address, give),
];

/** A swap that the router fills at `out`, which is also the quote and the minimum unless changed. */
export function trade(tokenIn, amountIn, tokenOut, out, { header: headerChanges, steps, ...changes } = {}) {
  return {
    header: header(headerChanges),
    fromWallet: false,
    tokenIn: tokenIn.address,
    tokenOut: tokenOut.address,
    amountIn,
    quotedOut: out,
    minOut: out,
    router: router.address,
    gasFloor: 1_000_000,
    routerCall: router.encode("run", steps ?? swapSteps(tokenIn, amountIn, tokenOut, out)),
    ...changes,
  };
}

/** NVDA, at the oracle's $100, for USDC. */
export const buy = (dollars, changes) => trade(usdc, usd(dollars), nvda, e18(dollars) / 100n, changes);
export const sell = (dollars, changes) => trade(nvda, e18(dollars) / 100n, usdc, usd(dollars), changes);
export const asCommit = (intent) => ({
  ...intent,
  fromWallet: true,
  header: { ...intent.header, grant: WALLET_GRANT },
});

export const hashOf = (intent) => hashIntent(DOMAIN, intent);
export const maskOf = (...reasons) => reasons.reduce((mask, reason) => mask + 2 ** REASONS.indexOf(reason), 0);
export const sign = (intent, by = agent, domain = DOMAIN) => by.signTypedData(intentTypedData(domain, intent));

export const RULES_HASH = `0x${"ab".repeat(32)}`;
export async function guardPass(intent, { by = guard, domain = DOMAIN, ...changes } = {}) {
  const pass = { intent: hashOf(intent), rulesHash: RULES_HASH, expiresAt: now() + 600, ...changes };
  return encodeGuardPass(pass.expiresAt, await by.signTypedData(guardTypedData(domain, pass)));
}

/** The zero value of an ABI parameter. */
export const blank = ({ type, components }) => {
  if (type.endsWith("]")) return [];
  if (components) return components.map(blank);
  return { address: zeroAddress, bool: false, bytes: "0x", bytes32: zeroHash, string: "" }[type] ?? 0;
};

export const balanceOf = (token, account) => token.read("balanceOf", account.address ?? account);
export const fundsOf = (token) => vault.read("fundsOf", token.address);
export const mint = (token, account, amount) => token.send(issuer, "mint", account.address, amount);
export const seize = (token, account, amount) => token.send(issuer, "seize", account.address, amount);
export const status = () => covenant.read("status");
export const spentBy = async (grant) => (await covenant.read("grantOf", grant))[0].spent;

export async function usage() {
  const [{ spent, spentExpired, actions, actionsExpired }] = await covenant.read("usage");
  return { day: spent - spentExpired, actions: actions - actionsExpired, total: spent };
}
export const NOTHING_USED = { day: 0n, actions: 0, total: 0n };

export async function preview(intent, pass = "0x") {
  const [hash, mask, dollars] = await covenant.read(...previewFor(intent, pass));
  return { subject: hash, reasons: reasonsIn(mask), usd: dollars };
}

/** Submits an intent and returns its entry. One that is not allowed must charge nothing and emit only its entry. */
export async function submit(intent, { from = intent.fromWallet ? wallet : agent, ...proofs } = {}) {
  const previewed = await preview(intent, proofs.pass);
  const charges = async () => [await usage(), await spentBy(intent.header.grant)];
  const before = previewed.reasons.length > 0 && (await charges());
  const { logs } = await covenant.send(from, ...callFor(intent, proofs));
  const entry = lastEntry();
  expect({ subject: entry.subject, reasons: entry.reasons, usd: entry.usd }).toEqual(previewed);
  if (before) {
    expect(logs).toHaveLength(1);
    expect(await charges()).toEqual(before);
  }
  return entry;
}

export const relay = async (intent, proofs) =>
  submit(intent, { from: relayer, signature: await sign(intent), ...proofs });

export async function expectReasons(intent, reasons, options) {
  const entry = await submit(intent, options);
  expect(entry.reasons).toEqual(reasons);
  return entry;
}
export const expectAllowed = (intent, options) => expectReasons(intent, [], options);

export async function expectRevert(call, error) {
  const outcome = await call.then(
    () => "no revert",
    ({ message }) => message,
  );
  expect(outcome).toBe(error.includes("(") ? error : `${error}()`);
}

export const setMandate = (changes) => covenant.send(governor, "setMandate", { ...MANDATE, ...changes });
export const setLimits = (changes, rest) => setMandate({ limits: { ...LIMITS, ...changes }, ...rest });
export const setGuard = (account = guard, rest = {}) =>
  setMandate({ guard: account.address, guardRules: RULES_HASH, ...rest });
export const setStockBounds = (changes) =>
  setMandate({ tokens: inOrder([listing(usdt), listing(usdc), listing(nvda, changes), listing(tsla, changes)]) });
export const approve = (intent, until = now() + HOUR) => covenant.send(owner, "approve", hashOf(intent), until);
export const post = (token, price, changes) =>
  oracle.send(updater, "post", [{ token: token.address, quote: quoteAt(price, changes) }]);

/** Returns the new grant's id. */
export async function issue(by, parent, key, changes) {
  await covenant.send(by, "issueGrant", parent, grantTerms(key, changes));
  return lastEntry().id;
}

export const settlement = (commit, changes) => ({
  commit,
  swapTx: `0x${"5a".repeat(32)}`,
  swapBlock: 7n,
  tokenIn: usdc.address,
  tokenOut: nvda.address,
  amountIn: usd(10),
  amountOut: e18("0.1"),
  ...changes,
});
export const settle = (commit, changes) => covenant.send(wallet, "settle", settlement(commit, changes));
export const cancel = (commit) => covenant.send(wallet, "cancel", commit);
