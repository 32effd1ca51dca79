import { defineConfig } from "vitest/config";
import all from "./vitest.config.ts";

// The tests that start no anvil, CLI or browser, without the fuzzer and the prover's long runs.
export default defineConfig({
  test: {
    ...all.test,
    include: [
      "test/{architecture,exports}.test.ts",
      "test/{contracts,core,model}/*.test.ts",
      "test/docs/links.test.ts",
      "test/desk/{advisers,coordinator,import,list,listing,plan-tree,rules}.test.ts",
      "test/mandate/{amend,compile,defaults,docs,qualifiers,review}.test.ts",
      "test/market/{calendar,tickers}.test.ts",
      "test/proof/{check,policy,trace}.test.ts",
    ],
  },
});
