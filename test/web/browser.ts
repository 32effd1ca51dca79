import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { chromium } from "playwright-core";
import { build } from "vite";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { serveWithoutDesk } from "../../src/desk/http/serve.ts";
import { packagePath } from "../../src/files/index.ts";
import { executablePath } from "../support/chromium.ts";
import { scratchFolder } from "../support/cli.ts";
import { expectOperable, useKeysAlone } from "./keyboard.ts";

const [DESKTOP, PHONE] = [
  { width: 1280, height: 800 },
  { width: 360, height: 740 },
];

async function buildApp(outDir) {
  // Vitest sets it to "test", for which Vite would bundle React's development build.
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = "production";
  await build({ root: packagePath("web"), logLevel: "silent", build: { outDir } });
  process.env.NODE_ENV = NODE_ENV;
}

/**
 * The built app, and one tab: a new window costs more than most tests. A test fails if its page throws, or asks any
 * host but loopback. With KEYBOARD set, the page is worked by keys alone.
 */
export function useBrowser() {
  const world = { folder: join(scratchFolder(), "app"), page: undefined, requests: [] };
  const errors = [];
  let browser;
  beforeAll(async () => {
    await buildApp(world.folder);
    browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--disable-gpu"] });
    const context = await browser.newContext({
      viewport: DESKTOP,
      reducedMotion: "reduce",
      locale: "en-US",
      timezoneId: "America/New_York",
    });
    context.setDefaultTimeout(90_000);
    world.page = await context.newPage();
    if (process.env.KEYBOARD) useKeysAlone(world.page, expectUsable);
    world.page.on("pageerror", (error) => errors.push(error.message));
    world.page.on("request", (request) => world.requests.push(request.url()));
  });
  afterEach(async () => {
    const { page, requests } = world;
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.goto("about:blank");
    const outside = requests.splice(0).filter((url) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(url));
    expect([...errors.splice(0), ...outside]).toEqual([]);
  });
  afterAll(() => browser?.close());
  return world;
}

/** A `covenant serve` with no Desk for each test. */
export function useServer(sandbox, browser) {
  const world = {};
  beforeEach(async () => {
    const options = { port: 0, token: "a token for the tests", webFolder: browser.folder };
    Object.assign(world, await serveWithoutDesk(sandbox.connection, "It has no offers.", options));
  });
  afterEach(() => world.stop());
  return world;
}

export const card = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

const SECTIONS = {
  Payees: "Agents",
  Portfolio: "Activity",
  Audit: "Activity",
  Replay: "Activity",
  Mandate: "Rules",
  Governance: "Rules",
};

export async function goTo(page, name) {
  const link = (nav, words) => page.getByRole("navigation", { name: nav }).getByRole("link", { name: words });
  const isInReach = SECTIONS[name] && (await link("Pages", name).count()) > 0;
  if (!isInReach) await link("Sections", SECTIONS[name] ?? name).click();
  if (SECTIONS[name]) await link("Pages", name).click();
}

/** Waits until the element has this text, and fails with what the page says instead. */
export async function expectText(locator, text) {
  // A plain string would match in any case, and find CLEAN in "never clean".
  const hasText = typeof text === "string" ? new RegExp(RegExp.escape(text)) : text;
  const matching = locator.filter({ hasText }).first();
  await matching.waitFor().catch(async () => {
    throw new Error(`${locator} lacks ${text}. The page says: ${await locator.page().locator("body").innerText()}`);
  });
}

export async function connectWallet(page, name = "browser wallet") {
  await button(page.getByRole("banner"), "Connect").click();
  await button(page, `Connect ${name}`).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Signs what the open dialog shows, and returns its text. */
export async function signAndSend(page) {
  const dialog = page.getByRole("dialog");
  const earlier = await dialog.getByRole("alert").elementHandles();
  await dialog.getByRole("button", { name: "Sign and send" }).click();
  for (const alert of earlier) await alert.waitForElementState("hidden");
  await button(dialog, "Done").or(dialog.getByRole("alert")).waitFor();
  const text = await dialog.innerText();
  expect(await dialog.getByRole("alert").allInnerTexts()).toEqual([]);
  await button(dialog, "Done").click();
  return text;
}

const settled = (page) =>
  page.waitForFunction(() => document.querySelector("h1") && !document.querySelector("[aria-busy]"));

async function photograph(page, folder, name) {
  const fullPage = (await page.getByRole("dialog").count()) === 0;
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    for (const [size, viewport] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
      await page.setViewportSize(viewport);
      await page.screenshot({ path: join(folder, `${name}-${size}-${colorScheme}.png`), fullPage });
      // The manual's pictures are the top of a page.
      if (fullPage && size === "desktop" && colorScheme === "light") {
        const clip = { x: 64, y: 0, width: 1152, height: 1030 };
        await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true, clip });
      }
    }
  }
}

/** No axe finding at all, every control in the keyboard's reach, and at a phone's width nothing that scrolls sideways. */
async function expectUsable(page) {
  await expectOperable(page);
  await page.setViewportSize(PHONE);
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(PHONE.width);
  await page.setViewportSize(DESKTOP);
}

/** Where SCREENSHOTS names a folder, a page that is given a name is also saved there. */
export async function expectAccessible(page, name) {
  await settled(page);
  if (name && process.env.SCREENSHOTS) await photograph(page, process.env.SCREENSHOTS, name);
  await expectUsable(page);
}

export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await download.path(), "utf8");
}

export const jsonFile = (text, name = "file.json") => ({
  name,
  mimeType: "application/json",
  buffer: Buffer.from(text),
});
