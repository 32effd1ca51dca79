import { existsSync, realpathSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import type { Address } from "viem";
import { type ChainName, presetOf, PRESETS } from "../../src/chain/index.ts";
import { init, type Initialised, type InitPlan, type InitRequest, Mandate } from "../../src/index.ts";
import { InputError, listOf, parseAmount, parseZone, printable } from "../../src/core/index.ts";
import { readJson, readText } from "../../src/node.ts";
import { fundedStandIns } from "../../src/sandbox/index.ts";
import { parseNamed, repeated } from "../cli/arguments.ts";
import { type ChainOptions, isTestChain, planInWords, withChainOptions } from "../cli/deploy.ts";
import { localAccount, passwordFor, variableOf } from "../cli/keys.ts";
import { reviewInWords } from "../cli/mandates.ts";
import { confirm, progress, report } from "../cli/output.ts";
import { type SendingFlags, withWaitOption } from "../cli/sending.ts";
import { namedEndpoints } from "../cli/target.ts";

interface Flags extends ChainOptions, Pick<SendingFlags, "wait"> {
  mandate?: string;
  payee?: Record<string, Address>;
  approver?: Record<string, Address>;
  agent?: string[];
  zone?: string;
  deposit?: string;
  token?: string;
  fund?: bigint;
}

const EXAMPLE = "Pay Figma up to $50 at a time and $200 a month";

/** Asks for what the flags left out, and gives the answers as flags too. */
async function interview(given: Flags): Promise<{ flags: Flags; words: string[] }> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = terminal[Symbol.asyncIterator]();
  const [flags, words] = [{ ...given }, [] as string[]];

  /** Asks again after an answer that `take` refuses. Returns whether there was one. */
  async function ask(question: string, take: (answer: string) => string): Promise<boolean> {
    terminal.setPrompt(`${question} `);
    for (terminal.prompt(); ; terminal.prompt()) {
      const { value: line } = await lines.next();
      if (line === undefined)
        throw new InputError("NOT_CONFIRMED", "A question was not answered, so nothing was sent.");
      const answer = line.trim();
      if (answer === "") return false;
      try {
        words.push(take(answer), `'${answer.replaceAll("'", "'\\''")}'`);
        return true;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        progress(printable(error.message));
      }
    }
  }
  const takeChain = (answer: string) => {
    const isName = Object.hasOwn(PRESETS, answer.toLowerCase());
    const named = isName ? { chain: answer.toLowerCase() as ChainName } : { rpc: [answer] };
    namedEndpoints(named);
    Object.assign(flags, named);
    return isName ? "--chain" : "--rpc";
  };
  const takePayee = (answer: string) => {
    flags.payee = parseNamed("payee")(answer, flags.payee);
    return "--payee";
  };
  const take = (flag: "mandate" | "deposit") => (answer: string) => {
    flags[flag] = answer;
    return `--${flag}`;
  };

  try {
    const chains = `Which chain: ${Object.keys(PRESETS).join(", ")}, or an endpoint's URL?`;
    while (!namedEndpoints(flags).rpc) await ask(chains, takeChain);
    if (given.mandate === undefined) {
      while (await ask("Whom may agents pay? NAME=ADDRESS, or Enter when there are no more:", takePayee));
      while (!(await ask(`The rules, such as "${EXAMPLE}":`, take("mandate"))));
      if (flags.deposit === undefined) await ask("Dollars for the Vault, or Enter for a day's limit:", take("deposit"));
    }
    return { flags, words };
  } finally {
    terminal.close();
  }
}

/** A sentence has spaces, so one word is a file's name. */
function mandateIn(typed: string): string | Mandate {
  if (/\s/.test(typed.trim()) && !existsSync(typed)) return typed;
  return /\.json$/i.test(typed) ? readJson(typed, Mandate.fileSchema) : readText(typed);
}

function agentIn(typed: string): string | { name: string; address: Address } {
  const [name = typed, address = localAccount(name)?.address] =
    (typed.includes("=") && Object.entries(parseNamed("agent")(typed))[0]) || [];
  return address ? { name, address } : name;
}

function requestOf(flags: Flags): InitRequest {
  const { rpc, chainId } = namedEndpoints(flags);
  if (!rpc) throw new InputError("NO_ENDPOINT", "No chain is named. Add --chain base, --chain bsc or --rpc URL.");
  if (flags.mandate === undefined) {
    throw new InputError("USAGE", `No mandate is given. Add --mandate '${EXAMPLE}' --payee Figma=0x….`);
  }
  const { zone, deposit, token, router, gasPrice, maxGasPrice } = flags;
  const needsStandIns = chainId !== undefined && !presetOf(chainId)?.stablecoins && !flags.stablecoin;
  const standIns: InitRequest["standIns"] = (node, owner) => fundedStandIns([owner.address])(node, owner);
  return {
    rpc,
    chainId,
    stablecoins: flags.stablecoin,
    stocks: flags.stock,
    router,
    standIns: flags.standIns || needsStandIns ? standIns : undefined,
    gasPrice,
    maxGasPrice,
    mandate: mandateIn(flags.mandate),
    payees: flags.payee,
    approvers: flags.approver,
    agents: (flags.agent ?? (localAccount("agent") ? ["agent"] : [])).map(agentIn),
    zone,
    owner: localAccount("owner"),
    updater: localAccount("oracle")?.address,
    deposit,
    token,
    gas: flags.fund,
  };
}

const initInWords = ({ review, deploy, deposit }: InitPlan): string =>
  [
    `${reviewInWords(review)}\n`,
    planInWords({ ...deploy, mandate: undefined }),
    `${deposit.amount} ${deposit.token} goes into the Vault.`,
  ].join("\n");

/** A payment that the mandate lets one of its agents ask for. */
function firstPayment({ agents = [], payments }: Mandate): string | undefined {
  const agent = agents.find(({ rights }) => rights?.includes("pay") ?? true);
  const payee = payments?.payees.find(({ address }) => agent?.payees?.includes(address) ?? true);
  if (!agent || !payee) return undefined;
  const as = agents.length > 1 ? ` --as ${JSON.stringify(agent.name)}` : "";
  return printable(
    `covenant pay ${JSON.stringify(payee.name)} 1${payments?.requireReference ? " --ref TEST-1" : ""}${as}`,
  );
}

function doneInWords({ deployment, mandate, deposit, files }: Initialised): string {
  const { agents = [], approvers, trading } = mandate;
  const payment = firstPayment(mandate);
  return [
    `Covenant ${deployment.covenant} (send it no tokens)`,
    `Vault    ${deployment.vault} (deposit here), with ${deposit.amount} ${deposit.token}`,
    `Wrote ${listOf(files) || "no new file"}. Back up the keys and their passwords: a lost key cannot be recovered.`,
    deployment.rpc.length === 0 && "The files name no endpoint, as yours may hold an API key. Set COVENANT_RPC.",
    `For an MCP host, copy an agent's entry from the MCP file, and set its password there, as in ${variableOf(agents[0]?.name ?? "agent", "PASSWORD")}.`,
    "An agent that can open the owner's key has no limits, so give that key a password of its own.",
    trading && "Trades need prices. Keep `covenant oracle run` going.",
    approvers?.accounts.some((account) => account !== "owner") &&
      "Approvers were sent no gas. They can answer with `approve --sign`, or `covenant gas top-up` gives them some.",
    payment && `Next: ${payment}`,
  ]
    .filter(Boolean)
    .join("\n");
}

async function run(given: Flags): Promise<void> {
  const { flags, words } = process.stdin.isTTY ? await interview(given) : { flags: given, words: [] };
  const done = await init(requestOf(flags), {
    keysFolder: process.env.COVENANT_KEYS || undefined,
    password: passwordFor,
    restart: flags.restart,
    wait: flags.wait,
    onDelay: progress,
    launcher: [process.execPath, realpathSync(process.argv[1]!)],
    onMined: (count, hash) => progress(`Transaction ${count} mined: ${hash}`),
    async confirm(plan) {
      progress(initInWords(plan));
      await confirm("Set this up?", { yes: flags.yes || isTestChain(plan.deploy.chainId) });
    },
  }).catch((error: unknown) => {
    if (words.length > 0) progress(`To run it again without the questions, add: ${words.join(" ")}`);
    throw error;
  });
  const { deployment, mandate, deposit, files } = done;
  report({ ...deployment, mandate, deposit, files }, () => doneInWords(done));
}

export default (command: Command): void => {
  withWaitOption(withChainOptions(command))
    .description("set up this folder: keys, a Covenant, its mandate, a funded agent and the MCP config")
    .option("--mandate <text>", "the rules in English, in single quotes; or a file of them, or a saved mandate")
    .option("--payee <NAME=ADDRESS>", "a payee that the text names; repeatable", parseNamed("payee"))
    .option("--approver <NAME=ADDRESS>", "an approver that the text names; repeatable", parseNamed("approver"))
    .option("--agent <NAME[=ADDRESS]>", "an agent; a name alone gets a key; repeatable (default: agent)", repeated)
    .option("--zone <IANA>", "the time zone of the text's dates and hours (default: UTC)", parseZone)
    .option("--deposit <amount>", "what goes into the Vault (default: a day's limit)")
    .option("--token <symbol>", "the deposit's stablecoin (default: the one that the owner holds most of)")
    .option("--fund <coin>", "native coin for each agent (default: for 100 transactions)", (text) =>
      parseAmount(text, 18),
    )
    .action(run);
};
