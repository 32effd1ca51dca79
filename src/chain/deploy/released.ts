import { Controls } from "../generated/Controls.ts";
import { Covenant } from "../generated/Covenant.ts";
import { Grants } from "../generated/Grants.ts";
import { Mandates } from "../generated/Mandates.ts";
import { Oracle } from "../generated/Oracle.ts";
import { Signatures } from "../generated/Signatures.ts";
import { Trades } from "../generated/Trades.ts";
import { Vault } from "../generated/Vault.ts";
import { Wallets } from "../generated/Wallets.ts";

/** The contracts that one deployment is made of. */
export const RELEASED = { Covenant, Vault, Oracle, Controls, Grants, Mandates, Signatures, Trades, Wallets };
export type Released = keyof typeof RELEASED;
