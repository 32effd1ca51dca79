import { existsSync, mkdirSync, rmSync } from "node:fs";
import { type Address, type TestClient, zeroAddress } from "viem";
import { type Anvil, isStateInUse, startAnvil, unsavedMark } from "../chain/anvil.ts";
import { anvilOf, type Node, openNode, SANDBOX_CHAIN_ID } from "../chain/node.ts";
import { sandboxFiles } from "../chain/saved-sandbox.ts";
import { accountSigner, type Signer } from "../chain/signer.ts";
import { type Connection, connect } from "../client/covenant/connection.ts";
import type { Deployment } from "../core/deployment.ts";
import { InputError } from "../core/errors.ts";
import type { Quote } from "../core/terms.ts";
import { isoTime, sleep } from "../core/time.ts";
import { readDeployment, writeJson } from "../files/index.ts";
import { type Actor, CAST, SANDBOX_MNEMONIC } from "./cast.ts";
import { SANDBOX_START } from "./clock.ts";
import { keepPricesFresh, postPrices, type SampleOracle } from "./prices.ts";

export interface SandboxOptions {
  /** The folder that it resumes from and is saved in. Without one, the chain is thrown away when it stops. */
  dir?: string;
  /** By default, any free port. */
  port?: number;
  /** Replace the sandbox that is saved there. */
  afresh?: boolean;
  /** A Guard is set and the threshold is 0. A sandbox that was saved without them is refused. */
  locks?: boolean;
  /** Whether it reposts prices as its clock moves. By default it does. */
  keepFresh?: boolean;
}

export interface Sandbox {
  url: string;
  deployment: Deployment;
  connection: Connection;
  /** Anvil's own methods. */
  anvil: TestClient<"anvil">;
  as(actor: Actor): Signer;
  /** Posts fresh quotes, with any changes given by symbol. */
  postPrices(changes?: Record<string, Partial<Quote>>): Promise<void>;
  /** Mines a block at a later time. It posts no prices. */
  warpTo(time: number): Promise<void>;
  /** Runs `work` on a snapshot, and then puts the chain back as it was. */
  aside<T>(work: () => Promise<T>): Promise<T>;
  /** What to tell its user, if it last ended with transactions that were never saved. */
  loss?: string;
  /** Settles when the chain has ended, for whatever reason. */
  ended: Promise<void>;
  /** Resolves once the chain is saved and its process has ended, and rejects if any block could not be saved. */
  stop(): Promise<void>;
}

/** Long enough for a sandbox that was just stopped, or killed, to finish saving. */
const RELEASE_WAIT_MS = 7_000;
/** Like a pruned node, it has every block and the state of only the latest. Each state is a megabyte to save. */
const STATES_KEPT = { saved: 32, unsaved: 500 };

/** The deployment of the sandbox that is saved in `dir`, once the folder is free to use. */
async function claim(dir: string, afresh: boolean): Promise<Deployment | undefined> {
  const files = sandboxFiles(dir);
  mkdirSync(dir, { recursive: true });
  for (let waited = 0; isStateInUse(files.state); waited += 100) {
    if (waited >= RELEASE_WAIT_MS) {
      throw new InputError("SANDBOX_BUSY", `A sandbox is already running in ${dir}. Stop it, or choose another --dir.`);
    }
    await sleep(100);
  }
  if (!existsSync(files.world)) {
    if (existsSync(files.deployment) || existsSync(files.state)) {
      throw new InputError("NOT_A_SANDBOX", `${dir} has files that are not a whole sandbox's. Choose an empty folder.`);
    }
    return undefined;
  }
  if (afresh) for (const path of Object.values(files)) rmSync(path, { force: true });
  if (!existsSync(files.state)) return undefined;
  // The user may have added names to deployment.json since.
  return readDeployment(existsSync(files.deployment) ? files.deployment : files.world);
}

/** Anvil loads the blocks and not the clock, which would start again from the first day. */
async function resumeClock(node: Node): Promise<void> {
  const { timestamp } = await node.getBlock();
  await node.request<{ Method: "anvil_setTime"; Parameters: [number]; ReturnType: number }>({
    method: "anvil_setTime",
    params: [Number(timestamp) + 1],
  });
}

async function lossInWords(node: Node): Promise<string> {
  const { number, timestamp } = await node.getBlock();
  return `The sandbox last ended before it was saved. It resumes from block ${number} (${isoTime(Number(timestamp))}), and the transactions after that are lost.`;
}

async function requireLocks(saved: Deployment, dir?: string): Promise<void> {
  if ((await (await connect(saved)).read.mandate()).guard !== zeroAddress) return;
  throw new InputError("NO_LOCKS", `The sandbox in ${dir} has no Guard. Drop --locks, or choose an empty --dir.`);
}

async function inhabit(chain: Anvil, node: Node, deployment: Deployment, keepFresh: boolean): Promise<Sandbox> {
  const anvil = anvilOf(node);
  const address = (actor: Actor) => (deployment.accounts[actor] ?? deployment.payees[actor]) as Address;
  const sample: SampleOracle = {
    node,
    oracle: deployment.oracle,
    updater: address("oracle"),
    tokens: deployment.tokens,
  };
  const connection = await connect(deployment);
  const stopPosting = keepFresh ? await keepPricesFresh(sample) : undefined;
  return {
    url: chain.url,
    deployment,
    connection,
    anvil,
    ended: chain.ended,
    as: (actor) => accountSigner(node, address(actor)),
    postPrices: (changes) => postPrices(sample, changes),
    async warpTo(time) {
      await anvil.setNextBlockTimestamp({ timestamp: BigInt(time) });
      await anvil.mine({ blocks: 1 });
    },
    async aside(work) {
      const id = await anvil.snapshot();
      try {
        return await work();
      } finally {
        await anvil.revert({ id });
      }
    },
    async stop() {
      await stopPosting?.();
      await chain.stop();
    },
  };
}

/**
 * Starts the embedded chain with a funded Covenant on it, or resumes the one that is saved in `dir`.
 *
 * @example const sandbox = await startSandbox(); await pay(sandbox.connection, sandbox.as("agent"), request);
 */
export async function startSandbox({
  dir,
  port,
  afresh = false,
  locks = false,
  keepFresh = true,
}: SandboxOptions = {}): Promise<Sandbox> {
  const files = dir === undefined ? undefined : sandboxFiles(dir);
  const saved = dir === undefined ? undefined : await claim(dir, afresh);
  if (files && saved) {
    writeJson(files.world, saved);
    rmSync(files.deployment, { force: true });
  }
  const flags = [
    "--mnemonic",
    SANDBOX_MNEMONIC,
    "--accounts",
    String(CAST.length),
    "--timestamp",
    String(SANDBOX_START),
    "--prune-history",
    String(STATES_KEPT[files ? "saved" : "unsaved"]),
  ];
  const wasCutShort = files && saved && existsSync(unsavedMark(files.state));
  const chain = await startAnvil({ port, stateFile: files?.state, flags });
  try {
    const node = await openNode([chain.url], SANDBOX_CHAIN_ID);
    // Every command loads this module, and only a new sandbox needs the stand-ins' bytecode.
    const world = saved ?? (await (await import("./genesis.ts")).createWorld(node, chain.url, locks));
    const loss = wasCutShort ? await lossInWords(node) : undefined;
    if (saved) await resumeClock(node);
    if (saved && locks) await requireLocks({ ...saved, rpc: [chain.url] }, dir);
    const sandbox = await inhabit(chain, node, { ...world, rpc: [chain.url] }, keepFresh);
    for (const path of files ? [files.world, files.deployment] : []) writeJson(path, sandbox.deployment);
    return { ...sandbox, loss };
  } catch (error) {
    await chain.stop().catch(() => {});
    if (files && !saved) rmSync(files.state, { force: true });
    throw error;
  }
}
