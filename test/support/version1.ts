// Version 1 of the contracts, from the artifacts that were released.
import { readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { type Address, parseUnits } from "viem";
import { type Artifact, linked, linksOf } from "../../src/chain/artifact.ts";
import type { Node } from "../../src/chain/node.ts";
import type { Signer } from "../../src/chain/signer.ts";
import { deployContract, transact } from "../../src/chain/transact.ts";
import { connect, covenantCall, send } from "../../src/client/covenant/connection.ts";
import { issueGrant } from "../../src/client/grant/grants.ts";
import { planMandate } from "../../src/client/mandate/current.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { firstMandate } from "../../src/sandbox/genesis.ts";
import type { Actor, Sandbox } from "../../src/sandbox/index.ts";
import { mintCall } from "../../src/sandbox/stand-ins.ts";

/** A compressed file in test/samples. */
export const unpacked = (name: string): string =>
  brotliDecompressSync(readFileSync(new URL(`../samples/${name}.br`, import.meta.url))).toString();

/** The Covenant, its six libraries, the Vault and the Oracle, by name. */
export const VERSION_1: Record<string, Artifact> = JSON.parse(unpacked("contracts-v1.json"));

/** A bare Covenant, with libraries of its own. */
export async function deployVersion1(node: Node, deployer: Signer, owner: Address, oracle: Address): Promise<Address> {
  const libraries: Record<string, Address> = {};
  async function deploy(name: string, args: unknown[] = []): Promise<Address> {
    const artifact = VERSION_1[name] as Artifact;
    for (const [library] of linksOf(artifact.linkReferences)) libraries[library] ??= await deploy(library);
    return deployContract(node, deployer, { abi: artifact.abi, bytecode: linked(artifact, libraries) }, args);
  }
  return deploy("Covenant", [owner, oracle]);
}

/**
 * A second Covenant on a sandbox's chain, of version 1, set up as the release set its sandbox up: the same cast, oracle,
 * mandate and grants, and 10,000 USDT in its Vault.
 *
 * @example const world = useSandbox({ prepare: async (world) => Object.assign(world, await version1World(world)) });
 */
export async function version1World(sandbox: Sandbox, { locks = false, enrol = true } = {}) {
  const { node } = sandbox.connection;
  const { vault: _vault, fromBlock: _fromBlock, ...shared } = sandbox.deployment;
  const { accounts, payees, oracle, tokens } = shared;
  const cast = { ...accounts, ...payees } as Record<Actor, Address>;
  const owner = sandbox.as("owner");
  const covenant = await deployVersion1(node, owner, owner.address, oracle);
  const connection = await connect({ ...shared, covenant });
  const { deployment } = connection;
  await transact(
    node,
    sandbox.as("issuer"),
    mintCall(tokens.USDT as Address, deployment.vault, parseUnits("10000", 18)),
  );

  const mandate = firstMandate(cast, locks);
  const { transactions } = await planMandate(connection, await readState(connection), mandate);
  for (const call of transactions) await send(connection, owner, call);
  await send(connection, owner, covenantCall(connection, "setGuardian", [cast.guardian]));
  for (const key of ["agent", "wallet"])
    await issueGrant(connection, owner, { key, rights: ["pay", "trade", "delegate"] });
  if (enrol) {
    await send(connection, owner, covenantCall(connection, "enrolWallet", [cast.wallet]));
    await send(connection, sandbox.as("wallet"), covenantCall(connection, "acceptEnrolment", []));
  }
  return { connection, deployment };
}
