import type { Command } from "commander";
import { type Hex, zeroAddress } from "viem";
import { bawDriver, type TradeRequest, Wallet } from "../../src/index.ts";
import { InputError } from "../../src/core/index.ts";
import { parseCount, parseHash } from "../cli/arguments.ts";
import { decisionInWords, reportDecision } from "../cli/decision.ts";
import { report } from "../cli/output.ts";
import { type RequestOptions, tradeRequest, withBawOption, withTradeOptions } from "../cli/requests.ts";
import {
  type Session,
  type SessionOptions,
  sendAndReport,
  usingSession,
  withConsentOptions,
  withSignerOptions,
} from "../cli/session.ts";
import { addressFor, signerFor } from "../cli/signers.ts";

interface CommitOptions extends SessionOptions {
  commit?: number;
}

const withCommitOption = (command: Command): Command =>
  withBawOption(withSignerOptions(command)).option(
    "--commit <number>",
    "which commit (default: the latest)",
    parseCount,
  );

async function enrol(session: Session, who: string | undefined): Promise<void> {
  const { connection, options } = session;
  const wallet = who === "none" ? null : who || (await addressFor(connection, "wallet", { baw: options.baw }));
  const plan = Wallet.planEnrol(connection, wallet);
  const done =
    plan.wallet === zeroAddress
      ? "No wallet is enrolled now."
      : `${plan.wallet} may now run \`covenant wallet accept\`.`;
  await sendAndReport(session, plan, done);
}

async function accept(session: Session): Promise<void> {
  const { connection, options } = session;
  const plan = await Wallet.planAccept(connection);
  // Until it has accepted, the role still names the wallet before it.
  const signer = (role: string) => signerFor(connection, role, { ...options, holder: plan.wallet });
  const done = `${plan.wallet} is enrolled, and the audit answers for all that it does from now on.`;
  await sendAndReport({ ...session, signer }, plan, done);
}

async function commit({ connection, journal, signer, options }: Session, request: TradeRequest): Promise<void> {
  const wallet = await signer("wallet");
  const decision = await Wallet.commit(connection, wallet, request, { journal });
  if (!decision.swap) return reportDecision(decision);

  const { symbolIn, symbolOut, ...swap } = decision.swap;
  const made = () => Wallet.findCommit(connection, wallet.address, decision.commit);
  const baw = options.baw ? await (await bawDriver(connection)).swapArguments(await made()) : undefined;
  report({ ...decision, swap: { ...swap, baw } }, () =>
    [
      decisionInWords(decision),
      `Before ${swap.expires}, swap at most ${swap.amountIn} ${symbolIn} for at least ${swap.minOut} ${symbolOut} at ${swap.router}.`,
      ...(baw ? [`baw ${baw.join(" ")}`] : []),
      "Then run `covenant wallet settle`. Or `covenant wallet swap` does both.",
    ].join("\n  "),
  );
}

const swap = async ({ connection, journal, signer }: Session, commit?: number): Promise<void> =>
  reportDecision(await Wallet.swap(connection, await signer("wallet"), { commit, journal }));

async function settleCommit({ connection, journal, signer }: Session, swapTx: Hex | null | undefined, commit?: number) {
  const settled = await Wallet.settle(connection, await signer("wallet"), { commit, swapTx, journal });
  const { amountIn, tokenIn, amountOut, tokenOut } = settled.fill;
  const moved = settled.swapTx ? `${amountIn} ${tokenIn} for ${amountOut} ${tokenOut}` : "no swap";
  report(settled, () => `Settled commit ${settled.commit}: ${moved}.\nTransaction ${settled.tx}`);
}

async function cancel(session: Session): Promise<void> {
  const { connection, options } = session;
  const plan = await Wallet.planCancel(connection, await addressFor(connection, "wallet", options));
  await sendAndReport(
    session,
    plan,
    `Cancelled commit ${plan.commit}. Its charge stands, and it can still be settled.`,
  );
}

async function stayAlive({ connection, signer, options }: Session, ifDue?: boolean): Promise<void> {
  if (ifDue && !options.baw) throw new InputError("USAGE", "Only baw can say whether it is due. Add --baw.");
  if (ifDue && !(await (await bawDriver(connection)).limits()).developerMode.keepAliveDue) {
    return report({ tx: null }, () => "Not due, so nothing was sent.");
  }
  const sent = await Wallet.keepAlive(connection, await signer("wallet"));
  report(sent, () => `Sent an empty transfer to the wallet itself, and put it on record.\nTransaction ${sent.tx}`);
}

export default (command: Command): void => {
  command.description("observed mode, step by step: the money stays in the agent's own wallet");

  withBawOption(withConsentOptions(command.command("enrol")))
    .description("as the owner, offer enrolment to a wallet")
    .argument("[wallet]", 'a name or an address, or "none" to end enrolment (default: the key named wallet)')
    .action((who: string | undefined, options: SessionOptions) => usingSession(options, (s) => enrol(s, who)));

  withBawOption(withConsentOptions(command.command("accept")))
    .description("as that wallet, accept")
    .action((options: SessionOptions) => usingSession(options, accept));

  withTradeOptions(command.command("commit").argument("<side>", "buy or sell"))
    .description("get the decision on a trade before making it: wallet commit buy NVDAB 25")
    .action((side: string, token: string, usd: string, options: RequestOptions) => {
      const request = tradeRequest(side, token, usd, { ...options, wallet: true });
      return usingSession(options, (session) => commit(session, request));
    });

  withCommitOption(command.command("swap"))
    .description("make a commit's swap, unless it has been made, and settle it")
    .action((options: CommitOptions) => usingSession(options, (session) => swap(session, options.commit)));

  withCommitOption(command.command("settle"))
    .description("put a commit's swap on record; settling again amends")
    .argument("[hash]", "the swap's transaction (default: found on chain)", parseHash)
    .option("--no-swap", "say that there was none; only if none can still come, and otherwise use `wallet cancel`")
    .action((hash: Hex | undefined, options: CommitOptions & { swap: boolean }) => {
      if (hash && !options.swap) throw new InputError("USAGE", "A hash and --no-swap disagree. Give one.");
      return usingSession(options, (session) => settleCommit(session, options.swap ? hash : null, options.commit));
    });

  withBawOption(withConsentOptions(command.command("cancel")))
    .description("close the open commit with no swap")
    .action((options: SessionOptions) => usingSession(options, cancel));

  withBawOption(withSignerOptions(command.command("declare")))
    .description("put another of the wallet's transactions on record, such as an approval")
    .argument("<hash>", "the transaction", parseHash)
    .action((hash: Hex, options: SessionOptions) =>
      usingSession(options, async ({ connection, signer }) => {
        const declared = await Wallet.declare(connection, await signer("wallet"), hash);
        report(declared, () => `Declared ${hash}.\nTransaction ${declared.tx}`);
      }),
    );

  withBawOption(withSignerOptions(command.command("keep-alive")))
    .description("send a harmless transaction, so that baw's Developer Mode does not lapse")
    .option("--if-due", "only if it would lapse within two days")
    .action((options: SessionOptions & { ifDue?: boolean }) =>
      usingSession(options, (session) => stayAlive(session, options.ifDue)),
    );
};
