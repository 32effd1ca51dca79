// Decides what the app shows: the address bar's deployment, the server's, or a bundle.
import type { Source } from "../../../src/audit/index.ts";
import { type Position, snapshotOf } from "../../../src/reports/index.ts";
import { type Connection, Covenant } from "../../../src/browser.ts";
import { PRESETS, SANDBOX_CHAIN_ID } from "../../../src/chain/index.ts";
import {
  checked,
  type Deployment,
  deploymentSchema,
  InputError,
  parseAddress,
  quote,
  rpcUrlSchema,
} from "../../../src/core/index.ts";

import { jsonIn } from "./files.ts";

/** A live chain has a `connection`, and a bundle a `snapshot`. */
export interface Site {
  deployment: Deployment;
  /** Those on the record, once the status is read. */
  names?: Position["names"];
  /** What the audit reads. */
  source: Source;
  connection?: Connection;
  snapshot?: { block: number; status: Position };
  /** The server that sent this page also runs this Covenant's Desk. */
  hasDesk: boolean;
}

const CHAIN_NAMES: Record<number, string> = {
  [SANDBOX_CHAIN_ID]: "Sandbox",
  [PRESETS.bsc.chainId]: "BNB Smart Chain",
  [PRESETS.base.chainId]: "Base",
  [PRESETS["bsc-testnet"].chainId]: "BSC testnet",
};

export const chainName = (id: number): string => (CHAIN_NAMES[id] ? `${CHAIN_NAMES[id]} (${id})` : `EVM chain ${id}`);

/** Null where the host has no such file. Some hosts answer for a missing one with the page itself. */
async function hosted(path: string): Promise<Blob | null> {
  const response = await fetch(path).catch(() => null);
  return response?.ok && !response.headers.get("content-type")?.includes("html") ? response.blob() : null;
}

export async function openBundle(file: Blob, name: string): Promise<Site> {
  const source = { bundle: await jsonIn(file, name) };
  const { deployment, ...snapshot } = await snapshotOf(source.bundle);
  return { deployment, source, snapshot, hasDesk: false };
}

async function openLive(query: URLSearchParams, served?: Deployment): Promise<Site> {
  const contract = query.get("contract");
  const covenant = contract ? parseAddress(contract) : served?.covenant;
  if (!covenant) throw new InputError("NO_COVENANT", "No Covenant is named. Give its address.");
  const own = served?.covenant === covenant ? served : undefined;
  const rpc = query.getAll("rpc").map((url) => checked(rpcUrlSchema, url, "The endpoint"));
  if (rpc.length === 0) rpc.push(...(own?.rpc ?? []));
  if (rpc.length === 0) throw new InputError("NO_ENDPOINT", `No endpoint is named for ${covenant}. Give one.`);

  const [registry, id] = query.get("identity")?.split(":") ?? [];
  const identity = registry
    ? checked(deploymentSchema.shape.identity, { registry, id }, "The identity")
    : own?.identity;

  const connection = await Covenant.connect({ ...own, covenant, rpc, identity });
  const { deployment, chainId } = connection;
  return { deployment, source: { covenant, rpc, chainId }, connection, hasDesk: own !== undefined };
}

/** Null where nothing is named, and the reader must say what to open. */
export async function openSite(): Promise<Site | null> {
  const query = new URLSearchParams(location.search);
  const named = query.get("bundle");
  if (named) {
    const file = await hosted(named);
    if (file) return openBundle(file, quote(named));
    throw new InputError("NO_BUNDLE", `There is no bundle at ${quote(named)}. Check the link, or open the file below.`);
  }
  const served = await hosted("v1/deployment");
  if (served || query.has("contract") || query.has("rpc")) {
    const name = "The server's deployment";
    return openLive(query, served ? checked(deploymentSchema, await jsonIn(served, name), name) : undefined);
  }
  const beside = await hosted("bundle.json");
  return beside && openBundle(beside, "bundle.json");
}
