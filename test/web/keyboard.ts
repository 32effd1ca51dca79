import { expect } from "vitest";

const MOST_TABS = 60;

/** Runs in the page. Where nothing has the focus, it cannot tell. */
function wayTo(element) {
  const { activeElement, body } = document;
  if (activeElement === element) return "here";
  if (activeElement === body) return "unknown";
  return activeElement.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING ? "Tab" : "Shift+Tab";
}

/** Works a page with keys alone: no click, and no focus given by script. What it reaches must show that it has the focus. */
export function keyboardOf({ keyboard }) {
  async function reach(target) {
    for (let tabs = 0, way; (way = await target.evaluate(wayTo)) !== "here"; tabs++) {
      expect(tabs, `${target} is out of the keyboard's reach`).toBeLessThan(MOST_TABS);
      await keyboard.press(way === "unknown" ? "Tab" : way);
    }
    expect(await target.evaluate((element) => getComputedStyle(element).outlineStyle), `${target}`).not.toBe("none");
  }
  return {
    press: async (target) => {
      await reach(target);
      await keyboard.press("Enter");
    },
    /** In a list of choices, this picks the one that starts so. */
    type: async (target, text) => {
      await reach(target);
      if (await target.evaluate(({ tagName }) => tagName !== "SELECT")) await keyboard.press("ControlOrMeta+a");
      await keyboard.type(text);
    },
  };
}
