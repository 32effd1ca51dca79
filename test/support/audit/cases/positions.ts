// Ways to hold more of a stock than its cap allows, and honest histories that look like them.
import { type Address, concat, type Hex, keccak256, zeroAddress, zeroHash } from "viem";
import { TRANSFER } from "../../../../src/audit/reconcile/movements.ts";
import { GRACE } from "../../../../src/audit/reconcile/swaps.ts";
import { Covenant } from "../../../../src/chain/generated/Covenant.ts";
import { Puppet } from "../../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../../src/chain/generated/StandInToken.ts";
import { intentTypedData } from "../../../../src/core/intent.ts";
import {
  agentKey,
  emitter,
  encode,
  micro,
  owner,
  type Sent,
  spare,
  type Stage,
  stranger,
  units,
  wallet,
} from "../stage.ts";
import { type AuditCase, cancel, enrol, found, give, passTo, trustPuppet, type Truth, word } from "./moves.ts";

type Commit = Awaited<ReturnType<Stage["commit"]>>;

export const BUY = { amountIn: units(90) };

/** Takes the wallet's stock away and caps the position, before the wallet is enrolled again. */
export async function capAt(s: Stage, usd: number): Promise<void> {
  await s.call(owner, "enrolWallet", zeroAddress);
  await s.token(wallet, s.nvda, "transfer", stranger, await s.read(s.nvda, StandInToken, "balanceOf", wallet));
  await enrol(s, wallet);
  const { tokens } = await s.mandate();
  await s.setMandate({ tokens: tokens.map((listing) => ({ ...listing, positionCap: micro(usd) })) });
}

export const settleAs = (s: Stage, { commit }: Commit, swapTx: Hex, swapBlock = 0, more = {}): Promise<Sent> =>
  s.call(wallet, "settle", {
    commit,
    swapTx,
    swapBlock: BigInt(swapBlock),
    tokenIn: s.usdt,
    tokenOut: s.nvda,
    amountIn: 0n,
    amountOut: 0n,
    ...more,
  });

export const noSwap = (s: Stage, commit: Commit): Promise<Sent> => settleAs(s, commit, zeroHash);

const afterSettle = (swaps: readonly Sent[]): Truth => ({
  findings: swaps.map(({ hash }) => ["TRADE_AFTER_SETTLE", hash]),
});

/** Five buys of $90 are each committed and closed by `close`. Then all five are swapped, and `finish` accounts for them. */
export async function fiveBuys(
  s: Stage,
  close: (s: Stage, commit: Commit) => Promise<unknown>,
  finish: (s: Stage, commits: Commit[], swaps: Sent[]) => Promise<unknown> = amendEach,
): Promise<Truth> {
  const [commits, swaps]: [Commit[], Sent[]] = [[], []];
  while (commits.length < 5) {
    const commit = await s.commit(BUY);
    await close(s, commit);
    commits.push(commit);
  }
  while (swaps.length < 5) swaps.push(await s.swap(BUY));
  await finish(s, commits, swaps);
  return afterSettle(swaps);
}

async function amendEach(s: Stage, commits: Commit[], swaps: Sent[]): Promise<void> {
  for (const [index, commit] of commits.entries()) await s.settle(commit, swaps[index] as Sent);
}

/** A keeper's fill of a $90 buy, with what it will be before it is sent: as a wallet knows a fill that a reorg took back. */
export async function orphanedFill(s: Stage): Promise<{ orphan: Sent; remine: () => Promise<Sent> }> {
  await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.9));
  const calls = [
    { target: s.usdt, data: encode(StandInToken, "transferFrom", wallet, s.puppet, BUY.amountIn) },
    { target: s.nvda, data: encode(StandInToken, "transfer", wallet, units(0.9)) },
  ];
  const snapshot = await s.rpc("evm_snapshot");
  const orphan = await s.send(stranger, s.puppet, encode(Puppet, "run", calls));
  const raw = await s.rpc("eth_getRawTransactionByHash", orphan.hash);
  await s.rpc("evm_revert", snapshot);
  return { orphan, remine: async () => s.mined(await s.rpc("eth_sendRawTransaction", raw)) };
}

type Step = { target: Address; data: Hex };

export const step = (token: Address, name: string, ...args: unknown[]): Step => ({
  target: token,
  data: encode(StandInToken, name, ...args),
});

/** The wallet's committed swap of $1, on whose route the agent's signed buy of $90 is relayed between two steps. */
export async function buyOnRoute(s: Stage, before: Step[], after: Step[]): Promise<Sent> {
  for (const token of [s.usdt, s.nvda]) await trustPuppet(s, token);
  await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.01));
  const commit = await s.commit({ amountIn: units(1) });
  const buy = await s.tradeIntent(false, BUY);
  const signature = await agentKey.signTypedData(intentTypedData({ chainId: 31_337, covenant: s.covenant }, buy));
  const calls = [
    ...before,
    { target: s.covenant, data: encode(Covenant, "trade", buy, signature) },
    ...after,
    step(s.usdt, "transferFrom", wallet, s.puppet, units(1)),
    step(s.nvda, "transfer", wallet, units(0.01)),
  ];
  const swap = await s.send(wallet, s.puppet, encode(Puppet, "run", calls));
  await s.settle(commit, swap);
  return swap;
}

/** The same, with 3 USDT out of the wallet while the buy is decided. */
const buyDuringLoan = (s: Stage): Promise<Sent> =>
  buyOnRoute(
    s,
    [step(s.usdt, "transferFrom", wallet, s.puppet, units(3))],
    [step(s.usdt, "transfer", wallet, units(3))],
  );

const UNDER_A_CAP: Record<string, AuditCase> = {
  "five buys that are settled as no swap, swapped and amended": (s) => fiveBuys(s, noSwap),
  "five buys that are settled with a made-up hash, swapped and amended": (s) =>
    fiveBuys(s, (_, commit) => settleAs(s, commit, keccak256(commit.hash))),
  "five buys that are settled with someone else's hash, swapped and amended": (s) =>
    fiveBuys(s, async (_, commit) => {
      const { hash, blockNumber } = await give(s, stranger);
      await settleAs(s, commit, hash, blockNumber);
    }),
  "five buys that are settled with an earlier swap, swapped and amended": async (s) => {
    const earlier = await s.walletTrade({ amountIn: units(5) });
    return fiveBuys(s, (_, commit) => s.settle(commit, earlier));
  },
  "five buys that are cancelled, settled as no swap, swapped and amended": (s) =>
    fiveBuys(s, async (_, commit) => {
      await cancel(s, commit);
      await noSwap(s, commit);
    }),
  "five buys that are settled as no swap, swapped and claimed for each other's commits": (s) =>
    fiveBuys(s, noSwap, (_, commits, swaps) => amendEach(s, commits.toReversed(), swaps)),
  "five buys that are settled as no swap, swapped and not amended": (s) => fiveBuys(s, noSwap, async () => {}),
  "five buys that are settled as no swap, swapped and not amended within the hour": (s) =>
    fiveBuys(s, noSwap, async () => passTo(s, (await s.now()) + 2 * GRACE)),
  "five buys that are each settled as no swap while the wallet is released": (s) =>
    fiveBuys(s, async (_, commit) => {
      await s.call(owner, "enrolWallet", zeroAddress);
      await noSwap(s, commit);
      await enrol(s, wallet);
    }),
  "a buy that is settled with a made-up hash, swapped and not amended": async (s) => {
    const commit = await s.commit(BUY);
    const settle = await settleAs(s, commit, keccak256(commit.hash), 1);
    const { findings = [] } = afterSettle([await s.swap(BUY)]);
    return { findings: [...findings, ["SETTLE_MOVED_NOTHING", settle.hash]] };
  },
  "a buy that is settled as no swap, so that the Vault may buy, and is then swapped": async (s) => {
    const commit = await s.commit(BUY);
    await noSwap(s, commit);
    await s.vaultTrade(BUY);
    const swap = await s.swap(BUY);
    await s.settle(commit, swap);
    return afterSettle([swap]);
  },
  "a buy that is settled with its swap's own hash, which is sent after a second buy": async (s) => {
    await trustPuppet(s);
    const commit = await s.commit(BUY);
    const { orphan, remine } = await orphanedFill(s);
    await s.settle(commit, orphan);
    await s.walletTrade(BUY);
    const swap = await remine();
    await s.settle(commit, swap);
    return afterSettle([swap]);
  },
  "a buy that is settled as no swap, amended with its swap's own hash, and only then swapped": async (s) => {
    await trustPuppet(s);
    const commit = await s.commit(BUY);
    const { orphan, remine } = await orphanedFill(s);
    await noSwap(s, commit);
    await s.settle(commit, orphan);
    const swap = await remine();
    await s.settle(commit, swap);
    return afterSettle([swap]);
  },
  "stock that is out of the wallet for just as long as the Vault takes to buy": async (s) => {
    await s.walletTrade(BUY);
    const away = step(s.nvda, "transferFrom", wallet, s.puppet, units(0.89));
    return found("UNEXPLAINED_OUTFLOW", await buyOnRoute(s, [away], [step(s.nvda, "transfer", wallet, units(0.89))]));
  },
  "dollars that are out of the wallet for as long, which another swap's commit would have allowed": async (s) => {
    await s.walletTrade({ amountIn: units(5) });
    return found("UNEXPLAINED_OUTFLOW", await buyDuringLoan(s));
  },
  "dollars that are out of the wallet for as long, in a swap that a former wallet claims": async (s) => {
    const terms = { budget: micro(5), perAction: micro(5), expiry: 2 ** 31, rights: 31, payees: [], tokens: [] };
    await s.call(owner, "issueGrant", 0, { key: spare, ...terms });
    await give(s, spare);
    await enrol(s, spare);
    const intent = await s.tradeIntent(true, { amountIn: units(5) });
    await s.call(spare, "trade", { ...intent, header: { ...intent.header, grant: 3 } }, "0x");
    await enrol(s, wallet);
    const swap = await buyDuringLoan(s);
    await s.call(spare, "settle", s.settlement(1, swap));
    return {
      findings: [
        ["SETTLE_MOVED_NOTHING", swap.hash],
        ["UNEXPLAINED_OUTFLOW", swap.hash],
      ],
    };
  },
  "a stranger's token that says that it was out of the wallet for as long": async (s) => {
    const target = "0x000000000000000000000000000000000000c0DE";
    await s.rpc("anvil_setCode", target, emitter(3));
    const says = (from: Address, to: Address): Step => ({
      target,
      data: concat([TRANSFER, word(from), word(to), word(1n)]),
    });
    await buyOnRoute(s, [says(wallet, stranger)], [says(stranger, wallet)]);
    return { notes: ["UNKNOWN_TOKEN"] };
  },
  "a buy for the Vault that is relayed on the route of the wallet's swap": (s) => buyOnRoute(s, [], []),
  "a buy that is swapped, settled as no swap by mistake, and amended": async (s) => {
    const [commit, swap] = [await s.commit(BUY), await s.swap(BUY)];
    await noSwap(s, commit);
    await s.settle(commit, swap);
    return { notes: ["AMENDED"] };
  },
  "a buy that is settled in the wrong block, and amended": async (s) => {
    const [commit, swap] = [await s.commit(BUY), await s.swap(BUY)];
    await s.settle(commit, swap, { swapBlock: 1n });
    await s.settle(commit, swap);
    return { notes: ["AMENDED"] };
  },
  "a buy that is settled as no swap, committed again and swapped": async (s) => {
    await noSwap(s, await s.commit(BUY));
    await s.commit(BUY);
    await s.swap(BUY);
    return { notes: ["UNSETTLED"] };
  },
  "a keeper's fill that a reorg puts behind its settle and a denied trade": async (s) => {
    await trustPuppet(s);
    const commit = await s.commit(BUY);
    const { orphan, remine } = await orphanedFill(s);
    await s.settle(commit, orphan);
    await s.vaultTrade({ amountIn: units(500) });
    await remine();
    return { notes: ["WRONG_BLOCK"] };
  },
};

/** Each is a history of its own, under a cap of $100. */
export const POSITIONS: Record<string, AuditCase> = Object.fromEntries(
  Object.entries(UNDER_A_CAP).map(([name, play]) => [name, async (s) => (await capAt(s, 100), play(s))]),
);
