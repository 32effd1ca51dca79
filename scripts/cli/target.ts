// Which deployment a command is about.
import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { type ChainName, PRESETS } from "../../src/chain/index.ts";
import { fileJournal, type Target } from "../../src/index.ts";
import { checked, InputError, messageOf, parseAddress, rpcUrlSchema } from "../../src/core/index.ts";
import { readDeployment, runningSandbox, sandboxFiles } from "../../src/node.ts";
import { parseCount, repeated } from "./arguments.ts";
import { progress } from "./output.ts";

/** Under the working folder: the demo's sandbox, journals and checkpoints. */
export const HOME = ".covenant";

const USUAL_FILE = "deployment.json";

export interface TargetOptions {
  deployment?: string;
  covenant?: string;
  rpc?: string[];
  chain?: ChainName;
}

export interface OpenTarget {
  target: Target;
  /** The deployment file that it came from. */
  file?: string;
  /** Stops the sandbox, if one was started for this command. */
  close: () => Promise<void>;
}

function enter(folder: string | undefined): void {
  try {
    if (folder !== undefined) process.chdir(folder);
  } catch (cause) {
    throw new InputError("UNREADABLE_FILE", `Cannot enter ${folder} (${messageOf(cause)}). Check the path.`, { cause });
  }
}

export const withTargetOptions = (command: Command): Command =>
  command
    .option(
      "--deployment <file>",
      `a deployment file (default: the sandbox that is saved in ${HOME}/, or else ${USUAL_FILE})`,
    )
    .option("--covenant <address>", "the Covenant's address, with --rpc or --chain (or COVENANT_ADDRESS)")
    .option("--rpc <url>", "an endpoint; repeatable, and replaces the file's (or COVENANT_RPC)", repeated)
    .addOption(new Option("--chain <name>", "a known chain and its public endpoints").choices(Object.keys(PRESETS)))
    .option("--cwd <folder>", `work in this folder, which holds ${HOME}/, wherever the command is started`)
    .hook("preAction", (self) => enter(self.opts<{ cwd?: string }>().cwd));

/** The endpoints and chain that the user named, if any. */
export function namedEndpoints({ rpc, chain }: TargetOptions): { rpc?: string[]; chainId?: number } {
  const preset = chain && PRESETS[chain];
  const urls = rpc ?? preset?.rpc ?? process.env.COVENANT_RPC?.match(/[^\s,]+/g);
  return {
    ...(urls && { rpc: urls.map((url) => checked(rpcUrlSchema, url, "An endpoint")) }),
    ...(preset && { chainId: preset.chainId }),
  };
}

const stay = () => Promise.resolve();

function namedTarget(options: TargetOptions): OpenTarget | undefined {
  const endpoints = namedEndpoints(options);
  const { deployment: file } = options;
  if (file !== undefined) {
    if (options.covenant)
      throw new InputError("USAGE", "--deployment and --covenant each name a deployment. Give one.");
    const saved = readDeployment(file);
    if (endpoints.chainId && endpoints.chainId !== saved.chainId) {
      throw new InputError("WRONG_CHAIN", `${file} is for chain ${saved.chainId}, not ${options.chain}. Drop --chain.`);
    }
    return { target: { ...saved, ...endpoints }, file, close: stay };
  }
  const address = options.covenant ?? process.env.COVENANT_ADDRESS;
  if (!address && !endpoints.rpc) return undefined;
  if (!address)
    throw new InputError("NO_DEPLOYMENT", "An endpoint is named but no Covenant. Add --covenant or --deployment.");
  if (!endpoints.rpc) throw new InputError("NO_ENDPOINT", "A Covenant is named but no endpoint. Add --rpc or --chain.");
  const fromBlock = process.env.VERIFY_FROM_BLOCK;
  const target = { ...endpoints, covenant: parseAddress(address), rpc: endpoints.rpc };
  return { target: { ...target, ...(fromBlock && { fromBlock: parseCount(fromBlock) }) }, close: stay };
}

export const namesDeployment = ({ deployment, covenant }: TargetOptions): boolean =>
  deployment !== undefined || Boolean(covenant ?? process.env.COVENANT_ADDRESS);

const hasSandbox = (): boolean => existsSync(sandboxFiles(HOME).world);

/** With nothing named and no sandbox saved, the folder's own deployment file is meant. */
function withUsualFile(options: TargetOptions): TargetOptions {
  if (namesDeployment(options) || !existsSync(USUAL_FILE)) return options;
  if (!hasSandbox()) return { ...options, deployment: USUAL_FILE };
  progress(`This is the sandbox in ${HOME}/, and not ${USUAL_FILE}. For that, add --deployment ${USUAL_FILE}.`);
  return options;
}

/** For a command that can also do without a deployment. Naming only a chain rules out one that may be on another. */
export function hasTarget(options: TargetOptions): boolean {
  if (namesDeployment(options)) return true;
  const { rpc, chainId } = namedEndpoints(options);
  if (hasSandbox()) return !rpc;
  if (!existsSync(USUAL_FILE)) return false;
  const saved = readDeployment(USUAL_FILE);
  return chainId ? chainId === saved.chainId : !options.rpc || saved.rpc.length === 0;
}

/** The saved sandbox: as it runs already, or started now. */
async function savedSandbox(): Promise<OpenTarget> {
  const [running, file] = [runningSandbox(HOME), sandboxFiles(HOME).deployment];
  if (running) return { target: running, file, close: stay };
  const { startSandbox } = await import("../../src/sandbox/index.ts");
  const sandbox = await startSandbox({ dir: HOME });
  if (sandbox.loss) progress(`Warning: ${sandbox.loss}`);
  return { target: sandbox.deployment, file, close: () => sandbox.stop() };
}

/** One at a time, so that no command uses a chain that another is about to stop. */
const inSandboxTurn = <T>(work: () => Promise<T>): Promise<T> =>
  fileJournal(`${HOME}/journal`).open("sandbox", "", work);

/** What is named, or else a sandbox, which is made if none is saved. It never reaches real money unasked. */
export const openNamedOrSandbox = async (options: TargetOptions): Promise<OpenTarget> =>
  namedTarget(options) ?? inSandboxTurn(savedSandbox);

/** For a command that runs until it is stopped. */
export const openTarget = (options: TargetOptions): Promise<OpenTarget> => openNamedOrSandbox(withUsualFile(options));

/** For a command that ends by itself. */
export async function usingTarget<T>(options: TargetOptions, work: (opened: OpenTarget) => Promise<T>): Promise<T> {
  const named = namedTarget(withUsualFile(options));
  if (named) return work(named);
  if (!hasSandbox()) {
    throw new InputError(
      "NO_DEPLOYMENT",
      `No deployment is named, and this folder has no ${USUAL_FILE} and no sandbox. Give --deployment FILE, or --covenant with --rpc. Or run \`init\` to make one, or run \`demo\` for a sandbox.`,
    );
  }
  return inSandboxTurn(async () => {
    const opened = await savedSandbox();
    return work(opened).finally(opened.close);
  });
}
