import { type Address, concat, toFunctionSelector, zeroAddress } from "viem";
import { APPROVAL, TRANSFER } from "../../../../src/audit/reconcile/movements.ts";
import { GRACE } from "../../../../src/audit/reconcile/swaps.ts";
import { Puppet } from "../../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../../src/chain/generated/StandInToken.ts";
import { compareAddresses } from "../../../../src/core/address.ts";
import { emitter, type Sent, type Stage, encode, vendor, owner, spare, stranger, units, wallet } from "../stage.ts";
import {
  type AuditCase,
  approveAll,
  byCouncil,
  callVendor,
  trustPuppet,
  cancel,
  classify,
  coin,
  enrol,
  found,
  passTo,
  permitToken,
  puppetSwap,
  refundedSwap,
  word,
} from "./moves.ts";

const approveAtVendor = (s: Stage, amount: bigint) =>
  callVendor(s, "approve(address,uint256)", [APPROVAL, word(wallet), word(s.router), word(amount)]);

/** A settled swap through the puppet, in which the vendor's token says that it left the wallet, or something else. */
async function swapPastVendor(
  s: Stage,
  says = [TRANSFER, word(wallet), word(stranger)],
  onceCommitted?: () => Promise<unknown>,
): Promise<Sent> {
  await trustPuppet(s);
  await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.25));
  await s.rpc("anvil_setCode", vendor, emitter(3));
  const commit = await s.commit();
  await onceCommitted?.();
  const calls = [
    { target: s.usdt, data: encode(StandInToken, "transferFrom", wallet, s.puppet, units(25)) },
    { target: vendor, data: concat([...says, word(1n)]) },
    { target: s.nvda, data: encode(StandInToken, "transfer", wallet, units(0.25)) },
  ];
  const swap = await s.send(wallet, s.puppet, encode(Puppet, "run", calls));
  await s.settle(commit, swap);
  return swap;
}

/** In one transaction, a council replaces the routers and then submits the wallet's permit for the stranger. */
async function permitAfterListing(s: Stage, before: Address[], after: Address[]): Promise<Sent> {
  const [data, tokens] = [await permitToken(s), [s.usdt, s.junk]];
  await s.setMandate({ routers: before }, tokens);
  const calls = [...(await byCouncil(s, { routers: after }, tokens)), { target: s.junk, data }];
  return s.send(owner, s.puppet, encode(Puppet, "run", calls));
}

/** Histories of their own, about who may spend the wallet's tokens, and which tokens are believed. */
export const ALLOWANCES: Record<string, AuditCase> = {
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
  "an approval of a router that was delisted after the commit, before the settle": async (s) => {
    await s.commit();
    await s.setMandate({ routers: [s.puppet] });
    await s.token(wallet, s.usdt, "approve", s.router, units(25));
    await s.swap();
    return { notes: ["UNSETTLED"] };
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
  "a permit": async (s) => {
    const { hash } = await s.emitAs(s.usdt, [APPROVAL, word(wallet), word(stranger)], word(1n));
    return { onlyFull: [["UNKNOWN_APPROVAL", hash]] };
  },
  "a permit for a router that is listed earlier in its transaction": (s) =>
    permitAfterListing(s, [s.router], [stranger]),
  "a permit for a router that is delisted earlier in its transaction": async (s) => {
    const { hash } = await permitAfterListing(s, [stranger], [s.router]);
    return { onlyFull: [["UNKNOWN_APPROVAL", hash]] };
  },
  "an approval and a swap at another router than the commit's, which was delisted after it": async (s) => {
    const commit = await s.commit();
    await s.setMandate({ routers: [s.router] });
    await trustPuppet(s);
    await s.settle(commit, await puppetSwap(s, wallet, units(25)));
  },
  "a refunded swap at a router that was delisted after the commit, before the settle": async (s) => {
    await s.commit();
    await s.setMandate({ routers: [s.puppet] });
    await refundedSwap(s);
    return { notes: ["UNSETTLED"] };
  },
  "a transfer of coin to an address that is a router by the time of an open commit": async (s) => {
    const sent = await s.send(wallet, stranger, "0x", coin);
    await s.setMandate({ routers: [s.router, stranger].toSorted(compareAddresses) });
    await s.commit();
    return found("UNEXPLAINED_OUTFLOW", sent);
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
    await approveAtVendor(s, 1n);
    await swapPastVendor(s, [APPROVAL, word(wallet), word(s.puppet)], () => s.setMandate({ routers: [s.router] }));
  },
  "approvals of a delisted router, in a commit's last second and in the next": async (s) => {
    const commit = await s.commit();
    await s.setMandate({ routers: [s.puppet] });
    await s.at(commit.expiresAt - 1);
    await s.token(wallet, s.usdt, "approve", s.router, 1n);
    return found("UNKNOWN_APPROVAL", await s.token(wallet, s.usdt, "approve", s.router, 2n));
  },
  "an approval of a delisted router, for a commit that is then given up": async (s) => {
    const commit = await s.commit();
    await s.setMandate({ routers: [s.puppet] });
    for (const amount of [units(25), 0n]) await s.token(wallet, s.usdt, "approve", s.router, amount);
    await cancel(s, commit);
    await passTo(s, commit.expiresAt + GRACE);
  },
  "approvals of a delisted router, of another token than the commit's and by another wallet": async (s) => {
    await s.commit();
    await s.setMandate({ routers: [s.puppet] });
    const ofStock = await s.token(wallet, s.nvda, "approve", s.router, 1n);
    await enrol(s, spare);
    const bySuccessor = await s.token(spare, s.usdt, "approve", s.router, 1n);
    return { findings: [ofStock, bySuccessor].map(({ hash }) => ["UNKNOWN_APPROVAL", hash]) };
  },
  "a contract on a swap's route that the wallet has only taken allowances back from, or failed to call": async (s) => {
    await approveAll(s, stranger, false);
    await approveAtVendor(s, 0n);
    await s.rpc("anvil_setCode", vendor, "0xfe");
    await s.mined(await s.broadcast(wallet, vendor, "0x12345678"));
    await swapPastVendor(s);
    return { notes: ["UNKNOWN_TOKEN"] };
  },
  "the same, once the wallet has approved a router there": async (s) => {
    await approveAtVendor(s, 1n);
    return found("UNEXPLAINED_OUTFLOW", await swapPastVendor(s));
  },
  "the same, once the wallet has called it in another way": async (s) => {
    const called = await s.send(wallet, vendor, "0x12345678");
    const swap = await swapPastVendor(s);
    return {
      findings: [
        ["UNEXPLAINED_TRANSACTION", called.hash],
        ["UNEXPLAINED_OUTFLOW", swap.hash],
      ],
    };
  },
  "the same, where the wallet approved it only between two enrolments": async (s) => {
    await enrol(s, spare);
    await s.declare(await approveAtVendor(s, 1n));
    await enrol(s, wallet);
    await swapPastVendor(s);
    return { notes: ["UNKNOWN_TOKEN"] };
  },
  "the same, where it declares that approval once it is enrolled again": async (s) => {
    await enrol(s, spare);
    const approved = await approveAtVendor(s, 1n);
    await enrol(s, wallet);
    await s.declare(approved);
    await swapPastVendor(s);
    return { notes: ["UNKNOWN_TOKEN"] };
  },
  "a call that is named as a collection's approval, and announces none": async (s) =>
    found(
      "UNEXPLAINED_TRANSACTION",
      await s.send(wallet, vendor, toFunctionSelector("setApprovalForAll(address,bool)")),
    ),
};
