// Each way of searching, on a history where no other way would find the transaction.
import { zeroAddress } from "viem";
import { describe, expect, it } from "vitest";
import { authorization, found, give, NOWHERE, pull } from "../support/audit/cases/moves.ts";
import { inLogs, logsOff, prunedState } from "../support/audit/faults.ts";
import { agent, owner, spare, stranger, units, vendor, wallet } from "../support/audit/stage.ts";
import { concluded, exactly, recorded, gist, guilty, OUTFLOW, UNSURE, verified } from "../support/audit/runs.ts";

const PRUNED = [logsOff, prunedState()];
const selfSend = (s, from = wallet, more = {}) => s.send(from, from, "0x", more);

/** `play` happens in the middle of a stretch, and `noise` at its end, where a search block by block starts. */
const amid = (idleBlocks, play, noise = async (_stage) => {}) =>
  recorded(async (s) => {
    await s.mine(idleBlocks);
    const truth = await play(s);
    await s.mine(idleBlocks);
    await noise(s);
    // Bisecting with no old state looks in the last block, and must not clear the noise away.
    await s.mine();
    return truth;
  });

describe("too far from either end to reach block by block", () => {
  const FAR = 510;

  const oneSend = amid(FAR, selfSend);

  it("bisecting old state finds the wallet's transaction", async () => {
    const { recording } = await oneSend();
    expect(gist(await verified(recording, [logsOff]))).toEqual(exactly());
    expect(concluded(await verified(recording, PRUNED))).toEqual(UNSURE);
  });

  const losses = amid(FAR, async (s) => ({
    sent: [await pull(s), await s.token(owner, s.usdt, "seize", s.vault, units(7))],
  }));

  it("bisecting names what took from the wallet and from the Vault", async () => {
    const { recording, sent } = await losses();
    expect(gist(await verified(recording, [logsOff]))).toEqual(exactly(sent.map(({ hash }) => [OUTFLOW[0], hash])));
    expect(concluded(await verified(recording, PRUNED))).toEqual(guilty(OUTFLOW, OUTFLOW));
  });

  const ownPayment = amid(FAR, async (s) => {
    await s.pay(1);
    await s.pay(2, wallet);
  });

  it("the record leads to a payment that the wallet sent, with no old state", async () => {
    expect(gist(await verified((await ownPayment()).recording, PRUNED))).toEqual(exactly());
  });
});

const cleared = amid(3, async (s) => {
  const lists = [await authorization(s, NOWHERE, 0, 56), await authorization(s, zeroAddress)];
  const authorizationList = lists.flatMap((one) => one.authorizationList);
  return found("WALLET_HAS_CODE", await selfSend(s, stranger, { authorizationList }));
});

it("finds the wallet's authorization among others in one transaction", async () => {
  const { recording, findings } = await cleared();
  expect(gist(await verified(recording, PRUNED))).toEqual(exactly(findings));
});

const gifted = amid(130, (s) => give(s, wallet));

it("with --full, finds an inflow that the logs leave out", async () => {
  const { recording, hash } = await gifted();
  const dropped = inLogs((logs) => logs.filter(({ transactionHash }) => transactionHash !== hash));
  expect(gist(await verified(recording, [dropped], { full: true }))).toEqual(exactly());
});

describe("block by block, others' transactions do not end the search", () => {
  const NEAR = 25;

  /** A stranger sends with the wallet's missing nonce, and sets code with it too. */
  const sameNonce = async (s) => {
    const missing = Number(await s.rpc("eth_getTransactionCount", wallet, "latest")) - 1;
    await s.rpc("anvil_setNonce", vendor, missing);
    await s.rpc("anvil_impersonateAccount", vendor);
    await s.rpc("anvil_setBalance", vendor, "0xffffffffffffffff");
    await selfSend(s, vendor);
    await selfSend(s, stranger, await authorization(s, NOWHERE, 5));
    await selfSend(s, agent, await authorization(s, NOWHERE, -1, 56));
  };
  const sent = amid(NEAR, selfSend, sameNonce);

  it("for a missing nonce", async () => {
    expect(gist(await verified((await sent()).recording, PRUNED))).toEqual(exactly());
  });

  const otherTransfers = async (s) => {
    await give(s, spare);
    await s.token(stranger, s.junk, "transfer", wallet, 1n);
    await s.token(stranger, s.usdt, "transfer", wallet, 0n);
  };
  const pulling = async (s) => found("UNEXPLAINED_OUTFLOW", await pull(s));

  it.each([
    ["for a loss", amid(NEAR, pulling, otherTransfers)],
    ["for a loss, past a gift", amid(NEAR, pulling, (s) => give(s, wallet, 1n))],
  ])("%s", async (_, scene) => {
    const { recording, findings } = await scene();
    expect(gist(await verified(recording, PRUNED))).toEqual(exactly(findings));
  });
});
