// `npm run coverage`: runs vitest with coverage of the TypeScript and, by Hardhat's instrumentation, of the contracts.
// Arguments go on to vitest. The instrumented build has folders of its own, so artifacts/ is never touched.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { createHardhatRuntimeEnvironment } from "hardhat/hre";
import compiler from "solc/package.json" with { type: "json" };
import { QUICK_IR } from "../test/support/contracts/compile.ts";

const hre = await createHardhatRuntimeEnvironment(
  {
    solidity: {
      version: compiler.version,
      path: fileURLToPath(import.meta.resolve("solc/soljson.js")),
      settings: { evmVersion: "cancun", ...QUICK_IR },
    },
    paths: { artifacts: "coverage/artifacts", cache: "coverage/cache" },
    coverage: { skipFiles: ["contracts/periphery/**", "contracts/sandbox/**", "contracts/test/**"] },
  },
  { coverage: true },
);
const announce = (event: "onTestRunStart" | "onTestRunDone") =>
  hre.hooks.runHandlerChain("test", event, ["vitest"], async () => {});

await hre.tasks.getTask("build").run({ noTests: true, quiet: true });
await announce("onTestRunStart");
const measured = ["src", "scripts", "mcp-server"].map((folder) => `--coverage.include=${folder}/**/*.ts`);
const { status } = spawnSync(
  "vitest",
  [
    "run",
    "--coverage",
    ...measured,
    "--coverage.exclude=src/chain/generated/**",
    "--coverage.reportsDirectory=coverage/typescript",
    ...process.argv.slice(2),
  ],
  { stdio: "inherit", env: { ...process.env, INSTRUMENTED_ARTIFACTS: hre.config.paths.artifacts } },
);
await announce("onTestRunDone");
process.exitCode = status ?? 1;
