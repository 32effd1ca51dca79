import { expect, test } from "vitest";
import { parseAddress, parseAddressOn } from "../../src/core/address.ts";

const ADDRESS = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8";
const DIGITS = ADDRESS.slice(2);

test.each([
  ` ${ADDRESS}\r\n`,
  `\u200e${ADDRESS}\u200b`,
  `\u202a${ADDRESS}\u202c\u00a0`,
  `“${ADDRESS}”`,
  `\`${ADDRESS}\``,
  DIGITS,
  ADDRESS.toUpperCase(),
  `ethereum:${ADDRESS}`,
  `ethereum:${ADDRESS}@56`,
  `eip155:56:${ADDRESS}`,
  `bnb:${ADDRESS}`,
  `https://bscscan.com/address/${ADDRESS.toLowerCase()}#tokentxns`,
])("%j is read on BSC", (pasted) => expect(parseAddressOn(56, pasted)).toBe(ADDRESS));

test.each([
  [`eth:${ADDRESS}`, 'on the chain "eth"'],
  [`ethereum:${ADDRESS}@8453`, 'on the chain "8453"'],
  [`https://basescan.org/address/${ADDRESS}`, 'on the chain "basescan.org"'],
  [`constructor:${ADDRESS}`, 'on the chain "constructor"'],
  [`ethereum:${ADDRESS}@56/transfer?address=${ADDRESS}`, "payment request"],
  ["0x7099…79C8", "shortened"],
  ["0x70997970...17dc79C8", "shortened"],
  ["shop.eth", "domain name"],
  [`bnb1${"q".repeat(38)}`, "not of an EVM chain"],
  [`T${"x9".repeat(16)}z`, "not of an EVM chain"],
  [ADDRESS.slice(0, -1), "it has 39 digits"],
  [ADDRESS.replace("970C", "97OC"), 'it has "O" in it'],
  [ADDRESS.replace("970C", "970c"), "fails its checksum"],
])("%j is refused, with what is odd", (pasted, odd) => expect(() => parseAddressOn(56, pasted)).toThrow(odd));

test("where the chain is unknown, an address that names one is refused with the form that works", () => {
  expect(() => parseAddress(`bnb:${ADDRESS}`)).toThrow(`give it alone: ${ADDRESS}.`);
});

test("what may be a private key is not repeated", () => {
  const secret = "5e".repeat(32);
  expect(() => parseAddress(`0x${secret}`)).toThrow(/^(?!.*5e5e).*64 digits/);
});
