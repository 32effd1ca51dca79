import type { Artifact } from "../artifact.ts";
import { Covenant } from "../generated/Covenant.ts";
import { CovenantWithSetup } from "../generated/CovenantWithSetup.ts";
import { LINKED } from "../generated/linked.ts";
import { Oracle } from "../generated/Oracle.ts";
import { Vault } from "../generated/Vault.ts";

/** The contracts that today's deployments are made of. */
export const RELEASED: Record<string, Artifact> = { Covenant, CovenantWithSetup, Vault, Oracle, ...LINKED };
