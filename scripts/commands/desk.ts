import { join } from "node:path";
import type { Command } from "commander";
import { printable } from "../../src/core/index.ts";
import {
  attend,
  auditEvidence,
  createDesk,
  type Desk,
  deskFolder,
  type DeskRequest,
  hasEnded,
  type PastRequests,
  payerOf,
  readEvidence,
  readMarket,
} from "../../src/desk/index.ts";
import { writeFile } from "../../src/node.ts";
import { parseCount, repeated } from "../cli/arguments.ts";
import { inDollars } from "../cli/decision.ts";
import * as cli from "../cli/desk.ts";
import { defineImport } from "../cli/desk-import.ts";
import { type OwnerOptions, terminalOwner, withOwnerOptions } from "../cli/desk-owner.ts";
import { defineSource } from "../cli/desk-source.ts";
import { requestInWords, safeTable } from "../cli/desk-words.ts";
import { EXIT, progress, report } from "../cli/output.ts";
import { usingSession } from "../cli/session.ts";
import { type TargetOptions, withTargetOptions } from "../cli/target.ts";

type RunOptions = cli.TeamOptions & OwnerOptions;

const withRunOptions = (command: Command): Command => withOwnerOptions(cli.withTeamOptions(command));

const usingDesk = (options: cli.TeamOptions, work: (desk: Desk) => Promise<void>): Promise<void> =>
  usingSession(options, async ({ connection, signer }) => {
    const payer = payerOf(connection, await signer("agent"), options);
    const team = await cli.hireTeam(connection, options);
    try {
      const desk = await createDesk({ ...team, payer, onEvent: (event) => progress(cli.eventInWords(event)) });
      await work(desk).finally(() => desk.close());
    } finally {
      await team.guard.stop();
    }
  });

/** For a command that only reads, and so needs no key, offers or Guard. */
const usingStore = (options: cli.FolderOptions, work: (store: PastRequests) => void | Promise<void>) =>
  usingSession(options, async ({ connection }) => {
    const store = deskFolder(options.dir).requests(connection);
    try {
      await work(store);
    } finally {
      store.close();
    }
  });

/** Takes the request that `start` gives as far as it will go, and reports it. */
const run = (options: RunOptions, start: (desk: Desk) => Promise<DeskRequest>): Promise<void> =>
  usingDesk(options, async (desk) => {
    const { id } = await start(desk);
    progress(`Request ${id}`);
    const owner = terminalOwner(desk.ledger, options);
    const request = await attend(desk, id, owner).finally(() => owner.leave());
    const evidence =
      hasEnded(request.state) && request.decision?.tx ? join(options.dir, "evidence", `${id}.json`) : null;
    if (evidence) writeFile(evidence, await desk.evidence(id));
    report(
      { ...request, evidenceFile: evidence },
      () => requestInWords(request) + (evidence ? `\nTo check the evidence: covenant desk audit ${evidence}` : ""),
      cli.exitOf(request.state),
    );
  });

function defineRuns(desk: Command): void {
  cli
    .withListOptions(withRunOptions(desk.command("buy", { isDefault: true })))
    .description("research, compare and buy a list; the word `buy` can be left out")
    .argument("<list...>", 'such as "two VPS for a month and a .com domain"')
    .option("--budget <usd>", "the most that the basket may cost")
    .action((words: string[], options: RunOptions & cli.ListOptions & { budget?: string }) =>
      run(options, async (desk) => {
        const input = { list: words.join(" "), budgetUsd: options.budget, avoid: options.avoid, token: options.token };
        // A second request beside one that an earlier run left open could end with both being paid.
        const earlier = desk.pending(input);
        const resumed = earlier && (await desk.advance(earlier.id));
        return resumed && resumed.state !== "expired" ? resumed : desk.open(input);
      }),
    );

  withRunOptions(desk.command("resume <id>"))
    .description("carry a request on")
    .option("--accept <offer>", "accept this REVIEW offer; repeatable", repeated)
    .option("--decline <offer>", "pick the basket again without this REVIEW offer; repeatable", repeated)
    .action((id: string, options: RunOptions & { accept?: string[]; decline?: string[] }) =>
      run({ ...options, repeats: true }, async (desk) =>
        options.accept || options.decline ? desk.acknowledge(id, options) : desk.get(id),
      ),
    );

  withRunOptions(desk.command("release <id>"))
    .description("overrule an adviser, and carry the request on")
    .action((id: string, options: RunOptions) => run(options, (desk) => desk.release(id)));

  cli
    .withTeamOptions(desk.command("cancel <id>"))
    .description("drop a request that is not yet paid, and reject its hold")
    .action((id: string, options: cli.TeamOptions) =>
      usingDesk(options, async (desk) => {
        const request = await desk.cancel(id);
        report(request, () => requestInWords(request));
      }),
    );
}

function defineReads(desk: Command): void {
  cli
    .withFolderOptions(desk.command("list"))
    .description("every open request, then the newest")
    .option("--limit <number>", "how many", parseCount, 50)
    .action((options: cli.FolderOptions & { limit: number }) =>
      usingStore(options, (store) => {
        const requests = [...store.open(), ...store.list(options.limit).filter(({ state }) => hasEnded(state))];
        const rows = requests.map(({ id, createdAt, state, totalUsd, list }) => [
          id,
          createdAt,
          state,
          inDollars(totalUsd),
          list.slice(0, 60),
        ]);
        report({ requests }, () =>
          rows.length > 0 ? safeTable(["request", "asked", "state", "total", "list"], rows) : "There are no requests.",
        );
      }),
    );

  cli
    .withFolderOptions(desk.command("show <id>"))
    .description("one request, with its timeline")
    .action((id: string, options: cli.FolderOptions) =>
      usingStore(options, (store) => {
        const [request, events] = [store.get(id), store.events(id)];
        report({ ...request, events }, () => [...events.map(cli.eventInWords), requestInWords(request)].join("\n"));
      }),
    );

  cli
    .withOffersOptions(desk.command("catalogue"))
    .description("what can be asked for")
    .action((options: cli.OffersOptions) =>
      usingSession(options, async ({ connection }) => {
        const market = await readMarket(await cli.offersOf(connection, options));
        const { synthetic, hash: snapshot, catalogue: items, vendors } = market;
        const rows = items.map(({ id, name, unit, period, minimum }) => [
          id,
          name,
          [unit ?? [], period ?? []].flat().join(" and "),
          Object.entries(minimum)
            .map(([measure, least]) => `${least} ${measure}`)
            .join(", "),
          market.offersFor(id).length,
        ]);
        report({ synthetic, snapshot, items, vendors }, () =>
          safeTable(["item", "name", "priced per", "minimum", synthetic ? "synthetic offers" : "offers"], rows),
        );
      }),
    );

  cli
    .withFolderOptions(desk.command("evidence <id>"))
    .description("write a request's signed evidence")
    .requiredOption("--out <file>", "where to")
    .action((id: string, options: cli.FolderOptions & { out: string }) =>
      usingStore(options, async (store) => {
        writeFile(options.out, await store.evidence(id));
        report({ file: options.out }, () => `Wrote ${options.out}. Check it with covenant desk audit.`);
      }),
    );
}

const AUDIT_EXITS = { CLEAN: EXIT.done, VIOLATION: EXIT.denied, INCOMPLETE: EXIT.incomplete };

function defineAudit(desk: Command): void {
  withTargetOptions(desk.command("audit <file>"))
    .description("recompute an evidence file, and check it against the chain")
    .action(async (file: string, options: TargetOptions) => {
      const bytes = readEvidence(file);
      const audit = await usingSession(options, ({ connection }) => auditEvidence(bytes, connection));
      const { verdict, intent, outcome, findings, gaps } = audit;
      const said =
        verdict === "CLEAN"
          ? [`The evidence is that of intent ${intent}, which the record shows as ${outcome}.`]
          : [...findings.map(({ kind, message }) => `${kind}: ${message}`), ...gaps];
      report(audit, () => [verdict, ...said.map(printable)].join("\n"), AUDIT_EXITS[verdict]);
    });
}

export default (command: Command): void => {
  command.description("have a team of agents research, compare and buy a list").usage('"<list>" [options] | <command>');
  defineRuns(command);
  defineReads(command);
  defineAudit(command);
  defineImport(command.command("import"));
  defineSource(command.command("source"));
};
