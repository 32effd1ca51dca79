import { DeploymentResultType, deploy } from "@nomicfoundation/ignition-core";
import { type Address, getAddress } from "viem";
import covenantModule from "../../ignition/covenant.ts";
import { UnavailableError } from "../core/errors.ts";

type DeployOptions = Parameters<typeof deploy>[0];

export interface Contracts {
  covenant: Address;
  vault: Address;
  oracle: Address;
}

/**
 * Runs the Ignition module.
 *
 * @param provider An EIP-1193 provider that can send from `deployer`.
 */
export async function deployCovenant(
  provider: DeployOptions["provider"],
  { deployer, owner, updater }: Record<"deployer" | "owner" | "updater", Address>,
  options: Pick<DeployOptions, "config" | "deploymentDir" | "gasPrice" | "maxFeePerGasLimit"> = {},
): Promise<Contracts> {
  const result = await deploy({
    ...options,
    provider,
    ignitionModule: covenantModule,
    accounts: [deployer],
    deploymentParameters: { [covenantModule.id]: { owner, updater } },
    // The module brings its own artifacts.
    artifactResolver: {
      loadArtifact: (name) => Promise.reject(new Error(`The module has no artifact for ${name}.`)),
      getBuildInfo: () => Promise.resolve(undefined),
    },
  });
  if (result.type !== DeploymentResultType.SUCCESSFUL_DEPLOYMENT) {
    throw new UnavailableError(
      "DEPLOY_FAILED",
      `Deployment stopped: ${JSON.stringify(result)}. Run it again to resume.`,
    );
  }
  const addressOf = (name: string) => getAddress(result.contracts[`${covenantModule.id}#${name}`]?.address ?? "");
  return { covenant: addressOf("Covenant"), vault: addressOf("Vault"), oracle: addressOf("Oracle") };
}
