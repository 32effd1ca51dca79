// Works and checks a page with keys alone: no click, and no focus given by script.
import { expect } from "vitest";

const MOST_TABS = 150;
const DISMISSING = /^(Cancel|Close|Done|Keep it)$/;

/** Runs in the page. Where nothing has the focus, it cannot tell. */
function wayTo(element) {
  const { activeElement, body } = document;
  if (!element.isConnected) return "gone";
  if (activeElement === element) return "here";
  if (activeElement === body) return "Tab";
  return activeElement.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING ? "Tab" : "Shift+Tab";
}

async function reach(target) {
  const { keyboard } = target.page();
  await target.waitFor();
  await expect.poll(() => target.isEnabled(), { timeout: 90_000 }).toBe(true);
  const element = await target.elementHandle();
  for (let tabs = 0, way; (way = await element.evaluate(wayTo)) !== "here"; tabs++) {
    if (way === "gone") return reach(target);
    expect(tabs, `${target} is out of the keyboard's reach`).toBeLessThan(MOST_TABS);
    await keyboard.press(way);
  }
  return element;
}

export async function press(target, key = "Enter") {
  await reach(target);
  await target.page().keyboard.press(key);
}

/** Runs in the page. Notes what the focus visits, and gives a way to ask what is wrong so far. */
function watchFocus() {
  const CONTROLS = "a[href], button, input, select, textarea, summary";
  const shown = new Map();
  // A file's input is clear, and its box has the outline.
  const note = ({ target }) =>
    shown.set(target, getComputedStyle(target.type === "file" ? target.parentNode : target).outlineStyle !== "none");
  document.addEventListener("focusin", note);
  const takesClicks = (element) =>
    getComputedStyle(element).cursor === "pointer" ||
    Object.entries(element).some(([key, props]) => key.startsWith("__reactProps") && props.onClick);
  return () => {
    const scope = document.querySelector("dialog") ?? document.body;
    const visible = [...scope.querySelectorAll("*")].filter((element) => element.checkVisibility());
    const inHtml = (elements) => elements.map(({ outerHTML }) => outerHTML.slice(0, 120));
    return {
      unreached: inHtml(visible.filter((element) => element.matches(CONTROLS) && !shown.has(element))),
      unmarked: inHtml(visible.filter((element) => element.matches(CONTROLS) && shown.get(element) === false)),
      pointerOnly: inHtml(visible.filter((element) => !element.closest(CONTROLS) && takesClicks(element))),
      escaped: inHtml([...shown.keys()].filter((element) => element.isConnected && !scope.contains(element))),
    };
  };
}

/** Tab reaches every control and shows it, nothing else takes a click, and an open dialog keeps the focus. */
export async function expectOperable(page) {
  const watcher = await page.evaluateHandle(watchFocus);
  let faults;
  for (let tabs = 0; (faults = await watcher.evaluate((ask) => ask())).unreached.length > 0 && tabs < MOST_TABS;) {
    for (const end = tabs + faults.unreached.length + 1; tabs < end; tabs++) await page.keyboard.press("Tab");
  }
  expect(faults).toEqual({ unreached: [], unmarked: [], pointerOnly: [], escaped: [] });
}

/** Runs in the page. What tells one settled dialog from another. */
function kindOf(element) {
  const dialog = element.closest("dialog");
  if (!dialog || dialog.querySelector("[aria-busy]")) return undefined;
  return [dialog.ariaLabel, ...[...dialog.querySelectorAll("button")].map((one) => one.textContent)].join();
}

/**
 * Replaces each of Playwright's ways to act with the keys that a person would press. Each kind of dialog is given to `check`
 * once. A dialog is left by Escape, and must give the focus back, or to the heading if what opened it is gone.
 */
export function useKeysAlone(page, check) {
  const { keyboard } = page;
  const checked = new Set([undefined]);
  let opener;
  // Playwright catches file choosers only some time after it gets its first listener.
  page.on("filechooser", () => {});
  async function arrive(target) {
    const kind = await target.evaluate(kindOf);
    if (!checked.has(kind)) await (checked.add(kind), check(page));
    const element = await reach(target);
    if (await element.evaluate((one) => !one.closest("dialog"))) opener = element;
    return element;
  }
  async function repeat(key, times) {
    for (let time = 0; time < times; time++) await keyboard.press(key);
  }
  /** A date has a stop for each part and one for its calendar, so it is entered from the front. Its year comes last. */
  async function typeDate(element, iso) {
    while ((await element.evaluate(wayTo)) === "here") await keyboard.press("Shift+Tab");
    await keyboard.press("Tab");
    const [year, month, day] = iso.split("-");
    await keyboard.type(month + day + year);
  }
  async function escape() {
    await keyboard.press("Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    const isBack = (one) => document.activeElement === (one.isConnected ? one : document.querySelector("h1"));
    expect(await opener.evaluate(isBack), "the focus is given back").toBe(true);
  }

  Object.assign(Object.getPrototypeOf(page.locator("html")), {
    async click() {
      const element = await arrive(this);
      if (element !== opener && DISMISSING.test(await element.textContent())) return escape();
      await keyboard.press((await element.getAttribute("type")) === "checkbox" ? "Space" : "Enter");
    },
    async press(key) {
      await arrive(this);
      await keyboard.press(key);
    },
    async fill(text) {
      const element = await arrive(this);
      const { type, min } = await element.evaluate((input) => ({ type: input.type, min: input.min }));
      if (type === "range") return keyboard.press("Home").then(() => repeat("ArrowRight", text - min));
      if (type === "date") return typeDate(element, text);
      await keyboard.press("ControlOrMeta+a");
      await (text ? keyboard.insertText(text) : keyboard.press("Delete"));
    },
    async selectOption(choice) {
      const stepsTo = ({ options, selectedIndex }, wanted) =>
        [...options].findIndex(({ value, label }) => [value, label].includes(wanted)) - selectedIndex;
      const steps = await (await arrive(this)).evaluate(stepsTo, choice.label ?? choice);
      await repeat(steps < 0 ? "ArrowUp" : "ArrowDown", Math.abs(steps));
    },
    async setInputFiles(files) {
      await arrive(this);
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), keyboard.press("Space")]);
      await chooser.setFiles(files);
    },
  });
}
