// Sends one intent. The whole entry is predicted from the model and the ledger before the chain is asked.
import { deepStrictEqual, fail } from "node:assert";
import { type Address, decodeFunctionData, type Hex, zeroAddress, zeroHash } from "viem";
import { Puppet } from "../../../src/chain/generated/Puppet.ts";
import { BOUNDS } from "../../../src/core/bounds.ts";
import {
  type Decided,
  executionOf,
  type PaymentDecided,
  type TradeDecided,
  transfersOf,
} from "../../../src/core/entry.ts";
import {
  encodeGuardPass,
  formOf,
  guardTypedData,
  type Intent,
  isPayment,
  type Payment,
  type Trade,
} from "../../../src/core/intent.ts";
import { isPriced, outcomeOf, reasonsIn } from "../../../src/core/reasons.ts";
import { FOLLOWS } from "../../../src/core/terms.ts";
import { decidePayment, decideTrade, holdsOn, type Occasion } from "../../../src/model/decide.ts";
import { portfolioOf, stablecoinsOf } from "../../../src/model/holdings.ts";
import { boundsOf, isBuy, isFreeSale, pendingUsdOf, stockOf } from "../../../src/model/market.ts";
import { lackOfStanding } from "../../../src/model/objections.ts";
import { timesPaid } from "../../../src/model/references.ts";
import {
  commitsOf,
  type Grant,
  isHoldEnded,
  isUnlisted,
  isWaiting,
  lineOf,
  mandateOf,
  tokenOf,
} from "../../../src/model/state.ts";
import { nextTabOf } from "../../../src/model/tabs.ts";
import { callFor, previewFor } from "../contracts/forms.ts";
import { calls, wordsOf } from "./calls.ts";
import type { Dice } from "./dice.ts";
import { NO_BOUNDS, NO_FUNDS, NO_QUOTE } from "./ledger.ts";
import { CAST, CONTRACT_GUARD, KEYS, SIGNERS } from "./stage.ts";
import { bodyOf, errorIn, type World } from "./world.ts";

/** A swap through the stage's router needs more gas than this, and less than ten times as much. */
export const TOO_LITTLE_GAS = 20_000;

interface Pass {
  guardPass: Hex;
  guardSigned: boolean;
}

const NO_PASS: Pass = { guardPass: "0x", guardSigned: false };
const signerOf = (key: Address) => SIGNERS.get(key) ?? fail(`${key} has no signer.`);

async function passFor({ state, now }: World, dice: Dice, intent: Hex, faults: number): Promise<Pass> {
  const { guard, guardRules } = mandateOf(state);
  if (guard === zeroAddress) return NO_PASS;
  if (dice.percent(faults)) return { guardPass: dice.pick(["0x", "0xffffff"]), guardSigned: false };
  const life = BOUNDS.guardSignatureSeconds;
  const expiresAt = now + dice.mostly(dice.pick([1, 60, life]), 3 * faults, [-1, 0, life + 1]);
  if (guard === CONTRACT_GUARD) return { guardPass: encodeGuardPass(expiresAt, "0x01"), guardSigned: true };

  const genuine = { key: guard, intent, rulesHash: guardRules, expiresAt };
  const forgeries = [
    { key: dice.pick(CAST.agents) },
    { intent: zeroHash },
    { rulesHash: intent },
    { expiresAt: expiresAt + 1 },
  ];
  const { key, ...pass } = { ...genuine, ...dice.mostly<Partial<typeof genuine>>({}, 4 * faults, forgeries) };
  const signature = await signerOf(key).signTypedData(guardTypedData(state.domain, pass));
  const guardSigned =
    key === guard && pass.intent === intent && pass.rulesHash === guardRules && pass.expiresAt === expiresAt;
  return { guardPass: encodeGuardPass(expiresAt, signature), guardSigned };
}

/** What the reserve and the share would be checked against, by the ledger. */
export function sumsOf({ state, ledger, now }: World): { stablecoinsUsd: bigint; portfolioUsd: bigint } {
  const { wallet, oracle } = state.roles;
  const { reserve, shareBps } = state.conditions;
  const heldOf = (token: Address): bigint => ledger.balanceOf(token) + ledger.balanceOf(token, wallet);
  return {
    stablecoinsUsd: reserve > 0n ? stablecoinsOf(state, (token) => ledger.balanceOf(token)) : 0n,
    portfolioUsd: shareBps > 0 ? portfolioOf(state, heldOf, (token) => ledger.quoteOf(oracle, token), now) : 0n,
  };
}

function predictPayment(world: World, intent: Payment, occasion: Occasion, pass: Pass): PaymentDecided {
  const { state, ledger } = world;
  const funds = ledger.fundsOf(intent.token);
  const verdict = decidePayment(state, intent, occasion, { funds, grounds: sumsOf(world), ...pass });
  const [isAllowed, { type }] = [verdict.reasons.length === 0, formOf(intent)];
  const tab = isAllowed && intent.tab === zeroAddress ? nextTabOf(state) : intent.tab;
  return {
    kind: "Payment",
    intent,
    ...verdict,
    funds: isPriced(verdict.reasons) ? funds : NO_FUNDS,
    paid: intent.payouts.map(({ payee }) => isAllowed && !ledger.tricked.has(intent.token + (tab ?? payee))),
    ...(type === "ReferencedPayment" && { repeats: isPriced(verdict.reasons) ? timesPaid(state, intent) : 0 }),
    ...(tab && { tab }),
    guardPass: pass.guardPass,
  };
}

/** What the Vault's swap moves: what the router's two calls take and give, if that keeps to the intent. */
function predictSwap({ stage }: World, trade: Trade): { spent: bigint; received: bigint } {
  const failed = { spent: 0n, received: 0n };
  if (trade.router !== stage.router || trade.gasFloor <= TOO_LITTLE_GAS || trade.routerCall === "0x") return failed;
  const [steps] = decodeFunctionData({ abi: Puppet.abi, data: trade.routerCall }).args;
  const [spent = 0n, received = 0n] = steps.map(({ data }) => BigInt(`0x${data.slice(-64)}`));
  return spent <= trade.amountIn && received >= trade.minOut ? { spent, received } : failed;
}

function predictTrade(world: World, intent: Trade, occasion: Occasion): TradeDecided {
  const { state, ledger, stage, now } = world;
  const { wallet, oracle } = state.roles;
  const [trader, other] = intent.fromWallet ? [wallet, stage.vault] : [stage.vault, wallet];
  const stock = stockOf(state, intent);
  const quote = ledger.quoteOf(oracle, stock);
  const countsPosition = isBuy(state, intent);
  const facts = {
    quote,
    liveMultiplier: tokenOf(state, stock).kind === "scaledStock" && quote.price > 0n ? ledger.multiplierOf(stock) : 0n,
    fundsIn: ledger.fundsOf(intent.tokenIn, trader),
    fundsOut: ledger.fundsOf(intent.tokenOut, trader),
    heldElsewhere: countsPosition && wallet !== zeroAddress ? ledger.balanceOf(stock, other) : 0n,
  };
  const verdict = decideTrade(state, intent, occasion, { ...facts, grounds: sumsOf(world) });
  const allowed = verdict.reasons.length === 0;
  return {
    kind: "Trade",
    intent,
    ...verdict,
    ...(isPriced(verdict.reasons)
      ? {
          ...facts,
          bounds: boundsOf(state, intent),
          pendingUsd: countsPosition ? pendingUsdOf(state, intent, now) : 0n,
        }
      : UNPRICED),
    commit: allowed && intent.fromWallet ? (commitsOf(state, wallet).at(-1)?.number ?? 0) + 1 : 0,
    ...(allowed && !intent.fromWallet ? predictSwap(world, intent) : { spent: 0n, received: 0n }),
  };
}

const UNPRICED = {
  bounds: NO_BOUNDS,
  quote: NO_QUOTE,
  liveMultiplier: 0n,
  fundsIn: NO_FUNDS,
  fundsOut: NO_FUNDS,
  heldElsewhere: 0n,
  pendingUsd: 0n,
};

function moveMoney({ ledger, stage }: World, decided: Decided): void {
  if (decided.kind === "Payment") {
    const { token } = decided.intent;
    for (const [index, { to, amount }] of transfersOf(decided).entries()) {
      if (decided.paid[index]) ledger.move(token, stage.vault, to, amount);
    }
    if (decided.reasons.length === 0) ledger.resetBook(token);
  } else if (decided.received > 0n) {
    const { tokenIn, tokenOut } = decided.intent;
    ledger.move(tokenIn, stage.vault, stage.router, decided.spent);
    ledger.add(tokenOut, stage.vault, decided.received);
    for (const token of [tokenIn, tokenOut]) ledger.resetBook(token);
  }
}

const tokensOf = (intent: Intent): Address[] =>
  isPayment(intent) ? [intent.token] : [intent.tokenIn, intent.tokenOut];

function count({ tally, state }: World, decided: Decided, circumstances: Record<string, boolean>): void {
  const action = decided.kind === "Payment" ? "payment" : decided.intent.fromWallet ? "commit" : "swap";
  tally.add(`${action}/${executionOf(decided) ?? outcomeOf(decided.reasons)}`);
  for (const reason of decided.reasons) tally.add(`reason/${reason}`);
  if (decided.reasons.length === 1) tally.add(`alone/${decided.reasons[0]}`);
  const { causes = [], budget } = decided.grounds ?? {};
  for (const cause of causes) tally.add(`cause/${cause}`);
  if (causes.length === 1 && decided.reasons.length === 1) tally.add(`alone/${causes[0]}`);
  for (const name of budget ? [budget.slice, budget.period] : []) tally.add(`over budget/${name}`);
  if (decided.reasons.length > 0) return;
  for (const token of tokensOf(decided.intent)) tally.add(`allowed/${tokenOf(state, token).decimals} decimals`);
  for (const [name, holds] of Object.entries(circumstances)) if (holds) tally.add(`allowed/${name}`);
}

/** The error that a relayer gets instead of this decision. */
function relayError({ state }: World, decided: Decided, hash: Hex): string | undefined {
  const outcome = outcomeOf(decided.reasons);
  if (outcome === "denied" || (outcome === "held" && isWaiting(state, hash))) return "RelayRefused";
  return executionOf(decided) === "failed" ? "RelayFailed" : undefined;
}

/** The hold that the first vote of a `voteAndRelay` names needs no signature. */
function isCarried({ state, batch }: World, hash: Hex): boolean {
  const first = batch?.kind === "voteAndRelay" ? batch.entries[0] : undefined;
  return first?.kind === "Voted" && first.intent === hash && isWaiting(state, hash);
}

function circumstancesOf({ state }: World, { intent, grounds }: Decided, grant: Grant): Record<string, boolean> {
  const follows = lineOf(grant).at(-1)?.terms.budget === FOLLOWS.budget;
  return {
    "at depth 8": lineOf(grant).length === BOUNDS.grantDepth,
    "with 24 groups live": state.groups.length >= 24,
    "unlisted payee": isPayment(intent) && intent.payouts.some(({ payee }) => isUnlisted(state, payee)),
    "free sale": !isPayment(intent) && isFreeSale(state, intent),
    "sale asked for": grounds?.causes.includes("SaleHeld") ?? false,
    "within hours": state.conditions.openHours.weekdays !== 0,
    "above the reserve": Boolean(grounds?.stablecoinsUsd),
    "within the share": Boolean(grounds?.portfolioUsd),
    "following the mandate": follows && !state.governed,
    "stopped by a governor": follows && state.governed !== undefined,
    "with a rotated key": grant.keys.size > 1,
    "with no oracle": state.roles.oracle === zeroAddress,
    "with a reference": isPayment(intent) && intent.ref !== undefined,
    "opening a tab": isPayment(intent) && intent.tab === zeroAddress,
    "topping up a tab": isPayment(intent) && intent.tab !== undefined && intent.tab !== zeroAddress,
  };
}

const encoded = ([name, ...args]: ReturnType<typeof callFor>): Hex => calls.covenant[name](...args);

/** `faults` is the chance, in percent, of each mistake in sending it. */
export async function submit(world: World, dice: Dice, intent: Intent, faults: number): Promise<Decided | undefined> {
  const { state, stage, batch, now } = world;
  const hash = world.hashOf(intent);
  const grant = world.model.grant(intent.header.grant);
  const key = grant?.terms.key ?? dice.pick(KEYS);
  const from = batch?.from ?? dice.mostly(key, 4 * faults, KEYS);
  const isSkippable = batch?.kind === "relay" || batch?.kind === "voteAndRelay";
  const relayed = from !== key || isSkippable;
  const signer = dice.mostly(key, 10, KEYS);
  const signature =
    relayed && dice.percent(batch?.kind === "voteAndRelay" ? 20 : 95) ? await signerOf(signer).sign({ hash }) : "0x";
  const pass = isPayment(intent) ? await passFor(world, dice, hash, faults) : NO_PASS;
  const data = encoded(callFor(intent, { signature, pass: pass.guardPass }));
  world.touched = { tokens: tokensOf(intent), grant: grant?.id };

  async function expectRevert(...errors: string[]): Promise<undefined> {
    if (isSkippable) {
      batch.calls.push(data);
      batch.decided.push(false);
    } else batch?.spoilt.push({ calls: [...batch.calls, data], why: errors.join(" or ") });
    if (batch) return;
    const { revert } = await world.transact({ from, to: stage.covenant, data }, pass.guardSigned);
    const error = revert && errorIn(revert);
    if (!error || !errors.includes(error)) fail(`Expected ${errors.join(" or ")}, and got ${error ?? "a decision"}.`);
    world.tally.add(`revert/${error}`);
  }

  // The chain has yet to see the earlier calls of a batch.
  const preview = batch
    ? undefined
    : await stage.evm.call({ to: stage.covenant, data: encoded(previewFor(intent, pass.guardPass)) }, now);
  const isCommit = !isPayment(intent) && intent.fromWallet;
  if (!grant || lackOfStanding(state, intent, now).length > 0) {
    if (preview && preview.revert === undefined) fail("An intent with no standing has a preview.");
    if (isPayment(intent) && formOf(intent).type !== "Payment")
      return expectRevert("NotAgent", "OutOfBounds", "NoSuchTab");
    return isCommit ? expectRevert("NotAgent", "NotWallet") : expectRevert("NotAgent");
  }

  const occasion = { grant, hash, now };
  const decided = isPayment(intent)
    ? predictPayment(world, intent, occasion, pass)
    : predictTrade(world, intent, occasion);
  if (preview) {
    if (preview.revert !== undefined) fail(`The preview reverted with ${errorIn(preview.revert)}.`);
    const [previewHash, mask, usd] = wordsOf(preview.value);
    deepStrictEqual([previewHash, reasonsIn(Number(mask)), usd], [BigInt(hash), decided.reasons, decided.usd]);
  }

  const isUnsigned = relayed && (signature === "0x" || signer !== key);
  if (isUnsigned && !isCarried(world, hash)) return expectRevert("NotAgent");
  if (relayed && isCommit) return expectRevert("NotAgent", "RelayRefused");
  const refusal = relayed && relayError(world, decided, hash);
  if (refusal) return expectRevert(refusal);

  if (isHoldEnded(state, hash) && state.approvals.has(hash)) world.tally.add("rotated/approved hold sent again");
  const wasHeld = isWaiting(state, hash) || Object.values(holdsOn(state, intent, decided.usd, now)).includes(true);
  if (decided.kind === "Payment" && decided.tab && decided.paid[0]) {
    const { version, approvers } = state;
    world.approvedFunding.set(decided.tab, { usd: wasHeld ? decided.usd : 0n, version, roster: approvers.roster });
    if (state.spenders.length > 0) world.permitted.add(decided.tab);
  }
  count(world, decided, {
    relayed,
    "carried by its votes": isUnsigned,
    "by a quorum of two": wasHeld && state.approvers.quorum === 2,
    approved: state.approvals.has(hash) && decided.usd > decided.limits.approvalAbove,
    guarded: pass.guardSigned,
    ...circumstancesOf(world, decided, grant),
  });
  if (batch) {
    batch.calls.push(data);
    batch.decided.push(true);
    world.expect(decided, hash, pass.guardSigned);
  } else {
    const receipt = await world.send({ from, to: stage.covenant, data }, [], pass.guardSigned);
    const entries = receipt ? world.record(receipt, pass.guardSigned) : [];
    deepStrictEqual(
      entries.map((entry) => [entry.subject, bodyOf(entry)]),
      [[hash, decided]],
    );
  }
  moveMoney(world, decided);
  world.intents.push(intent);
  if (outcomeOf(decided.reasons) === "held") world.held.push(intent);
  return decided;
}
