// What may be concluded when the transaction behind something cannot be found, or its receipt cannot be proven.
import { keccak256, zeroAddress, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { seal, unseal } from "../../src/audit/read/evidence.ts";
import { exportBundle, verify } from "../../src/audit/index.ts";
import { GRACE } from "../../src/audit/reconcile/swaps.ts";
import {
  authorization,
  cancel,
  classify,
  coin,
  give,
  passTo,
  pull,
  sale,
  withdraw,
} from "../support/audit/cases/moves.ts";
import * as f from "../support/audit/faults.ts";
import { owner, stranger, units, wallet } from "../support/audit/stage.ts";
import {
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

/** `play` gives the transactions that the endpoint has lost. */
function itIs(name, play, expected) {
  const scene = recorded(async (s) => {
    const lost = [await play(s)].flat();
    await s.mine();
    return { lost };
  });
  it(name, async () => {
    const { recording, lost } = await scene();
    expect(concluded(await verified(recording, without(...lost)))).toEqual(
      typeof expected === "function" ? expected(lost) : expected,
    );
  });
}

describe("when a transaction cannot be found", () => {
  itIs("an unknown nonce alone is a gap", (s) => s.send(wallet, stranger, "0x", coin), UNSURE);
  itIs("a shortfall of the wallet's is a violation", (s) => pull(s, s.usdt, 1n), guilty(OUTFLOW));
  itIs(
    "a shortfall of the Vault's is a violation",
    (s) => s.token(owner, s.usdt, "seize", s.vault, 1n),
    guilty(OUTFLOW),
  );

  itIs("a shortfall that an open commit allows is a gap", async (s) => (await s.commit(), s.swap()), UNSURE);
  itIs(
    "one unit more is a violation",
    async (s) => (await s.commit(), s.swap({ amountIn: units(25) + 1n })),
    guilty(OUTFLOW),
  );
  itIs("a commit does not excuse another token", async (s) => (await s.commit(), pull(s, s.nvda, 1n)), guilty(OUTFLOW));
  itIs(
    "a commit does not excuse the Vault",
    async (s) => (await s.commit(), s.token(owner, s.usdt, "seize", s.vault, 1n)),
    guilty(OUTFLOW),
  );

  itIs(
    "a commit does not excuse what came before it",
    async (s) => {
      const swap = await s.swap();
      await s.commit();
      return swap;
    },
    guilty(OUTFLOW),
  );

  itIs(
    "a commit does not excuse what came after it expired",
    async (s) => {
      await s.at((await s.commit()).expiresAt);
      await s.commit(sale(s));
      return s.swap();
    },
    guilty(OUTFLOW),
  );

  itIs(
    "a commit excuses its amount only once",
    async (s) => {
      const [commit, first] = [await s.commit(), await s.swap()];
      await cancel(s, commit);
      await s.commit(sale(s));
      return [first, await s.swap()];
    },
    guilty(OUTFLOW),
  );

  itIs(
    "the commit that expires first excuses the first swap",
    async (s) => {
      await cancel(s, await s.commit());
      const [short, first] = [await s.commit({}, 20), await s.swap()];
      await s.at(short.expiresAt);
      await s.commit(sale(s));
      return [first, await s.swap()];
    },
    UNSURE,
  );

  itIs(
    "each of two commits excuses the swap that follows it",
    async (s) => {
      const [commit, first] = [await s.commit(), await s.swap()];
      await cancel(s, commit);
      await s.commit();
      return [first, await s.swap()];
    },
    UNSURE,
  );

  itIs(
    "a commit whose swap was found excuses no other",
    async (s) => {
      await s.commit();
      await s.declare(await s.swap());
      return pull(s);
    },
    guilty(OUTFLOW),
  );

  itIs(
    "a commit excuses nothing once its settle is overdue",
    async (s) => {
      const [commit, swap] = [await s.commit(), await s.swap()];
      await passTo(s, commit.expiresAt + GRACE);
      return swap;
    },
    guilty(OUTFLOW),
  );

  itIs("a pull that an open commit could explain is a gap", async (s) => (await s.commit(), pull(s)), UNSURE);
  itIs("a settled swap is a gap, and no accusation", (s) => s.walletTrade(), UNSURE);

  itIs(
    "a settle that admits too much is a violation all the same",
    async (s) => {
      const [commit, swap] = [await s.commit({ minOut: units(0.25) }), await s.swap()];
      await s.settle(commit, swap);
      return swap;
    },
    ([swap]) => guilty(["FILL_BELOW_MINIMUM", swap.hash]),
  );

  itIs(
    "so is one in other tokens than its commit's",
    async (s) => {
      const [commit, swap] = [await s.commit(), await s.swap()];
      await s.settle(commit, swap, { tokenIn: s.junk });
      return swap;
    },
    ([swap]) => guilty(["AMOUNT_MISMATCH", swap.hash]),
  );

  itIs(
    "a settle with the wrong block is not called made up while a nonce is unknown",
    async (s) => {
      const [commit, swap] = [await s.commit(), await s.swap()];
      await s.settle(commit, swap, { swapBlock: 1n });
      return swap;
    },
    UNSURE,
  );

  itIs(
    "a loss that a deposit hides from the Vault's balance shows against its book",
    async (s) => {
      await give(s, s.vault);
      await s.call(stranger, "checkSolvency", s.usdt);
      return s.token(owner, s.usdt, "seize", s.vault, units(7));
    },
    guilty(OUTFLOW),
  );

  itIs("a withdrawal needs no transaction to explain it", (s) => withdraw(s, 5), { verdict: "CLEAN", findings: [] });
});

describe("when the record itself cannot be had", () => {
  const scene = recorded(async (s, capture) => {
    await s.mine();
    const clean = await capture();
    await s.token(owner, s.usdt, "seize", s.vault, 1n);
    const seized = await capture();
    await s.rpc("anvil_setCode", wallet, "0x00");
    await s.mine();
    return { clean, seized };
  });

  it("the newest state still proves a deficit, and code at the wallet", async () => {
    const { clean, seized, recording } = await scene();
    const told = async (one) => concluded(await verified(one, [f.prunedReceipts(-1)]));
    expect(await told(clean)).toEqual(UNSURE);
    expect(await told(seized)).toEqual(guilty(OUTFLOW));
    expect(await told(recording)).toEqual(guilty(["WALLET_HAS_CODE", undefined], OUTFLOW));
  });
});

describe("a token that can no longer be read", () => {
  const scene = recorded(async (s, capture) => {
    await s.setMandate({}, [s.usdt]);
    await classify(s, s.junk, "none");
    const delisted = await capture();
    await classify(s, s.nvda, "none");
    return { delisted };
  });

  it("is a gap although it is delisted, and a note once the owner declassifies it", async () => {
    const { recording, delisted, nvda } = await scene();
    const broken = f.answering(f.error("execution reverted"), ({ params }) => params[0]?.to === nvda);
    expect(concluded(await verified(delisted, [broken]))).toEqual(UNSURE);
    expect(await verified(recording, [broken])).toMatchObject({ verdict: "CLEAN", notes: [{ kind: "UNREAD_TOKEN" }] });
  });

  const broke = (play) =>
    recorded(async (s) => {
      const code = await s.rpc("eth_getCode", s.nvda, "latest");
      const mend = (to = code) => s.rpc("anvil_setCode", s.nvda, to);
      return { last: await play(s, () => mend("0x5f5ffd"), mend) };
    });
  const brokeFirst = broke(async (s, spoil) => (await spoil(), classify(s, s.nvda, "none")));
  const brokeAfter = broke(async (s, spoil) => {
    await classify(s, s.nvda, "none");
    await spoil();
    await classify(s, s.nvda, "none");
  });
  const brokeOverRelease = broke(async (s, spoil, mend) => {
    await pull(s, s.nvda);
    await spoil();
    const sent = await classify(s, s.nvda, "none");
    await s.call(owner, "enrolWallet", zeroAddress);
    await mend();
    await classify(s, s.nvda, "stock");
    return sent;
  });

  it("is a gap up to its declassification if it broke before that, and a note if it broke after", async () => {
    const { recording, last } = await brokeFirst();
    const gap = { toBlock: last.blockNumber };
    expect(await verified(recording)).toMatchObject({ ...UNSURE, gaps: [gap, gap] });
    expect(gist(await verified((await brokeAfter()).recording))).toEqual(exactly());
  });

  it("is a gap for a wallet that was released meanwhile, although the token is mended", async () => {
    const { recording, last } = await brokeOverRelease();
    expect(await verified(recording)).toMatchObject({ ...UNSURE, gaps: [{ toBlock: last.blockNumber }] });
  });
});

describe("an authorization after a release, which may not have applied", () => {
  const scene = recorded(async (s) => {
    await s.call(owner, "enrolWallet", zeroAddress);
    await s.declare(await s.send(stranger, stranger, "0x", await authorization(s, zeroAddress)));
  });

  it("does not show the wallet's nonce at the release, which only old state then can", async () => {
    const { recording } = await scene();
    expect(concluded(await verified(recording, [f.prunedState()]))).toEqual(UNSURE);
    expect(gist(await verified(recording))).toEqual(exactly());
  });
});

describe("an entry's place in its block, which no hash covers", () => {
  const scene = recorded(async (s) => ({ pulled: await pull(s) }));

  it("cannot move it out of that block, or past the next entry", async () => {
    const { recording, pulled } = await scene();
    const shifted = f.inLogs((logs) => logs.map((log) => ({ ...log, transactionIndex: 2 ** 52 })));
    expect(gist(await verified(recording, [shifted]))).toEqual(exactly([["UNEXPLAINED_OUTFLOW", pulled.hash]]));
    const { evidence } = unseal(
      "covenant-bundle",
      JSON.parse((await over(exportBundle, recording, [recording.answer])).text),
    );
    const withSecondAt = (transactionIndex) => {
      const record = evidence.record.with(1, { ...evidence.record[1], transactionIndex });
      return verify({ bundle: JSON.parse(seal("covenant-bundle", { ...evidence, record })) });
    };
    await expect(withSecondAt(2 ** 32)).rejects.toMatchObject({ code: "BAD_FORMAT" });
    expect(await withSecondAt(1)).toMatchObject({ verdict: "INCOMPLETE", findings: [{ kind: "RECORD_BROKEN" }] });
  });
});

describe("an acknowledged finding", () => {
  const scene = recorded(async (s) => {
    const sent = await s.token(wallet, s.usdt, "transfer", stranger, 1n);
    await s.call(owner, "acknowledge", sent.hash, "A refund.");
    await s.call(owner, "acknowledge", keccak256(zeroHash), "Something else.");
  });

  it("stays listed with the owner's note, and the verdict stands", async () => {
    expect(await verified((await scene()).recording)).toMatchObject({
      verdict: "VIOLATION",
      findings: [{ acknowledged: "A refund." }],
    });
  });
});
