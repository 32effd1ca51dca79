import { expect, it } from "vitest";
import { startHardhatEvm } from "../support/fuzz/hardhat.ts";
import { fuzz } from "../support/fuzz/run.ts";
import { setStage } from "../support/fuzz/stage.ts";

it("the contracts and the model agree on 10,000 decisions, of every reason, cause and outcome", async () => {
  const tally = await fuzz(await setStage(await startHardhatEvm(), await startHardhatEvm()), {
    seed: 0,
    decisions: 10_000,
  });
  console.log(tally.toString());
  expect(tally.decisions).toBeGreaterThanOrEqual(10_000);
  expect(tally.missing()).toEqual([]);
}, 1_800_000);
