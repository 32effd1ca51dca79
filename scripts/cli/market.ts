// What the commands about tickers and prices share.
import { existsSync } from "node:fs";
import { Option } from "commander";
import { readJson } from "../../src/node.ts";
import { type Catalogue, CATALOGUE, catalogueSchema } from "../../src/mandate/index.ts";
import { RwaApi } from "../../src/market/index.ts";
import { HOME } from "./target.ts";

/** Where a refreshed catalogue is kept, and looked for. */
export const CATALOGUE_FILE = `${HOME}/catalogue.json`;

export interface CatalogueOptions {
  catalogue?: string;
}

export const catalogueOption = (): Option =>
  new Option("--catalogue <file>", `the genuine stock tokens (default: ${CATALOGUE_FILE}, or else the package's)`);

export const loadCatalogue = ({ catalogue: file }: CatalogueOptions): Catalogue =>
  file !== undefined || existsSync(CATALOGUE_FILE) ? readJson(file ?? CATALOGUE_FILE, catalogueSchema) : CATALOGUE;

export const rwaApi = (): RwaApi => new RwaApi(process.env.BINANCE_RWA_URL);

export interface SurveyOptions extends CatalogueOptions {
  source: "oracle" | "binance";
}

export const surveySourceOption = (): Option =>
  new Option("--source <name>", "whose prices a survey compares").choices(["oracle", "binance"]).default("oracle");
