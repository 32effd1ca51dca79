// What may be concluded about a settle when an endpoint withholds or misplaces a part of its story.
import { keccak256, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { exportBundle, verify } from "../../src/audit/index.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { DISHONEST } from "../support/audit/cases/dishonest.ts";
import { HONEST, UNDECLARED } from "../support/audit/cases/honest.ts";
import { coin, give, pull, puppetSwap, trustPuppet } from "../support/audit/cases/moves.ts";
import * as f from "../support/audit/faults.ts";
import { encode, stranger, units, wallet, walletKey } from "../support/audit/stage.ts";
import {
  recordedCase,
  concluded,
  exactly,
  recorded,
  gist,
  guilty,
  OUTFLOW,
  over,
  UNSURE,
  verified,
  without,
} from "../support/audit/runs.ts";

const noHeaderOf = (block) =>
  f.answering(
    { result: null },
    ({ method, params }) => method === "eth_getBlockByNumber" && Number(params[0]) === block,
  );
const inTransactions = (change) => f.changing("eth_getTransactionByHash", (one) => ({ ...one, ...change(one) }));

describe("a settle is not judged", () => {
  const late = recordedCase(DISHONEST["a swap after its commit's deadline"]);

  it("while the time of its swap is unknown", async () => {
    const { recording } = await late();
    expect(concluded(await verified(recording, [noHeaderOf(recording.head - 1)]))).toEqual(UNSURE);
  });

  const madeUp = recorded(async (s) => {
    const [commit, { blockNumber, ...paid }] = [await s.commit(), await s.pay(1)];
    const claim = { swapTx: keccak256(zeroHash), amountIn: units(25), amountOut: units(0.25) };
    return { settle: await s.settle(commit, { ...paid, blockNumber: blockNumber + 1 }, claim) };
  });

  it("as made up, until the block that it names has been read and every nonce is known", async () => {
    const { recording, settle, base } = await madeUp();
    expect(gist(await verified(recording))).toEqual(exactly([["SETTLE_MOVED_NOTHING", settle.hash]]));
    const acceptance = base.answer({ method: "eth_getBlockReceipts", params: ["latest"] }).result[0];
    for (const faults of [
      [f.answering({ result: null }, ({ params }) => params[1] === true)],
      [f.answering(f.error("pruned"), f.is("eth_getTransactionCount"))],
      [
        f.answering(
          { result: null },
          ({ params: [first] }) => first === acceptance.transactionHash || first === acceptance.blockNumber,
        ),
      ],
    ]) {
      expect(concluded(await verified(recording, faults))).toEqual(UNSURE);
    }
  });

  const byKeeper = recorded(async (s) => {
    await trustPuppet(s);
    const [commit, swap] = [await s.commit(), await puppetSwap(s, stranger, units(25))];
    await s.declare({ ...swap, blockNumber: 1 });
    await s.settle(commit, swap);
    return { swap };
  });

  it("as made up, because some other block lacks its swap", async () => {
    const { recording, swap } = await byKeeper();
    expect(concluded(await verified(recording, without(swap)))).toEqual(UNSURE);
  });

  it("by the coin that a keeper sent with its swap", async () => {
    const { recording, swap } = await byKeeper();
    expect(gist(await verified(recording, [inTransactions(({ hash }) => hash === swap.hash && coin)]))).toEqual(
      exactly(),
    );
  });

  const misdated = recorded(async (s) => {
    const [commit, swap] = [await s.commit(), await s.swap()];
    await s.settle(commit, swap, { swapBlock: 2n ** 63n });
  });

  it("as made up, when only the receipt of its swap is missing", async () => {
    const faults = [f.nullReceipts, f.noBlockReceipts];
    expect(concluded(await verified((await misdated()).recording, faults))).toEqual(UNSURE);
  });

  const wrongBlock = recordedCase(UNDECLARED["a swap settled with the wrong block"]);

  it("as made up, when its swap can be found only by a search", async () => {
    expect(gist(await verified((await wrongBlock()).recording, [f.noHashIndex, f.logsOff]))).toEqual(exactly());
  });

  const oneBlock = recordedCase(HONEST["a commit and its swap in one block"]);

  it("by an order within a block that the block does not bear out", async () => {
    const swapped = inTransactions(({ blockNumber, transactionIndex }) => {
      const isShared = Number(blockNumber) === recording.head - 1;
      return isShared && { transactionIndex: Number(transactionIndex) ? "0x0" : "0x1" };
    });
    const { recording } = await oneBlock();
    expect(gist(await verified(recording, [swapped]))).toEqual(exactly());
  });
});

async function expectUnsureLiveAndExported(recording, faults) {
  const { text, report } = await over(exportBundle, recording, [f.behind(recording, ...faults)]);
  expect([report, await verify({ bundle: JSON.parse(text) })].map(concluded)).toEqual([UNSURE, UNSURE]);
}

describe("a receipt that cannot be proven", () => {
  const oneBlock = recordedCase(HONEST["a commit and its swap in one block"]);

  it("makes no shortfall by its place in a block", async () => {
    const { recording } = await oneBlock();
    const first = f.changing("eth_getTransactionReceipt", (one) => ({
      ...one,
      transactionIndex: "0x0",
      logs: one.logs.map((log, index) => ({ ...log, logIndex: index })),
    }));
    const late = f.inLogs((logs) =>
      logs.map((log) => (Number(log.blockNumber) === recording.head - 1 ? { ...log, logIndex: 9 } : log)),
    );
    await expectUnsureLiveAndExported(recording, [first, late, noHeaderOf(recording.head - 1)]);
  });

  const gifted = recorded(async (s, capture) => {
    const gift = await give(s, wallet, 1n);
    await s.declare(gift);
    const [clean, pulled] = [await capture(), await pull(s)];
    await s.mine();
    return { gift, clean, pulled };
  });

  it("makes no shortfall by a gift that it inflates", async () => {
    const { clean, gift } = await gifted();
    const inflated = f.inReceipts((one) =>
      one.transactionHash === gift.hash ? { ...one, logs: one.logs.map((log) => f.altered(log, 10)) } : one,
    );
    await expectUnsureLiveAndExported(clean, [inflated]);
  });

  it("does not shield a shortfall that stands without it", async () => {
    const { recording, gift, pulled } = await gifted();
    expect(concluded(await verified(recording, [...without(pulled), noHeaderOf(gift.blockNumber)]))).toEqual(
      guilty(OUTFLOW),
    );
  });

  const sent = recordedCase(DISHONEST["a transfer of an unlisted token"]);

  it("is a gap if it shows a violation", async () => {
    const { recording } = await sent();
    expect(
      concluded(
        await verified(recording, [f.noBlockReceipts, f.inReceipts((one) => ({ ...one, cumulativeGasUsed: "0x1" }))]),
      ),
    ).toEqual(UNSURE);
  });

  it("is a gap if it is missing, although no balance fell", async () => {
    expect(concluded(await verified((await gifted()).clean, [f.nullReceipts, f.noBlockReceipts]))).toEqual(UNSURE);
  });
});

describe("a shortfall beside a swap", () => {
  const scene = recorded(async (s) => {
    const [commit, swap, pulled] = [await s.commit(), await s.swap(), await pull(s)];
    await s.settle(commit, swap);
    return { swap, pulled };
  });

  it("needs no proof of a receipt that the settle bears out", async () => {
    const { recording, swap, pulled } = await scene();
    expect(concluded(await verified(recording, [...without(pulled), noHeaderOf(swap.blockNumber)]))).toEqual(
      guilty(OUTFLOW),
    );
  });
});

describe("logs that name the wrong transaction", () => {
  const scene = recorded(async (s) => {
    const sent = await s.send(wallet, stranger, "0x", coin);
    return { sent, later: await s.commit() };
  });

  it("for the enrolment cannot skip the nonces after it", async () => {
    const { recording, base, sent, later } = await scene();
    const moved = f.inLogs((logs) =>
      logs.map((log) => (Number(log.blockNumber) === base.head ? { ...log, transactionHash: later.hash } : log)),
    );
    expect(gist(await verified(recording, [moved]))).toEqual(exactly([["UNEXPLAINED_OUTFLOW", sent.hash]]));
    const unprovable = [moved, f.nullReceipts, f.noBlockReceipts];
    expect(concluded(await verified(recording, unprovable))).toEqual(UNSURE);
  });
});

describe("logs that give a stranger's transaction", () => {
  const scene = recorded(async (s) => {
    const [gift, commit] = [await give(s, wallet), await s.commit()];
    await s.mine();
    return { gift, commit };
  });

  it("for the wallet's entry do not show that the wallet has code", async () => {
    const { recording, gift, commit } = await scene();
    const moved = f.inLogs((logs) =>
      logs.map((log) => (log.transactionHash === commit.hash ? { ...log, transactionHash: gift.hash } : log)),
    );
    expect((await verified(recording, [moved, noHeaderOf(recording.head - 1)])).findings).toEqual([]);
  });
});

describe("a transaction that is declared before it is mined", () => {
  const scene = recorded(async (s) => {
    const nonce = Number(await s.rpc("eth_getTransactionCount", wallet, "latest")) + 1;
    const data = encode(StandInToken, "transfer", stranger, 1n);
    const signed = await walletKey.signTransaction({
      chainId: 31_337,
      to: s.usdt,
      data,
      nonce,
      gas: 200_000n,
      maxFeePerGas: 10n ** 10n,
    });
    await s.call(wallet, "declare", keccak256(signed), 0n);
    await s.mined(await s.rpc("eth_sendRawTransaction", signed));
  });

  it("counts only once it is final", async () => {
    const { recording } = await scene();
    expect([
      (await verified(recording, [f.finalizedAt(recording.head - 1)])).verdict,
      (await verified(recording)).verdict,
    ]).toEqual(["CLEAN", "VIOLATION"]);
  });
});
