import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { type Address, formatEther } from "viem";
import { PRESETS, SANDBOX_CHAIN_ID } from "../../src/chain/index.ts";
import { Covenant, fileJournal, Mandate } from "../../src/index.ts";
import { InputError, parseAddress, parseAmount, quote } from "../../src/core/index.ts";
import { readJson, storedKeys, writeJson, writeSources } from "../../src/node.ts";
import { fundedStandIns } from "../../src/sandbox/index.ts";
import { repeated } from "../cli/arguments.ts";
import { deployedInWords, isShareable, planInWords, sourcesFolder, summaryOf } from "../cli/deploy.ts";
import { keysFolder, localAccount, storedAccount, variableOf } from "../cli/keys.ts";
import { confirm, progress, report } from "../cli/output.ts";
import { HOME, namedEndpoints, type TargetOptions } from "../cli/target.ts";

interface DeployOptions extends TargetOptions {
  out: string;
  standIns?: boolean;
  as: string;
  owner?: Address;
  updater?: Address;
  oracle: boolean;
  mandate?: string;
  stablecoin?: Record<string, Address>;
  stock?: Record<string, Address>;
  router?: Address;
  fund?: bigint;
  gasPrice?: bigint;
  maxGasPrice: bigint;
  dryRun?: boolean;
  restart?: boolean;
  yes?: boolean;
}

const ROLES = ["owner", "agent", "wallet", "oracle", "guard", "guardian"];
/** Their coin is worth nothing, so there is nothing to confirm. */
const TEST_CHAINS = [SANDBOX_CHAIN_ID, PRESETS["bsc-testnet"].chainId];

const parseGwei = (text: string): bigint => parseAmount(text, 9);

function parseToken(text: string, earlier: Record<string, Address> = {}): Record<string, Address> {
  const [, symbol, address] = /^\s*([A-Za-z][\w.]{0,15})\s*=(.+)$/.exec(text) ?? [];
  if (symbol && address) return { ...earlier, [symbol]: parseAddress(address) };
  throw new InputError("USAGE", `${quote(text)} does not name a token. Write SYMBOL=0x….`);
}

/** Every key that the user has, by name. */
function ownAccounts(deployer: string): Record<string, Address> {
  const stored = storedKeys(keysFolder()).map(({ name, address }) => [name, address]);
  const set = [...ROLES, deployer].map((role) => [role, localAccount(role)?.address]).filter(([, address]) => address);
  return Object.fromEntries([...stored, ...set]);
}

function missing(role: string): never {
  throw new InputError(
    "NO_KEY",
    `There is no key for the ${role}. Run \`covenant keys ${role}\`, or set ${variableOf(role, "KEY")}.${role === "oracle" ? " A Covenant that only pays can do with --no-oracle." : ""}`,
  );
}

function requestOf(options: DeployOptions, accounts: Record<string, Address>): Covenant.NewCovenant {
  const { rpc, chainId } = namedEndpoints(options);
  if (!rpc)
    throw new InputError("NO_ENDPOINT", "No chain is named. Add --chain bsc-testnet, --chain bsc or --rpc URL.");
  const { stablecoin: stablecoins = {}, stock: stocks = {}, router, gasPrice, maxGasPrice, fund: value } = options;
  const deployer = accounts[options.as] ?? missing(options.as);
  const owner = options.owner ?? accounts.owner ?? missing("owner");
  const updater = options.oracle ? (options.updater ?? accounts.oracle ?? missing("oracle")) : undefined;
  const others = [...new Set(Object.values(accounts))].filter((address) => address !== deployer);
  const standIns = options.standIns ? fundedStandIns(accounts.wallet ? [owner, accounts.wallet] : [owner]) : undefined;
  const gasMoney = value ? others.map((to) => ({ to, value })) : [];
  return {
    rpc,
    chainId,
    deployer,
    owner,
    updater,
    mandate: options.mandate === undefined ? undefined : readJson(options.mandate, Mandate.fileSchema),
    stablecoins,
    stocks,
    router,
    standIns,
    gasPrice,
    maxGasPrice,
    gasMoney,
  };
}

function requireUnused(out: string): void {
  if (existsSync(out)) {
    throw new InputError("FILE_EXISTS", `${out} exists, and may be all that names a Covenant. Choose another --out.`);
  }
}

async function deploy(options: DeployOptions): Promise<void> {
  const { out, as } = options;
  const accounts = ownAccounts(as);
  const plan = await Covenant.planDeploy(requestOf(options, accounts));
  if (options.dryRun) return report(summaryOf(plan), () => planInWords(plan));
  progress(planInWords(plan));
  requireUnused(out);

  async function deployer({ resumed }: { resumed: boolean }) {
    // Another run may have written it while this one waited for the key.
    requireUnused(out);
    if (resumed) progress("Going on with the deployment that this key began.");
    await confirm("Deploy?", { yes: options.yes || TEST_CHAINS.includes(plan.chainId) });
    return localAccount(as) ?? (await storedAccount(plan.deployer)) ?? missing(as);
  }
  const asSaved = ({ deployment }: Covenant.Deployed) => ({
    ...deployment,
    rpc: plan.rpc.filter(isShareable),
    accounts: { ...accounts, owner: plan.owner, ...(plan.updater && { oracle: plan.updater }) },
  });
  const sources = sourcesFolder(out);
  const deployed = await Covenant.deploy(deployer, plan, {
    journal: fileJournal(`${HOME}/journal`),
    restart: options.restart,
    onMined: (count, hash) => progress(`Transaction ${count} mined: ${hash}`),
    async save(made) {
      await writeSources(sources, made.deployment.covenant, made.creation, plan.updater);
      writeJson(out, asSaved(made));
    },
  });
  const deployment = asSaved(deployed);
  const result = { file: out, sources, gas: Number(deployed.gas), fees: formatEther(deployed.fees) };
  report({ ...deployment, ...result }, () => deployedInWords(out, plan, deployment, deployed.fees));
}

export default (command: Command): void => {
  command
    .description("deploy a Covenant, its Vault and an Oracle to any EVM chain; run it again to resume")
    .addOption(
      new Option("--chain <name>", "a known chain, its endpoints and its tokens").choices(Object.keys(PRESETS)),
    )
    .option("--rpc <url>", "an endpoint; repeatable, and their gas prices are compared (or COVENANT_RPC)", repeated)
    .option("--out <file>", "the deployment file to write", "deployment.json")
    .addOption(
      new Option("--stand-ins", "with worthless tokens and pools, for a testnet").conflicts([
        "stablecoin",
        "stock",
        "router",
      ]),
    )
    .option("--stablecoin <SYMBOL=address>", "a token that counts as $1; repeatable", parseToken)
    .option("--stock <SYMBOL=address>", "a stock token that is not in the catalogue; repeatable", parseToken)
    .option("--router <address>", "PancakeSwap V3's SwapRouter", parseAddress)
    .option("--as <key>", "the key that sends and pays", (name) => name.toLowerCase(), "owner")
    .option("--owner <address>", "the owner, such as a Safe (default: the key named owner)", parseAddress)
    .option("--updater <address>", "who posts prices (default: the key named oracle)", parseAddress)
    .addOption(new Option("--no-oracle", "without an Oracle, for a Covenant that only pays").conflicts("updater"))
    .option("--mandate <file>", "the first mandate, set with its names and grants as the Covenant is created")
    .option("--fund <coin>", "also send each of your other keys this much native coin", (text) => parseAmount(text, 18))
    .option("--gas-price <gwei>", "pay this (default: the cheapest quote)", parseGwei)
    .addOption(
      new Option("--max-gas-price <gwei>", "refuse to pay more").argParser(parseGwei).default(parseGwei("5"), "5"),
    )
    .option("--dry-run", "check and price it, and send nothing")
    .option("--restart", "abandon an unfinished deployment")
    .option("--yes", "do not ask first")
    .action(deploy);
};
