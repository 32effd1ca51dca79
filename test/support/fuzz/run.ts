import fc from "fast-check";
import { Dice } from "./dice.ts";
import { type Move, MOVES, open } from "./moves/index.ts";
import { compareAll, compareTouched } from "./readback.ts";
import type { Stage } from "./stage.ts";
import { Tally } from "./tally.ts";
import { World } from "./world.ts";

type Turn = [move: keyof typeof MOVES, seed: number];

const LONGEST = 600;
const seeds = fc.noShrink(fc.noBias(fc.nat()));
const names = fc.noShrink(
  fc.oneof(...Object.entries(MOVES).map(([name, [weight]]) => ({ weight, arbitrary: fc.constant(name as Turn[0]) }))),
);
const sequences = fc.noBias(fc.array(fc.tuple(names, seeds), { maxLength: LONGEST, size: "max" }));

/** Plays one sequence from a fresh Covenant. It throws at the first disagreement. */
async function play(stage: Stage, tally: Tally, opening: number, turns: readonly Turn[]): Promise<void> {
  await stage.reset();
  const world = new World(stage, tally);
  async function step(move: Move, dice: Dice): Promise<void> {
    world.touched = { tokens: [] };
    await move(world, dice);
    await compareTouched(world);
    tally.add("steps");
  }
  await step(open, new Dice(opening));
  for (const [name, seed] of turns) {
    const [, ...moves] = MOVES[name];
    const dice = new Dice(seed);
    for (const move of moves) await step(move, dice);
  }
  await compareAll(world);
  tally.add("sequences");
}

/** Plays sequences until it has compared `decisions` decisions. A failing one is shrunk to its fewest moves. */
export async function fuzz(stage: Stage, { seed, decisions }: { seed: number; decisions: number }): Promise<Tally> {
  const tally = new Tally();
  const property = fc.asyncProperty(seeds, sequences, (opening, turns) => play(stage, tally, opening, turns));
  for (let round = 0; tally.decisions < decisions; round++) {
    await fc.assert(property, {
      seed: seed * 10_000 + round,
      numRuns: 1,
      includeErrorInReport: true,
    });
  }
  return tally;
}
