import assert from "node:assert/strict";
import { parseEther } from "viem";
import { chainTime } from "../../chain/node.ts";
import { HOUR } from "../../core/time.ts";
import { auditEvidence } from "../../desk/evidence.ts";
import { readSnapshot, SAMPLE } from "../../desk/offers/folder.ts";
import { marketOf } from "../../desk/offers/market.ts";
import { agreeableOwner, attend } from "../../desk/owner.ts";
import { sandboxDesk, setLocks } from "../desk/arena.ts";
import { startBidder } from "../desk/sellers.ts";
import { moved, type Scene } from "../story.ts";

const LIST = "a small VPS and a mailbox, 3 months each";

const SELLERS = [
  { seller: "vendor-01", signer: "vendor-01", prices: { "vps-small": "12", mailbox: "2" } },
  { seller: "vendor-02", signer: "vendor-02", prices: { "vps-small": "12.4", mailbox: "1.9" } },
  { seller: "vendor-03", signer: "vendor-03", prices: { "vps-small": "29", mailbox: "2.05" } },
  { seller: "vendor-04", signer: "stranger", prices: { "vps-small": "11" } },
  { seller: "vendor-05", signer: "vendor-05", prices: undefined },
] as const;

export const bidsScene: Scene = {
  title: `Local sellers bid for "${LIST}"`,
  aside: true,
  async play({ sandbox, step, say }) {
    await setLocks(sandbox);
    const expiresAt = (await chainTime(sandbox.connection.node)) + HOUR;
    const bidders = await Promise.all(
      SELLERS.map(({ signer, prices }) => startBidder(sandbox.as(signer), expiresAt, prices)),
    );
    const sources = SELLERS.map(
      ({ seller, prices }, index) =>
        ({ kind: "bids", seller, url: bidders[index]!.url, seconds: prices ? 60 : 0.5 }) as const,
    );
    const desk = await sandboxDesk(sandbox, {
      market: marketOf({ ...(await readSnapshot(SAMPLE)), offers: [], sources }),
    });
    try {
      const { id, verdicts, skipped = [] } = await desk.advance((await desk.open({ list: LIST })).id);
      const lost = (index: number, why: RegExp) => {
        const { reason = "" } = skipped.find(({ source }) => source === bidders[index]?.url) ?? {};
        assert.match(reason, why);
        return `${SELLERS[index]?.seller}: ${reason}`;
      };
      await step("Three sellers bid", async () => {
        assert.deepEqual([...new Set(verdicts.map(({ vendor }) => vendor))], ["vendor-01", "vendor-02", "vendor-03"]);
        return `${verdicts.length} bids, each signed by its payee's key`;
      });
      await step("A forged bid loses", async () => lost(3, /not signed by/));
      await step("A late bid loses", async () => lost(4, /did not answer/));
      await step("An overpriced bid loses", async () => {
        const { vendor, findings: [worst] = [] } = verdicts.find(({ verdict }) => verdict === "BLOCK") ?? {};
        assert.deepEqual([vendor, worst?.rule], ["vendor-03", "R-05"]);
        return `${vendor}, R-05: ${worst?.reason}`;
      });
      await step("The cheapest permitted basket wins", async () => {
        const { result, changes } = await moved(sandbox, () => attend(desk, id, agreeableOwner(sandbox.as("owner"))));
        assert.deepEqual(changes, {
          "vault USDT": -parseEther("41.7"),
          "vendor-01 USDT": parseEther("36"),
          "vendor-02 USDT": parseEther("5.7"),
        });
        assert.equal((await auditEvidence(await desk.evidence(id), sandbox.connection)).verdict, "CLEAN");
        say(`Sellers bid, and the cheapest permitted basket wins. ${result.message}`);
        return `${result.message} The evidence has the signed bids.`;
      });
    } finally {
      for (const bidder of bidders) bidder.stop();
      await desk.close();
    }
  },
};
