import { type Hex, zeroAddress, zeroHash } from "viem";
import { APPROVAL } from "../../../../src/audit/reconcile/movements.ts";
import { Covenant } from "../../../../src/chain/generated/Covenant.ts";
import { Puppet } from "../../../../src/chain/generated/Puppet.ts";
import { StandInToken } from "../../../../src/chain/generated/StandInToken.ts";
import { type Sent, type Stage, encode, owner, spare, stranger, units, wallet } from "../stage.ts";
import {
  type AuditCase,
  authorization,
  byCouncil,
  trustPuppet,
  classify,
  coin,
  enrol,
  found,
  give,
  permitBeforeRelease,
  permitToken,
  pull,
  puppetSwap,
  releaseByCouncil,
  word,
} from "./moves.ts";

/** The puppet becomes the council, lists the unlisted token and makes this call of it, all in one transaction. */
async function listJunkAnd(s: Stage, data: Hex): Promise<Sent> {
  const calls = [...(await byCouncil(s, {}, [s.usdt, s.junk])), { target: s.junk, data }];
  return s.send(owner, s.puppet, encode(Puppet, "run", calls));
}

/** Histories of their own, about where the watch on a wallet or a token starts and ends, and about a wallet's code. */
export const ENROLMENTS: Record<string, AuditCase> = {
  "a commit from before a release, swapped and settled after it": async (s) => {
    const commit = await s.commit();
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.settle(commit, await s.swap());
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
  "a pull of a token that is declassified across an enrolment": async (s) => {
    await classify(s, s.nvda, "none");
    await enrol(s, wallet);
    const pulled = await pull(s, s.nvda);
    await classify(s, s.nvda, "stock");
    return { onlyFull: [["UNEXPLAINED_OUTFLOW", pulled.hash]] };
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
  "a token that a council lists and deposits in one transaction": async (s) => {
    await classify(s, s.junk, "stablecoin");
    await s.token(stranger, s.junk, "transfer", s.puppet, units(5));
    await listJunkAnd(s, encode(StandInToken, "transfer", s.vault, units(5)));
  },
  "a token that a council lists and pulls in one transaction": async (s) => {
    await classify(s, s.junk, "stablecoin");
    await trustPuppet(s, s.junk);
    const pulled = await listJunkAnd(s, encode(StandInToken, "transferFrom", wallet, stranger, units(5)));
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
  "a committed swap in which a council lists a token, which is then pulled": async (s) => {
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.token(wallet, s.junk, "approve", s.puppet, units(5));
    await enrol(s, wallet);
    await classify(s, s.junk, "stablecoin");
    await trustPuppet(s);
    await s.token(stranger, s.nvda, "transfer", s.puppet, units(0.25));
    const calls = [
      ...(await byCouncil(s, {}, [s.usdt, s.nvda, s.junk])),
      { target: s.usdt, data: encode(StandInToken, "transferFrom", wallet, s.puppet, units(25)) },
      { target: s.nvda, data: encode(StandInToken, "transfer", wallet, units(0.25)) },
      { target: s.junk, data: encode(StandInToken, "transferFrom", wallet, stranger, units(5)) },
    ];
    const commit = await s.commit();
    const swap = await s.send(wallet, s.puppet, encode(Puppet, "run", calls));
    await s.settle(commit, swap);
    return found("UNEXPLAINED_OUTFLOW", swap);
  },
  "a pull from a successor, which the former wallet declares": async (s) => {
    await give(s, spare);
    await s.token(spare, s.usdt, "approve", s.puppet, units(7));
    await enrol(s, spare);
    const pulled = await s.viaPuppet(stranger, [s.usdt, "transferFrom", spare, stranger, units(7)]);
    await s.declare(pulled);
    return found("UNEXPLAINED_OUTFLOW", pulled);
  },
  "a permit that the enrolled wallet declares, and a former wallet before and after it": async (s) => {
    await enrol(s, spare);
    const sent = await s.emitAs(s.usdt, [APPROVAL, word(spare), word(stranger)], word(1n));
    for (const account of [wallet, spare, wallet])
      await s.call(account, "declare", sent.hash, BigInt(sent.blockNumber));
    return found("UNKNOWN_APPROVAL", sent);
  },
  "a wallet that a council releases and then sweeps, in one transaction": async (s) => {
    await trustPuppet(s);
    const calls = [
      ...(await releaseByCouncil(s)),
      { target: s.usdt, data: encode(StandInToken, "transferFrom", wallet, owner, units(5)) },
    ];
    await s.send(owner, s.puppet, encode(Puppet, "run", calls));
  },
  "a second acceptance that clears code, after a stranger's event in its block": async (s) => {
    await s.call(owner, "enrolWallet", wallet);
    await s.together(
      [stranger, s.junk, encode(StandInToken, "transfer", spare, 1n)],
      [wallet, s.covenant, encode(Covenant, "acceptEnrolment"), await authorization(s, zeroAddress, 1)],
    );
  },
  "a permit of a token that a council lists in the same transaction": async (s) => {
    const { hash } = await listJunkAnd(s, await permitToken(s));
    return { onlyFull: [["UNKNOWN_APPROVAL", hash]] };
  },
  "a permit just before a council's release, in one transaction, which the successor declares": async (s) => {
    const sent = await permitBeforeRelease(s, { target: s.covenant, data: encode(Covenant, "enrolWallet", spare) });
    await s.call(spare, "acceptEnrolment");
    await s.call(spare, "declare", sent.hash, BigInt(sent.blockNumber));
    return found("UNKNOWN_APPROVAL", sent);
  },
  "a transfer of coin before a release that carries a spent authorization of the same nonce": async (s) => {
    const signed = await authorization(s, zeroAddress);
    const sent = await s.send(wallet, stranger, "0x", coin);
    await s.declare(await s.send(owner, s.covenant, encode(Covenant, "enrolWallet", zeroAddress), signed));
    return found("UNEXPLAINED_OUTFLOW", sent);
  },
  "the same, where a successor's acceptance carries it": async (s) => {
    const signed = await authorization(s, zeroAddress);
    const sent = await s.send(wallet, stranger, "0x", coin);
    await s.call(owner, "enrolWallet", spare);
    await s.together(
      [stranger, s.junk, encode(StandInToken, "transfer", spare, 1n)],
      [spare, s.covenant, encode(Covenant, "acceptEnrolment"), signed],
    );
    return found("UNEXPLAINED_OUTFLOW", sent);
  },
  "a trade from the Vault with no wallet enrolled": async (s) => {
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.vaultTrade();
  },
};
