import { type Command, Option } from "commander";
import { InputError, plural } from "../../src/core/index.ts";
import { type Conventions, deskChainOf, importOffers, type ImportRequest } from "../../src/desk/index.ts";
import { parseCount } from "./arguments.ts";
import { type FolderOptions, withFolderOptions } from "./desk.ts";
import { progress, report } from "./output.ts";
import { usingSession } from "./session.ts";

type ShopPage = NonNullable<ImportRequest["page"]>;
type Options = FolderOptions &
  Pick<Conventions, "dates"> &
  Partial<Omit<ShopPage, "now">> & { catalogue?: string; decimal?: keyof typeof MARKS };

const MARKS = { point: ".", comma: ",", ".": ".", ",": "," } as const;

async function pageOf(options: Options): Promise<ShopPage | undefined> {
  const { url, item, seller, spec, quantity, screenshot } = options;
  if ([url, item, seller, spec, quantity, screenshot].every((given) => given === undefined)) return undefined;
  if (!url || !item || !seller)
    throw new InputError("USAGE", "To capture a page, give all of --url, --item and --seller.");
  const now = await usingSession(options, ({ connection }) => deskChainOf(connection).now());
  return { url, item, seller, spec, quantity, screenshot, now };
}

export function defineImport(command: Command): void {
  withFolderOptions(command)
    .description("bring your own catalogue and offers, from CSV or JSON files or a product page")
    .argument("[offers]", "a file of offers, which replaces the folder's")
    .option("--catalogue <file>", "a file of items, which replaces the folder's")
    .addOption(new Option("--decimal <mark>", "where the file leaves it open").choices(["point", "comma", ".", ","]))
    .addOption(new Option("--dates <order>", "where the file leaves it open").choices(["dmy", "mdy"]))
    .option("--url <url>", "a product page, whose schema.org offer is added")
    .option("--item <id>", "the catalogue item that the page sells")
    .option("--seller <name>", "the page's seller, by its payee name")
    .option("--spec <text>", 'what the page\'s product has, such as "2 vCPU, 4 GB RAM"')
    .option("--quantity <units>", "how many the page's price buys (default: 1)", parseCount)
    .option("--screenshot <file>", "a picture of the page, kept as its hash")
    .action(async (offers: string | undefined, options: Options) => {
      const { dir, catalogue, dates } = options;
      const decimal = options.decimal && MARKS[options.decimal];
      const page = await pageOf(options);
      if (!offers && !catalogue && !page)
        throw new InputError("USAGE", "There is nothing to import. Give a file of offers, --catalogue or --url.");
      const { path, publisher, snapshot } = await importOffers(dir, { offers, catalogue, page, decimal, dates });
      const soldOut = snapshot.offers.filter((offer) => offer.soldOut).length;
      if (soldOut > 0) progress(`Out of stock, and so never bought: ${plural(soldOut, "offer")}.`);
      report(
        { file: path, publisher, catalogue: snapshot.catalogue, offers: snapshot.offers },
        () =>
          `${path} has ${plural(snapshot.offers.length, "offer")} for ${plural(snapshot.catalogue.length, "item")}, signed by ${publisher}.\nSee how they are judged with: covenant guard assess`,
      );
    });
}
