// The position cap and the share, against a wallet that settles before it swaps. Both versions of the contracts decide alike.
import { describe, expect, it } from "vitest";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { give, perform, trustPuppet } from "../support/audit/cases/moves.ts";
import {
  BUY,
  buyOnRoute,
  capAt,
  fiveBuys,
  noSwap,
  orphanedFill,
  POSITIONS,
  step,
} from "../support/audit/cases/positions.ts";
import { logsOff, noBlockReceipts, nullReceipts, prunedState } from "../support/audit/faults.ts";
import { owner, units, wallet } from "../support/audit/stage.ts";
import { VERSION_1 } from "../support/version1.ts";
import {
  concluded,
  exactly,
  recorded,
  gist,
  guilty,
  judged,
  OUTFLOW,
  UNSURE,
  verified,
  without,
} from "../support/audit/runs.ts";

async function adoptVersion1(s) {
  Object.assign(s, { linkable: VERSION_1, libraries: {} });
  await s.adopt(await s.deploy(VERSION_1.Covenant, owner, s.oracle));
}

const heldBy = async (s) => Number(((await s.read(s.nvda, StandInToken, "balanceOf", wallet)) * 100n) / units(1));

const played = (prepare, play) =>
  recorded(async (s) => {
    await prepare(s);
    return { ...(await perform(play, s)), heldUsd: await heldBy(s) };
  });

describe.each([
  [2, () => {}],
  [1, adoptVersion1],
])("version %s", (_, prepare) => {
  const rows = Object.entries(POSITIONS).map(([name, play]) => [name, played(prepare, play)]);

  it.each(rows)("tells %s", async (__, scene) => {
    const { recording, findings, notes } = await scene();
    const report = await verified(recording);
    expect(gist(report)).toEqual(exactly(findings));
    expect(report.notes.map(({ kind }) => kind)).toEqual(expect.arrayContaining(notes));
    expect(gist(await verified(recording, [logsOff, prunedState()]))).toEqual(exactly(findings));
  });

  it("lets the wallet hold $448 under a cap of $100 with every decision right, so only verify can tell", async () => {
    const { recording, heldUsd } = await rows[0][1]();
    expect(heldUsd).toBe(448);
    expect(gist(await judged(recording))).toEqual(exactly());
    expect((await verified(recording)).findings[0].message).toBe(
      "The swap came after commit 1 was settled, when the commit no longer counted toward the position.",
    );
  });
});

describe("a share of the portfolio", () => {
  // 0.5% of the $20,000 that the Vault and the wallet hold is $100.
  const scene = played(
    async (s) => {
      await capAt(s, 1e6);
      await s.setConditions({ shareBps: 50 });
    },
    async (s) => {
      const truth = await fiveBuys(s, noSwap);
      const { entry } = await s.call(wallet, "trade", await s.tradeIntent(true, BUY), "0x");
      expect(entry.grounds.causes).toEqual(["Share"]);
      return truth;
    },
  );

  it("is not got round either", async () => {
    const { recording, findings, heldUsd } = await scene();
    expect([heldUsd, findings.length]).toEqual([448, 5]);
    expect(gist(await verified(recording))).toEqual(exactly(findings));
  });

  const borrowed = recorded(async (s) => {
    await capAt(s, 1e6);
    await s.setConditions({ shareBps: 10 });
    await give(s, s.puppet, units(100_000));
    const lend = step(s.usdt, "transfer", wallet, units(100_000));
    return { swap: await buyOnRoute(s, [lend], [step(s.usdt, "transferFrom", wallet, s.puppet, units(100_000))]) };
  });

  it("is not swollen by a loan that lasts one transaction", async () => {
    const { recording, swap } = await borrowed();
    expect(swap.entry).toMatchObject({ reasons: [], grounds: { portfolioUsd: 120_000_000_000n } });
    expect(gist(await verified(recording))).toEqual(exactly([["UNEXPLAINED_OUTFLOW", swap.hash]]));
  });
});

describe("a swap that cannot be found", () => {
  const scene = recorded(async (s) => {
    await noSwap(s, await s.commit(BUY));
    const swap = await s.swap(BUY);
    await s.mine();
    return { swap };
  });

  it("is not excused by a commit that was settled before it", async () => {
    const { recording, swap } = await scene();
    expect(concluded(await verified(recording, without(swap)))).toEqual(guilty(OUTFLOW));
  });

  const reorganised = recorded(async (s) => {
    await trustPuppet(s);
    const commit = await s.commit(BUY);
    const { orphan, remine } = await orphanedFill(s);
    await s.settle(commit, orphan);
    await remine();
  });

  it("is excused by a settle that names it, since a reorg may have put it behind that", async () => {
    expect(concluded(await verified((await reorganised()).recording, [nullReceipts, noBlockReceipts]))).toEqual(UNSURE);
  });
});
