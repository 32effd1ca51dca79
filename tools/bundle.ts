// Joins the library's compiled modules into a few files for each entry point, since Node takes longer to find a hundred
// modules than to run them. The front doors, the types and the dependencies stay as they are.
import { globSync, rmSync } from "node:fs";
import { relative } from "node:path";
import { rolldown } from "rolldown";
import manifest from "../package.json" with { type: "json" };

const LIBRARY = "dist/src";
const entries = Object.values(manifest.exports).flatMap((target) => (typeof target === "string" ? [] : target.default));
const files = [...entries, `${LIBRARY}/chain/anvil-watchdog.js`];

/** Each takes what it imports, less what an earlier one took. So a smaller entry point loads little that it does not use. */
const groups = [
  { name: "core", test: /dist.src.core./ },
  { name: "chain", test: /src.chain.index\.js$/ },
  { name: "client", test: /src.browser\.js$/ },
];

const modules = globSync(`${LIBRARY}/**/*.js`);
const bundle = await rolldown({
  input: Object.fromEntries(files.map((file) => [relative(LIBRARY, file).replace(/\.js$/, ""), file])),
  external: (id) => /^[^./]/.test(id) && !id.startsWith(LIBRARY),
  platform: "neutral",
});
const { output } = await bundle.write({
  dir: LIBRARY,
  chunkFileNames: "shared/[name]-[hash].js",
  codeSplitting: { groups },
});
const written = new Set(output.map(({ fileName }) => `${LIBRARY}/${fileName}`));
for (const module of modules) if (!written.has(module)) rmSync(module);
