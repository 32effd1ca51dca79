import { type Address, numberToHex, zeroAddress, zeroHash } from "viem";
import { commitsOf } from "../../../../src/model/state.ts";
import { calls } from "../calls.ts";
import type { Dice } from "../dice.ts";
import { CAST } from "../stage.ts";
import type { World } from "../world.ts";
import { keyFor, senderFor } from "./roles.ts";

const hashFrom = (dice: Dice) => numberToHex(dice.upTo(2n ** 255n), { size: 32 });

function walletSet(world: World, wallet: Address) {
  const previous = world.state.roles.wallet;
  const classified = [...world.state.tokens].flatMap(([token, { kind }]) => (kind === "none" ? [] : token));
  const holdingsOf = (account: Address) => (account === zeroAddress ? [] : world.holdingsOf(classified, account));
  return { kind: "WalletSet", previous, wallet, closing: holdingsOf(previous), opening: holdingsOf(wallet) } as const;
}

export async function enrol(world: World, dice: Dice): Promise<void> {
  const { state } = world;
  const account = dice.mostly(keyFor(dice, CAST.wallets), 15, [zeroAddress]);
  const [from, refused] = senderFor(dice, state.roles.owner);
  const entry =
    account === zeroAddress ? walletSet(world, account) : ({ kind: "RoleProposed", role: "wallet", account } as const);
  await world.write(from, calls.covenant.enrolWallet(account), entry, refused);
  if (dice.percent(90)) {
    const [wallet] = senderFor(dice, state.proposed.get("wallet") ?? zeroAddress);
    await world.write(wallet, calls.covenant.acceptEnrolment(), walletSet(world, wallet));
  }
}

/** Usually the enrolled wallet and its latest commit. */
function commitFor({ state }: World, dice: Dice): [wallet: Address, commit: number] {
  const wallet =
    state.roles.wallet === zeroAddress || dice.percent(8) ? keyFor(dice, CAST.wallets) : state.roles.wallet;
  const latest = commitsOf(state, wallet).at(-1)?.number ?? 0;
  return [wallet, dice.mostly(latest, 15, [0, latest + 1, Math.max(latest - 1, 0), dice.below(latest + 1)])];
}

export async function settle(world: World, dice: Dice): Promise<void> {
  const { ledger, stage } = world;
  const [wallet, commit] = commitFor(world, dice);
  const [tokenIn, tokenOut] = [dice.pick(stage.coins).address, dice.pick(stage.stocks).address];
  const swap = { swapTx: dice.mostly(hashFrom(dice), 10, [zeroHash]), swapBlock: BigInt(world.head.block) };
  const settlement = {
    commit,
    ...swap,
    tokenIn,
    tokenOut,
    amountIn: dice.upTo(10n ** 20n),
    amountOut: dice.upTo(10n ** 20n),
  };
  const balances = { balanceIn: ledger.balanceOf(tokenIn, wallet), balanceOut: ledger.balanceOf(tokenOut, wallet) };
  await world.write(wallet, calls.covenant.settle(settlement), { kind: "Settled", wallet, settlement, ...balances });
}

export async function cancel(world: World, dice: Dice): Promise<void> {
  const [wallet, commit] = commitFor(world, dice);
  await world.write(wallet, calls.covenant.cancel(commit), { kind: "Cancelled", wallet, commit });
}

export async function declare(world: World, dice: Dice): Promise<void> {
  const [wallet, txHash, txBlock] = [keyFor(dice, CAST.wallets), hashFrom(dice), BigInt(world.head.block)];
  await world.write(wallet, calls.covenant.declare(txHash, txBlock), { kind: "Declared", wallet, txHash, txBlock });
}

export async function acknowledge(world: World, dice: Dice): Promise<void> {
  const [finding, note] = [hashFrom(dice), dice.pick(["", "Seen, and the key is replaced."])];
  const [from, refused] = senderFor(dice, world.state.roles.owner);
  await world.write(from, calls.covenant.acknowledge(finding, note), { kind: "Acknowledged", finding, note }, refused);
}
