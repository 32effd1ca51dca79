// What `desk`, `plan`, `guard` and `serve` share: the Desk's folder, its offers, its Guard and its model.
import { join } from "node:path";
import { type Command, Option } from "commander";
import type { Hex } from "viem";
import type { Connection } from "../../src/index.ts";
import { checked, InputError, rpcUrlSchema } from "../../src/core/index.ts";
import {
  anthropicModel,
  deskChainOf,
  type DeskEvent,
  deskFolder,
  type DeskOptions,
  type Model,
  type OffersSource,
  readMarket,
  remoteGuard,
  type RequestState,
} from "../../src/desk/index.ts";
import { parseCount, parseHash, repeated } from "./arguments.ts";
import { type RunningGuard, startGuard } from "./desk-guard.ts";
import { EXIT } from "./output.ts";
import { type SendingFlags, withSendingFlags } from "./sending.ts";
import { HOME, type TargetOptions, withTargetOptions } from "./target.ts";

export interface FolderOptions extends TargetOptions {
  dir: string;
}

export interface OffersOptions extends FolderOptions {
  offers?: string;
  publisher?: Hex;
}

export interface TeamOptions extends OffersOptions, SendingFlags {
  guard?: string;
  model?: string;
  grant?: number;
}

export interface ListOptions {
  avoid?: string[];
  token?: string;
}

export const withFolderOptions = (command: Command): Command =>
  withTargetOptions(command).option("--dir <folder>", "the Desk's offers, requests and secrets", join(HOME, "desk"));

export const withOffersOptions = (command: Command): Command =>
  withFolderOptions(command)
    .option("--offers <file>", "a signed snapshot, in place of the folder's")
    .option("--publisher <key>", "the Ed25519 key that must have signed it (default: the folder's)", parseHash);

export const withModelOption = (command: Command): Command =>
  command.addOption(
    new Option("--model <name>", "a Claude model to advise; needs ANTHROPIC_API_KEY").env("COVENANT_MODEL"),
  );

export const withTeamOptions = (command: Command): Command =>
  withSendingFlags(withModelOption(withOffersOptions(command)))
    .option("--guard <url>", "a running Guard (default: one is started)", (url) =>
      checked(rpcUrlSchema, url, "--guard"),
    )
    .option("--grant <id>", "the grant that pays (default: the agent's)", parseCount);

export const withListOptions = (command: Command): Command =>
  command
    .option("--avoid <vendor>", "buy nothing from this vendor; repeatable", repeated)
    .option("--token <stablecoin>", "what to pay in (default: USDT, or the mandate's stablecoin)");

export const modelOf = ({ model }: { model?: string }): Model | undefined =>
  model ? anthropicModel(model) : undefined;

export const offersOf = (connection: Connection, { dir, offers, publisher }: OffersOptions): Promise<OffersSource> =>
  deskFolder(dir).offers(connection, { path: offers, publisher });

const TOKEN_VARIABLES = { token: "COVENANT_DESK_TOKEN", guardToken: "COVENANT_GUARD_TOKEN" } as const;

/** A service's bearer token: the one in the environment, or else the folder's. */
export function tokenOf(name: keyof typeof TOKEN_VARIABLES, { dir }: FolderOptions): string {
  const token = process.env[TOKEN_VARIABLES[name]]?.trim() || deskFolder(dir).secrets()[name];
  if (/^[!-~]{16,}$/.test(token)) return token;
  throw new InputError(
    "BAD_TOKEN",
    `${TOKEN_VARIABLES[name]} is easy to guess or cannot be sent. Use 16 or more ASCII characters, with no spaces.`,
  );
}

/** All that a Desk needs but its payer. Stop the Guard when done. */
export async function hireTeam(connection: Connection, options: TeamOptions) {
  const offers = await offersOf(connection, options);
  const market = await readMarket(offers);
  const { database, secrets } = deskFolder(options.dir);
  const evidenceKey = secrets().signingKey;
  const guard: RunningGuard = options.guard
    ? { ...remoteGuard(options.guard, tokenOf("guardToken", options)), stop: async () => {} }
    : await startGuard(connection.deployment, offers);
  const [ledger, model] = [deskChainOf(connection), modelOf(options)];
  return { market, ledger, guard, database, evidenceKey, model } satisfies Omit<DeskOptions, "payer">;
}

export const eventInWords = ({ actor, message }: Omit<DeskEvent, "id">): string => `${actor.padEnd(12)}${message}`;

const EXITS: Partial<Record<RequestState, number>> = {
  paid: EXIT.done,
  blocked: EXIT.denied,
  denied: EXIT.denied,
  cancelled: EXIT.denied,
  expired: EXIT.denied,
  unmatched: EXIT.badInput,
  "awaiting-acknowledgement": EXIT.held,
  escalated: EXIT.held,
  "awaiting-approval": EXIT.held,
};

export const exitOf = (state: RequestState): number => EXITS[state] ?? EXIT.incomplete;
