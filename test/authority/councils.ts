import { encodeFunctionData, zeroAddress } from "viem";
import { deployContract } from "../../src/chain/transact.ts";
import { send } from "../../src/client/covenant/connection.ts";
import { planChange } from "../../src/client/governance/changes.ts";
import { readCouncil } from "../../src/client/governance/council.ts";
import { carry, seatCouncil } from "../../src/sandbox/council.ts";
import { packagedArtifact } from "../../src/sandbox/stand-ins.ts";

/** The package and the contracts' prefix of each Safe besides the sandbox's own, which is 1.4.1. */
const OTHER_SAFES = {
  "1.3.0": ["@gnosis.pm/safe-contracts", "GnosisSafe"],
  "1.5.0": ["@safe-global/safe-smart-account", "Safe"],
};

export const SAFE_VERSIONS = ["1.3.0", "1.4.1", "1.5.0"];

/** `seatCouncil`, with a choice of Safe's published bytecode. */
export async function seatCouncilOf(sandbox, kind, version) {
  const { connection, deployment } = sandbox;
  if (kind !== "safe" || version === "1.4.1") return seatCouncil(connection, kind);
  const [from, name] = OTHER_SAFES[version];
  const [singleton, proxy] = [`${name}L2.sol/${name}L2`, `proxies/${name}Proxy.sol/${name}Proxy`].map((path) =>
    packagedArtifact(`${from}/build/artifacts/contracts/${path}.json`),
  );
  const deploy = (artifact, args) => deployContract(connection.node, sandbox.as("council-1"), artifact, args);
  const account = await deploy(proxy, [await deploy(singleton, [])]);
  const members = [1, 2, 3].map((number) => deployment.accounts[`council-${number}`]);
  const args = [members, 2, zeroAddress, "0x", zeroAddress, zeroAddress, 0, zeroAddress];
  const data = encodeFunctionData({ abi: singleton.abi, functionName: "setup", args });
  await send(connection, sandbox.as("council-1"), { to: account, data });

  await send(
    connection,
    sandbox.as("owner"),
    await planChange(connection, { change: "offer", role: "governor", account }),
  );
  await carry(connection, { change: "accept", role: "governor" });
  return readCouncil(connection, account);
}
