import { readFileSync } from "node:fs";
import { AbiItem } from "ox";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { Covenant } from "../src/chain/generated/Covenant.ts";
import { Oracle } from "../src/chain/generated/Oracle.ts";
import { Vault } from "../src/chain/generated/Vault.ts";

// Programs are written against these. A release may add lines to the snapshots, and never change or remove one.
// The samples that end in -v1 are the first release's own, and updating the snapshots does not touch them.
// Types leave no trace at run time, so released-types.ts keeps those.

const released = (sample: string) =>
  readFileSync(new URL(`samples/${sample}`, import.meta.url), "utf8").split(/(?<=\n)/);

/** A caller sees the name of a tuple's field, and not that of a lone argument or result. */
const asCalled = (line: string) => line.replace(/(function \w+\(\(.*\)|returns \(\(.*\)) \w+\)\n/, "$1)\n");

test("the library's exports", async () => {
  const lines = [];
  for (const [entry, { default: built }] of Object.entries(manifest.exports)) {
    const names = built ? Object.keys(await import(built.replace("./dist", "..").replace(/js$/, "ts"))) : ["(a file)"];
    lines.push(...names.toSorted().map((name) => `${entry} ${name}\n`));
  }
  expect(released("exports-v1.txt").filter((line) => !lines.includes(line))).toEqual([]);
  await expect(lines.join("")).toMatchFileSnapshot("samples/exports.txt");
});

test("the contracts' ABIs", async () => {
  const lines = Object.entries({ Covenant, Vault, Oracle }).flatMap(([name, { abi }]) =>
    abi.map((item) => `${name} ${AbiItem.format(item)}\n`),
  );
  const today = lines.map(asCalled);
  expect(released("abi-v1.txt").filter((line) => !today.includes(asCalled(line)))).toEqual([]);
  await expect(lines.toSorted().join("")).toMatchFileSnapshot("samples/abi.txt");
});
