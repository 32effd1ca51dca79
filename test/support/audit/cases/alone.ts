import { type Address, zeroHash } from "viem";
import { GRACE } from "../../../../src/audit/reconcile/swaps.ts";
import { Puppet } from "../../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../../src/chain/generated/StandInToken.ts";
import { agent, encode, owner, stranger, units, wallet } from "../stage.ts";
import {
  type AuditCase,
  trustPuppet,
  cancel,
  classify,
  found,
  give,
  noisyRoute,
  passTo,
  pull,
  puppetSwap,
  refundedSwap,
} from "./moves.ts";

const pullInVaultSwap =
  (from: Address, token: "usdt" | "nvda"): AuditCase =>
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
export const ALONE: Record<string, AuditCase> = {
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
  "a pull of an unlisted token between two settles that name it": async (s) => {
    const [commit, paid] = [await s.commit(), await s.pay(1)];
    await s.settle(commit, paid, { swapTx: zeroHash, tokenIn: s.junk });
    await pull(s, s.junk);
    await s.settle(commit, paid, { swapTx: zeroHash, tokenIn: s.junk });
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
  "a call of an unlisted contract that takes a token and gives it back": async (s) => {
    await trustPuppet(s);
    await s.setMandate({ routers: [s.router] });
    const sent = await s.viaPuppet(
      wallet,
      [s.usdt, "transferFrom", wallet, s.puppet, 1n],
      [s.usdt, "transfer", wallet, 1n],
    );
    return found("UNEXPLAINED_TRANSACTION", sent);
  },
  "a swap that borrows some of the wallet's stock, and returns it": async (s) => {
    for (const token of [s.usdt, s.nvda]) await trustPuppet(s, token);
    const commit = await s.commit();
    const swap = await puppetSwap(
      s,
      wallet,
      units(25),
      [s.nvda, "transferFrom", wallet, s.puppet, units(1)],
      [s.nvda, "transfer", wallet, units(1)],
    );
    await s.settle(commit, swap);
  },
  "the same, and keeps it": async (s) => {
    for (const token of [s.usdt, s.nvda]) await trustPuppet(s, token);
    const commit = await s.commit();
    const swap = await puppetSwap(s, wallet, units(25), [s.nvda, "transferFrom", wallet, s.puppet, units(1)]);
    await s.settle(commit, swap, { tokenIn: s.usdt, tokenOut: s.nvda, amountIn: units(25), amountOut: units(0.25) });
    return {
      findings: [
        ["FILL_BELOW_MINIMUM", swap.hash],
        ["UNEXPLAINED_OUTFLOW", swap.hash],
      ],
    };
  },
};
