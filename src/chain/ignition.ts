import { DeploymentResultType, deploy } from "@nomicfoundation/ignition-core";
import { type Address, getAddress } from "viem";
import covenantModule from "../../ignition/covenant.ts";
import { UnavailableError } from "../core/errors.ts";
import { RELEASED, type Released } from "./deploy/released.ts";
import { rethrowExplained } from "./failures.ts";
import type { Node } from "./node.ts";

export type Parties = Record<"deployer" | "owner" | "updater", Address>;

/**
 * Runs the Ignition module, and gives each contract's address.
 *
 * @param node One on which `deployer` is unlocked, and that has mined a transaction by the time it gives its hash.
 */
export async function runModule(node: Node, { deployer, owner, updater }: Parties): Promise<Record<Released, Address>> {
  const result = await deploy({
    provider: node as Parameters<typeof deploy>[0]["provider"],
    config: { requiredConfirmations: 1, blockPollingInterval: 5 },
    ignitionModule: covenantModule,
    accounts: [deployer],
    deploymentParameters: { [covenantModule.id]: { owner, updater } },
    // The module brings its own artifacts.
    artifactResolver: {
      loadArtifact: (name) => Promise.reject(new Error(`The module has no artifact for ${name}.`)),
      getBuildInfo: () => Promise.resolve(undefined),
    },
  }).catch(rethrowExplained);
  if (result.type !== DeploymentResultType.SUCCESSFUL_DEPLOYMENT) {
    throw new UnavailableError("DEPLOY_FAILED", `Deployment stopped: ${JSON.stringify(result)}. Run it again.`);
  }
  const addressOf = (name: string) => getAddress(result.contracts[`${covenantModule.id}#${name}`]?.address ?? "");
  return Object.fromEntries(Object.keys(RELEASED).map((name) => [name, addressOf(name)])) as Record<Released, Address>;
}

/** As a deployment file names them. */
export const contractsOf = ({ Covenant, Vault, Oracle }: Record<Released, Address>) => ({
  covenant: Covenant,
  vault: Vault,
  oracle: Oracle,
});
