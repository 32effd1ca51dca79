import type { Command } from "commander";
import { InputError, plural, printable } from "../../src/core/index.ts";
import {
  buyPlan,
  describeNeed,
  deskFolder,
  isObjection,
  type Issued,
  issuePlan,
  makePlan,
  nodesOf,
  payerOf,
  type Plan,
  type PlanNode,
  type Purchase,
} from "../../src/desk/index.ts";
import { parseCount } from "../cli/arguments.ts";
import { inDollars } from "../cli/decision.ts";
import * as cli from "../cli/desk.ts";
import { type OwnerOptions, terminalOwner, withOwnerOptions } from "../cli/desk-owner.ts";
import { EXIT, progress, report } from "../cli/output.ts";
import { type Session, usingSession } from "../cli/session.ts";

interface Options extends cli.TeamOptions, cli.ListOptions, OwnerOptions {
  ceiling?: string;
  floor?: string;
  fanOut?: number;
  days?: number;
  issue?: boolean;
  buy?: boolean;
  resume?: string;
  release?: boolean;
}

type Team = Awaited<ReturnType<typeof cli.hireTeam>>;
type Items = Team["market"]["catalogue"];
type Result = { plan: Plan; grants: Record<string, number>; purchases: Purchase[] };

function drawn(node: PlanNode, result: Result, items: Items, depth = 0): string[] {
  const grant = result.grants[node.id];
  const cells = [
    `${"  ".repeat(depth)}${node.id}`,
    inDollars(node.budgetUsd),
    grant && `grant ${grant}`,
    node.lines.map((line) => `${describeNeed(line, items)} from ${line.vendor}`).join(", "),
    result.purchases.find((purchase) => purchase.node === node.id)?.request.state,
  ];
  return [
    printable(cells.filter(Boolean).join("  ")),
    ...node.children.flatMap((child) => drawn(child, result, items, depth + 1)),
  ];
}

function whatNext({ plan, grants, purchases }: Result, stopped: boolean): string {
  const resume = `covenant plan --resume ${plan.id}`;
  const unpaid = purchases.filter(({ request }) => request.state !== "paid");
  if (stopped) return `No grant was issued. To overrule the critic: ${resume} --release --issue`;
  if (Object.keys(grants).length === 0) return `Nothing was sent. To issue the grants and buy: ${resume} --buy`;
  if (purchases.length === 0) return `To buy: ${resume} --buy`;
  if (unpaid.length === 0) return "Every share is paid.";
  return `Not paid in full: ${plural(unpaid.length, "share")}. ${unpaid[0]?.request.message}\nTo carry on: ${resume} --buy`;
}

function inWords(result: Result, items: Items, stopped: boolean): string {
  const { id, root, ceilingUsd, unmatched, unfilled, advice } = result.plan;
  const leftOut = [...unmatched, ...unfilled];
  return [
    ...drawn(root, result, items),
    `Plan ${id}: ${inDollars(root.budgetUsd)} in ${plural(nodesOf(root).length, "grant")}, under a ceiling of ${inDollars(ceilingUsd)}.`,
    ...(leftOut.length > 0 ? [printable(`Left out: ${leftOut.join("; ")}`)] : []),
    `Critic (${advice.outcome}): ${advice.text}`,
    whatNext(result, stopped),
  ].join("\n");
}

async function planAndCarryOut({ connection, signer }: Session, team: Team, list: string, options: Options) {
  const agent = await signer("agent");
  const { ceiling: budgetUsd, floor: floorUsd, fanOut, days, avoid, token } = options;
  const folder = deskFolder(options.dir);
  const plan = options.resume
    ? folder.readPlan(options.resume)
    : await makePlan(
        { ...team, grant: await payerOf(connection, agent, options).grant(await team.ledger.now()) },
        { list, budgetUsd, floorUsd, fanOut, days, avoid, token },
      );
  folder.savePlan(plan);

  const stopped = isObjection(plan.advice) && !options.release;
  let issued: Issued[] = [];
  if (!stopped && (options.issue || options.buy)) {
    progress(`Issuing plan ${plan.id}. If this is cut short, finish it with --resume ${plan.id}.`);
    issued = await issuePlan(team.ledger, plan, agent, folder.secrets().planSeed);
  }
  // Equal shares are the same payment, and the owner has asked for each.
  const owner = terminalOwner(team.ledger, { ...options, repeats: true });
  const onBought = ({ node, request }: Purchase) => progress(`${node}  ${request.message}`);
  const purchases = await buyPlan(team, plan, options.buy ? issued : [], { relayer: agent, owner, onBought }).finally(
    () => owner.leave(),
  );

  const result = { plan, grants: Object.fromEntries(issued.map(({ node, grant }) => [node.id, grant])), purchases };
  const unpaid = purchases.find(({ request }) => request.state !== "paid");
  report(
    result,
    () => inWords(result, team.market.catalogue, stopped),
    stopped ? EXIT.held : cli.exitOf(unpaid?.request.state ?? "paid"),
  );
}

export default (command: Command): void => {
  withOwnerOptions(cli.withListOptions(cli.withTeamOptions(command)))
    .description("split a large job into a tree of grants, each smaller than its parent")
    .argument("[list...]", 'such as "20 VPS for a month"')
    .option("--ceiling <usd>", "the most that the job may cost (default: what the grant has left)")
    .option("--floor <usd>", "a share under this is not split (default: the cap on one action)")
    .option("--fan-out <number>", "the most shares that one is split into (default: 3)", parseCount)
    .option("--days <number>", "how long the grants last (default: 7)", parseCount)
    .option("--issue", "issue the grants")
    .option("--buy", "issue the grants, and have each leaf buy its share through the Desk")
    .option("--resume <id>", "carry on with a saved plan, in place of a list")
    .option("--release", "overrule the critic")
    .action((words: string[], options: Options) => {
      const { ceiling, floor, fanOut, days, avoid, token, resume } = options;
      if (
        resume
          ? [words[0], ceiling, floor, fanOut, days, avoid, token].some((given) => given !== undefined)
          : words.length === 0
      )
        throw new InputError(
          "USAGE",
          "Give a list and its bounds, or --resume with a saved plan, which keeps its own.",
        );
      return usingSession(options, async (session) => {
        const team = await cli.hireTeam(session.connection, options);
        await planAndCarryOut(session, team, words.join(" "), options).finally(() => team.guard.stop());
      });
    });
};
