import { existsSync } from "node:fs";
import { InputError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { capturePage } from "./capture.ts";
import { findOffers, type OffersSource, readSnapshot, SAMPLE, saveSnapshot, snapshotPathIn } from "./folder.ts";
import { type Conventions, identified, itemFinder, readCatalogue, readOffers, screenshotOf } from "./import.ts";
import { addressOfSource, type Snapshot, type SourceConfig } from "./snapshot.ts";
import { parseSpec } from "./spec.ts";

export type ImportRequest = Conventions & {
  /** A CSV or JSON file. It replaces the catalogue. */
  catalogue?: string;
  /** A CSV or JSON file. It replaces the offers. */
  offers?: string;
  /** It replaces a source at the same address. */
  addSource?: SourceConfig;
  /** A source's provider or URL. */
  removeSource?: string;
  /** A product page, whose offer is added. `now` is the chain's time. */
  page?: {
    url: string;
    item: string;
    seller: string;
    now: number;
    spec?: string;
    quantity?: number;
    screenshot?: string;
  };
};

/** The sources that a folder's snapshot names. */
export const sourcesIn = async (folder: string): Promise<SourceConfig[]> =>
  existsSync(snapshotPathIn(folder)) ? ((await readSnapshot(await findOffers(folder, {}, false))).sources ?? []) : [];

async function sourcesAfter(folder: string, { addSource, removeSource, catalogue, offers }: ImportRequest) {
  // Both tables together replace a snapshot that cannot be opened.
  const earlier = await sourcesIn(folder).catch((error: unknown) => (catalogue && offers ? [] : Promise.reject(error)));
  if (removeSource !== undefined && !earlier.map(addressOfSource).includes(removeSource)) {
    throw new InputError("NOT_FOUND", `No source is at ${quote(removeSource)}. covenant desk source lists them.`);
  }
  const gone = [removeSource, addSource && addressOfSource(addSource)];
  return [...earlier.filter((source) => !gone.includes(addressOfSource(source))), ...(addSource ? [addSource] : [])];
}

/** Updates a folder's signed snapshot, all or nothing. With no catalogue of the user's, the sample's items are used. */
export async function importOffers(
  folder: string,
  request: ImportRequest,
): Promise<OffersSource & { snapshot: Snapshot }> {
  const earlier = async (): Promise<Snapshot> =>
    existsSync(snapshotPathIn(folder))
      ? readSnapshot(await findOffers(folder, {}, false))
      : { ...(await readSnapshot(SAMPLE)), offers: [] };
  const catalogue = request.catalogue ? readCatalogue(request.catalogue) : (await earlier()).catalogue;
  let offers = request.offers ? readOffers(request.offers, catalogue, request) : (await earlier()).offers;
  if (catalogue.length === 0 || (request.offers && offers.length === 0)) {
    throw new InputError(
      "BAD_TABLE",
      `${catalogue.length === 0 ? request.catalogue : request.offers} has no rows, so nothing was changed. Check the file.`,
    );
  }
  const itemNamed = itemFinder(catalogue);
  offers = offers.map((offer) => ({ ...offer, item: itemNamed(offer.item).id }));

  if (request.page) {
    const { url, seller, now, spec = "", quantity = 1, screenshot } = request.page;
    const stated = {
      item: itemNamed(request.page.item).id,
      seller,
      quantity,
      spec: parseSpec(spec),
      screenshot: screenshot ? screenshotOf(screenshot, ".") : null,
    };
    const { per: _per, ...listing } = await capturePage(url, now);
    const captured = identified({ ...stated, ...listing, capturedAt: isoTime(now) });
    offers = [...offers.filter((offer) => offer.url !== url || offer.item !== captured.item), captured];
  }
  const sources = await sourcesAfter(folder, request);
  const snapshot = { synthetic: false, catalogue, offers, ...(sources.length > 0 && { sources }) };
  return { ...(await saveSnapshot(folder, snapshot)), snapshot };
}
