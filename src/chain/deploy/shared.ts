// The code that all Covenants on a chain share. Its addresses follow from its bytes, so they are the same on every
// chain, and whoever puts it there gains no power by it.
import { type Address, concat, getCreate2Address, type Hex, parseEther, size, zeroHash } from "viem";
import { InputError } from "../../core/errors.ts";
import { type Artifact, linked, linksOf } from "../artifact.ts";
import { detailsOf } from "../failures.ts";
import { CovenantWithSetup } from "../generated/CovenantWithSetup.ts";
import { LINKED } from "../generated/linked.ts";
import type { Node } from "../node.ts";
import { onceMined } from "../sent.ts";
import type { Call, Signer } from "../signer.ts";
import { sendCoin, transact } from "../transact.ts";

/** The usual CREATE2 deployer, with the published transaction that creates it and for which nobody has the key. */
export const CREATE2_DEPLOYER = {
  address: "0x4e59b44847b379578588920cA78FbF26c0B4956C",
  sender: "0x3fAB184622Dc19b6109349B94811493BF2a45362",
  fee: parseEther("0.01"),
  transaction:
    "0xf8a58085174876e800830186a08080b853604580600e600039806000f350fe7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe03601600081602082378035828234f58015156039578182fd5b8082525050506014600cf31ba02222222222222222222222222222222222222222222222222222222222222222a02222222222222222222222222222222222222222222222222222222222222222",
} as const;

export interface Shared {
  /** As links name it. */
  name: string;
  artifact: Artifact;
  address: Address;
  call: Required<Call>;
}

const addressesOf = (shared: readonly Shared[]): Record<string, Address> =>
  Object.fromEntries(shared.map(({ name, address }) => [name, address]));

function sharedBy(user: Artifact, found: Shared[] = []): Shared[] {
  for (const [name] of linksOf(user.linkReferences)) {
    if (found.some((one) => one.name === name)) continue;
    const artifact = LINKED[name] as Artifact;
    const bytecode: Hex = linked(artifact, addressesOf(sharedBy(artifact, found)));
    const { address: from } = CREATE2_DEPLOYER;
    const address = getCreate2Address({ from, salt: zeroHash, bytecode });
    found.push({ name, artifact, address, call: { to: from, data: concat([zeroHash, bytecode]) } });
  }
  return found;
}

/** Each comes after all that it links to. */
export const SHARED: readonly Shared[] = sharedBy(CovenantWithSetup);
export const SHARED_ADDRESSES = addressesOf(SHARED);

export const hasCode = async (node: Node, address: Address): Promise<boolean> =>
  (await node.getCode({ address })) !== undefined;

export async function missingShared(node: Node): Promise<Shared[]> {
  const present = await Promise.all(SHARED.map(({ address }) => hasCode(node, address)));
  return SHARED.filter((_, index) => !present[index]);
}

/** A little more than it takes: 200 for each byte that is stored, and up to 17 for each that is sent. */
export const gasToDeploy = ({ bytecode, deployedBytecode }: Artifact): bigint =>
  BigInt(60_000 + 200 * size(deployedBytecode) + 17 * size(bytecode));

/** Where a chain lacks the CREATE2 deployer, puts it there. The signer pays its keyless sender's fee. */
export async function requireDeployer(node: Node, signer: Signer): Promise<void> {
  const { address, sender, fee, transaction } = CREATE2_DEPLOYER;
  if (await hasCode(node, address)) return;
  const offer = () => node.sendRawTransaction({ serializedTransaction: transaction }).then(() => "", detailsOf);
  // Offered first, so that no fee is lost on a chain that would never take it.
  let refusal = await offer();
  if (/insufficient funds|enough funds/i.test(refusal)) {
    await sendCoin(node, signer, sender, fee);
    refusal = await offer();
  }
  if (!refusal && (await onceMined(() => hasCode(node, address)))) return;
  throw new InputError(
    "NO_CREATE2_DEPLOYER",
    `This chain lacks the CREATE2 deployer at ${address}, and did not take the transaction that creates it (${refusal || "it was not mined"}). Name an endpoint that takes transactions without a chain id, or ask the chain's operator to add the deployer.`,
  );
}

/** Deploys whatever of the shared code is not on the chain yet. */
export async function deployShared(node: Node, signer: Signer): Promise<void> {
  await requireDeployer(node, signer);
  for (const { call } of await missingShared(node)) await transact(node, signer, call);
}
