import { type Command, Option } from "commander";
import { type Hex, zeroAddress } from "viem";
import { z } from "zod";
import { openNode } from "../../src/chain/index.ts";
import { checked, hashSchema, InputError, parseAddress, plural } from "../../src/core/index.ts";
import { MEGABYTE, readBytes, readDeployment, readJson, readText, writeJson } from "../../src/node.ts";
import {
  checkTrace,
  parseTrace,
  type PolicyCheck,
  type PolicyOptions,
  policySchema,
  PolicyViolationError,
  type ProofVerdict,
  provePolicy,
  shippedStark,
  simulate,
  type Trace,
  traceTransaction,
  type Transaction,
  transactionSchema,
  verifyProof,
} from "../../src/proof/index.ts";
import { EXIT, report, table } from "../cli/output.ts";
import { hasTarget, namedEndpoints, type TargetOptions, usingTarget, withTargetOptions } from "../cli/target.ts";

const LARGEST_TRACE = 64 * MEGABYTE;

type Flags = Partial<Transaction> &
  TargetOptions & {
    policy: string;
    account?: Hex;
    tx?: Hex;
    trace?: string;
    chainId?: number;
  };

const chainIdSchema = z.coerce.number("Expected a whole number").pipe(z.int().positive());

const typed = (flags: string, description: string, schema: z.ZodType) =>
  new Option(flags, description).argParser((text) => checked(schema, text, flags.split(" ", 1)[0] ?? flags));

const subcommand = (parent: Command, name: string, description: string) =>
  withTargetOptions(parent.command(name))
    .description(description)
    .requiredOption("--policy <file>", "the policy, as JSON")
    .addOption(typed("--tx <hash>", "a mined transaction", hashSchema))
    .option("--account <address>", "whose outflows the policy governs (default: the sender)", parseAddress)
    .option("--trace <file>", "a saved callTracer result, in place of an endpoint")
    .addOption(typed("--chain-id <n>", "the transaction's chain; needed with --trace", chainIdSchema));

const withSimulation = (command: Command) =>
  [
    new Option("--from <address>", "simulate an unsent transaction from this sender").argParser(parseAddress),
    new Option("--to <address>", "its destination").argParser(parseAddress),
    typed("--value <wei>", "its native value", transactionSchema.shape.value),
    typed("--data <hex>", "its calldata", transactionSchema.shape.data),
  ].reduce((withOptions, option) => withOptions.addOption(option.conflicts(["tx", "trace"])), command);

/** What the flags say of the chain, without contacting it. A deployment's symbols hold on its own chain only. */
function namedChain(flags: Flags) {
  const { rpc, chainId: preset } = namedEndpoints(flags);
  const deployment = flags.deployment === undefined ? undefined : readDeployment(flags.deployment);
  const [chainId, other] = new Set([flags.chainId, preset, deployment?.chainId].filter(Boolean));
  if (other) throw new InputError("WRONG_CHAIN", `The flags name both chain ${chainId} and chain ${other}. Drop one.`);
  return { rpc, chainId, tokens: deployment?.tokens };
}

function savedTrace(path: string, chainId: number | undefined, tx: Hex | undefined): Trace {
  if (!chainId) throw new InputError("USAGE", "A saved trace does not say which chain it is from. Add --chain-id.");
  return parseTrace(readText(path, LARGEST_TRACE), { chainId, tx });
}

async function withTrace(flags: Flags, use: (trace: Trace, options: PolicyOptions) => Promise<void> | void) {
  const { tx, from, account } = flags;
  const policy = readJson(flags.policy, policySchema);
  const { rpc, chainId, tokens } = namedChain(flags);
  if (flags.trace) return use(savedTrace(flags.trace, chainId, tx), { policy, account, tokens });
  if (!tx && !from) throw new InputError("USAGE", "No transaction is named. Give --tx, --trace, or --from and --to.");

  const traceOn = async (endpoints: readonly string[], symbols: PolicyOptions["tokens"]) => {
    const node = await openNode(endpoints, chainId);
    const trace = tx ? await traceTransaction(node, tx) : await simulate(node, { ...flags, from: from! });
    return use(trace, { policy, account, tokens: symbols });
  };
  if (rpc) return traceOn(rpc, tokens);
  if (hasTarget(flags)) return usingTarget(flags, ({ target }) => traceOn(target.rpc, target.tokens));
  throw new InputError("NO_ENDPOINT", "There is nowhere to trace the transaction. Add --rpc, --deployment or --trace.");
}

function describeCheck({ ok, events, violations, spent, account, asset, reverted, policyHash }: PolicyCheck): string {
  const short = (address: string) => (address === zeroAddress ? "" : `${address.slice(0, 8)}…${address.slice(-4)}`);
  const rows = events.map((e) => [e.step, e.kind, short(e.token), short(e.from), short(e.to), e.amount]);
  const empty = reverted ? "The transaction reverted, so it has no events." : "The transaction has no events.";
  return [
    rows.length > 0 ? table(["step", "event", "token", "from", "to", "amount"], rows) : empty,
    ...violations.map(({ rule, step, message }) => `${step ? `Step ${step}` : "Total"} breaks ${rule}: ${message}`),
    `${ok ? "Passes" : `Fails with ${plural(violations.length, "violation")} of`} policy ${policyHash}.`,
    `Account ${account} spent ${spent} raw units of ${asset}.`,
  ].join("\n");
}

const reportCheck = (check: PolicyCheck, ...after: string[]) =>
  report(check, () => [describeCheck(check), ...after].join("\n"), check.ok ? EXIT.done : EXIT.denied);

function describeVerdict(verdict: ProofVerdict): string {
  if (!verdict.valid) return `Invalid. ${verdict.reason}`;
  const { level, policyHash, reference, asset, commitment } = verdict;
  const meaning =
    level === "trace-checked"
      ? "the trace's events obey the policy."
      : "the events behind this commitment obey the policy. To tie them to the transaction, add --rpc or --trace.";
  return [
    `Valid (${level}): ${meaning}`,
    `policy       ${policyHash}`,
    `${reference.kind.padEnd(12)} ${reference.kind === "trace" ? "(names no transaction)" : reference.hash}`,
    `chain        ${reference.chainId}`,
    `account      ${reference.account}`,
    `asset        ${asset}`,
    `commitment   ${commitment}`,
  ].join("\n");
}

export default function policy(command: Command): void {
  command.description("check any transaction against a trace policy, and prove that it kept to it");

  withSimulation(subcommand(command, "check", "print a transaction's events and each violation")).action(
    (flags: Flags) => withTrace(flags, (trace, options) => reportCheck(checkTrace(trace, options))),
  );

  withSimulation(subcommand(command, "prove", "make a STARK proof that a transaction kept to the policy"))
    .requiredOption("--out <file>", "where to write the proof")
    .action((flags: Flags & { out: string }) =>
      withTrace(flags, async (trace, options) => {
        try {
          const proof = await provePolicy(await shippedStark(), trace, options);
          writeJson(flags.out, proof);
          const { policyHash, reference, commitment } = proof;
          const words = `Proved ${plural(trace.events.length, "event")} under commitment ${commitment}. Wrote ${flags.out}.`;
          report({ ok: true, out: flags.out, policyHash, reference, commitment }, () => words);
        } catch (error) {
          if (!(error instanceof PolicyViolationError)) throw error;
          reportCheck(error.check, "There is no proof, and nothing was written.");
        }
      }),
    );

  subcommand(command, "verify", "verify a proof; given an endpoint or a trace, also tie it to the transaction")
    .requiredOption("--proof <file>", "what `policy prove` wrote")
    .addOption(typed("--policy-hash <hash>", "the hash that the policy must have", hashSchema))
    .action(async (flags: Flags & { proof: string; policyHash?: Hex }) => {
      const { rpc, chainId, tokens } = namedChain(flags);
      const verdict = await verifyProof(await shippedStark(), {
        ...flags,
        chainId,
        tokens,
        policy: readJson(flags.policy, policySchema),
        // Damage of any kind makes a proof invalid, so the text is not checked here.
        proof: new TextDecoder().decode(readBytes(flags.proof)),
        trace: flags.trace ? savedTrace(flags.trace, chainId, flags.tx) : undefined,
        node: rpc && !flags.trace ? await openNode(rpc, chainId) : undefined,
      });
      report(
        { ok: verdict.valid, ...verdict },
        () => describeVerdict(verdict),
        verdict.valid ? EXIT.done : EXIT.denied,
      );
    });
}
