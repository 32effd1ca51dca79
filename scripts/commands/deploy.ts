import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { type Address, formatEther } from "viem";
import { Covenant, Mandate } from "../../src/index.ts";
import { InputError, parseAddress, parseAmount } from "../../src/core/index.ts";
import { isWalletsName, readDeployment, readJson, saveDeployment, sourcesFolder, storedKeys } from "../../src/node.ts";
import { fundedStandIns } from "../../src/sandbox/index.ts";
import {
  type ChainOptions,
  deployedInWords,
  isTestChain,
  planInWords,
  summaryOf,
  withChainOptions,
} from "../cli/deploy.ts";
import { keysFolder, localAccount, storedAccount, storedAddress, variableOf } from "../cli/keys.ts";
import { confirm, progress, report } from "../cli/output.ts";
import { senderOptions, withWaitOption } from "../cli/sending.ts";
import { namedEndpoints } from "../cli/target.ts";

interface DeployOptions extends ChainOptions {
  out: string;
  as: string;
  owner?: Address;
  updater?: Address;
  oracle: boolean;
  mandate?: string;
  fund?: bigint;
  dryRun?: boolean;
  wait?: "mined" | "final";
}

const ROLES = ["owner", "agent", "wallet", "oracle", "guard", "guardian"];

/** Every key that the user has, by name. */
async function ownAccounts(deployer: string): Promise<Record<string, Address>> {
  const named = storedKeys(keysFolder()).flatMap(({ name, address }) => (isWalletsName(name) ? [] : [[name, address]]));
  for (const role of new Set([...ROLES, deployer])) {
    named.push([role, localAccount(role)?.address ?? (await storedAddress(role))]);
  }
  return Object.fromEntries(named.filter(([, address]) => address));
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
    throw new InputError(
      "NO_ENDPOINT",
      "No chain is named. Add --chain bsc-testnet, --chain bsc, --chain base or --rpc URL.",
    );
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
  const accounts = await ownAccounts(as);
  const plan = await Covenant.planDeploy(requestOf(options, accounts));
  if (options.dryRun) return report(summaryOf(plan), () => planInWords(plan));
  progress(planInWords(plan));
  requireUnused(out);

  async function deployer({ resumed }: { resumed: boolean }) {
    // Another run may have written it while this one waited for the key.
    requireUnused(out);
    if (resumed) progress("Going on with the deployment that this key began.");
    await confirm("Deploy?", { yes: options.yes || isTestChain(plan.chainId) });
    return localAccount(as) ?? (await storedAccount(plan.deployer, as)) ?? missing(as);
  }
  const deployed = await Covenant.deploy(deployer, plan, {
    ...senderOptions(options),
    restart: options.restart,
    onMined: (count, hash) => progress(`Transaction ${count} mined: ${hash}`),
    save: (made) => saveDeployment(out, plan, made, accounts),
  });
  const deployment = readDeployment(out);
  const result = {
    file: out,
    sources: sourcesFolder(out),
    gas: Number(deployed.gas),
    fees: formatEther(deployed.fees),
  };
  report({ ...deployment, ...result }, () => deployedInWords(out, plan, deployment, deployed.fees));
}

export default (command: Command): void => {
  withWaitOption(withChainOptions(command))
    .description("deploy a Covenant, its Vault and an Oracle to any EVM chain; run it again to resume")
    .option("--out <file>", "the deployment file to write", "deployment.json")
    .option("--as <key>", "the key that sends and pays", (name) => name.toLowerCase(), "owner")
    .option("--owner <address>", "the owner, such as a Safe (default: the key named owner)", parseAddress)
    .option("--updater <address>", "who posts prices (default: the key named oracle)", parseAddress)
    .addOption(new Option("--no-oracle", "without an Oracle, for a Covenant that only pays").conflicts("updater"))
    .option("--mandate <file>", "the first mandate, set with its names and grants as the Covenant is created")
    .option("--fund <coin>", "also send each of your other keys this much native coin", (text) => parseAmount(text, 18))
    .option("--dry-run", "check and price it, and send nothing")
    .action(deploy);
};
