import { type Address, getAddress, isAddress } from "viem";
import { InputError } from "./errors.ts";
import { quote } from "./text.ts";

/** Checks a typed address and returns it checksummed. One case throughout carries no checksum; mixed case must match. */
export function parseAddress(text: string): Address {
  const typed = text.trim();
  const lower = typed.toLowerCase();
  if (!isAddress(lower)) {
    throw new InputError("BAD_ADDRESS", `${quote(text)} is not an address. Give 0x and 40 hexadecimal digits.`);
  }
  const address = getAddress(lower);
  const digits = typed.slice(2);
  if (digits !== digits.toLowerCase() && digits !== digits.toUpperCase() && digits !== address.slice(2)) {
    throw new InputError("BAD_CHECKSUM", `${typed} fails its checksum, so a digit may be wrong. Copy it again.`);
  }
  return address;
}

export const sameAddress = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Numeric order, which the contracts require of payees and lists. */
export const compareAddresses = (a: Address, b: Address): number => Math.sign(Number(BigInt(a) - BigInt(b)));
