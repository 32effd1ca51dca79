import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

// Each test file starts a process that loads viem again.
process.env.NODE_COMPILE_CACHE ??= resolve("cache/node");

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "tools/gas/*.test.ts"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Many tests wait for a chain or a command, so three keep two cores busy.
    maxWorkers: 3,
  },
});
