// What a block commits to, recomputed, so that a forged answer can be told from a true one without a vote.
import { bytesToHex, concat, type Hex, hexToBytes, keccak256, numberToHex, size, toRlp } from "viem";
import type { Event, Receipt } from "./shapes.ts";

type Rlp = Hex | readonly Rlp[];

const scalar = (value: bigint | number): Hex => (BigInt(value) === 0n ? "0x" : evenHex(numberToHex(value).slice(2)));
const evenHex = (digits: string): Hex => `0x${digits.length % 2 === 0 ? "" : "0"}${digits}`;

const BLOOM_BYTES = 256;

/** The three places, as a byte and its bit, that stand for an address or a topic in a bloom filter. */
function bloomBits(item: Hex): [number, number][] {
  const hash = new DataView(keccak256(item, "bytes").buffer);
  return [0, 2, 4].map((at) => hash.getUint16(at) & 2047).map((bit) => [BLOOM_BYTES - 1 - (bit >> 3), 1 << (bit & 7)]);
}

export function bloomOf(logs: readonly Event[]): Hex {
  const bloom = new Uint8Array(BLOOM_BYTES);
  for (const item of new Set(logs.flatMap(({ address, topics }) => [address, ...topics]))) {
    for (const [at, bit] of bloomBits(item)) bloom[at] = (bloom[at] as number) | bit;
  }
  return bytesToHex(bloom);
}

export function mayHold(bloom: Hex, item: Hex): boolean {
  const bytes = hexToBytes(bloom);
  return bloomBits(item).every(([at, bit]) => (bytes[at] as number) & bit);
}

const packedPath = (nibbles: string, flag: 0 | 2): Hex =>
  nibbles.length % 2 === 0 ? `0x${flag}0${nibbles}` : `0x${flag + 1}${nibbles}`;

const referenceTo = (node: Rlp): Rlp => (size(toRlp(node)) < 32 ? node : keccak256(toRlp(node)));

/** A node of a Merkle Patricia trie, over paths of which none begins another. */
function trieNode(leaves: [path: string, value: Hex][]): Rlp {
  const [first] = leaves;
  if (!first) return "0x";
  if (leaves.length === 1) return [packedPath(first[0], 2), first[1]];
  const below = (prefix: string) =>
    referenceTo(
      trieNode(
        leaves.filter(([path]) => path.startsWith(prefix)).map(([path, value]) => [path.slice(prefix.length), value]),
      ),
    );
  let shared = first[0];
  while (!leaves.every(([path]) => path.startsWith(shared))) shared = shared.slice(0, -1);
  if (shared) return [packedPath(shared, 0), below(shared)];
  return [...Array.from({ length: 16 }, (_, nibble) => below(nibble.toString(16))), "0x"];
}

function encodeReceipt({ type, status, cumulativeGasUsed, logs }: Receipt): Hex {
  const events = logs.map(({ address, topics, data }) => [address, topics, data]);
  return concat([scalar(type), toRlp([scalar(status), scalar(cumulativeGasUsed), bloomOf(logs), events])]);
}

export const receiptsRoot = (receipts: readonly Receipt[]): Hex =>
  keccak256(toRlp(trieNode(receipts.map((receipt, index) => [toRlp(scalar(index)).slice(2), encodeReceipt(receipt)]))));

/** A header's fields in the order that they are hashed. A "#" marks a number. Later forks only add to the end. */
const HEADER_FIELDS = `parentHash sha3Uncles miner stateRoot transactionsRoot receiptsRoot logsBloom #difficulty #number
  #gasLimit #gasUsed #timestamp extraData mixHash nonce #baseFeePerGas withdrawalsRoot #blobGasUsed #excessBlobGas
  parentBeaconBlockRoot requestsHash`.split(/\s+/);

export function headerHash(block: Record<string, Hex | undefined>): Hex {
  const fields = HEADER_FIELDS.flatMap((name) => {
    const value = block[name.replace("#", "")];
    return value ? [name.startsWith("#") ? scalar(BigInt(value)) : value] : [];
  });
  return keccak256(toRlp(fields));
}
