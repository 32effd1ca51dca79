import type { Abi, Address, Hex } from "viem";

/** A run of bytes in a contract's code. */
export interface Span {
  start: number;
  length: number;
}

/** By source file, then by library. */
type LinkReferences = Record<string, Record<string, Span[]>>;

/** A compiled contract, in Hardhat's format. */
export interface Artifact<ContractAbi extends Abi = Abi> {
  _format: string;
  contractName: string;
  sourceName: string;
  abi: ContractAbi;
  bytecode: Hex;
  deployedBytecode: Hex;
  linkReferences: LinkReferences;
  deployedLinkReferences: LinkReferences;
  immutableReferences: Record<string, Span[]>;
}

/** Where the address of each linked library goes, and of each shared contract, which Solidity knows as a library such as `AnnexLink`. */
export const linksOf = (references: LinkReferences): [library: string, spans: Span[]][] =>
  Object.values(references)
    .flatMap((libraries) => Object.entries(libraries))
    .map(([name, spans]) => [name.replace(/Link$/, ""), spans]);

/** Creation code with the libraries' addresses filled in. */
export function linked(artifact: Artifact, libraries: Record<string, Address>): Hex {
  let digits = artifact.bytecode.slice(2);
  for (const [library, spans] of linksOf(artifact.linkReferences)) {
    const address = libraries[library];
    if (!address) throw new Error(`${artifact.contractName} needs the address of ${library}.`);
    for (const { start, length } of spans) {
      digits = digits.slice(0, 2 * start) + address.slice(2).toLowerCase() + digits.slice(2 * (start + length));
    }
  }
  return `0x${digits}`;
}
