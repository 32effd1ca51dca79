/** How the contracts are built, for the build and for whoever verifies their source. */
export const COMPILER = {
  version: "0.8.39",
  settings: {
    evmVersion: "cancun",
    viaIR: true,
    // More runs would save a little gas, and leave the Covenant under 2 KB of room for fixes.
    optimizer: { enabled: true, runs: 2000 },
    // Without a source hash in it, the bytecode changes only when the code does.
    metadata: { bytecodeHash: "none" },
  },
};
