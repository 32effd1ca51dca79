// Compiles all that is deployed, once, with every mutant in it.
import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { CovenantWithSetup } from "../../src/chain/generated/CovenantWithSetup.ts";
import { LINKED } from "../../src/chain/generated/linked.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { Vault } from "../../src/chain/generated/Vault.ts";
import { writeJson } from "../../src/files/index.ts";
import { type Compiled, compile, type Source } from "../../test/support/contracts/compile.ts";

const DEPLOYED = [Covenant, CovenantWithSetup, Vault, Oracle, ...Object.values(LINKED)];
/** A few quick steps of the optimizer inline the compiler's own small functions, which saves more time than it costs. */
const SETTINGS = {
  viaIR: true,
  optimizer: { enabled: true, details: { yulDetails: { optimizerSteps: "ueuseuju:" } } },
};

export const digestOf = (code: string): string => hash("sha256", code.replaceAll(/\s+/g, " "));

export function build(sources: Source[]): Record<string, Compiled> {
  const folder = `cache/mutants/${digestOf(sources.map(({ content }) => content).join(" "))}`;
  const built = DEPLOYED.map(({ contractName, sourceName }) => {
    const cached = `${folder}/${contractName}.json`;
    if (!existsSync(cached)) writeJson(cached, compile([sourceName], SETTINGS, ...sources));
    return JSON.parse(readFileSync(cached, "utf8"));
  });
  return Object.assign({}, ...built);
}
