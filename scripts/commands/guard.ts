import type { Command } from "commander";
import { type Connection, Covenant } from "../../src/index.ts";
import { printable, RULES_HASH, toJson } from "../../src/core/index.ts";
import { readJson } from "../../src/node.ts";
import {
  basketRequestSchema,
  createGuard,
  describeFindings,
  deskChainOf,
  type Guard,
  readMarket,
  RULES,
  serveGuard,
} from "../../src/desk/index.ts";
import { parsePort } from "../cli/arguments.ts";
import { offersOf, type OffersOptions, tokenOf, withOffersOptions } from "../cli/desk.ts";
import { ownGuard } from "../cli/desk-guard.ts";
import { verdictTable } from "../cli/desk-words.ts";
import { EXIT, report } from "../cli/output.ts";
import { untilStopped, usingSession } from "../cli/session.ts";
import { openTarget } from "../cli/target.ts";

const guardOf = async (connection: Connection, options: OffersOptions): Promise<Guard> =>
  ownGuard(connection, await offersOf(connection, options));

export default (command: Command): void => {
  command.description("the Guard, which judges offers and signs baskets with its own key");

  withOffersOptions(command.command("serve", { isDefault: true }))
    .description("serve /v1/assess, /v1/check-basket and /v1/sign-basket on loopback; the word `serve` can be left out")
    .option("--port <number>", "0 for any free port", parsePort, 8788)
    .action(async (options: OffersOptions & { port: number }) => {
      const stopped = untilStopped();
      const token = tokenOf("guardToken", options);
      const { target, close } = await openTarget(options);
      try {
        const { url, stop } = await serveGuard(await guardOf(await Covenant.connect(target), options), {
          ...options,
          token,
        });
        report({ url, rulesHash: RULES_HASH }, () => `The Guard is at ${url}. Name it with --guard; Ctrl-C stops it.`);
        await stopped;
        await stop();
      } finally {
        await close();
      }
    });

  withOffersOptions(command.command("assess [names...]"))
    .description("judge offers, named by their own ids or their items' (default: all)")
    .action((names: string[], options: OffersOptions) =>
      usingSession(options, async ({ connection }) => {
        const market = await readMarket(await offersOf(connection, options));
        const ids = (names.length > 0 ? names : market.catalogue.map(({ id }) => id)).flatMap((name) =>
          market.itemsOf([name]).length > 0 ? market.offersFor(name).map(({ id }) => id) : name,
        );
        const assessment = await createGuard(market, deskChainOf(connection)).assess(ids);
        report(
          assessment,
          () => verdictTable(assessment.verdicts) + (market.synthetic ? "\nThese offers are synthetic." : ""),
        );
      }),
    );

  withOffersOptions(command.command("sign <file>"))
    .description("apply every rule to a basket, given as the body of /v1/sign-basket, and sign it if all pass")
    .action((file: string, options: OffersOptions) =>
      usingSession(options, async ({ connection }) => {
        const basket = readJson(file, basketRequestSchema);
        const ruling = await (await guardOf(connection, options)).signBasket(basket);
        const { findings, intent, guardPass } = ruling;
        const words = () =>
          intent ? toJson({ intent, guardPass }, 2) : printable(`Refused. ${describeFindings(findings)}`);
        report(ruling, words, intent ? EXIT.done : EXIT.denied);
      }),
    );

  command
    .command("rules")
    .description("the rules and their hash, for the mandate's guard.rulesHash")
    .action(() =>
      report({ rulesHash: RULES_HASH, rules: RULES }, () => `${toJson(RULES, 2)}\nRules hash: ${RULES_HASH}`),
    );
};
