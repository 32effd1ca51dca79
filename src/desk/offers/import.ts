import { dirname, resolve } from "node:path";
import { sha256 } from "viem";
import { InputError } from "../../core/errors.ts";
import { checked } from "../../core/schemas.ts";
import { quote } from "../../core/text.ts";
import { MEGABYTE, readBytes } from "../../files/index.ts";
import { fold } from "../guard/offer-rules.ts";
import { hashOf } from "../../core/canonical.ts";
import * as cell from "./cells.ts";
import { type Item, itemSchema, type Offer, offerSchema } from "./snapshot.ts";
import { parseSpec } from "./spec.ts";
import { readTable, type Row } from "./table.ts";

export type Conventions = { decimal?: cell.DecimalMark; dates?: cell.DateOrder };

const CATALOGUE = {
  name: "catalogue",
  headings: {
    id: /^(id|item|itemid|sku|code)$/,
    name: /^(name|itemname|title)$/,
    aliases: /^(alias|aliases|synonyms|keywords)$/,
    unit: /^units?$/,
    period: /^(period|term|billing|billingperiod)$/,
    minimum: /^(min|minimum)?(specs?|specification)?(?<=.)$/,
  },
  required: ["id" as const],
};

const OFFERS = {
  name: "offers",
  headings: {
    id: /^(id|offer|offerid)$/,
    item: /^(item|itemid)$/,
    seller: /^(seller|vendor|supplier)(name)?$/,
    product: /^(product|productname|sku|title|name)$/,
    price: /^(price|cost)$/,
    priceUsd: /^((price|cost)(in)?)?usd$/,
    currency: /^currency(code)?$/,
    quantity: /^(quantity|qty|pack|packsize)$/,
    spec: /^(specs?|specification)$/,
    url: /^(url|link|source|sourceurl)$/,
    capturedAt: /^(captured|capturedat|capturedon|capturetime|date|time|timestamp)$/,
    screenshot: /^screenshot$/,
    stock: /^(stock|instock|stockstatus|available|availability)$/,
    text: /^(text|description|listing|notes?)$/,
  },
  required: ["item" as const, "seller" as const],
};

const SOLD_OUT = /^(0|n|no|false|none)$|out.?of.?stock|sold.?out|unavailable|not |discontinued|(back|pre).?order/i;

/** What people put in a cell that has nothing to say. */
const given = (text?: string): string | null => (!text || /^(-|–|—|#?n\/a|null)$/i.test(text) ? null : text);

/** Reads each row, naming it in any error and refusing an id that is used twice. */
function readRows<Column extends string, Read extends { id: string }>(
  rows: Row<Column>[],
  read: (row: Row<Column>) => Read,
): Read[] {
  const seen = new Set<string>();
  return rows.map((row) => {
    try {
      const value = read(row);
      if (seen.has(fold(value.id))) throw new InputError("BAD_TABLE", `${quote(value.id)} is given twice. Remove one.`);
      seen.add(fold(value.id));
      return value;
    } catch (cause) {
      throw cause instanceof InputError
        ? new InputError(cause.code, `${row.where}: ${cause.message}`, { cause })
        : cause;
    }
  });
}

const periodOf = (text: string): string =>
  fold(text)
    .replace(/^(per|1|a) |(ly|s)?\.?$/g, "")
    .replace(/^annual$/, "year")
    .replace(/^dai$/, "day");

export function readCatalogue(path: string): Item[] {
  return readRows(readTable(path, CATALOGUE), ({ cells }) => {
    const period = given(cells.period);
    const item = {
      id: cells.id,
      name: given(cells.name) ?? cells.id,
      aliases: (given(cells.aliases) ?? "").split(/[,;|\n]/).flatMap((alias) => alias.trim() || []),
      unit: given(cells.unit),
      period: period && periodOf(period),
      minimum: parseSpec(given(cells.minimum) ?? ""),
    };
    return checked(itemSchema, item, "The item");
  });
}

/** Finds a catalogue item by its id or name, however that is typed. */
export function itemFinder(catalogue: readonly Item[]): (name: string) => Item {
  const byName = new Map((["name", "id"] as const).flatMap((key) => catalogue.map((item) => [fold(item[key]), item])));
  return (name) => {
    const item = byName.get(fold(name));
    if (item) return item;
    throw new InputError(
      "UNKNOWN_ITEM",
      `${quote(name)} is not in the catalogue. Correct it, or add it with --catalogue.`,
    );
  };
}

/** An offer with an id that follows from what it says, where it has none. */
export const identified = (offer: Omit<Offer, "id">, id?: string | null): Offer =>
  checked(offerSchema, { id: id ?? `${offer.item}-${hashOf(offer).slice(2, 10)}`, ...offer }, "The offer");

export const screenshotOf = (file: string, folder: string): Offer["screenshot"] => ({
  file,
  sha256: sha256(readBytes(resolve(folder, file), 32 * MEGABYTE)),
});

/** An empty cell stays empty, for the Guard to judge. A cell that cannot be read stops the import. */
export function readOffers(path: string, catalogue: readonly Item[], conventions: Conventions = {}): Offer[] {
  const rows = readTable(path, OFFERS);
  const priceColumn = rows.some(({ cells }) => "price" in cells) ? "price" : "priceUsd";
  for (const column of [priceColumn, "url", "capturedAt"] as const) {
    if (rows.length > 0 && !rows.some(({ cells }) => column in cells)) {
      const heading = { price: "price", priceUsd: "price", url: "url", capturedAt: "captured" }[column];
      throw new InputError("BAD_TABLE", `${path} has no ${heading} column, so every offer would be blocked. Add one.`);
    }
  }
  const typed = (column: keyof typeof OFFERS.headings) =>
    rows.flatMap(({ cells, numeric }) => (numeric.includes(column) ? [] : (given(cells[column]) ?? [])));
  const mark = conventions.decimal ?? cell.decimalMarkOf([...typed(priceColumn), ...typed("quantity")]);
  const order = conventions.dates ?? cell.dateOrderOf(typed("capturedAt"));
  const itemNamed = itemFinder(catalogue);

  return readRows(rows, ({ cells, numeric }) => {
    const numberIn = (column: "price" | "priceUsd" | "quantity") => {
      const text = given(cells[column]);
      return text && cell.parseNumber(text, numeric.includes(column) ? "." : mark);
    };
    const [time, currency, screenshot] = [given(cells.capturedAt), given(cells.currency), given(cells.screenshot)];
    const shown = cell.currencyIn(given(cells[priceColumn]) ?? "");
    const stated = currency ? cell.currencyOf(currency) : priceColumn === "priceUsd" ? "USD" : null;
    if (!cells.item)
      throw new InputError("BAD_TABLE", "It names no item. Name one or, if it is a total or a note, remove the row.");
    const item = itemNamed(cells.item);
    const offer = {
      item: item.id,
      seller: given(cells.seller),
      product: given(cells.product) ?? item.name,
      price: numberIn(priceColumn),
      // Where cell and column differ, the one that is not USD stands, and the Guard blocks the offer.
      currency: shown && shown !== "USD" ? shown : (stated ?? shown ?? null),
      quantity: Number(numberIn("quantity") ?? 1),
      spec: parseSpec(given(cells.spec) ?? ""),
      url: given(cells.url),
      capturedAt: time && cell.parseTime(time, order),
      screenshot: screenshot ? screenshotOf(screenshot, dirname(path)) : null,
      text: cells.text ?? "",
      ...(SOLD_OUT.test(cells.stock ?? "") && { soldOut: true as const }),
    };
    if (offer.price && !offer.currency && !("currency" in cells)) {
      throw new InputError(
        "BAD_TABLE",
        'The price has no currency. Add a currency column, or head this one "price USD".',
      );
    }
    return identified(offer, given(cells.id));
  });
}
