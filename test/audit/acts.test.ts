import { describe, expect, it } from "vitest";
import { ALONE } from "../../tools/audit/acts/alone.ts";
import { DISHONEST } from "../../tools/audit/acts/dishonest.ts";
import { HONEST, UNDECLARED } from "../../tools/audit/acts/honest.ts";
import { logsOff, noBlockReceipts, noHashIndex, prunedState } from "../../tools/audit/faults.ts";
import { acted, exactly, gist, judged, verified } from "./support.ts";

for (const [name, act] of Object.entries({ ...HONEST, ...UNDECLARED, ...DISHONEST, ...ALONE })) {
  describe(name, () => {
    const scene = acted(act);

    it("is told exactly by a sound endpoint", async () => {
      const { film, findings, notes } = await scene();
      const report = await verified(film);
      expect(gist(report)).toEqual(exactly(findings));
      expect(report.notes.map(({ kind }) => kind)).toEqual(expect.arrayContaining(notes));
      for (const { message } of report.findings) expect(message).toMatch(/^[A-Z0-9].* .*\.$/);
    });

    it("is told exactly with no logs and no old state", async () => {
      const { film, findings } = await scene();
      expect(gist(await verified(film, [logsOff, prunedState()]))).toEqual(exactly(findings));
    });

    it("is told exactly by --full", async () => {
      const { film, findings, onlyFull } = await scene();
      expect(gist(await verified(film, [], { full: true }))).toEqual(exactly([...findings, ...onlyFull]));
    });

    it("was decided as the model decides", async () => {
      expect(gist(await judged((await scene()).film))).toEqual(exactly());
    });

    if (name in HONEST) {
      it("needs no search, even where only blocks and single receipts are served", async () => {
        const steps = new Set();
        const onProgress = ({ step }) => steps.add(step);
        const report = await verified((await scene()).film, [logsOff, prunedState(), noBlockReceipts], { onProgress });
        expect(gist(report)).toEqual(exactly());
        expect(steps).not.toContain("search");
      });

      it("is clean where no transaction can be had by its hash", async () => {
        expect(gist(await verified((await scene()).film, [logsOff, prunedState(), noHashIndex]))).toEqual(exactly());
      });
    }
  });
}
