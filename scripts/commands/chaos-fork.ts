import type { Command } from "commander";
import pc from "picocolors";
import { checked, rpcUrlSchema } from "../../src/core/index.ts";
import { writeJson } from "../../src/node.ts";
import { type ChaosEvidence, type ChaosResult, runChaos } from "../../src/scenarios/index.ts";
import { EXIT, progress, report, table } from "../cli/output.ts";
import { HOME } from "../cli/target.ts";

const SKIPPED = "Mainnet was skipped, since BSC_RPC_URL is not set. The same attempts run on a fork of the sandbox.";

const mark = ({ ok }: ChaosResult): string => (ok ? pc.green("ok") : pc.red("FAILED"));

function inWords({ attempts, mainnet, forked }: ChaosEvidence, file: string): string {
  const rows = attempts.map((result) => [result.name, result.outcome, result.reasons.join(", "), mark(result)]);
  const failed = attempts.filter(({ ok }) => !ok);
  return [
    table(["attempt", "outcome", "reasons", ""], rows),
    ...failed.map(({ name, expected, detail }) => `${name}: expected ${expected}. ${detail}`),
    `${attempts.length - failed.length} of ${attempts.length} went as they should. The evidence is in ${file}.`,
    mainnet === "skipped" ? SKIPPED : `This was a fork of BSC at block ${forked.block}. Nothing was sent to BSC.`,
  ].join("\n");
}

export default (command: Command): void => {
  command
    .description("try nine abuses and one honest trade on a fork of BSC (BSC_RPC_URL), or else of the sandbox")
    .option("--out <file>", "where the evidence goes", `${HOME}/chaos-fork.json`)
    .action(async ({ out }: { out: string }) => {
      const named = process.env.BSC_RPC_URL?.trim();
      const url = named ? checked(rpcUrlSchema, named, "BSC_RPC_URL") : undefined;
      progress(url ? "Forking BSC." : SKIPPED);
      const evidence = await runChaos(url, (result) => progress(`${mark(result)} ${result.name}`));
      writeJson(out, evidence);
      report(evidence, () => inWords(evidence, out), evidence.ok ? EXIT.done : EXIT.denied);
    });
};
