import { defineConfig } from "vitest/config";
import all from "./vitest.config.ts";

// What is too slow for every change: each browser test again by keyboard alone, and the journeys that wait for real blocks.
const journeys = { include: ["test/web/app.test.ts", "test/web/long.ts"], env: { KEYBOARD: "1" } };
const benchmark = { include: ["test/web/bench.ts"] };

export default defineConfig(({ mode }) => ({
  test: { ...all.test, ...(mode === "activity" ? benchmark : journeys), testTimeout: 600_000 },
}));
