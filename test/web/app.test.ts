// One file, so that all parts share a build, a browser and a sandbox.
import { describe } from "vitest";
import { useSandbox } from "../support/sandbox.ts";
import { executablePath } from "../support/chromium.ts";
import { useBrowser } from "./browser.ts";
import { troubledDesk } from "./desk.ts";
import { trueFigures } from "./figures.ts";
import { ownersLife } from "./owner.ts";
import { servedApp } from "./served.ts";
import { staticSite } from "./static.ts";
import { busyDay } from "./story.ts";

describe.skipIf(!executablePath)("in Chromium", () => {
  const sandbox = useSandbox({ prepare: busyDay });
  const browser = useBrowser();
  describe("the served app", () => servedApp(sandbox, browser));
  describe("the Desk", () => troubledDesk(sandbox, browser));
  describe("an owner", () => ownersLife(sandbox, browser));
  describe("the figures", () => trueFigures(sandbox, browser));
  describe("the static site", () => staticSite(sandbox, browser));
});
