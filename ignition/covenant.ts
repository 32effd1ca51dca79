import { buildModule } from "@nomicfoundation/ignition-core";
import { SHARED } from "../src/chain/deploy/shared.ts";

/**
 * The code that Covenants share, at its fixed addresses, for a chain that has the CREATE2 deployer and none of that
 * code yet. `covenant deploy` does the same, and skips what is there.
 */
export default buildModule("Covenant", (m) =>
  Object.fromEntries(
    SHARED.map(({ name, artifact, address, call }) => {
      const created = m.send(`create${name}`, call.to, 0n, call.data);
      return [name, m.contractAt(name, artifact, address, { after: [created] })];
    }),
  ),
);
