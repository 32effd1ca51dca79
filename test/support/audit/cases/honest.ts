import { concat, keccak256, maxUint256, toFunctionSelector, toHex, zeroHash } from "viem";
import { APPROVAL, TRANSFER, WITHDRAWN } from "../../../../src/audit/reconcile/movements.ts";
import { HALF_ORDER } from "../../../../src/audit/reconcile/nonces.ts";
import { RECORDED } from "../../../../src/audit/read/recorded.ts";
import { Covenant } from "../../../../src/chain/generated/Covenant.ts";
import { Puppet } from "../../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../../src/chain/generated/StandInToken.ts";
import { intentTypedData } from "../../../../src/core/intent.ts";
import {
  agent,
  agentKey,
  emitter,
  emitterOfArguments,
  encode,
  guardian,
  owner,
  Router,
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
  give,
  noisyRoute,
  NOWHERE,
  puppetSwap,
  refundedSwap,
  sale,
  trustPuppet,
  withdraw,
  word,
} from "./moves.ts";

/** What our drivers do, or others do unasked. All of it is found with no logs, no old state and no search. */
export const HONEST: Record<string, AuditCase> = {
  "a payment": (s) => s.pay(10),
  "a denied payment, priced and unpriced": async (s) => {
    await s.pay(500);
    await s.pay(0);
  },
  "a basket that is partly paid": async (s) => {
    await s.token(owner, s.usdt, "setBlocked", guardian, true);
    await s.pay(5, undefined, [vendor, guardian]);
    await s.token(owner, s.usdt, "setBlocked", guardian, false);
  },
  "a buy and a sale from the Vault": async (s) => {
    await s.vaultTrade();
    await s.vaultTrade(sale(s));
  },
  "a Vault swap that fails, and one that is unpriced": async (s) => {
    await s.vaultTrade({ recipient: stranger });
    await s.vaultTrade({ tokenOut: s.junk });
  },
  "a buy and a sale from the wallet": async (s) => {
    await s.walletTrade();
    await s.walletTrade(sale(s));
  },
  "a denied commit": async (s) => s.call(wallet, "trade", await s.tradeIntent(true, { amountIn: units(500) }), "0x"),
  "a cancelled commit": async (s) => cancel(s, await s.commit()),
  "a commit settled as having no swap": async (s) => {
    const commit = await s.commit();
    await s.settle(commit, await s.pay(1), { swapTx: zeroHash, swapBlock: 0n });
  },
  "a swap of less than was committed": async (s) => {
    await s.settle(await s.commit(), await s.swap({ amountIn: units(24.9) }));
  },
  "a swap in a commit's last second, settled after a cancel": async (s) => {
    const commit = await s.commit({}, 100);
    await cancel(s, commit);
    await s.at(commit.expiresAt - 1);
    await s.settle(commit, await s.swap());
  },
  "a wrong settle, amended": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap()];
    await s.settle(commit, swap, { amountIn: 1n, tokenOut: s.junk });
    await s.settle(commit, swap);
    return { notes: ["AMENDED"] };
  },
  "a commit and its swap in one block": async (s) => {
    const intent = encode(Covenant, "trade", await s.tradeIntent(true), "0x");
    const [commit, swap] = (await s.together([wallet, s.covenant, intent], [wallet, s.router, s.swapCall()])) as [
      Sent,
      Sent,
    ];
    await s.settle(commit.entry as { commit: number }, swap);
  },
  "a declared approval of a router, and a revocation of anyone": async (s) => {
    await s.declare(await s.token(wallet, s.usdt, "approve", s.router, maxUint256));
    await s.declare(await s.token(wallet, s.usdt, "approve", stranger, 0n));
  },
  "a declared swap that failed": async (s) => {
    const commit = await s.commit();
    await s.declare(await s.mined(await s.broadcast(wallet, s.router, s.swapCall({ minOut: units(9) }), coin)));
    await cancel(s, commit);
  },
  "a declaration of someone else's transaction, and of none": async (s) => {
    await s.declare(await give(s, wallet));
    await s.call(wallet, "declare", keccak256("0x01"), 2n ** 64n - 1n);
  },
  "a deposit, and withdrawals of more than there was before it": async (s) => {
    await give(s, s.vault, units(20_000));
    await withdraw(s, 15_000);
    await s.pay(1);
    await withdraw(s, 1);
    return { notes: ["SURPLUS"] };
  },
  "a new mandate": (s) => s.setMandate(),
  "idle blocks": async (s) => {
    await s.mine(40);
  },
  "a stranger's gifts of tokens and coin": async (s) => {
    await give(s, wallet);
    await s.token(stranger, s.junk, "transfer", wallet, 1n);
    await s.declare(await s.send(stranger, wallet, "0x", coin));
    return { notes: ["SURPLUS"] };
  },
  "a stranger's transfer of nothing from the wallet and the Vault": async (s) => {
    for (const from of [wallet, s.vault]) await s.token(stranger, s.usdt, "transferFrom", from, stranger, 0n);
    await s.emitAs(s.usdt, [APPROVAL, word(wallet), word(stranger)], word(0n));
  },
  "a stranger's contract that emits transfers, approvals and entries": async (s) => {
    for (const signature of [TRANSFER, APPROVAL]) {
      await s.declare(await s.emitAs(NOWHERE, [signature, word(wallet), word(stranger)], word(units(5))));
    }
    await s.declare(await s.emitAs(NOWHERE, [TRANSFER, word(s.vault), word(stranger)], word(units(5))));
    await s.declare(await s.emitAs(NOWHERE, [WITHDRAWN, word(s.usdt), word(stranger)], word(units(5))));
    await s.declare(await s.emitAs(NOWHERE, [RECORDED, zeroHash], (await s.pay(1)).logs.at(-1)?.data ?? "0x"));
  },
  "a stranger's transfer event that names only one account": async (s) =>
    s.declare(await s.emitAs(NOWHERE, [TRANSFER, word(wallet)], word(1n))),
  "a stranger's copy of an entry under another subject, in the entry's block": async (s) => {
    await s.rpc("anvil_setCode", NOWHERE, emitter(2));
    const [payment, snapshot] = [encode(Covenant, "pay", await s.payment(1), "0x", "0x"), await s.rpc("evm_snapshot")];
    const { data = "0x" } = (await s.send(agent, s.covenant, payment)).logs.at(-1) ?? {};
    await s.rpc("evm_revert", snapshot);
    await s.together([agent, s.covenant, payment], [stranger, NOWHERE, concat([RECORDED, zeroHash, data])]);
  },
  "a stranger who relays a payment between two deposits": async (s) => {
    const payment = await s.payment(3);
    const signature = await agentKey.signTypedData(intentTypedData({ chainId: 31_337, covenant: s.covenant }, payment));
    await give(s, s.puppet, units(2));
    const deposit = { target: s.usdt, data: encode(StandInToken, "transfer", s.vault, units(1)) };
    const relay = { target: s.covenant, data: encode(Covenant, "pay", payment, signature, "0x") };
    await s.send(stranger, s.puppet, encode(Puppet, "run", [deposit, relay, deposit]));
  },
  "a stranger who submits the twin of a signed authorization, which the chain ignores": async (s) => {
    const [{ s: half, yParity, ...rest }] = (await authorization(s, s.puppet)).authorizationList;
    const twin = { ...rest, s: toHex(2n * HALF_ORDER + 1n - BigInt(half)), yParity: toHex(1 - Number(yParity)) };
    await s.declare(await s.send(stranger, stranger, "0x", { authorizationList: [twin] }));
  },
  "a stranger's gifts just before and after a commit, in its block": async (s) => {
    const gift = encode(StandInToken, "transfer", wallet, units(1));
    const intent = encode(Covenant, "trade", await s.tradeIntent(true), "0x");
    const [, commit] = await s.together(
      [stranger, s.usdt, gift],
      [wallet, s.covenant, intent],
      [stranger, s.usdt, gift],
    );
    await s.settle(commit?.entry as { commit: number }, await s.swap());
    return { notes: ["SURPLUS"] };
  },
  "a stranger's swap whose output goes to the wallet": async (s) => {
    await s.token(stranger, s.usdt, "approve", s.router, maxUint256);
    await s.declare(await s.token(stranger, s.usdt, "approve", owner, 1n));
    await s.send(stranger, s.router, s.swapCall());
    return { notes: ["SURPLUS"] };
  },
  "a stranger's contract on the route of the wallet's swap, which emits a transfer and an approval": async (s) => {
    await trustPuppet(s);
    await s.settle(await s.commit(), await s.send(wallet, s.puppet, await noisyRoute(s, wallet)));
    return { notes: ["UNKNOWN_TOKEN"] };
  },
  "a stranger's gift to a router, which refunds it to the wallet with its leftovers": async (s) => {
    await s.settle(await s.commit(), await refundedSwap(s), { amountIn: units(25) });
  },
  "a stranger's gift of stock to a router, which passes it to the wallet in a trade from the Vault": async (s) => {
    await s.token(stranger, s.nvda, "transfer", s.router, 1n);
    const calls = [s.swapCall({ recipient: s.vault }), encode(Router, "sweepToken", s.nvda, 0n, wallet)];
    const routerCall = encode(Router, "multicall", calls);
    await s.call(agent, "trade", { ...(await s.tradeIntent(false)), routerCall }, "0x");
  },
  "a declared revocation of an NFT, and of a whole collection": async (s) => {
    await s.declare(await approveAll(s, stranger, false));
    await s.rpc("anvil_setCode", vendor, emitterOfArguments(4));
    const revocation = [APPROVAL, word(wallet), word(0n), word(7n)];
    await s.declare(
      await s.send(wallet, vendor, concat([toFunctionSelector("approve(address,uint256)"), ...revocation])),
    );
  },
  "a stranger's solvency check": (s) => s.call(stranger, "checkSolvency", s.usdt),
  "a stranger who submits authorizations of the wallet's that do not apply": async (s) => {
    await s.declare(await s.send(stranger, stranger, "0x", await authorization(s, s.puppet, 5)));
    await s.declare(await s.send(stranger, stranger, "0x", await authorization(s, s.puppet, 0, 56)));
  },
};

/** Harmless too, but the record does not name these transactions, so they must be searched for. */
export const UNDECLARED: Record<string, AuditCase> = {
  "an approval of a router": (s) => s.token(wallet, s.junk, "approve", s.router, maxUint256),
  "an empty send to itself": (s) => s.send(wallet, wallet, "0x", coin),
  "a transaction that failed": async (s) => s.mined(await s.broadcast(wallet, s.usdt, "0x12345678")),
  "a payment under the wallet's own grant": (s) => s.pay(2, wallet),
  "a swap settled with the wrong block": async (s) => {
    await s.settle(await s.commit(), await s.swap(), { swapBlock: 1n });
    return { notes: ["WRONG_BLOCK"] };
  },
  "a swap that refunds some input, settled in full": async (s) => {
    await trustPuppet(s);
    const commit = await s.commit();
    const swap = await puppetSwap(s, wallet, units(25), [s.usdt, "transfer", wallet, units(1)]);
    await s.settle(commit, swap, { amountIn: units(25) });
  },
  "a swap that refunds some input, settled on balance": async (s) => {
    await trustPuppet(s);
    await s.settle(await s.commit(), await puppetSwap(s, wallet, units(25), [s.usdt, "transfer", wallet, units(1)]));
  },
  "a keeper's fill, with a stranger's contract on its route": async (s) => {
    await trustPuppet(s);
    await s.settle(await s.commit(), await s.send(stranger, s.puppet, await noisyRoute(s, wallet)));
  },
  "a trade from the Vault under the wallet's own grant, with a stranger's contract on its route": async (s) => {
    const intent = { ...(await s.tradeIntent(false)), header: await s.header(wallet), router: s.puppet };
    await s.declare(await s.call(wallet, "trade", { ...intent, routerCall: await noisyRoute(s, s.vault) }, "0x"));
  },
  "a fill at exactly the minimum, relayed by the router's keeper": async (s) => {
    await trustPuppet(s);
    await s.settle(await s.commit({ minOut: units(0.25) }), await puppetSwap(s, stranger, units(25)));
  },
};
