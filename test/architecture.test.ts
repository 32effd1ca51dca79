// docs/architecture.md, held to the tree, to package.json and to what the linter really refuses.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { packagePath, writeFile } from "../src/files/index.ts";
import { scratchFolder } from "./support/cli.ts";

const page = readFileSync(packagePath("docs/architecture.md"), "utf8");
const quotedIn = (text: string) => [...text.matchAll(/`([^`\n]+)`/g)].map(([, name]) => name);

/** The body of the table whose first column has this heading. */
const rowsOf = (heading: string) =>
  page
    .split("\n\n")
    .find((block) => block.startsWith(`| ${heading} `))
    .split("\n")
    .slice(2)
    .map((row) => row.split("|").slice(1, -1));

const foldersIn = (path: string) =>
  readdirSync(packagePath(path), { withFileTypes: true }).flatMap((item) => (item.isDirectory() ? item.name : []));

const folders = rowsOf("folder").map(([folder, , rooms, below]) => ({
  name: quotedIn(folder)[0].split("/")[1],
  rooms: quotedIn(rooms),
  below: quotedIn(below),
}));

const entries = rowsOf("entry point").map(([entry, file, , browser]) => ({
  name: quotedIn(entry)[0].replace(manifest.name, "."),
  file: quotedIn(file)[0],
  inBrowser: browser.trim() === "yes",
}));

/** Which of these imports, each of a file from a folder, the project's linter lets through. */
function permitted(imports: string[][], statement = (path: string) => `export * from "${path}";`): string[][] {
  const cwd = scratchFolder();
  copyFileSync(packagePath(".oxlintrc.json"), join(cwd, ".oxlintrc.json"));
  const probes = imports.map(([folder, file], index) => {
    writeFile(join(cwd, folder, `probe${index}.ts`), statement(relative(folder, file)));
    return `${folder}/probe${index}.ts`;
  });
  const { stdout } = spawnSync(packagePath("node_modules/.bin/oxlint"), ["--format", "json"], {
    cwd,
    encoding: "utf8",
  });
  const refusals = JSON.parse(stdout).diagnostics.filter(({ code }) => code.includes("no-restricted-imports"));
  return imports.filter((_, index) => !refusals.some(({ filename }) => filename === probes[index]));
}

const pairsOf = (from: string[], to: string[]) => from.flatMap((folder) => to.map((file) => [folder, file]));

/** Node's own modules among all that a file loads, at once or on demand. */
function nodeModulesUnder(entry: string): string[] {
  const loaded = new Set([packagePath(entry)]);
  for (const file of loaded) {
    if (!file.endsWith(".ts")) continue;
    const source = readFileSync(file, "utf8").replace(/^(import|export) type [^;]*;/gm, "");
    for (const [, path] of source.matchAll(/(?:from |import\()"((?:\.|node:)[^"]+)"/g))
      loaded.add(path.startsWith(".") ? join(dirname(file), path) : path);
  }
  return [...loaded].filter((path) => path.startsWith("node:"));
}

test("the page has every folder of src, and each one's own folders", () => {
  expect(Object.fromEntries(folders.map(({ name, rooms }) => [name, rooms.toSorted()]))).toEqual(
    Object.fromEntries(foldersIn("src").map((name) => [name, foldersIn(`src/${name}`).toSorted()])),
  );
});

test("every path on the page exists", () => {
  const paths = quotedIn(page).filter((name) =>
    /^(src|scripts|mcp-server|web|test|tools|contracts)\/[\w./-]*$/.test(name),
  );
  expect(paths.length).toBeGreaterThan(folders.length);
  expect(paths.filter((path) => !existsSync(packagePath(path)))).toEqual([]);
});

test("the page has every entry point", () => {
  const exported = Object.entries(manifest.exports).flatMap(([name, { default: built }]) =>
    built ? [[name, built.replace("./dist/", "").replace(/js$/, "ts")]] : [],
  );
  expect(Object.fromEntries(entries.map(({ name, file }) => [name, file]))).toEqual(Object.fromEntries(exported));
});

test("an entry point runs in a browser exactly where the page says so", () => {
  for (const { file, inBrowser } of entries) expect(nodeModulesUnder(file).length === 0, file).toBe(inBrowser);
});

test("a folder may import what the page says, which is further down the table, so there is no loop", () => {
  const names = folders.map(({ name }) => name);
  const from = (name: string, others: string[]) => others.map((other) => [`src/${name}`, `src/${other}/any.ts`]);
  const stated = folders.flatMap(({ name, below }, index) => {
    const further = names.slice(index + 1);
    expect(further).toEqual(expect.arrayContaining(below));
    return from(name, name === "scenarios" ? further : further.filter((other) => below.includes(other)));
  });
  expect(
    permitted(
      names.flatMap((name) =>
        from(
          name,
          names.filter((other) => other !== name),
        ),
      ),
    ),
  ).toEqual(stated);
  const outside = ["scripts", "mcp-server", "web", "tools", "test"].map((folder) => `${folder}/any.ts`);
  expect(
    permitted(
      pairsOf(
        names.map((name) => `src/${name}`),
        outside,
      ),
    ),
  ).toEqual([]);
});

test.each([
  ["a value", (path) => `import { any } from "${path}";`],
  ["a type", (path) => `import type { Any } from "${path}";`],
  ["on demand", (path) => `await import("${path}");`],
])("a front door imports %s through entry points alone", (_, statement) => {
  const all = entries.map(({ file }) => file);
  const inBrowser = entries.flatMap(({ file, inBrowser }) => (inBrowser ? file : []));
  const deep = ["src/aliases.ts", "src/core/text.ts", "src/files/index.ts", "src/client/governance/index.ts"];
  const [onNode, web] = [
    ["scripts", "scripts/commands", "mcp-server"],
    ["web/src", "web/src/pages/vault"],
  ];
  expect(permitted(pairsOf([...onNode, ...web], [...all, ...deep]), statement)).toEqual([
    ...pairsOf(onNode, all),
    ...pairsOf(web, inBrowser),
  ]);
});

test("tests import no tool, and tools import only the tests' support", () => {
  const allowed = ["tools/gas", "test/support/fuzz/dice.ts"];
  const refused = [
    ["tools/gas", "test/desk/fixtures.ts"],
    ["test/desk", "tools/gas/rig.ts"],
    ["test/support", "tools/coverage.ts"],
  ];
  expect(permitted([allowed, ...refused])).toEqual([allowed]);
});
