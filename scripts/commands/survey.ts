import type { Command } from "commander";
import { percent } from "../../src/core/index.ts";
import { Market, type Survey, surveyBinance } from "../../src/market/index.ts";
import { catalogueOption, loadCatalogue, rwaApi, type SurveyOptions, surveySourceOption } from "../cli/market.ts";
import { EXIT, report, table } from "../cli/output.ts";
import { usingSession } from "../cli/session.ts";
import { namesDeployment, type TargetOptions, withTargetOptions } from "../cli/target.ts";

function describe({ ticker, chainId, at, source, marketOpen, providers }: Survey): string {
  const change = (bps: number | null) => (bps === null ? "" : percent(bps));
  const rows = providers.map((offer) => [
    offer.symbol,
    offer.pricePerShare ? `$${offer.pricePerShare}` : "",
    offer.multiplier ?? "",
    change(offer.premiumBps),
    change(offer.driftBps),
    offer.status,
  ]);
  return [
    `${ticker} on chain ${chainId} at ${at} (source: ${source}). The market is ${marketOpen ? "open" : "closed"}.`,
    table(["token", "per share", "shares per token", "over the share", "over the close", "status"], rows),
    ...providers.flatMap(({ symbol, error }) => (error ? `${symbol} could not be read. ${error}` : [])),
  ].join("\n");
}

function survey(query: string, flags: TargetOptions & SurveyOptions): Promise<Survey> {
  const [catalogue, rwa] = [loadCatalogue(flags), flags.source === "binance" ? rwaApi() : undefined];
  // Binance knows nothing of the saved sandbox's tokens.
  if (rwa && !namesDeployment(flags)) return surveyBinance(query, rwa, catalogue);
  return usingSession(flags, ({ connection }) => new Market(connection, catalogue).survey(query, rwa));
}

export default (command: Command): void => {
  withTargetOptions(command)
    .description("compare what one share of a stock costs from each provider")
    .argument("<name...>", "a ticker, company name or symbol")
    .addOption(surveySourceOption())
    .addOption(catalogueOption())
    .action(async (words: string[], flags: TargetOptions & SurveyOptions) => {
      const result = await survey(words.join(" "), flags);
      report(result, () => describe(result), result.providers.some(({ error }) => error) ? EXIT.incomplete : EXIT.done);
    });
};
