// Setting up a folder. Run again after any failure, it goes on from where it stopped.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Hex, type LocalAccount, sha256, stringToHex } from "viem";
import { z } from "zod";
import { sandboxFiles } from "../../chain/saved-sandbox.ts";
import { accountSigner, type SenderOptions, type Signer } from "../../chain/signer.ts";
import type { Deployment } from "../../core/deployment.ts";
import { InputError } from "../../core/errors.ts";
import { parseJson, toJson } from "../../core/json.ts";
import { checked } from "../../core/schemas.ts";
import { listOf } from "../../core/text.ts";
import { readDeployment, readText, writeJson } from "../../files/index.ts";
import type { Mandate } from "../../mandate/file.ts";
import { type Connection, connect } from "../covenant/connection.ts";
import { deploy, type Deployed } from "../covenant/index.ts";
import { saveDeployment, sourcesFolder } from "../covenant/sources.ts";
import { readState } from "../covenant/state.ts";
import { fileJournal } from "../intent/file-journal.ts";
import { sameName } from "../name/names.ts";
import { deposit } from "../vault/index.ts";
import { openKeyring, type Password } from "./keyring.ts";
import { type InitPlan, type InitRequest, planInit, type Settled, settledSchema } from "./plan.ts";

export interface InitOptions extends Pick<SenderOptions, "wait" | "onDelay"> {
  /** By default the working folder. */
  folder?: string;
  /** By default `keystores` in that folder. */
  keysFolder?: string;
  /** For the keys that it makes or opens. */
  password?: Password;
  /** Called with the plan before anything is sent. Throw to stop. */
  confirm?: (plan: InitPlan) => void | Promise<void>;
  onMined?: (count: number, hash: Hex) => void;
  /** Abandons the deployment that an earlier run left unfinished. */
  restart?: boolean;
  /** How an MCP host starts the CLI. By default `["covenant"]`. */
  launcher?: readonly [string, ...string[]];
}

export interface Initialised {
  connection: Connection;
  /** As `deployment.json` has it. */
  deployment: Deployment;
  mandate: Mandate;
  deposit: Settled["deposit"];
  /** Those that this run wrote. */
  files: string[];
  /** The owner's, or that of a key in the folder. */
  signer: (name: string) => Promise<Signer>;
}

const notesSchema = settledSchema.extend({ version: z.literal(1), request: z.string() });

/** What makes two runs the same. The endpoints, the gas price and where the keys come from may differ. */
function digestOf({
  mandate,
  payees,
  approvers,
  agents,
  zone,
  stablecoins,
  deposit: amount,
  token,
  gas,
}: InitRequest): Hex {
  return sha256(stringToHex(toJson({ mandate, payees, approvers, agents, zone, stablecoins, amount, token, gas })));
}

function requireNoSandbox(home: string): void {
  if (!existsSync(sandboxFiles(home).world)) return;
  throw new InputError(
    "FILE_EXISTS",
    `${home}/ holds a sandbox, which commands would use in place of the new deployment. Run this in another folder, or delete that one.`,
  );
}

/** One server for each agent. Its password is left out, since such a file gets passed around. */
function mcpConfig(folder: string, { agents = [] }: Mandate, { launcher = ["covenant"], keysFolder }: InitOptions) {
  const [command, ...words] = launcher;
  const args = [...words, "mcp", "--cwd", resolve(folder), "--deployment", "deployment.json", "--allow-spend"];
  const env = keysFolder === undefined ? {} : { env: { COVENANT_KEYS: resolve(keysFolder) } };
  const servers = agents.map(({ name }) => [
    agents.length === 1 ? "covenant" : `covenant-${name.toLowerCase().replace(/[^a-z\d]+/g, "-")}`,
    { command, args: [...args, "--as", name], ...env },
  ]);
  return { mcpServers: Object.fromEntries(servers) };
}

/** A file of the user's own may have the name, and stays as it is. */
function writeBeside(folder: string, name: string, contents: object): string[] {
  const isFree = (path: string) => !existsSync(path) || readText(path).trim() === toJson(contents, 2);
  const paths = [name, `covenant-${name}`]
    .map((each) => join(folder, each))
    .filter(isFree)
    .slice(0, 1);
  for (const path of paths) writeJson(path, contents);
  return paths;
}

/** A Vault that holds any of the token has had its deposit from an earlier run. */
async function depositOnce(connection: Connection, owner: Signer, funds: Settled["deposit"], sending: SenderOptions) {
  const { tokens } = await readState(connection);
  const isFunded = tokens.some(({ symbol, vault }) => sameName(symbol, funds.token) && vault.balance > 0n);
  if (!isFunded && funds.amount !== "0") await deposit(connection, owner, funds, sending);
}

export async function runInit(request: InitRequest, options: InitOptions): Promise<Initialised> {
  const { folder = ".", restart, onMined, wait, onDelay } = options;
  const [home, file] = [join(folder, ".covenant"), join(folder, "deployment.json")];
  requireNoSandbox(home);
  const journal = fileJournal(join(home, "journal"));
  const keyring = openKeyring(options.keysFolder ?? join(folder, "keystores"), options.password);
  const accountOf = async (name: string): Promise<LocalAccount> =>
    (name === "owner" && request.owner) || keyring.accountOf(name);

  return journal.open("init", "", async (notes) => {
    const noted = restart ? undefined : notes.read();
    const earlier = noted && checked(notesSchema, parseJson(noted, "The journal"), "The journal");
    const settled = earlier && earlier.request === digestOf(request) ? earlier : undefined;
    if (existsSync(file) && !settled) {
      throw new InputError("FILE_EXISTS", `${file} exists, so this folder is set up already. Run this in another.`);
    }
    const plan = await planInit(request, keyring, settled);
    const { mandate, gasMoney, accounts, deploy: planned } = plan;
    if (plan.lacks.length > 0) {
      const [made] = await keyring.save([planned.owner]);
      throw new InputError(
        "NOT_ENOUGH",
        `${made ? `The owner's new key is in ${made}. ` : ""}Nothing was sent: the owner lacks ${listOf(plan.lacks)}. Send that to ${planned.owner} on chain ${planned.chainId}, and run this again.`,
      );
    }
    await options.confirm?.(plan);
    const owner = await accountOf("owner");
    const files = await keyring.save(Object.values(accounts));
    notes.write(toJson({ version: 1, request: digestOf(request), mandate, gasMoney, deposit: plan.deposit }));

    if (!existsSync(file)) {
      const save = (made: Deployed) => saveDeployment(file, planned, made, accounts);
      await deploy(owner, planned, { journal, restart, onMined, save, wait, onDelay });
      files.push(file, sourcesFolder(file));
    }
    const deployment = readDeployment(file);
    const connection = await connect({ ...deployment, rpc: [...request.rpc] });
    files.push(...writeBeside(folder, "mandate.json", mandate));
    files.push(...writeBeside(folder, "mcp.json", mcpConfig(folder, mandate, options)));
    const sending = { journal, wait, onDelay, gasPrice: request.gasPrice, maxGasPrice: request.maxGasPrice };
    await depositOnce(connection, accountSigner(connection.node, owner), plan.deposit, sending);
    notes.clear();

    async function signer(name: string): Promise<Signer> {
      const account = await accountOf(name);
      if (Object.values(accounts).includes(account.address)) return accountSigner(connection.node, account);
      throw new InputError("NO_KEY", `This folder has no key for ${name}. Sign with the key that you gave for it.`);
    }
    return { connection, deployment, mandate, deposit: plan.deposit, files, signer };
  });
}
