import { type Address, concat, zeroAddress, zeroHash } from "viem";
import { APPROVAL } from "../../../src/audit/movements.ts";
import { GRACE } from "../../../src/audit/swaps.ts";
import { Covenant } from "../../../src/chain/generated/Covenant.ts";
import { Puppet } from "../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../src/chain/generated/StandInToken.ts";
import { agent, emitter, encode, vendor, owner, spare, stranger, units, wallet } from "../stage.ts";
import {
  type Act,
  approveAll,
  authorization,
  trustPuppet,
  cancel,
  classify,
  coin,
  enrol,
  found,
  give,
  noisyRoute,
  passTo,
  pull,
  puppetSwap,
  refundedSwap,
  word,
} from "./moves.ts";

const pullInVaultSwap =
  (from: Address, token: "usdt" | "nvda"): Act =>
  async (s) => {
    await trustPuppet(s, s[token]);
    await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.25));
    const routerCall = encode(Puppet, "run", [
      { target: s[token], data: encode(StandInToken, "transferFrom", wallet, s.puppet, units(25)) },
      { target: s.nvda, data: encode(StandInToken, "transfer", s.vault, units(0.25)) },
    ]);
    const intent = { ...(await s.tradeIntent(false)), header: await s.header(from), router: s.puppet, routerCall };
    return found("UNEXPLAINED_OUTFLOW", await s.call(from, "trade", intent, "0x"));
  };

/** Acts whose verdict depends on what comes before or after, so each is a history of its own. */
export const ALONE: Record<string, Act> = {
  "nothing at all": async () => {},
  "a swap that is not yet settled, in the last second of its grace": async (s) => {
    const commit = await s.commit();
    await s.swap();
    await passTo(s, commit.expiresAt + GRACE - 1);
    return { notes: ["UNSETTLED"] };
  },
  "a swap that is still unsettled an hour after its commit expired": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap()];
    await passTo(s, commit.expiresAt + GRACE);
    return found("UNMATCHED_TRADE", swap);
  },
  "two swaps on one commit": async (s) => {
    await s.commit();
    await s.swap();
    return found("UNMATCHED_TRADE", await s.swap());
  },
  "a second swap on a commit that is settled": async (s) => {
    await s.walletTrade();
    return found("UNMATCHED_TRADE", await s.swap());
  },
  "an unsettled swap of more than its commit": async (s) => {
    await s.commit();
    return found("UNMATCHED_TRADE", await s.swap({ amountIn: units(26) }));
  },
  "two unsettled swaps that fit two commits only one way round": async (s) => {
    await cancel(s, await s.commit({ amountIn: units(25.1), minOut: units(0.247) }));
    await s.commit();
    await s.swap();
    await s.swap({ amountIn: units(25.1) });
    return { notes: ["UNSETTLED"] };
  },
  "three unsettled swaps on two commits": async (s) => {
    await cancel(s, await s.commit());
    await s.commit();
    await s.swap();
    await s.swap();
    return found("UNMATCHED_TRADE", await s.swap());
  },
  "a commit from before a release, swapped and settled after it": async (s) => {
    const commit = await s.commit();
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.settle(commit, await s.swap());
  },
  "a pull while a commit is open": async (s) => {
    await s.commit();
    return found("UNEXPLAINED_OUTFLOW", await pull(s));
  },
  "a pull of stock, between trades from the Vault": async (s) => {
    const pulled = await pull(s, s.nvda, 1n);
    await s.vaultTrade();
    await s.token(stranger, s.nvda, "transfer", wallet, 1n);
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
  "a pull between a swap and its settle, made up afterwards": async (s) => {
    const [commit, swap, pulled] = [await s.commit(), await s.swap(), await pull(s)];
    await s.settle(commit, swap);
    await give(s, wallet);
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
  "a pull that a gift makes up": async (s) => {
    const pulled = await pull(s);
    await give(s, wallet);
    await s.mine(140);
    return { onlyFull: [["UNEXPLAINED_OUTFLOW", pulled.hash]] };
  },
  "a pull that a gift makes up, in the newest blocks": async (s) => {
    const pulled = await pull(s);
    await give(s, wallet);
    return { onlyFull: [["UNEXPLAINED_OUTFLOW", pulled.hash]] };
  },
  "a pull before a new mandate, made up after it": async (s) => {
    const pulled = await pull(s);
    await s.setMandate();
    await give(s, wallet);
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
  "a pull of stock before a settle, made up afterwards": async (s) => {
    const [commit, swap, pulled] = [await s.commit(), await s.swap(), await pull(s, s.nvda, 1n)];
    await s.settle(commit, swap);
    await s.token(stranger, s.nvda, "transfer", wallet, 1n);
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
  "a pull of a token just after it is listed": async (s) => {
    await classify(s, s.junk, "stablecoin");
    await s.setMandate({}, [s.usdt, s.junk]);
    return found("UNEXPLAINED_OUTFLOW", await pull(s, s.junk));
  },
  "a pull by the router in a swap from the Vault": pullInVaultSwap(agent, "usdt"),
  "the same, sent by the wallet itself": pullInVaultSwap(wallet, "usdt"),
  "the same, of the stock that the Vault buys": pullInVaultSwap(wallet, "nvda"),
  "an unsettled swap that a router refunds in full": async (s) => {
    await s.commit();
    await refundedSwap(s);
    return { notes: ["UNSETTLED"] };
  },
  "the same with no commit": async (s) => found("UNMATCHED_TRADE", await refundedSwap(s)),
  "an unsettled swap with a stranger's contract on its route": async (s) => {
    await trustPuppet(s);
    await s.commit();
    await s.send(wallet, s.puppet, await noisyRoute(s, wallet));
    return { notes: ["UNSETTLED"] };
  },
  "a committed swap that also takes a listed token, which the wallet has never called": async (s) => {
    await classify(s, s.junk, "stablecoin");
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.token(wallet, s.junk, "approve", s.puppet, 1n);
    await enrol(s, wallet);
    await trustPuppet(s);
    const commit = await s.commit();
    const swap = await puppetSwap(s, wallet, units(25), [s.junk, "transferFrom", wallet, stranger, 1n]);
    await s.settle(commit, swap);
    return found("UNEXPLAINED_OUTFLOW", swap);
  },
  "a former wallet's settle of a transaction that also empties its successor": async (s) => {
    await trustPuppet(s);
    await give(s, spare);
    await s.token(spare, s.usdt, "approve", s.puppet, units(7));
    const commit = await s.commit();
    await enrol(s, spare);
    const swap = await puppetSwap(s, spare, units(25), [s.usdt, "transferFrom", spare, stranger, units(7)]);
    await s.settle(commit, swap);
    return found("UNMATCHED_TRADE", swap);
  },
  "a transfer of coin before a release, and then a spent authorization of the same nonce": async (s) => {
    const signed = await authorization(s, zeroAddress);
    const sent = await s.send(wallet, stranger, "0x", coin);
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.declare(await s.send(stranger, stranger, "0x", signed));
    return found("UNEXPLAINED_OUTFLOW", sent);
  },
  "a stranger who attaches to a gift an authorization that the wallet has spent": async (s) => {
    const signed = await authorization(s, s.puppet);
    await s.send(wallet, wallet, "0x");
    await s.send(stranger, s.usdt, encode(StandInToken, "transfer", wallet, 1n), signed);
  },
  "a token that a council lists and deposits in one transaction": async (s) => {
    await classify(s, s.junk, "stablecoin");
    await s.call(owner, "proposeGovernor", s.puppet);
    await s.token(stranger, s.junk, "transfer", s.puppet, units(5));
    const calls = [
      { target: s.covenant, data: encode(Covenant, "acceptGovernor") },
      { target: s.covenant, data: encode(Covenant, "setMandate", await s.mandate({}, [s.usdt, s.junk])) },
      { target: s.junk, data: encode(StandInToken, "transfer", s.vault, units(5)) },
    ];
    await s.send(owner, s.puppet, encode(Puppet, "run", calls));
  },
  "a pull of a token that is declassified across an enrolment": async (s) => {
    await classify(s, s.nvda, "none");
    await enrol(s, wallet);
    const pulled = await pull(s, s.nvda);
    await classify(s, s.nvda, "stock");
    return { onlyFull: [["UNEXPLAINED_OUTFLOW", pulled.hash]] };
  },
  "an approval of a router that was delisted after the commit, before the settle": async (s) => {
    await s.commit();
    await s.setMandate({ routers: [s.puppet] });
    await s.token(wallet, s.usdt, "approve", s.router, units(25));
    await s.swap();
    return { notes: ["UNSETTLED"] };
  },
  "a seizure that is latched, and then made up": async (s) => {
    const seized = await s.token(owner, s.usdt, "seize", s.vault, 1n);
    await s.call(stranger, "checkSolvency", s.usdt);
    await give(s, s.vault);
    return found("UNEXPLAINED_OUTFLOW", seized);
  },
  "a seizure that is cleared, and a second of a booked deposit": async (s) => {
    const first = await s.token(owner, s.usdt, "seize", s.vault, units(7));
    await s.call(owner, "clearDeficit", s.usdt);
    await give(s, s.vault);
    await s.call(stranger, "checkSolvency", s.usdt);
    const second = await s.token(owner, s.usdt, "seize", s.vault, units(7));
    return { findings: [first, second].map(({ hash }) => ["UNEXPLAINED_OUTFLOW", hash]) };
  },
  "a settle by a wallet whose successor holds less": async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap()];
    await enrol(s, spare);
    await s.settle(commit, swap);
  },
  "a released wallet that takes code, which makes an entry": async (s) => {
    await s.declare(await s.call(owner, "enrolWallet", zeroAddress));
    await s.send(stranger, stranger, "0x", await authorization(s, s.puppet));
    await s.send(
      stranger,
      wallet,
      encode(Puppet, "run", [{ target: s.covenant, data: encode(Covenant, "declare", zeroHash, 0n) }]),
    );
  },
  "a token that is declassified over a release, and listed again": async (s) => {
    await s.setMandate({}, [s.usdt]);
    await classify(s, s.nvda, "none");
    await s.call(owner, "enrolWallet", zeroAddress);
    await classify(s, s.nvda, "stock");
    await s.setMandate();
    return { notes: ["UNREAD_TOKEN"] };
  },
  "a pull of a token that the owner declassifies before a release": async (s) => {
    const pulled = await pull(s, s.nvda);
    await classify(s, s.nvda, "none");
    await s.call(owner, "enrolWallet", zeroAddress);
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
  "a pull of a token that was declassified only while the wallet enrolled": async (s) => {
    await classify(s, s.nvda, "none");
    await enrol(s, wallet);
    await classify(s, s.nvda, "stock");
    return found("UNEXPLAINED_OUTFLOW", await pull(s, s.nvda));
  },
  "code from before an enrolment, which the wallet sheds as it accepts": async (s) => {
    await s.declare(await s.call(owner, "enrolWallet", zeroAddress));
    await s.declare(await s.send(stranger, stranger, "0x", await authorization(s, s.puppet)));
    await s.call(owner, "enrolWallet", wallet);
    await s.send(wallet, s.covenant, encode(Covenant, "acceptEnrolment"), await authorization(s, zeroAddress, 1));
  },
  "code that is taken after an enrolment, used, and kept past a release": async (s) => {
    const given = await s.send(stranger, stranger, "0x", await authorization(s, s.puppet));
    const transfer = { target: s.junk, data: encode(StandInToken, "transfer", stranger, 1n) };
    await s.send(stranger, wallet, encode(Puppet, "run", [transfer]));
    await s.call(owner, "enrolWallet", zeroAddress);
    return found("WALLET_HAS_CODE", given);
  },
  "a swap by a new wallet that fits its predecessor's commit": async (s) => {
    await give(s, spare, units(25));
    await s.token(spare, s.usdt, "approve", s.router, units(25));
    await s.commit();
    await enrol(s, spare);
    return found("UNMATCHED_TRADE", await s.send(spare, s.router, s.swapCall({ recipient: spare })));
  },
  "a pull of a token that was classified when the wallet was enrolled": async (s) => {
    await classify(s, s.junk, "stablecoin");
    await enrol(s, wallet);
    return found("UNEXPLAINED_OUTFLOW", await pull(s, s.junk));
  },
  "approvals of a delisted router, of which only one is for a commit's swap": async (s) => {
    const approve = (spender = s.router) => s.token(wallet, s.usdt, "approve", spender, units(99));
    await s.setMandate({ routers: [s.puppet] });
    const before = await approve();
    await s.setMandate();
    const commit = await s.commit();
    await s.setMandate({ routers: [s.puppet] });
    await approve();
    const other = await approve(stranger);
    await s.settle(commit, await s.swap());
    const after = await approve();
    return { findings: [before, other, after].map(({ hash }) => ["UNKNOWN_APPROVAL", hash]) };
  },
  "an approval of a delisted router, under commits that are settled late or never": async (s) => {
    await cancel(s, await s.commit());
    const commit = await s.commit();
    await s.setMandate({ routers: [s.puppet] });
    const sent = await s.token(wallet, s.usdt, "approve", s.router, 1n);
    await s.at(commit.expiresAt + GRACE);
    await s.settle(commit, sent, { swapTx: zeroHash });
    return found("UNKNOWN_APPROVAL", sent);
  },
  "a pull of an unlisted token between two settles that name it": async (s) => {
    const [commit, paid] = [await s.commit(), await s.pay(1)];
    await s.settle(commit, paid, { swapTx: zeroHash, tokenIn: s.junk });
    await pull(s, s.junk);
    await s.settle(commit, paid, { swapTx: zeroHash, tokenIn: s.junk });
  },
  "a permit": async (s) => {
    const { hash } = await s.emitAs(s.usdt, [APPROVAL, word(wallet), word(stranger)], word(1n));
    return { onlyFull: [["UNKNOWN_APPROVAL", hash]] };
  },
  "a pull of a token that was never listed": (s) => pull(s, s.junk),
  "a pull of a token that is then delisted": async (s) => {
    const pulled = await pull(s, s.nvda);
    await s.setMandate({}, [s.usdt]);
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
  "a pull of a token before it is listed, after a settle has named it": async (s) => {
    await s.settle(await s.commit(), await s.pay(1), { swapTx: zeroHash, tokenIn: s.junk });
    await s.declare(await pull(s, s.junk));
    await classify(s, s.junk, "stablecoin");
    await s.setMandate({}, [s.usdt, s.junk]);
  },
  "a seizure of a deposit that the Vault had booked": async (s) => {
    await give(s, s.vault);
    await s.call(stranger, "checkSolvency", s.usdt);
    return found("UNEXPLAINED_OUTFLOW", await s.token(owner, s.usdt, "seize", s.vault, units(7)));
  },
  "a seizure of stock that the Vault bought": async (s) => {
    await s.vaultTrade();
    const seized = await s.token(owner, s.nvda, "seize", s.vault, 1n);
    await s.call(owner, "clearDeficit", s.nvda);
    return found("UNEXPLAINED_OUTFLOW", seized);
  },
  "an approval of a router that has been delisted": async (s) => {
    await s.setMandate({ routers: [s.router] });
    const sent = await s.token(wallet, s.usdt, "approve", s.puppet, 1n);
    await s.setMandate();
    return found("UNKNOWN_APPROVAL", sent);
  },
  "a swap through a router that was delisted after the commit": async (s) => {
    const commit = await s.commit();
    await s.setMandate({ routers: [s.puppet] });
    await s.settle(commit, await s.swap());
  },
  "the same, in a token that announces what is left of an allowance as it is used": async (s) => {
    await trustPuppet(s);
    await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.25));
    await approveAll(s, stranger, false);
    await s.rpc("anvil_setCode", vendor, emitter(3));
    const commit = await s.commit();
    await s.setMandate({ routers: [s.router] });
    const calls = [
      { target: s.usdt, data: encode(StandInToken, "transferFrom", wallet, s.puppet, units(25)) },
      { target: vendor, data: concat([APPROVAL, word(wallet), word(s.puppet), word(1n)]) },
      { target: s.nvda, data: encode(StandInToken, "transfer", wallet, units(0.25)) },
    ];
    await s.settle(commit, await s.send(wallet, s.puppet, encode(Puppet, "run", calls)));
  },
  "code that the wallet gives itself in a failing call to the Covenant": async (s) => {
    const more = await authorization(s, s.puppet, 1);
    return found("WALLET_HAS_CODE", await s.mined(await s.broadcast(wallet, s.covenant, "0x12345678", more)));
  },
  "code at the wallet's address": async (s) => {
    await s.rpc("anvil_setCode", wallet, "0x00");
    await s.mine();
    return found("WALLET_HAS_CODE", {});
  },
  "a wallet that does as it likes after its release": async (s) => {
    await s.walletTrade();
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.declare(await s.swap());
    await s.send(wallet, stranger, "0x", coin);
  },
  "a wallet that is silent after its release": async (s) => {
    await enrol(s, spare);
    await s.mine(3);
  },
  "a wallet that does as it likes between two enrolments": async (s) => {
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.swap();
    await enrol(s, wallet);
    await s.walletTrade();
  },
  "a transfer of coin just before a release": async (s) => {
    const sent = await s.send(wallet, stranger, "0x", coin);
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.swap();
    return found("UNEXPLAINED_OUTFLOW", sent);
  },
  "a pull just before a release": async (s) => {
    const pulled = await pull(s);
    await s.call(owner, "enrolWallet", zeroAddress);
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
};
