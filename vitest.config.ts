import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

// Each test file starts a process that loads viem again.
process.env.NODE_COMPILE_CACHE ??= resolve("cache/node");

/** Short files that run for minutes. By size they would start last, and leave a core idle at the end. */
const LONGEST =
  /test\/(web\/app|fuzz\/differential|audit\/cases|desk\/(eval|crash)|chains\/first-trade|cli\/demo)\.test/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification) => Number(!LONGEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "tools/gas/*.test.ts"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Many tests wait for a chain or a command, so three keep two cores busy.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
  },
});
