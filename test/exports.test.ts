import { AbiItem } from "ox";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { Covenant } from "../src/chain/generated/Covenant.ts";
import { Oracle } from "../src/chain/generated/Oracle.ts";
import { Vault } from "../src/chain/generated/Vault.ts";

// Programs are written against these. A release may add lines to the snapshots, and never change or remove one.
// Types leave no trace at run time, so released-types.ts keeps those.

test("the library's exports", async () => {
  const lines = [];
  for (const [entry, { default: built }] of Object.entries(manifest.exports)) {
    const names = built ? Object.keys(await import(built.replace("./dist", "..").replace(/js$/, "ts"))) : ["(a file)"];
    lines.push(...names.toSorted().map((name) => `${entry} ${name}\n`));
  }
  await expect(lines.join("")).toMatchFileSnapshot("samples/exports.txt");
});

test("the contracts' ABIs", async () => {
  const lines = Object.entries({ Covenant, Vault, Oracle }).flatMap(([name, { abi }]) =>
    abi.map((item) => `${name} ${AbiItem.format(item)}\n`),
  );
  await expect(lines.join("")).toMatchFileSnapshot("samples/abi.txt");
});
