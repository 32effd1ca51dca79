import type { Address } from "viem";
import { COMPILER } from "../../chain/compiler.ts";
import type { Creation } from "../../chain/deploy/creation.ts";
import { writeJson } from "../../files/index.ts";

/**
 * Writes what a block explorer needs to verify a new Covenant's source.
 *
 * @param updater Of the Oracle, if that was deployed too.
 */
export async function writeSources(
  folder: string,
  covenant: Address,
  creation: Creation,
  updater?: Address,
): Promise<void> {
  const { compilerInput, contractsToVerify } = await import("../../chain/deploy/sources.ts");
  writeJson(`${folder}/input.json`, compilerInput());
  const contracts = contractsToVerify(covenant, creation, updater);
  writeJson(`${folder}/contracts.json`, { compiler: COMPILER.version, contracts });
}
