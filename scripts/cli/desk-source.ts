import type { Command } from "commander";
import { InputError, quote } from "../../src/core/index.ts";
import {
  addressOfSource,
  importOffers,
  type ImportRequest,
  type SourceConfig,
  sourcesIn,
} from "../../src/desk/index.ts";
import { parseCount, repeated } from "./arguments.ts";
import { type FolderOptions, withFolderOptions } from "./desk.ts";
import { safeTable } from "./desk-words.ts";
import { report } from "./output.ts";

type Options = FolderOptions & { seconds?: number };

const sellersOf = (source: SourceConfig): string =>
  source.kind === "search"
    ? Object.keys(source.sites).join(", ")
    : source.kind === "bids"
      ? source.seller
      : "any payee";

function show(sources: SourceConfig[]): void {
  const rows = sources.map((source) => [source.kind, addressOfSource(source), sellersOf(source)]);
  report({ sources }, () =>
    rows.length > 0 ? safeTable(["kind", "where", "sellers"], rows) : "The Desk asks no source but its imported table.",
  );
}

const change = async ({ dir }: Options, request: ImportRequest) =>
  show((await importOffers(dir, request)).snapshot.sources ?? []);

function siteOf(typed: string): [string, string] {
  const [, seller, site] = /^(.+?)=(.+)$/.exec(typed) ?? [];
  if (seller && site) return [seller.trim(), site.includes("://") ? site.trim() : `https://${site.trim()}`];
  throw new InputError("USAGE", `${quote(typed)} is not a seller's site. Write --site vendor-01=https://shop.example.`);
}

export function defineSource(command: Command): void {
  command.description("name where the Desk looks for offers, besides the imported table");
  const adding = (usage: string, description: string) =>
    withFolderOptions(command.command(usage))
      .description(description)
      .option("--seconds <number>", "how long it has to answer", parseCount);

  withFolderOptions(command.command("list", { isDefault: true }))
    .description("the sources that are named")
    .action(async ({ dir }: Options) => show(await sourcesIn(dir)));

  adding("search <provider>", "search sellers' sites with tavily, or with SearXNG at a URL")
    .requiredOption("--site <seller=url>", "a payee's name and its shop; repeatable", repeated)
    .action((provider: string, options: Options & { site: string[] }) => {
      const sites = Object.fromEntries(options.site.map(siteOf));
      return change(options, { addSource: { kind: "search", provider, sites, seconds: options.seconds } });
    });

  adding("bids <seller> <url>", "ask a payee's endpoint for signed bids").action(
    (seller: string, url: string, options: Options) =>
      change(options, { addSource: { kind: "bids", seller, url, seconds: options.seconds } }),
  );

  adding("x402 <facilitator>", "compare the paid APIs on a facilitator's list")
    .option("--allow-private <host>", "a private or loopback host whose APIs may be asked; repeatable", repeated)
    .action((url: string, options: Options & { allowPrivate?: string[] }) =>
      change(options, {
        addSource: { kind: "x402", url, allowPrivate: options.allowPrivate, seconds: options.seconds },
      }),
    );

  withFolderOptions(command.command("remove <where>"))
    .description("stop asking a source")
    .action((removeSource: string, options: Options) => change(options, { removeSource }));
}
