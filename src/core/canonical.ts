import canonicalize from "canonicalize";
import { type Hex, keccak256, stringToBytes } from "viem";
import { InputError, messageOf } from "./errors.ts";

/** RFC 8785: one spelling for each JSON value, so that anyone gets the same hash. */
export function canonical(value: object): string {
  try {
    return canonicalize(value) ?? "";
  } catch (cause) {
    throw new InputError("BAD_TEXT", `A value cannot be hashed (${messageOf(cause)}). Remove it.`, { cause });
  }
}

export const hashOf = (value: object): Hex => keccak256(stringToBytes(canonical(value)));
