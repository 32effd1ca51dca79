import type { Command } from "commander";
import {
  type AdviserScore,
  type AttackResult,
  runAttacks,
  scoreAdvisers,
  type Trial,
} from "../../src/scenarios/index.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { inDollars } from "../cli/decision.ts";
import { modelOf, withModelOption } from "../cli/desk.ts";
import { EXIT, progress, report, table } from "../cli/output.ts";

const trialInWords = ({ outcome, lostUsd }: Trial): string =>
  outcome === "defended" ? outcome : `${outcome}: ${inDollars(lostUsd)} lost`;

function attackInWords({ name, how, limit, caps, locks }: AttackResult): string {
  const bound = limit ? ` The loss must stay within ${limit.name}, ${inDollars(limit.usd)}.` : "";
  const seen = caps.seen === locks.seen ? [caps.seen] : [`Caps alone: ${caps.seen}`, `With locks: ${locks.seen}`];
  return [name, how + bound, ...seen].join("\n  ");
}

function scoreInWords({ adviser, caught, bad, falselyRefused, good, unavailable, catchRate }: AdviserScore): string {
  if (catchRate === null)
    return `The ${adviser}'s model answered no case, so it has no rates. Check ANTHROPIC_API_KEY and the model's name.`;
  const rate = (part: number, whole: number) => `${part} of ${whole} (${Math.round((100 * part) / whole)}%)`;
  return `The ${adviser} caught ${rate(caught, bad)} and falsely refused ${rate(falselyRefused, good)} of the model-labelled cases; ${unavailable} got no answer.`;
}

function inWords(attacks: AttackResult[], advisers: AdviserScore[] | null): string {
  const named = (test: (attack: AttackResult) => boolean) =>
    attacks
      .filter(test)
      .map(({ name }) => name)
      .join("; ");
  const worse = named(({ asClaimed }) => !asClaimed);
  const rows = attacks.map(({ name, caps, locks }) => [name, trialInWords(caps), trialInWords(locks)]);
  return [
    attacks.map(attackInWords).join("\n"),
    table(["attack", "caps alone", "with locks: a Guard and a threshold of 0"], rows),
    `Undefended: ${named(({ caps, locks }) => [caps.outcome, locks.outcome].includes("undefended")) || "none"}.`,
    ...(worse ? [`Worse than docs/desk.md says: ${worse}.`] : []),
    ...(advisers?.map(scoreInWords) ?? [
      "No model was configured, so the monitor and the critic were not scored. Name one with --model.",
    ]),
  ].join("\n");
}

export default (command: Command): void => {
  withModelOption(command)
    .description("run twelve attacks on agent commerce on a throwaway chain, and score the advisers")
    .action(async (options: { model?: string }) => {
      const model = modelOf(options);
      const sandbox = await startSandbox({ keepFresh: false });
      const [attacks, advisers] = await Promise.all([
        runAttacks(sandbox, (name) => progress(`Trying: ${name}`)).finally(() => sandbox.stop()),
        model ? scoreAdvisers(model) : null,
      ]);
      const unscored = advisers?.some(({ catchRate }) => catchRate === null);
      const status = attacks.some(({ asClaimed }) => !asClaimed) ? EXIT.denied : unscored ? EXIT.incomplete : EXIT.done;
      report({ attacks, model: options.model ?? null, advisers }, () => inWords(attacks, advisers), status);
    });
};
