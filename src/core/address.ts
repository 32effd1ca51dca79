import { type Address, getAddress } from "viem";
import { InputError } from "./errors.ts";
import { quote } from "./text.ts";

const DIGITS = 40;
const LONGEST_PASTE = 400;

/** How a Safe (EIP-3770) and the explorers' links say which chain an address is on. */
const CHAIN_IDS = new Map([
  ["eth", 1],
  ["etherscan.io", 1],
  ["bnb", 56],
  ["bscscan.com", 56],
  ["bnbt", 97],
  ["testnet.bscscan.com", 97],
  ["base", 8453],
  ["basescan.org", 8453],
]);

/** What wallets and explorers put around an address: a QR code's URI (EIP-681), CAIP-10, a prefix, a link. */
const WRAPPERS = [
  /^ethereum:(?:pay-)?(?<bare>0x\w+)(?:@(?<chain>\d+))?$/i,
  /^eip155:(?<chain>\d+):(?<bare>0x\w+)$/i,
  /^(?<chain>[a-z][a-z\d-]*):\s*(?<bare>0x\w+)$/i,
  /^https?:\/\/(?:www\.)?(?<chain>[\w.-]+)\/(?:address|token)\/(?<bare>0x\w+)\/?(?:#.*)?$/i,
];

/** Pastes that cannot be read, with what is odd about each. */
const ODDITIES: [RegExp, string][] = [
  [
    /^ethereum:.*[/?]/i,
    "is a payment request, in which the first address may be a token's. Give the recipient's alone",
  ],
  [/^0x\w*(?:…|\.{2,}|\*{2,})/i, "is shortened, as wallets show an address. Use the copy button to get all of it"],
  [/^[\w.-]+\.(?:eth|bnb|id|crypto)$/i, "is a domain name, which is not looked up. Give the address behind it"],
  [/^(?:t?bnb1|bc1)\w{30,}$|^(?!0x)(?![\da-f]+$)[1-9a-z]{32,44}$/i, "is not of an EVM chain. Ask for an 0x address"],
];

/** Without the quotes, and the invisible marks that chat programs and web pages add. */
const cleaned = (text: string): string =>
  text
    .slice(0, LONGEST_PASTE)
    .replace(/\p{Cf}/gu, "")
    .trim()
    .replace(/^["'`“‘<](.*)["'`”’>]$/, "$1");

function unwrapped(text: string): { bare: string; chain?: string } {
  const typed = cleaned(text);
  const { bare = typed, chain } = WRAPPERS.map((wrapper) => wrapper.exec(typed)?.groups).find(Boolean) ?? {};
  return { bare, chain: chain?.toLowerCase() };
}

/** Whether a text is meant as an address, sound or not, and so is no name. */
export const looksLikeAddress = (text: string): boolean =>
  /^(?:0x|ethereum:0x|[\da-f]{40}$|[\da-f]{64}$)/i.test(unwrapped(text).bare);

/** Why a text is no address, where it is one of the things that people paste in place of one. */
export const oddityOf = (text: string): string | undefined => ODDITIES.find(([odd]) => odd.test(cleaned(text)))?.[1];

function faultOf(text: string, digits: string): string {
  // It is not quoted, since it may be a secret.
  if (/^[\da-f]{64}$/i.test(digits)) {
    return "That is not an address: it has 64 digits, as a transaction's hash or a private key does. Give 0x and 40 hexadecimal digits.";
  }
  const odd = oddityOf(text);
  if (odd) return `${quote(text)} is not an address: it ${odd}.`;
  const [stray] = /[^\da-f]/iu.exec(digits) ?? [];
  const detail = stray ? `it has ${quote(stray)} in it` : `it has ${digits.length} digits`;
  return `${quote(text)} is not an address${looksLikeAddress(text) ? `: ${detail}` : ""}. Give 0x and 40 hexadecimal digits.`;
}

/**
 * Reads an address as wallets and explorers give it. One that names a chain must name this one, since the same address
 * may be nobody's on another, as a Safe's often is.
 */
export function parseAddressOn(chainId: number | undefined, text: string): Address {
  const { bare, chain } = unwrapped(text);
  const digits = bare.replace(/^0x/i, "");
  if (digits.length !== DIGITS || /[^\da-f]/i.test(digits)) throw new InputError("BAD_ADDRESS", faultOf(text, digits));
  const address = getAddress(`0x${digits.toLowerCase()}`);
  if (digits !== digits.toLowerCase() && digits !== digits.toUpperCase() && digits !== address.slice(2)) {
    throw new InputError("BAD_CHECKSUM", `${bare} fails its checksum, so a digit may be wrong. Copy it again.`);
  }
  if (chain === undefined || (CHAIN_IDS.get(chain) ?? Number(chain)) === chainId) return address;
  throw new InputError(
    "BAD_ADDRESS",
    `${quote(text)} is an address on the chain ${quote(chain)}. If its holder has it on ${chainId ? `chain ${chainId}` : "the Covenant's chain"}, give it alone: ${address}.`,
  );
}

/** Checks a typed address and returns it checksummed. One case throughout carries no checksum; mixed case must match. */
export const parseAddress = (text: string): Address => parseAddressOn(undefined, text);

export const sameAddress = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Numeric order, which the contracts require of payees and lists. */
export const compareAddresses = (a: Address, b: Address): number => Math.sign(Number(BigInt(a) - BigInt(b)));
