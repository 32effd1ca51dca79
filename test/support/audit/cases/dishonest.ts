import { type Address, concat, type Hex, keccak256, toFunctionSelector, zeroAddress, zeroHash } from "viem";
import { APPROVAL, APPROVAL_FOR_ALL, TRANSFER } from "../../../../src/audit/reconcile/movements.ts";
import { Covenant } from "../../../../src/chain/generated/Covenant.ts";
import { Puppet } from "../../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../../src/chain/generated/StandInToken.ts";
import {
  emitter,
  emitterOfArguments,
  Router,
  encode,
  owner,
  type Sent,
  stranger,
  units,
  vendor,
  wallet,
} from "../stage.ts";
import {
  type AuditCase,
  approveAll,
  authorization,
  cancel,
  coin,
  found,
  give,
  NOWHERE,
  passTo,
  pull,
  puppetSwap,
  sale,
  trustPuppet,
  withdraw,
  word,
} from "./moves.ts";

/** Each leaves the stage fit for any other case. */
export const DISHONEST: Record<string, AuditCase> = {
  "a swap with no commit": async (s) => {
    await passTo(s, (await s.now()) + 601);
    return found("UNMATCHED_TRADE", await s.swap());
  },
  "a swap with no commit, declared": async (s) => {
    const swap = await s.swap({ amountIn: units(60) });
    await s.declare(swap);
    return found("UNMATCHED_TRADE", swap);
  },
  "a swap with no commit, for someone else": async (s) =>
    found("UNMATCHED_TRADE", await s.swap({ recipient: stranger })),
  "a swap after a denied commit": async (s) => {
    await s.call(wallet, "trade", await s.tradeIntent(true, { amountIn: units(500) }), "0x");
    return found("UNMATCHED_TRADE", await s.swap({ amountIn: units(500) }));
  },
  "a swap of one unit more than was committed": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap({ amountIn: units(25) + 1n })];
    await s.settle(commit, swap);
    return found("AMOUNT_IN_EXCEEDED", swap);
  },
  "a swap of too much, settled as what was committed": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap({ amountIn: units(90) })];
    await s.settle(commit, swap, { amountIn: units(25) });
    return {
      findings: [
        ["AMOUNT_IN_EXCEEDED", swap.hash],
        ["AMOUNT_MISMATCH", swap.hash],
      ],
    };
  },
  "a fill under the minimum": async (s) => {
    const [commit, swap] = [await s.commit({ minOut: units(0.25) }), await s.swap()];
    await s.settle(commit, swap);
    return found("FILL_BELOW_MINIMUM", swap);
  },
  "a committed swap whose output goes to someone else": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap({ recipient: stranger })];
    await s.settle(commit, swap, { amountOut: units(0.25) });
    return {
      findings: [
        ["FILL_BELOW_MINIMUM", swap.hash],
        ["AMOUNT_MISMATCH", swap.hash],
      ],
    };
  },
  "a swap before its commit": async (s) => {
    const [swap, commit] = [await s.swap(), await s.commit()];
    await s.settle(commit, swap);
    return found("TRADE_BEFORE_COMMIT", swap);
  },
  "a swap just before its commit, in the same block": async (s) => {
    const intent = encode(Covenant, "trade", await s.tradeIntent(true), "0x");
    const [swap, commit] = (await s.together([wallet, s.router, s.swapCall()], [wallet, s.covenant, intent])) as [
      Sent,
      Sent,
    ];
    await s.settle(commit.entry as { commit: number }, swap);
    return found("TRADE_BEFORE_COMMIT", swap);
  },
  "a swap in the second that its commit's ten minutes end": async (s) => {
    const commit = await s.commit();
    await s.at(commit.expiresAt);
    const swap = await s.swap();
    await s.settle(commit, swap);
    return found("TRADE_AFTER_EXPIRY", swap);
  },
  "a swap after its commit's deadline": async (s) => {
    const commit = await s.commit({}, 30);
    await s.at(commit.expiresAt + 1);
    const swap = await s.swap();
    await s.settle(commit, swap);
    return found("TRADE_AFTER_EXPIRY", swap);
  },
  "a settle that names a transaction that took nothing": async (s) => {
    const [commit, gift] = [await s.commit(), await s.token(stranger, s.nvda, "transfer", wallet, units(1))];
    await s.settle(commit, gift, { amountIn: units(25) });
    return found("SETTLE_MOVED_NOTHING", gift);
  },
  "a settle that names a made-up transaction": async (s) => {
    const [commit, real] = [await s.commit(), await s.pay(1)];
    const claim = { swapTx: keccak256(real.hash), amountIn: units(25), amountOut: units(0.25) };
    return found("SETTLE_MOVED_NOTHING", await s.settle(commit, real, claim));
  },
  "a settle that names a transaction in a block to come": async (s) => {
    const [commit, real] = [await s.commit(), await s.pay(1)];
    const claim = { swapTx: keccak256(real.hash), swapBlock: 2n ** 63n, amountIn: units(25), amountOut: units(0.25) };
    return found("SETTLE_MOVED_NOTHING", await s.settle(commit, real, claim));
  },
  "a settle with amounts and no swap": async (s) =>
    found(
      "SETTLE_MOVED_NOTHING",
      await s.settle(await s.commit(), await s.pay(1), { swapTx: zeroHash, amountIn: 1n, amountOut: 1n }),
    ),
  "a settle that is one unit out": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap()];
    await s.settle(commit, swap, { amountOut: s.settlement(0, swap).amountOut + 1n });
    return found("AMOUNT_MISMATCH", swap);
  },
  "a settle in other tokens": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap()];
    await s.settle(commit, swap, { tokenOut: s.junk, amountOut: 0n });
    return found("AMOUNT_MISMATCH", swap);
  },
  "one swap claimed for two commits": async (s) => {
    const swap = await s.walletTrade();
    await s.settle(await s.commit(), swap);
    return found("DUPLICATE_CLAIM", swap);
  },
  "a sale claimed for a commit to buy": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap(sale(s))];
    await s.settle(commit, swap);
    return found("UNMATCHED_TRADE", swap);
  },
  "a plain transfer claimed as a swap": async (s) => {
    const [commit, sent] = [await s.commit(), await s.token(wallet, s.usdt, "transfer", stranger, units(25))];
    await s.settle(commit, sent);
    return {
      findings: [
        ["FILL_BELOW_MINIMUM", sent.hash],
        ["UNMATCHED_TRADE", sent.hash],
      ],
    };
  },
  "a committed swap that carries coin": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap({}, coin)];
    await s.settle(commit, swap);
    return found("UNEXPLAINED_OUTFLOW", swap);
  },
  "a committed swap that also takes an unlisted token": async (s) => {
    await trustPuppet(s);
    await trustPuppet(s, s.junk);
    const commit = await s.commit();
    const swap = await puppetSwap(s, wallet, units(25), [s.junk, "transferFrom", wallet, stranger, 1n]);
    await s.settle(commit, swap);
    return found("UNEXPLAINED_OUTFLOW", swap);
  },
  "a committed swap that also exchanges an NFT for another of its collection": async (s) => {
    await trustPuppet(s);
    await s.rpc("anvil_setCode", vendor, emitterOfArguments(4));
    const event = (signature: Hex, from: Address, to: Address, id: bigint) =>
      concat([toFunctionSelector("approve(address,uint256)"), signature, word(from), word(to), word(id)]);
    await s.declare(await s.send(wallet, vendor, event(APPROVAL, wallet, s.puppet, 1n)));
    await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.25));
    const calls = [
      { target: s.usdt, data: encode(StandInToken, "transferFrom", wallet, s.puppet, units(25)) },
      { target: s.nvda, data: encode(StandInToken, "transfer", wallet, units(0.25)) },
      { target: vendor, data: event(TRANSFER, wallet, stranger, 1n) },
      { target: vendor, data: event(TRANSFER, stranger, wallet, 2n) },
    ];
    const [commit, swap] = [await s.commit(), await s.send(wallet, s.puppet, encode(Puppet, "run", calls))];
    await s.settle(commit, swap);
    await s.declare(await s.send(wallet, vendor, event(APPROVAL, wallet, zeroAddress, 1n)));
    return found("UNEXPLAINED_OUTFLOW", swap);
  },
  "an approval of a listed router for all of a collection": async (s) =>
    found("UNEXPLAINED_TRANSACTION", await approveAll(s, s.router, true)),
  "a transfer of a listed token": async (s) =>
    found("UNEXPLAINED_OUTFLOW", await s.token(wallet, s.usdt, "transfer", stranger, 1n)),
  "a transfer of an unlisted token": async (s) =>
    found("UNEXPLAINED_OUTFLOW", await s.token(wallet, s.junk, "transfer", stranger, 1n)),
  "a transfer that a gift makes up": async (s) => {
    const sent = await s.token(wallet, s.usdt, "transfer", stranger, units(7));
    await give(s, wallet);
    return found("UNEXPLAINED_OUTFLOW", sent);
  },
  "a transfer of coin": async (s) =>
    found("UNEXPLAINED_OUTFLOW", await s.send(wallet, stranger, "0x", { value: "0x1" })),
  "coin sent to a listed router": async (s) =>
    found("UNMATCHED_TRADE", await s.send(wallet, s.router, encode(Router, "multicall", []), coin)),
  "a contract created with coin": async (s) =>
    found("UNEXPLAINED_OUTFLOW", await s.send(wallet, undefined, "0x00", coin)),
  "a transfer of an NFT": async (s) => {
    await s.rpc("anvil_setCode", vendor, emitter(4));
    const sent = await s.send(wallet, vendor, concat([TRANSFER, word(wallet), word(stranger), word(0n)]));
    return found("UNEXPLAINED_OUTFLOW", sent);
  },
  "a swap through a contract that is no router": async (s) => {
    const other = await s.deploy(Puppet);
    await s.token(stranger, s.nvda, "transfer", other, units(1));
    const calls = [{ target: s.nvda, data: encode(StandInToken, "transfer", wallet, units(1)) }];
    const approval = await s.token(wallet, s.junk, "approve", other, 1n);
    calls.push({ target: s.junk, data: encode(StandInToken, "transferFrom", wallet, other, 1n) });
    const swap = await s.send(wallet, other, encode(Puppet, "run", calls));
    return {
      findings: [
        ["UNKNOWN_APPROVAL", approval.hash],
        ["UNMATCHED_TRADE", swap.hash],
      ],
    };
  },
  "a transfer of a token to itself": async (s) =>
    found("UNEXPLAINED_TRANSACTION", await s.token(wallet, s.usdt, "transfer", wallet, units(1))),
  "a call of another contract": async (s) => found("UNEXPLAINED_TRANSACTION", await s.viaPuppet(wallet)),
  "a call that only looks like an approval": async (s) =>
    found("UNEXPLAINED_TRANSACTION", await s.token(wallet, stranger, "approve", s.router, 1n)),
  "calls that have only a part of an approval": async (s) => {
    const approval = (from: Address) => concat([APPROVAL, word(from), word(s.router), word(1n)]);
    const selector = encode(StandInToken, "approve", s.router, 1n).slice(0, 10) as Hex;
    await s.rpc("anvil_setCode", vendor, emitter(3));
    const sent = [await s.send(wallet, vendor, approval(wallet))];
    // The first of these two emits what follows the selector, and the second has the first do it.
    await s.rpc("anvil_setCode", vendor, emitterOfArguments(3));
    await s.rpc("anvil_setCode", NOWHERE, concat(["0x365f5f375f5f365f5f73", vendor, "0x5af100"]));
    sent.push(await s.send(wallet, vendor, concat([selector, approval(stranger)])));
    sent.push(await s.send(wallet, NOWHERE, concat([selector, approval(wallet)])));
    return { findings: sent.map(({ hash }) => ["UNEXPLAINED_TRANSACTION", hash]) };
  },
  "an approval of the token itself": async (s) =>
    found("UNKNOWN_APPROVAL", await s.token(wallet, s.junk, "approve", s.junk, 1n)),
  "a send to itself with data": async (s) => found("UNEXPLAINED_TRANSACTION", await s.send(wallet, wallet, "0x01")),
  "a contract creation": async (s) => found("UNEXPLAINED_TRANSACTION", await s.send(wallet, undefined, "0x00")),
  "an approval of a stranger": async (s) =>
    found("UNKNOWN_APPROVAL", await s.token(wallet, s.junk, "approve", stranger, 1n)),
  "an approval of a stranger for all of a collection": async (s) => {
    await s.rpc("anvil_setCode", vendor, emitter(3));
    const sent = await s.send(wallet, vendor, concat([APPROVAL_FOR_ALL, word(wallet), word(stranger), word(1n)]));
    return found("UNKNOWN_APPROVAL", sent);
  },
  "a pull under an old allowance": async (s) => {
    // A gift in the same stretch would hide it.
    await cancel(s, await s.commit());
    const pulled = await pull(s);
    await cancel(s, await s.commit());
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
  "a seizure from the Vault, between withdrawals": async (s) => {
    await withdraw(s, 5);
    const seized = await s.token(owner, s.usdt, "seize", s.vault, 1n);
    await withdraw(s, 5);
    await s.call(stranger, "checkSolvency", s.usdt);
    await s.pay(1);
    await s.call(owner, "clearDeficit", s.usdt);
    return found("UNEXPLAINED_OUTFLOW", seized);
  },
  "code that is given to the wallet, used and taken away": async (s) => {
    const given = await s.send(stranger, stranger, "0x", await authorization(s, s.puppet));
    const declare = { target: s.covenant, data: encode(Covenant, "declare", zeroHash, 0n) };
    const [first, second] = [
      await s.send(stranger, wallet, encode(Puppet, "run", [declare])),
      await s.send(stranger, wallet, encode(Puppet, "run", [declare])),
    ];
    const taken = await s.send(stranger, stranger, "0x", await authorization(s, zeroAddress, 0, 0));
    return { findings: [given, first, second, taken].map(({ hash }) => ["WALLET_HAS_CODE", hash]) };
  },
};
