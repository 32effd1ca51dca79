import type { Command } from "commander";
import pc from "picocolors";
import { type Diagnosis, doctor } from "../../src/index.ts";
import { plural } from "../../src/core/index.ts";
import { keysFolder } from "../cli/keys.ts";
import { EXIT, report } from "../cli/output.ts";
import { type TargetOptions, usingTarget, withTargetOptions } from "../cli/target.ts";

const COLOURS = { ok: pc.green, warning: pc.yellow, problem: pc.red };

function diagnosisInWords({ checks }: Diagnosis): string {
  const count = (wanted: string) => plural(checks.filter(({ state }) => state === wanted).length, wanted);
  return [
    ...checks.map(({ state, topic, message }) => `${COLOURS[state](state.padEnd(7))}  ${topic.padEnd(8)}  ${message}`),
    `${count("problem")} and ${count("warning")}. Nothing was sent.`,
  ].join("\n");
}

export default (command: Command): void => {
  withTargetOptions(command)
    .description("check the endpoints, tokens, prices, pools, gas and wallet against the live chain; it sends nothing")
    .option("--baw", "ask the Binance Agentic Wallet too (default: if the mandate lists its router)")
    .action((options: TargetOptions & { baw?: boolean }) =>
      usingTarget(options, async ({ target }) => {
        const diagnosis = await doctor(target, { baw: options.baw, keysFolder: keysFolder() });
        report(diagnosis, () => diagnosisInWords(diagnosis), diagnosis.sound ? EXIT.done : EXIT.denied);
      }),
    );
};
