import type { Command } from "commander";
import { parseEther } from "viem";
import { Gas } from "../../src/index.ts";
import { confirm, progress, report } from "../cli/output.ts";
import { scriptAnswerOn, type Session, type SessionOptions, usingSession, withConsentOptions } from "../cli/session.ts";
import { addressFor } from "../cli/signers.ts";
import { gasInWords } from "../cli/status.ts";
import { withTargetOptions } from "../cli/target.ts";

async function topUp({ connection, options, signer, journal }: Session, request: Gas.TopUpRequest): Promise<void> {
  const plan = await Gas.planTopUp(connection, await addressFor(connection, "owner", options), request);
  const lines = plan.transfers.map(
    ({ name, to, amount }) => `${amount} ${plan.coin} to ${name === to ? to : `${name} (${to})`}`,
  );
  if (options.unsigned) {
    const { chainId } = connection;
    const transactions = plan.transfers.map(({ to, amount }) => {
      return { role: "owner", chainId, to, value: String(parseEther(amount)), data: "0x" };
    });
    return report(
      { ...plan, transactions },
      () => lines.map((line) => `Send ${line}`).join("\n") || "Nothing to send.",
    );
  }
  if (lines.length === 0) return report({ ...plan, txs: [] }, () => "No key needs topping up. Nothing was sent.");
  progress(lines.join("\n"));
  await confirm("Send it?", options, scriptAnswerOn(connection));
  const sent = await Gas.topUp(connection, await signer("owner"), plan, { journal });
  report(sent, () => ["Topped up.", ...sent.txs.map((tx) => `Transaction ${tx}`)].join("\n"));
}

export default (command: Command): void => {
  command.description("show the native coin that each key has for gas, and top it up");

  withTargetOptions(command.command("list", { isDefault: true }))
    .description("each key's balance, and about how many transactions it pays for")
    .action((options: SessionOptions) =>
      usingSession(options, async ({ connection }) => {
        const gas = await Gas.read(connection);
        report(gas, () => gasInWords(gas));
      }),
    );

  withConsentOptions(command.command("top-up"))
    .description("as the owner, bring keys up to enough for 100 transactions: gas top-up agent")
    .argument("[keys...]", "names or addresses (default: every key that is low, except delegates)")
    .option("--up-to <coin>", "the balance to bring each up to, such as 0.01")
    .action((keys: string[], options: SessionOptions & { upTo?: string }) =>
      usingSession(options, (session) => topUp(session, { keys, upTo: options.upTo })),
    );
};
