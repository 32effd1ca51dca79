// A page's JSON-LD, microdata and Open Graph tags, each as schema.org things.
import type { HTMLElement } from "node-html-parser";

export type Thing = Record<string, unknown>;

export const DEEPEST = 200;

/** Mends what templates leave in JSON: raw line breaks in strings, a comment around it all, and trailing commas. */
const mended = (text: string): string =>
  text
    .replace(/\p{Cc}/gu, " ")
    .trim()
    .replace(/^(?:<!--|(?:\/\/|\/\*) ?<!\[CDATA\[(?: ?\*\/)?)|(?:-->|(?:\/\/|\/\*) ?\]\]>(?: ?\*\/)?|;)$/g, "")
    .replace(/("(?:[^"\\]|\\.)*"?)|,(?= *[}\]])/g, "$1");

export function linkedData(page: HTMLElement): { things: unknown[]; isBroken: boolean } {
  const scripts = page.querySelectorAll('script[type^="application/ld+json" i]');
  const things = scripts.flatMap((script): unknown[] => {
    try {
      return [JSON.parse(mended(script.rawText))];
    } catch {
      return [];
    }
  });
  return { things, isBroken: things.length < scripts.length };
}

export function microdata(page: HTMLElement): Thing[] {
  const things: Thing[] = [];
  function visit(element: HTMLElement, scope: Thing | undefined, depth: number): void {
    const type = element.getAttribute("itemtype");
    const own = type || element.hasAttribute("itemscope") ? { "@type": type?.split(/\s+/) } : undefined;
    const names = element.getAttribute("itemprop")?.split(/\s+/) ?? (type?.endsWith("Offer") ? ["offers"] : []);
    if (own && !(scope && names.length > 0)) things.push(own);
    for (const name of scope ? names : []) {
      const value =
        own ?? element.getAttribute("content") ?? (name === "name" ? undefined : element.getAttribute("href"));
      if (!Object.hasOwn(scope!, name)) Object.defineProperty(scope, name, { value: [], enumerable: true });
      (scope![name] as unknown[] | undefined)?.push(value ?? element.text);
    }
    if (depth < DEEPEST) for (const child of element.children) visit(child, own ?? scope, depth + 1);
  }
  visit(page, undefined, 0);
  return things;
}

export function openGraph(page: HTMLElement): Thing {
  const tag = (...names: string[]) =>
    names.map((name) => page.querySelector(`meta[property="${name}"]`)?.getAttribute("content")).find(Boolean);
  return {
    name: tag("og:title"),
    description: tag("og:description"),
    offers: {
      price: tag("product:sale_price:amount", "product:price:amount", "og:price:amount"),
      priceCurrency: tag("product:price:currency", "og:price:currency"),
      availability: tag("product:availability", "og:availability"),
    },
  };
}
