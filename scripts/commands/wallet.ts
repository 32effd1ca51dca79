import type { Command } from "commander";
import { type Hex, zeroAddress } from "viem";
import {
  declare,
  expiryOf,
  findCommit,
  followCommit,
  keepAlive,
  namedReceipt,
  settle,
} from "../../src/client/wallet/commits.ts";
import { covenantCall } from "../../src/client/covenant/connection.ts";
import { trade } from "../../src/client/intent/send.ts";
import { bawDriver } from "../../src/client/wallet/drivers/baw.ts";
import type { TradeRequest } from "../../src/client/intent/build.ts";
import { resolveAccount } from "../../src/client/name/names.ts";
import { decisionOf, fillOf } from "../../src/client/decision/decision.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { carryOut, driverFor } from "../../src/client/wallet/wallet.ts";
import { InputError, UnavailableError } from "../../src/core/errors.ts";
import { isoTime } from "../../src/core/time.ts";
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
  const named = who === "none" ? zeroAddress : who && resolveAccount(connection, who);
  const wallet = named || (await addressFor(connection, "wallet", { baw: options.baw }));
  const call = { role: "owner", ...covenantCall(connection, "enrolWallet", [wallet]) };
  const done =
    wallet === zeroAddress ? "No wallet is enrolled now." : `${wallet} may now run \`covenant wallet accept\`.`;
  await sendAndReport(session, [call], done, { wallet });
}

async function accept(session: Session): Promise<void> {
  const { connection, options } = session;
  const { nextWallet: wallet } = (await connection.read.status()).roles;
  if (wallet === zeroAddress) {
    throw new InputError("NOT_PROPOSED", "No wallet is waiting to accept. The owner runs `wallet enrol` first.");
  }
  // Until it has accepted, the role still names the wallet before it.
  const signer = (role: string) => signerFor(connection, role, { ...options, holder: wallet });
  const call = { role: "wallet", ...covenantCall(connection, "acceptEnrolment", []) };
  const done = `${wallet} is enrolled, and the audit answers for all that it does from now on.`;
  await sendAndReport({ ...session, signer }, [call], done, { wallet });
}

async function commit({ connection, journal, signer, options }: Session, request: TradeRequest): Promise<void> {
  const wallet = driverFor(connection, await signer("wallet"));
  const decision = await trade(connection, wallet, await wallet.route(request), { journal });
  if (!decision.commit) return reportDecision(decision);

  const made = await findCommit(connection, wallet.address, decision.commit);
  const { tokenIn, tokenOut, router, minOut } = made.intent;
  const terms = fillOf(await readState(connection), { ...made.intent, amountOut: minOut });
  const baw = options.baw ? await (await bawDriver(connection)).swapArguments(made) : undefined;
  const expires = isoTime(expiryOf(made));
  const swap = { router, tokenIn, tokenOut, amountIn: terms.amountIn, minOut: terms.amountOut, expires, baw };
  report({ ...decision, swap }, () =>
    [
      decisionInWords(decision),
      `Before ${expires}, swap at most ${terms.amountIn} ${terms.tokenIn} for at least ${terms.amountOut} ${terms.tokenOut} at ${router}.`,
      ...(baw ? [`baw ${baw.join(" ")}`] : []),
      "Then run `covenant wallet settle`. Or `covenant wallet swap` does both.",
    ].join("\n  "),
  );
}

async function swap({ connection, journal, signer }: Session, number?: number): Promise<void> {
  const wallet = await signer("wallet");
  const made = await findCommit(connection, wallet.address, number);
  const outcome = await carryOut(connection, wallet, made, { journal });
  reportDecision({ ...(await decisionOf(connection, made)), ...outcome });
}

async function settleCommit({ connection, signer }: Session, named: Hex | null | undefined, number?: number) {
  const wallet = await signer("wallet");
  const made = await findCommit(connection, wallet.address, number);
  const { swap: found, undeclared } = await (await followCommit(connection, wallet.address, made))();
  if (named === null && found) {
    throw new InputError("SWAP_FOUND", `The wallet did swap, in ${found.transactionHash}. Drop --no-swap.`);
  }
  const swapTx = named === undefined ? found?.transactionHash : named;
  if (swapTx === undefined) {
    throw new UnavailableError(
      "NO_SWAP_FOUND",
      `The chain shows no swap for commit ${made.commit} so far. Wait and run this again, give the swap's hash, or pass --no-swap.`,
    );
  }
  const settled = await settle(connection, wallet, made, swapTx);
  for (const receipt of undeclared) if (receipt.transactionHash !== swapTx) await declare(connection, wallet, receipt);
  const { amountIn, tokenIn, amountOut, tokenOut } = settled.fill;
  const moved = swapTx ? `${amountIn} ${tokenIn} for ${amountOut} ${tokenOut}` : "no swap";
  report(settled, () => `Settled commit ${made.commit}: ${moved}.\nTransaction ${settled.tx}`);
}

async function cancel(session: Session): Promise<void> {
  const { connection, options } = session;
  const [{ number }] = await connection.read.commitsOf([await addressFor(connection, "wallet", options)]);
  const call = { role: "wallet", ...covenantCall(connection, "cancel", [number]) };
  const done = `Cancelled commit ${number}. Its charge stands, and it can still be settled.`;
  await sendAndReport(session, [call], done, { commit: number });
}

async function stayAlive({ connection, signer, options }: Session, ifDue?: boolean): Promise<void> {
  if (ifDue && !options.baw) throw new InputError("USAGE", "Only baw can say whether it is due. Add --baw.");
  if (ifDue && !(await (await bawDriver(connection)).limits()).developerMode.keepAliveDue) {
    return report({ tx: null }, () => "Not due, so nothing was sent.");
  }
  const sent = await keepAlive(connection, await signer("wallet"));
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
        const tx = await declare(connection, await signer("wallet"), await namedReceipt(connection, hash));
        report({ declared: hash, tx }, () => `Declared ${hash}.\nTransaction ${tx}`);
      }),
    );

  withBawOption(withSignerOptions(command.command("keep-alive")))
    .description("send a harmless transaction, so that baw's Developer Mode does not lapse")
    .option("--if-due", "only if it would lapse within two days")
    .action((options: SessionOptions & { ifDue?: boolean }) =>
      usingSession(options, (session) => stayAlive(session, options.ifDue)),
    );
};
