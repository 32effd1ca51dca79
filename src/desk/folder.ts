import { join } from "node:path";
import type { Hex } from "viem";
import { SANDBOX_CHAIN_ID } from "../chain/node.ts";
import { InputError } from "../core/errors.ts";
import type { Domain } from "../core/intent.ts";
import { quote } from "../core/text.ts";
import { MEGABYTE, readBytes, readJson, writeJson } from "../files/index.ts";
import type { DeskEvent, DeskRequest, RequestSummary } from "./api.ts";
import { evidenceFile } from "./bundle.ts";
import { findOffers, type OffersSource, secretsIn } from "./offers/folder.ts";
import { SNAPSHOT_LIMITS } from "./offers/snapshot.ts";
import { type Plan, planSchema } from "./plan/plan.ts";
import { forgetRequests, openStore } from "./store.ts";

/** One deployment's requests, for a reader who has no key, offers or Guard. Close it when done. */
export interface PastRequests {
  /** Newest first. */
  list(limit: number): RequestSummary[];
  /** All that have not ended, however old. */
  open(): RequestSummary[];
  get(id: string): DeskRequest;
  events(id: string): DeskEvent[];
  /** The exact text of a request's signed evidence. */
  evidence(id: string): Promise<string>;
  close(): void;
}

/** All that a Desk keeps on disk. */
export interface DeskFolder {
  /** For `createDesk`. */
  database: string;
  /** They are made on first use, and only their user can read them. */
  secrets: () => { signingKey: Hex; planSeed: Hex; token: string; guardToken: string };
  /** The snapshot that is `named`, else the one that was imported, else (on the sandbox only) the synthetic sample. */
  offers(domain: Domain, named?: Partial<OffersSource>): Promise<OffersSource>;
  requests(domain: Domain): PastRequests;
  /** For a new sandbox, which has the addresses of the last one and none of its history. */
  forgetRequests(domain: Domain): void;
  readPlan(id: string): Plan;
  savePlan(plan: Plan): void;
}

/**
 * @example
 * const offers = await readMarket(await deskFolder(".covenant/desk").offers(connection));
 */
export function deskFolder(dir: string): DeskFolder {
  const database = join(dir, "desk.db");

  function planPath(id: string): string {
    if (planSchema.shape.id.safeParse(id).success) return join(dir, "plans", `${id}.json`);
    throw new InputError("NOT_FOUND", `${quote(id)} is not a plan's id. Give the 12 characters that plan printed.`);
  }

  return {
    database,
    secrets: () => secretsIn(dir),
    offers: ({ chainId }, named = {}) => findOffers(dir, named, chainId === SANDBOX_CHAIN_ID),
    requests(domain) {
      const store = openStore(database, domain);
      return {
        list: (limit) => store.list(limit),
        open: () => store.open(),
        get: (id) => store.get(id).request,
        events: (id) => store.events(id),
        evidence: async (id) => evidenceFile(store.get(id).request, domain, secretsIn(dir).signingKey),
        close: () => store.close(),
      };
    },
    forgetRequests: (domain) => forgetRequests(database, domain),
    readPlan: (id) => readJson(planPath(id), planSchema, 64 * MEGABYTE),
    savePlan: (plan) => writeJson(planPath(plan.id), plan),
  };
}

/** An evidence file's exact bytes, for `auditEvidence`. It holds a snapshot's offers, and so may be larger than one. */
export const readEvidence = (path: string): Uint8Array => readBytes(path, 2 * SNAPSHOT_LIMITS.megabytes * MEGABYTE);
