import type { Address } from "viem";
import { COMPILER } from "../../chain/compiler.ts";
import type { Creation } from "../../chain/deploy/creation.ts";
import { redactUrl } from "../../chain/node.ts";
import { writeJson } from "../../files/index.ts";
import type { Deployed, DeployPlan } from "./deploy.ts";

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

/** A deployment file gets passed around, so a URL that may hold an API key stays out of it. */
export const isShareable = (url: string): boolean => `${redactUrl(url)}/` === new URL(url).href;

export const sourcesFolder = (file: string): string => `${file.replace(/\.json$/i, "")}-sources`;

/** Writes a new Covenant's deployment file, with its sources in a folder beside it. */
export async function saveDeployment(
  file: string,
  { rpc, owner, updater }: DeployPlan,
  { deployment, creation }: Deployed,
  accounts: Readonly<Record<string, Address>> = {},
): Promise<void> {
  await writeSources(sourcesFolder(file), deployment.covenant, creation, updater);
  const named = { ...accounts, owner, ...(updater && { oracle: updater }) };
  writeJson(file, { ...deployment, rpc: rpc.filter(isShareable), accounts: named });
}
