// What only version 2 of the contracts can do: several entries in one transaction, budgets, conditions and rescues.
import { type Address, type Hex, numberToHex, zeroAddress, zeroHash } from "viem";
import { Covenant } from "../../../../src/chain/generated/Covenant.ts";
import { Puppet } from "../../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../../src/chain/generated/StandInToken.ts";
import { intentTypedData, isPayment, type Payment, type Trade } from "../../../../src/core/intent.ts";
import {
  agent,
  agentKey,
  encode,
  guardian,
  micro,
  owner,
  type Sent,
  type Stage,
  stranger,
  units,
  vendor,
  wallet,
} from "../stage.ts";
import { type AuditCase, found, give, sale, trustPuppet } from "./moves.ts";

const ROOM = { gas: numberToHex(10_000_000) };

async function relayed(s: Stage, intent: Payment | Trade): Promise<{ data: Hex; gas: number }> {
  const signature = await agentKey.signTypedData(intentTypedData({ chainId: 31_337, covenant: s.covenant }, intent));
  const data = isPayment(intent)
    ? encode(Covenant, "pay", intent, signature, "0x")
    : encode(Covenant, "trade", intent, signature);
  return { data, gas: 1_500_000 };
}

/** Throws unless exactly `recorded` of the intents are. */
async function relay(s: Stage, from: Address, recorded: number, ...intents: (Payment | Trade)[]): Promise<Sent> {
  const batch = await Promise.all(intents.map((intent) => relayed(s, intent)));
  const sent = await s.send(from, s.covenant, encode(Covenant, "relay", batch), ROOM);
  const entries = sent.logs.filter(({ address }) => address === s.covenant).length;
  if (entries !== recorded) throw new Error(`The batch made ${entries} entries, not ${recorded}.`);
  return sent;
}

const multicall = (s: Stage, from: Address, ...calls: [string, ...unknown[]][]): Promise<Sent> =>
  s.send(
    from,
    s.covenant,
    encode(
      Covenant,
      "multicall",
      calls.map((call) => encode(Covenant, ...call)),
    ),
    ROOM,
  );

/** Each is a history of its own. */
export const BATCHES: Record<string, AuditCase> = {
  "a batch of payments and trades": async (s) =>
    relay(
      s,
      stranger,
      4,
      await s.payment(1),
      await s.tradeIntent(false),
      await s.payment(2, agent, [vendor, guardian]),
      await s.tradeIntent(false, sale(s)),
    ),
  "a batch that skips a denied payment, a swap that fails and a second copy": async (s) => {
    const [first, failing] = [await s.payment(1), await s.tradeIntent(false, { recipient: stranger })];
    return relay(s, stranger, 2, first, await s.payment(500), failing, first, await s.payment(2));
  },
  "a batch that the wallet relays": async (s) => relay(s, wallet, 2, await s.payment(1), await s.tradeIntent(false)),
  "a batch in which a router pulls from the wallet": async (s) => {
    await trustPuppet(s);
    await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.25));
    const routerCall = encode(Puppet, "run", [
      { target: s.usdt, data: encode(StandInToken, "transferFrom", wallet, s.puppet, units(25)) },
      { target: s.nvda, data: encode(StandInToken, "transfer", s.vault, units(0.25)) },
    ]);
    const pulling = { ...(await s.tradeIntent(false)), router: s.puppet, routerCall };
    return found("UNEXPLAINED_OUTFLOW", await relay(s, wallet, 2, await s.payment(1), pulling));
  },
  "an agent's allowed and denied payments in one transaction": async (s) =>
    multicall(
      s,
      agent,
      ["pay", await s.payment(1), "0x", "0x"],
      ["pay", await s.payment(500), "0x", "0x"],
      ["pay", await s.payment(2), "0x", "0x"],
    ),
  "a wallet that settles and commits in one transaction": async (s) => {
    const [{ commit }, swap] = [await s.commit(), await s.swap()];
    await multicall(s, wallet, ["settle", s.settlement(commit, swap)], ["trade", await s.tradeIntent(true), "0x"]);
    await s.settle({ commit: commit + 1 }, await s.swap());
  },
  "a wallet that commits and settles in one transaction, and then swaps": async (s) => {
    const nothing = s.settlement(1, await s.pay(1), { swapTx: zeroHash, swapBlock: 0n });
    await multicall(s, wallet, ["trade", await s.tradeIntent(true), "0x"], ["settle", nothing]);
    const swap = await s.swap();
    await s.settle({ commit: 1 }, swap);
    return found("TRADE_AFTER_SETTLE", swap);
  },
  "a rescue by the wallet, and one between two payments": async (s) => {
    await give(s, s.covenant);
    await s.call(wallet, "rescue", s.usdt);
    await give(s, s.covenant);
    await multicall(
      s,
      agent,
      ["pay", await s.payment(1), "0x", "0x"],
      ["rescue", s.usdt],
      ["pay", await s.payment(2), "0x", "0x"],
    );
    return { notes: ["SURPLUS"] };
  },
  "a wallet that sends its tokens to the Covenant, and rescues them": async (s) => {
    const sent = await s.token(wallet, s.usdt, "transfer", s.covenant, units(7));
    await s.call(wallet, "rescue", s.usdt);
    return found("UNEXPLAINED_OUTFLOW", sent);
  },
  "a wallet that delegates, edits and rotates": async (s) => {
    const terms = {
      key: vendor,
      budget: micro(5),
      perAction: micro(5),
      expiry: 0,
      rights: 9,
      payees: [],
      tokens: [s.usdt],
    };
    await multicall(
      s,
      wallet,
      ["issueGrantWithBudgets", 2, terms, []],
      ["editGrant", 3, { ...terms, budget: micro(4) }, []],
    );
    await s.call(wallet, "rotateGrant", 3, stranger);
  },
  "free sales from the Vault and the wallet, once a budget is spent": async (s) => {
    await s.setConditions({ sales: "free" });
    await s.call(owner, "setBudgets", [
      { slice: 0, account: zeroAddress, period: 2, amount: micro(25), spent: 0n, endsAt: 0 },
    ]);
    await s.vaultTrade();
    await s.pay(1);
    await s.vaultTrade(sale(s));
    await s.walletTrade(sale(s));
  },
};
