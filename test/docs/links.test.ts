import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const ROOT = new URL("../../", import.meta.url);
const MANUAL = readdirSync(new URL("docs", ROOT)).filter((name) => name.endsWith(".md"));
const PAGES = ["README.md", "SECURITY.md", ...MANUAL.map((name) => `docs/${name}`)];

const proseOf = (file) => readFileSync(file, "utf8").replaceAll(/^ *```.*?^ *```/gms, "");

const linksIn = (file) => [...proseOf(file).matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link);

/** As GitHub makes them: lower case, without punctuation, and with a hyphen for each space. */
const anchorsOf = (file) =>
  [...proseOf(file).matchAll(/^#+ (.*)$/gm)].map(
    ([, heading]) =>
      `#${heading
        .toLowerCase()
        .replaceAll(/[^\p{L}\p{N}_ -]/gu, "")
        .replaceAll(" ", "-")}`,
  );

function resolves(link, from) {
  const target = new URL(link, from);
  if (target.protocol !== "file:") return true;
  return existsSync(target) && (target.hash === "" || anchorsOf(target).includes(target.hash));
}

test("every relative link and anchor in the manual resolves", () => {
  const broken = PAGES.flatMap((page) => {
    const file = new URL(page, ROOT);
    return linksIn(file)
      .filter((link) => !resolves(link, file))
      .map((link) => `${page}: ${link}`);
  });
  expect(broken).toEqual([]);
});

test("a missing file or heading does not resolve", () => {
  const from = new URL("docs/rules.md", ROOT);
  const links = ["#the-vaults-book", "audit.md#watch", "#the-vault", "audit.md#nowhere", "nowhere.md"];
  expect(links.map((link) => resolves(link, from))).toEqual([true, true, false, false, false]);
});
