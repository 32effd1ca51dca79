import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { Covenant } from "../../src/chain/generated/Covenant.ts";
import { Oracle } from "../../src/chain/generated/Oracle.ts";
import { StandInStock } from "../../src/chain/generated/StandInStock.ts";
import { Vault } from "../../src/chain/generated/Vault.ts";

const groups = readFileSync("src/core/error-codes.ts", "utf8")
  .split("\n  // ")
  .slice(1)
  .map((group) => [...group.matchAll(/\| "(\w+)"/g)].map(([, code]) => code));
const codes = groups.flat();

it("lists each code once, in sorted groups", () => {
  expect(codes.filter((code, index) => codes.indexOf(code) !== index)).toEqual([]);
  expect(groups).toEqual(groups.map((group) => group.toSorted()));
});

it("has a code for every error that a contract can revert with", () => {
  const reverts = [Covenant, Vault, Oracle, StandInStock]
    .flatMap(({ abi }) => abi.filter(({ type }) => type === "error"))
    .map(({ name }) => name.replace(/(?<=[a-z\d])[A-Z]/g, "_$&").toUpperCase());
  expect(reverts).toContain("NOT_AGENT");
  expect(reverts.filter((code) => !codes.includes(code))).toEqual([]);
});
