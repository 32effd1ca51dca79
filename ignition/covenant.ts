import { buildModule } from "@nomicfoundation/ignition-core";
import { Controls } from "../src/chain/generated/Controls.ts";
import { Covenant } from "../src/chain/generated/Covenant.ts";
import { Grants } from "../src/chain/generated/Grants.ts";
import { Mandates } from "../src/chain/generated/Mandates.ts";
import { Oracle } from "../src/chain/generated/Oracle.ts";
import { Signatures } from "../src/chain/generated/Signatures.ts";
import { Trades } from "../src/chain/generated/Trades.ts";
import { Vault } from "../src/chain/generated/Vault.ts";
import { Wallets } from "../src/chain/generated/Wallets.ts";

/** An Oracle, and a Covenant with its libraries and its Vault. Parameters: `owner` and `updater`. */
export default buildModule("Covenant", (m) => {
  const signatures = m.library("Signatures", Signatures);
  const libraries = {
    Signatures: signatures,
    Trades: m.library("Trades", Trades, { libraries: { Signatures: signatures } }),
    Wallets: m.library("Wallets", Wallets),
    Grants: m.library("Grants", Grants),
    Mandates: m.library("Mandates", Mandates),
    Controls: m.library("Controls", Controls),
  };
  const oracle = m.contract("Oracle", Oracle, [m.getParameter("updater")]);
  const covenant = m.contract("Covenant", Covenant, [m.getParameter("owner"), oracle], { libraries });
  const vault = m.contractAt("Vault", Vault, m.staticCall(covenant, "vault"));
  return { covenant, vault, oracle };
});
