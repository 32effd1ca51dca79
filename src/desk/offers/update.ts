import { existsSync } from "node:fs";
import { InputError } from "../../core/errors.ts";
import { isoTime } from "../../core/time.ts";
import { capturePage } from "./capture.ts";
import { findOffers, type OffersSource, readSnapshot, SAMPLE, saveSnapshot, snapshotPathIn } from "./folder.ts";
import { type Conventions, identified, itemFinder, readCatalogue, readOffers, screenshotOf } from "./import.ts";
import type { Snapshot } from "./snapshot.ts";
import { parseSpec } from "./spec.ts";

export type ImportRequest = Conventions & {
  /** A CSV or JSON file. It replaces the catalogue. */
  catalogue?: string;
  /** A CSV or JSON file. It replaces the offers. */
  offers?: string;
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
  const snapshot = { synthetic: false, catalogue, offers };
  return { ...(await saveSnapshot(folder, snapshot)), snapshot };
}
