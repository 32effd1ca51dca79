import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Hex, toHex } from "viem";
import { z } from "zod";
import { InputError, messageOf } from "../../core/errors.ts";
import { checked, hashSchema } from "../../core/schemas.ts";
import { MEGABYTE, packagePath, readJson, writeJson } from "../../files/index.ts";
import { publisherOf, sign } from "../signed.ts";
import { type OfferBook, marketOf } from "./market.ts";
import { openSnapshot, signedSnapshotSchema, type Snapshot, SNAPSHOT_LIMITS, snapshotSchema } from "./snapshot.ts";

export const SAMPLE = {
  path: packagePath("data/desk/sample.json"),
  publisher: "0xd0197a3a94a79ed94beb7653ef7e780b09f1d0a135df347e975d0b58072e70a3",
} as const;

const secretsSchema = z.object({
  version: z.literal(1, "This release reads version 1"),
  /** Ed25519. It signs snapshots and evidence. */
  signingKey: hashSchema,
  /** The bearer token of `serve`. */
  token: z.string().min(16),
  /** What the Guard's service and its callers share. */
  guardToken: z.string().min(16),
  /** Each key of a plan follows from it. */
  planSeed: hashSchema,
});

/** The Desk's own secrets, made on first use and readable only by their user. */
export function secretsIn(folder: string): z.output<typeof secretsSchema> {
  const path = join(folder, "secrets.json");
  const random = () => toHex(randomBytes(32));
  const fresh = {
    version: 1,
    signingKey: random(),
    token: random().slice(2),
    guardToken: random().slice(2),
    planSeed: random(),
  };
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(draft, `${JSON.stringify(fresh, null, 2)}\n`, { mode: 0o600 });
    // A link never replaces a file and never shows half of one, so processes that start together agree.
    linkSync(draft, path);
  } catch (cause) {
    if (!existsSync(path))
      throw new InputError(
        "UNWRITABLE_FILE",
        `Cannot write ${path} (${messageOf(cause)}). Name another folder with --dir.`,
        { cause },
      );
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
  return readJson(path, secretsSchema);
}

export const snapshotPathIn = (folder: string): string => join(folder, "offers.json");

/** A snapshot file and the key that must have signed it. */
export type OffersSource = { path: string; publisher: Hex };

/** The file that the user named, else what they imported, else (on the sandbox only) the synthetic sample. */
export async function findOffers(
  folder: string,
  named: Partial<OffersSource>,
  isSandbox: boolean,
): Promise<OffersSource> {
  const path = named.path ?? snapshotPathIn(folder);
  if (named.path || existsSync(path)) {
    return { path, publisher: named.publisher ?? (await publisherOf(secretsIn(folder).signingKey)) };
  }
  if (isSandbox) return SAMPLE;
  throw new InputError(
    "NO_OFFERS",
    `${folder} has no offers. Bring your own with covenant desk import or covenant desk source, or name a snapshot with --offers.`,
  );
}

export const readSnapshot = async ({ path, publisher }: OffersSource): Promise<Snapshot> =>
  openSnapshot(readJson(path, signedSnapshotSchema, SNAPSHOT_LIMITS.megabytes * MEGABYTE), publisher, path);

export const readMarket = async (source: OffersSource): Promise<OfferBook> => marketOf(await readSnapshot(source));

/** Signs a snapshot with the folder's key and makes it the folder's offers. */
export async function saveSnapshot(folder: string, snapshot: Snapshot): Promise<OffersSource> {
  const signed = await sign("offers", checked(snapshotSchema, snapshot, "The snapshot"), secretsIn(folder).signingKey);
  if (JSON.stringify(signed, null, 2).length > (SNAPSHOT_LIMITS.megabytes * MEGABYTE) / 2) {
    throw new InputError(
      "FILE_TOO_LARGE",
      `The offers come to over ${SNAPSHOT_LIMITS.megabytes / 2} MB. Shorten their text, or import fewer.`,
    );
  }
  writeJson(snapshotPathIn(folder), signed);
  return { path: snapshotPathIn(folder), publisher: signed.publisher };
}
