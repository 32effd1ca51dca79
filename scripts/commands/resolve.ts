import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { openNode } from "../../src/chain/index.ts";
import { checked, InputError, plural } from "../../src/core/index.ts";
import { writeJson } from "../../src/node.ts";
import {
  CATALOGUE,
  type Listing,
  type Provider,
  PROVIDERS,
  providerSchema,
  symbolOf,
} from "../../src/mandate/index.ts";
import { Market, refreshCatalogue, type Resolution, resolveTicker } from "../../src/market/index.ts";
import { parseCount } from "../cli/arguments.ts";
import { CATALOGUE_FILE, catalogueOption, type CatalogueOptions, loadCatalogue, rwaApi } from "../cli/market.ts";
import { EXIT, report } from "../cli/output.ts";
import { usingSession } from "../cli/session.ts";
import { hasTarget, namedEndpoints, type TargetOptions, withTargetOptions } from "../cli/target.ts";

interface Flags extends TargetOptions, CatalogueOptions {
  provider?: Provider;
  chainId?: number;
  refresh?: boolean;
}

const STATUS: Record<Resolution["status"], number> = {
  resolved: EXIT.done,
  impersonator: EXIT.denied,
  ambiguous: EXIT.badInput,
  unknown: EXIT.badInput,
};

async function refresh({ catalogue: file = CATALOGUE_FILE }: Flags): Promise<void> {
  const known = existsSync(file) ? loadCatalogue({ catalogue: file }) : CATALOGUE;
  const { catalogue, ...changes } = await refreshCatalogue(known, rwaApi());
  writeJson(file, catalogue);
  const lines = (fact: string, tokens: Listing[]) =>
    tokens.map(
      ({ ticker, provider, chainId, address }) =>
        `${fact}: ${symbolOf(ticker, provider)} on chain ${chainId} at ${address}`,
    );
  report({ file, ...changes }, () =>
    [
      `Added ${plural(changes.added.length, "token")} to ${file}, and skipped ${plural(changes.skipped, "row")}.`,
      ...lines("Not taken, since the name has another address", changes.conflicts),
      ...lines("Kept, although Binance does not list it", changes.missing),
    ].join("\n"),
  );
}

async function lookUp(query: string, flags: Flags): Promise<Resolution> {
  const [catalogue, { provider }] = [loadCatalogue(flags), flags];
  if (flags.chainId === undefined && hasTarget(flags)) {
    return usingSession(flags, ({ connection }) => new Market(connection, catalogue).resolve(query, provider));
  }
  const { rpc, chainId = flags.chainId } = namedEndpoints(flags);
  // An endpoint is needed only to say which chain it serves, or to ask an address what it calls itself.
  const node = rpc && (chainId === undefined || /^0x/i.test(query)) ? await openNode(rpc, chainId) : undefined;
  return resolveTicker(query, { catalogue, provider, node, chainId: node?.chain.id ?? chainId });
}

async function resolve(words: string[], flags: Flags): Promise<void> {
  if (words.length > 0 === Boolean(flags.refresh)) {
    throw new InputError("USAGE", "Give a ticker, company name, symbol or address; or --refresh alone.");
  }
  if (flags.refresh) return refresh(flags);
  const resolution = await lookUp(words.join(" ").trim(), flags);
  report(resolution, () => resolution.message, STATUS[resolution.status]);
}

export default (command: Command): void => {
  withTargetOptions(command)
    .description("find the one genuine token that a ticker, company name, symbol or address means")
    .argument("[name...]")
    .option("--provider <name>", `only this provider's tokens: ${PROVIDERS.join(", ")}`, (text) =>
      checked(providerSchema, text, "--provider"),
    )
    .addOption(
      new Option("--chain-id <n>", "only the catalogue's tokens on this chain")
        .argParser(parseCount)
        .conflicts(["deployment", "covenant", "chain"]),
    )
    .option("--refresh", "add what Binance's RWA API lists to the catalogue")
    .addOption(catalogueOption())
    .action(resolve);
};
