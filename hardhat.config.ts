import { fileURLToPath } from "node:url";
import toolbox from "@nomicfoundation/hardhat-toolbox-viem";
import { defineConfig } from "hardhat/config";
import { COMPILER } from "./src/chain/compiler.ts";

// The compiler comes from npm, so that a build downloads nothing.
const solc = { ...COMPILER, path: fileURLToPath(import.meta.resolve("solc/soljson.js")) };

export default defineConfig({
  plugins: [toolbox],
  solidity: { profiles: { default: solc, production: solc } },
  test: {
    solidity: {
      // Long histories, since the window takes days to fill. The steps take no arguments, so no dictionary helps them.
      invariant: { runs: 4, depth: 250, failOnRevert: true, dictionaryWeight: 0, shrinkRunLimit: 500 },
      fsPermissions: { readFile: ["test/vectors/intent-hash.json"] },
    },
  },
});
