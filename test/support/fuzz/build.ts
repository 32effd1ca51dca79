import { type Hex, keccak256, stringToBytes } from "viem";
import { type Artifact, linksOf } from "../../../src/chain/artifact.ts";

/** The shipped Oracle, both forms of the Covenant (which creates the Vault) and the code that they link. Each comes before those that link it. */
export const BUILD = new Map<string, Artifact>();

async function add(name: string): Promise<void> {
  const artifact: Artifact = (await import(`../../../src/chain/generated/${name}.ts`))[name];
  for (const [library] of linksOf(artifact.linkReferences)) if (!BUILD.has(library)) await add(library);
  BUILD.set(name, artifact);
}
await add("Oracle");
await add("Covenant");
await add("CovenantWithSetup");

export const BUILD_HASH: Hex = keccak256(stringToBytes([...BUILD.values()].map(({ bytecode }) => bytecode).join("")));
