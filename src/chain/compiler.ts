/** How the contracts are built, for the build and for whoever verifies their source. */
export const COMPILER = {
  version: "0.8.39",
  settings: {
    evmVersion: "cancun",
    viaIR: true,
    // The code is deployed once and run for every payment, so size gives way to gas.
    optimizer: { enabled: true, runs: 1_000_000 },
    // Without a source hash in it, the bytecode changes only when the code does.
    metadata: { bytecodeHash: "none" },
  },
};
