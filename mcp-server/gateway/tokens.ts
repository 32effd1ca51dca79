// Each token is a file that is named by the token's hash. So the token itself is nowhere on disk, no two commands can
// overwrite each other's work, and a running gateway sees a new or revoked one at its next call.
import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Address } from "viem";
import { z } from "zod";
import { addressSchema, InputError, quote } from "../../src/core/index.ts";
import { type Connection, sameName } from "../../src/index.ts";
import { readJson, writeJson } from "../../src/node.ts";

const ID_DIGITS = 12;
const FILE_NAME = /^[0-9a-f]{64}\.json$/;

const storedSchema = z.object({
  version: z.literal(1, "This release reads version 1"),
  /** The name that its key is found by. */
  agent: z.string(),
  key: addressSchema,
  chainId: z.int(),
  covenant: addressSchema,
  created: z.string(),
});

/** Whom a token stands for. Its `id` is the start of its hash, and no secret. */
export type Bearer = { id: string } & Omit<z.output<typeof storedSchema>, "version">;

export type Agent = Pick<Bearer, "agent" | "key">;

const fileOf = (token: string): string => `${createHash("sha256").update(token).digest("hex")}.json`;

export const isFor = (bearer: Bearer, { chainId, covenant }: Connection): boolean =>
  bearer.chainId === chainId && bearer.covenant === covenant;

export function tokenStore(folder: string) {
  const files = () => (existsSync(folder) ? readdirSync(folder).filter((file) => FILE_NAME.test(file)) : []);
  function read(file: string): Bearer {
    const { version: _version, ...bearer } = readJson(join(folder, file), storedSchema);
    return { id: file.slice(0, ID_DIGITS), ...bearer };
  }

  return {
    issue({ chainId, covenant }: Connection, agent: string, key: Address): { token: string } & Bearer {
      const token = `cov_${randomBytes(32).toString("base64url")}`;
      const created = `${new Date().toISOString().slice(0, 19)}Z`;
      writeJson(join(folder, fileOf(token)), { version: 1, agent, key, chainId, covenant, created }, 0o600);
      return { token, ...read(fileOf(token)) };
    },

    find: (token: string): Bearer | undefined =>
      existsSync(join(folder, fileOf(token))) ? read(fileOf(token)) : undefined,

    list: (): Bearer[] =>
      files()
        .map(read)
        .toSorted((a, b) => a.created.localeCompare(b.created)),

    /** Ends one token by its id, or all of an agent's by its name or address. */
    revoke(which: string): Bearer[] {
      const ending = files()
        .map((file) => ({ file, bearer: read(file) }))
        .filter(({ bearer: { id, agent, key } }) => [id, agent, key].some((name) => sameName(name, which)));
      if (ending.length === 0) {
        throw new InputError(
          "NOT_FOUND",
          `No token has the id or the agent ${quote(which)}. \`gateway tokens\` lists them.`,
        );
      }
      for (const { file } of ending) rmSync(join(folder, file), { force: true });
      return ending.map(({ bearer }) => bearer);
    },
  };
}

export type TokenStore = ReturnType<typeof tokenStore>;
