import { fileURLToPath } from "node:url";
import toolbox from "@nomicfoundation/hardhat-toolbox-viem";
import { defineConfig } from "hardhat/config";

// The compiler comes from npm, so that a build downloads nothing.
const solc = {
  version: "0.8.39",
  path: fileURLToPath(import.meta.resolve("solc/soljson.js")),
  settings: {
    evmVersion: "cancun",
    viaIR: true,
    // More runs would save a little gas, and leave the Covenant under 2 KB of room for fixes.
    optimizer: { enabled: true, runs: 2000 },
    // Without a source hash in it, the bytecode changes only when the code does.
    metadata: { bytecodeHash: "none" },
  },
};

export default defineConfig({
  plugins: [toolbox],
  solidity: { profiles: { default: solc, production: solc } },
  test: {
    solidity: {
      // Long histories, since the window takes days to fill. The steps draw from a seed, so no dictionary helps them.
      invariant: { runs: 4, depth: 250, failOnRevert: true, dictionaryWeight: 0, shrinkRunLimit: 500 },
      fsPermissions: { readFile: ["test/vectors/intent-hash.json"] },
    },
  },
});
