import { Argument, type Command } from "commander";
import type { Hex } from "viem";
import { chainTime } from "../../src/chain/index.ts";
import {
  type ChangeRequest,
  councilInWords,
  Covenant,
  Governance,
  Mandate,
  nameAndAddress,
  type Proposal,
} from "../../src/index.ts";
import { InputError, parseAddress, RULES_HASH, toJson, TOKEN_KINDS, type TokenKind } from "../../src/core/index.ts";
import { readJson, writeJson } from "../../src/node.ts";
import { COUNCIL_KINDS, type CouncilKind, seatCouncil, skipDelay } from "../../src/sandbox/index.ts";
import { parseCount, parseHash, parseTime } from "../cli/arguments.ts";
import { rememberNames } from "../cli/mandates.ts";
import { type CatalogueOptions, catalogueOption, loadCatalogue } from "../cli/market.ts";
import { confirm, progress, report } from "../cli/output.ts";
import {
  findProposal,
  type GovernOptions,
  makeChange,
  proposalInWords,
  reportGovernance,
  takeStep,
} from "../cli/proposals.ts";
import { printUnsigned, type Session, usingSession, withSendOptions } from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";
import { withTargetOptions } from "../cli/target.ts";

interface LimitOptions extends GovernOptions {
  perAction?: string;
  perDay?: string;
  actionsPerDay?: number;
  total?: string;
  approvalAbove?: string;
  expires?: string;
}

const unlessNone = (word: string): string | null => (word.toLowerCase() === "none" ? null : word);

const withLimitOptions = (command: Command): Command =>
  command
    .option("--per-action <dollars>", "the most for one payment or trade")
    .option("--per-day <dollars>", "the most in any 24 hours")
    .option("--actions-per-day <n>", "the most actions in any 24 hours", parseCount)
    .option("--total <dollars>", "the most in all")
    .option("--approval-above <dollars>", 'more than this waits for approval; "none" for no threshold');

function limitsIn({ perAction, perDay, actionsPerDay, total, approvalAbove, expires }: LimitOptions) {
  const approvalAboveUsd = approvalAbove === undefined ? undefined : unlessNone(approvalAbove);
  const limits = { perActionUsd: perAction, perDayUsd: perDay, actionsPerDay, totalUsd: total, approvalAboveUsd };
  if ([...Object.values(limits), expires].some((value) => value !== undefined)) return limits;
  throw new InputError("USAGE", "No limit is given. Name at least one, such as --per-day 200.");
}

const change = (request: ChangeRequest, options: GovernOptions): Promise<void> =>
  usingSession(options, (session) => makeChange(session, request, options));

interface OracleOptions extends GovernOptions {
  updater?: string;
}

async function useNewOracle(session: Session, options: OracleOptions): Promise<void> {
  const { connection, signer, journal } = session;
  const plan = await Governance.planOracle(connection, await addressFor(connection, "oracle", { as: options.updater }));
  const { oracle, updater, transactions } = plan;
  if (transactions.length > 0) {
    if (options.unsigned) {
      progress(
        "This deploys the Oracle, and any key may send it. Then run the same command again, to use that Oracle.",
      );
      return printUnsigned(connection, plan);
    }
    await confirm(`Deploy an Oracle whose prices come from ${nameAndAddress(connection, updater)}?`, options);
    const { tx } = await Covenant.send(connection, signer, plan, { journal });
    progress(`The Oracle is at ${oracle}, by transaction ${tx}.`);
  }
  progress("Its updater needs gas, from `covenant gas top-up`, and posts prices with `covenant oracle run`.");
  await makeChange(session, { change: "oracle", oracle }, options);
}

const changeCommand = (govern: Command, usage: string, description: string): Command =>
  withSendOptions(govern.command(usage))
    .description(description)
    .option("--yes", "do not ask")
    .option("--out <file>", "where a council's proposal is saved (default: in .covenant/proposals/)");

function defineGovernorsChanges(govern: Command): void {
  govern.commandsGroup("The governor's changes:");
  withLimitOptions(changeCommand(govern, "limits", "change some of the mandate's limits: govern limits --per-day 200"))
    .option("--expires <time>", "90m, 12h, 7d or a date")
    .action((options: LimitOptions) => {
      const { expires } = options;
      const limits = limitsIn(options);
      return usingSession(options, async (session) => {
        const expiry = expires === undefined ? undefined : parseTime(expires, await chainTime(session.connection.node));
        await makeChange(session, { change: "limits", limits, expiry }, options);
      });
    });

  changeCommand(govern, "mandate <file>", "replace the mandate with what `mandate compile` saved")
    .addOption(catalogueOption())
    .action((file: string, options: GovernOptions & CatalogueOptions) => {
      const mandate = readJson(file, Mandate.fileSchema);
      return usingSession(options, async (session) => {
        await makeChange(session, { change: "mandate", mandate, catalogue: loadCatalogue(options) }, options);
        await rememberNames(session, mandate);
      });
    });

  changeCommand(govern, "guard <account>", 'name the Guard whose signature every payment needs, or "none"')
    .option("--rules <hash>", "the hash of its rules (default: those of `covenant guard`)", parseHash)
    .action((typed: string, options: GovernOptions & { rules?: Hex }) => {
      const account = unlessNone(typed);
      const guard = account === null ? null : { account, rulesHash: options.rules ?? RULES_HASH };
      return change({ change: "guard", guard }, options);
    });

  changeCommand(govern, "guardian <account>", 'name the guardian, or "none"').action(
    (account: string, options: GovernOptions) => change({ change: "guardian", account: unlessNone(account) }, options),
  );
  changeCommand(
    govern,
    "unfreeze",
    "lift the guardian's freeze; the owner's comes first, and is the owner's to lift",
  ).action((options: GovernOptions) => change({ change: "unfreeze" }, options));
  changeCommand(govern, "clear-deficit <token>", "accept a token's deficit as lost, and let the agents go on").action(
    (token: string, options: GovernOptions) => change({ change: "clearDeficit", token }, options),
  );
}

function defineOwnersChanges(govern: Command): void {
  govern.commandsGroup("The owner's changes:");
  withLimitOptions(changeCommand(govern, "own-limits", "set limits that hold whatever the governor sets")).action(
    (options: LimitOptions) => change({ change: "ownerLimits", limits: limitsIn(options) }, options),
  );
  changeCommand(govern, "oracle <address>", 'take prices from another Oracle, or with "new" deploy one and use it')
    .option("--updater <account>", "who posts to a new one (default: the key named oracle)")
    .action((typed: string, options: OracleOptions) => {
      if (typed.toLowerCase() === "new") return usingSession(options, (session) => useNewOracle(session, options));
      if (options.updater === undefined) return change({ change: "oracle", oracle: parseAddress(typed) }, options);
      throw new InputError(
        "USAGE",
        "An Oracle keeps its updater for good. For another, run `govern oracle new --updater ACCOUNT`.",
      );
    });
  changeCommand(govern, "classify <token>", "say what a token is, so that a mandate may list it")
    .addArgument(new Argument("<kind>", "a scaledStock has a multiplier for splits").choices(TOKEN_KINDS))
    .action((token: string, kind: TokenKind, options: GovernOptions) =>
      change({ change: "classify", token, kind }, options),
    );
  changeCommand(govern, "free-sales", "let the governor make sales free, or end free sales and hold each for approval")
    .addArgument(new Argument("<permit>").choices(["on", "off"]))
    .action((permit: string, options: GovernOptions) =>
      change({ change: "freeSales", permitted: permit === "on" }, options),
    );

  govern.commandsGroup("The guardian's changes:");
  changeCommand(govern, "freeze", "stop every agent, until the governor unfreezes").action((options: GovernOptions) =>
    change({ change: "freeze" }, options),
  );
  changeCommand(govern, "disable-guard", "retire the Guard's key for good, which stops every payment").action(
    (options: GovernOptions) => change({ change: "disableGuard" }, options),
  );
}

function defineHandovers(govern: Command): void {
  const roles = ["owner", "governor"] as const;
  govern.commandsGroup("Handing a role on:");
  for (const role of roles) {
    changeCommand(govern, `${role} <account>`, `offer the ${role}'s role, or with "none" withdraw the offer`).action(
      (account: string, options: GovernOptions) =>
        change({ change: "offer", role, account: unlessNone(account) }, options),
    );
  }
  changeCommand(govern, "accept", "take a role, as whoever it was offered to")
    .addArgument(new Argument("<role>").choices(roles))
    .action((role: (typeof roles)[number], options: GovernOptions) => change({ change: "accept", role }, options));

  withTargetOptions(govern.command("council"))
    .description("on a sandbox, make a Safe (2 of 3) or a timelock of council-1 to council-3 the governor")
    .addArgument(new Argument("<kind>").choices(COUNCIL_KINDS))
    .action((kind: CouncilKind, options: GovernOptions) =>
      usingSession(options, async ({ connection }) => {
        const council = await seatCouncil(connection, kind);
        const next = "Propose a change with: covenant govern limits --per-day 200";
        report(council, () => `The governor is now ${councilInWords(connection, council)}.\n${next}`);
      }),
    );
}

function defineProposals(govern: Command): void {
  type Options = GovernOptions & { skipDelay?: boolean };
  const onProposal = (
    command: Command,
    description: string,
    work: (session: Session, proposal: Proposal, options: Options) => Promise<void>,
  ) =>
    command
      .description(description)
      .argument("<proposal>", "its file, or its id once it has a vote")
      .action((typed: string, options: Options) =>
        usingSession(options, async (session) => work(session, await findProposal(session.connection, typed), options)),
      );
  const reading = (name: string) => withTargetOptions(govern.command(name));
  const sending = (name: string) => withSendOptions(govern.command(name)).option("--yes", "do not ask");

  govern.commandsGroup("A council's proposals:");
  onProposal(reading("show"), "what it would change, and its votes", async ({ connection }, proposal) => {
    const status = await Governance.review(connection, proposal);
    report(status, () => proposalInWords(connection, status));
  });
  onProposal(sending("vote"), "vote for it as a Safe's member, or schedule it on a timelock", (session, proposal) =>
    takeStep(session, proposal, "vote", "Vote for it?"),
  );
  onProposal(sending("execute"), "put it in force, once it is ready", async (session, proposal, options) => {
    if (options.skipDelay) await skipDelay(session.connection, proposal);
    await takeStep(session, proposal, "execute", "Execute it?");
  }).option("--skip-delay", "on a sandbox, move the clock to the end of the timelock's delay");
  onProposal(sending("cancel"), "take it off a timelock", (session, proposal) =>
    takeStep(session, proposal, "cancel", "Cancel it?"),
  );
  onProposal(reading("export"), "write it as Safe Transaction Builder JSON", async (session, proposal, { out }) => {
    const batch = await Governance.forSafe(session.connection, proposal);
    if (out !== undefined) writeJson(out, batch);
    report(batch, () => (out === undefined ? toJson(batch, 2) : `Wrote ${out}. Open it in the Transaction Builder.`));
  }).option("--out <file>", "default: print it");
}

export default (govern: Command): void => {
  govern.description("change rules and roles: at once as a key, or by a vote as a Safe or timelock");
  withTargetOptions(govern.command("status"))
    .description("who holds each role, and the open proposals")
    .action((options: GovernOptions) => usingSession(options, reportGovernance));
  defineGovernorsChanges(govern);
  defineOwnersChanges(govern);
  defineHandovers(govern);
  defineProposals(govern);
};
