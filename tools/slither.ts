// Runs Slither on the contracts that are shipped, and fails on any result that no comment beside it explains.
import { spawnSync } from "node:child_process";
import { globSync } from "node:fs";
import { COMPILER } from "../src/chain/compiler.ts";
import { writeJson } from "../src/files/index.ts";
import { runSolc } from "../test/support/contracts/compile.ts";
import { pythonTool } from "./python.ts";

const FOLDER = "cache/slither";
const NO_CODE = { object: "", sourceMap: "" };

/** The detectors that object to a thing which the contracts do on purpose throughout. */
const EXCLUDED = {
  timestamp: "Expiries, periods and the 24-hour window are all by the block's time, and none turns on a few seconds.",
  "uninitialized-local": "Sums, masks and decisions start from the zero that Solidity gives them.",
  assembly: "It only lists the blocks, each of which the Solidity linter already makes us mark.",
  "low-level-calls": "It only lists the static calls by which a token or a view may fail without stopping the caller.",
};

interface Output {
  contracts: Record<string, Record<string, object>>;
}

const paths = globSync("contracts/**/*.sol", { exclude: ["contracts/sandbox", "contracts/test"] });
const output = runSolc<Output>(paths, { outputSelection: { "*": { "*": ["abi", "devdoc", "userdoc"], "": ["ast"] } } });
// Slither reads syntax trees alone, so the minutes that the bytecode would take are saved.
for (const contract of Object.values(output.contracts).flatMap((file) => Object.values(file))) {
  Object.assign(contract, { evm: { bytecode: NO_CODE, deployedBytecode: NO_CODE } });
}
const input = { language: "Solidity", settings: COMPILER.settings };
writeJson(`${FOLDER}/build-info/contracts.json`, { solcVersion: COMPILER.version, input, output });

const flags = [
  ["--compile-force-framework", "hardhat", "--ignore-compile", "--hardhat-artifacts-directory", FOLDER],
  ["--filter-paths", "node_modules", "--exclude", Object.keys(EXCLUDED).join(), "--fail-pedantic"],
].flat();
const { status } = spawnSync(pythonTool("slither-analyzer", "0.11.6", "slither"), [".", ...flags], {
  stdio: "inherit",
});
process.exitCode = status ?? 1;
