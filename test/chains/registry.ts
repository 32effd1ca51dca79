import { deployContract } from "../../src/chain/transact.ts";
import { registerIdentity } from "../../src/client/covenant/identity.ts";
import { compile } from "../support/contracts/compile.ts";

export const { Registry } = compile(["test/chains/Registry.sol"]);

export const deployRegistry = (sandbox) => deployContract(sandbox.connection.node, sandbox.as("issuer"), Registry, []);

/** Gives what a deployment's `identity` holds. */
export const registerOnSandbox = async (sandbox, name = "Sample agent") =>
  registerIdentity(sandbox.connection, sandbox.as("owner"), await deployRegistry(sandbox), { name, description: "" });
